//! Scratch for primitives. A thread keeps a few buffers of a fixed size, so most calls allocate none.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use bytemuck::{Pod, cast_slice_mut};

use super::vectors::{NoMemory, shared_zeros, zeros};
use crate::machine::{CACHE_LINE, SECOND_CACHE};
use crate::simd::keep_turns_apart;
use crate::threads::Workers;

/// A kept buffer holds a stage.
const KEPT_WORDS: usize = words_for(SECOND_CACHE);

/// The words that hold so many bytes, with room to align them.
const fn words_for(bytes: usize) -> usize {
    bytes.div_ceil(size_of::<u64>()) + CACHE_LINE / size_of::<u64>()
}

#[cfg(feature = "std")]
std::thread_local! {
    /// A buffer is taken out while it is in use, since a user's closure may call the crate again.
    static SPARE: core::cell::RefCell<Vec<Vec<u64>>> = const { core::cell::RefCell::new(Vec::new()) };
}

/// Bytes that need no buffer at all.
const INLINE: usize = 512;

#[repr(align(64))]
struct Inline([MaybeUninit<u8>; INLINE]);

pub(crate) struct Scratch {
    buffer: Vec<u64>,
    inline: Inline,
}

impl Default for Scratch {
    #[inline(always)]
    fn default() -> Self {
        Self { buffer: Vec::new(), inline: Inline([const { MaybeUninit::uninit() }; INLINE]) }
    }
}

impl Scratch {
    /// So many slots, which hold anything.
    #[inline]
    pub fn slots<T: Pod>(&mut self, len: usize) -> Result<&mut [T], NoMemory> {
        let bytes = len.checked_mul(size_of::<T>()).ok_or(NoMemory)?;
        if bytes <= INLINE {
            let blocks = &mut self.inline.0.as_chunks_mut::<64>().0[..bytes.div_ceil(64)];
            for block in &mut *blocks {
                *block = [MaybeUninit::new(0); 64];
                // A call of `memset` would take longer than these few stores.
                keep_turns_apart();
            }
            // SAFETY: so many bytes have just been written.
            return Ok(cast_slice_mut(unsafe {
                core::slice::from_raw_parts_mut(blocks.as_mut_ptr().cast::<u8>(), bytes)
            }));
        }
        let words = words_for(bytes);
        if self.buffer.len() < words {
            self.grow(words)?;
        }
        let all: &mut [u8] = cast_slice_mut(&mut self.buffer);
        let start = all.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Ok(cast_slice_mut(&mut all[start..start + bytes]))
    }

    /// [`Self::slots`] for a job of these workers, who clear any new memory.
    #[inline]
    pub fn shared_slots<T: Pod>(&mut self, len: usize, workers: Workers) -> Result<&mut [T], NoMemory> {
        let words = words_for(len.checked_mul(size_of::<T>()).ok_or(NoMemory)?);
        if words > self.buffer.len().max(KEPT_WORDS) {
            // The old memory goes first.
            *self = Self::default();
            self.buffer = shared_zeros(words, workers)?;
        }
        self.slots(len)
    }

    /// [`Self::slots`] for a *stage*, which is at most [`SECOND_CACHE`] bytes, or what it has room for.
    /// Aborts if even that is refused.
    #[inline]
    pub fn stage<T: Pod>(&mut self, len: usize) -> &mut [T] {
        debug_assert!(len * size_of::<T>() <= SECOND_CACHE.max(size_of_val(&self.buffer[..])));
        let refused = |_| alloc::alloc::handle_alloc_error(core::alloc::Layout::new::<[u64; KEPT_WORDS]>());
        self.slots(len).unwrap_or_else(refused)
    }

    fn grow(&mut self, words: usize) -> Result<(), NoMemory> {
        // The old memory goes first.
        *self = Self::default();
        #[cfg(feature = "std")]
        if words <= KEPT_WORDS {
            let kept = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
            self.buffer = kept.map_or_else(|| zeros(KEPT_WORDS), Ok)?;
            return Ok(());
        }
        self.buffer = zeros(words)?;
        Ok(())
    }
}

#[cfg(feature = "std")]
impl Drop for Scratch {
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn give_back(buffer: Vec<u64>) {
            // A thread that is ending keeps nothing.
            _ = SPARE.try_with(|spare| spare.borrow_mut().push(buffer));
        }
        if self.buffer.len() == KEPT_WORDS {
            give_back(core::mem::take(&mut self.buffer));
        }
    }
}
