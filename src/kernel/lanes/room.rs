//! One thread's share of a result.

use bytemuck::{Pod, Zeroable};

use crate::kernel::support::{Memory, Workers};
use crate::simd::Kind;
use crate::strided::Patch;

/// Slots that are handed out in row-major order, zeroed. So once none is left, all hold values.
///
/// Its invariant: the patch is slots of `memory` with contiguous rows, which only this room uses. They are primitives
/// of this kind.
pub(crate) struct Room<'a> {
    memory: Memory<'a>,
    kind: Kind,
    patch: Patch,
    taken: usize,
    /// For zeroing.
    workers: Workers,
}

impl<'a> Room<'a> {
    /// # Safety
    /// - The patch is slots of `memory` with contiguous rows, which nothing else uses for `'a`.
    /// - They are primitives of this kind.
    pub(super) unsafe fn new(memory: Memory<'a>, kind: Kind, patch: Patch, workers: Workers) -> Self {
        Self { memory, kind, patch, taken: 0, workers }
    }

    /// The next `len` slots, as bits. Panics unless some are left, they lie side by side, and any `T` is a valid one.
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        bytemuck::cast_slice_mut(self.take_bytes(len))
    }

    /// [`Self::take`] for slots of any width.
    pub fn take_bytes(&mut self, len: usize) -> &'a mut [u8] {
        assert!(self.kind != Kind::Bool);
        // SAFETY: any bytes are valid in a primitive other than `bool`.
        unsafe { self.take_as(len) }
    }

    /// [`Self::take`] for a result of `bool`.
    pub fn take_flags(&mut self, len: usize) -> &'a mut [bool] {
        assert!(self.kind == Kind::Bool);
        // SAFETY: it is the slots' own type.
        unsafe { self.take_as(len) }
    }

    /// # Safety
    /// `T` is one byte, and any values of it make valid slots.
    unsafe fn take_as<T: Zeroable>(&mut self, len: usize) -> &'a mut [T] {
        let Patch { origin, rows, cols } = self.patch;
        let row = self.taken / cols.len;
        let col = self.taken % cols.len;
        assert!(row < rows.len && len <= cols.len - col);
        self.taken += len;
        let first = rows.advance(origin, row)[0] + col as isize;
        self.memory.check(|| Some([first, first + len.checked_sub(1)? as isize]));
        let memory = self.memory;
        self.workers.worth(len, memory.size()).split(len, |slots| {
            // SAFETY: these are among the room's slots that nobody has had yet, and each range has one thread.
            unsafe { memory.address(first + slots.start as isize).write_bytes(0, slots.len() * memory.size()) };
        });
        // SAFETY: the slots are zeroed, which is valid as `T`, and `taken` has passed them, so nobody else gets them.
        unsafe { core::slice::from_raw_parts_mut(memory.address(first).cast(), len * memory.size()) }
    }

    /// Panics unless every slot was taken.
    pub(super) fn finish(self) {
        assert_eq!(self.taken, self.patch.len());
    }
}
