//! Loops that read the indices where they lie, and check each as they use it. Where a row is a few elements, making a
//! list of offsets first would be half of the work.

use core::marker::PhantomData;

use super::keep_turns_apart;
use crate::strided::Dim;

/// The longest row that has such loops.
pub(crate) const LONGEST_ROW: usize = 4;

/// The bits of some indices. A negative one reads as a vast one.
#[derive(Clone, Copy)]
pub(crate) enum Indices<'a> {
    Wide(&'a [u64]),
    Narrow(&'a [u32]),
    /// Each pick also has the number of the stream's row that it reads, of so many.
    Reading {
        cells: &'a [u32],
        sources: &'a [u32],
        stream_rows: usize,
    },
}

impl Indices<'_> {
    #[inline]
    pub fn narrowed(self, picks: core::ops::Range<usize>) -> Self {
        match self {
            Self::Wide(cells) => Self::Wide(&cells[picks]),
            Self::Narrow(cells) => Self::Narrow(&cells[picks]),
            Self::Reading { cells, sources, stream_rows } => {
                Self::Reading { cells: &cells[picks.clone()], sources: &sources[picks], stream_rows }
            }
        }
    }
}

/// Evenly spaced *lanes* of a table, each with as many picks of its own. The rows of a pick start at
///
/// ```text
/// table  + lane * lanes.stride + index * row
/// stream + (pick or its source) * stream_step
/// ```
#[derive(Clone, Copy)]
pub(crate) struct IndexedBlock<'a> {
    pub table: isize,
    pub lanes: Dim,
    /// The rows of a lane.
    pub cells: usize,
    /// The elements of a row, which are neighbours on both sides.
    pub row: usize,
    pub stream: isize,
    pub stream_step: isize,
    /// For each lane.
    pub picks: usize,
    pub indices: Indices<'a>,
    /// Otherwise the table is the source.
    pub writes_table: bool,
}

impl IndexedBlock<'_> {
    /// The least and the greatest offset that it could reach in the table, unless there is none.
    pub fn table_extremes(&self) -> Option<[isize; 2]> {
        extremes(self.table, self.lanes, self.cells * self.row)
    }

    /// The same in the stream.
    pub fn stream_extremes(&self) -> Option<[isize; 2]> {
        let rows = match self.indices {
            Indices::Reading { stream_rows, .. } => stream_rows,
            _ => self.lanes.len * self.picks,
        };
        extremes(self.stream, Dim::new(rows, self.stream_step), self.row)
    }
}

fn extremes(origin: isize, rows: Dim, width: usize) -> Option<[isize; 2]> {
    let [last] = rows.advance([origin], rows.len.checked_sub(1)?);
    Some([origin.min(last), origin.max(last) + width.checked_sub(1)? as isize])
}

/// An indexed block laid over typed memory.
///
/// Its invariant: with any index below `cells` and any source below `stream_rows`, the offsets of a pick are elements
/// of the arrays. Those that the block's own indices reach are slots that nothing else uses for `'a`, and values that
/// nothing writes for `'a`.
pub(crate) struct IndexedPairs<'a, D, S> {
    dst: *mut D,
    src: *const S,
    block: &'a IndexedBlock<'a>,
    borrow: PhantomData<(&'a mut D, &'a S)>,
}

impl<'a, D, S> IndexedPairs<'a, D, S> {
    /// # Safety
    /// - With any index and source that are in range, the offsets of a pick are a `D` from `dst` and an `S` from `src`.
    /// - Nothing else uses the slots that the block's own indices reach for `'a`, and nothing writes the values.
    /// - Both may be used on this thread.
    #[inline(always)]
    pub(super) unsafe fn new(dst: *mut D, src: *const S, block: &'a IndexedBlock<'a>) -> Self {
        Self { dst, src, block, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn block(&self) -> &'a IndexedBlock<'a> {
        self.block
    }

    /// Calls `visit` with the rows of each pick in order, up to the first that is out of range, and counts them.
    /// Panics unless rows have `N` elements, and the table is written just if `WRITES_TABLE`.
    #[inline(always)]
    pub(super) fn for_each<const N: usize, const WRITES_TABLE: bool>(
        self,
        visit: impl FnMut(&mut [D; N], &[S; N]),
    ) -> usize {
        assert!(self.block.row == N && self.block.writes_table == WRITES_TABLE);
        // SAFETY: each arm gives a pick its own position in the stream, or a source that is in range.
        unsafe {
            match self.block.indices {
                Indices::Wide(cells) => self.walk::<_, N, WRITES_TABLE>(cells, Some, visit),
                Indices::Narrow(cells) => self.walk::<_, N, WRITES_TABLE>(cells, Some, visit),
                Indices::Reading { .. } if !WRITES_TABLE => 0,
                Indices::Reading { cells, sources, stream_rows } => {
                    assert_eq!(sources.len(), cells.len());
                    // `walk` asks only for picks that `cells` has.
                    let source = |pick| Some(*sources.get_unchecked(pick) as usize).filter(|&row| row < stream_rows);
                    self.walk::<_, N, WRITES_TABLE>(cells, source, visit)
                }
            }
        }
    }

    /// `stream_row` is called only with positions of `indices`.
    ///
    /// # Safety
    /// - The indices are the block's, its rows have `N` elements, and `WRITES_TABLE` is as it says.
    /// - `stream_row` gives the block's row of the stream for a pick, or `None` if that is out of range.
    #[inline(always)]
    unsafe fn walk<I: Copy + Into<u64>, const N: usize, const WRITES_TABLE: bool>(
        self,
        indices: &[I],
        stream_row: impl Fn(usize) -> Option<usize>,
        mut visit: impl FnMut(&mut [D; N], &[S; N]),
    ) -> usize {
        const UNROLLED: usize = 4;
        let IndexedBlock { table, lanes, cells, stream, stream_step, picks, .. } = *self.block;
        assert_eq!(Some(indices.len()), lanes.len.checked_mul(picks));
        let [dst, src] = if WRITES_TABLE { [table, stream] } else { [stream, table] };
        let mut dst = self.dst.wrapping_offset(dst);
        let mut src = self.src.wrapping_offset(src);
        let mut pick = 0;
        for lane in indices.chunks_exact(picks) {
            let mut step = |index: I| {
                let cell = Some(index.into()).filter(|&cell| cell < cells as u64)? as isize * N as isize;
                let row = stream_row(pick)? as isize * stream_step;
                let [slots, values] = if WRITES_TABLE { [cell, row] } else { [row, cell] };
                // SAFETY: both were just checked, so they are rows of this pick. The references end with the call.
                unsafe { visit(&mut *dst.offset(slots).cast(), &*src.offset(values).cast()) };
                pick += 1;
                Some(())
            };
            let (groups, rest) = lane.as_chunks::<UNROLLED>();
            for &[a, b, c, d] in groups {
                if step(a).is_none() || step(b).is_none() || step(c).is_none() || step(d).is_none() {
                    return pick;
                }
                keep_turns_apart();
            }
            for &index in rest {
                if step(index).is_none() {
                    return pick;
                }
                keep_turns_apart();
            }
            if WRITES_TABLE {
                dst = dst.wrapping_offset(lanes.stride());
            } else {
                src = src.wrapping_offset(lanes.stride());
            }
        }
        pick
    }
}
