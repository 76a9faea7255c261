//! Running totals.

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::drive::{Mover, Threads};
use crate::plan::accumulate::{self, Accumulate};
use crate::reduce::{Accumulation, Sum, Summable};
use crate::strided::Input;
use crate::{AxisArg, Primitive, Result};

/// Keeps running totals along an axis, strictly in order.
///
/// A sum or product of primitive integers that does not fit is an error, though [`Wrapping`](core::num::Wrapping)
/// wraps. One of `f16` or `bf16` is kept in `f64`, and each result is rounded once.
/// A single lane is shared among threads only if it is a long sum of integers.
pub trait AccumulateExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Each element combined with all those before it on an axis, by `Sum`, `Prod`, `Min`, `Max` or `WideSum` of
    /// [`reduce`](crate::reduce).
    ///
    /// NumPy: `np.maximum.accumulate(a, axis)`. PyTorch: `a.cummax(axis).values`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`Overflow`](crate::Error::Overflow).
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 5, 3, 7].accumulate(0, reduce::Max)?, array![1, 5, 5, 7]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("cumprod", "cummax", "cummin", "scan"))]
    #[inline]
    fn accumulate(&self, axis: impl AxisArg, by: impl Accumulation<A>) -> Result<Array<A, D>> {
        accumulate::of_own_type(Input::of(self.this()), axis.exact(), by.scanner(), Threads::ONE)
    }

    /// [`accumulate`](Self::accumulate) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_accumulate(&self, axis: impl AxisArg, by: impl Accumulation<A>) -> Result<Array<A, D>>
    where
        A: Send + Sync,
    {
        accumulate::of_own_type(Input::of(self.this()), axis.exact(), by.scanner(), Threads::pool())
    }

    /// [`accumulate`](Self::accumulate) by [`Sum`].
    ///
    /// NumPy: `np.cumsum(a, axis)`. PyTorch: `a.cumsum(axis)`, which on `f32` is [`WideSum`](crate::reduce::WideSum).
    /// Both widen integers and `bool` to 64 bits, as [`cumsum_cast`](Self::cumsum_cast) does on request.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`Overflow`](crate::Error::Overflow).
    /// [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 2], [3, 4]].cumsum(1)?, array![[1, 3], [3, 7]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    ///
    /// `bool` has no sum of its own type:
    ///
    /// ```compile_fail,E0277
    /// # use ndarray_ops::prelude::*;
    /// ndarray::array![true, false].cumsum(0);
    /// ```
    #[inline]
    fn cumsum(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Summable,
    {
        self.accumulate(axis, Sum)
    }

    /// [`cumsum`](Self::cumsum) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cumsum(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Summable + Send + Sync,
    {
        self.par_accumulate(axis, Sum)
    }

    /// [`cast`](crate::CastExt::cast) and then [`cumsum`](Self::cumsum), with no array between them. It counts `bool`.
    ///
    /// NumPy: `np.cumsum(a, axis, dtype)`. PyTorch: `a.cumsum(axis, dtype=dtype)`.
    ///
    /// # Errors
    /// Those of [`cumsum`](Self::cumsum).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![200_u8, 100].cumsum_cast::<u32>(0)?, array![200, 300]);
    /// assert_eq!(array![true, false, true].cumsum_cast::<usize>(0)?, array![1, 1, 2]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[inline]
    fn cumsum_cast<B: Primitive + Summable>(&self, axis: impl AxisArg) -> Result<Array<B, D>>
    where
        A: Primitive,
    {
        let threads = (Threads::ONE, Threads::ONE);
        accumulate::of_copy(Input::of(self.this()), axis.exact(), Mover::converting(), Sum.scanner(), threads)
    }

    /// [`cumsum_cast`](Self::cumsum_cast) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cumsum_cast<B: Primitive + Summable>(&self, axis: impl AxisArg) -> Result<Array<B, D>>
    where
        A: Primitive,
    {
        let threads = (Threads::pool(), Threads::pool());
        accumulate::of_copy(Input::of(self.this()), axis.exact(), Mover::converting(), Sum.scanner(), threads)
    }

    /// Makes `self` what [`cumsum`](Self::cumsum) gives. After an overflow it is as it was. Row-major primitives need no
    /// scratch, and anything else takes a copy.
    ///
    /// NumPy: `np.cumsum(a, axis, out=a)`. PyTorch: `a.cumsum_(axis)`.
    ///
    /// # Errors
    /// As for [`cumsum`](Self::cumsum).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// let mut a = array![[1, 2], [3, 4]];
    /// a.cumsum_inplace(0)?;
    /// assert_eq!(a, array![[1, 2], [4, 6]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn cumsum_inplace(&mut self, axis: impl AxisArg) -> Result<()>
    where
        A: Summable,
    {
        accumulate::sum_inplace(self.this_mut(), axis.exact(), Sum.scanner(), Threads::ONE)
    }

    /// [`cumsum_inplace`](Self::cumsum_inplace) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cumsum_inplace(&mut self, axis: impl AxisArg) -> Result<()>
    where
        A: Summable + Send + Sync,
    {
        accumulate::sum_inplace(self.this_mut(), axis.exact(), Sum.scanner(), Threads::pool())
    }
}

impl<A, D: Dimension> AccumulateExt<A, D> for ArrayRef<A, D> {}
