//! Picks single elements from a table whose last axis crowds the cache, by turning a few lanes at a time onto the stack.
//!
//! The picks go along that axis. With a pitch such as 4 KB, all its elements compete for one set of the cache, and each
//! load waits for the stores before it, whose addresses end alike.

use core::ops::Range;

use super::by_index::{self, Terms};
use super::nest::{Direction, Route};
use super::selection::{BadIndex, Selection};
use crate::kernel::copy;
use crate::kernel::support::{RawOp, Stage, Transfer};
use crate::simd::transpose::SIDE;
use crate::strided::{Dim, Grid, Layout, Shape, chunks, share};
use crate::tuning::{
    CACHE_WAY, CACHE_WAYS, CROWDED_LANE_PITCH, TURNED_BYTES_PER_PICK, TURNED_PICKS, TURNED_TABLE_BYTES,
};

/// The axis of the lanes, if the selection suits. The table's elements have `size` bytes.
#[inline]
pub(super) fn axis(selection: &Selection<'_>, table: &Layout, size: usize, direction: Direction) -> Option<usize> {
    if !crowds_cache(table.last(), size, CROWDED_LANE_PITCH, CACHE_WAYS) || selection.len() < TURNED_PICKS {
        return None;
    }
    let axis = selection.axis_of_own_picks()?;
    let picks = selection.shape[axis];
    (picks < selection.len() && picks >= least_picks(table, axis, size, direction)?).then_some(axis)
}

/// Whether more than so many `lines` lie a multiple of `pitch` bytes apart.
#[inline]
fn crowds_cache(dim: Dim, size: usize, pitch: usize, lines: usize) -> bool {
    dim.pace(0) > 1 && dim.pace(0).wrapping_mul(size).is_multiple_of(pitch) && dim.len > lines
}

/// The picks from each lane of a crowded table from which turning it is repaid, if it ever is.
fn least_picks(table: &Layout, axis: usize, size: usize, direction: Direction) -> Option<usize> {
    let cells = table.dims[axis].len;
    let overflows_one_set = crowds_cache(table.last(), size, CACHE_WAY, 2 * CACHE_WAYS);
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

/// Some lanes of the table, and the picks from them.
#[derive(Clone)]
struct Lanes<'a, 's> {
    selection: &'a Selection<'s>,
    axis: usize,
    /// Where they start on each axis of the selection.
    corner: Shape,
    table: Layout,
    stream: Layout,
}

impl Lanes<'_, '_> {
    fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        let mut part = self.clone();
        part.corner[axis] += range.start;
        part.table.narrow(axis, range.clone());
        part.stream.narrow(axis, range);
        part
    }

    /// Their indices, for cells that lie as in `table`.
    fn terms(&self, table: &Layout) -> Terms<'_> {
        let mut terms = Terms::of(self.selection, &self.selection.shape, table, &self.stream);
        for (axis, (&start, len)) in self.corner.iter().zip(self.stream.lens()).enumerate() {
            terms = terms.narrowed(axis, start..start + len);
        }
        terms
    }

    /// The axis to cut first, so that the lanes stay dense in the table and long in the stream.
    fn axis_to_cut(&self) -> Option<usize> {
        let dims = &self.table.dims;
        let others = (0..dims.len()).filter(|&axis| axis != self.axis && dims[axis].len > 1);
        others.max_by_key(|&axis| (dims[axis].pace(0) > 1 && axis + 1 < dims.len(), dims[axis].pace(0)))
    }
}

/// Panics unless the selection fits both layouts, has its own picks for each of several lanes along `axis`, and one
/// lane fits the stack.
///
/// # Safety
/// - The layouts are those of the route's two arrays, and nothing else is using its destination.
/// - `moving` is for the primitives of both.
#[inline(never)]
pub(super) unsafe fn run(
    selection: &Selection<'_>,
    route: &Route<'_>,
    moving: RawOp<'_>,
    axis: usize,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    assert_eq!(selection.axis_of_own_picks(), Some(axis));
    // The selection may stop short of the end of the other axes.
    let starts = selection.bind(table, stream).narrowed(axis, 0..1);
    let mut used = starts.operand(0);
    used.dims[axis] = table.dims[axis];
    let all =
        Lanes { selection, axis, corner: stream.lens().map(|_| 0).collect(), table: used, stream: stream.clone() };
    let workers = route.transfer.workers().worth(stream.len(), 2 * moving.size);
    let shared = workers.axis_to_cut_in(&starts).filter(|&shared| shared != axis).or(all.axis_to_cut());
    let shared = shared.expect("there are several lanes");
    let len = starts.dims[shared].len;
    let pieces = workers.pieces(len);
    // SAFETY: `bind` checked the lanes, and each thread has its own, with their slots in both arrays.
    workers.try_each(pieces, &|k| unsafe { in_bands(route, moving, &all.narrowed(shared, share(len, pieces, k))) })
}

/// Cuts the lanes into bands that fit the stack.
///
/// # Safety
/// - The lanes are not empty, and are of the route's arrays.
/// - No other thread is using their slots in the destination, picked or not.
/// - `moving` is for the primitives of both.
unsafe fn in_bands(route: &Route<'_>, moving: RawOp<'_>, lanes: &Lanes<'_, '_>) -> Result<(), BadIndex> {
    let room = TURNED_TABLE_BYTES / moving.size;
    let Some(axis) = lanes.axis_to_cut().filter(|_| lanes.table.len() > room) else {
        // SAFETY: they are the same lanes.
        return unsafe { through_the_stack(route, moving, lanes) };
    };
    let len = lanes.table.dims[axis].len;
    let height = (room / (lanes.table.len() / len)).max(1);
    // SAFETY: each band is some of the lanes.
    chunks(0..len, height).try_for_each(|band| unsafe { in_bands(route, moving, &lanes.narrowed(axis, band)) })
}

/// Panics unless the lanes fit the stack.
///
/// # Safety
/// The conditions of [`in_bands`].
#[inline(never)]
unsafe fn through_the_stack(route: &Route<'_>, moving: RawOp<'_>, lanes: &Lanes<'_, '_>) -> Result<(), BadIndex> {
    let Lanes { axis, table, stream, .. } = lanes;
    assert!(table.len() <= TURNED_TABLE_BYTES / moving.size);
    let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
    let stage = stage.memory(moving.moved_width().expect("it moves"));
    let turned = Layout::row_major(&table.shape(), 0, 1);
    // SAFETY: the lanes are elements of the table, and fit the stage, which is this function's alone.
    unsafe { copy::run_alone(&Transfer::assembled(stage, route.table(), moving), Grid::zip([&turned, table])) };

    let writes_table = route.direction == Direction::Write;
    let [dst, src] = if writes_table { [stage, route.stream()] } else { [route.stream(), stage] };
    let mut starts = turned.clone();
    starts.dims[*axis] = Dim::new(stream.dims[*axis].len, 0);
    // SAFETY: the stage now has the values of the lanes, and stands in for the table.
    unsafe {
        let staged = Route { transfer: Transfer::assembled(dst, src, *route.transfer.op()), ..*route };
        by_index::run(&staged, &Grid::zip([&starts, stream]), &lanes.terms(&turned))?;
    }
    if writes_table {
        // SAFETY: the table is the destination, and these lanes of it are this thread's.
        unsafe { copy::run_alone(&Transfer::assembled(route.table(), stage, moving), Grid::zip([table, &turned])) };
    }
    Ok(())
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
