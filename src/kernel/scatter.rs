//! Combines rows of values into picked rows of totals, and turns such totals into results.

use core::hint::select_unpredictable;
use core::marker::PhantomData;

use super::convert::{self, Convert};
use super::picks::{Picks, for_each_element};
use super::rows::{Columns, Rows};
use super::rule::Rule;
use crate::simd::{Isa, keep_store_whole, keep_turns_apart, vectorised};
use crate::strided::Address;

/// One row of totals, and its values.
struct Pair<A, R> {
    isa: Isa,
    totals: Address,
    values: Address,
    rule: PhantomData<(A, R)>,
}

impl<A, R> Pair<A, R> {
    #[inline(always)]
    fn new(isa: Isa, totals: Address, values: Address) -> Self {
        Self { isa, totals, values, rule: PhantomData }
    }
}

impl<A, R: Rule<A>> Columns for Pair<A, R> {
    const IS_UNROLLED: bool = R::IS_UNROLLED;

    #[inline(always)]
    unsafe fn work<const N: usize>(&mut self, first: usize) {
        // SAFETY: both rows have these columns, and nothing else uses the totals.
        let (slots, values) = unsafe {
            (
                &mut *self.totals.get::<R::Total>().add(first).cast::<[R::Total; N]>(),
                &*self.values.get::<A>().add(first).cast(),
            )
        };
        if const { N == 1 } {
            R::add::<N>(self.isa, slots, values);
        } else {
            // With all the loads before the stores, the compiler need not know that the rows are apart.
            let mut totals = slots.clone();
            R::add::<N>(self.isa, &mut totals, values);
            R::before_store();
            if const { N == 3 && size_of::<R::Total>() <= 2 } {
                // They fill no vector, and adding to each where it lies can take five times as long.
                keep_store_whole();
            }
            *slots = totals;
        }
    }
}

/// # Safety
/// The picks are valid for a table of totals and dense values of `A`.
pub(crate) unsafe fn combine<A, R: Rule<A>>(picks: &Picks<'_>, _: Address) -> bool {
    // SAFETY: the picks are valid, and each arm is for their width.
    unsafe {
        if const { R::IS_UNROLLED } {
            match picks.width {
                1 if picks.are_short(size_of::<R::Total>()) => return short::<A, R, 1>(picks),
                1 => return spaced::<A, R, 1>(picks),
                _ if picks.is_uniform => {}
                // Rows of 16-bit floats take long enough to widen that the loop around them does not show.
                _ if const { R::WIDENS && size_of::<A>() == 2 } => return wide::<A, R>(picks),
                2 if picks.are_short(2 * size_of::<R::Total>()) => return short::<A, R, 2>(picks),
                3 if picks.are_short(3 * size_of::<R::Total>()) => return short::<A, R, 3>(picks),
                3 => return spaced::<A, R, 3>(picks),
                _ => return wide::<A, R>(picks),
            }
        }
        for_each_element(picks, |total: *mut R::Total, value: *mut A| {
            Pair::<A, R>::new(Isa::PORTABLE, Address::of(total), Address::of(value)).work::<1>(0);
        })
    }
}

/// # Safety
/// The picks are valid, and [short](Picks::are_short), with rows of `N`. They are not uniform unless `N` is 1.
#[inline(never)]
unsafe fn short<A, R: Rule<A>, const N: usize>(picks: &Picks<'_>) -> bool {
    // SAFETY: the conditions are the same.
    unsafe {
        if const { R::WIDENS && size_of::<A>() == 2 } {
            return vectorised(
                #[inline(always)]
                move |isa| short_with::<A, R, N>(isa, picks),
            );
        }
        short_with::<A, R, N>(Isa::PORTABLE, picks)
    }
}

/// # Safety
/// The picks are valid, and [short](Picks::are_short), with rows of `N`. They are not uniform unless `N` is 1.
#[inline(always)]
unsafe fn short_with<A, R: Rule<A>, const N: usize>(isa: Isa, picks: &Picks<'_>) -> bool {
    picks.for_each_short(
        N * size_of::<R::Total>(),
        #[inline(always)]
        // SAFETY: the two are rows of a valid pick.
        |totals, values| unsafe { Pair::<A, R>::new(isa, totals, values).work::<N>(0) },
    )
}

/// # Safety
/// The picks are valid, with rows of `N`. They are not uniform unless `N` is 1.
#[inline(never)]
unsafe fn spaced<A, R: Rule<A>, const N: usize>(picks: &Picks<'_>) -> bool {
    // SAFETY: the two are rows of a valid pick.
    let add = |totals, values| unsafe { Pair::<A, R>::new(Isa::PORTABLE, totals, values).work::<N>(0) };
    picks
        .for_each_from_sources([N * size_of::<R::Total>(), N * size_of::<A>()], add)
        .unwrap_or_else(|| picks.for_each(add))
}

/// # Safety
/// The picks are valid, and are not uniform.
#[inline(always)]
unsafe fn wide<A, R: Rule<A>>(picks: &Picks<'_>) -> bool {
    vectorised(
        #[inline(always)]
        move |isa| {
            let width = picks.width;
            picks.for_each(
                #[inline(always)]
                // SAFETY: the two are rows of a valid pick.
                |totals, values| unsafe { Pair::<A, R>::new(isa, totals, values).work_on_rest(0, width) },
            )
        },
    )
}

/// Makes each value the first term of its total.
///
/// # Safety
/// The arrays are totals that nothing else uses, and values of `A`. Both may be used on this thread.
pub(crate) unsafe fn start<A, R: Rule<A>>(matrix: &Rows<2>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let are_neighbours = matrix.cols.strides == [size_of::<R::Total>(), size_of::<A>()].map(usize::cast_signed);
            let grouped = if R::IS_UNROLLED && are_neighbours { matrix.cols.len / 8 * 8 } else { 0 };
            for [totals, values] in matrix.starts() {
                let at =
                    |col: usize| (totals.step(col, matrix.cols.strides[0]), values.step(col, matrix.cols.strides[1]));
                for (totals, values) in (0..grouped).step_by(8).map(at) {
                    // SAFETY: both arrays have eight neighbours there.
                    unsafe { *totals.get() = R::widen::<8>(isa, &*values.get()) };
                    keep_turns_apart();
                }
                for (total, value) in (grouped..matrix.cols.len).map(at) {
                    // SAFETY: both arrays have an element there.
                    unsafe { *total.get() = R::widen::<1>(isa, &*value.get()) };
                    keep_turns_apart();
                }
            }
        },
    );
}

/// Sets each slot to its total, unless that is still the slot's own value. Such a slot keeps its bits, even as a NaN.
///
/// # Safety
/// The arrays are slots of `A` that nothing else uses, and totals. Both may be used on this thread.
pub(crate) unsafe fn finish_changed<A: Convert>(matrix: &Rows<2>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let are_neighbours = matrix.cols.strides == [size_of::<A>(), size_of::<f64>()].map(usize::cast_signed);
            let grouped = if are_neighbours { matrix.cols.len / 8 * 8 } else { 0 };
            for [slots, totals] in matrix.starts() {
                let at =
                    |col: usize| (slots.step(col, matrix.cols.strides[0]), totals.step(col, matrix.cols.strides[1]));
                for (slots, totals) in (0..grouped).step_by(8).map(at) {
                    // SAFETY: both arrays have eight neighbours there.
                    unsafe { store_changed::<A, 8>(isa, &mut *slots.get(), *totals.get()) };
                }
                for (slot, total) in (grouped..matrix.cols.len).map(at) {
                    // SAFETY: both arrays have an element there.
                    unsafe { store_changed::<A, 1>(isa, &mut *slot.get(), *total.get()) };
                }
            }
        },
    );
}

#[inline(always)]
fn store_changed<A: Convert, const N: usize>(isa: Isa, slots: &mut [A; N], totals: [f64; N]) {
    let before: [f64; N] = convert::group(isa, *slots);
    let results: [A; N] = convert::group(isa, totals);
    let mut blended = *slots;
    let mut has_changed = false;
    for k in 0..N {
        let differs = before[k].to_bits() != totals[k].to_bits();
        blended[k] = select_unpredictable(differs, results[k], slots[k]);
        has_changed |= differs;
    }
    if has_changed {
        keep_store_whole();
        *slots = blended;
    }
}

/// Sets each slot to its total over its divisor. A slot whose divisor is 0 is not touched.
///
/// # Safety
/// The arrays are slots of `A` that nothing else uses, totals, and divisors of `usize`. All may be used on this thread.
pub(crate) unsafe fn finish<A: Clone, R: Rule<A>>(matrix: &Rows<3>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let steps = matrix.cols.strides;
            let are_neighbours = steps[..2] == [size_of::<A>(), size_of::<R::Total>()].map(usize::cast_signed);
            let grouped = if R::IS_UNROLLED && are_neighbours { matrix.cols.len / 8 * 8 } else { 0 };
            for starts in matrix.starts() {
                let at = |col: usize| core::array::from_fn(|k| starts[k].step(col, steps[k]));
                for col in (0..grouped).step_by(8) {
                    // SAFETY: the slots and the totals have eight neighbours there, and each has a divisor.
                    unsafe { finish_some::<A, R, 8>(isa, at(col), steps[2]) };
                }
                for col in grouped..matrix.cols.len {
                    // SAFETY: all three arrays have an element there.
                    unsafe { finish_some::<A, R, 1>(isa, at(col), 0) };
                }
            }
        },
    );
}

/// # Safety
/// There are `N` neighbouring slots that nothing else uses, as many totals, and as many divisors `step` bytes apart.
#[inline(always)]
unsafe fn finish_some<A: Clone, R: Rule<A>, const N: usize>(
    isa: Isa,
    [slots, totals, divisors]: [Address; 3],
    step: isize,
) {
    // SAFETY: there are so many of each.
    let (slots, totals, divisors) = unsafe {
        let divisors: [usize; N] = core::array::from_fn(|k| *divisors.step(k, step).get());
        (&mut *slots.get::<[A; N]>(), &*totals.get::<[R::Total; N]>(), divisors)
    };
    let any = divisors.iter().fold(0, |any, divisor| any | divisor);
    if (N > 1 || !R::IS_UNROLLED) && any == 0 {
        return;
    }
    let mut totals = totals.clone();
    if N == 1 || any > 1 {
        (0..N).for_each(|k| R::divide(&mut totals[k], divisors[k].max(1)));
    }
    let results = R::narrow(isa, totals);
    if N > 1 && (step == 0 || !divisors.contains(&0)) {
        *slots = results;
        return;
    }
    // Which slots were hit cannot be predicted.
    let mut unused = results[0].clone();
    for k in 0..N {
        select_unpredictable(divisors[k] > 0, &mut slots[k], &mut unused).clone_from(&results[k]);
    }
    keep_turns_apart();
}
