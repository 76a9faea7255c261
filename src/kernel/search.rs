//! Binary searches of sorted integers.

use core::hint::select_unpredictable;

use crate::primitive::Int;

/// Binary searches that take their steps together.
pub(crate) const SEARCHES_AT_ONCE: usize = 16;

/// Sets each slot to how many of the `sorted` have a key below that of its query. Panics if there are none.
///
/// A step of a search waits for memory and never branches, so several searches take each step together.
#[inline(always)]
pub(crate) fn count_below<S: Int>(sorted: &[S], key: impl Fn(S) -> S, queries: &[S], slots: &mut [usize]) {
    assert!(!sorted.is_empty());
    // SAFETY: it is called with positions below `start + len`. That is at first the length of `sorted`, and never grows.
    let key_at = |position: usize| key(unsafe { *sorted.get_unchecked(position) });
    for (queries, slots) in queries.chunks(SEARCHES_AT_ONCE).zip(slots.chunks_mut(SEARCHES_AT_ONCE)) {
        let mut wanted = [S::zero(); SEARCHES_AT_ONCE];
        wanted[..queries.len()].copy_from_slice(queries);
        let mut starts = [0; SEARCHES_AT_ONCE];
        let mut len = sorted.len();
        while len > 1 {
            let half = len / 2;
            for (start, &wanted) in starts.iter_mut().zip(&wanted) {
                *start = select_unpredictable(key_at(*start + half) < wanted, *start + half, *start);
            }
            len -= half;
        }
        for ((slot, start), wanted) in slots.iter_mut().zip(starts).zip(wanted) {
            *slot = start + usize::from(key_at(start) < wanted);
        }
    }
}

/// [`count_below`] where the `sorted` are keys already.
#[inline(never)]
pub(crate) fn count_keys_below<S: Int>(sorted: &[S], queries: &[S], slots: &mut [usize]) {
    count_below(sorted, |key| key, queries, slots);
}
