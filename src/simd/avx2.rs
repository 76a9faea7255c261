//! The hand-written steps in AVX2 and F16C.

use core::arch::x86_64::*;
use core::mem::{MaybeUninit, transmute, transmute_copy};

use super::Word;
use super::block::prefetch;
use super::moves::copy_short;
use super::portable::{compress_by_vectors, shuffles};

static EIGHT_SINGLES: [[u8; 8]; 256] = shuffles(1);
static EIGHT_PAIRS: [[u8; 16]; 256] = shuffles(2);
static FOUR_PAIRS: [[u8; 8]; 16] = shuffles(2);

#[inline]
#[target_feature(enable = "avx2")]
pub fn pack(flags: &[bool; 64]) -> u64 {
    // SAFETY: 64 bools are 64 initialised bytes.
    let [low, high] = unsafe { transmute::<[bool; 64], [__m256i; 2]>(*flags) };
    let bits = |half| u64::from(_mm256_movemask_epi8(_mm256_slli_epi16::<7>(half)) as u32);
    bits(low) | bits(high) << 32
}

#[inline]
#[target_feature(enable = "avx2,popcnt")]
pub fn compress<T: Word>(bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    let entry = |shuffle: &[u8; 8]| _mm_cvtsi64_si128(i64::from_le_bytes(*shuffle));
    match size_of::<T>() {
        // SAFETY: 8 bytes are the 8 lanes that `compress_by_vectors` allows.
        1 => compress_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = entry(&EIGHT_SINGLES[mask as usize]);
            _mm_storel_epi64(to.cast(), _mm_shuffle_epi8(_mm_loadl_epi64(from.cast()), shuffle));
        }),
        // SAFETY: 16 bytes are the 8 lanes that `compress_by_vectors` allows, and one entry of the table.
        2 => compress_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
            let shuffle = _mm_loadu_si128(EIGHT_PAIRS[mask as usize].as_ptr().cast());
            _mm_storeu_si128(to.cast(), _mm_shuffle_epi8(_mm_loadu_si128(from.cast()), shuffle));
        }),
        // SAFETY: 32 bytes are the lanes that `compress_by_vectors` allows.
        width => compress_by_vectors(32 / width, bits, src, dst, |mask, from, to| unsafe {
            let table = if width == 4 { &EIGHT_SINGLES[..] } else { &FOUR_PAIRS[..] };
            let shuffle = _mm256_cvtepu8_epi32(entry(&table[mask as usize]));
            _mm256_storeu_si256(to.cast(), _mm256_permutevar8x32_epi32(_mm256_loadu_si256(from.cast()), shuffle));
        }),
    }
}

/// # Safety
/// As for [`super::Isa::copy_long`].
#[inline]
#[target_feature(enable = "avx2")]
pub unsafe fn copy_long<const PAST_CACHE: bool>(dst: *mut u8, src: *const u8, bytes: usize) {
    // SAFETY: the caller's promise, for 32 bytes that end within `bytes`.
    let load = |at: usize| unsafe { _mm256_loadu_si256(src.add(at).cast()) };
    let head = bytes.min(dst.addr().wrapping_neg() % 64);
    let tail = bytes - (bytes - head) % 64;
    // SAFETY: the caller's promise. The three parts do not overlap, and the middle one is whole aligned lines.
    unsafe {
        copy_short(dst, src, head);
        for at in (0..(tail - head) / 64).map(|line| head + 64 * line) {
            prefetch(src.wrapping_add(at + 1024));
            for at in [at, at + 32] {
                if PAST_CACHE {
                    _mm256_stream_si256(dst.add(at).cast(), load(at));
                } else {
                    _mm256_store_si256(dst.add(at).cast(), load(at));
                }
            }
        }
        copy_short(dst.add(tail), src.add(tail), bytes - tail);
    }
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn widen_f16(halves: [u16; 8]) -> [f32; 8] {
    // SAFETY: vectors and arrays of numbers of one size hold any bits.
    unsafe { transmute(_mm256_cvtph_ps(transmute::<[u16; 8], __m128i>(halves))) }
}

#[inline]
#[target_feature(enable = "avx2,f16c")]
pub fn narrow_f16(floats: [f32; 8]) -> [u16; 8] {
    // SAFETY: vectors and arrays of numbers of one size hold any bits.
    unsafe { transmute(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(transmute::<[f32; 8], __m256>(floats))) }
}

/// Reads the front of one bundle of integers as another.
#[inline(always)]
fn recast<From: Integers, To: Integers>(from: From) -> To {
    // SAFETY: both types are integers without padding, and `transmute_copy` checks that `To` is no larger.
    unsafe { transmute_copy(&from) }
}

trait Integers: Copy {}
impl<T: Word> Integers for [[T; 8]; 8] {}
impl<const N: usize> Integers for [__m128i; N] {}
impl<const N: usize> Integers for [__m256i; N] {}

/// Interleaves the first half of the rows with the second. Doing so once for each bit of a row's number transposes.
#[inline(always)]
fn riffle<V: Copy, const N: usize>(rows: [V; N], zip: impl Fn(V, V) -> [V; 2]) -> [V; N] {
    let mut mixed = rows;
    for k in 0..N / 2 {
        [mixed[2 * k], mixed[2 * k + 1]] = zip(rows[k], rows[k + N / 2]);
    }
    mixed
}

#[inline]
#[target_feature(enable = "avx2")]
pub fn transpose<T: Word>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    let halves = |a, b| [_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b)];
    match size_of::<T>() {
        1 => {
            let zip = |a, b| [_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)];
            recast(riffle(riffle(riffle(recast::<_, [__m128i; 4]>(square), zip), zip), zip))
        }
        2 => {
            let zip = |a, b| [_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)];
            recast(riffle(riffle(riffle(recast::<_, [__m128i; 8]>(square), zip), zip), zip))
        }
        4 => {
            // Unpacking stays within 16-byte halves, so each quarter of the square is turned on its own.
            let zip = |a, b| [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)];
            let mut rows: [__m256i; 8] = recast(square);
            let top = riffle(riffle([rows[0], rows[1], rows[2], rows[3]], zip), zip);
            let bottom = riffle(riffle([rows[4], rows[5], rows[6], rows[7]], zip), zip);
            for k in 0..4 {
                [rows[k], rows[k + 4]] = halves(top[k], bottom[k]);
            }
            recast(rows)
        }
        _ => {
            let rows: [__m256i; 16] = recast(square);
            let mut turned = rows;
            for (from, to) in [(0, 0), (1, 8), (8, 1), (9, 9)] {
                let [a, b, c, d] = [rows[from], rows[from + 2], rows[from + 4], rows[from + 6]];
                [turned[to], turned[to + 4]] = halves(_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
                [turned[to + 2], turned[to + 6]] = halves(_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
            }
            recast(turned)
        }
    }
}
