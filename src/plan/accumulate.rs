//! Running totals.

use ndarray::{Array, Dimension};

use super::output::{New, Output};
use super::shape;
use crate::drive::{Mover, Scanner, elementwise};
use crate::primitive::is_primitive;
use crate::strided::Input;
use crate::threads::Threads;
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
