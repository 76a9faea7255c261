//! Parts whose elements alternate in the whole. Moving between the two is a transposition.

use core::ops::Range;
use core::ptr;

use super::parts::{Direction, JoinJob, Part};
use crate::kernel::support::{Memory, outflow};
use crate::simd::{Word, channels, offsets, transpose};
use crate::strided::{Few, Grid, chunks, share};
use crate::tuning::{COMPOSED_CHANNEL, LISTED_TILE_SIDE, PARTS_IN_A_TILE};

/// Moves the row-major `positions` of 2 to 4 parts. Pixels that would flood the cache are written past it.
///
/// # Safety
/// - All the arrays are row-major primitives of the width of `T`, and the parts alternate element by element.
/// - The parts have these positions, and no other thread is working on them.
pub(super) unsafe fn channels<T: Word>(job: &JoinJob<'_, '_>, positions: Range<usize>, floods: bool) {
    let len = positions.len();
    let parts: Few<*mut T> = job.parts().map(|(part, _)| part.memory.run(positions.start as isize, len)).collect();
    let first = job.whole.layout.origin[0] + (positions.start * parts.len()) as isize;
    let pixels = job.whole.memory.run::<T>(first, len * parts.len());
    // SAFETY: each channel has `len` elements and the pixels one of each, and the direction says which is written.
    unsafe {
        match job.whole.direction {
            Direction::Join if floods => interleave_past_cache(job.whole.memory, first, &parts, len),
            Direction::Join => channels::interleave(pixels, parts.len(), |k| parts[k].cast_const(), len),
            Direction::Split => channels::deinterleave(pixels, parts.len(), |k| parts[k], len),
        }
    }
}

/// Panics unless there are 2 to 4 parts.
///
/// # Safety
/// - `whole` is a destination of primitives of the width of `T`, with `len` pixels from `first` for this thread alone.
/// - Each part is `len` values that nothing writes meanwhile.
unsafe fn interleave_past_cache<T: Word>(whole: Memory<'_>, first: isize, parts: &[*mut T], len: usize) {
    let count = parts.len();
    let mut fill = |stage: Memory<'_>, band: Range<usize>| {
        let channel = |k: usize| parts[k].wrapping_add(band.start).cast_const();
        // SAFETY: the band is among the `len` positions, and the stage has room for its pixels.
        unsafe { channels::interleave(stage.run(0, count * band.len()), count, channel, band.len()) }
    };
    // SAFETY: a pixel is a row of `count` slots, and `fill` writes each of its band.
    unsafe { outflow::compose(whole, first, count, 0..len, count * COMPOSED_CHANNEL, &mut fill) }
}

/// Moves some `positions`, in memory order, of any number of [columns](super::parts::Whole::across_columns): a tile of
/// some columns and some positions at a time.
///
/// # Safety
/// - All the arrays are primitives of the width of `T`, and the columns have one layout, with no gaps.
/// - So many `parts` have elements, and the whole is contiguous across its columns.
/// - The columns have these positions, and no other thread is working on them.
#[inline(never)]
pub(super) unsafe fn transpose<T: Word>(job: &JoinJob<'_, '_>, parts: usize, positions: Range<usize>) {
    let columns_of = |part: &Part<'_>| job.whole.columns_of(part.layout(job.whole.axis));
    let (first, _) = job.parts().next().expect("there are parts");
    let [_, in_part] = columns_of(&first);
    let [across, in_whole] = job.whole.columns_of(job.whole.layout.clone());
    // A *pixel* is the elements of all the columns at one position.
    let mut pixels = Grid::zip([&in_part, &in_whole]);
    pixels.sort_and_merge();
    let pixels = pixels.operand(1);
    let count = across.len();
    let parts_are_columns = parts == count;
    let groups = count.div_ceil(PARTS_IN_A_TILE);
    let mut pixel_offsets = [0; LISTED_TILE_SIDE];
    let mut in_whole = [ptr::null_mut::<T>(); LISTED_TILE_SIDE];
    let mut in_parts = Few::<*mut T, PARTS_IN_A_TILE>::new();
    for window in chunks(positions, LISTED_TILE_SIDE) {
        let pixel_offsets = &mut pixel_offsets[..window.len()];
        offsets::list(&pixels, window.start, pixel_offsets);
        let in_whole = &mut in_whole[..window.len()];
        let mut groups = (0..groups).map(|k| share(count, groups, k)).peekable();
        let mut add_column = |part: &Part<'_>, start: isize| {
            in_parts.push(part.memory.run(start + window.start as isize, window.len()));
            let Some(group) = groups.next_if(|group| group.len() == in_parts.len()) else { return };
            for (start, offset) in in_whole.iter_mut().zip(&*pixel_offsets) {
                *start = job.whole.memory.run(offset + group.start as isize, group.len());
            }
            // SAFETY: each column has the window side by side, and each pixel the group. The rows are the destination.
            unsafe {
                match job.whole.direction {
                    Direction::Join => transpose::listed(in_whole, &in_parts),
                    Direction::Split => transpose::listed(&in_parts, in_whole),
                }
            }
            in_parts.clear();
        };
        for (part, _) in job.parts() {
            if parts_are_columns {
                add_column(&part, 0);
            } else {
                let [starts, _] = columns_of(&part);
                starts.for_each(|[start]| add_column(&part, start));
            }
        }
    }
}
