//! Moves primitives between *rows*, which are contiguous in the destination, and *columns*, which are so in the source.

use core::array;
use core::mem::MaybeUninit;

use super::prefetch::prefetch_far;
use super::{Block, Pairs, RowOffsets, Word, channels, keep_turns_apart, vectorised};
use crate::tuning::{CACHE_LINE, COLUMN_LINES_AHEAD, CROWDED_PITCH, FAR_PITCH};

/// The side of the squares that are turned in registers.
pub(crate) const SIDE: usize = 8;

/// The rows or the columns of a block.
#[derive(Clone, Copy)]
struct Lines<'a> {
    count: usize,
    pitch: isize,
    /// Where they start, if they are not evenly spaced.
    listed: RowOffsets<'a>,
}

impl Lines<'_> {
    #[inline(always)]
    fn offset(&self, k: usize) -> isize {
        self.listed.map_or(self.pitch.wrapping_mul(k as isize), |listed| listed[k])
    }
}

/// The block's two loops as the destination's rows and the source's columns, if it transposes.
#[inline]
fn sides<'a>(block: &Block<'a>) -> Option<(Lines<'a>, Lines<'a>)> {
    let Block { rows, cols, dst_rows, src_rows, .. } = *block;
    let lines = |count, pitch, listed| Lines { count, pitch, listed };
    match () {
        _ if rows.len < 2 => None,
        _ if cols.dst == 1 && rows.src == 1 && src_rows.is_none() => {
            Some((lines(rows.len, rows.dst, dst_rows), lines(cols.len, cols.src, None)))
        }
        _ if rows.dst == 1 && cols.src == 1 && dst_rows.is_none() => {
            Some((lines(cols.len, cols.dst, None), lines(rows.len, rows.src, src_rows)))
        }
        _ => None,
    }
}

/// Whether one side is pixels, which are each a few elements with no gap to the next, and the other their channels.
fn are_pixels(pixels: Lines<'_>, channels: Lines<'_>) -> bool {
    let is_even = pixels.listed.is_none() && channels.listed.is_none();
    is_even && channels.count <= channels::MOST && pixels.pitch == channels.count as isize
}

/// Whether [`run`] has vectors for this block.
#[inline]
pub(super) fn suits(block: &Block<'_>) -> bool {
    sides(block).is_some_and(|(rows, cols)| {
        let fills_squares = rows.count.min(cols.count) >= SIDE && (cols.pitch != 0 || cols.listed.is_some());
        fills_squares || are_pixels(rows, cols) || are_pixels(cols, rows)
    })
}

/// Panics unless the block transposes. Of listed rows that share their slots, the last wins.
pub(super) fn run<T: Word>(pairs: Pairs<'_, MaybeUninit<T>, MaybeUninit<T>>) {
    let (rows, cols) = sides(pairs.block()).expect("the block transposes");
    pairs.plane_starts(|dst, src| {
        let row = |k: usize| dst.cast::<T>().wrapping_offset(rows.offset(k));
        let col = |k: usize| src.cast::<T>().wrapping_offset(cols.offset(k));
        // SAFETY: `sides` found that the block's slots are `cols.count` from each `row`, and its values `rows.count`
        // from each `col`. `Pairs` lends those, and `are_pixels` found that the pixels have no gaps.
        unsafe {
            if are_pixels(rows, cols) {
                channels::interleave(row(0), cols.count, col, rows.count);
            } else if are_pixels(cols, rows) {
                channels::deinterleave(col(0), rows.count, row, cols.count);
            } else {
                turn(rows.count, row, cols.count, col);
            }
        }
    });
}

/// Sets element `c` of row `r` to element `r` of column `c`, for rows and columns that lie anywhere.
///
/// # Safety
/// - Each row is `cols.len()` slots that nothing else uses meanwhile.
/// - Each column is `rows.len()` values that nothing writes meanwhile.
pub(crate) unsafe fn listed<T: Word>(rows: &[*mut T], cols: &[*mut T]) {
    // SAFETY: the conditions are the same, with lists for functions.
    unsafe { turn(rows.len(), |k| rows[k], cols.len(), |k| cols[k].cast_const()) }
}

/// [`listed`] for rows and columns whose elements lie some step apart.
///
/// # Safety
/// The conditions of [`listed`], with those steps.
pub(crate) unsafe fn listed_with_steps<T: Word>(
    (rows, in_row): (&[*mut T], isize),
    (cols, in_col): (&[*mut T], isize),
) {
    if in_row == 1 && in_col == 1 {
        // SAFETY: the elements are neighbours.
        return unsafe { listed(rows, cols) };
    }
    // SAFETY: `r` counts the rows and `c` the columns.
    let copy = |r: usize, c: usize| unsafe {
        rows[r].offset(c as isize * in_row).write(*cols[c].offset(r as isize * in_col));
    };
    // The side with gaps is gone through a line at a time, so that it is fetched once.
    if in_row == 1 {
        (0..cols.len()).for_each(|c| (0..rows.len()).for_each(|r| copy(r, c)));
    } else {
        (0..rows.len()).for_each(|r| (0..cols.len()).for_each(|c| copy(r, c)));
    }
}

/// Rows may be the same slots, and then the last wins.
///
/// # Safety
/// - Each of the `height` rows is `width` slots that nothing else uses meanwhile.
/// - Each of the `width` columns is `height` values that nothing writes meanwhile.
unsafe fn turn<T: Word>(height: usize, row: impl Fn(usize) -> *mut T, width: usize, col: impl Fn(usize) -> *const T) {
    let crowds_cache = || col(1).addr().abs_diff(col(0).addr()).is_multiple_of(CROWDED_PITCH);
    if size_of::<T>() > 8 && height.min(width) >= SIDE && crowds_cache() {
        // SAFETY: the conditions are the same.
        return unsafe { turn_line_by_line(height, row, width, col) };
    }
    if height.min(width) < SIDE || size_of::<T>() > 8 {
        // One element at a time, with the longer side in the inner loop.
        if height <= width || size_of::<T>() > 8 {
            for (r, row) in (0..height).map(row).enumerate() {
                // SAFETY: `r` is below the height and `c` below the width.
                (0..width).for_each(|c| unsafe { row.add(c).write(*col(c).add(r)) });
            }
        } else {
            for (c, col) in (0..width).map(col).enumerate() {
                // SAFETY: `r` is below the height and `c` below the width.
                (0..height).for_each(|r| unsafe { row(r).add(c).write(*col.add(r)) });
            }
        }
        return;
    }
    let per_line = CACHE_LINE / size_of::<T>();
    let reach = per_line * COLUMN_LINES_AHEAD;
    let row_span = row(height - 1).addr().abs_diff(row(0).addr());
    let col_span = col(width - 1).addr().abs_diff(col(0).addr());
    let is_far = (row_span / height).max(col_span / width) >= FAR_PITCH;
    vectorised(
        #[inline(always)]
        move |isa| {
            for top in corners(height, SIDE) {
                let mut rows = [row(top); SIDE];
                for (k, start) in rows.iter_mut().enumerate() {
                    *start = row(top + k);
                }
                let below: [_; SIDE] = array::from_fn(|k| row((top + SIDE + k).min(height - 1)));
                for left in corners(width, SIDE) {
                    // The processor's own prefetcher cannot follow so many lines.
                    if is_far && left % per_line == 0 {
                        below.iter().for_each(|start| prefetch_far(start.wrapping_add(left)));
                    }
                    if is_far && top % per_line == 0 {
                        (0..SIDE).for_each(|k| prefetch_far(col(left + k).wrapping_add(top + reach)));
                    }
                    let mut square = [[T::zeroed(); SIDE]; SIDE];
                    for (k, column) in square.iter_mut().enumerate() {
                        // SAFETY: the square ends within the height, and a word needs no alignment.
                        *column = unsafe { col(left + k).add(top).cast::<[T; SIDE]>().read() };
                    }
                    for (start, line) in rows.iter().zip(&isa.transpose(square)) {
                        // SAFETY: the square ends within the width, and a word needs no alignment.
                        unsafe { start.add(left).cast::<[T; SIDE]>().write(*line) };
                    }
                    keep_turns_apart();
                }
            }
        },
    );
}

/// For elements of which a cache line holds four, in columns that evict one another. Each line is used up at once.
/// Panics if there are fewer rows.
///
/// # Safety
/// The conditions of [`turn`].
unsafe fn turn_line_by_line<T: Word>(
    height: usize,
    row: impl Fn(usize) -> *mut T,
    width: usize,
    col: impl Fn(usize) -> *const T,
) {
    const PER_LINE: usize = 4;
    assert!(height >= PER_LINE);
    for top in corners(height, PER_LINE) {
        let rows: [_; PER_LINE] = array::from_fn(|k| row(top + k));
        for (c, col) in (0..width).map(&col).enumerate() {
            prefetch_far(col.wrapping_add(top + PER_LINE * COLUMN_LINES_AHEAD));
            // SAFETY: the line ends within the height, and a word needs no alignment.
            let line = unsafe { col.add(top).cast::<[T; PER_LINE]>().read() };
            // SAFETY: `c` is below the width.
            rows.iter().zip(line).for_each(|(row, value)| unsafe { row.add(c).write(value) });
            keep_turns_apart();
        }
    }
}

/// Where the groups of `side` start that cover `len`, which is no less. The last overlaps the one before it.
#[inline(always)]
fn corners(len: usize, side: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(side)).map(move |k| (k * side).min(len - side))
}
