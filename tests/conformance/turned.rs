//! Slices of column-major tables that are picked often. Such a table is turned tile by tile.

use std::fmt::Debug;

use ndarray::Slice;
use ndarray::prelude::*;
use ndarray_ops::{Error, Result, prelude::*};
use num_complex::Complex64;

use crate::harness::share_all_work;

/// Each shape with its picked axis. They take one tile or several, of which the last is cut short.
const TABLES: [(&[usize], usize); 6] =
    [(&[2, 9], 0), (&[37, 2100], 0), (&[768, 70], 0), (&[50, 31, 45], 0), (&[300, 90, 3], 0), (&[3, 40, 21, 33], 1)];

fn picks_like_ndarray<A: Clone + Default + PartialEq + Debug + Send + Sync>(value: fn(usize) -> A) -> Result<()> {
    for ((shape, axis), step) in itertools::iproduct!(TABLES, [1, -1, 2]) {
        let len = shape.iter().product();
        let whole = ArrayD::from_shape_vec(IxDyn(shape).f(), (0..len).map(value).collect())?;
        let table = whole.slice_axis(Axis(axis), Slice::new(0, None, step));
        let cells = table.shape()[axis];
        let case = format!("{shape:?} by steps of {step}");

        let index = Vec::from_iter((0..3 * cells + 1).map(|k| k * k % 1031 % cells));
        let expected = table.select(Axis(axis), &index);
        assert!(table.index_select(axis, &index)? == expected, "{case}");
        assert!(table.par_index_select(axis, &index)? == expected, "{case}");
        let mut out = ArrayD::default(expected.shape());
        table.index_select_into(axis, &index, &mut out.slice_axis_mut(Axis(axis), Slice::new(0, None, -1)))?;
        out.invert_axis(Axis(axis));
        assert!(out == expected, "{case}");

        let counts = Vec::from_iter((0..cells).map(|k| (k + 4) % 7));
        let repeated = Vec::from_iter((0..cells).flat_map(|k| vec![k; counts[k]]));
        let expected = table.select(Axis(axis), &repeated);
        assert!(table.repeat_interleave(axis, &counts)? == expected, "{case}");
        assert!(table.par_repeat_interleave(axis, &counts)? == expected, "{case}");

        let flags = Array1::from_shape_fn(cells, |k| k % 9 != 1);
        let kept = Vec::from_iter((0..cells).filter(|&k| flags[k]));
        assert!(table.compress(axis, &flags)? == table.select(Axis(axis), &kept), "{case}");
    }
    Ok(())
}

#[test]
fn every_width_is_picked_as_ndarray_does() -> Result<()> {
    share_all_work();
    picks_like_ndarray(|k| (k % 251) as u8)?;
    picks_like_ndarray(|k| k as u16)?;
    picks_like_ndarray(|k| k as f32)?;
    picks_like_ndarray(|k| k as i64)?;
    picks_like_ndarray(|k| Complex64::new(k as f64, -1.0))
}

#[test]
fn a_part_of_each_slice_is_picked_from_the_end() -> Result<()> {
    let table = Array2::from_shape_vec((40, 900).f(), (0..36_000).collect())?;
    let index = Array1::from_shape_fn(100, |k| k as i32 % 80 - 40);
    let expected = Array2::from_shape_fn((100, 700), |(k, col)| table[[index[k].rem_euclid(40) as usize, col]]);
    assert!(table.index_get(ix![&index, ..700])? == expected.into_dyn());
    Ok(())
}

#[test]
fn a_bad_index_is_named_and_nothing_is_written() {
    share_all_work();
    let table = Array2::<u16>::ones((40, 3000).f());
    let index = Array1::from_shape_fn(100, |k| if k == 90 { 40 } else { k % 40 });
    let mut out = Array2::zeros((100, 3000));
    for error in [
        table.index_select(0, &index).unwrap_err(),
        table.par_index_select(0, &index).unwrap_err(),
        table.index_select_into(0, &index, &mut out).unwrap_err(),
    ] {
        assert!(matches!(error, Error::IndexOutOfRange { index: 40, axis: 0, len: 40, .. }), "{error}");
    }
    assert!(out.iter().all(|&slot| slot == 0));
}
