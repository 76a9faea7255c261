//! Sorting, and finding the best of each lane.

use ndarray::{Array, Array1, Dimension};

use super::along::{self, Along};
use super::{New, Output, shape};
use crate::args::Sort;
use crate::kernel::lanes::{NoMemory, Results};
use crate::kernel::{Kind, Threads, Written};
use crate::order::{Reals, general};
use crate::strided::View;
use crate::{Error, Result};

/// A new array of primitives that the lane driver fills, from an input that it visits in full.
#[inline]
pub(super) fn drive<A, B, D: Dimension>(
    input: &View<'_, A>,
    shape: &[usize],
    fill: impl FnOnce(Results<'_>) -> Result<Written, NoMemory>,
) -> Result<Array<B, D>> {
    drive_as(input, shape, shape, fill)
}

/// [`drive`] for results that it sees in another shape.
#[inline]
fn drive_as<A, B, D: Dimension>(
    input: &View<'_, A>,
    shape: &[usize],
    seen_as: &[usize],
    fill: impl FnOnce(Results<'_>) -> Result<Written, NoMemory>,
) -> Result<Array<B, D>> {
    shape::visitable(&input.shape())?;
    New::ARRAY
        .produce(shape, |out| fill(Results::of(out.reshaped(seen_as))).map_err(|_| Error::too_large(&input.shape())))
}

/// The first `wanted` positions of each lane's order.
fn first_positions<A: PartialOrd, D: Dimension>(
    array: &View<'_, A>,
    axis: usize,
    wanted: usize,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let mut shape = array.shape();
    shape[axis] = wanted;
    drive(array, &shape, |results| match Reals::of(array, threads.workers()) {
        Some((reals, operators)) => operators.argsort(&reals, axis, sort, results),
        None => general::argsort(array, axis, sort, results, threads),
    })
}

pub(crate) fn argsort<A: PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let axis = shape::axis(axis, array.rank())?;
    first_positions(&array, axis, array.shape()[axis], sort, threads)
}

pub(crate) fn sorted<A: Clone + PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let along = shape::axis(axis, array.rank())?;
    match Reals::of(&array, threads.workers()).filter(|_| Kind::of::<A>() != Some(Kind::Bool)) {
        Some((reals, operators)) => {
            drive(&array, &array.shape(), |results| operators.sorted(&reals, along, sort, results))
        }
        None => Ok(topk(array.clone(), axis, array.shape()[along], sort, threads)?.0),
    }
}

pub(crate) fn topk<A: Clone + PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    k: usize,
    sort: Sort,
    threads: Threads<A>,
) -> Result<(Array<A, D>, Array<usize, D>)> {
    let along = shape::axis(axis, array.rank())?;
    let len = array.shape()[along];
    if k > len {
        return Err(Error::CountTooLarge { count: k, axis: along, len });
    }
    let positions: Array<usize, D> = first_positions(&array, along, k, sort, threads)?;
    Ok((along::read(array, Along::elements(axis, View::of(&positions)), New::ARRAY, threads)?, positions))
}

pub(crate) fn argsort_slices<A: PartialOrd>(
    array: View<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array1<usize>> {
    let axis = shape::axis(axis, array.rank())?;
    let array = array.with_axis_first(axis);
    drive(&array, &array.shape()[..1], |results| match Reals::of(&array, threads.workers()) {
        Some((reals, operators)) if array.len() > 0 => operators.argsort_slices(&reals, sort, results),
        _ => general::argsort_slices(&array, sort, results, threads),
    })
}

/// The first NaN of each lane, or else the first of its order.
pub(crate) fn extreme<A: PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let axis = shape::axis(axis, array.rank())?;
    let mut shape = array.shape();
    if shape.remove(axis) == 0 {
        return Err(Error::EmptyAxis { axis });
    }
    let mut with_axis = shape.clone();
    with_axis.insert(axis, 1);
    drive_as(&array, &shape, &with_axis, |results| match Reals::of(&array, threads.workers()) {
        Some((reals, operators)) => operators.extreme(&reals, axis, sort, results),
        None => general::extreme(&array, axis, sort, results, threads),
    })
}
