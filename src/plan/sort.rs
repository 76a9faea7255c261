//! Sorting, and finding the best of each lane.

use ndarray::{Array, Array1, Dimension, Ix1};

use super::along::{self, Rules};
use super::output::{New, dim_of, from_zeros};
use super::shape;
use crate::args::Sort;
use crate::drive::lanes::Results;
use crate::memory::array_of;
use crate::order::{Reals, general};
use crate::primitive::{is, upcast};
use crate::strided::{Input, View};
use crate::threads::Threads;
use crate::{Error, Result};

/// The shape of an array, but with this length on an axis.
#[inline(always)]
fn with_len<D: Dimension>(shape: &[usize], axis: usize, len: usize) -> D {
    dim_of(shape.len(), |own| if own == axis { len } else { shape[own] })
}

/// Reuses the memory. Panics unless `B` is `bool`.
pub(super) fn bytes_to_flags<B, D: Dimension>(bytes: Array<u8, D>) -> Array<B, D> {
    let dim = bytes.raw_dim();
    array_of(dim, bytes.into_raw_vec_and_offset().0.into_iter().map(|byte| upcast(byte != 0)).collect())
}

/// The first `wanted` positions of each lane's order.
#[inline(always)]
fn first_positions<A: PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: usize,
    wanted: usize,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    from_zeros(array.shape(), with_len(array.shape(), axis, wanted), |slots| {
        let results = Results::of(slots, wanted, &array.shape()[axis + 1..]);
        match Reals::of(array, threads.workers()) {
            Some((reals, operators)) => operators.argsort(&reals, axis, sort, results),
            None => general::argsort(&View::of(array), axis, sort, results, threads),
        }
    })
}

#[inline(always)]
pub(crate) fn argsort<A: PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let axis = shape::axis(axis, array.rank())?;
    first_positions(array, axis, array.shape()[axis], sort, threads)
}

#[inline(always)]
pub(crate) fn sorted<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    #[inline(always)]
    fn as_type<B, D: Dimension>(
        shape: &[usize],
        axis: usize,
        sort: Sort,
        (reals, operators): crate::order::Real<'_>,
    ) -> Result<Array<B, D>> {
        let dim = with_len(shape, axis, shape[axis]);
        from_zeros(shape, dim, |slots| {
            operators.sorted(&reals, axis, sort, Results::of(slots, shape[axis], &shape[axis + 1..]))
        })
    }
    let along = shape::axis(axis, array.rank())?;
    match Reals::of(array, threads.workers()) {
        Some(reals) if is::<A, bool>() => as_type(array.shape(), along, sort, reals).map(bytes_to_flags),
        Some(reals) => as_type(array.shape(), along, sort, reals),
        None => Ok(topk(array, axis, array.shape()[along], sort, threads)?.0),
    }
}

#[inline(always)]
pub(crate) fn topk<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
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
    let positions: Array<usize, D> = first_positions(array, along, k, sort, threads)?;
    Ok((along::read(array, Rules::Gather.along(axis, Input::of(&positions)), New::array(), threads)?, positions))
}

pub(crate) fn argsort_slices<A: PartialOrd>(
    array: Input<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array1<usize>> {
    let axis = shape::axis(axis, array.rank())?;
    from_zeros(array.shape(), Ix1(array.shape()[axis]), |order| match Reals::of(array, threads.workers()) {
        Some((reals, operators)) if array.len() > 0 => operators.argsort_slices(&reals, axis, sort, order),
        _ => Ok(general::argsort_slices(&View::of(array).with_axis_first(axis), sort, order)),
    })
}

/// The first NaN of each lane, or else the first of its order.
#[inline(always)]
pub(crate) fn extreme<A: PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let shape = array.shape();
    let axis = shape::axis(axis, shape.len())?;
    if shape[axis] == 0 {
        return Err(Error::EmptyAxis { axis });
    }
    from_zeros(shape, dim_of(shape.len() - 1, |own| shape[own + usize::from(own >= axis)]), |slots| {
        match Reals::of(array, threads.workers()) {
            Some((reals, operators)) => operators.extreme(&reals, axis, sort, slots),
            None => general::extreme(&View::of(array), axis, sort, Results::of(slots, 1, &shape[axis + 1..]), threads),
        }
    })
}
