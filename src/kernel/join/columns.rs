//! Parts whose elements alternate in the whole. Moving between the two is a transposition.

use core::ops::Range;
use core::ptr;

use super::parts::{Direction, JoinJob};
use crate::simd::{Word, channels, offsets, transpose};
use crate::strided::{Few, Grid, chunks, share};
use crate::tuning::{LISTED_TILE_SIDE, PARTS_IN_A_TILE};

/// Moves the row-major `positions` of 2 to 4 parts.
///
/// # Safety
/// - All the arrays are row-major primitives of the width of `T`, and the parts alternate element by element.
/// - The parts have these positions, and no other thread is working on them.
pub(super) unsafe fn channels<T: Word>(job: &JoinJob<'_, '_>, positions: Range<usize>) {
    let len = positions.len();
    let parts: Few<*mut T> = job.parts().map(|(part, _)| part.memory.run(positions.start as isize, len)).collect();
    let first = job.whole.layout.origin[0] + (positions.start * parts.len()) as isize;
    let pixels = job.whole.memory.run::<T>(first, len * parts.len());
    // SAFETY: each channel has `len` elements and the pixels one of each, and the direction says which is written.
    unsafe {
        match job.whole.direction {
            Direction::Join => channels::interleave(pixels, parts.len(), |k| parts[k].cast_const(), len),
            Direction::Split => channels::deinterleave(pixels, parts.len(), |k| parts[k], len),
        }
    }
}

/// A *column* is what a part has at one position of the axis. This moves some `positions`, in memory order, of any
/// number of columns: a tile of some columns and some positions at a time.
///
/// # Safety
/// - All the arrays are primitives of the width of `T`, and the columns have one layout, with no gaps.
/// - The whole is contiguous along the axis.
/// - The columns have these positions, and no other thread is working on them.
#[inline(never)]
pub(super) unsafe fn transpose<T: Word>(job: &JoinJob<'_, '_>, positions: Range<usize>) {
    // A *pixel* is the elements of all the columns at one position.
    let axis = job.whole.axis;
    let (first, _) = job.parts().next().expect("there are parts");
    let mut pixels = Grid::zip([&first.column(axis), &job.whole.layout.narrowed(axis.index(), 0..1)]);
    pixels.sort_and_merge();
    let pixels = pixels.operand(1);
    let count = job.whole.layout.dims[axis.index()].len;
    let groups = count.div_ceil(PARTS_IN_A_TILE);
    let mut pixel_offsets = [0; LISTED_TILE_SIDE];
    let mut in_whole = [ptr::null_mut::<T>(); LISTED_TILE_SIDE];
    let mut in_parts = [ptr::null_mut::<T>(); PARTS_IN_A_TILE];
    for window in chunks(positions, LISTED_TILE_SIDE) {
        let len = window.len();
        let pixel_offsets = &mut pixel_offsets[..len];
        offsets::list(&pixels, window.start, pixel_offsets);
        let mut columns = job.parts().flat_map(|(part, along)| {
            let pitch = if along.len() > 1 { part.strides[axis.index()] } else { 0 };
            (0..along.len() as isize).map(move |k| part.memory.run(k * pitch + window.start as isize, len))
        });
        for group in (0..groups).map(|k| share(count, groups, k)) {
            let in_parts = &mut in_parts[..group.len()];
            in_parts.fill_with(|| columns.next().expect("the parts cover the whole"));
            let in_whole = &mut in_whole[..len];
            for (start, offset) in in_whole.iter_mut().zip(&*pixel_offsets) {
                *start = job.whole.memory.run(offset + group.start as isize, group.len());
            }
            // SAFETY: each column has the window side by side, and each pixel the group. The rows are the destination.
            unsafe {
                match job.whole.direction {
                    Direction::Join => transpose::listed(in_whole, in_parts),
                    Direction::Split => transpose::listed(in_parts, in_whole),
                }
            }
        }
    }
}
