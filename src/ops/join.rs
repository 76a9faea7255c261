//! Joining lists of arrays.

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::{New, join};
use crate::{AxisArg, CastPart, PadAt, Part, Primitive, Result};

/// Joins a slice, array or `Vec` of arrays, views or references.
pub trait JoinExt<P: Part<A, D>, A, D: Dimension>: Receiver<[P]> {
    /// Joins the parts along an axis that they have.
    ///
    /// NumPy: `np.concatenate(parts, axis)`. PyTorch: `torch.cat(parts, axis)`.
    ///
    /// As in PyTorch, a part of shape `[0]` is skipped, and if all are, the result has that shape whatever the axis.
    ///
    /// # Errors
    /// [`NoParts`](crate::Error::NoParts). [`AxisOutOfRange`](crate::Error::AxisOutOfRange).
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) if parts differ on another axis.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let (a, b) = (array![[1, 2], [3, 4]], array![[5], [6]]);
    /// assert_eq!([&a, &b].cat(1)?, array![[1, 2, 5], [3, 4, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("concatenate", "concat"))]
    #[inline]
    fn cat(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        join::cat(self.this(), axis.exact(), New::array(), Threads::ONE)
    }

    /// [`cat`](Self::cat) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cat(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        join::cat(self.this(), axis.exact(), New::array(), Threads::pool())
    }

    /// [`cat`](Self::cat) into `out`.
    ///
    /// # Errors
    /// As for [`cat`](Self::cat), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the result's
    /// shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(3);
    /// [array![1], array![2, 3]].cat_into(0, &mut out)?;
    /// assert_eq!(out, array![1, 2, 3]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn cat_into(&self, axis: impl AxisArg, out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone,
    {
        join::cat(self.this(), axis.exact(), out, Threads::ONE)
    }

    /// [`cat_into`](Self::cat_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cat_into(&self, axis: impl AxisArg, out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        join::cat(self.this(), axis.exact(), out, Threads::pool())
    }

    /// Joins parts of one shape along a new axis, which `axis` numbers in the result.
    ///
    /// NumPy: `np.stack(parts, axis)`. PyTorch: `torch.stack(parts, axis)`.
    ///
    /// # Errors
    /// [`NoParts`](crate::Error::NoParts). [`AxisOutOfRange`](crate::Error::AxisOutOfRange).
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) if the shapes differ. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let (x, y) = (array![1, 2, 3], array![4, 5, 6]);
    /// assert_eq!([&x, &y].stack(-1)?, array![[1, 4], [2, 5], [3, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn stack(&self, axis: impl AxisArg) -> Result<Array<A, D::Larger>>
    where
        A: Clone,
    {
        join::stack(self.this(), axis.exact(), New::array(), Threads::ONE)
    }

    /// [`stack`](Self::stack) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_stack(&self, axis: impl AxisArg) -> Result<Array<A, D::Larger>>
    where
        A: Clone + Send + Sync,
    {
        join::stack(self.this(), axis.exact(), New::array(), Threads::pool())
    }

    /// [`stack`](Self::stack) into `out`.
    ///
    /// # Errors
    /// As for [`stack`](Self::stack), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the result's
    /// shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut batch = Array2::zeros((2, 2));
    /// [array![1, 2], array![3, 4]].stack_into(0, &mut batch)?;
    /// assert_eq!(batch, array![[1, 2], [3, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn stack_into(&self, axis: impl AxisArg, out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone,
    {
        join::stack(self.this(), axis.exact(), out, Threads::ONE)
    }

    /// [`stack_into`](Self::stack_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_stack_into(&self, axis: impl AxisArg, out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        join::stack(self.this(), axis.exact(), out, Threads::pool())
    }

    /// Pads every axis of each part to the longest, and stacks the parts on a new first axis.
    ///
    /// NumPy: `np.stack([np.pad(part, ...) for part in parts])`. PyTorch: `pad_sequence(parts, batch_first=True)`,
    /// if the parts differ only on their first axis.
    ///
    /// # Errors
    /// [`NoParts`](crate::Error::NoParts). [`ShapeMismatch`](crate::Error::ShapeMismatch) if the ranks differ.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let sentences = [array![7], array![1, 2, 3]];
    /// assert_eq!(sentences.stack_padded(PadAt::End, 0)?, array![[7, 0, 0], [1, 2, 3]]);
    /// assert_eq!(sentences.stack_padded(PadAt::Start, 0)?, array![[0, 0, 7], [1, 2, 3]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("pad_sequence", "collate"))]
    #[inline]
    fn stack_padded(&self, at: PadAt, fill: A) -> Result<Array<A, D::Larger>>
    where
        A: Clone,
    {
        join::stack_padded(self.this(), at, &fill, Threads::ONE)
    }

    /// [`stack_padded`](Self::stack_padded) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_stack_padded(&self, at: PadAt, fill: A) -> Result<Array<A, D::Larger>>
    where
        A: Clone + Send + Sync,
    {
        join::stack_padded(self.this(), at, &fill, Threads::pool())
    }
}

impl<P: Part<A, D>, A, D: Dimension> JoinExt<P, A, D> for [P] {}

/// Joins parts of mixed element types along an axis, converting them as [`cast`](crate::CastExt::cast) does.
///
/// NumPy: `np.concatenate(parts, axis, dtype=B, casting="unsafe")`.
/// PyTorch: `torch.cat([x.to(B) for x in parts], axis)`.
///
/// # Errors
/// As for [`cat`](JoinExt::cat).
///
/// # Examples
/// ```
/// # use ndarray::prelude::*;
/// # use ndarray_ops::prelude::*;
/// let (ages, flags) = (array![[31_u8], [45]], array![[true], [false]]);
/// let features: Array2<f32> = ndarray_ops::cat_cast(&[&ages, &flags], 1)?;
/// assert_eq!(features, array![[31.0, 1.0], [45.0, 0.0]]);
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
pub fn cat_cast<B: Primitive, D: Dimension>(parts: &[&dyn CastPart<B, D>], axis: impl AxisArg) -> Result<Array<B, D>> {
    join::cat_cast(parts, axis.exact(), New::array(), Threads::ONE)
}

/// [`cat_cast`] on the current rayon pool, with the same bits.
#[cfg(feature = "rayon")]
pub fn par_cat_cast<B: Primitive, D: Dimension>(
    parts: &[&dyn CastPart<B, D>],
    axis: impl AxisArg,
) -> Result<Array<B, D>> {
    join::cat_cast(parts, axis.exact(), New::array(), Threads::pool())
}

/// [`cat_cast`] into `out`.
///
/// # Errors
/// As for [`cat`](JoinExt::cat), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the result's
/// shape.
///
/// # Examples
/// ```
/// # use ndarray::prelude::*;
/// # use ndarray_ops::prelude::*;
/// let mut out = Array1::<f64>::zeros(2);
/// ndarray_ops::cat_cast_into(&[&array![1_i8], &array![0.5_f32]], 0, &mut out)?;
/// assert_eq!(out, array![1.0, 0.5]);
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
pub fn cat_cast_into<B: Primitive, D: Dimension>(
    parts: &[&dyn CastPart<B, D>],
    axis: impl AxisArg,
    out: &mut ArrayRef<B, impl Dimension>,
) -> Result<()> {
    join::cat_cast(parts, axis.exact(), out, Threads::ONE)
}

/// [`cat_cast_into`] on the current rayon pool, with the same bits.
#[cfg(feature = "rayon")]
pub fn par_cat_cast_into<B: Primitive, D: Dimension>(
    parts: &[&dyn CastPart<B, D>],
    axis: impl AxisArg,
    out: &mut ArrayRef<B, impl Dimension>,
) -> Result<()> {
    join::cat_cast(parts, axis.exact(), out, Threads::pool())
}
