//! Hints that bring memory into the cache before it is needed. None of their addresses need be valid.

use core::hint::select_unpredictable;

use super::Isa;
use crate::strided::Shared;
use crate::tuning::{CACHE_LINE, FLAGGED_AHEAD, FLOODS_CACHE, SCOUTED_ELEMENT, UNROLLED_ROWS};

/// What to fetch while a block runs.
#[derive(Clone, Copy)]
pub(crate) struct Prefetch {
    /// The listed rows are unlikely to be in cache.
    pub listed_rows: bool,
    /// They are unlikely to be even in the cache that the cores share.
    pub from_memory: bool,
    /// Each of their elements lies in a cache line of its own, which the rows before have not brought.
    pub scattered_rows: bool,
    /// The short rows of the other side, which lie one after another, are unlikely to be in cache.
    pub even_rows: bool,
    /// What the next block or plane will read. Fetching it meanwhile keeps memory busy all the time.
    pub next: [Lookahead; 2],
}

impl Prefetch {
    pub const NONE: Self = Self {
        listed_rows: false,
        from_memory: false,
        scattered_rows: false,
        even_rows: false,
        next: [Lookahead::NONE; 2],
    };

    /// Asks for a listed row, from `start` to the byte `last` after it.
    #[inline(always)]
    pub fn row<T>(&self, start: *const T, last: usize) {
        if self.from_memory { prefetch_through(start, last) } else { each_line(start, last, prefetch) }
    }
}

/// Memory to fetch bit by bit, along with the short rows of each plane.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead {
    pub start: Shared,
    pub bytes_per_row: usize,
    pub bytes_per_plane: isize,
}

impl Lookahead {
    pub const NONE: Self = Self { start: Shared::NULL, bytes_per_row: 0, bytes_per_plane: 0 };
    /// Up to three cache lines are fetched for each unrolled group of rows.
    pub const MOST_PER_ROW: usize = 3 * CACHE_LINE / UNROLLED_ROWS;

    /// The same memory, so many times as fast, or as fast as it can be fetched.
    #[inline]
    pub fn quickened(self, times: usize) -> Self {
        Self { bytes_per_row: self.bytes_per_row.saturating_mul(times).min(Self::MOST_PER_ROW), ..self }
    }
}

/// [`prefetch_far`] for every cache line from `start` to the byte `last` after it.
#[inline(always)]
pub(crate) fn prefetch_through<T>(start: *const T, last: usize) {
    each_line(start, last, prefetch_far);
}

/// Asks for what lies `ahead` bytes on from a stretch. The processor's own prefetcher starts anew at every page.
#[inline(always)]
pub(super) fn fetch_beyond<T>(stretch: &[T], ahead: usize) {
    each_line(stretch.as_ptr().wrapping_byte_add(ahead), size_of_val(stretch).saturating_sub(CACHE_LINE), prefetch);
}

#[inline(always)]
fn each_line<T>(start: *const T, last: usize, ask: impl Fn(*const T)) {
    let mut byte = 0;
    while byte < last {
        ask(start.wrapping_byte_add(byte));
        byte += CACHE_LINE;
    }
    ask(start.wrapping_byte_add(last));
}

/// Asks for the cache line at `address` in the first-level cache. It suits lines that are near already.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: SSE is enabled, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Asks for it in the second-level cache, which can wait for several times as many lines from memory at once.
#[inline(always)]
pub(crate) fn prefetch_far<T>(address: *const T) {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse", not(miri)))]
    // SAFETY: SSE is enabled, and a prefetch never faults.
    unsafe {
        core::arch::x86_64::_mm_prefetch::<{ core::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(all(target_arch = "aarch64", not(miri)))]
    // SAFETY: a prefetch never faults, and changes no register or memory.
    unsafe {
        core::arch::asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

/// Fetches the flagged cache lines of a far array ahead of their turn. The processor cannot foresee which those are.
#[derive(Clone, Copy)]
pub(super) struct Scout<'a, T> {
    /// Both start some way into the array.
    words: &'a [[bool; 64]],
    elements: *const T,
}

impl<'a, T> Scout<'a, T> {
    #[inline(always)]
    pub fn new(flags: &'a [bool], elements: &[T]) -> Self {
        // Narrower elements have so few lines for each word that reading the flags twice costs more.
        let is_far = size_of::<T>() >= SCOUTED_ELEMENT && size_of_val(elements) >= FLOODS_CACHE;
        let ahead = FLAGGED_AHEAD / size_of::<[T; 64]>();
        let words = flags.as_chunks().0.get(ahead..).filter(|_| is_far).unwrap_or_default();
        Self { words, elements: elements.as_ptr().wrapping_add(64 * ahead) }
    }

    /// For the turn of this word of the flags.
    #[inline(always)]
    pub fn fetch(self, isa: Isa, word: usize) {
        let Some(flags) = self.words.get(word) else { return };
        let bits = isa.pack(flags);
        let per_line = CACHE_LINE / size_of::<T>();
        for first in (0..64).step_by(per_line) {
            let is_needed = bits >> first << (64 - per_line) != 0;
            // A branch would be mispredicted, and the flags are in the cache already.
            let line = self.elements.wrapping_add(64 * word + first).cast();
            prefetch(select_unpredictable(is_needed, line, flags.as_ptr()));
        }
    }
}
