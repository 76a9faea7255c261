//! Reduces blocks of primitives into their destinations.

use super::lanes::{BF16, Extreme, Extreme16, F16, FloatExtreme, Lanes, Rounding, Rounding16, Widening, Wrapping};
use super::{Block, Isa, Kind, Routine, Step, Width, by_width, vectorised};

/// How a value meets a slot.
#[derive(Clone, Copy)]
pub(crate) enum Rule {
    Sum,
    Prod,
    Min,
    Max,
}

/// A routine whose destination and source are of `kind`.
pub(crate) fn routine(rule: Rule, kind: Kind) -> Routine {
    match (rule, kind) {
        (Rule::Sum, _) => arithmetic::<false>(kind),
        (Rule::Prod, _) => arithmetic::<true>(kind),
        (Rule::Min, _) => ordering::<false>(kind),
        (Rule::Max, _) => ordering::<true>(kind),
    }
}

fn arithmetic<const PROD: bool>(kind: Kind) -> Routine {
    match kind {
        // Wrapping arithmetic does not see the sign.
        Kind::Signed(width) | Kind::Unsigned(width) => by_width!(width, T => run::<T, T, Wrapping<PROD>>),
        Kind::F16 => run::<u16, u16, Rounding16<F16, PROD>>,
        Kind::Bf16 => run::<u16, u16, Rounding16<BF16, PROD>>,
        Kind::F32 => run::<f32, f32, Rounding<PROD>>,
        Kind::F64 => run::<f64, f64, Rounding<PROD>>,
        Kind::Bool => unreachable!("bool has no arithmetic"),
    }
}

fn ordering<const MAX: bool>(kind: Kind) -> Routine {
    match kind {
        Kind::Bool => run::<u8, u8, Extreme<MAX>>,
        Kind::Unsigned(width) => by_width!(width, T => run::<T, T, Extreme<MAX>>),
        Kind::Signed(Width::One) => run::<i8, i8, Extreme<MAX>>,
        Kind::Signed(Width::Two) => run::<i16, i16, Extreme<MAX>>,
        Kind::Signed(Width::Four) => run::<i32, i32, Extreme<MAX>>,
        Kind::Signed(Width::Eight) => run::<i64, i64, Extreme<MAX>>,
        Kind::F16 => run::<u16, u16, Extreme16<F16, MAX>>,
        Kind::Bf16 => run::<u16, u16, Extreme16<BF16, MAX>>,
        Kind::F32 => run::<f32, f32, FloatExtreme<MAX>>,
        Kind::F64 => run::<f64, f64, FloatExtreme<MAX>>,
    }
}

/// The value that any other replaces when the rule combines them, if `A` is a primitive.
pub(crate) fn identity<A>(rule: Rule) -> Option<A> {
    let bits = identity_bits(rule, Kind::of::<A>()?).to_ne_bytes();
    let low = if cfg!(target_endian = "little") { 0 } else { bits.len() - size_of::<A>() };
    // SAFETY: `A` is a primitive, and the low bytes are a value of its kind.
    Some(unsafe { bits[low..].as_ptr().cast::<A>().read_unaligned() })
}

fn identity_bits(rule: Rule, kind: Kind) -> u64 {
    let sign = 1 << (8 * kind.width() as u32 - 1);
    // Adding to -0.0 changes nothing, where adding to 0.0 would change -0.0.
    let float = |one: u64, infinity: u64| [sign, one, infinity, sign | infinity];
    let sum_prod_min_max = match kind {
        Kind::Bool => [0, 1, 1, 0],
        Kind::Unsigned(_) => [0, 1, u64::MAX, 0],
        Kind::Signed(_) => [0, 1, sign - 1, sign],
        Kind::F16 => float(half::f16::ONE.to_bits().into(), F16.into()),
        Kind::Bf16 => float(half::bf16::ONE.to_bits().into(), BF16.into()),
        Kind::F32 => float(1_f32.to_bits().into(), f32::INFINITY.to_bits().into()),
        Kind::F64 => float(1_f64.to_bits(), f64::INFINITY.to_bits()),
    };
    sum_prod_min_max[rule as usize]
}

/// A routine that adds `f16` or `bf16` values to `f32` slots, or `f32` values to `f64` slots.
pub(crate) fn widening_sum(values: Kind) -> Option<Routine> {
    match values {
        Kind::F16 => Some(run::<f32, u16, Widening<F16>>),
        Kind::Bf16 => Some(run::<f32, u16, Widening<BF16>>),
        Kind::F32 => Some(run::<f64, f32, Widening<0>>),
        _ => None,
    }
}

/// # Safety
/// As for [`Routine`].
unsafe fn run<D: Copy, S: Copy, L: Lanes<D, S>>(_: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    let (dst, src) = (dst.cast::<D>(), src.cast::<S>());
    // SAFETY: the caller's promise, and each arm has the lengths and strides that its routine asks for.
    unsafe {
        match block.cols {
            Step { len: 1, .. } => short_rows::<D, S, L, 1>(dst, src, block),
            Step { len: 2, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 2>(dst, src, block),
            Step { len: 3, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 3>(dst, src, block),
            Step { len: 4, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 4>(dst, src, block),
            Step { dst: 1, src: 0 | 1, .. } => long_rows::<D, S, L>(dst, src, block),
            _ => strided::<D, S, L>(dst, src, block),
        }
    }
}

/// Loops over single elements gain nothing from wider vectors, so they are compiled once unless they convert `f16`.
#[inline(always)]
fn narrow<D, S, L: Lanes<D, S>>(work: impl FnOnce(Isa)) {
    if L::CONVERTS_F16 { vectorised(work) } else { work(Isa::PORTABLE) }
}

/// # Safety
/// As for [`Routine`], and the rows are `N` contiguous elements on both sides.
#[inline(never)]
unsafe fn short_rows<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(dst: *mut D, src: *const S, block: &Block<'_>) {
    narrow::<D, S, L>(
        #[inline(always)]
        move |isa| {
            block.with_cols(N).for_each_short_update(
                dst,
                src,
                #[inline(always)]
                // SAFETY: the caller's promise.
                |dst, src| unsafe { lanes::<D, S, L, N>(isa, dst, src, false) },
            );
        },
    );
}

/// # Safety
/// As for [`Routine`].
#[inline(never)]
unsafe fn strided<D: Copy, S: Copy, L: Lanes<D, S>>(dst: *mut D, src: *const S, block: &Block<'_>) {
    narrow::<D, S, L>(
        #[inline(always)]
        move |isa| {
            block.for_each_pair(
                dst,
                src,
                #[inline(always)]
                // SAFETY: the caller's promise.
                |dst, src| unsafe { lanes::<D, S, L, 1>(isa, dst, src, false) },
            )
        },
    );
}

/// # Safety
/// As for [`Routine`]. The destination rows are contiguous, and so are the source's unless they repeat one element.
unsafe fn long_rows<D: Copy, S: Copy, L: Lanes<D, S>>(dst: *mut D, src: *const S, block: &Block<'_>) {
    let (len, repeated) = (block.cols.len, block.cols.src == 0);
    vectorised(
        #[inline(always)]
        move |isa| {
            block.for_each_row(
                dst,
                src,
                #[inline(always)]
                // SAFETY: the caller's promise.
                |dst, src| unsafe {
                    if repeated {
                        row::<D, S, L>(isa, dst, src, len, true)
                    } else {
                        row::<D, S, L>(isa, dst, src, len, false)
                    }
                },
            );
        },
    );
}

/// Works through a row in ever narrower vectors, so that short rows need no loop.
///
/// # Safety
/// `dst` is valid for `len` elements, and `src` for as many, or for one if it is `repeated`.
#[inline(always)]
unsafe fn row<D: Copy, S: Copy, L: Lanes<D, S>>(isa: Isa, dst: *mut D, src: *const S, len: usize, repeated: bool) {
    let from = |at: usize| if repeated { src } else { src.wrapping_add(at) };
    // SAFETY: each step starts where the bits of `len` above its own end, and is as wide as its bit.
    unsafe {
        for at in (0..len / 16).map(|k| k * 16) {
            lanes::<D, S, L, 16>(isa, dst.add(at), from(at), repeated);
        }
        if len & 8 != 0 {
            lanes::<D, S, L, 8>(isa, dst.add(len & !15), from(len & !15), repeated);
        }
        if len & 4 != 0 {
            lanes::<D, S, L, 4>(isa, dst.add(len & !7), from(len & !7), repeated);
        }
        if len & 2 != 0 {
            lanes::<D, S, L, 2>(isa, dst.add(len & !3), from(len & !3), repeated);
        }
        if len & 1 != 0 {
            lanes::<D, S, L, 1>(isa, dst.add(len - 1), from(len - 1), false);
        }
    }
}

/// # Safety
/// As for [`row`], with `N` for `len`.
#[inline(always)]
unsafe fn lanes<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(
    isa: Isa,
    dst: *mut D,
    src: *const S,
    repeated: bool,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let values = if repeated { [*src; N] } else { src.cast::<[S; N]>().read() };
        dst.cast::<[D; N]>().write(L::combine(isa, dst.cast::<[D; N]>().read(), values));
    }
}
