//! Turns each tile of the table once, on the stack, from where the picks copy its rows whole.

use super::job::TurnJob;
use super::strategy::most_pieces;
use crate::kernel::copy;
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::select::selection::{BadIndex, Picker, Selection};
use crate::kernel::select::walk;
use crate::kernel::support::{Stage, Transfer};
use crate::simd::transpose::SIDE;
use crate::strided::{Dim, Grid, Layout, chunks, share};
use crate::tuning::TURNED_TABLE_BYTES;

/// Panics unless the stage holds an element of each cell.
///
/// # Safety
/// Nothing else is using the job's destination.
pub(super) unsafe fn run(job: &TurnJob<'_, '_>) -> Result<(), BadIndex> {
    let free = free_axes(job);
    let workers = job.workers();
    let cut = workers.axis_to_cut(&free.shape()).expect("there is an axis");
    let len = free.dims[cut].len;
    let pieces = workers.pieces(len).min(most_pieces(job.stream, job.axis, job.size()));
    // SAFETY: each thread has its own range of a free axis.
    workers.try_each(pieces, &|k| unsafe { run_part(job, &free.narrowed(cut, share(len, pieces, k))) })
}

/// [`run`] for picks by a tally. Those ascend, so each stretch of `height` cells is a job of its own.
/// Panics unless the job has such picks, on one axis, and the stage holds so many elements.
///
/// # Safety
/// Nothing else is using the job's destination.
pub(super) unsafe fn run_in_stretches(job: &TurnJob<'_, '_>, height: usize) {
    let Picker::Repeats { tally, along, walks } = &job.selection.picker else { unreachable!("the picks ascend") };
    tally.split(job.workers(), &|cells, picks| {
        let mut next = picks.start;
        for cells in chunks(cells, height) {
            let tally = tally.narrowed(cells.clone());
            let stream = job.stream.narrowed(job.axis, next..next + tally.total());
            next += tally.total();
            if tally.total() == 0 {
                continue;
            }
            let picker = Picker::Repeats { tally, along: along.clone(), walks: *walks };
            let selection = Selection { shape: stream.shape(), roles: job.selection.roles.clone(), picker };
            let table = job.table.narrowed(job.axis, cells);
            let stretch = TurnJob { selection: &selection, table, stream: &stream, ..*job };
            // SAFETY: the stretch has its own cells, and their picks come next among those of this thread.
            unsafe { run_part(&stretch, &free_axes(&stretch)) }.expect("a tally has no index that could be bad");
        }
    });
}

/// The bound selection, with only the first position of the picked axis.
fn free_axes(job: &TurnJob<'_, '_>) -> Grid<2> {
    job.selection.bind(&job.table, job.stream).narrowed(job.axis, 0..1)
}

/// # Safety
/// - `free` is a part of the job's [`free_axes`].
/// - No other thread is using the slots that the picks have in that part.
#[inline(never)]
unsafe fn run_part(job: &TurnJob<'_, '_>, free: &Grid<2>) -> Result<(), BadIndex> {
    let &TurnJob { selection, axis, transfer, mover, .. } = job;
    let area = TURNED_TABLE_BYTES / job.size() / job.table.dims[axis].len;
    assert!(area > 0);
    let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
    let stage = stage.memory(mover.width());
    let mut outcome = Ok(());
    // Tiles follow the stream, which is array 1, unless that leaves too few neighbours of the table for vectors.
    let height = |densest: usize| (area / (free.len() / free.dims[densest].len)).max(1);
    let is_thin = free.transposed_axis(0).is_some_and(|densest| job.table.dims[axis].len * height(densest) < SIDE);
    let followed = if is_thin { 0 } else { 1 };
    free.tiles(area, followed, |tile| {
        if outcome.is_err() {
            return;
        }
        let [mut table, mut stream] = [0, 1].map(|array| tile.operand(array));
        table.dims[axis] = job.table.dims[axis];
        stream.dims[axis] = job.stream.dims[axis];
        let turned = Layout::row_major(&table.shape(), 0, 1);
        // SAFETY: these are the cells at `area` positions of the table at most, so they fit the stage.
        unsafe {
            copy::run_alone(&Transfer::assembled(stage, transfer.src(), mover.op()), Grid::zip([&turned, &table]));
        }

        let mut first_cell = turned.clone();
        first_cell.dims[axis] = Dim::new(stream.dims[axis].len, 0);
        let grid = Grid::zip([&first_cell, &stream]);
        // SAFETY: the stage now stands in for the table, the grid is the tile's part of the selection bound to it,
        // and the tile's slots are this thread's.
        outcome = unsafe {
            let transfer = Transfer::assembled(transfer.dst(), stage, mover.op());
            walk::run(selection, &Route { transfer, direction: Direction::Read }, grid, [&turned, &stream])
        };
    });
    outcome
}
