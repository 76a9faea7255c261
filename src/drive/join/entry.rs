//! The safe entries, which know the element types.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use ndarray::{Array, Dimension};

use super::part::{Part, Source};
use super::whole::Whole;
use crate::drive::memory::Memory;
use crate::drive::proof::Threads;
use crate::drive::transfer::Mover;
use crate::memory::{NoMemory, Written, unwritten};
use crate::strided::{Input, Slots};

/// Parts with no elements are skipped. The others make up the shape of `out`. If they do not, it panics, or copies
/// them in row-major order.
#[inline(always)]
pub(crate) fn join<'a, B>(
    out: Slots<'_, B>,
    axis: usize,
    parts: impl Iterator<Item = Source<'a, B>>,
    threads: Threads<B>,
) -> Written {
    let whole = Whole::new(Memory::of_slots(&out), out.axes(), axis, false, threads.workers());
    // SAFETY: each transfer is from its part's type to `B`, the slots are borrowed exclusively, and `threads` vouches
    // for the types. The parts cover the slots.
    unsafe {
        whole.run(parts.map(|source| source.part));
        Written::of(&out)
    }
}

/// There is a part for each slice of the axis, with its shape. If not, it panics, or fills them in row-major order.
#[inline(always)]
pub(crate) fn split_into<'a, D: 'a, S>(
    whole: Input<'_, S>,
    axis: usize,
    parts: impl Iterator<Item = Slots<'a, D>>,
    mover: &Mover<D, S>,
    threads: Threads<D, S>,
) {
    let memory = Memory::of_input(whole);
    let whole = Whole::new(memory, whole.axes(), axis, true, threads.workers());
    // SAFETY: the transfer is for these types, each part is borrowed exclusively, and `threads` vouches for the types.
    unsafe { whole.run(parts.map(|slots| Part::of_slots(slots, mover))) }
}

/// A new array of shape `dim` for each slice of the axis. Panics unless that is their shape.
#[inline(always)]
pub(crate) fn split_new<D, S, E: Dimension>(
    whole: Input<'_, S>,
    axis: usize,
    dim: E,
    mover: &Mover<D, S>,
    threads: Threads<D, S>,
) -> Result<Vec<Array<D, E>>, NoMemory> {
    let count = whole.shape()[axis];
    let mut parts: Vec<Array<MaybeUninit<D>, E>> = unwritten(count, &dim)?;
    assert_eq!(count * dim.size(), whole.len());
    split_into(whole, axis, parts.iter_mut().map(|part| Slots::of_unwritten(part)), mover, threads);
    // SAFETY: the split has written each part that has elements.
    Ok(parts.into_iter().map(|part| unsafe { part.assume_init() }).collect())
}
