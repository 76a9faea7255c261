//! Running totals.

use ndarray::{Array, Axis, Dimension};

use super::sort::drive;
use super::{New, Output, shape};
use crate::Result;
use crate::kernel::lanes::Primitives;
use crate::kernel::{self, Threads};
use crate::order::totals::Totals;
use crate::strided::View;

/// A call for running totals, whose axis is not checked yet.
pub struct Running<'a, A> {
    pub(crate) array: View<'a, A>,
    pub(crate) axis: i128,
    pub(crate) threads: Threads<A>,
}

/// How each value meets the total before it.
pub trait Accumulate<A> {
    #[doc(hidden)]
    fn accumulate<D: Dimension>(self, running: Running<'_, A>) -> Result<Array<A, D>>;
}

impl<A: Clone> Running<'_, A> {
    /// Uses `totals` if there are any, and otherwise `combine`, which is the same rule.
    #[inline]
    pub(crate) fn fold<D: Dimension>(
        self,
        totals: Option<Totals>,
        combine: impl Fn(&mut A, &A),
    ) -> Result<Array<A, D>> {
        let Self { array, threads, .. } = &self;
        let axis = shape::axis(self.axis, array.rank())?;
        if let Some((totals, input)) = totals.zip(Primitives::of(array)) {
            return drive(array, &array.shape(), |results| totals.run(&input, axis, results, threads.workers()));
        }
        let mut totals: Array<A, D> =
            New::ARRAY.produce(&array.shape(), |out| Ok(kernel::copy(out, array, *threads)))?;
        totals.accumulate_axis_inplace(Axis(axis), |before, slot| {
            let value = core::mem::replace(slot, before.clone());
            combine(slot, &value);
        });
        Ok(totals)
    }
}
