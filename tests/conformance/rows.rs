//! Rows that are not moved line by line: as words, as elements, as one matrix, or as a copy of an earlier repeat.

use std::fmt::Debug;
use std::iter;
use std::ops::Add;

use itertools::iproduct;
use ndarray::Slice;
use ndarray::prelude::*;
use ndarray_ops::reduce::Mean;
use ndarray_ops::{Result, prelude::*};
use num_complex::Complex64;

use crate::harness::share_all_work;

fn numbered<A>(shape: &[usize], value: fn(usize) -> A) -> Result<ArrayD<A>> {
    Ok(ArrayD::from_shape_vec(shape, (0..shape.iter().product()).map(value).collect())?)
}

fn short_rows_repeat<A: Clone + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    let counts = Vec::from_iter((0..1500).map(|k| k * k % 11 % 5));
    let repeated = Vec::from_iter(counts.iter().enumerate().flat_map(|(k, &count)| vec![k; count]));
    for (planes, row) in iproduct!([1, 3], [1, 2, 3, 4, 8, 16]) {
        // The first element is left out, so that no row is aligned as a word of its size would be.
        let flat = numbered(&[planes * 1500 * row + 1], value)?;
        let whole = flat.slice(s![1..]).into_shape_with_order((planes, 1500, row))?;
        for a in [whole, whole.slice(s![.., ..;-1, ..]), whole.slice(s![.., .., ..;-1]), whole.slice(s![.., .., ..;2])]
        {
            let expected = a.select(Axis(1), &repeated);
            assert!(a.repeat_interleave(1, &counts)? == expected, "{planes} planes with rows of {row}");
            assert!(a.par_repeat_interleave(1, &counts)? == expected, "{planes} planes with rows of {row}");
        }
    }
    Ok(())
}

#[test]
fn rows_that_make_one_word_are_repeated_by_counts() -> Result<()> {
    share_all_work();
    short_rows_repeat(|k| (k % 251) as u8)?;
    short_rows_repeat(|k| k as f32)?;
    short_rows_repeat(|k| k as i64)
}

fn short_rows_are_tiled<A: Clone + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    for (row, times) in iproduct!([1, 2, 3, 4, 7, 8, 15, 32], [2, 5, 33, 150]) {
        // The planes have a gap between them, and the repeats of the last row fill only a part of a vector.
        let whole = numbered(&[2, 302, row], value)?;
        let a = whole.slice(s![.., 1.., ..]);
        let expected = Array3::from_shape_fn((2, 301, row * times), |(i, j, k)| a[[i, j, k % row]].clone());
        assert!(a.tile(&[1, 1, times])? == expected && a.par_tile(&[1, 1, times])? == expected, "{row} by {times}");
        assert!(a.repeat_interleave(1, [times])?.iter().eq(&expected), "{row} by {times}");
    }
    Ok(())
}

#[test]
fn short_rows_are_repeated_side_by_side() -> Result<()> {
    share_all_work();
    short_rows_are_tiled(|k| (k % 251) as u8)?;
    short_rows_are_tiled(|k| k as f32)
}

fn narrow_rows_are_masked<A: Copy + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    let all_flags = Array1::from_shape_fn(6002, |k| k * k % 23 < 14);
    for (row, step) in iproduct!(2..=4, [1, -1, 2]) {
        let mut whole = numbered(&[2, 3003, row], value)?.into_dimensionality::<Ix3>()?;
        let mut a = whole.slice_mut(s![.., 2..; if step < 0 { -1 } else { 1 }, ..]);
        let flags = all_flags.slice(s![..; step]).slice_move(s![..3001]);
        let kept = Vec::from_iter((0..3001).filter(|&k| flags[k]));
        let picked = a.select(Axis(1), &kept);
        assert!(a.compress(1, flags)? == picked && a.par_compress(1, flags)? == picked, "rows of {row}");

        let mut expected = a.to_owned();
        let values = Array3::from_shape_fn(picked.dim(), |(i, j, k)| value(i + 5 * j + k));
        iter::zip(&kept, values.axis_iter(Axis(1)))
            .for_each(|(&at, slice)| expected.index_axis_mut(Axis(1), at).assign(&slice));
        a.par_index_put(ix![.., flags], &values)?;
        assert!(a == expected, "rows of {row}, by steps of {step}");

        kept.iter().for_each(|&at| expected.index_axis_mut(Axis(1), at).fill(value(7)));
        a.par_masked_fill(flags.insert_axis(Axis(1)), value(7))?;
        assert!(a == expected, "rows of {row}, by steps of {step}");
    }
    Ok(())
}

#[test]
fn a_mask_of_narrow_rows_reads_writes_and_fills() -> Result<()> {
    share_all_work();
    narrow_rows_are_masked(|k| (k % 251) as u8)?;
    narrow_rows_are_masked(|k| k as f32)?;
    narrow_rows_are_masked(|k| k as i64)
}

/// Picks slices and adds them back where they were, on one thread and then on all.
fn read_and_add_back<A>(mut a: ArrayViewMutD<'_, A>, axis: usize, index: &[usize]) -> Result<()>
where
    A: Copy + Add<Output = A> + PartialEq + Debug + Send + Sync,
{
    // These are row-major, so they lie across a column-major array. Those of `select` would not.
    let picked = a.index_select(axis, index)?;
    assert!(picked == a.select(Axis(axis), index) && picked == a.par_index_select(axis, index)?, "{:?}", a.shape());

    let mut expected = a.to_owned();
    for (&at, slice) in index.iter().zip(picked.axis_iter(Axis(axis))).cycle().take(2 * index.len()) {
        expected.index_axis_mut(Axis(axis), at).zip_mut_with(&slice, |total, &x| *total = *total + x);
    }
    a.index_add(axis, index, &picked)?;
    a.par_index_add(axis, index, &picked)?;
    assert!(a == expected, "{:?}", a.shape());
    Ok(())
}

fn cropped_rows_move<A: Copy + Add<Output = A> + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    let index = Vec::from_iter((0..25).map(|k| k * k % 7));
    for shape in [&[7, 50, 30][..], &[7, 5, 16, 24]] {
        let mut whole = numbered(shape, value)?;
        let a = whole.slice_each_axis_mut(|axis| Slice::from(usize::from(axis.axis != Axis(0))..));
        read_and_add_back(a, 0, &index)?;
    }
    Ok(())
}

#[test]
fn cropped_rows_are_read_and_summed_in_order() -> Result<()> {
    share_all_work();
    cropped_rows_move(|k| 1.0 / (k + 1) as f32)?;
    cropped_rows_move(|k| Complex64::new(k as f64 / 7.0, -1.0))
}

/// There are several groups of planes and a rest, and in the cropped view several runs of them.
#[test]
fn a_few_picks_go_across_many_narrow_planes() -> Result<()> {
    share_all_work();
    for (width, index) in [(3, &[2, 0][..]), (4, &[1, 3, 1, 1, 0]), (8, &[7; 16])] {
        let mut a = numbered(&[3, 1201, width], |k| (k as f32).sqrt())?;
        read_and_add_back(a.view_mut(), 2, index)?;
        read_and_add_back(a.slice_mut(s![.., 1..;-1, ..]).into_dyn(), 2, index)?;

        let values = numbered(&[3, 1201, index.len()], |k| k as f32)?;
        let mut expected = a.clone();
        for (&at, slice) in index.iter().zip(values.axis_iter(Axis(2))) {
            expected.index_axis_mut(Axis(2), at).assign(&slice);
        }
        a.par_index_put(ix![.., .., index], &values)?;
        assert!(a == expected, "a last axis of {width}");
    }
    Ok(())
}

#[test]
fn cropped_rows_have_the_means_of_contiguous_ones() -> Result<()> {
    share_all_work();
    let index = [0, 0, 2, 0, 3, 2];
    let padded = numbered(&[6, 40, 24], |k| 1.0 / (k + 1) as f32)?.into_dimensionality::<Ix3>()?;
    let line = padded.slice(s![.., ..1, ..20]);
    let packed = padded.slice(s![.., .., ..20]).to_owned();
    for values in [packed.view(), padded.slice(s![.., .., ..20]), line.broadcast((6, 40, 20)).unwrap()] {
        for (width, how) in iproduct!([20, 23], [Mean.include_self(), Mean.exclude_self()]) {
            let mut expected = Array3::from_elem((5, 40, 20), 0.5);
            expected.index_reduce(0, index, values.as_standard_layout(), how)?;
            let mut whole = [(); 2].map(|_| Array3::from_elem((5, 40, width), 0.5));
            let [mut alone, mut shared] = whole.each_mut().map(|whole| whole.slice_mut(s![.., .., ..20]));
            alone.index_reduce(0, index, values, how)?;
            shared.par_index_reduce(0, index, values, how)?;
            assert!(alone == expected && shared == expected, "rows {width} apart, values {:?}", values.strides());
        }
    }
    Ok(())
}

#[test]
fn long_columns_are_read_and_summed_in_windows() -> Result<()> {
    share_all_work();
    let mut a = Array2::from_shape_fn((700, 90).f(), |(i, j)| 1.0 / (i * 90 + j + 1) as f32);
    let index = Vec::from_iter((0..1100).map(|k| k * k % 89));
    read_and_add_back(a.view_mut().into_dyn(), 1, &index)
}

#[test]
fn column_major_rows_are_packed_for_reads_sums_and_copies() -> Result<()> {
    share_all_work();
    for (shape, axis) in iproduct!([[2, 8, 43, 37], [3, 5, 7, 300], [21, 3, 30, 11]], 1..4) {
        let mut a = Array4::from_shape_fn(shape.f(), |(i, j, k, l)| 1.0 / (1 + i + 3 * j + 29 * k + 7 * l) as f32);
        let index = Vec::from_iter((0..2 * shape[axis]).map(|k| k * k % 311 % shape[axis]));
        read_and_add_back(a.view_mut().into_dyn(), axis, &index)?;

        // Each pick has values of its own, so that it shows which was last.
        let values = numbered(a.select(Axis(axis), &index).shape(), |k| k as f32)?;
        let mut expected = a.clone();
        iter::zip(&index, values.axis_iter(Axis(axis)))
            .for_each(|(&at, slice)| expected.index_axis_mut(Axis(axis), at).assign(&slice));
        let mut shared = a.clone();
        a.index_copy(axis, &index, &values)?;
        shared.par_index_copy(axis, &index, &values)?;
        assert!(a == expected && shared == expected, "axis {axis} of {shape:?}");
    }
    Ok(())
}

#[test]
fn columns_that_share_a_set_of_the_cache_are_read_and_written() -> Result<()> {
    share_all_work();
    let mut a = Array3::from_shape_fn((256, 16, 21).f(), |(i, j, k)| (i * 7 + j * 3 + k) as u8);
    let index = Vec::from_iter((0..40).map(|k| k * k % 53));
    let picked = a.select(Axis(0), &index);
    assert!(a.index_select(0, &index)? == picked && a.par_index_select(0, &index)? == picked);

    let values = Array3::from_shape_fn(picked.dim(), |(i, j, k)| (i + j * 5 + k * 11) as u8);
    let mut expected = a.clone();
    index.iter().zip(values.outer_iter()).for_each(|(&at, row)| expected.index_axis_mut(Axis(0), at).assign(&row));
    a.index_copy(0, &index, &values)?;
    assert!(a == expected);
    Ok(())
}

#[test]
fn a_strided_array_is_tiled() -> Result<()> {
    share_all_work();
    let whole = Array3::from_shape_fn((41, 30, 5), |(i, j, k)| (i * 150 + j * 5 + k) as u16);
    let views =
        [whole.t(), whole.slice(s![..;-1, 1.., ..;2]), whole.slice(s![..1, .., 1..]), whole.slice(s![..0, .., 1..])];
    for (a, times) in iproduct!(views, [[3, 1, 1], [2, 3, 2], [1, 2, 1], [0, 1, 2], [4, 0, 1]]) {
        let (x, y, z) = a.dim();
        let shape = (x * times[0], y * times[1], z * times[2]);
        let expected = Array3::from_shape_fn(shape, |(i, j, k)| a[[i % x, j % y, k % z]]);
        assert!(a.tile(&times)? == expected && a.par_tile(&times)? == expected, "{:?} by {times:?}", a.dim());
    }
    Ok(())
}

#[test]
fn many_small_planes_are_padded_tiled_and_rolled() -> Result<()> {
    share_all_work();
    let whole = Array4::from_shape_fn((7, 5, 6, 9), |(n, k, row, col)| (((n * 5 + k) * 6 + row) * 9 + col) as u32);
    for a in [whole.view(), whole.slice(s![..;-1, 1.., ..;2, 1..;-1]), whole.slice(s![.., .., ..1, ..2])] {
        let (batch, depth, height, width) = a.dim();
        let widths = [(0, 0), (0, 0), (2, 7), (11, 1)];
        for mode in [Pad::Edge, Pad::Reflect, Pad::Symmetric, Pad::Wrap] {
            // A lone plane is not listed.
            let mut expected = Array4::zeros((batch, depth, height + 9, width + 12));
            for (n, k) in iproduct!(0..batch, 0..depth) {
                expected.slice_mut(s![n, k, .., ..]).assign(&a.slice(s![n, k, .., ..]).pad(&widths[2..], mode)?);
            }
            assert!(a.pad(&widths, mode)? == expected && a.par_pad(&widths, mode)? == expected, "{:?}", a.dim());
        }
        let repeated = |(n, k, row, col): (usize, usize, usize, usize)| a[[n, k, row % height, col % width]];
        assert!(a.tile(&[1, 1, 2, 3])? == Array4::from_shape_fn((batch, depth, 2 * height, 3 * width), repeated));
        assert!(a.roll_axes([0, 0, 1, -4])? == a.roll(2, 1)?.roll(3, -4)?);
    }
    Ok(())
}

#[test]
fn many_planes_share_a_sparse_mask() -> Result<()> {
    share_all_work();
    let a = Array2::from_shape_fn((20, 700), |(i, j)| (i * 700 + j) as f32);
    let flags = Array1::from_shape_fn(700, |j| j % 13 == 5);
    let kept = Vec::from_iter((0..700).filter(|&j| flags[j]));
    let expected = a.select(Axis(1), &kept);
    assert!(a.compress(1, &flags)? == expected && a.par_compress(1, &flags)? == expected);
    assert!(a.masked_select(&flags)?.iter().eq(&expected));
    Ok(())
}

#[test]
fn a_cropped_array_is_read_and_filled_at_any_density() -> Result<()> {
    share_all_work();
    let patterns: [fn(usize) -> bool; 4] =
        [|k| k % 211 == 5, |k| k % 4001 < 90, |k| (3000..9000).contains(&k), |k| k < 2000 || k % 3 == 0];
    for (number, pattern) in patterns.into_iter().enumerate() {
        let mask = Array3::from_shape_fn((20, 30, 70), |(i, j, k)| pattern((i * 30 + j) * 70 + k));
        let [mut expected, mut filled, mut shared] = [(); 3].map(|()| Array3::from_elem((20, 32, 73), 1_f32));
        let crop = s![.., 1..31, 2..72];
        expected.slice_mut(crop).zip_mut_with(&mask, |slot, &flag| *slot = if flag { 7.0 } else { *slot });
        filled.slice_mut(crop).masked_fill(&mask, 7.0)?;
        shared.slice_mut(crop).par_masked_fill(&mask, 7.0)?;
        assert!(filled == expected && shared == expected, "pattern {number}");

        let values = Array1::range(0.0, mask.iter().filter(|&&flag| flag).count() as f32, 1.0);
        let slots = expected.slice_mut(crop).into_iter().zip(&mask).filter(|(_, flag)| **flag);
        slots.zip(&values).for_each(|((slot, _), &value)| *slot = value);
        filled.slice_mut(crop).masked_scatter(&mask, &values)?;
        assert!(filled == expected && filled.slice(crop).masked_select(&mask)? == values, "pattern {number}");
    }
    Ok(())
}
