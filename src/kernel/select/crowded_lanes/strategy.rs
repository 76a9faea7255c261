//! Chooses whether and how to go through crowded lanes.

use crate::kernel::select::nest::Direction;
use crate::kernel::select::selection::Selection;
use crate::simd::transpose::SIDE;
use crate::strided::{Dim, Layout, crowds_cache};
use crate::tuning::{
    ABREAST_CELLS, CACHE_WAY, CACHE_WAYS, CROWDED_LANE_PITCH, TURNED_BYTES_PER_PICK, TURNED_PICKS, TURNED_TABLE_BYTES,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel::select) enum Strategy {
    /// Turns a band of lanes onto the stack, and picks there.
    Turned,
    /// Takes one pick from each lane of a band in turn, so that neighbouring addresses end differently.
    Abreast,
}

/// `None` unless the selection suits. The table's elements have `size` bytes.
#[inline]
pub(in crate::kernel::select) fn choose(
    selection: &Selection<'_>,
    table: &Layout,
    size: usize,
    direction: Direction,
) -> Option<Strategy> {
    if !overflows(table.last(), size, CROWDED_LANE_PITCH, CACHE_WAYS) || selection.len() < TURNED_PICKS {
        return None;
    }
    let axis = selection.axis_of_own_picks()?;
    let picks = selection.shape[axis];
    let lanes = selection.len() / picks;
    if lanes > 1 && least_picks(table, axis, size, direction).is_some_and(|least| picks >= least) {
        return Some(Strategy::Turned);
    }
    (lanes >= SIDE && suits_abreast(table, axis, size, direction)).then_some(Strategy::Abreast)
}

/// Whether more than so many `lines` lie a multiple of `pitch` bytes apart.
#[inline]
fn overflows(dim: Dim, size: usize, pitch: usize, lines: usize) -> bool {
    dim.pace(0) > 1 && crowds_cache(dim.stride(), size, pitch) && dim.len > lines
}

/// The picks from each lane of a crowded table from which turning it is repaid, if it ever is.
fn least_picks(table: &Layout, axis: usize, size: usize, direction: Direction) -> Option<usize> {
    let cells = table.dims[axis].len;
    let overflows_one_set = overflows(table.last(), size, CACHE_WAY, 2 * CACHE_WAYS);
    // Reads do not wait for one another, so they bear more crowding.
    let writes = direction == Direction::Write;
    if axis + 1 < table.dims.len() {
        // Among more cells, the picks of neighbouring lanes spread over enough sets by themselves.
        let suits = overflows_one_set && size <= size_of::<u64>() && (1..=CACHE_WAYS).contains(&cells);
        return suits.then(|| if writes { cells / 2 } else { 2 * cells });
    }
    // Lanes that are neighbours in the table alone have their indices gathered, which takes most of the gain.
    let indices_lie_apart = table.narrowed(axis, 0..1).transposed_axis(0).is_some();
    let weight = if indices_lie_apart { TURNED_BYTES_PER_PICK } else { size.max(size_of::<u32>()) };
    let usual = cells.saturating_mul(weight) / TURNED_BYTES_PER_PICK;
    match TURNED_TABLE_BYTES / size / cells {
        0 => None,
        // So few lanes fit the stack that each element is turned on its own.
        1..SIDE => overflows_one_set.then_some(2 * cells),
        _ if overflows_one_set => Some(usual),
        _ => writes.then_some(2 * usual),
    }
}

/// Whether the updates of a lane would miss the second-level cache one after another, and its neighbours lie close
/// enough to reach other sets.
fn suits_abreast(table: &Layout, axis: usize, size: usize, direction: Direction) -> bool {
    let is_across = axis + 1 == table.dims.len() && table.transposed_axis(0).is_some();
    direction == Direction::Write && is_across && overflows(table.last(), size, CACHE_WAY, ABREAST_CELLS)
}

#[test]
fn lanes_are_turned_for_fewer_picks_the_more_they_crowd_the_cache() {
    let least = |shape: [usize; 2], axis, size| {
        let table = Layout::new(&shape, &[1, shape[0] as isize]);
        [Direction::Read, Direction::Write].map(|direction| least_picks(&table, axis, size, direction))
    };
    assert_eq!(least([1024, 1000], 1, 4), [Some(250); 2]);
    assert_eq!(least([1024, 500], 1, 8), [Some(250); 2]);
    assert_eq!(least([256, 1000], 1, 4), [None, Some(500)]);
    assert_eq!(least([1024, 12], 1, 4), [None, Some(6)]);
    assert_eq!(least([1024, 4000], 1, 4), [Some(8000); 2]);
    assert_eq!(least([256, 4000], 1, 4), [None; 2]);
    assert_eq!(least([1024, 20_000], 1, 4), [None; 2]);
    assert_eq!(least([1024, 1000], 0, 4), [None; 2]);
    assert_eq!(least_picks(&Layout::new(&[4, 256, 64], &[256, 1, 1024]), 0, 4, Direction::Write), Some(2));
    assert_eq!(least_picks(&Layout::new(&[4, 256, 64], &[1, 4, 1024]), 2, 4, Direction::Write), Some(64));
}

#[test]
fn only_writes_to_long_lanes_in_one_set_go_abreast() {
    let suits = |shape: [usize; 2], axis, direction| {
        suits_abreast(&Layout::new(&shape, &[1, shape[0] as isize]), axis, 4, direction)
    };
    assert!(suits([1024, 1000], 1, Direction::Write));
    assert!(!suits([1024, 1000], 1, Direction::Read) && !suits([1024, 1000], 0, Direction::Write));
    assert!(!suits([256, 1000], 1, Direction::Write) && !suits([1024, 64], 1, Direction::Write));
}
