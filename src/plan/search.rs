//! Searching.

use ndarray::{Array, Dimension};

use super::shape;
use super::sort::drive;
use crate::Result;
use crate::args::Side;
use crate::kernel::Threads;
use crate::order::{Reals, general};
use crate::strided::View;
use crate::tuning::SEARCHED_PER_QUERY;

pub(crate) fn searchsorted<A: PartialOrd, D: Dimension>(
    sorted: View<'_, A>,
    queries: View<'_, A>,
    side: Side,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let len = shape::list("the sorted array", &sorted.shape())?;
    // The quick way would first copy a strided array, which a few queries do not repay.
    let is_quick = sorted.slice(0..0).is_some() || queries.len() >= len / SEARCHED_PER_QUERY;
    let reals = Reals::of(&sorted, threads.workers()).zip(Reals::of(&queries, threads.workers()));
    drive(&queries, &queries.shape(), |results| match reals.filter(|_| is_quick) {
        Some(((sorted, operators), (queries, _))) => operators.searchsorted(&sorted, &queries, side, results),
        None => general::searchsorted(&sorted, &queries, side, results, threads),
    })
}

pub(crate) fn isin<A: PartialOrd, D: Dimension>(
    queries: View<'_, A>,
    set: View<'_, A>,
    threads: Threads<A>,
) -> Result<Array<bool, D>> {
    let set = set.distinct().in_memory_order();
    let reals = Reals::of(&queries, threads.workers()).zip(Reals::of(&set, threads.workers()));
    drive(&set, &queries.shape(), |results| match reals {
        Some(((queries, operators), (set, _))) => operators.isin(&queries, &set, results),
        None => general::isin(&queries, &set, results, threads),
    })
}
