//! Chooses the instruction set at run time.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Level {
    Portable,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
    Neon,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx2,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    Avx512,
}

/// Proof that this processor has an instruction set, which is what makes the methods safe.
#[derive(Clone, Copy, Debug)]
pub struct Isa(Level);

/// Without `std` there is no detection, so the build's own target features decide.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
macro_rules! has {
    ($($feature:tt),+) => {{
        #[cfg(feature = "std")]
        let all = $(std::is_x86_feature_detected!($feature))&&+;
        #[cfg(not(feature = "std"))]
        let all = cfg!(all($(target_feature = $feature),+));
        all
    }};
}

/// Runs `work` compiled for vectors of up to 32 bytes. Mark it `#[inline(always)]`, or it stays baseline code.
///
/// Processors with AVX-512 run the AVX2 copy. Loops that wait on memory gain nothing from more, and with AVX-512
/// the compiler turns to gathers and scatters, which can be twenty times slower.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce(Isa) -> R) -> R {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[target_feature(enable = "avx2,bmi1,bmi2,f16c,popcnt")]
    fn with_avx2<R>(work: impl FnOnce(Isa) -> R) -> R {
        work(Isa(Level::Avx2))
    }

    // Out of line, so that callers do not pay for its stack frame on their way to the other.
    #[inline(never)]
    fn with_baseline<R>(work: impl FnOnce(Isa) -> R, isa: Isa) -> R {
        work(if cfg!(target_arch = "x86_64") { Isa::PORTABLE } else { isa })
    }

    match Isa::best() {
        // SAFETY: `Isa::supported` found the features that the function enables, for either level.
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        Isa(Level::Avx2 | Level::Avx512) => unsafe { with_avx2(work) },
        isa => with_baseline(work, isa),
    }
}

/// [`vectorised`] with a copy for AVX-512 too, for plain loops over slices that its masks or conversions speed up.
#[inline(always)]
pub(crate) fn vectorised_widest<R>(work: impl FnOnce(Isa) -> R) -> R {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[target_feature(enable = "avx2,bmi1,bmi2,f16c,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2")]
    fn with_avx512<R>(work: impl FnOnce(Isa) -> R) -> R {
        work(Isa(Level::Avx512))
    }

    match Isa::best() {
        // SAFETY: `Isa::supported` found the features that the function enables.
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        Isa(Level::Avx512) => unsafe { with_avx512(work) },
        _ => vectorised(work),
    }
}

#[cfg(all(test, feature = "std"))]
std::thread_local! {
    pub(crate) static FORCED: core::cell::Cell<Option<Isa>> = const { core::cell::Cell::new(None) };
}

impl Isa {
    pub(crate) const PORTABLE: Self = Self(Level::Portable);

    #[inline(always)]
    pub(super) fn level(self) -> Level {
        self.0
    }

    /// What this processor has, from the least to the best, with the names that `NDARRAY_OPS_SIMD` takes.
    pub(crate) fn supported() -> impl Iterator<Item = (Self, &'static str)> {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        let avx2 = has!("avx2", "bmi1", "bmi2", "f16c", "popcnt");
        let levels = [
            (Level::Portable, "portable", true),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            (Level::Neon, "neon", true),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            (Level::Avx2, "avx2", avx2),
            // VBMI2 leaves out the first generation, which slows its clock for wide vectors.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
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
    pub(super) fn best() -> Self {
        #[cfg(test)]
        if let Some(forced) = FORCED.get() {
            return forced;
        }
        static BEST: std::sync::OnceLock<Isa> = std::sync::OnceLock::new();
        *BEST.get_or_init(|| Self::up_to(&std::env::var("NDARRAY_OPS_SIMD").unwrap_or_default()))
    }

    #[cfg(not(feature = "std"))]
    #[inline]
    pub(super) fn best() -> Self {
        Self::up_to("")
    }
}
