//! Writes values into a selection, by assignment or by a reduction.

use alloc::vec::Vec;
use core::iter;

use ndarray::{ArrayRef, Dimension};
use num_traits::Float;

use super::shape;
use super::take::{check, explain};
use crate::kernel::{self, Kind, Op, Rule, Selection, Threads};
use crate::strided::{Shape, View, ViewMut};
use crate::{Error, Result};

/// The array that a write ends up in.
pub(crate) struct Target<'a, A> {
    dest: ViewMut<'a, A>,
    /// What `dest` is to be an updated copy of, unless it is updated in place.
    original: Option<View<'a, A>>,
}

impl<'a, A> Target<'a, A> {
    #[inline]
    pub fn in_place(array: &'a mut ArrayRef<A, impl Dimension>) -> Self {
        Self { dest: ViewMut::of(array), original: None }
    }

    pub fn copy_of(array: &'a ArrayRef<A, impl Dimension>, out: &'a mut ArrayRef<A, impl Dimension>) -> Result<Self> {
        shape::same("output", out.shape(), array.shape())?;
        shape::visitable(array.shape())?;
        Ok(Self { dest: ViewMut::of(out), original: Some(View::of(array)) })
    }

    #[inline]
    pub(super) fn shape(&self) -> Shape {
        self.dest.layout().shape()
    }

    fn old_values(&self) -> View<'_, A> {
        self.original.clone().unwrap_or_else(|| self.dest.view())
    }

    /// `values` has the shape of the selection.
    #[inline]
    pub(super) fn update(
        self,
        selection: &Selection<'_>,
        values: View<'_, A>,
        how: impl Reduce<A>,
        threads: Threads,
    ) -> Result<()> {
        how.reduce(Update { target: self, selection, values, threads }, true)
    }
}

/// A write whose shapes are checked and whose indices are not yet.
pub struct Update<'a, A> {
    target: Target<'a, A>,
    selection: &'a Selection<'a>,
    values: View<'a, A>,
    threads: Threads,
}

/// How values meet the slots that they are written to.
pub trait Reduce<A> {
    fn reduce(self, update: Update<'_, A>, include_self: bool) -> Result<()>;
}

/// The last value wins.
pub(crate) struct Assign;

impl<A: Clone> Reduce<A> for Assign {
    fn reduce(self, update: Update<'_, A>, _: bool) -> Result<()> {
        update.apply(&Op::moving(false), None)
    }
}

impl<A: Clone> Update<'_, A> {
    /// Applies `op`, after putting `reset` in every slot that it will meet.
    fn apply(self, op: &Op<'_, A, A>, reset: Option<&A>) -> Result<()> {
        let Self { target: Target { mut dest, original }, selection, values, threads } = self;
        if original.is_none()
            && reset.is_none()
            && let Some(outcome) = kernel::put_or_restore(selection, &mut dest, &values, op, threads)
        {
            return outcome.map_err(|bad| explain(bad, selection, dest.layout()));
        }
        check(selection, dest.layout(), threads)?;
        if let Some(original) = original {
            kernel::copy(dest.reborrow(), &original, threads);
        }
        if let Some(reset) = reset {
            put_everywhere(selection, &mut dest, reset, &Op::moving(false), threads);
        }
        put_checked(selection, &mut dest, &values, op, threads);
        Ok(())
    }

    /// Out of line, so that only primitives get room for an element on the stack.
    #[inline(never)]
    fn apply_from_identity(self, op: &Op<'_, A, A>, rule: Rule) -> Result<()> {
        self.apply(op, kernel::identity(rule).as_ref())
    }

    /// Reduces by `rule` if `A` is a primitive, and otherwise by `combine`, which is the same rule.
    pub(crate) fn fold(self, rule: Rule, include_self: bool, combine: impl Fn(&mut A, &A) + Sync) -> Result<()> {
        if let Some(op) = Op::reducing(rule) {
            return if include_self { self.apply(&op, None) } else { self.apply_from_identity(&op, rule) };
        }
        if include_self {
            return self.apply(&Op::each(&combine), None);
        }
        // With no identity to start from, each slot must remember whether it has been hit.
        let shape = self.target.shape();
        let mut totals = scratch(&shape, iter::repeat(None))?;
        check(self.selection, self.target.dest.layout(), self.threads)?;
        let add = |total: &mut Option<A>, value: &A| match total {
            Some(total) => combine(total, value),
            None => *total = Some(value.clone()),
        };
        put_checked(
            self.selection,
            &mut ViewMut::of_slice(&mut totals, &shape),
            &self.values,
            &Op::each(&add),
            self.threads,
        );
        self.finish(&totals, |slot, total| total.iter().for_each(|total| slot.clone_from(total)));
        Ok(())
    }

    /// Lets `store` merge row-major `totals` into the old values.
    fn finish<T>(self, totals: &[T], store: impl Fn(&mut A, &T) + Sync) {
        let Target { mut dest, original } = self.target;
        if let Some(original) = original {
            kernel::copy(dest.reborrow(), &original, self.threads);
        }
        let totals = View::of_slice(totals).reshaped(&dest.layout().shape()).expect("a slice is evenly spaced");
        kernel::apply(dest, &totals, &Op::each(&store), self.threads);
    }
}

impl<A: Float> Update<'_, A> {
    /// Sums in the next wider float, divides by the number of terms if `mean`, and rounds once.
    pub(crate) fn accumulate(self, include_self: bool, mean: bool) -> Result<()> {
        match Kind::of::<A>() {
            Some(Kind::F16 | Kind::Bf16) => self.accumulate_in::<f32>(include_self, mean),
            Some(Kind::F32) => self.accumulate_in::<f64>(include_self, mean),
            _ => self.accumulate_as::<A>(include_self, mean, |narrow| narrow, |wide| wide),
        }
    }

    fn accumulate_in<W: Float>(self, include_self: bool, mean: bool) -> Result<()> {
        let (widen, narrow) = (|x| W::from(x).unwrap_or(W::nan()), |x| A::from(x).unwrap_or(A::nan()));
        self.accumulate_as::<W>(include_self, mean, widen, narrow)
    }

    fn accumulate_as<W: Float>(
        self,
        include_self: bool,
        mean: bool,
        widen: impl Fn(A) -> W + Sync,
        narrow: impl Fn(W) -> A + Sync,
    ) -> Result<()> {
        let (shape, Self { selection, threads, .. }) = (self.target.shape(), &self);
        let (selection, threads) = (*selection, *threads);
        let mut sums = scratch(&shape, iter::repeat(W::zero()))?;
        let mut terms = if mean { scratch(&shape, iter::repeat(0_u64))? } else { Vec::new() };
        check(selection, self.target.dest.layout(), threads)?;

        let mut table = ViewMut::of_slice(&mut sums, &shape);
        kernel::apply(
            table.reborrow(),
            &self.target.old_values(),
            &Op::each(&|sum: &mut W, &old: &A| *sum = widen(old)),
            threads,
        );
        if !include_self {
            put_everywhere(selection, &mut table, &W::neg_zero(), &Op::moving(false), threads);
        }
        let add = |sum: &mut W, &value: &A| *sum = *sum + widen(value);
        put_checked(selection, &mut table, &self.values, &Op::widening_sum().unwrap_or(Op::each(&add)), threads);
        if mean {
            let count = Op::reducing(Rule::Sum).expect("u64 is a primitive");
            put_everywhere(selection, &mut ViewMut::of_slice(&mut terms, &shape), &1, &count, threads);
            for (sum, &hits) in sums.iter_mut().zip(&terms).filter(|&(_, &hits)| hits > 0) {
                *sum = *sum / W::from(hits + u64::from(include_self)).unwrap_or(W::nan());
            }
        }
        // Widening and narrowing again changes no slot but a NaN, whose bits must stay if it was not hit.
        self.finish(&sums, |slot, &sum| {
            if !(slot.is_nan() && sum.is_nan()) {
                *slot = narrow(sum);
            }
        });
        Ok(())
    }
}

/// One item for each element of `shape`.
fn scratch<T>(shape: &[usize], items: impl Iterator<Item = T>) -> Result<Vec<T>> {
    let len = shape::visitable(shape)?;
    let mut scratch = kernel::reserve(len).ok_or_else(|| Error::too_large(shape))?;
    scratch.extend(items.take(len));
    Ok(scratch)
}

pub(super) fn put_checked<D, S>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, D>,
    values: &View<'_, S>,
    op: &Op<'_, D, S>,
    threads: Threads,
) {
    kernel::put(selection, table, values, op, threads).expect("the indices were checked");
}

fn put_everywhere<T>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, T>,
    value: &T,
    op: &Op<'_, T, T>,
    threads: Threads,
) {
    let values = View::of_scalar(value).broadcast(&selection.shape).expect("a scalar broadcasts to any shape");
    put_checked(selection, table, &values, op, threads);
}
