//! Copies and fills rows. Primitives go as bytes, so one loop serves every type with rows of that size.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::rows::Rows;
use crate::machine::{CACHE_LINE, FIRST_CACHE, SECOND_CACHE};
use crate::primitive::Word;
use crate::simd::{keep_turns_apart, vectorised};
use crate::strided::{Address, chunks};

/// A way to copy rows of one size.
pub(super) trait RowCopy: Copy {
    /// The bytes of a row, if it takes so few instructions that the loop around it is worth unrolling.
    #[inline(always)]
    fn short_len(self) -> Option<usize> {
        None
    }

    /// # Safety
    /// Both addresses start a row of this size, the two do not overlap, and `to` may be written.
    unsafe fn copy(self, to: Address, from: Address);
}

/// Rows of `N` bytes.
#[derive(Clone, Copy)]
struct Exact<const N: usize>;

/// Rows of `N` to `2 * N` bytes, as two pieces that may overlap.
#[derive(Clone, Copy)]
struct Ends<const N: usize>(usize);

/// Rows of at least a cache line. Up to some pages, it goes through them in order, which `memcpy` does not. On memory that
/// is not cached, that can be twice as fast.
#[derive(Clone, Copy)]
struct Long(usize);

impl<const N: usize> RowCopy for Exact<N> {
    #[inline(always)]
    fn short_len(self) -> Option<usize> {
        Some(N)
    }

    #[inline(always)]
    unsafe fn copy(self, to: Address, from: Address) {
        // SAFETY: the rows have `N` bytes, and are apart.
        unsafe { ptr::copy_nonoverlapping(from.get::<u8>(), to.get(), N) }
    }
}

impl<const N: usize> RowCopy for Ends<N> {
    #[inline(always)]
    fn short_len(self) -> Option<usize> {
        if N <= 16 { Some(self.0) } else { None }
    }

    #[inline(always)]
    unsafe fn copy(self, to: Address, from: Address) {
        // SAFETY: the rows have at least `N` bytes, so both pieces lie within them.
        unsafe {
            Exact::<N>.copy(to, from);
            Exact::<N>.copy(to.step(self.0 - N, 1), from.step(self.0 - N, 1));
        }
    }
}

impl RowCopy for Long {
    #[inline(always)]
    unsafe fn copy(self, to: Address, from: Address) {
        // SAFETY: it is called with pieces that end within the rows, which are apart.
        let copy = |at: usize| unsafe { Exact::<CACHE_LINE>.copy(to.step(at, 1), from.step(at, 1)) };
        if self.0 >= 2 * FIRST_CACHE {
            // SAFETY: the conditions are the same.
            return unsafe { in_stretches(to, from, self.0) };
        }
        copy(0);
        let mut at = CACHE_LINE - to.get::<u8>().addr() % CACHE_LINE;
        while at + CACHE_LINE < self.0 {
            copy(at);
            at += CACHE_LINE;
            keep_turns_apart();
        }
        copy(self.0 - CACHE_LINE);
    }
}

/// `memcpy` can write whole cache lines without reading them first. In stretches, it leaves them in the cache.
///
/// # Safety
/// Both addresses start so many bytes, the two do not overlap, and `to` may be written.
#[inline(never)]
unsafe fn in_stretches(to: Address, from: Address, len: usize) {
    for stretch in chunks(0..len, SECOND_CACHE) {
        let [to, from] = [to, from].map(|first| first.step(stretch.start, 1).get::<u8>());
        // SAFETY: the stretch is within both.
        unsafe { ptr::copy_nonoverlapping(from, to, stretch.len()) };
    }
}

/// # Safety
/// Both addresses start so many bytes, the two do not overlap, and `to` may be written.
#[inline(always)]
pub(crate) unsafe fn bytes(to: Address, from: Address, len: usize) {
    // SAFETY: the conditions are the same.
    unsafe {
        if len < 2048 { ptr::copy_nonoverlapping(from.get::<u8>(), to.get(), len) } else { in_vectors(to, from, len) }
    }
}

/// # Safety
/// Both addresses start so many bytes, at least a cache line. The two do not overlap, and `to` may be written.
#[inline(never)]
unsafe fn in_vectors(to: Address, from: Address, len: usize) {
    vectorised(
        #[inline(always)]
        // SAFETY: the conditions are the same.
        move |_| unsafe { Long(len).copy(to, from) },
    );
}

/// A loop over pairs of rows, which is compiled for each [`RowCopy`].
pub(super) trait CopyLoop {
    type Output;

    /// # Safety
    /// `self` describes rows of the size that `row` copies. No slot among them is also a value, or is in other use.
    unsafe fn run(self, row: impl RowCopy) -> Self::Output;

    /// # Safety
    /// `self` describes rows of so many `bytes`. No slot among them is also a value, or is in other use.
    #[inline(always)]
    unsafe fn run_on(self, bytes: usize) -> Self::Output
    where
        Self: Sized,
    {
        #[inline(never)]
        unsafe fn apart<L: CopyLoop>(all: L, row: impl RowCopy) -> L::Output {
            // SAFETY: the caller vouches for the size.
            unsafe { all.run(row) }
        }
        // SAFETY: each arm has the copy for its sizes.
        unsafe {
            match bytes {
                0 => unreachable!("a primitive has bytes, and a row has elements"),
                1 => apart(self, Exact::<1>),
                2 => apart(self, Exact::<2>),
                4 => apart(self, Exact::<4>),
                8 => apart(self, Exact::<8>),
                16 => apart(self, Exact::<16>),
                3 => apart(self, Ends::<2>(bytes)),
                5..8 => apart(self, Ends::<4>(bytes)),
                9..16 => apart(self, Ends::<8>(bytes)),
                17..=32 => apart(self, Ends::<16>(bytes)),
                33..=64 => apart(self, Ends::<32>(bytes)),
                65..=128 => apart(self, Ends::<64>(bytes)),
                _ => vectorised(
                    #[inline(always)]
                    move |_| self.run(Long(bytes)),
                ),
            }
        }
    }
}

impl CopyLoop for &Rows<2> {
    type Output = ();

    #[inline(always)]
    unsafe fn run(self, cell: impl RowCopy) {
        let cols = self.cols;
        for [to, from] in self.starts() {
            let copy = |col: usize| {
                // SAFETY: it is called with columns of the matrix, each position of which is a cell.
                unsafe { cell.copy(to.step(col, cols.strides[0]), from.step(col, cols.strides[1])) };
                keep_turns_apart();
            };
            let groups = if cell.short_len().is_some_and(|bytes| bytes <= 16) { cols.len / 4 } else { 0 };
            (0..groups).for_each(|group| (0..4).for_each(|k| copy(4 * group + k)));
            (4 * groups..cols.len).for_each(copy);
        }
    }
}

/// Copies a *cell* of so many bytes at each position of the matrix.
///
/// # Safety
/// Each cell is primitives in both arrays. No slot is also a value, and nothing else uses the slots meanwhile.
pub(crate) unsafe fn cells(matrix: &Rows<2>, bytes: usize) {
    // SAFETY: the conditions are the same.
    unsafe { matrix.run_on(bytes) }
}

/// Fills each row with its one value.
///
/// # Safety
/// The slots of a row are neighbours that nothing else uses, and each row has a value. Both have the width of `T`.
pub(crate) unsafe fn fill<T: Word>(matrix: &Rows<2>) {
    vectorised(
        #[inline(always)]
        move |_| {
            let matrix = *matrix;
            for [to, from] in matrix.starts() {
                // SAFETY: they start a row, and a word needs no alignment.
                unsafe { fill_row(slice::from_raw_parts_mut(to.get(), matrix.cols.len), *from.get::<T>()) };
            }
        },
    );
}

/// The last group overlaps the one before it, so that no loop goes over single slots.
#[inline(always)]
pub(super) fn fill_row<T: Copy>(slots: &mut [MaybeUninit<T>], value: T) {
    let value = MaybeUninit::new(value);
    let last = slots.len().wrapping_sub(4);
    match slots.len() {
        0 => {}
        1..4 => [0, slots.len() / 2, slots.len() - 1].into_iter().for_each(|at| slots[at] = value),
        4..=8 => [0, last].into_iter().for_each(|start| slots[start..start + 4].fill(value)),
        9..=16 => [0, last - 4].into_iter().for_each(|start| slots[start..start + 8].fill(value)),
        _ => {
            for group in slots.as_chunks_mut::<16>().0 {
                *group = [value; 16];
                keep_turns_apart();
            }
            slots[last - 12..][..16].fill(value);
        }
    }
}

/// Copies rows whose slots are neighbours, and whose values lie `STEP` elements apart.
///
/// # Safety
/// The columns have those strides, over primitives of the width of `T`. No slot is also a value, or is in other use.
pub(crate) unsafe fn stepped<T: Word, const STEP: isize>(matrix: &Rows<2>) {
    vectorised(
        #[inline(always)]
        move |_| {
            let matrix = *matrix;
            for [to, from] in matrix.starts() {
                for col in 0..matrix.cols.len {
                    // SAFETY: it is a column of the row, and a word needs no alignment.
                    unsafe { to.get::<T>().add(col).write(*from.get::<T>().offset(col as isize * STEP)) };
                }
            }
        },
    );
}

/// Clones a value into a slot that is `FRESH`, or over its old value.
///
/// # Safety
/// Both are elements of type `A` that this thread may use, and nothing else uses the slot. Only a fresh one may be empty.
#[inline(always)]
pub(super) unsafe fn clone_one<A: Clone, const FRESH: bool>(slot: *mut A, value: *const A) {
    // SAFETY: a slot is read or dropped only if it is not fresh.
    unsafe { if FRESH { slot.write((*value).clone()) } else { (*slot).clone_from(&*value) } }
}

/// # Safety
/// The matrix is elements of type `A` that this thread may use. No slot is also a value, or is in other use, and only
/// `FRESH` ones may be empty.
pub(crate) unsafe fn clones<A: Clone, const FRESH: bool>(matrix: &Rows<2>) {
    // SAFETY: each pair is a slot and a value of the matrix.
    matrix.for_each(|[slot, value]| unsafe { clone_one::<A, FRESH>(slot.get(), value.get()) });
}
