//! Gives each cell that is hit a *slot* for its running total, in memory that follows the smaller of the picks and
//! the table.

use alloc::vec::Vec;
use core::ops::Range;

use super::decoder::Decoder;
use crate::kernel::select::nest::{LoopNest, StreamRows};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::BadIndex;
use crate::kernel::support::{reserve, zeros};
use crate::simd::offsets::Locator;
use crate::strided::{Few, Layout, chunks, lens_to_starts, share};
use crate::tuning::{DENSE_CELLS_PER_PICK, LIST_LEN, RADIX_BITS, SORTED_FOR_PLANES, SORTED_ROW};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Every cell has a slot, and the picks come in their own order.
    Dense,
    /// The picks are sorted by cell, so a few slots at a time are finished while they are in cache.
    Sorted,
}

/// `row` is the elements of a cell that lie together, and `planes` the number of such rows that it has.
pub(super) fn choose(picks: usize, cells: usize, row: usize, planes: usize) -> Strategy {
    let is_sparse = cells / DENSE_CELLS_PER_PICK > picks.saturating_mul(planes.min(SORTED_FOR_PLANES));
    // Sorting takes four words for each pick, which must stay below what the table's size allows.
    let has_room = picks <= cells.saturating_mul(row) / 2;
    if is_sparse || (row >= SORTED_ROW && has_room) { Strategy::Sorted } else { Strategy::Dense }
}

/// Why there are no slots.
pub(crate) enum TotalsError {
    BadIndex(BadIndex),
    /// The allocator refused the scratch.
    NoMemory,
}

/// The cells that a selection's picks hit.
pub(super) struct Slots<'a> {
    /// It gives the numbers of cells.
    decoder: Decoder<'a>,
    cells: Locator,
    hits: Hits,
}

enum Hits {
    /// How often each cell is hit.
    Dense(Vec<usize>),
    /// The picks by cell, and then in their own order.
    Sorted(Vec<Pick>),
}

/// The number of its cell, and its offset in the stream.
pub(super) type Pick = [isize; 2];

impl<'a> Slots<'a> {
    /// Reads and checks all the indices.
    pub fn new(mut decoder: Decoder<'a>, nest: &LoopNest) -> Result<Self, TotalsError> {
        let cells: Layout = decoder.number_cells();
        let hits = match choose(decoder.len(), cells.len(), nest.cols.len, nest.planes.len() * nest.inner.len()) {
            Strategy::Dense => {
                let mut hits = zeros(cells.len()).ok_or(TotalsError::NoMemory)?;
                for_each_list(&decoder, nest, |cells, _| cells.iter().for_each(|&cell| hits[cell as usize] += 1))?;
                Hits::Dense(hits)
            }
            Strategy::Sorted => {
                let mut picks = reserve(decoder.len()).ok_or(TotalsError::NoMemory)?;
                for_each_list(&decoder, nest, |cells, rows| {
                    picks.extend(cells.iter().enumerate().map(|(k, &cell)| [cell, nest.stream_offset(rows, k)]));
                })?;
                Hits::Sorted(sort_by_cell(picks, cells.len()).ok_or(TotalsError::NoMemory)?)
            }
        };
        Ok(Self { decoder, cells: Locator::new(&cells), hits })
    }

    /// Takes away the cells that are hit at most so often, if the picks are sorted.
    pub fn take_seldom_hit(&mut self, most: usize) -> Result<Vec<Pick>, TotalsError> {
        let Hits::Sorted(sorted) = &mut self.hits else { return Ok(Vec::new()) };
        let runs = || sorted.chunk_by(|a, b| a[0] == b[0]);
        let mut often = reserve(runs().map(<[_]>::len).filter(|&len| len > most).sum()).ok_or(TotalsError::NoMemory)?;
        runs().filter(|run| run.len() > most).for_each(|run| often.extend_from_slice(run));
        let mut taken = often.iter().peekable();
        sorted.retain(|pick| taken.next_if(|next| next[0] == pick[0]).is_none());
        Ok(core::mem::replace(sorted, often))
    }

    /// Calls `visit(cells, rows)` with lists of the table and stream offsets of sorted picks, which cover piece `k` of
    /// so many `pieces`. No cell is in two lists. Panics if one has more picks than a list.
    pub fn for_each_list_of(&self, sorted: &[Pick], piece: (usize, usize), mut visit: impl FnMut(&[isize], &[isize])) {
        let mut lists = [OffsetList::new(), OffsetList::new()];
        let mut rest = piece_of(sorted, piece);
        while !rest.is_empty() {
            let list = rest.split_off(..start_of_cell(rest, rest.len().min(LIST_LEN))).expect("it is within");
            assert!(!list.is_empty());
            let [cells, rows] = lists.each_mut().map(|offsets| offsets.first(list.len()));
            for (k, &[cell, row]) in list.iter().enumerate() {
                cells[k] = cell;
                rows[k] = row;
            }
            self.cells.locate(cells);
            visit(cells, rows);
        }
    }

    /// How many slots must have their totals at once, if they cannot go in batches of any size.
    pub fn dense_len(&self) -> Option<usize> {
        if let Hits::Dense(hits) = &self.hits { Some(hits.len()) } else { None }
    }

    pub fn picks(&self) -> usize {
        if let Hits::Sorted(sorted) = &self.hits { sorted.len() } else { self.decoder.len() }
    }

    /// Calls `visit` with batches of at most `most` sorted slots, which cover piece `k` of so many `pieces`.
    /// Pieces have different cells. Dense slots are all one batch, in every piece.
    pub fn for_each_batch(&self, most: usize, piece: (usize, usize), mut visit: impl FnMut(&Batch<'_, '_>)) {
        let sorted = match &self.hits {
            Hits::Dense(hits) => return visit(&Batch { slots: self, hits, sorted: None }),
            Hits::Sorted(sorted) => sorted,
        };
        let mut rest = piece_of(sorted, piece);
        let mut hits = Few::<usize, LIST_LEN>::new();
        while !rest.is_empty() {
            hits.clear();
            hits.extend(rest.chunk_by(|a, b| a[0] == b[0]).take(most.min(LIST_LEN)).map(<[_]>::len));
            let sorted = rest.split_off(..hits.iter().sum());
            visit(&Batch { slots: self, hits: &hits, sorted });
        }
    }
}

/// The first pick with the cell of pick `at`, or the end.
fn start_of_cell(sorted: &[Pick], at: usize) -> usize {
    sorted.get(at).map_or(at, |&[cell, _]| sorted.partition_point(|pick| pick[0] < cell))
}

/// Piece `k` of so many, of which no two have a cell in common.
fn piece_of(sorted: &[Pick], (k, pieces): (usize, usize)) -> &[Pick] {
    let Range { start, end } = share(sorted.len(), pieces, k);
    &sorted[start_of_cell(sorted, start)..start_of_cell(sorted, end)]
}

fn for_each_list(
    decoder: &Decoder<'_>,
    nest: &LoopNest,
    mut visit: impl FnMut(&[isize], StreamRows<'_>),
) -> Result<(), TotalsError> {
    let mut cells = OffsetList::new();
    let mut rows = OffsetList::new();
    let mut lists = chunks(0..decoder.len(), LIST_LEN);
    let outcome = lists.try_for_each(|list| {
        let cells = cells.first(list.len());
        decoder.decode(list.start, cells)?;
        visit(cells, decoder.stream_rows(nest, list, &mut rows)?);
        Ok(())
    });
    outcome.map_err(TotalsError::BadIndex)
}

/// A radix sort, from the lowest digit up, so picks of one cell keep their order. `None` if memory is refused.
fn sort_by_cell(mut picks: Vec<Pick>, cells: usize) -> Option<Vec<Pick>> {
    if picks.is_sorted_by_key(|pick| pick[0]) {
        return Some(picks);
    }
    let bits = cells.next_power_of_two().ilog2();
    let digits = bits.div_ceil(picks.len().ilog2().clamp(4, RADIX_BITS));
    let digit_bits = bits.div_ceil(digits);
    let mut sorted: Vec<Pick> = zeros(picks.len())?;
    let mut next: Vec<usize> = zeros(1 << digit_bits)?;
    for place in 0..digits {
        let digit = |pick: &Pick| (pick[0] >> (place * digit_bits)) as usize % (1 << digit_bits);
        next.fill(0);
        picks.iter().for_each(|pick| next[digit(pick)] += 1);
        lens_to_starts(&mut next);
        for pick in &picks {
            sorted[next[digit(pick)]] = *pick;
            next[digit(pick)] += 1;
        }
        core::mem::swap(&mut picks, &mut sorted);
    }
    Some(picks)
}

/// Slots whose totals are kept at the same time. They are numbered from 0.
pub(super) struct Batch<'b, 'a> {
    slots: &'b Slots<'a>,
    /// How often each is hit.
    pub hits: &'b [usize],
    /// Their picks, unless those are all the picks.
    sorted: Option<&'b [Pick]>,
}

impl Batch<'_, '_> {
    /// Calls `visit(slots, cells)` with lists of the slots that are hit, each times `pitch`, and their table offsets.
    pub fn for_each_hit_list(
        &self,
        pitch: usize,
        lists: &mut [OffsetList; 2],
        mut visit: impl FnMut(&[isize], &[isize]),
    ) {
        let mut first_pick = 0;
        for range in chunks(0..self.hits.len(), LIST_LEN) {
            let [slots, cells] = lists.each_mut().map(|list| list.first(range.len()));
            let mut len = 0;
            for (slot, &hits) in range.clone().zip(&self.hits[range]) {
                slots[len] = (slot * pitch) as isize;
                cells[len] = self.sorted.map_or(slot as isize, |sorted| sorted[first_pick][0]);
                first_pick += hits;
                len += usize::from(hits > 0);
            }
            self.slots.cells.locate(&mut cells[..len]);
            visit(&slots[..len], &cells[..len]);
        }
    }

    /// Calls `visit(slots, rows)` with lists of the picks: their slots, each times `pitch`, and their rows of the
    /// stream. Each slot meets its picks in their order.
    pub fn for_each_pick_list(
        &self,
        nest: &LoopNest,
        pitch: usize,
        [slots, rows]: &mut [OffsetList; 2],
        mut visit: impl FnMut(&[isize], StreamRows<'_>),
    ) {
        let Some(sorted) = self.sorted else {
            for list in chunks(0..self.slots.picks(), LIST_LEN) {
                let slots = slots.first(list.len());
                self.slots.decoder.decode(list.start, slots).expect("the indices were checked");
                if pitch != 1 {
                    slots.iter_mut().for_each(|slot| *slot *= pitch as isize);
                }
                visit(slots, self.slots.decoder.stream_rows(nest, list, rows).expect("the indices were checked"));
            }
            return;
        };
        let mut slot = 0;
        let mut last_cell = sorted[0][0];
        for list in sorted.chunks(LIST_LEN) {
            let slots = slots.first(list.len());
            let rows = rows.first(list.len());
            for (k, &[cell, row]) in list.iter().enumerate() {
                slot += usize::from(cell != last_cell);
                last_cell = cell;
                slots[k] = (slot * pitch) as isize;
                rows[k] = row;
            }
            visit(slots, StreamRows::Listed(rows));
        }
    }
}

#[test]
fn scratch_follows_the_smaller_of_the_picks_and_the_table() {
    assert_eq!(choose(1, 16_000_000, 1, 1), Strategy::Sorted);
    assert_eq!(choose(16_000_000, 1000, 1, 1), Strategy::Dense);
    assert_eq!(choose(1259, 7793, 768, 1), Strategy::Sorted);
    assert_eq!(choose(16_000_000, 10, 768, 1), Strategy::Dense);
    assert_eq!(choose(4000, 2000, 1, 1000), Strategy::Dense);
    assert_eq!(choose(3, 2000, 1, 1000), Strategy::Sorted);
}
