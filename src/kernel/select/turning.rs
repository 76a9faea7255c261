//! Reads slices of a column-major table that has about as many picks as slices, or more.
//!
//! In place, each pick would gather its row element by element. Here each tile of the table is turned once, on the
//! stack, and the picks copy its rows whole. A tall table is cut into bands, each of which finds its own picks.

use core::ops::Range;

use super::by_index::{self, Terms};
use super::nest::{Direction, Route};
use super::selection::{BadIndex, Selection};
use super::walk;
use crate::kernel::copy;
use crate::kernel::support::{Mover, Stage, Transfer, Workers};
use crate::strided::{Dim, Grid, Layout, share};
use crate::tuning::{
    BAND_COLUMNS, BAND_SCAN_COST, CACHE_LINE, GATHER_COST, LEAST_SHARE, SHORT_STRIDED_ROW, TURN_COST,
    TURNED_TABLE_BYTES,
};

/// The most cells of which a tile can have a whole cache line each.
const TALLEST_TILE: usize = TURNED_TABLE_BYTES / CACHE_LINE;

/// The picked axis, if turning suits the selection. Elements have `size` bytes.
#[inline]
pub(super) fn axis(selection: &Selection<'_>, layouts: [&Layout; 2], size: usize, workers: Workers) -> Option<usize> {
    let [table, stream] = layouts;
    if table.last().pace(0) <= 1 || stream.last().stride() != 1 || stream.len() == 0 {
        return None;
    }
    let axis = selection.sliced_axis()?;
    let cells = table.dims[axis].len;
    let pieces = match cells {
        0..=TALLEST_TILE => most_pieces(stream, axis, size),
        _ if selection.indices().is_empty() => return None,
        _ => cells.div_ceil(band_shape(stream, axis, size).0),
    };
    // Half of the threads that turn are about as quick as all of them that gather.
    let keeps_threads_busy = pieces >= workers.worth(stream.len(), 2 * size).count() / 2;
    let has_long_rows = stream.lens().skip(axis + 1).product::<usize>() >= SHORT_STRIDED_ROW;
    (keeps_threads_busy && has_long_rows && pays(&table.dims[axis..], stream.dims[axis].len, size)).then_some(axis)
}

/// Threads share the bytes of each pick, and would fight over the cache lines of narrower pieces.
fn most_pieces(stream: &Layout, axis: usize, size: usize) -> usize {
    (stream.len() / stream.dims[axis].len * size / LEAST_SHARE).max(1)
}

/// The cells in a band of a tall table, and how many elements of each are turned at a time.
fn band_shape(stream: &Layout, axis: usize, size: usize) -> (usize, usize) {
    let area = (stream.len() / stream.dims[axis].len).min(BAND_COLUMNS);
    (TURNED_TABLE_BYTES / size / area, area)
}

/// `dims` are the table's picked axis and those after it.
fn pays(dims: &[Dim], picks: usize, size: usize) -> bool {
    let [cells, .., cols] = dims else { return false };
    let is_transposed = (1..SHORT_STRIDED_ROW).contains(&cells.pace(0)) && cols.pace(0) > cells.pace(0);
    // The indices are scanned once for each stage that the table fills.
    let scanning =
        if cells.len > TALLEST_TILE { cells.len.saturating_mul(size * BAND_SCAN_COST) / TURNED_TABLE_BYTES } else { 0 };
    let saved = picks.saturating_mul(GATHER_COST.saturating_sub(scanning));
    is_transposed && cells.len > 1 && saved >= cells.len.saturating_mul(size + TURN_COST)
}

/// Panics unless the selection fits both layouts, and picks whole slices of `axis`.
///
/// # Safety
/// - The layouts are those of the transfer's two arrays, and nothing else is using its destination.
/// - Both hold primitives of one type, which is as wide as the mover's.
#[inline(never)]
pub(super) unsafe fn take(
    selection: &Selection<'_>,
    axis: usize,
    transfer: &Transfer<'_>,
    mover: Mover,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    assert_eq!(selection.sliced_axis(), Some(axis));
    let whole = Tiles { selection, axis, transfer, mover, table, stream };
    let mut free = selection.bind(table, stream);
    free.narrow(axis, 0..1);
    let workers = transfer.workers().worth(stream.len(), 2 * transfer.op().size);
    let cells = table.dims[axis].len;
    if cells > TALLEST_TILE {
        let (height, area) = band_shape(stream, axis, mover.width() as usize);
        let band = |k: usize| k * height..cells.min((k + 1) * height);
        // SAFETY: the conditions are this function's own, and each pick belongs to one band.
        return workers.try_each(cells.div_ceil(height), &|k| unsafe { whole.run(&free, band(k), area) });
    }
    let area = TURNED_TABLE_BYTES / mover.width() as usize / cells;
    let cut = workers.axis_to_cut(&free.shape()).expect("there is an axis");
    let len = free.dims[cut].len;
    let pieces = workers.pieces(len).min(most_pieces(stream, axis, transfer.op().size));
    // SAFETY: the conditions are this function's own, and each thread has its own range of a free axis.
    workers.try_each(pieces, &|k| unsafe { whole.run(&free.narrowed(cut, share(len, pieces, k)), 0..cells, area) })
}

/// The arguments of [`take`], which meet its conditions.
struct Tiles<'a, 's> {
    selection: &'a Selection<'s>,
    axis: usize,
    transfer: &'a Transfer<'a>,
    mover: Mover,
    table: &'a Layout,
    stream: &'a Layout,
}

impl Tiles<'_, '_> {
    /// Moves the picks of the cells in `band`, `area` positions at a time. Panics unless those fit the stage.
    ///
    /// # Safety
    /// - `free` is a part of the bound selection, with only the first position of the picked axis.
    /// - `band` is some positions of that axis. Unless it is all of them, the selection picks by indices.
    /// - No other thread is using the slots that the band's picks have in that part.
    #[inline(never)]
    unsafe fn run(&self, free: &Grid<2>, band: Range<usize>, area: usize) -> Result<(), BadIndex> {
        let &Self { selection, axis, transfer, mover, .. } = self;
        assert!(area > 0 && area * band.len() <= TURNED_TABLE_BYTES / mover.width() as usize);
        let cells = self.table.dims[axis].len;
        let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
        let stage = stage.memory(mover.width());
        let mut outcome = Ok(());
        free.tiles(area, 1, |tile| {
            if outcome.is_err() {
                return;
            }
            let [mut table, mut stream] = [0, 1].map(|array| tile.operand(array));
            table.dims[axis] = self.table.dims[axis];
            table.narrow(axis, band.clone());
            stream.dims[axis] = self.stream.dims[axis];
            let mut turned = Layout::row_major(&table.shape(), 0, 1);
            // SAFETY: these are the band's cells at `area` positions of the table at most, so they fit the stage.
            unsafe {
                copy::run_alone(&Transfer::assembled(stage, transfer.src(), mover.op()), Grid::zip([&turned, &table]));
            }

            // From here on it is all the cells, of which only the band is there.
            let pitch = turned.lens().skip(axis + 1).product::<usize>() as isize;
            turned.dims[axis] = Dim::new(cells, pitch);
            turned.origin[0] -= band.start as isize * pitch;
            let present = band.start as isize * pitch..=(band.end - 1) as isize * pitch;
            let mut first_cell = turned.clone();
            first_cell.dims[axis] = Dim::new(stream.dims[axis].len, 0);
            let grid = Grid::zip([&first_cell, &stream]);
            // SAFETY: the stage now stands in for the table at the offsets that are present, the grid is the tile's part
            // of the selection bound to it, and the band's slots in the tile are this thread's.
            outcome = unsafe {
                let transfer = Transfer::assembled(transfer.dst(), stage, mover.op());
                let route = Route { transfer, direction: Direction::Read };
                if band.len() == cells {
                    walk::run(selection, &route, grid, [&turned, &stream])
                } else {
                    let terms = Terms::of(selection, &grid.shape(), &turned, &stream);
                    by_index::read_present(&route, &grid, &terms, present, self.stream.len() * mover.width() as usize)
                }
            };
        });
        outcome
    }
}

#[test]
fn a_column_major_table_is_turned_for_many_picks() {
    let column_major = |rows: usize| [Dim::new(rows, 1), Dim::new(500, rows as isize)];
    assert!(pays(&column_major(400), 1200, 8));
    assert!(pays(&column_major(400), 200, 1));
    assert!(!pays(&column_major(400), 200, 8));
    assert!(pays(&column_major(4000), 12_000, 8));
    assert!(!pays(&column_major(40_000), 120_000, 8));
    assert!(!pays(&[Dim::new(400, 1000), Dim::new(500, 2)], 1200, 8));
}
