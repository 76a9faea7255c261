//! Distinct values, and how often each occurs.

use ndarray::{Array1, ArrayRef, Dimension, Ix1};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::unique;
use crate::strided::Input;
use crate::{AxisArg, Integer, Result, Runs, Unique};

/// Finds and counts distinct values, in the order that [`SortExt`](crate::SortExt) describes.
///
/// So all NaNs are one value, within slices too, and so are both zeros. Each value is its first occurrence.
pub trait UniqueExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// The distinct elements, in ascending order.
    ///
    /// NumPy: `np.unique(a)`. PyTorch: `a.unique()`, which keeps each NaN.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[30, 10], [30, 20]].unique()?, array![10, 20, 30]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unique(&self) -> Result<Array1<A>>
    where
        A: Clone + PartialOrd,
    {
        unique::unique(Input::of(self.this()), Threads::ONE)
    }

    /// [`unique`](Self::unique) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unique(&self) -> Result<Array1<A>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        unique::unique(Input::of(self.this()), Threads::pool())
    }

    /// [`unique`](Self::unique), with where each value first occurs, which one each element is, and their counts.
    ///
    /// NumPy: `np.unique(a, True, True, True)`. PyTorch: `a.unique(return_inverse=True, return_counts=True)`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let found = array![30, 10, 30].unique_all()?;
    /// assert_eq!((found.values, found.first), (array![10, 30], array![1, 0]));
    /// assert_eq!((found.inverse, found.counts), (array![1, 0, 1], array![1, 2]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("unique_inverse", "factorize"))]
    #[inline]
    fn unique_all(&self) -> Result<Unique<A, Ix1, D>>
    where
        A: Clone + PartialOrd,
    {
        unique::unique_all(Input::of(self.this()), self.this().raw_dim(), Threads::ONE)
    }

    /// [`unique_all`](Self::unique_all) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unique_all(&self) -> Result<Unique<A, Ix1, D>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        unique::unique_all(Input::of(self.this()), self.this().raw_dim(), Threads::pool())
    }

    /// [`unique_all`](Self::unique_all) for the slices of an axis, each of which is compared in row-major order.
    ///
    /// NumPy: `np.unique(a, True, True, True, axis)`, which keeps each slice with a NaN. PyTorch: `a.unique(dim=axis)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let found = array![[1, 1], [0, 5], [1, 1]].unique_slices(0)?;
    /// assert_eq!((found.values, found.inverse), (array![[0, 5], [1, 1]], array![1, 0, 1]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn unique_slices(&self, axis: impl AxisArg) -> Result<Unique<A, D, Ix1>>
    where
        A: Clone + PartialOrd,
    {
        unique::unique_slices(Input::of(self.this()), axis.exact(), Threads::ONE)
    }

    /// [`unique_slices`](Self::unique_slices) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unique_slices(&self, axis: impl AxisArg) -> Result<Unique<A, D, Ix1>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        unique::unique_slices(Input::of(self.this()), axis.exact(), Threads::pool())
    }

    /// How often each integer from 0 to the greatest occurs, in a list of at least `least_len`.
    ///
    /// NumPy: `np.bincount(a.ravel(), minlength=least_len)`. PyTorch: `a.flatten().bincount(minlength=least_len)`.
    /// For weights, use [`index_add`](crate::IndexAxisExt::index_add).
    ///
    /// # Errors
    /// [`InvalidLabel`](crate::Error::InvalidLabel) for a negative integer, or one too large to have a count for
    /// each below it. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[2, 0], [2, 2]].bincount(4)?, array![1, 0, 3, 0]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("histogram"))]
    #[inline]
    fn bincount(&self, least_len: usize) -> Result<Array1<usize>>
    where
        A: Integer,
    {
        unique::bincount(Input::of(self.this()), least_len, Threads::ONE)
    }

    /// [`bincount`](Self::bincount) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_bincount(&self, least_len: usize) -> Result<Array1<usize>>
    where
        A: Integer,
    {
        unique::bincount(Input::of(self.this()), least_len, Threads::pool())
    }

    /// The values and the counts of [`unique_all`](Self::unique_all), without the cost of the rest.
    ///
    /// NumPy: `np.unique(a, return_counts=True)`. PyTorch: `a.unique(return_counts=True)`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![30, 10, 30].unique_counts()?, (array![10, 30], array![1, 2]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("value_counts"))]
    fn unique_counts(&self) -> Result<(Array1<A>, Array1<usize>)>
    where
        A: Clone + PartialOrd,
    {
        unique::unique_counts(Input::of(self.this()), Threads::ONE)
    }

    /// [`unique_counts`](Self::unique_counts) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unique_counts(&self) -> Result<(Array1<A>, Array1<usize>)>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        unique::unique_counts(Input::of(self.this()), Threads::pool())
    }

    /// The runs of equal neighbours, in row-major order.
    ///
    /// NumPy: none. PyTorch: `a.unique_consecutive(return_counts=True)`, in which each NaN is a run of its own.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let runs = array![7, 7, 2, 7].unique_consecutive()?;
    /// assert_eq!((runs.values, runs.counts), (array![7, 2, 7], array![2, 1, 1]));
    /// assert_eq!(runs.offsets, array![0, 2, 3, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("rle", "dedup"))]
    fn unique_consecutive(&self) -> Result<Runs<A>>
    where
        A: Clone + PartialOrd,
    {
        unique::unique_consecutive(Input::of(self.this()), Threads::ONE)
    }

    /// [`unique_consecutive`](Self::unique_consecutive) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unique_consecutive(&self) -> Result<Runs<A>>
    where
        A: Clone + PartialOrd + Send + Sync,
    {
        unique::unique_consecutive(Input::of(self.this()), Threads::pool())
    }
}

impl<A, D: Dimension> UniqueExt<A, D> for ArrayRef<A, D> {}
