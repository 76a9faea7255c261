//! Values, masks and index lists, in whatever container they come.

use alloc::vec::Vec;

use ndarray::{ArrayBase, ArrayRef, Data, Dimension, Ix0, Ix1};

use super::element::Scalar;
use crate::strided::Input;

pub trait Viewable<A> {
    #[doc(hidden)]
    fn as_operand(&self) -> Input<'_, A>;
}

/// Elements of type `A` that an operator reads where they lie: an array, a view, a slice, a `Vec` or a bare
/// [`Scalar`]. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no array, list or scalar of `{A}`",
    note = "pass an array, a view, a slice, a `Vec`, `[a, b, c]` or a scalar, with at most one `&`",
    note = "for a range, use `ix![]` with `index_get` or `index_put`, or collect it: `Vec::from_iter(0..n)`",
    note = "element types are never promoted: convert with `cast`"
)]
pub trait Operand<A>: Viewable<A> {
    /// Its static rank.
    type Dim: Dimension;
}

macro_rules! operands {
    ($([$($generics:tt)*] $type:ty => $dim:ty, $view:path;)+) => {$(
        impl<$($generics)*> Viewable<A> for $type {
            #[inline(always)]
            fn as_operand(&self) -> Input<'_, A> {
                $view(self)
            }
        }

        impl<$($generics)*> Operand<A> for $type {
            type Dim = $dim;
        }
    )+};
}

operands! {
    [A: Scalar] A => Ix0, Input::of_scalar;
    [A] &[A] => Ix1, Input::of_slice;
    [A] Vec<A> => Ix1, Input::of_slice;
    [A] &Vec<A> => Ix1, Input::of_slice;
    [A, const N: usize] [A; N] => Ix1, Input::of_array;
    [A, const N: usize] &[A; N] => Ix1, Input::of_array;
    [A, D: Dimension] &ArrayRef<A, D> => D, Input::of;
    [A, S: Data<Elem = A>, D: Dimension] ArrayBase<S, D, A> => D, Input::of;
    [A, S: Data<Elem = A>, D: Dimension] &ArrayBase<S, D, A> => D, Input::of;
}
