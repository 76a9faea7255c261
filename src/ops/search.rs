//! Searching.

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::search;
use crate::strided::Input;
use crate::{Operand, Result, Side};

/// Looks values up, in the order that [`SortExt`](crate::SortExt) describes.
pub trait SearchExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Where each query would go in `self`, which is 1-D and ascending, to keep it so.
    ///
    /// NumPy: `np.searchsorted(a, queries, side)`. PyTorch: `torch.searchsorted(a, queries, side=side)`.
    ///
    /// The order of `self` is not checked. If it is wrong, each result is still in `0..=len`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `self` is 1-D. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let edges = array![1.0, 2.0, 2.0, 5.0];
    /// assert_eq!(edges.searchsorted([2.0, 9.0], Side::Left)?, array![1, 4]);
    /// assert_eq!(edges.searchsorted(2.0, Side::Right)?, arr0(3));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("bucketize", "digitize"))]
    #[inline]
    fn searchsorted<Q: Operand<A>>(&self, queries: Q, side: Side) -> Result<Array<usize, Q::Dim>>
    where
        A: PartialOrd,
    {
        search::searchsorted(Input::of(self.this()), queries.as_operand(), side, Threads::ONE)
    }

    /// [`searchsorted`](Self::searchsorted) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_searchsorted<Q: Operand<A>>(&self, queries: Q, side: Side) -> Result<Array<usize, Q::Dim>>
    where
        A: PartialOrd + Send + Sync,
    {
        search::searchsorted(Input::of(self.this()), queries.as_operand(), side, Threads::pool())
    }

    /// Whether each element is in a set of any shape. NaN is in no set.
    ///
    /// NumPy: `np.isin(a, set)`. PyTorch: `torch.isin(a, set)`.
    ///
    /// # Errors
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[4, 5], [6, 4]].isin([6, 4])?, array![[true, false], [true, true]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("in1d"))]
    #[inline]
    fn isin(&self, set: impl Operand<A>) -> Result<Array<bool, D>>
    where
        A: PartialOrd,
    {
        search::isin(Input::of(self.this()), set.as_operand(), Threads::ONE)
    }

    /// [`isin`](Self::isin) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_isin(&self, set: impl Operand<A>) -> Result<Array<bool, D>>
    where
        A: PartialOrd + Send + Sync,
    {
        search::isin(Input::of(self.this()), set.as_operand(), Threads::pool())
    }
}

impl<A, D: Dimension> SearchExt<A, D> for ArrayRef<A, D> {}
