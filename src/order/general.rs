//! The operators on any type that can be compared. The sorting sees only positions, so it is compiled once.

use core::cmp::Ordering;

use bytemuck::cast_slice_mut;

use super::ranks::Ranks;
use super::search::search_cost;
use crate::args::{Side, Sort};
use crate::drive::Threads;
use crate::drive::lanes::Results;
use crate::kernel::sort::{select_positions, sort_positions};
use crate::memory::{NoMemory, zeros};
use crate::primitive::as_flag;
use crate::strided::{View, partition_point};
use crate::threads::Workers;

/// How many times the work is that of the same on primitives.
const SLOWER: usize = 8;

type Outcome = Result<(), NoMemory>;

#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
#[inline]
fn is_nan<A: PartialOrd>(value: &A) -> bool {
    value != value
}

/// The crate's one order. Where `partial_cmp` has no answer, NaN is above everything, and equal to itself.
#[inline]
fn compare<A: PartialOrd>(a: &A, b: &A) -> Ordering {
    if let Some((a, b)) = as_flag(a).zip(as_flag(b)) {
        return a.cmp(&b);
    }
    a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
}

/// Whether two values are one in that order.
#[inline]
pub(crate) fn are_alike<A: PartialOrd>(a: &A, b: &A) -> bool {
    if let Some((a, b)) = as_flag(a).zip(as_flag(b)) {
        return a == b;
    }
    (a == b) | (is_nan(a) && is_nan(b) && a.partial_cmp(b).is_none())
}

#[inline]
fn directed(sort: Sort, ordering: Ordering) -> Ordering {
    if sort == Sort::Descending { ordering.reverse() } else { ordering }
}

/// Has `job` fill the slots of each lane along `axis`, with scratch for so many positions.
fn map_lanes<A>(
    array: &View<'_, A>,
    axis: usize,
    scratch_len: usize,
    results: Results<'_>,
    threads: Threads<A>,
    job: impl Fn(&View<'_, A>, &mut [usize], &mut [usize]) + Sync,
) -> Outcome {
    let lent = threads.lend(array);
    let wanted = results.len.max(1);
    let workers = threads.workers().worth(array.len(), SLOWER * super::keys::SORT_COST);
    results.by_lanes((1024 / wanted).max(1), [workers, Workers::ONE], &|lanes, slots, [scratch, _]| {
        let array = lent.view();
        let scratch = scratch.slots(scratch_len)?;
        lanes
            .zip(cast_slice_mut(slots).chunks_mut(wanted))
            .for_each(|(lane, slots)| job(&array.lane(axis, lane), scratch, slots));
        Ok(())
    })
}

/// The first positions of each lane's order, as many as the results' lanes have.
pub(crate) fn argsort<A: PartialOrd>(
    array: &View<'_, A>,
    axis: usize,
    sort: Sort,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    map_lanes(array, axis, array.layout().dims[axis].len, results, threads, |lane, order, slots| {
        sort_positions(order, slots.len(), &|a, b| directed(sort, compare(lane.get(a), lane.get(b))));
        slots.copy_from_slice(&order[..slots.len()]);
    })
}

/// Each lane's order by the caller's comparison.
#[cfg(feature = "rayon")]
pub(crate) fn argsort_by<A>(
    array: &View<'_, A>,
    axis: usize,
    compare: impl Fn(&A, &A) -> Ordering + Sync,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    map_lanes(array, axis, 0, results, threads, |lane, _, slots| {
        sort_positions(slots, slots.len(), &|a, b| compare(lane.get(a), lane.get(b)));
    })
}

/// The position of each wanted rank in each lane's ascending order.
pub(crate) fn positions_at<A: PartialOrd>(
    array: &View<'_, A>,
    axis: usize,
    ranks: &Ranks<'_>,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    map_lanes(array, axis, array.layout().dims[axis].len, results, threads, |lane, order, slots| {
        select_positions(order, ranks.ascending, &|a, b| compare(lane.get(a), lane.get(b)));
        slots.iter_mut().zip(ranks.wanted).for_each(|(slot, &rank)| *slot = order[rank]);
    })
}

/// The first NaN of each lane, or else the first of its order.
pub(crate) fn extreme<A: PartialOrd>(
    array: &View<'_, A>,
    axis: usize,
    sort: Sort,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    map_lanes(array, axis, 0, results, threads, |lane, _, slots| {
        let wins = |new: &A, old: &A| match new.partial_cmp(old) {
            Some(ordering) => directed(sort, ordering).is_lt(),
            None => is_nan(new) && !is_nan(old),
        };
        slots[0] = (1..lane.len()).fold(0, |best, at| if wins(lane.get(at), lane.get(best)) { at } else { best });
    })
}

/// Of the first axis.
pub(crate) fn argsort_slices<A: PartialOrd>(array: &View<'_, A>, sort: Sort, order: &mut [usize]) {
    let width: usize = array.layout().lens().skip(1).product();
    let array = array.clone().merged();
    sort_positions(order, order.len(), &|a, b| {
        let mut columns = (0..width).map(|k| compare(array.get(a * width + k), array.get(b * width + k)));
        directed(sort, columns.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal))
    });
}

/// Sets each slot to the `answer` for its query, given a view to search.
fn map_queries<A, T: Send>(
    queries: &View<'_, A>,
    searched: &View<'_, A>,
    slots: &mut [T],
    threads: Threads<A>,
    answer: impl Fn(&View<'_, A>, &A) -> T + Sync,
) {
    let workers = threads.workers().worth(queries.len(), SLOWER / 2 * search_cost(searched.len()));
    let (queries, searched) = (threads.lend(&queries.clone().merged()), threads.lend(searched));
    let piece = workers.piece_len(slots.len());
    workers.for_each(slots.chunks_mut(piece).enumerate(), |(k, slots)| {
        let (queries, searched) = (queries.view(), searched.view());
        slots.iter_mut().zip(k * piece..).for_each(|(slot, at)| *slot = answer(searched, queries.get(at)));
    });
}

pub(crate) fn searchsorted<A: PartialOrd>(
    sorted: &View<'_, A>,
    queries: &View<'_, A>,
    side: Side,
    slots: &mut [usize],
    threads: Threads<A>,
) -> Outcome {
    let last_before = if side == Side::Right { Ordering::Equal } else { Ordering::Less };
    map_queries(queries, sorted, slots, threads, |sorted, query| {
        partition_point(0..sorted.len(), |at| compare(sorted.get(at), query) <= last_before)
    });
    Ok(())
}

pub(crate) fn isin<A: PartialOrd>(
    queries: &View<'_, A>,
    set: &View<'_, A>,
    flags: &mut [u8],
    threads: Threads<A>,
) -> Outcome {
    let mut order = zeros(set.len())?;
    sort_positions(&mut order, set.len(), &|a, b| compare(set.get(a), set.get(b)));
    map_queries(queries, set, flags, threads, |set, query| {
        let place = partition_point(0..order.len(), |at| compare(set.get(order[at]), query).is_lt());
        u8::from(order.get(place).is_some_and(|&at| set.get(at) == query))
    });
    Ok(())
}
