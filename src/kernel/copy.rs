//! Pairs up the elements of two arrays of one shape.

use super::op::Transfer;
use super::{Op, Threads, Written};
use crate::simd::{Block, Step};
use crate::strided::{Dim, Grid, View, ViewMut, chunks};

/// The bytes of one side of a tile of a transposing copy, so that both sides fit the first-level cache.
const TILE: usize = 16 << 10;
/// The width of a tile in elements, where there are enough rows to fill it.
const TILE_WIDTH: usize = 64;

/// Applies `op` to each slot of `dst` and the element of `src` at the same position.
pub(crate) fn apply<D, S>(dst: ViewMut<'_, D>, src: &View<'_, S>, op: &Op<'_, D, S>, threads: Threads) -> Written {
    // SAFETY: the grid is made of the views' own layouts, and pairs every slot.
    unsafe {
        run(&Transfer::filling(&dst, src, op), Grid::zip([dst.layout(), src.layout()]), threads);
        Written::of(&dst)
    }
}

pub(crate) fn copy<A: Clone>(dst: ViewMut<'_, A>, src: &View<'_, A>, threads: Threads) -> Written {
    let op = Op::moving(dst.is_fresh());
    apply(dst, src, &op, threads)
}

/// Copies each position of `axis` several times in a row. `dst` is row-major.
pub(crate) fn repeat<A: Clone>(
    dst: ViewMut<'_, A>,
    src: &View<'_, A>,
    axis: usize,
    times: usize,
    threads: Threads,
) -> Written {
    if dst.layout().len() == 0 {
        // SAFETY: there are no slots.
        return unsafe { Written::of(&dst) };
    }
    let mut src = src.clone();
    src.insert_axis(axis + 1, times);
    copy(dst.reshaped(&src.shape()), &src, threads)
}

/// # Safety
/// The grid pairs different slots of the transfer's destination with elements of its source, and no other thread is
/// using those slots.
pub(super) unsafe fn run(transfer: &Transfer, mut grid: Grid<2>, threads: Threads) {
    let len = grid.len();
    if len == 0 {
        return;
    }
    if transfer.op.ordered {
        grid.merge();
        // SAFETY: the caller's promise.
        return unsafe { in_order(transfer, grid) };
    }
    grid.sort_and_merge();
    let threads = threads.worth(len, 2 * transfer.op.size);
    if threads.count() == 1 || grid.dims.is_empty() {
        // SAFETY: the caller's promise.
        return unsafe { tiled(transfer, grid) };
    }
    let axis = grid.axis_to_share(threads.count()).unwrap_or_default();
    // SAFETY: the caller's promise, and each thread has its own range of the axis.
    threads.split(grid.dims[axis].len, |range| unsafe { tiled(transfer, grid.narrowed(axis, range)) });
}

impl From<Dim<2>> for Step {
    #[inline]
    fn from(Dim { len, strides: [dst, src] }: Dim<2>) -> Self {
        Self { len, dst, src }
    }
}

/// # Safety
/// As for [`run`], and the grid is not empty.
unsafe fn in_order(transfer: &Transfer, mut grid: Grid<2>) {
    let [cols, rows, planes] = [grid.pop(), grid.pop(), grid.pop()].map(Step::from);
    // SAFETY: the block is the grid's last three axes at one position of the others.
    grid.for_each(|origin| unsafe { transfer.run(&Block { planes, ..Block::strided(origin, rows, cols) }) });
}

/// Goes tile by tile where the two sides disagree on which axis is the fastest.
///
/// # Safety
/// As for [`in_order`].
unsafe fn tiled(transfer: &Transfer, mut grid: Grid<2>) {
    let pace = |dim: &Dim<2>| dim.strides[1].unsigned_abs();
    let faster = |&axis: &usize| (1..pace(&grid.last())).contains(&pace(&grid.dims[axis]));
    let Some(axis) = (0..grid.dims.len()).filter(faster).min_by_key(|&axis| pace(&grid.dims[axis])) else {
        // SAFETY: the caller's promise.
        return unsafe { in_order(transfer, grid) };
    };
    let (cols, rows) = (grid.pop(), grid.dims.remove(axis));
    let area = TILE / transfer.op.size;
    let width = (area / rows.len).max(TILE_WIDTH).min(cols.len);
    grid.for_each(|origin| {
        for band in chunks(0..rows.len, area / width) {
            for tile in chunks(0..cols.len, width) {
                let corner = cols.advance(rows.advance(origin, band.start), tile.start);
                let (rows, cols) = (Dim { len: band.len(), ..rows }, Dim { len: tile.len(), ..cols });
                // SAFETY: the tile is a part of the grid.
                unsafe { transfer.run(&Block::strided(corner, rows.into(), cols.into())) };
            }
        }
    });
}
