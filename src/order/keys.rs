//! Sorts and counts integer keys, on several threads if a lane is long.

use alloc::vec::Vec;
use core::ops::Range;

use super::codec::Codec;
use crate::kernel::sort::{partition, sample, sort_lanes};
use crate::primitive::Int;
use crate::simd::{vectorised, vectorised_widest};
use crate::strided::cut;
use crate::threads::Workers;

/// The work of sorting one key.
pub(super) const SORT_COST: usize = 32;
/// Keys that are looked at for each bucket of a shared sort, which makes them all one size within a tenth or so.
const SAMPLES_PER_BUCKET: usize = 64;

/// Sets each slot to what `convert` makes of the value beside it.
pub(super) fn map<T: Send, S: Copy + Sync>(
    slots: &mut [T],
    values: &[S],
    workers: Workers,
    convert: impl Fn(S) -> T + Copy + Sync,
) {
    let piece = workers.piece_len(values.len());
    workers.for_each(slots.chunks_mut(piece).enumerate(), |(k, slots)| {
        let values = &values[k * piece..][..slots.len()];
        vectorised(
            #[inline(always)]
            move |_| {
                for k in 0..slots.len().min(values.len()) {
                    slots[k] = convert(values[k]);
                }
            },
        );
    });
}

/// Sets each slot to the key of the value beside it.
pub(super) fn encode<S: Int>(codec: Codec<S>, slots: &mut [S], values: &[S], workers: Workers) {
    map(slots, values, workers, move |bits| codec.key(bits));
}

/// Sets each slot to the value at the position beside it, in units of `pitch`.
#[inline(never)]
pub(super) fn fetch<S: Copy>(slots: &mut [S], values: &[S], positions: &[usize], pitch: usize) {
    slots.iter_mut().zip(positions).for_each(|(slot, &position)| *slot = values[position * pitch]);
}

/// Adds its position to each key of each lane of `len`.
pub(super) fn number<K: Int>(keys: &mut [K], len: usize, workers: Workers) {
    let run = |keys: &mut [K], len: usize, first: usize| {
        vectorised_widest(
            #[inline(always)]
            move |_| {
                for lane in keys.chunks_mut(len) {
                    let mut position = K::wrapped(first as i64);
                    for key in lane {
                        *key = *key | position;
                        position = position.wrapping_add(&K::one());
                    }
                }
            },
        );
    };
    if workers.is_one() || keys.len() > len {
        return run(keys, len, 0);
    }
    let piece = workers.piece_len(len);
    workers.for_each(keys.chunks_mut(piece).enumerate(), |(k, keys)| run(keys, piece, k * piece));
}

/// Sets one table of `counts` for each `piece` of the values to how often `number` gives each of its positions.
pub(super) fn count<S: Copy + Sync>(
    counts: &mut [usize],
    values: &[S],
    piece: usize,
    workers: Workers,
    number: impl Fn(S) -> usize + Copy + Sync,
) {
    let tables = counts.chunks_mut(counts.len() / values.len().div_ceil(piece));
    workers.for_each(tables.zip(values.chunks(piece)), move |(counts, values)| {
        counts.fill(0);
        for &value in values {
            counts[number(value)] += 1;
        }
    });
}

/// Sorts each lane of `len` keys. `spare` is as long as `keys`, and is overwritten.
pub(super) fn sort<K: Int>(keys: &mut [K], spare: &mut [K], len: usize, workers: Workers) {
    match workers.worth(len, SORT_COST) {
        workers if workers.count() == 1 => sort_lanes(keys, spare, len),
        workers => {
            keys.chunks_mut(len).zip(spare.chunks_mut(len)).for_each(|(keys, spare)| sort_shared(keys, spare, workers));
        }
    }
}

/// Each thread divides a share of the keys into buckets by the same pivots. Then each bucket is collected and sorted.
fn sort_shared<K: Int>(keys: &mut [K], spare: &mut [K], workers: Workers) {
    // Each level of pivots moves the keys to the other buffer, so an odd number leaves them in `spare`.
    let buckets: usize = 1 << ((2 * workers.count()).next_power_of_two().ilog2() | 1);
    let samples = (buckets * SAMPLES_PER_BUCKET).min(keys.len());
    let mut samples: Vec<K> = (0..samples).map(|k| sample(keys, samples, k)).collect();
    samples.sort_unstable();
    let pivots: Vec<K> = (1..buckets).map(|bucket| samples[bucket * samples.len() / buckets]).collect();

    let share = keys.len().div_ceil(workers.count());
    let mut found = alloc::vec![0..0; keys.len().div_ceil(share) * buckets];
    let shares = keys.chunks_mut(share).zip(spare.chunks_mut(share)).zip(found.chunks_mut(buckets));
    workers.for_each(shares.enumerate(), |(k, ((keys, spare), found))| divide(keys, spare, k * share, &pivots, found));

    let fragments = |bucket: usize| found[bucket..].iter().step_by(buckets).cloned();
    let lens = || (0..buckets).map(|bucket| fragments(bucket).map(|fragment| fragment.len()).sum());
    workers.for_each(cut(keys, lens()).enumerate(), |(bucket, keys)| {
        for (slots, fragment) in cut(keys, fragments(bucket).map(|fragment| fragment.len())).zip(fragments(bucket)) {
            slots.copy_from_slice(&spare[fragment]);
        }
    });
    workers.for_each(cut(keys, lens()).zip(cut(spare, lens())), |(keys, spare)| sort_lanes(keys, spare, keys.len()));
}

/// Notes where each bucket is `found`, counting from `first`. There is one more than there are pivots.
fn divide<K: Int>(from: &mut [K], to: &mut [K], first: usize, pivots: &[K], found: &mut [Range<usize>]) {
    let middle = pivots.len() / 2;
    let Some(&pivot) = pivots.get(middle) else {
        found[0] = first..first + from.len();
        return;
    };
    let low = partition(from, to, pivot);
    divide(&mut to[..low], &mut from[..low], first, &pivots[..middle], &mut found[..=middle]);
    divide(&mut to[low..], &mut from[low..], first + low, &pivots[middle + 1..], &mut found[middle + 1..]);
}

/// Cuts sorted items into pieces of `piece` or more, and never between two that are `tied`.
pub(super) fn between_ties<T>(
    items: &[T],
    piece: usize,
    tied: impl Fn(&T, &T) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    core::iter::from_fn(move || {
        let least = items.len().min(start + piece);
        let last = items[start..least].last()?;
        let end = least + items[least..].partition_point(|next| tied(last, next));
        Some(core::mem::replace(&mut start, end)..end)
    })
}
