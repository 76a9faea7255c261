//! The kernel's entries, and the sharing of a copy among threads.

use super::{direct, staged, strategy};
use crate::kernel::support::{Effect, Op, Order, Threads, Transfer, Written};
use crate::strided::{Grid, View, ViewMut};

/// Applies `op` to each slot of `dst` and the element of `src` at the same position. Panics unless the shapes agree.
#[inline]
pub(crate) fn apply<D, S>(
    dst: ViewMut<'_, D>,
    src: &View<'_, S>,
    op: &Op<'_, D, S>,
    threads: Threads<D, S>,
) -> Written {
    let grid = Grid::zip([dst.layout(), src.layout()]);
    // SAFETY: the grid is the views' own layouts, and `dst` is this function's alone.
    unsafe { run(&Transfer::filling(&dst, src, op, threads), grid) };
    // SAFETY: the grid has every slot.
    unsafe { Written::of(&dst) }
}

pub(crate) fn copy<A: Clone>(dst: ViewMut<'_, A>, src: &View<'_, A>, threads: Threads<A>) -> Written {
    let op = Op::moving(dst.is_fresh());
    apply(dst, src, &op, threads)
}

/// Copies each position of `axis` several times in a row. `dst` is row-major.
pub(crate) fn repeat<A: Clone>(
    dst: ViewMut<'_, A>,
    src: &View<'_, A>,
    axis: usize,
    times: usize,
    threads: Threads<A>,
) -> Written {
    if dst.layout().len() == 0 {
        // SAFETY: there are no slots.
        return unsafe { Written::of(&dst) };
    }
    let mut src = src.clone();
    src.insert_axis(axis + 1, times);
    copy(dst.reshaped(&src.shape()), &src, threads)
}

/// Applies the transfer's op to every pair of the grid, on as many of its workers as pay.
///
/// # Safety
/// - The grid pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
pub(in crate::kernel) unsafe fn run(transfer: &Transfer<'_>, mut grid: Grid<2>) {
    let workers = transfer.workers().worth(grid.len(), 2 * transfer.op().size);
    if workers.count() == 1 || grid.len() < 2 {
        // SAFETY: it is the same grid.
        return unsafe { run_alone(transfer, grid) };
    }
    grid.sort_and_merge();
    let axis = workers.axis_to_cut_in(&grid).expect("there are several positions");
    // SAFETY: each thread has its own range of the axis, so its own part of the grid.
    workers.split(grid.dims[axis].len, |range| unsafe { run_alone(transfer, grid.narrowed(axis, range)) });
}

/// Applies the transfer's op to every pair of the grid, on this thread.
///
/// # Safety
/// - The grid pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
pub(in crate::kernel) unsafe fn run_alone(transfer: &Transfer<'_>, mut grid: Grid<2>) {
    if grid.len() == 0 {
        return;
    }
    let op = transfer.op();
    match op.order {
        Order::RowMajor => grid.merge(),
        Order::Any => grid.sort_and_merge(),
    }
    // SAFETY: the grid has the same pairs as before, and is not empty. The widths are the op's own.
    unsafe {
        match (op.order, op.effect) {
            (Order::RowMajor, _) => direct::in_order(transfer, grid),
            (_, Effect::Convert { from, to }) if strategy::narrows_first(&grid, from.width(), to.width()) => {
                staged::convert_then_turn(transfer, &grid, to);
            }
            (_, Effect::Convert { from, to }) if strategy::staging_pays(&grid, from.width(), to.width()) => {
                staged::convert(transfer, &grid, from, to);
            }
            (_, Effect::Convert { from, to }) if op.floods && strategy::composes(&grid, from.width(), to.width()) => {
                staged::convert_past_cache(transfer, &grid);
            }
            _ => direct::run(transfer, grid),
        }
    }
}
