//! The items of an advanced index, and the macro that spells one.

use alloc::vec::Vec;
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use ndarray::{ArrayBase, ArrayRef, ArrayView, Data, Dimension, NewAxis, Slice};

use super::element::{Integer, Whole};
use super::held::{IndexArray, MaskArray};
use crate::strided::{Input, View};

/// Spells an advanced index, as NumPy does between square brackets.
///
/// | Item | NumPy | Selects |
/// | --- | --- | --- |
/// | `2`, `-1` | `2`, `-1` | one position, and drops the axis |
/// | `..`, `1..`, `..=3`, `..;2` | `:`, `1:`, `:4`, `::2` | a range, as in [`s!`](ndarray::s) |
/// | `1..5;-1` | `4:0:-1` | the same range from its far end |
/// | `NewAxis` | `None` | a new axis of length 1 |
/// | `...` | `...` | all the axes that the other items leave |
/// | `&[0, -1]`, `&indices` | `[0, -1]`, `indices` | the positions in an integer array of any rank |
/// | `&mask` | `mask` | where a `bool` array is true, on as many axes as it has |
///
/// Index arrays broadcast together, and a mask counts as the list of its true positions. Their common axes replace
/// the indexed ones if those are adjacent, and go first if not. An integer beside an index array counts as one, as in
/// NumPy and unlike in PyTorch.
///
/// ```text
/// a: (A, B, C, D)   i, j: (n,)
/// ix![.., &i, &j]      (A, n, D)
/// ix![.., &i, .., &j]  (n, A, C)
/// ix![0, .., &j]       (n, B, D)
/// ```
///
/// The result is a `&[Indexer; N]`. To build an index at run time, collect [`Indexer`]s in a `Vec`.
///
/// ```
/// use ndarray::prelude::*;
/// use ndarray_ops::prelude::*;
///
/// let a = array![[0, 1, 2], [3, 4, 5]];
/// assert_eq!(a.index_get(ix![..;-1, &[2, 0]])?, array![[5, 3], [2, 0]].into_dyn());
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
#[macro_export]
macro_rules! ix {
    (@items [$($done:expr),*]) => {
        // `1..-1` is a range that ends before the last element.
        &[$(#[allow(clippy::reversed_empty_ranges)] $crate::Indexer::from($done)),*]
    };
    (@items [$($done:expr),*] ... $(, $($rest:tt)*)?) => {
        $crate::ix!(@items [$($done,)* $crate::Indexer::Ellipsis] $($($rest)*)?)
    };
    (@items [$($done:expr),*] $range:expr; $step:expr $(, $($rest:tt)*)?) => {
        $crate::ix!(@items [$($done,)* $crate::Indexer::stepped($range, $step)] $($($rest)*)?)
    };
    (@items [$($done:expr),*] $item:expr $(, $($rest:tt)*)?) => {
        $crate::ix!(@items [$($done,)* $item] $($($rest)*)?)
    };
    (@items $($rest:tt)*) => {
        compile_error!("expected an integer, a range, `range;step`, `NewAxis`, `...`, an index array or a mask")
    };
    ($($items:tt)*) => {
        $crate::ix!(@items [] $($items)*)
    };
}

/// One item of an advanced index. [`ix!`](crate::ix) lists them, and `Indexer::from` takes the same things.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Indexer<'a> {
    /// All the axes that the other items leave.
    Ellipsis,
    /// A new axis of length 1.
    NewAxis,
    /// One position.
    #[non_exhaustive]
    Position(#[doc(hidden)] i128),
    /// A range with a step.
    #[non_exhaustive]
    Range(#[doc(hidden)] Span),
    /// An array of positions.
    #[non_exhaustive]
    Array(#[doc(hidden)] IndexArray<'a>),
    /// A mask over one or more axes.
    #[non_exhaustive]
    Mask(#[doc(hidden)] MaskArray<'a>),
}

impl Indexer<'_> {
    /// `range;step`: every `step`th position of a range or [`Slice`], from its far end if `step` is negative.
    pub fn stepped(range: impl Into<Span>, step: impl Integer) -> Self {
        let span = range.into();
        Self::Range(Span { step: span.step.saturating_mul(step.exact()), ..span })
    }
}

/// [`Slice`] with bounds that are not narrowed to `isize`, where `usize::MAX` would mean -1.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(crate) start: i128,
    pub(crate) end: Option<i128>,
    pub(crate) step: i128,
}

/// The exclusive end after `last`. After -1 there is no number for it.
fn after(last: impl Integer) -> Option<i128> {
    Some(last.exact() + 1).filter(|&end| end != 0)
}

macro_rules! ranges {
    ($([$($generics:tt)*] |$range:ident: $type:ty| $start:expr, $end:expr, $step:expr;)+) => {$(
        impl<$($generics)*> From<$type> for Span {
            #[inline]
            fn from($range: $type) -> Self {
                Self { start: $start, end: $end, step: $step }
            }
        }

        impl<$($generics)*> From<$type> for Indexer<'_> {
            #[inline]
            fn from(range: $type) -> Self {
                Self::Range(range.into())
            }
        }
    )+};
}

ranges! {
    [] |_all: RangeFull| 0, None, 1;
    [] |slice: Slice| slice.start.exact(), slice.end.map(Whole::exact), slice.step.exact();
    [I: Integer] |range: Range<I>| range.start.exact(), Some(range.end.exact()), 1;
    [I: Integer] |range: RangeFrom<I>| range.start.exact(), None, 1;
    [I: Integer] |range: RangeTo<I>| 0, Some(range.end.exact()), 1;
    [I: Integer] |range: RangeInclusive<I>| range.start().exact(), after(*range.end()), 1;
    [I: Integer] |range: RangeToInclusive<I>| 0, after(range.end), 1;
}

impl<I: Integer> From<I> for Indexer<'_> {
    fn from(position: I) -> Self {
        Self::Position(position.exact())
    }
}

impl From<NewAxis> for Indexer<'_> {
    fn from(_: NewAxis) -> Self {
        Self::NewAxis
    }
}

pub trait Indexing: Sized {
    #[doc(hidden)]
    fn borrowed(input: Input<'_, Self>) -> Indexer<'_>;
    #[doc(hidden)]
    fn owned(view: View<'_, Self>) -> Indexer<'_>;
}

/// An element of an array in [`ix!`](crate::ix): an [`Integer`], or `bool` for a mask. This trait is sealed.
pub trait IndexElement: Indexing {}

impl IndexElement for bool {}
impl<I: Integer> IndexElement for I {}

impl Indexing for bool {
    #[inline(always)]
    fn borrowed(input: Input<'_, Self>) -> Indexer<'_> {
        Indexer::Mask(MaskArray::borrowed(input))
    }

    fn owned(view: View<'_, Self>) -> Indexer<'_> {
        Indexer::Mask(MaskArray::owned(view))
    }
}

impl<I: Integer> Indexing for I {
    #[inline(always)]
    fn borrowed(input: Input<'_, Self>) -> Indexer<'_> {
        Indexer::Array(IndexArray::borrowed(input))
    }

    fn owned(view: View<'_, Self>) -> Indexer<'_> {
        Indexer::Array(IndexArray::owned(view))
    }
}

macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty => $input:path;)+) => {$(
        impl<'a, T: IndexElement, $($generics)*> From<$type> for Indexer<'a> {
            #[inline(always)]
            fn from(array: $type) -> Self {
                T::borrowed($input(array))
            }
        }
    )+};
}

arrays! {
    [] &'a [T] => Input::of_slice;
    [] &'a Vec<T> => Input::of_slice;
    [const N: usize] &'a [T; N] => Input::of_array;
    [D: Dimension] &'a ArrayRef<T, D> => Input::of;
    [S: Data<Elem = T>, D: Dimension] &'a ArrayBase<S, D, T> => Input::of;
}

impl<'a, T: IndexElement, D: Dimension> From<ArrayView<'a, T, D>> for Indexer<'a> {
    /// The view holds its own shape, which must be copied unless it is that of a slice.
    #[inline]
    fn from(view: ArrayView<'a, T, D>) -> Self {
        match view.to_slice() {
            Some(list) if view.ndim() == 1 => T::borrowed(Input::of_slice(list)),
            _ => T::owned(View::of_view(view)),
        }
    }
}
