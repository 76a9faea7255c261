//! Writes values that are all the same along a mask's axis of the selection, so the mask need not be counted.
//! Each slot is written once at most, so the cells may come in any order.

use super::job::{Piece, RepeatJob};
use super::start::by_mask;
use super::{listed, runs, strategy};
use crate::kernel::copy::pack;
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::support::{Memory, Mover, Order, Stage};
use crate::strided::{Grid, Layout, View};
use crate::tuning::{MOVED_RUN, TURNED_FLAGS};

/// The picks fill the axis `along` of the selection. Panics unless the mask fits.
///
/// # Safety
/// - The grid is not empty and is bound to the route's arrays, and `cells` are the picked axes of its table.
/// - No other thread is using the slots that these picks write.
pub(super) unsafe fn uncounted(
    route: &Route<'_>,
    grid: &Grid<2>,
    mut cells: Layout,
    flags: &View<'_, bool>,
    along: usize,
) {
    assert!(route.direction == Direction::Write && route.transfer.op().order == Order::Any);
    assert_eq!(grid.dims[along].strides[1], 0);
    let mut flags = flags.sorted_like(&mut cells);
    let follows_mask = strategy::suits_mask_order(&flags, route.transfer.op().size);
    if follows_mask {
        flags = flags.sorted_along_with(&mut cells);
    }
    // SAFETY: it is this function's first condition, and the cells were only reordered.
    let job = unsafe { RepeatJob::new(route, grid, cells.clone(), along..along + 1) };
    let len = flags.len();
    assert_eq!(job.nest.picks.len(), len);
    let workers = job.workers_for(len / 2);
    if strategy::suits_tiles(flags.layout()) {
        let masked = Grid::zip([&cells, flags.layout()]);
        let axis = workers.axis_to_cut_in(&masked).expect("a transposed mask has axes");
        // SAFETY: each thread has its own cells, with their flags, and no range is empty.
        let run = |range| unsafe { in_tiles(route, grid, along, &flags, &masked.narrowed(axis, range)) };
        return workers.split(masked.dims[axis].len, run);
    }
    let walk = match follows_mask {
        true if job.cells.last().len >= MOVED_RUN && runs::can_serve(&job, &flags) => runs::by_mask,
        true => listed::by_mask,
        false => by_mask,
    };
    // SAFETY: the mask has the shape of the cells, the stream does not move, and pieces differ in planes or positions.
    // Runs get a job that they can serve.
    let run = |planes, positions| unsafe { walk(&job, &flags, Piece { planes, positions, outputs: 0..len }) };
    let planes = job.nest.planes.len();
    if job.shares_planes(workers) {
        workers.split(planes, |planes| run(planes, 0..len));
    } else {
        workers.split(len, |positions| run(0..planes, positions));
    }
}

/// For a mask that lies across its table. Each tile of it is turned on the stack, and is a job of its own.
///
/// # Safety
/// - The grid is not empty and is bound to the route's arrays, and its stream does not move along the axis `along`.
/// - `masked` is not empty, and pairs cells of the table with elements of `flags`.
/// - No other thread is using the slots of those cells.
#[inline(never)]
unsafe fn in_tiles(route: &Route<'_>, grid: &Grid<2>, along: usize, flags: &View<'_, bool>, masked: &Grid<2>) {
    let mut stage = Stage::<TURNED_FLAGS>::new();
    masked.tiles(TURNED_FLAGS, 1, |tile| {
        let len = tile.len();
        // SAFETY: the tile has elements of the mask, and `pack` finds them all side by side.
        let turned = unsafe {
            let (turned, first) = pack(Memory::of(flags), &tile.operand(1), Mover::of::<bool>(), &mut stage);
            View::of_slice(turned.slice(first, len))
        };
        // SAFETY: the tile's cells are the table's, with a pick and a flag for each.
        unsafe {
            let job = RepeatJob::new(route, &grid.narrowed(along, 0..len), tile.operand(0), along..along + 1);
            // A thin tile may sort the free axes into planes and rows otherwise than the whole does.
            by_mask(&job, &turned, Piece { planes: 0..job.nest.planes.len(), positions: 0..len, outputs: 0..len });
        }
    });
}
