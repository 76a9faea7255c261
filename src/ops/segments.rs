//! Reducing groups into a new array.

use ndarray::{Array, ArrayRef, Dimension};

use super::groups::Groups;
use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::groups;
use crate::reduce::SegmentReduction;
use crate::strided::Input;
use crate::{AxisArg, Result};

/// Reduces the slices of an axis by [`Groups`], into a new array.
pub trait SegmentExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// One slice for each group, by `Sum`, `Prod`, `Min`, `Max`, `WideSum` or `Mean` of [`reduce`](crate::reduce).
    /// Its terms are the group's slices alone, in index order. An empty group has the sum 0 and the product 1.
    ///
    /// NumPy: `np.maximum.reduceat(a, offsets[:-1], axis)` for groups that are not empty. PyTorch:
    /// `torch.segment_reduce(a, "max", offsets=offsets)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`CountMismatch`](crate::Error::CountMismatch) unless the axis
    /// has the slices that the groups were made for. [`EmptyGroup`](crate::Error::EmptyGroup) for `Min`, `Max` or `Mean`.
    /// [`Overflow`](crate::Error::Overflow) if a total of integers leaves their type at any step.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let groups = Groups::new([1, 0, 1], 2)?;
    /// assert_eq!(array![-7, -2, -4].segment_reduce(0, &groups, reduce::Max)?, array![-2, -4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("segment_sum", "reduceat", "groupby"))]
    fn segment_reduce(
        &self,
        axis: impl AxisArg,
        groups: &Groups,
        reduction: impl SegmentReduction<A>,
    ) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        groups::segment_reduce(Input::of(self.this()), axis.exact(), &groups.0, reduction, Threads::ONE)
    }

    /// [`segment_reduce`](Self::segment_reduce) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_segment_reduce(
        &self,
        axis: impl AxisArg,
        groups: &Groups,
        reduction: impl SegmentReduction<A>,
    ) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        groups::segment_reduce(Input::of(self.this()), axis.exact(), &groups.0, reduction, Threads::pool())
    }
}

impl<A, D: Dimension> SegmentExt<A, D> for ArrayRef<A, D> {}
