//! Turns one band of the table's cells after another into some *room*. A scan of the indices then finds the picks that
//! copy their rows from there.
//!
//! Each thread has its own bands and its own room. That is on the stack if few such bands cover the table. Otherwise
//! it is among the last slices of the result, whose own picks come last and gather from the table in place.

use core::ops::Range;

use super::job::TurnJob;
use super::strategy::{Banding, has_offsets};
use crate::kernel::copy;
use crate::kernel::select::by_index::{self, Terms};
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::select::selection::BadIndex;
use crate::kernel::support::{Memory, Stage, Transfer};
use crate::strided::{Dim, Grid, Layout, chunks, share};
use crate::tuning::TURNED_TABLE_BYTES;

/// Panics unless the job picks by indices, and the rooms fit.
///
/// # Safety
/// Nothing else is using the job's destination.
pub(super) unsafe fn run(job: &TurnJob<'_, '_>, banding: Banding) -> Result<(), BadIndex> {
    let Banding { height, threads, on_the_stack } = banding;
    let picks = job.stream.dims[job.axis].len;
    assert!(height > 0 && threads > 0 && banding.last_picks() < picks);
    let served = picks - banding.last_picks();
    job.workers().try_each(threads, &|k| {
        let cells = share(job.table.dims[job.axis].len, threads, k);
        if on_the_stack {
            // SAFETY: each thread has its own cells.
            return unsafe { serve_from_the_stack(job, cells, height) };
        }
        let room = job.stream.narrowed(job.axis, served + k * height..served + (k + 1) * height);
        // SAFETY: each thread has its own cells, and its own slots of the destination after those that are served.
        unsafe { serve(job, served, cells, job.transfer.dst(), &room) }
    })?;
    if served == picks {
        return Ok(());
    }
    let route = Route { transfer: *job.transfer, direction: Direction::Read };
    let (grid, terms) = bind(job, &job.table, served..picks);
    // SAFETY: these are the other picks, bound to the transfer's own arrays.
    unsafe { by_index::run(&route, &grid, &terms) }
}

/// Lays some of the picks over a table and the job's stream.
fn bind<'a>(job: &TurnJob<'a, '_>, table: &Layout, picks: Range<usize>) -> (Grid<2>, Terms<'a>) {
    let grid = job.selection.bind(table, job.stream);
    let terms = Terms::of(job.selection, &job.selection.shape, table, job.stream);
    (grid.narrowed(job.axis, picks.clone()), terms.narrowed(job.axis, picks))
}

/// [`serve`] for all the picks, with a room of its own. Panics unless `height` cells fit that.
///
/// # Safety
/// The table has these cells, and no other thread is using the slots of their picks.
#[inline(never)]
unsafe fn serve_from_the_stack(job: &TurnJob<'_, '_>, cells: Range<usize>, height: usize) -> Result<(), BadIndex> {
    let mut shape = job.stream.shape();
    let picks = core::mem::replace(&mut shape[job.axis], height);
    let room = Layout::row_major(&shape, 0, 1);
    assert!((1..=TURNED_TABLE_BYTES / job.size()).contains(&room.len()));
    let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
    // SAFETY: the room fits the stage, which is this function's alone.
    unsafe { serve(job, picks, cells, stage.memory(job.mover.width()), &room) }
}

/// Moves those of the first `picks` that are of these cells.
///
/// # Safety
/// - There are some picks, the table has these cells, and no other thread is using the slots of their picks.
/// - `room` has the stream's shape, but for its length along the picked axis. It is not empty.
/// - It is different slots of `memory`, of the job's width, which none of those picks writes and no other thread uses.
unsafe fn serve(
    job: &TurnJob<'_, '_>,
    picks: usize,
    cells: Range<usize>,
    memory: Memory<'_>,
    room: &Layout,
) -> Result<(), BadIndex> {
    let &TurnJob { axis, transfer, mover, ref table, stream, .. } = job;
    // SAFETY: all three hold primitives of the mover's width, and the room and the destination may be written.
    let [turn, copy_rows] = [(memory, transfer.src()), (transfer.dst(), memory)]
        .map(|(dst, src)| unsafe { Transfer::assembled(dst, src, mover.op()) });
    let route = Route { transfer: copy_rows, direction: Direction::Read };
    let pitch = room.dims[axis].stride();
    assert!(pitch != 0 && has_offsets(table.dims[axis].len, pitch.unsigned_abs()));
    for band in chunks(cells, room.dims[axis].len) {
        let mut turned = room.narrowed(axis, 0..band.len());
        // SAFETY: these are slots of the room and elements of the table.
        unsafe { copy::run_alone(&turn, Grid::zip([&turned, &table.narrowed(axis, band.clone())])) };

        // From here on it is all the cells, of which only the band is there.
        turned.dims[axis] = Dim::new(table.dims[axis].len, pitch);
        turned.origin[0] = turned.origin[0].wrapping_sub(band.start as isize * pitch);
        let [first, last] = [band.start, band.end - 1].map(|cell| cell as isize * pitch);
        let present = first.min(last)..=first.max(last);
        let (grid, terms) = bind(job, &turned, 0..picks);
        // SAFETY: the room stands in for the table at the offsets that are present, which are those of the band.
        unsafe { by_index::read_present(&route, &grid, &terms, present, stream.len() * job.size())? };
    }
    Ok(())
}
