//! Joins or splits parts that are each one column of words. That is a transpose.

use core::ops::Range;

use super::part::Part;
use crate::drive::memory::Memory;
use crate::drive::moves::{self, even_chunks};
use crate::drive::plain::for_each_box;
use crate::kernel::transpose::{self, MOST_CHANNELS};
use crate::machine::{CACHE_LINE, SECOND_CACHE, tuned};
use crate::memory::Scratch;
use crate::strided::{Address, Few, chunks};

/// Rows of the whole that are transposed at a time.
const BAND: usize = 64;

/// Part of the whole: rows that are `pitch` bytes apart from `corner`, with a `cell` of primitives for each column.
#[derive(Clone, Copy)]
pub(super) struct Columns {
    pub corner: Address,
    pub pitch: usize,
    pub cell: usize,
}

impl Columns {
    /// # Safety
    /// The whole has these rows, and each column starts a contiguous cell for each of them. Nothing else uses the side
    /// that is written, or writes the other.
    pub unsafe fn run(self, starts: impl Iterator<Item = Address>, rows: Range<usize>, is_split: bool) {
        let Self { pitch, cell, .. } = self;
        let mut columns: Few<Address, 64> = Few::new();
        starts.for_each(|start| columns.push(start));
        let corner = self.corner.step(rows.start, pitch as isize);
        if columns.len() <= MOST_CHANNELS && columns.len() * cell == pitch {
            // SAFETY: the rows are pixels with no gaps, and the columns are their channels.
            return unsafe {
                match is_split {
                    true => transpose::separate(cell, corner, false, &columns, rows.len()),
                    false => transpose::interleave(cell, corner, &columns, rows.len()),
                }
            };
        }
        let mut lines: Few<Address, BAND> = Few::new();
        for band in even_chunks(rows.len(), BAND) {
            lines.clear();
            lines.extend(band.clone().map(|row| corner.step(row, pitch as isize)));
            let (to, from) = if is_split { (&columns[..], &lines[..]) } else { (&lines[..], &columns[..]) };
            // SAFETY: each line has a cell for each column, and each column one for each line of the band.
            unsafe { transpose::transpose(cell, to, from) };
            columns.iter_mut().for_each(|column| *column = column.step(band.len(), cell as isize));
        }
    }

    /// Joins so many parts that are not contiguous, by way of the stage. Panics unless each has these rows.
    ///
    /// # Safety
    /// The whole has these rows, with a column for each part, which nothing else uses. The parts are primitives of its
    /// type, which nothing writes.
    pub unsafe fn join_staged<'p>(self, part: &dyn Fn(usize) -> &'p Part<'p>, count: usize, rows: Range<usize>) {
        // A gap keeps the columns out of each other's cache sets.
        let height = (tuned(SECOND_CACHE - count * CACHE_LINE) / count / self.cell).clamp(1, rows.len());
        let pitch = height * self.cell + CACHE_LINE;
        let mut scratch = Scratch::default();
        let stage = scratch.stage::<u8>(count * pitch);
        for band in chunks(rows, height) {
            for (k, column) in stage.chunks_mut(pitch).enumerate() {
                let Part { memory, axes, .. } = part(k);
                let (layout, width) = (axes.layout(), self.cell / memory.size);
                assert!(band.end * width <= layout.len());
                let memories = [Memory::of_bytes(column, memory.size), *memory];
                // SAFETY: each box pairs elements of the part with slots of their own in its column.
                for_each_box(&layout, band.start * width..band.end * width, &mut |mut grid| unsafe {
                    moves::run(&memories, &mut grid)
                });
            }
            // SAFETY: each column of the stage now has the band's cells.
            unsafe { self.run(stage.chunks(pitch).map(|column| Address::of(column.as_ptr())), band, false) };
        }
    }
}
