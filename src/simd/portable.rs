//! The hand-written steps for any processor, without branches.

use core::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable, cast as recast, cast_slice, cast_slice_mut};
use num_traits::Float;

use crate::primitive::Int;

/// `array::map`, in a form that is always inlined into the caller's instruction set.
#[inline(always)]
pub fn map<S: Copy, D: Copy + Zeroable, const N: usize>(from: [S; N], convert: impl Fn(S) -> D) -> [D; N] {
    let mut to = [D::zeroed(); N];
    for k in 0..N {
        to[k] = convert(from[k]);
    }
    to
}

#[inline(always)]
pub fn pack(flags: &[u8; 64]) -> u64 {
    let mut bits = 0;
    for (k, &eight) in flags.as_chunks::<8>().0.iter().enumerate() {
        bits |= pack_eight(eight) << (8 * k);
    }
    bits
}

#[inline(always)]
pub fn pack_eight(flags: [u8; 8]) -> u64 {
    const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
    let bytes = u64::from_le_bytes(flags);
    // The sum carries any low bit of a byte to its top bit, and the product gathers those in the top byte.
    ((((bytes & LOW) + LOW) | bytes) & !LOW).wrapping_mul(0x0002_0408_1020_4081) >> 56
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
pub fn expand<T: Copy>(mut bits: u64, src: &[T; 64], dst: &mut [T; 64]) {
    for &value in &src[..bits.count_ones() as usize] {
        dst[bits.trailing_zeros() as usize % 64] = value;
        bits &= bits.wrapping_sub(1);
    }
}

/// `as` for integers of up to 16 bits, which the compiler vectorises only when it is spelt out.
#[inline(always)]
pub fn saturate(value: f32, least: i32, greatest: i32) -> i32 {
    let number = if value.is_nan() { 0.0 } else { value };
    let least = f32::from(least as i16);
    let greatest = f32::from(greatest as u16);
    let above = if number > least { number } else { least };
    let within = if above < greatest { above } else { greatest };
    // SAFETY: the value is no NaN, and lies between two bounds of 16 bits.
    unsafe { within.to_int_unchecked() }
}

#[inline(always)]
pub fn transpose<T: Copy>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    let mut transposed = square;
    for k in 0..64 {
        transposed[k / 8][k % 8] = square[k % 8][k / 8];
    }
    transposed
}

/// 32 bytes of keys or floats: eight of 32 bits, or four of 64.
pub type Vector = [i32; 8];

#[inline(always)]
pub fn order<K: Int>(a: Vector, b: Vector) -> [Vector; 2] {
    #[inline(always)]
    fn lane_by_lane<K: Int, const N: usize>([a, b]: [[K; N]; 2]) -> [[K; N]; 2] {
        let mut ordered = [a, b];
        for k in 0..N {
            ordered[0][k] = a[k].min(b[k]);
            ordered[1][k] = a[k].max(b[k]);
        }
        ordered
    }
    match size_of::<K>() {
        4 => lane_by_lane([a, b]),
        _ => recast(lane_by_lane::<i64, 4>(recast([a, b]))),
    }
}

/// Applies a rule to the floats of each lane.
#[inline(always)]
fn zip_floats<F: Pod>(a: Vector, b: Vector, rule: impl Fn(F, F) -> F) -> Vector {
    // Words of 8 bytes are aligned for either float.
    let [mut a, b]: [[u64; 4]; 2] = recast([a, b]);
    for (a, &b) in cast_slice_mut(&mut a).iter_mut().zip(cast_slice(&b)) {
        *a = rule(*a, b);
    }
    recast(a)
}

#[inline(always)]
pub fn extreme<F: Float + Pod, const MAX: bool>(a: Vector, b: Vector) -> Vector {
    zip_floats::<F>(a, b, |a, b| if (MAX && a > b) || (!MAX && a < b) { a } else { b })
}

#[inline(always)]
pub fn sum<F: Float + Pod>(a: Vector, b: Vector) -> Vector {
    zip_floats::<F>(a, b, F::add)
}

#[inline(always)]
pub fn equal<F: Float + Pod>(a: Vector, b: Vector) -> u32 {
    let [a, b]: [[u64; 4]; 2] = recast([a, b]);
    let lanes = cast_slice::<_, F>(&a).iter().zip(cast_slice(&b));
    lanes.rev().fold(0, |bits, (a, b)| bits << 1 | u32::from(a == b))
}
