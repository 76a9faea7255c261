//! Picks whose indices the element loops read for themselves: narrow rows by one contiguous array, or elements by two.

use core::ops::Range;

use super::decoder::Decoder;
use crate::kernel::select::nest::{Direction, LoopNest, Route, samples};
use crate::simd::indexed::{IndexedBlock, Indices, LONGEST_ROW, LaneAhead, UNROLLED};
use crate::strided::{Dim, Layout};
use crate::tuning::{CACHE_BLOCK, CACHE_LINE, CROWDED_TABLE, DIRECT_LEN, FAR_TABLE, SHORT_LANE, STREAM_AHEAD};

/// Its invariant: it is of a selection that is bound to the route's arrays.
pub(super) struct Direct<'a> {
    route: &'a Route<'a>,
    /// Where the lane of each pick starts. It is the same all along the last axis.
    lanes: &'a Layout,
    /// How far the stream moves on with each pick.
    step: isize,
    /// The stream is in no cache, and the random accesses to one lane would throw the processor's prefetcher off it.
    fetches_stream: bool,
    /// For all the picks, as if they had one lane.
    whole: IndexedBlock<'a>,
}

impl<'a> Direct<'a> {
    /// `None` unless the selection suits. With several planes one list serves them all, and a far table is prefetched
    /// from a list, unless the picks sweep it.
    ///
    /// # Safety
    /// The decoder and the nest are of one selection, which is bound to the route's arrays.
    #[inline]
    pub unsafe fn new(route: &'a Route<'a>, decoder: &'a Decoder<'_>, nest: &LoopNest) -> Option<Self> {
        let row = nest.cols.len;
        let is_narrow = nest.inner.len() == 1 && (row == 1 || (row <= LONGEST_ROW && nest.cols.strides == [1, 1]));
        if !(is_narrow
            && nest.stream_spread <= FAR_TABLE
            && nest.planes.len() == 1
            && decoder.walked.last().stride() == 0)
        {
            return None;
        }
        let (cells, indices) = decoder.contiguous_indices(row)?;
        // Writes by points gain under a tenth in cache, and beyond it a list prefetches for them.
        if matches!(indices, Indices::Points { .. }) && route.direction == Direction::Write {
            return None;
        }
        let step = if matches!(indices, Indices::Reading { .. }) { 0 } else { row as isize };
        if nest.picks.flat_stride() != Some(step) {
            return None;
        }
        if nest.spread > FAR_TABLE && !(decoder.walked.dims.len() == 1 && sweeps(indices, nest)) {
            return None;
        }
        let [table, stream] = nest.planes.origin;
        let streamed = decoder.len().saturating_mul(size_of::<u64>() + nest.row_bytes());
        let fetches_stream = decoder.walked.dims.len() == 1 && step != 0 && streamed > FAR_TABLE;
        let fetches_cells = fetches_stream && nest.spread > CROWDED_TABLE && !sweeps(indices, nest);
        let lookahead = match indices {
            Indices::Spaced { .. } => LaneAhead::default(),
            _ => lane_ahead(&decoder.walked, cells * row, route.table().size()),
        };
        let whole = IndexedBlock {
            table,
            lanes: Dim::ONE,
            cells,
            row,
            stream,
            picks: decoder.len(),
            indices,
            writes_table: route.direction == Direction::Write,
            lookahead: LaneAhead { fetches_cells, ..lookahead },
        };
        Some(Self { route, lanes: &decoder.walked, step, fetches_stream, whole })
    }

    /// How many picks to run at a time: a multiple of a lane's, if there are several.
    pub fn share(&self) -> usize {
        if self.lanes.dims.len() > 1 { DIRECT_LEN.next_multiple_of(self.lanes.last().len) } else { DIRECT_LEN }
    }

    /// Moves the picks in order, and returns the first that is left. It stops at an index outside `0..len`, or where
    /// the op has no such loop. Panics unless the selection has these picks.
    ///
    /// # Safety
    /// No other thread is using the slots that those picks write.
    pub unsafe fn run(&self, picks: Range<usize>) -> usize {
        let mut next = picks.start;
        let mut has_stopped = false;
        self.lanes.patches(picks, |patch| {
            if has_stopped {
                return;
            }
            let mut block = IndexedBlock {
                table: self.whole.table + patch.origin[0],
                lanes: patch.rows,
                stream: self.whole.stream + next as isize * self.step,
                picks: patch.cols.len,
                indices: self.whole.indices.narrowed(next..next + patch.len()),
                ..self.whole
            };
            if self.fetches_stream {
                block.lookahead = stream_ahead(self.route, &block);
            }
            // SAFETY: the patch is lanes of the table, and the block has the next picks with their rows of the stream.
            let done = unsafe { self.route.transfer.run_indexed(&block) };
            next += done;
            has_stopped = done < patch.len();
        });
        next
    }
}

/// Whether the picks seem to go through the table line by line, which the processor follows by itself.
fn sweeps(indices: Indices<'_>, nest: &LoopNest) -> bool {
    fn of<I: PartialOrd>(cells: &[I], bytes: usize) -> bool {
        cells.len() > bytes / CACHE_LINE && samples(cells).is_sorted()
    }
    let bytes = nest.spread;
    match indices {
        Indices::Wide(cells) | Indices::Spaced { cells, .. } => of(cells, bytes),
        Indices::Narrow(cells) | Indices::Reading { cells, .. } => of(cells, bytes),
        // The columns may come in any order, so a row must stay in cache while it is picked from.
        Indices::Points { rows, matrix, .. } => {
            matrix.width.saturating_mul(nest.size) <= CACHE_BLOCK && of(rows, bytes)
        }
    }
}

/// For a block of one lane.
fn stream_ahead(route: &Route<'_>, block: &IndexedBlock<'_>) -> LaneAhead {
    let lane = route.table().address(block.table);
    let ahead = route.stream().address(block.stream).wrapping_add(STREAM_AHEAD);
    LaneAhead {
        distance: ahead.addr().wrapping_sub(lane.addr()) as isize,
        bytes_per_turn: UNROLLED * block.row * route.stream().size(),
        ..block.lookahead
    }
}

/// For lanes of `len` elements of `size` bytes. Read at random when its turn comes, each would wait for every cache
/// line. The shortest make one stream, which the processor fetches by itself.
fn lane_ahead(lanes: &Layout, len: usize, size: usize) -> LaneAhead {
    let bytes = len * size;
    let [.., lanes, picks] = lanes.dims[..] else { return LaneAhead::default() };
    let bytes_per_turn = bytes.saturating_mul(UNROLLED).div_ceil(picks.len);
    // Fetching only the start of each short lane would break that stream up.
    let has_few_picks = bytes <= SHORT_LANE && bytes_per_turn > CACHE_LINE;
    if has_few_picks || !(2 * CACHE_LINE..=CACHE_BLOCK).contains(&bytes) {
        return LaneAhead::default();
    }
    LaneAhead {
        distance: lanes.stride().wrapping_mul((STREAM_AHEAD.div_ceil(bytes) * size) as isize),
        bytes_per_turn: bytes_per_turn.min(CACHE_LINE),
        fetches_cells: false,
    }
}
