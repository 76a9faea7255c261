//! Finds the least or the greatest of `f32` or `f64`, and gives up where there may be a NaN, or on under 128 bytes.

use core::array;
use core::hint::select_unpredictable;

use bytemuck::{Pod, cast, cast_slice, pod_read_unaligned};
use num_traits::Float;

use crate::simd::portable::Vector;
use crate::simd::{Isa, keep_turns_apart, vectorised};

/// The vectors of one turn of a loop.
type Group = [Vector; 4];

#[inline(never)]
pub(crate) fn value<F: Float + Pod, const MAX: bool>(lane: &[F]) -> Option<F> {
    vectorised(
        #[inline(always)]
        move |isa| best::<F, MAX>(isa, lane),
    )
}

/// Writes the first position of the extreme for each lane, until it gives up on one. Returns how many it did.
#[inline(never)]
pub(crate) fn positions<F: Float + Pod, const MAX: bool>(values: &[F], len: usize, slots: &mut [usize]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for (slot, lane) in slots.iter_mut().zip(values.chunks_exact(len)) {
                let Some(best) = best::<F, MAX>(isa, lane) else { break };
                *slot = first_position(isa, lane, best);
                done += 1;
            }
            done
        },
    )
}

/// The groups from the start of a lane, and one at its end that may overlap them. `None` if it is too short for that.
#[inline(always)]
fn groups<F: Pod>(lane: &[F]) -> Option<(&[[u8; size_of::<Group>()]], Group)> {
    let bytes: &[u8] = cast_slice(lane);
    let last = bytes.last_chunk::<{ size_of::<Group>() }>()?;
    Some((bytes[..bytes.len() - 1].as_chunks().0, pod_read_unaligned(last)))
}

#[inline(always)]
fn best<F: Float + Pod, const MAX: bool>(isa: Isa, lane: &[F]) -> Option<F> {
    let (whole, mut bests) = groups(lane)?;
    // A sum is the cheapest way to remember a NaN. Infinities of both signs pass for one too.
    let mut sums = bests;
    for &group in whole {
        let group: Group = cast(group);
        for k in 0..group.len() {
            bests[k] = isa.extreme::<F, MAX>(bests[k], group[k]);
            sums[k] = isa.sum::<F>(sums[k], group[k]);
        }
        keep_turns_apart();
    }
    let sum = isa.sum::<F>(isa.sum::<F>(sums[0], sums[1]), isa.sum::<F>(sums[2], sums[3]));
    if isa.equal::<F>(sum, sum).count_ones() as usize != size_of::<Vector>() / size_of::<F>() {
        return None;
    }
    let halves = [isa.extreme::<F, MAX>(bests[0], bests[1]), isa.extreme::<F, MAX>(bests[2], bests[3])];
    let mut best = isa.extreme::<F, MAX>(halves[0], halves[1]);
    // Each lane meets ever nearer ones, so that all end as the extreme.
    for words in [4, 2, 1] {
        if words * size_of::<i32>() >= size_of::<F>() {
            best = isa.extreme::<F, MAX>(best, array::from_fn(|word| best[word ^ words]));
        }
    }
    Some(pod_read_unaligned(&cast_slice(&best)[..size_of::<F>()]))
}

/// It looks at every group, from the last to the first, since where to stop could not be predicted.
#[inline(always)]
fn first_position<F: Float + Pod>(isa: Isa, lane: &[F], wanted: F) -> usize {
    let per_vector = size_of::<Vector>() / size_of::<F>();
    let per_group = size_of::<Group>() / size_of::<F>();
    let wanted: Vector = pod_read_unaligned(cast_slice(&[wanted; 8][..per_vector]));
    let (whole, last) = groups(lane).expect("its extreme was found");
    let mut found = lane.len() - per_group + matches::<F>(isa, last, wanted).trailing_zeros() as usize;
    for (k, &group) in whole.iter().enumerate().rev() {
        let bits = matches::<F>(isa, cast(group), wanted);
        found = select_unpredictable(bits == 0, found, k * per_group + bits.trailing_zeros() as usize);
        keep_turns_apart();
    }
    found
}

/// One bit for each float of the group, set if it is the one wanted.
#[inline(always)]
fn matches<F: Float + Pod>(isa: Isa, group: Group, wanted: Vector) -> u32 {
    let mut bits = 0;
    for (k, vector) in group.into_iter().enumerate() {
        bits |= isa.equal::<F>(vector, wanted) << (k * size_of::<Vector>() / size_of::<F>());
    }
    bits
}
