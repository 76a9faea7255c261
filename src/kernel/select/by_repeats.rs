//! Picks by a mask, or by a count for each position.

use core::mem::{self, MaybeUninit};
use core::ops::Range;

use super::Flow;
use super::vectors::Vectors;
use super::walk::{Offsets, ROWS, Walk};
use crate::kernel::{Bounds, Integers, Repeats, Tally, Threads};
use crate::simd::mask::{self, SLACK};
use crate::strided::{Grid, Layout, View, chunks};

/// A part of a job that one thread does.
#[derive(Clone)]
pub(super) struct Piece {
    pub planes: Range<usize>,
    /// Among the cells, in row-major order.
    pub positions: Range<usize>,
    /// The positions of the stream that those cells fill.
    pub outputs: Range<usize>,
}

/// # Safety
/// The grid is not empty, and is bound to the flow's views. `cells` are the picked axes of the table.
pub(super) unsafe fn counted(
    flow: Flow,
    grid: &Grid<2>,
    cells: Layout,
    tally: &Tally<'_>,
    along: Range<usize>,
    threads: Threads,
) {
    let job = Job::new(flow, grid, cells, along);
    assert!(job.cells.len() == tally.repeats().layout().len() && job.walk.stream.len() == tally.total());
    assert!(!flow.writes_table || matches!(tally.repeats(), Repeats::Mask(_)));
    // SAFETY: the lengths were just compared. Pieces differ in their planes, or in their positions and their outputs.
    let run = |planes, positions, outputs| unsafe {
        match tally.repeats() {
            Repeats::Mask(flags) => job.masked(flags, Piece { planes, positions, outputs }),
            Repeats::Counts(counts) => job.repeated(counts, Piece { planes, positions, outputs }),
        }
    };
    let (planes, threads) = (job.walk.planes.len(), job.worth(tally.total(), threads));
    if job.shares_planes(threads) {
        threads.split(planes, |planes| run(planes, 0..job.cells.len(), 0..tally.total()));
    } else {
        tally.split(threads, &|positions, outputs| run(0..planes, positions, outputs));
    }
}

/// # Safety
/// As for [`counted`].
pub(super) unsafe fn uncounted(
    flow: Flow,
    grid: &Grid<2>,
    mut cells: Layout,
    flags: &View<'_, bool>,
    along: usize,
    threads: Threads,
) {
    assert!(flow.writes_table && grid.dims[along].strides[1] == 0 && !flow.transfer.op.ordered);
    // Each slot is written once at most, and all with the same value, so any order will do.
    let flags = flags.sorted_like(&mut cells);
    let job = Job::new(flow, grid, cells, along..along + 1);
    let (planes, len, threads) = (job.walk.planes.len(), flags.len(), job.worth(flags.len() / 2, threads));
    assert_eq!(job.walk.stream.len(), len);
    // SAFETY: the mask has the shape of the cells, and pieces differ in their planes or their positions.
    let run = |planes, positions| unsafe { job.masked(&flags, Piece { planes, positions, outputs: 0..len }) };
    if job.shares_planes(threads) {
        threads.split(planes, |planes| run(planes, 0..len));
    } else {
        threads.split(len, |positions| run(0..planes, positions));
    }
}

pub(super) struct Job {
    pub walk: Walk,
    /// The picked axes of the table.
    pub cells: Layout,
}

impl Job {
    fn new(flow: Flow, grid: &Grid<2>, mut cells: Layout, along: Range<usize>) -> Self {
        assert!(grid.dims[along.clone()].iter().all(|dim| dim.strides[0] == 0));
        cells.merge();
        Self { walk: Walk::new(flow, grid, |axis| along.contains(&axis), cells.dims.iter().copied()), cells }
    }

    /// So little is picked that most cache lines of the table are not needed.
    pub fn is_sparse(&self) -> bool {
        let bytes = self.walk.row_len().saturating_mul(self.walk.flow.transfer.op.size);
        self.walk.stream.len().saturating_mul(128) < self.cells.len().saturating_mul(bytes.min(32))
    }

    fn worth(&self, selected: usize, threads: Threads) -> Threads {
        let row = self.walk.row_len().saturating_mul(self.walk.flow.transfer.op.size);
        threads.worth(
            self.walk.planes.len(),
            selected.saturating_mul(row).saturating_mul(2).saturating_add(self.cells.len()),
        )
    }

    fn shares_planes(&self, threads: Threads) -> bool {
        self.walk.planes.len() >= self.cells.len().min(8 * threads.count())
    }

    /// # Safety
    /// `flags` has a flag for each cell, the piece's outputs are those of its positions (or any, if the stream does not
    /// move along them), and no other thread is writing the slots that this does.
    unsafe fn masked(&self, flags: &View<'_, bool>, piece: Piece) {
        // SAFETY: the caller's promise.
        unsafe {
            match Vectors::new(self).filter(|_| !self.is_sparse()) {
                Some(vectors) => vectors.masked(flags, piece),
                None => self.listed(flags, piece),
            }
        }
    }

    /// # Safety
    /// As for [`Self::masked`].
    pub unsafe fn listed(&self, flags: &View<'_, bool>, piece: Piece) {
        let (mut stage, mut list, stride) =
            ([MaybeUninit::uninit(); ROWS], List::new(&self.walk), self.cells.last().stride());
        let is_sparse = mask::is_sparse(piece.outputs.len(), piece.positions.len());
        for planes in self.walk.passes(piece.planes, piece.outputs.len().min(piece.positions.len()) <= ROWS) {
            list.restart(planes, piece.outputs.start);
            for positions in chunks(piece.positions.clone(), ROWS) {
                let mut flags = flags.read(positions.clone(), &mut stage);
                self.cells.runs(positions, |[first], len| {
                    let flags = flags.split_off(..len).unwrap_or_default();
                    list.len += mask::positions(flags, is_sparse, first, stride, list.room(len + SLACK));
                });
                // SAFETY: the offsets are cells.
                unsafe { list.run_from(ROWS) };
            }
            // SAFETY: the offsets are cells.
            unsafe { list.run_from(1) };
        }
    }

    /// # Safety
    /// As for [`Self::masked`], with `counts` for `flags`.
    unsafe fn repeated(&self, counts: &Integers<'_>, piece: Piece) {
        let vectors = Vectors::new(self).filter(|_| self.cells.last().stride() == 1);
        let stride = self.cells.flat_stride().expect("counts repeat one axis");
        let (mut decoded, mut list) = (Offsets::new(), List::new(&self.walk));
        for planes in self.walk.passes(piece.planes, piece.outputs.len() <= ROWS) {
            list.restart(planes.clone(), piece.outputs.start);
            let mut outputs = piece.outputs.clone();
            for positions in chunks(piece.positions.clone(), ROWS) {
                let decoded = decoded.first(positions.len());
                assert!(counts.to_offsets(positions.start, Bounds::NOT_NEGATIVE, 1, true, decoded));
                if let Some(vectors) = &vectors {
                    // SAFETY: the caller's promise, for this block of the piece.
                    outputs.start += unsafe {
                        vectors.repeated(decoded, Piece { planes: planes.clone(), positions, outputs: outputs.clone() })
                    };
                    continue;
                }
                for (cell, &count) in positions.zip(&*decoded) {
                    for len in chunks(0..count as usize, ROWS).map(|part| part.len()) {
                        list.room(len).fill(cell as isize * stride);
                        list.len += len;
                        // SAFETY: the offsets are cells.
                        unsafe { list.run_from(ROWS) };
                    }
                }
            }
            // SAFETY: the offsets are cells.
            unsafe { list.run_from(1) };
        }
    }
}

/// Collects offsets until there are enough to be worth a block.
struct List<'w> {
    walk: &'w Walk,
    planes: Range<usize>,
    offsets: Offsets,
    spare: Offsets,
    len: usize,
    /// The position in the stream of the first offset.
    first: usize,
}

impl<'w> List<'w> {
    #[inline]
    fn new(walk: &'w Walk) -> Self {
        Self { walk, planes: 0..0, offsets: Offsets::new(), spare: Offsets::new(), len: 0, first: 0 }
    }

    fn restart(&mut self, planes: Range<usize>, first: usize) {
        (self.planes, self.first) = (planes, first);
    }

    #[inline]
    fn room(&mut self, len: usize) -> &mut [isize] {
        &mut self.offsets.first(self.len + len)[self.len..]
    }

    /// Moves the rows and empties the list, if it has at least so many.
    ///
    /// # Safety
    /// As for [`Walk::run`].
    #[inline]
    unsafe fn run_from(&mut self, least: usize) {
        if self.len >= least {
            let offsets = &*self.offsets.first(self.len);
            // SAFETY: the caller's promise.
            unsafe { self.walk.run(self.planes.clone(), offsets.into(), self.first, &mut self.spare) };
            self.first += mem::take(&mut self.len);
        }
    }
}
