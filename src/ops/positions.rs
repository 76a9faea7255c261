//! Making positions: from ranges, from coordinates, and back.

use ndarray::{Array, Array1, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::{IntegerInput, Threads};
use crate::plan::positions;
use crate::strided::Input;
use crate::{Integer, Operand, Result};

/// `start..start + count` for each pair, joined. Either argument may be a scalar.
///
/// NumPy: `np.concatenate([np.arange(s, s + n) for s, n in zip(starts, counts)])`.
///
/// # Errors
/// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the two are scalars or 1-D, and broadcast.
/// [`InvalidCount`](crate::Error::InvalidCount) for a negative in either. [`TooLarge`](crate::Error::TooLarge).
///
/// # Examples
/// ```
/// # use ndarray::prelude::*;
/// use ndarray_ops::ranges;
///
/// assert_eq!(ranges([5, 0, 9], [2, 0, 3])?, array![5, 6, 9, 10, 11]);
/// assert_eq!(ranges(0, [2, 3])?, array![0, 1, 0, 1, 2]); // the rank within each run
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
#[doc(alias("arange", "ragged"))]
pub fn ranges<I: Integer, J: Integer>(starts: impl Operand<I>, counts: impl Operand<J>) -> Result<Array1<usize>> {
    positions::ranges(IntegerInput::of(starts.as_operand()), IntegerInput::of(counts.as_operand()))
}

/// Converts between row-major positions and coordinates, which lie along the last axis as in
/// [`argwhere`](crate::BoolExt::argwhere).
pub trait RavelExt<A: Integer, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// The position in `shape` of each row of coordinates.
    ///
    /// NumPy: `np.ravel_multi_index(np.moveaxis(a, -1, 0), shape)`. PyTorch: none.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the shape is 1-D, and
    /// [`InvalidCount`](crate::Error::InvalidCount) for a negative in it. [`AxisOutOfRange`](crate::Error::AxisOutOfRange)
    /// or [`CountMismatch`](crate::Error::CountMismatch) unless a last axis has a coordinate for each of its axes.
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for a coordinate outside its axis.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[0, 2], [1, 1]].ravel_index([2, 3])?, array![2, 4]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("ravel_multi_index"))]
    fn ravel_index<I: Integer>(&self, shape: impl Operand<I>) -> Result<Array<usize, D::Smaller>> {
        let coordinates = IntegerInput::of(Input::of(self.this()));
        positions::ravel_index(coordinates, IntegerInput::of(shape.as_operand()), Threads::<A>::ONE.workers())
    }

    /// [`ravel_index`](Self::ravel_index) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_ravel_index<I: Integer>(&self, shape: impl Operand<I>) -> Result<Array<usize, D::Smaller>> {
        let coordinates = IntegerInput::of(Input::of(self.this()));
        positions::ravel_index(coordinates, IntegerInput::of(shape.as_operand()), Threads::<A>::pool().workers())
    }

    /// The coordinates in `shape` of each position, along a new last axis.
    ///
    /// NumPy: `np.stack(np.unravel_index(a, shape), -1)`. PyTorch: `torch.stack(torch.unravel_index(a, shape), -1)`.
    ///
    /// # Errors
    /// [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the shape is 1-D, and
    /// [`InvalidCount`](crate::Error::InvalidCount) for a negative in it.
    /// [`IndexOutOfRange`](crate::Error::IndexOutOfRange) for a position that it does not have.
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![2, 4].unravel_index([2, 3])?, array![[0, 2], [1, 1]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn unravel_index<I: Integer>(&self, shape: impl Operand<I>) -> Result<Array<usize, D::Larger>> {
        let flat = IntegerInput::of(Input::of(self.this()));
        positions::unravel_index(flat, IntegerInput::of(shape.as_operand()), Threads::<A>::ONE.workers())
    }

    /// [`unravel_index`](Self::unravel_index) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_unravel_index<I: Integer>(&self, shape: impl Operand<I>) -> Result<Array<usize, D::Larger>> {
        let flat = IntegerInput::of(Input::of(self.this()));
        positions::unravel_index(flat, IntegerInput::of(shape.as_operand()), Threads::<A>::pool().workers())
    }
}

impl<A: Integer, D: Dimension> RavelExt<A, D> for ArrayRef<A, D> {}
