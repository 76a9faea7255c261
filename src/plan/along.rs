//! Indexing one axis, by whole slices or by single elements.

use super::contiguous::Picking;
use super::output::Output;
use super::shape;
use super::take::{one_array, picking, replacing_axis, take};
use super::update::{Target, Write};
use crate::drive::lookup::List;
use crate::drive::select::{AxisIndex, AxisRole, Selection};
use crate::drive::{IntegerInput, Threads};
use crate::kernel::index::Beyond;
use crate::strided::{Input, Shape, View};
use crate::{Error, Result};

/// Whose rules an index follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules {
    /// `index_select`: a list picks slices.
    List,
    /// `take`: an index of any rank picks slices, and may count from the end.
    Take,
    /// `gather`: an index picks elements, and is no longer than the table on the other axes.
    Gather,
    /// `take_along_axis`: an index picks elements, broadcasts with the table, and may count from the end.
    AlongAxis,
}

/// An index for one axis, as the caller gave it.
#[derive(Clone, Copy)]
pub(crate) struct Along<'a> {
    axis: i128,
    index: IntegerInput<'a>,
    rules: Rules,
}

impl Rules {
    #[inline(always)]
    pub fn along<I>(self, axis: i128, index: Input<'_, I>) -> Along<'_> {
        Along { axis, index: IntegerInput::of(index), rules: self }
    }

    #[inline(always)]
    fn beyond(self) -> Beyond {
        if matches!(self, Self::Take | Self::AlongAxis) { Beyond::FromEnd } else { Beyond::Invalid }
    }
}

impl<'a> Along<'a> {
    /// Shows `work` the call, if its index is contiguous and picks whole rows.
    #[inline(always)]
    fn with_picking<R>(&self, table: &[usize], work: impl FnOnce(Picking<'_>) -> Option<R>) -> Option<R> {
        let axis = shape::resolve(self.axis, table.len())?;
        let (before, after, given) = (&table[..axis], &table[axis + 1..], self.index.shape());
        let picks = match self.rules {
            Rules::List if given.len() != 1 => return None,
            Rules::List | Rules::Take => given,
            _ if after.is_empty() && given.len() == table.len() && given[..axis].iter().eq(before) => &given[axis..],
            _ => return None,
        };
        work(Picking { before, picks, after, lists: &[List::new(&self.index, table[axis], self.rules.beyond())?] })
    }

    pub(super) fn select(self, table: &[usize]) -> Result<Selection<'a>> {
        let axis = shape::axis(self.axis, table.len())?;
        let given = self.index.shape();
        let index = AxisIndex { axis, values: self.index.view(), beyond: self.rules.beyond() };
        match self.rules {
            Rules::List if given.len() != 1 => {
                return Err(shape::not_a_list("index", given, "; `take` and `ix![]` accept an index of any rank"));
            }
            Rules::List | Rules::Take => return Ok(replacing_axis(table, index)),
            Rules::Gather | Rules::AlongAxis => same_rank(given, table)?,
        }
        let mut shape = Shape::from_slice(given);
        let mut roles = picking(axis, table.len());
        for other in (0..table.len()).filter(|&other| other != axis && given[other] != table[other]) {
            match (self.rules, given[other], table[other]) {
                (Rules::Gather, own, len) if own < len => {}
                (Rules::Gather, _, len) => {
                    let advice = if len == 1 { "; `take_along_axis` and `put_along_axis` broadcast" } else { "" };
                    let fault = format_args!("is longer on axis {other} than the array, of shape {table:?}{advice}");
                    return Err(Error::misfit("index", given, table, fault));
                }
                (_, 1, len) => shape[other] = len,
                (_, _, 1) => roles[other] = AxisRole::At(0),
                _ => {
                    let fault = format_args!("does not broadcast on axis {other} with the array, of shape {table:?}");
                    return Err(Error::misfit("index", given, table, fault));
                }
            }
        }
        Ok(Selection { shape, roles, picker: one_array(index, table.len()) })
    }
}

/// An index for single elements has the rank of its table.
fn same_rank(index: &[usize], table: &[usize]) -> Result<()> {
    if index.len() == table.len() {
        return Ok(());
    }
    let advice = if index.len() == 1 { "; `index_select` and `index_add` accept a list of slices" } else { "" };
    let fault = format_args!("has rank {}, but the array has rank {}{advice}", index.len(), table.len());
    Err(Error::misfit("index", index, table, fault))
}

#[inline(always)]
pub(crate) fn read<A: Clone, O: Output<A>>(
    table: Input<'_, A>,
    index: Along<'_>,
    mut output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    match index.with_picking(
        table.shape(),
        #[inline(always)]
        |picking| picking.read(table, &mut output, threads),
    ) {
        Some(value) => Ok(value),
        None => read_view(&View::of(table), index, output, threads),
    }
}

#[inline(never)]
pub(super) fn read_view<A: Clone, O: Output<A>>(
    table: &View<'_, A>,
    index: Along<'_>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    take(table, &index.select(&table.shape())?, output, threads)
}

#[inline(always)]
pub(crate) fn write<A>(
    mut target: Target<'_, A>,
    index: Along<'_>,
    values: Input<'_, A>,
    how: impl Write<A>,
    threads: Threads<A>,
) -> Result<()> {
    let axes = target.axes();
    match index.with_picking(
        axes.shape(),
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
    index: Along<'_>,
    values: Input<'_, A>,
    how: impl Write<A>,
    threads: Threads<A>,
) -> Result<()> {
    let selection = index.select(target.shape())?;
    let fit = if index.rules == Rules::AlongAxis { shape::fit } else { shape::of_full_rank };
    target.update(&selection, &fit(values, &selection.shape)?, how, threads)
}
