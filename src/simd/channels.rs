//! Moves primitives between 2 to 4 separate channels and *pixels*, which hold one element of each.

use core::array;

use super::{Word, vectorised};

/// Writes the pixels.
///
/// # Safety
/// There are `len` pixels and each channel has `len` elements. What is written overlaps nothing else.
pub(crate) unsafe fn interleave<T: Word>(pixels: *mut T, channels: &[*mut T], len: usize) {
    // SAFETY: the caller's promise.
    unsafe { by_count::<T, true>(pixels, channels, len) }
}

/// Writes the channels.
///
/// # Safety
/// As for [`interleave`].
pub(crate) unsafe fn deinterleave<T: Word>(pixels: *mut T, channels: &[*mut T], len: usize) {
    // SAFETY: the caller's promise.
    unsafe { by_count::<T, false>(pixels, channels, len) }
}

/// # Safety
/// As for [`interleave`].
unsafe fn by_count<T: Word, const JOINS: bool>(pixels: *mut T, channels: &[*mut T], len: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        match *channels {
            [a, b] => run::<T, 2, JOINS>(pixels, [a, b], len),
            [a, b, c] => run::<T, 3, JOINS>(pixels, [a, b, c], len),
            [a, b, c, d] => run::<T, 4, JOINS>(pixels, [a, b, c, d], len),
            _ => unreachable!("callers count the channels"),
        }
    }
}

/// With the number of channels known, the compiler finds the shuffles.
///
/// # Safety
/// As for [`interleave`].
unsafe fn run<T: Word, const N: usize, const JOINS: bool>(pixels: *mut T, channels: [*mut T; N], len: usize) {
    vectorised(
        #[inline(always)]
        move |_| {
            for k in 0..len {
                let pixel = |channel: usize| pixels.wrapping_add(k * N + channel);
                let separate = |channel: usize| channels[channel].wrapping_add(k);
                // SAFETY: the caller's promise.
                let values: [T; N] =
                    array::from_fn(|channel| unsafe { *if JOINS { separate(channel) } else { pixel(channel) } });
                for (channel, &value) in values.iter().enumerate() {
                    // SAFETY: the caller's promise.
                    unsafe { if JOINS { pixel(channel) } else { separate(channel) }.write(value) };
                }
            }
        },
    );
}
