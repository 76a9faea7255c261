//! Writes a large destination of short rows past the cache, by way of the stack.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use super::memory::Memory;
use super::stage::Stage;
use super::workers::Workers;
use crate::simd::stream;
use crate::strided::{Layout, Shared};
use crate::tuning::{COMPOSED_BYTES, FLOODS_SMALL_CACHE, STREAMED_BLOCK};

/// Whether writing so many bytes once, from so many that are read, would only flood the cache, and there are stores that
/// go past it.
#[inline]
pub(super) fn floods_cache(read: usize, written: usize, has_new_pages: bool, workers: Workers) -> bool {
    // New pages are in the cache already, from being zeroed.
    if written < FLOODS_SMALL_CACHE || has_new_pages {
        return false;
    }
    let is_shared = workers.worth(written, 1).count() > 1;
    stream::outgrows_cache(read, written, is_shared) && stream::is_available()
}

/// Whether so many rows of so many bytes fit the stage of [`compose`], and repay the fence that ends it.
#[inline]
pub(in crate::kernel) fn fits(rows: usize, row_bytes: usize) -> bool {
    row_bytes <= COMPOSED_BYTES && rows.saturating_mul(row_bytes) >= STREAMED_BLOCK
}

/// Has `fill` write one band of the `rows` after another, to a stage in which the band starts at offset 0.
/// Row `k` is the `width` slots of `dst` from `origin + k * width`. Panics unless a row fits `band_bytes`,
/// which are at most [`COMPOSED_BYTES`].
///
/// # Safety
/// - The rows are slots of the destination `dst` that hold primitives, and no other thread is using them.
/// - `fill` gives each slot of its band a valid value, and uses no other slot of those rows.
#[inline(never)]
pub(in crate::kernel) unsafe fn compose(
    dst: Memory<'_>,
    origin: isize,
    width: usize,
    rows: Range<usize>,
    band_bytes: usize,
    fill: &mut dyn FnMut(Memory<'_>, Range<usize>),
) {
    let size = dst.size();
    let row_bytes = width * size;
    let height = band_bytes / row_bytes;
    assert!(height > 0);
    let first = origin + (rows.start * width) as isize;
    dst.check(|| Some([first, first + (rows.len() * width).checked_sub(1)? as isize]));
    // SAFETY: these are the bytes of the rows, which nothing else uses. Each is replaced by one that `fill` wrote.
    let slots = unsafe { slice::from_raw_parts_mut(dst.address(first).cast(), rows.len() * row_bytes) };
    let mut fill_bytes = |at: usize, room: &mut [MaybeUninit<u8>]| {
        let start = rows.start + at / row_bytes;
        let len = room.len();
        let stage = Memory::new(Shared::new(room.as_mut_ptr()), size, || Layout::new(&[len / size], &[1]));
        fill(stage, start..start + len / row_bytes);
    };
    let mut stage = Stage::<COMPOSED_BYTES>::new();
    // SAFETY: each stretch is whole rows at the aligned front of the stage, which `fill` gives values. Primitives have
    // no padding.
    unsafe { stream::compose(slots, &mut stage.slots()[..height * row_bytes], &mut fill_bytes) }
}
