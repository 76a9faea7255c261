//! Searching.

use ndarray::{Array, Dimension};

use super::output::{dim_of, from_zeros};
use super::shape;
use crate::Result;
use crate::args::Side;
use crate::drive::Threads;
use crate::order::{Reals, SEARCHED_PER_QUERY, general};
use crate::strided::{Input, View};

#[inline(always)]
pub(crate) fn searchsorted<A: PartialOrd, D: Dimension>(
    sorted: Input<'_, A>,
    queries: Input<'_, A>,
    side: Side,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let len = shape::list("the sorted array", sorted.shape())?;
    // The quick way would first copy a strided array, which a few queries do not repay.
    let is_quick = sorted.as_slice().is_some() || queries.len() >= len / SEARCHED_PER_QUERY;
    let reals = Reals::of(sorted, threads.workers()).zip(Reals::of(queries, threads.workers()));
    let dim = dim_of(queries.rank(), |axis| queries.shape()[axis]);
    from_zeros(queries.shape(), dim, threads.workers(), |slots| match reals.filter(|_| is_quick) {
        Some(((sorted, operators), (queries, _))) => operators.searchsorted(&sorted, &queries, side, slots),
        None => general::searchsorted(&View::of(sorted), &View::of(queries), side, slots, threads),
    })
}

pub(crate) fn isin<A: PartialOrd, D: Dimension>(
    queries: Input<'_, A>,
    set: Input<'_, A>,
    threads: Threads<A>,
) -> Result<Array<bool, D>> {
    let distinct = View::of(set).distinct().in_memory_order();
    let reals = Reals::of(queries, threads.workers()).zip(Reals::of(set, threads.workers()));
    let dim: D = dim_of(queries.rank(), |axis| queries.shape()[axis]);
    let flags: Array<u8, D> = from_zeros(&distinct.shape(), dim.clone(), threads.workers(), |flags| match reals {
        Some(((queries, operators), (set, _))) => operators.isin(&queries, &set, flags),
        None => general::isin(&View::of(queries), &distinct, flags, threads),
    })?;
    Ok(super::sort::bytes_to_flags(flags))
}
