//! Running totals of primitives along an axis.

use bytemuck::{bytes_of, bytes_of_mut};

use crate::kernel::lanes::{Batch, Effort, NoMemory, Primitives, Results, Room, Scratch, Sheets};
use crate::kernel::{Kind, Rule, Workers, Written};
use crate::simd::identity_bits;
use crate::simd::scan::{self, Routine, Scan};
use crate::simd::transpose::SIDE;
use crate::strided::{Few, chunks, share};
use crate::tuning::{BATCH_BYTES, FOLDED_ROW_BYTES, PICK_COST};

/// How to keep the totals of one primitive type.
#[derive(Clone, Copy)]
pub(crate) struct Totals {
    routine: Routine,
    /// A total with no terms, in its low bytes.
    blank: u128,
    /// The bytes of a total.
    size: usize,
    /// The order of the terms cannot show.
    is_exact: bool,
}

impl Totals {
    /// `None` unless `A` is a number with routines for the rule.
    #[inline(always)]
    pub fn of<A>(rule: Rule) -> Option<Self> {
        let kind = Kind::of::<A>().filter(|&kind| kind != Kind::Bool)?;
        Self::new(scan::routine(rule, kind)?, rule, kind)
    }

    /// Sums in the next wider float, if `A` has one.
    #[inline(always)]
    pub fn wide<A>() -> Option<Self> {
        let kind = Kind::of::<A>()?;
        Self::new(scan::widening_sum(Kind::F64, kind)?, Rule::Sum, Kind::F64)
    }

    #[inline]
    fn new(routine: Routine, rule: Rule, kind: Kind) -> Option<Self> {
        let is_exact = matches!(kind, Kind::Signed(_) | Kind::Unsigned(_));
        Some(Self { routine, blank: identity_bits(rule, kind)?, size: kind.width() as usize, is_exact })
    }

    fn blank(&self) -> &[u8] {
        let low = if cfg!(target_endian = "little") { 0 } else { size_of::<u128>() - self.size };
        &bytes_of(&self.blank)[low..low + self.size]
    }

    pub fn run(
        &self,
        input: &Primitives<'_>,
        axis: usize,
        results: Results<'_>,
        workers: Workers,
    ) -> Result<Written, NoMemory> {
        let size = input.size();
        let effort = Effort { workers, cost: 2 * size + PICK_COST, shares_a_lane: false };
        let len = input.layout().dims[axis].len;
        let shared = workers.worth(len, effort.cost);
        match input.as_bytes() {
            Some(lane) if self.is_exact && shared.count() > 1 && len == input.layout().len() => {
                self.of_one_lane(input, lane, results, shared)
            }
            _ if input.layout().len() > 0 && input.layout().transposed_axis(0).is_none() => {
                input.map_sheets(axis, results, effort, &|sheets, room| self.of_sheets(&sheets, None, room))
            }
            _ => input.map_lanes(axis, results, effort, &|Batch { values, scratch, .. }, room| {
                let slots = room.take_bytes(values.len() / size);
                let totals = scratch.slots(self.size)?;
                (self.routine)(Scan { values, slots, totals, rows: len, start: Some(self.blank()) });
                Ok(())
            }),
        }
    }

    /// The totals of each sheet begin at `start`, or else are blank.
    fn of_sheets(&self, sheets: &Sheets<'_>, start: Option<&[u8]>, room: &mut Room<'_>) -> Result<(), NoMemory> {
        let &Sheets { count, rows, width, pitch, .. } = sheets;
        let size = sheets.input.size();
        let [scratch, staged] = &mut [Scratch::default(), Scratch::default()];
        let totals = scratch.slots(width * self.size)?;
        let start = start.unwrap_or(self.blank());
        let mut scan = |first_row: usize, len: usize, rows: usize, start: Option<&[u8]>| {
            let values = sheets.values(first_row..first_row + len, staged)?;
            (self.routine)(Scan { values, slots: room.take_bytes(len * width), totals, rows, start });
            Ok(())
        };
        // A little at a time, so that the slots are still in cache from being zeroed.
        let band = if width == pitch { (BATCH_BYTES / (width * size)).max(1) } else { 1 };
        if rows <= band || (pitch == 1 && count >= SIDE) {
            for sheets in chunks(0..count, (band / rows).max(1).next_multiple_of(if pitch == 1 { SIDE } else { 1 })) {
                scan(sheets.start * rows, sheets.len() * rows, rows, Some(start))?;
            }
        } else {
            for (sheet, band) in (0..count).flat_map(|sheet| chunks(0..rows, band).map(move |band| (sheet, band))) {
                scan(sheet * rows + band.start, band.len(), band.len(), (band.start == 0).then_some(start))?;
            }
        }
        Ok(())
    }

    /// Each thread first finds the total of its share, from which the next then starts.
    fn of_one_lane(
        &self,
        input: &Primitives<'_>,
        lane: &[u8],
        results: Results<'_>,
        workers: Workers,
    ) -> Result<Written, NoMemory> {
        let len = lane.len() / self.size;
        let pieces = workers.count().min(len);
        let values = |positions: core::ops::Range<usize>| &lane[positions.start * self.size..positions.end * self.size];
        let mut shares: Few<u64> = (1..pieces).map(|_| 0).collect();
        workers.for_each(shares.iter_mut().enumerate(), |(k, total)| {
            let total = &mut bytes_of_mut(total)[..self.size];
            total.copy_from_slice(self.blank());
            self.fold(values(share(len, pieces, k)), total);
        });
        results.in_pieces(1, pieces, workers, &|positions, room| {
            let mut start = 0_u64;
            let start = &mut bytes_of_mut(&mut start)[..self.size];
            start.copy_from_slice(self.blank());
            let before = shares.iter().enumerate().take_while(|&(k, _)| share(len, pieces, k).start < positions.start);
            before.for_each(|(_, total)| self.fold(&bytes_of(total)[..self.size], start));
            let sheets = Sheets { input, first: positions.start, count: 1, rows: positions.len(), width: 1, pitch: 1 };
            self.of_sheets(&sheets, Some(start), room)
        })
    }

    /// Combines integers into one total, a row of them at a time.
    fn fold(&self, values: &[u8], total: &mut [u8]) {
        let [row, unused] = &mut [[0_u64; FOLDED_ROW_BYTES / 8]; 2];
        let row: &mut [u8] = bytes_of_mut(row);
        let mut scan = |values: &[u8], totals: &mut [u8]| {
            let slots = &mut bytes_of_mut(unused)[..values.len()];
            (self.routine)(Scan { values, slots, rows: values.len() / totals.len(), totals, start: None });
        };
        row.chunks_mut(self.size).for_each(|slot| slot.copy_from_slice(self.blank()));
        let (rows, rest) = values.as_chunks::<FOLDED_ROW_BYTES>();
        rows.iter().for_each(|values| scan(values, row));
        scan(row, total);
        if !rest.is_empty() {
            scan(rest, total);
        }
    }
}
