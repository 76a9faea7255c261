//! Reading beyond the ends of an axis.

use ndarray::{Array, ArrayViewMut3, Axis, Dimension};

use super::output::{New, Output};
use super::shape;
use super::take::{replacing_axis, take};
use crate::args::Pad;
use crate::drive::select::AxisIndex;
use crate::drive::{IntegerInput, Integers, Mover, Threads, elementwise};
use crate::kernel::index::{Beyond, Bounds, Padding};
use crate::machine::{FIRST_CACHE, tuned};
use crate::strided::{Input, Slots, View, chunks};
use crate::{Error, Result};

impl<A> Pad<A> {
    /// How it copies the axis, or else its constant.
    pub(super) fn padding(&self) -> Result<Padding, &A> {
        match self {
            Self::Constant(value) => Err(value),
            Self::Edge => Ok(Padding::Edge),
            Self::Reflect => Ok(Padding::Reflect),
            Self::Symmetric => Ok(Padding::Symmetric),
            Self::Wrap => Ok(Padding::Wrap),
        }
    }
}

pub(crate) fn take_padded<A: Clone, I, E: Dimension>(
    table: Input<'_, A>,
    axis: i128,
    index: Input<'_, I>,
    mode: &Pad<A>,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let own = table.shape();
    let axis = shape::axis(axis, own.len())?;
    let index = IntegerInput::of(index).view();
    let beyond = Beyond::Padded(mode.padding().unwrap_or(Padding::Edge));
    let selection = replacing_axis(own, AxisIndex { axis, values: index.clone(), beyond });
    match (mode, own[axis]) {
        (Pad::Constant(value), 0) => New::array().produce(&selection.shape, |out| {
            let value = shape::broadcast("value", Input::of_scalar(value), &selection.shape)?;
            Ok(elementwise::copy_view(out, &value, Mover::cloning(), threads))
        }),
        (_, 0) => Err(Error::EmptyAxis { axis }),
        (_, len) => {
            let mut taken: Array<A, E> = take(&View::of(table), &selection, New::array(), threads)?;
            if let Pad::Constant(value) = mode
                && !taken.is_empty()
                && index.first_outside(Bounds::below(len), threads.workers()).is_some()
            {
                let shape = (own[..axis].iter().product(), index.len(), own[axis + 1..].iter().product());
                fill_outside(taken.view_mut().into_shape_with_order(shape)?, &index, len, value, threads);
            }
            Ok(taken)
        }
    }
}

/// Sets the slices of the middle axis whose index is not in `0..len`.
#[inline(never)]
fn fill_outside<A: Clone>(
    mut taken: ArrayViewMut3<'_, A>,
    index: &Integers<'_>,
    len: usize,
    value: &A,
    threads: Threads<A>,
) {
    let mut flags = [false; FIRST_CACHE];
    for positions in chunks(0..index.len(), tuned(FIRST_CACHE)) {
        let mut slots = flags.iter_mut();
        index.for_each(positions.clone(), &mut |block| {
            block.iter().zip(&mut slots).for_each(|(&at, flag)| *flag = at >= len as u64)
        });
        let shape = [positions.len(), 1];
        let mask = Input::of_shape(&flags[..positions.len()], &shape);
        elementwise::fill(Slots::of(&mut taken.slice_axis_mut(Axis(1), positions.into())), mask, value, threads);
    }
}
