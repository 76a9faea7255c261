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

/// Moves some `positions`, in memory order, of any number of parts: a tile of some parts and some positions at a time.
///
/// # Safety
/// - All the arrays are primitives of the width of `T`, and the parts have one layout, with no gaps.
/// - Each part is one position of the axis, along which the whole is contiguous.
/// - The parts have these positions, and no other thread is working on them.
#[inline(never)]
pub(super) unsafe fn transpose<T: Word>(job: &JoinJob<'_, '_>, positions: Range<usize>) {
    // A *pixel* is the elements of all the parts at one position.
    let (first, along) = job.parts().next().expect("there are parts");
    let mut pixels =
        Grid::zip([&first.layout(job.whole.axis), &job.whole.layout.narrowed(job.whole.axis.index(), along)]);
    pixels.sort_and_merge();
    let pixels = pixels.operand(1);
    let count = job.whole.layout.dims[job.whole.axis.index()].len;
    let groups = count.div_ceil(PARTS_IN_A_TILE);
    let mut pixel_offsets = [0; LISTED_TILE_SIDE];
    let mut in_whole = [ptr::null_mut::<T>(); LISTED_TILE_SIDE];
    let mut in_parts = [ptr::null_mut::<T>(); PARTS_IN_A_TILE];
    for window in chunks(positions, LISTED_TILE_SIDE) {
        let pixel_offsets = &mut pixel_offsets[..window.len()];
        offsets::list(&pixels, window.start, pixel_offsets);
        let mut parts = job.parts();
        for group in (0..groups).map(|k| share(count, groups, k)) {
            let in_parts = &mut in_parts[..group.len()];
            for (start, (part, _)) in in_parts.iter_mut().zip(&mut parts) {
                *start = part.memory.run(window.start as isize, window.len());
            }
            let in_whole = &mut in_whole[..window.len()];
            for (start, offset) in in_whole.iter_mut().zip(&*pixel_offsets) {
                *start = job.whole.memory.run(offset + group.start as isize, group.len());
            }
            // SAFETY: each part has the window side by side, and each pixel the group. The rows are the destination.
            unsafe {
                match job.whole.direction {
                    Direction::Join => transpose::listed(in_whole, in_parts),
                    Direction::Split => transpose::listed(in_parts, in_whole),
                }
            }
        }
    }
}
