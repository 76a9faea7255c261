//! Converting the element type.

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::{self, New};
use crate::strided::Input;
use crate::{Primitive, Result};

/// Converts between [`Primitive`] element types.
pub trait CastExt<A: Primitive, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Converts each element as Rust's `as` does.
    ///
    /// NumPy: `a.astype(B)`. PyTorch: `a.to(B)`.
    ///
    /// Integers wrap. Floats saturate into integers, with NaN as 0. Anything but zero is `true`. Rounding is to nearest
    /// even, and happens once, for `f16` and `bf16` too.
    ///
    /// On x86-64, NumPy and PyTorch wrap floats too: `[-1.5, 300.0]` as `u8` is `[255, 44]` there and `[0, 255]` here.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![-1.5, 2.9, 300.0, f32::NAN].cast::<u8>()?, array![0, 2, 255, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("astype"))]
    #[inline]
    fn cast<B: Primitive>(&self) -> Result<Array<B, D>> {
        plan::cast(Input::of(self.this()), New::array(), Threads::ONE)
    }

    /// [`cast`](Self::cast) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cast<B: Primitive>(&self) -> Result<Array<B, D>> {
        plan::cast(Input::of(self.this()), New::array(), Threads::pool())
    }

    /// [`cast`](Self::cast) into `out`.
    ///
    /// # Errors
    /// As for [`cast`](Self::cast), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the result's
    /// shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::<f32>::zeros(2);
    /// array![true, false].cast_into(&mut out)?;
    /// assert_eq!(out, array![1.0, 0.0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn cast_into<B: Primitive>(&self, out: &mut ArrayRef<B, impl Dimension>) -> Result<()> {
        plan::cast(Input::of(self.this()), out, Threads::ONE)
    }

    /// [`cast_into`](Self::cast_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cast_into<B: Primitive>(&self, out: &mut ArrayRef<B, impl Dimension>) -> Result<()> {
        plan::cast(Input::of(self.this()), out, Threads::pool())
    }
}

impl<A: Primitive, D: Dimension> CastExt<A, D> for ArrayRef<A, D> {}
