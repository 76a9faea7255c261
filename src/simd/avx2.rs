//! The hand-written steps in AVX2 and F16C.

use core::arch::x86_64::*;
use core::mem::MaybeUninit;

use bytemuck::{Pod, cast as recast};

use super::barrier::keep_store_whole;
use super::portable::{self, Vector};
use super::shuffle::{compress_by_vectors, compressions, expand_by_vectors, expansions, partitions, riffle};
use super::sse2;
use crate::primitive::{Int, Word};

static COMPRESS_EIGHT: [[u8; 8]; 256] = compressions(1);
static COMPRESS_EIGHT_PAIRS: [[u8; 16]; 256] = compressions(2);
static COMPRESS_FOUR_PAIRS: [[u8; 8]; 16] = compressions(2);
static PARTITION_EIGHT: [__m256i; 256] = widened(partitions(1));
static PARTITION_FOUR_PAIRS: [__m256i; 16] = widened(partitions(2));
static EXPAND_EIGHT: [[u8; 8]; 256] = expansions(1);
static EXPAND_EIGHT_PAIRS: [[u8; 16]; 256] = expansions(2);
static EXPAND_FOUR_PAIRS: [[u8; 8]; 16] = expansions(2);

/// Sorting uses its table so often that widening each entry anew would show.
const fn widened<const MASKS: usize>(table: [[u8; 8]; MASKS]) -> [__m256i; MASKS] {
    let mut wide = [[0_u32; 8]; MASKS];
    let mut k = 0;
    while k < 8 * MASKS {
        wide[k / 8][k % 8] = table[k / 8][k % 8] as u32;
        k += 1;
    }
    bytemuck::must_cast(wide)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn pack(flags: &[u8; 64]) -> u64 {
    let [low, high]: [__m256i; 2] = recast(*flags);
    let zeros = |half| u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(half, _mm256_setzero_si256())) as u32);
    !(zeros(low) | zeros(high) << 32)
}

#[inline]
#[target_feature(enable = "avx2")]
fn low_half(shuffle: &[u8; 8]) -> __m128i {
    _mm_cvtsi64_si128(i64::from_le_bytes(*shuffle))
}

#[inline]
#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn compress<T: Word>(bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    match size_of::<T>() {
        // SAFETY: 8 bytes are the 8 lanes that `compress_by_vectors` allows.
        1 => compress_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = low_half(&COMPRESS_EIGHT[mask as usize]);
            _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), shuffle));
        }),
        // SAFETY: 16 bytes are the 8 lanes that `compress_by_vectors` allows.
        2 => compress_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = recast(COMPRESS_EIGHT_PAIRS[mask as usize]);
            _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), shuffle));
        }),
        // SAFETY: 32 bytes are the lanes that `compress_by_vectors` allows.
        width @ (4 | 8) => compress_by_vectors(32 / width, bits, src, dst, |mask, from, to| unsafe {
            let table = if width == 4 { &COMPRESS_EIGHT[..] } else { &COMPRESS_FOUR_PAIRS[..] };
            let shuffle = _mm256_cvtepu8_epi32(low_half(&table[mask as usize]));
            _mm256_storeu_si256(to.cast(), _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), shuffle));
        }),
        _ => portable::compress(bits, src, dst),
    }
}

/// The sign of each entry of a shuffle also steers the blend with the old values.
#[inline]
#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn expand<T: Word>(bits: u64, src: &[T; 64], dst: &mut [T; 64]) {
    match size_of::<T>() {
        // SAFETY: 8 bytes are the 8 lanes that `expand_by_vectors` allows.
        1 => expand_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = low_half(&EXPAND_EIGHT[mask as usize]);
            let spread = _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), shuffle);
            _mm_storel_epi64(to.cast(), _mm_blendv_epi8(spread, _mm_loadl_epi64(to.cast()), shuffle));
        }),
        // SAFETY: 16 bytes are the 8 lanes that `expand_by_vectors` allows.
        2 => expand_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = recast(EXPAND_EIGHT_PAIRS[mask as usize]);
            let spread = _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), shuffle);
            _mm_storeu_si128(to.cast(), _mm_blendv_epi8(spread, _mm_loadu_si128(to.cast()), shuffle));
        }),
        // SAFETY: 32 bytes are the lanes that `expand_by_vectors` allows.
        width @ (4 | 8) => expand_by_vectors(32 / width, bits, src, dst, |mask, from, to| unsafe {
            let table = if width == 4 { &EXPAND_EIGHT[..] } else { &EXPAND_FOUR_PAIRS[..] };
            let shuffle = _mm256_cvtepi8_epi32(low_half(&table[mask as usize]));
            let spread = _mm256_permutevar8x32_ps(_mm256_loadu_ps(from.cast()), shuffle);
            let merged = _mm256_blendv_ps(spread, _mm256_loadu_ps(to.cast()), _mm256_castsi256_ps(shuffle));
            keep_store_whole();
            _mm256_storeu_ps(to.cast(), merged);
        }),
        _ => portable::expand(bits, src, dst),
    }
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn widen_f16(halves: [u16; 8]) -> [f32; 8] {
    recast(_mm256_cvtph_ps(recast(halves)))
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn narrow_f16(floats: [f32; 8]) -> [u16; 8] {
    recast(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(recast(floats)))
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn widen_one_f16(half: u16) -> f32 {
    let mut bits = u32::from(half);
    // Left to itself, the compiler loads the half into a register that is still in use, and each turn waits for the last.
    // SAFETY: there is no instruction.
    unsafe { core::arch::asm!("/* {0:e} */", inout(reg) bits, options(pure, nomem, nostack, preserves_flags)) };
    _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128(bits as i32)))
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn narrow_one_f16(float: f32) -> u16 {
    _mm_cvtsi128_si32(_mm_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm_set_ss(float))) as u16
}

/// NaN passes the `min` and converts to the least integer, so packing makes it 0 along with the negatives.
#[inline]
#[target_feature(enable = "avx2")]
pub fn saturate_to_u8(floats: [f32; 32]) -> [u8; 32] {
    let [a, b, c, d]: [__m256; 4] = recast(floats);
    let whole = |eight| _mm256_cvttps_epi32(_mm256_min_ps(_mm256_set1_ps(255.0), eight));
    let bytes = _mm256_packus_epi16(_mm256_packs_epi32(whole(a), whole(b)), _mm256_packs_epi32(whole(c), whole(d)));
    recast(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)))
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn order<K: Int>(a: Vector, b: Vector) -> [Vector; 2] {
    let [a, b]: [__m256i; 2] = recast([a, b]);
    if size_of::<K>() == 4 {
        return recast([_mm256_min_epi32(a, b), _mm256_max_epi32(a, b)]);
    }
    let exchange = _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_cmpgt_epi64(a, b));
    recast([_mm256_xor_si256(a, exchange), _mm256_xor_si256(b, exchange)])
}

#[inline]
#[target_feature(enable = "avx2,popcnt")]
pub fn partition<K: Int, const N: usize>(keys: [K; N], pivot: K) -> ([K; N], usize) {
    let keys: __m256i = recast(keys);
    let pivot: i64 = pivot.into();
    let (above, table) = if size_of::<K>() == 4 {
        (_mm256_movemask_ps(recast(_mm256_cmpgt_epi32(keys, _mm256_set1_epi32(pivot as i32)))), &PARTITION_EIGHT[..])
    } else {
        (_mm256_movemask_pd(recast(_mm256_cmpgt_epi64(keys, _mm256_set1_epi64x(pivot)))), &PARTITION_FOUR_PAIRS[..])
    };
    (recast(_mm256_permutevar8x32_epi32(keys, table[above as usize])), above.count_ones() as usize)
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn extreme<F, const MAX: bool>(a: Vector, b: Vector) -> Vector {
    match (size_of::<F>(), MAX) {
        (4, true) => recast(_mm256_max_ps(recast(a), recast(b))),
        (4, false) => recast(_mm256_min_ps(recast(a), recast(b))),
        (_, true) => recast(_mm256_max_pd(recast(a), recast(b))),
        (_, false) => recast(_mm256_min_pd(recast(a), recast(b))),
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn sum<F>(a: Vector, b: Vector) -> Vector {
    match size_of::<F>() {
        4 => recast(_mm256_add_ps(recast(a), recast(b))),
        _ => recast(_mm256_add_pd(recast(a), recast(b))),
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn equal<F>(a: Vector, b: Vector) -> u32 {
    let bits = match size_of::<F>() {
        4 => _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(recast(a), recast(b))),
        _ => _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_EQ_OQ>(recast(a), recast(b))),
    };
    bits.cast_unsigned()
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn transpose<T: Pod>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    // Unpacking stays within 16-byte halves. Those are paired as they are loaded, which takes no shuffle.
    match size_of::<T>() {
        4 => {
            let zip = |a, b| [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)];
            let rows: [[__m128i; 2]; 8] = recast(square);
            let four_columns = |half: usize| {
                let paired = |row: usize| _mm256_set_m128i(rows[row + 4][half], rows[row][half]);
                riffle(riffle([paired(0), paired(1), paired(2), paired(3)], zip), zip)
            };
            recast([four_columns(0), four_columns(1)])
        }
        8 => {
            let rows: [[__m128i; 4]; 8] = recast(square);
            let two_columns = |quarter: usize| {
                let paired = |row: usize| _mm256_set_m128i(rows[row + 2][quarter], rows[row][quarter]);
                let [a, b, c, d] = [paired(0), paired(1), paired(4), paired(5)];
                let first = [_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d)];
                [first, [_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d)]]
            };
            recast([two_columns(0), two_columns(1), two_columns(2), two_columns(3)])
        }
        _ => sse2::transpose(square),
    }
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn add_bytes(first: u64, bytes: &[u8; 8]) -> [u64; 8] {
    let four = |bytes| _mm256_add_epi64(_mm256_cvtepu8_epi64(bytes), _mm256_set1_epi64x(first as i64));
    recast([four(low_half(bytes)), four(_mm_srli_si128::<4>(low_half(bytes)))])
}
