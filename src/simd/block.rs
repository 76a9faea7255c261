//! The unit of work that kernels hand to element loops: pairs of offsets, with no element type.

use super::prefetch::Prefetch;
use crate::strided::{Dim, Patch};
use crate::tuning::{CACHE_LINE, FAR_TABLE, PAIRED_PLANES, PAIRED_ROWS};

/// One loop of a block: its length, and how far each side moves in a turn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Step {
    pub len: usize,
    pub dst: isize,
    pub src: isize,
}

impl Step {
    pub const ONCE: Self = Self { len: 1, dst: 0, src: 0 };

    #[inline]
    fn reversed(self) -> Self {
        Self { len: self.len, dst: self.src, src: self.dst }
    }
}

impl From<Dim<2>> for Step {
    #[inline]
    fn from(Dim { len, strides: [dst, src] }: Dim<2>) -> Self {
        Self { len, dst, src }
    }
}

/// The offset of each row within its plane, for a side whose rows are not evenly spaced.
pub(crate) type RowOffsets<'a> = Option<&'a [isize]>;

/// Three nested loops over a destination and a source. On each side, the offset of a pair is
///
/// ```text
/// start + plane * planes.step + (listed[row] or row * rows.step) + col * cols.step
/// ```
///
/// The slots of one row are all different, but listed rows may come back to the same slots.
/// Planes share no slot unless `planes.dst` is 0, so routines may go through several at once.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub dst: isize,
    pub src: isize,
    pub planes: Step,
    pub rows: Step,
    pub cols: Step,
    pub dst_rows: RowOffsets<'a>,
    pub src_rows: RowOffsets<'a>,
    pub prefetch: Prefetch,
}

/// A block that reads neighbouring rows, and writes each of them several times in a row, with no gaps on either side.
#[derive(Clone, Copy)]
pub(super) struct Repeats {
    /// The elements of a row.
    pub width: usize,
    pub times: usize,
    pub rows: usize,
    /// The loop around all that.
    pub outer: Step,
}

impl Block<'_> {
    /// Evenly spaced rows, as one row where that is the same.
    #[inline]
    pub fn strided([dst, src]: [isize; 2], mut rows: Step, mut cols: Step) -> Self {
        let past_the_end = |step: isize| step.wrapping_mul(cols.len as isize);
        if cols.len == 1 {
            cols = rows;
            rows = Step::ONCE;
        } else if rows.dst == past_the_end(cols.dst) && rows.src == past_the_end(cols.src) {
            cols.len *= rows.len;
            rows = Step::ONCE;
        }
        Self { dst, src, planes: Step::ONCE, rows, cols, dst_rows: None, src_rows: None, prefetch: Prefetch::NONE }
    }

    /// From a patch of the source to as many destination slots, which lie side by side from `dst`.
    #[inline]
    pub fn packing(patch: Patch, dst: isize) -> Self {
        let rows = Step { len: patch.rows.len, dst: patch.cols.len as isize, src: patch.rows.stride() };
        let cols = Step { len: patch.cols.len, dst: 1, src: patch.cols.stride() };
        Self::strided([dst, patch.origin[0]], rows, cols)
    }

    /// Whether several planes with slots of their own share a list, the rows of the other side are neighbours, and the
    /// loop can fetch what is needed.
    #[inline]
    pub(super) fn suits_two_planes(&self) -> bool {
        let has_one_list = matches!(
            (self.dst_rows, self.src_rows, self.rows),
            (Some(_), None, Step { src: 1, .. }) | (None, Some(_), Step { dst: 1, .. })
        );
        let [lane, _] = self.prefetch.next;
        let is_far = lane.bytes_per_plane.unsigned_abs().saturating_mul(self.planes.len) > FAR_TABLE;
        // A turn of the loop fetches only one cache line for each plane.
        let falls_behind = self.prefetch.listed_rows || (is_far && lane.bytes_per_row > CACHE_LINE / PAIRED_ROWS);
        self.planes.len >= PAIRED_PLANES && self.planes.dst != 0 && has_one_list && !falls_behind
    }

    /// The same pairs, flowing the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        Self {
            dst: self.src,
            src: self.dst,
            planes: self.planes.reversed(),
            rows: self.rows.reversed(),
            cols: self.cols.reversed(),
            dst_rows: self.src_rows,
            src_rows: self.dst_rows,
            prefetch: self.prefetch,
        }
    }

    #[inline(always)]
    pub fn is_listed(&self) -> bool {
        self.dst_rows.is_some() || self.src_rows.is_some()
    }

    /// Whether the slots are neighbours, in the order of the loops.
    #[inline]
    pub(super) fn has_no_gaps_in_dst(&self) -> bool {
        let steps_by = |step: Step, slots: usize| step.len == 1 || usize::try_from(step.dst) == Ok(slots);
        let Self { planes, rows, cols, dst_rows, .. } = *self;
        dst_rows.is_none() && steps_by(cols, 1) && steps_by(rows, cols.len) && steps_by(planes, rows.len * cols.len)
    }

    /// `None` unless it is of that kind.
    #[inline]
    pub(super) fn repeats(&self) -> Option<Repeats> {
        let (outer, rows, turns, width) = match self.cols {
            Step { dst: 1, src: 0, .. } => (self.planes, self.rows, self.cols, 1),
            Step { dst: 1, src: 1, len } => (Step::ONCE, self.planes, self.rows, len),
            _ => return None,
        };
        let step = isize::try_from(width).ok()?;
        let is_repeated = turns.len > 1 && turns.src == 0 && turns.dst == step;
        let has_no_gaps = rows.src == step && rows.dst == step.checked_mul(turns.len.try_into().ok()?)?;
        (is_repeated && has_no_gaps && !self.is_listed()).then_some(Repeats {
            width,
            times: turns.len,
            rows: rows.len,
            outer,
        })
    }

    /// The least and the greatest offset in the destination, unless the block is empty.
    pub fn dst_extremes(&self) -> Option<[isize; 2]> {
        let even = |step: Step| Some([0, step.dst * step.len.checked_sub(1)? as isize]);
        let rows = match self.dst_rows.map(|listed| listed[..self.rows.len].iter().copied()) {
            Some(listed) => [listed.clone().min()?, listed.max()?],
            None => even(self.rows)?,
        };
        let loops = [even(self.planes)?, rows, even(self.cols)?];
        let least: isize = loops.iter().map(|&[a, b]| a.min(b)).sum();
        let greatest: isize = loops.iter().map(|&[a, b]| a.max(b)).sum();
        Some([self.dst + least, self.dst + greatest])
    }
}
