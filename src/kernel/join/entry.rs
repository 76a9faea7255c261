//! The kernel's entries.

use alloc::vec::Vec;

use ndarray::{Array, ArrayRef, Dimension};

use super::job;
use super::parts::{Direction, JoinAxis, JoinJob, Part, Source, Whole};
use crate::kernel::support::{Buffer, Memory, Op, Threads, Written, reserve};
use crate::strided::{Dim, Few, Layout, View, ViewMut};
use crate::tuning::NEW_PAGES;

/// Fills `whole` with what `source` makes of each item, and skips the empty ones. Panics unless they fit.
///
/// `source` is a plain function of an item that stays borrowed, so it answers alike each time that it is asked.
pub(crate) fn join<'a, P, B>(
    whole: ViewMut<'_, B>,
    axis: JoinAxis,
    items: &'a [P],
    source: fn(&'a P) -> Source<'a, B>,
    threads: Threads<B>,
) -> Written {
    let (len, workers) = (whole.layout().len(), threads.workers());
    let part = |k: usize| {
        let Source { part, initialises, .. } = source(&items[k]);
        assert!(initialises || !whole.is_fresh());
        Part { op: part.op.for_output(len, len, whole.has_new_pages(), workers), ..part }
    };
    let erased = Whole { memory: Memory::of_mut(&whole), layout: whole.layout(), axis, direction: Direction::Join };
    // SAFETY: a source's op writes `B`, and reads `B` or a primitive, so `threads` vouches for both.
    unsafe { job::run(JoinJob { whole: erased, count: items.len(), part: &part }, workers) };
    // SAFETY: the job checked that the parts cover the whole.
    unsafe { Written::of(&whole) }
}

/// Copies each position of `axis` to one of `outs`. Panics unless they fit.
///
/// `array` and `array_mut` find the same array in an item, and the second makes it the sole owner of its elements.
pub(crate) fn split_into<P, B, A, D: Dimension>(
    whole: &View<'_, A>,
    axis: usize,
    outs: &mut [P],
    array: fn(&P) -> &ArrayRef<B, D>,
    array_mut: fn(&mut P) -> &mut ArrayRef<B, D>,
    op: &Op<'_, B, A>,
    threads: Threads<B, A>,
) {
    outs.iter_mut().for_each(|out| _ = array_mut(out));
    let op = op.erased(false).for_output(whole.len(), whole.len(), false, threads.workers());
    let part = |k: usize| Part::of(array(&outs[k]), op);
    // SAFETY: each array now owns its elements alone, and `outs` stays borrowed exclusively, so they may be written.
    // The op and the threads are for the two types.
    unsafe { job::run(JoinJob { whole: to_split(whole, axis), count: outs.len(), part: &part }, threads.workers()) };
}

/// Copies each position of `axis` to a new array, unless the memory is refused.
pub(crate) fn split_new<B, A, D: Dimension>(
    whole: &View<'_, A>,
    axis: usize,
    op: &Op<'_, B, A>,
    threads: Threads<B, A>,
) -> Option<Vec<Array<B, D>>> {
    let mut shape = whole.shape();
    let count = shape.remove(axis);
    let mut buffers = reserve::<Buffer<B, D>>(count)?;
    let mut arrays = reserve(count)?;
    for _ in 0..count {
        buffers.push(Buffer::new(&shape)?);
    }
    // Each part may be too small to have been asked about its pages.
    let has_new_pages = whole.len().saturating_mul(size_of::<B>()) >= NEW_PAGES;
    let op = op.erased(true).for_output(whole.len(), whole.len(), has_new_pages, threads.workers());
    let strides: Few<isize> = Layout::row_major(&shape, 0, 1).dims.iter().map(Dim::stride).collect();
    let part = |k: usize| Part { memory: buffers[k].memory(), shape: &shape, strides: &strides, op };
    // SAFETY: the buffers are this function's alone. The op initialises, and it and the threads are for the two types.
    unsafe { job::run(JoinJob { whole: to_split(whole, axis), count, part: &part }, threads.workers()) };
    arrays.extend(buffers.into_iter().map(|mut buffer| {
        // SAFETY: the job wrote every part in full.
        let written = unsafe { Written::of(&buffer.view()) };
        buffer.finish(written)
    }));
    Some(arrays)
}

#[inline]
fn to_split<'a, A>(whole: &'a View<'_, A>, axis: usize) -> Whole<'a> {
    Whole { memory: Memory::of(whole), layout: whole.layout(), axis: JoinAxis::New(axis), direction: Direction::Split }
}
