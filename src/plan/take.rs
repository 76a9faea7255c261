//! Checks the indices of a selection, and reads it.

use ndarray::Array1;

use super::output::{New, Output};
use super::shape;
use crate::drive::select::{self, AxisIndex, AxisRole, BadIndex, Picker, Selection};
use crate::drive::{Mover, Threads, elementwise};
use crate::primitive::is_primitive;
use crate::strided::{Few, Input, Layout, Slots, View};
use crate::threads::Workers;
use crate::{Error, Result};

/// One picked axis among whole ones.
pub(super) fn picking(picked: usize, rank: usize) -> Few<AxisRole> {
    (0..rank).map(|axis| if axis == picked { AxisRole::Picked } else { AxisRole::whole(axis) }).collect()
}

/// One index array, whose axes end at `end` in the selection.
pub(super) fn one_array(index: AxisIndex<'_>, end: usize) -> Picker<'_> {
    let mut arrays = Few::new();
    arrays.push(index);
    Picker::Indices { arrays, end }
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
    Selection { shape, roles, picker: one_array(index, axis + given.len()) }
}

/// Finds the first index that is out of range, even if the selection is empty and would never reach it.
pub(super) fn check(selection: &Selection<'_>, table: &[usize], workers: Workers) -> Result<()> {
    selection.indices().iter().try_for_each(|array| {
        shape::visitable(&[array.values.distinct_len()])?;
        let bounds = array.bounds(table);
        match array.values.first_outside(bounds, workers) {
            Some(index) => Err(Error::IndexOutOfRange { index, axis: array.axis, len: bounds.len }),
            None => Ok(()),
        }
    })
}

/// Names the index that a kernel stopped at.
#[cold]
pub(super) fn explain(_: BadIndex, selection: &Selection<'_>, table: &[usize]) -> Error {
    check(selection, table, Workers::ONE).expect_err("the kernel met a bad index")
}

/// Whether a table is transposed, and about as much is read of it as it has, in rows that a copy would make contiguous.
fn repays_copy(selection: &Selection<'_>, table: &Layout) -> bool {
    let picks_densest = table.transposed_axis(0).is_some_and(|axis| selection.roles[axis] == AxisRole::Picked);
    let has_rows = matches!(selection.roles.last(), Some(AxisRole::Walk { step: 1, .. })) && table.last().len >= 8;
    picks_densest && has_rows && selection.len() >= table.len() - table.len() / 4
}

pub(super) fn take<A: Clone, O: Output<A>>(
    table: &View<'_, A>,
    selection: &Selection<'_>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    output.produce(&selection.shape, |out| {
        // The kernel checks as it goes. That is enough where a half-written result can simply be thrown away.
        if !(out.is_fresh() && is_primitive::<A>()) || selection.len() == 0 {
            check(selection, &table.shape(), threads.workers())?;
        }
        let wants_copy = out.is_fresh() && is_primitive::<A>() && repays_copy(selection, table.layout());
        let copy = |out: Slots<'_, A>| Ok(elementwise::copy_view(out, table, Mover::cloning(), threads));
        // Without memory for it, the stage serves.
        let upright: Option<Array1<A>> =
            if wants_copy { New::array().produce(&[table.len()], copy).ok() } else { None };
        let upright = upright.as_ref().and_then(|upright| View::of(Input::of(upright)).reshaped(&table.shape()));
        let table = upright.as_ref().unwrap_or(table);
        select::take(selection, table, out, threads).map_err(|bad| explain(bad, selection, &table.shape()))
    })
}
