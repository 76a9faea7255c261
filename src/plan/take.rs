//! Checks the indices of a selection, and reads it.

use super::{Output, shape};
use crate::kernel::{self, BadIndex, Kind, Selection, Threads, Workers};
use crate::strided::{Layout, View};
use crate::{Error, Result};

/// Finds the first index that is out of range, even if the selection is empty and would never reach it.
pub(super) fn check(selection: &Selection<'_>, table: &Layout, workers: Workers) -> Result<()> {
    selection.unchecked_indices().iter().try_for_each(|array| {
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
pub(super) fn explain(_: BadIndex, selection: &Selection<'_>, table: &Layout) -> Error {
    check(selection, table, Workers::ONE).expect_err("the kernel met a bad index")
}

#[inline]
pub(super) fn take<A: Clone, O: Output<A>>(
    table: &View<'_, A>,
    selection: &Selection<'_>,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    output.produce(&selection.shape, |out| {
        // The kernel checks as it goes. That is enough where a half-written result can simply be thrown away.
        if !(O::FRESH && Kind::of::<A>().is_some()) || selection.len() == 0 {
            check(selection, table.layout(), threads.workers())?;
        }
        kernel::take(selection, table, out, threads).map_err(|bad| explain(bad, selection, table.layout()))
    })
}
