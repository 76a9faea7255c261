//! One of the arrays that are joined, or split into.

use core::marker::PhantomData;

use crate::drive::memory::Memory;
use crate::drive::transfer::{Mover, Transfer};
use crate::strided::{Axes, Input, Slots};

/// Its invariant: the axes are those of the memory.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub memory: Memory,
    pub axes: Axes<'a>,
    /// Between it and the whole.
    pub transfer: Transfer,
}

impl<'a> Part<'a> {
    #[inline(always)]
    pub fn of_slots<D, S>(slots: Slots<'a, D>, mover: &Mover<D, S>) -> Self {
        Self { memory: Memory::of_slots(&slots), axes: *slots.axes(), transfer: mover.transfer }
    }
}

/// A part to read, whose elements can become a `B`.
pub struct Source<'a, B> {
    pub(super) part: Part<'a>,
    slots: PhantomData<fn(&mut B)>,
}

impl<'a, B> Source<'a, B> {
    /// Threads that may write a `B` may also read the part: a mover is from `B` itself, or from a primitive.
    #[inline(always)]
    pub(crate) fn new<A>(input: Input<'a, A>, mover: Mover<B, A>) -> Self {
        let memory = Memory::of_input(input);
        Self { part: Part { memory, axes: *input.axes(), transfer: mover.transfer }, slots: PhantomData }
    }
}
