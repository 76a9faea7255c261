//! The safe entries, which know the element types.

use core::slice;

use super::selection::{AxisRole, BadIndex, Picker, Selection, bind, picked_axes};
use super::sharing::Runner;
use super::walk::{Action, Verb, Walk};
use super::{route, totals};
use crate::drive::elementwise::fill_where;
use crate::drive::lookup::is_quicker_to_restore;
use crate::drive::memory::Memory;
use crate::drive::method::{Direct, Totals, Writing};
use crate::drive::proof::Threads;
use crate::drive::tally::Repeats;
use crate::drive::transfer::Mover;
use crate::kernel::mask;
use crate::kernel::picks::{self, PicksKernel};
use crate::memory::{NoMemory, Scratch, Written};
use crate::primitive::{bytes_of, is_primitive};
use crate::strided::{Address, Axes, Grid, Layout, Slots, View};
use crate::threads::Workers;

/// Reads a selection. Panics unless `out` has its shape, or can be given it.
#[inline]
pub(crate) fn take<A: Clone>(
    selection: &Selection<'_>,
    table: &View<'_, A>,
    out: Slots<'_, A>,
    threads: Threads<A>,
) -> Result<Written, BadIndex> {
    let kernel = picks::gathering::<A>(out.is_fresh());
    let memories = [Memory::of_view(table), Memory::of_slots(&out)];
    // SAFETY: the kernel is for `A`, the slots are borrowed exclusively, and `threads` vouches for the type. A walk that
    // comes to its end has written each slot.
    unsafe {
        read(selection, memories, table.layout(), out.axes(), kernel, threads.runner, threads.workers())
            .map(|()| Written::of(&out))
    }
}

/// # Safety
/// The layouts are the memories' own, which are ready for the kernel to read the first into the second on these workers.
unsafe fn read(
    selection: &Selection<'_>,
    memories: [Memory; 2],
    table: &Layout,
    out: &Axes<'_>,
    kernel: PicksKernel,
    runner: Runner,
    workers: Workers,
) -> Result<(), BadIndex> {
    let dense = out.layout_as(&selection.shape);
    if selection.len() == 0 {
        return Ok(());
    }
    let walk = Walk::new(selection, memories, [table, &dense]).ok_or(BadIndex)?;
    // SAFETY: the walk is those elements.
    unsafe { (runner.run)(&walk, Action { kernel, verb: Verb::Read }, None, workers) }.then_some(()).ok_or(BadIndex)
}

/// Copies the flagged primitives of a slice, unless the slots are strided. Panics unless there is one for each.
#[inline(always)]
pub(crate) fn compress<A>(flags: &[u8], values: &[A], out: Slots<'_, A>) -> Option<Written> {
    let len = out.axes().contiguous_len()?;
    // SAFETY: so many slots lie side by side, and are borrowed exclusively. They get only the bytes of whole values.
    let bytes = unsafe { slice::from_raw_parts_mut(out.first().get(), len * size_of::<A>()) };
    assert_eq!(mask::compress_into(size_of::<A>(), flags, bytes_of(values), bytes), len);
    // SAFETY: each slot has the bytes of one of the values, which are primitives.
    Some(unsafe { Written::of(&out) })
}

/// The walk of a write, unless it is empty. Panics if the slots are fresh, or counts pick them.
fn writing<'a, 's: 'a>(
    selection: &'a Selection<'s>,
    memories: [Memory; 2],
    table: &Axes<'_>,
    values: &Layout,
) -> Result<Option<Walk<'a>>, BadIndex> {
    let repeats =
        matches!(&selection.picker, Picker::Repeats { tally, .. } if matches!(tally.repeats(), Repeats::Counts(_)));
    assert!(!memories[0].is_fresh && !repeats);
    if selection.len() == 0 {
        return Ok(None);
    }
    Walk::new(selection, memories, [&table.layout(), values]).map(Some).ok_or(BadIndex)
}

/// Writes values that have the shape of the selection. After a bad index, some may have been written.
#[inline]
pub(crate) fn put<A>(
    selection: &Selection<'_>,
    table: Slots<'_, A>,
    values: &View<'_, A>,
    method: &Direct<A>,
    threads: Threads<A>,
) -> Result<(), BadIndex> {
    let memories = [Memory::of_slots(&table), Memory::of_view(values)];
    // SAFETY: the method is for `A`, the slots are borrowed exclusively, and `threads` vouches for the type.
    unsafe { write(selection, memories, table.axes(), values.layout(), method.how, threads.runner, threads.workers()) }
}

/// # Safety
/// The layouts are the memories' own, which are ready for its kernel to write the second into the first on these workers.
unsafe fn write(
    selection: &Selection<'_>,
    memories: [Memory; 2],
    table: &Axes<'_>,
    values: &Layout,
    how: Writing,
    runner: Runner,
    workers: Workers,
) -> Result<(), BadIndex> {
    let Some(walk) = writing(selection, memories, table, values)? else { return Ok(()) };
    if let Some((identity, kernel)) = how.reset {
        let mut identity = identity();
        let assign = Action { kernel, verb: Verb::Assign };
        // SAFETY: only primitives are reset, and the bytes are one of the table's type.
        unsafe { (runner.run)(&walk.with_one_value(&mut identity[..memories[0].size]), assign, None, workers) };
    }
    let action = Action { kernel: how.kernel, verb: if how.assigns { Verb::Assign } else { Verb::Fold } };
    // SAFETY: the walk is those elements, and `writing` has refused counts, which could select one twice.
    unsafe { (runner.run)(&walk, action, how.partial, workers) }.then_some(()).ok_or(BadIndex)
}

/// [`put`] that changes nothing after a bad index. It does not even try unless that is quicker than checking first.
#[inline]
pub(crate) fn put_or_restore<A>(
    selection: &Selection<'_>,
    mut table: Slots<'_, A>,
    values: &View<'_, A>,
    method: &Direct<A>,
    threads: Threads<A>,
) -> Option<Result<(), BadIndex>> {
    let bytes = table.axes().contiguous_len().filter(|_| is_primitive::<A>() && !table.is_fresh())? * size_of::<A>();
    let index_bytes = |array: &super::AxisIndex<'_>| array.values.distinct_len().saturating_mul(size_of::<u64>());
    if selection.len() == 0 || !is_quicker_to_restore(bytes, selection.indices().iter().map(index_bytes).max()?) {
        return None;
    }
    let mut stage = Scratch::default();
    let kept = stage.stage::<u8>(bytes);
    // SAFETY: the table is so many bytes of primitives that hold values.
    kept.copy_from_slice(unsafe { slice::from_raw_parts(table.first().get(), bytes) });
    let outcome = put(selection, table.reborrow(), values, method, threads);
    if outcome.is_err() {
        // SAFETY: they are the table's own old bytes, and it is borrowed exclusively.
        unsafe { table.first().get::<u8>().copy_from_nonoverlapping(kept.as_ptr(), bytes) };
    }
    Some(outcome)
}

/// Writes totals into `table`, after making it a copy of any `original`. Panics on a bad index, and changes nothing if
/// it has no memory.
#[inline]
pub(crate) fn put_totals<A>(
    selection: &Selection<'_>,
    table: Slots<'_, A>,
    original: Option<(&View<'_, A>, Mover<A>)>,
    values: &View<'_, A>,
    method: &Totals<A>,
    threads: Threads<A>,
) -> Result<(), NoMemory> {
    let memories = [Memory::of_slots(&table), Memory::of_view(values)];
    let begin = || {
        if let Some((original, mover)) = &original {
            let grid = Grid::zip([&table.axes().layout(), original.layout()]);
            // SAFETY: the grid is all of both, and nothing else uses the slots until this returns.
            unsafe { mover.transfer.run(&[memories[0], Memory::of_view(original)], grid, threads.workers()) };
        }
    };
    let Some(walk) = writing(selection, memories, table.axes(), values.layout()).expect("the indices were checked")
    else {
        begin();
        return Ok(());
    };
    // SAFETY: the method is for `A`, the slots are borrowed exclusively, and `threads` vouches for the type.
    unsafe { totals::run(&walk, method.how, threads.workers(), &begin) }
}

/// Shows a closure each slot and its value, in row-major order if index arrays pick them. Panics on a bad index.
#[inline]
pub(crate) fn put_in_order<A, B, F: FnMut(&mut A, &B)>(
    selection: &Selection<'_>,
    table: Slots<'_, A>,
    values: &View<'_, B>,
    mut closure: F,
) {
    let memories = [Memory::of_slots(&table), Memory::of_view(values)];
    if let Some(walk) = writing(selection, memories, table.axes(), values.layout()).expect("the indices were checked") {
        let action = Action { kernel: picks::call::<A, B, F>, verb: Verb::Call(Address::of(&raw mut closure)) };
        // SAFETY: the kernel is for these types and this closure, which only this thread uses. The slots are borrowed
        // exclusively.
        assert!(unsafe { route::run(&walk, action) }, "the indices were checked");
    }
}

/// Sets one value wherever a mask of the picked axes is true, with no need to count it. `shape` is that of the
/// selection without the mask's axis. Panics unless the mask has the shape of those axes.
pub(crate) fn fill<A: Clone>(
    shape: &[usize],
    roles: &[AxisRole],
    table: Slots<'_, A>,
    mask: &View<'_, bool>,
    value: &A,
    threads: Threads<A>,
) {
    assert!(!table.is_fresh());
    if shape.contains(&0) || mask.len() == 0 {
        return;
    }
    let layout = table.axes().layout();
    let mut slots = bind(shape, roles, &layout);
    assert!(slots.dims.iter().all(|dim| dim.len == 1 || dim.stride() != 0));
    slots.dims.extend_from_slice(&picked_axes(roles, &layout).dims);
    let mask = mask.broadcast(&slots.shape()).expect("the mask has the shape of its axes");
    // SAFETY: each axis of `slots` is another of the table, which is borrowed exclusively.
    unsafe { fill_where(Memory::of_slots(&table), &slots, &mask, value, threads) };
}
