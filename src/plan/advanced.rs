//! NumPy's advanced indexing: from the items of `ix![]` to a selection.

use alloc::vec::Vec;

use ndarray::{Array, Array2, Dimension};

use super::contiguous::Picking;
use super::output::{New, Output};
use super::take::{check, take};
use super::update::{Assign, Target, Write};
use super::{masks, shape};
use crate::args::{Indexer, Span};
use crate::drive::lookup::List;
use crate::drive::select::{self, AxisIndex, AxisRole, Picker, Selection};
use crate::drive::{Integers, Mover, Threads, coordinates};
use crate::kernel::index::Beyond;
use crate::strided::{Few, Input, Shape, Slots, View};
use crate::threads::Workers;
use crate::{Error, Result};

/// The first item that is not a whole axis, the axis that it starts at, and the items from there to the last such.
#[inline(always)]
fn between_whole_axes<'i, 'a>(rank: usize, items: &'i [Indexer<'a>]) -> Option<(usize, &'i [Indexer<'a>])> {
    let is_whole = |item: &&Indexer<'_>| matches!(item, Indexer::Range(Span { start: 0, end: None, step: 1 }));
    if let [Indexer::Ellipsis, rest @ ..] = items {
        return Some((rank.checked_sub(rest.len())?, rest)).filter(|_| !matches!(rest, [Indexer::Mask(_)]));
    }
    let leading = items.iter().take_while(is_whole).count();
    let trailing = items[leading..].iter().rev().take_while(is_whole).count();
    let middle = &items[leading..items.len() - trailing];
    let covered = if let [Indexer::Mask(mask)] = middle { mask.input()?.rank() } else { middle.len() };
    (leading + covered + trailing <= rank).then_some((leading, middle))
}

/// Shows `work` the call, if its items are a few adjacent, contiguous index arrays of one shape.
#[inline(always)]
fn with_picking<R>(table: &[usize], items: &[Indexer<'_>], work: impl FnOnce(Picking<'_>) -> Option<R>) -> Option<R> {
    let (axis, items) = between_whole_axes(table.len(), items)?;
    let Indexer::Array(first) = items.first()? else { return None };
    let picks = first.input()?.shape();
    let mut lists = [List::NONE; 3];
    let lists = lists.get_mut(..items.len())?;
    for (k, item) in items.iter().enumerate() {
        let Indexer::Array(array) = item else { return None };
        lists[k] =
            List::new(array.input().filter(|array| array.shape().iter().eq(picks))?, table[axis + k], Beyond::FromEnd)?;
    }
    work(Picking { before: &table[..axis], picks, after: &table[axis + items.len()..], lists })
}

#[inline(always)]
pub(crate) fn index_get<A: Clone, O: Output<A>>(
    table: Input<'_, A>,
    index: &[Indexer<'_>],
    rank: Option<usize>,
    mut output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    let has_rank = |own: usize| rank.is_none_or(|rank| rank == own);
    let value = match between_whole_axes(table.rank(), index) {
        Some((axis, [Indexer::Mask(mask)])) => mask
            .input()
            .filter(|mask| has_rank(table.rank() - mask.rank() + 1))
            .and_then(|mask| masks::read_contiguous(table, axis, *mask, &mut output, threads)),
        _ => with_picking(
            table.shape(),
            index,
            #[inline(always)]
            |picking| {
                if has_rank(picking.rank()) { picking.read(table, &mut output, threads) } else { None }
            },
        ),
    };
    match value {
        Some(value) => Ok(value),
        None => read_any(table, index, rank, output, threads),
    }
}

#[inline(never)]
fn read_any<A: Clone, O: Output<A>>(
    table: Input<'_, A>,
    index: &[Indexer<'_>],
    rank: Option<usize>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    let items = Items::read(table.shape(), index)?;
    shape::count("the rank of the result", items.rank(), rank.unwrap_or(items.rank()))?;
    let mut expanded = Vec::new();
    take(&View::of(table), &select(items, false, &mut expanded, threads.workers())?, output, threads)
}

/// [`index_get`] into a new array of rank `E`.
#[inline(always)]
pub(crate) fn index_get_as<A: Clone, E: Dimension>(
    table: Input<'_, A>,
    index: &[Indexer<'_>],
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    index_get(table, index, E::NDIM, New::array(), threads)
}

#[inline(always)]
pub(crate) fn index_put<A: Clone>(
    mut target: Target<'_, A>,
    index: &[Indexer<'_>],
    values: Input<'_, A>,
    threads: Threads<A>,
) -> Result<()> {
    if let (Some([value]), 0) = (values.as_slice(), values.rank())
        && index.iter().any(|item| matches!(item, Indexer::Mask(_)))
    {
        if let [Indexer::Mask(mask)] = index
            && let Some(mask) = mask.input().filter(|mask| mask.shape().iter().eq(target.shape()))
            && let Some(slots) = target.in_place_slots()
        {
            return masks::masked_fill(slots, *mask, value, threads);
        }
        return fill(target, index, value, threads);
    }
    index_put_reduce(target, index, values, Assign, threads)
}

/// A lone mask needs no counting if it gets just one value, unless it picks whole rows.
#[inline(never)]
fn fill<A: Clone>(target: Target<'_, A>, index: &[Indexer<'_>], value: &A, threads: Threads<A>) -> Result<()> {
    let items = Items::read(target.shape(), index)?;
    let ([(_, mask)], []) = (&items.masks[..], &items.arrays[..]) else {
        return write_any(target, index, Input::of_scalar(value), Assign, threads);
    };
    shape::visitable(&items.shape.iter().chain(&mask.shape()).copied().collect::<Shape>())?;
    select::fill(&items.shape, &items.roles, target.begin(Mover::cloning(), threads), mask, value, threads);
    Ok(())
}

#[inline(always)]
pub(crate) fn index_put_reduce<A>(
    mut target: Target<'_, A>,
    index: &[Indexer<'_>],
    values: Input<'_, A>,
    how: impl Write<A>,
    threads: Threads<A>,
) -> Result<()> {
    let axes = target.axes();
    match with_picking(
        axes.shape(),
        index,
        #[inline(always)]
        |picking| picking.write(&mut target, values, how, threads).then_some(()),
    ) {
        Some(()) => Ok(()),
        None => write_any(target, index, values, how, threads),
    }
}

#[inline(never)]
fn write_any<A>(
    target: Target<'_, A>,
    index: &[Indexer<'_>],
    values: Input<'_, A>,
    how: impl Write<A>,
    threads: Threads<A>,
) -> Result<()> {
    let mut expanded = Vec::new();
    let selection = select(Items::read(target.shape(), index)?, false, &mut expanded, threads.workers())?;
    target.update(&selection, &shape::fit(values, &selection.shape)?, how, threads)
}

pub(crate) fn index_put_with<A, B>(
    table: Slots<'_, A>,
    index: &[Indexer<'_>],
    values: Input<'_, B>,
    combine: impl FnMut(&mut A, &B),
) -> Result<()> {
    let mut expanded = Vec::new();
    let items = Items::read(table.shape(), index)?;
    // Beside other axes, only index arrays can be followed in row-major order.
    let expands = items.shape.iter().any(|&len| len > 1);
    let selection = select(items, expands, &mut expanded, Workers::ONE)?;
    let values = shape::fit(values, &selection.shape)?;
    check(&selection, table.shape(), Workers::ONE)?;
    select::put_in_order(&selection, table, &values, combine);
    Ok(())
}

/// The coordinates of masks go into `expanded`. A lone one is only counted, unless it `expands` that too.
fn select<'a>(
    items: Items<'a>,
    expands: bool,
    expanded: &'a mut Vec<Array2<usize>>,
    workers: Workers,
) -> Result<Selection<'a>> {
    let Items { mut shape, mut roles, mut arrays, masks, place } = items;
    let mut common = Shape::new();
    let picker = match &masks[..] {
        [(_, mask)] if arrays.is_empty() && !expands => {
            let tally = masks::tally(mask, workers)?;
            common.push(tally.total());
            Picker::Repeats { tally, along: place..place + 1 }
        }
        _ => {
            arrays
                .iter()
                .try_for_each(|array| shape::widen(&mut common, "index array", &array.values.layout().shape()))?;
            for (_, mask) in masks.iter() {
                let tally = masks::tally(mask, workers)?;
                shape::widen(&mut common, "the true positions of a mask", &[tally.total()])?;
                let list = |out: Slots<'_, usize>| Ok(coordinates::list(out, &tally, &mask.shape(), workers));
                expanded.push(New::array().produce(&[tally.total(), mask.rank()], list)?);
            }
            for (&(first, _), coordinates) in masks.iter().zip(&*expanded) {
                for (axis, column) in (first..).zip(coordinates.columns()) {
                    let values = Integers::of(View::of_view(column));
                    let in_order = arrays.partition_point(|array| array.axis < axis);
                    arrays.insert(in_order, AxisIndex { axis, values, beyond: Beyond::Invalid });
                }
            }
            Picker::Indices { arrays, end: place + common.len() }
        }
    };
    common.iter().rev().for_each(|&len| shape.insert(place, len));
    for role in roles.iter_mut() {
        match role {
            AxisRole::Walk { along, .. } if *along >= place => *along += common.len(),
            _ => {}
        }
    }
    Ok(Selection { shape, roles, picker })
}

/// The items of an index, matched with the axes of the table.
struct Items<'a> {
    /// The shape of the selection without the axes of index arrays and masks.
    shape: Shape,
    /// Where in it those go.
    place: usize,
    roles: Few<AxisRole>,
    arrays: Few<AxisIndex<'a>, 4>,
    /// Each with the first axis that it covers.
    masks: Few<(usize, View<'a, bool>), 2>,
}

impl<'a> Items<'a> {
    fn read(table: &[usize], items: &'a [Indexer<'_>]) -> Result<Self> {
        let free = free_axes(table.len(), items)?;
        let is_advanced =
            |item: &Indexer<'_>| matches!(item, Indexer::Position(_) | Indexer::Array(_) | Indexer::Mask(_));
        let first = items.iter().position(is_advanced).unwrap_or(items.len());
        let adjacent = !items[first..].iter().skip_while(|item| is_advanced(item)).any(is_advanced);

        let mut read = Self { shape: Few::new(), place: 0, roles: Few::new(), arrays: Few::new(), masks: Few::new() };
        for (k, item) in items.iter().enumerate() {
            let axis = read.roles.len();
            if k == first && adjacent {
                read.place = read.shape.len();
            }
            match item {
                Indexer::Ellipsis => table[axis..axis + free].iter().for_each(|&len| read.walk(0, len, 1)),
                Indexer::NewAxis => read.shape.push(1),
                &Indexer::Position(index) => match shape::resolve(index, table[axis]) {
                    Some(position) => read.roles.push(AxisRole::At(position)),
                    None => return Err(Error::IndexOutOfRange { index, axis, len: table[axis] }),
                },
                &Indexer::Range(span @ Span { start, end, step }) => match positions(span, table[axis]) {
                    Some((start, len, step)) => read.walk(start, len, step),
                    None => return Err(Error::InvalidRange { start, end, step, axis, len: table[axis] }),
                },
                Indexer::Array(values) => {
                    read.arrays.push(AxisIndex { axis, values: values.view(), beyond: Beyond::FromEnd });
                    read.roles.push(AxisRole::Picked);
                }
                Indexer::Mask(mask) => {
                    let mask = mask.view();
                    shape::same("mask", &mask.shape(), &table[axis..axis + mask.rank()])?;
                    (0..mask.rank()).for_each(|_| read.roles.push(AxisRole::Picked));
                    read.masks.push((axis, mask));
                }
            }
        }
        table[read.roles.len()..].iter().for_each(|&len| read.walk(0, len, 1));
        Ok(read)
    }

    /// The rank of the selection, in which a mask is one axis.
    fn rank(&self) -> usize {
        let arrays = self.arrays.iter().map(|array| array.values.layout().dims.len());
        self.shape.len() + arrays.chain(self.masks.iter().map(|_| 1)).max().unwrap_or(0)
    }

    #[inline]
    fn walk(&mut self, start: usize, len: usize, step: isize) {
        self.roles.push(AxisRole::Walk { start, step, along: self.shape.len() });
        self.shape.push(len);
    }
}

/// How many axes the items leave to an ellipsis.
fn free_axes(rank: usize, items: &[Indexer<'_>]) -> Result<usize> {
    if items.iter().filter(|item| matches!(item, Indexer::Ellipsis)).count() > 1 {
        return Err(Error::SecondEllipsis);
    }
    let covered = |item: &Indexer<'_>| match item {
        Indexer::Ellipsis | Indexer::NewAxis => 0,
        Indexer::Mask(mask) => mask.view().rank(),
        _ => 1,
    };
    let used = items.iter().map(covered).sum();
    rank.checked_sub(used).ok_or(Error::TooManyIndices { used, rank })
}

/// The first position, the count and the step of a range, as `s![]` understands it.
fn positions(Span { start, end, step }: Span, len: usize) -> Option<(usize, usize, isize)> {
    let bound = |at: i128| if at == len as i128 { Some(len) } else { shape::resolve(at, len) };
    let start = bound(start)?;
    let end = end.map_or(Some(len), bound)?;
    if step == 0 || (step.is_negative() && start > end) {
        return None;
    }
    // Any step as long as the axis takes one position.
    let step = step.clamp(-(isize::MAX as i128), isize::MAX as i128) as isize;
    let count = end.saturating_sub(start).div_ceil(step.unsigned_abs());
    Some((if step.is_negative() { end.saturating_sub(1) } else { start }, count, step))
}
