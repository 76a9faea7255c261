//! Sorting, and finding the first few of each lane's order.

use alloc::vec::Vec;
use core::cmp::Ordering;

use ndarray::{Array, Array1, ArrayRef, Axis, Dimension, Ix1};

use super::along::{self, Rules};
use super::output::{New, dim_of, from_zeros, with_len};
use super::{lists, shape};
use crate::args::Sort;
use crate::drive::lanes::Results;
use crate::drive::{IntegerInput, Mover, Threads, elementwise};
use crate::memory::{array_of, zeros};
use crate::order::{Ranks, Real, Reals, general};
use crate::primitive::{is, upcast};
use crate::strided::{Input, Shape, Slots, View};
use crate::threads::Workers;
use crate::{Error, Result};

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
    from_zeros(array.shape(), with_len(array.shape(), axis, wanted), threads.workers(), |slots| {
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
        (reals, operators): Real<'_>,
    ) -> Result<Array<B, D>> {
        let dim = with_len(shape, axis, shape[axis]);
        from_zeros(shape, dim, reals.workers, |slots| {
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
    from_zeros(array.shape(), Ix1(array.shape()[axis]), threads.workers(), |order| {
        match Reals::of(array, threads.workers()) {
            Some((reals, operators)) if array.len() > 0 => operators.argsort_slices(&reals, axis, sort, order),
            _ => {
                general::argsort_slices(&View::of(array).with_axis_first(axis), sort, order);
                Ok(())
            }
        }
    })
}

/// `D` is the rank of the array, and `E` that of the result.
pub(crate) fn sorted_at<A: Clone + PartialOrd, D: Dimension, E: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    index: IntegerInput<'_>,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    #[inline(always)]
    fn as_type<B, E: Dimension>(
        shape: &[usize],
        axis: usize,
        dim: E,
        ranks: &Ranks<'_>,
        (reals, operators): Real<'_>,
    ) -> Result<Array<B, E>> {
        from_zeros(shape, dim, reals.workers, |slots| {
            operators.sorted_at(&reals, axis, ranks, Results::of(slots, ranks.wanted.len(), &shape[axis + 1..]))
        })
    }
    let (shape, along) = (array.shape(), shape::axis(axis, array.rank())?);
    let wanted = lists::positions(index, along, shape[along], shape[along].checked_sub(1))?;
    let mut ascending = wanted.clone();
    ascending.sort_unstable();
    ascending.dedup();
    let ranks = Ranks { wanted: &wanted, ascending: &ascending };
    let lens: Shape = shape[..along].iter().chain(index.shape()).chain(&shape[along + 1..]).copied().collect();
    let dim: E = dim_of(lens.len(), |axis| lens[axis]);
    match Reals::of(array, threads.workers()) {
        Some(reals) if is::<A, bool>() => as_type(shape, along, dim, &ranks, reals).map(bytes_to_flags),
        Some(reals) => as_type(shape, along, dim, &ranks, reals),
        None => {
            let positions: Array<usize, D> =
                from_zeros(shape, with_len(shape, along, wanted.len()), threads.workers(), |slots| {
                    general::positions_at(
                        &View::of(array),
                        along,
                        &ranks,
                        Results::of(slots, wanted.len(), &shape[along + 1..]),
                        threads,
                    )
                })?;
            let values: Array<A, D> =
                along::read(array, Rules::Gather.along(axis, Input::of(&positions)), New::array(), threads)?;
            Ok(values.into_shape_with_order(dim)?)
        }
    }
}

pub(crate) fn sort_inplace<A: Clone + PartialOrd, D: Dimension>(
    array: &mut ArrayRef<A, D>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<()> {
    let sorted: Array<A, D> = sorted(Input::of(array), axis, sort, threads)?;
    elementwise::copy(Slots::of(array), Input::of(&sorted), Mover::cloning(), threads);
    Ok(())
}

pub(crate) fn argsort_by<A, D: Dimension>(
    array: &ArrayRef<A, D>,
    axis: i128,
    mut compare: impl FnMut(&A, &A) -> Ordering,
) -> Result<Array<usize, D>> {
    let axis = Axis(shape::axis(axis, array.ndim())?);
    let mut result = from_zeros(array.shape(), array.raw_dim(), Workers::ONE, |_| Ok(()))?;
    if !result.is_empty() {
        let mut order: Vec<usize> = zeros(array.len_of(axis)).map_err(|_| Error::too_large(array.shape()))?;
        for (mut slots, lane) in result.lanes_mut(axis).into_iter().zip(array.lanes(axis)) {
            order.iter_mut().enumerate().for_each(|(position, slot)| *slot = position);
            order.sort_by(|&a, &b| compare(&lane[a], &lane[b]));
            slots.iter_mut().zip(&order).for_each(|(slot, &position)| *slot = position);
        }
    }
    Ok(result)
}

#[cfg(feature = "rayon")]
pub(crate) fn shared_argsort_by<A, D: Dimension>(
    array: &ArrayRef<A, D>,
    axis: i128,
    compare: impl Fn(&A, &A) -> Ordering + Sync,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let (shape, along) = (array.shape(), shape::axis(axis, array.ndim())?);
    if array.len() <= shape[along] || threads.workers().worth(array.len(), 256).is_one() {
        return argsort_by(array, axis, compare);
    }
    from_zeros(shape, array.raw_dim(), threads.workers(), |slots| {
        general::argsort_by(
            &View::of(Input::of(array)),
            along,
            compare,
            Results::of(slots, shape[along], &shape[along + 1..]),
            threads,
        )
    })
}
