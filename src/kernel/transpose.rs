//! Moves primitives between *rows*, which are contiguous in the destination, and *columns*, which are so in the source.

use core::array;
use core::ops::Range;

use super::channels::{self, INTERLEAVE, SEPARATE, SEPARATE_FLIPPED};
use crate::machine::CACHE_LINE;
use crate::primitive::{Word, by_width};
use crate::simd::{keep_turns_apart, prefetch, vectorised};
use crate::strided::Address;

/// The side of the squares that are transposed in registers.
pub(crate) const SIDE: usize = 8;
/// The most channels that a pixel may have.
pub(crate) const MOST_CHANNELS: usize = 4;

/// Writes `len` pixels from their channels. Panics unless those are 2 to 4.
///
/// # Safety
/// - The pixels are slots with no gaps that nothing else uses meanwhile.
/// - Each channel is `len` neighbouring values that nothing writes meanwhile. Both are primitives of `size` bytes.
pub(crate) unsafe fn interleave(size: usize, pixels: Address, channels: &[Address], len: usize) {
    // SAFETY: the conditions are the same.
    by_width!(size, T => unsafe { channels::run::<T, INTERLEAVE>(pixels, channels, len) })
}

/// Writes the channels from `len` pixels, which go down in memory if they are flipped. Panics unless those are 2 to 4,
/// or if flipped ones have elements of over 4 bytes.
///
/// # Safety
/// - Each channel is `len` neighbouring slots that nothing else uses meanwhile.
/// - The pixels are values with no gaps that nothing writes meanwhile. Both are primitives of `size` bytes.
pub(crate) unsafe fn separate(size: usize, pixels: Address, is_flipped: bool, channels: &[Address], len: usize) {
    // SAFETY: the conditions are the same.
    unsafe {
        match is_flipped {
            false => by_width!(size, T => channels::run::<T, SEPARATE>(pixels, channels, len)),
            true => {
                by_width!(size, T => channels::run::<T, SEPARATE_FLIPPED>(pixels, channels, len); 1 u8, 2 u16, 4 u32)
            }
        }
    }
}

/// Sets element `c` of row `r` to element `r` of column `c`, for rows and columns that lie anywhere.
///
/// # Safety
/// - Each row is `cols.len()` neighbouring slots that nothing else uses meanwhile.
/// - Each column is `rows.len()` neighbouring values that nothing writes meanwhile. Both are primitives of `size` bytes.
pub(crate) unsafe fn transpose(size: usize, rows: &[Address], cols: &[Address]) {
    // SAFETY: the conditions are the same.
    by_width!(size, T => unsafe { words::<T>(rows, cols) })
}

/// # Safety
/// Each row is `cols.len()` slots of `T` that nothing else uses, and each column `rows.len()` values that nothing writes.
unsafe fn words<T: Word>(rows: &[Address], cols: &[Address]) {
    let [height, width] = [rows.len(), cols.len()];
    // SAFETY: the parts make up the whole, and each is within the rows and columns.
    unsafe {
        if const { size_of::<T>() > 8 } {
            // A cache line of each column is used up at once, before columns that alias can evict it.
            let (bands, rest) = rows.as_chunks::<4>();
            for (band, rows) in bands.iter().enumerate() {
                for (c, col) in cols.iter().map(|col| col.get::<T>().add(4 * band)).enumerate() {
                    prefetch(col.wrapping_add(8));
                    rows.iter().enumerate().for_each(|(r, row)| row.get::<T>().add(c).write(*col.add(r)));
                }
            }
            singly::<T>(rows, height - rest.len()..height, cols, 0..width);
        } else if height.min(width) < SIDE {
            singly::<T>(rows, 0..height, cols, 0..width);
        } else {
            // A line or two that are left over are quicker singly than as one more square.
            let [tall, wide] =
                [height, width].map(|len| if len % SIDE <= size_of::<T>() / 4 { len / SIDE * SIDE } else { len });
            squares::<T>(&rows[..tall], &cols[..wide]);
            singly::<T>(rows, tall..height, cols, 0..wide);
            singly::<T>(rows, 0..height, cols, wide..width);
        }
    }
}

/// One element at a time, with the longer side in the inner loop.
///
/// # Safety
/// Each row is `cols.len()` slots of `T` that nothing else uses, and each column `rows.len()` values that nothing writes.
#[inline(never)]
unsafe fn singly<T: Word>(rows: &[Address], down: Range<usize>, cols: &[Address], across: Range<usize>) {
    let rows = down.clone().zip(&rows[down]);
    let cols = across.clone().zip(&cols[across]);
    let copy = |(r, row): (usize, Address), (c, col): (usize, Address)| {
        // SAFETY: `r` is one of the rows, and `c` one of the columns.
        unsafe { row.get::<T>().add(c).write(*col.get::<T>().add(r)) };
    };
    if rows.len() <= cols.len() {
        rows.for_each(|(r, &row)| cols.clone().for_each(|(c, &col)| copy((r, row), (c, col))));
    } else {
        cols.for_each(|(c, &col)| rows.clone().for_each(|(r, &row)| copy((r, row), (c, col))));
    }
}

/// Panics unless a square fits.
///
/// # Safety
/// Each row is `cols.len()` slots of `T` that nothing else uses, and each column `rows.len()` values that nothing writes.
unsafe fn squares<T: Word>(rows: &[Address], cols: &[Address]) {
    // The processor's own prefetcher cannot follow so many lines, once each has a page to itself.
    let are_far =
        |lines: &[Address]| lines[0].get::<u8>().addr().abs_diff(lines[SIDE - 1].get::<u8>().addr()) >= 8 << 10;
    let [are_rows_far, are_cols_far] = [rows, cols].map(are_far);
    vectorised(
        #[inline(always)]
        move |isa| {
            let per_line = CACHE_LINE / size_of::<T>();
            for top in corners(rows.len()) {
                let band: [*mut T; SIDE] = array::from_fn(|k| rows[top..][..SIDE][k].get());
                let below = &rows[(top + SIDE).min(rows.len() - SIDE)..][..SIDE];
                let fetches_cols = are_cols_far && top % per_line == 0;
                for left in corners(cols.len()) {
                    let columns = &cols[left..][..SIDE];
                    // SAFETY: the square ends within the height, and a word needs no alignment.
                    let square =
                        array::from_fn(|k| unsafe { columns[k].get::<T>().add(top).cast::<[T; SIDE]>().read() });
                    for (row, line) in band.iter().zip(&isa.transpose(square)) {
                        // SAFETY: the square ends within the width, and a word needs no alignment.
                        unsafe { row.add(left).cast::<[T; SIDE]>().write(*line) };
                    }
                    // After the stores, these keep no address in a register that the square needs.
                    if are_rows_far && left % per_line == 0 {
                        below.iter().for_each(|row| prefetch(row.get::<T>().wrapping_add(left)));
                    }
                    if fetches_cols {
                        columns.iter().for_each(|col| prefetch(col.get::<T>().wrapping_add(top + 2 * per_line)));
                    }
                    keep_turns_apart();
                }
            }
        },
    );
}

/// Where the squares start that cover `len`, which is at least a side. The last overlaps the one before it.
#[inline(always)]
pub(crate) fn corners(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(SIDE)).map(move |k| (k * SIDE).min(len - SIDE))
}
