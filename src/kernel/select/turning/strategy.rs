//! Chooses whether to turn a table, and how.

use crate::kernel::select::selection::{Picker, Selection};
use crate::kernel::support::Workers;
use crate::strided::{Dim, Layout};
use crate::tuning::{
    BAND_SCAN_COST, CACHE_LINE, GATHER_COST, LEAST_SHARE, SHORT_STRIDED_ROW, TALL_GATHER_COST, TILE_SIDE, TURN_COST,
    TURNED_TABLE_BYTES,
};

/// The most cells of which a tile can have a whole cache line each.
const TALLEST_TILE: usize = TURNED_TABLE_BYTES / CACHE_LINE;

#[derive(Clone, Copy)]
pub(in crate::kernel::select) enum Strategy {
    /// In tiles that have all its cells.
    Tiles,
    /// The same for each stretch of so many cells, if the picks ascend.
    Stretches { height: usize },
    /// A band of cells at a time, if it is too tall for tiles.
    Bands(Banding),
}

/// How a table is cut into bands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel::select) struct Banding {
    /// The most cells in a band.
    pub height: usize,
    /// How many threads share the cells.
    pub threads: usize,
    pub on_the_stack: bool,
}

impl Banding {
    /// How many picks have their slots used as room.
    pub fn last_picks(&self) -> usize {
        if self.on_the_stack { 0 } else { self.height * self.threads }
    }
}

/// `None` unless turning suits the selection. Elements have `size` bytes.
#[inline]
pub(in crate::kernel::select) fn choose(
    selection: &Selection<'_>,
    [table, stream]: [&Layout; 2],
    size: usize,
    workers: Workers,
) -> Option<Strategy> {
    if table.last().pace(0) <= 1 || stream.last().stride() != 1 || stream.len() == 0 {
        return None;
    }
    let axis = selection.sliced_axis()?;
    let has_long_rows = stream.lens().skip(axis + 1).product::<usize>() >= SHORT_STRIDED_ROW;
    if !has_long_rows || !is_transposed(&table.dims[axis..], size) {
        return None;
    }
    let cells = table.dims[axis].len;
    let picks = stream.dims[axis].len;
    let threads = workers.worth(stream.len(), 2 * size).count();
    if let Picker::Repeats { tally, .. } = &selection.picker
        && tally.repeats().layout().dims.len() == 1
        && cells > 2 * TILE_SIDE
    {
        let height = (TURNED_TABLE_BYTES / size / (stream.len() / picks)).max(TILE_SIDE);
        return tiles_pay(cells, picks, size).then_some(Strategy::Stretches { height });
    }
    if cells <= TALLEST_TILE {
        // Half of the threads that turn are about as quick as all of them that gather.
        let keeps_threads_busy = most_pieces(stream, axis, size) >= threads / 2;
        return (keeps_threads_busy && tiles_pay(cells, picks, size)).then_some(Strategy::Tiles);
    }
    if selection.indices().is_empty() || !has_offsets(cells, stream.dims[axis].pace(0).max(stream.len() / picks)) {
        return None;
    }
    banding(cells, picks, stream.len() / picks, size, threads).map(Strategy::Bands)
}

/// Threads that turn tiles share the bytes of each pick, and would fight over the cache lines of narrower pieces.
pub(super) fn most_pieces(stream: &Layout, axis: usize, size: usize) -> usize {
    (stream.len() / stream.dims[axis].len * size / LEAST_SHARE).max(1)
}

/// Whether so many cells would all have offsets if they lay `pitch` apart, as those of a band do in its room. An output
/// that is a window of a huge array can rule that out on a 32-bit target.
pub(super) fn has_offsets(cells: usize, pitch: usize) -> bool {
    cells.saturating_mul(pitch) <= isize::MAX.unsigned_abs()
}

/// `dims` are the table's picked axis and those after it.
fn is_transposed(dims: &[Dim], size: usize) -> bool {
    let [cells, .., cols] = dims else { return false };
    // Cells that lie further apart have rows between them, which vectors turn pick by pick if the elements fit.
    let is_gathered = cells.pace(0) < SHORT_STRIDED_ROW || size > size_of::<u64>();
    cells.len > 1 && is_gathered && (1..cols.pace(0)).contains(&cells.pace(0))
}

fn tiles_pay(cells: usize, picks: usize, size: usize) -> bool {
    picks.saturating_mul(GATHER_COST) >= cells * (size + TURN_COST)
}

/// `None` unless bands pay for so many `picks` from so many `cells`. A pick is `row` elements of `size` bytes.
fn banding(cells: usize, picks: usize, row: usize, size: usize, threads: usize) -> Option<Banding> {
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

#[test]
fn a_column_major_table_is_turned_for_many_picks() {
    assert!(is_transposed(&[Dim::new(400, 1), Dim::new(500, 400)], 4));
    assert!(!is_transposed(&[Dim::new(40, 10), Dim::new(500, 400)], 4));
    assert!(is_transposed(&[Dim::new(40, 10), Dim::new(500, 400)], 16));
    assert!(!is_transposed(&[Dim::new(400, 1000), Dim::new(500, 2)], 4));
    assert!(tiles_pay(400, 1200, 8));
    assert!(tiles_pay(400, 200, 1));
    assert!(!tiles_pay(400, 200, 8));
}

#[test]
fn a_room_s_offsets_may_not_wrap() {
    let limit = isize::MAX.unsigned_abs();
    assert!(has_offsets(500, limit / 600));
    assert!(!has_offsets(1000, limit / 600));
    assert!(!has_offsets(2000, limit / 600));
}

#[test]
fn the_room_grows_with_the_table() {
    let bands = |height, threads, on_the_stack| Some(Banding { height, threads, on_the_stack });
    assert_eq!(banding(2000, 6000, 16, 2, 1), bands(1536, 1, true));
    assert_eq!(banding(40_000, 40_000, 64, 4, 1), bands(5000, 1, false));
    assert_eq!(banding(40_000, 40_000, 64, 4, 2), bands(4000, 2, false));
    assert_eq!(banding(1000, 1500, 1000, 8, 1), bands(TILE_SIDE, 1, false));
    assert_eq!(banding(40_000, 4000, 64, 4, 1), None);
    assert_eq!(banding(40_000, 40_000, 64, 4, 64), None);
}
