//! Writes primitives past the cache, which saves reading the old contents of a large destination.

use super::moves::{self, Moves, bytes};
use super::{Bits, Routine, Width, Word, vectorised};
use crate::tuning::{LONG_COPY, STREAMED_BLOCK};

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
