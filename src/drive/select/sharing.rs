//! Cuts a walk among threads, so that each slot still meets its values in index order.

use core::ops::Range;

use super::owners;
use super::route::{self, Route};
use super::walk::{Action, Chooser, DENSE, TABLE, Verb, Walk};
use crate::drive::integers::Integers;
use crate::drive::lookup::PICK_COST;
use crate::drive::memory::Memory;
use crate::drive::method::Identity;
use crate::drive::moves;
use crate::kernel::ahead::are_far;
use crate::machine::{CACHE_LINE, CORE_CACHES, SHARED_CACHE, is_shrunk, tuned};
use crate::memory::Scratch;
use crate::strided::{Dim, Grid, Layout, partition_point, share};
use crate::threads::{Failure, Workers};

/// The work of a pick whose row is far, and half that of one whose row is surely in no cache.
const FAR_COST: usize = 48;
/// The work of dealing a pick to its owner.
const DEAL_COST: usize = 28;
/// The work of finding room for that, of waking the threads, and of moving the table to their caches.
const SET_UP_COST: usize = 16 << 20;
/// With more, each bucket of a stretch has too few picks to repay starting on it.
const MOST_OWNERS: usize = 16;
/// Bytes that threads writing side by side each need, or they fight over cache lines.
const THICK_SHARE: usize = 16 * CACHE_LINE;

/// [`run`], or what that comes to on one thread.
#[derive(Clone, Copy)]
pub(crate) struct Runner {
    pub(super) run: unsafe fn(&Walk<'_>, Action, Option<Identity>, Workers) -> bool,
}

impl Runner {
    #[cfg(feature = "rayon")]
    pub const SHARING: Self = Self { run };
    // SAFETY: a walk that is ready on some workers is so on the calling thread.
    pub const ALONE: Self = Self { run: |walk, action, _, _| unsafe { route::run(walk, action) } };
}

#[derive(Clone, Copy)]
enum Cut {
    Alone,
    /// Each thread takes a range of an axis, along which no slot repeats.
    Axis(usize),
    /// Each takes some positions of the tally.
    Tally,
    /// The one list ascends along this axis, so each takes a range of it that ends where its index changes.
    Ascending(usize),
    /// Each takes a range of this axis into a table of its own, and those are combined in order.
    Partials(usize, Identity),
    /// Each takes some stripes of the table, and is dealt their picks.
    Owners,
}

impl Cut {
    fn of(walk: &Walk<'_>, action: Action, partial: Option<Identity>, workers: Workers) -> (Self, Workers) {
        if workers.is_one() {
            return (Self::Alone, workers);
        }
        let (size, free) = (walk.memories[TABLE].size, walk.free_len());
        let count = walk.grid.len() / free;
        // Beyond a megabyte, a greater cost changes no choice, and could overflow.
        let pick_cost = 2 * free.saturating_mul(size).min(1 << 20) + PICK_COST;
        let table_bytes = walk.region().len().saturating_mul(size);
        let miss_cost = match () {
            _ if table_bytes > 4 * SHARED_CACHE => 2 * FAR_COST,
            _ if are_far(table_bytes, pick_cost / 2) => FAR_COST,
            _ if table_bytes > CORE_CACHES => FAR_COST / 4,
            _ => 0,
        };
        let cost = pick_cost + miss_cost;
        let scanned = if let Chooser::Repeats { piece, .. } = &walk.chooser { piece.positions.len() } else { 0 };
        let workers = workers
            .worth(count.saturating_mul(cost).max(walk.grid.len()).saturating_add(scanned.saturating_mul(size + 1)), 1);
        if workers.is_one() {
            return (Self::Alone, workers);
        }
        // Threads must not write the same cache lines, and should not read them either.
        let (written, read) = if action.verb == Verb::Read { (DENSE, TABLE) } else { (TABLE, DENSE) };
        let share_bytes = |axis: usize, k: usize| {
            (walk.grid.dims[axis].len / workers.count()).max(1) * walk.grid.dims[axis].pace(k) * size
        };
        let is_thick = |axis: usize| {
            let is_read_apart = share_bytes(axis, read) >= tuned(CACHE_LINE) || walk.grid.dims[axis].pace(read) == 0;
            let is_even = workers.shares_evenly(walk.grid.dims[axis].len) || count < walk.grid.dims[axis].len;
            is_even && share_bytes(axis, written) >= tuned(THICK_SHARE) && is_read_apart
        };
        if let Chooser::Repeats { along, .. } = &walk.chooser {
            let axis = workers
                .axis_to_cut(&walk.grid, &|axis| axis < along.start || count < workers.count() && axis >= along.end);
            return (axis.filter(|&axis| is_thick(axis)).map_or(Self::Tally, Self::Axis), workers);
        }
        if action.verb == Verb::Read {
            let dense = walk.grid.operand(DENSE);
            return (workers.axis_to_cut(&dense, &|_| true).map_or(Self::Alone, Self::Axis), workers);
        }
        let moves = |axis: usize| walk.grid.dims[axis].strides[TABLE] != 0;
        let walked = workers.axis_to_cut(&walk.grid, &is_thick).or_else(|| workers.axis_to_cut(&walk.grid, &moves));
        if let Some(axis) = walked.filter(|&axis| is_thick(axis)) {
            return (Self::Axis(axis), workers);
        }
        let mut picked = (0..walk.grid.dims.len()).filter(|&axis| walk.is_picked(axis));
        if let (Some(axis), None, [index]) = (picked.next(), picked.next(), walk.indices())
            && ascends(&index.values.rearranged(|view| view.on_axes(&[axis])), index.bounds.len, workers)
        {
            return (Self::Ascending(axis), workers);
        }
        // Each table is filled and combined, which the updates must repay.
        let tables = workers.at_most(walk.grid.len() / walk.region().len() / if is_shrunk() { 1 } else { 4 });
        let first = (0..walk.grid.dims.len()).find(|&axis| walk.is_picked(axis) && !moves(axis));
        if let Some((axis, identity)) = first.zip(partial).filter(|_| !tables.is_one()) {
            return (Self::Partials(axis, identity), tables.at_most(walk.grid.dims[axis].len));
        }
        // Dealing must leave each thread clearly less to do, and must not be most of the work.
        let deal_cost = DEAL_COST + 2 * free.saturating_mul(size).min(CACHE_LINE / 2) + SET_UP_COST / count;
        let owners = workers.at_most(MOST_OWNERS);
        let pays = |cost: usize| {
            is_shrunk() || (2 * cost >= 3 * deal_cost && 5 * (cost + deal_cost) <= 4 * cost * owners.count())
        };
        match walked {
            _ if pays(cost) && pays(pick_cost + miss_cost * misses_in_256(walk, action) / 256) => {
                (Self::Owners, owners)
            }
            Some(axis)
                if workers.thickness(walk.grid.dims[axis]) * size >= 2 * CACHE_LINE && count >= SET_UP_COST / cost =>
            {
                (Self::Axis(axis), workers)
            }
            _ => (Self::Alone, Workers::ONE),
        }
    }
}

/// Whether a list ascends, and its indices are their own positions. One that does not mostly shows it at once.
fn ascends(list: &Integers<'_>, len: usize, workers: Workers) -> bool {
    let ascend = |positions: Range<usize>| list.ascend_below(positions, len);
    let failure = Failure::default();
    failure.note_unless(ascend(0..list.len().min(64)));
    if !failure.has_happened() {
        let overlapping = |piece: Range<usize>| piece.start.saturating_sub(1)..piece.end;
        workers
            .worth(list.len(), size_of::<u64>())
            .split(list.len(), &|piece| failure.note_unless(ascend(overlapping(piece))));
    }
    !failure.has_happened()
}

/// The first place from `start` on at which an ascending list has another index than before it, or else its end.
fn next_change(list: &Integers<'_>, start: usize) -> usize {
    let Some(before) = start.checked_sub(1).map(|before| list.get(before)) else { return 0 };
    partition_point(start..list.len(), |place| list.get(place) == before)
}

/// How many picks in 256 come to a cache line that those just before did not, in a sample. Sorted and skewed picks mostly
/// find their rows at hand, however large the table.
fn misses_in_256(walk: &Walk<'_>, action: Action) -> usize {
    let decoder = Route::for_listing(walk, action).decoder;
    let pitch = decoder.scale.bytes(walk.memories[TABLE].size) / decoder.scale.len;
    let start = decoder.picks.len() / 2;
    let sample = start..decoder.picks.len().min(start + 1024);
    let (mut recent, mut misses) = ([u64::MAX; 256], 0);
    decoder.all_among(sample.clone(), sample.len(), &mut |_, positions| {
        for line in positions.iter().map(|position| position.wrapping_mul(pitch as u64) / CACHE_LINE as u64) {
            let entry = &mut recent[(line.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
            misses += usize::from(core::mem::replace(entry, line) != line);
        }
        true
    });
    256 * misses / sample.len()
}

/// Says whether all the indices were valid. `partial` is where partial results start from, if they combine exactly.
///
/// # Safety
/// The walk is ready for the action, on these workers. A tally that writes selects no position twice.
pub(super) unsafe fn run(walk: &Walk<'_>, action: Action, partial: Option<Identity>, workers: Workers) -> bool {
    let (cut, workers) = Cut::of(walk, action, partial, workers);
    let failure = Failure::default();
    // SAFETY: it is called with pieces that cover the walk once, and of which no two write the same element.
    let run = |piece: &Walk<'_>| failure.note_unless(unsafe { route::run(piece, action) });
    match (cut, &walk.chooser) {
        (Cut::Axis(axis), _) => workers.split_axis(walk.grid.dims[axis], &|range| run(&walk.narrowed(axis, range))),
        (Cut::Tally, Chooser::Repeats { tally, table, along, .. }) => {
            let pieces = tally.pieces(workers);
            workers.each(pieces.len(), &|k| {
                let chooser =
                    Chooser::Repeats { tally, piece: pieces[k].clone(), table: table.clone(), along: along.clone() };
                run(&Walk { memories: walk.memories, grid: walk.grid.clone(), chooser });
            });
        }
        (Cut::Ascending(axis), Chooser::Indices(indices)) => {
            let list = indices[0].values.rearranged(|view| view.on_axes(&[axis]));
            workers.split(list.len(), &|even| {
                let picks = next_change(&list, even.start)..next_change(&list, even.end);
                if !picks.is_empty() {
                    run(&walk.narrowed(axis, picks));
                }
            });
        }
        (Cut::Owners | Cut::Partials(..), _) => {
            // SAFETY: the walk is ready and no tally picks in it, and the identity is that of its kernel.
            let outcome = unsafe {
                match cut {
                    Cut::Partials(axis, identity) => by_partials(walk, action, axis, identity, workers),
                    _ => owners::run(walk, action, workers),
                }
            };
            // One thread needs no memory.
            outcome.map_or_else(|| run(walk), |are_valid| failure.note_unless(are_valid));
        }
        _ => run(walk),
    }
    !failure.has_happened()
}

/// Says whether all the indices were valid, unless there is no memory for the tables.
///
/// # Safety
/// The walk is ready for the action, which folds primitives that have this identity.
unsafe fn by_partials(
    walk: &Walk<'_>,
    action: Action,
    axis: usize,
    identity: Identity,
    workers: Workers,
) -> Option<bool> {
    let size = walk.memories[TABLE].size;
    let region = walk.region();
    let packed = region.packed();
    // A gap keeps the tables of two threads out of one cache line, and out of one prefetch.
    let pitch = (region.len() * size + 2 * CACHE_LINE).next_multiple_of(CACHE_LINE) / size;
    let mut scratch = Scratch::default();
    let tables = Memory::of_bytes(scratch.slots(workers.count().checked_mul(pitch * size)?).ok()?, size);
    let table = |k: usize| Layout { origin: [packed.origin[0] + (k * pitch) as isize], ..packed.clone() };
    let mut identity = identity();
    let identity = Memory::of_bytes(&mut identity[..size], size);
    let failure = Failure::default();
    workers.each(workers.count(), &|k| {
        let mut blank = Grid::line([(k * pitch) as isize, 0], Dim { len: region.len(), strides: [1, 0] });
        let piece = walk.narrowed(axis, share(walk.grid.dims[axis].len, workers.count(), k));
        // SAFETY: table `k` is this piece's alone, and gets a value in each slot before it is used.
        unsafe {
            moves::run(&[tables, identity], &mut blank);
            failure.note_unless(route::run(&piece.in_table(tables, &table(k)), action));
        }
    });
    if failure.has_happened() {
        return Some(false);
    }
    // The tables are values for the region. The table does not move along their own axis, so they meet it in order.
    let mut grid = Grid::zip([&region, &packed]);
    grid.sort_and_merge();
    grid.dims.insert(0, Dim { len: workers.count(), strides: [0, pitch as isize] });
    let combining =
        Walk { memories: [walk.memories[TABLE], tables], grid, chooser: Chooser::Indices(Default::default()) };
    // SAFETY: the region is slots of the walk's table, and each has a value in each of the tables.
    Some(unsafe { run(&combining, action, None, workers) })
}
