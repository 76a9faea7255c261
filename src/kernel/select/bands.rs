//! Reads slices of a column-major table that is too tall to be turned tile by tile.
//!
//! One band of its cells after another is turned into some *room*, and a scan of the indices finds the picks that copy
//! their rows from there. Each thread has its own bands and its own room. That is on the stack if few such bands cover
//! the table. Otherwise it is among the last slices of the result, whose own picks come last and gather in place.

use core::ops::Range;

use super::by_index::{self, Terms};
use super::nest::{Direction, Route};
use super::selection::{BadIndex, Selection};
use crate::kernel::copy;
use crate::kernel::support::{Memory, Mover, Stage, Transfer};
use crate::strided::{Dim, Grid, Layout, chunks, share};
use crate::tuning::{BAND_SCAN_COST, TALL_GATHER_COST, TILE_SIDE, TURN_COST, TURNED_TABLE_BYTES};

/// How a table is cut into bands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Banding {
    /// The most cells in a band.
    height: usize,
    /// How many threads share the cells.
    threads: usize,
    on_the_stack: bool,
}

/// `None` unless turning pays for so many `picks` from so many `cells`. A pick is `row` elements of `size` bytes.
pub(super) fn choose(cells: usize, picks: usize, row: usize, size: usize, threads: usize) -> Option<Banding> {
    let gathering = |picks: usize| picks.saturating_mul(row).saturating_mul(TALL_GATHER_COST);
    let elements = cells.saturating_mul(row);
    let cells_each = cells.div_ceil(threads);
    let cost = |banding: &Banding| {
        let bands = cells_each.div_ceil(banding.height) * threads;
        let turning = elements.saturating_mul(size + TURN_COST);
        let scanning = bands.saturating_mul(picks).saturating_mul(BAND_SCAN_COST);
        turning.saturating_add(scanning).saturating_add(gathering(banding.last_picks()))
    };
    // More bands take more scans, and leave fewer picks to gather. This many make the two about equal.
    let bands_each = (elements / picks / threads).isqrt().max(1);
    let in_result = Banding { height: cells_each.div_ceil(bands_each).max(TILE_SIDE), threads, on_the_stack: false };
    let on_the_stack = Banding { height: TURNED_TABLE_BYTES / size / row, threads, on_the_stack: true };
    [on_the_stack, in_result]
        .into_iter()
        .filter(|banding| banding.height >= TILE_SIDE && banding.last_picks() < picks)
        .min_by_key(cost)
        .filter(|banding| cost(banding) < gathering(picks))
}

impl Banding {
    /// How many picks have their slots used as room.
    fn last_picks(&self) -> usize {
        if self.on_the_stack { 0 } else { self.height * self.threads }
    }
}

/// Panics unless the selection fits both layouts and picks whole slices of `axis` by indices, and the rooms fit.
///
/// # Safety
/// - The layouts are those of the transfer's two arrays, and nothing else is using its destination.
/// - Both hold primitives of one type, which is as wide as the mover's.
#[inline(never)]
pub(super) unsafe fn take(
    selection: &Selection<'_>,
    axis: usize,
    banding: Banding,
    transfer: &Transfer<'_>,
    mover: Mover,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    let Banding { height, threads, on_the_stack } = banding;
    let picks = stream.dims[axis].len;
    assert!(selection.sliced_axis() == Some(axis) && height > 0 && banding.last_picks() < picks);
    let served = picks - banding.last_picks();
    // The selection may stop short of the end of the other axes.
    let mut table = table.clone();
    (0..table.dims.len())
        .filter(|&other| other != axis)
        .for_each(|other| table.narrow(other, 0..stream.dims[other].len));
    let table = &table;
    let bands = Bands { selection, axis, transfer, mover, table, stream, served };
    transfer.workers().worth(stream.len(), 2 * transfer.op().size).try_each(threads, &|k| {
        let cells = share(table.dims[axis].len, threads, k);
        if on_the_stack {
            // SAFETY: each thread has its own cells.
            return unsafe { bands.run_on_the_stack(cells, height) };
        }
        let room = stream.narrowed(axis, served + k * height..served + (k + 1) * height);
        // SAFETY: each thread has its own cells, and its own slots of the destination after those that are served.
        unsafe { bands.run(cells, transfer.dst(), &room) }
    })?;
    if on_the_stack {
        return Ok(());
    }
    let route = Route { transfer: *transfer, direction: Direction::Read };
    let (grid, terms) = bands.bind(table, served..picks);
    // SAFETY: these are the other picks, of which there are some, bound to the transfer's own arrays.
    unsafe { by_index::run(&route, &grid, &terms) }
}

/// The arguments of [`take`], which meet its conditions.
struct Bands<'a, 's> {
    selection: &'a Selection<'s>,
    axis: usize,
    transfer: &'a Transfer<'a>,
    mover: Mover,
    table: &'a Layout,
    stream: &'a Layout,
    /// How many of the first picks copy from bands. There are some.
    served: usize,
}

impl<'a> Bands<'a, '_> {
    /// Lays some of the picks over a table and the stream.
    fn bind(&self, table: &Layout, picks: Range<usize>) -> (Grid<2>, Terms<'a>) {
        let grid = self.selection.bind(table, self.stream);
        let terms = Terms::of(self.selection, &self.selection.shape, table, self.stream);
        (grid.narrowed(self.axis, picks.clone()), terms.narrowed(self.axis, picks))
    }

    /// [`Self::run`] with a room of its own. Panics unless `height` cells fit that.
    ///
    /// # Safety
    /// The table has these cells, and no other thread is using the slots of their picks.
    #[inline(never)]
    unsafe fn run_on_the_stack(&self, cells: Range<usize>, height: usize) -> Result<(), BadIndex> {
        let mut shape = self.stream.shape();
        shape[self.axis] = height;
        let room = Layout::row_major(&shape, 0, 1);
        assert!((1..=TURNED_TABLE_BYTES / self.mover.width() as usize).contains(&room.len()));
        let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
        // SAFETY: the room fits the stage, which is this function's alone.
        unsafe { self.run(cells, stage.memory(self.mover.width()), &room) }
    }

    /// Moves those of the served picks that are of these cells.
    ///
    /// # Safety
    /// - The table has these cells, and no other thread is using the slots of their picks.
    /// - `room` has the stream's shape, but for its length along the axis. It is not empty.
    /// - It is different slots of `memory`, of the mover's width, which no served pick writes and no other thread uses.
    unsafe fn run(&self, cells: Range<usize>, memory: Memory<'_>, room: &Layout) -> Result<(), BadIndex> {
        let &Self { axis, transfer, mover, table, stream, .. } = self;
        // SAFETY: all three hold primitives of the mover's width, and the room and the destination may be written.
        let [turn, copy_rows] = [(memory, transfer.src()), (transfer.dst(), memory)]
            .map(|(dst, src)| unsafe { Transfer::assembled(dst, src, mover.op()) });
        let route = Route { transfer: copy_rows, direction: Direction::Read };
        let pitch = room.dims[axis].stride();
        for band in chunks(cells, room.dims[axis].len) {
            let mut turned = room.narrowed(axis, 0..band.len());
            // SAFETY: these are slots of the room and elements of the table.
            unsafe { copy::run_alone(&turn, Grid::zip([&turned, &table.narrowed(axis, band.clone())])) };

            // From here on it is all the cells, of which only the band is there.
            turned.dims[axis] = Dim::new(table.dims[axis].len, pitch);
            turned.origin[0] -= band.start as isize * pitch;
            let [first, last] = [band.start, band.end - 1].map(|cell| cell as isize * pitch);
            let present = first.min(last)..=first.max(last);
            let (grid, terms) = self.bind(&turned, 0..self.served);
            // SAFETY: the room stands in for the table at the offsets that are present, which are those of the band.
            unsafe { by_index::read_present(&route, &grid, &terms, present, stream.len() * mover.width() as usize)? };
        }
        Ok(())
    }
}

#[test]
fn the_room_grows_with_the_table() {
    let banding = |height, threads, on_the_stack| Some(Banding { height, threads, on_the_stack });
    assert_eq!(choose(2000, 6000, 16, 2, 1), banding(1536, 1, true));
    assert_eq!(choose(40_000, 40_000, 64, 4, 1), banding(5000, 1, false));
    assert_eq!(choose(40_000, 40_000, 64, 4, 2), banding(4000, 2, false));
    assert_eq!(choose(1000, 1500, 1000, 8, 1), banding(TILE_SIDE, 1, false));
    assert_eq!(choose(40_000, 4000, 64, 4, 1), None);
    assert_eq!(choose(40_000, 40_000, 64, 4, 64), None);
}
