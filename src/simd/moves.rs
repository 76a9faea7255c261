//! Moves blocks of primitives, by their width alone.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::{Block, Routine, Step, Width, Word, by_width, transpose, vectorised};

pub(crate) fn routine(width: Width) -> Routine {
    by_width!(width, T => run::<T>)
}

/// # Safety
/// As for [`Routine`].
pub(super) unsafe fn run<T: Word>(_: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    let (dst, src) = (dst.cast::<T>(), src.cast::<T>());
    // SAFETY: the caller's promise, and each arm has the strides that its routine asks for.
    unsafe {
        match block.cols {
            Step { len: 1, .. } => singles(dst, src, block),
            Step { dst: 1, src: 1, .. } => contiguous(dst, src, block),
            Step { dst: 1, .. } if transpose::suits(block) => transpose::run(dst, src, block),
            _ => strided(dst, src, block),
        }
    }
}

/// # Safety
/// As for [`Routine`], and a row is one element.
#[inline(never)]
unsafe fn singles<T: Word>(dst: *mut T, src: *const T, block: &Block<'_>) {
    // SAFETY: the caller's promise.
    block.with_cols(1).for_each_short_row(dst, src, |dst, src| unsafe { dst.write(*src) });
}

/// # Safety
/// As for [`Routine`], and both sides of a row are contiguous.
unsafe fn contiguous<T: Word>(dst: *mut T, src: *const T, block: &Block<'_>) {
    let bytes = block.cols.len * size_of::<T>();
    // SAFETY: the caller's promise, and each arm's rows are as long as its routine asks for.
    unsafe {
        match bytes {
            0..2 => unreachable!("a row has two elements or more"),
            2..4 => short_rows::<T, 2>(dst, src, block),
            4..8 => short_rows::<T, 4>(dst, src, block),
            8..16 => short_rows::<T, 8>(dst, src, block),
            16..=32 => short_rows::<T, 16>(dst, src, block),
            _ => long_rows(dst, src, block),
        }
    }
}

/// # Safety
/// As for [`contiguous`], with `N..=2 * N` bytes in a row.
#[inline(never)]
unsafe fn short_rows<T: Word, const N: usize>(dst: *mut T, src: *const T, block: &Block<'_>) {
    let bytes = block.cols.len * size_of::<T>();
    // SAFETY: the caller's promise.
    block.for_each_short_row(dst, src, |dst, src| unsafe { copy_ends::<N>(dst.cast(), src.cast(), bytes) });
}

/// # Safety
/// As for [`contiguous`], with 32 bytes or more in a row.
unsafe fn long_rows<T: Word>(dst: *mut T, src: *const T, block: &Block<'_>) {
    let bytes = block.cols.len * size_of::<T>();
    vectorised(
        #[inline(always)]
        // SAFETY: the caller's promise, and each arm's rows are as long as its routine asks for.
        move |isa| unsafe {
            match bytes {
                ..=64 => block.for_each_row(dst, src, |dst, src| copy_ends::<32>(dst.cast(), src.cast(), bytes)),
                65..1024 => block.for_each_row(
                    dst,
                    src,
                    #[inline(always)]
                    |dst, src| copy_lines(dst.cast(), src.cast(), bytes),
                ),
                _ => block.for_each_row(
                    dst,
                    src,
                    #[inline(always)]
                    |dst, src| isa.copy_long(dst.cast(), src.cast(), bytes, false),
                ),
            }
        },
    );
}

/// Copies the first and the last `N` bytes, which is all of them without a loop.
///
/// # Safety
/// Both pointers are valid for `bytes`, which is in `N..=2 * N`.
#[inline(always)]
unsafe fn copy_ends<const N: usize>(dst: *mut u8, src: *const u8, bytes: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        ptr::copy_nonoverlapping(src, dst, N);
        ptr::copy_nonoverlapping(src.add(bytes - N), dst.add(bytes - N), N);
    }
}

/// # Safety
/// Both pointers are valid for `bytes`, which is 64 at most.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) unsafe fn copy_short(dst: *mut u8, src: *const u8, bytes: usize) {
    // SAFETY: the caller's promise, and each arm has the length that its routine asks for.
    unsafe {
        match bytes {
            32.. => copy_ends::<32>(dst, src, bytes),
            16.. => copy_ends::<16>(dst, src, bytes),
            8.. => copy_ends::<8>(dst, src, bytes),
            4.. => copy_ends::<4>(dst, src, bytes),
            2.. => copy_ends::<2>(dst, src, bytes),
            1 => dst.write(*src),
            0 => {}
        }
    }
}

/// # Safety
/// Both pointers are valid for `bytes`, which is 64 or more.
#[inline(always)]
unsafe fn copy_lines(dst: *mut u8, src: *const u8, bytes: usize) {
    let mut done = 0;
    while done < bytes {
        // The last line overlaps the one before it.
        let at = done.min(bytes - 64);
        // SAFETY: `at + 64` is at most `bytes`.
        unsafe { ptr::copy_nonoverlapping(src.add(at), dst.add(at), 64) };
        done += 64;
    }
}

/// # Safety
/// As for [`Routine`].
unsafe fn strided<T: Word>(dst: *mut T, src: *const T, block: &Block<'_>) {
    // SAFETY: the caller's promise for every pair of the block.
    let copy = |dst: *mut T, src: *const T| unsafe { dst.write(*src) };
    vectorised(
        #[inline(always)]
        // SAFETY: the caller's promise, and `spaced` gets the strides that the arm matched.
        move |_| unsafe {
            // The compiler unrolls a constant length, and vectorises a constant stride.
            match block.cols {
                Step { len: 2, .. } => block.with_cols(2).for_each_pair(dst, src, copy),
                Step { len: 3, .. } => block.with_cols(3).for_each_pair(dst, src, copy),
                Step { len: 4, .. } => block.with_cols(4).for_each_pair(dst, src, copy),
                Step { dst: 1, src: -1, .. } => spaced::<T, -1>(dst, src, block),
                Step { dst: 1, src: 0, .. } => spaced::<T, 0>(dst, src, block),
                Step { dst: 1, src: 2, .. } => spaced::<T, 2>(dst, src, block),
                Step { dst: 1, src: 3, .. } => spaced::<T, 3>(dst, src, block),
                Step { dst: 1, src: 4, .. } => spaced::<T, 4>(dst, src, block),
                _ => block.for_each_pair(dst, src, copy),
            }
        },
    );
}

/// # Safety
/// As for [`Routine`], with a column step of 1 in the destination and `STRIDE` in the source.
#[inline(always)]
unsafe fn spaced<T: Word, const STRIDE: isize>(dst: *mut T, src: *const T, block: &Block<'_>) {
    let len = block.cols.len;
    block.for_each_row(
        dst,
        src,
        #[inline(always)]
        |dst, src| {
            // SAFETY: the destination row is contiguous.
            let row = unsafe { slice::from_raw_parts_mut(dst.cast::<MaybeUninit<T>>(), len) };
            // SAFETY: the source row has as many elements, `STRIDE` apart.
            let at = |col: usize| MaybeUninit::new(unsafe { *src.offset(col as isize * STRIDE) });
            if STRIDE == 0 {
                return row.fill(at(0));
            }
            for (col, slot) in row.iter_mut().enumerate() {
                *slot = at(col);
            }
        },
    );
}
