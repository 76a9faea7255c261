//! Deleting and inserting slices.

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::{IntegerInput, Threads};
use crate::plan::edit;
use crate::{AxisArg, Integer, Operand, Result};

/// Makes a copy with some slices of an axis deleted or inserted.
pub trait EditExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// A copy without the slices at some positions. Those may count from the end, come in any order, and repeat.
    ///
    /// NumPy: `np.delete(a, positions, axis)`. PyTorch: none. To delete by a mask, [`compress`](crate::MaskExt::compress)
    /// by its negation.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for a
    /// position outside `-len..len`. [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 2, 3], [4, 5, 6]].delete(1, [-1, 0])?, array![[2], [5]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn delete<I: Integer>(&self, axis: impl AxisArg, positions: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        edit::delete(self.this(), axis.exact(), IntegerInput::of(positions.as_operand()), Threads::ONE)
    }

    /// [`delete`](Self::delete) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_delete<I: Integer>(&self, axis: impl AxisArg, positions: impl Operand<I>) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        edit::delete(self.this(), axis.exact(), IntegerInput::of(positions.as_operand()), Threads::pool())
    }

    /// A copy with a slice of `values` before each of some positions of `self`. The length of the axis means its end.
    /// Slices for one position keep their order.
    ///
    /// NumPy: `np.insert(a, positions, values, axis)` with a list. PyTorch: none.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the
    /// positions are 1-D, and the values are a scalar or have the rank of `self` and broadcast.
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for a position outside `-len..=len`.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 2, 3].insert(0, [3, 1, 1], [7, 8, 9])?, array![1, 8, 9, 2, 3, 7]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn insert<I: Integer>(
        &self,
        axis: impl AxisArg,
        positions: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        edit::insert(
            self.this(),
            axis.exact(),
            IntegerInput::of(positions.as_operand()),
            values.as_operand(),
            Threads::ONE,
        )
    }

    /// [`insert`](Self::insert) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_insert<I: Integer>(
        &self,
        axis: impl AxisArg,
        positions: impl Operand<I>,
        values: impl Operand<A>,
    ) -> Result<Array<A, D>>
    where
        A: Clone + Send + Sync,
    {
        edit::insert(
            self.this(),
            axis.exact(),
            IntegerInput::of(positions.as_operand()),
            values.as_operand(),
            Threads::pool(),
        )
    }
}

impl<A, D: Dimension> EditExt<A, D> for ArrayRef<A, D> {}
