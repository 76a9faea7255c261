//! Converts between primitive types as `as` does, rounding once.

use core::any::Any;
use core::mem::MaybeUninit;

use half::{bf16, f16};

use super::arch::float16::{narrow_bf16, narrow_f16, odd_f32, odd_f64, widen_bf16, widen_f16};
use super::arch::portable::{map, saturate};
use super::{Isa, Kind, Pairs, Routine, Width, keep_turns_apart, vectorised_widest};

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

/// Converts values of type `S` into slots of type `D`, whose old values it ignores.
pub(crate) const fn routine<D: Convert, S: Convert>() -> Routine<'static> {
    Routine::of_blocks(&run::<D, S>)
}

fn run<D: Convert, S: Convert>(pairs: Pairs<'_, MaybeUninit<D>, S>) {
    let cols = pairs.block().cols;
    if cols.dst != 1 || cols.src != 1 {
        return pairs.for_each_copied(|slot, value| _ = slot.write(value.convert()));
    }
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            pairs.for_each_row(
                #[inline(always)]
                |slots, values| row(isa, slots, values),
            );
        },
    );
}

/// The compiler finds the vectors for most pairs of types. Those that it misses go in groups, by hand.
#[inline(always)]
fn row<D: Convert, S: Convert>(isa: Isa, slots: &mut [MaybeUninit<D>], values: &[S]) {
    let done = match (Kind::of::<D>(), Kind::of::<S>()) {
        (_, Some(Kind::F16)) => in_groups(
            slots,
            values,
            #[inline(always)]
            |halves: [S; 16]| map(isa.widen_f16(map(halves, |half| reinterpret::<S, f16>(half).to_bits())), D::of_f32),
        ),
        (Some(Kind::F16), _) if size_of::<S>() <= 4 => in_groups(
            slots,
            values,
            #[inline(always)]
            |numbers: [S; 16]| map(isa.narrow_f16(map(numbers, S::convert)), |bits| reinterpret(f16::from_bits(bits))),
        ),
        (Some(Kind::Unsigned(Width::One)), Some(Kind::F32)) => in_groups(
            slots,
            values,
            #[inline(always)]
            |floats: [S; 32]| map(isa.saturate_to_u8(map(floats, S::convert)), u8::convert),
        ),
        _ => 0,
    };
    for (slot, value) in slots[done..].iter_mut().zip(&values[done..]) {
        slot.write(value.convert());
    }
}

/// Converts in groups of `N` if there are so many, and returns how many elements that was.
#[inline(always)]
fn in_groups<D: Copy, S: Copy, const N: usize>(
    slots: &mut [MaybeUninit<D>],
    values: &[S],
    convert: impl Fn([S; N]) -> [D; N],
) -> usize {
    for (slots, values) in slots.as_chunks_mut::<N>().0.iter_mut().zip(values.as_chunks::<N>().0) {
        for (slot, converted) in slots.iter_mut().zip(convert(*values)) {
            slot.write(converted);
        }
        keep_turns_apart();
    }
    // The last group overlaps the one before it.
    let Some((slots, last)) = slots.last_chunk_mut::<N>().zip(values.last_chunk::<N>()) else { return 0 };
    if !values.len().is_multiple_of(N) {
        *slots = convert(*last).map(MaybeUninit::new);
    }
    values.len()
}

/// A value under another name for its own type, which is checked at no cost.
#[inline(always)]
fn reinterpret<From: Convert, To: Convert>(value: From) -> To {
    *(&value as &dyn Any).downcast_ref().expect("the kind names the type")
}

// Statics are compiled once, in this crate, and a program links only those that it names.
static F16_AND_F32: [Routine<'_>; 2] = [routine::<f32, f16>(), routine::<f16, f32>()];
static BF16_AND_F32: [Routine<'_>; 2] = [routine::<f32, bf16>(), routine::<bf16, f32>()];
static F32_AND_F64: [Routine<'_>; 2] = [routine::<f64, f32>(), routine::<f32, f64>()];

/// The [`routine`] between a float and the wider one in which its sums are kept, in either direction.
#[inline(always)]
pub(crate) fn between_sums(slots: Kind, values: Kind) -> Option<Routine<'static>> {
    match (slots, values) {
        (Kind::F32, Kind::F16) => Some(F16_AND_F32[0]),
        (Kind::F16, Kind::F32) => Some(F16_AND_F32[1]),
        (Kind::F32, Kind::Bf16) => Some(BF16_AND_F32[0]),
        (Kind::Bf16, Kind::F32) => Some(BF16_AND_F32[1]),
        (Kind::F64, Kind::F32) => Some(F32_AND_F64[0]),
        (Kind::F32, Kind::F64) => Some(F32_AND_F64[1]),
        _ => None,
    }
}
