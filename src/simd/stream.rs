//! Writes primitives past the cache, which saves reading the old contents of a large destination.

use core::mem::MaybeUninit;
use core::ptr;

use super::{Block, Routine, Width, Word, by_width, moves, vectorised};

const LINE: usize = 64;
/// Rows and blocks of at least so many bytes are worth it.
const LONG_ROW: usize = 1 << 10;
const LONG_BLOCK: usize = 16 << 10;

/// Whether the instruction set in use has such stores.
pub(crate) fn is_available() -> bool {
    vectorised(|isa| isa.streams())
}

/// Moves like [`moves::routine`], for blocks in which no two rows share a slot.
pub(crate) fn routine(width: Width) -> Routine {
    by_width!(width, T => run::<T>)
}

/// # Safety
/// As for [`Routine`], and no two rows share a slot.
unsafe fn run<T: Word>(context: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    let bytes = block.cols.len * size_of::<T>();
    if bytes < LONG_ROW
        || block.planes.len * block.rows.len * bytes < LONG_BLOCK
        || (block.cols.dst, block.cols.src) != (1, 1)
    {
        // SAFETY: the caller's promise.
        return unsafe { moves::run::<T>(context, dst, src, block) };
    }
    vectorised(
        #[inline(always)]
        move |isa| {
            block.for_each_row(
                dst.cast::<T>(),
                src.cast::<T>(),
                #[inline(always)]
                // SAFETY: the row is contiguous and long, and the fence comes before any other use of it.
                |dst, src| unsafe { isa.copy_long(dst.cast(), src.cast(), bytes, true) },
            );
            isa.fence();
        },
    );
}

/// How many bytes can be put together in a [`Stream`] at a time.
pub(crate) const ROOM: usize = 16 << 10;

/// Fills memory from its start, with pieces that are first put together in the cache and then leave it as whole lines.
pub(crate) struct Stream<'s> {
    stage: &'s mut Stage,
    /// Where `stage[start]` belongs. Both lie at the same place within a cache line.
    dst: *mut u8,
    start: usize,
    end: usize,
}

#[repr(align(64))]
pub(crate) struct Stage(MaybeUninit<[u8; ROOM + LINE]>);

impl Stage {
    #[inline]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }
}

impl<'s> Stream<'s> {
    /// # Safety
    /// `dst` has room for all that will be pushed, and nothing else uses it until the stream is dropped.
    pub unsafe fn new(dst: *mut u8, stage: &'s mut Stage) -> Self {
        Self { stage, dst, start: dst.addr() % LINE, end: dst.addr() % LINE }
    }

    /// [`ROOM`] bytes for the next piece, which are as aligned as its place in the destination.
    pub fn room(&mut self) -> *mut u8 {
        self.stage.0.as_mut_ptr().cast::<u8>().wrapping_add(self.end)
    }

    /// Sends a piece on its way.
    ///
    /// # Safety
    /// The first `bytes` of [`Self::room`] were written.
    pub unsafe fn push(&mut self, bytes: usize) {
        self.end += bytes;
        let (stage, whole) = (self.stage.0.as_mut_ptr().cast::<u8>(), self.end / LINE * LINE);
        if whole == 0 {
            return;
        }
        let (dst, src, len) = (self.dst, stage.wrapping_add(self.start), whole - self.start);
        // SAFETY: the bytes were pushed, so they are written and `dst` has room. Dropping the stream is the fence.
        unsafe {
            vectorised(
                #[inline(always)]
                move |isa| isa.copy_long(dst, src, len, true),
            );
            ptr::copy_nonoverlapping(stage.add(whole), stage, self.end - whole);
        }
        (self.dst, self.start, self.end) = (dst.wrapping_add(len), 0, self.end - whole);
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        let rest = self.stage.0.as_ptr().cast::<u8>().wrapping_add(self.start);
        // SAFETY: the bytes were pushed, so they are written and `dst` has room.
        unsafe { ptr::copy_nonoverlapping(rest, self.dst, self.end - self.start) };
        vectorised(|isa| isa.fence());
    }
}
