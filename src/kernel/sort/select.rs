//! Quickselect between two buffers, for several ranks at once.

use super::partition::{partition, pivot};
use super::quick::sort_lanes;
use crate::primitive::Int;

/// Keys up to which sorting them all is as quick.
const SORTED: usize = 64;

/// Writes the key at each of some ascending `ranks` of their order. Both buffers are overwritten.
pub(crate) fn select<K: Int>(keys: &mut [K], spare: &mut [K], ranks: &[usize], found: &mut [K]) {
    select_from(0, keys, spare, ranks, found, 2 * keys.len().ilog2());
}

/// The least of the keys has the rank `first`. They may be partitioned `depth` times over.
fn select_from<K: Int>(first: usize, keys: &mut [K], spare: &mut [K], ranks: &[usize], found: &mut [K], depth: u32) {
    if ranks.is_empty() {
        return;
    }
    if keys.len() <= SORTED || depth == 0 {
        sort_lanes(keys, spare, keys.len());
        return found.iter_mut().zip(ranks).for_each(|(slot, rank)| *slot = keys[rank - first]);
    }
    let pivot = pivot(keys);
    let mut low = partition(keys, spare, pivot);
    // A pivot at the top divides nothing. One below it sets the greatest keys apart, and they are then done.
    let is_top = low == keys.len();
    if is_top {
        low = pivot.checked_sub(&K::one()).map_or(0, |below| partition(keys, spare, below));
    }
    let (low_ranks, high_ranks) = ranks.split_at(ranks.partition_point(|&rank| rank < first + low));
    let (low_found, high_found) = found.split_at_mut(low_ranks.len());
    select_from(first, &mut spare[..low], &mut keys[..low], low_ranks, low_found, depth - 1);
    if is_top {
        return high_found.fill(pivot);
    }
    select_from(first + low, &mut spare[low..], &mut keys[low..], high_ranks, high_found, depth - 1);
}
