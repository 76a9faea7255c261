//! Moves rows of primitives that are made of several pieces, one whole row after another.
//!
//! Going piece by piece through many rows would leave gaps. Memory takes writes with no gaps half as fast again.

use core::slice;

use super::moves::copy_any;
use super::prefetch::{prefetch, prefetch_through};
use super::{Isa, Step, Word, keep_turns_apart, vectorised};
use crate::tuning::STREAM_AHEAD;

/// # Safety
/// `dst` is so many bytes that nothing else uses meanwhile, and `src` as many that nothing writes.
#[inline(always)]
unsafe fn copy(isa: Isa, dst: *mut u8, src: *const u8, bytes: usize) {
    // SAFETY: those are the conditions for both slices, and `MaybeUninit` may hold any bytes.
    unsafe { copy_any(isa, slice::from_raw_parts_mut(dst.cast(), bytes), slice::from_raw_parts(src.cast(), bytes)) }
}

/// Rows that lie one after another.
pub(crate) struct PartRows {
    pub first: *mut u8,
    /// Of each.
    pub bytes: usize,
}

/// Copies between so many `rows` of the parts and those of the `whole`, each of which starts with one of every
/// part and is `pitch` bytes after the last.
///
/// # Safety
/// - Each part has so many rows, and each row of the whole as many bytes as they have together.
/// - The whole is written if `JOINS`, and otherwise the parts. Nothing else uses that side, or writes the other.
pub(crate) unsafe fn alternate<const JOINS: bool>(whole: *mut u8, pitch: usize, parts: &[PartRows], rows: usize) {
    vectorised(
        #[inline(always)]
        move |isa| {
            let row_bytes: usize = parts.iter().map(|part| part.bytes).sum();
            let ahead = STREAM_AHEAD.div_ceil(row_bytes.max(1)).wrapping_mul(pitch);
            for row in 0..rows {
                let mut whole = whole.wrapping_add(row * pitch);
                for &PartRows { first, bytes } in parts {
                    let part = first.wrapping_add(row * bytes);
                    prefetch(whole.wrapping_add(ahead));
                    prefetch(part.wrapping_add(STREAM_AHEAD / 2));
                    let (dst, src) = if JOINS { (whole, part) } else { (part, whole) };
                    // SAFETY: it is a row of the part, and the next as many bytes of the whole.
                    unsafe { copy(isa, dst, src, bytes) };
                    whole = whole.wrapping_add(bytes);
                }
            }
        },
    );
}

/// A row that is a stretch of a source row between two short borders. All are offsets into that source row.
pub(crate) struct Bordered<'a> {
    pub before: &'a [usize],
    pub first: usize,
    pub len: usize,
    pub after: &'a [usize],
}

/// Writes such a row for each of the `rows`. With a `constant`, the borders are copies of that.
/// It fetches the row that comes `ahead` rows later, unless that is 0.
///
/// # Safety
/// - Each destination row has a slot for the stretch and for both borders, which nothing else uses meanwhile.
/// - Each source row has all those offsets, and nothing writes it meanwhile.
pub(crate) unsafe fn bordered<T: Word>(
    dst: *mut T,
    src: *const T,
    rows: Step,
    row: &Bordered<'_>,
    constant: Option<T>,
    ahead: isize,
) {
    let &Bordered { before, first, len, after } = row;
    vectorised(
        #[inline(always)]
        move |isa| {
            for k in 0..rows.len as isize {
                let slots = dst.wrapping_offset(k * rows.dst);
                let values = src.wrapping_offset(k * rows.src);
                if ahead != 0 {
                    prefetch_through(values.wrapping_offset(ahead.wrapping_mul(rows.src)), len * size_of::<T>());
                    prefetch_through(slots.wrapping_offset(ahead.wrapping_mul(rows.dst)), len * size_of::<T>());
                }
                let border = |start: usize, offsets: &[usize]| {
                    for (slot, &offset) in (start..).zip(offsets) {
                        // SAFETY: the slot is one of this border, and the source row has the offset.
                        unsafe { slots.add(slot).write(constant.unwrap_or_else(|| *values.add(offset))) };
                        keep_turns_apart();
                    }
                };
                border(0, before);
                // SAFETY: the stretch lies within the source row, and its slots follow the first border.
                unsafe { copy(isa, slots.add(before.len()).cast(), values.add(first).cast(), len * size_of::<T>()) };
                border(before.len() + len, after);
            }
        },
    );
}
