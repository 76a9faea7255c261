//! Cuts ranges of positions into pieces.

use core::ops::Range;

/// Cuts `range` into consecutive ranges of `size`, of which the last may be shorter.
#[inline]
pub(crate) fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let Range { mut start, end } = range;
    core::iter::from_fn(move || {
        let chunk = start..end.min(start.saturating_add(size.max(1)));
        start = chunk.end;
        (!chunk.is_empty()).then_some(chunk)
    })
}

/// Piece `k` of `0..len` cut into `pieces` ranges, the longer ones first.
#[inline]
pub(crate) fn share(len: usize, pieces: usize, k: usize) -> Range<usize> {
    let start = |k: usize| len / pieces * k + k.min(len % pieces);
    start(k)..start(k + 1)
}

/// Replaces the length of each range with where it starts, if they lie end to end.
#[inline]
pub(crate) fn lens_to_starts(lens: &mut [usize]) {
    lens.iter_mut().fold(0, |start, len| start + core::mem::replace(len, start));
}

/// Pieces of these lengths, from the front. Panics if they do not fit.
pub(crate) fn cut<T>(mut items: &mut [T], lens: impl Iterator<Item = usize>) -> impl Iterator<Item = &mut [T]> {
    lens.map(move |len| items.split_off_mut(..len).expect("the pieces fit"))
}

/// The first position of the range of which `is_before` does not hold, or else its end. It holds only of earlier ones.
#[inline]
pub(crate) fn partition_point(mut rest: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !rest.is_empty() {
        let middle = rest.start + rest.len() / 2;
        rest = if is_before(middle) { middle + 1..rest.end } else { rest.start..middle };
    }
    rest.start
}
