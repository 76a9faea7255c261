//! Writes values into a selection, by assignment or by a reduction.

use ndarray::{ArrayRef, Dimension};
use num_traits::Float;

use super::shape;
use super::take::{check, explain};
use crate::kernel::{self, Kind, Op, Rule, Selection, Threads, Totalling, TotalsError};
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
        Self::of(ViewMut::of(array))
    }

    #[inline]
    pub(super) fn of(dest: ViewMut<'a, A>) -> Self {
        Self { dest, original: None }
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

    /// `values` has the shape of the selection, except on an axis that it reads by a list.
    #[inline]
    pub(super) fn update(
        self,
        selection: &Selection<'_>,
        values: View<'_, A>,
        how: impl Reduce<A>,
        threads: Threads<A>,
    ) -> Result<()> {
        how.reduce(Update { target: self, selection, values, threads }, true)
    }
}

/// A write whose shapes are checked and whose indices are not yet.
pub struct Update<'a, 's, A> {
    target: Target<'a, A>,
    selection: &'a Selection<'s>,
    values: View<'a, A>,
    threads: Threads<A>,
}

/// How values meet the slots that they are written to.
pub trait Reduce<A> {
    #[doc(hidden)]
    fn reduce(self, update: Update<'_, '_, A>, include_self: bool) -> Result<()>;
}

/// The last value wins.
pub(crate) struct Assign;

impl<A: Clone> Reduce<A> for Assign {
    fn reduce(self, update: Update<'_, '_, A>, _: bool) -> Result<()> {
        update.apply(&Op::moving(false), None)
    }
}

impl<A: Clone> Update<'_, '_, A> {
    /// Applies `op`, after putting `reset` in every slot that it will meet.
    fn apply(self, op: &Op<'_, A, A>, reset: Option<&A>) -> Result<()> {
        let Self { target: Target { mut dest, original }, selection, values, threads } = self;
        if original.is_none()
            && reset.is_none()
            && let Some(outcome) = kernel::put_or_restore(selection, &mut dest, &values, op, threads)
        {
            return outcome.map_err(|bad| explain(bad, selection, dest.layout()));
        }
        check(selection, dest.layout(), threads.workers())?;
        if let Some(original) = original {
            kernel::copy(dest.reborrow(), &original, threads);
        }
        if let Some(reset) = reset {
            let resets = View::of_scalar(reset).broadcast(&values.shape()).expect("a scalar broadcasts to any shape");
            put_checked(selection, &mut dest, &resets, &Op::moving(false), threads);
        }
        put_checked(selection, &mut dest, &values, op, threads);
        Ok(())
    }

    /// Out of line, so that only primitives get room for an element on the stack.
    #[inline(never)]
    fn apply_from_identity(self, op: &Op<'_, A, A>, rule: Rule) -> Result<()> {
        self.apply(op, kernel::identity(rule).as_ref())
    }

    /// Whether some slot may meet more than one value.
    fn may_repeat(&self) -> bool {
        self.selection.may_repeat() && self.selection.len() > 0
    }

    /// Reduces by `rule` if `A` is a primitive, and otherwise by `combine`, which is the same rule.
    #[inline]
    pub(crate) fn fold(self, rule: Rule, include_self: bool, combine: impl Fn(&mut A, &A) + Sync) -> Result<()> {
        if rule == Rule::Sum && matches!(Kind::of::<A>(), Some(Kind::F16 | Kind::Bf16)) {
            let threads = self.threads.with_slots();
            return self.sum_as(include_self, Finish::Sum, threads, kernel::half_to_f64, kernel::f64_to_half);
        }
        if let Some(op) = Op::reducing(rule) {
            return if include_self { self.apply(&op, None) } else { self.apply_from_identity(&op, rule) };
        }
        if include_self {
            return self.apply(&Op::each(&combine), None);
        }
        if !self.may_repeat() {
            return self.apply(&Op::moving(false), None);
        }
        // With no identity to start from, each total must remember whether it has a term yet.
        let add = |total: &mut Option<A>, value: &A| match total {
            Some(total) => combine(total, value),
            None => *total = Some(value.clone()),
        };
        let store = |slot: &mut A, total: &Option<A>| total.iter().for_each(|total| slot.clone_from(total));
        let how =
            Totalling { start: None, add: Op::each(&add), settle: None, store: Op::each(&store), all_at_once: None };
        let threads = self.threads.with_optional_slots();
        self.total(&how, || None, threads)
    }

    /// The selection [may repeat](Self::may_repeat).
    fn total<T>(self, how: &Totalling<'_, A, T>, blank: impl Fn() -> T + Sync, threads: Threads<T, A>) -> Result<()> {
        let Target { mut dest, original } = self.target;
        let copy_original = |dest: ViewMut<'_, A>| {
            if let Some(original) = &original {
                kernel::copy(dest, original, self.threads);
            }
        };
        kernel::put_totals(self.selection, &mut dest, &self.values, how, blank, threads, copy_original).map_err(
            |error| match error {
                TotalsError::BadIndex(bad) => explain(bad, self.selection, dest.layout()),
                TotalsError::NoMemory => Error::too_large(&dest.layout().shape()),
            },
        )
    }
}

/// What becomes of a sum that is kept in a wider float.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Finish {
    Sum,
    Mean,
}

impl<A: Float> Update<'_, '_, A> {
    /// Sums in the next wider float, divides by the number of terms for a mean, and rounds to `A`.
    #[inline]
    pub(crate) fn sum_widely(self, include_self: bool, finish: Finish) -> Result<()> {
        let threads = self.threads;
        match Kind::of::<A>() {
            Some(Kind::F16 | Kind::Bf16) => {
                self.sum_as(include_self, finish, threads.with_slots(), kernel::half_to_f64, kernel::f64_to_half)
            }
            Some(Kind::F32) => self.sum_in::<f64>(include_self, finish, threads.with_slots()),
            _ if finish == Finish::Sum => self.fold(Rule::Sum, include_self, |sum, &value| *sum = *sum + value),
            _ => self.sum_as(include_self, finish, threads, |&narrow| narrow, |wide| wide),
        }
    }

    fn sum_in<W: Float>(self, include_self: bool, finish: Finish, threads: Threads<W, A>) -> Result<()> {
        self.sum_as(
            include_self,
            finish,
            threads,
            |&x| W::from(x).unwrap_or(W::nan()),
            |x| A::from(x).unwrap_or(A::nan()),
        )
    }
}

impl<A: Clone> Update<'_, '_, A> {
    fn sum_as<W: Float>(
        self,
        include_self: bool,
        finish: Finish,
        threads: Threads<W, A>,
        widen: impl Fn(&A) -> W + Sync,
        narrow: impl Fn(W) -> A + Sync,
    ) -> Result<()> {
        if !self.may_repeat() {
            let with_self = |slot: &mut A, value: &A| {
                let sum = widen(slot) + widen(value);
                *slot = narrow(if finish == Finish::Mean { sum / (W::one() + W::one()) } else { sum });
            };
            return self.apply(&if include_self { Op::each(&with_self) } else { Op::moving(false) }, None);
        }
        let start = |sum: &mut W, old: &A| *sum = widen(old);
        let add = |sum: &mut W, value: &A| *sum = *sum + widen(value);
        let store = |slot: &mut A, &sum: &W| *slot = narrow(sum);
        let divide = if include_self { kernel::divide_by_hits::<W, 1> } else { kernel::divide_by_hits::<W, 0> };
        let how = Totalling {
            start: include_self.then(|| Op::widening_or_narrowing().unwrap_or(Op::each(&start))),
            add: Op::widening_sum().unwrap_or(Op::each(&add)),
            settle: (finish == Finish::Mean).then_some(divide),
            store: Op::widening_or_narrowing().unwrap_or(Op::each(&store)),
            all_at_once: Op::totalling_runs(include_self, finish == Finish::Mean).filter(|_| size_of::<A>() > 2),
        };
        // Adding to -0.0 changes nothing, where adding to 0.0 would change -0.0.
        self.total(&how, W::neg_zero, threads)
    }
}

pub(super) fn put_checked<D, S>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, D>,
    values: &View<'_, S>,
    op: &Op<'_, D, S>,
    threads: Threads<D, S>,
) {
    kernel::put(selection, table, values, op, threads).expect("the indices were checked");
}
