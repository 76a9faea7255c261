//! Shares a selection by a mask or by counts among threads.

use core::ops::Range;

use super::job::{Piece, RepeatJob};
use super::start::{by_counts, by_mask};
use super::uncounted::uncounted;
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::support::{Repeats, Tally};
use crate::simd::transpose::SIDE;
use crate::strided::{Grid, Layout, View};
use crate::tuning::CACHE_LINE;

/// [`counted`] and [`uncounted`]. A picker carries them, so that a program with no masks or counts links neither.
#[derive(Clone, Copy)]
pub(crate) struct RepeatWalks {
    pub(in crate::kernel::select) counted: unsafe fn(&Route<'_>, &Grid<2>, Layout, &Tally<'_>, Range<usize>),
    pub(in crate::kernel::select) uncounted: unsafe fn(&Route<'_>, &Grid<2>, Layout, &View<'_, bool>, usize),
}

impl RepeatWalks {
    pub(in crate::kernel::select) const ALL: Self = Self { counted, uncounted };
}

/// The picks fill the axes `along` of the selection. Panics unless the tally fits.
///
/// # Safety
/// - The grid is not empty and is bound to the route's arrays, and `cells` are the picked axes of its table.
/// - No other thread is using the slots that these picks write.
unsafe fn counted(route: &Route<'_>, grid: &Grid<2>, cells: Layout, tally: &Tally<'_>, along: Range<usize>) {
    // SAFETY: it is this function's first condition.
    let job = unsafe { RepeatJob::new(route, grid, cells, along.clone()) };
    assert!(job.cells.len() == tally.repeats().layout().len() && job.nest.picks.len() == tally.total());
    assert!(route.direction == Direction::Read || matches!(tally.repeats(), Repeats::Mask(_)));
    // SAFETY: each job has the cells and picks that were just compared, and the tally knows the outputs of any
    // positions. Pieces differ in their part of a free axis or in their planes, along which the destination moves, or
    // else in both their positions and their outputs.
    let run = |job: &RepeatJob<'_>, planes, positions, outputs| unsafe {
        match tally.repeats() {
            Repeats::Mask(flags) => by_mask(job, flags, Piece { planes, positions, outputs }),
            Repeats::Counts(counts) => by_counts(job, counts, Piece { planes, positions, outputs }),
        }
    };
    let planes = job.nest.planes.len();
    let workers = job.workers_for(tally.total());
    if job.shares_planes(workers) {
        workers.split(planes, |planes| run(&job, planes, 0..job.cells.len(), 0..tally.total()));
    } else if workers.count() > 1
        && job.nest.has_few_turned_picks(workers)
        && let Some(axis) = workers.axis_to_cut_in(grid).filter(|axis| !along.contains(axis))
    {
        assert!(route.direction == Direction::Read || grid.dims[axis].len == 1 || grid.dims[axis].pace(0) != 0);
        workers.split(grid.dims[axis].len, |range| {
            // SAFETY: a range of a free axis is not empty, and is bound as the whole is.
            let part = unsafe { RepeatJob::new(route, &grid.narrowed(axis, range), job.cells.clone(), along.clone()) };
            run(&part, 0..part.nest.planes.len(), 0..part.cells.len(), 0..tally.total());
        });
    } else {
        tally.split_into_at_most(most_pieces(&job), workers, &|positions, outputs| {
            run(&job, 0..planes, positions, outputs)
        });
    }
}

/// Each piece of the positions spans a share of the cells' first axis. Where the table is contiguous along that, thin
/// ones could not be turned in vectors, and threads that write them would fight over each cache line.
fn most_pieces(job: &RepeatJob<'_>) -> usize {
    match job.cells.dims[..] {
        [first, _, ..] if first.pace(0) == 1 && first.len >= SIDE => {
            first.len.saturating_mul(job.nest.size).div_ceil(CACHE_LINE)
        }
        _ => usize::MAX,
    }
}
