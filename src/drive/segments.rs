//! Reduces groups of slices, each to one.

use super::grouping::Grouping;
use super::memory::Memory;
use super::method::{SegmentMethod, Segmenting};
use super::proof::Threads;
use crate::kernel::ahead::{Ahead, are_far};
use crate::kernel::picks::Picks;
use crate::kernel::rows::Planes;
use crate::kernel::segments::Segments;
use crate::machine::{CACHE_LINE, SECOND_CACHE, tuned};
use crate::strided::{Address, Dim, Grid, Slots, View, share};
use crate::threads::{Failure, Workers};

/// Which rows of the values each row of the table takes.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    /// Where each segment starts among the places, and their end.
    pub offsets: &'a [usize],
    pub rows: TableRows<'a>,
    /// The row of the values at each place, unless that is the place itself.
    pub order: Option<&'a [usize]>,
    /// How many rows the values have.
    pub slices: usize,
}

/// The row of the table that each segment has.
#[derive(Clone, Copy)]
pub(super) enum TableRows<'a> {
    /// The one with its own number. That may also be listed for each place, as the offsets give it.
    Numbered {
        listed: Option<&'a [u64]>,
    },
    At(&'a [u64]),
}

/// Reduces each group's slices of `values` into its slice of `table`, and returns whether a total overflowed.
/// Panics if the slots are fresh, or unless the shapes differ only on the axis, where they are those of the grouping.
#[inline]
pub(crate) fn reduce<A>(
    table: Slots<'_, A>,
    axis: usize,
    grouping: &Grouping,
    values: &View<'_, A>,
    method: &SegmentMethod<A>,
    threads: Threads<A>,
) -> bool {
    let (mut slots, mut slices) = (table.axes().layout(), values.layout().clone());
    let (groups, along) = (slots.dims.remove(axis), slices.dims.remove(axis));
    assert!(!table.is_fresh() && groups.len == grouping.groups() && along.len == grouping.slices());
    let rows = TableRows::Numbered { listed: grouping.listed.as_deref() };
    let lists = Lists { offsets: grouping.offsets(), rows, order: grouping.order(), slices: along.len };
    let memories = [Memory::of_slots(&table), Memory::of_view(values)];
    let pitches = [groups.stride(), along.stride()];
    // SAFETY: a grouping lists only slices below its count of them, and groups as its offsets give them. The method is
    // for `A`, the slots are borrowed exclusively, and `threads` vouches for the type.
    unsafe { run(&memories, Grid::zip([&slots, &slices]), pitches, lists, method.how, threads.workers()) }
}

/// Returns whether a total overflowed.
///
/// # Safety
/// The offsets ascend from 0, and each segment has a row of its own in the table. Each of those rows and each listed
/// row of the values, times its pitch, moves the `free` axes to where they pair the memories. Those have the kernel's type.
pub(super) unsafe fn run(
    memories: &[Memory; 2],
    mut free: Grid<2>,
    pitches: [isize; 2],
    lists: Lists<'_>,
    how: Segmenting,
    workers: Workers,
) -> bool {
    let (segments, places) = (lists.offsets.len() - 1, lists.offsets[lists.offsets.len() - 1]);
    if free.len() == 0 || places == 0 {
        return false;
    }
    free.sort_and_merge();
    let slice_bytes = free.len() * memories[1].size;
    let workers =
        workers.worth(places.saturating_add(segments), slice_bytes + if lists.order.is_some() { 32 } else { 8 });
    let overflow = Failure::default();
    let job = Job {
        memories,
        pitches,
        lists,
        how,
        are_far: lists.order.is_some() && are_far(lists.slices.saturating_mul(slice_bytes), slice_bytes),
    };
    // SAFETY: it is called with pieces that cover the segments and the free axes once.
    let run = |free: Grid<2>, segments| overflow.note_unless(!unsafe { job.run(free, segments) });
    let axis = if workers.is_one() { None } else { workers.axis_to_cut(&free, &|_| true) };
    match axis {
        Some(axis) if segments < 4 * workers.count() && workers.thickness(free.dims[axis]) >= tuned(CACHE_LINE) => {
            workers.split_axis(free.dims[axis], &|range| run(free.narrowed(axis, range), 0..segments));
        }
        _ => {
            // The pieces have about as many values each, however the groups differ.
            let pieces = workers.pieces(segments);
            let start = |k: usize| {
                let place = share(places, pieces, k).start;
                if k == pieces { segments } else { lists.offsets[..segments].partition_point(|&offset| offset < place) }
            };
            workers.each(pieces, &|k| run(free.clone(), start(k)..start(k + 1)));
        }
    }
    overflow.has_happened()
}

struct Job<'a> {
    memories: &'a [Memory; 2],
    pitches: [isize; 2],
    lists: Lists<'a>,
    how: Segmenting,
    are_far: bool,
}

impl Job<'_> {
    /// # Safety
    /// Over these free axes, the segments' rows pair the memories, which have the kernel's type.
    unsafe fn run(&self, mut free: Grid<2>, segments: core::ops::Range<usize>) -> bool {
        let Self { memories, pitches, lists, how, are_far } = *self;
        let width = if free.last().strides == [1, 1] { free.pop().len } else { 1 };
        // Planes that share cache lines take a few segments at a time, so that each line is fetched once.
        let is_dense = |dim: &Dim<2>| {
            (0..2).any(|k| dim.pace(k) < pitches[k].unsigned_abs() && dim.pace(k) * memories[k].size < CACHE_LINE)
        };
        let slice_bytes = (free.len() * width * memories[1].size).max(1);
        let most_places =
            if free.dims.iter().any(is_dense) { (tuned(SECOND_CACHE) / slice_bytes).max(16) } else { usize::MAX };
        let planes = free.pop();
        let mut has_overflowed = false;
        let mut first = segments.start;
        while first < segments.end {
            let later = &lists.offsets[first + 1..segments.end];
            let end = first + 1 + later.partition_point(|&offset| offset - lists.offsets[first] < most_places);
            let (skipped, positions) = match lists.rows {
                TableRows::Numbered { .. } => (first as isize * pitches[0], None),
                TableRows::At(positions) => (0, Some(&positions[first..end])),
            };
            free.for_each(|offsets| {
                let side = |k: usize, offset: isize| Planes {
                    first: memories[k].address(offset),
                    plane_pitch: memories[k].bytes(planes.strides[k]),
                    row_pitch: memories[k].bytes(pitches[k]),
                };
                let segments = Segments {
                    table: side(0, offsets[0] + skipped),
                    values: side(1, offsets[1]),
                    planes: planes.len,
                    width,
                    offsets: &lists.offsets[first..=end],
                    positions,
                    order: lists.order,
                    includes_self: how.includes_self,
                    divides: how.divides,
                    are_far,
                };
                // SAFETY: they are some of the segments, in some of the planes.
                has_overflowed |= unsafe { self.reduce(&segments, first) };
            });
            first = end;
        }
        has_overflowed
    }

    /// Returns whether a total overflowed.
    ///
    /// # Safety
    /// The segments are valid for the kernel, and are the job's own from number `first` on.
    unsafe fn reduce(&self, all: &Segments<'_>, first: usize) -> bool {
        let size = self.memories[1].size;
        let places = all.offsets[0]..all.offsets[all.offsets.len() - 1];
        // With the values in an order of their own, or in longer rows, only the shortest segments gain.
        let longest_row = match all.order {
            _ if places.len() / 4 < all.offsets.len() => CACHE_LINE,
            None => CACHE_LINE / 2,
            Some(_) => 0,
        };
        let is_short = all.includes_self && all.width * size <= longest_row && usize::BITS == u64::BITS;
        let (true, Some(kernel), TableRows::Numbered { listed: Some(listed) }) =
            (is_short, self.how.by_picks, self.lists.rows)
        else {
            // SAFETY: the conditions are the same.
            return unsafe { (self.how.kernel)(all) };
        };
        let skipped = if all.order.is_some() { 0 } else { places.start };
        let picks = Picks {
            table: Planes { first: all.table.first.step(first, all.table.row_pitch.wrapping_neg()), ..all.table },
            dense: Planes { first: all.values.row(0, skipped), ..all.values },
            planes: all.planes,
            count: places.len(),
            positions: &listed[places.clone()],
            len: first + all.offsets.len() - 1,
            sources: all.order.map(|order| bytemuck::cast_slice(&order[places])),
            width: all.width,
            size,
            is_uniform: false,
            ahead: if all.are_far { Ahead::Rows(32) } else { Ahead::Nothing },
        };
        // SAFETY: the list names these segments alone, whose rows it counts from the job's first. Each place has its values.
        assert!(unsafe { kernel(&picks, Address::NULL) });
        false
    }
}
