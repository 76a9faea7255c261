//! Conversions of `f16` and `bf16` bit patterns that the compiler can vectorise, unlike those of `half`.
//!
//! NaNs come out quiet, with as much of their payload as fits, which is what the hardware does.

const INFINITY: u32 = 0x7f80_0000;
const QUIET: u32 = 0x0040_0000;
/// The difference between the exponent biases of `f32` and `f16`, in place.
const REBIAS: u32 = (127 - 15) << 23;
/// The least normal `f16`, as the bits of an `f32`.
const LEAST_NORMAL: u32 = REBIAS + (1 << 23);

#[inline(always)]
pub fn widen_f16(half: u16) -> f32 {
    let sign = u32::from(half & 0x8000) << 16;
    let size = u32::from(half & 0x7fff);
    let subnormal = (f32::from_bits((size << 13) + LEAST_NORMAL) - f32::from_bits(LEAST_NORMAL)).to_bits();
    let finite = if size < 0x0400 { subnormal } else { (size << 13) + REBIAS };
    let special = size << 13 | INFINITY | if size > 0x7c00 { QUIET } else { 0 };
    f32::from_bits(sign | if size < 0x7c00 { finite } else { special })
}

#[inline(always)]
pub fn narrow_f16(float: f32) -> u16 {
    let sign = float.to_bits() >> 16 & 0x8000;
    let size = float.abs().to_bits();
    // Floats near a half are as far apart as subnormal `f16`s, so the addition does the rounding.
    let subnormal = (float.abs() + 0.5).to_bits().wrapping_sub(0.5_f32.to_bits());
    let normal = round_off(size.wrapping_sub(REBIAS), 13).min(0x7c00);
    let number = if size < LEAST_NORMAL { subnormal } else { normal };
    (sign | if size > INFINITY { 0x7e00 | (size >> 13 & 0x03ff) } else { number }) as u16
}

#[inline(always)]
pub fn widen_bf16(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

#[inline(always)]
pub fn narrow_bf16(float: f32) -> u16 {
    (if float.is_nan() { (float.to_bits() | QUIET) >> 16 } else { round_off(float.to_bits(), 16) }) as u16
}

/// Drops the low `places` bits, rounding to nearest even.
#[inline(always)]
fn round_off(bits: u32, places: u32) -> u32 {
    bits.wrapping_add((1 << (places - 1)) - 1 + (bits >> places & 1)) >> places
}

/// Rounds to odd: an inexact result has its last bit set, so rounding it again to 16 bits is like rounding once.
#[inline(always)]
pub fn odd_f32(exact: f64) -> f32 {
    let near = exact as f32;
    let above = f64::from(near).abs() > exact.abs();
    let below = f64::from(near).abs() < exact.abs();
    f32::from_bits((near.to_bits() - u32::from(above)) | u32::from(above | below))
}

/// [`odd_f32`] in fewer steps, but for results that are subnormal, which are all 0 in `f16`.
#[inline(always)]
pub fn odd_normal_f32(exact: f64) -> f32 {
    const LOST: u64 = (1 << 29) - 1;
    let bits = exact.to_bits();
    f64::from_bits((bits | ((bits & LOST) + LOST)) & !LOST) as f32
}

/// Rounds to odd, as [`odd_f32`] does.
#[inline(always)]
pub fn odd_f64(exact: u64) -> f64 {
    const LOST: u64 = (1 << 11) - 1;
    (if exact >> 53 == 0 { exact } else { (exact | ((exact & LOST) + LOST)) & !LOST }) as f64
}
