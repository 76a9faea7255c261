//! Repeating, tiling, rolling and padding.

use ndarray::{Array, Dimension};

use super::masks::take_tallied;
use super::split::check_counts;
use super::{New, Output, shape};
use crate::args::Pad;
use crate::kernel::{self, Border, Integers, Repeats, Tally, Threads};
use crate::strided::{Shape, View};
use crate::{Error, Result};

pub(crate) fn repeat_interleave<A: Clone, I, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    counts: View<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, array.rank())?;
    let mut shape = array.shape();
    shape::broadcast("counts", &counts, &shape[axis..=axis])?;
    let is_uniform = counts.distinct_len() == 1;
    let counts = Integers::new(counts);
    if is_uniform {
        check_counts(&counts)?;
        let times = usize::try_from(counts.get(0)).unwrap_or(usize::MAX);
        shape[axis] = shape[axis].saturating_mul(times);
        return New::ARRAY.produce(&shape, |out| Ok(kernel::repeat(out, &array, axis, times, threads)));
    }
    let Some(tally) = Tally::new(Repeats::Counts(counts.clone()), threads.workers()) else {
        check_counts(&counts)?;
        shape[axis] = usize::MAX;
        return Err(Error::too_large(&shape));
    };
    take_tallied(&array, axis, tally, threads)
}

fn extend<A: Clone, D: Dimension>(
    array: &View<'_, A>,
    shape: &[usize],
    before: Shape,
    border: Border<&A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    New::ARRAY.produce(shape, |out| Ok(kernel::extend(out, array, before, border, threads)))
}

pub(crate) fn tile<A: Clone, D: Dimension>(
    array: View<'_, A>,
    times: &[usize],
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    shape::count("the number of repeats (one for each axis)", times.len(), array.rank())?;
    let shape: Shape = array.layout().lens().zip(times).map(|(len, &times)| len.saturating_mul(times)).collect();
    New::ARRAY.produce(&shape, |out| Ok(kernel::tile(out, &array, threads)))
}

pub(crate) fn roll<A: Clone, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    shift: i128,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, array.rank())?;
    let shape = array.shape();
    let mut before: Shape = shape.iter().map(|_| 0).collect();
    before[axis] = within(shift, shape[axis]);
    extend(&array, &shape, before, Border::Wrap, threads)
}

pub(crate) fn roll_axes<A: Clone, I, D: Dimension>(
    array: View<'_, A>,
    shifts: View<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let shape = array.shape();
    shape::count("the number of shifts (one for each axis)", shape::list("shifts", &shifts.shape())?, shape.len())?;
    let shifts = Integers::new(shifts);
    let before = shape.iter().enumerate().map(|(axis, &len)| within(shifts.get(axis), len)).collect();
    extend(&array, &shape, before, Border::Wrap, threads)
}

/// The shift in `0..len` that has the same effect.
fn within(shift: i128, len: usize) -> usize {
    shift.checked_rem_euclid(len as i128).unwrap_or(0) as usize
}

pub(crate) fn pad<A: Clone, D: Dimension>(
    array: View<'_, A>,
    widths: &[(usize, usize)],
    mode: &Pad<A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    shape::count("the number of widths (one pair for each axis)", widths.len(), array.rank())?;
    let border = match mode {
        Pad::Constant(value) => Border::Constant(value),
        Pad::Edge => Border::Edge,
        Pad::Reflect => Border::Reflect,
        Pad::Symmetric => Border::Symmetric,
        Pad::Wrap => Border::Wrap,
    };
    let axes = || array.layout().lens().zip(widths);
    match axes().position(|(len, &widths)| len == 0 && widths != (0, 0)) {
        Some(axis) if !matches!(mode, Pad::Constant(_)) => return Err(Error::EmptyAxis { axis }),
        _ => {}
    }
    let shape: Shape = axes().map(|(len, &(before, after))| len.saturating_add(before).saturating_add(after)).collect();
    extend(&array, &shape, widths.iter().map(|&(before, _)| before).collect(), border, threads)
}
