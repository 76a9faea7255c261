//! The arrays in an [`Indexer`](crate::Indexer). One that came by reference lends its shape, and a view gives a copy.

use core::fmt;

use crate::drive::{IntegerInput, Integers};
use crate::strided::{Input, View};

#[derive(Clone)]
enum Held<B, O> {
    Borrowed(B),
    Owned(O),
}

#[derive(Clone)]
pub struct IndexArray<'a>(Held<IntegerInput<'a>, Integers<'a>>);

#[derive(Clone)]
pub struct MaskArray<'a>(Held<Input<'a, bool>, View<'a, bool>>);

impl<'a> IndexArray<'a> {
    #[inline(always)]
    pub(super) fn borrowed<I>(input: Input<'a, I>) -> Self {
        Self(Held::Borrowed(IntegerInput::of(input)))
    }

    pub(super) fn owned<I>(view: View<'a, I>) -> Self {
        Self(Held::Owned(Integers::of(view)))
    }

    #[inline(always)]
    pub(crate) fn input(&self) -> Option<&IntegerInput<'a>> {
        if let Held::Borrowed(input) = &self.0 { Some(input) } else { None }
    }

    pub(crate) fn view(&self) -> Integers<'a> {
        match &self.0 {
            Held::Borrowed(input) => input.view(),
            Held::Owned(view) => view.clone(),
        }
    }
}

impl<'a> MaskArray<'a> {
    #[inline(always)]
    pub(super) fn borrowed(input: Input<'a, bool>) -> Self {
        Self(Held::Borrowed(input))
    }

    pub(super) fn owned(view: View<'a, bool>) -> Self {
        Self(Held::Owned(view))
    }

    #[inline(always)]
    pub(crate) fn input(&self) -> Option<&Input<'a, bool>> {
        if let Held::Borrowed(input) = &self.0 { Some(input) } else { None }
    }

    pub(crate) fn view(&self) -> View<'a, bool> {
        match &self.0 {
            Held::Borrowed(input) => View::of(*input),
            Held::Owned(view) => view.clone(),
        }
    }
}

impl fmt::Debug for IndexArray<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Indices").field("shape", &self.view().layout().shape()).finish_non_exhaustive()
    }
}

impl fmt::Debug for MaskArray<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flags").field("shape", &self.view().shape()).finish_non_exhaustive()
    }
}
