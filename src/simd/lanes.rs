//! The reductions on a few lanes of each primitive type.

use core::hint::select_unpredictable;

use bytemuck::Pod;
use num_complex::Complex;
use num_traits::{Float, WrappingAdd, WrappingMul};

use super::arch::float16::{narrow_bf16, widen_bf16};
use super::arch::portable::map;
use super::{Isa, keep_store_whole};

/// A rule for any number of lanes, written so that it becomes a few vector instructions.
pub trait Lanes<D, S = D>: 'static {
    /// It is common enough for rows of 2 to 4 to get loops of their own, which cost build time.
    const IS_HOT: bool = false;
    const CONVERTS_F16: bool = false;
    /// One step takes a cycle, so a chain of them need not wait.
    const IS_QUICK: bool = false;
    /// One lane takes so many instructions that gathering a vector of them is quicker.
    const IS_SLOW_SINGLY: bool = false;

    fn combine<const N: usize>(isa: Isa, slots: [D; N], values: [S; N]) -> [D; N];

    /// Rounds totals to the type of their terms.
    #[inline(always)]
    fn round<const N: usize>(_: Isa, totals: [D; N]) -> [S; N]
    where
        D: Pod,
        S: Pod,
    {
        map(totals, bytemuck::cast)
    }
}

#[inline(always)]
fn zip<D: Copy, S: Copy, const N: usize>(mut slots: [D; N], values: [S; N], rule: impl Fn(D, S) -> D) -> [D; N] {
    for k in 0..N {
        slots[k] = rule(slots[k], values[k]);
    }
    slots
}

/// The 16-bit formats, named by their bits for infinity.
pub const F16: u16 = 0x7c00;
pub const BF16: u16 = 0x7f80;

#[inline(always)]
fn widen<const FORMAT: u16, const N: usize>(isa: Isa, halves: [u16; N]) -> [f32; N] {
    if FORMAT == F16 { isa.widen_f16(halves) } else { map(halves, widen_bf16) }
}

#[inline(always)]
fn narrow<const FORMAT: u16, const N: usize>(isa: Isa, floats: [f32; N]) -> [u16; N] {
    if FORMAT == F16 { isa.narrow_f16(floats) } else { map(floats, narrow_bf16) }
}

pub struct Wrapping<const PROD: bool>;
pub struct Rounding<const PROD: bool>;
pub struct Rounding16<const FORMAT: u16, const PROD: bool>;
pub struct ComplexSum;
pub struct Extreme<const MAX: bool>;
pub struct FloatExtreme<const MAX: bool>;
pub struct Extreme16<const FORMAT: u16, const MAX: bool>;
pub struct Widening<const FORMAT: u16>;

impl<T: Copy + WrappingAdd + WrappingMul, const PROD: bool> Lanes<T> for Wrapping<PROD> {
    const IS_QUICK: bool = !PROD;

    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [T; N], values: [T; N]) -> [T; N] {
        zip(slots, values, |slot, value| if PROD { slot.wrapping_mul(&value) } else { slot.wrapping_add(&value) })
    }
}

impl<T: Float, const PROD: bool> Lanes<T> for Rounding<PROD> {
    const IS_HOT: bool = !PROD;

    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [T; N], values: [T; N]) -> [T; N] {
        zip(slots, values, |slot, value| if PROD { slot * value } else { slot + value })
    }
}

impl<T: Float> Lanes<Complex<T>> for ComplexSum {
    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [Complex<T>; N], values: [Complex<T>; N]) -> [Complex<T>; N] {
        zip(slots, values, |slot, value| slot + value)
    }
}

impl<const FORMAT: u16, const PROD: bool> Lanes<u16> for Rounding16<FORMAT, PROD> {
    const CONVERTS_F16: bool = FORMAT == F16;
    const IS_SLOW_SINGLY: bool = true;

    #[inline(always)]
    fn combine<const N: usize>(isa: Isa, slots: [u16; N], values: [u16; N]) -> [u16; N] {
        let wide = Rounding::<PROD>::combine(isa, widen::<FORMAT, N>(isa, slots), widen::<FORMAT, N>(isa, values));
        narrow::<FORMAT, N>(isa, wide)
    }
}

impl<T: Copy + Ord, const MAX: bool> Lanes<T> for Extreme<MAX> {
    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [T; N], values: [T; N]) -> [T; N] {
        // AVX2 has no minimum or maximum of 8 bytes, so those are choices.
        if size_of::<T>() == 8 && N > 1 {
            keep_store_whole();
        }
        zip(slots, values, |slot, value| if MAX { slot.max(value) } else { slot.min(value) })
    }
}

impl<T: Float, const MAX: bool> Lanes<T> for FloatExtreme<MAX> {
    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [T; N], values: [T; N]) -> [T; N] {
        zip(slots, values, |slot, value| {
            let better = if (MAX && value > slot) || (!MAX && value < slot) { value } else { slot };
            // With `value` for the NaN, this would become a masked store, which is slow on AMD.
            if value.is_nan() { T::nan() } else { better }
        })
    }
}

impl<const FORMAT: u16, const MAX: bool> Lanes<u16> for Extreme16<FORMAT, MAX> {
    const IS_SLOW_SINGLY: bool = true;

    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [u16; N], values: [u16; N]) -> [u16; N] {
        zip(slots, values, |slot, value| {
            if N == 1 {
                let sign = if MAX { 0 } else { 0x8000 };
                return select_unpredictable(displaces_maximum::<FORMAT>(slot ^ sign, value ^ sign), value, slot);
            }
            // Sign and magnitude order like the numbers, and both zeros rank the same.
            let rank = |bits: u16| if bits & 0x8000 == 0 { bits as i16 } else { -((bits & 0x7fff) as i16) };
            let is_nan = |bits: u16| bits & 0x7fff > FORMAT;
            let better = if MAX { rank(value) > rank(slot) } else { rank(value) < rank(slot) };
            if is_nan(value) | (better & !is_nan(slot)) { value } else { slot }
        })
    }
}

/// The choice of [`Extreme16`] for a lone lane. The slot may come late, so it meets as few steps as possible.
#[inline(always)]
fn displaces_maximum<const FORMAT: u16>(slot: u16, value: u16) -> bool {
    // Both zeros rank the same, and NaNs of either sign above infinity.
    let rank = |bits: u16| {
        let signed = i32::from(bits.cast_signed());
        let is_negative_number = signed <= i32::from((FORMAT | 0x8000).cast_signed());
        select_unpredictable(is_negative_number, -0x8000 - signed, signed & 0x7fff)
    };
    select_unpredictable(rank(value) > FORMAT.into(), i32::MAX, rank(value)) > rank(slot)
}

impl<const FORMAT: u16> Lanes<f32, u16> for Widening<FORMAT> {
    const CONVERTS_F16: bool = FORMAT == F16;

    #[inline(always)]
    fn combine<const N: usize>(isa: Isa, slots: [f32; N], values: [u16; N]) -> [f32; N] {
        Rounding::<false>::combine(isa, slots, widen::<FORMAT, N>(isa, values))
    }

    #[inline(always)]
    fn round<const N: usize>(isa: Isa, totals: [f32; N]) -> [u16; N] {
        narrow::<FORMAT, N>(isa, totals)
    }
}

impl Lanes<f64, f32> for Widening<0> {
    #[inline(always)]
    fn combine<const N: usize>(_: Isa, slots: [f64; N], values: [f32; N]) -> [f64; N] {
        zip(slots, values, |slot, value| slot + f64::from(value))
    }

    #[inline(always)]
    fn round<const N: usize>(_: Isa, totals: [f64; N]) -> [f32; N] {
        map(totals, |total| total as f32)
    }
}
