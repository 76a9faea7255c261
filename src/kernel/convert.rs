//! Converts between primitive types as `as` does, rounding once.

use core::mem::MaybeUninit;
use core::slice;

use half::{bf16, f16};

use super::rows::Rows;
use crate::primitive::{downcast, is, upcast};
use crate::simd::float16::{narrow_bf16, narrow_f16, odd_f32, odd_f64, odd_normal_f32, widen_bf16, widen_f16};
use crate::simd::portable::{map, saturate};
use crate::simd::{Isa, keep_turns_apart, vectorised_widest};

/// Every source fits one of four types exactly, so each destination needs only four conversions.
pub trait Convert: Copy + bytemuck::Zeroable + Send + Sync + 'static {
    fn convert<D: Convert>(self) -> D;
    fn of_i64(value: i64) -> Self;
    fn of_u64(value: u64) -> Self;
    fn of_f32(value: f32) -> Self;
    fn of_f64(value: f64) -> Self;
}

macro_rules! conversions {
    ($($type:ty),+ => |$x:ident| to $to:ident($wide:expr), from $signed:expr, $unsigned:expr, $single:expr, $double:expr) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Convert for $type {
            #[inline(always)]
            fn convert<D: Convert>(self) -> D {
                let $x = self;
                D::$to($wide)
            }
            #[inline(always)]
            fn of_i64($x: i64) -> Self { $signed }
            #[inline(always)]
            fn of_u64($x: u64) -> Self { $unsigned }
            #[inline(always)]
            fn of_f32($x: f32) -> Self { $single }
            #[inline(always)]
            fn of_f64($x: f64) -> Self { $double }
        }
    )+};
}

conversions!(bool => |x| to of_u64(x.into()), from x != 0, x != 0, x != 0.0, x != 0.0);
conversions!(i8, i16 => |x| to of_i64(x.into()),
    from x as _, x as _, saturate(x, Self::MIN.into(), Self::MAX.into()) as _, x as _);
conversions!(u8, u16 => |x| to of_u64(x.into()), from x as _, x as _, saturate(x, 0, Self::MAX.into()) as _, x as _);
conversions!(i32, i64, isize => |x| to of_i64(x as i64), from x as _, x as _, x as _, x as _);
conversions!(u32, u64, usize => |x| to of_u64(x as u64), from x as _, x as _, x as _, x as _);
conversions!(f32 => |x| to of_f32(x), from x as _, x as _, x, x as _);
conversions!(f64 => |x| to of_f64(x), from x as _, x as _, x as _, x);
// An integer too large for `f32` to hold exactly is infinite in `f16` either way.
conversions!(f16 => |x| to of_f32(widen_f16(x.to_bits())),
    from Self::of_f32(x as _), Self::of_f32(x as _), Self::from_bits(narrow_f16(x)), Self::of_f32(odd_f32(x)));
conversions!(bf16 => |x| to of_f32(widen_bf16(x.to_bits())),
    from Self::of_f64(odd_f64(x.unsigned_abs()).copysign(x as _)), Self::of_f64(odd_f64(x)),
    Self::from_bits(narrow_bf16(x)), Self::of_f32(odd_f32(x)));

/// Converts rows of neighbours, whose slots' old values it ignores.
///
/// # Safety
/// The rows are neighbouring slots of `D` that nothing else uses, and neighbouring values of `S` that nothing writes.
pub(crate) unsafe fn rows<D: Convert, S: Convert>(matrix: &Rows<2>) {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let width = matrix.cols.len;
            for [to, from] in matrix.starts() {
                // SAFETY: it starts a row of slots.
                let slots = unsafe { slice::from_raw_parts_mut(to.get::<MaybeUninit<D>>(), width) };
                if is::<S, bool>() {
                    // SAFETY: it starts a row of values. They are read as bytes, since those from Python may be 255.
                    let flags = unsafe { slice::from_raw_parts(from.get::<u8>(), width) };
                    slots.iter_mut().zip(flags).for_each(|(slot, &flag)| _ = slot.write((flag != 0).convert()));
                } else {
                    // SAFETY: it starts a row of values.
                    row(isa, slots, unsafe { slice::from_raw_parts(from.get::<S>(), width) });
                }
            }
        },
    );
}

/// The compiler finds the vectors for most pairs of types. Those that it misses go in groups, by hand.
#[inline(always)]
fn row<D: Convert, S: Convert>(isa: Isa, slots: &mut [MaybeUninit<D>], values: &[S]) {
    let mut done = 0;
    if const { size_of::<S>() == 2 || size_of::<D>() == 2 } && (is::<S, f16>() || is::<D, f16>()) {
        done = in_groups::<D, S, 16>(isa, slots, values);
    }
    if const { size_of::<S>() == 4 && size_of::<D>() == 1 } && is::<S, f32>() && is::<D, u8>() {
        done = in_groups::<D, S, 32>(isa, slots, values);
    }
    for (slot, value) in slots[done..].iter_mut().zip(&values[done..]) {
        slot.write(value.convert());
    }
}

/// Converts a few values, with the instructions that there are for their types.
#[inline(always)]
pub(super) fn group<D: Convert, S: Convert, const N: usize>(isa: Isa, values: [S; N]) -> [D; N] {
    if const { size_of::<S>() == 2 } && is::<S, f16>() {
        let bits = map(values, |half| downcast::<S, f16>(&half).map_or(0, f16::to_bits));
        return map(isa.widen_f16(bits), D::of_f32);
    }
    if const { size_of::<D>() == 2 } && is::<D, f16>() {
        let floats = map(values, |value| downcast::<S, f64>(&value).map_or_else(|| value.convert(), odd_normal_f32));
        return map(isa.narrow_f16(floats), |bits| upcast(f16::from_bits(bits)));
    }
    if const { size_of::<D>() == 1 && N == 32 } && is::<S, f32>() && is::<D, u8>() {
        return map(bytemuck::cast(isa.saturate_to_u8(bytemuck::cast(map(values, S::convert::<f32>)))), u8::convert);
    }
    map(values, S::convert)
}

/// Converts in groups of `N` if there are so many, and returns how many elements that was.
#[inline(always)]
fn in_groups<D: Convert, S: Convert, const N: usize>(isa: Isa, slots: &mut [MaybeUninit<D>], values: &[S]) -> usize {
    for (slots, values) in slots.as_chunks_mut::<N>().0.iter_mut().zip(values.as_chunks::<N>().0) {
        for (slot, converted) in slots.iter_mut().zip(group::<D, S, N>(isa, *values)) {
            slot.write(converted);
        }
        keep_turns_apart();
    }
    // The last group overlaps the one before it.
    let Some((slots, last)) = slots.last_chunk_mut::<N>().zip(values.last_chunk::<N>()) else { return 0 };
    if !values.len().is_multiple_of(N) {
        *slots = group::<D, S, N>(isa, *last).map(MaybeUninit::new);
    }
    values.len()
}
