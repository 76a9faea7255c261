//! Where a result goes: into a new array, or into the caller's.

use alloc::vec::Vec;
use core::marker::PhantomData;

use ndarray::{Array, ArrayRef, Dimension};

use super::shape;
use crate::drive::{Mover, Threads, elementwise};
use crate::kernel::convert::Convert;
use crate::memory::{Buffer, NoMemory, Written, array_of, zeroed_primitives};
use crate::primitive::is_primitive;
use crate::strided::{Input, Shape, Slots, View};
use crate::threads::Workers;
use crate::{Error, Result};

pub(crate) trait Output<A>: Sized {
    type Value;

    /// Finds room with so many axes, of these lengths, and has it filled.
    fn produce_with(
        &mut self,
        rank: usize,
        len: impl Fn(usize) -> usize,
        fill: impl FnOnce(Slots<'_, A>) -> Result<Written>,
    ) -> Result<Self::Value>;

    #[inline(always)]
    fn produce(mut self, shape: &[usize], fill: impl FnOnce(Slots<'_, A>) -> Result<Written>) -> Result<Self::Value> {
        self.produce_with(shape.len(), |axis| shape[axis], fill)
    }
}

/// A new row-major array of rank `D`.
pub(crate) struct New<D>(PhantomData<D>);

impl<D> New<D> {
    #[inline(always)]
    pub fn array() -> Self {
        Self(PhantomData)
    }
}

#[inline(always)]
pub(super) fn dim_of<D: Dimension>(rank: usize, len: impl Fn(usize) -> usize) -> D {
    let mut dim = D::zeros(rank);
    dim.slice_mut().iter_mut().enumerate().for_each(|(axis, slot)| *slot = len(axis));
    dim
}

/// The shape of an array, but with this length on an axis.
#[inline(always)]
pub(super) fn with_len<D: Dimension>(shape: &[usize], axis: usize, len: usize) -> D {
    dim_of(shape.len(), |own| if own == axis { len } else { shape[own] })
}

#[inline(always)]
pub(super) fn without_axis<D: Dimension>(shape: &[usize], axis: usize) -> D {
    dim_of(shape.len() - 1, |own| shape[own + usize::from(own >= axis)])
}

#[cold]
fn too_large(rank: usize, len: &dyn Fn(usize) -> usize) -> Error {
    Error::too_large(&(0..rank).map(len).collect::<Shape>())
}

impl<A, D: Dimension> Output<A> for New<D> {
    type Value = Array<A, D>;

    #[inline(always)]
    fn produce_with(
        &mut self,
        rank: usize,
        len: impl Fn(usize) -> usize,
        fill: impl FnOnce(Slots<'_, A>) -> Result<Written>,
    ) -> Result<Array<A, D>> {
        let dim: D = dim_of(rank, &len);
        let buffer = if shape::is_visitable(dim.slice()) { Buffer::new(dim) } else { Err(NoMemory) };
        let Ok(mut buffer) = buffer else { return Err(too_large(rank, &len)) };
        let written = fill(buffer.slots())?;
        Ok(buffer.finish(written))
    }
}

impl<A, D: Dimension> Output<A> for &mut ArrayRef<A, D> {
    type Value = ();

    #[inline(always)]
    fn produce_with(
        &mut self,
        rank: usize,
        len: impl Fn(usize) -> usize,
        fill: impl FnOnce(Slots<'_, A>) -> Result<Written>,
    ) -> Result<()> {
        if !self.shape().iter().copied().eq((0..rank).map(&len)) {
            let shape: Shape = (0..rank).map(len).collect();
            shape::visitable(&shape)?;
            return shape::same("output", self.shape(), &shape);
        }
        shape::visitable(self.shape())?;
        fill(Slots::of(self)).map(drop)
    }
}

/// A new array of primitives, which are zeros until `fill` has them. It visits the whole of an input of some shape.
#[inline(always)]
pub(super) fn from_zeros<B, D: Dimension>(
    input: &[usize],
    dim: D,
    workers: Workers,
    fill: impl FnOnce(&mut [B]) -> Result<(), NoMemory>,
) -> Result<Array<B, D>> {
    shape::visitable(input)?;
    let mut results: Vec<B> =
        zeroed_primitives(shape::visitable(dim.slice())?, workers).map_err(|_| Error::too_large(dim.slice()))?;
    fill(&mut results).map_err(|_| Error::too_large(input))?;
    Ok(array_of(dim, results))
}

/// A new array that is all one value: zero if they are primitives, and else `any`, which it has unless it is empty.
pub(super) fn filled<A: Clone, D: Dimension>(dim: D, any: Option<&A>, threads: Threads<A>) -> Result<Array<A, D>> {
    if is_primitive::<A>() { from_zeros(&[], dim, threads.workers(), |_| Ok(())) } else { repeated(dim, any, threads) }
}

/// A new array that is all one value, which it has unless it is empty.
pub(super) fn repeated<A: Clone, D: Dimension>(dim: D, value: Option<&A>, threads: Threads<A>) -> Result<Array<A, D>> {
    New::array().produce(dim.slice(), |out| {
        let values = match value {
            Some(value) => shape::broadcast("value", Input::of_scalar(value), dim.slice())?,
            None => View::of(Input::of_shape(&[], dim.slice())),
        };
        Ok(elementwise::copy_view(out, &values, Mover::cloning(), threads))
    })
}

#[inline(always)]
pub(crate) fn cast<A: Convert, B: Convert, O: Output<B>>(
    array: Input<'_, A>,
    output: O,
    threads: Threads<B, A>,
) -> Result<O::Value> {
    output.produce(
        array.shape(),
        #[inline(always)]
        |out| Ok(elementwise::copy(out, array, Mover::converting(), threads)),
    )
}
