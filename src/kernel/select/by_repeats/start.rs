//! Starts the strategy that suits one piece of a job.

use super::job::{Piece, RepeatJob};
use super::strategy::{self, Action, Strategy};
use super::{listed, runs, vectors};
use crate::kernel::select::nest::Visits;
use crate::kernel::support::Integers;
use crate::simd::{Width, by_width, mask};
use crate::strided::{Dim, View};
use crate::tuning::SHORT_STRETCH;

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
    let row_bytes = job.nest.row_bytes();
    let action = action(job).filter(|_| !shares_a_list(job, &piece));
    let [picks, planes] = [job.nest.picks.len(), piece.planes.len()];
    let for_singles = action.map(|(action, _)| strategy::choose(&job.cells, picks, planes, row_bytes, action));
    if strategy::suits_runs(&job.cells, row_bytes, job.route.direction, for_singles) && runs::can_serve(job, flags) {
        // SAFETY: `can_serve` is the first condition, and the second is this function's own.
        return unsafe { runs::by_mask(job, flags, piece) };
    }
    if let Some((action, width)) = action_on_rows(job) {
        // SAFETY: `action_on_rows` checked the rows, and gave the job's own action and width.
        return unsafe { by_width!(width, T => vectors::by_mask_of_rows::<T>(job, action, flags, piece)) };
    }
    // SAFETY: vectors get the job's own action and width, and the layout that `choose` asks for their strategy.
    unsafe {
        match action.zip(for_singles) {
            None | Some((_, Strategy::Listed)) => listed::by_mask(job, flags, piece),
            Some(((action, width), strategy)) => {
                by_width!(width, T => vectors::by_mask::<T>(job, action, strategy, flags, piece));
            }
        }
    }
}

/// # Safety
/// The job reads, `counts` has a count for each cell, and the piece is [valid](Piece).
pub(super) unsafe fn by_counts(job: &RepeatJob<'_>, counts: &Integers<'_>, piece: Piece) {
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
