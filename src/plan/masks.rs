//! The operators that a mask steers.

use core::ops::Range;

use ndarray::{Array, Array1, Array2, ArrayRef, Dimension};

use super::contiguous::Picking;
use super::output::{New, Output};
use super::shape;
use super::take::{picking, take};
use super::update::{Assign, Target};
use crate::drive::lookup::List;
use crate::drive::select::{self, AxisRole, Picker, Selection};
use crate::drive::{Tally, Threads, coordinates, elementwise};
use crate::kernel::mask;
use crate::memory::{Scratch, Written};
use crate::primitive::is_primitive;
use crate::strided::{Dim, Input, Shape, Slots, View};
use crate::threads::Workers;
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
fn select<'a>(mask: &View<'a, bool>, core: Range<usize>, workers: Workers) -> Result<Selection<'a>> {
    let table = mask.shape();
    let tally = tally(&mask.keep_axes(|axis| core.contains(&axis)), workers)?;
    let along = core.start;
    let shape = table[..along].iter().chain([&tally.total()]).chain(&table[core.end..]).copied().collect();
    let before = (0..along).map(AxisRole::whole);
    let after = (along + 1..).map(AxisRole::whole);
    let roles = before.chain(core.map(|_| AxisRole::Picked)).chain(after).take(table.len()).collect();
    Ok(Selection { shape, roles, picker: Picker::Repeats { tally, along: along..along + 1 } })
}

/// An array and a mask, broadcast against each other and counted.
struct Masked<'a, A> {
    table: View<'a, A>,
    selection: Selection<'a>,
}

/// A list of flags for the first axis is what NumPy's `a[mask]` takes, but here it would meet the last.
fn common_shape(array: &[usize], mask: &[usize]) -> Result<Shape> {
    let mut common = Shape::from_slice(array);
    match shape::widen(&mut common, "mask", mask) {
        Err(_) if array.get(..1) == Some(mask) => {
            let fault =
                format_args!("must broadcast with {array:?}, from the last axis; `compress` accepts a mask of rows");
            Err(Error::misfit("mask", mask, array, fault))
        }
        outcome => outcome.and_then(|()| shape::len(&common)).map(|_| common),
    }
}

impl<'a, A: Clone> Masked<'a, A> {
    fn new(array: Input<'a, A>, mask: Input<'a, bool>, threads: Threads<A>) -> Result<Self> {
        let common = common_shape(array.shape(), mask.shape())?;
        let table = shape::broadcast("array", array, &common)?;
        let mask = shape::broadcast("mask", mask, &common)?;
        Ok(Self { table, selection: select(&mask, core_axes(&mask), threads.workers())? })
    }

    fn write(&self, out: Slots<'_, A>, threads: Threads<A>) -> Written {
        select::take(&self.selection, &self.table, out, threads).expect("a mask has no indices")
    }
}

/// Selects by a mask of the axes from `axis` on, if it and the table are contiguous and the work is for one thread.
#[inline(always)]
pub(super) fn read_contiguous<A: Clone, O: Output<A>>(
    table: Input<'_, A>,
    axis: usize,
    mask: Input<'_, bool>,
    output: &mut O,
    threads: Threads<A>,
) -> Option<O::Value> {
    let (before, rest) = table.shape().split_at_checked(axis)?;
    let (own, after) = rest.split_at_checked(mask.rank())?;
    let (values, flags) = (table.as_slice()?, mask.as_flags()?);
    (own.iter().eq(mask.shape()) && threads.workers().worth(values.len(), size_of::<A>() + 1).is_one()).then_some(())?;
    if before.is_empty() && after.is_empty() && is_primitive::<A>() {
        let count = Some(mask::count(flags)).filter(|&count| !mask::is_sparse(count, flags.len()))?;
        // Any error will do, since none is reported.
        return output
            .produce_with(1, |_| count, |out| select::compress(flags, values, out).ok_or(Error::NoParts))
            .ok();
    }
    let mut stage = Scratch::default();
    let positions = coordinates::of_short_mask(flags, &mut stage)?;
    Picking { before, picks: &[positions.len()], after, lists: &[List::of_positions(positions, flags.len())] }
        .read(table, output, threads)
}

#[inline(always)]
pub(crate) fn masked_select<A: Clone>(
    array: Input<'_, A>,
    mask: Input<'_, bool>,
    threads: Threads<A>,
) -> Result<Array1<A>> {
    #[inline(never)]
    fn any_layout<A: Clone>(array: Input<'_, A>, mask: Input<'_, bool>, threads: Threads<A>) -> Result<Array1<A>> {
        let masked = Masked::new(array, mask, threads)?;
        New::array().produce(&[masked.selection.len()], |out| Ok(masked.write(out, threads)))
    }
    let selected =
        if array.rank() == mask.rank() { read_contiguous(array, 0, mask, &mut New::array(), threads) } else { None };
    selected.map_or_else(|| any_layout(array, mask, threads), Ok)
}

pub(crate) fn masked_select_into<A: Clone>(
    array: Input<'_, A>,
    mask: Input<'_, bool>,
    out: &mut ArrayRef<A, impl Dimension>,
    threads: Threads<A>,
) -> Result<usize> {
    let room = shape::list("output", out.shape())?;
    let masked = Masked::new(array, mask, threads)?;
    let len = shape::visitable(&[masked.selection.len()])?;
    if room < len {
        return Err(Error::mismatch("output", &[room], "have room for", &[len]));
    }
    masked.write(Slots::of(&mut out.slice_axis_mut(ndarray::Axis(0), (..len).into())), threads);
    Ok(len)
}

#[inline(always)]
pub(crate) fn masked_fill<A: Clone>(
    slots: Slots<'_, A>,
    mask: Input<'_, bool>,
    value: &A,
    threads: Threads<A>,
) -> Result<()> {
    shape::visitable(slots.shape())?;
    shape::broadcasts("mask", mask.shape(), slots.shape())?;
    elementwise::fill(slots, mask, value, threads);
    Ok(())
}

pub(crate) fn masked_scatter<A: Clone>(
    target: Target<'_, A>,
    mask: Input<'_, bool>,
    source: Input<'_, A>,
    threads: Threads<A>,
) -> Result<()> {
    shape::visitable(target.shape())?;
    let (mask, source) = (shape::broadcast("mask", mask, target.shape())?, View::of(source));
    let is_flat = source.layout().flat_stride().is_some();
    let mut selection = select(&mask, if is_flat { core_axes(&mask) } else { 0..mask.rank() }, threads.workers())?;
    shape::count("the length of the source (one element for each true)", source.len(), selection.len())?;
    let values = source.reshaped(&selection.shape).unwrap_or_else(|| {
        // A source that cannot be reshaped keeps its own axes, and the selection takes them on.
        selection.shape = source.shape();
        if let Picker::Repeats { along, .. } = &mut selection.picker {
            *along = 0..source.rank();
        }
        source.clone()
    });
    target.update(&selection, &values, Assign, threads)
}

#[inline(always)]
pub(crate) fn compress<A: Clone, D: Dimension>(
    table: Input<'_, A>,
    axis: i128,
    mask: Input<'_, bool>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let axis = shape::axis(axis, table.rank())?;
    shape::same("mask", mask.shape(), &table.shape()[axis..=axis])?;
    match read_contiguous(table, axis, mask, &mut New::array(), threads) {
        Some(kept) => Ok(kept),
        None => take_tallied(table, axis, tally(&View::of(mask), threads.workers())?, threads),
    }
}

/// Takes each position of `axis` as often as the tally says.
#[inline(never)]
pub(super) fn take_tallied<A: Clone, D: Dimension>(
    table: Input<'_, A>,
    axis: usize,
    tally: Tally<'_>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let mut shape = Shape::from_slice(table.shape());
    shape[axis] = tally.total();
    let roles = picking(axis, shape.len());
    let picker = Picker::Repeats { tally, along: axis..axis + 1 };
    take(&View::of(table), &Selection { shape, roles, picker }, New::array(), threads)
}

pub(crate) fn argwhere(mask: Input<'_, bool>, threads: Threads<usize, bool>) -> Result<Array2<usize>> {
    list_true(mask, mask.shape(), threads.workers())
}

pub(crate) fn flatnonzero(mask: Input<'_, bool>, threads: Threads<usize, bool>) -> Result<Array1<usize>> {
    list_true(mask, &[mask.len()], threads.workers())
}

/// The coordinates in `shape` of each true flag: a row of them if `D` has two axes, and else the only one.
#[inline(always)]
pub(super) fn list_true<D: Dimension>(
    mask: Input<'_, bool>,
    shape: &[usize],
    workers: Workers,
) -> Result<Array<usize, D>> {
    let rank = D::NDIM.unwrap_or(2);
    if let Some(flags) = mask.as_flags()
        && let Some(positions) = coordinates::of_short_mask(flags, &mut Scratch::default())
    {
        let fill = |out: Slots<'_, usize>| Ok(coordinates::of_positions(out, positions, shape));
        return New::array().produce(&[positions.len(), shape.len()][..rank], fill);
    }
    let tally = tally(&View::of(mask), workers)?;
    New::array()
        .produce(&[tally.total(), shape.len()][..rank], |out| Ok(coordinates::list(out, &tally, shape, workers)))
}

#[inline(always)]
pub(crate) fn if_else<A: Clone, D: Dimension>(
    mask: Input<'_, bool>,
    yes: Input<'_, A>,
    no: Input<'_, A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let follows = |values: Input<'_, A>| values.rank() == 0 || values.shape().iter().eq(mask.shape());
    let mut common = Shape::new();
    let is_plain = follows(yes) && follows(no);
    if !is_plain {
        common.extend_from_slice(mask.shape());
        shape::widen(&mut common, "values if true", yes.shape())?;
        shape::widen(&mut common, "values if false", no.shape())?;
    }
    New::array().produce(
        if is_plain { mask.shape() } else { &common },
        #[inline(always)]
        |out| Ok(elementwise::choose(out, mask, [yes, no], threads)),
    )
}
