//! The hand-written steps for any processor, without branches.

use core::mem::MaybeUninit;

/// `array::map`, in a form that is always inlined into the caller's instruction set.
#[inline(always)]
pub fn map<S: Copy, D: Copy + Default, const N: usize>(from: [S; N], convert: impl Fn(S) -> D) -> [D; N] {
    let mut to = [D::default(); N];
    for k in 0..N {
        to[k] = convert(from[k]);
    }
    to
}

#[inline(always)]
pub fn pack(flags: &[bool; 64]) -> u64 {
    let mut bits = 0;
    for (k, &eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        // The product gathers the low bit of each byte in the top byte.
        bits |= u64::from_le_bytes(map(eight, u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56 << (8 * k);
    }
    bits
}

#[inline(always)]
pub fn compress<T: Copy>(mut bits: u64, src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    // Whole groups of eight make the loop's length predictable.
    for group in dst.as_chunks_mut::<8>().0.iter_mut().take((bits.count_ones() as usize).div_ceil(8)) {
        for slot in group {
            slot.write(src[bits.trailing_zeros() as usize % 64]);
            bits &= bits.wrapping_sub(1);
        }
    }
}

#[inline(always)]
pub fn transpose<T: Copy>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    let mut turned = square;
    for k in 0..64 {
        turned[k / 8][k % 8] = square[k % 8][k / 8];
    }
    turned
}

/// For each mask of lanes, the shuffle that moves its lanes to the front. A lane is `parts` entries wide.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
pub const fn shuffles<const ENTRIES: usize, const MASKS: usize>(parts: usize) -> [[u8; ENTRIES]; MASKS] {
    let mut table = [[0; ENTRIES]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let (mut entry, mut kept) = (0, 0);
        while entry < ENTRIES {
            if mask >> (entry / parts) & 1 == 1 {
                table[mask][kept] = entry as u8;
                kept += 1;
            }
            entry += 1;
        }
        mask += 1;
    }
    table
}

/// Compresses 64 elements `lanes` at a time. `step(mask, from, to)` may read and write `lanes` elements: `to` never
/// runs ahead of `from`, so both stay within their 64.
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")))]
#[inline(always)]
pub fn compress_by_vectors<T>(
    lanes: usize,
    bits: u64,
    src: &[T; 64],
    dst: &mut [MaybeUninit<T>; 64],
    step: impl Fn(u64, *const T, *mut T),
) {
    let mut to = dst.as_mut_ptr().cast::<T>();
    for vector in 0..64 / lanes {
        let mask = bits >> (vector * lanes) & (u64::MAX >> (64 - lanes));
        step(mask, src.as_ptr().wrapping_add(vector * lanes), to);
        to = to.wrapping_add(mask.count_ones() as usize);
    }
}
