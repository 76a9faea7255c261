//! Shapes, strides and views with no static rank: the vocabulary that every other layer shares.
//!
//! ndarray's `IxDyn` views would serve, but they are slow to slice and allocate above rank 4, and they cannot walk
//! several operands over a range of positions, which is how work is cut for caches and threads.

mod few;
mod grid;
mod view;

use core::ops::Range;

pub(crate) use few::Few;
pub(crate) use grid::{Dim, Grid, Layout};
pub(crate) use view::{View, ViewMut};

pub(crate) type Shape = Few<usize>;

/// Cuts `range` into consecutive ranges of `size`, of which the last may be shorter.
#[inline]
pub(crate) fn chunks(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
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
