//! Indexing one axis, by a list for whole slices or by an array for single elements.

use ndarray::{Array, ArrayRef, Dimension};

use super::take::take;
use super::{New, Output, Reduce, Target, shape};
use crate::kernel::{AxisIndex, AxisRole, Integers, Picker, Selection, Threads, tiny};
use crate::strided::{Few, Shape, View};
use crate::{Error, Integer, Result};

/// An index for one axis, as the caller gave it.
pub(crate) struct Along<'a> {
    axis: i128,
    index: Integers<'a>,
    /// It has the rank of the table and picks elements, rather than being a list that picks slices.
    elementwise: bool,
}

impl<'a> Along<'a> {
    #[inline]
    pub fn slices<I>(axis: i128, index: View<'a, I>) -> Self {
        Self { axis, index: Integers::new(index), elementwise: false }
    }

    #[inline]
    pub fn elements<I>(axis: i128, index: View<'a, I>) -> Self {
        Self { axis, index: Integers::new(index), elementwise: true }
    }

    fn select(self, table: &[usize]) -> Result<Selection<'a>> {
        let axis = shape::axis(self.axis, table.len())?;
        let index = self.index.layout().shape();
        if !self.elementwise {
            let mut shape = Shape::from_slice(table);
            shape[axis] = shape::list("index", &index)?;
            return Ok(selection(shape, AxisIndex { axis, values: self.index, wraps: false }, axis + 1));
        }
        if index.len() != table.len() || (0..table.len()).any(|other| other != axis && index[other] > table[other]) {
            return Err(Error::mismatch("index", &index, "have the rank of, and off its axis fit within,", table));
        }
        Ok(selection(index, AxisIndex { axis, values: self.index, wraps: false }, table.len()))
    }
}

/// The index's axes end at `end`, and every other axis of the table is walked from its start.
#[inline]
fn selection(shape: Shape, index: AxisIndex<'_>, end: usize) -> Selection<'_> {
    let roles = picking(index.axis, shape.len());
    let mut arrays = Few::new();
    arrays.push(index);
    Selection { shape, roles, picker: Picker::Indices { arrays, end } }
}

/// One picked axis among whole ones.
#[inline]
pub(super) fn picking(picked: usize, rank: usize) -> Few<AxisRole> {
    (0..rank).map(|axis| if axis == picked { AxisRole::Picked } else { AxisRole::whole(axis) }).collect()
}

pub(crate) fn read<A: Clone, O: Output<A>>(
    table: View<'_, A>,
    index: Along<'_>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    take(&table, &index.select(&table.shape())?, output, threads)
}

/// [`read`] of slices into a new array.
#[inline]
pub(crate) fn index_select<A: Clone, I: Integer, D: Dimension>(
    table: &ArrayRef<A, D>,
    axis: i128,
    index: &View<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let position = |index: &I| usize::try_from(index.exact()).unwrap_or(usize::MAX);
    let small =
        || tiny::select(table, shape::resolve(axis, table.ndim())?, index.slice(0..index.len())?.iter().map(position));
    small().map_or_else(|| read(View::of(table), Along::slices(axis, index.clone()), New::ARRAY, threads), Ok)
}

pub(crate) fn write<A>(
    target: Target<'_, A>,
    index: Along<'_>,
    values: View<'_, A>,
    how: impl Reduce<A>,
    threads: Threads<A>,
) -> Result<()> {
    let selection = index.select(&target.shape())?;
    shape::visitable(&selection.shape)?;
    if values.rank() != 0 && values.rank() != selection.shape.len() {
        return Err(Error::mismatch("values", &values.shape(), "be a scalar or have the rank of", &selection.shape));
    }
    target.update(&selection, shape::broadcast("values", &values, &selection.shape)?, how, threads)
}

pub(crate) fn take_along_axis<A: Clone, I, O: Output<A>>(
    table: View<'_, A>,
    axis: i128,
    index: View<'_, I>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    let own = table.shape();
    let given = index.shape();
    let axis = shape::axis(axis, own.len())?;
    let mut common = own.clone();
    common[axis] = 1;
    if given.len() != own.len() || shape::widen(&mut common, "index", &given).is_err() {
        return Err(Error::mismatch("index", &given, "have the rank of, and off its axis broadcast with,", &own));
    }
    let mut stretched = common.clone();
    stretched[axis] = own[axis];
    shape::len(&stretched)?;
    let index = AxisIndex { axis, values: Integers::new(index), wraps: true };
    take(&shape::broadcast("array", &table, &stretched)?, &selection(common, index, own.len()), output, threads)
}
