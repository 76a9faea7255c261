//! Loops that read the indices where they lie, and check each as they use it. Where a row is a few elements, making a
//! list of offsets first would be half of the work.

use core::marker::PhantomData;
use core::ops::Range;

use super::keep_turns_apart;
use super::prefetch::{prefetch, prefetch_far};
use crate::strided::Dim;
use crate::tuning::{INDICES_AHEAD, SHORT_ROWS_AHEAD};

/// The longest row that has such loops.
pub(crate) const LONGEST_ROW: usize = 4;
/// Picks in one turn of a loop.
pub(crate) const UNROLLED: usize = 4;
/// Turns by which the cells of a lane are fetched ahead, if they are.
const TURNS_AHEAD: usize = SHORT_ROWS_AHEAD / UNROLLED;

/// The bits of some indices. A negative one reads as a vast one.
#[derive(Clone, Copy)]
pub(crate) enum Indices<'a> {
    Wide(&'a [u64]),
    Narrow(&'a [u32]),
    /// The cells are single elements that lie `step` apart.
    Spaced {
        cells: &'a [u64],
        step: isize,
    },
    /// Each pick also has the row that it reads, of so many in the stream.
    Reading {
        cells: &'a [u32],
        sources: &'a [u32],
        rows: usize,
    },
    /// Each pick reads a row and a column of a matrix, whose cells are single elements.
    Points {
        rows: &'a [u64],
        cols: &'a [u64],
        matrix: CellMatrix,
    },
}

/// Rows of `width` neighbouring cells, which start `pitch` apart.
#[derive(Clone, Copy)]
pub(crate) struct CellMatrix {
    pub height: usize,
    pub width: usize,
    pub pitch: usize,
}

impl CellMatrix {
    /// The offsets from its first cell to its last, if it has any.
    #[inline]
    pub fn span(self) -> Option<usize> {
        Some(self.height.checked_sub(1)? * self.pitch + self.width.checked_sub(1)? + 1)
    }

    #[inline(always)]
    fn cell(self, row: u64, col: u64) -> Option<isize> {
        Some(offset::<1>(row, self.height)? * self.pitch as isize + offset::<1>(col, self.width)?)
    }
}

impl Indices<'_> {
    #[inline]
    pub fn narrowed(self, picks: Range<usize>) -> Self {
        match self {
            Self::Wide(cells) => Self::Wide(&cells[picks]),
            Self::Narrow(cells) => Self::Narrow(&cells[picks]),
            Self::Spaced { cells, step } => Self::Spaced { cells: &cells[picks], step },
            Self::Reading { cells, sources, rows } => {
                Self::Reading { cells: &cells[picks.clone()], sources: &sources[picks], rows }
            }
            Self::Points { rows, cols, matrix } => {
                Self::Points { rows: &rows[picks.clone()], cols: &cols[picks], matrix }
            }
        }
    }
}

/// What to fetch bit by bit while a lane is read: a later lane or else the stream, the indices, and perhaps cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaneAhead {
    /// In bytes, from the lane that is being read.
    pub distance: isize,
    /// For each [`UNROLLED`] picks.
    pub bytes_per_turn: usize,
    /// Whether to fetch the single elements that later picks reach in this lane.
    pub fetches_cells: bool,
}

/// Evenly spaced *lanes* of a table, each with as many picks of its own. The rows of a pick start at
///
/// ```text
/// table  + lane * lanes.stride + cell * (row or the step of spaced cells)
/// stream + (pick or its source) * row
/// ```
#[derive(Clone, Copy)]
pub(crate) struct IndexedBlock<'a> {
    pub table: isize,
    pub lanes: Dim,
    /// The rows of a lane, or the span of its matrix.
    pub cells: usize,
    /// The elements of a row, which are neighbours on both sides.
    pub row: usize,
    pub stream: isize,
    /// For each lane.
    pub picks: usize,
    pub indices: Indices<'a>,
    /// Otherwise the table is the source.
    pub writes_table: bool,
    pub lookahead: LaneAhead,
}

impl IndexedBlock<'_> {
    /// The least and the greatest offset that it could reach in the table, unless there is none.
    pub fn table_extremes(&self) -> Option<[isize; 2]> {
        let Indices::Spaced { step, .. } = self.indices else {
            return extremes(self.table, self.lanes, self.cells * self.row);
        };
        let reach = self.cells.checked_sub(1)? as isize * step;
        extremes(self.table + reach.min(0), self.lanes, reach.unsigned_abs() + 1)
    }

    /// The same in the stream.
    pub fn stream_extremes(&self) -> Option<[isize; 2]> {
        let rows = match self.indices {
            Indices::Reading { rows, .. } => rows,
            _ => self.lanes.len * self.picks,
        };
        extremes(self.stream, Dim::ONE, rows * self.row)
    }
}

fn extremes(origin: isize, rows: Dim, width: usize) -> Option<[isize; 2]> {
    let [last] = rows.advance([origin], rows.len.checked_sub(1)?);
    Some([origin.min(last), origin.max(last) + width.checked_sub(1)? as isize])
}

/// An indexed block laid over typed memory.
///
/// Its invariant: with any indices that are in range, the offsets of a pick are elements of the arrays.
/// Those that the block's own indices reach are slots that nothing else uses for `'a`, and values that
/// nothing writes for `'a`.
pub(crate) struct IndexedPairs<'a, D, S> {
    dst: *mut D,
    src: *const S,
    block: &'a IndexedBlock<'a>,
    borrow: PhantomData<(&'a mut D, &'a S)>,
}

impl<'a, D, S> IndexedPairs<'a, D, S> {
    /// # Safety
    /// - With any indices that are in range, the offsets of a pick are a `D` from `dst` and an `S` from `src`.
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
        let &IndexedBlock { row, cells: len, indices, writes_table, .. } = self.block;
        assert!(row == N && writes_table == WRITES_TABLE);
        let own = |pick: usize, index: u64| Some([offset::<N>(index, len)?, own_row::<N>(pick)?]);
        match indices {
            // SAFETY: these are the block's indices, `offset` checks each, and a pick has the row of its own number.
            Indices::Wide(cells) => unsafe { self.walk::<_, N, WRITES_TABLE>(cells, None, own, visit) },
            // SAFETY: the same.
            Indices::Narrow(cells) => unsafe { self.walk::<_, N, WRITES_TABLE>(cells, None, own, visit) },
            Indices::Spaced { cells, step } if N == 1 => {
                let locate = |pick, index| Some([offset::<N>(index, len)? * step, own_row::<N>(pick)?]);
                // SAFETY: the same, with the block's own step.
                unsafe { self.walk::<_, N, WRITES_TABLE>(cells, None, locate, visit) }
            }
            Indices::Reading { cells, sources, rows } if WRITES_TABLE => {
                assert_eq!(sources.len(), cells.len());
                // SAFETY: `walk` asks only for picks that `cells` has, and there are as many sources.
                let source = |pick: usize| u64::from(unsafe { *sources.get_unchecked(pick) });
                let locate = |pick, index| Some([offset::<N>(index, len)?, offset::<N>(source(pick), rows)?]);
                // SAFETY: these are the block's indices, and `offset` checks both.
                unsafe { self.walk::<_, N, WRITES_TABLE>(cells, None, locate, visit) }
            }
            Indices::Points { rows, cols, matrix } if N == 1 && !WRITES_TABLE => {
                assert_eq!(cols.len(), rows.len());
                // SAFETY: `walk` asks only for picks that `rows` has, and there are as many columns.
                let col = |pick: usize| unsafe { *cols.get_unchecked(pick) };
                let locate = |pick, row| Some([matrix.cell(row, col(pick))?, own_row::<N>(pick)?]);
                // SAFETY: these are the block's indices, `cell` checks both, and a pick has the row of its own number.
                unsafe { self.walk::<_, N, WRITES_TABLE>(rows, Some(cols), locate, visit) }
            }
            // No operator has such picks, so they have no loop, and lists would take over.
            Indices::Spaced { .. } | Indices::Reading { .. } | Indices::Points { .. } => 0,
        }
    }

    /// [`Self::for_each`] for one lane of a table that is written, whose slots stay in registers through each run of
    /// equal indices. Panics unless it is that, and rows have `N` elements.
    #[inline(always)]
    pub(super) fn fold_runs<const N: usize>(self, fold: impl Fn([D; N], [S; N]) -> [D; N]) -> usize
    where
        D: Copy,
        S: Copy,
    {
        let &IndexedBlock { row, lanes, picks, indices, writes_table, .. } = self.block;
        assert!(row == N && writes_table && lanes.len == 1);
        match indices {
            // SAFETY: these are the block's indices, and a pick has the row of its own number.
            Indices::Wide(cells) => unsafe { self.walk_runs(&cells[..picks], own_row::<N>, fold) },
            // SAFETY: the same.
            Indices::Narrow(cells) => unsafe { self.walk_runs(&cells[..picks], own_row::<N>, fold) },
            Indices::Reading { cells, sources, rows } => {
                let sources = &sources[..picks];
                let source_row = |pick: usize| offset::<N>(sources[pick].into(), rows);
                // SAFETY: these are the block's indices, and `offset` checks the source.
                unsafe { self.walk_runs(&cells[..picks], source_row, fold) }
            }
            // Lists would take over.
            Indices::Spaced { .. } | Indices::Points { .. } => 0,
        }
    }

    /// # Safety
    /// - The indices are those of the block's one lane, its rows have `N` elements, and it writes the table.
    /// - `stream_row` gives the offset of a pick's row from the block's `stream`, or `None`.
    #[inline(always)]
    unsafe fn walk_runs<I: Copy + PartialEq + Into<u64>, const N: usize>(
        self,
        indices: &[I],
        stream_row: impl Fn(usize) -> Option<isize>,
        fold: impl Fn([D; N], [S; N]) -> [D; N],
    ) -> usize
    where
        D: Copy,
        S: Copy,
    {
        let IndexedBlock { table, cells, stream, .. } = *self.block;
        let mut pick = 0;
        while let Some(&index) = indices.get(pick)
            && let Some(cell) = offset::<N>(index.into(), cells)
            && stream_row(pick).is_some()
        {
            // SAFETY: the index was just checked, and the reference ends with its run.
            let slots = unsafe { &mut *self.dst.offset(table + cell).cast::<[D; N]>() };
            let mut totals = *slots;
            while indices.get(pick) == Some(&index)
                && let Some(row) = stream_row(pick)
            {
                // SAFETY: it is this pick's row of the stream.
                totals = fold(totals, unsafe { *self.src.offset(stream + row).cast::<[S; N]>() });
                pick += 1;
                keep_turns_apart();
            }
            *slots = totals;
        }
        pick
    }

    /// Panics unless `indices` are the picks of all the lanes.
    /// `partners` are other indices of the same picks, which are fetched along with them.
    /// Unsafe code may rely on this: `locate` is called only with positions of `indices`.
    ///
    /// # Safety
    /// - The indices are the block's, its rows have `N` elements, and `WRITES_TABLE` is as it says.
    /// - Given a pick and its index, `locate` gives where its rows start from its lane and from the block's `stream`.
    ///   It gives `None` if an index is out of range.
    #[inline(always)]
    unsafe fn walk<I: Copy + Into<u64>, const N: usize, const WRITES_TABLE: bool>(
        self,
        indices: &[I],
        partners: Option<&[I]>,
        locate: impl Fn(usize, u64) -> Option<[isize; 2]>,
        visit: impl FnMut(&mut [D; N], &[S; N]),
    ) -> usize {
        // Fetching cells is compiled apart, or it would take registers from the loops over short lanes.
        // SAFETY: the conditions are the same.
        let (Ok(done) | Err(done)) = unsafe {
            if N == 1 && self.block.lookahead.fetches_cells {
                self.walk_lanes::<I, N, WRITES_TABLE, true>(indices, partners, locate, visit)
            } else {
                self.walk_lanes::<I, N, WRITES_TABLE, false>(indices, partners, locate, visit)
            }
        };
        done
    }

    /// [`Self::walk`], whose count is an error if some picks are left.
    ///
    /// # Safety
    /// The conditions of [`Self::walk`].
    #[inline(always)]
    unsafe fn walk_lanes<I: Copy + Into<u64>, const N: usize, const WRITES_TABLE: bool, const FETCHES_CELLS: bool>(
        self,
        indices: &[I],
        partners: Option<&[I]>,
        locate: impl Fn(usize, u64) -> Option<[isize; 2]>,
        mut visit: impl FnMut(&mut [D; N], &[S; N]),
    ) -> Result<usize, usize> {
        let IndexedBlock { table, lanes, stream, picks, lookahead, .. } = *self.block;
        assert_eq!(Some(indices.len()), lanes.len.checked_mul(picks));
        let [dst, src] = if WRITES_TABLE { [table, stream] } else { [stream, table] };
        let mut dst = self.dst.wrapping_offset(dst);
        let mut src = self.src.wrapping_offset(src);
        // It is only prefetched from, so it need not be of the same allocation.
        let to_partners = partners.map(|partners| partners.as_ptr().addr().wrapping_sub(indices.as_ptr().addr()));
        let cell_bytes = if WRITES_TABLE { size_of::<D>() } else { size_of::<S>() } as isize;
        let mut pick = 0;
        for indices in indices.chunks_exact(picks) {
            let first = pick;
            let mut step = inlined(
                #[inline(always)]
                |index: I| {
                    let [cell, row] = locate(pick, index.into()).ok_or(pick)?;
                    let [slots, values] = if WRITES_TABLE { [cell, row] } else { [row, cell] };
                    // SAFETY: both were just checked, so they are this pick's rows. The references end with the call.
                    unsafe { visit(&mut *dst.offset(slots).cast(), &*src.offset(values).cast()) };
                    pick += 1;
                    Ok::<_, usize>(())
                },
            );
            let lane = if WRITES_TABLE { dst.cast_const().cast::<u8>() } else { src.cast() };
            let mut ahead = lane.wrapping_offset(lookahead.distance);
            let mut turn = inlined(
                #[inline(always)]
                |group @ &[a, b, c, d]: &[I; UNROLLED]| {
                    if lookahead.bytes_per_turn != 0 {
                        let later = group.as_ptr().wrapping_byte_add(INDICES_AHEAD);
                        prefetch(later);
                        if let Some(distance) = to_partners {
                            prefetch(later.wrapping_byte_add(distance));
                        }
                        prefetch(ahead);
                        ahead = ahead.wrapping_add(lookahead.bytes_per_turn);
                    }
                    step(a)?;
                    step(b)?;
                    step(c)?;
                    step(d)?;
                    keep_turns_apart();
                    Ok::<_, usize>(())
                },
            );
            let (mut groups, rest) = indices.as_chunks::<UNROLLED>();
            if FETCHES_CELLS {
                let later_groups = groups.get(TURNS_AHEAD..).unwrap_or_default();
                for (k, (group, later)) in groups.iter().zip(later_groups).enumerate() {
                    for (later_pick, &index) in (first + (TURNS_AHEAD + k) * UNROLLED..).zip(later) {
                        if let Some([cell, _]) = locate(later_pick, index.into()) {
                            prefetch_far(lane.wrapping_offset(cell * cell_bytes));
                        }
                    }
                    turn(group)?;
                }
                groups = &groups[later_groups.len()..];
            }
            for group in groups {
                turn(group)?;
            }
            for &index in rest {
                step(index)?;
                keep_turns_apart();
            }
            if WRITES_TABLE {
                dst = dst.wrapping_offset(lanes.stride());
            } else {
                src = src.wrapping_offset(lanes.stride());
            }
        }
        Ok(pick)
    }
}

/// Where the row with this index starts, if it is one of so many.
#[inline(always)]
fn offset<const N: usize>(index: u64, rows: usize) -> Option<isize> {
    (index < rows as u64).then(|| (index as usize * N) as isize)
}

/// Where a pick's row starts, if the stream has one for each pick.
#[inline(always)]
fn own_row<const N: usize>(pick: usize) -> Option<isize> {
    Some((pick * N) as isize)
}

/// A closure can carry `#[inline(always)]` only as an argument. Without it, one may stay baseline code.
#[inline(always)]
fn inlined<F>(closure: F) -> F {
    closure
}
