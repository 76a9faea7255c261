//! Hints to the compiler, which emit no instruction.

/// Stops the compiler from vectorising *across* the turns of the loop that calls it.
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

/// Goes between reading slots and storing a choice of their old values and new ones.
///
/// The compiler would make that a masked store, which takes twice as long on some processors.
#[inline(always)]
pub(crate) fn keep_store_whole() {
    core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::Release);
}
