//! Brings strided primitives side by side on the stack, for the routines that take slices.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use bytemuck::{NoUninit, Zeroable};

use super::memory::Memory;
use super::op::Mover;
use super::transfer::Transfer;
use crate::simd::{Block, Width};
use crate::strided::{Layout, Shared, View};

/// Room on the stack for primitives of any type.
#[repr(align(64))]
pub(in crate::kernel) struct Stage<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Stage<BYTES> {
    #[inline(always)]
    pub const fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    /// As many slots as fit.
    #[inline(always)]
    pub fn slots<T>(&mut self) -> &mut [MaybeUninit<T>] {
        assert!(align_of::<T>() <= align_of::<Self>());
        // SAFETY: the slots fit the bytes and their alignment, and need hold no values.
        unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), BYTES / size_of::<T>()) }
    }

    /// So many zeros. Panics unless they fit.
    pub fn zeros<T: Zeroable + Copy>(&mut self, len: usize) -> &mut [T] {
        let slots = &mut self.slots()[..len];
        slots.fill(MaybeUninit::new(T::zeroed()));
        // SAFETY: each slot was just written.
        unsafe { slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), len) }
    }

    /// The same room, for primitives known only by their width.
    #[inline]
    pub fn memory(&mut self, width: Width) -> Memory<'_> {
        let layout = || Layout::new(&[BYTES / width as usize], &[1]);
        Memory::new(Shared::new(self.0.as_mut_ptr()), width as usize, layout)
    }
}

/// The row-major `positions` of a view: in place if they lie side by side, and otherwise gathered into `spare`.
#[inline]
pub(in crate::kernel) fn read<'s, T: NoUninit>(
    view: &View<'s, T>,
    positions: Range<usize>,
    spare: &'s mut [MaybeUninit<T>],
) -> &'s [T] {
    read_by(Mover::of::<T>(), view, positions, spare)
}

/// [`read`] with a mover at hand. Panics if it needs that, and it is not for the size of `T`.
#[inline]
pub(super) fn read_by<'s, T: NoUninit>(
    mover: Mover,
    view: &View<'s, T>,
    positions: Range<usize>,
    spare: &'s mut [MaybeUninit<T>],
) -> &'s [T] {
    // SAFETY: the layout is the view's own, so it has values of `T` that nothing writes.
    view.slice(positions.clone())
        .unwrap_or_else(|| unsafe { gather(mover, Memory::of(view), view.layout(), 0, positions, spare) })
}

/// Copies the row-major `positions` of `layout`, moved by `shift`, to the front of `slots`.
/// Panics unless the mover is for the size of `T`.
///
/// # Safety
/// Those offsets are elements of `memory` that are valid as `T`, and that no other thread is writing.
pub(in crate::kernel) unsafe fn gather<'s, T: NoUninit>(
    mover: Mover,
    memory: Memory<'_>,
    layout: &Layout,
    shift: isize,
    positions: Range<usize>,
    slots: &'s mut [MaybeUninit<T>],
) -> &'s mut [T] {
    let slots = &mut slots[..positions.len()];
    let op = mover.op();
    assert_eq!(op.size, size_of::<T>());
    // SAFETY: both sides are plain bits of the size of `T`, and the slots are this function's.
    let transfer = unsafe { Transfer::assembled(Memory::of_slice_mut(slots), memory, op) };
    // SAFETY: the blocks pair the caller's offsets with as many slots.
    packing_blocks(layout, shift, positions, |block| unsafe { transfer.run(&block) });
    // SAFETY: the blocks add up to all the positions, so every slot was written.
    unsafe { slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), slots.len()) }
}

/// Undoes [`gather`]: copies `values` to the positions of `layout` from `first` on, moved by `shift`.
///
/// # Safety
/// Those offsets are slots of the destination `memory` that may hold these values, and that no other thread is using.
pub(in crate::kernel) unsafe fn scatter<T: NoUninit>(
    memory: Memory<'_>,
    layout: &Layout,
    shift: isize,
    first: usize,
    values: &[T],
) {
    // SAFETY: both sides are plain bits of the size of `T`, and `memory` is a destination.
    let transfer = unsafe { Transfer::assembled(memory, Memory::of_slice(values), Mover::of::<T>().op()) };
    // SAFETY: the blocks pair the caller's offsets with as many values.
    packing_blocks(layout, shift, first..first + values.len(), |block| unsafe { transfer.run(&block.reversed()) });
}

#[inline]
fn packing_blocks(layout: &Layout, shift: isize, positions: Range<usize>, mut run: impl FnMut(Block<'_>)) {
    let mut packed = 0;
    layout.patches(positions, |mut patch| {
        patch.origin[0] += shift;
        run(Block::packing(patch, packed));
        packed += patch.len() as isize;
    });
}
