//! Takes picks through the stack, where a row is contiguous in the table but not in the stream.
//!
//! In place, a block's rows would be strided, and would end with the table's densest axis, however short. On the stack,
//! each tile of picks lies in the table's order, as long rows. The copy kernel turns it to or from the stream.

use super::nest::{Direction, LoopNest, Pass, Route};
use crate::kernel::copy;
use crate::kernel::support::{Stage, Transfer};
use crate::simd::{Block, Prefetch, Step};
use crate::strided::{Dim, Few, Grid, Layout};
use crate::tuning::TURNED_TABLE_BYTES;

// The arrays of the grid that is cut into tiles. The third is the list of the picks.
const TABLE: usize = 0;
const STREAM: usize = 1;
const LIST: usize = 2;

/// Whether an axis is contiguous in the table and has gaps in the stream. Only rows along such an axis are packed.
#[inline]
pub(super) fn lies_across(dim: &Dim<2>) -> bool {
    dim.len > 1 && dim.strides[TABLE] == 1 && dim.strides[STREAM] > 1
}

/// [`LoopNest::run`] for picks of these `cells`, whose rows in the stream are evenly spaced from `first`.
/// Panics unless the route moves or reduces primitives.
///
/// # Safety
/// The conditions of [`LoopNest::run`].
#[inline(never)]
pub(super) unsafe fn run(nest: &LoopNest, route: &Route<'_>, pass: &Pass, cells: &[isize], first: isize) {
    let op = *route.transfer.op();
    let moving = op.move_of_both_sides().expect("only primitives are packed");
    let width = moving.moved_width().expect("it moves");
    let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
    let stage = stage.memory(width);
    // SAFETY: the stage is this function's, and the move fills it with primitives of the source's type.
    let to_stage = unsafe { Transfer::assembled(stage, route.transfer.src(), moving) };
    // SAFETY: it is the route's own transfer, with the stage standing in for the source.
    let from_stage = unsafe { Transfer::assembled(route.transfer.dst(), stage, op) };
    let free = |dim: &Dim<2>| Dim { len: dim.len, strides: [dim.strides[0], dim.strides[1], 0] };
    nest.planes.runs(pass.planes.clone(), |origin, planes| {
        let [table, stream] = nest.cols.advance(origin, pass.cols.start);
        let picks = Dim { len: cells.len(), strides: [0, nest.picks.last().stride(), 1] };
        let mut dims = Few::from_slice(&[free(&planes), picks]);
        dims.extend(nest.inner.dims.iter().chain([&nest.cols.with_len(pass.cols.len())]).map(free));
        // The tiles of any slot come in the order of the list.
        Grid { origin: [table, stream + first, 0], dims }.tiles(TURNED_TABLE_BYTES / width as usize, STREAM, |tile| {
            let cells = &cells[tile.origin[LIST] as usize..][..tile.dims[1].len];
            let packed = Layout::row_major(&tile.shape(), 0, 1);
            let rows = Grid::zip([&tile.operand(TABLE), &packed]);
            let turned = Grid::zip([&tile.operand(STREAM), &packed]);
            // SAFETY: the tile is a part of the pass and fits the stage, which the first step fills for the second.
            unsafe {
                if route.direction == Direction::Read {
                    move_rows(&Route { transfer: to_stage, ..*route }, rows, cells);
                    copy::run_alone(&from_stage, turned);
                } else {
                    copy::run_alone(&to_stage, turned.swapped());
                    move_rows(&Route { transfer: from_stage, ..*route }, rows, cells);
                }
            }
        });
    });
}

/// # Safety
/// - The grid's axes are planes, one pick for each of the `cells`, and a row. It is not empty.
/// - With a pick's cell added to its table offset, each position is an element of the route's arrays.
/// - No other thread is using the slots that it writes.
unsafe fn move_rows(route: &Route<'_>, mut grid: Grid<2>, cells: &[isize]) {
    let [planes, rows] = [grid.dims.remove(0), grid.dims.remove(0)].map(Step::from);
    grid.merge();
    let cols = grid.pop().into();
    let (dst_rows, src_rows, prefetch) = (Some(cells), None, Prefetch::NONE);
    // SAFETY: the block is the planes, the picks and the row's last axis, at one position of its others.
    grid.for_each(|[dst, src]| unsafe {
        route.run(Block { dst, src, planes, rows, cols, dst_rows, src_rows, prefetch })
    });
}
