//! Splitting into views or copies.

use alloc::vec::Vec;

use ndarray::{Array, ArrayRef, ArrayView, ArrayViewMut, Dimension};

use crate::args::Receiver;
use crate::drive::{Mover, Threads};
use crate::plan::split::{self, Divisible};
use crate::strided::Input;
use crate::{AxisArg, Integer, Operand, PartMut, Primitive, Result};

/// Splits an array along an axis, into views or copies.
pub trait SplitExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Gives a view of each position of an axis, without that axis.
    ///
    /// NumPy: `np.unstack(a, axis=axis)`. PyTorch: `a.unbind(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange), which any axis of rank 0 is.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let points = array![[1, 2], [3, 4], [5, 6]];
    /// assert_eq!(points.unbind(1)?, [array![1, 3, 5], array![2, 4, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("unstack"))]
    fn unbind(&self, axis: impl AxisArg) -> Result<Vec<ArrayView<'_, A, D::Smaller>>>;

    /// [`unbind`](Self::unbind) with mutable views.
    ///
    /// # Errors
    /// As for [`unbind`](Self::unbind).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![[1, 2], [3, 4]];
    /// a.unbind_mut(1)?[0].fill(0);
    /// assert_eq!(a, array![[0, 2], [0, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn unbind_mut(&mut self, axis: impl AxisArg) -> Result<Vec<ArrayViewMut<'_, A, D::Smaller>>>;

    /// Copies each position of an axis to an array of its own, in one pass over `self`.
    ///
    /// NumPy: `[x.copy() for x in np.unstack(a, axis=axis)]`. PyTorch: `torch.unbind_copy(a, axis)`.
    ///
    /// # Errors
    /// As for [`unbind`](Self::unbind).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let pixels = array![[10, 20, 30], [11, 21, 31]];
    /// let planes = pixels.unbind_copy(-1)?;
    /// assert_eq!(planes[2].as_slice(), Some(&[30, 31][..]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("deinterleave"))]
    #[inline]
    fn unbind_copy(&self, axis: impl AxisArg) -> Result<Vec<Array<A, D::Smaller>>>
    where
        A: Clone,
    {
        split::unbind_copy(Input::of(self.this()), axis.exact(), Mover::cloning(), Threads::ONE)
    }

    /// [`unbind_copy`](Self::unbind_copy) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unbind_copy(&self, axis: impl AxisArg) -> Result<Vec<Array<A, D::Smaller>>>
    where
        A: Clone + Send + Sync,
    {
        split::unbind_copy(Input::of(self.this()), axis.exact(), Mover::cloning(), Threads::pool())
    }

    /// [`unbind_copy`](Self::unbind_copy) into `outs`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`CountMismatch`](crate::Error::CountMismatch) unless there is
    /// one output for each position. [`ShapeMismatch`](crate::Error::ShapeMismatch) unless each has the shape of a
    /// slice.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut columns = [Array1::zeros(2), Array1::zeros(2)];
    /// array![[1, 2], [3, 4]].unbind_into(1, &mut columns)?;
    /// assert_eq!(columns, [array![1, 3], array![2, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unbind_into<E: Dimension>(&self, axis: impl AxisArg, outs: &mut [impl PartMut<A, E>]) -> Result<()>
    where
        A: Clone,
    {
        split::unbind_into(Input::of(self.this()), axis.exact(), outs, Mover::cloning(), Threads::ONE)
    }

    /// [`unbind_into`](Self::unbind_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unbind_into<E: Dimension>(&self, axis: impl AxisArg, outs: &mut [impl PartMut<A, E>]) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        split::unbind_into(Input::of(self.this()), axis.exact(), outs, Mover::cloning(), Threads::pool())
    }

    /// [`unbind_copy`](Self::unbind_copy), converting as [`cast`](crate::CastExt::cast) does.
    ///
    /// NumPy: `[x.astype(B) for x in np.unstack(a, axis=axis)]`. PyTorch: `[x.to(B) for x in a.unbind(axis)]`.
    ///
    /// # Errors
    /// As for [`unbind`](Self::unbind).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let pixels = array![[10_u8, 20, 30], [11, 21, 31]];
    /// assert_eq!(pixels.unbind_cast::<f32>(-1)?[0], array![10.0, 11.0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unbind_cast<B: Primitive>(&self, axis: impl AxisArg) -> Result<Vec<Array<B, D::Smaller>>>
    where
        A: Primitive,
    {
        split::unbind_copy(Input::of(self.this()), axis.exact(), Mover::converting(), Threads::ONE)
    }

    /// [`unbind_cast`](Self::unbind_cast) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unbind_cast<B: Primitive>(&self, axis: impl AxisArg) -> Result<Vec<Array<B, D::Smaller>>>
    where
        A: Primitive,
    {
        split::unbind_copy(Input::of(self.this()), axis.exact(), Mover::converting(), Threads::pool())
    }

    /// [`unbind_cast`](Self::unbind_cast) into `outs`.
    ///
    /// # Errors
    /// As for [`unbind_into`](Self::unbind_into).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut planes = Array2::<f32>::zeros((2, 1));
    /// array![[10_u8, 20]].unbind_cast_into(1, &mut planes.unbind_mut(0)?)?;
    /// assert_eq!(planes, array![[10.0], [20.0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unbind_cast_into<B: Primitive, E: Dimension>(
        &self,
        axis: impl AxisArg,
        outs: &mut [impl PartMut<B, E>],
    ) -> Result<()>
    where
        A: Primitive,
    {
        split::unbind_into(Input::of(self.this()), axis.exact(), outs, Mover::converting(), Threads::ONE)
    }

    /// [`unbind_cast_into`](Self::unbind_cast_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unbind_cast_into<B: Primitive, E: Dimension>(
        &self,
        axis: impl AxisArg,
        outs: &mut [impl PartMut<B, E>],
    ) -> Result<()>
    where
        A: Primitive,
    {
        split::unbind_into(Input::of(self.this()), axis.exact(), outs, Mover::converting(), Threads::pool())
    }

    /// Cuts an axis into views of the given lengths.
    ///
    /// NumPy: `np.split(a, np.cumsum(sizes)[:-1], axis)`, since it takes cuts. PyTorch: `a.split(sizes, axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the
    /// sizes are 1-D. [`InvalidCount`](crate::Error::InvalidCount) for a negative size.
    /// [`CountMismatch`](crate::Error::CountMismatch) unless they add up to the axis.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 2, 3].split_sizes(0, &[1, 2])?, [array![1], array![2, 3]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("split", "split_with_sizes"))]
    fn split_sizes<I: Integer>(&self, axis: impl AxisArg, sizes: impl Operand<I>) -> Result<Vec<ArrayView<'_, A, D>>>;

    /// Cuts an axis into views whose lengths differ by 1 at most, the longer ones first.
    ///
    /// NumPy: `np.array_split(a, pieces, axis)`. PyTorch: `a.tensor_split(pieces, axis)`, and not `chunk`, which
    /// cuts 7 into 3, 3 and 1.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`InvalidCount`](crate::Error::InvalidCount) for 0 pieces.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 2, 3].split_even(0, 2)?, [array![1, 2], array![3]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("array_split", "tensor_split"))]
    fn split_even(&self, axis: impl AxisArg, pieces: usize) -> Result<Vec<ArrayView<'_, A, D>>>;

    /// [`unbind`](Self::unbind) for an axis whose length is known, so that each slice can have a name.
    ///
    /// NumPy: `x, y = np.unstack(a, axis=axis)`. PyTorch: `x, y = a.unbind(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`CountMismatch`](crate::Error::CountMismatch) unless the axis has
    /// `N` slices.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let points = array![[1, 2], [3, 4]];
    /// let [x, y] = points.unbind_array(1)?;
    /// assert_eq!(&x + &y, array![3, 7]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn unbind_array<const N: usize>(&self, axis: impl AxisArg) -> Result<[ArrayView<'_, A, D::Smaller>; N]>;
}

impl<A, D: Dimension> SplitExt<A, D> for ArrayRef<A, D> {
    fn unbind_array<const N: usize>(&self, axis: impl AxisArg) -> Result<[ArrayView<'_, A, D::Smaller>; N]> {
        split::unbind_array(self.view(), axis.exact())
    }

    #[inline]
    fn unbind(&self, axis: impl AxisArg) -> Result<Vec<ArrayView<'_, A, D::Smaller>>> {
        split::unbind(self.view(), axis.exact())
    }

    #[inline]
    fn unbind_mut(&mut self, axis: impl AxisArg) -> Result<Vec<ArrayViewMut<'_, A, D::Smaller>>> {
        split::unbind(self.view_mut(), axis.exact())
    }

    #[inline]
    fn split_sizes<I: Integer>(&self, axis: impl AxisArg, sizes: impl Operand<I>) -> Result<Vec<ArrayView<'_, A, D>>> {
        split::split_sizes(self.view(), axis.exact(), sizes.as_operand())
    }

    #[inline]
    fn split_even(&self, axis: impl AxisArg, pieces: usize) -> Result<Vec<ArrayView<'_, A, D>>> {
        split::split_even(self.view(), axis.exact(), pieces)
    }
}

/// Splits a shared or mutable view into pieces that keep its lifetime.
pub trait SplitViewExt: Divisible {
    /// [`unbind`](SplitExt::unbind) that consumes the view, giving views of its kind with one axis fewer.
    ///
    /// # Errors
    /// As for [`unbind`](SplitExt::unbind).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, 2], [3, 4], [5, 6]];
    /// let rows = a.slice(s![1.., ..]).unbind_move(0)?;
    /// assert_eq!(rows[0], array![3, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unbind_move(self, axis: impl AxisArg) -> Result<Vec<Self::Slice>> {
        split::unbind(self, axis.exact())
    }

    /// [`split_sizes`](SplitExt::split_sizes) that consumes the view.
    ///
    /// # Errors
    /// As for [`split_sizes`](SplitExt::split_sizes).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![1, 2, 3];
    /// a.view_mut().split_sizes_move(0, &[1, 2])?[1].fill(0);
    /// assert_eq!(a, array![1, 0, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn split_sizes_move<I: Integer>(self, axis: impl AxisArg, sizes: impl Operand<I>) -> Result<Vec<Self>> {
        split::split_sizes(self, axis.exact(), sizes.as_operand())
    }
}

impl<A, D: Dimension> SplitViewExt for ArrayView<'_, A, D> {}
impl<A, D: Dimension> SplitViewExt for ArrayViewMut<'_, A, D> {}
