//! A job whose arrays are all row-major. Then the whole is a matrix, and each part is a range of its columns.

use core::ops::Range;

use super::{Job, Part, VISIT};
use crate::kernel::op::{self, Transfer};
use crate::simd::stream::{self, Stage, Stream};
use crate::simd::{Block, Step, Width, by_width, prefetch_bytes, transpose};
use crate::strided::{Few, chunks};

/// The bytes of the whole that all parts visit in turn, so that they find it in the first-level cache.
const BAND: usize = 16 << 10;
/// A whole of more bytes than this comes from afar. It goes in thinner bands, each prefetched during the one before.
const FAR: usize = 4 << 20;

pub(super) struct Matrix<'j, 'a> {
    pub job: &'j Job<'j, 'a>,
    pub width: usize,
    /// The columns for each position of the axis.
    pub unit: usize,
    /// The bytes of the largest element.
    pub size: usize,
}

impl Matrix<'_, '_> {
    /// # Safety
    /// The job's shapes fit, its arrays are row-major, and no other thread is using these rows and columns.
    pub unsafe fn run(&self, rows: Range<usize>, cols: Range<usize>) {
        let (job, row_bytes) = (self.job, self.width.saturating_mul(self.size));
        let is_far = job.whole.len().saturating_mul(self.size) > FAR && cols.len() == self.width;
        let budget = job.count.saturating_mul(VISIT).max(if is_far { BAND / 4 } else { BAND });
        let prefetches = is_far && row_bytes <= budget;
        let channels = self.channels().filter(|_| cols.len() == self.width);
        // SAFETY: the caller's promise, and `whole` has room for the band.
        let copy = |whole: *mut u8, band: Range<usize>| unsafe {
            match &channels {
                Some((width, parts)) => self.interleave(whole, *width, parts, band, prefetches),
                None => self.part_by_part(whole, band, cols.clone(), prefetches),
            }
        };
        let start = |row: usize| {
            job.base
                .cast::<u8>()
                .wrapping_offset((job.whole.origin[0] + (row * self.width) as isize) * job.whole_size as isize)
        };
        let staged_row = self.width.saturating_mul(job.whole_size);
        if !(prefetches
            && job.streams
            && staged_row <= stream::ROOM / 8
            && op::floods(job.whole.len(), job.whole_size, job.fresh)
            && stream::is_available())
        {
            let band = if rows.len().saturating_mul(row_bytes) <= budget { rows.len() } else { budget / row_bytes };
            return chunks(rows, band).for_each(|band| copy(start(band.start), band));
        }
        let mut stage = Stage::new();
        // SAFETY: the rows are contiguous in the whole, and are pushed once each, in order.
        let mut stream = unsafe { Stream::new(start(rows.start), &mut stage) };
        for band in chunks(rows, stream::ROOM / staged_row) {
            copy(stream.room(), band.clone());
            // SAFETY: the parts cover every column of the band.
            unsafe { stream.push(band.len() * staged_row) };
        }
    }

    /// # Safety
    /// As for [`Self::run`], and `whole` points to the first row of the band.
    unsafe fn part_by_part(&self, whole: *mut u8, band: Range<usize>, cols: Range<usize>, prefetches: bool) {
        let job = self.job;
        job.for_each_part(|part, positions| {
            let (left, width) = (positions.start * self.unit, positions.len() * self.unit);
            let shared = left.max(cols.start)..(left + width).min(cols.end);
            if shared.is_empty() {
                return;
            }
            if prefetches {
                prefetch_next(&part, width, &band);
                if !job.joins {
                    // Between them, the parts fetch the whole of the next band.
                    let column = band.len() * job.whole_size;
                    prefetch_bytes(whole.wrapping_add((self.width + left) * column), width * column);
                }
            }
            let (in_whole, in_part) = (shared.start as isize, (band.start * width + shared.start - left) as isize);
            let (pitch, cols) = ([self.width as isize, width as isize], Step { len: shared.len(), dst: 1, src: 1 });
            let ([dst, src], origin, [dst_pitch, src_pitch]) = match job.joins {
                true => ([whole.cast(), part.base], [in_whole, in_part], pitch),
                false => ([part.base, whole.cast()], [in_part, in_whole], [pitch[1], pitch[0]]),
            };
            let block = Block::strided(origin, Step { len: band.len(), dst: dst_pitch, src: src_pitch }, cols);
            // SAFETY: the caller's promise.
            unsafe { Transfer { dst, src, op: part.op }.run(&block) };
        });
    }

    /// The parts, if they are 2 to 4 single columns of primitives to join.
    fn channels(&self) -> Option<(Width, Few<Part<'_>, 4>)> {
        if !(self.job.joins && (2..=4).contains(&self.width)) {
            return None;
        }
        let mut parts = Few::new();
        self.job.for_each_part(|part, _| part.op.moves.into_iter().for_each(|_| parts.push(part)));
        Some((parts.first()?.op.moves?, parts)).filter(|(_, parts)| parts.len() == self.width)
    }

    /// # Safety
    /// As for [`Self::part_by_part`], with the job's [`Self::channels`].
    unsafe fn interleave(
        &self,
        whole: *mut u8,
        width: Width,
        parts: &[Part<'_>],
        band: Range<usize>,
        prefetches: bool,
    ) {
        parts.iter().filter(|_| prefetches).for_each(|part| prefetch_next(part, 1, &band));
        by_width!(width, T => {
            let channels: Few<_, 4> = parts.iter().map(|part| part.base.cast::<T>().wrapping_add(band.start).cast_const()).collect();
            // SAFETY: the caller's promise.
            unsafe { transpose::interleave(whole.cast::<T>(), &channels, band.len()) }
        });
    }
}

#[inline]
fn prefetch_next(part: &Part<'_>, width: usize, band: &Range<usize>) {
    let row = width * part.size;
    prefetch_bytes(part.base.cast::<u8>().wrapping_add(band.end * row), band.len() * row);
}
