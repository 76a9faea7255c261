//! Hints that bring memory into the cache before it is needed. None of their addresses need be valid.

use crate::machine::CACHE_LINE;

/// Bytes by which a stream is fetched ahead.
pub(crate) const STREAM_AHEAD: usize = 32 * CACHE_LINE;

/// Asks for one line in the second-level cache, which can wait for more lines at once than the first.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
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

/// Asks for the lines that lie some way beyond these items, which a loop is going through in order. The processor's own
/// prefetcher does not look far enough ahead to hide a trip to memory.
#[inline(always)]
pub(crate) fn prefetch_beyond<T, const N: usize>(items: &[T; N]) {
    for line in 0..size_of_val(items).div_ceil(CACHE_LINE) {
        prefetch(items.as_ptr().wrapping_byte_add(STREAM_AHEAD + line * CACHE_LINE));
    }
}
