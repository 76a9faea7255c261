//! Shares a write whose picks come in the order of their slots, as those of sorted indices and of groups do.

use alloc::vec::Vec;
use core::cmp::Reverse;
use core::ops::Range;

use super::decoder::Decoder;
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::BadIndex;
use crate::kernel::support::Workers;
use crate::simd::index;
use crate::strided::{chunks, share};
use crate::tuning::{LIST_LEN, ORDER_SAMPLES};

/// If the table offsets never fall: ranges that cover the picks, of which no two have an offset in common.
pub(super) fn ranges(decoder: &Decoder<'_>, workers: Workers) -> Option<Vec<Range<usize>>> {
    let len = decoder.len();
    let offset = |pick: usize| {
        let mut offset = [0];
        decoder.decode(pick, &mut offset).ok().map(|()| offset[0])
    };
    // A few samples turn most other indices away.
    let samples = len.min(ORDER_SAMPLES);
    if !(0..samples).map(|k| offset(share(len, samples, k).start)).is_sorted() {
        return None;
    }
    let pieces = workers.pieces(len);
    workers.try_each(pieces, &|k| ascend(decoder, share(len, pieces, k))).ok()?;
    Some(cut(len, pieces, offset))
}

/// Fails unless each of these picks has at least the offset of the one before it.
fn ascend(decoder: &Decoder<'_>, picks: Range<usize>) -> Result<(), BadIndex> {
    let mut offsets = OffsetList::new();
    chunks(picks, LIST_LEN).try_for_each(|list| {
        let first = list.start.saturating_sub(1);
        let offsets = offsets.first(list.end - first);
        decoder.decode(first, offsets)?;
        index::ascend(offsets).then_some(()).ok_or(BadIndex)
    })
}

/// Moves the start of each even share back to that of its slot's picks. The longest come first, so that a slot with
/// many picks keeps one thread busy while the others do the rest.
fn cut<T: Ord>(len: usize, pieces: usize, slot: impl Fn(usize) -> T) -> Vec<Range<usize>> {
    let first_where = |mut rest: Range<usize>, holds: &dyn Fn(T) -> bool| {
        while !rest.is_empty() {
            let middle = rest.start + rest.len() / 2;
            rest = if holds(slot(middle)) { rest.start..middle } else { middle + 1..rest.end };
        }
        rest.start
    };
    let mut cuts = alloc::vec![0, len];
    for at in (1..pieces).map(|k| share(len, pieces, k).start) {
        let own = slot(at);
        let picks = first_where(0..at, &|other| other >= own)..first_where(at..len, &|other| other > own);
        cuts.push(picks.start);
        if picks.len() > len / pieces {
            cuts.push(picks.end);
        }
    }
    cuts.sort_unstable();
    cuts.dedup();
    let mut ranges: Vec<_> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
    ranges.sort_unstable_by_key(|range| Reverse(range.len()));
    ranges
}

#[test]
fn a_slot_with_half_of_the_picks_goes_first_and_alone() {
    let slot = |pick: usize| if (450..950).contains(&pick) { 450 } else { pick };
    let ranges = cut(1000, 8, slot);
    assert_eq!(ranges[0], 450..950);
    assert!(ranges[1..].iter().all(|range| range.len() <= 125));
    assert_eq!(ranges.iter().map(Range::len).sum::<usize>(), 1000);
}

#[test]
fn slots_with_no_picks_cost_nothing() {
    assert!(cut(1000, 8, |pick| pick * pick * pick).iter().all(|range| range.len() == 125));
}
