//! The kernel's entries.

use core::mem::MaybeUninit;

use super::nest::{Direction, Route};
use super::selection::{BadIndex, Selection};
use super::{crowded_lanes, packed, turning, walk};
use crate::kernel::copy;
use crate::kernel::support::{Mover, Op, Stage, Threads, Transfer, Written, reserve};
use crate::simd::Kind;
use crate::strided::{Layout, View, ViewMut};
use crate::tuning::{SNAPSHOT_BYTES, SNAPSHOT_COST, SNAPSHOT_PAYS_FROM};

/// Copies the selected elements of `table` to `out`. Panics unless the selection fits both.
pub(crate) fn take<A: Clone>(
    selection: &Selection<'_>,
    table: &View<'_, A>,
    out: ViewMut<'_, A>,
    threads: Threads<A>,
) -> Result<Written, BadIndex> {
    assert!(selection.reading().is_none());
    let transfer = Transfer::filling(&out, table, &Op::moving(out.is_fresh()), threads);
    let layouts = [table.layout(), out.layout()];
    // SAFETY: the layouts are those of the two views, and `out` is this function's alone. `A` is a primitive if it turns.
    unsafe {
        match Kind::of::<A>().and_then(|_| turning::choose(selection, layouts, size_of::<A>(), threads.workers())) {
            Some(strategy) => turning::take(selection, strategy, &transfer, Mover::of::<A>(), layouts)?,
            None => run(selection, Route { transfer, direction: Direction::Read }, table.layout(), out.layout())?,
        }
    }
    // SAFETY: a walk that succeeds has met every position of the stream.
    Ok(unsafe { Written::of(&out) })
}

/// Applies `op` to the selected slots of `table`. Each slot meets its values in row-major order.
/// Panics unless the selection fits both views.
#[inline]
pub(crate) fn put<D, S>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, D>,
    values: &View<'_, S>,
    op: &Op<'_, D, S>,
    threads: Threads<D, S>,
) -> Result<(), BadIndex> {
    let transfer = Transfer::updating(table, values, op, threads);
    // SAFETY: the layouts are those of the two views, and `table` is borrowed exclusively.
    unsafe { run(selection, Route { transfer, direction: Direction::Write }, table.layout(), values.layout()) }
}

/// [`put`] that undoes its work on a bad index, so that the indices need not be read a second time to check them.
/// Does nothing and returns `None` unless that is possible and pays.
#[inline]
pub(crate) fn put_or_restore<A: Clone>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, A>,
    values: &View<'_, A>,
    op: &Op<'_, A, A>,
    threads: Threads<A>,
) -> Option<Result<(), BadIndex>> {
    let bytes = table.layout().len().checked_mul(Kind::of::<A>()?.width() as usize)?;
    let indices = selection.unchecked_indices().iter().fold(0, |sum, index| index.values.bytes().saturating_add(sum));
    // Copying the table and back must cost less than reading the indices again.
    let pays = bytes <= SNAPSHOT_BYTES && indices > SNAPSHOT_COST * bytes + SNAPSHOT_PAYS_FROM && selection.len() > 0;
    // A snapshot would take too much of the stack together with packed picks or turned lanes.
    if !pays
        || crowded_lanes::choose(selection, table.layout(), size_of::<A>(), Direction::Write).is_some()
        || selection.bind(table.layout(), values.layout()).dims.iter().any(packed::lies_across)
    {
        return None;
    }
    let len = table.layout().len();
    let mut guarded = |room: &mut [MaybeUninit<A>]| {
        let mut snapshot = ViewMut::fresh(room, &table.layout().shape());
        copy::copy(snapshot.reborrow(), &table.view(), Threads::ONE);
        // SAFETY: the copy wrote every slot.
        let snapshot = unsafe { snapshot.assume_written() };
        let outcome = put(selection, table, values, op, threads);
        outcome.inspect_err(|_| _ = copy::copy(table.reborrow(), &snapshot.view(), Threads::ONE))
    };
    // A thread that waits for the pool takes on other jobs meanwhile, whose snapshots would pile up on its stack.
    let is_alone = threads.workers().count() == 1;
    Some(if is_alone { on_the_stack(guarded) } else { guarded(reserve(len)?.spare_capacity_mut()) })
}

/// Out of line, so that only the calls that take a snapshot pay for its stack frame.
#[inline(never)]
fn on_the_stack<A, R>(work: impl FnOnce(&mut [MaybeUninit<A>]) -> R) -> R {
    work(Stage::<SNAPSHOT_BYTES>::new().slots())
}

/// # Safety
/// The layouts are those of the route's two arrays, and nothing else is using its destination.
unsafe fn run(selection: &Selection<'_>, route: Route<'_>, table: &Layout, stream: &Layout) -> Result<(), BadIndex> {
    if stream.len() == 0 || (selection.reading().is_some() && selection.len() == 0) {
        return Ok(());
    }
    let op = route.transfer.op();
    if let Some(strategy) = crowded_lanes::choose(selection, table, op.size, route.direction)
        && let Some(moving) = op.move_of_both_sides()
    {
        // SAFETY: the conditions are the same, the stream is not empty, and the move is the op's own.
        return unsafe { crowded_lanes::run(selection, &route, moving, strategy, [table, stream]) };
    }
    // SAFETY: `bind` checks the axes that are not picked.
    unsafe { walk::run(selection, &route, selection.bind(table, stream), [table, stream]) }
}
