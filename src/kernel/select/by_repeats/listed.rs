//! Turns a mask or counts into lists of picks, for any element and any layout.

use super::job::{Piece, RepeatJob};
use crate::kernel::select::nest::{Pass, Picks, Visits};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::support::{Integers, Stage, stage};
use crate::simd::index::Bounds;
use crate::simd::mask::{self, SLACK};
use crate::simd::offsets::Locator;
use crate::strided::{View, chunks};
use crate::tuning::LIST_LEN;

/// # Safety
/// `flags` has a flag for each cell, and the piece is [valid](Piece).
#[inline(never)]
pub(super) unsafe fn by_mask(job: &RepeatJob<'_>, flags: &View<'_, bool>, piece: Piece) {
    let mut spare = Stage::<LIST_LEN>::new();
    let mut lists = [OffsetList::new(), OffsetList::new()];
    // An uncounted mask has an output for every cell, which says nothing of its density.
    let picks = if piece.outputs.len() < job.cells.len() { piece.outputs.len() } else { piece.positions.len() / 8 };
    let expected = mask::expected(picks, piece.positions.len());
    for pass in job.nest.passes(piece.planes, piece.outputs.len().min(piece.positions.len()), Visits::Ascending) {
        let mut list = PickList::new(job, pass, piece.outputs.start, &mut lists);
        for positions in chunks(piece.positions.clone(), LIST_LEN) {
            let flags = stage::read(flags, positions.clone(), spare.slots());
            list.len += mask::positions(flags, expected, positions.start, list.room(flags.len() + SLACK));
            // SAFETY: the list has the piece's next picks.
            unsafe { list.run_if_at_least(LIST_LEN) };
        }
        // SAFETY: the list has the piece's last picks.
        unsafe { list.run_if_at_least(1) };
    }
}

/// # Safety
/// `counts` has a count for each cell, and the piece is [valid](Piece).
#[inline(never)]
pub(super) unsafe fn by_counts(job: &RepeatJob<'_>, counts: &Integers<'_>, piece: Piece) {
    let mut decoded = OffsetList::new();
    let mut lists = [OffsetList::new(), OffsetList::new()];
    for pass in job.nest.passes(piece.planes, piece.outputs.len(), Visits::Ascending) {
        let mut list = PickList::new(job, pass, piece.outputs.start, &mut lists);
        for positions in chunks(piece.positions.clone(), LIST_LEN) {
            let decoded = decoded.first(positions.len());
            assert!(counts.to_offsets(positions.start, Bounds::NOT_NEGATIVE, 1, true, decoded));
            let mut cell = 0;
            while cell < decoded.len() {
                let (cells, picks) =
                    repeat_positions(&mut decoded[cell..], positions.start + cell, list.room(LIST_LEN));
                cell += cells;
                list.len += picks;
                // SAFETY: the list has the piece's next picks.
                unsafe { list.run_if_at_least(LIST_LEN / 2) };
            }
        }
        // SAFETY: the list has the piece's last picks.
        unsafe { list.run_if_at_least(1) };
    }
}

/// Writes each position from `first` on as often as its count says, until `out` is full. The count that does not
/// fit is reduced by what did. Returns how many counts are done with, and how many positions were written.
fn repeat_positions(counts: &mut [isize], first: usize, out: &mut [isize]) -> (usize, usize) {
    let mut len = 0;
    for (k, count) in counts.iter_mut().enumerate() {
        let position = (first + k) as isize;
        // Writing a whole group whatever the count spares a branch that cannot be predicted.
        if let Some(group) = out[len..].first_chunk_mut::<8>().filter(|_| *count <= 8) {
            *group = [position; 8];
            len += *count as usize;
            continue;
        }
        let fitting = (out.len() - len).min(*count as usize);
        out[len..len + fitting].fill(position);
        len += fitting;
        *count -= fitting as isize;
        if *count > 0 {
            return (k, len);
        }
    }
    (counts.len(), len)
}

/// Collects the positions of picked cells until there are enough to be worth a block.
struct PickList<'a> {
    job: &'a RepeatJob<'a>,
    pass: Pass,
    cells: Locator,
    lists: &'a mut [OffsetList; 2],
    len: usize,
    /// Where the first of them stands among all the picks.
    first: usize,
}

impl<'a> PickList<'a> {
    #[inline]
    fn new(job: &'a RepeatJob<'a>, pass: Pass, first: usize, lists: &'a mut [OffsetList; 2]) -> Self {
        Self { job, pass, cells: Locator::new(&job.cells), lists, len: 0, first }
    }

    #[inline]
    fn room(&mut self, len: usize) -> &mut [isize] {
        &mut self.lists[0].first(self.len + len)[self.len..]
    }

    /// Moves the rows and empties the list, if it has so many picks.
    ///
    /// # Safety
    /// The list has positions of cells, which are the next picks of a [valid](Piece) piece whose planes the pass has.
    #[inline]
    unsafe fn run_if_at_least(&mut self, least: usize) {
        if self.len < least {
            return;
        }
        let [table, stream] = &mut *self.lists;
        let table = table.first(self.len);
        self.cells.locate(table);
        let stream = self.job.nest.stream_rows(self.first, self.len, stream);
        // SAFETY: the positions became the offsets of their cells, and the piece's slots are this thread's.
        unsafe { self.job.nest.run(self.job.route, &self.pass, Picks::new(table, stream)) };
        self.first += core::mem::take(&mut self.len);
    }
}
