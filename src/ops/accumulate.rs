//! Running totals.

use core::ops::Add;

use ndarray::{Array, ArrayRef, Dimension};

use crate::args::Receiver;
use crate::kernel::Threads;
use crate::plan::Running;
use crate::reduce::{Accumulation, Sum};
use crate::strided::View;
use crate::{AxisArg, Result};

/// Keeps running totals along an axis, strictly in order. The element type is kept, and primitive integers wrap.
///
/// So one lane of floats stays on one thread, as does any type that is no primitive number.
pub trait AccumulateExt<A, D: Dimension>: Receiver<ArrayRef<A, D>> {
    /// Each element combined with all those before it on an axis, by `Sum`, `Prod`, `Min`, `Max` or `WideSum` of
    /// [`reduce`](crate::reduce).
    ///
    /// NumPy: `np.maximum.accumulate(a, axis)`. PyTorch: `a.cummax(axis).values`.
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![1, 5, 3, 7].accumulate(0, reduce::Max)?, array![1, 5, 5, 7]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    #[doc(alias("cumprod", "cummax", "cummin", "scan"))]
    fn accumulate(&self, axis: impl AxisArg, by: impl Accumulation<A>) -> Result<Array<A, D>> {
        by.accumulate(Running { array: View::of(self.this()), axis: axis.exact(), threads: Threads::ONE })
    }

    /// [`accumulate`](Self::accumulate) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_accumulate(&self, axis: impl AxisArg, by: impl Accumulation<A>) -> Result<Array<A, D>>
    where
        A: Send + Sync,
    {
        by.accumulate(Running { array: View::of(self.this()), axis: axis.exact(), threads: Threads::pool() })
    }

    /// [`accumulate`](Self::accumulate) by [`Sum`].
    ///
    /// NumPy: `np.cumsum(a, axis, a.dtype)`. PyTorch: `a.cumsum(axis, dtype=a.dtype)`, which on floats is
    /// [`WideSum`](crate::reduce::WideSum).
    ///
    /// # Errors
    /// [`AxisOutOfRange`](crate::Error::AxisOutOfRange). [`TooLarge`](crate::Error::TooLarge).
    ///
    /// # Examples
    /// ```
    /// # use ndarray::prelude::*;
    /// # use ndarray_ops::prelude::*;
    /// assert_eq!(array![[1, 2], [3, 4]].cumsum(1)?, array![[1, 3], [3, 7]]);
    /// # Ok::<(), ndarray_ops::Error>(())
    /// ```
    fn cumsum(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Clone + Add<Output = A>,
    {
        self.accumulate(axis, Sum)
    }

    /// [`cumsum`](Self::cumsum) on the current rayon pool, with the same bits.
    #[cfg(feature = "rayon")]
    fn par_cumsum(&self, axis: impl AxisArg) -> Result<Array<A, D>>
    where
        A: Clone + Add<Output = A> + Send + Sync,
    {
        self.par_accumulate(axis, Sum)
    }
}

impl<A, D: Dimension> AccumulateExt<A, D> for ArrayRef<A, D> {}
