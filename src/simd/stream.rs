//! Writes primitives past the cache, which saves reading the old contents of a large destination.

use core::mem::MaybeUninit;

use super::moves::{self, Moves, bytes};
use super::{Bits, Isa, Routine, Width, Word, vectorised};
use crate::strided::chunks;
use crate::tuning::{CACHE_LINE, COMPOSED_BYTES, LONG_COPY, STREAMED_BLOCK};

// Statics are compiled once, in this crate, and a program links only those that it names.
static ONE: Routine<'_> = compile::<Bits<u8>>();
static TWO: Routine<'_> = compile::<Bits<u16>>();
static FOUR: Routine<'_> = compile::<Bits<u32>>();
static EIGHT: Routine<'_> = compile::<Bits<u64>>();
static SIXTEEN: Routine<'_> = compile::<Bits<u128>>();

const fn compile<T: Word>() -> Routine<'static> {
    Routine::of_both_blocks(&(run::<T>, moves::indexed::<T>))
}

/// Whether the instruction set in use has such stores.
pub(crate) fn is_available() -> bool {
    vectorised(|isa| isa.streams())
}

/// Moves like [`moves::routine`], and long rows past the cache.
#[inline(always)]
pub(crate) fn routine(width: Width) -> Routine<'static> {
    match width {
        Width::One => ONE,
        Width::Two => TWO,
        Width::Four => FOUR,
        Width::Eight => EIGHT,
        Width::Sixteen => SIXTEEN,
    }
}

fn run<T: Word>(pairs: Moves<'_, T>) {
    let block = pairs.block();
    let row_bytes = block.cols.len * size_of::<T>();
    let is_long = row_bytes >= LONG_COPY && block.planes.len * block.rows.len * row_bytes >= STREAMED_BLOCK;
    // Listed rows might come back to a slot before the fence.
    if !is_long || block.cols.dst != 1 || block.cols.src != 1 || block.dst_rows.is_some() {
        return moves::run(pairs);
    }
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.for_each_row(
                #[inline(always)]
                |slots, values| {
                    let (dst, src) = bytes(slots, values);
                    // SAFETY: no other row has these slots, and the fence comes before the pairs are given back.
                    unsafe { isa.stream_long(dst, src) }
                },
            );
            isa.fence();
        },
    );
}

/// Room for a stretch, after the start of the cache line in which it begins.
#[repr(align(64))]
struct Stage([MaybeUninit<u8>; CACHE_LINE + COMPOSED_BYTES]);

/// Fences when it is dropped, so that a panic cannot skip that.
struct Fence(Isa);

impl Drop for Fence {
    fn drop(&mut self) {
        self.0.fence();
    }
}

/// Writes `dst` past the cache, for loops that could not do so themselves. `fill` writes one stretch after another on
/// the stack, and is told where it starts in `dst`. It has the same place in a cache line as there.
/// Panics if a stretch is over [`COMPOSED_BYTES`].
///
/// # Safety
/// `fill` initialises every byte that it is given.
#[inline(never)]
pub(crate) unsafe fn compose(
    mut dst: &mut [MaybeUninit<u8>],
    stretch: usize,
    fill: &mut dyn FnMut(usize, &mut [MaybeUninit<u8>]),
) {
    assert!(stretch <= COMPOSED_BYTES);
    let Stage(stage) = &mut Stage([MaybeUninit::uninit(); _]);
    let (address, len) = (dst.as_ptr().addr(), dst.len());
    let place = |at: usize| (address + at) % CACHE_LINE;
    vectorised(
        #[inline(always)]
        move |isa| {
            let _fence = Fence(isa);
            let mut written = 0;
            for stretch in chunks(0..len, stretch) {
                let staged = |at: usize| place(written) + at - written;
                fill(stretch.start, &mut stage[staged(stretch.start)..staged(stretch.end)]);
                // A part of a line would have to read the rest, so it waits for the next stretch.
                let waiting = if stretch.end == len { 0 } else { place(stretch.end).min(stretch.end - written) };
                let end = stretch.end - waiting;
                let values = &stage[staged(written)..staged(end)];
                let slots = dst.split_off_mut(..values.len()).expect("the stretches make up `dst`");
                if values.len() < CACHE_LINE {
                    slots.copy_from_slice(values);
                } else {
                    // SAFETY: later turns have other slots, `fill` cannot reach them, and the fence ends this closure.
                    unsafe { isa.stream_long(slots, values) }
                }
                stage.copy_within(staged(end)..staged(stretch.end), place(end));
                written = end;
            }
        },
    );
}
