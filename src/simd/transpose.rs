//! Moves primitives whose rows are contiguous in the destination and whose columns are contiguous in the source.

use core::array;

use super::channels::interleave;
use super::{Block, Step, Word, vectorised};

/// The side of the squares that are turned in registers.
const SIDE: usize = 8;

/// Whether [`run`] takes this block, given that its destination rows are contiguous.
#[inline]
pub(super) fn suits(block: &Block<'_>) -> bool {
    let Block { rows, cols, .. } = *block;
    let channels = (2..=4).contains(&cols.len) && rows.dst == cols.len as isize;
    !block.is_listed() && rows.src == 1 && rows.len >= SIDE && (cols.len >= SIDE || channels)
}

/// # Safety
/// As for [`super::Routine`], and the block [`suits`].
pub(super) unsafe fn run<T: Word>(dst: *mut T, src: *const T, block: &Block<'_>) {
    let Block { rows, cols, .. } = *block;
    block.for_each_plane(dst, src, |dst, src| {
        if cols.len >= SIDE {
            // SAFETY: the caller's promise.
            return unsafe { squares(dst, src, rows, cols) };
        }
        let channels: [_; 4] =
            array::from_fn(|col| src.wrapping_offset(cols.src.wrapping_mul(col as isize)).cast_mut());
        // SAFETY: the destination rows follow each other without a gap, and each source column is contiguous.
        unsafe { interleave(dst, &channels[..cols.len], rows.len) }
    });
}

/// # Safety
/// As for [`run`], with at least [`SIDE`] rows and columns.
unsafe fn squares<T: Word>(dst: *mut T, src: *const T, rows: Step, cols: Step) {
    // The last square of a row or column overlaps the one before it.
    let corners = |len: usize| (0..len.div_ceil(SIDE)).map(move |k| (k * SIDE).min(len - SIDE) as isize);
    vectorised(
        #[inline(always)]
        move |isa| {
            for row in corners(rows.len) {
                for col in corners(cols.len) {
                    let mut square = [[T::from(false); SIDE]; SIDE];
                    for (k, column) in (col..).zip(&mut square) {
                        // SAFETY: the square is within the block, whose source columns are contiguous.
                        *column = unsafe { src.offset(k * cols.src + row).cast::<[T; SIDE]>().read() };
                    }
                    for (k, line) in (row..).zip(&isa.transpose(square)) {
                        // SAFETY: the square is within the block, whose destination rows are contiguous.
                        unsafe { dst.offset(k * rows.dst + col).cast::<[T; SIDE]>().write(*line) };
                    }
                }
            }
        },
    );
}
