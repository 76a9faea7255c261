//! Repeating, tiling, rolling and padding.

use ndarray::{Array, ArrayRef, ArrayView, Dimension};

use super::lists::{check_counts, lens};
use super::masks::take_tallied;
use super::output::{New, Output};
use super::shape;
use crate::args::Pad;
use crate::drive::extend::{self, Border};
use crate::drive::{IntegerInput, Mover, Tally, Threads, elementwise, roll};
use crate::kernel::index::Padding;
use crate::machine::{CACHE_LINE, tuned};
use crate::strided::{Input, Shape, View, windows};
use crate::{Error, Result};

pub(crate) fn repeat_interleave<A: Clone, I, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    counts: Input<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, array.rank())?;
    let mut shape = Shape::from_slice(array.shape());
    shape::broadcasts("counts", counts.shape(), &shape[axis..=axis])?;
    let counts = IntegerInput::of(counts).view();
    if counts.distinct_len() == 1 {
        check_counts(&counts)?;
        let times = usize::try_from(counts.get(0)).unwrap_or(usize::MAX);
        shape[axis] = shape[axis].saturating_mul(times);
        let repeated = View::of(array).with_repeats_at(axis + 1, if shape.contains(&0) { 0 } else { times });
        return New::array()
            .produce(&shape, |out| Ok(elementwise::copy_view(out, &repeated, Mover::cloning(), threads)));
    }
    let Some(tally) = Tally::of_counts(&counts, threads.workers()) else {
        check_counts(&counts)?;
        shape[axis] = usize::MAX;
        return Err(Error::too_large(&shape));
    };
    take_tallied(array, axis, tally, threads)
}

pub(crate) fn tile<A: Clone, D: Dimension>(
    array: Input<'_, A>,
    times: &[usize],
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    shape::count("the number of repeats (one for each axis)", times.len(), array.rank())?;
    let before = Shape::from_elem(0, times.len());
    New::array().produce_with(
        times.len(),
        |axis| array.shape()[axis].saturating_mul(times[axis]),
        |out| {
            // Long rows are copied from the array each time, in the order of the result. Others double up within that.
            let row: usize = array.shape()[times.iter().rposition(|&times| times != 1).unwrap_or(0)..].iter().product();
            if out.len() == 0
                || array.as_slice().is_none()
                || row.saturating_mul(size_of::<A>()) < tuned(2 * CACHE_LINE)
            {
                return Ok(extend::run(out, array, &before, Border::Copies(Padding::Wrap), threads));
            }
            let repeats = times.iter().enumerate().rev();
            let repeated = repeats.fold(View::of(array), |view, (axis, &times)| view.with_repeats_at(axis, times));
            Ok(elementwise::copy_view(out, &repeated, Mover::cloning(), threads))
        },
    )
}

#[inline(always)]
pub(crate) fn roll<A: Clone, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    shift: i128,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, array.rank())?;
    let mut shifts = D::zeros(array.rank());
    shifts[axis] = within(shift, array.shape()[axis]);
    New::array().produce(array.shape(), |out| Ok(roll::run(out, array, shifts.slice(), threads)))
}

pub(crate) fn roll_axes<A: Clone, I, D: Dimension>(
    array: Input<'_, A>,
    shifts: Input<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let shape = array.shape();
    shape::count("the number of shifts (one for each axis)", shape::list("shifts", shifts.shape())?, shape.len())?;
    let shifts = IntegerInput::of(shifts).view();
    let shifts: Shape = shape.iter().enumerate().map(|(axis, &len)| within(shifts.get(axis), len)).collect();
    New::array().produce(shape, |out| Ok(roll::run(out, array, &shifts, threads)))
}

/// The shift in `0..len` that has the same effect.
#[inline]
fn within(shift: i128, len: usize) -> usize {
    // Most shifts are short, and dividing 128 bits is slow.
    shape::resolve(shift, len).unwrap_or_else(|| shift.checked_rem_euclid(len as i128).unwrap_or(0) as usize)
}

pub(crate) fn pad<A: Clone, D: Dimension>(
    array: Input<'_, A>,
    widths: &[(usize, usize)],
    mode: &Pad<A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let own = array.shape();
    shape::count("the number of widths (one pair for each axis)", widths.len(), own.len())?;
    let border = mode.padding().map_or_else(Border::Constant, Border::Copies);
    if let (Border::Copies(_), Some(axis)) =
        (&border, (0..own.len()).find(|&axis| own[axis] == 0 && widths[axis] != (0, 0)))
    {
        return Err(Error::EmptyAxis { axis });
    }
    let before: D = super::output::dim_of(own.len(), |axis| widths[axis].0);
    New::array().produce_with(
        own.len(),
        |axis| own[axis].saturating_add(widths[axis].0).saturating_add(widths[axis].1),
        |out| Ok(extend::run(out, array, before.slice(), border, threads)),
    )
}

pub(crate) fn sliding_windows<'a, A, D: Dimension, E: Dimension>(
    array: &'a ArrayRef<A, D>,
    window: IntegerInput<'_>,
    step: IntegerInput<'_>,
) -> Result<ArrayView<'a, A, E>> {
    let (window, step) = (lens("window", window, array.ndim())?, lens("step", step, array.ndim())?);
    if step.contains(&0) {
        return Err(Error::InvalidCount { count: 0, least: 1 });
    }
    if let Some(axis) = (0..array.ndim()).find(|&axis| window[axis] > array.shape()[axis]) {
        return Err(Error::CountTooLarge { count: window[axis], axis, len: array.shape()[axis] });
    }
    windows(array, &window, &step).ok_or_else(|| Error::too_large(&[array.shape(), &window].concat()))
}
