//! Finds the positions that put a lane in order.
//!
//! A key and its position are packed into one integer, the key on top. All those differ, so any sort of them is stable.
//! Where the two do not fit, the low bits of the key are dropped, and what then ties is sorted again.

use alloc::vec::Vec;

use super::codec::{Codec, Survey};
use super::keys;
use super::values::Lanes;
use crate::memory::{NoMemory, Scratch};
use crate::primitive::Int;
use crate::simd::vectorised;
use crate::strided::{cut, lens_to_starts};
use crate::threads::Workers;

/// Possible keys up to which each position can be written straight to its place.
const MOST_SCATTERED_KEYS: usize = 1 << 12;
/// Bits of a position up to which it shares 32 with the top of its key.
const SHORT_POSITION_BITS: u32 = 10;
/// Tied positions up to which comparing them beats packing them anew.
pub(super) const FEW_TIES: usize = 24;
/// Keys that are fetched at a time, to see whether ties are in order already.
const CHECKED_KEYS: usize = 128;

/// Writes, for each lane, the positions of its values in order.
pub(super) fn sort<S: Int>(lanes: &Lanes<'_, S>, slots: &mut [usize], scratch: &mut Scratch) -> Result<(), NoMemory> {
    let survey = lanes.codec.survey(lanes.values, lanes.workers);
    let position_bits = lanes.len.next_power_of_two().ilog2();
    match survey.keys_within(lanes.len.min(MOST_SCATTERED_KEYS)) {
        Some(keys) => by_counting(lanes, survey, keys, slots, scratch),
        // A lane of bytes that is long enough for 64 bits is counted.
        None if const { S::BITS > 8 }
            && position_bits > SHORT_POSITION_BITS
            && position_bits + survey.height_bits() > 32 =>
        {
            by_packing::<S, i64>(lanes, survey, position_bits, slots, scratch)
        }
        None => by_packing::<S, i32>(lanes, survey, position_bits, slots, scratch),
    }
}

fn by_counting<S: Int>(
    &Lanes { codec, values, len, workers }: &Lanes<'_, S>,
    survey: Survey<S>,
    keys: usize,
    slots: &mut [usize],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let height = move |bits| survey.height(codec.key(bits)) as usize;
    let piece = len.div_ceil(workers.count()).max(keys);
    let pieces = len.div_ceil(piece);
    let counts = scratch.slots(pieces * keys)?;
    for (values, slots) in values.chunks(len).zip(slots.chunks_mut(len)) {
        keys::count(counts, values, piece, workers, height);
        if pieces == 1 {
            let next = &mut *counts;
            lens_to_starts(next);
            for (position, &bits) in values.iter().enumerate() {
                let next = &mut next[height(bits)];
                slots[*next] = position;
                *next += 1;
            }
            continue;
        }
        // Each piece gets slots of its own for each key.
        let mut rooms: Vec<Vec<_>> = (0..pieces).map(|_| Vec::with_capacity(keys)).collect();
        let lens = (0..keys).flat_map(|key| counts[key..].iter().step_by(keys).copied());
        cut(slots, lens).enumerate().for_each(|(k, room)| rooms[k % pieces].push(room.iter_mut()));
        workers.for_each(rooms.into_iter().zip(values.chunks(piece)).enumerate(), |(k, (mut rooms, values))| {
            for (position, &bits) in (k * piece..).zip(values) {
                *rooms[height(bits)].next().expect("it was counted") = position;
            }
        });
    }
    Ok(())
}

fn by_packing<S: Int, K: Int>(
    &Lanes { codec, values, len, workers }: &Lanes<'_, S>,
    survey: Survey<S>,
    position_bits: u32,
    slots: &mut [usize],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let dropped = (survey.height_bits() + position_bits).saturating_sub(K::BITS);
    let (packed, spare) = scratch.shared_slots::<K>(2 * values.len(), workers)?.split_at_mut(values.len());
    keys::map(packed, values, workers, move |bits| {
        let top = codec.key(bits).wrapping_sub(&survey.least).unsigned_shr(dropped);
        K::wrapped(top.unsigned().cast_signed()).unsigned_shl(position_bits) ^ K::min_value()
    });
    keys::number(packed, len, workers);
    keys::sort(packed, spare, len, workers);
    let position_mask = K::wrapped((1 << position_bits) - 1);
    unpack(slots, packed, position_mask, workers);
    if dropped == 0 {
        return Ok(());
    }
    let lanes = packed.chunks(len).zip(slots.chunks_mut(len)).zip(values.chunks(len));
    for ((packed, slots), values) in lanes.filter(|((packed, _), _)| has_ties(packed, position_mask)) {
        // Ties are often in order already: the values are equal, or were nearly sorted.
        if workers.count() > 1 || !is_in_order(codec, slots, values) {
            for_each_tie(packed, position_mask, slots, workers, &|refiner, tied| refiner.sort(codec, tied, values, 1))?;
        }
    }
    Ok(())
}

/// On its own, it is compiled for each type of key, and not for each type of value too.
fn unpack<K: Int>(slots: &mut [usize], packed: &[K], position_mask: K, workers: Workers) {
    keys::map(slots, packed, workers, move |packed: K| (packed & position_mask).unsigned() as usize);
}

#[inline(always)]
fn are_tied<K: Int>(a: K, b: K, position_mask: K) -> bool {
    (a ^ b).unsigned() <= position_mask.unsigned()
}

fn has_ties<K: Int>(packed: &[K], position_mask: K) -> bool {
    vectorised(
        #[inline(always)]
        move |_| packed.iter().zip(&packed[1..]).fold(false, |any, (&a, &b)| any | are_tied(a, b, position_mask)),
    )
}

type Refine<'a> = dyn Fn(&mut Refiner, &mut [usize]) -> Result<(), NoMemory> + Sync + 'a;

/// Shows `refine` each run of positions whose packed keys tie.
fn for_each_tie<K: Int>(
    packed: &[K],
    position_mask: K,
    positions: &mut [usize],
    workers: Workers,
    refine: &Refine<'_>,
) -> Result<(), NoMemory> {
    let tied = move |&a: &K, &b: &K| are_tied(a, b, position_mask);
    let pieces = || keys::between_ties(packed, workers.piece_len(packed.len()), tied);
    workers.try_for_each(pieces().zip(cut(positions, pieces().map(|piece| piece.len()))), |(piece, positions)| {
        let mut refiner = Refiner::default();
        let mut runs = cut(positions, packed[piece].chunk_by(tied).map(<[K]>::len)).filter(|run| run.len() > 1);
        runs.try_for_each(|run| refine(&mut refiner, run))
    })
}

fn is_in_order<S: Int>(codec: Codec<S>, positions: &[usize], values: &[S]) -> bool {
    if positions.len() <= FEW_TIES {
        return positions.is_sorted_by_key(|&position| codec.key(values[position]));
    }
    vectorised(
        #[inline(always)]
        move |_| {
            let mut keys = [S::min_value(); CHECKED_KEYS + 1];
            for positions in positions.chunks(CHECKED_KEYS) {
                keys[0] = keys[CHECKED_KEYS];
                let keys = &mut keys[..=positions.len()];
                keys::fetch(&mut keys[1..], values, positions, 1);
                keys[1..].iter_mut().for_each(|slot| *slot = codec.key(*slot));
                if !keys.iter().zip(&keys[1..]).fold(true, |all, (before, next)| all & (before <= next)) {
                    return false;
                }
            }
            true
        },
    )
}

/// A stable insertion sort. The standard library's sorts take long to compile for each comparison.
pub(super) fn sort_few(positions: &mut [usize], is_less: impl Fn(usize, usize) -> bool) {
    for end in 1..positions.len() {
        let (own, mut at) = (positions[end], end);
        while at > 0 && is_less(own, positions[at - 1]) {
            positions[at] = positions[at - 1];
            at -= 1;
        }
        positions[at] = own;
    }
}

/// Sorts one list of positions after another by the values that they stand for.
#[derive(Default)]
pub(super) struct Refiner {
    values: Scratch,
    order: Scratch,
    scratch: Scratch,
}

impl Refiner {
    /// The positions ascend, and those with equal values keep that order. Their values are `pitch` apart.
    pub fn sort<S: Int>(
        &mut self,
        codec: Codec<S>,
        positions: &mut [usize],
        values: &[S],
        pitch: usize,
    ) -> Result<(), NoMemory> {
        let key = |position: usize| codec.key(values[position * pitch]);
        if positions.len() <= FEW_TIES {
            sort_few(positions, |a, b| key(a) < key(b));
            return Ok(());
        }
        if positions.is_sorted_by_key(|&position| key(position)) {
            return Ok(());
        }
        let fetched = self.values.slots(positions.len())?;
        keys::fetch(fetched, values, positions, pitch);
        let (order, before) = self.order.slots(2 * positions.len())?.split_at_mut(positions.len());
        sort(&Lanes { codec, values: fetched, len: positions.len(), workers: Workers::ONE }, order, &mut self.scratch)?;
        before.copy_from_slice(positions);
        keys::fetch(positions, before, order, 1);
        Ok(())
    }
}
