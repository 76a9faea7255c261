//! The operators that a mask steers.

use core::ops::Range;

use ndarray::{Array, Array1, Array2, ArrayRef, Dimension};

use super::along::picking;
use super::take::take;
use super::{Assign, New, Output, Target, shape};
use crate::kernel::{self, AxisRole, Picker, Selection, Tally, Threads, Workers, Written};
use crate::strided::{Dim, View, ViewMut};
use crate::{Error, Result};

/// Counts a mask, unless that or walking it afterwards would take days.
pub(super) fn tally<'a>(mask: &View<'a, bool>, workers: Workers) -> Result<Tally<'a>> {
    shape::visitable(&mask.distinct().shape())?;
    let tally = Tally::of_mask(mask.clone(), workers);
    if tally.total() > 0 {
        shape::visitable(&mask.shape())?;
    }
    Ok(tally)
}

/// The axes between those that a broadcast mask only repeats along. It is decoded once for all of the repeats.
fn core_axes(mask: &View<'_, bool>) -> Range<usize> {
    let matters = |dim: &Dim| dim.stride() != 0 || dim.len == 0;
    let dims = &mask.layout().dims;
    dims.iter().position(matters).unwrap_or(0)..dims.iter().rposition(matters).map_or(0, |last| last + 1)
}

/// Selects by the `core` axes of a mask that has the shape of the table. They become one axis.
fn select<'a>(mask: &View<'a, bool>, core: Range<usize>, counted: bool, workers: Workers) -> Result<Selection<'a>> {
    let table = mask.shape();
    let flags = mask.keep_axes(|axis| core.contains(&axis));
    let along = core.start;
    let (len, picker) = if counted {
        let tally = tally(&flags, workers)?;
        (tally.total(), Picker::repeats(tally, along))
    } else {
        (flags.len(), Picker::uncounted(flags, along))
    };
    let shape = table[..along].iter().chain([&len]).chain(&table[core.end..]).copied().collect();
    let before = (0..along).map(AxisRole::whole);
    let after = (along + 1..).map(AxisRole::whole);
    let roles = before.chain(core.map(|_| AxisRole::Picked)).chain(after).take(table.len()).collect();
    Ok(Selection { shape, roles, picker })
}

/// A list of flags for the first axis is what NumPy's `a[mask]` takes, but here it would meet the last.
#[cold]
fn advise(error: Error, array: &[usize], mask: &View<'_, bool>) -> Error {
    if array.get(..1) != Some(&mask.shape()) {
        return error;
    }
    error.saying(format_args!("must broadcast with {array:?}, from the last axis; `compress` accepts a mask of rows"))
}

/// An array and a mask, broadcast against each other and counted.
struct Masked<'a, A> {
    table: View<'a, A>,
    selection: Selection<'a>,
}

impl<'a, A: Clone> Masked<'a, A> {
    fn new(array: View<'a, A>, mask: View<'a, bool>, threads: Threads<A>) -> Result<Self> {
        let mut common = array.shape();
        shape::widen(&mut common, "mask", &mask.shape()).map_err(|error| advise(error, &array.shape(), &mask))?;
        shape::len(&common)?;
        let table = shape::broadcast("array", &array, &common)?;
        let mask = shape::broadcast("mask", &mask, &common)?;
        Ok(Self { table, selection: select(&mask, core_axes(&mask), true, threads.workers())? })
    }

    fn write(&self, out: ViewMut<'_, A>, threads: Threads<A>) -> Written {
        kernel::take(&self.selection, &self.table, out.reshaped(&self.selection.shape), threads)
            .expect("a mask has no indices")
    }
}

pub(crate) fn masked_select<A: Clone>(
    array: View<'_, A>,
    mask: View<'_, bool>,
    threads: Threads<A>,
) -> Result<Array1<A>> {
    let masked = Masked::new(array, mask, threads)?;
    New::ARRAY.produce(&[masked.selection.len()], |out| Ok(masked.write(out, threads)))
}

pub(crate) fn masked_select_into<A: Clone>(
    array: View<'_, A>,
    mask: View<'_, bool>,
    out: &mut ArrayRef<A, impl Dimension>,
    threads: Threads<A>,
) -> Result<usize> {
    let room = shape::list("output", out.shape())?;
    let masked = Masked::new(array, mask, threads)?;
    let len = shape::visitable(&[masked.selection.len()])?;
    if room < len {
        return Err(Error::mismatch("output", &[room], "have room for", &[len]));
    }
    masked.write(ViewMut::of(out).narrowed(0, 0..len), threads);
    Ok(len)
}

pub(crate) fn masked_fill<A: Clone>(
    target: Target<'_, A>,
    mask: View<'_, bool>,
    value: &A,
    threads: Threads<A>,
) -> Result<()> {
    shape::visitable(&target.shape())?;
    let mask = shape::broadcast("mask", &mask, &target.shape())?;
    let selection = select(&mask, core_axes(&mask), false, threads.workers())?;
    target.update(&selection, shape::broadcast("value", &View::of_scalar(value), &selection.shape)?, Assign, threads)
}

pub(crate) fn masked_scatter<A: Clone>(
    target: Target<'_, A>,
    mask: View<'_, bool>,
    source: View<'_, A>,
    threads: Threads<A>,
) -> Result<()> {
    shape::visitable(&target.shape())?;
    let mask = shape::broadcast("mask", &mask, &target.shape())?;
    let is_flat = source.layout().flat_stride().is_some();
    let mut selection =
        select(&mask, if is_flat { core_axes(&mask) } else { 0..mask.rank() }, true, threads.workers())?;
    shape::count("the length of the source (one element for each true)", source.len(), selection.len())?;
    let values = source.reshaped(&selection.shape).unwrap_or_else(|| {
        // A source that cannot be reshaped keeps its own axes, and the selection takes them on.
        selection.shape = source.shape();
        if let Picker::Repeats { along, .. } = &mut selection.picker {
            *along = 0..source.rank();
        }
        source.clone()
    });
    target.update(&selection, values, Assign, threads)
}

pub(crate) fn compress<A: Clone, D: Dimension>(
    table: View<'_, A>,
    axis: i128,
    mask: View<'_, bool>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, table.rank())?;
    let shape = table.shape();
    shape::same("mask", &mask.shape(), &shape[axis..=axis])?;
    take_tallied(&table, axis, tally(&mask, threads.workers())?, threads)
}

/// Takes each position of `axis` as often as the tally says.
pub(super) fn take_tallied<A: Clone, D: Dimension>(
    table: &View<'_, A>,
    axis: usize,
    tally: Tally<'_>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let mut shape = table.shape();
    shape[axis] = tally.total();
    let roles = picking(axis, shape.len());
    let picker = Picker::repeats(tally, axis);
    take(table, &Selection { shape, roles, picker }, New::ARRAY, threads)
}

pub(crate) fn argwhere(mask: View<'_, bool>, threads: Threads<usize, bool>) -> Result<Array2<usize>> {
    let shape = mask.shape();
    coordinates(&tally(&mask, threads.workers())?, &shape, threads.workers())
}

pub(crate) fn flatnonzero(mask: View<'_, bool>, threads: Threads<usize, bool>) -> Result<Array1<usize>> {
    let workers = threads.workers();
    let tally = tally(&mask, workers)?;
    New::ARRAY.produce(&[tally.total()], |out| Ok(kernel::coordinates(out, &tally, &[mask.len()], workers)))
}

pub(super) fn coordinates(tally: &Tally<'_>, shape: &[usize], workers: Workers) -> Result<Array2<usize>> {
    New::ARRAY.produce(&[tally.total(), shape.len()], |out| Ok(kernel::coordinates(out, tally, shape, workers)))
}

pub(crate) fn if_else<A: Clone, D: Dimension>(
    mask: View<'_, bool>,
    yes: View<'_, A>,
    no: View<'_, A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let mut common = mask.shape();
    shape::widen(&mut common, "values if true", &yes.shape())?;
    shape::widen(&mut common, "values if false", &no.shape())?;
    New::ARRAY.produce(&common, |out| {
        let yes = shape::broadcast("values if true", &yes, &common)?;
        let no = shape::broadcast("values if false", &no, &common)?;
        Ok(kernel::choose(out, &shape::broadcast("mask", &mask, &common)?, [&yes, &no], threads))
    })
}
