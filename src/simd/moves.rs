//! Moves blocks of primitives, by their width alone.

use core::mem::MaybeUninit;
use core::slice;

use super::arch::portable::copy_ends;
use super::indexed::IndexedPairs;
use super::starts::Unroll;
use super::{
    Bits, Block, Isa, Pairs, Routine, Step, Width, Word, keep_accesses_in_order, keep_turns_apart, repeats, transpose,
    vectorised,
};
use crate::strided::crowds_cache;
use crate::tuning::{CACHE_LINE, CACHE_WAY, CACHE_WAYS, LONG_COPY, ROWS_BY_COLUMN, SHORT_STRIDED_ROW};

/// Slots, which need hold no value, and values whose bits are only copied. Those are initialised all the same.
pub(super) type Moves<'a, T> = Pairs<'a, MaybeUninit<T>, MaybeUninit<T>>;

// Statics are compiled once, in this crate, and a program links only those that it names.
static ONE: Routine<'_> = compile::<Bits<u8>>();
static TWO: Routine<'_> = compile::<Bits<u16>>();
static FOUR: Routine<'_> = compile::<Bits<u32>>();
static EIGHT: Routine<'_> = compile::<Bits<u64>>();
static SIXTEEN: Routine<'_> = compile::<Bits<u128>>();

const fn compile<T: Word>() -> Routine<'static> {
    Routine::of_both_blocks(&(run::<T>, indexed::<T>))
}

/// Copies the bits of each value to its slot, for any primitive of this width.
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

pub(super) fn run<T: Word>(pairs: Moves<'_, T>) {
    let block = pairs.block();
    match block.cols {
        Step { len: 1, .. } if suits_two_planes::<T>(block) => two_planes(pairs),
        Step { len: 1, .. } => singles(pairs),
        Step { dst: 1, src: 1, .. } if block.rows.src == 0 && repeats::suits::<T>(block) => repeats::run(pairs),
        Step { len, dst: 1, src: 1 } => match len * size_of::<T>() {
            4 if size_of::<T>() < 4 => word_rows::<T, 4>(pairs),
            8 if size_of::<T>() < 8 => word_rows::<T, 8>(pairs),
            16 if size_of::<T>() < 16 => word_rows::<T, 16>(pairs),
            ..4 if size_of::<T>() < 2 => short_rows::<T, 2>(pairs),
            ..8 if size_of::<T>() < 4 => short_rows::<T, 4>(pairs),
            ..16 if size_of::<T>() < 8 => short_rows::<T, 8>(pairs),
            ..=32 => short_rows::<T, 16>(pairs),
            33..=64 => short_rows::<T, 32>(pairs),
            65..=128 => short_rows::<T, 64>(pairs),
            _ => long_rows(pairs),
        },
        _ if transpose::suits(block) => transpose::run(pairs),
        _ if repeats::suits::<T>(block) => repeats::run(pairs),
        _ if suits_columns::<T>(block) => by_column(pairs),
        Step { len: 2, dst: 1, .. } => gathered_rows::<T, 2>(pairs),
        Step { len: 3, dst: 1, .. } => gathered_rows::<T, 3>(pairs),
        Step { len: 4, dst: 1, .. } => gathered_rows::<T, 4>(pairs),
        _ => strided(pairs),
    }
}

#[inline(never)]
fn singles<T: Word>(pairs: Moves<'_, T>) {
    pairs.for_each_array::<1>(Unroll::AnySide, |slot, value| *slot = *value);
}

/// The processor merges narrow stores to neighbours, unless another plane's come between them.
fn suits_two_planes<T>(block: &Block<'_>) -> bool {
    block.suits_two_planes() && (size_of::<T>() >= 4 || block.dst_rows.is_some())
}

#[inline(never)]
fn two_planes<T: Word>(pairs: Moves<'_, T>) {
    match pairs.block().dst_rows {
        Some(_) => pairs.combine_in_two_planes::<true>(|_, value| value),
        None => pairs.combine_in_two_planes::<false>(|_, value| value),
    }
}

pub(super) fn indexed<T: Word>(pairs: IndexedPairs<'_, MaybeUninit<T>, MaybeUninit<T>>) -> usize {
    match (pairs.block().row, pairs.block().writes_table) {
        (1, true) => pairs.for_each::<1, true>(|slot, value| *slot = *value),
        (1, false) => pairs.for_each::<1, false>(|slot, value| *slot = *value),
        _ => 0,
    }
}

/// Both sides of a row as bytes.
#[inline(always)]
pub(super) fn bytes<'a, T: Word>(
    slots: &'a mut [MaybeUninit<T>],
    values: &'a [MaybeUninit<T>],
) -> (&'a mut [MaybeUninit<u8>], &'a [MaybeUninit<u8>]) {
    // SAFETY: each slice keeps its memory and its borrow, and `MaybeUninit` may hold any bytes.
    unsafe {
        let dst = slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), size_of_val(slots));
        (dst, slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)))
    }
}

/// Contiguous rows of `N` bytes, which are one move.
#[inline(never)]
fn word_rows<T: Word, const N: usize>(pairs: Moves<'_, T>) {
    assert_eq!(pairs.block().cols.len, N / size_of::<T>());
    pairs.for_each_short_row(
        Unroll::AnySide,
        #[inline(always)]
        |slots, values| {
            let (dst, src) = bytes(slots, values);
            dst[..N].copy_from_slice(&src[..N]);
        },
    );
}

/// Contiguous rows of `N` to `2 * N` bytes.
#[inline(never)]
fn short_rows<T: Word, const N: usize>(pairs: Moves<'_, T>) {
    assert!((N..=2 * N).contains(&pairs.block().cols.len.wrapping_mul(size_of::<T>())));
    pairs.for_each_short_row(
        Unroll::AnySide,
        #[inline(always)]
        |slots, values| {
            let (dst, src) = bytes(slots, values);
            copy_ends::<_, N>(dst, src);
        },
    );
}

/// Contiguous rows of over two cache lines.
fn long_rows<T: Word>(pairs: Moves<'_, T>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.for_each_row(
                #[inline(always)]
                |slots, values| {
                    let (dst, src) = bytes(slots, values);
                    copy_over_32(isa, dst, src);
                },
            )
        },
    );
}

/// Copies any number of bytes. Short copies make no call.
#[inline(always)]
pub(super) fn copy_any(isa: Isa, dst: &mut [MaybeUninit<u8>], src: &[MaybeUninit<u8>]) {
    match src.len() {
        33.. => copy_over_32(isa, dst, src),
        16.. => copy_ends::<_, 16>(dst, src),
        8.. => copy_ends::<_, 8>(dst, src),
        4.. => copy_ends::<_, 4>(dst, src),
        2.. => copy_ends::<_, 2>(dst, src),
        1 => copy_ends::<_, 1>(dst, src),
        0 => {}
    }
}

#[inline(always)]
fn copy_over_32(isa: Isa, dst: &mut [MaybeUninit<u8>], src: &[MaybeUninit<u8>]) {
    match src.len() {
        len if len <= CACHE_LINE => copy_ends::<_, 32>(dst, src),
        len if len < LONG_COPY => copy_lines(isa, dst, src),
        _ => isa.copy_long(dst, src),
    }
}

/// The last vector overlaps the one before it.
#[inline(always)]
fn copy_lines(isa: Isa, dst: &mut [MaybeUninit<u8>], src: &[MaybeUninit<u8>]) {
    const HALF: usize = CACHE_LINE / 2;
    let mut at = 0;
    for (to, from) in dst.as_chunks_mut().0.iter_mut().zip(src.as_chunks().0) {
        isa.copy_four_lines(to, from);
        at += from.len();
    }
    if at == src.len() {
        return;
    }
    let mut copy = |at: usize| {
        dst[at..at + HALF].copy_from_slice(&src[at..at + HALF]);
        keep_accesses_in_order();
    };
    let last = src.len() - CACHE_LINE;
    while at < last {
        copy(at);
        copy(at + HALF);
        at += CACHE_LINE;
        keep_turns_apart();
    }
    copy(last);
    copy(last + HALF);
}

/// Whether rows are so short and so many that it is quicker to go down their columns.
fn suits_columns<T>(block: &Block<'_>) -> bool {
    // Neighbouring slots of rows with such a pitch would be evicted between one column and the next.
    let pitch = CACHE_WAY * CACHE_WAYS / ROWS_BY_COLUMN;
    let is_crowded = block.cols.dst == 1 && crowds_cache(block.rows.dst, size_of::<T>(), pitch);
    block.cols.len < SHORT_STRIDED_ROW && block.rows.len > block.cols.len && !block.is_listed() && !is_crowded
}

#[inline(never)]
fn by_column<T: Word>(pairs: Moves<'_, T>) {
    pairs.for_each_by_column(ROWS_BY_COLUMN, |slot, value| *slot = *value);
}

/// Rows of `N` neighbouring slots, whose values lie apart.
#[inline(never)]
fn gathered_rows<T: Word, const N: usize>(pairs: Moves<'_, T>) {
    pairs.for_each_gathered::<N>(|slots, values| *slots = values);
}

#[inline(never)]
fn strided<T: Word>(pairs: Moves<'_, T>) {
    let block = pairs.block();
    // The compiler vectorises a stride that it can see.
    match block.cols {
        Step { len: ..SHORT_STRIDED_ROW, .. } => pairs.for_each(|slot, value| *slot = *value),
        Step { dst: 1, src: -1, .. } => spaced::<T, -1>(pairs),
        Step { dst: 1, src: 0, .. } => filled(pairs),
        Step { dst: 1, src: 2, .. } => spaced::<T, 2>(pairs),
        Step { dst: 1, src: 3, .. } => spaced::<T, 3>(pairs),
        Step { dst: 1, src: 4, .. } => spaced::<T, 4>(pairs),
        _ => pairs.for_each_copied(|slot, value| *slot = value),
    }
}

/// Rows of at least [`SHORT_STRIDED_ROW`] neighbouring slots, which repeat one value.
fn filled<T: Word>(pairs: Moves<'_, T>) {
    vectorised(
        #[inline(always)]
        move |_| {
            pairs.for_each_spaced_row::<0>(
                #[inline(always)]
                |slots, values| match slots.len() {
                    64.. if size_of::<T>() <= 1 => fill_groups::<_, 64>(slots, values.get(0)),
                    32.. if size_of::<T>() <= 2 => fill_groups::<_, 32>(slots, values.get(0)),
                    16.. if size_of::<T>() <= 4 => fill_groups::<_, 16>(slots, values.get(0)),
                    _ => fill_groups::<_, SHORT_STRIDED_ROW>(slots, values.get(0)),
                },
            )
        },
    );
}

/// The last group overlaps the one before it, so no slot is left for a loop of its own. Panics unless one fits.
#[inline(always)]
fn fill_groups<T: Copy, const N: usize>(slots: &mut [T], value: T) {
    let but_last = slots.len() - 1;
    for group in slots[..but_last].as_chunks_mut().0 {
        *group = [value; N];
        keep_turns_apart();
    }
    *slots.last_chunk_mut().expect("the row has a whole group") = [value; N];
}

fn spaced<T: Word, const STEP: isize>(pairs: Moves<'_, T>) {
    vectorised(
        #[inline(always)]
        move |_| {
            pairs.for_each_spaced_row::<STEP>(
                #[inline(always)]
                |slots, values| {
                    for (col, slot) in slots.iter_mut().enumerate() {
                        *slot = values.get(col);
                    }
                },
            )
        },
    );
}
