//! Reads whose rank differs from the array's, and is still known at compile time.

use ndarray::{Array, ArrayRef, DimAdd, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::along::{self, Rules};
use crate::plan::{New, advanced, padded};
use crate::strided::Input;
use crate::{AxisArg, Indexer, Integer, Operand, Pad, Result};

/// The rank `D` with one axis replaced by the rank `E`.
pub(super) type Replaced<D, E> = <<D as Dimension>::Smaller as DimAdd<E>>::Output;

/// Reads by an index of any rank, and keeps the result's rank static.
///
/// ```text
/// self:   (A, len,  C)   axis 1
/// index:     (m, n)
/// result: (A, m, n, C)
/// ```
pub trait TakeExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Copies a slice of an axis for each index. Negative indices count from the end.
    ///
    /// NumPy: `np.take(a, index, axis)`. PyTorch: `a[:, index]` on axis 1.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for an
    /// index outside `-len..len`. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let table = array![[0, 1], [2, 3], [4, 5]];
    /// assert_eq!(table.take(0, &array![[2], [-3]])?, array![[[4, 5]], [[0, 1]]]);
    /// assert_eq!(table.take(1, 0)?, array![0, 2, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("embedding", "Gather"))]
    #[inline]
    fn take<I: Integer, T: Operand<I>>(&self, axis: impl AxisArg, index: T) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone,
        D::Smaller: DimAdd<T::Dim>,
    {
        along::read(
            Input::of(self.this()),
            Rules::Take.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::ONE,
        )
    }

    /// [`take`](Self::take) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_take<I: Integer, T: Operand<I>>(&self, axis: impl AxisArg, index: T) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone + Send + Sync,
        D::Smaller: DimAdd<T::Dim>,
    {
        along::read(
            Input::of(self.this()),
            Rules::Take.along(axis.exact(), index.as_operand()),
            New::array(),
            Threads::pool(),
        )
    }

    /// [`take`](Self::take) as if [`pad`](crate::RearrangeExt::pad) had extended the axis without end. So every
    /// integer is valid, and `-1` is the position before the first.
    ///
    /// NumPy: `np.take(a, index, axis, mode="clip")` is `Pad::Edge`, and `mode="wrap"` is `Pad::Wrap`. PyTorch: none.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`EmptyAxis`](crate::Error::EmptyAxis) if the axis is empty
    /// and the mode is not a constant. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![10, 20, 30];
    /// assert_eq!(a.take_padded(0, [-1, 1, 4], Pad::Constant(0))?, array![0, 20, 0]);
    /// assert_eq!(a.take_padded(0, [-1, 1, 4], Pad::Wrap)?, array![30, 20, 20]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn take_padded<I: Integer, T: Operand<I>>(
        &self,
        axis: impl AxisArg,
        index: T,
        mode: Pad<A>,
    ) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone,
        D::Smaller: DimAdd<T::Dim>,
    {
        padded::take_padded(Input::of(self.this()), axis.exact(), index.as_operand(), &mode, Threads::ONE)
    }

    /// [`take_padded`](Self::take_padded) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_take_padded<I: Integer, T: Operand<I>>(
        &self,
        axis: impl AxisArg,
        index: T,
        mode: Pad<A>,
    ) -> Result<Array<A, Replaced<D, T::Dim>>>
    where
        A: Clone + Send + Sync,
        D::Smaller: DimAdd<T::Dim>,
    {
        padded::take_padded(Input::of(self.this()), axis.exact(), index.as_operand(), &mode, Threads::pool())
    }

    /// [`index_get`](crate::IndexExt::index_get) with a result of the rank `E`.
    ///
    /// NumPy: `a[index]`. PyTorch: `a[index]`.
    ///
    /// # Errors
    /// As for [`index_get`](crate::IndexExt::index_get), and [`CountMismatch`](crate::Error::CountMismatch) if the
    /// result has another rank.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let diagonal: Array1<i32> = array![[1, 2], [3, 4]].index_get_as(ix![&[0, 1], &[0, 1]])?;
    /// assert_eq!(diagonal, array![1, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_get_as<E: Dimension>(&self, index: &[Indexer<'_>]) -> Result<Array<A, E>>
    where
        A: Clone,
    {
        advanced::index_get_as(Input::of(self.this()), index, Threads::ONE)
    }

    /// [`index_get_as`](Self::index_get_as) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_get_as<E: Dimension>(&self, index: &[Indexer<'_>]) -> Result<Array<A, E>>
    where
        A: Clone + Send + Sync,
    {
        advanced::index_get_as(Input::of(self.this()), index, Threads::pool())
    }
}

impl<A, D: Dimension> TakeExt<A, D> for ArrayRef<A, D> {}
