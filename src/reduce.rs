//! How values combine when they are written to a slot.
//!
//! A slot meets its values in index order, at any thread count. Its old value comes first, unless you call
//! `exclude_self`, which is PyTorch's `include_self=False`. Slots that no index hits are never touched.
//!
//! ```
//! use ndarray::prelude::*;
//! use ndarray_ops::prelude::*;
//! use ndarray_ops::reduce::{Mean, Min};
//!
//! let (group, x) = ([0, 0, 2], array![4.0, 6.0, 8.0]);
//! let (mut least, mut mean) = (array![5.0, 5.0, 5.0], array![5.0, 5.0, 5.0]);
//! least.index_reduce(0, &group, &x, Min)?;
//! mean.index_reduce(0, &group, &x, Mean.exclude_self())?;
//! assert_eq!(least, array![4.0, 5.0, 5.0]);
//! assert_eq!(mean, array![5.0, 5.0, 8.0]);
//! # Ok::<(), ndarray_ops::Error>(())
//! ```
//!
//! [`Mean`], [`WideSum`] and a [`Sum`] of 16-bit floats take scratch memory in proportion to the smaller of the updates
//! and the destination. So does `exclude_self` on elements that are not primitives.

use core::ops::{Add, Mul};

use num_traits::{Float, One, Zero};

use crate::drive::{Method, Mover, Scanner, SegmentMethod};
use crate::kernel::fold::{self, Adding, Choosing, Multiplying};
use crate::plan::accumulate::Accumulate;
use crate::plan::groups::Segment;
use crate::plan::{Reduce, Write};
use crate::primitive::is;

/// A way to combine values of type `A` into a slot. This trait is sealed.
#[diagnostic::on_unimplemented(
    note = "`Mean` needs `.include_self()` or `.exclude_self()`; on `bool`, `Max` is `or` and `Min` is `and`"
)]
pub trait Reduction<A>: Reduce<A> + Copy {}

/// A way to keep a running total of values of type `A`, in [`accumulate`](crate::AccumulateExt::accumulate).
/// This trait is sealed.
#[diagnostic::on_unimplemented(note = "running totals are by `Sum`, `Prod`, `Min`, `Max` or `WideSum`, as they are")]
pub trait Accumulation<A>: Accumulate<A> + Copy {}

/// A way to reduce a group of values of type `A` to one, in [`segment_reduce`](crate::SegmentExt::segment_reduce).
/// This trait is sealed.
#[diagnostic::on_unimplemented(
    note = "groups are reduced by `Sum`, `Prod`, `Min`, `Max`, `WideSum` or `Mean`, as they are"
)]
pub trait SegmentReduction<A>: Segment<A> {}

/// What [`cumsum`](crate::AccumulateExt::cumsum) adds: every type that is `Clone + Add<Output = Self>`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no running sum of its own type",
    note = "to count `bool`, use `cumsum_cast::<usize>`"
)]
pub trait Summable: Clone + Add<Output = Self> {}

#[diagnostic::do_not_recommend]
impl<A: Clone + Add<Output = A>> Summable for A {}

/// Adds in index order. `f16` and `bf16` add in `f64` and round once, and other floats add in themselves.
///
/// Primitive integers wrap in your array, as in `np.add.at`. In a new array, a total that does not fit is an error.
#[derive(Clone, Copy, Debug)]
pub struct Sum;

/// Multiplies, rounding after each step. Only a running product of `f16` or `bf16` is kept in `f64`.
///
/// Primitive integers wrap in your array. In a new array, a product that does not fit is an error.
#[derive(Clone, Copy, Debug)]
pub struct Prod;

/// Keeps the least. NaN wins, and a tie keeps the slot. On `bool` it is `and`.
///
/// On a tie of -0.0 and 0.0, `np.minimum.at` takes the value instead, on x86-64 and except in `float16`.
#[derive(Clone, Copy, Debug)]
pub struct Min;

/// Keeps the greatest. NaN wins, and a tie keeps the slot. On `bool` it is `or`.
///
/// On a tie of -0.0 and 0.0, `np.maximum.at` takes the value instead, on x86-64 and except in `float16`.
#[derive(Clone, Copy, Debug)]
pub struct Max;

/// [`Sum`] that adds `f32` in `f64` too, and rounds once at the end.
#[derive(Clone, Copy, Debug)]
pub struct WideSum;

/// Divides the [`WideSum`] by the number of its terms in the wider type, and then rounds to the element's.
/// That is two roundings, so the result can be one step from the nearest value.
///
/// A zero that only stands for "nothing yet" would drag a mean down, so a write must say whether the old value counts:
///
/// ```compile_fail,E0277
/// # use ndarray_ops::prelude::*;
/// ndarray::array![0.0].index_reduce(0, &[0], 1.0, reduce::Mean);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mean;

/// A reduction, and whether a slot that is hit counts its old value.
#[derive(Clone, Copy, Debug)]
pub struct WithSelf<R> {
    reduction: R,
    included: bool,
}

/// The reduction inside the [`WithSelf`] that [`Mean`] gives.
#[derive(Clone, Copy, Debug)]
pub struct Average(());

macro_rules! choices {
    ($($name:ident => $inner:ident($value:expr)),+) => {$(
        impl $name {
            /// A slot that is hit counts its old value as the first term.
            pub const fn include_self(self) -> WithSelf<$inner> {
                WithSelf { reduction: $value, included: true }
            }

            /// A slot that is hit forgets its old value.
            pub const fn exclude_self(self) -> WithSelf<$inner> {
                WithSelf { reduction: $value, included: false }
            }
        }
    )+};
}

choices!(Sum => Sum(Sum), Prod => Prod(Prod), Min => Min(Min), Max => Max(Max));
choices!(WideSum => WideSum(WideSum), Mean => Average(Average(())));

impl<A: Clone + Add<Output = A>> Reduction<A> for Sum {}
impl<A: Clone + Mul<Output = A>> Reduction<A> for Prod {}
impl<A: Clone + PartialOrd> Reduction<A> for Min {}
impl<A: Clone + PartialOrd> Reduction<A> for Max {}
impl<A: Float> Reduction<A> for WideSum {}
impl<A: Float> Reduction<A> for Average {}
impl<A, R: Reduction<A>> Reduction<A> for WithSelf<R> {}

impl<A: Clone + Add<Output = A>> Accumulation<A> for Sum {}
impl<A: Clone + Mul<Output = A>> Accumulation<A> for Prod {}
impl<A: Clone + PartialOrd> Accumulation<A> for Min {}
impl<A: Clone + PartialOrd> Accumulation<A> for Max {}
impl<A: Float> Accumulation<A> for WideSum {}

macro_rules! folds {
    ($($name:ident for [$($bounds:tt)+] by $fold:ty;)+) => {$(
        impl<A: Clone + $($bounds)+> Write<A> for $name {
            #[inline(always)]
            fn method(self) -> Method<A> {
                Method::folding::<$fold>()
            }

            fn mover(self) -> Mover<A> {
                Mover::cloning()
            }
        }

        impl<A: Clone + $($bounds)+> Reduce<A> for $name {
            #[inline(always)]
            fn method_without_self(self) -> Method<A> {
                Method::folding_without_self::<$fold>()
            }

            #[inline(always)]
            fn segment_method(self) -> SegmentMethod<A> {
                SegmentMethod::folding::<$fold, false>()
            }
        }

        impl<A: Clone + $($bounds)+> Accumulate<A> for $name {
            #[inline(always)]
            fn scanner(self) -> Scanner<A> {
                Scanner::folding::<$fold>()
            }
        }
    )+};
}

folds! {
    Sum for [Add<Output = A>] by Adding;
    Prod for [Mul<Output = A>] by Multiplying;
    Min for [PartialOrd] by Choosing<false>;
    Max for [PartialOrd] by Choosing<true>;
}

/// Only `f32` has a wider sum than its plain one.
impl<A: Float> Write<A> for WideSum {
    #[inline(always)]
    fn method(self) -> Method<A> {
        if is::<A, f32>() { Method::summing_widely(true, false) } else { Sum.method() }
    }

    fn mover(self) -> Mover<A> {
        Mover::cloning()
    }
}

impl<A: Float> Reduce<A> for WideSum {
    #[inline(always)]
    fn method_without_self(self) -> Method<A> {
        if is::<A, f32>() { Method::summing_widely(false, false) } else { Sum.method_without_self() }
    }

    #[inline(always)]
    fn segment_method(self) -> SegmentMethod<A> {
        SegmentMethod::summing_widely(false)
    }
}

impl<A: Float> Accumulate<A> for WideSum {
    #[inline(always)]
    fn scanner(self) -> Scanner<A> {
        Scanner::summing_widely()
    }
}

impl<A: Float> Write<A> for Average {
    #[inline(always)]
    fn method(self) -> Method<A> {
        Method::summing_widely(true, true)
    }

    fn mover(self) -> Mover<A> {
        Mover::cloning()
    }
}

impl<A: Float> Reduce<A> for Average {
    #[inline(always)]
    fn method_without_self(self) -> Method<A> {
        Method::summing_widely(false, true)
    }

    #[inline(always)]
    fn segment_method(self) -> SegmentMethod<A> {
        SegmentMethod::summing_widely(true)
    }
}

impl<A, R: Reduce<A>> Write<A> for WithSelf<R> {
    #[inline(always)]
    fn method(self) -> Method<A> {
        if self.included { self.reduction.method() } else { self.reduction.method_without_self() }
    }

    fn mover(self) -> Mover<A> {
        self.reduction.mover()
    }
}

impl<A, R: Reduce<A>> Reduce<A> for WithSelf<R> {
    fn method_without_self(self) -> Method<A> {
        self.method()
    }

    #[inline(always)]
    fn segment_method(self) -> SegmentMethod<A> {
        self.reduction.segment_method().including_self(self.included)
    }
}

macro_rules! segments {
    ($($name:ident for [$($bounds:tt)+] by $fold:ty, $method:expr, $nothing:expr;)+) => {$(
        impl<A: Clone + $($bounds)+> SegmentReduction<A> for $name {}

        impl<A: Clone + $($bounds)+> Segment<A> for $name {
            fn of_nothing(self) -> Option<A> {
                $nothing
            }

            #[inline(always)]
            fn checked_method(self) -> SegmentMethod<A> {
                $method.including_self(false)
            }

            fn step(self) -> fn(&A, &mut A) -> bool {
                fold::step::<A, $fold>
            }
        }
    )+};
}

segments! {
    Sum for [Zero] by Adding, SegmentMethod::folding::<Adding, true>(), Some(A::zero());
    Prod for [One] by Multiplying, SegmentMethod::folding::<Multiplying, true>(), Some(A::one());
    Min for [PartialOrd] by Choosing<false>, Min.segment_method(), None;
    Max for [PartialOrd] by Choosing<true>, Max.segment_method(), None;
    WideSum for [Float] by Adding, SegmentMethod::summing_widely(false), Some(A::zero());
    Mean for [Float] by Adding, SegmentMethod::summing_widely(true), None;
}
