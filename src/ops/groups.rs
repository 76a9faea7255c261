//! An index that is checked and arranged once, to be reduced by many times.

use core::fmt;

use ndarray::{Array1, ArrayBase, ArrayRef, DataMut, Dimension};

#[cfg(doc)]
use crate::Error;
use crate::args::Receiver;
use crate::drive::{IntegerInput, Threads};
use crate::plan::groups::{self, Arrangement};
use crate::plan::lists::collect;
use crate::reduce::Reduction;
use crate::strided::Slots;
use crate::{AxisArg, Integer, Operand, Result};

/// A 1-D index that was checked and arranged once, for [`group_reduce`](crate::GroupExt::group_reduce).
///
/// It says which group each slice of some values belongs to. Building one takes linear time, and at most three words
/// for each label and one for each group. It owns its data, so it can be kept, cloned and shared among threads.
///
/// ```
/// use ndarray::prelude::*;
/// use ndarray_ops::prelude::*;
///
/// let (source, target) = ([0, 1, 2, 2], [1, 0, 0, 1]);
/// let edges = Groups::new(target, 2)?.reading(source, 3)?;
/// let mut next = Array1::zeros(2);
/// // np.add.at(next, target, x[source])
/// next.group_reduce(0, &edges, [1.0, 2.0, 4.0], reduce::Sum)?;
/// assert_eq!(next, array![6.0, 5.0]);
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias("CSR", "segments"))]
pub struct Groups(pub(super) Arrangement);

impl Groups {
    /// So many `groups`, where slice `k` of the values is in group `labels[k]`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](Error::ShapeMismatch) unless the labels are 1-D. [`IndexOutOfRange`](Error::IndexOutOfRange)
    /// for a label outside `0..groups`. [`TooLarge`](Error::TooLarge).
    pub fn new<I: Integer>(labels: impl Operand<I>, groups: usize) -> Result<Self> {
        Arrangement::strictly(IntegerInput::of(labels.as_operand()), groups, Threads::<I>::ONE.workers()).map(Self)
    }

    /// [`new`](Self::new) on the current rayon pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_new<I: Integer>(labels: impl Operand<I>, groups: usize) -> Result<Self> {
        Arrangement::strictly(IntegerInput::of(labels.as_operand()), groups, Threads::<I>::pool().workers()).map(Self)
    }

    /// [`new`](Self::new) where a label outside `0..groups`, such as -1 for noise, is in no group.
    ///
    /// # Errors
    /// [`ShapeMismatch`](Error::ShapeMismatch) unless the labels are 1-D. [`TooLarge`](Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(Groups::skipping([1, -1, 1, 255], 2)?.counts()?, ndarray::array![0, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    pub fn skipping<I: Integer>(labels: impl Operand<I>, groups: usize) -> Result<Self> {
        Arrangement::skipping(IntegerInput::of(labels.as_operand()), groups, Threads::<I>::ONE.workers()).map(Self)
    }

    /// [`skipping`](Self::skipping) on the current rayon pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_skipping<I: Integer>(labels: impl Operand<I>, groups: usize) -> Result<Self> {
        Arrangement::skipping(IntegerInput::of(labels.as_operand()), groups, Threads::<I>::pool().workers()).map(Self)
    }

    /// The [`unique`](crate::UniqueExt::unique) keys of a list, and a group for each with the positions that have it.
    ///
    /// NumPy: `np.unique(keys, return_inverse=True)`, and then [`new`](Self::new).
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the keys are 1-D. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let (keys, groups) = Groups::by_key(["b", "a", "b"])?;
    /// assert_eq!((keys, groups.counts()?), (array!["a", "b"], array![1, 2]));
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("groupby"))]
    pub fn by_key<K: Clone + PartialOrd>(keys: impl Operand<K>) -> Result<(Array1<K>, Self)> {
        groups::by_key(keys.as_operand(), Threads::ONE).map(|(keys, groups)| (keys, Self(groups)))
    }

    /// [`by_key`](Self::by_key) on the current rayon pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_by_key<K: Clone + PartialOrd + Send + Sync>(keys: impl Operand<K>) -> Result<(Array1<K>, Self)> {
        groups::by_key(keys.as_operand(), Threads::pool()).map(|(keys, groups)| (keys, Self(groups)))
    }

    /// Group `g` is the slices `offsets[g]..offsets[g + 1]`, as with the `indptr` of a CSR matrix.
    ///
    /// # Errors
    /// [`ShapeMismatch`](Error::ShapeMismatch) unless the offsets are 1-D and not empty.
    /// [`InvalidOffset`](Error::InvalidOffset) unless they start at 0 and never fall. [`TooLarge`](Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(Groups::from_offsets([0, 2, 2, 5])?.counts()?, ndarray::array![2, 0, 3]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("indptr"))]
    pub fn from_offsets<I: Integer>(offsets: impl Operand<I>) -> Result<Self> {
        Arrangement::from_offsets(IntegerInput::of(offsets.as_operand())).map(Self)
    }

    /// The same groups for values that have `len` slices, where position `k` reads slice `source[k]`.
    ///
    /// Reducing `x` by them is reducing `x.index_select(axis, source)` by `self`, without making that copy.
    ///
    /// # Errors
    /// [`ShapeMismatch`](Error::ShapeMismatch) unless the source is 1-D. [`CountMismatch`](Error::CountMismatch) unless
    /// it has an index for each slice that `self` takes. [`IndexOutOfRange`](Error::IndexOutOfRange) for one outside
    /// `0..len`. [`TooLarge`](Error::TooLarge).
    #[doc(alias("embedding_bag", "message_passing"))]
    pub fn reading<I: Integer>(&self, source: impl Operand<I>, len: usize) -> Result<Self> {
        self.0.reading(IntegerInput::of(source.as_operand()), len).map(Self)
    }

    /// The slices that the groups read: those of the first in index order, then those of the second, and so on.
    ///
    /// # Errors
    /// [`TooLarge`](Error::TooLarge) if the memory is refused.
    pub fn order(&self) -> Result<Array1<usize>> {
        collect(self.0.grouping().grouped()).map(Array1::from)
    }

    /// Where each group starts in [`order`](Self::order), and then the end.
    ///
    /// # Errors
    /// [`TooLarge`](Error::TooLarge) if the memory is refused.
    pub fn offsets(&self) -> Result<Array1<usize>> {
        collect(self.0.grouping().offsets().iter().copied()).map(Array1::from)
    }

    /// How many slices each group reads.
    ///
    /// # Errors
    /// [`TooLarge`](Error::TooLarge) if the memory is refused.
    pub fn counts(&self) -> Result<Array1<usize>> {
        collect(self.0.grouping().offsets().windows(2).map(|pair| pair[1] - pair[0])).map(Array1::from)
    }
}

impl fmt::Debug for Groups {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Groups")
            .field("groups", &self.0.grouping().groups())
            .field("slices", &self.0.grouping().slices())
            .finish_non_exhaustive()
    }
}

/// Reduces by [`Groups`].
///
/// ```text
/// self:   (A, groups, C)   axis 1
/// values: (A, slices, C)   or a scalar; axes of length 1 broadcast
/// ```
pub trait GroupExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// [`index_reduce`](crate::IndexAxisExt::index_reduce) by the groups' labels, bit for bit, with no index to check.
    /// An empty group leaves its slot alone.
    ///
    /// NumPy: `np.add.at(a, labels, values)` on axis 0. PyTorch: `a.index_add_(axis, labels, values)`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](Error::AxisOutOfRange). [`CountMismatch`](Error::CountMismatch) unless the axis has a slot for
    /// each group. [`ShapeMismatch`](Error::ShapeMismatch) unless the values are a scalar, or have the rank of `self`
    /// and broadcast. [`TooLarge`](Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let groups = Groups::new([2, 0, 2], 3)?;
    /// let mut means = array![0.0, -1.0, 0.0];
    /// means.group_reduce(0, &groups, [1.0, 5.0, 2.0], reduce::Mean.exclude_self())?;
    /// assert_eq!(means, array![5.0, -1.0, 1.5]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("embedding_bag"))]
    #[inline]
    fn group_reduce(
        &mut self,
        axis: impl AxisArg,
        groups: &Groups,
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()> {
        let table = Slots::of(self.this_mut());
        groups::reduce(table, axis.exact(), &groups.0, values.as_operand(), reduction, Threads::ONE)
    }

    /// [`group_reduce`](Self::group_reduce) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_group_reduce(
        &mut self,
        axis: impl AxisArg,
        groups: &Groups,
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()>
    where
        A: Send + Sync,
    {
        let table = Slots::of(self.this_mut());
        groups::reduce(table, axis.exact(), &groups.0, values.as_operand(), reduction, Threads::pool())
    }
}

impl<A, D: Dimension> GroupExt<A, D> for ArrayRef<A, D> {}
impl<A, S: DataMut<Elem = A>, D: Dimension> GroupExt<A, D> for ArrayBase<S, D, A> {}
