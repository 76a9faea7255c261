//! Picks by index arrays.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::walk::{Offsets, Picks, ROWS, Walk};
use super::{AxisIndex, BadIndex, Flow};
use crate::kernel::{Bounds, CACHE_BLOCK, Integers, Threads};
use crate::simd::Upcoming;
use crate::strided::{Dim, Few, Grid, Layout, View, chunks, share};

/// What finding one row costs, as the bytes that could be streamed meanwhile.
const PICK_COST: usize = 16;
/// Threads that write side by side each need this many bytes to themselves, or they fight over cache lines.
const LEAST_SHARE: usize = 2 << 10;

/// One index array, and how it moves through the table.
struct Term<'a> {
    indices: Integers<'a>,
    bounds: Bounds,
    stride: isize,
}

impl<'a> Term<'a> {
    #[inline]
    fn rearranged(&self, change: impl FnOnce(&View<'a, ()>) -> View<'a, ()>) -> Self {
        Self { indices: self.indices.rearranged(change), ..*self }
    }
}

/// # Safety
/// The grid is not empty, and is bound to the flow's views. `table` is one of them, with `arrays` for its picked axes.
pub(super) unsafe fn run(
    flow: Flow,
    grid: Grid<2>,
    table: &Layout,
    arrays: &[AxisIndex<'_>],
    end: usize,
    threads: Threads,
) -> Result<(), BadIndex> {
    let shape = grid.shape();
    let mut terms = Few::<Term<'_>, 4>::new();
    for index in arrays {
        let indices = index.values.rearranged(|view| {
            let mut spread = view.broadcast(&shape[..end]).expect("the plan broadcast the indices");
            (end..shape.len()).for_each(|axis| spread.insert_axis(axis, shape[axis]));
            spread
        });
        terms.push(Term { indices, bounds: index.bounds(table), stride: table.dims[index.axis].stride() });
    }
    let whole = Job::new(flow, &grid, &terms);
    let row_bytes = whole.walk.row_len().saturating_mul(2 * flow.transfer.op.size);
    let threads = threads
        .worth(whole.walk.planes.len() * whole.len(), row_bytes.saturating_add(PICK_COST + whole.walk.miss_cost() / 2));
    if threads.count() == 1 {
        // SAFETY: the caller's promise.
        return unsafe { whole.run() };
    }
    let Some((axis, pieces)) = cut(flow, &grid, threads) else {
        #[cfg(feature = "rayon")]
        // SAFETY: the caller's promise.
        return unsafe { super::owners::run(&whole, threads) };
        #[cfg(not(feature = "rayon"))]
        unreachable!("there is one thread");
    };
    let valid = AtomicBool::new(true);
    threads.each(pieces, &|k| {
        let range = share(shape[axis], pieces, k);
        let terms: Few<Term<'_>, 4> =
            terms.iter().map(|term| term.rearranged(|view| view.narrowed(axis, range.clone()))).collect();
        // SAFETY: the caller's promise, and `cut` chose an axis along which the written slots differ.
        if unsafe { Job::new(flow, &grid.narrowed(axis, range.clone()), &terms).run() }.is_err() {
            valid.store(false, Relaxed);
        }
    });
    if valid.into_inner() { Ok(()) } else { Err(BadIndex) }
}

/// An axis of the selection and a number of pieces to cut it into, such that no two pieces write the same slot.
fn cut(flow: Flow, grid: &Grid<2>, threads: Threads) -> Option<(usize, usize)> {
    if !flow.writes_table {
        return grid.axis_to_share(threads.count()).map(|axis| (axis, threads.pieces(grid.dims[axis].len)));
    }
    // An axis with a stride in the table is walked, so no index can lead from one of its positions to another.
    let reach = |axis: usize| grid.dims[axis].strides[0].unsigned_abs().saturating_mul(grid.dims[axis].len);
    let axis =
        (0..grid.dims.len()).filter(|&axis| grid.dims[axis].len >= threads.count()).max_by_key(|&axis| reach(axis))?;
    let bytes = reach(axis).saturating_mul(flow.transfer.op.size);
    let pieces = threads.pieces(grid.dims[axis].len).min(bytes / (2 * LEAST_SHARE)).max(threads.count());
    (bytes / threads.count() >= LEAST_SHARE).then_some((axis, pieces))
}

/// A walk, and the means to compute the table offsets of its picked positions.
pub(super) struct Job<'a> {
    pub walk: Walk,
    /// The part of those offsets that does not depend on an index, as in `gather`.
    walked: Layout,
    /// Over the picked axes alone.
    terms: Few<Term<'a>, 4>,
}

impl<'a> Job<'a> {
    #[inline]
    fn new(flow: Flow, grid: &Grid<2>, terms: &[Term<'a>]) -> Self {
        // The order matters on an axis that an index varies along, or that comes back to the same slot.
        let matters = |axis: usize| {
            let varies = terms.iter().any(|term| term.indices.layout().dims[axis].stride() != 0);
            varies || (flow.writes_table && grid.dims[axis].strides[0] == 0 && grid.dims[axis].len > 1)
        };
        let rank = grid.dims.len();
        let is_picked: Few<bool> = (0..rank).map(|axis| matters(axis) || flow.transfer.op.ordered).collect();
        let cells = terms.iter().map(|term| Dim::new(term.bounds.len, term.stride));
        let walk = Walk::new(flow, grid, |axis| is_picked[axis], cells);
        let picked = grid.dims.iter().zip(&is_picked[..]).filter(|&(_, &picked)| picked);
        let mut walked =
            Layout { origin: [0], dims: picked.map(|(dim, _)| Dim::new(dim.len, dim.strides[0])).collect() };
        walked.merge();
        let mut job = Self { walk, walked, terms: Few::new() };
        for term in terms {
            job.terms.push(term.rearranged(|view| view.keep_axes(|axis| is_picked[axis]).merged()));
        }
        job
    }

    /// The number of picked positions.
    #[inline]
    pub fn len(&self) -> usize {
        self.walked.len()
    }

    /// Computes the table offsets of the picked positions from `first` on.
    #[inline]
    pub fn decode(&self, first: usize, offsets: &mut [isize]) -> Result<(), BadIndex> {
        let walks = self.walked.dims.iter().any(|dim| dim.stride() != 0);
        if walks {
            self.walked.write_offsets(first, offsets);
        }
        for (k, term) in self.terms.iter().enumerate() {
            if !term.indices.to_offsets(first, term.bounds, term.stride, k == 0 && !walks, offsets) {
                return Err(BadIndex);
            }
        }
        Ok(())
    }

    /// Where a single index picks densely from one short lane of the table after another, reading a lane at random
    /// would wait for each cache line in turn. This is the next lane, as far into it as position `first` is into its own.
    #[inline]
    fn next_lane(&self, plane: usize, first: usize) -> Option<Upcoming> {
        let (walk, picks, size) = (&self.walk, self.walked.last(), self.walk.flow.transfer.op.size);
        let [Term { stride: 1, bounds, .. }] = self.terms[..] else { return None };
        let bytes_per_row = bounds.len.saturating_mul(size).div_ceil(picks.len);
        if walk.spread > CACHE_BLOCK || picks.stride() != 0 || picks.len < 64 || bytes_per_row > Upcoming::MOST_PER_ROW
        {
            return None;
        }
        let (lane, step) = match first + picks.len {
            next if next < self.len() => (self.walked.offset_of(next), 0),
            _ => (0, Some(walk.planes.last().strides[0]).filter(|&step| step != 0)?),
        };
        let offset = walk.planes.operand(0).offset_of(plane).wrapping_add(lane).wrapping_add(step);
        let start = walk.flow.table().wrapping_offset(offset.wrapping_mul(size as isize));
        let bytes_per_plane = walk.planes.last().strides[0].wrapping_mul(size as isize);
        Some(Upcoming { start: start.wrapping_add(first % picks.len * bytes_per_row), bytes_per_row, bytes_per_plane })
    }

    /// # Safety
    /// As for [`run`], and no other thread is writing the slots that this does.
    pub unsafe fn run(&self) -> Result<(), BadIndex> {
        let (mut offsets, mut spare, len) = (Offsets::new(), Offsets::new(), self.len());
        for planes in self.walk.passes(0..self.walk.planes.len(), len <= ROWS) {
            for Range { start, end } in chunks(0..len, ROWS) {
                let offsets = offsets.first(end - start);
                self.decode(start, offsets)?;
                let of_indices =
                    [&self.terms[0], &self.terms[self.terms.len() - 1]].map(|term| term.indices.upcoming(end));
                let upcoming = self.next_lane(planes.start, start).map_or(of_indices, |lane| [lane, of_indices[0]]);
                // SAFETY: `decode` checked each index against its axis.
                unsafe { self.walk.run(planes.clone(), Picks { offsets, upcoming }, start, &mut spare) };
            }
        }
        Ok(())
    }
}
