//! Shares a selection by index arrays among threads.

use super::decoder::Terms;
use super::job::IndexJob;
#[cfg(feature = "rayon")]
use super::{
    ascending, owners,
    sharing::{self, Sharing, Update},
};
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::select::selection::BadIndex;
use crate::kernel::support::Workers;
use crate::strided::{Grid, share};
use crate::tuning::{DECODE_COST, LEAST_SHARE, MISS_COST, PICK_COST, SHARED_STRETCH, WHOLE_ROWS_EACH, WINDOW_BYTES};
#[cfg(feature = "rayon")]
use crate::tuning::{FAR_TABLE, UNPACKED_OWNERS};

/// # Safety
/// - The grid is not empty, and is a selection bound to the route's arrays. The terms are its own, for those arrays.
/// - No other thread is using the slots that these picks write.
pub(in crate::kernel::select) unsafe fn run<'a>(
    route: &'a Route<'a>,
    grid: &Grid<2>,
    terms: &Terms<'a>,
) -> Result<(), BadIndex> {
    // SAFETY: it is this function's first condition.
    let whole = unsafe { IndexJob::new(route, grid, terms) };
    let moving = whole.nest.row_bytes().saturating_mul(2).saturating_add(whole.nest.misses().saturating_mul(MISS_COST));
    let picks = whole.nest.planes.len() * whole.decoder.len();
    let workers = route.transfer.workers().worth(picks, moving.saturating_add(DECODE_COST + PICK_COST));
    if workers.count() == 1 {
        // SAFETY: there is no other thread.
        return unsafe { whole.run() };
    }
    let shares_picks = whole.nest.planes.len() == 1 && picks >= workers.even_share();
    if route.direction == Direction::Read && shares_picks && !whole.nest.has_few_turned_picks(workers) {
        let pieces = workers.pieces(picks);
        // SAFETY: each pick of a read has slots of its own.
        return workers.try_each(pieces, &|k| unsafe { whole.run_picks(share(picks, pieces, k)) });
    }
    let Some((axis, pieces)) = cut(&whole, grid, workers).filter(|_| !keeps_rows_whole(&whole, workers)) else {
        // SAFETY: the job's slots are this function's, and the workers are the transfer's.
        return unsafe { by_owner(&whole, workers) };
    };
    workers.try_each(pieces, &|k| {
        let range = share(grid.dims[axis].len, pieces, k);
        let terms = terms.narrowed(axis, range.clone());
        // SAFETY: the grid and the terms are narrowed alike, and `cut` chose an axis along which the slots differ.
        unsafe { IndexJob::new(route, &grid.narrowed(axis, range), &terms).run() }
    })
}

/// Whether a write has so many rows to share out that cutting each would only make them short.
fn keeps_rows_whole(job: &IndexJob<'_>, workers: Workers) -> bool {
    let share = job.nest.row_bytes() / workers.count();
    let has_many = job.nest.planes.len() == 1 && job.decoder.len() / workers.count() >= WHOLE_ROWS_EACH;
    job.route.direction == Direction::Write
        && has_many
        && !job.nest.is_packed
        && (LEAST_SHARE..SHARED_STRETCH).contains(&share)
}

/// An axis of the selection and a number of pieces to cut it into, such that no two pieces write the same slot.
fn cut(job: &IndexJob<'_>, grid: &Grid<2>, workers: Workers) -> Option<(usize, usize)> {
    let IndexJob { route, nest, .. } = job;
    // Packed tiles would grow thin if the table's densest axes were cut, or any axis finely.
    if route.direction == Direction::Read && !nest.is_packed {
        let axis = workers.axis_to_cut_in(grid)?;
        return Some((axis, workers.pieces(grid.dims[axis].len)));
    }
    // An axis with a stride in the table is walked, so no index can lead from one of its positions to another.
    let reach = |axis: usize| grid.dims[axis].pace(0).saturating_mul(grid.dims[axis].len);
    let walked = (0..grid.dims.len()).filter(|&axis| grid.dims[axis].pace(0) != 0);
    let long_enough = walked.filter(|&axis| grid.dims[axis].len >= workers.count());
    let axis = long_enough.max_by_key(|&axis| reach(axis))?;
    let bytes = reach(axis).saturating_mul(route.transfer.op().size);
    // Where the stream is dense along the axis, thin pieces would each pass over all of it.
    let in_stream = grid.dims[axis].pace(1).saturating_mul(grid.dims[axis].len);
    let windows = if in_stream == 0 { usize::MAX } else { in_stream.saturating_mul(nest.size) / WINDOW_BYTES };
    let most = if nest.is_packed { 1 } else { windows.min(bytes / SHARED_STRETCH) };
    let pieces = workers.pieces(grid.dims[axis].len).min(most).max(workers.count());
    (bytes / workers.count() >= LEAST_SHARE).then_some((axis, pieces))
}

/// # Safety
/// No other thread is using the slots that the job writes, and the workers are among those of its transfer.
unsafe fn by_owner(job: &IndexJob<'_>, workers: Workers) -> Result<(), BadIndex> {
    #[cfg(feature = "rayon")]
    if job.route.direction == Direction::Write {
        if let Some(ranges) = ascending::ranges(&job.decoder, workers) {
            // SAFETY: no two ranges have an offset in common, and unequal offsets share no slot.
            return workers.try_each(ranges.len(), &|k| unsafe { job.run_picks(ranges[k].clone()) });
        }
        let planes = job.nest.planes.len();
        let bytes = job.nest.row_bytes().saturating_mul(planes);
        // Threads gain nothing on a table that is in the cache that they share.
        let misses = if job.nest.spread > FAR_TABLE { job.nest.misses().saturating_mul(planes) } else { 0 };
        let update = Update { arrays: job.decoder.arrays(), bytes, misses };
        // SAFETY: the job writes the table, and the other conditions are this function's own.
        let outcome = unsafe {
            match sharing::choose(update, workers.count(), workers.are_eager()) {
                // An owner's picks are not evenly spaced in the stream, so it could not pack them.
                _ if job.nest.is_packed && workers.count() < UNPACKED_OWNERS && !workers.are_eager() => None,
                Sharing::Alone => None,
                Sharing::ScanAndKeep => Some(owners::scan_and_keep(job, workers)),
                Sharing::SortByOwner => owners::sort_by_owner(job, workers),
            }
        };
        if let Some(outcome) = outcome {
            return outcome;
        }
    }
    let _ = workers;
    // SAFETY: there is no other thread.
    unsafe { job.run() }
}
