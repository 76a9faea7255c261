//! Serves many planes that have a few picks each, where starting on each plane would be most of the work.

use super::nest::{LoopNest, Pass, Picks, Route, StreamRows};
use crate::simd::{Block, Lookahead, Prefetch, offsets};
use crate::strided::{Dim, Shared};
use crate::tuning::{ACROSS_BYTES, CACHE_LINE, FAR_STREAM, FOLDED_LEN, NARROW_PLANE};

impl LoopNest {
    /// The planes after those at `origin`, if they are far and so many picks need most of their cache lines.
    fn next_group(&self, route: &Route<'_>, origin: isize, stride: isize, picks: usize) -> Lookahead {
        let bytes_per_plane = stride.wrapping_mul(self.size as isize);
        let bytes_per_row = bytes_per_plane.unsigned_abs().div_ceil(picks);
        let is_far = self.planes.len().saturating_mul(self.spread) > FAR_STREAM;
        if !is_far || stride < 0 || self.spread < 2 * CACHE_LINE || bytes_per_row > Lookahead::MOST_PER_ROW {
            return Lookahead::NONE;
        }
        Lookahead {
            start: Shared::new(route.table().address(origin.wrapping_add(stride))),
            bytes_per_row,
            bytes_per_plane,
        }
    }

    /// The lists of several planes become one, so a plane costs nothing.
    ///
    /// # Safety
    /// The conditions of [`Self::run`], and a row has one axis.
    #[inline(never)]
    pub(super) unsafe fn run_folded(&self, route: &Route<'_>, pass: &Pass, picks: Picks<'_>) {
        let plane = self.planes.last();
        let len = picks.table.len();
        if len == 1 {
            // The planes themselves are evenly spaced rows.
            let shift = [picks.table[0], self.stream_offset(picks.stream, 0)];
            return self.planes.runs(pass.planes.clone(), |[table, stream], planes| {
                let origin = self.cols.advance([table + shift[0], stream + shift[1]], pass.cols.start);
                // SAFETY: it is the one pick in each of these planes.
                unsafe { route.run(Block::strided(origin, planes.into(), self.cols.with_len(pass.cols.len()).into())) };
            });
        }
        let [in_table, in_stream] = [0, 1].map(|array| plane.pace(array).saturating_mul(self.size));
        if self.cols.len == 1 && in_table <= NARROW_PLANE && in_stream <= CACHE_LINE {
            // SAFETY: rows are single elements, and the other conditions are the same.
            return unsafe { self.run_across(route, pass, picks, ACROSS_BYTES / in_table.max(in_stream).max(1)) };
        }
        let together = (FOLDED_LEN / len).min(plane.len);
        let mut table = [0; FOLDED_LEN];
        table[..len].copy_from_slice(picks.table);
        offsets::repeat(&mut table[..together * len], len, plane.strides[0]);
        let mut listed = [0; FOLDED_LEN];
        let stream = match picks.stream {
            even @ StreamRows::From(_) if [plane.strides[1]] == self.picks.last().advance([0], len) => even,
            rows => {
                listed[..len].iter_mut().enumerate().for_each(|(k, offset)| *offset = self.stream_offset(rows, k));
                offsets::repeat(&mut listed[..together * len], len, plane.strides[1]);
                StreamRows::Listed(&listed)
            }
        };
        self.planes.runs(pass.planes.clone(), |origin, planes| {
            for (origin, groups, planes) in in_groups(origin, planes, together) {
                let mut block =
                    self.block(origin, groups, Picks::new(&table[..planes * len], stream), pass.cols.clone());
                block.prefetch.listed_rows = false;
                block.prefetch.next[0] = self.next_group(route, origin[0], groups.strides[0], together * len);
                // SAFETY: the folded list is the picks of `planes` neighbouring planes, and the groups tile the run.
                unsafe { route.run(block) };
            }
        });
    }

    /// For planes of a few elements. Each pick goes across a group of them, so no list is read for each element, and
    /// no update waits for the last.
    ///
    /// # Safety
    /// The conditions of [`Self::run`], and a row is one element.
    unsafe fn run_across(&self, route: &Route<'_>, pass: &Pass, picks: Picks<'_>, together: usize) {
        self.planes.runs(pass.planes.clone(), |origin, planes| {
            for (origin, groups, len) in in_groups(origin, planes, together) {
                let cols = planes.with_len(len).into();
                // SAFETY: a group of planes has become the row of each pick, and the groups tile the run.
                unsafe {
                    route.run(Block { cols, prefetch: Prefetch::NONE, ..self.block(origin, groups, picks, 0..1) })
                };
            }
        });
    }
}

/// Cuts the planes from `origin` into whole groups, and one for the rest. Each kind that occurs comes with its start,
/// its groups, and the planes in one.
fn in_groups(origin: [isize; 2], planes: Dim<2>, together: usize) -> impl Iterator<Item = ([isize; 2], Dim<2>, usize)> {
    let groups = Dim { len: planes.len / together, strides: planes.advance([0; 2], together) };
    let rest = (groups.advance(origin, groups.len), Dim::ONE, planes.len % together);
    [(origin, groups, together), rest].into_iter().filter(|&(_, groups, len)| groups.len > 0 && len > 0)
}
