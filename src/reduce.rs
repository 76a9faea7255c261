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

use core::cmp::Ordering;
use core::ops::{Add, Mul};

use ndarray::{Array, Dimension};
use num_traits::Float;

use crate::Result;
use crate::kernel::{Rule, as_u128};
use crate::order::totals::Totals;
use crate::plan::{Accumulate, Finish, Reduce, Running, Update};

/// A way to combine values of type `A` into a slot. This trait is sealed.
#[diagnostic::on_unimplemented(
    note = "`Mean` needs `.include_self()` or `.exclude_self()`; on `bool`, `Max` is `or` and `Min` is `and`"
)]
pub trait Reduction<A>: Reduce<A> + Copy {}

/// A way to keep a running total of values of type `A`, in [`accumulate`](crate::AccumulateExt::accumulate).
/// This trait is sealed.
#[diagnostic::on_unimplemented(note = "running totals are by `Sum`, `Prod`, `Min`, `Max` or `WideSum`, as they are")]
pub trait Accumulation<A>: Accumulate<A> + Copy {}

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
/// A zero that only stands for "nothing yet" would drag a mean down, so you must say whether the old value counts:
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

/// Each of these is a rule for primitives, and the same as a function for any other type.
macro_rules! folds {
    ($($name:ident for [$($bounds:tt)+] by $combine:ident;)+) => {$(
        impl<A: Clone + $($bounds)+> Reduce<A> for $name {
            fn reduce(self, update: Update<'_, '_, A>, include_self: bool) -> Result<()> {
                update.fold(Rule::$name, include_self, $combine)
            }
        }

        impl<A: Clone + $($bounds)+> Accumulate<A> for $name {
            fn accumulate<D: Dimension>(self, running: Running<'_, A>) -> Result<Array<A, D>> {
                running.by_rule(Rule::$name, $combine)
            }
        }
    )+};
}

folds! {
    Sum for [Add<Output = A>] by add;
    Prod for [Mul<Output = A>] by multiply;
    Min for [PartialOrd] by keep_least;
    Max for [PartialOrd] by keep_greatest;
}

fn add<A: Clone + Add<Output = A>>(slot: &mut A, value: &A) {
    match as_u128(slot, value) {
        Some((slot, value)) => *slot = slot.wrapping_add(value),
        None => *slot = slot.clone() + value.clone(),
    }
}

fn multiply<A: Clone + Mul<Output = A>>(slot: &mut A, value: &A) {
    match as_u128(slot, value) {
        Some((slot, value)) => *slot = slot.wrapping_mul(value),
        None => *slot = slot.clone() * value.clone(),
    }
}

fn keep_least<A: Clone + PartialOrd>(slot: &mut A, value: &A) {
    replace_if(Ordering::Less, slot, value);
}

fn keep_greatest<A: Clone + PartialOrd>(slot: &mut A, value: &A) {
    replace_if(Ordering::Greater, slot, value);
}

#[allow(clippy::eq_op, reason = "only NaN differs from itself")]
fn replace_if<A: Clone + PartialOrd>(better: Ordering, slot: &mut A, value: &A) {
    if value.partial_cmp(slot).map_or_else(|| value != value, |ordering| ordering == better) {
        slot.clone_from(value);
    }
}

impl<A: Float> Reduce<A> for WideSum {
    fn reduce(self, update: Update<'_, '_, A>, include_self: bool) -> Result<()> {
        update.sum_widely(include_self, Finish::Sum)
    }
}

impl<A: Float> Accumulate<A> for WideSum {
    fn accumulate<D: Dimension>(self, running: Running<'_, A>) -> Result<Array<A, D>> {
        match Totals::wide::<A>() {
            Some(totals) => running.fold(Some(totals), add),
            None => running.by_rule(Rule::Sum, add),
        }
    }
}

impl<A: Float> Reduce<A> for Average {
    fn reduce(self, update: Update<'_, '_, A>, include_self: bool) -> Result<()> {
        update.sum_widely(include_self, Finish::Mean)
    }
}

impl<A, R: Reduce<A>> Reduce<A> for WithSelf<R> {
    fn reduce(self, update: Update<'_, '_, A>, _: bool) -> Result<()> {
        self.reduction.reduce(update, self.included)
    }
}
