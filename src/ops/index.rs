//! NumPy's advanced indexing.

use ndarray::{ArrayBase, ArrayD, ArrayRef, DataMut, Dimension};

use crate::args::Receiver;
use crate::drive::Threads;
use crate::plan::{New, Target, advanced};
use crate::reduce::Reduction;
use crate::strided::{Input, Slots};
use crate::{Indexer, Operand, Result};

/// Reads and writes by an advanced index, spelt with [`ix!`](crate::ix).
///
/// The rules are NumPy's. PyTorch reads an index of `uint8` as a mask, and places an integer beside an index array
/// differently.
pub trait IndexExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Copies the elements that an index selects.
    ///
    /// NumPy: `a[index]`. PyTorch: `a[index]`.
    ///
    /// # Errors
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for an index outside `-len..len`.
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) if a mask does not match its axes or index arrays do not
    /// broadcast together. [`InvalidRange`](crate::Error::InvalidRange),
    /// [`TooManyIndices`](crate::Error::TooManyIndices) or [`SecondEllipsis`](crate::Error::SecondEllipsis) for a
    /// malformed index. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let a = array![[0, 1, 2], [3, 4, 5]];
    /// assert_eq!(a.index_get(ix![&[0, 1], &[2, -3]])?, array![2, 3].into_dyn());
    /// assert_eq!(a.index_get(ix![&[false, true], 1..])?, array![[4, 5]].into_dyn());
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("fancy_indexing", "getitem", "GatherND"))]
    #[inline]
    fn index_get(&self, index: &[Indexer<'_>]) -> Result<ArrayD<A>>
    where
        A: Clone,
    {
        advanced::index_get(Input::of(self.this()), index, None, New::array(), Threads::ONE)
    }

    /// [`index_get`](Self::index_get) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_get(&self, index: &[Indexer<'_>]) -> Result<ArrayD<A>>
    where
        A: Clone + Send + Sync,
    {
        advanced::index_get(Input::of(self.this()), index, None, New::array(), Threads::pool())
    }

    /// [`index_get`](Self::index_get) into `out`.
    ///
    /// # Errors
    /// As for [`index_get`](Self::index_get), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the
    /// result's shape.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(2);
    /// array![5, 6, 7].index_get_into(ix![&[-1, 0]], &mut out)?;
    /// assert_eq!(out, array![7, 5]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_get_into(&self, index: &[Indexer<'_>], out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone,
    {
        advanced::index_get(Input::of(self.this()), index, None, out, Threads::ONE)
    }

    /// [`index_get_into`](Self::index_get_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_get_into(&self, index: &[Indexer<'_>], out: &mut ArrayRef<A, impl Dimension>) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        advanced::index_get(Input::of(self.this()), index, None, out, Threads::pool())
    }

    /// Assigns values to the elements that an index selects.
    ///
    /// NumPy: `a[index] = values`. PyTorch: `a.index_put_(index, values)`.
    ///
    /// The values broadcast to the shape that [`index_get`](Self::index_get) would return, after dropping surplus
    /// leading axes of length 1. Where an index repeats, the last value wins.
    ///
    /// # Errors
    /// As for [`index_get`](Self::index_get), and [`ShapeMismatch`](crate::Error::ShapeMismatch) if the values do not
    /// broadcast.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = Array2::zeros((2, 3));
    /// a.index_put(ix![&[0, 1], &[2, 0]], &[7, 8])?;
    /// a.index_put(ix![.., &[false, true, false]], 1)?;
    /// assert_eq!(a, array![[0, 1, 7], [8, 1, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("setitem", "ScatterND"))]
    #[inline]
    fn index_put(&mut self, index: &[Indexer<'_>], values: impl Operand<A>) -> Result<()>
    where
        A: Clone,
    {
        advanced::index_put(Target::in_place(self.this_mut()), index, values.as_operand(), Threads::ONE)
    }

    /// [`index_put`](Self::index_put) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_put(&mut self, index: &[Indexer<'_>], values: impl Operand<A>) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        advanced::index_put(Target::in_place(self.this_mut()), index, values.as_operand(), Threads::pool())
    }

    /// [`index_put`](Self::index_put) on a copy of `self` in `out`.
    ///
    /// # Errors
    /// As for [`index_put`](Self::index_put), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless `out` has the
    /// shape of `self`.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(3);
    /// array![1, 2, 3].index_put_into(ix![&[1]], 9, &mut out)?;
    /// assert_eq!(out, array![1, 9, 3]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_put_into(
        &self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone,
    {
        advanced::index_put(Target::copy_of(self.this(), out)?, index, values.as_operand(), Threads::ONE)
    }

    /// [`index_put_into`](Self::index_put_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_put_into(
        &self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Clone + Send + Sync,
    {
        advanced::index_put(Target::copy_of(self.this(), out)?, index, values.as_operand(), Threads::pool())
    }

    /// Combines values into the elements that an index selects, by a [reduction](crate::reduce).
    ///
    /// NumPy: `np.add.at(a, index, values)`. PyTorch: `a.index_put_(index, values, accumulate=True)`.
    ///
    /// # Errors
    /// As for [`index_put`](Self::index_put).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut counts = Array2::zeros((2, 2));
    /// counts.index_put_reduce(ix![&[0, 0, 1], &[1, 1, 0]], 1, reduce::Sum)?;
    /// assert_eq!(counts, array![[0, 2], [1, 0]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("add.at", "histogram2d"))]
    #[inline]
    fn index_put_reduce(
        &mut self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()> {
        advanced::index_put_reduce(
            Target::in_place(self.this_mut()),
            index,
            values.as_operand(),
            reduction,
            Threads::ONE,
        )
    }

    /// [`index_put_reduce`](Self::index_put_reduce) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_put_reduce(
        &mut self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
    ) -> Result<()>
    where
        A: Send + Sync,
    {
        advanced::index_put_reduce(
            Target::in_place(self.this_mut()),
            index,
            values.as_operand(),
            reduction,
            Threads::pool(),
        )
    }

    /// [`index_put_reduce`](Self::index_put_reduce) on a copy of `self` in `out`.
    ///
    /// # Errors
    /// As for [`index_put_reduce`](Self::index_put_reduce), and [`ShapeMismatch`](crate::Error::ShapeMismatch) unless
    /// `out` has the shape of `self`.
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut out = Array1::zeros(3);
    /// array![1, 2, 3].index_put_reduce_into(ix![&[1, 1]], 10, reduce::Prod, &mut out)?;
    /// assert_eq!(out, array![1, 200, 3]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn index_put_reduce_into(
        &self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()> {
        advanced::index_put_reduce(
            Target::copy_of(self.this(), out)?,
            index,
            values.as_operand(),
            reduction,
            Threads::ONE,
        )
    }

    /// [`index_put_reduce_into`](Self::index_put_reduce_into) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_index_put_reduce_into(
        &self,
        index: &[Indexer<'_>],
        values: impl Operand<A>,
        reduction: impl Reduction<A>,
        out: &mut ArrayRef<A, impl Dimension>,
    ) -> Result<()>
    where
        A: Send + Sync,
    {
        advanced::index_put_reduce(
            Target::copy_of(self.this(), out)?,
            index,
            values.as_operand(),
            reduction,
            Threads::pool(),
        )
    }

    /// Calls `combine(slot, value)` on each selected element and its value, in row-major order.
    ///
    /// NumPy: `ufunc.at(a, index, values)`. PyTorch: none.
    ///
    /// # Errors
    /// As for [`index_put`](Self::index_put).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut words = Array1::from_elem(2, String::new());
    /// words.index_put_with(ix![&[1, 0, 1]], &['h', 'a', 'i'], |word, letter| word.push(*letter))?;
    /// assert_eq!(words, array!["a", "hi"]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("ufunc.at"))]
    #[inline]
    fn index_put_with<B>(
        &mut self,
        index: &[Indexer<'_>],
        values: impl Operand<B>,
        combine: impl FnMut(&mut A, &B),
    ) -> Result<()> {
        advanced::index_put_with(Slots::of(self.this_mut()), index, values.as_operand(), combine)
    }
}

impl<A, D: Dimension> IndexExt<A, D> for ArrayRef<A, D> {}
impl<A, S: DataMut<Elem = A>, D: Dimension> IndexExt<A, D> for ArrayBase<S, D, A> {}
