//! Arrays that are all row-major. Then the whole is a matrix, and each part is a range of its columns.

use core::ops::Range;

use super::parts::{Direction, JoinJob, Part, Whole};
use crate::kernel::copy;
use crate::kernel::support::{Effect, Memory, outflow};
use crate::simd::Block;
use crate::simd::pieces::{self, PartRows};
use crate::strided::{Dim, Few, Grid, chunks};
use crate::tuning::{
    ALTERNATING_BAND, ALTERNATING_PARTS, BAND_BYTES, BAND_PER_PART, COMPOSED_BYTES, LONG_COPY, STREAMED_BLOCK,
};

#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub height: usize,
    pub width: usize,
    /// The columns for each position of the axis.
    unit: usize,
    /// The bytes of the largest element.
    size: usize,
}

impl Matrix {
    pub fn new(whole: &Whole<'_>, size: usize) -> Self {
        let axis = whole.axis.index();
        let unit: usize = whole.layout.lens().skip(axis + 1).product();
        let width = whole.layout.dims[axis].len * unit;
        Self { height: whole.layout.len() / width, width, unit, size }
    }

    /// Goes in bands of rows that all parts visit in turn, so that they find the band in cache.
    ///
    /// # Safety
    /// - The job's arrays are all row-major, and this is their matrix.
    /// - It has these rows and columns, and no other thread is working on them.
    pub unsafe fn copy(&self, job: &JoinJob<'_, '_>, rows: Range<usize>, cols: Range<usize>) {
        let row_bytes = self.width.saturating_mul(self.size);
        // Long rows share few cache lines with their neighbours, and may be written past the cache.
        let per_part = if row_bytes / job.count >= LONG_COPY { 2 * STREAMED_BLOCK } else { BAND_PER_PART };
        let band_bytes = job.count.saturating_mul(per_part).max(BAND_BYTES);
        for band in chunks(rows, band_bytes / row_bytes) {
            for (part, positions) in job.parts() {
                let own = positions.start * self.unit..positions.end * self.unit;
                let shared = own.start.max(cols.start)..own.end.min(cols.end);
                if shared.is_empty() {
                    continue;
                }
                let in_whole = job.whole.layout.origin[0] + (band.start * self.width + shared.start) as isize;
                let in_part = (band.start * own.len() + shared.start - own.start) as isize;
                let rows = Dim { len: band.len(), strides: [self.width as isize, own.len() as isize] };
                // SAFETY: these are the band's rows of the shared columns, in the whole and in the part.
                unsafe { copy_rows(job, &part, [in_whole, in_part], rows, shared.len()) };
            }
        }
    }

    /// [`Self::copy`] for whole rows, by way of a stage that stands in for the whole and goes past the cache.
    ///
    /// # Safety
    /// - The conditions of [`Self::copy`].
    /// - The whole is a destination of primitives.
    pub unsafe fn compose(&self, job: &JoinJob<'_, '_>, rows: Range<usize>) {
        let mut layout = job.whole.layout.clone();
        let [origin] = layout.origin;
        let mut fill = |memory: Memory<'_>, band: Range<usize>| {
            // The band starts at offset 0 of the stage, and the rows before it lie outside.
            layout.origin = [-((band.start * self.width) as isize)];
            let whole = Whole { memory, layout: &layout, ..job.whole };
            // SAFETY: the stage has the rows of this band, at the offsets that the layout gives them.
            unsafe { self.copy(&JoinJob { whole, count: job.count, part: &|k| (job.part)(k) }, band, 0..self.width) };
        };
        // SAFETY: the rows are this thread's own, and the parts cover each of them.
        unsafe { outflow::compose(job.whole.memory, origin, self.width, rows, COMPOSED_BYTES, &mut fill) }
    }

    /// Writes the rows of a few parts at a time in the order of the whole.
    ///
    /// # Safety
    /// - The job's arrays are all row-major primitives that it only moves, and this is their matrix.
    /// - It has these rows, and no other thread is working on them.
    pub unsafe fn copy_row_by_row(&self, job: &JoinJob<'_, '_>, rows: Range<usize>) {
        let pitch = self.width * self.size;
        let height =
            if job.count <= ALTERNATING_PARTS { usize::MAX } else { (BAND_BYTES / pitch).max(ALTERNATING_BAND) };
        for band in chunks(rows, height) {
            let address = |memory: Memory<'_>, origin: isize, width: usize| {
                let first = origin + (band.start * width) as isize;
                memory.check(|| Some([first, first + (band.len() * width).checked_sub(1)? as isize]));
                memory.address(first)
            };
            let mut parts = job.parts().map(|(part, positions)| {
                let width = positions.len() * self.unit;
                PartRows { first: address(part.memory, 0, width), bytes: width * self.size }
            });
            let mut whole = address(job.whole.memory, job.whole.layout.origin[0], self.width);
            loop {
                let group: Few<PartRows, ALTERNATING_PARTS> = parts.by_ref().take(ALTERNATING_PARTS).collect();
                if group.is_empty() {
                    break;
                }
                // SAFETY: the parts cover the whole, so these are the next columns of the band. The direction says
                // which side is written.
                unsafe {
                    match job.whole.direction {
                        Direction::Join => pieces::alternate::<true>(whole, pitch, &group, band.len()),
                        Direction::Split => pieces::alternate::<false>(whole, pitch, &group, band.len()),
                    }
                }
                whole = whole.wrapping_add(group.iter().map(|part| part.bytes).sum());
            }
        }
    }
}

/// # Safety
/// From `origin`, the `rows` of `width` neighbours are elements of the whole and of the part, in that order.
/// No other thread is working on them.
#[inline]
unsafe fn copy_rows<'a>(
    job: &JoinJob<'_, 'a>,
    part: &Part<'a>,
    mut origin: [isize; 2],
    mut rows: Dim<2>,
    width: usize,
) {
    if job.whole.direction == Direction::Split {
        origin.reverse();
        rows.strides.reverse();
    }
    let cols = Dim { len: width, strides: [1, 1] };
    // SAFETY: the sides are now the destination and the source, in that order.
    unsafe {
        match part.op.effect {
            // The copy kernel knows how to bring short rows to a conversion's vectors.
            Effect::Convert { .. } => {
                copy::run_alone(&job.transfer(part), Grid { origin, dims: Few::from_slice(&[rows, cols]) });
            }
            _ => job.transfer(part).run(&Block::strided(origin, rows.into(), cols.into())),
        }
    }
}
