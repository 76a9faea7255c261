//! Sorts keys that are too few to fill the network, whose lanes would mostly be idle.

use super::partition::{partition, pivot};
use crate::primitive::Int;
use crate::simd::{keep_turns_apart, vectorised_widest};

/// Keys up to which comparing each with all the others is quickest, since it takes no branch.
const RANKED: usize = 64;

/// `spare` is as long as `keys`, and is overwritten.
pub(super) fn sort<K: Int>(keys: &mut [K], spare: &mut [K]) {
    sort_into(keys, spare, true);
}

/// The keys end up where they came from if `stays`, and else in the other buffer.
fn sort_into<K: Int>(keys: &mut [K], other: &mut [K], stays: bool) {
    let len = keys.len();
    if len <= RANKED {
        let mut ranked = [K::min_value(); RANKED];
        by_rank(keys, &mut ranked);
        let mut last = K::min_value();
        // Equal keys have one rank, and leave a gap after it.
        for (slot, &key) in if stays { keys } else { other }.iter_mut().zip(&ranked) {
            last = last.max(key);
            *slot = last;
        }
        return;
    }
    let low = partition(keys, other, pivot(keys));
    if low.min(len - low) < len / 16 {
        // Many keys are equal, or the pivot was poor. The standard library's sort has no bad case.
        other.sort_unstable();
        return keys.copy_from_slice(other);
    }
    sort_into(&mut other[..low], &mut keys[..low], !stays);
    sort_into(&mut other[low..], &mut keys[low..], !stays);
}

/// Puts each key after as many slots as there are lesser keys.
#[inline(never)]
fn by_rank<K: Int>(keys: &[K], ranked: &mut [K; RANKED]) {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            for some in keys.chunks(16) {
                let group: [K; 16] = match (some.first_chunk(), keys.last_chunk()) {
                    (Some(whole), _) | (None, Some(whole)) => *whole,
                    (None, None) => core::array::from_fn(|k| some[k.min(some.len() - 1)]),
                };
                let mut ranks = [K::zero(); 16];
                for &other in keys {
                    for k in 0..16 {
                        ranks[k] = ranks[k].wrapping_add(&if other < group[k] { K::one() } else { K::zero() });
                    }
                    keep_turns_apart();
                }
                for (rank, key) in core::hint::black_box(ranks).into_iter().zip(group) {
                    ranked[rank.unsigned() as usize % RANKED] = key;
                }
            }
        },
    );
}
