//! Masks.

use ndarray::{Array, Array1, Array2, ArrayBase, ArrayRef, DataMut, DimMax, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::order::flags::Question;
use crate::plan::{Target, lanes, masks};
use crate::strided::{Input, Slots};
use crate::{AxisArg, Operand, Result};

/// Reads and writes where a mask is true.
pub trait MaskExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Copies the elements where the mask is true, in row-major order.
    ///
    /// NumPy: `a[mask]`, for a mask of the same shape. PyTorch: `a.masked_select(mask)`.
    ///
    /// `self` and the mask broadcast against each other, so a 1-D mask meets the last axis. To keep rows, use
    /// [`compress`](Self::compress).
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the two broadcast together.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, 2], [3, 4]];
    /// assert_eq!(a.masked_select(&a.mapv(|x| x > 1))?, array![2, 3, 4]);
    /// assert_eq!(a.masked_select(&[false, true])?, array![2, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("filter"))]
    #[inline]
    fn masked_select(&self, mask: impl Operand<bool>) -> Result<Array1<A>>
    where
        A: Clone,
    {
        masks::masked_select(Input::of(self.this()), mask.as_operand(), Threads::ONE)
    }

    /// [`masked_select`](Self::masked_select) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_masked_select(&self, mask: impl Operand<bool>) -> Result<Array1<A>>
    where
        A: Clone + Send + Sync,
    {
        masks::masked_select(Input::of(self.this()), mask.as_operand(), Threads::pool())
    }

    /// [`masked_select`](Self::masked_select) into the front of `out`, returning how many elements it wrote.
    ///
    /// # Errors
    /// As for [`masked_select`](Self::masked_select), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out`
    /// is 1-D and long enough.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(3);
    /// assert_eq!(array![1, 2, 3].masked_select_into(&[true, false, true], &mut out)?, 2);
    /// assert_eq!(out, array![1, 3, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn masked_select_into(&self, mask: impl Operand<bool>, out: &mut ArrayRef<A, impl Dimension>) -> Result<usize>
    where
        A: Clone,
    {
        masks::masked_select_into(Input::of(self.this()), mask.as_operand(), out, Threads::ONE)
    }

    /// [`masked_select_into`](Self::masked_select_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_masked_select_into(&self, mask: impl Operand<bool>, out: &mut ArrayRef<A, impl Dimension>) -> Result<usize>
    where
        A: Clone + Send + Sync,
    {
        masks::masked_select_into(Input::of(self.this()), mask.as_operand(), out, Threads::pool())
    }

    /// Copies the slices of an axis where a 1-D mask is true.
    ///
    /// NumPy: `np.compress(mask, a, axis)`, which also takes a shorter mask. PyTorch: `a[:, mask]` on axis 1.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the mask
    /// is 1-D and exactly as long as the axis. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, 2], [3, 4], [5, 6]];
    /// assert_eq!(a.compress(0, &[true, false, true])?, array![[1, 2], [5, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn compress(&self, axis: impl AxisArg, mask: impl Operand<bool>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        masks::compress(Input::of(self.this()), axis.exact(), mask.as_operand(), Threads::ONE)
    }

    /// [`compress`](Self::compress) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_compress(&self, axis: impl AxisArg, mask: impl Operand<bool>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        masks::compress(Input::of(self.this()), axis.exact(), mask.as_operand(), Threads::pool())
    }

    /// Sets the elements where the mask is true to one value.
    ///
    /// NumPy: `np.copyto(a, value, where=mask)`. PyTorch: `a.masked_fill_(mask, value)`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the mask broadcasts to `self`.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![1.0, f32::NAN, 3.0];
    /// a.masked_fill(a.mapv(f32::is_nan), 0.0)?;
    /// assert_eq!(a, array![1.0, 0.0, 3.0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn masked_fill(&mut self, mask: impl Operand<bool>, value: A) -> Result<()>
    where
        A: Clone,
    {
        masks::masked_fill(Slots::of(self.this_mut()), mask.as_operand(), &value, Threads::ONE)
    }

    /// [`masked_fill`](Self::masked_fill) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_masked_fill(&mut self, mask: impl Operand<bool>, value: A) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        masks::masked_fill(Slots::of(self.this_mut()), mask.as_operand(), &value, Threads::pool())
    }

    /// Assigns the elements of `source`, of any shape, to those where the mask is true, both in row-major order.
    ///
    /// NumPy: `a[mask] = source.ravel()`, for a mask of the same shape. PyTorch: `a.masked_scatter_(mask, source)`,
    /// which also takes a longer source.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the mask broadcasts to `self`.
    /// [`CountMismatch`](crate::Error::CountMismatch) unless the source has exactly one element for each true.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![[0, 0], [0, 0]];
    /// a.masked_scatter(&array![[false, true], [true, false]], &[8, 9])?;
    /// assert_eq!(a, array![[0, 8], [9, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn masked_scatter(&mut self, mask: impl Operand<bool>, source: impl Operand<A>) -> Result<()>
    where
        A: Clone,
    {
        masks::masked_scatter(Target::in_place(self.this_mut()), mask.as_operand(), source.as_operand(), Threads::ONE)
    }

    /// [`masked_scatter`](Self::masked_scatter) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_masked_scatter(&mut self, mask: impl Operand<bool>, source: impl Operand<A>) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        masks::masked_scatter(
            Target::in_place(self.this_mut()),
            mask.as_operand(),
            source.as_operand(),
            Threads::pool(),
        )
    }
}

impl<A, D: Dimension> MaskExt<A, D> for ArrayRef<A, D> {}
impl<A, S: DataMut<Elem = A>, D: Dimension> MaskExt<A, D> for ArrayBase<S, D, A> {}

/// The rank that two ranks broadcast to.
type Larger<D, E> = <D as DimMax<E>>::Output;

/// Operators on a mask itself.
pub trait BoolExt<D: Dimension>: Receiver<ArrayRef<bool, D>> {
    /// Lists the coordinates of each true element, one row each, in row-major order.
    ///
    /// NumPy: `np.argwhere(mask)`. PyTorch: `mask.nonzero()`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[false, true], [true, false]].argwhere()?, array![[0, 1], [1, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("nonzero"))]
    #[inline]
    fn argwhere(&self) -> Result<Array2<usize>> {
        masks::argwhere(Input::of(self.this()), Threads::ONE)
    }

    /// [`argwhere`](Self::argwhere) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_argwhere(&self) -> Result<Array2<usize>> {
        masks::argwhere(Input::of(self.this()), Threads::pool())
    }

    /// Lists the row-major position of each true element.
    ///
    /// NumPy: `np.flatnonzero(mask)`. PyTorch: `mask.flatten().nonzero().flatten()`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[false, true], [true, false]].flatnonzero()?, array![1, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("nonzero"))]
    #[inline]
    fn flatnonzero(&self) -> Result<Array1<usize>> {
        masks::flatnonzero(Input::of(self.this()), Threads::ONE)
    }

    /// [`flatnonzero`](Self::flatnonzero) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_flatnonzero(&self) -> Result<Array1<usize>> {
        masks::flatnonzero(Input::of(self.this()), Threads::pool())
    }

    /// Takes each element from `if_true` where `self` is true, and from `if_false` elsewhere.
    ///
    /// NumPy: `np.where(mask, x, y)`. PyTorch: `torch.where(mask, x, y)`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless all three broadcast together.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[1, -2], [-3, 4]];
    /// assert_eq!(a.mapv(|x| x > 0).if_else(&a, 0)?, array![[1, 0], [0, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("where"))]
    #[allow(clippy::type_complexity)]
    #[inline]
    fn if_else<A, T: Operand<A>, F: Operand<A>>(
        &self,
        if_true: T,
        if_false: F,
    ) -> Result<Array<A, Larger<Larger<D, T::Dim>, F::Dim>>>
    where
        A: Clone,
        D: DimMax<T::Dim>,
        Larger<D, T::Dim>: DimMax<F::Dim>,
    {
        masks::if_else(Input::of(self.this()), if_true.as_operand(), if_false.as_operand(), Threads::ONE)
    }

    /// [`if_else`](Self::if_else) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    #[allow(clippy::type_complexity)]
    fn par_if_else<A, T: Operand<A>, F: Operand<A>>(
        &self,
        if_true: T,
        if_false: F,
    ) -> Result<Array<A, Larger<Larger<D, T::Dim>, F::Dim>>>
    where
        A: Clone + Send + Sync,
        D: DimMax<T::Dim>,
        Larger<D, T::Dim>: DimMax<F::Dim>,
    {
        masks::if_else(Input::of(self.this()), if_true.as_operand(), if_false.as_operand(), Threads::pool())
    }

    /// How many flags of each lane are true.
    ///
    /// NumPy: `np.count_nonzero(mask, axis)`. PyTorch: `mask.count_nonzero(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[true, true], [false, true]].count_axis(1)?, array![2, 1]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("count_nonzero"))]
    fn count_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>> {
        lanes::count(self.this(), axis.exact(), Threads::ONE)
    }

    /// [`count_axis`](Self::count_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_count_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>> {
        lanes::count(self.this(), axis.exact(), Threads::pool())
    }

    /// Whether any flag of each lane is true. An empty lane gives `false`.
    ///
    /// NumPy: `mask.any(axis)`. PyTorch: `mask.any(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[true, false], [false, false]].any_axis(1)?, array![true, false]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn any_axis(&self, axis: impl AxisArg) -> Result<Array<bool, D::Smaller>> {
        lanes::test(self.this(), axis.exact(), Question::Any, Threads::ONE)
    }

    /// [`any_axis`](Self::any_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_any_axis(&self, axis: impl AxisArg) -> Result<Array<bool, D::Smaller>> {
        lanes::test(self.this(), axis.exact(), Question::Any, Threads::pool())
    }

    /// Whether all the flags of each lane are true. An empty lane gives `true`.
    ///
    /// NumPy: `mask.all(axis)`. PyTorch: `mask.all(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[true, false], [true, true]].all_axis(1)?, array![false, true]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn all_axis(&self, axis: impl AxisArg) -> Result<Array<bool, D::Smaller>> {
        lanes::test(self.this(), axis.exact(), Question::All, Threads::ONE)
    }

    /// [`all_axis`](Self::all_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_all_axis(&self, axis: impl AxisArg) -> Result<Array<bool, D::Smaller>> {
        lanes::test(self.this(), axis.exact(), Question::All, Threads::pool())
    }
}

impl<D: Dimension> BoolExt<D> for ArrayRef<bool, D> {}
