//! Repeating, tiling, rolling and padding.

use ndarray::{Array, ArrayRef, ArrayView, DimAdd, Dimension};

use crate::args::Receiver;
use crate::drive::{IntegerInput, Threads};
use crate::plan::rearrange;
use crate::strided::Input;
use crate::{AxisArg, Integer, Operand, Pad, Result};

/// Repeats, tiles, rolls and pads.
pub trait RearrangeExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Repeats each slice of an axis, by a count of its own or by one count for all.
    ///
    /// NumPy: `np.repeat(a, counts, axis)`. PyTorch: `a.repeat_interleave(counts, axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`ShapeMismatch`](crate::Error::ShapeMismatch) unless there is
    /// one count, or a list of one for each slice. [`InvalidCount`](crate::Error::InvalidCount) for a negative one.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![1, 2, 3];
    /// assert_eq!(a.repeat_interleave(0, &[2, 0, 1])?, array![1, 1, 3]);
    /// assert_eq!(a.repeat_interleave(0, 2)?, array![1, 1, 2, 2, 3, 3]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("repeat"))]
    #[inline]
    fn repeat_interleave<I: Integer>(&self, axis: impl AxisArg, counts: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        rearrange::repeat_interleave(Input::of(self.this()), axis.exact(), counts.as_operand(), Threads::ONE)
    }

    /// [`repeat_interleave`](Self::repeat_interleave) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_repeat_interleave<I: Integer>(&self, axis: impl AxisArg, counts: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        rearrange::repeat_interleave(Input::of(self.this()), axis.exact(), counts.as_operand(), Threads::pool())
    }

    /// Repeats the whole array along each axis.
    ///
    /// NumPy: `np.tile(a, times)`. PyTorch: `a.repeat(times)`. Both also take a number of counts other than the rank.
    ///
    /// # Errors
    /// [`CountMismatch`](crate::Error::CountMismatch) unless there is one entry for each axis.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 2]].tile(&[2, 2])?, array![[1, 2, 1, 2], [1, 2, 1, 2]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("repeat"))]
    #[inline]
    fn tile(&self, times: &[usize]) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        rearrange::tile(Input::of(self.this()), times, Threads::ONE)
    }

    /// [`tile`](Self::tile) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_tile(&self, times: &[usize]) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        rearrange::tile(Input::of(self.this()), times, Threads::pool())
    }

    /// Shifts the slices of an axis towards its end, and those that fall off come back at its start.
    ///
    /// NumPy: `np.roll(a, shift, axis)`. PyTorch: `a.roll(shift, axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 2, 3].roll(0, 1)?, array![3, 1, 2]);
    /// assert_eq!(array![1, 2, 3].roll(0, -1)?, array![2, 3, 1]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn roll(&self, axis: impl AxisArg, shift: impl Integer) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        rearrange::roll(Input::of(self.this()), axis.exact(), shift.exact(), Threads::ONE)
    }

    /// [`roll`](Self::roll) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_roll(&self, axis: impl AxisArg, shift: impl Integer) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        rearrange::roll(Input::of(self.this()), axis.exact(), shift.exact(), Threads::pool())
    }

    /// [`roll`](Self::roll) with one shift for each axis, in one pass.
    ///
    /// NumPy: `np.roll(a, shifts, range(a.ndim))`. PyTorch: `a.roll(shifts, list(range(a.ndim)))`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the shifts are 1-D.
    /// [`CountMismatch`](crate::Error::CountMismatch) unless there is one for each axis.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 2, 3], [4, 5, 6]].roll_axes([1, -1])?, array![[5, 6, 4], [2, 3, 1]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("fftshift"))]
    #[inline]
    fn roll_axes<I: Integer>(&self, shifts: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        rearrange::roll_axes(Input::of(self.this()), shifts.as_operand(), Threads::ONE)
    }

    /// [`roll_axes`](Self::roll_axes) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_roll_axes<I: Integer>(&self, shifts: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        rearrange::roll_axes(Input::of(self.this()), shifts.as_operand(), Threads::pool())
    }

    /// Extends each axis by `(before, after)` elements, which may be more than it has.
    ///
    /// NumPy: `np.pad(a, widths, mode)`. PyTorch: `F.pad(a, widths, mode)`, which lists the last axis first.
    ///
    /// # Errors
    /// [`CountMismatch`](crate::Error::CountMismatch) unless there is one pair for each axis.
    /// [`EmptyAxis`](crate::Error::EmptyAxis) if an empty axis is padded other than by a constant.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![1, 2, 3];
    /// assert_eq!(a.pad(&[(1, 2)], Pad::Constant(0))?, array![0, 1, 2, 3, 0, 0]);
    /// assert_eq!(a.pad(&[(2, 1)], Pad::Reflect)?, array![3, 2, 1, 2, 3, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn pad(&self, widths: &[(usize, usize)], mode: Pad<A>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        rearrange::pad(Input::of(self.this()), widths, &mode, Threads::ONE)
    }

    /// [`pad`](Self::pad) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_pad(&self, widths: &[(usize, usize)], mode: Pad<A>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        rearrange::pad(Input::of(self.this()), widths, &mode, Threads::pool())
    }

    /// A view of the windows that start every `step` positions. It has the axes of those positions, and then the
    /// window's. Each argument has an entry for each axis, or is a scalar for all.
    ///
    /// NumPy: `sliding_window_view(a, window)[::step]`. PyTorch: `a.unfold(0, window, step)`, for each axis.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless each argument is a scalar or has an entry for each axis.
    /// [`InvalidCount`](crate::Error::InvalidCount) for a negative, or a step of 0.
    /// [`CountTooLarge`](crate::Error::CountTooLarge) for a window beyond its axis. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![1, 2, 3, 4, 5];
    /// assert_eq!(a.sliding_windows(3, 2)?, array![[1, 2, 3], [3, 4, 5]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("sliding_window_view", "unfold", "im2col"))]
    fn sliding_windows<I: Integer, J: Integer>(
        &self,
        window: impl Operand<I>,
        step: impl Operand<J>,
    ) -> Result<ArrayView<'_, A, <D as DimAdd<D>>::Output>>
    where
        D: DimAdd<D>;
}

impl<A, D: Dimension> RearrangeExt<A, D> for ArrayRef<A, D> {
    fn sliding_windows<I: Integer, J: Integer>(
        &self,
        window: impl Operand<I>,
        step: impl Operand<J>,
    ) -> Result<ArrayView<'_, A, <D as DimAdd<D>>::Output>>
    where
        D: DimAdd<D>,
    {
        rearrange::sliding_windows(self, IntegerInput::of(window.as_operand()), IntegerInput::of(step.as_operand()))
    }
}
