//! Single elements, by an index array of the same rank.

use core::ops::Add;

use ndarray::{Array, ArrayBase, ArrayRef, DataMut, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::along::{self, Rules};
use crate::plan::{Assign, New, Target};
use crate::reduce::{Reduction, Sum};
use crate::strided::Input;
use crate::{AxisArg, Integer, Operand, Result};

/// Reads and writes single elements, by an index array that has the rank of `self`.
///
/// Each index replaces one coordinate of its own position. On axis 1 of a matrix:
///
/// ```text
/// gather:   out[i, j] = self[i, index[i, j]]
/// scatter:  self[i, index[i, j]] = values[i, j]
/// ```
pub trait ScatterExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Copies one element for each index, into an array of the index's shape.
    ///
    /// NumPy: `np.take_along_axis(a, index, axis)`, if the other axes match. PyTorch: `a.gather(axis, index)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for an
    /// index outside `0..len`. [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the index has the rank of `self`
    /// and is no longer on the other axes. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let scores = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(scores.gather(1, &array![[2], [0]])?, array![[3], [4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("GatherElements"))]
    #[inline]
    fn gather<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        along::read(
            Input::of(self.this()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::ONE,
        )
    }

    /// [`gather`](Self::gather) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_gather<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        along::read(
            Input::of(self.this()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::pool(),
        )
    }

    /// [`gather`](Self::gather) into `out`.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the
    /// result's shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array2::zeros((1, 2));
    /// array![[1, 2], [3, 4]].gather_into(0, &array![[1, 0]], &mut out)?;
    /// assert_eq!(out, array![[3, 2]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn gather_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone,
    {
        along::read(Input::of(self.this()), Rules::Gather.along(axis.exact(), index.as_operand()), out, Threads::ONE)
    }

    /// [`gather_into`](Self::gather_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_gather_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        along::read(Input::of(self.this()), Rules::Gather.along(axis.exact(), index.as_operand()), out, Threads::pool())
    }

    /// [`gather`](Self::gather) by NumPy's rules: the other axes broadcast, and negative indices count from the end.
    ///
    /// NumPy: `np.take_along_axis(a, index, axis)`. PyTorch: `a.take_along_dim(index, axis)`, which also wraps an
    /// index beyond the axis.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for an
    /// index outside `-len..len`. [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the index has the rank of
    /// `self` and broadcasts with it on the other axes. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.take_along_axis(1, &array![[-1, 0]])?, array![[3, 1], [6, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("take_along_dim"))]
    #[inline]
    fn take_along_axis<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        along::read(
            Input::of(self.this()),
            Rules::AlongAxis.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::ONE,
        )
    }

    /// [`take_along_axis`](Self::take_along_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_take_along_axis<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        along::read(
            Input::of(self.this()),
            Rules::AlongAxis.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::pool(),
        )
    }

    /// [`scatter`](Self::scatter) by NumPy's rules: the other axes and the values broadcast, and negative indices
    /// count from the end.
    ///
    /// NumPy: `np.put_along_axis(a, index, values, axis)`. PyTorch: none.
    ///
    /// # Errors
    /// As for [`take_along_axis`](Self::take_along_axis), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the
    /// values broadcast to the shape that it would return.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = Array2::zeros((2, 3));
    /// a.put_along_axis(1, &array![[0, -1]], [7, 9])?;
    /// assert_eq!(a, array![[7, 0, 9], [7, 0, 9]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn put_along_axis<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone,
    {
        let target = Target::in_place(self.this_mut());
        along::write(
            target,
            Rules::AlongAxis.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::ONE,
        )
    }

    /// [`put_along_axis`](Self::put_along_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_put_along_axis<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        let target = Target::in_place(self.this_mut());
        along::write(
            target,
            Rules::AlongAxis.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::pool(),
        )
    }

    /// Assigns one value for each index, where the last of a repeated index wins.
    ///
    /// NumPy: see [`put_along_axis`](Self::put_along_axis), which broadcasts the index where this does not.
    /// PyTorch: `a.scatter_(axis, index, values)`, which also takes values larger than the index.
    ///
    /// # Errors
    /// As for [`gather`](Self::gather), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the values are a
    /// scalar, or have the index's rank and broadcast to its shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut one_hot = Array2::zeros((2, 3));
    /// one_hot.scatter(1, &array![[2], [0]], 1)?;
    /// assert_eq!(one_hot, array![[0, 0, 1], [1, 0, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("ScatterElements", "one_hot"))]
    #[inline]
    fn scatter<I: Integer>(&mut self, axis: impl AxisArg, index: impl Operand<I>, values: impl Operand<A>) -> Result<()>
    where
        A: Clone,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::ONE,
        )
    }

    /// [`scatter`](Self::scatter) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_scatter<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::pool(),
        )
    }

    /// Adds one value for each index, in row-major order.
    ///
    /// NumPy: `np.add.at(a, (rows, index), values)` on axis 1. PyTorch: `a.scatter_add_(axis, index, values)`,
    /// which in 16 bits is [`WideSum`](crate::reduce::WideSum). For `bool`, reduce by [`Max`](crate::reduce::Max).
    ///
    /// # Errors
    /// As for [`scatter`](Self::scatter).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut histograms = Array2::zeros((2, 2));
    /// histograms.scatter_add(1, &array![[0, 0, 1], [1, 1, 1]], 1)?;
    /// assert_eq!(histograms, array![[2, 1], [0, 3]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn scatter_add<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone + Add<Output = A>,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::ONE,
        )
    }

    /// [`scatter_add`](Self::scatter_add) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_scatter_add<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone + Add<Output = A> + Send + Sync,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::pool(),
        )
    }

    /// Combines one value for each index, by a [reduction](crate::reduce).
    ///
    /// NumPy: `np.minimum.at(a, (rows, index), values)` on axis 1.
    /// PyTorch: `a.scatter_reduce_(axis, index, values, "amin")`.
    ///
    /// # Errors
    /// As for [`scatter`](Self::scatter).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut least = array![[9, 9]];
    /// least.scatter_reduce(1, &array![[1, 1]], &array![[4, 2]], reduce::Min)?;
    /// assert_eq!(least, array![[9, 2]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn scatter_reduce<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()> {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            reduction,
            Threads::ONE,
        )
    }

    /// [`scatter_reduce`](Self::scatter_reduce) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_scatter_reduce<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()>
    where
        A: Send + Sync,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::Gather.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            reduction,
            Threads::pool(),
        )
    }
}

impl<A, D: Dimension> ScatterExt<A, D> for ArrayRef<A, D> {}
impl<A, S: DataMut<Elem = A>, D: Dimension> ScatterExt<A, D> for ArrayBase<S, D, A> {}
