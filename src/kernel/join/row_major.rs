//! Arrays that are all row-major. Then the whole is a matrix, and each part is a range of its columns.

use core::ops::Range;

use super::parts::{Direction, JoinJob, Part, Whole};
use crate::kernel::copy;
use crate::kernel::support::Effect;
use crate::simd::{Block, prefetch_bytes};
use crate::strided::{Dim, Few, Grid, chunks};
use crate::tuning::{BAND_BYTES, BAND_PER_PART, FAR_WHOLE};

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

    /// Goes in bands of rows that all parts visit in turn, so that they find the band in the first-level cache.
    ///
    /// # Safety
    /// - The job's arrays are all row-major, and this is their matrix.
    /// - It has these rows and columns, and no other thread is working on them.
    pub unsafe fn copy(&self, job: &JoinJob<'_, '_>, rows: Range<usize>, cols: Range<usize>) {
        let row_bytes = self.width.saturating_mul(self.size);
        let band_bytes = job.count.saturating_mul(BAND_PER_PART).max(BAND_BYTES);
        let is_far = self.height.saturating_mul(row_bytes) > FAR_WHOLE;
        let prefetches = is_far && row_bytes <= band_bytes && cols.len() == self.width;
        for band in chunks(rows, band_bytes / row_bytes) {
            for (part, positions) in job.parts() {
                let own = positions.start * self.unit..positions.end * self.unit;
                if prefetches {
                    self.prefetch_next(job, &part, &band, &own);
                }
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

    /// Asks for the part's next band. Between them, the parts ask for that of the whole too.
    #[inline]
    fn prefetch_next(&self, job: &JoinJob<'_, '_>, part: &Part<'_>, band: &Range<usize>, own: &Range<usize>) {
        let len = band.len() * own.len();
        prefetch_bytes(part.memory.address((band.end * own.len()) as isize), len * part.memory.size());
        let whole = &job.whole;
        let first = whole.layout.origin[0] + (band.end * self.width + own.start * band.len()) as isize;
        prefetch_bytes(whole.memory.address(first), len * whole.memory.size());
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
