//! The one strided copy of primitives. It merges the axes, chooses a [`Mode`], and runs that.

use core::ops::Range;

use super::memory::{Memory, check};
use crate::kernel::copy;
use crate::kernel::rows::{Rows, RowsKernel};
use crate::kernel::transpose::{self, MOST_CHANNELS, SIDE};
use crate::machine::{CACHE_LINE, FIRST_CACHE, tuned};
use crate::primitive::{by_width, is_word};
use crate::strided::{Address, Dim, Grid, Layout, chunks};

/// Rows and columns of the block that is transposed at a time. Its lines on both sides stay in the cache.
const BLOCK: usize = 256;
/// Neighbours that a transpose should have on both sides, so as to use whole cache lines even of bytes.
pub(super) const RUN: usize = CACHE_LINE;

/// How *cells* are copied. A cell is as many bytes as are neighbours on both sides.
enum Mode {
    /// One at a time.
    Cells,
    /// A row at a time, by a kernel for its stride in the source.
    Rows(RowsKernel<2>),
    /// The last axis is the channels of the destination's pixels, which follow this axis.
    Interleave(usize),
    /// This axis is the channels of the source's pixels, which follow the last.
    Separate(usize),
    /// The source is contiguous along this axis, and the destination along the last.
    Transpose(usize),
}

impl Mode {
    /// The strides are in bytes, and in the destination's order.
    fn of(grid: &Grid<2>, cell: usize) -> Self {
        let Some((cols, outer)) = grid.dims.split_last() else { return Self::Cells };
        if !is_word(cell) || cols.pace(0) != cell || grid.len() < 2 * SIDE {
            return Self::Cells;
        }
        if let Some(axis) = outer.iter().rposition(|dim| dim.pace(1) == cell) {
            let rows = outer[axis];
            let are_pixels = rows.strides == [cols.len * cell, cell].map(usize::cast_signed);
            if cols.len <= MOST_CHANNELS && rows.len >= SIDE && are_pixels {
                return Self::Interleave(axis);
            }
            // Pixels are flipped in images, whose elements are narrow.
            let has_kernel = cols.strides[1] > 0 || cell <= 4;
            if rows.len <= MOST_CHANNELS && cols.len >= SIDE && cols.pace(1) == rows.len * cell && has_kernel {
                return Self::Separate(axis);
            }
            if cols.pace(1) > MOST_CHANNELS * cell && grid.len() >= SIDE * SIDE {
                return Self::Transpose(axis);
            }
        }
        let steps = |step: isize| cols.strides[1] == step * cell as isize && cols.len >= 2 * SIDE;
        match () {
            _ if cols.strides[1] == 0 && cols.len >= 4 => Self::Rows(by_width!(cell, T => copy::fill::<T>)),
            _ if steps(-1) => Self::Rows(by_width!(cell, T => copy::stepped::<T, -1>)),
            // Wider cells are as quick one at a time.
            _ if cell > 4 => Self::Cells,
            _ if steps(2) => Self::Rows(by_width!(cell, T => copy::stepped::<T, 2>; 1 u8, 2 u16, 4 u32)),
            _ if steps(3) => Self::Rows(by_width!(cell, T => copy::stepped::<T, 3>; 1 u8, 2 u16, 4 u32)),
            _ if steps(4) => Self::Rows(by_width!(cell, T => copy::stepped::<T, 4>; 1 u8, 2 u16, 4 u32)),
            _ => Self::Cells,
        }
    }
}

/// Copies the second memory's elements to the first's, and uses the grid up.
///
/// # Safety
/// The grid pairs the memories, which hold primitives of one size. No slot is also a value.
pub(super) unsafe fn run(memories: &[Memory; 2], grid: &mut Grid<2>) {
    if grid.len() == 0 {
        return;
    }
    check(memories, grid);
    grid.sort_and_merge();
    let size = memories[0].size;
    let cell = if grid.last().strides == [1, 1] { grid.pop().len * size } else { size };
    let first = [0, 1].map(|k| memories[k].address(grid.origin[k]));
    grid.origin = [0, 0];
    grid.dims.iter_mut().for_each(|dim| dim.strides = dim.strides.map(|stride| memories[0].bytes(stride)));
    // SAFETY: the grid now gives the same elements as cells, in bytes from the first. Each mode has its strides.
    unsafe {
        match Mode::of(grid, cell) {
            Mode::Cells => in_tiles(first, grid, cell, &|matrix| cells(matrix, cell)),
            Mode::Rows(kernel) => in_tiles(first, grid, cell, &|matrix| kernel(matrix)),
            Mode::Interleave(axis) => interleave(first, grid, axis, cell),
            Mode::Separate(axis) => separate(first, grid, axis, cell),
            Mode::Transpose(axis) => transposed(first, grid, axis, cell),
        }
    }
}

/// Shows `copy` matrices that cover the grid. If the source is transposed, they come in tiles that fit the cache.
fn in_tiles(first: [Address; 2], grid: &mut Grid<2>, cell: usize, copy: &dyn Fn(&Rows<2>)) {
    let matrices = |grid: &mut Grid<2>| {
        let cols = grid.pop();
        let rows = grid.pop();
        grid.for_each(|offsets| copy(&Rows { first: [0, 1].map(|k| first[k].step(1, offsets[k])), rows, cols }));
    };
    let is_large = cell < 2 * CACHE_LINE && grid.len() * cell > tuned(FIRST_CACHE);
    if is_large && grid.transposed_axis(1).is_some() {
        let area = tuned(FIRST_CACHE) / cell;
        grid.tiles(area, 1, area.isqrt(), &mut |mut tile| matrices(&mut tile));
    } else {
        matrices(grid);
    }
}

/// A few short cells make a poor inner loop, so those go down their columns.
///
/// # Safety
/// Each position is a cell of primitives on both sides. No slot is also a value, or is in other use.
unsafe fn cells(matrix: &Rows<2>, cell: usize) {
    let Rows { first, rows, cols } = *matrix;
    if cols.len >= SIDE.min(rows.len) || cols.len * cell > CACHE_LINE {
        // SAFETY: the conditions are the same.
        return unsafe { copy::cells(matrix, cell) };
    }
    for band in chunks(0..rows.len, BLOCK) {
        let first = [0, 1].map(|k| first[k].step(band.start, rows.strides[k]));
        // SAFETY: they are the same cells in another order.
        unsafe { copy::cells(&Rows { first, rows: cols, cols: rows.with_len(band.len()) }, cell) };
    }
}

fn channels(first: Address, pitch: isize) -> [Address; MOST_CHANNELS] {
    core::array::from_fn(|k| first.step(k, pitch))
}

/// # Safety
/// The grid pairs cells of primitives, in bytes from `first`, with the strides of [`Mode::Interleave`].
unsafe fn interleave([to, from]: [Address; 2], grid: &mut Grid<2>, axis: usize, cell: usize) {
    let cols = grid.pop();
    let len = grid.dims.remove(axis).len;
    grid.for_each(|offsets| {
        let channels = channels(from.step(1, offsets[1]), cols.strides[1]);
        // SAFETY: the pixels have no gaps, and each channel is contiguous.
        unsafe { transpose::interleave(cell, to.step(1, offsets[0]), &channels[..cols.len], len) };
    });
}

/// # Safety
/// The grid pairs cells of primitives, in bytes from `first`, with the strides of [`Mode::Separate`].
unsafe fn separate([to, from]: [Address; 2], grid: &mut Grid<2>, axis: usize, cell: usize) {
    grid.ascend(axis, 1);
    let cols = grid.pop();
    let rows = grid.dims.remove(axis);
    grid.for_each(|offsets| {
        let channels = channels(to.step(1, offsets[0]), rows.strides[0]);
        // SAFETY: the pixels have no gaps, and each channel is contiguous.
        unsafe {
            transpose::separate(cell, from.step(1, offsets[1]), cols.strides[1] < 0, &channels[..rows.len], cols.len)
        };
    });
}

/// # Safety
/// The grid pairs cells of primitives, in bytes from `first`, with the strides of [`Mode::Transpose`].
#[inline(never)]
unsafe fn transposed([to, from]: [Address; 2], grid: &mut Grid<2>, axis: usize, cell: usize) {
    grid.ascend(axis, 1);
    let (last, densest) = (grid.pop(), grid.dims.remove(axis));
    let across = contiguous_run(grid, last, 0, cell);
    let down = contiguous_run(grid, densest, 1, cell);
    let mut rows = Lines::new(down.operand(0));
    let mut cols = Lines::new(across.operand(1));
    grid.for_each(|offsets| {
        for band in even_chunks(down.len(), BLOCK) {
            for window in even_chunks(across.len(), BLOCK) {
                let rows = rows.at(band.clone(), to.step(1, offsets[0]).step(window.start, cell as isize));
                let cols = cols.at(window, from.step(1, offsets[1]).step(band.start, cell as isize));
                // SAFETY: each row is contiguous across the window, and each column down the band.
                unsafe { transpose::transpose(cell, rows, cols) };
            }
        }
    });
}

/// Chunks of at most `most`, of which the last is not so short that no square fits it.
pub(super) fn even_chunks(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = if len <= most { most } else { len.div_ceil(len.div_ceil(most)).next_multiple_of(2 * SIDE) };
    chunks(0..len, size)
}

/// Takes from the grid the axes that carry on from `first` in array `k`, until together they are long enough.
fn contiguous_run(grid: &mut Grid<2>, first: Dim<2>, k: usize, cell: usize) -> Grid<2> {
    let mut run = Grid::line([0, 0], first);
    while run.len() < RUN {
        let span = (run.len() * cell) as isize;
        let Some(next) = grid.dims.iter().position(|dim| dim.strides[k] == span) else { break };
        run.dims.insert(0, grid.dims.remove(next));
    }
    run
}

/// Where the rows or the columns of a block start.
struct Lines {
    starts: Layout,
    listed: Range<usize>,
    offsets: [u64; BLOCK],
    addresses: [Address; BLOCK],
}

impl Lines {
    fn new(starts: Layout) -> Self {
        Self { starts, listed: 0..0, offsets: [0; BLOCK], addresses: [Address::NULL; BLOCK] }
    }

    fn at(&mut self, lines: Range<usize>, base: Address) -> &[Address] {
        let len = lines.len();
        if lines != self.listed {
            self.starts.list(lines.clone(), &mut self.offsets);
            self.listed = lines;
        }
        for (address, &offset) in self.addresses[..len].iter_mut().zip(&self.offsets) {
            *address = base.step(1, offset as isize);
        }
        &self.addresses[..len]
    }
}
