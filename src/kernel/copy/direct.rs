//! Copies straight from the source to the destination, on one thread.

use core::ops::Range;
use core::ptr;

use super::strategy::{Strategy, are_crumbs, choose};
use crate::kernel::support::Transfer;
use crate::simd::{Block, Step, Word, by_width, offsets, transpose};
use crate::strided::{Dim, Few, Grid, chunks, crowds_cache};
use crate::tuning::{CACHE_WAY, CACHE_WAYS, LISTED_TILE_SIDE, TILE_BYTES, TILE_SIDE, TURNED_BYTES};

/// Applies the transfer's op to every pair of a grid that is sorted and merged.
///
/// # Safety
/// - The grid is not empty, and pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
pub(super) unsafe fn run(transfer: &Transfer<'_>, grid: Grid<2>) {
    // SAFETY: each arm covers this grid and no more. Only moves are transposed or replicated.
    unsafe {
        match choose(&grid, transfer.op().effect) {
            Strategy::Rows => in_order(transfer, grid),
            Strategy::Tiles => in_tiles(transfer, &grid, |_, _| {}),
            Strategy::Lengthwise => in_tiles(transfer, &grid, longest_axis_last),
            // Only the sides tell how large a matrix is, since each may take in several axes.
            Strategy::Transposed { axis } => match Sides::of(grid.clone(), axis) {
                sides if are_crumbs(sides.rows.len() * sides.cols.len(), &grid) => {
                    in_tiles(transfer, &grid, longest_axis_last);
                }
                sides => sides.transpose(transfer),
            },
            Strategy::Replicated { axis } => replicate_in_bands(transfer, &grid, axis),
        }
    }
}

/// # Safety
/// The conditions of [`run`] hold, and `arrange` only reorders the axes.
#[inline(never)]
unsafe fn in_tiles(transfer: &Transfer<'_>, grid: &Grid<2>, arrange: fn(&mut [Dim<2>], usize)) {
    grid.tiles(TILE_BYTES / transfer.op().size, 1, |mut tile| {
        tile.merge();
        arrange(&mut tile.dims, transfer.op().size);
        // SAFETY: the tile is a part of the grid, in whatever order its axes are.
        unsafe { in_order(transfer, tile) };
    });
}

/// An axis whose slots, of `size` bytes, all compete for one set of the cache counts as no longer than that set.
fn longest_axis_last(dims: &mut [Dim<2>], size: usize) {
    let is_crowded = |dim: &Dim<2>| crowds_cache(dim.strides[0], size, CACHE_WAY);
    dims.sort_unstable_by_key(|dim| if is_crowded(dim) { dim.len.min(CACHE_WAYS) } else { dim.len });
}

/// Applies the op in row-major order.
///
/// # Safety
/// - The grid is not empty, and pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
pub(super) unsafe fn in_order(transfer: &Transfer<'_>, mut grid: Grid<2>) {
    let [cols, rows, planes] = [grid.pop(), grid.pop(), grid.pop()].map(Step::from);
    // SAFETY: the block is the grid's last three axes at one position of the others.
    grid.for_each(|origin| unsafe { transfer.run(&Block { planes, ..Block::strided(origin, rows, cols) }) });
}

/// Repeats each band of the outermost other axis while it is still in cache.
///
/// # Safety
/// The conditions of [`replicate`].
unsafe fn replicate_in_bands(transfer: &Transfer<'_>, grid: &Grid<2>, axis: usize) {
    let banded = usize::from(axis == 0);
    let len = grid.dims[banded].len;
    let slice_bytes = (grid.len() / grid.dims[axis].len / len).saturating_mul(transfer.op().size);
    for band in chunks(0..len, (TURNED_BYTES / slice_bytes).max(TILE_SIDE)) {
        // SAFETY: the band is a part of the grid.
        unsafe { replicate(transfer, &grid.narrowed(banded, band), axis) };
    }
}

/// # Safety
/// - The grid is not empty, and pairs different slots of the destination with elements of the source.
/// - No other thread is using those slots.
/// - The op moves primitives, and the source has stride 0 along `axis`.
unsafe fn replicate(transfer: &Transfer<'_>, grid: &Grid<2>, axis: usize) {
    let mut first = grid.narrowed(axis, 0..1);
    first.merge();
    // SAFETY: it is a part of the grid.
    unsafe { run(transfer, first) };

    let slots = grid.operand(0);
    let mut written = slots.clone();
    written.dims[axis].strides = [0];
    let mut rest =
        Grid::zip([&slots.narrowed(axis, 1..grid.dims[axis].len), &written.narrowed(axis, 1..grid.dims[axis].len)]);
    rest.merge();
    // SAFETY: the values are the slots just written, and the rest are others.
    unsafe { in_order(&transfer.within_dst(), rest) };
}

/// Something for each row or each column of a tile.
type TileList<T> = Few<T, LISTED_TILE_SIDE>;

/// A transposing grid, taken apart into matrices.
struct Sides {
    /// Where each group of matrices starts.
    outer: Grid<2>,
    /// Where each matrix starts within its group. They lie among each other's rows in the destination.
    among: Grid<2>,
    /// Axes whose positions lie side by side in the source.
    rows: Grid<2>,
    /// Axes whose positions lie side by side in the destination.
    cols: Grid<2>,
}

impl Sides {
    /// The source is contiguous along `axis`, and the destination along the last. Where either is short, the axes
    /// that carry on from it are added, so that tiles are not thin.
    fn of(mut outer: Grid<2>, axis: usize) -> Self {
        let mut cols = Grid::point([0; 2]);
        while outer.dims.len() > axis + 1 && cols.len() < TILE_SIDE && outer.last().strides[0] == cols.len() as isize {
            cols.dims.insert(0, outer.pop());
        }
        let mut rows = Grid::point([0; 2]);
        let mut next = Some(axis);
        while let Some(axis) = next.filter(|_| rows.len() < TILE_SIDE) {
            rows.dims.insert(0, outer.dims.remove(axis));
            next = outer.dims.iter().position(|dim| dim.strides[1] == rows.len() as isize);
        }
        let mut among = Grid::point([0; 2]);
        while outer.dims.last().is_some_and(|dim| dim.pace(0) < rows.last().pace(0)) {
            among.dims.insert(0, outer.pop());
        }
        Self { outer, among, rows, cols }
    }

    /// The height and the width of a tile.
    fn tile_shape(&self, size: usize, longest: usize) -> (usize, usize) {
        let area = TURNED_BYTES / size;
        let width = (area / self.rows.len()).max(area.isqrt().next_power_of_two()).min(longest).min(self.cols.len());
        let height = if self.among.len() > 1 { LISTED_TILE_SIDE } else { longest };
        ((area / width).min(height), width)
    }

    /// Calls `visit` with where each matrix of the group at `origin` starts, and each window of its columns.
    fn windows(&self, origin: [isize; 2], width: usize, mut visit: impl FnMut([isize; 2], Range<usize>)) {
        self.among.for_each(|[dst, src]| {
            chunks(0..self.cols.len(), width).for_each(|window| visit([origin[0] + dst, origin[1] + src], window));
        });
    }

    /// # Safety
    /// - The sides are of a grid that pairs different slots of the destination with elements of the source.
    /// - No other thread is using those slots.
    unsafe fn transpose(&self, transfer: &Transfer<'_>) {
        let (&[rows], &[cols]) = (&self.rows.dims[..], &self.cols.dims[..]) else {
            let width = transfer.op().moved_width().expect("only moves are transposed");
            // SAFETY: the op moves words of this width.
            return unsafe { by_width!(width, T => self.transpose_listed::<T>(transfer)) };
        };
        let (height, width) = self.tile_shape(transfer.op().size, usize::MAX);
        let part = |dim: Dim<2>, len: usize| Step::from(dim.with_len(len));
        self.outer.for_each(|origin| {
            for band in chunks(0..rows.len, height) {
                self.windows(rows.advance(origin, band.start), width, |origin, window| {
                    let corner = cols.advance(origin, window.start);
                    // SAFETY: the tile is a part of the grid.
                    unsafe { transfer.run(&Block::strided(corner, part(rows, band.len()), part(cols, window.len()))) };
                });
            }
        });
    }

    /// For sides of several axes, whose rows or columns are not evenly spaced.
    ///
    /// # Safety
    /// - The sides are of a grid that pairs different slots of the destination with elements of the source.
    /// - No other thread is using those slots.
    /// - Both arrays hold primitives of the width of `T`.
    #[inline(never)]
    unsafe fn transpose_listed<T: Word>(&self, transfer: &Transfer<'_>) {
        let (height, width) = self.tile_shape(size_of::<T>(), LISTED_TILE_SIDE);
        let row_layout = self.rows.operand(0);
        let col_layout = self.cols.operand(1);
        let mut row_offsets = TileList::new();
        let mut col_offsets = TileList::new();
        let mut rows = TileList::new();
        let mut cols = TileList::new();
        // Clearing whole lists would take longer than turning a small matrix.
        row_offsets.resize(height.min(self.rows.len()), 0);
        rows.resize(row_offsets.len(), ptr::null_mut());
        col_offsets.resize(width, 0);
        cols.resize(width, ptr::null_mut());
        self.outer.for_each(|origin| {
            for band in chunks(0..self.rows.len(), height) {
                offsets::list(&row_layout, band.start, &mut row_offsets[..band.len()]);
                self.windows(origin, width, |[dst, src], window| {
                    offsets::list(&col_layout, window.start, &mut col_offsets[..window.len()]);
                    for (row, offset) in rows.iter_mut().zip(&row_offsets[..band.len()]) {
                        *row = transfer.dst().run::<T>(dst + offset + window.start as isize, window.len());
                    }
                    for (col, offset) in cols.iter_mut().zip(&col_offsets[..window.len()]) {
                        *col = transfer.src().run::<T>(src + offset + band.start as isize, band.len());
                    }
                    // SAFETY: the window's slots are neighbours in each row, and the band's values in each column.
                    unsafe { transpose::listed(&rows[..band.len()], &cols[..window.len()]) };
                });
            }
        });
    }
}
