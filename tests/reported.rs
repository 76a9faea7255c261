//! Faults that users have reported against other libraries.

use half::{bf16, f16};
use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Min, Sum};
use ndarray_ops::{Error, Result, prelude::*};

#[test]
fn the_last_of_a_repeated_index_wins() -> Result<()> {
    let mut a = array![0];
    a.index_put(ix![&[0, 0]], &[1, 2])?;
    assert_eq!(a[0], 2);
    Ok(())
}

#[test]
fn floats_add_in_index_order() -> Result<()> {
    let mut a = array![0.0_f32];
    a.index_add(0, &[0, 0, 0], &[1e8, 1.0, -1e8])?;
    assert_eq!(a[0], 0.0);
    Ok(())
}

#[test]
fn a_scalar_is_added_once_for_each_repeat() -> Result<()> {
    let mut a = array![0, 0, 0];
    a.index_put_reduce(ix![&[0, 0]], 1, Sum)?;
    assert_eq!(a, array![2, 0, 0]);
    a.index_add(0, arr0(1).broadcast(3).unwrap(), 1)?;
    assert_eq!(a, array![2, 3, 0]);
    Ok(())
}

#[test]
fn a_column_of_values_does_not_fit_a_list_of_indices() {
    let (mut a, index, column) = (Array1::<i32>::zeros(4), [0, 1, 2, 3], Array2::ones((4, 1)));
    assert!(matches!(a.index_put(ix![&index], &column), Err(Error::ShapeMismatch { .. })));
    assert!(matches!(a.index_add(0, &index, &column), Err(Error::ShapeMismatch { .. })));
    assert!(matches!(a.scatter(0, &index, &column), Err(Error::ShapeMismatch { .. })));
}

#[test]
fn max_of_bools_is_or() -> Result<()> {
    let mut a = array![true, false];
    a.index_put_reduce(ix![&[0, 1, 1]], true, Max)?;
    assert_eq!(a, array![true, true]);
    assert_eq!(a.cast::<u8>()?, array![1, 1]);
    Ok(())
}

#[test]
fn nan_wins_at_every_row_width_and_in_either_order() -> Result<()> {
    fn check<A: num_traits::Float>() -> Result<()> {
        let (nan, five) = (A::nan(), A::from(5).unwrap());
        for (width, terms) in (1..=64).flat_map(|width| [(width, [nan, five]), (width, [five, nan])]) {
            let values = Array2::from_shape_fn((2, width), |(row, _)| terms[row]);
            let (mut greatest, mut least) = (Array2::zeros((1, width)), Array2::zeros((1, width)));
            greatest.index_reduce(0, &[0, 0], &values, Max)?;
            least.index_reduce(0, &[0, 0], &values, Min.exclude_self())?;
            assert!(greatest.iter().chain(&least).all(|x: &A| x.is_nan()));
        }
        Ok(())
    }
    check::<f16>().and(check::<bf16>()).and(check::<f32>()).and(check::<f64>())
}

#[test]
fn a_negative_index_wraps_once() -> Result<()> {
    let a = Array1::from_iter(0..10);
    assert!(matches!(a.index_get(ix![&[-11]]), Err(Error::IndexOutOfRange { index: -11, .. })));
    assert!(matches!(a.index_get(ix![-11]), Err(Error::IndexOutOfRange { index: -11, .. })));
    assert!(matches!(a.take_along_axis(0, &[-11]), Err(Error::IndexOutOfRange { index: -11, .. })));
    assert_eq!(a.index_get(ix![&[-10]])?[0], 0);
    Ok(())
}

#[test]
fn a_negative_index_accumulates() -> Result<()> {
    let mut a = array![1.0];
    a.index_put_reduce(ix![&[-1]], 1.0, Sum)?;
    assert_eq!(a, array![2.0]);
    Ok(())
}

#[test]
fn a_bad_index_stops_the_good_ones_before_it() {
    let mut a = Array1::<i32>::zeros(10);
    assert!(matches!(a.index_put(ix![&[0, 99]], 1), Err(Error::IndexOutOfRange { index: 99, .. })));
    assert_eq!(a[0], 0);
}

#[test]
fn masked_select_follows_the_logical_order() -> Result<()> {
    assert_eq!(array![[1, 2], [3, 4]].t().masked_select(Array2::from_elem((2, 2), true))?, array![1, 3, 2, 4]);
    Ok(())
}

#[test]
fn no_indices_select_an_empty_axis() -> Result<()> {
    assert_eq!(Array3::<f32>::zeros((3, 3, 3)).index_select(0, &[0_usize; 0])?.shape(), [0, 3, 3]);
    Ok(())
}

#[test]
fn an_empty_part_joins() -> Result<()> {
    assert_eq!([Array2::<f32>::ones((2, 3)), Array2::zeros((2, 0))].cat(1)?, Array2::ones((2, 3)));
    Ok(())
}

#[test]
fn a_scatter_index_may_be_smaller_than_the_array() -> Result<()> {
    let mut a = Array2::zeros((3, 3));
    a.scatter(0, &array![[2, 0], [1, 1]], &array![[1, 2], [3, 4]])?;
    assert_eq!(a, array![[0, 2, 0], [3, 4, 0], [1, 0, 0]]);
    Ok(())
}

#[test]
fn negative_counts_do_not_cancel_out() {
    let a = array![1, 2, 3];
    assert!(matches!(a.repeat_interleave(0, &[-1, -1, 2]), Err(Error::InvalidCount { count: -1, .. })));
    assert!(matches!(a.split_sizes(0, &[-1, 4]), Err(Error::InvalidCount { count: -1, .. })));
}

#[test]
fn a_stack_on_the_last_axis_is_row_major() -> Result<()> {
    let batch = vec![Array2::<f32>::zeros((2, 3)); 4].stack(2)?;
    assert!(batch.shape() == [2, 3, 4] && batch.is_standard_layout());
    Ok(())
}

#[test]
fn a_wide_sum_keeps_a_small_term_and_passes_on_a_nan() -> Result<()> {
    let mut a = array![0.0_f32, 0.0];
    a.index_reduce(0, &[0, 0, 0, 1], &[1e8, 1.0, -1e8, f32::NAN], reduce::WideSum)?;
    assert!(a[0] == 1.0 && a[1].is_nan());
    Ok(())
}

#[test]
fn empty_pieces_can_be_copied_and_mapped() -> Result<()> {
    fn survive<D: Dimension>(pieces: &[impl std::ops::Deref<Target = ArrayRef<f32, D>>]) {
        for piece in pieces {
            assert_eq!(piece.to_owned().shape(), piece.shape());
            assert_eq!(piece.mapv(f64::from).shape(), piece.shape());
        }
    }

    let mut a = Array3::<f32>::zeros((5, 5, 5));
    for axis in 0..3 {
        for mut view in [a.clone().view_mut(), a.view_mut().reversed_axes()] {
            survive(&view.split_sizes(axis, &[0, 1, 4, 0])?);
            survive(&view.split_even(axis, 7)?);
            survive(&view.view_mut().split_sizes_move(axis, &[5, 0])?);
            // ndarray's own `split_at` leaves an empty axis its stride.
            for hollow in 0..3 {
                let (mut empty, _) = view.view_mut().split_at(Axis(hollow), 0);
                survive(&empty.unbind(axis)?);
                survive(&empty.unbind_mut(axis)?);
                survive(&empty.split_even(axis, 2)?);
            }
        }
    }
    Ok(())
}

#[test]
fn an_overflow_names_the_first_total_that_does_not_fit() {
    let place = |outcome: Result<()>| match outcome {
        Err(Error::Overflow { position, .. }) => position,
        other => panic!("{other:?}"),
    };
    let a = array![[1_i8, 100, -100], [1, 100, -100], [127, -100, 0]];
    assert_eq!(place(a.cumsum(0).map(drop)), [1, 1]);
    assert_eq!(place(a.t().cumsum(1).map(drop)), [0, 2]);
    assert_eq!(place(array![u128::MAX, 0, 1].cumsum(0).map(drop)), [2]);
    assert_eq!(place(array![i128::MIN, -1].accumulate(0, reduce::Prod).map(drop)), [1]);
    assert_eq!(place(Array1::from_elem(300, true).cumsum_cast::<u8>(0).map(drop)), [255]);
}

#[test]
fn totals_of_16_bit_floats_are_rounded_once() -> Result<()> {
    assert_eq!(Array1::from_elem(6000, f16::from_f32(0.5)).cumsum(0)?[5999].to_f32(), 3000.0);
    let (tenth, mut mean) = (f16::from_f32(0.1), array![f16::ZERO]);
    mean.index_reduce(0, arr0(0).broadcast(8_294_400).unwrap(), tenth, reduce::Mean.exclude_self())?;
    assert_eq!(mean[0], tenth);

    // By way of `f32`, the last term would be lost and the tie would go down.
    let mut sum = array![bf16::ONE];
    sum.scatter_add(0, [0, 0], [2_f32.powi(-8), 2_f32.powi(-40)].map(bf16::from_f32))?;
    assert_eq!(sum[0].to_f32(), 1.0 + 2_f32.powi(-7));
    let factors = array![300.0, 300.0, 0.25].mapv(f16::from_f32);
    assert_eq!(factors.accumulate(0, reduce::Prod)?[2], f16::from_f32(22_500.0));
    Ok(())
}

#[test]
fn an_element_that_holds_a_nan_is_compared_where_it_can_be() -> Result<()> {
    let a = array![(1, f64::NAN), (0, 0.0), (2, f64::NAN), (3, 0.0)];
    assert_eq!(a.unique()?.mapv(|pair| pair.0), array![0, 1, 2, 3]);
    assert_eq!(a.unique_all()?.inverse, array![1, 0, 2, 3]);
    assert_eq!(a.argsort(0, Sort::Descending)?, array![3, 2, 0, 1]);
    assert_eq!([a.argmax_axis(0)?[()], a.argmin_axis(0)?[()]], [3, 1]);
    assert_eq!(a.accumulate(0, Min)?.mapv(|pair| pair.0), array![1, 0, 0, 0]);
    assert_eq!(a.sorted(0, Sort::Ascending)?.searchsorted(&a, Side::Left)?, array![1, 0, 2, 3]);
    Ok(())
}

/// Pillow's masks hold 255 for true. A debug build reads only the low bit of a `bool`, so even bytes are tried too.
#[test]
fn any_byte_but_zero_is_true() -> Result<()> {
    for (rows, cols, byte) in [(5, 7, 255_u8), (5, 7, 2), (70, 90, 255), (70, 90, 128)] {
        let clean = Array2::from_shape_fn((rows, cols), |(row, col)| (row * 3 + col * col) % 5 < 2);
        let bytes = clean.mapv(|flag| if flag { byte } else { 0 });
        // SAFETY: the shape is that of the bytes. They are no valid `bool`, as they are not when Python lends them.
        let foreign = unsafe { ArrayView2::from_shape_ptr((rows, cols), bytes.as_ptr().cast::<bool>()) };
        for (mask, clean) in [(foreign, clean.view()), (foreign.t(), clean.t())] {
            let a = Array2::from_shape_fn(mask.dim(), |(row, col)| (100 * row + col) as f32);
            assert_eq!(a.masked_select(mask)?, a.masked_select(clean)?);
            assert_eq!(a.compress(1, mask.row(1))?, a.compress(1, clean.row(1))?);
            assert_eq!(a.index_get(ix![mask])?, a.index_get(ix![clean])?);
            assert_eq!((mask.flatnonzero()?, mask.argwhere()?), (clean.flatnonzero()?, clean.argwhere()?));
            assert_eq!(mask.if_else(&a, -1.0)?, clean.if_else(&a, -1.0)?);
            let mut filled = a.clone();
            filled.masked_fill(mask, -1.0)?;
            assert_eq!(filled, clean.if_else(-1.0, &a)?);
            filled.masked_scatter(mask, a.masked_select(clean)?)?;
            assert_eq!(filled, a);
            assert_eq!(mask.cast::<u8>()?, clean.cast::<u8>()?);
            assert_eq!(mask.cumsum_cast::<u32>(0)?, clean.cumsum_cast::<u32>(0)?);
            assert_eq!(mask.count_axis(0)?, clean.count_axis(0)?);
            assert_eq!(mask.argmax_axis(1)?, clean.argmax_axis(1)?);
            assert_eq!(mask.argsort(1, Sort::Descending)?, clean.argsort(1, Sort::Descending)?);
            assert_eq!(mask.unique_counts()?, clean.unique_counts()?);
            assert_eq!(mask.isin([true])?, clean);
            for axis in 0..2 {
                assert_eq!(mask.max_axis(axis)?.cast::<u8>()?, clean.any_axis(axis)?.cast::<u8>()?);
                assert_eq!(mask.min_axis(axis)?.cast::<u8>()?, clean.all_axis(axis)?.cast::<u8>()?);
            }
            let mut any = Array2::from_elem((1, mask.ncols()), false);
            any.index_reduce(0, &vec![0; mask.nrows()], mask, reduce::Max)?;
            assert_eq!(any.row(0).cast::<u8>()?, clean.any_axis(0)?.cast::<u8>()?);
            assert_eq!(mask.accumulate(0, reduce::Max)?.cast::<u8>()?, clean.accumulate(0, reduce::Max)?.cast::<u8>()?);
        }
    }
    Ok(())
}

#[test]
fn any_byte_but_zero_stays_true_in_a_table() -> Result<()> {
    for (cols, byte) in [1, 2, 3, 8, 70].into_iter().flat_map(|cols| [(cols, 2_u8), (cols, 255)]) {
        let mut bytes = Array2::from_elem((3, cols), byte);
        // SAFETY: the shape is that of the bytes. They are no valid `bool`, as they are not when Python lends them.
        let mut table = unsafe { ArrayViewMut2::from_shape_ptr((3, cols), bytes.as_mut_ptr().cast::<bool>()) };
        table.index_reduce(0, [0], Array2::from_elem((1, cols), false), reduce::Max)?;
        #[cfg(feature = "rayon")]
        table.par_index_reduce(0, Array1::from_shape_fn(100_000, |k| k % 2 * 2), true, reduce::Min)?;
        assert!(bytes.row(0).iter().all(|&hit| hit != 0));
        assert_eq!(bytes.row(1), Array1::from_elem(cols, byte));
    }
    Ok(())
}

/// Each band of rows must not go through all the parts, which here would take hours.
#[test]
fn empty_parts_beside_a_tall_one_cost_nothing_for_each_row() -> Result<()> {
    let tall = Array2::<u8>::ones((400_000, 40));
    let mut parts = vec![tall.slice(s![.., ..0]); tall.nrows()];
    parts[7] = tall.view();
    assert!(parts.cat(1)?.as_slice() == tall.as_slice());
    Ok(())
}

#[test]
fn a_huge_count_hides_no_negative_one() {
    let counts = [i64::MAX, -1];
    assert!(matches!(ndarray_ops::ranges(counts, 1), Err(Error::InvalidCount { count: -1, .. })));
    assert!(matches!(
        Array2::<u8>::zeros((2, 2)).sliding_windows(1, counts),
        Err(Error::InvalidCount { count: -1, .. })
    ));
    assert!(matches!(Array1::from(counts.to_vec()).bincount(0), Err(Error::InvalidLabel { label: -1, .. })));
}

#[test]
fn slices_of_more_bytes_than_a_word_counts_can_be_edited() -> Result<()> {
    let width = usize::MAX / 8 + 1;
    let empty = Array2::<f64>::zeros((0, width));
    assert_eq!(empty.delete(0, [0; 0])?.dim(), (0, width));
    assert_eq!(empty.insert(0, [0; 0], 0.0)?.dim(), (0, width));
    Ok(())
}
