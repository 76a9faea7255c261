//! Sorting, and finding the best of each lane.

use core::cmp::Ordering;

use ndarray::{Array, Array1, ArrayRef, DimAdd, Dimension};

use super::take::Replaced;
use crate::args::Receiver;
use crate::drive::{IntegerInput, Threads};
use crate::plan::{extremes, sort};
use crate::strided::Input;
use crate::{AxisArg, Integer, Operand, Result, Sort};

/// Sorts along an axis, and finds the best of each lane.
///
/// There is one order, here and in [`SearchExt`](crate::SearchExt) and [`UniqueExt`](crate::UniqueExt). It is
/// `PartialOrd`, with NaN above everything and equal to itself, and with `-0.0` equal to `0.0`. **Ties keep the order of
/// their indices, in both directions.** An inconsistent `PartialOrd` gives some permutation, or a panic.
pub trait SortExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// The indices that sort each lane of an axis.
    ///
    /// NumPy: `np.argsort(a, axis, stable=True)`. PyTorch: `a.argsort(dim=axis, descending=False, stable=True)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![2.0, f32::NAN, -1.0, 2.0];
    /// assert_eq!(a.argsort(0, Sort::Ascending)?, array![2, 0, 3, 1]);
    /// assert_eq!(a.argsort(0, Sort::Descending)?, array![1, 0, 3, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn argsort(&self, axis: impl AxisArg, order: Sort) -> Result<Array<usize, D>>
    where
        A: PartialOrd,
    {
        sort::argsort(Input::of(self.this()), axis.exact(), order, Threads::ONE)
    }

    /// [`argsort`](Self::argsort) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_argsort(&self, axis: impl AxisArg, order: Sort) -> Result<Array<usize, D>>
    where
        A: PartialOrd + Send + Sync,
    {
        sort::argsort(Input::of(self.this()), axis.exact(), order, Threads::pool())
    }

    /// A copy with each lane of an axis in order. It is [`gather`](crate::ScatterExt::gather) of
    /// [`argsort`](Self::argsort), bit for bit.
    ///
    /// NumPy: `np.sort(a, axis, stable=True)`. PyTorch: `a.sort(dim=axis, stable=True).values`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[3, 1], [0, 2]].sorted(-1, Sort::Ascending)?, array![[1, 3], [0, 2]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("sort"))]
    #[inline]
    fn sorted(&self, axis: impl AxisArg, order: Sort) -> Result<Array<A, D>>
    where
        A: Clone + PartialOrd,
    {
        sort::sorted(Input::of(self.this()), axis.exact(), order, Threads::ONE)
    }

    /// [`sorted`](Self::sorted) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_sorted(&self, axis: impl AxisArg, order: Sort) -> Result<Array<A, D>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        sort::sorted(Input::of(self.this()), axis.exact(), order, Threads::pool())
    }

    /// The indices that sort the slices of an axis, each of which is compared in row-major order.
    ///
    /// NumPy: `np.lexsort(a.T[::-1])` for the rows of a matrix. PyTorch: none.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[2, 1], [1, 9], [2, 0]].argsort_slices(0, Sort::Ascending)?, array![1, 2, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("lexsort"))]
    #[inline]
    fn argsort_slices(&self, axis: impl AxisArg, order: Sort) -> Result<Array1<usize>>
    where
        A: PartialOrd,
    {
        sort::argsort_slices(Input::of(self.this()), axis.exact(), order, Threads::ONE)
    }

    /// [`argsort_slices`](Self::argsort_slices) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_argsort_slices(&self, axis: impl AxisArg, order: Sort) -> Result<Array1<usize>>
    where
        A: PartialOrd + Send + Sync,
    {
        sort::argsort_slices(Input::of(self.this()), axis.exact(), order, Threads::pool())
    }

    /// The first `k` values of each lane's order, and their indices. `Descending` gives the greatest.
    ///
    /// NumPy: the first `k` of `np.argsort`. PyTorch: `a.topk(k, axis)`, which breaks ties as it likes.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`CountTooLarge`](crate::Error::CountTooLarge) if the axis is
    /// shorter than `k`. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let (best, at) = array![1, 7, 7, 3].topk(0, 3, Sort::Descending)?;
    /// assert_eq!((best, at), (array![7, 7, 3], array![1, 2, 3]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("argpartition", "TopK"))]
    #[inline]
    fn topk(&self, axis: impl AxisArg, k: usize, order: Sort) -> Result<(Array<A, D>, Array<usize, D>)>
    where
        A: Clone + PartialOrd,
    {
        sort::topk(Input::of(self.this()), axis.exact(), k, order, Threads::ONE)
    }

    /// [`topk`](Self::topk) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_topk(&self, axis: impl AxisArg, k: usize, order: Sort) -> Result<(Array<A, D>, Array<usize, D>)>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        sort::topk(Input::of(self.this()), axis.exact(), k, order, Threads::pool())
    }

    /// The index of each lane's first NaN, or else of its first greatest element.
    ///
    /// NumPy: `a.argmax(axis)`. PyTorch: `a.argmax(axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`EmptyAxis`](crate::Error::EmptyAxis).
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 7, 7], [9, 2, 4]].argmax_axis(1)?, array![1, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("argmax"))]
    #[inline]
    fn argmax_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>>
    where
        A: PartialOrd,
    {
        extremes::positions(Input::of(self.this()), axis.exact(), Sort::Descending, Threads::ONE)
    }

    /// [`argmax_axis`](Self::argmax_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_argmax_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>>
    where
        A: PartialOrd + Send + Sync,
    {
        extremes::positions(Input::of(self.this()), axis.exact(), Sort::Descending, Threads::pool())
    }

    /// The index of each lane's first NaN, or else of its first least element.
    ///
    /// NumPy: `a.argmin(axis)`. PyTorch: `a.argmin(axis)`.
    ///
    /// # Errors
    /// As for [`argmax_axis`](Self::argmax_axis).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1.0, 7.0], [0.0, f64::NAN]].argmin_axis(1)?, array![0, 1]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("argmin"))]
    #[inline]
    fn argmin_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>>
    where
        A: PartialOrd,
    {
        extremes::positions(Input::of(self.this()), axis.exact(), Sort::Ascending, Threads::ONE)
    }

    /// [`argmin_axis`](Self::argmin_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_argmin_axis(&self, axis: impl AxisArg) -> Result<Array<usize, D::Smaller>>
    where
        A: PartialOrd + Send + Sync,
    {
        extremes::positions(Input::of(self.this()), axis.exact(), Sort::Ascending, Threads::pool())
    }

    /// The values at [`argmax_axis`](Self::argmax_axis): each lane's first NaN, or else its greatest.
    ///
    /// NumPy: `a.max(axis)`. PyTorch: `a.amax(axis)`.
    ///
    /// # Errors
    /// As for [`argmax_axis`](Self::argmax_axis).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 7], [9, 2]].max_axis(1)?, array![7, 9]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("amax"))]
    fn max_axis(&self, axis: impl AxisArg) -> Result<Array<A, D::Smaller>>
    where
        A: Clone + PartialOrd,
    {
        extremes::values::<A, D, _, true>(self.this(), axis.exact(), Threads::ONE)
    }

    /// [`max_axis`](Self::max_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_max_axis(&self, axis: impl AxisArg) -> Result<Array<A, D::Smaller>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        extremes::values::<A, D, _, true>(self.this(), axis.exact(), Threads::pool())
    }

    /// The values at [`argmin_axis`](Self::argmin_axis): each lane's first NaN, or else its least.
    ///
    /// NumPy: `a.min(axis)`. PyTorch: `a.amin(axis)`.
    ///
    /// # Errors
    /// As for [`argmax_axis`](Self::argmax_axis).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 7], [9, 2]].min_axis(1)?, array![1, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("amin"))]
    fn min_axis(&self, axis: impl AxisArg) -> Result<Array<A, D::Smaller>>
    where
        A: Clone + PartialOrd,
    {
        extremes::values::<A, D, _, false>(self.this(), axis.exact(), Threads::ONE)
    }

    /// [`min_axis`](Self::min_axis) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_min_axis(&self, axis: impl AxisArg) -> Result<Array<A, D::Smaller>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        extremes::values::<A, D, _, false>(self.this(), axis.exact(), Threads::pool())
    }

    /// [`sorted`](Self::sorted) in ascending order and then [`take`](crate::TakeExt::take), bit for bit, in linear time if the
    /// ranks are few. A median is the mean of the ranks `(len - 1) / 2` and `len / 2`.
    ///
    /// NumPy: `np.partition(a, ranks, axis).take(ranks, axis)`. PyTorch: `a.kthvalue(rank + 1, axis).values`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for a rank
    /// outside `-len..len`. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[3, 1, 2], [4, 9, 5]];
    /// assert_eq!(a.sorted_at(1, 1)?, array![2, 5]);
    /// assert_eq!(a.sorted_at(1, [-1, 0])?, array![[3, 1], [9, 4]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("median", "quantile", "partition", "kthvalue"))]
    fn sorted_at<I: Integer, T: Operand<I>>(
        &self,
        axis: impl AxisArg,
        ranks: T,
    ) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone + PartialOrd,
        D::Smaller: DimAdd<T::Dim>,
    {
        sort::sorted_at::<A, D, _>(
            Input::of(self.this()),
            axis.exact(),
            IntegerInput::of(ranks.as_operand()),
            Threads::ONE,
        )
    }

    /// [`sorted_at`](Self::sorted_at) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_sorted_at<I: Integer, T: Operand<I>>(
        &self,
        axis: impl AxisArg,
        ranks: T,
    ) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone + PartialOrd + Send + Sync,
        D::Smaller: DimAdd<T::Dim>,
    {
        sort::sorted_at::<A, D, _>(
            Input::of(self.this()),
            axis.exact(),
            IntegerInput::of(ranks.as_operand()),
            Threads::pool(),
        )
    }

    /// Makes `self` what [`sorted`](Self::sorted) gives. It takes a copy as scratch.
    ///
    /// NumPy: `a.sort(axis, stable=True)`. PyTorch: none.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![[3, 1], [0, 2]];
    /// a.sort_inplace(1, Sort::Ascending)?;
    /// assert_eq!(a, array![[1, 3], [0, 2]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn sort_inplace(&mut self, axis: impl AxisArg, order: Sort) -> Result<()>
    where
        A: Clone + PartialOrd,
    {
        sort::sort_inplace(self.this_mut(), axis.exact(), order, Threads::ONE)
    }

    /// [`sort_inplace`](Self::sort_inplace) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_sort_inplace(&mut self, axis: impl AxisArg, order: Sort) -> Result<()>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        sort::sort_inplace(self.this_mut(), axis.exact(), order, Threads::pool())
    }

    /// [`argsort`](Self::argsort) by your own comparison. Ties keep their order.
    ///
    /// Python: `sorted(range(len(a)), key=...)`, for each lane.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let words = array!["ccc", "a", "bb", "d"];
    /// assert_eq!(words.argsort_by(0, |x, y| x.len().cmp(&y.len()))?, array![1, 3, 2, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn argsort_by(&self, axis: impl AxisArg, compare: impl FnMut(&A, &A) -> Ordering) -> Result<Array<usize, D>> {
        sort::argsort_by(self.this(), axis.exact(), compare)
    }

    /// [`argsort_by`](Self::argsort_by) with its lanes shared on the current rayon pool, and the same result.
    #[cfg(feature = "rayon")]
    fn par_argsort_by(&self, axis: impl AxisArg, compare: impl Fn(&A, &A) -> Ordering + Sync) -> Result<Array<usize, D>>
    where
        A: Send + Sync,
    {
        sort::shared_argsort_by(self.this(), axis.exact(), compare, Threads::pool())
    }
}

impl<A, D: Dimension> SortExt<A, D> for ArrayRef<A, D> {}
