//! Divides keys by a pivot.

use bytemuck::{cast_slice, pod_read_unaligned};

use crate::simd::arch::portable::Vector;
use crate::simd::{Int, vectorised};

/// Copies the keys that are at most `pivot` to the front of `dst` and the others to its back, and counts the former.
///
/// Each step writes all its keys to both ends of the gap between the two, and moves each end past those that belong.
/// The gap stays a whole number of vectors, so those two writes lie apart until the last step, where they are the same.
#[inline(never)]
pub(crate) fn partition<K: Int>(src: &[K], dst: &mut [K], pivot: K) -> usize {
    assert!(src.len() == dst.len() && size_of::<K>() >= 4);
    vectorised(
        #[inline(always)]
        move |isa| {
            let lanes = size_of::<Vector>() / size_of::<K>();
            let mut gap = 0..dst.len();
            let (singles, vectors) = src.split_at(if isa.sorts() { src.len() % lanes } else { src.len() });
            for &key in singles {
                dst[gap.start] = key;
                dst[gap.end - 1] = key;
                gap.start += usize::from(key <= pivot);
                gap.end -= usize::from(key > pivot);
            }
            for keys in vectors.chunks_exact(lanes) {
                let (keys, above) = isa.partition(pod_read_unaligned(cast_slice(keys)), pivot);
                // SAFETY: `above` is at most `lanes`, so the gap stays within `dst`. It has a slot for each key that is
                // left, and those are at least this vector.
                unsafe {
                    dst.as_mut_ptr().add(gap.start).cast::<Vector>().write_unaligned(keys);
                    dst.as_mut_ptr().add(gap.end - lanes).cast::<Vector>().write_unaligned(keys);
                }
                gap.start += lanes - above;
                gap.end -= above;
            }
            gap.start
        },
    )
}
