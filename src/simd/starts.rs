//! Finds where each plane and row of a block starts, and fetches the rows that come later. It touches no element.

use super::prefetch::{prefetch, prefetch_far};
use super::{Block, RowOffsets, keep_turns_apart};
use crate::strided::chunks;
use crate::tuning::{
    CACHE_LINE, FETCHED_PICK, LINES_AHEAD, LINES_PER_ROW, PAIRED_ROWS, PARTNER_BYTES, SHORT_ROWS_AHEAD, STREAM_AHEAD,
    UNROLLED_ROWS,
};

/// A block laid over two addresses.
///
/// Unsafe code may rely on this: its loops give just the starts that the block has, each once, and in order.
/// [`Self::in_two_planes`] keeps that order within each plane, and may give a start as its own partner.
pub(super) struct Starts<'a, D, S> {
    /// Where the offsets count from. Behind a reference, so that the whole is passed in two registers: a copy through
    /// memory would wait for all the stores of the block before.
    pub arrays: &'a (*mut D, *const S),
    pub block: &'a Block<'a>,
}

/// Which sides of a block get loops of their own for listed rows. Each costs build time and code size.
#[derive(Clone, Copy)]
pub(super) enum Unroll {
    /// Every combination, for moves.
    AnySide,
    /// Those with a listed destination, which is what reductions meet.
    ListedSlots,
}

impl<D, S> Starts<'_, D, S> {
    /// Calls `visit` with the first pair of each plane.
    #[inline(always)]
    pub fn planes(self, mut visit: impl FnMut(*mut D, *const S)) {
        let planes = self.block.planes;
        let mut dst = self.arrays.0.wrapping_offset(self.block.dst);
        let mut src = self.arrays.1.wrapping_offset(self.block.src);
        for _ in 0..planes.len {
            visit(dst, src);
            dst = dst.wrapping_offset(planes.dst);
            src = src.wrapping_offset(planes.src);
        }
    }

    /// Calls `visit` with the first pair of each row, in order.
    #[inline(always)]
    pub fn rows(self, mut visit: impl FnMut(*mut D, *const S)) {
        let Block { rows, cols, dst_rows, src_rows, prefetch: hints, .. } = *self.block;
        let is_dense = cols.dst.unsigned_abs() <= 1 && cols.src.unsigned_abs() <= 1;
        let is_scattered = hints.scattered_rows && !is_dense;
        let (last_byte, ahead) = match () {
            _ if is_dense => prefetch_reach::<D>(cols.len),
            _ if is_scattered => (0, (2 * LINES_AHEAD).div_ceil(cols.len.max(1))),
            _ => prefetch_reach::<D>(1),
        };
        let fetching = if hints.listed_rows { rows.len.saturating_sub(ahead) } else { 0 };
        self.planes(
            #[inline(always)]
            |dst, src| {
                let mut slots = RowCursor::new(dst, rows.dst, dst_rows, rows.len);
                let mut values = RowCursor::new(src, rows.src, src_rows, rows.len);
                for row in 0..rows.len {
                    if row < fetching && is_scattered {
                        slots.peek(row + ahead, 1, |start| prefetch_spaced(start, cols.dst, cols.len));
                        values.peek(row + ahead, 1, |start| prefetch_spaced(start, cols.src, cols.len));
                    } else if row < fetching {
                        slots.peek(row + ahead, 1, |start| hints.row(start, last_byte));
                        values.peek(row + ahead, 1, |start| hints.row(start, last_byte));
                    }
                    // SAFETY: `row` is below the length that both cursors were made for.
                    unsafe { visit(slots.next(row).cast_mut(), values.next(row)) };
                    keep_turns_apart();
                }
            },
        );
    }

    /// [`Self::rows`] with a loop of its own for each way of finding the rows.
    #[inline(always)]
    pub fn short_rows(self, unroll: Unroll, len: usize, visit: impl FnMut(*mut D, *const S)) {
        match (self.block.dst_rows, self.block.src_rows, unroll) {
            (Some(slots), None, _) => self.unrolled(Some(slots), None, len, visit),
            (Some(slots), Some(values), _) => self.unrolled(Some(slots), Some(values), len, visit),
            (None, Some(values), Unroll::AnySide) => self.unrolled(None, Some(values), len, visit),
            (None, None, Unroll::AnySide) => self.unrolled(None, None, len, visit),
            (None, _, Unroll::ListedSlots) => self.rows(visit),
        }
    }

    /// Calls `visit` with a row of two planes at a time, which share each offset and never wait for one another.
    /// Panics unless the slots are listed if `LISTS_SLOTS`, or else the values, and the other rows are neighbours.
    #[inline(always)]
    pub fn in_two_planes<const LISTS_SLOTS: bool>(self, visit: impl Fn([*mut D; 2], [*const S; 2])) {
        let Block { dst, src, planes, rows, dst_rows, src_rows, prefetch: hints, .. } = *self.block;
        let listed = match (dst_rows, src_rows) {
            (Some(slots), None) if LISTS_SLOTS && rows.src == 1 => &slots[..rows.len],
            (None, Some(values)) if !LISTS_SLOTS && rows.dst == 1 => &values[..rows.len],
            _ => unreachable!("callers look at the rows"),
        };
        let pitch = planes.dst.unsigned_abs().max(planes.src.unsigned_abs()).saturating_mul(size_of::<D>());
        let [lane, _] = hints.next;
        let fetches = lane.bytes_per_plane != 0 && lane.bytes_per_row > FETCHED_PICK;
        for pair in partners(planes.len, PARTNER_BYTES / pitch.max(1)) {
            let slots = pair.map(|plane| self.arrays.0.wrapping_offset(dst + plane * planes.dst));
            let values = pair.map(|plane| self.arrays.1.wrapping_offset(src + plane * planes.src));
            let ahead =
                pair.map(|plane| lane.start.get::<u8>().wrapping_offset(plane.wrapping_mul(lane.bytes_per_plane)));
            let ahead = fetches.then_some((ahead, lane.bytes_per_row));
            rows_of_two_planes::<D, S, LISTS_SLOTS>(slots, values, listed, ahead, &visit);
        }
    }

    /// The lists are the block's own, passed anew so that the compiler sees which are there.
    #[inline(always)]
    fn unrolled(
        self,
        dst_rows: RowOffsets<'_>,
        src_rows: RowOffsets<'_>,
        len: usize,
        mut visit: impl FnMut(*mut D, *const S),
    ) {
        let Block { rows, prefetch: hints, .. } = *self.block;
        let whole = rows.len / UNROLLED_ROWS * UNROLLED_ROWS;
        let is_listed = dst_rows.is_some() || src_rows.is_some();
        let looks_ahead = is_listed && hints.next.iter().any(|next| next.bytes_per_row != 0);
        let mut plane_ahead = hints.next.map(|next| next.start.get::<u8>());
        self.planes(
            #[inline(always)]
            |dst, src| {
                let mut slots = RowCursor::new(dst, rows.dst, dst_rows, rows.len);
                let mut values = RowCursor::new(src, rows.src, src_rows, rows.len);
                if is_listed && hints.listed_rows {
                    slots.peek(0, SHORT_ROWS_AHEAD.min(rows.len), |start| prefetch_short(start, len));
                    values.peek(0, SHORT_ROWS_AHEAD.min(rows.len), |start| prefetch_short(start, len));
                }
                let mut ahead = plane_ahead;
                let mut row = 0;
                while row < whole {
                    if is_listed && hints.listed_rows {
                        slots.peek(row + SHORT_ROWS_AHEAD, UNROLLED_ROWS, |start| prefetch_short(start, len));
                        values.peek(row + SHORT_ROWS_AHEAD, UNROLLED_ROWS, |start| prefetch_short(start, len));
                    }
                    if is_listed && hints.even_rows {
                        slots.prefetch_even(UNROLLED_ROWS * len);
                        values.prefetch_even(UNROLLED_ROWS * len);
                    }
                    if looks_ahead {
                        // Asking for an address that is not mapped would walk the page tables each time.
                        for (address, next) in
                            ahead.iter_mut().zip(&hints.next).filter(|(_, next)| next.bytes_per_row != 0)
                        {
                            prefetch_far(*address);
                            if next.bytes_per_row > CACHE_LINE / UNROLLED_ROWS {
                                prefetch_far(address.wrapping_add(CACHE_LINE));
                                prefetch_far(address.wrapping_add(UNROLLED_ROWS * next.bytes_per_row - CACHE_LINE));
                            }
                            *address = address.wrapping_add(UNROLLED_ROWS * next.bytes_per_row);
                        }
                    }
                    // All the offsets are read first, since the compiler cannot move a read past a write.
                    let mut starts = [(dst.cast_const(), src); UNROLLED_ROWS];
                    for (k, start) in starts.iter_mut().enumerate() {
                        // SAFETY: `row + k` is below `whole`, so below the length that both cursors were made for.
                        *start = unsafe { (slots.next(row + k), values.next(row + k)) };
                    }
                    for (slots, values) in starts {
                        visit(slots.cast_mut(), values);
                    }
                    row += UNROLLED_ROWS;
                    keep_turns_apart();
                }
                for row in whole..rows.len {
                    // SAFETY: `row` is below the length that both cursors were made for.
                    unsafe { visit(slots.next(row).cast_mut(), values.next(row)) };
                    keep_turns_apart();
                }
                for (address, next) in plane_ahead.iter_mut().zip(&hints.next) {
                    *address = address.wrapping_offset(next.bytes_per_plane);
                }
            },
        );
    }
}

/// Pairs up so many planes. An odd one out is its own partner. They are neighbours or up to `farthest` apart, so that
/// each carries on a stream of its own for a while.
#[inline(always)]
fn partners(planes: usize, farthest: usize) -> impl Iterator<Item = [isize; 2]> {
    chunks(0..planes, 2 * farthest.max(1)).flat_map(|batch| {
        let half = batch.len().div_ceil(2);
        let partner = move |plane: usize| if plane + half < batch.end { plane + half } else { plane };
        (batch.start..batch.start + half).map(move |plane| [plane as isize, partner(plane) as isize])
    })
}

/// `ahead` is what to fetch for each plane, and how many bytes of it for each row.
/// Out of line, so that its loops have all the registers.
#[inline(never)]
fn rows_of_two_planes<D, S, const LISTS_SLOTS: bool>(
    slots: [*mut D; 2],
    values: [*const S; 2],
    listed: &[isize],
    ahead: Option<([*mut u8; 2], usize)>,
    visit: impl Fn([*mut D; 2], [*const S; 2]),
) {
    let step = |row: usize, offset: isize| {
        let [slot, value] = if LISTS_SLOTS { [offset, row as isize] } else { [row as isize, offset] };
        visit(slots.map(|plane| plane.wrapping_offset(slot)), values.map(|plane| plane.wrapping_offset(value)));
        keep_turns_apart();
    };
    let (turns, rest) = listed.as_chunks::<PAIRED_ROWS>();
    for (turn, &offsets) in turns.iter().enumerate() {
        if let Some((lanes, bytes_per_row)) = ahead {
            lanes.iter().for_each(|lane| prefetch_far(lane.wrapping_add(turn * PAIRED_ROWS * bytes_per_row)));
        }
        (0..PAIRED_ROWS).for_each(|k| step(turn * PAIRED_ROWS + k, offsets[k]));
    }
    rest.iter().enumerate().for_each(|(k, &offset)| step(turns.len() * PAIRED_ROWS + k, offset));
}

/// The last byte to prefetch of a row of `len` neighbours, and how many rows ahead to do so.
#[inline(always)]
pub(super) fn prefetch_reach<T>(len: usize) -> (usize, usize) {
    let last_byte = len.saturating_sub(1).saturating_mul(size_of::<T>()).min(LINES_PER_ROW * CACHE_LINE);
    (last_byte, LINES_AHEAD >> (last_byte / CACHE_LINE + 1).ilog2())
}

/// Asks for `len` elements that are `step` apart, unless they are neighbours.
#[inline(always)]
fn prefetch_spaced<T>(mut element: *const T, step: isize, len: usize) {
    for _ in 0..if step == 1 { 1 } else { len } {
        prefetch_far(element);
        element = element.wrapping_offset(step);
        keep_turns_apart();
    }
}

/// A short row lies on three cache lines at most.
#[inline(always)]
fn prefetch_short<T>(row: *const T, len: usize) {
    prefetch_far(row);
    if len * size_of::<T>() > CACHE_LINE {
        prefetch_far(row.wrapping_byte_add(CACHE_LINE));
    }
    if len > 1 {
        prefetch_far(row.wrapping_add(len - 1));
    }
}

/// Finds the rows of one side of a plane, one after another.
pub(super) struct RowCursor<'a, T> {
    /// The plane if rows are listed, and otherwise the next row.
    at: *const T,
    step: isize,
    listed: RowOffsets<'a>,
}

impl<'a, T> RowCursor<'a, T> {
    #[inline(always)]
    pub fn new(plane: *const T, step: isize, listed: RowOffsets<'a>, rows: usize) -> Self {
        Self { at: plane, step, listed: listed.map(|listed| &listed[..rows]) }
    }

    /// The start of `row`, which must be the one after the last that was asked for.
    ///
    /// # Safety
    /// `row` is below the number of rows that the cursor was made for.
    #[inline(always)]
    pub unsafe fn next(&mut self, row: usize) -> *const T {
        let at = self.at;
        match self.listed {
            // SAFETY: `new` cut the list to that number of rows.
            Some(listed) => at.wrapping_offset(unsafe { *listed.get_unchecked(row) }),
            None => {
                self.at = at.wrapping_offset(self.step);
                at
            }
        }
    }

    /// Asks for so many elements, some way after the next row, unless rows are listed.
    #[inline(always)]
    fn prefetch_even(&self, len: usize) {
        if self.listed.is_none() {
            for line in 0..(len * size_of::<T>()).div_ceil(CACHE_LINE) {
                prefetch(self.at.wrapping_byte_add(STREAM_AHEAD + line * CACHE_LINE));
            }
        }
    }

    /// Shows `visit` the starts of `count` rows from `first` on, if they are all listed.
    #[inline(always)]
    pub fn peek(&self, first: usize, count: usize, visit: impl Fn(*const T)) {
        if let Some(offsets) = self.listed.and_then(|listed| listed.get(first..first + count)) {
            for &offset in offsets {
                visit(self.at.wrapping_offset(offset));
            }
        }
    }
}

#[test]
fn every_plane_is_in_one_pair() {
    use itertools::Itertools;

    for (planes, farthest) in itertools::iproduct!(0..20, 0..12) {
        let mut met: alloc::vec::Vec<_> =
            partners(planes, farthest).flat_map(|pair| pair.into_iter().dedup()).collect();
        met.sort_unstable();
        assert!(met.into_iter().eq(0..planes as isize), "{planes} planes, up to {farthest} apart");
    }
}
