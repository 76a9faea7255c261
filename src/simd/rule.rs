//! The rules by which values meet slots, and which primitives have routines for each.

use half::{bf16, f16};

use super::Kind;
use super::lanes::{BF16, F16};

/// How a value meets a slot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    Sum,
    Prod,
    Min,
    Max,
}

/// The value that any other replaces when the rule combines them, if `A` has routines for the rule.
#[inline]
pub(crate) fn identity<A>(rule: Rule) -> Option<A> {
    let bits = identity_bits(rule, Kind::of::<A>()?)?.to_ne_bytes();
    let low = if cfg!(target_endian = "little") { 0 } else { bits.len() - size_of::<A>() };
    // SAFETY: `A` is a primitive of at most 16 bytes, and the low bytes are a value of its kind.
    Some(unsafe { bits[low..].as_ptr().cast::<A>().read_unaligned() })
}

pub(crate) fn identity_bits(rule: Rule, kind: Kind) -> Option<u128> {
    let places = 8 * kind.width() as u32;
    let sign: u128 = 1 << (places - 1);
    // Adding to -0.0 changes nothing, where adding to 0.0 would change -0.0.
    let float = |one: u128, infinity: u128| [sign, one, infinity, sign | infinity];
    let sum_prod_min_max = match kind {
        Kind::Bool => [0, 1, 1, 0],
        Kind::Unsigned(_) => [0, 1, u128::MAX, 0],
        Kind::Signed(_) => [0, 1, sign - 1, sign],
        Kind::F16 => float(f16::ONE.to_bits().into(), F16.into()),
        Kind::Bf16 => float(bf16::ONE.to_bits().into(), BF16.into()),
        Kind::F32 => float(1_f32.to_bits().into(), f32::INFINITY.to_bits().into()),
        Kind::F64 => float(1_f64.to_bits().into(), f64::INFINITY.to_bits().into()),
        Kind::Complex32 | Kind::Complex64 => return (rule == Rule::Sum).then_some(sign | sign >> (places / 2)),
    };
    Some(sum_prod_min_max[rule as usize])
}

/// Compiles `$compile::<D, S, L>()` for each [`Lanes`](super::lanes::Lanes), and defines `routine` and `widening_sum` to
/// look them up. It is a macro because statics cannot be generic.
macro_rules! routines_by_rule {
    ($routine:ty, $compile:ident) => {
        use num_complex::{Complex32, Complex64};
        use $crate::simd::lanes::{
            BF16, ComplexSum, Extreme, Extreme16, F16, FloatExtreme, Rounding, Rounding16, Widening, Wrapping,
        };
        use $crate::simd::{Kind, Rule, Width};

        /// For `Sum` and `Prod`, or for `Min` and `Max`.
        const fn two<T: bytemuck::Pod, First: Lanes<T>, Second: Lanes<T>>() -> [$routine; 2] {
            [$compile::<T, T, First>(), $compile::<T, T, Second>()]
        }

        // Statics are compiled once, in this crate, and a program links only those that it names.
        static ARITHMETIC_8: [$routine; 2] = two::<u8, Wrapping<false>, Wrapping<true>>();
        static ARITHMETIC_16: [$routine; 2] = two::<u16, Wrapping<false>, Wrapping<true>>();
        static ARITHMETIC_32: [$routine; 2] = two::<u32, Wrapping<false>, Wrapping<true>>();
        static ARITHMETIC_64: [$routine; 2] = two::<u64, Wrapping<false>, Wrapping<true>>();
        static ARITHMETIC_F16: [$routine; 2] = two::<u16, Rounding16<F16, false>, Rounding16<F16, true>>();
        static ARITHMETIC_BF16: [$routine; 2] = two::<u16, Rounding16<BF16, false>, Rounding16<BF16, true>>();
        static ARITHMETIC_F32: [$routine; 2] = two::<f32, Rounding<false>, Rounding<true>>();
        static ARITHMETIC_F64: [$routine; 2] = two::<f64, Rounding<false>, Rounding<true>>();
        static SUM_COMPLEX32: $routine = $compile::<Complex32, Complex32, ComplexSum>();
        static SUM_COMPLEX64: $routine = $compile::<Complex64, Complex64, ComplexSum>();
        static EXTREMES_U8: [$routine; 2] = two::<u8, Extreme<false>, Extreme<true>>();
        static EXTREMES_U16: [$routine; 2] = two::<u16, Extreme<false>, Extreme<true>>();
        static EXTREMES_U32: [$routine; 2] = two::<u32, Extreme<false>, Extreme<true>>();
        static EXTREMES_U64: [$routine; 2] = two::<u64, Extreme<false>, Extreme<true>>();
        static EXTREMES_I8: [$routine; 2] = two::<i8, Extreme<false>, Extreme<true>>();
        static EXTREMES_I16: [$routine; 2] = two::<i16, Extreme<false>, Extreme<true>>();
        static EXTREMES_I32: [$routine; 2] = two::<i32, Extreme<false>, Extreme<true>>();
        static EXTREMES_I64: [$routine; 2] = two::<i64, Extreme<false>, Extreme<true>>();
        static EXTREMES_F16: [$routine; 2] = two::<u16, Extreme16<F16, false>, Extreme16<F16, true>>();
        static EXTREMES_BF16: [$routine; 2] = two::<u16, Extreme16<BF16, false>, Extreme16<BF16, true>>();
        static EXTREMES_F32: [$routine; 2] = two::<f32, FloatExtreme<false>, FloatExtreme<true>>();
        static EXTREMES_F64: [$routine; 2] = two::<f64, FloatExtreme<false>, FloatExtreme<true>>();
        static WIDE_SUM_F16: $routine = $compile::<f32, u16, Widening<F16>>();
        static WIDE_SUM_BF16: $routine = $compile::<f32, u16, Widening<BF16>>();
        static WIDE_SUM_F32: $routine = $compile::<f64, f32, Widening<0>>();

        /// A routine whose slots and values are of `kind`, if there is one. Inlined, it names a single static.
        #[inline(always)]
        pub(crate) fn routine(rule: Rule, kind: Kind) -> Option<$routine> {
            use Kind::{Signed, Unsigned};

            let second = usize::from(matches!(rule, Rule::Prod | Rule::Max));
            Some(match (rule, kind) {
                (Rule::Sum, Kind::Complex32) => SUM_COMPLEX32,
                (Rule::Sum, Kind::Complex64) => SUM_COMPLEX64,
                // Wrapping arithmetic does not see the sign.
                (Rule::Sum | Rule::Prod, _) => match kind {
                    Signed(Width::One) | Unsigned(Width::One) => ARITHMETIC_8[second],
                    Signed(Width::Two) | Unsigned(Width::Two) => ARITHMETIC_16[second],
                    Signed(Width::Four) | Unsigned(Width::Four) => ARITHMETIC_32[second],
                    Signed(Width::Eight) | Unsigned(Width::Eight) => ARITHMETIC_64[second],
                    Kind::F16 => ARITHMETIC_F16[second],
                    Kind::Bf16 => ARITHMETIC_BF16[second],
                    Kind::F32 => ARITHMETIC_F32[second],
                    Kind::F64 => ARITHMETIC_F64[second],
                    _ => return None,
                },
                (Rule::Min | Rule::Max, _) => match kind {
                    Kind::Bool | Unsigned(Width::One) => EXTREMES_U8[second],
                    Unsigned(Width::Two) => EXTREMES_U16[second],
                    Unsigned(Width::Four) => EXTREMES_U32[second],
                    Unsigned(Width::Eight) => EXTREMES_U64[second],
                    Signed(Width::One) => EXTREMES_I8[second],
                    Signed(Width::Two) => EXTREMES_I16[second],
                    Signed(Width::Four) => EXTREMES_I32[second],
                    Signed(Width::Eight) => EXTREMES_I64[second],
                    Kind::F16 => EXTREMES_F16[second],
                    Kind::Bf16 => EXTREMES_BF16[second],
                    Kind::F32 => EXTREMES_F32[second],
                    Kind::F64 => EXTREMES_F64[second],
                    _ => return None,
                },
            })
        }

        /// A routine that adds `f16` or `bf16` values to `f32` slots, or `f32` values to `f64` slots.
        #[inline(always)]
        pub(crate) fn widening_sum(slots: Kind, values: Kind) -> Option<$routine> {
            match (slots, values) {
                (Kind::F32, Kind::F16) => Some(WIDE_SUM_F16),
                (Kind::F32, Kind::Bf16) => Some(WIDE_SUM_BF16),
                (Kind::F64, Kind::F32) => Some(WIDE_SUM_F32),
                _ => None,
            }
        }
    };
}
pub(super) use routines_by_rule;
