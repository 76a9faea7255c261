//! Shares a selection by a mask or by counts among threads, and starts a strategy on each piece.

use core::ops::Range;

use super::job::{Piece, RepeatJob};
use super::strategy::{self, Action, Row, Strategy};
use super::uncounted::uncounted;
use super::{listed, runs, vectors};
use crate::kernel::select::nest::{Direction, Route, Visits};
use crate::kernel::support::{Integers, Repeats, Tally, Workers};
use crate::simd::{Width, by_width, mask};
use crate::strided::{Dim, Grid, Layout, View};
use crate::tuning::{PICK_COST, SHORT_STRETCH};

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
    let workers = worth(&job, tally.total());
    if shares_planes(&job, workers) {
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
        tally.split(workers, &|positions, outputs| run(&job, 0..planes, positions, outputs));
    }
}

pub(super) fn worth(job: &RepeatJob<'_>, picks: usize) -> Workers {
    let pick = job.nest.row_bytes().saturating_mul(2).saturating_add(PICK_COST / 2);
    job.route
        .transfer
        .workers()
        .worth(job.nest.planes.len(), picks.saturating_mul(pick).saturating_add(job.cells.len()))
}

pub(super) fn shares_planes(job: &RepeatJob<'_>, workers: Workers) -> bool {
    job.nest.planes.len() >= job.cells.len().min(workers.even_share())
}

/// What vectors can do for the job, if its rows are single primitives that are only moved.
fn action(job: &RepeatJob<'_>) -> Option<(Action, Width)> {
    let width = job.route.transfer.op().moved_width().filter(|_| job.nest.row_len() == 1)?;
    Some((Action::of(job.route.direction, job.nest.picks.flat_stride()?)?, width))
}

/// The same if its rows are so narrow that vectors should go through their elements, which leave no gaps.
fn action_on_rows(job: &RepeatJob<'_>) -> Option<(Action, Width)> {
    let RepeatJob { route, nest, cells } = job;
    let width = route.transfer.op().moved_width()?;
    let Dim { len, strides: [in_table, in_stream] } = nest.cols;
    let suits = nest.inner.len() == 1 && strategy::suits_elements(cells.len(), nest.picks.len(), len, width as usize);
    if !suits || in_table != 1 || cells.flat_stride() != Some(len as isize) {
        return None;
    }
    let action = Action::of(route.direction, in_stream)?;
    (nest.picks.flat_stride()? == in_stream * len as isize && mask::has_shuffles()).then_some((action, width))
}

/// Whether the planes of the piece are best served by a list of its picks, which is made once for each pass.
fn shares_a_list(job: &RepeatJob<'_>, piece: &Piece) -> bool {
    let nest = &job.nest;
    let first_pass = nest.passes(piece.planes.clone(), piece.outputs.len(), Visits::Ascending).next();
    let planes = first_pass.map_or(0, |pass| pass.planes.len());
    strategy::suits_one_list(job.cells.len(), nest.picks.len(), planes, nest.row_bytes())
}

/// # Safety
/// `flags` has a flag for each cell, and the piece is [valid](Piece).
pub(super) unsafe fn by_mask(job: &RepeatJob<'_>, flags: &View<'_, bool>, piece: Piece) {
    let action = action(job).filter(|_| !shares_a_list(job, &piece));
    let row = Row { bytes: job.nest.row_bytes(), action: action.map(|(action, _)| action) };
    let [picks, planes] = [job.nest.picks.len(), piece.planes.len()];
    if strategy::suits_runs(&job.cells, picks, planes, row) && runs::can_serve(job, flags) {
        // SAFETY: `can_serve` is the first condition, and the second is this function's own.
        return unsafe { runs::by_mask(job, flags, piece) };
    }
    if let Some((action, width)) = action_on_rows(job) {
        // SAFETY: `action_on_rows` checked the rows, and gave the job's own action and width.
        return unsafe { by_width!(width, T => vectors::by_mask_of_rows::<T>(job, action, flags, piece)) };
    }
    let choose = |action| strategy::choose(&job.cells, picks, planes, job.route.transfer.op().size, action);
    // SAFETY: vectors get the job's own action and width, and the layout that `choose` asks for their strategy.
    unsafe {
        match action.map(|(action, width)| (action, width, choose(action))) {
            None | Some((.., Strategy::Listed)) => listed::by_mask(job, flags, piece),
            Some((action, width, strategy)) => {
                by_width!(width, T => vectors::by_mask::<T>(job, action, strategy, flags, piece));
            }
        }
    }
}

/// # Safety
/// The job reads, `counts` has a count for each cell, and the piece is [valid](Piece).
unsafe fn by_counts(job: &RepeatJob<'_>, counts: &Integers<'_>, piece: Piece) {
    // SAFETY: vectors get the width of the job's own rows, which `word_of_a_row` found side by side in both arrays.
    unsafe {
        match word_of_a_row(job) {
            Some(width) => by_width!(width, T => vectors::by_counts::<T>(job, counts, piece)),
            None => listed::by_counts(job, counts, piece),
        }
    }
}

/// The width of a row, if it is primitives that make one word, and enough rows lie side by side in both arrays.
fn word_of_a_row(job: &RepeatJob<'_>) -> Option<Width> {
    let RepeatJob { route, nest, cells } = job;
    route.transfer.op().moved_width()?;
    let len = nest.cols.len;
    let is_whole = nest.inner.len() == 1 && (len == 1 || nest.cols.strides == [1, 1]);
    let has_no_gaps = [cells, &nest.picks].iter().all(|rows| rows.flat_stride() == Some(len as isize));
    let are_many =
        cells.len() >= SHORT_STRETCH && !strategy::is_sparse(cells.len(), nest.picks.len(), nest.row_bytes());
    Width::of_bytes(nest.row_bytes()).filter(|_| is_whole && has_no_gaps && are_many)
}
