//! Indexing one axis, by a list for whole slices or by an array for single elements.

use ndarray::{Array, ArrayRef, Dimension};

use super::take::take;
use super::{Assign, New, Output, Reduce, Target, shape};
use crate::kernel::{AxisIndex, AxisRole, Beyond, Integers, Picker, Prepared, Selection, Threads, tiny};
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
        let picks = AxisIndex { axis, values: self.index, beyond: Beyond::Invalid };
        if !self.elementwise {
            let [len] = index[..] else {
                return Err(shape::not_a_list("index", &index, "; `take` and `ix![]` accept an index of any rank"));
            };
            let mut shape = Shape::from_slice(table);
            shape[axis] = len;
            return Ok(selection(shape, picks, axis + 1));
        }
        same_rank(&index, table)?;
        if let Some(other) = (0..table.len()).find(|&other| other != axis && index[other] > table[other]) {
            let advice = if table[other] == 1 { "; `take_along_axis` and `put_along_axis` broadcast" } else { "" };
            let words = format_args!("is longer on axis {other} than the array, of shape {table:?}{advice}");
            return Err(Error::mismatch("index", &index, "fit, on the other axes, within", table).saying(words));
        }
        Ok(selection(index, picks, table.len()))
    }
}

/// An index for single elements has the rank of its table.
fn same_rank(index: &[usize], table: &[usize]) -> Result<()> {
    if index.len() == table.len() {
        return Ok(());
    }
    let advice = if index.len() == 1 { "; `index_select` and `index_add` accept a list of slices" } else { "" };
    let words = format_args!("has rank {}, but the array has rank {}{advice}", index.len(), table.len());
    Err(Error::mismatch("index", index, "have the rank of", table).saying(words))
}

/// The index's axes end at `end`, and every other axis of the table is walked from its start.
#[inline]
fn selection(shape: Shape, index: AxisIndex<'_>, end: usize) -> Selection<'_> {
    let roles = picking(index.axis, shape.len());
    let mut arrays = Few::new();
    arrays.push(index);
    Selection { shape, roles, picker: Picker::Indices { arrays, end, prepared: Prepared::No } }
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
    let position = |index: I| usize::try_from(index.exact()).unwrap_or(usize::MAX);
    let small = || tiny::select(table, shape::resolve(axis, table.ndim())?, index.slice(0..index.len())?, position);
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
    target.update(&selection, of_full_rank(&values, &selection.shape)?, how, threads)
}

/// Broadcasts values that are a scalar or have the rank of `shape`. Any others could meet the wrong axis unnoticed.
#[inline]
pub(super) fn of_full_rank<'a, A>(values: &View<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    shape::visitable(shape)?;
    if values.rank() != 0 && values.rank() != shape.len() {
        let advice = if values.rank() < shape.len() { "; `index_put` accepts values of lower rank" } else { "" };
        let words = format_args!("must be a scalar or have rank {}, like {shape:?}{advice}", shape.len());
        return Err(Error::mismatch("values", &values.shape(), "be a scalar or have the rank of", shape).saying(words));
    }
    shape::broadcast("values", values, shape)
}

/// An index of any rank in place of its axis.
pub(super) fn replacing_axis<'a>(table: &[usize], index: AxisIndex<'a>) -> Selection<'a> {
    let axis = index.axis;
    let given = index.values.layout().shape();
    let shape = table[..axis].iter().chain(&given).chain(&table[axis + 1..]).copied().collect();
    let mut roles = picking(axis, table.len());
    for (later, role) in roles[axis + 1..].iter_mut().enumerate() {
        *role = AxisRole::whole(axis + given.len() + later);
    }
    let mut arrays = Few::new();
    arrays.push(index);
    Selection { shape, roles, picker: Picker::Indices { arrays, end: axis + given.len(), prepared: Prepared::No } }
}

pub(crate) fn take_any_rank<A: Clone, I, E: Dimension>(
    table: View<'_, A>,
    axis: i128,
    index: View<'_, I>,
    threads: Threads<A>,
) -> Result<Array<A, E>> {
    let axis = shape::axis(axis, table.rank())?;
    let index = AxisIndex { axis, values: Integers::new(index), beyond: Beyond::FromEnd };
    take(&table, &replacing_axis(&table.shape(), index), New::ARRAY, threads)
}

/// NumPy's rules for single elements: the index and the table broadcast together on the other axes.
fn broadcasting<'a, I>(table: &[usize], axis: i128, index: View<'a, I>) -> Result<Selection<'a>> {
    let given = index.shape();
    let axis = shape::axis(axis, table.len())?;
    same_rank(&given, table)?;
    let mut common = given.clone();
    let mut roles = picking(axis, table.len());
    for other in (0..table.len()).filter(|&other| other != axis && given[other] != table[other]) {
        match (given[other], table[other]) {
            (1, len) => common[other] = len,
            (_, 1) => roles[other] = AxisRole::At(0),
            _ => {
                let words = format_args!("does not broadcast on axis {other} with the array, of shape {table:?}");
                return Err(Error::mismatch("index", &given, "broadcast, on the other axes, with", table).saying(words));
            }
        }
    }
    let index = AxisIndex { axis, values: Integers::new(index), beyond: Beyond::FromEnd };
    Ok(Selection { roles, ..selection(common, index, table.len()) })
}

pub(crate) fn take_along_axis<A: Clone, I, O: Output<A>>(
    table: View<'_, A>,
    axis: i128,
    index: View<'_, I>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    take(&table, &broadcasting(&table.shape(), axis, index)?, output, threads)
}

pub(crate) fn put_along_axis<A: Clone, I>(
    target: Target<'_, A>,
    axis: i128,
    index: View<'_, I>,
    values: View<'_, A>,
    threads: Threads<A>,
) -> Result<()> {
    let selection = broadcasting(&target.shape(), axis, index)?;
    target.update(&selection, shape::fit(&values, &selection.shape)?, Assign, threads)
}
