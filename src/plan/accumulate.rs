//! Running totals.

use ndarray::{Array, Axis, Dimension};

use super::sort::drive;
use super::{New, Output, shape};
use crate::kernel::lanes::Primitives;
use crate::kernel::{self, Kind, Rule, Threads};
use crate::order::totals::Totals;
use crate::strided::View;
use crate::{Error, Result};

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
    /// `combine` is the same rule, for types that have no routine.
    pub(crate) fn by_rule<D: Dimension>(self, rule: Rule, combine: impl Fn(&mut A, &A)) -> Result<Array<A, D>> {
        if matches!(rule, Rule::Min | Rule::Max) {
            return self.fold(Totals::of::<A>(rule), combine);
        }
        let axis = shape::axis(self.axis, self.array.rank())?;
        if let Some(Kind::F16 | Kind::Bf16) = Kind::of::<A>() {
            let mut wide = self.copied::<D>()?.map(kernel::half_to_f64);
            wide.accumulate_axis_inplace(Axis(axis), |before, slot| {
                *slot = if rule == Rule::Prod { before * *slot } else { before + *slot };
            });
            return Ok(wide.mapv(kernel::f64_to_half));
        }
        let values = self.array.clone();
        let totals: Array<A, D> = self.fold(Totals::of::<A>(rule), combine)?;
        let shape = values.shape();
        let inner: usize = shape[axis + 1..].iter().product();
        let flat = totals.as_slice().expect("results are row-major");
        let overflows = |&at: &usize| {
            at / inner % shape[axis] > 0 && kernel::overflows(&flat[at - inner], values.get(at), rule == Rule::Prod)
        };
        match (0..flat.len()).find(overflows) {
            Some(at) => Err(Error::overflow(at, &shape)),
            None => Ok(totals),
        }
    }

    fn copied<D: Dimension>(&self) -> Result<Array<A, D>> {
        New::ARRAY.produce(&self.array.shape(), |out| Ok(kernel::copy(out, &self.array, self.threads)))
    }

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
        let mut totals: Array<A, D> = self.copied()?;
        totals.accumulate_axis_inplace(Axis(axis), |before, slot| {
            let value = core::mem::replace(slot, before.clone());
            combine(slot, &value);
        });
        Ok(totals)
    }
}
