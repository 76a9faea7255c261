//! Single elements of tables whose last axis has a pitch of some kilobytes. Their lanes go a band at a time.

use std::ops::Add;

use itertools::iproduct;
use ndarray::Slice;
use ndarray::prelude::*;
use ndarray_ops::{Error, Result, prelude::*};
use num_complex::Complex64;

use crate::harness::share_all_work;

/// A shape in memory, the order of its axes in the view, the picked axis, and the shape of the index.
type Case = (&'static [usize], &'static [usize], usize, &'static [usize]);

/// The index stops short of some axes, and the last band of each is cut short.
const CASES: [Case; 11] = [
    (&[40, 2048], &[1, 0], 1, &[701, 45]),
    (&[10, 512], &[1, 0], 1, &[512, 23]),
    (&[1600, 1024], &[1, 0], 1, &[9, 3300]),
    (&[33, 64, 32], &[1, 2, 0], 2, &[21, 31, 34]),
    (&[33, 64, 32], &[2, 1, 0], 2, &[31, 21, 34]),
    (&[40, 4, 512], &[1, 2, 0], 0, &[9, 101, 39]),
    (&[40, 256, 8], &[2, 1, 0], 0, &[17, 50, 40]),
    // These have too few picks to be turned.
    (&[200, 2048], &[1, 0], 1, &[301, 37]),
    (&[130, 2048], &[1, 0], 1, &[1100, 1]),
    (&[130, 64, 32], &[1, 2, 0], 2, &[21, 31, 19]),
    (&[130, 64, 32], &[2, 1, 0], 2, &[31, 21, 19]),
];

fn picks_like_a_loop<A: Copy + Add<Output = A> + PartialEq + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    let numbered = |shape: &[usize]| ArrayD::from_shape_vec(shape, (0..shape.iter().product()).collect());
    for ((in_memory, order, axis, shape), step) in iproduct!(CASES, [1, -1]) {
        let mut table = numbered(in_memory)?.mapv(value).permuted_axes(order);
        table.slice_axis_inplace(Axis(order.len() - 1), Slice::new(0, None, step));
        let index = numbered(shape)?.mapv(|k| k * k % 2053 % table.shape()[axis]);
        let values = numbered(shape)?.mapv(value);
        let case = format!("{:?} by {shape:?}, in steps of {step}", table.shape());

        let mut picked = values.clone();
        let mut summed = table.clone();
        let mut written = table.clone();
        for (at, &cell) in index.indexed_iter() {
            let mut slot = at.clone();
            slot[axis] = cell;
            picked[&at] = table[&slot];
            summed[&slot] = summed[&slot] + values[&at];
            written[&slot] = values[&at];
        }
        assert!(table.gather(axis, &index)? == picked && table.par_gather(axis, &index)? == picked, "{case}");
        let mut results = [(); 4].map(|()| table.clone());
        results[0].scatter_add(axis, &index, &values)?;
        results[1].par_scatter_add(axis, &index, &values)?;
        results[2].scatter(axis, &index, &values)?;
        results[3].par_scatter(axis, &index.mapv(|cell| cell as i16), &values)?;
        assert!(results == [&summed, &summed, &written, &written], "{case}");
    }
    Ok(())
}

#[test]
fn lanes_are_read_summed_and_written_in_order() -> Result<()> {
    share_all_work();
    picks_like_a_loop(|k| 1.0 / (1 + k % 1013) as f32)?;
    picks_like_a_loop(|k| (k % 101) as u16)?;
    picks_like_a_loop(|k| Complex64::new(k as f64, -1.0))
}

#[test]
fn an_index_may_count_from_the_end_and_a_bad_one_writes_nothing() -> Result<()> {
    share_all_work();
    let mut table = Array2::from_shape_fn((1024, 20).f(), |(row, col)| (row * 20 + col) as u32);
    let original = table.clone();
    let mut index = Array2::from_shape_fn((1024, 30), |(row, col)| ((row + col) % 40) as i64 - 20);
    let expected = Array2::from_shape_fn(index.dim(), |at| table[[at.0, index[at].rem_euclid(20) as usize]]);
    assert!(table.take_along_axis(1, &index)? == expected);

    index[[1000, 7]] = 20;
    let is_named = |error| matches!(error, Error::IndexOutOfRange { index: 20, axis: 1, .. });
    assert!(table.take_along_axis(1, &index).is_err_and(is_named));
    assert!(table.par_take_along_axis(1, &index).is_err_and(is_named));
    assert!(table.put_along_axis(1, &index, 0).is_err_and(is_named));
    assert!(table.par_put_along_axis(1, &index, 0).is_err_and(is_named));
    assert!(table == original);
    Ok(())
}

#[test]
fn one_value_goes_to_a_few_cells_of_each_reversed_lane() -> Result<()> {
    share_all_work();
    let mut table = Array2::<u32>::zeros((1024, 200).f());
    table.invert_axis(Axis(0));
    let mut index = Array2::from_shape_fn((1024, 7), |(row, col)| ((row + col * 53) % 400) as i64 - 200);
    let mut expected = table.clone();
    index.indexed_iter().for_each(|((row, _), cell)| expected[[row, cell.rem_euclid(200) as usize]] = 5);
    let mut shared = table.clone();
    table.put_along_axis(1, &index, 5)?;
    shared.par_put_along_axis(1, &index, 5)?;
    assert!(table == expected && shared == expected);

    index[[1000, 6]] = -201;
    let is_named = |error| matches!(error, Error::IndexOutOfRange { index: -201, axis: 1, .. });
    assert!(table.put_along_axis(1, &index, 9).is_err_and(is_named));
    assert!(table.par_put_along_axis(1, &index, 9).is_err_and(is_named));
    assert!(table == expected);
    Ok(())
}
