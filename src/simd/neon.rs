//! The hand-written steps in NEON, which is enabled for the whole build wherever this file is compiled.

use core::arch::aarch64::*;
use core::mem::{MaybeUninit, transmute};

use bytemuck::{Pod, cast as recast};

use super::portable::{self, Vector};
use super::shuffle::{compress_by_vectors, compressions, expand_by_vectors, expansions, partitions, transpose_by_zips};
use crate::primitive::{Int, Word};

static COMPRESS_EIGHT_SINGLES: [[u8; 8]; 256] = compressions(1);
static COMPRESS_EIGHT_PAIRS: [[u8; 16]; 256] = compressions(2);
static COMPRESS_FOUR_FOURS: [[u8; 16]; 16] = compressions(4);
static COMPRESS_TWO_EIGHTS: [[u8; 16]; 4] = compressions(8);
static PARTITION_EIGHT_FOURS: [[u8; 32]; 256] = partitions(4);
static PARTITION_FOUR_EIGHTS: [[u8; 32]; 16] = partitions(8);
static EXPAND_EIGHT_SINGLES: [[u8; 8]; 256] = expansions(1);
static EXPAND_EIGHT_PAIRS: [[u8; 16]; 256] = expansions(2);
static EXPAND_FOUR_FOURS: [[u8; 16]; 16] = expansions(4);
static EXPAND_TWO_EIGHTS: [[u8; 16]; 4] = expansions(8);

#[inline(always)]
pub fn pack(flags: &[u8; 64]) -> u64 {
    // SAFETY: NEON is enabled, and any 64 bytes are four vectors.
    unsafe {
        let [a, b, c, d] = transmute::<[u8; 64], [uint8x16_t; 4]>(*flags);
        // Give each flag its own bit of a byte, then add neighbours until eight have become one.
        let places = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
        let bits = |x| vandq_u8(vtstq_u8(x, x), places);
        let pairs = |x, y| vpaddq_u8(bits(x), bits(y));
        let fours = vpaddq_u8(pairs(a, b), pairs(c, d));
        vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)))
    }
}

#[inline(always)]
pub fn compress<T: Word>(bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    let table: &[[u8; 16]] = match size_of::<T>() {
        1 => {
            // SAFETY: NEON is enabled, and 8 bytes are the lanes that `compress_by_vectors` allows.
            return compress_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
                vst1_u8(
                    to.cast(),
                    vtbl1_u8(vld1_u8(from.cast()), vld1_u8(COMPRESS_EIGHT_SINGLES[mask as usize].as_ptr())),
                );
            });
        }
        2 => &COMPRESS_EIGHT_PAIRS,
        4 => &COMPRESS_FOUR_FOURS,
        8 => &COMPRESS_TWO_EIGHTS,
        _ => return portable::compress(bits, src, dst),
    };
    // SAFETY: NEON is enabled, and 16 bytes are the lanes that `compress_by_vectors` allows.
    compress_by_vectors(16 / size_of::<T>(), bits, src, dst, |mask, from, to| unsafe {
        vst1q_u8(to.cast(), vqtbl1q_u8(vld1q_u8(from.cast()), vld1q_u8(table[mask as usize].as_ptr())));
    });
}

/// A table extension leaves a lane alone where its entry is out of range.
#[inline(always)]
pub fn expand<T: Word>(bits: u64, src: &[T; 64], dst: &mut [T; 64]) {
    let table: &[[u8; 16]] = match size_of::<T>() {
        1 => {
            // SAFETY: NEON is enabled, and 8 bytes are the lanes that `expand_by_vectors` allows.
            return expand_by_vectors(8, bits, src, dst, |mask, from, to| unsafe {
                let shuffle = vld1_u8(EXPAND_EIGHT_SINGLES[mask as usize].as_ptr());
                vst1_u8(to.cast(), vtbx1_u8(vld1_u8(to.cast()), vld1_u8(from.cast()), shuffle));
            });
        }
        2 => &EXPAND_EIGHT_PAIRS,
        4 => &EXPAND_FOUR_FOURS,
        8 => &EXPAND_TWO_EIGHTS,
        _ => return portable::expand(bits, src, dst),
    };
    // SAFETY: NEON is enabled, and 16 bytes are the lanes that `expand_by_vectors` allows.
    expand_by_vectors(16 / size_of::<T>(), bits, src, dst, |mask, from, to| unsafe {
        let shuffle = vld1q_u8(table[mask as usize].as_ptr());
        vst1q_u8(to.cast(), vqtbx1q_u8(vld1q_u8(to.cast()), vld1q_u8(from.cast()), shuffle));
    });
}

#[inline(always)]
pub fn partition<K: Int>(keys: Vector, pivot: K) -> (Vector, usize) {
    let pivot: i64 = pivot.into();
    // SAFETY: NEON is enabled, and each transmute is between 32 or 16 bytes of integers.
    unsafe {
        // Each lane that is above the pivot keeps its own bit, and their sum is the mask.
        let (above, table) = if size_of::<K>() == 4 {
            let [low, high] = transmute::<Vector, [int32x4_t; 2]>(keys);
            let bits = |half, places| {
                vandq_u32(vcgtq_s32(half, vdupq_n_s32(pivot as i32)), transmute::<[u32; 4], uint32x4_t>(places))
            };
            let mask = vaddvq_u32(vorrq_u32(bits(low, [1, 2, 4, 8]), bits(high, [16, 32, 64, 128])));
            (mask as usize, &PARTITION_EIGHT_FOURS[..])
        } else {
            let [low, high] = transmute::<Vector, [int64x2_t; 2]>(keys);
            let bits = |half, places| {
                vandq_u64(vcgtq_s64(half, vdupq_n_s64(pivot)), transmute::<[u64; 2], uint64x2_t>(places))
            };
            (vaddvq_u64(vorrq_u64(bits(low, [1, 2]), bits(high, [4, 8]))) as usize, &PARTITION_FOUR_EIGHTS[..])
        };
        let [front, back] = transmute::<[u8; 32], [uint8x16_t; 2]>(table[above]);
        let bytes = transmute::<Vector, uint8x16x2_t>(keys);
        let moved = [vqtbl2q_u8(bytes, front), vqtbl2q_u8(bytes, back)];
        (transmute::<[uint8x16_t; 2], Vector>(moved), above.count_ones() as usize)
    }
}

#[inline(always)]
pub fn transpose<T: Pod>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    // SAFETY: NEON is enabled.
    transpose_by_zips(square, |a: [u8; 16], b: [u8; 16]| unsafe {
        match size_of::<T>() {
            1 => recast([vzip1q_u8(recast(a), recast(b)), vzip2q_u8(recast(a), recast(b))]),
            2 => recast([vzip1q_u16(recast(a), recast(b)), vzip2q_u16(recast(a), recast(b))]),
            4 => recast([vzip1q_u32(recast(a), recast(b)), vzip2q_u32(recast(a), recast(b))]),
            _ => recast([vzip1q_u64(recast(a), recast(b)), vzip2q_u64(recast(a), recast(b))]),
        }
    })
}
