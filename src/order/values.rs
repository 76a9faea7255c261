//! Sorts the values themselves.

use bytemuck::cast_slice_mut;

use super::codec::{Codec, Survey};
use super::keys;
use crate::memory::{NoMemory, Scratch};
use crate::primitive::Int;
use crate::threads::Workers;

/// Elements for each possible key, from which counting them beats sorting them.
const COUNTED_PER_KEY: usize = 3;
/// Possible keys up to which their counts stay in the cache.
const MOST_COUNTED_KEYS: usize = 1 << 16;

/// Lanes of `len` values, one after another, and what to sort them with.
pub(super) struct Lanes<'a, S> {
    pub codec: Codec<S>,
    pub values: &'a [S],
    pub len: usize,
    pub workers: Workers,
}

/// Writes each lane in order.
pub(super) fn sort<S: Int>(lanes: &Lanes<'_, S>, slots: &mut [S], scratch: &mut Scratch) -> Result<(), NoMemory> {
    let survey = lanes.codec.survey(lanes.values, lanes.workers);
    match survey.keys_within((lanes.len / COUNTED_PER_KEY).min(MOST_COUNTED_KEYS)) {
        Some(keys) => by_counting(lanes, survey, keys, slots, scratch)?,
        None if const { S::BITS > 32 } && survey.height_bits() > 32 => {
            by_keys::<S, i64>(lanes, survey, slots, scratch)?
        }
        None => by_keys::<S, i32>(lanes, survey, slots, scratch)?,
    }
    if Codec::<S>::HAS_FLOATS && survey.loses_bits {
        for (sorted, values) in slots.chunks_mut(lanes.len).zip(lanes.values.chunks(lanes.len)) {
            restore(lanes.codec, sorted, values);
        }
    }
    Ok(())
}

fn by_counting<S: Int>(
    &Lanes { codec, values, len, workers }: &Lanes<'_, S>,
    survey: Survey<S>,
    keys: usize,
    slots: &mut [S],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let piece = len.div_ceil(workers.count()).max(keys);
    let counts = scratch.slots(len.div_ceil(piece) * keys)?;
    for (values, slots) in values.chunks(len).zip(slots.chunks_mut(len)) {
        keys::count(counts, values, piece, workers, move |bits| survey.height(codec.key(bits)) as usize);
        let mut done = 0;
        for height in 0..keys {
            let count: usize = counts[height..].iter().step_by(keys).sum();
            let bits = codec.bits(survey.least.wrapping_add(&S::wrapped(height as i64)));
            // Writing a whole group whatever the count spares a branch that cannot be predicted.
            match slots[done..].first_chunk_mut::<16>() {
                Some(group) if count <= 16 => *group = [bits; 16],
                _ => slots[done..done + count].fill(bits),
            }
            done += count;
        }
    }
    Ok(())
}

/// The heights of the keys fit `K`.
fn by_keys<S: Int, K: Int>(
    &Lanes { codec, values, len, workers }: &Lanes<'_, S>,
    survey: Survey<S>,
    slots: &mut [S],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    // Moves the least key to the least `K`, if that is narrower.
    let shift = if K::BITS < S::BITS { survey.least.into().wrapping_sub(K::min_value().into()) } else { 0 };
    let (keys, spare) = if const { S::BITS >= K::BITS } {
        (scratch.shared_slots(values.len(), workers)?, &mut cast_slice_mut(slots)[..values.len()])
    } else {
        scratch.shared_slots(2 * values.len(), workers)?.split_at_mut(values.len())
    };
    keys::map(keys, values, workers, move |bits| K::wrapped(codec.key(bits).into().wrapping_sub(shift)));
    keys::sort(keys, spare, len, workers);
    keys::map(slots, keys, workers, move |key: K| codec.bits(S::wrapped(key.into().wrapping_add(shift))));
    Ok(())
}

/// Puts back a lane's own zeros and NaNs, in their order.
fn restore<S: Int>(codec: Codec<S>, sorted: &mut [S], values: &[S]) {
    for key in codec.shared_keys() {
        let start = sorted.partition_point(|&bits| codec.key(bits) < key);
        let end = sorted.partition_point(|&bits| codec.key(bits) <= key);
        let own = values.iter().filter(|&&bits| codec.key(bits) == key);
        sorted[start..end].iter_mut().zip(own).for_each(|(slot, &bits)| *slot = bits);
    }
}
