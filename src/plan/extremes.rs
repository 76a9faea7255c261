//! The greatest or the least of each lane, and where it is.

use ndarray::{Array, ArrayRef, Dimension};

use super::along::{self, Rules};
use super::lanes::in_memory_order;
use super::output::{New, Output, from_zeros, with_len, without_axis};
use super::shape;
use super::take::replacing_axis;
use crate::args::Sort;
use crate::drive::grouping::Grouping;
use crate::drive::lanes::Results;
use crate::drive::select::{self, AxisIndex};
use crate::drive::{Direct, Integers, Mover, SegmentMethod, Threads, elementwise, segments};
use crate::kernel::fold::{Choosing, MANY};
use crate::kernel::index::Beyond;
use crate::machine::tuned;
use crate::memory::array_of;
use crate::order::{Reals, general};
use crate::primitive::{is, is_primitive};
use crate::strided::{Input, Slots, View};
use crate::{Error, Result};

#[inline(always)]
fn axis_with_elements(axis: i128, shape: &[usize]) -> Result<usize> {
    let axis = shape::axis(axis, shape.len())?;
    if shape[axis] == 0 { Err(Error::EmptyAxis { axis }) } else { Ok(axis) }
}

/// The first NaN of each lane, or else the first of its order.
#[inline(always)]
pub(crate) fn positions<A: PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    sort: Sort,
    threads: Threads<A>,
) -> Result<Array<usize, D>> {
    let shape = array.shape();
    let axis = axis_with_elements(axis, shape)?;
    from_zeros(shape, without_axis(shape, axis), threads.workers(), |slots| match Reals::of(array, threads.workers()) {
        Some((reals, operators)) => operators.extreme(&reals, axis, sort, slots),
        None => general::extreme(&View::of(array), axis, sort, Results::of(slots, 1, &shape[axis + 1..]), threads),
    })
}

/// The values at [`positions`].
pub(crate) fn values<A: Clone + PartialOrd, D: Dimension, E: Dimension, const MAX: bool>(
    array: &ArrayRef<A, D>,
    axis: i128,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let axis = axis_with_elements(axis, array.shape())?;
    shape::visitable(array.shape())?;
    in_memory_order(array, axis, threads, |array, axis| {
        let row: usize = array.shape()[axis + 1..].iter().product();
        let (len, lanes) = (array.shape()[axis], array.len() / array.shape()[axis]);
        let workers = threads.workers().worth(array.len(), size_of::<A>());
        let folded: Option<Array<A, E>> = match () {
            _ if !is_primitive::<A>() || array.len() < tuned(256) => None,
            _ if row >= tuned(16) => Some(by_slices::<A, D, E, MAX>(array, axis, threads)?),
            _ if row == 1 && len >= MANY && !is::<A, bool>() && array.axes().layout().dims[axis].stride() == 1 => {
                // Only the search for positions shares a lane among threads.
                let is_shared_well = workers.is_one() || lanes / 64 >= workers.count();
                is_shared_well.then(|| by_lanes::<A, D, E, MAX>(array, axis, threads)).transpose()?
            }
            _ => None,
        };
        // A fold does not keep the bits of a NaN.
        let has_nan = |folded: &Array<A, E>| folded.fold(false, |any, value| any | value.partial_cmp(value).is_none());
        if let Some(folded) = folded.filter(|folded| !has_nan(folded)) {
            return Ok(folded);
        }
        let sort = if MAX { Sort::Descending } else { Sort::Ascending };
        let positions: Array<usize, E> = positions(array, axis as i128, sort, threads)?;
        let kept: D = with_len(array.shape(), axis, 1);
        let index = Input::of_shape(positions.as_slice().expect("results are row-major"), kept.slice());
        let values: Array<A, D> = along::read(array, Rules::Gather.along(axis as i128, index), New::array(), threads)?;
        Ok(array_of(positions.raw_dim(), values.into_raw_vec_and_offset().0))
    })
}

/// Reduces all the other slices into a copy of the first. The array is not empty.
fn by_slices<A: Clone + PartialOrd, D: Dimension, E: Dimension, const MAX: bool>(
    array: Input<'_, A>,
    axis: usize,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let (slices, len) = (View::of(array), array.shape()[axis]);
    let (dim, kept): (E, D) = (without_axis(array.shape(), axis), with_len(array.shape(), axis, 1));
    let first = slices.keep_axes(|own| own != axis);
    let mut result: Array<A, E> =
        New::array().produce(dim.slice(), |out| Ok(elementwise::copy_view(out, &first, Mover::cloning(), threads)))?;
    let table = Slots::of_slice(result.as_slice_mut().expect("results are row-major"), kept.slice());
    let zeros = View::of(Input::of_scalar(&0_usize)).broadcast(&[len - 1]).expect("a scalar takes any shape");
    let selection =
        replacing_axis(kept.slice(), AxisIndex { axis, values: Integers::of(zeros), beyond: Beyond::Invalid });
    select::put(&selection, table, &slices.narrowed(axis, 1..len), &Direct::folding::<Choosing<MAX>>(), threads)
        .expect("the table has a first slice");
    Ok(result)
}

/// Reduces each lane of primitives as one segment.
fn by_lanes<A: Clone + PartialOrd, D: Dimension, E: Dimension, const MAX: bool>(
    array: Input<'_, A>,
    axis: usize,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let (len, kept): (usize, D) = (array.shape()[axis], with_len(array.shape(), axis, 1));
    let grouping = Grouping::new(alloc::vec![0, len], None, len);
    let method = SegmentMethod::folding::<Choosing<MAX>, false>().including_self(false);
    from_zeros(array.shape(), without_axis(array.shape(), axis), threads.workers(), |slots| {
        segments::reduce(Slots::of_slice(slots, kept.slice()), axis, &grouping, &View::of(array), &method, threads);
        Ok(())
    })
}
