//! Whole slices of one axis, by a list of indices.

use core::ops::Add;

use ndarray::{Array, ArrayBase, ArrayRef, DataMut, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::along::{self, Rules};
use crate::plan::{Assign, New, Target};
use crate::reduce::{Reduction, Sum};
use crate::strided::Input;
use crate::{AxisArg, Integer, Operand, Result};

/// Reads and writes whole slices of one axis, by a 1-D list of indices in `0..len`.
///
/// ```text
/// self:   (A, len, C)   axis 1
/// index:     (n,)
/// values: (A,  n,  C)   or a scalar; axes of length 1 broadcast
/// ```
///
/// NumPy's spellings also take negative indices, an index of any rank, and values of lower rank. PyTorch's
/// `index_fill_` takes negative indices. For those, use [`take`](crate::TakeExt::take) or [`ix!`](crate::ix).
pub trait IndexAxisExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Copies the listed slices of an axis.
    ///
    /// NumPy: `np.take(a, index, axis)`. PyTorch: `a.index_select(axis, index)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for an
    /// index outside `0..len`. [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the index is 1-D.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.index_select(1, &[2, 0])?, array![[3, 1], [6, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("select"))]
    #[inline]
    fn index_select<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        along::read(
            Input::of(self.this()),
            Rules::List.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::ONE,
        )
    }

    /// [`index_select`](Self::index_select) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_select<I: Integer>(&self, axis: impl AxisArg, index: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        along::read(
            Input::of(self.this()),
            Rules::List.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::pool(),
        )
    }

    /// [`index_select`](Self::index_select) into `out`.
    ///
    /// # Errors
    /// As for [`index_select`](Self::index_select), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has
    /// the result's shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array2::zeros((1, 2));
    /// array![[1, 2], [3, 4]].index_select_into(0, &[1], &mut out)?;
    /// assert_eq!(out, array![[3, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_select_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone,
    {
        along::read(Input::of(self.this()), Rules::List.along(axis.exact(), index.as_operand()), out, Threads::ONE)
    }

    /// [`index_select_into`](Self::index_select_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_select_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        along::read(Input::of(self.this()), Rules::List.along(axis.exact(), index.as_operand()), out, Threads::pool())
    }

    /// Adds slices of values to the listed slices of an axis, in index order.
    ///
    /// NumPy: `np.add.at(a, index, values)` on axis 0. PyTorch: `a.index_add_(axis, index, values)`, which on a
    /// matrix of 16-bit floats is [`WideSum`](crate::reduce::WideSum). For `bool`, reduce by
    /// [`Max`](crate::reduce::Max).
    ///
    /// # Errors
    /// As for [`index_select`](Self::index_select), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the
    /// values are a scalar, or have the rank of `self` and broadcast.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut sums = Array2::zeros((2, 2));
    /// sums.index_add(0, &[1, 1, 0], &array![[1, 2], [3, 4], [5, 6]])?;
    /// assert_eq!(sums, array![[5, 6], [4, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("add.at", "segment_sum"))]
    #[inline]
    fn index_add<I: Integer>(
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
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::ONE,
        )
    }

    /// [`index_add`](Self::index_add) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_add<I: Integer>(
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
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::pool(),
        )
    }

    /// [`index_add`](Self::index_add) on a copy of `self` in `out`.
    ///
    /// # Errors
    /// As for [`index_add`](Self::index_add), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the
    /// shape of `self`.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(2);
    /// array![1, 2].index_add_into(0, &[0, 0], 10, &mut out)?;
    /// assert_eq!(out, array![21, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_add_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone + Add<Output = A>,
    {
        along::write(
            Target::copy_of(self.this(), out)?,
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::ONE,
        )
    }

    /// [`index_add_into`](Self::index_add_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_add_into<I: Integer>(
        &self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone + Add<Output = A> + Send + Sync,
    {
        along::write(
            Target::copy_of(self.this(), out)?,
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Sum,
            Threads::pool(),
        )
    }

    /// Assigns slices of values to the listed slices of an axis, where the last of a repeated index wins.
    ///
    /// NumPy: `a[:, index] = values` on axis 1. PyTorch: `a.index_copy_(axis, index, values)`.
    ///
    /// # Errors
    /// As for [`index_add`](Self::index_add).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = Array2::zeros((2, 3));
    /// a.index_copy(1, &[2, 0], &array![[1, 2], [3, 4]])?;
    /// assert_eq!(a, array![[2, 0, 1], [4, 0, 3]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_copy<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<()>
    where
        A: Clone,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::ONE,
        )
    }

    /// [`index_copy`](Self::index_copy) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_copy<I: Integer>(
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
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            Assign,
            Threads::pool(),
        )
    }

    /// Fills the listed slices of an axis with one value.
    ///
    /// NumPy: `a[:, index] = value` on axis 1. PyTorch: `a.index_fill_(axis, index, value)`.
    ///
    /// # Errors
    /// As for [`index_select`](Self::index_select).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![[1, 2, 3], [4, 5, 6]];
    /// a.index_fill(-1, &[0, 2], 0)?;
    /// assert_eq!(a, array![[0, 2, 0], [0, 5, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_fill<I: Integer>(&mut self, axis: impl AxisArg, index: impl Operand<I>, value: A) -> Result<()>
    where
        A: Clone,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::List.along(axis.exact(), index.as_operand()),
            Input::of_scalar(&value),
            Assign,
            Threads::ONE,
        )
    }

    /// [`index_fill`](Self::index_fill) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_fill<I: Integer>(&mut self, axis: impl AxisArg, index: impl Operand<I>, value: A) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::List.along(axis.exact(), index.as_operand()),
            Input::of_scalar(&value),
            Assign,
            Threads::pool(),
        )
    }

    /// Combines slices of values into the listed slices of an axis, by a [reduction](crate::reduce).
    ///
    /// NumPy: `np.maximum.at(a, index, values)` on axis 0. PyTorch: `a.index_reduce_(axis, index, values, "amax")`.
    ///
    /// # Errors
    /// As for [`index_add`](Self::index_add).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut best = array![0, 0, 0];
    /// best.index_reduce(0, &[0, 0, 2], &[-5, -3, 4], reduce::Max.exclude_self())?;
    /// assert_eq!(best, array![-3, 0, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("maximum.at", "segment_max", "segment_mean"))]
    #[inline]
    fn index_reduce<I: Integer>(
        &mut self,
        axis: impl AxisArg,
        index: impl Operand<I>,
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()> {
        along::write(
            Target::in_place(self.this_mut()),
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            reduction,
            Threads::ONE,
        )
    }

    /// [`index_reduce`](Self::index_reduce) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_reduce<I: Integer>(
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
            Rules::List.along(axis.exact(), index.as_operand()),
            values.as_operand(),
            reduction,
            Threads::pool(),
        )
    }
}

impl<A, D: Dimension> IndexAxisExt<A, D> for ArrayRef<A, D> {}
impl<A, S: DataMut<Elem = A>, D: Dimension> IndexAxisExt<A, D> for ArrayBase<S, D, A> {}
