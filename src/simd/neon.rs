//! The hand-written steps in NEON, which is enabled for the whole build wherever this file is compiled.

use core::arch::aarch64::*;
use core::mem::{MaybeUninit, transmute};

use super::Word;
use super::portable::{compress_by_vectors, shuffles};

static EIGHT_SINGLES: [[u8; 8]; 256] = shuffles(1);
static EIGHT_PAIRS: [[u8; 16]; 256] = shuffles(2);
static FOUR_FOURS: [[u8; 16]; 16] = shuffles(4);
static TWO_EIGHTS: [[u8; 16]; 4] = shuffles(8);

#[inline(always)]
pub fn pack(flags: &[bool; 64]) -> u64 {
    // SAFETY: NEON is enabled, and 64 bools are 64 initialised bytes.
    unsafe {
        let [a, b, c, d] = transmute::<[bool; 64], [uint8x16_t; 4]>(*flags);
        // Shift each flag to its place in a byte, then add neighbours until eight have become one.
        let places = vreinterpretq_s8_u64(vdupq_n_u64(0x0706_0504_0302_0100));
        let pairs = |x, y| vpaddq_u8(vshlq_u8(x, places), vshlq_u8(y, places));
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
                vst1_u8(to.cast(), vtbl1_u8(vld1_u8(from.cast()), vld1_u8(EIGHT_SINGLES[mask as usize].as_ptr())));
            });
        }
        2 => &EIGHT_PAIRS,
        4 => &FOUR_FOURS,
        _ => &TWO_EIGHTS,
    };
    // SAFETY: NEON is enabled, and 16 bytes are the lanes that `compress_by_vectors` allows.
    compress_by_vectors(16 / size_of::<T>(), bits, src, dst, |mask, from, to| unsafe {
        vst1q_u8(to.cast(), vqtbl1q_u8(vld1q_u8(from.cast()), vld1q_u8(table[mask as usize].as_ptr())));
    });
}
