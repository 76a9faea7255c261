//! Reads slices of a column-major table that has about as many picks as slices, or more.
//!
//! In place, each pick would gather its row element by element. Here each tile of the table is turned once, on the
//! stack, and the picks copy its rows whole. A table that is too tall for that goes to [`bands`].

use super::bands::{self, Banding};
use super::nest::{Direction, Route};
use super::selection::{BadIndex, Selection};
use super::walk;
use crate::kernel::copy;
use crate::kernel::support::{Mover, Stage, Transfer, Workers};
use crate::strided::{Dim, Grid, Layout, share};
use crate::tuning::{CACHE_LINE, GATHER_COST, LEAST_SHARE, SHORT_STRIDED_ROW, TURN_COST, TURNED_TABLE_BYTES};

/// The most cells of which a tile can have a whole cache line each.
const TALLEST_TILE: usize = TURNED_TABLE_BYTES / CACHE_LINE;

/// How a table is turned.
#[derive(Clone, Copy)]
pub(super) struct Turning {
    /// The picked axis.
    axis: usize,
    /// Set if it goes in bands of that axis.
    banding: Option<Banding>,
}

/// `None` unless turning suits the selection. Elements have `size` bytes.
#[inline]
pub(super) fn choose(
    selection: &Selection<'_>,
    [table, stream]: [&Layout; 2],
    size: usize,
    workers: Workers,
) -> Option<Turning> {
    if table.last().pace(0) <= 1 || stream.last().stride() != 1 || stream.len() == 0 {
        return None;
    }
    let axis = selection.sliced_axis()?;
    let has_long_rows = stream.lens().skip(axis + 1).product::<usize>() >= SHORT_STRIDED_ROW;
    if !has_long_rows || !is_transposed(&table.dims[axis..]) {
        return None;
    }
    let cells = table.dims[axis].len;
    let picks = stream.dims[axis].len;
    let workers = workers.worth(stream.len(), 2 * size);
    if cells <= TALLEST_TILE {
        // Half of the threads that turn are about as quick as all of them that gather.
        let keeps_threads_busy = most_pieces(stream, axis, size) >= workers.count() / 2;
        return (keeps_threads_busy && pays(cells, picks, size)).then_some(Turning { axis, banding: None });
    }
    if selection.indices().is_empty() {
        return None;
    }
    let banding = bands::choose(cells, picks, stream.len() / picks, size, workers.count())?;
    Some(Turning { axis, banding: Some(banding) })
}

/// Threads share the bytes of each pick, and would fight over the cache lines of narrower pieces.
fn most_pieces(stream: &Layout, axis: usize, size: usize) -> usize {
    (stream.len() / stream.dims[axis].len * size / LEAST_SHARE).max(1)
}

/// `dims` are the table's picked axis and those after it.
fn is_transposed(dims: &[Dim]) -> bool {
    let [cells, .., cols] = dims else { return false };
    cells.len > 1 && (1..SHORT_STRIDED_ROW).contains(&cells.pace(0)) && cols.pace(0) > cells.pace(0)
}

fn pays(cells: usize, picks: usize, size: usize) -> bool {
    picks.saturating_mul(GATHER_COST) >= cells * (size + TURN_COST)
}

/// Panics unless the selection fits both layouts, and the turning was chosen for them.
///
/// # Safety
/// - The layouts are those of the transfer's two arrays, and nothing else is using its destination.
/// - Both hold primitives of one type, which is as wide as the mover's.
#[inline(never)]
pub(super) unsafe fn take(
    selection: &Selection<'_>,
    Turning { axis, banding }: Turning,
    transfer: &Transfer<'_>,
    mover: Mover,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    if let Some(banding) = banding {
        // SAFETY: the conditions are this function's own.
        return unsafe { bands::take(selection, axis, banding, transfer, mover, [table, stream]) };
    }
    assert_eq!(selection.sliced_axis(), Some(axis));
    let whole = Tiles { selection, axis, transfer, mover, table, stream };
    let mut free = selection.bind(table, stream);
    free.narrow(axis, 0..1);
    let workers = transfer.workers().worth(stream.len(), 2 * transfer.op().size);
    let cut = workers.axis_to_cut(&free.shape()).expect("there is an axis");
    let len = free.dims[cut].len;
    let pieces = workers.pieces(len).min(most_pieces(stream, axis, transfer.op().size));
    // SAFETY: the conditions are this function's own, and each thread has its own range of a free axis.
    workers.try_each(pieces, &|k| unsafe { whole.run(&free.narrowed(cut, share(len, pieces, k))) })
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
    /// Moves the picks of a part, tile by tile. Panics unless the stage holds an element of each cell.
    ///
    /// # Safety
    /// - `free` is a part of the bound selection, with only the first position of the picked axis.
    /// - No other thread is using the slots that the picks have in that part.
    #[inline(never)]
    unsafe fn run(&self, free: &Grid<2>) -> Result<(), BadIndex> {
        let &Self { selection, axis, transfer, mover, .. } = self;
        let area = TURNED_TABLE_BYTES / mover.width() as usize / self.table.dims[axis].len;
        assert!(area > 0);
        let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
        let stage = stage.memory(mover.width());
        let mut outcome = Ok(());
        free.tiles(area, 1, |tile| {
            if outcome.is_err() {
                return;
            }
            let [mut table, mut stream] = [0, 1].map(|array| tile.operand(array));
            table.dims[axis] = self.table.dims[axis];
            stream.dims[axis] = self.stream.dims[axis];
            let turned = Layout::row_major(&table.shape(), 0, 1);
            // SAFETY: these are the cells at `area` positions of the table at most, so they fit the stage.
            unsafe {
                copy::run_alone(&Transfer::assembled(stage, transfer.src(), mover.op()), Grid::zip([&turned, &table]));
            }

            let mut first_cell = turned.clone();
            first_cell.dims[axis] = Dim::new(stream.dims[axis].len, 0);
            let grid = Grid::zip([&first_cell, &stream]);
            // SAFETY: the stage now stands in for the table, the grid is the tile's part of the selection bound to it,
            // and the tile's slots are this thread's.
            outcome = unsafe {
                let transfer = Transfer::assembled(transfer.dst(), stage, mover.op());
                walk::run(selection, &Route { transfer, direction: Direction::Read }, grid, [&turned, &stream])
            };
        });
        outcome
    }
}

#[test]
fn a_column_major_table_is_turned_for_many_picks() {
    assert!(is_transposed(&[Dim::new(400, 1), Dim::new(500, 400)]));
    assert!(!is_transposed(&[Dim::new(400, 1000), Dim::new(500, 2)]));
    assert!(pays(400, 1200, 8));
    assert!(pays(400, 200, 1));
    assert!(!pays(400, 200, 8));
}
