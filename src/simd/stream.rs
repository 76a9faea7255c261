//! Writes primitives past the cache, which saves reading the old contents of a large destination.

use core::mem::{self, MaybeUninit};

use super::arch::{Composing, Processor};
use super::moves::{self, Moves, bytes, copy_any};
use super::{Bits, Isa, Routine, Width, Word, vectorised};
use crate::strided::chunks;
use crate::tuning::{CACHE_LINE, FLOODS_CACHE, FLOODS_SMALL_CACHE, LONG_COPY, POURED_ROW, STREAMED_BLOCK};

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

/// Whether a result of so many bytes, and those that it is made from, are more than the cache can keep.
/// Debug builds count on the smallest cache on any processor, so that tests get beyond it.
pub(crate) fn outgrows_cache(read: usize, written: usize, is_shared: bool) -> bool {
    let (least, most) = (2 * FLOODS_SMALL_CACHE, 2 * FLOODS_CACHE);
    let cache = if cfg!(debug_assertions) { least } else { Processor::this().shared_cache.unwrap_or(most) };
    outgrows(cache.clamp(least, most), read, written, is_shared)
}

fn outgrows(cache: usize, read: usize, written: usize, is_shared: bool) -> bool {
    // A longer source only passes through, so it counts as no longer than the result.
    let both = written.saturating_add(read.min(written));
    if is_shared {
        // One thread can already fill the path to memory with such stores. Several gain from whatever the cache keeps.
        both >= cache + cache / 2
    } else {
        written >= cache / 2 && both >= (cache - cache / 4).max(2 * FLOODS_SMALL_CACHE)
    }
}

/// Whether [`compose`] beats ordinary stores even in stretches of some kilobytes. A loop `widens` if it reads fewer
/// bytes than it writes. Debug builds say so on any processor, so that tests reach it.
pub(crate) fn composing_pays(widens: bool) -> bool {
    cfg!(debug_assertions)
        || match Processor::this().composing_pays {
            Composing::Never => false,
            Composing::WhileWidening => widens,
            Composing::Always => true,
        }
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
    let has_no_gaps = block.has_no_gaps_in_dst();
    let is_long = row_bytes >= if has_no_gaps { POURED_ROW } else { LONG_COPY };
    let repays_fence = block.planes.len * block.rows.len * row_bytes >= STREAMED_BLOCK;
    // Listed rows might come back to a slot before the fence.
    if !is_long || !repays_fence || block.cols.dst != 1 || block.cols.src != 1 || block.dst_rows.is_some() {
        return moves::run(pairs);
    }
    vectorised(
        #[inline(always)]
        move |isa| {
            if has_no_gaps {
                return pairs.pour(
                    |slots| Outlet::new(isa, bytes(slots, &[]).0),
                    #[inline(always)]
                    // SAFETY: values are initialised, and `pour` drops the outlet.
                    |outlet, values| unsafe { outlet.push(bytes(&mut [], values).1) },
                );
            }
            pairs.for_each_row(
                #[inline(always)]
                |slots, values| {
                    let (dst, src) = bytes(slots, values);
                    // SAFETY: values are initialised, no other row has these slots, and the fence comes before the
                    // pairs are given back.
                    unsafe { isa.stream_long(dst, src) }
                },
            );
            isa.fence();
        },
    );
}

/// Fills some slots from the front, in whole cache lines. A part of a line would have to read the rest, so it waits
/// for the next bytes.
// `line` is first and aligned: where it lay across two pages of the stack, each row took four times as long.
#[repr(C, align(64))]
struct Outlet<'a> {
    line: [MaybeUninit<u8>; CACHE_LINE],
    isa: Isa,
    /// Those that are not written yet.
    slots: &'a mut [MaybeUninit<u8>],
    /// The bytes of `line` that are in use.
    waiting: usize,
}

impl<'a> Outlet<'a> {
    #[inline(always)]
    fn new(isa: Isa, slots: &'a mut [MaybeUninit<u8>]) -> Self {
        Self { isa, slots, line: [MaybeUninit::uninit(); _], waiting: 0 }
    }

    /// Bytes beyond the slots are lost, or cause a panic.
    ///
    /// # Safety
    /// The bytes are initialised, and the outlet will be dropped.
    #[inline(always)]
    unsafe fn push(&mut self, bytes: &[MaybeUninit<u8>]) {
        let missing = (self.slots.as_ptr().addr() + self.waiting).wrapping_neg() % CACHE_LINE;
        let Some((head, rest)) = bytes.split_at_checked(missing) else { return self.hold(bytes) };
        let (lines, tail) = rest.as_chunks::<CACHE_LINE>();
        self.hold(head);
        let held = &self.line[..mem::take(&mut self.waiting)];
        // SAFETY: all these bytes were pushed, and dropping the outlet fences.
        unsafe {
            write_front(self.isa, &mut self.slots, held);
            write_front(self.isa, &mut self.slots, lines.as_flattened());
        }
        self.hold(tail);
    }

    #[inline(always)]
    fn hold(&mut self, bytes: &[MaybeUninit<u8>]) {
        copy_any(self.isa, &mut self.line[self.waiting..][..bytes.len()], bytes);
        self.waiting += bytes.len();
    }
}

impl Drop for Outlet<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.isa.fence();
        self.slots.iter_mut().zip(&self.line[..self.waiting]).for_each(|(slot, byte)| *slot = *byte);
    }
}

/// Copies the bytes to the first of the slots, which then give those up. Panics if there are too few.
///
/// # Safety
/// The bytes are initialised, and a fence comes before the borrow of the slots ends.
#[inline(always)]
unsafe fn write_front(isa: Isa, slots: &mut &mut [MaybeUninit<u8>], bytes: &[MaybeUninit<u8>]) {
    let front = slots.split_off_mut(..bytes.len()).expect("there is a slot for each byte");
    if bytes.len() < CACHE_LINE {
        return copy_any(isa, front, bytes);
    }
    // SAFETY: the bytes are initialised, and nothing can reach `front` again before that fence.
    unsafe { isa.stream_long(front, bytes) }
}

/// Writes `dst` past the cache, for loops that could not do so themselves. `fill` writes one stretch after another to
/// the front of `stage`, and is told where it starts in `dst`.
///
/// # Safety
/// `fill` initialises every byte that it is given.
#[inline(never)]
pub(crate) unsafe fn compose(
    dst: &mut [MaybeUninit<u8>],
    stage: &mut [MaybeUninit<u8>],
    fill: &mut dyn FnMut(usize, &mut [MaybeUninit<u8>]),
) {
    let stretches = chunks(0..dst.len(), stage.len());
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut outlet = Outlet::new(isa, dst);
            for stretch in stretches {
                let room = &mut stage[..stretch.len()];
                fill(stretch.start, room);
                // SAFETY: `fill` has initialised the room, and the outlet is dropped with this closure.
                unsafe { outlet.push(room) }
            }
        },
    );
}

#[test]
fn a_short_source_or_more_threads_keep_a_result_in_the_cache_for_longer() {
    const MB: usize = 1 << 20;
    let least_megabytes = |cache: usize, times_longer: usize, is_shared: bool| {
        (1..100).find(|written| outgrows(cache * MB, written * MB / times_longer, written * MB, is_shared))
    };
    assert_eq!([1, 4].map(|times| least_megabytes(32, times, false)), [Some(16), Some(20)]);
    assert_eq!([1, 4].map(|times| least_megabytes(32, times, true)), [Some(24), Some(39)]);
    assert_eq!([1, 4].map(|times| least_megabytes(8, times, false)), [Some(4), Some(7)]);
    assert_eq!([1, 4].map(|times| least_megabytes(8, times, true)), [Some(6), Some(10)]);
    assert!(!outgrows(32 * MB, 1000 * MB, 20 * MB, true));
}
