//! Deals picks into buckets by some bits of their positions, each with its value.

use super::copy::{CopyLoop, RowCopy};
use crate::strided::Address;

pub(crate) const MOST_BUCKETS: usize = 32;

/// The places of each bucket that are still free.
#[derive(Clone)]
pub(crate) struct Buckets {
    /// A position's bucket is its bits from this one on.
    pub shift: u32,
    /// A power of two.
    pub count: usize,
    pub next: [usize; MOST_BUCKETS],
    pub ends: [usize; MOST_BUCKETS],
}

impl Buckets {
    #[inline(always)]
    pub fn of(&self, position: u64) -> usize {
        (position >> self.shift) as usize & (self.count - 1) & (MOST_BUCKETS - 1)
    }
}

/// Some picks, whose values are `pitch` bytes apart, and a place for each of those that the buckets have.
pub(crate) struct Deal<'a> {
    pub positions: &'a [u64],
    pub values: Address,
    pub pitch: isize,
    /// Of one value.
    pub bytes: usize,
    pub buckets: &'a mut Buckets,
    pub dealt_positions: &'a mut [u64],
    pub dealt_values: &'a mut [u8],
}

impl Deal<'_> {
    /// Says whether each bucket had room. Panics unless there is a value for each dealt position.
    ///
    /// # Safety
    /// There is a value for each of the positions, which is so many bytes of primitives that nothing writes.
    pub unsafe fn run(self) -> bool {
        let bytes = self.bytes;
        assert!(self.dealt_positions.len() <= self.dealt_values.len() / bytes);
        // SAFETY: that is the size of the values.
        unsafe { self.run_on(bytes) }
    }
}

impl CopyLoop for Deal<'_> {
    type Output = bool;

    #[inline(always)]
    unsafe fn run(self, value: impl RowCopy) -> bool {
        let Self { positions, mut values, pitch, bytes, buckets, dealt_positions, dealt_values } = self;
        let (shift, last, slots) = (buckets.shift, buckets.count - 1, Address::of(dealt_values.as_mut_ptr()));
        for &position in positions {
            let bucket = (position >> shift) as usize & last & (MOST_BUCKETS - 1);
            let place = buckets.next[bucket];
            if place == buckets.ends[bucket] {
                return false;
            }
            buckets.next[bucket] = place + 1;
            dealt_positions[place] = position;
            // SAFETY: the place has a position, and so has room for a value.
            unsafe { value.copy(slots.step(place, bytes as isize), values) };
            values = values.step(1, pitch);
        }
        true
    }
}
