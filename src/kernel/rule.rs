//! How values add up to a total, which may be of another type. The kernels that reduce are generic over this.

use core::array;
use core::marker::PhantomData;

use num_traits::Float;

use super::convert::{self, Convert};
use super::fold::{Adding, Fold};
use crate::primitive::{as_flag, is, is_word_sized, upcast};
use crate::simd::{Isa, keep_store_whole};

pub(crate) trait Rule<A>: 'static {
    type Total: Clone;
    /// Kernels take several columns at a time, which costs build time.
    const IS_UNROLLED: bool;
    /// Its conversions are quicker several at a time.
    const WIDENS: bool = false;
    /// A vector of totals is a choice of new values and old ones, whose store the compiler would mask.
    const MAY_KEEP_OLD: bool = false;

    fn widen<const N: usize>(isa: Isa, values: &[A; N]) -> [Self::Total; N];
    fn narrow<const N: usize>(isa: Isa, totals: [Self::Total; N]) -> [A; N];
    /// Returns whether that overflowed, if the rule minds.
    fn combine(total: &mut Self::Total, term: Self::Total) -> bool;

    /// Turns a sum into a mean.
    #[inline(always)]
    fn divide(_total: &mut Self::Total, _terms: usize) {}

    /// One value that stands for many, if there is a quick way to it.
    #[inline(always)]
    fn of_many(_values: &[A]) -> Option<A> {
        None
    }

    /// Goes between finding totals and storing them.
    #[inline(always)]
    fn before_store() {
        if Self::MAY_KEEP_OLD {
            keep_store_whole();
        }
    }

    /// Combines each value into its total, and returns whether any overflowed.
    #[inline(always)]
    fn add<const N: usize>(isa: Isa, totals: &mut [Self::Total; N], values: &[A; N]) -> bool {
        let mut has_overflowed = false;
        let terms = Self::widen(isa, values);
        for k in 0..N {
            has_overflowed |= Self::combine(&mut totals[k], terms[k].clone());
        }
        has_overflowed
    }
}

/// A rule whose totals can wait for their first term.
pub(crate) trait Deferred<A>: Rule<A> {
    fn blank() -> Self::Total;
}

impl<A: Convert> Deferred<A> for InF64<Adding> {
    /// Adding to -0.0 changes nothing, where adding to 0.0 would change -0.0.
    fn blank() -> f64 {
        -0.0
    }
}

impl<A: Float> Deferred<A> for OtherFloat {
    fn blank() -> A {
        A::neg_zero()
    }
}

impl<A: Clone, F: Fold<A>> Deferred<A> for Optional<F> {
    fn blank() -> Option<A> {
        None
    }
}

/// Totals in the values' own type. If it is `CHECKED`, an integer that wraps has overflowed.
pub(crate) struct InItself<F, const CHECKED: bool = false>(PhantomData<F>);

impl<A: Clone, F: Fold<A>, const CHECKED: bool> Rule<A> for InItself<F, CHECKED> {
    type Total = A;
    const IS_UNROLLED: bool = is_word_sized::<A>();
    // AVX2 has no minimum or maximum of 8 bytes.
    const MAY_KEEP_OLD: bool = F::IS_CHOICE && size_of::<A>() == 8;

    #[inline(always)]
    fn widen<const N: usize>(_: Isa, values: &[A; N]) -> [A; N] {
        // A clone of a `bool` that is neither 0 nor 1 may keep only its lowest bit.
        if is::<A, bool>() { array::from_fn(|k| upcast(as_flag(&values[k]) == Some(true))) } else { values.clone() }
    }

    #[inline(always)]
    fn narrow<const N: usize>(_: Isa, totals: [A; N]) -> [A; N] {
        totals
    }

    #[inline(always)]
    fn combine(total: &mut A, term: A) -> bool {
        let overflows = CHECKED && F::overflows(total, &term);
        F::fold(total, term);
        overflows
    }

    #[inline(always)]
    fn of_many(values: &[A]) -> Option<A> {
        F::of_many(values)
    }
}

/// Totals of primitive floats in `f64`.
pub(crate) struct InF64<F>(PhantomData<F>);

impl<A: Convert, F: Fold<f64>> Rule<A> for InF64<F> {
    type Total = f64;
    const IS_UNROLLED: bool = F::IS_SUM;
    const WIDENS: bool = true;

    #[inline(always)]
    fn widen<const N: usize>(isa: Isa, values: &[A; N]) -> [f64; N] {
        convert::group(isa, *values)
    }

    #[inline(always)]
    fn narrow<const N: usize>(isa: Isa, totals: [f64; N]) -> [A; N] {
        convert::group(isa, totals)
    }

    #[inline(always)]
    fn combine(total: &mut f64, term: f64) -> bool {
        F::fold(total, term);
        false
    }

    #[inline(always)]
    fn divide(total: &mut f64, terms: usize) {
        *total /= terms as i64 as f64;
    }
}

/// Sums and means of floats that are no primitives.
pub(crate) struct OtherFloat;

impl<A: Float> Rule<A> for OtherFloat {
    type Total = A;
    const IS_UNROLLED: bool = false;

    fn widen<const N: usize>(_: Isa, values: &[A; N]) -> [A; N] {
        *values
    }

    fn narrow<const N: usize>(_: Isa, totals: [A; N]) -> [A; N] {
        totals
    }

    fn combine(total: &mut A, term: A) -> bool {
        *total = *total + term;
        false
    }

    fn divide(total: &mut A, terms: usize) {
        *total = *total / A::from(terms).unwrap_or_else(A::nan);
    }
}

/// Totals that remember whether they have a term yet, for types with no identity to start from.
pub(crate) struct Optional<F>(PhantomData<F>);

impl<A: Clone, F: Fold<A>> Rule<A> for Optional<F> {
    type Total = Option<A>;
    const IS_UNROLLED: bool = false;

    fn widen<const N: usize>(_: Isa, values: &[A; N]) -> [Option<A>; N] {
        array::from_fn(|k| Some(values[k].clone()))
    }

    fn narrow<const N: usize>(_: Isa, totals: [Option<A>; N]) -> [A; N] {
        totals.map(|total| total.expect("only totals with a term are stored"))
    }

    fn combine(total: &mut Option<A>, term: Option<A>) -> bool {
        match (total, term) {
            (Some(total), Some(term)) => F::fold(total, term),
            (total, term) => *total = term,
        }
        false
    }
}
