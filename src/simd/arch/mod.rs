//! The instruction sets: how one is chosen, and the steps that are written by hand for each.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(super) mod float16;
mod isa;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
pub(super) mod portable;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
mod shuffle;
mod steps;

#[cfg(all(test, feature = "std"))]
pub(super) use isa::FORCED;
pub(crate) use isa::{Isa, vectorised, vectorised_widest};

/// Stops the compiler from vectorising *across* the turns of the loop that calls it. It emits no instruction.
///
/// Where each turn is a vector already, that would shuffle, gather and scatter what lies side by side.
#[inline(always)]
pub(crate) fn keep_turns_apart() {
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    // SAFETY: there is no instruction.
    unsafe {
        core::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
