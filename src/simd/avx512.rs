//! The hand-written steps in AVX-512. Those not here are shared with AVX2.

use core::arch::x86_64::*;
use core::mem::{MaybeUninit, transmute};

use bytemuck::cast as recast;

use super::portable::{self, Vector};
use super::shuffle::{compress_by_vectors, expand_by_vectors, partitions};
use crate::primitive::{Int, Word};

static PARTITION_EIGHT: [[u8; 8]; 256] = partitions(1);

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
pub fn pack(flags: &[u8; 64]) -> u64 {
    // SAFETY: any 64 bytes are a vector.
    let flags = unsafe { transmute::<[u8; 64], __m512i>(*flags) };
    _mm512_test_epi8_mask(flags, flags)
}

/// Compresses in a register and stores the whole of it, because compressing to memory is very slow on AMD.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,popcnt")]
pub fn compress<T: Word>(bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    if size_of::<T>() > 8 {
        return portable::compress(bits, src, dst);
    }
    compress_by_vectors(64 / size_of::<T>(), bits, src, dst, |mask, from, to| {
        // SAFETY: 64 bytes are the lanes that `compress_by_vectors` allows.
        let all = unsafe { _mm512_loadu_si512(from.cast()) };
        // Merging into `all`, where zeroing would do, avoids a false dependency on AMD.
        let kept = match size_of::<T>() {
            1 => _mm512_mask_compress_epi8(all, mask, all),
            2 => _mm512_mask_compress_epi16(all, mask as u32, all),
            4 => _mm512_mask_compress_epi32(all, mask as u16, all),
            _ => _mm512_mask_compress_epi64(all, mask as u8, all),
        };
        // SAFETY: 64 bytes are the lanes that `compress_by_vectors` allows.
        unsafe { _mm512_storeu_si512(to.cast(), kept) }
    });
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi1,popcnt")]
pub fn expand<T: Word>(bits: u64, src: &[T; 64], dst: &mut [T; 64]) {
    if size_of::<T>() > 8 {
        return portable::expand(bits, src, dst);
    }
    expand_by_vectors(64 / size_of::<T>(), bits, src, dst, |mask, from, to| {
        // SAFETY: 64 bytes are the lanes that `expand_by_vectors` allows.
        let (packed, old) = unsafe { (_mm512_loadu_si512(from.cast()), _mm512_loadu_si512(to.cast())) };
        let merged = match size_of::<T>() {
            1 => _mm512_mask_expand_epi8(old, mask, packed),
            2 => _mm512_mask_expand_epi16(old, mask as u32, packed),
            4 => _mm512_mask_expand_epi32(old, mask as u16, packed),
            _ => _mm512_mask_expand_epi64(old, mask as u8, packed),
        };
        // SAFETY: 64 bytes are the lanes that `expand_by_vectors` allows.
        unsafe { _mm512_storeu_si512(to.cast(), merged) }
    });
}

#[inline]
#[target_feature(enable = "avx512f")]
pub fn order<K: Int>(a: [Vector; 2], b: [Vector; 2]) -> [[Vector; 2]; 2] {
    // SAFETY: any 64 bytes are a vector.
    let [a, b] = unsafe { transmute::<[[Vector; 2]; 2], [__m512i; 2]>([a, b]) };
    let ordered = match size_of::<K>() {
        4 => [_mm512_min_epi32(a, b), _mm512_max_epi32(a, b)],
        _ => [_mm512_min_epi64(a, b), _mm512_max_epi64(a, b)],
    };
    // SAFETY: a vector is 64 initialised bytes.
    unsafe { transmute::<[__m512i; 2], [[Vector; 2]; 2]>(ordered) }
}

#[inline]
#[target_feature(enable = "avx512f,popcnt")]
pub fn partition<K: Int, const N: usize>(keys: [K; N], pivot: K) -> ([K; N], usize) {
    // SAFETY: any 64 bytes are a vector.
    let keys = unsafe { transmute::<[u8; 64], __m512i>(recast(keys)) };
    let pivot: i64 = pivot.into();
    let (divided, above) = if size_of::<K>() == 4 {
        let above = _mm512_cmpgt_epi32_mask(keys, _mm512_set1_epi32(pivot as i32));
        let [low, high] = [!above, above].map(|picked| _mm512_mask_compress_epi32(keys, picked, keys));
        let back = (0xffff_0000_u32 >> above.count_ones()) as u16;
        (_mm512_mask_expand_epi32(low, back, high), above.count_ones())
    } else {
        let above = _mm512_cmpgt_epi64_mask(keys, _mm512_set1_epi64(pivot));
        let order = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(i64::from_le_bytes(PARTITION_EIGHT[usize::from(above)])));
        (_mm512_permutexvar_epi64(order, keys), above.count_ones())
    };
    // SAFETY: a vector is 64 initialised bytes.
    (recast(unsafe { transmute::<__m512i, [u8; 64]>(divided) }), above as usize)
}
