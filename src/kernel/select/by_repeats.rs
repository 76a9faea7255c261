//! Picks by a mask, or by a count for each position.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use super::Flow;
use super::walk::{Offsets, ROWS, Walk};
use crate::kernel::tally::FLAGS;
use crate::kernel::{Bounds, Integers, Repeats, Tally, Threads};
use crate::simd::mask::{self, SLACK};
use crate::simd::{Word, by_width};
use crate::strided::{Grid, Layout, View, chunks};

/// Stretches of the table that are shorter than this gain nothing from the vector routines.
const VECTOR_RUN: usize = 128;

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
    let piece = |planes, positions, outputs| unsafe {
        match tally.repeats() {
            Repeats::Mask(flags) => job.masked(flags, planes, positions, outputs),
            Repeats::Counts(counts) => job.repeated(counts, planes, positions, outputs),
        }
    };
    let (planes, threads) = (job.walk.planes.len(), job.worth(tally.total(), threads));
    if job.shares_planes(threads) {
        threads.split(planes, |planes| piece(planes, 0..job.cells.len(), 0..tally.total()));
    } else {
        tally.split(threads, &|positions, outputs| piece(0..planes, positions, outputs));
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
    let piece = |planes, positions| unsafe { job.masked(&flags, planes, positions, 0..len) };
    if job.shares_planes(threads) {
        threads.split(planes, |planes| piece(planes, 0..len));
    } else {
        threads.split(len, |positions| piece(0..planes, positions));
    }
}

struct Job {
    walk: Walk,
    cells: Layout,
}

impl Job {
    fn new(flow: Flow, grid: &Grid<2>, mut cells: Layout, along: Range<usize>) -> Self {
        assert!(grid.dims[along.clone()].iter().all(|dim| dim.strides[0] == 0));
        cells.merge();
        let mut walk = Walk::new(flow, grid, |axis| along.contains(&axis), cells.dims.iter().copied());
        // The rows come in the order of the cells, which the processor foresees by itself.
        walk.far = false;
        Self { walk, cells }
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
    /// `flags` has a flag for each cell, and `outputs` are the positions of the stream that those at `positions` fill.
    /// No other thread is writing the slots that this does.
    unsafe fn masked(
        &self,
        flags: &View<'_, bool>,
        planes: Range<usize>,
        positions: Range<usize>,
        outputs: Range<usize>,
    ) {
        let (walk, cell) = (&self.walk, self.cells.last());
        let in_vectors = walk.row_len() == 1
            && (cell.stride() == 1 && cell.len >= VECTOR_RUN)
            && walk.stream.flat_stride() == Some(if walk.flow.writes_table { 0 } else { 1 });
        let width = walk.flow.transfer.op.moves.filter(|_| in_vectors);
        let block = if width.is_some() { FLAGS } else { ROWS };
        let (mut stage, mut offsets, mut spare) = ([MaybeUninit::uninit(); FLAGS], Offsets::new(), Offsets::new());
        for planes in walk.passes(planes, positions.len() <= block) {
            let mut done = outputs.start;
            for positions in chunks(positions.clone(), block) {
                let mut flags = flags.read(positions.clone(), &mut stage);
                if let Some(width) = width {
                    // SAFETY: the caller's promise, and `in_vectors` checked the strides.
                    done += unsafe {
                        by_width!(width, T => self.vectors::<T>(flags, planes.clone(), positions, done..outputs.end))
                    };
                    continue;
                }
                let (offsets, mut found) = (offsets.first(flags.len() + SLACK), 0);
                self.cells.runs(positions, |[first], len| {
                    let flags = flags.split_off(..len).unwrap_or_default();
                    found += mask::positions(flags, first, cell.stride(), &mut offsets[found..]);
                });
                // SAFETY: the offsets are cells.
                unsafe { walk.run(planes.clone(), &offsets[..found], done, &mut spare) };
                done += found;
            }
        }
    }

    /// Compresses the table into the stream, or fills it with the stream's one value. Returns the outputs used.
    ///
    /// # Safety
    /// As for [`Self::masked`]. The op moves `T`, the cells have stride 1, and the stream has stride 1 or that value.
    unsafe fn vectors<T: Word>(
        &self,
        flags: &[bool],
        planes: Range<usize>,
        positions: Range<usize>,
        outputs: Range<usize>,
    ) -> usize {
        let Flow { transfer, writes_table } = self.walk.flow;
        let (dst, src, plane, mut used) =
            (transfer.dst.cast::<T>(), transfer.src.cast::<T>(), self.walk.planes.last(), 0);
        self.walk.planes.runs(planes, |first, len| {
            for [table, stream] in (0..len).map(|k| plane.advance(first, k)) {
                let mut flags = flags;
                used = 0;
                self.cells.runs(positions.clone(), |[cell], len| {
                    let flags = flags.split_off(..len).unwrap_or_default();
                    if writes_table {
                        // SAFETY: the run is contiguous, and the plane's value is an element of the stream.
                        return unsafe {
                            mask::fill(
                                flags,
                                slice::from_raw_parts_mut(dst.offset(table + cell), len),
                                *src.offset(stream),
                            )
                        };
                    }
                    let out = dst.wrapping_offset(stream).wrapping_add(outputs.start + used).cast();
                    // SAFETY: the run is contiguous, and so are this piece's remaining outputs.
                    let (run, out) = unsafe {
                        (
                            slice::from_raw_parts(src.offset(table + cell), len),
                            slice::from_raw_parts_mut(out, outputs.len() - used),
                        )
                    };
                    used += mask::compress(flags, run, out);
                });
            }
        });
        used
    }

    /// # Safety
    /// As for [`Self::masked`], with `counts` for `flags`.
    unsafe fn repeated(
        &self,
        counts: &Integers<'_>,
        planes: Range<usize>,
        positions: Range<usize>,
        outputs: Range<usize>,
    ) {
        let stride = self.cells.flat_stride().expect("counts repeat one axis");
        let (mut decoded, mut offsets, mut spare) = (Offsets::new(), Offsets::new(), Offsets::new());
        let offsets = offsets.first(outputs.len().min(ROWS) + SLACK);
        for planes in self.walk.passes(planes, outputs.len() <= ROWS) {
            let (mut done, mut found) = (outputs.start, 0);
            let mut flush = |offsets: &[isize]| {
                // SAFETY: the offsets are cells.
                unsafe { self.walk.run(planes.clone(), offsets, done, &mut spare) };
                done += offsets.len();
            };
            for positions in chunks(positions.clone(), ROWS) {
                let decoded = decoded.first(positions.len());
                assert!(counts.to_offsets(positions.start, Bounds::NOT_NEGATIVE, 1, true, decoded));
                for (cell, &count) in positions.zip(&*decoded) {
                    let mut left = count as usize;
                    loop {
                        // Writing a whole group whatever the count spares a branch that cannot be predicted.
                        offsets[found..found + SLACK].fill(cell as isize * stride);
                        (found, left) = (found + left.min(SLACK), left.saturating_sub(SLACK));
                        if found > ROWS {
                            flush(&offsets[..core::mem::take(&mut found)]);
                        }
                        if left == 0 {
                            break;
                        }
                    }
                }
            }
            flush(&offsets[..found]);
        }
    }
}
