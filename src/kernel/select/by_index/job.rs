//! Walks a selection by index arrays on one thread.

use core::ops::Range;

use super::decoder::{Decoder, Terms};
use super::direct::Direct;
use crate::kernel::select::nest::{LoopNest, Picks, Route, Visits};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::BadIndex;
use crate::simd::Lookahead;
use crate::strided::{Grid, Shared, chunks};
use crate::tuning::{CACHE_BLOCK, LIST_LEN, PICKS_AHEAD};

/// Its invariant: the decoder and the nest are of one selection, which is bound to the route's arrays at every cell
/// that the job is asked to move.
pub(super) struct IndexJob<'a> {
    pub route: &'a Route<'a>,
    pub decoder: Decoder<'a>,
    pub nest: LoopNest,
}

impl<'a> IndexJob<'a> {
    /// # Safety
    /// The grid is not empty and is bound to the route's arrays. `terms` have its shape, and are for the table's
    /// picked axes.
    #[inline]
    pub unsafe fn new(route: &'a Route<'a>, grid: &Grid<2>, terms: &Terms<'a>) -> Self {
        let (decoder, nest) = Decoder::with_nest(grid, terms, route.direction, route.transfer.op());
        Self { route, decoder, nest }
    }

    /// Moves every pick, or stops at a list with a bad index.
    ///
    /// # Safety
    /// No other thread is using the slots that this writes.
    pub unsafe fn run(&self) -> Result<(), BadIndex> {
        // SAFETY: these are all the job's picks, and no other thread is using their slots.
        unsafe { self.run_picks(0..self.decoder.len()) }
    }

    /// Moves a range of the picks, or stops at a list with a bad index. Panics unless the job has them.
    ///
    /// # Safety
    /// No other thread is using the slots that those picks write.
    pub unsafe fn run_picks(&self, picks: Range<usize>) -> Result<(), BadIndex> {
        // SAFETY: it is the job's invariant.
        let Some(direct) = (unsafe { Direct::new(self.route, &self.decoder, &self.nest) }) else {
            // SAFETY: they are the same picks.
            return unsafe { self.run_listed(picks) };
        };
        chunks(picks, direct.share()).try_for_each(|picks| {
            // SAFETY: these are some of the same picks, and the lists carry on where the direct loop stops.
            unsafe {
                let rest = direct.run(picks.clone())..picks.end;
                if rest.is_empty() { Ok(()) } else { self.run_listed(rest) }
            }
        })
    }

    /// [`Self::run_picks`] by lists of offsets.
    ///
    /// # Safety
    /// No other thread is using the slots that those picks write.
    unsafe fn run_listed(&self, picks: Range<usize>) -> Result<(), BadIndex> {
        let mut table = OffsetList::new();
        let mut stream = OffsetList::new();
        for pass in self.nest.passes(0..self.nest.planes.len(), picks.len(), Visits::Unordered) {
            for list in chunks(picks.clone(), LIST_LEN) {
                let table = table.first(list.len());
                self.decoder.decode(list.start, table)?;
                let stream = self.decoder.stream_rows(&self.nest, list.clone(), &mut stream)?;
                let indices = self.decoder.lookahead(list.end);
                let next = self.next_lane(pass.planes.start, list.start).map_or(indices, |lane| [lane, indices[0]]);
                // SAFETY: the decoder checked each index against its axis, and the pass is the nest's.
                unsafe { self.nest.run(self.route, &pass, Picks { table, stream, next }) };
            }
        }
        Ok(())
    }

    /// Where a single index picks densely from one short lane of the table after another, reading a lane at random
    /// would wait for each cache line in turn. This is the next lane, as far into it as pick `first` is into its own.
    #[inline]
    fn next_lane(&self, plane: usize, first: usize) -> Option<Lookahead> {
        let table = self.route.table();
        let walked = &self.decoder.walked;
        let picks = walked.last();
        let bytes_per_row = self.decoder.lane_len()?.saturating_mul(table.size()).div_ceil(picks.len);
        let is_dense = picks.stride() == 0 && bytes_per_row <= Lookahead::MOST_PER_ROW;
        if !is_dense || self.nest.spread > CACHE_BLOCK {
            return None;
        }
        let plane_stride = self.nest.planes.last().strides[0];
        let lane = match first + PICKS_AHEAD.next_multiple_of(picks.len) {
            next if next < walked.len() => walked.offsets_of(next)[0],
            _ if plane_stride != 0 => plane_stride,
            _ => return None,
        };
        let start = table.address(self.nest.planes.offsets_of(plane)[0].wrapping_add(lane));
        Some(Lookahead {
            start: Shared::new(start.wrapping_add(first % picks.len * bytes_per_row)),
            bytes_per_row,
            bytes_per_plane: plane_stride.wrapping_mul(table.size() as isize),
        })
    }
}
