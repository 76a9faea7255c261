//! Extreme arguments give the right value or an error, at once.

use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Sum};
use ndarray_ops::{Error, Indexer, Integer, Result, cat_cast, prelude::*, ranges};

const VAST: usize = 1 << 60;

fn vast<A>(one: &A) -> ArrayView1<'_, A> {
    ArrayView::from_shape((VAST,).strides((0,)), std::slice::from_ref(one)).unwrap()
}

#[track_caller]
fn too_large<T>(outcome: Result<T>) {
    assert!(matches!(outcome.err(), Some(Error::TooLarge { .. })));
}

/// Calls `check` with the least and the greatest value of each integer type, but not 0.
macro_rules! at_each_extreme {
    ($check:ident) => {
        at_each_extreme!($check: i8::MIN, i16::MIN, i32::MIN, i64::MIN, isize::MIN, i8::MAX, i16::MAX, i32::MAX);
        at_each_extreme!($check: i64::MAX, isize::MAX, u8::MAX, u16::MAX, u32::MAX, u64::MAX, usize::MAX);
    };
    ($check:ident: $($value:expr),+) => { $($check($value, $value as i128);)+ };
}

#[test]
fn extreme_indices_are_named_as_they_were_given() {
    fn check<I: Integer + Default>(bad: I, exact: i128) {
        for len in [1, 100] {
            let (mut a, mut index) = (array![1.0, 2.0, 3.0], vec![I::default(); len]);
            index[len / 2] = bad;
            let outcomes = [
                a.index_get(ix![bad]).map(drop),
                a.index_get(ix![&index]).map(drop),
                a.index_put(ix![&index], 0.0),
                a.index_put_reduce(ix![&index], 0.0, Max),
                a.index_put_with(ix![&index], 0.0, |slot, value| *slot = *value),
                a.par_index_select(0, &index).map(drop),
                a.index_add(0, &index, 1.0),
                a.index_copy(0, &index, 1.0),
                a.index_fill(0, &index, 1.0),
                a.index_reduce(0, &index, 1.0, Mean.exclude_self()),
                a.gather(0, &index).map(drop),
                a.take_along_axis(0, &index).map(drop),
                a.scatter(0, &index, 1.0),
                a.par_scatter_add(0, &index, 1.0),
                a.scatter_reduce(0, &index, 1.0, Sum.exclude_self()),
                a.delete(0, &index).map(drop),
                a.insert(0, &index, 1.0).map(drop),
                a.sorted_at(0, &index).map(drop),
                aview1(&index).unravel_index([3]).map(drop),
                aview1(&index).insert_axis(Axis(1)).ravel_index([3]).map(drop),
            ];
            for outcome in outcomes {
                assert!(matches!(outcome, Err(Error::IndexOutOfRange { index, .. }) if index == exact), "{outcome:?}");
            }
            assert_eq!(a, array![1.0, 2.0, 3.0]);
        }
    }
    at_each_extreme!(check);
}

#[test]
fn narrow_indices_reach_all_that_they_can_name() -> Result<()> {
    let (a, mut out) = (Array1::from_iter(0..300), Array1::zeros(2));
    a.index_get_into(ix![&[i8::MIN, i8::MAX]], &mut out)?;
    assert_eq!(out, array![172, 127]);
    assert_eq!(a.index_select(0, &[u8::MAX])?, array![255]);
    assert_eq!(vast(&7).index_get(ix![&[-1, (VAST - 1) as i64, -(VAST as i64)]])?.sum(), 21);
    Ok(())
}

#[test]
fn extreme_axes_are_named_as_they_were_given() {
    fn check(bad: impl ndarray_ops::AxisArg, exact: i128) {
        let mut a = array![1, 2];
        let outcomes = [
            a.index_select(bad, &[0]).map(drop),
            a.index_add(bad, &[0], 1),
            a.gather(bad, &[0]).map(drop),
            a.take_along_axis(bad, &[0]).map(drop),
            a.scatter(bad, &[0], 1),
            a.compress(bad, &[true; 2]).map(drop),
            a.unbind(bad).map(drop),
            a.unbind_copy(bad).map(drop),
            a.unbind_into(bad, &mut [arr0(0)]),
            a.split_sizes(bad, &[2]).map(drop),
            a.split_even(bad, 1).map(drop),
            [&a].cat(bad).map(drop),
            [&a].stack(bad).map(drop),
            cat_cast::<f32, _>(&[&a], bad).map(drop),
            a.repeat_interleave(bad, 1).map(drop),
            a.roll(bad, 1).map(drop),
            a.delete(bad, 0).map(drop),
            a.insert(bad, [0], 0).map(drop),
            a.unbind_array::<2>(bad).map(drop),
            cat![bad, a, 0].map(drop),
            a.sorted_at(bad, 0).map(drop),
            a.max_axis(bad).map(drop),
            a.sort_inplace(bad, Sort::Ascending),
            a.cumsum_inplace(bad),
            array![true].any_axis(bad).map(drop),
        ];
        for outcome in outcomes {
            assert!(matches!(outcome, Err(Error::AxisOutOfRange { axis, .. }) if axis == exact), "{outcome:?}");
        }
    }
    at_each_extreme!(check);
    check(Axis(usize::MAX), usize::MAX as i128);
}

#[test]
fn extreme_bounds_steps_shifts_and_counts() {
    fn check<I: Integer>(extreme: I, exact: i128) {
        let a = array![0, 1, 2];
        for index in [ix![extreme..], ix![..extreme], ix![..=extreme], ix![extreme..=extreme]] {
            assert!(matches!(a.index_get(index), Err(Error::InvalidRange { .. })));
        }
        assert_eq!(a.index_get(ix![..;extreme]).unwrap(), array![if exact < 0 { 2 } else { 0 }].into_dyn());
        assert_eq!(a.roll(0, extreme).unwrap()[exact.rem_euclid(3) as usize], 0);
        assert!(a.split_sizes(0, &[extreme; 3]).is_err());
        for outcome in [a.repeat_interleave(0, extreme), a.par_repeat_interleave(0, &[extreme; 3])] {
            match exact {
                ..0 => assert!(matches!(outcome, Err(Error::InvalidCount { count, .. }) if count == exact)),
                0..0x10000 => assert_eq!(outcome.unwrap().len() as i128, 3 * exact),
                _ => too_large(outcome),
            }
        }
    }
    at_each_extreme!(check);
    assert!(array![0, 1, 2].split_sizes(0, &[u64::MAX, 4]).is_err());
}

#[test]
fn extreme_widths_and_repeats() -> Result<()> {
    let (a, empty) = (array![[1_u8, 2]], Array2::<u8>::zeros((0, 2)));
    for most in [usize::MAX, usize::MAX / 2, usize::MAX / 2 + 1, 1 << 40] {
        too_large(a.tile(&[1, most]));
        too_large(a.split_even(0, most));
        for mode in [Pad::Constant(0), Pad::Edge, Pad::Reflect, Pad::Symmetric, Pad::Wrap] {
            too_large(a.pad(&[(0, 0), (most, most)], mode));
            too_large(a.par_pad(&[(0, most), (0, 0)], mode));
        }
        assert_eq!(empty.tile(&[most, 1])?.shape(), [0, 2]);
        assert_eq!(empty.repeat_interleave(0, most)?.shape(), [0, 2]);
    }
    too_large(empty.tile(&[1, usize::MAX / 2]));
    assert_eq!(empty.pad(&[(0, 0), (1 << 40, 0)], Pad::Wrap)?.shape(), [0, (1 << 40) + 2]);
    assert_eq!(empty.repeat_interleave(1, &[1_u64 << 40, 1])?.shape(), [0, (1 << 40) + 1]);
    Ok(())
}

#[test]
fn vast_results_are_refused() {
    let (a, flags, index) = (vast(&1_u8), vast(&true), vast(&0_i64));
    let (square, mut small) = (a.slice_move(s![..1 << 30]), array![1_u8]);
    let square = square.broadcast((1 << 30, 1 << 30)).unwrap();
    too_large(a.index_get(ix![]));
    too_large(a.index_get(ix![flags]));
    too_large(square.index_get(ix![flags.slice(s![..1 << 30]), &[0]]));
    too_large(square.index_get(ix![index.insert_axis(Axis(1)), index]));
    too_large(small.par_index_select(0, index));
    too_large(small.gather(0, index));
    too_large(square.take_along_axis(0, index.insert_axis(Axis(1))));
    too_large(a.par_masked_select(flags));
    too_large(a.insert_axis(Axis(1)).masked_select(flags));
    too_large(a.masked_select_into(flags, &mut small));
    too_large(a.compress(0, flags));
    too_large(flags.par_argwhere());
    too_large(flags.if_else(1, 0));
    too_large(a.cast::<f64>());
    too_large(a.unbind(0));
    too_large(square.unbind_copy(0));
    too_large(square.slice(s![..1 << 10, ..]).par_unbind_cast::<f32>(0));
    too_large(a.split_sizes(0, a));
    too_large([a; 16].cat(0));
    too_large([a; 17].par_cat(0));
    too_large(cat_cast::<f32, _>(&[&a, &flags], 0));
    too_large([a; 2].stack(1));
    too_large([a, small.view()].stack_padded(PadAt::End, 0));
    too_large(a.repeat_interleave(0, a));
    too_large(a.tile(&[1]));
    too_large(a.roll(0, 1));
    too_large(a.pad(&[(0, 0)], Pad::Edge));
    too_large(vast(&()).roll(0, 1));
}

#[test]
fn vast_writes_are_refused() {
    let (mut a, index) = (array![1.0], vast(&0_u8));
    too_large(a.index_put(ix![index], 0.0));
    too_large(a.index_put_with(ix![index], 0.0, |_, _| unreachable!()));
    too_large(a.par_index_add(0, index, vast(&1.0)));
    too_large(a.index_fill(0, index, 0.0));
    too_large(a.scatter_reduce(0, index, 0.0, Mean.include_self()));
    assert!(a.masked_fill(vast(&true), 0.0).is_err() && a.masked_scatter(true, vast(&0.0)).is_err());
    assert_eq!(a[0], 1.0);

    let mut nothings = Array1::from_vec([(); VAST].into());
    too_large(nothings.masked_fill(true, ()));
    too_large(vast(&()).index_put_into(ix![0], aview0(&()), &mut nothings));
    too_large(nothings.masked_scatter(true, vast(&())));
    too_large(vast(&()).insert_axis(Axis(0)).unbind_into(0, &mut [nothings]));
}

#[test]
fn vast_scans_are_refused_though_their_results_are_small() {
    fn overlapping<A>(items: &[A]) -> ArrayView3<'_, A> {
        ArrayView::from_shape([1 << 17; 3].strides([1; 3]), items).unwrap()
    }

    let mut mask = Array3::from_elem((4096, 1, 4096), false);
    mask[[5, 0, 5]] = true;
    too_large(arr0(1_u8).broadcast((1, 1 << 26, 1)).unwrap().masked_select(&mask));
    too_large(mask.broadcast((4096, 1 << 26, 4096)).unwrap().argwhere());
    too_large(overlapping(&vec![false; 3 << 17]).argwhere());
    too_large(Array2::<u8>::zeros((1, 0)).index_get(ix![overlapping(&vec![0_u8; 3 << 17])]));
}

#[test]
fn vast_lanes_and_groups_are_refused() {
    let a = vast(&1_u8);
    too_large(a.argsort(0, Sort::Ascending));
    too_large(a.sorted(0, Sort::Ascending));
    too_large(a.argsort_slices(0, Sort::Ascending));
    too_large(a.topk(0, 1, Sort::Ascending));
    too_large(a.argmax_axis(0));
    too_large(a.unique_all());
    too_large(a.unique_slices(0));
    too_large(a.cumsum(0));
    too_large(a.bincount(0));
    too_large(a.isin(1));
    too_large(array![1].bincount(usize::MAX));
    too_large(array![1].searchsorted(a, Side::Left));
    too_large(array![1].take(0, a));
    too_large(vast(&true).flatnonzero());
    too_large(Groups::new(a, 2));
    too_large(Groups::new([0], usize::MAX));
    too_large(Groups::skipping([0], VAST));
    too_large(Groups::from_offsets([0, VAST]));
    too_large(Groups::from_offsets([0, u64::MAX]));

    // These need to look at only a few elements.
    assert_eq!(a.unique(), Ok(array![1]));
    assert_eq!(array![0, 1].isin(a), Ok(array![false, true]));
    assert_eq!(a.searchsorted(1, Side::Right), Ok(arr0(VAST)));
}

#[test]
fn vast_edits_windows_and_ranks_are_refused() {
    let (a, small) = (vast(&1_u8), array![1_u8, 2]);
    too_large(a.delete(0, 0));
    too_large(small.delete(0, a));
    too_large(a.par_insert(0, [0], 1));
    too_large(small.insert(0, a, 1));
    too_large(cat![0, a, 1]);
    too_large(a.sliding_windows(VAST / 2, 1));
    too_large(a.sorted_at(0, 0));
    too_large(small.par_sorted_at(0, a));
    too_large(a.argsort_by(0, Ord::cmp));
    too_large(a.insert_axis(Axis(1)).par_argsort_by(1, Ord::cmp));
    too_large(a.max_axis(0));
    too_large(a.insert_axis(Axis(1)).par_min_axis(1));
    too_large(a.unique_consecutive());
    too_large(Groups::by_key(a));
    too_large(a.insert_axis(Axis(0)).segment_reduce(0, &Groups::new([0], 1).unwrap(), Sum));
    too_large(vast(&true).count_axis(0));
    too_large(vast(&true).insert_axis(Axis(1)).par_any_axis(1));
    too_large(Array1::from_vec([(); VAST].into()).sort_inplace(0, Sort::Ascending));
    assert!(matches!(a.unbind_array::<2>(0), Err(Error::CountMismatch { .. })));
    assert!(matches!(small.sliding_windows(u64::MAX, 1), Err(Error::CountTooLarge { .. })));
    assert_eq!(small.sliding_windows(1, u64::MAX).unwrap(), array![[1]]);
    assert_eq!(a.sliding_windows(2, 2).unwrap().dim(), (VAST / 2, 2));
}

#[test]
fn vast_positions_are_refused() {
    let (zeros, ones) = (vast(&0_u8), vast(&1_u8));
    too_large(ranges(zeros, 1));
    too_large(ranges(0, VAST));
    too_large(ranges(0, [u64::MAX; 2]));
    too_large(ranges(u64::MAX, 2));
    too_large(zeros.unravel_index([1]));
    too_large(array![0].unravel_index(ones));
    too_large(array![0].unravel_index([VAST; 2]));
    too_large(zeros.insert_axis(Axis(1)).par_ravel_index([1]));
    too_large(zeros.ravel_index(ones));
    too_large(array![0, 0].ravel_index([u64::MAX; 2]));
    assert_eq!(array![VAST - 1].unravel_index([1 << 30; 2]), Ok(array![[(1 << 30) - 1; 2]]));
}

/// An answer may come only from the shape, so either it or `TooLarge` will do.
#[test]
fn vast_empty_shapes_are_answered_or_refused() -> Result<()> {
    #[track_caller]
    fn has_shape<A, D: Dimension>(outcome: Result<Array<A, D>>, shape: &[usize]) {
        match outcome {
            Ok(array) => assert_eq!(array.shape(), shape),
            refused => too_large(refused),
        }
    }
    for (shape, long) in [([VAST, 0], 0), ([0, VAST], 1)] {
        let (mut a, flags, empty) = (Array2::<u8>::zeros(shape), Array2::from_elem(shape, true), 1 - long);
        has_shape(a.delete(long, 0), &shape.map(|len| len.saturating_sub(1)));
        has_shape(a.insert(long, [0], 0), &shape.map(|len| len + len / VAST));
        has_shape(a.delete(empty, [0; 0]), &shape);
        has_shape(cat![empty, a, a], &shape);
        has_shape(a.sorted_at(long, 0), &[0]);
        has_shape(a.sorted_at(empty, [0; 0]), &shape);
        has_shape(a.par_argsort_by(empty, Ord::cmp), &shape);
        has_shape(a.max_axis(long), &[0]);
        has_shape(flags.count_axis(long), &[0]);
        has_shape(a.segment_reduce(empty, &Groups::new([0; 0], 0)?, Max), &shape);
        has_shape(a.unravel_index([1]), &[shape[0], shape[1], 1]);
        has_shape(a.unique_consecutive().map(|runs| runs.values), &[0]);
        has_shape(a.unique_counts().map(|(values, _)| values), &[0]);
        for axis in [long, empty] {
            has_shape(a.cumsum_inplace(axis).map(|()| arr0(0)), &[]);
            has_shape(a.sort_inplace(axis, Sort::Ascending).map(|()| arr0(0)), &[]);
        }
        too_large(a.insert(empty, [0], 0));
        too_large(flags.all_axis(empty));
        too_large(a.segment_reduce(empty, &Groups::new([0; 0], 1)?, Sum));
    }
    too_large(Array2::<u8>::zeros((VAST, 0)).ravel_index([0; 0]));
    has_shape(vast(&1_u8).unique_counts().map(|(values, _)| values), &[1]);
    has_shape(ranges(0, vast(&0)), &[0]);
    Ok(())
}

#[test]
fn elements_of_no_size_may_lie_any_way_apart() -> Result<()> {
    let values = ArrayView::from_shape((16, 2).strides((0, 1 << 62)), &[(); usize::MAX])?;
    Array2::from_elem((16, 2), ()).index_copy(1, [0, 1], values)?;
    assert_eq!(values.masked_select(true)?.len(), 32);
    Ok(())
}

#[test]
fn large_elements_stay_off_the_stack() {
    let (mut a, values) =
        (Array1::from_vec(vec![[0_u8; 1 << 18]; 2]), Array1::from_vec(vec![[1; 1 << 18], [2; 1 << 18]]));
    std::thread::scope(|scope| {
        // A debug build needs room for one clone.
        let small = std::thread::Builder::new().stack_size(3 << 18);
        small.spawn_scoped(scope, || a.index_copy(0, &[1, 0], &values).unwrap()).unwrap();
    });
    assert_eq!([a[0][0], a[1][0]], [2, 1]);
}

#[test]
fn scratch_that_is_refused_is_an_error() {
    let mut a = Array1::<half::f16>::from_vec(vec![half::f16::ZERO; 30 << 20]);
    too_large(a.index_reduce(0, vast(&0).slice(s![..30 << 20]), half::f16::ONE, Mean.exclude_self()));
    assert_eq!(a[0].to_f32(), 0.0);
}

#[test]
fn small_results_of_vast_views_come_at_once() -> Result<()> {
    let ones = vast(&1_u8).insert_axis(Axis(0)).take_along_axis(1, Array2::<u8>::zeros((64, 1)))?;
    assert_eq!(ones, Array2::ones((64, 1)));
    let (a, none) = (vast(&1_u8), vast(&false));
    assert_eq!(a.masked_select(none)?.len() + a.par_compress(0, none)?.len() + a.index_get(ix![none])?.len(), 0);
    assert_eq!(none.par_argwhere()?.shape(), [0, 1]);
    assert_eq!(a.repeat_interleave(0, vast(&0))?.len() + a.tile(&[0])?.len(), 0);
    assert_eq!(a.index_select(0, &[VAST - 1])?, array![1]);
    assert_eq!(a.index_get(ix![..;1_u64 << 59])?.len(), 2);
    assert_eq!(a.split_even(0, 2)?[1].len(), VAST / 2);

    let mut empty = Array2::<u8>::zeros((1, 0));
    assert_eq!(empty.index_select(0, vast(&0))?.shape(), [VAST, 0]);
    assert!(matches!(empty.index_add(0, vast(&1), 1), Err(Error::IndexOutOfRange { .. })));
    let hollow = Array2::<u8>::zeros((VAST, 0));
    assert_eq!([&hollow, &hollow].cat(1)?.roll(0, 1)?.cast::<f32>()?.shape(), [VAST, 0]);
    assert_eq!([&hollow].stack_padded(PadAt::End, 0)?.shape(), [1, VAST, 0]);
    too_large(hollow.unbind_copy(0));
    Ok(())
}

#[test]
fn rank_0() -> Result<()> {
    let mut a = arr0(1);
    a.index_put_reduce(ix![], 2, Sum)?;
    a.index_put(ix![&arr0(false)], 9)?;
    assert_eq!(a.index_get(ix![...])?, arr0(3).into_dyn());
    assert_eq!(a.masked_select(true)?, array![3]);
    assert_eq!(arr0(true).argwhere()?.shape(), [1, 0]);
    assert_eq!(arr0(false).if_else(0, &a)?.tile(&[])?.pad(&[], Pad::Edge)?, a);
    assert_eq!([&a, &a].stack(0)?, [&a, &a].stack_padded(PadAt::End, 0)?);
    a.masked_scatter(true, 5)?;
    assert_eq!(a.cast::<u8>()?, arr0(5));
    assert!([&a].cat(0).is_err() && a.roll(0, 0).is_err() && a.index_select(0, &[0]).is_err());
    Ok(())
}

#[test]
fn rank_20() -> Result<()> {
    let shape: Vec<usize> = (0..20).map(|axis| 1 + axis % 2).collect();
    let a = ArrayD::from_shape_vec(shape, (0..1024).collect())?.reversed_axes();
    let (odd, mut b) = (a.mapv(|x| x % 2 == 1), a.clone());
    let found = odd.argwhere()?;
    let coordinates: Vec<Indexer<'_>> = found.unbind(1)?.into_iter().map(Indexer::from).collect();
    assert_eq!(a.index_get(&coordinates)?, a.par_masked_select(&odd)?.into_dyn());
    b.index_put_reduce(&coordinates, 1, Sum)?;
    assert_eq!(b, odd.if_else(&a + 1, &a)?);
    b.masked_fill(&odd, 0)?;
    b.index_add(18, &[1, 1], 1)?;
    assert_eq!(b.sum(), 511 * 512 + 1024);
    assert_eq!(a.unbind_copy(10)?.stack(10)?, a);
    assert_eq!([&a, &a].cat(19)?, a.repeat_interleave(19, 2)?);
    assert_eq!(a.roll(4, 1)?, a.index_select(4, &[1, 0])?);
    assert_eq!(a.gather(0, odd.cast::<u8>()?)?, a);
    let widths: Vec<_> = (0..20).map(|axis| (0, usize::from(axis % 8 == 1))).collect();
    assert_eq!(a.pad(&widths, Pad::Wrap)?, a.tile(&widths.iter().map(|&(_, after)| 1 + after).collect::<Vec<_>>())?);
    Ok(())
}

#[test]
fn a_hundred_thousand_parts() -> Result<()> {
    let a = Array2::from_shape_fn((3, 100_000), |(row, column)| (3 * column + row) as u32);
    assert_eq!(a.par_unbind_copy(1)?.par_stack(1)?, a);
    assert_eq!(a.split_even(1, 100_000)?.cat(1)?, a);
    assert_eq!(a.unbind(1)?.par_cat(0)?, Array1::from_iter(0..300_000));
    assert_eq!(a.unbind(1)?.stack_padded(PadAt::End, 0)?, a.t());
    Ok(())
}
