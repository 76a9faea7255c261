//! The kinds of number that arguments are made of.

use half::{bf16, f16};
use ndarray::Axis;
use num_complex::Complex;

use crate::kernel::convert::Convert;

pub trait Whole: Copy {
    /// Wide enough for every value, so that none is narrowed before it is checked.
    #[doc(hidden)]
    fn exact(self) -> i128;
}

/// A primitive integer of up to 64 bits, as an index or a count. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no primitive integer",
    note = "indices, counts and labels are integers of up to 64 bits: convert an array of floats with `cast`",
    note = "in `ix![]`, an array or a list needs exactly one `&`, as in `ix![&rows, &[0, 2]]`"
)]
pub trait Integer: Whole + Scalar + Send + Sync {}

/// An axis: `Axis(1)`, `1`, or `-1` to count from the last. This trait is sealed.
pub trait AxisArg: Whole {}

/// An element type that [`cast`](crate::CastExt::cast) converts: `bool`, an [`Integer`], or a float of 16 to 64 bits.
/// This trait is sealed.
pub trait Primitive: Convert + Scalar {}

/// An element type whose values can stand bare where an [`Operand`](crate::Operand) is expected.
///
/// Implement it for your own types, or pass their values as `ndarray::aview0(&value)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no array, list or scalar that this argument can be",
    note = "for a range, use `ix![]` with `index_get` or `index_put`, or collect it: `Vec::from_iter(0..n)`",
    note = "for a reference to a reference, drop one `&`",
    note = "for a value of your own type, implement `Scalar` or pass `ndarray::aview0(&value)`"
)]
pub trait Scalar {}

macro_rules! mark {
    ($trait:ident: $($type:ty),+) => { $(impl $trait for $type {})+ };
}

macro_rules! integers {
    ($($type:ty),+) => {
        $(impl Whole for $type {
            #[inline]
            fn exact(self) -> i128 {
                self as i128
            }
        })+
        mark!(Integer: $($type),+);
        mark!(Primitive: $($type),+);
        mark!(Scalar: $($type),+);
    };
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);
mark!(Primitive: bool, f16, bf16, f32, f64);
mark!(Scalar: bool, char, i128, u128, f16, bf16, f32, f64);
impl<T> Scalar for Complex<T> {}

impl Whole for Axis {
    #[inline]
    fn exact(self) -> i128 {
        self.0.exact()
    }
}

impl AxisArg for Axis {}
impl<I: Integer> AxisArg for I {}
