//! Reduces blocks of primitives into their destinations.

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use super::lanes::{
    BF16, ComplexSum, Extreme, Extreme16, F16, FloatExtreme, Lanes, Rounding, Rounding16, Widening, Wrapping,
};
use super::pairs::Unroll;
use super::{Block, Isa, Kind, Pairs, Routine, Step, Width, keep_turns_apart, vectorised};
use crate::tuning::LONG_RUN;

/// How a value meets a slot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rule {
    Sum,
    Prod,
    Min,
    Max,
}

/// A routine for each of two rules: `Sum` and `Prod`, or `Min` and `Max`.
type Two = [Routine<'static>; 2];

const fn one<D: Copy + 'static, S: Copy + 'static, L: Lanes<D, S>>() -> Routine<'static> {
    Routine::of_blocks(&run::<D, S, L>)
}

const fn two<T: Copy + 'static, First: Lanes<T>, Second: Lanes<T>>() -> Two {
    [one::<T, T, First>(), one::<T, T, Second>()]
}

// Statics are compiled once, in this crate, and a program links only those that it names.
static ARITHMETIC_8: Two = two::<u8, Wrapping<false>, Wrapping<true>>();
static ARITHMETIC_16: Two = two::<u16, Wrapping<false>, Wrapping<true>>();
static ARITHMETIC_32: Two = two::<u32, Wrapping<false>, Wrapping<true>>();
static ARITHMETIC_64: Two = two::<u64, Wrapping<false>, Wrapping<true>>();
static ARITHMETIC_F16: Two = two::<u16, Rounding16<F16, false>, Rounding16<F16, true>>();
static ARITHMETIC_BF16: Two = two::<u16, Rounding16<BF16, false>, Rounding16<BF16, true>>();
static ARITHMETIC_F32: Two = two::<f32, Rounding<false>, Rounding<true>>();
static ARITHMETIC_F64: Two = two::<f64, Rounding<false>, Rounding<true>>();
static SUM_COMPLEX32: Routine<'_> = one::<Complex32, Complex32, ComplexSum>();
static SUM_COMPLEX64: Routine<'_> = one::<Complex64, Complex64, ComplexSum>();
static EXTREMES_U8: Two = two::<u8, Extreme<false>, Extreme<true>>();
static EXTREMES_U16: Two = two::<u16, Extreme<false>, Extreme<true>>();
static EXTREMES_U32: Two = two::<u32, Extreme<false>, Extreme<true>>();
static EXTREMES_U64: Two = two::<u64, Extreme<false>, Extreme<true>>();
static EXTREMES_I8: Two = two::<i8, Extreme<false>, Extreme<true>>();
static EXTREMES_I16: Two = two::<i16, Extreme<false>, Extreme<true>>();
static EXTREMES_I32: Two = two::<i32, Extreme<false>, Extreme<true>>();
static EXTREMES_I64: Two = two::<i64, Extreme<false>, Extreme<true>>();
static EXTREMES_F16: Two = two::<u16, Extreme16<F16, false>, Extreme16<F16, true>>();
static EXTREMES_BF16: Two = two::<u16, Extreme16<BF16, false>, Extreme16<BF16, true>>();
static EXTREMES_F32: Two = two::<f32, FloatExtreme<false>, FloatExtreme<true>>();
static EXTREMES_F64: Two = two::<f64, FloatExtreme<false>, FloatExtreme<true>>();
static WIDE_SUM_F16: Routine<'_> = one::<f32, u16, Widening<F16>>();
static WIDE_SUM_BF16: Routine<'_> = one::<f32, u16, Widening<BF16>>();
static WIDE_SUM_F32: Routine<'_> = one::<f64, f32, Widening<0>>();

/// A routine whose slots and values are of `kind`, if there is one. Inlined, it names a single static.
#[inline(always)]
pub(crate) fn routine(rule: Rule, kind: Kind) -> Option<Routine<'static>> {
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
pub(crate) fn widening_sum(slots: Kind, values: Kind) -> Option<Routine<'static>> {
    match (slots, values) {
        (Kind::F32, Kind::F16) => Some(WIDE_SUM_F16),
        (Kind::F32, Kind::Bf16) => Some(WIDE_SUM_BF16),
        (Kind::F64, Kind::F32) => Some(WIDE_SUM_F32),
        _ => None,
    }
}

/// The value that any other replaces when the rule combines them, if `A` has a [`routine`] for the rule.
#[inline]
pub(crate) fn identity<A>(rule: Rule) -> Option<A> {
    let bits = identity_bits(rule, Kind::of::<A>()?)?.to_ne_bytes();
    let low = if cfg!(target_endian = "little") { 0 } else { bits.len() - size_of::<A>() };
    // SAFETY: `A` is a primitive of at most 16 bytes, and the low bytes are a value of its kind.
    Some(unsafe { bits[low..].as_ptr().cast::<A>().read_unaligned() })
}

fn identity_bits(rule: Rule, kind: Kind) -> Option<u128> {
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

fn run<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    match pairs.block().cols {
        Step { len: 1, .. } => short_rows::<D, S, L, 1>(pairs),
        Step { len: 2, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 2>(pairs),
        Step { len: 3, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 3>(pairs),
        Step { len: 4, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 4>(pairs),
        Step { dst: 1, src: 0 | 1, .. } => long_rows::<D, S, L>(pairs),
        _ => strided::<D, S, L>(pairs),
    }
}

/// Loops over single elements gain nothing from wider vectors, so they are compiled once unless they convert `f16`.
#[inline(always)]
fn narrow<D, S, L: Lanes<D, S>>(work: impl FnOnce(Isa)) {
    if L::CONVERTS_F16 { vectorised(work) } else { work(Isa::PORTABLE) }
}

/// Whether most of a few samples lie in runs of updates to one slot. Through memory, each would wait for the last.
fn has_long_runs(block: &Block<'_>) -> bool {
    const SAMPLES: usize = 8;
    let Some(listed) = block.dst_rows.filter(|_| block.rows.len >= SAMPLES * LONG_RUN) else { return false };
    let samples = listed[..block.rows.len].chunks_exact(block.rows.len / SAMPLES);
    samples.filter(|sample| sample[0] == sample[1] && sample[0] == sample[LONG_RUN - 1]).count() > SAMPLES / 2
}

#[inline(never)]
fn short_rows<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(pairs: Pairs<'_, D, S>) {
    narrow::<D, S, L>(
        #[inline(always)]
        move |isa| {
            if has_long_runs(pairs.block()) {
                return pairs.fold_runs::<N>(
                    #[inline(always)]
                    |slots, values| L::combine(isa, slots, values),
                );
            }
            pairs.for_each_array::<N>(
                Unroll::ListedSlots,
                #[inline(always)]
                |slots, values| *slots = L::combine(isa, *slots, *values),
            );
        },
    );
}

#[inline(never)]
fn strided<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    narrow::<D, S, L>(
        #[inline(always)]
        move |isa| {
            pairs.for_each(
                #[inline(always)]
                |slot, value| [*slot] = L::combine(isa, [*slot], [*value]),
            )
        },
    );
}

/// The slots of a row are contiguous, and so are its values unless they repeat one element.
fn long_rows<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            if pairs.block().cols.src == 0 {
                pairs.for_each_spaced_row::<0>(
                    #[inline(always)]
                    |slots, values| row::<D, S, L>(isa, slots, Repeated(values.get(0))),
                );
            } else {
                pairs.for_each_row(
                    #[inline(always)]
                    |slots, values| row::<D, S, L>(isa, slots, values),
                );
            }
        },
    );
}

/// The values for a row of slots.
trait Values<S>: Copy {
    /// The `N` from position `first` on.
    fn group<const N: usize>(self, first: usize) -> [S; N];
}

#[derive(Clone, Copy)]
struct Repeated<S>(S);

impl<S: Copy> Values<S> for Repeated<S> {
    #[inline(always)]
    fn group<const N: usize>(self, _: usize) -> [S; N] {
        [self.0; N]
    }
}

impl<S: Copy> Values<S> for &[S] {
    #[inline(always)]
    fn group<const N: usize>(self, first: usize) -> [S; N] {
        *self[first..].first_chunk().expect("there is a value for each slot")
    }
}

/// Works through a row in ever narrower vectors, so that short rows need no loop.
#[inline(always)]
fn row<D: Copy, S: Copy, L: Lanes<D, S>>(isa: Isa, slots: &mut [D], values: impl Values<S>) {
    let len = slots.len();
    let mut first = 0;
    while len - first >= 16 {
        group::<D, S, L, 16>(isa, slots, values, first);
        first += 16;
        keep_turns_apart();
    }
    if len & 8 != 0 {
        group::<D, S, L, 8>(isa, slots, values, len & !15);
    }
    if len & 4 != 0 {
        group::<D, S, L, 4>(isa, slots, values, len & !7);
    }
    if len & 2 != 0 {
        group::<D, S, L, 2>(isa, slots, values, len & !3);
    }
    if len & 1 != 0 {
        group::<D, S, L, 1>(isa, slots, values, len - 1);
    }
}

#[inline(always)]
fn group<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(
    isa: Isa,
    slots: &mut [D],
    values: impl Values<S>,
    first: usize,
) {
    let slots = slots[first..].first_chunk_mut::<N>().expect("the group lies within the row");
    *slots = L::combine(isa, *slots, values.group(first));
}
