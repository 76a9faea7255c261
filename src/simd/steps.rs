//! Routes each hand-written step to the instruction set that an [`Isa`] proves.

use core::mem::MaybeUninit;

use bytemuck::Pod;
use num_traits::Float;

use super::float16;
use super::isa::{Isa, Level};
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
use super::neon;
use super::portable::{self, Vector};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use super::{avx2, avx512, sse2};
use crate::primitive::{Int, Word};

impl Isa {
    /// One bit for each flag that is not 0, the first in the lowest.
    #[inline(always)]
    pub(crate) fn pack(self, flags: &[u8; 64]) -> u64 {
        match self.level() {
            Level::Portable => portable::pack(flags),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::pack(flags),
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 => unsafe { avx2::pack(flags) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => unsafe { avx512::pack(flags) },
        }
    }

    /// Moves the elements whose bit is set to the front of `dst`. The rest of `dst` may get other elements of `src`.
    #[inline(always)]
    pub(crate) fn compress<T: Word>(self, bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
        match self.level() {
            Level::Portable => portable::compress(bits, src, dst),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::compress(bits, src, dst),
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 => unsafe { avx2::compress(bits, src, dst) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => unsafe { avx512::compress(bits, src, dst) },
        }
    }

    /// Moves the front of `src` to the slots whose bit is set. The other slots keep their values.
    #[inline(always)]
    pub(crate) fn expand<T: Word>(self, bits: u64, src: &[T; 64], dst: &mut [T; 64]) {
        match self.level() {
            Level::Portable => portable::expand(bits, src, dst),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::expand(bits, src, dst),
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 => unsafe { avx2::expand(bits, src, dst) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => unsafe { avx512::expand(bits, src, dst) },
        }
    }

    /// `first` plus each byte.
    #[inline(always)]
    pub(crate) fn add_bytes(self, first: u64, bytes: &[u8; 8]) -> [u64; 8] {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::add_bytes(first, bytes) },
            _ => portable::map(*bytes, |byte| first + u64::from(byte)),
        }
    }

    /// The values of `f16` bit patterns.
    #[inline(always)]
    pub(crate) fn widen_f16<const N: usize>(self, halves: [u16; N]) -> [f32; N] {
        match self.level() {
            // SAFETY: `self` proves F16C.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 if N == 1 => [unsafe { avx2::widen_one_f16(halves[0]) }; N],
            // SAFETY: `self` proves F16C.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => by_eights(halves, |eight| unsafe { avx2::widen_f16(eight) }),
            _ => portable::map(halves, float16::widen_f16),
        }
    }

    /// The nearest `f16` bit patterns.
    #[inline(always)]
    pub(crate) fn narrow_f16<const N: usize>(self, floats: [f32; N]) -> [u16; N] {
        match self.level() {
            // SAFETY: `self` proves F16C.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 if N == 1 => [unsafe { avx2::narrow_one_f16(floats[0]) }; N],
            // SAFETY: `self` proves F16C.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => by_eights(floats, |eight| unsafe { avx2::narrow_f16(eight) }),
            _ => portable::map(floats, float16::narrow_f16),
        }
    }

    /// Each float `as u8`.
    #[inline(always)]
    pub(crate) fn saturate_to_u8(self, floats: [f32; 32]) -> [u8; 32] {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::saturate_to_u8(floats) },
            _ => portable::map(floats, |float| portable::saturate(float, 0, 255) as u8),
        }
    }

    /// Whether it has [`Self::partition`].
    #[inline(always)]
    pub(crate) fn sorts(self) -> bool {
        self.level() != Level::Portable
    }

    /// How many vectors of keys fit one register.
    #[inline(always)]
    pub(crate) fn vectors_per_register(self) -> usize {
        match self.level() {
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => 2,
            _ => 1,
        }
    }

    /// The lesser and the greater key of each lane. Panics unless they are [one register](Self::vectors_per_register).
    #[inline(always)]
    pub(crate) fn order<K: Int, const N: usize>(self, a: [Vector; N], b: [Vector; N]) -> [[Vector; N]; 2] {
        use bytemuck::cast;
        match self.level() {
            // SAFETY: `self` proves AVX-512.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => cast(unsafe { avx512::order::<K>(cast(a), cast(b)) }),
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 => cast(unsafe { avx2::order::<K>(cast(a), cast(b)) }),
            _ => cast(portable::order::<K>(cast(a), cast(b))),
        }
    }

    /// How many keys [`Self::partition`] takes.
    #[inline(always)]
    pub(crate) fn partitioned<K: Int>(self) -> usize {
        self.vectors_per_register() * size_of::<Vector>() / size_of::<K>()
    }

    /// Moves the keys that are above the pivot to the back, and counts them.
    /// Panics unless it [sorts](Self::sorts), and they are [as many as it takes](Self::partitioned).
    #[inline(always)]
    pub(crate) fn partition<K: Int, const N: usize>(self, keys: [K; N], pivot: K) -> ([K; N], usize) {
        match self.level() {
            Level::Portable => {
                let _ = (keys, pivot);
                unreachable!("without vectors, the standard library sorts")
            }
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => {
                let (keys, above) = neon::partition(bytemuck::cast(keys), pivot);
                (bytemuck::cast(keys), above)
            }
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 => unsafe { avx2::partition(keys, pivot) },
            // SAFETY: `self` proves AVX-512.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx512 => unsafe { avx512::partition(keys, pivot) },
        }
    }

    /// The greater or the lesser float of each lane. It may be either if one is a NaN.
    #[inline(always)]
    pub(crate) fn extreme<F: Float + Pod, const MAX: bool>(self, a: Vector, b: Vector) -> Vector {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::extreme::<F, MAX>(a, b) },
            _ => portable::extreme::<F, MAX>(a, b),
        }
    }

    /// The sum of the floats of each lane.
    #[inline(always)]
    pub(crate) fn sum<F: Float + Pod>(self, a: Vector, b: Vector) -> Vector {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::sum::<F>(a, b) },
            _ => portable::sum::<F>(a, b),
        }
    }

    /// One bit for each lane whose floats are equal, the first in the lowest.
    #[inline(always)]
    pub(crate) fn equal<F: Float + Pod>(self, a: Vector, b: Vector) -> u32 {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::equal::<F>(a, b) },
            _ => portable::equal::<F>(a, b),
        }
    }

    /// Swaps the rows and columns of a square.
    #[inline(always)]
    pub(crate) fn transpose<T: Pod>(self, square: [[T; 8]; 8]) -> [[T; 8]; 8] {
        match self.level() {
            // SAFETY: `self` proves AVX2.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Avx2 | Level::Avx512 => unsafe { avx2::transpose(square) },
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Level::Portable => sse2::transpose(square),
            #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
            Level::Neon => neon::transpose(square),
            #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
            Level::Portable => portable::transpose(square),
        }
    }
}

/// Applies a routine for eight lanes to any number of them.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
fn by_eights<S: Copy + Default, D: Copy + Default, const N: usize>(
    from: [S; N],
    convert: impl Fn([S; 8]) -> [D; 8],
) -> [D; N] {
    let mut to = [D::default(); N];
    for first in (0..N.div_ceil(8)).map(|k| k * 8) {
        let len = 8.min(N - first);
        let mut eight = [S::default(); 8];
        eight[..len].copy_from_slice(&from[first..first + len]);
        to[first..first + len].copy_from_slice(&convert(eight)[..len]);
    }
    to
}
