//! Running totals.

use bytemuck::cast_slice_mut;
use ndarray::{Array, ArrayRef, Dimension};

use super::output::{New, Output};
use super::shape;
use crate::drive::{Mover, Scanner, Threads, elementwise};
use crate::primitive::{Int, bytes_of_mut, is_primitive};
use crate::strided::{Input, Slots};
use crate::{Error, Result};

/// How each value meets the total before it.
pub trait Accumulate<A>: Copy {
    #[doc(hidden)]
    fn scanner(self) -> Scanner<A>;
}

#[inline(always)]
pub(crate) fn of_own_type<A, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    scanner: Scanner<A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let along = shape::axis(axis, array.rank())?;
    if let Some(values) = array.as_slice().filter(|_| is_primitive::<A>()) {
        let mut has_overflowed = false;
        let totals = New::array().produce(array.shape(), |out| {
            let written;
            (written, has_overflowed) = scanner.run(out, values, shape::around(array.shape(), along), threads);
            Ok(written)
        })?;
        if !has_overflowed {
            return Ok(totals);
        }
    }
    of_copy(array, axis, scanner.mover, scanner, (threads, threads))
}

/// Transfers the values to the result, and makes them totals there.
#[inline(never)]
pub(crate) fn of_copy<A, B, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    mover: Mover<B, A>,
    scanner: Scanner<B>,
    threads: (Threads<B, A>, Threads<B>),
) -> Result<Array<B, D>> {
    let around = shape::around(array.shape(), shape::axis(axis, array.rank())?);
    let copy = || New::<D>::array().produce(array.shape(), |out| Ok(elementwise::copy(out, array, mover, threads.0)));
    let mut totals = copy()?;
    if !scanner.run_in_place(totals.as_slice_mut().expect("results are row-major"), around, threads.1) {
        return Ok(totals);
    }
    drop(totals);
    let at = scanner.first_overflow(copy()?.as_slice_mut().expect("results are row-major"), around);
    Err(Error::overflow(at, array.shape()))
}

pub(crate) fn sum_inplace<A, D: Dimension>(
    array: &mut ArrayRef<A, D>,
    axis: i128,
    scanner: Scanner<A>,
    threads: Threads<A>,
) -> Result<()> {
    let rank = array.ndim();
    let (mut view, mut along) = (array.view_mut(), shape::axis(axis, rank)?);
    if !view.is_standard_layout() {
        (view, along) = (view.reversed_axes(), rank - 1 - along);
    }
    let around = shape::around(view.shape(), along);
    if let Some(values) = view.as_slice_mut().filter(|_| is_primitive::<A>()) {
        if !scanner.run_in_place(values, around, threads) {
            return Ok(());
        }
        // Only integers overflow, and their differences give back what was there. The copy then finds the place.
        undo_sums(bytes_of_mut(values), size_of::<A>(), around);
    }
    let mover = scanner.mover;
    let totals: Array<A, D> = of_copy(Input::of(array), axis, mover, scanner, (threads, threads))?;
    elementwise::copy(Slots::of(array), Input::of(&totals), mover, threads);
    Ok(())
}

#[cold]
fn undo_sums(totals: &mut [u8], size: usize, [_, rows, pitch]: [usize; 3]) {
    fn undo<T: Int>(totals: &mut [T], rows: usize, pitch: usize) {
        for plane in totals.chunks_mut(rows * pitch) {
            (pitch..plane.len()).rev().for_each(|at| plane[at] = plane[at].wrapping_sub(&plane[at - pitch]));
        }
    }
    match size {
        1 => undo::<i8>(cast_slice_mut(totals), rows, pitch),
        2 => undo::<i16>(cast_slice_mut(totals), rows, pitch),
        4 => undo::<i32>(cast_slice_mut(totals), rows, pitch),
        _ => undo::<i64>(cast_slice_mut(totals), rows, pitch),
    }
}
