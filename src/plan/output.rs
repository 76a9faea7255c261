//! Where a result goes: into a new array, or into the caller's.

use core::marker::PhantomData;

use ndarray::{Array, ArrayRef, Dimension};

use super::shape;
use crate::kernel::{self, Buffer, Convert, Op, Threads, Written};
use crate::strided::{View, ViewMut};
use crate::{Error, Result};

pub(crate) trait Output<A> {
    type Value;
    /// The slots hold no values, and nobody sees them if the call fails.
    const FRESH: bool;

    /// Finds room of this shape and has it filled.
    fn produce(self, shape: &[usize], fill: impl FnOnce(ViewMut<'_, A>) -> Result<Written>) -> Result<Self::Value>;
}

/// A new row-major array of rank `D`.
pub(crate) struct New<D>(PhantomData<D>);

impl<D> New<D> {
    pub const ARRAY: Self = Self(PhantomData);
}

impl<A, D: Dimension> Output<A> for New<D> {
    type Value = Array<A, D>;
    const FRESH: bool = true;

    #[inline]
    fn produce(self, shape: &[usize], fill: impl FnOnce(ViewMut<'_, A>) -> Result<Written>) -> Result<Array<A, D>> {
        shape::visitable(shape)?;
        let mut buffer = Buffer::new(shape).ok_or_else(|| Error::too_large(shape))?;
        let written = fill(buffer.view())?;
        Ok(buffer.finish(written))
    }
}

impl<A, D: Dimension> Output<A> for &mut ArrayRef<A, D> {
    type Value = ();
    const FRESH: bool = false;

    #[inline]
    fn produce(self, shape: &[usize], fill: impl FnOnce(ViewMut<'_, A>) -> Result<Written>) -> Result<()> {
        shape::visitable(shape)?;
        shape::same("output", self.shape(), shape)?;
        fill(ViewMut::of(self)).map(drop)
    }
}

pub(crate) fn cast<A: Convert, B: Convert, O: Output<B>>(
    array: View<'_, A>,
    output: O,
    threads: Threads<B, A>,
) -> Result<O::Value> {
    output.produce(&array.shape(), |out| Ok(kernel::apply(out, &array, &Op::converting(), threads)))
}
