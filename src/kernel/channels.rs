//! Moves primitives between 2 to 4 separate *channels* and *pixels*, which hold one element of each.

use core::array;

use crate::primitive::Word;
use crate::simd::{keep_turns_apart, vectorised};
use crate::strided::Address;

/// Which way the elements go.
pub(super) const INTERLEAVE: u8 = 0;
pub(super) const SEPARATE: u8 = 1;
/// [`SEPARATE`] for pixels that go down in memory, as in a flipped image.
pub(super) const SEPARATE_FLIPPED: u8 = 2;

/// Panics unless there are 2 to 4 channels. With their number known, the compiler finds the shuffles.
///
/// # Safety
/// - There are `len` pixels with no gaps from the first, and each channel is `len` neighbours. All have the width of `T`.
/// - Nothing else uses the side that is written meanwhile, or writes the other.
pub(super) unsafe fn run<T: Word, const WAY: u8>(pixels: Address, channels: &[Address], len: usize) {
    // SAFETY: the conditions are the same.
    unsafe {
        match *channels {
            [a, b] => with_count::<T, 2, WAY>(pixels.get(), [a, b].map(Address::get), len),
            [a, b, c] => with_count::<T, 3, WAY>(pixels.get(), [a, b, c].map(Address::get), len),
            [a, b, c, d] => with_count::<T, 4, WAY>(pixels.get(), [a, b, c, d].map(Address::get), len),
            _ => unreachable!("callers count the channels"),
        }
    }
}

/// # Safety
/// - There are `len` pixels of `N` with no gaps from the first, and each channel is `len` neighbours.
/// - Nothing else uses the side that is written meanwhile, or writes the other.
unsafe fn with_count<T: Word, const N: usize, const WAY: u8>(pixels: *mut T, channels: [*mut T; N], len: usize) {
    vectorised(
        #[inline(always)]
        move |_| {
            for k in 0..len {
                let pixel =
                    if WAY == SEPARATE_FLIPPED { pixels.wrapping_sub(k * N) } else { pixels.wrapping_add(k * N) };
                let slot_and_value =
                    |channel: usize| match [pixel.wrapping_add(channel), channels[channel].wrapping_add(k)] {
                        [joined, separate] if WAY == INTERLEAVE => (joined, separate),
                        [joined, separate] => (separate, joined),
                    };
                // SAFETY: `k` is below `len`, and each channel below `N`.
                let values: [T; N] = array::from_fn(|channel| unsafe { *slot_and_value(channel).1 });
                for (channel, &value) in values.iter().enumerate() {
                    // SAFETY: the same, and this is the side that is written.
                    unsafe { slot_and_value(channel).0.write(value) };
                }
                if size_of::<T>() > 8 {
                    keep_turns_apart();
                }
            }
        },
    );
}
