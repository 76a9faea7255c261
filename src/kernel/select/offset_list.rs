//! Room on the stack for a list of offsets.

use core::mem::MaybeUninit;
use core::slice;

use crate::simd::mask::SLACK;
use crate::tuning::LIST_LEN;

/// Enough for a list that is not full yet and another. Only as much as gets used is ever cleared.
const ROOM: usize = 2 * LIST_LEN + SLACK;

/// Aligned, so that no vector of offsets lies across two cache lines.
#[repr(C, align(64))]
pub(super) struct OffsetList {
    slots: [MaybeUninit<isize>; ROOM],
    cleared: usize,
}

impl OffsetList {
    #[inline]
    pub fn new() -> Self {
        // If the compiler sees the 0, it zeroes the whole struct.
        Self { slots: [MaybeUninit::uninit(); ROOM], cleared: core::hint::black_box(0) }
    }

    /// The first `len` offsets, as they were left. Panics if there is no room for so many.
    #[inline]
    pub fn first(&mut self, len: usize) -> &mut [isize] {
        if len > self.cleared {
            self.slots[self.cleared..len].fill(MaybeUninit::new(0));
            self.cleared = len;
        }
        // SAFETY: the first `cleared` slots are initialised.
        unsafe { slice::from_raw_parts_mut(self.slots.as_mut_ptr().cast(), len) }
    }
}
