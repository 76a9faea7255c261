//! Quicksort between two buffers, down to parts that the network takes.

use core::ops::{Range, RangeInclusive};

use super::network::{MOST_LANES, NETWORK_LEN, Network, lanes_at_once};
use super::partition::{partition, pivot};
use crate::kernel::transpose::SIDE;
use crate::primitive::Int;
use crate::simd::vectorised_widest;
use crate::strided::Few;

/// Ranges of lengths by which short parts are grouped for the network.
const LEAF_CLASSES: usize = 8;

/// Sorts each lane of `len` keys. `spare` is as long as `keys`, and is overwritten.
pub(crate) fn sort_lanes<K: Int>(keys: &mut [K], spare: &mut [K], len: usize) {
    match len {
        0 | 1 => {}
        _ if !vectorised_widest(|isa| isa.sorts()) => keys.chunks_mut(len).for_each(<[K]>::sort_unstable),
        _ if keys.len() <= 3 * len && keys.len() <= 3 * NETWORK_LEN => {
            keys.chunks_mut(len).for_each(|lane| super::few::sort(lane, &mut spare[..len]));
        }
        ..=NETWORK_LEN => Network::new().sort_lanes(keys, len),
        _ => sort_long_lanes(keys, spare, len),
    }
}

/// Keys that belong together, in the buffer `side`.
#[derive(Clone)]
struct Part {
    at: Range<usize>,
    side: usize,
}

/// The buffer that the keys come in and end up in.
const HOME: usize = 0;

#[inline(never)]
fn sort_long_lanes<K: Int>(keys: &mut [K], spare: &mut [K], len: usize) {
    let starts = (0..keys.len()).step_by(len);
    let mut sorter = Sorter::new([keys, spare]);
    for start in starts {
        sorter.sort(Part { at: start..start + len, side: HOME }, K::min_value()..=K::max_value(), 2 * len.ilog2());
    }
    // What is left over goes in as few groups as possible, longest first.
    let mut rest: Few<Part, { LEAF_CLASSES * MOST_LANES }> = Few::new();
    sorter.leaves.iter_mut().rev().for_each(|class| rest.append(class));
    rest.chunks(sorter.at_once).for_each(|leaves| sorter.sort_leaves(leaves));
}

struct Sorter<'a, K> {
    sides: [&'a mut [K]; 2],
    /// Short parts, which wait for others of about their length.
    leaves: [Few<Part, MOST_LANES>; LEAF_CLASSES],
    /// How many of those the network takes.
    at_once: usize,
    padded: [K; MOST_LANES * NETWORK_LEN],
    network: Network,
}

impl<'a, K: Int> Sorter<'a, K> {
    #[inline(always)]
    fn new(sides: [&'a mut [K]; 2]) -> Self {
        let at_once = vectorised_widest(lanes_at_once::<K>);
        Self { sides, leaves: Default::default(), at_once, padded: [K::zero(); _], network: Network::new() }
    }

    /// The part's keys are within `bounds`. It may be partitioned `depth` times over.
    fn sort(&mut self, part: Part, bounds: RangeInclusive<K>, depth: u32) {
        let (least, greatest) = bounds.into_inner();
        let Range { start, end } = part.at;
        if least == greatest || start == end {
            return self.sides[HOME][part.at].fill(least);
        }
        if part.at.len() <= NETWORK_LEN {
            return self.queue(part);
        }
        let [home, spare] = self.sides.each_mut().map(|side| &mut side[start..end]);
        let (from, to) = if part.side == HOME { (home, spare) } else { (spare, home) };
        if depth == 0 {
            // The pivots have been poor, and the standard library's sort has no bad case.
            from.sort_unstable();
            return to.copy_from_slice(from);
        }
        let pivot = pivot(from);
        if from[0] == pivot && are_all(from, pivot) {
            return self.sides[HOME][part.at].fill(pivot);
        }
        // A pivot at the top would divide nothing. One below it sets the greatest keys apart, and they are then done.
        let pivot = pivot.min(greatest - K::one());
        let middle = start + partition(from, to, pivot);
        self.sort(Part { at: start..middle, side: 1 - part.side }, least..=pivot, depth - 1);
        self.sort(Part { at: middle..end, side: 1 - part.side }, pivot + K::one()..=greatest, depth - 1);
    }

    fn queue(&mut self, leaf: Part) {
        let class = &mut self.leaves[(leaf.at.len() - 1) * LEAF_CLASSES / NETWORK_LEN];
        class.push(leaf);
        if class.len() == self.at_once {
            let leaves = core::mem::take(class);
            self.sort_leaves(&leaves);
        }
    }

    /// Pads some leaves to one length, sorts them, and brings them home.
    fn sort_leaves(&mut self, leaves: &[Part]) {
        let len = leaves.iter().map(|leaf| leaf.at.len()).fold(1, usize::max).next_multiple_of(SIDE);
        let padded = &mut self.padded[..leaves.len() * len];
        padded.fill(K::max_value());
        for (lane, leaf) in padded.chunks_mut(len).zip(leaves) {
            lane[..leaf.at.len()].copy_from_slice(&self.sides[leaf.side][leaf.at.clone()]);
        }
        self.network.sort_lanes(padded, len);
        for (lane, leaf) in padded.chunks(len).zip(leaves) {
            self.sides[HOME][leaf.at.clone()].copy_from_slice(&lane[..leaf.at.len()]);
        }
    }
}

fn are_all<K: Int>(keys: &[K], key: K) -> bool {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            keys.chunks(NETWORK_LEN).all(|some| some.iter().fold(K::zero(), |any, &own| any | (own ^ key)).is_zero())
        },
    )
}

#[test]
fn poor_pivots_end_in_the_standard_sort() {
    let mut keys: alloc::vec::Vec<i32> = (0..1000).map(|k| k * 7919 % 1000).collect();
    let mut spare = keys.clone();
    for depth in 0..3 {
        keys.rotate_left(123);
        let mut sorter = Sorter::new([&mut keys[..], &mut spare[..]]);
        sorter.sort(Part { at: 0..1000, side: HOME }, 0..=999, depth);
        for leaves in core::mem::take(&mut sorter.leaves) {
            sorter.sort_leaves(&leaves);
        }
        assert!(keys.iter().copied().eq(0..1000));
    }
}
