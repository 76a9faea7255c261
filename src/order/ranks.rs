//! Finds the values at some ranks of each lane's order, in linear time if those are few.

use super::values::{self, Lanes};
use crate::kernel::sort::{NETWORK_LEN, select};
use crate::machine::tuned;
use crate::memory::{NoMemory, Scratch};
use crate::primitive::Int;

/// Ranks in the order in which they are wanted, and the distinct ones in ascending order.
pub(crate) struct Ranks<'a> {
    pub wanted: &'a [usize],
    pub ascending: &'a [usize],
}

/// Writes a value for each wanted rank, for each lane.
pub(super) fn find<S: Int>(
    lanes: &Lanes<'_, S>,
    ranks: &Ranks<'_>,
    slots: &mut [S],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    // Narrow keys are sorted by counting, and short lanes many at a time. The constant spares the build the other way.
    if const { S::BITS < i32::BITS } {
        return by_sorting(lanes, ranks, slots, scratch);
    }
    let are_few = lanes.len > tuned(NETWORK_LEN) && ranks.ascending.len() <= lanes.len / tuned(NETWORK_LEN);
    if are_few { by_selecting(lanes, ranks, slots, scratch) } else { by_sorting(lanes, ranks, slots, scratch) }
}

fn by_sorting<S: Int>(
    lanes: &Lanes<'_, S>,
    ranks: &Ranks<'_>,
    slots: &mut [S],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let sorted = scratch.slots(lanes.values.len())?;
    values::sort(lanes, sorted, &mut Scratch::default())?;
    for (slots, sorted) in slots.chunks_mut(ranks.wanted.len()).zip(sorted.chunks(lanes.len)) {
        slots.iter_mut().zip(ranks.wanted).for_each(|(slot, &rank)| *slot = sorted[rank]);
    }
    Ok(())
}

fn by_selecting<S: Int>(
    lanes: &Lanes<'_, S>,
    ranks: &Ranks<'_>,
    slots: &mut [S],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = lanes;
    let results = slots.chunks_mut(ranks.wanted.len());
    let (keys, spare) = scratch.slots::<S>(2 * len)?.split_at_mut(len);
    let mut found = Scratch::default();
    let found = found.slots::<S>(ranks.ascending.len())?;
    for (slots, lane) in results.zip(values.chunks(len)) {
        super::keys::encode(codec, keys, lane, workers);
        select(keys, spare, ranks.ascending, found);
        let mut first = 0;
        for same in found.chunk_by_mut(|a, b| a == b) {
            let (key, own_ranks) = (same[0], &ranks.ascending[first..first + same.len()]);
            first += same.len();
            same.fill(codec.bits(key));
            if codec.is_float() && codec.shared_keys().contains(&key) {
                // Zeros and NaNs differ in their bits, and keep their order.
                let mut rank = lane.iter().filter(|&&bits| codec.key(bits) < key).count();
                let mut own = lane.iter().filter(|&&bits| codec.key(bits) == key);
                for (slot, &wanted) in same.iter_mut().zip(own_ranks) {
                    *slot = *own.nth(wanted - rank).expect("the rank has this key");
                    rank = wanted + 1;
                }
            }
        }
        for (slot, rank) in slots.iter_mut().zip(ranks.wanted) {
            *slot = found[ranks.ascending.partition_point(|lesser| lesser < rank)];
        }
    }
    Ok(())
}
