//! Passes tiles of primitives through the stack, for routines that need both sides contiguous or cannot write
//! past the cache.

use core::cmp::Reverse;
use core::ops::Range;

use super::direct;
use super::strategy::needs_staging;
use crate::kernel::support::{Memory, Mover, Stage, Transfer, outflow};
use crate::strided::{Grid, Layout};
use crate::tuning::{COMPOSED_BYTES, TILE_BYTES};

pub(in crate::kernel) type TileStage = Stage<TILE_BYTES>;

/// The tile's shape in row-major order, from offset 0.
fn packed_like(tile: &Layout) -> Layout {
    Layout::row_major(&tile.shape(), 0, 1)
}

/// Moves primitives between two layouts of one shape.
///
/// # Safety
/// - Each layout is elements of its memory, which holds primitives of the mover's width.
/// - The slots are a destination's, are not among the values, and no other thread is using them.
unsafe fn shift(mover: Mover, dst: (Memory<'_>, &Layout), src: (Memory<'_>, &Layout)) {
    let mut grid = Grid::zip([dst.1, src.1]);
    grid.sort_and_merge();
    // SAFETY: a move is for any primitives of its width, and the grid is the two layouts.
    unsafe { direct::run(&Transfer::assembled(dst.0, src.0, mover.op()), grid) };
}

/// Where the elements of a tile lie side by side in row-major order: where they are, or else in the stage.
/// Panics if they need the stage and do not fit it.
///
/// # Safety
/// The tile is not empty, and is elements of `memory` that are primitives of the mover's width.
/// Nothing is writing them.
pub(in crate::kernel) unsafe fn pack<'s, const BYTES: usize>(
    memory: Memory<'s>,
    tile: &Layout,
    mover: Mover,
    stage: &'s mut Stage<BYTES>,
) -> (Memory<'s>, isize) {
    if tile.flat_stride() == Some(1) {
        return (memory, tile.origin[0]);
    }
    assert!(tile.len() <= BYTES / mover.width() as usize);
    let stage = stage.memory(mover.width());
    // SAFETY: the tile fits the stage, which is borrowed exclusively.
    unsafe { shift(mover, (stage, &packed_like(tile)), (memory, tile)) };
    (stage, 0)
}

/// Has `fill` write a tile's slots as if they lay side by side from an offset. If they do not, it writes the stage,
/// from which they are then copied. Panics if they need the stage and do not fit it.
///
/// # Safety
/// - The tile is not empty, and is slots of the destination `memory` that are primitives of the mover's width.
/// - No other thread is using them, and `fill` gives each a valid value.
pub(in crate::kernel) unsafe fn unpack(
    memory: Memory<'_>,
    tile: &Layout,
    mover: Mover,
    stage: &mut TileStage,
    fill: impl FnOnce(Memory<'_>, isize),
) {
    if tile.flat_stride() == Some(1) {
        return fill(memory, tile.origin[0]);
    }
    assert!(tile.len() <= TILE_BYTES / mover.width() as usize);
    let stage = stage.memory(mover.width());
    fill(stage, 0);
    // SAFETY: the tile fits the stage, of which `fill` wrote as much.
    unsafe { shift(mover, (memory, tile), (stage, &packed_like(tile))) };
}

/// Converts between two layouts of one shape, in row-major order.
///
/// # Safety
/// - Each layout is elements of its memory, which holds the type that the transfer's op has on that side.
/// - The slots are a destination's, are not among the values, and no other thread is using them.
unsafe fn convert_in_order(transfer: &Transfer<'_>, dst: (Memory<'_>, &Layout), src: (Memory<'_>, &Layout)) {
    let mut grid = Grid::zip([dst.1, src.1]);
    grid.merge();
    // SAFETY: the memories have the op's types, and the grid is the two layouts.
    unsafe { direct::in_order(&Transfer::assembled(dst.0, src.0, *transfer.op()), grid) };
}

/// Converts tile by tile.
///
/// # Safety
/// - The grid is not empty, and pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
/// - The op converts primitives of the width of `from` to those of the width of `to`.
#[inline(never)]
pub(super) unsafe fn convert(transfer: &Transfer<'_>, grid: &Grid<2>, from: Mover, to: Mover) {
    let mut before = TileStage::new();
    let mut after = TileStage::new();
    grid.tiles(TILE_BYTES / transfer.op().size, 1, |tile| {
        // SAFETY: the tile is a part of the grid.
        let (values, first) = unsafe { pack(transfer.src(), &tile.operand(1), from, &mut before) };
        let packed = Layout::row_major(&tile.shape(), first, 1);
        // SAFETY: a stage stands in for its array, with as many elements of the same type as the tile has.
        let convert_into = |slots: Memory<'_>, layout: &Layout| unsafe {
            convert_in_order(transfer, (slots, layout), (values, &packed));
        };
        let mut slots = tile.operand(0);
        if !needs_staging(&Grid::zip([&slots, &packed])) {
            return convert_into(transfer.dst(), &slots);
        }
        slots.merge();
        let fill = |slots: Memory<'_>, first| convert_into(slots, &Layout::row_major(&tile.shape(), first, 1));
        // SAFETY: the tile is a part of the grid, and a conversion writes every slot.
        unsafe { unpack(transfer.dst(), &slots, to, &mut after, fill) };
    });
}

/// Converts each tile in the order of the source, and then turns it into its slots.
///
/// # Safety
/// - The grid is not empty, and pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
/// - The op converts primitives to those of the width of `to`.
#[inline(never)]
pub(super) unsafe fn convert_then_turn(transfer: &Transfer<'_>, grid: &Grid<2>, to: Mover) {
    let mut stage = TileStage::new();
    grid.tiles(TILE_BYTES / to.width() as usize, 1, |mut tile| {
        tile.dims.sort_unstable_by_key(|dim| Reverse(dim.pace(1)));
        let fill = |slots: Memory<'_>, first| {
            let packed = Layout::row_major(&tile.shape(), first, 1);
            // SAFETY: `unpack` offers as many slots as the tile has, side by side.
            unsafe { convert_in_order(transfer, (slots, &packed), (transfer.src(), &tile.operand(1))) };
        };
        // SAFETY: the tile is a part of the grid, in whatever order its axes are, and a conversion writes every slot.
        unsafe { unpack(transfer.dst(), &tile.operand(0), to, &mut stage, fill) };
    });
}

/// Converts band by band, each of which then goes past the cache.
///
/// # Safety
/// - The grid pairs different slots of the destination with elements of the source, and `strategy::composes` it.
/// - No other thread is using those slots.
/// - The op converts primitives.
pub(super) unsafe fn convert_past_cache(transfer: &Transfer<'_>, grid: &Grid<2>) {
    let height = grid.dims[0].len;
    let mut fill = |stage: Memory<'_>, rows: Range<usize>| {
        let mut band = grid.narrowed(0, rows);
        band.origin[0] = 0;
        // SAFETY: the stage stands in for the band's slots, which have no gaps.
        unsafe { direct::in_order(&Transfer::assembled(stage, transfer.src(), *transfer.op()), band) };
    };
    // SAFETY: the positions of the first axis lie one after another, and a conversion writes every slot.
    unsafe {
        outflow::compose(transfer.dst(), grid.origin[0], grid.len() / height, 0..height, COMPOSED_BYTES, &mut fill)
    };
}
