//! Reading beyond the ends of an axis.

use ndarray::{Array, Dimension};

use super::along::replacing_axis;
use super::take::take;
use super::{New, Output, Target, masks, shape};
use crate::args::Pad;
use crate::kernel::{self, AxisIndex, Beyond, Bounds, Integers, Padding, Threads};
use crate::strided::{View, ViewMut, chunks};
use crate::tuning::STAGED_FLAGS;
use crate::{Error, Result};

pub(crate) fn take_padded<A: Clone, I, E: Dimension>(
    table: View<'_, A>,
    axis: i128,
    index: View<'_, I>,
    mode: &Pad<A>,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let own = table.shape();
    let axis = shape::axis(axis, own.len())?;
    let padding = match mode {
        Pad::Constant(_) | Pad::Edge => Padding::Edge,
        Pad::Reflect => Padding::Reflect,
        Pad::Symmetric => Padding::Symmetric,
        Pad::Wrap => Padding::Wrap,
    };
    let index = Integers::new(index);
    let selection = replacing_axis(&own, AxisIndex { axis, values: index.clone(), beyond: Beyond::Padded(padding) });
    match (mode, own[axis]) {
        (Pad::Constant(value), 0) => New::ARRAY.produce(&selection.shape, |out| {
            Ok(kernel::copy(out, &shape::broadcast("value", &View::of_scalar(value), &selection.shape)?, threads))
        }),
        (Pad::Constant(value), len) => {
            let mut taken: Array<A, E> = take(&table, &selection, New::ARRAY, threads)?;
            if !taken.is_empty() && index.first_outside(Bounds::below(len), threads.workers()).is_some() {
                let shape = [own[..axis].iter().product(), index.layout().len(), own[axis + 1..].iter().product()];
                fill_outside(ViewMut::of(&mut taken).reshaped(&shape), &index, len, value, threads)?;
            }
            Ok(taken)
        }
        (_, 0) => Err(Error::EmptyAxis { axis }),
        _ => take(&table, &selection, New::ARRAY, threads),
    }
}

/// Sets the slices whose index is not in `0..len`. They are those of the middle axis of three.
#[inline(never)]
fn fill_outside<A: Clone>(
    mut taken: ViewMut<'_, A>,
    index: &Integers<'_>,
    len: usize,
    value: &A,
    threads: Threads<A>,
) -> Result<()> {
    let mut flags = [false; STAGED_FLAGS];
    chunks(0..index.layout().len(), STAGED_FLAGS).try_for_each(|positions| {
        let flags = &mut flags[..positions.len()];
        index.flag_outside(positions.start, len, flags);
        let mut mask = View::of_slice(flags);
        mask.insert_axis(1, 1);
        masks::masked_fill(Target::of(taken.reborrow().narrowed(1, positions)), mask, value, threads)
    })
}
