//! Writes values into a selection, by assignment or by a reduction.

use ndarray::{ArrayRef, Dimension};

use super::shape;
use super::take::{check, explain};
use crate::drive::select::{self, Selection};
use crate::drive::{Method, Mover, SegmentMethod, Threads, elementwise};
use crate::strided::{Input, Slots, View};
use crate::{Error, Result};

/// How values meet the slots that an index gives them.
pub trait Write<A>: Copy {
    #[doc(hidden)]
    fn method(self) -> Method<A>;
    /// Callers of a reduction need not say that their type is `Clone`.
    #[doc(hidden)]
    fn mover(self) -> Mover<A>;
}

/// The other ways in which a reduction is used.
pub trait Reduce<A>: Write<A> {
    #[doc(hidden)]
    fn method_without_self(self) -> Method<A>;
    #[doc(hidden)]
    fn segment_method(self) -> SegmentMethod<A>;
}

/// The last value wins.
#[derive(Clone, Copy)]
pub(crate) struct Assign;

impl<A: Clone> Write<A> for Assign {
    #[inline(always)]
    fn method(self) -> Method<A> {
        Method::assigning()
    }

    fn mover(self) -> Mover<A> {
        Mover::cloning()
    }
}

/// The array that a write ends up in.
pub(crate) struct Target<'a, A> {
    slots: Slots<'a, A>,
    /// What it is to be an updated copy of, unless it is updated in place.
    original: Option<Input<'a, A>>,
}

impl<'a, A> Target<'a, A> {
    #[inline(always)]
    pub fn in_place(array: &'a mut ArrayRef<A, impl Dimension>) -> Self {
        Self::of(Slots::of(array))
    }

    #[inline(always)]
    pub(super) fn of(slots: Slots<'a, A>) -> Self {
        Self { slots, original: None }
    }

    pub fn copy_of(array: &'a ArrayRef<A, impl Dimension>, out: &'a mut ArrayRef<A, impl Dimension>) -> Result<Self> {
        shape::same("output", out.shape(), array.shape())?;
        shape::visitable(array.shape())?;
        Ok(Self { slots: Slots::of(out), original: Some(Input::of(array)) })
    }

    #[inline(always)]
    pub(super) fn axes(&self) -> crate::strided::Axes<'a> {
        *self.slots.axes()
    }

    #[inline(always)]
    pub(super) fn shape(&self) -> &[usize] {
        self.slots.shape()
    }

    #[inline(always)]
    pub(super) fn in_place_slots(&mut self) -> Option<Slots<'_, A>> {
        self.original.is_none().then(|| self.slots.reborrow())
    }

    /// The slots, once they hold what is to be updated.
    #[inline(always)]
    pub(super) fn begin(mut self, mover: Mover<A>, threads: Threads<A>) -> Slots<'a, A> {
        if let Some(original) = self.original {
            elementwise::copy_view(self.slots.reborrow(), &View::of(original), mover, threads);
        }
        self.slots
    }

    /// `values` has the shape of the selection.
    pub(super) fn update(
        mut self,
        selection: &Selection<'_>,
        values: &View<'_, A>,
        how: impl Write<A>,
        threads: Threads<A>,
    ) -> Result<()> {
        let axes = self.axes();
        match how.method() {
            Method::Direct(method) => {
                let unchecked = self
                    .in_place_slots()
                    .and_then(|table| select::put_or_restore(selection, table, values, &method, threads));
                if let Some(outcome) = unchecked {
                    return outcome.map_err(|bad| explain(bad, selection, axes.shape()));
                }
                check(selection, axes.shape(), threads.workers())?;
                select::put(selection, self.begin(how.mover(), threads), values, &method, threads)
                    .expect("the indices were checked");
                Ok(())
            }
            Method::Totals(method) => {
                check(selection, axes.shape(), threads.workers())?;
                let original = self.original.map(View::of);
                let original = original.as_ref().map(|original| (original, how.mover()));
                select::put_totals(selection, self.slots, original, values, &method, threads)
                    .map_err(|_| Error::too_large(axes.shape()))
            }
        }
    }
}
