//! Moves the words that a dense mask or a list of counts selects, a stretch of the table at a time, with no positions.

use core::mem::MaybeUninit;
use core::slice;

use super::walk::{DENSE, TABLE, Verb};
use crate::drive::integers::BLOCK;
use crate::drive::memory::Memory;
use crate::drive::moves;
use crate::drive::plain::for_each_box;
use crate::drive::tally::{Piece, Repeats, Tally};
use crate::kernel::mask;
use crate::kernel::transpose::SIDE;
use crate::machine::{CORE_CACHES, FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::Scratch;
use crate::primitive::is_word;
use crate::strided::{Grid, Layout};

/// Positions for each pick, up to which reading all the table beats going to each pick.
const DENSE_ENOUGH: usize = 8;

pub(super) struct Job<'a> {
    memories: [Memory; 2],
    is_read: bool,
    tally: &'a Tally<'a>,
    piece: &'a Piece,
    /// The picked axes, from offset 0.
    table: &'a Layout,
    planes: &'a Grid<2>,
    /// The elements of a row, which together are one word.
    width: usize,
}

impl<'a> Job<'a> {
    /// `None` unless this way is the quicker.
    pub fn new(
        memories: [Memory; 2],
        verb: Verb,
        tally: &'a Tally<'a>,
        piece: &'a Piece,
        table: &'a Layout,
        planes: &'a Grid<2>,
        width: usize,
    ) -> Option<Self> {
        let (repeats, is_read) = (tally.repeats(), verb == Verb::Read);
        let job = Self { memories, is_read, tally, piece, table, planes, width };
        let moves = is_read || (verb == Verb::Assign && matches!(repeats, Repeats::Mask(_)));
        let is_dense = piece.positions.len() / DENSE_ENOUGH <= piece.picks.len();
        let pays = match planes.len() {
            1 if job.is_in_place() => !mask::is_sparse(piece.picks.len(), piece.positions.len()),
            1 => is_dense && width == 1,
            _ => job.is_in_place() && is_dense && piece.positions.len() >= 128,
        };
        (moves && pays && memories[TABLE].is_plain && is_word(width * memories[TABLE].size)).then_some(job)
    }

    /// Whether the table is contiguous along its last picked axis, and that is the only one or is long.
    fn is_in_place(&self) -> bool {
        let line = self.table.last();
        line.stride() == self.width as isize && (self.table.dims.len() == 1 || line.len >= tuned(512))
    }

    /// How many positions to move at a time. It finds room for them, if that is more than a stage.
    fn stretch_len(&self, word: usize, stage: &mut Scratch, [flags, _]: &mut [Scratch; 2]) -> usize {
        let Repeats::Mask(mask) = self.tally.repeats() else { return tuned(BLOCK) };
        // A transpose needs a square's worth of its densest axis, however long the slices of that are.
        let wanted = |layout: &Layout| {
            layout.transposed_axis(0).map(|densest| layout.lens().skip(densest + 1).fold(SIDE, usize::saturating_mul))
        };
        let Some(wanted) = wanted(self.table).max(wanted(mask.layout())) else { return tuned(2 * FIRST_CACHE) / word };
        let (usual, wanted) = (tuned(SECOND_CACHE) / word, wanted.min(self.piece.positions.len()));
        let is_worth = usual < wanted && wanted <= 2 * CORE_CACHES / word;
        if is_worth && stage.slots::<u8>(wanted * word).is_ok() && flags.slots::<u8>(wanted).is_ok() {
            wanted
        } else {
            usual
        }
    }

    /// # Safety
    /// It is a walk that is ready to move, and in each plane the dense rows follow one another.
    pub unsafe fn run(&self) {
        let word = self.width * self.memories[TABLE].size;
        let mut stage = Scratch::default();
        let mut stages = Default::default();
        let stretch = self.stretch_len(word, &mut stage, &mut stages);
        self.planes.for_each(|[table, dense]| {
            let mut picks = self.piece.picks.clone();
            let mut rest = self.piece.positions.clone();
            while !rest.is_empty() {
                let line = self.table.last().len;
                let end = rest.end.min(rest.start + stretch.max(1));
                let positions =
                    rest.start..if self.is_in_place() { end.min((rest.start / line + 1) * line) } else { end };
                rest.start = positions.end;
                let first = self.memories[DENSE].address(dense + (picks.start * self.width) as isize);
                let dense = core::ptr::slice_from_raw_parts_mut(first.get::<u8>(), picks.len() * word);
                // SAFETY: the positions are the piece's in this plane, and `dense` is the rows of its remaining picks.
                picks.start += unsafe { self.run_stretch(table, positions, dense, &mut stage, &mut stages) };
            }
            assert!(picks.is_empty());
        });
    }

    /// Returns how many rows it moved, which are the first of `dense`.
    ///
    /// # Safety
    /// The positions from `origin` are rows of the table, and `dense` is rows of the dense array. All are ready to move.
    unsafe fn run_stretch(
        &self,
        origin: isize,
        positions: core::ops::Range<usize>,
        dense: *mut [u8],
        stage: &mut Scratch,
        stages: &mut [Scratch; 2],
    ) -> usize {
        let (memory, kernels) = (self.memories[TABLE], self.tally.kernels);
        let word = self.width * memory.size;
        let bytes = positions.len() * word;
        let staged = (!self.is_in_place()).then(|| Memory::of_bytes(stage.stage(bytes), word));
        let for_each_part = |visit: &mut dyn FnMut(Grid<2>)| {
            for_each_box(&Layout { origin: [origin], ..self.table.clone() }, positions.clone(), visit);
        };
        if let Some(staged) = staged {
            // SAFETY: each part pairs elements of the table with slots of their own in the stage.
            for_each_part(&mut |mut part| unsafe { moves::run(&[staged, memory], &mut part) });
        }
        let in_place = memory.address(origin + self.table.offsets_of(positions.start)[0]);
        let table = staged.map_or(in_place, |staged| staged.address(0)).get::<u8>();
        if self.is_read {
            // SAFETY: the stretch is contiguous there and nothing writes it, and nothing else uses the dense rows.
            let (table, dense) =
                unsafe { (slice::from_raw_parts(table, bytes), &mut *(dense as *mut [MaybeUninit<u8>])) };
            return match self.tally.repeats() {
                Repeats::Mask(flags) => (kernels.compress)(word, flags.read(positions, &mut stages[0]), table, dense),
                Repeats::Counts(counts) => (kernels.repeat)(word, counts.read(positions, stages), table, dense),
            };
        }
        let Repeats::Mask(flags) = self.tally.repeats() else { unreachable!("counts only read") };
        // SAFETY: the stretch is contiguous there and nothing else uses it, and nothing writes the dense rows.
        let (table, dense) = unsafe { (slice::from_raw_parts_mut(table, bytes), &*dense) };
        let moved = (kernels.expand)(word, flags.read(positions.clone(), &mut stages[0]), dense, table);
        if let Some(staged) = staged {
            // SAFETY: they are the same parts, the other way.
            for_each_part(&mut |part| unsafe { moves::run(&[memory, staged], &mut part.swapped(0, 1)) });
        }
        moved
    }
}
