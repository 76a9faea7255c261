//! Divides keys by a pivot.

use crate::primitive::Int;
use crate::simd::{Isa, keep_turns_apart, vectorised_widest};

/// Copies the keys that are at most `pivot` to the front of `dst` and the others to its back, and counts the former.
#[inline(never)]
pub(crate) fn partition<K: Int>(src: &[K], dst: &mut [K], pivot: K) -> usize {
    assert!(matches!(size_of::<K>(), 4 | 8), "the vector steps are for no other keys");
    vectorised_widest(
        #[inline(always)]
        move |isa| match isa.partitioned::<K>() {
            4 => by_vectors::<K, 4>(isa, src, dst, pivot),
            8 => by_vectors::<K, 8>(isa, src, dst, pivot),
            _ => by_vectors::<K, 16>(isa, src, dst, pivot),
        },
    )
}

/// Each step writes all its keys to both ends of the gap between the two, and moves each end past those that belong.
/// The gap stays a whole number of vectors, so those two writes lie apart until the last step, where they are the same.
#[inline(always)]
fn by_vectors<K: Int, const N: usize>(isa: Isa, src: &[K], dst: &mut [K], pivot: K) -> usize {
    assert_eq!(src.len(), dst.len());
    let mut gap = 0..dst.len();
    let (singles, vectors) = if isa.sorts() { src.as_rchunks::<N>() } else { (src, &[][..]) };
    for &key in singles {
        dst[gap.start] = key;
        dst[gap.end - 1] = key;
        gap.start += usize::from(key <= pivot);
        gap.end -= usize::from(key > pivot);
        keep_turns_apart();
    }
    for &keys in vectors {
        let (keys, above) = isa.partition(keys, pivot);
        // SAFETY: `above` is at most `N`, so the gap stays within `dst`. It has a slot for each key that is left, and
        // those are at least this vector.
        unsafe {
            dst.as_mut_ptr().add(gap.start).cast::<[K; N]>().write(keys);
            dst.as_mut_ptr().add(gap.end - N).cast::<[K; N]>().write(keys);
        }
        gap.start += N - above;
        gap.end -= above;
    }
    gap.start
}

/// Sample `k` of `count`: one of that share of the keys, at a place that falls in with no pattern.
#[inline(always)]
pub(crate) fn sample<K: Copy>(keys: &[K], count: usize, k: usize) -> K {
    let share = keys.len() / count;
    let fraction = ((keys.len() + k * k) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    keys[k * share + ((u128::from(fraction) * share as u128) >> 64) as usize]
}

/// The median of three medians of three.
pub(super) fn pivot<K: Int>(keys: &[K]) -> K {
    let median = |[a, b, c]: [K; 3]| a.min(b).max(a.max(b).min(c));
    median(core::array::from_fn(|group| median(core::array::from_fn(|third| sample(keys, 9, 3 * third + group)))))
}
