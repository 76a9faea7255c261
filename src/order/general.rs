//! The operators on any type that can be compared. The sorting sees only positions, so it is compiled once.

use core::cmp::Ordering;

use super::real::search_cost;
use crate::args::{Side, Sort};
use crate::kernel::lanes::{NoMemory, Results};
use crate::kernel::{Threads, Workers, Written, zeros};
use crate::strided::View;
use crate::tuning::{BATCH_BYTES, COMPARED_COST, COMPARED_STEPS};

type Outcome = Result<Written, NoMemory>;

#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
#[inline]
fn is_nan<A: PartialOrd>(value: &A) -> bool {
    value != value
}

/// The crate's one order. Where `partial_cmp` has no answer, NaN is above everything, and equal to itself.
#[inline]
fn compare<A: PartialOrd>(a: &A, b: &A) -> Ordering {
    a.partial_cmp(b).unwrap_or_else(|| is_nan(a).cmp(&is_nan(b)))
}

/// Whether two values are one in that order.
#[inline]
pub(crate) fn are_alike<A: PartialOrd>(a: &A, b: &A) -> bool {
    (a == b) | (is_nan(a) && is_nan(b) && a.partial_cmp(b).is_none())
}

#[inline]
fn directed(sort: Sort, ordering: Ordering) -> Ordering {
    if sort == Sort::Descending { ordering.reverse() } else { ordering }
}

/// Numbers the positions, and brings the first `wanted` of their order to the front. Ties keep their order.
fn sort_positions(positions: &mut [usize], wanted: usize, sort: Sort, compare: &dyn Fn(usize, usize) -> Ordering) {
    positions.iter_mut().enumerate().for_each(|(position, slot)| *slot = position);
    let compare = |&a: &usize, &b: &usize| directed(sort, compare(a, b)).then(a.cmp(&b));
    if wanted < positions.len() {
        positions.select_nth_unstable_by(wanted, compare);
    }
    positions[..wanted].sort_unstable_by(compare);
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
    let wanted = results.layout().dims[axis].len;
    let batch = (BATCH_BYTES / size_of::<usize>() / wanted.max(1)).max(1);
    let workers = threads.workers().worth(array.len(), COMPARED_COST);
    results.by_lanes(axis, batch, [workers, Workers::ONE], &|lanes, [scratch, _], room| {
        let array = lent.view();
        let scratch = scratch.slots(scratch_len)?;
        lanes.for_each(|lane| job(&array.lane(axis, lane), scratch, room.take(wanted)));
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
        sort_positions(order, slots.len(), sort, &|a, b| compare(lane.get(a), lane.get(b)));
        slots.copy_from_slice(&order[..slots.len()]);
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
pub(crate) fn argsort_slices<A: PartialOrd>(
    array: &View<'_, A>,
    sort: Sort,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    let width: usize = array.layout().lens().skip(1).product();
    let lent = threads.lend(&array.clone().merged());
    results.in_pieces(1, 1, Workers::ONE, &|slices, room| {
        let array = lent.view();
        sort_positions(room.take(slices.len()), slices.len(), sort, &|a, b| {
            let mut columns = (0..width).map(|k| compare(array.get(a * width + k), array.get(b * width + k)));
            columns.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        });
        Ok(())
    })
}

/// The first position in `0..len` of which `is_before` does not hold.
fn partition_point(len: usize, is_before: impl Fn(usize) -> bool) -> usize {
    let mut rest = 0..len;
    while !rest.is_empty() {
        let middle = rest.start + rest.len() / 2;
        rest = if is_before(middle) { middle + 1..rest.end } else { rest.start..middle };
    }
    rest.start
}

pub(crate) fn searchsorted<A: PartialOrd>(
    sorted: &View<'_, A>,
    queries: &View<'_, A>,
    side: Side,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    let workers = threads.workers().worth(queries.len(), COMPARED_STEPS * search_cost(sorted.len()));
    let pieces = workers.pieces(queries.len());
    let sorted = threads.lend(sorted);
    let queries = threads.lend(&queries.clone().merged());
    let last_before = if side == Side::Right { Ordering::Equal } else { Ordering::Less };
    results.in_pieces(1, pieces, workers, &|positions, room| {
        let sorted = sorted.view();
        let queries = queries.view();
        for (slot, query) in room.take(positions.len()).iter_mut().zip(positions.map(|at| queries.get(at))) {
            *slot = partition_point(sorted.len(), |at| compare(sorted.get(at), query) <= last_before);
        }
        Ok(())
    })
}

pub(crate) fn isin<A: PartialOrd>(
    queries: &View<'_, A>,
    set: &View<'_, A>,
    results: Results<'_>,
    threads: Threads<A>,
) -> Outcome {
    let set = set.clone().merged();
    let mut order = zeros(set.len()).ok_or(NoMemory)?;
    sort_positions(&mut order, set.len(), Sort::Ascending, &|a, b| compare(set.get(a), set.get(b)));
    let workers = threads.workers().worth(queries.len(), COMPARED_STEPS * search_cost(set.len()));
    let pieces = workers.pieces(queries.len());
    let set = threads.lend(&set);
    let queries = threads.lend(&queries.clone().merged());
    results.in_pieces(1, pieces, workers, &|positions, room| {
        let set = set.view();
        let queries = queries.view();
        for (flag, query) in room.take_flags(positions.len()).iter_mut().zip(positions.map(|at| queries.get(at))) {
            let place = partition_point(order.len(), |at| compare(set.get(order[at]), query).is_lt());
            *flag = order.get(place).is_some_and(|&at| set.get(at) == query);
        }
        Ok(())
    })
}
