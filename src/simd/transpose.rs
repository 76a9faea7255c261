//! Moves primitives between *rows*, which are contiguous in the destination, and *columns*, which are so in the source.

use core::array;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::prefetch::prefetch_far;
use super::{Block, Pairs, RowOffsets, Word, channels, keep_turns_apart, vectorised};
use crate::strided::crowds_cache;
use crate::tuning::{CACHE_LINE, COLUMN_LINES_AHEAD, CROWDED_PITCH, FAR_PITCH, LINES_TURNED_SINGLY};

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

fn are_even(rows: Lines<'_>, cols: Lines<'_>) -> bool {
    rows.listed.is_none() && cols.listed.is_none()
}

/// Whether one side is pixels, which are each a few elements with no gap to the next, and the other their channels.
fn are_pixels(pixels: Lines<'_>, channels: Lines<'_>) -> bool {
    are_even(pixels, channels) && channels.count <= channels::MOST && pixels.pitch == channels.count as isize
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
        let row = move |k: usize| dst.cast::<T>().wrapping_offset(rows.offset(k));
        let col = move |k: usize| src.cast::<T>().wrapping_offset(cols.offset(k));
        // With no list to look for, the compiler steps from one line to the next.
        let [row_pitch, col_pitch] = [rows.pitch, cols.pitch];
        let even_row = move |k: usize| dst.cast::<T>().wrapping_offset(row_pitch.wrapping_mul(k as isize));
        let even_col = move |k: usize| src.cast::<T>().wrapping_offset(col_pitch.wrapping_mul(k as isize));
        // SAFETY: `sides` found that the block's slots are `cols.count` from each `row`, and its values `rows.count`
        // from each `col`. `Pairs` lends those, and `are_pixels` found that the pixels have no gaps.
        unsafe {
            if are_pixels(rows, cols) {
                channels::interleave(row(0), cols.count, col, rows.count);
            } else if are_pixels(cols, rows) {
                channels::deinterleave(col(0), rows.count, row, cols.count);
            } else if are_even(rows, cols) {
                turn(rows.count, even_row, cols.count, even_col);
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
    unsafe { turn(rows.len(), move |k| rows[k], cols.len(), move |k| cols[k].cast_const()) }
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

/// Rows may be the same slots, and then the last wins. The functions come by value, since through a reference they would
/// be read again after each store.
///
/// # Safety
/// - Each of the `height` rows is `width` slots that nothing else uses meanwhile.
/// - Each of the `width` columns is `height` values that nothing writes meanwhile.
unsafe fn turn<T: Word>(
    height: usize,
    row: impl Copy + Fn(usize) -> *mut T,
    width: usize,
    col: impl Copy + Fn(usize) -> *const T,
) {
    let is_crowded = || crowds_cache(col(1).addr().wrapping_sub(col(0).addr()).cast_signed(), 1, CROWDED_PITCH);
    if size_of::<T>() > 8 && height.min(width) >= SIDE && is_crowded() {
        // SAFETY: the conditions are the same.
        return unsafe { turn_line_by_line(height, row, width, col) };
    }
    if height.min(width) < SIDE || size_of::<T>() > 8 {
        // SAFETY: these are all the rows and columns.
        return unsafe { turn_singly(0..height, row, 0..width, col) };
    }
    let [tall, wide] = [height, width].map(covered_by_squares::<T>);
    // SAFETY: the three parts make up the whole, and each slot meets its rows in order.
    unsafe {
        turn_squares(tall, row, wide, col);
        turn_singly(tall..height, row, 0..wide, col);
        turn_singly(0..height, row, wide..width, col);
    }
}

/// All of a side, unless so little is left over that it is quicker moved singly than by one more square.
fn covered_by_squares<T>(len: usize) -> usize {
    let rest = len % SIDE;
    if rest <= LINES_TURNED_SINGLY.min(size_of::<T>() / 2) { len - rest } else { len }
}

/// One element at a time, with the longer side in the inner loop.
///
/// # Safety
/// The conditions of [`turn`], for a matrix that has these rows and columns.
unsafe fn turn_singly<T: Word>(
    rows: Range<usize>,
    row: impl Copy + Fn(usize) -> *mut T,
    cols: Range<usize>,
    col: impl Copy + Fn(usize) -> *const T,
) {
    if rows.len() <= cols.len() || size_of::<T>() > 8 {
        for (r, row) in rows.map(|r| (r, row(r))) {
            // SAFETY: `r` is one of the rows, and `c` one of the columns.
            cols.clone().for_each(|c| unsafe { row.add(c).write(*col(c).add(r)) });
        }
    } else {
        for (c, col) in cols.map(|c| (c, col(c))) {
            // SAFETY: `r` is one of the rows, and `c` one of the columns.
            rows.clone().for_each(|r| unsafe { row(r).add(c).write(*col.add(r)) });
        }
    }
}

/// Panics unless a square fits.
///
/// # Safety
/// The conditions of [`turn`].
unsafe fn turn_squares<T: Word>(
    height: usize,
    row: impl Copy + Fn(usize) -> *mut T,
    width: usize,
    col: impl Copy + Fn(usize) -> *const T,
) {
    assert!(height.min(width) >= SIDE);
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
                let below = if is_far { array::from_fn(|k| row((top + SIDE + k).min(height - 1))) } else { rows };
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
    row: impl Copy + Fn(usize) -> *mut T,
    width: usize,
    col: impl Copy + Fn(usize) -> *const T,
) {
    const PER_LINE: usize = 4;
    assert!(height >= PER_LINE);
    for top in corners(height, PER_LINE) {
        let rows: [_; PER_LINE] = array::from_fn(|k| row(top + k));
        for (c, col) in (0..width).map(col).enumerate() {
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
