//! Chooses the instruction set at run time, and routes each hand-written step to it.

use core::mem::MaybeUninit;

#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use super::neon;
use super::{Word, portable};
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Level {
    Portable,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// Proof that this processor has an instruction set, which is what makes the methods safe.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Level);

/// Without `std` there is no detection, so the build's own target features decide.
#[cfg(target_arch = "x86_64")]
macro_rules! has {
    ($($feature:tt),+) => {{
        #[cfg(feature = "std")]
        let all = $(std::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(feature = "std"))]
        let all = cfg!(all($(target_feature = $feature),+));
        all
    }};
}

/// Runs `work` compiled for the best instruction set. Mark it `#[inline(always)]`, or it stays baseline code.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce(Isa) -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,f16c,popcnt")]
    fn with_avx2<R>(work: impl FnOnce(Isa) -> R) -> R {
        work(Isa(Level::Avx2))
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2,f16c,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2")]
    fn with_avx512<R>(work: impl FnOnce(Isa) -> R) -> R {
        work(Isa(Level::Avx512))
    }

    // Out of line, so that callers do not pay for its stack frame on their way to the others.
    #[inline(never)]
    fn with_baseline<R>(work: impl FnOnce(Isa) -> R, isa: Isa) -> R {
        work(if cfg!(target_arch = "x86_64") { Isa(Level::Portable) } else { isa })
    }

    match Isa::best() {
        // SAFETY: `Isa::supported` found the features that the function enables.
        #[cfg(target_arch = "x86_64")]
        Isa(Level::Avx2) => unsafe { with_avx2(work) },
        // SAFETY: `Isa::supported` found the features that the function enables.
        #[cfg(target_arch = "x86_64")]
        Isa(Level::Avx512) => unsafe { with_avx512(work) },
        isa => with_baseline(work, isa),
    }
}

#[cfg(all(test, feature = "std"))]
std::thread_local! {
    pub(super) static FORCED: core::cell::Cell<Option<Isa>> = const { core::cell::Cell::new(None) };
}

impl Isa {
    pub(super) const PORTABLE: Self = Self(Level::Portable);

    /// What this processor has, from the least to the best, with the names that `NDARRAY_OPS_SIMD` takes.
    pub(super) fn supported() -> impl Iterator<Item = (Self, &'static str)> {
        #[cfg(target_arch = "x86_64")]
        let avx2 = has!("avx2", "bmi1", "bmi2", "f16c", "popcnt");
        let levels = [
            (Level::Portable, "portable", true),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            (Level::Neon, "neon", true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, "avx2", avx2),
            // VBMI2 leaves out the first generation, which slows its clock for wide vectors.
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, "avx512", avx2 && has!("avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vbmi2")),
        ];
        levels.into_iter().filter_map(|(level, name, present)| present.then_some((Self(level), name)))
    }

    /// The instruction set called `cap` if this processor has it, and otherwise its best.
    fn up_to(cap: &str) -> Self {
        let named = Self::supported().find(|&(_, name)| name.eq_ignore_ascii_case(cap));
        named.or_else(|| Self::supported().last()).map_or(Self(Level::Portable), |(isa, _)| isa)
    }

    #[cfg(feature = "std")]
    #[inline]
    fn best() -> Self {
        #[cfg(test)]
        if let Some(forced) = FORCED.get() {
            return forced;
        }
        static BEST: std::sync::OnceLock<Isa> = std::sync::OnceLock::new();
        *BEST.get_or_init(|| Self::up_to(&std::env::var("NDARRAY_OPS_SIMD").unwrap_or_default()))
    }

    #[cfg(not(feature = "std"))]
    #[inline]
    fn best() -> Self {
        Self::up_to("")
    }

    /// One bit for each flag, the first in the lowest.
    #[inline(always)]
    pub(super) fn pack(self, flags: &[bool; 64]) -> u64 {
        match self.0 {
            Level::Portable => portable::pack(flags),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::pack(flags),
            // SAFETY: `self` proves AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::pack(flags) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::pack(flags) },
        }
    }

    /// Moves the elements whose bit is set to the front of `dst`. The rest of `dst` may get other elements, or zeros.
    #[inline(always)]
    pub(super) fn compress<T: Word>(self, bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
        match self.0 {
            Level::Portable => portable::compress(bits, src, dst),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::compress(bits, src, dst),
            // SAFETY: `self` proves AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { avx2::compress(bits, src, dst) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { avx512::compress(bits, src, dst) },
        }
    }

    /// Copies bytes, and `past_cache` if the processor can.
    ///
    /// # Safety
    /// As for `ptr::copy_nonoverlapping`. After a copy past the cache, [`Self::fence`] comes before any use of `dst`.
    #[inline(always)]
    pub(super) unsafe fn copy_long(self, dst: *mut u8, src: *const u8, bytes: usize, past_cache: bool) {
        // SAFETY: the caller's promise, and `self` proves AVX2.
        unsafe {
            match (self.0, past_cache) {
                #[cfg(target_arch = "x86_64")]
                (Level::Avx2 | Level::Avx512, true) => avx2::copy_long::<true>(dst, src, bytes),
                // The string instruction in `memcpy` is slow on AMD before Zen 4.
                #[cfg(target_arch = "x86_64")]
                (Level::Avx2, false) => avx2::copy_long::<false>(dst, src, bytes),
                _ => core::ptr::copy_nonoverlapping(src, dst, bytes),
            }
        }
    }

    /// Whether [`Self::copy_long`] can go past the cache.
    #[inline(always)]
    pub(super) fn streams(self) -> bool {
        cfg!(target_arch = "x86_64") && self.0 != Level::Portable
    }

    /// Orders the copies past the cache before all that follows.
    #[inline(always)]
    pub(super) fn fence(self) {
        #[cfg(target_arch = "x86_64")]
        if self.streams() {
            // SAFETY: `self` proves SSE.
            unsafe { core::arch::x86_64::_mm_sfence() }
        }
    }

    /// The values of `f16` bit patterns.
    #[inline(always)]
    pub(super) fn widen_f16<const N: usize>(self, halves: [u16; N]) -> [f32; N] {
        match self.0 {
            // SAFETY: `self` proves F16C.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => by_eights(halves, |eight| unsafe { avx2::widen_f16(eight) }),
            _ => portable::map(halves, super::float16::widen_f16),
        }
    }

    /// The nearest `f16` bit patterns.
    #[inline(always)]
    pub(super) fn narrow_f16<const N: usize>(self, floats: [f32; N]) -> [u16; N] {
        match self.0 {
            // SAFETY: `self` proves F16C.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => by_eights(floats, |eight| unsafe { avx2::narrow_f16(eight) }),
            _ => portable::map(floats, super::float16::narrow_f16),
        }
    }

    /// Swaps the rows and columns of a square.
    #[inline(always)]
    pub(super) fn transpose<T: Word>(self, square: [[T; 8]; 8]) -> [[T; 8]; 8] {
        match self.0 {
            // SAFETY: `self` proves AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::transpose(square) },
            _ => portable::transpose(square),
        }
    }
}

/// Applies a routine for eight lanes to any number of them.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn by_eights<S: Copy + Default, D: Copy + Default, const N: usize>(
    from: [S; N],
    convert: impl Fn([S; 8]) -> [D; 8],
) -> [D; N] {
    let mut to = [D::default(); N];
    for first in (0..N.div_ceil(8)).map(|k| k * 8) {
        let (len, mut eight) = (8.min(N - first), [S::default(); 8]);
        eight[..len].copy_from_slice(&from[first..first + len]);
        to[first..first + len].copy_from_slice(&convert(eight)[..len]);
    }
    to
}
