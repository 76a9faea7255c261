//! Moves primitives between 2 to 4 separate *channels* and *pixels*, which hold one element of each.

use core::array;

use super::{Word, keep_turns_apart, vectorised};

/// The most channels that have routines.
pub(crate) const MOST: usize = 4;

/// Writes the pixels from the `count` channels.
///
/// # Safety
/// - `pixels` is `count * len` slots that nothing else uses meanwhile.
/// - Each channel is `len` values that nothing writes meanwhile.
pub(crate) unsafe fn interleave<T: Word>(
    pixels: *mut T,
    count: usize,
    channel: impl Fn(usize) -> *const T,
    len: usize,
) {
    let channels = array::from_fn(|k| channel(k.min(count - 1)).cast_mut());
    // SAFETY: the side that `JOINS` writes is the pixels.
    unsafe { by_count::<T, true>(pixels, channels, count, len) }
}

/// Writes the `count` channels from the pixels.
///
/// # Safety
/// - `pixels` is `count * len` values that nothing writes meanwhile.
/// - Each channel is `len` slots that nothing else uses meanwhile.
pub(crate) unsafe fn deinterleave<T: Word>(
    pixels: *const T,
    count: usize,
    channel: impl Fn(usize) -> *mut T,
    len: usize,
) {
    let channels = array::from_fn(|k| channel(k.min(count - 1)));
    // SAFETY: without `JOINS`, the side that is written is the channels.
    unsafe { by_count::<T, false>(pixels.cast_mut(), channels, count, len) }
}

/// With the number of channels known, the compiler finds the shuffles.
///
/// # Safety
/// - `pixels` has `count * len` elements, and each of the first `count` channels has `len`.
/// - The pixels are written if `JOINS`, and otherwise the channels. Nothing else uses that side meanwhile.
unsafe fn by_count<T: Word, const JOINS: bool>(pixels: *mut T, [a, b, c, d]: [*mut T; MOST], count: usize, len: usize) {
    // SAFETY: each arm passes on the first `count` channels.
    unsafe {
        match count {
            2 => run::<T, 2, JOINS>(pixels, [a, b], len),
            3 => run::<T, 3, JOINS>(pixels, [a, b, c], len),
            4 => run::<T, 4, JOINS>(pixels, [a, b, c, d], len),
            _ => unreachable!("callers count the channels"),
        }
    }
}

/// # Safety
/// - `pixels` has `N * len` elements, and each channel has `len`.
/// - The pixels are written if `JOINS`, and otherwise the channels. Nothing else uses that side meanwhile.
unsafe fn run<T: Word, const N: usize, const JOINS: bool>(pixels: *mut T, channels: [*mut T; N], len: usize) {
    vectorised(
        #[inline(always)]
        move |_| {
            for k in 0..len {
                let pixel = |channel: usize| pixels.wrapping_add(k * N + channel);
                let separate = |channel: usize| channels[channel].wrapping_add(k);
                // SAFETY: `k` is below `len`, and it is called with channels below `N`.
                let read = |channel: usize| unsafe { *if JOINS { separate(channel) } else { pixel(channel) } };
                // SAFETY: the same, and this is the side that is written.
                let write =
                    |channel, value| unsafe { if JOINS { pixel(channel) } else { separate(channel) }.write(value) };
                if size_of::<T>() > 8 {
                    // Each is a vector already, and collecting a pixel would take it through the stack.
                    (0..N).for_each(|channel| write(channel, read(channel)));
                    keep_turns_apart();
                } else {
                    let values: [T; N] = array::from_fn(read);
                    values.iter().enumerate().for_each(|(channel, &value)| write(channel, value));
                }
            }
        },
    );
}
