//! NumPy's advanced indexing: from the items of `ix![]` to a selection.

use alloc::vec::Vec;
use core::cell::RefCell;

use ndarray::{Array, Array2, ArrayRef, Dimension};

use super::take::{check, take};
use super::update::put_checked;
use super::{New, Output, Reduce, Target, masks, shape};
use crate::args::{Indexer, Span};
use crate::kernel::{AxisIndex, AxisRole, Beyond, Integers, Op, Picker, Prepared, Selection, Threads, Workers};
use crate::strided::{Few, Shape, View, ViewMut};
use crate::{Error, Result};

pub(crate) fn index_get<A: Clone, O: Output<A>>(
    table: View<'_, A>,
    index: &[Indexer<'_>],
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    let mut expanded = Vec::new();
    take(&table, &select(&table.shape(), index, true, &mut expanded, threads.workers())?, output, threads)
}

/// [`index_get`] into a new array of rank `E`.
pub(crate) fn index_get_as<A: Clone, E: Dimension>(
    table: View<'_, A>,
    index: &[Indexer<'_>],
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let rank = Items::read(&table.shape(), index)?.rank();
    shape::count("the rank of the result", rank, E::NDIM.unwrap_or(rank))?;
    index_get(table, index, New::ARRAY, threads)
}

pub(crate) fn index_put<A>(
    target: Target<'_, A>,
    index: &[Indexer<'_>],
    values: View<'_, A>,
    how: impl Reduce<A>,
    threads: Threads<A>,
) -> Result<()> {
    let mut expanded = Vec::new();
    let selection = select(&target.shape(), index, values.len() != 1, &mut expanded, threads.workers())?;
    target.update(&selection, shape::fit(&values, &selection.shape)?, how, threads)
}

pub(crate) fn index_put_with<A, B>(
    table: &mut ArrayRef<A, impl Dimension>,
    index: &[Indexer<'_>],
    values: View<'_, B>,
    combine: impl FnMut(&mut A, &B),
) -> Result<()> {
    let mut expanded = Vec::new();
    let selection = select(table.shape(), index, true, &mut expanded, Workers::ONE)?;
    let values = shape::fit(&values, &selection.shape)?;
    let mut table = ViewMut::of(table);
    let combine = RefCell::new(combine);
    check(&selection, table.layout(), Workers::ONE)?;
    let combine = |slot: &mut A, value: &B| combine.borrow_mut()(slot, value);
    put_checked(&selection, &mut table, &values, &Op::in_order(&combine), Threads::ONE);
    Ok(())
}

/// A lone mask is counted only if `counted`. The coordinates of any other masks go into `expanded`.
fn select<'a>(
    table: &[usize],
    items: &'a [Indexer<'_>],
    counted: bool,
    expanded: &'a mut Vec<Array2<usize>>,
    workers: Workers,
) -> Result<Selection<'a>> {
    let Items { mut shape, mut roles, mut arrays, masks, place, .. } = Items::read(table, items)?;
    let mut common = Shape::new();
    let picker = match masks[..] {
        [(_, mask)] if arrays.is_empty() && counted => {
            let tally = masks::tally(mask, workers)?;
            common.push(tally.total());
            Picker::repeats(tally, place)
        }
        [(_, mask)] if arrays.is_empty() => {
            common.push(mask.len());
            Picker::uncounted(mask.clone(), place)
        }
        _ => {
            arrays
                .iter()
                .try_for_each(|array| shape::widen(&mut common, "index array", &array.values.layout().shape()))?;
            for (_, mask) in masks.iter() {
                let tally = masks::tally(mask, workers)?;
                shape::widen(&mut common, "the true positions of a mask", &[tally.total()])?;
                expanded.push(masks::coordinates(&tally, &mask.shape(), workers)?);
            }
            for (&(first, _), coordinates) in masks.iter().zip(&*expanded) {
                for (axis, column) in (first..).zip(coordinates.columns()) {
                    arrays.push(AxisIndex {
                        axis,
                        values: Integers::new(View::of_view(column)),
                        beyond: Beyond::Invalid,
                    });
                }
            }
            arrays.sort_unstable_by_key(|array| array.axis);
            Picker::Indices { arrays, end: place + common.len(), prepared: Prepared::No }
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
    masks: Few<(usize, &'a View<'a, bool>)>,
}

impl<'a> Items<'a> {
    #[inline]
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
                    read.arrays.push(AxisIndex { axis, values: values.clone(), beyond: Beyond::FromEnd });
                    read.roles.push(AxisRole::Picked);
                }
                Indexer::Mask(mask) => {
                    shape::same("mask", &mask.shape(), &table[axis..axis + mask.rank()])?;
                    read.masks.push((axis, mask));
                    (0..mask.rank()).for_each(|_| read.roles.push(AxisRole::Picked));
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
        Indexer::Mask(mask) => mask.rank(),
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
