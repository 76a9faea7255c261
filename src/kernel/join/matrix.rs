//! A job whose arrays are all row-major. Then the whole is a matrix, and each part is a range of its columns.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::{Job, Part, VISIT};
use crate::kernel::op::Transfer;
use crate::simd::stream::{self, Stage, Stream};
use crate::simd::{Block, Step, Word, by_width, channels, prefetch_bytes};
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
        let start = |row: usize| {
            let offset = job.whole.origin[0] + (row * self.width) as isize;
            job.base.cast::<u8>().wrapping_offset(offset * job.whole_size as isize)
        };
        // SAFETY: the caller's promise.
        if cols.len() == self.width && unsafe { self.as_channels(start(rows.start), rows.clone()) } {
            return;
        }
        let is_far = job.whole.len().saturating_mul(self.size) > FAR && cols.len() == self.width;
        let budget = job.count.saturating_mul(VISIT).max(if is_far { BAND / 2 } else { BAND });
        let (prefetches, room) = (is_far && row_bytes <= budget, budget.min(stream::ROOM));
        if !(prefetches && job.streams && row_bytes <= room / 8) {
            // SAFETY: the caller's promise.
            let copy =
                |band: Range<usize>| unsafe { self.part_by_part(start(band.start), band, cols.clone(), prefetches) };
            return chunks(rows, budget / row_bytes).for_each(copy);
        }
        let mut stage = Stage::new();
        // SAFETY: the rows are contiguous in the whole, and are pushed once each, in order.
        let mut stream = unsafe { Stream::new(start(rows.start), &mut stage) };
        for band in chunks(rows, room / (self.width * job.whole_size)) {
            // SAFETY: the caller's promise. The band fits the stream's room, and the parts cover all of it.
            unsafe {
                self.part_by_part(stream.room(), band.clone(), cols.clone(), true);
                stream.push(band.len() * self.width * job.whole_size);
            }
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
                let row = width * part.size;
                prefetch_bytes(part.base.cast::<u8>().wrapping_add(band.end * row), band.len() * row);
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

    /// Joins or splits 2 to 4 single columns of primitives in one pass, or returns false.
    ///
    /// # Safety
    /// As for [`Self::part_by_part`], with all the columns.
    unsafe fn as_channels(&self, whole: *mut u8, rows: Range<usize>) -> bool {
        let (job, mut parts) = (self.job, Few::<_, 4>::new());
        let Some(width) = job.primitive.filter(|_| (2..=4).contains(&self.width)) else { return false };
        job.for_each_part(|part, _| parts.push(part));
        let only_moves = parts.iter().all(|part| part.op.moves.is_some());
        if parts.len() != self.width || (job.joins && !only_moves) {
            return false;
        }
        // SAFETY: the caller's promise. There are as many parts as columns, so each is one column.
        unsafe {
            by_width!(width, T => if only_moves {
                let channels: Few<_, 4> = parts.iter().map(|part| part.base.cast::<T>().wrapping_add(rows.start)).collect();
                let route = if job.joins { channels::interleave::<T> } else { channels::deinterleave::<T> };
                route(whole.cast(), &channels, rows.len());
            } else {
                convert_channels::<T>(whole.cast(), &parts, rows);
            });
        }
        true
    }
}

/// Separates a few pixels at a time on the stack, from where each part's op takes its channel.
///
/// # Safety
/// `pixels` are these rows of the whole, and the parts are its 2 to 4 columns, of which no other thread has these rows.
unsafe fn convert_channels<T: Word>(pixels: *mut T, parts: &[Part<'_>], rows: Range<usize>) {
    const PIXELS: usize = 512;
    let mut stage = [[MaybeUninit::<T>::uninit(); PIXELS]; 4];
    let stage = stage.each_mut().map(|channel| channel.as_mut_ptr().cast::<T>());
    for band in chunks(rows.clone(), PIXELS) {
        // SAFETY: the caller's promise, and the band fits the stage.
        unsafe {
            channels::deinterleave(
                pixels.add((band.start - rows.start) * parts.len()),
                &stage[..parts.len()],
                band.len(),
            )
        };
        let block = Block::strided([band.start as isize, 0], Step::ONCE, Step { len: band.len(), dst: 1, src: 1 });
        for (part, channel) in parts.iter().zip(stage) {
            prefetch_bytes(part.base.cast::<u8>().wrapping_add(band.end * part.size), band.len() * part.size);
            // SAFETY: the caller's promise for the part, and the channel was just written.
            unsafe { Transfer { dst: part.base, src: channel.cast(), op: part.op }.run(&block) };
        }
    }
}
