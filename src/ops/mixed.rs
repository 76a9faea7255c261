//! Joining parts of mixed kinds and ranks.

use core::marker::PhantomData;

use ndarray::{Array, DimMax, Dimension, Ix1};

use crate::plan::join;
use crate::strided::{Few, Input};
use crate::{AxisArg, Operand, Result};

/// Joins any mix of arrays, views, lists and scalars along an axis, and only borrows them.
///
/// The result has their greatest rank, and at least one axis. A part with one axis fewer is one slice of `axis`.
///
/// | NumPy | Here |
/// | --- | --- |
/// | `np.vstack([row, a])` | `cat![0, row, a]` |
/// | `np.column_stack([a, column])` | `cat![1, a, column]` |
/// | `np.append(v, 7)`, `np.r_[0, v]` | `cat![0, v, 7]`, `cat![0, 0, v]` |
///
/// For a list of parts of one type, [`JoinExt`](crate::JoinExt) has `_into` and `par_` forms too.
///
/// # Errors
/// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`ShapeMismatch`](crate::Error::ShapeMismatch) unless the parts
/// agree on the other axes. [`TooLarge`](crate::Error::TooLarge).
///
/// # Examples
/// ```
/// # use ndarray::prelude::*;
/// # use ndarray_ops::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(cat![1, a, [5, 6]]?, array![[1, 2, 5], [3, 4, 6]]);
/// assert_eq!(cat![0, 0, a.row(1)]?, array![0, 3, 4]);
/// # Ok::<(), ndarray_ops::Error>(())
/// ```
#[macro_export]
#[doc(alias("vstack", "hstack", "column_stack", "append", "r_"))]
macro_rules! cat {
    ($axis:expr, $($part:expr),+ $(,)?) => {
        $crate::Mixed::new()$(.and(&$part))+.cat($axis)
    };
}

/// The parts of a [`cat!`], whose greatest rank is `D`.
#[doc(hidden)]
pub struct Mixed<'a, A, D> {
    parts: Few<Input<'a, A>, 4>,
    rank: PhantomData<D>,
}

impl<A> Mixed<'_, A, Ix1> {
    #[inline(always)]
    #[allow(clippy::new_without_default, reason = "only the macro makes one")]
    pub fn new() -> Self {
        Self { parts: Few::new(), rank: PhantomData }
    }
}

impl<'a, A, D: Dimension> Mixed<'a, A, D> {
    #[inline(always)]
    pub fn and<T: Operand<A>>(mut self, part: &'a T) -> Mixed<'a, A, <D as DimMax<T::Dim>>::Output>
    where
        D: DimMax<T::Dim>,
    {
        self.parts.push(part.as_operand());
        Mixed { parts: self.parts, rank: PhantomData }
    }

    #[inline]
    pub fn cat(self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Clone,
    {
        join::mixed(&self.parts, axis.exact())
    }
}
