//! The one rule for prefetching: while some picks are moved, ask for what later ones need.

use super::rows::Planes;
use crate::machine::{CACHE_LINE, CORE_CACHES, SHARED_CACHE, tuned};
use crate::simd::{STREAM_AHEAD, prefetch};
use crate::strided::Address;

/// Short rows that are moved between two looks ahead.
pub(super) const GROUP: usize = 8;
/// Cache lines to have on their way: enough to hide a trip to memory.
const LINES_AHEAD: usize = 64;
/// Bytes into a row after which the processor's own prefetcher has taken over.
const ROW_AHEAD: usize = 16 * CACHE_LINE;

/// Whether to prefetch rows that are picked at random from a table. The processor keeps many short rows on their way by
/// itself, unless they come from memory.
#[inline(always)]
pub(crate) fn are_far(table_bytes: usize, row_bytes: usize) -> bool {
    table_bytes > tuned(CORE_CACHES) && (row_bytes > CACHE_LINE || table_bytes > tuned(SHARED_CACHE / 2))
}

/// Memory that goes by beside the picks: so many bytes for each, from an offset to the start of their plane.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stream {
    pub offset: isize,
    pub step: isize,
}

#[derive(Clone, Copy)]
pub(crate) enum Ahead {
    /// Everything is at hand.
    Nothing,
    /// The row of the table that is so many picks on.
    Rows(usize),
    /// The positions and the dense array, which are too long for the cache, and two more streams.
    Streams([Stream; 2]),
}

impl Ahead {
    /// For `count` picks in each of some planes of `len` rows.
    #[inline(always)]
    pub fn of(table: Planes, planes: usize, len: usize, row_bytes: usize, count: usize) -> Self {
        let plane_bytes = len.wrapping_mul(table.row_pitch.unsigned_abs());
        if plane_bytes.wrapping_add(count.wrapping_mul(row_bytes + size_of::<u64>())).wrapping_mul(planes)
            <= tuned(CORE_CACHES)
        {
            return Self::Nothing;
        }
        Self::of_large(table.plane_pitch, planes, plane_bytes, row_bytes, count)
    }

    fn of_large(plane_pitch: isize, planes: usize, plane_bytes: usize, row_bytes: usize, count: usize) -> Self {
        let has_cold_planes = planes > 1 && plane_bytes.wrapping_mul(planes) > tuned(CORE_CACHES);
        let is_sparse = plane_bytes / CACHE_LINE > count;
        if are_far(plane_bytes, row_bytes) || (has_cold_planes && (row_bytes > CACHE_LINE || is_sparse)) {
            let lines = row_bytes.clamp(CACHE_LINE, ROW_AHEAD) / CACHE_LINE;
            return Self::Rows((LINES_AHEAD / lines).min(count / 4).max(1));
        }
        // The processor follows short planes as one stream, and they leave no time to look ahead.
        if count < 4 * GROUP && plane_bytes < 4 * CACHE_LINE {
            return Self::Nothing;
        }
        if !has_cold_planes {
            return Self::Streams(Default::default());
        }
        // Most of a later plane will be picked, so all of it is asked for, in two halves.
        let offset = plane_pitch.wrapping_mul(STREAM_AHEAD.div_ceil(plane_bytes) as isize);
        let step = (plane_bytes / 2).div_ceil(count.max(1)) as isize;
        Self::Streams([0, plane_bytes as isize / 2].map(|half| Stream { offset: offset.wrapping_add(half), step }))
    }

    /// Prefetches for the picks some way after one of the groups of a plane, whose dense row is given.
    #[inline(always)]
    pub(super) fn before_group(
        &self,
        groups: &[[u64; GROUP]],
        number: usize,
        table: Address,
        row_bytes: usize,
        dense: Address,
    ) {
        prefetch(groups.as_ptr().wrapping_add(number).wrapping_byte_add(STREAM_AHEAD));
        for line in 0..(GROUP * row_bytes).div_ceil(CACHE_LINE) {
            prefetch(dense.step(STREAM_AHEAD + line * CACHE_LINE, 1).get::<u8>());
        }
        match self {
            Self::Nothing => {}
            Self::Rows(distance) => {
                for &later in groups.get(number + distance.div_ceil(GROUP)).into_iter().flatten() {
                    prefetch_row(table.step(later as usize, row_bytes as isize), row_bytes);
                }
            }
            Self::Streams(streams) => {
                streams.iter().for_each(|stream| {
                    prefetch(table.step(1, stream.offset).step(number * GROUP, stream.step).get::<u8>())
                });
            }
        }
    }
}

#[inline(always)]
pub(super) fn prefetch_row(row: Address, bytes: usize) {
    prefetch(row.get::<u8>());
    if bytes > 16 {
        let last = bytes.min(ROW_AHEAD) - 1;
        (1..last.div_ceil(CACHE_LINE)).for_each(|line| prefetch(row.step(line, CACHE_LINE as isize).get::<u8>()));
        prefetch(row.step(last, 1).get::<u8>());
    }
}
