//! How two values of one type become one: by a sum, a product, or a choice.
//!
//! Each is written for any type, and tells primitives apart in tests that fold to constants.

use core::cmp::Ordering;
use core::hint::select_unpredictable;
use core::ops::{Add, Mul};

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use super::convert::Convert;
use crate::primitive::{Kind, as_flag, downcast, is, upcast};
use crate::simd::{keep_turns_apart, prefetch_beyond};

pub trait Fold<A>: 'static {
    /// It chooses one of the two, so the order of the terms shows only in ties, which the first wins.
    const IS_CHOICE: bool = false;
    const IS_SUM: bool = false;

    /// Primitive integers wrap.
    fn fold(total: &mut A, term: A);

    /// Whether they are primitive integers, and would wrap.
    #[inline(always)]
    fn overflows(_total: &A, _term: &A) -> bool {
        false
    }

    /// The total of many terms, if taking them out of order gives the same bits, and is quicker.
    #[inline(always)]
    fn of_many(_terms: &[A]) -> Option<A> {
        None
    }

    /// The total that any first term replaces, if `A` is a primitive that has one.
    fn identity() -> Option<A>;
}

/// Makes a term the total after another, and says whether that fits.
pub(crate) fn step<A: Clone, F: Fold<A>>(before: &A, term: &mut A) -> bool {
    let fits = !F::overflows(before, term);
    let value = core::mem::replace(term, before.clone());
    F::fold(term, value);
    fits
}

/// Returns `$result` from the function, with `$type` as `A`, if that is one of the listed types.
macro_rules! if_among {
    ($type:ident: $($listed:ty),+ => $result:expr) => {$(
        // The constant spares a user's build the code for types of other sizes.
        if const { size_of::<A>() == size_of::<$listed>() } {
            if is::<A, $listed>() {
                type $type = $listed;
                return $result;
            }
        }
    )+};
}

macro_rules! if_integer {
    ($type:ident => $result:expr) => {
        if_among!($type: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize => $result)
    };
}

/// Panics unless `A` is `T`.
#[inline(always)]
fn pair<A, T: bytemuck::Pod>(total: &A, term: &A) -> (T, T) {
    downcast(total).zip(downcast(term)).expect("the type was tested")
}

/// Panics unless `A` is `T`.
#[inline(always)]
fn fold_as<A, T: bytemuck::Pod>(total: &mut A, term: &A, fold: impl Fn(T, T) -> T) {
    let (old, term) = pair(total, term);
    *total = upcast(fold(old, term));
}

pub struct Adding;

impl<A: Clone + Add<Output = A>> Fold<A> for Adding {
    const IS_SUM: bool = true;

    #[inline(always)]
    fn fold(total: &mut A, term: A) {
        if_integer!(T => fold_as(total, &term, T::wrapping_add));
        *total = total.clone() + term;
    }

    #[inline(always)]
    fn overflows(total: &A, term: &A) -> bool {
        // Unlike `overflowing_add`, comparisons become vectors.
        if_integer!(T => {
            let (total, term) = pair::<A, T>(total, term);
            (total.wrapping_add(term) < total) != (term < T::default())
        });
        false
    }

    fn identity() -> Option<A> {
        if_integer!(T => Some(upcast::<T, A>(0)));
        // Adding to -0.0 changes nothing, where adding to 0.0 would change -0.0.
        if_among!(T: f16, bf16, f32, f64 => Some(upcast(T::of_f32(-0.0))));
        match Kind::of::<A>()? {
            Kind::Complex32 => Some(upcast(Complex32::new(-0.0, -0.0))),
            Kind::Complex64 => Some(upcast(Complex64::new(-0.0, -0.0))),
            _ => None,
        }
    }
}

pub struct Multiplying;

impl<A: Clone + Mul<Output = A>> Fold<A> for Multiplying {
    #[inline(always)]
    fn fold(total: &mut A, term: A) {
        if_integer!(T => fold_as(total, &term, T::wrapping_mul));
        // The conversions of `half` do not become vectors.
        if_among!(T: f16, bf16 => fold_as(total, &term, |a: T, b: T| T::of_f32(a.convert::<f32>() * b.convert::<f32>())));
        *total = total.clone() * term;
    }

    #[inline(always)]
    fn overflows(total: &A, term: &A) -> bool {
        if_integer!(T => {
            let (total, term) = pair::<A, T>(total, term);
            total.checked_mul(term).is_none()
        });
        false
    }

    fn identity() -> Option<A> {
        if_integer!(T => Some(upcast::<T, A>(1)));
        if_among!(T: f16, bf16, f32, f64 => Some(upcast(T::of_f32(1.0))));
        None
    }
}

/// Keeps the greatest if `MAX`, and otherwise the least. NaN wins, and a tie keeps the total.
pub struct Choosing<const MAX: bool>;

impl<A: Clone + PartialOrd, const MAX: bool> Fold<A> for Choosing<MAX> {
    const IS_CHOICE: bool = true;

    #[inline(always)]
    fn of_many(terms: &[A]) -> Option<A> {
        let kind = Kind::of::<A>().filter(|&kind| kind != Kind::Bool)?;
        let mut bests = terms.last_chunk::<MANY>()?.clone();
        for group in terms.as_chunks::<MANY>().0 {
            prefetch_beyond(group);
            choose_each::<A, MAX>(&mut bests, group);
            keep_turns_apart();
        }
        let mut rest = &mut bests[..];
        for _ in 0..MANY.ilog2() {
            let (low, high) = rest.split_at_mut(rest.len() / 2);
            choose_each::<A, MAX>(low, high);
            rest = low;
        }
        let best = &bests[0];
        match kind {
            Kind::Signed | Kind::Unsigned => Some(best.clone()),
            // Zeros of both signs tie, and the first wins. No term equals a NaN.
            _ if best.partial_cmp(best).is_none() || is_zero(best) => terms.iter().find(|&term| term == best).cloned(),
            _ => Some(best.clone()),
        }
    }

    #[inline(always)]
    #[allow(clippy::eq_op, reason = "only NaN differs from itself")]
    fn fold(total: &mut A, term: A) {
        if_integer!(T => fold_as(total, &term, if MAX { T::max } else { T::min }));
        if_among!(T: f32, f64 => fold_as(total, &term, |total: T, term: T| {
            let better = if (MAX && term > total) || (!MAX && term < total) { term } else { total };
            // With `term` for the NaN, this would become a masked store.
            if term.is_nan() { T::NAN } else { better }
        }));
        if_among!(T: f16, bf16 => fold_as(total, &term, |total: T, term: T| {
            T::from_bits(choose_half::<MAX>(total.to_bits(), term.to_bits(), T::INFINITY.to_bits()))
        }));
        if let Some((old, term)) = as_flag(total).zip(as_flag(&term)) {
            *total = upcast(if MAX { old | term } else { old & term });
            return;
        }
        let better = if MAX { Ordering::Greater } else { Ordering::Less };
        if term.partial_cmp(total).map_or_else(|| term != term, |ordering| ordering == better) {
            *total = term;
        }
    }

    fn identity() -> Option<A> {
        if_integer!(T => Some(upcast(if MAX { T::MIN } else { T::MAX })));
        if_among!(T: f16, bf16, f32, f64 => Some(upcast(if MAX { T::NEG_INFINITY } else { T::INFINITY })));
        is::<A, bool>().then(|| upcast(!MAX))
    }
}

/// Terms that [`Fold::of_many`] takes side by side.
pub(crate) const MANY: usize = 32;

#[inline(always)]
fn choose_each<A: Clone + PartialOrd, const MAX: bool>(totals: &mut [A], terms: &[A]) {
    for k in 0..totals.len() {
        Choosing::<MAX>::fold(&mut totals[k], terms[k].clone());
    }
}

#[inline(always)]
fn is_zero<A>(value: &A) -> bool {
    if_among!(T: f16, bf16, f32, f64 => downcast::<A, T>(value) == Some(T::of_f32(0.0)));
    false
}

/// [`Choosing`] on the bits of 16-bit floats, with no conversion.
#[inline(always)]
fn choose_half<const MAX: bool>(total: u16, term: u16, infinity: u16) -> u16 {
    // Both zeros rank the same, and NaNs of either sign above infinity.
    let rank = |bits: u16| {
        let bits = if MAX { bits } else { bits ^ 0x8000 }.cast_signed();
        let size = bits & i16::MAX;
        select_unpredictable(bits <= (infinity | 0x8000).cast_signed(), -size, size)
    };
    select_unpredictable(rank(term) > rank(total), term, total)
}
