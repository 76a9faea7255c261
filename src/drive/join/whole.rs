//! Sees the whole as rows, of which each part has some columns, and transfers a group of parts a band of rows at a time.

use core::ops::Range;

use super::columns;
use super::part::Part;
use crate::drive::memory::Memory;
use crate::drive::transfer::Transfer;
use crate::machine::{CACHE_LINE, FIRST_CACHE, SECOND_CACHE, tuned};
use crate::primitive::is_word;
use crate::strided::{Axes, Dim, Few, Grid, chunks};
use crate::threads::Workers;

/// Parts that are transferred together. Even of single bytes, so many fill a cache line.
pub(super) const GROUP: usize = 64;
/// The work of listing a part for other threads, which the caller does alone.
const PART_COST: usize = 1024;

/// A part, and where it goes.
#[derive(Clone, Copy)]
struct Placed<'a> {
    part: Part<'a>,
    /// Its positions on the axis.
    start: usize,
    len: usize,
    /// Both it and the whole lie in row-major order.
    is_contiguous: bool,
}

pub(super) struct Whole<'a> {
    memory: Memory,
    axes: &'a Axes<'a>,
    axis: usize,
    /// The parts are the side that is written.
    is_split: bool,
    workers: Workers,
    /// The positions of the axes before the joined one, of that, and of those after it.
    outer: usize,
    len: usize,
    inner: usize,
}

impl<'a> Whole<'a> {
    #[inline(always)]
    pub fn new(memory: Memory, axes: &'a Axes<'a>, axis: usize, is_split: bool, workers: Workers) -> Self {
        let shape = axes.shape();
        let (outer, len, inner) = (shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product());
        Self { memory, axes, axis, is_split, workers, outer, len, inner }
    }

    /// Skips the parts that have no elements. One with an axis fewer is a slice of the joined axis.
    /// Panics unless the others have as many elements as their places in the whole.
    ///
    /// # Safety
    /// Each part's transfer has its type and the whole's, which the workers may use. Nothing else uses the side that is
    /// written meanwhile, or writes the other.
    #[inline(always)]
    pub unsafe fn run<'p>(&self, parts: impl Iterator<Item = Part<'p>>) {
        let elements = self.outer * self.len * self.inner;
        if elements == 0 {
            return;
        }
        let work =
            elements.saturating_mul(2 * self.memory.size).saturating_sub(parts.size_hint().0.saturating_mul(PART_COST));
        let workers = self.workers.worth(work, 1);
        let is_contiguous = self.axes.contiguous_len().is_some();
        let mut group: Few<Placed<'_>, GROUP> = Few::new();
        let mut start = 0;
        for part in parts {
            let own = part.axes.shape();
            if own.contains(&0) {
                continue;
            }
            let len = if own.len() < self.axes.shape().len() { 1 } else { own[self.axis] };
            assert!(len <= self.len - start);
            let is_one_stretch = is_contiguous && self.outer == 1 && workers.is_one();
            let rows = part.axes.as_rows().filter(|&(height, _, width)| {
                is_one_stretch && height * width == len * self.inner && part.transfer.suits_rows(height, width)
            });
            let is_contiguous = is_contiguous && part.axes.contiguous_len() == Some(self.outer * len * self.inner);
            // SAFETY: each part gets positions of its own within the axis. In one stretch, those are as many slots as it has.
            unsafe {
                if is_contiguous && is_one_stretch {
                    self.transfer_rows(part.transfer, part.memory, start..start + len, 0..1);
                } else if let Some((height, pitch, width)) = rows {
                    let origin = self.written_first([(start * self.inner) as isize, 0]);
                    let rows = Dim { len: height, strides: self.written_first([width as isize, pitch]) };
                    part.transfer.run_rows(&self.written_first([self.memory, part.memory]), origin, rows, width);
                } else {
                    group.push(Placed { part, start, len, is_contiguous });
                    if group.len() == GROUP && workers.is_one() {
                        self.run_group(&group, 0..self.outer);
                        group.clear();
                    }
                }
            }
            start += len;
        }
        assert_eq!(start, self.len);
        if !group.is_empty() {
            // SAFETY: the same.
            unsafe {
                if workers.is_one() { self.run_group(&group, 0..self.outer) } else { self.share(&group, workers) }
            }
        }
    }

    /// # Safety
    /// The parts have positions of their own within the axis, and they and the whole are ready for their transfers.
    unsafe fn share(&self, parts: &[Placed<'_>], workers: Workers) {
        let run = |parts: &[Placed<'_>], rows: Range<usize>| {
            // SAFETY: it is called with parts and rows that cover the whole once.
            parts.chunks(GROUP).for_each(|group| unsafe { self.run_group(group, rows.clone()) })
        };
        if self.outer / workers.count() >= tuned(GROUP) {
            return workers.split(self.outer, &|rows| run(parts, rows));
        }
        // A part that would be too much for one thread is shared by itself.
        let share = workers.piece_len(self.len);
        let is_large = |placed: &Placed<'_>| {
            placed.len > 2 * share || (parts.len() < 2 * workers.count() && !workers.shares_evenly(parts.len()))
        };
        for placed in parts.iter().filter(|placed| is_large(placed)) {
            // SAFETY: this part is in no other call.
            unsafe { self.transfer(placed, 0..self.outer, workers) };
        }
        let pieces = parts.split(is_large).flat_map(|small| small.chunk_by(|a, b| a.start / share == b.start / share));
        let pieces: Few<_, GROUP> = pieces.collect();
        workers.each(pieces.len(), &|k| run(pieces[k], 0..self.outer));
    }

    /// # Safety
    /// The parts have positions of their own within the axis, and on these rows are ready for their transfers.
    unsafe fn run_group(&self, group: &[Placed<'_>], rows: Range<usize>) {
        let Some((first, last)) = group.first().zip(group.last()) else { return };
        let cell = first.len * self.inner * self.memory.size;
        let is_column = |placed: &Placed<'_>| placed.len == first.len && matches!(placed.part.transfer, Transfer::Move);
        let are_neighbours = last.start + last.len - first.start == group.len() * first.len;
        if is_word(cell) && group.len() > 1 && are_neighbours && group.iter().all(is_column) {
            let pitch = self.len * self.inner * self.memory.size;
            let whole =
                columns::Columns { corner: self.memory.address((first.start * self.inner) as isize), pitch, cell };
            if group.iter().all(|placed| placed.is_contiguous) {
                let columns = group
                    .iter()
                    .map(|placed| placed.part.memory.address((rows.start * first.len * self.inner) as isize));
                // SAFETY: the parts are neighbouring columns of primitives, one cell wide, and have these rows.
                return unsafe { whole.run(columns, rows.clone(), self.is_split) };
            }
            if !self.is_split && self.axes.contiguous_len().is_some() && rows.len() >= tuned(GROUP) {
                // SAFETY: the same.
                return unsafe { whole.join_staged(&|k| &group[k].part, group.len(), rows) };
            }
        }
        // Narrow parts share cache lines of the whole, so a band of it stays in the cache until all have had their turn.
        let row_bytes = ((last.start + last.len - first.start) * self.inner * self.memory.size).max(1);
        let is_quick_to_start =
            |placed: &Placed<'_>| placed.is_contiguous && matches!(placed.part.transfer, Transfer::Move);
        let band_bytes = tuned(if group.iter().all(is_quick_to_start) { FIRST_CACHE / 8 } else { SECOND_CACHE / 2 });
        // But a band would cut the columns of a transpose, which costs more unless the parts are very narrow.
        let is_transposed = |axes: &Axes<'_>| axes.layout().transposed_axis(0).is_some();
        let stays_whole = || {
            let mut strided = group.iter().filter(|placed| !placed.is_contiguous);
            row_bytes / group.len() >= CACHE_LINE / 2
                && strided.any(|placed| is_transposed(self.axes) || is_transposed(&placed.part.axes))
        };
        let height = if rows.len() * row_bytes <= band_bytes || stays_whole() {
            rows.len()
        } else {
            (band_bytes / row_bytes).max(tuned(GROUP / 2))
        };
        for band in chunks(rows, height) {
            // SAFETY: the bands cover the rows once.
            group.iter().for_each(|placed| unsafe { self.transfer(placed, band.clone(), Workers::ONE) });
        }
    }

    /// Panics unless the part has its shape.
    ///
    /// # Safety
    /// The part has positions of its own within the axis, and on these rows is ready for its transfer.
    #[inline]
    unsafe fn transfer(&self, placed: &Placed<'_>, rows: Range<usize>, workers: Workers) {
        let Placed { part, start, len, is_contiguous } = placed;
        // SAFETY: the conditions are the same.
        unsafe {
            if *is_contiguous && workers.is_one() && part.transfer.suits_rows(rows.len(), len * self.inner) {
                self.transfer_rows(part.transfer, part.memory, *start..start + len, rows);
            } else {
                self.transfer_strided(placed, rows, workers);
            }
        }
    }

    /// # Safety
    /// The whole and the part are contiguous. The part has these positions of the axis as its own, and on these rows is
    /// ready for the transfer.
    #[inline(always)]
    unsafe fn transfer_rows(&self, transfer: Transfer, part: Memory, positions: Range<usize>, rows: Range<usize>) {
        let (pitch, width) = (self.len * self.inner, positions.len() * self.inner);
        let origin = self.written_first(
            [rows.start * pitch + positions.start * self.inner, rows.start * width].map(usize::cast_signed),
        );
        let rows = Dim { len: rows.len(), strides: self.written_first([pitch, width].map(usize::cast_signed)) };
        // SAFETY: these are the part's rows and their places in the whole.
        unsafe { transfer.run_rows(&self.written_first([self.memory, part]), origin, rows, width) };
    }

    /// Panics unless the part has its shape.
    ///
    /// # Safety
    /// The part has positions of its own within the axis, and on these rows is ready for its transfer.
    #[inline(never)]
    unsafe fn transfer_strided(&self, placed: &Placed<'_>, rows: Range<usize>, workers: Workers) {
        let axis = self.axis;
        let mut place = self.axes.layout();
        place.narrow(axis, placed.start..placed.start + placed.len);
        if placed.part.axes.shape().len() < place.dims.len() {
            place.dims.remove(axis);
        }
        let grid = Grid::zip(self.written_first([&place, &placed.part.axes.layout()]));
        let memories = self.written_first([self.memory, placed.part.memory]);
        // SAFETY: it is called with boxes of the part and its place, which cover the rows once.
        let mut transfer = |grid| unsafe { placed.part.transfer.run(&memories, grid, workers) };
        if rows.len() == self.outer { transfer(grid) } else { grid.boxes(0..axis, rows, &mut transfer) }
    }

    /// Reorders something of the whole and of a part.
    #[inline(always)]
    fn written_first<T>(&self, [whole, part]: [T; 2]) -> [T; 2] {
        if self.is_split { [part, whole] } else { [whole, part] }
    }
}
