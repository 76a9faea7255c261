//! Deleting and inserting slices. A few changes join the stretches between them, and many go by a mask.

use alloc::vec::Vec;
use core::ops::Range;

use ndarray::{Array, ArrayRef, ArrayView, Axis, Dimension};

use super::along::Rules;
use super::output::{New, Output, dim_of, filled};
use super::take::picking;
use super::update::{Assign, Target};
use super::{join, lists, masks, shape, sort};
use crate::args::Sort;
use crate::drive::select::{Picker, Selection};
use crate::drive::{IntegerInput, Mover, Threads, elementwise};
use crate::machine::{CACHE_LINE, tuned};
use crate::memory::reserve;
use crate::strided::{Input, Shape, View};
use crate::{Error, Result};

/// Whether the stretches between so many changes are long enough to be joined as parts.
fn has_long_stretches<A>(shape: &[usize], axis: usize, changes: usize) -> bool {
    let [outer, len, inner] = shape::around(shape, axis);
    let bytes = (len / (changes + 1)).saturating_mul(inner).saturating_mul(size_of::<A>());
    bytes >= tuned(4 * CACHE_LINE) && bytes.saturating_mul(outer) >= tuned(64 * CACHE_LINE)
}

fn stretch<A, D: Dimension>(array: &ArrayRef<A, D>, axis: usize, positions: Range<usize>) -> ArrayView<'_, A, D> {
    array.slice_axis(Axis(axis), positions.into())
}

/// All true, but at some positions.
fn flags_without(len: usize, positions: &[usize]) -> Result<Vec<bool>> {
    let mut flags = reserve(shape::visitable(&[len])?).map_err(|_| Error::too_large(&[len]))?;
    flags.resize(len, true);
    positions.iter().for_each(|&position| flags[position] = false);
    Ok(flags)
}

pub(crate) fn delete<A: Clone, D: Dimension>(
    array: &ArrayRef<A, D>,
    axis: i128,
    index: IntegerInput<'_>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let along = shape::axis(axis, array.ndim())?;
    let len = array.shape()[along];
    let mut deleted = lists::positions(index, along, len, len.checked_sub(1))?;
    if !has_long_stretches::<A>(array.shape(), along, deleted.len()) {
        return masks::compress(Input::of(array), axis, Input::of_slice(&flags_without(len, &deleted)?), threads);
    }
    deleted.sort_unstable();
    let mut start = 0;
    let mut before = |end: usize| stretch(array, along, core::mem::replace(&mut start, end + 1).min(end)..end);
    let parts: Vec<_> = deleted.into_iter().chain([len]).map(&mut before).collect();
    join::cat(&parts, axis, New::array(), threads)
}

pub(crate) fn insert<A: Clone, D: Dimension>(
    array: &ArrayRef<A, D>,
    axis: i128,
    index: IntegerInput<'_>,
    values: Input<'_, A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let along = shape::axis(axis, array.ndim())?;
    let (len, count) = (array.shape()[along], shape::list("positions", index.shape())?);
    let mut shape = Shape::from_slice(array.shape());
    shape[along] = count;
    let values = shape::of_full_rank(values, &shape)?;
    let mut places = lists::positions(index, along, len, Some(len))?;
    let order: Array<usize, ndarray::Ix1> =
        sort::argsort(Input::of_slice(&places), 0, Sort::Ascending, threads.for_other())?;

    if has_long_stretches::<A>(array.shape(), along, count) {
        let new: Array<A, D> =
            New::array().produce(&shape, |out| Ok(elementwise::copy_view(out, &values, Mover::cloning(), threads)))?;
        let mut parts = Vec::new();
        let mut start = 0;
        for &given in &order {
            let end = places[given];
            parts.extend([
                stretch(array, along, core::mem::replace(&mut start, end)..end),
                stretch(&new, along, given..given + 1),
            ]);
        }
        parts.push(stretch(array, along, start..len));
        return join::cat(&parts, axis, New::array(), threads);
    }
    // Each slice moves on by as many as are inserted before it.
    order.iter().enumerate().for_each(|(earlier, &given)| places[given] += earlier);
    let (mut longer, old) = (shape.clone(), View::of(Input::of(array)));
    longer[along] = len.saturating_add(count);
    let any = [&old, &values].into_iter().find(|view| view.len() > 0).map(|view| view.get(0));
    let mut result: Array<A, D> = filled(dim_of(longer.len(), |axis| longer[axis]), any, threads)?;
    if !result.is_empty() {
        let flags = flags_without(longer[along], &places)?;
        let tally = masks::tally(&View::of(Input::of_slice(&flags)), threads.workers())?;
        let kept = Selection {
            shape: old.shape(),
            roles: picking(along, shape.len()),
            picker: Picker::Repeats { tally, along: along..along + 1 },
        };
        Target::in_place(&mut result).update(&kept, &old, Assign, threads)?;
        let new = Rules::List.along(axis, Input::of_slice(&places)).select(&longer)?;
        Target::in_place(&mut result).update(&new, &values, Assign, threads)?;
    }
    Ok(result)
}
