//! A few strided parts that are the channels of the whole. Each would write every few slots, one at a time, so a tile
//! of each is packed on the stack, from where vectors interleave them.

use core::array;
use core::ops::Range;

use super::parts::{JoinJob, Part};
use crate::kernel::copy;
use crate::kernel::support::{RawOp, Stage, Transfer};
use crate::simd::Width;
use crate::simd::channels::MOST;
use crate::strided::{Dim, Few, Grid, Layout};
use crate::tuning::PACKED_CHANNELS;

/// Joins a range of `axis`, which is not that of the parts.
///
/// # Safety
/// - The job is a join, not a split, of primitives of this width.
/// - It has at most [`MOST`] parts, which are each one position of their axis.
/// - No other thread is working on this range of the axis.
#[inline(never)]
pub(super) unsafe fn join(job: &JoinJob<'_, '_>, width: Width, axis: usize, range: Range<usize>) {
    let parts: Few<Part<'_>> = job.parts().map(|(part, _)| part).collect();
    let join_axis = job.whole.axis.index();
    let across = job.whole.layout.dims[join_axis];
    // The first channel of the whole, and then the parts, of which the last fills any spare places.
    let layouts: [Layout; 1 + MOST] = array::from_fn(|k| match k {
        0 => job.whole.layout.narrowed(join_axis, 0..1),
        _ => parts[k.min(parts.len()) - 1].layout(job.whole.axis),
    });
    let mut pixels = Grid::zip(layouts.each_ref());
    pixels.narrow(axis, range);
    pixels.sort_and_merge();

    let op = RawOp::moving(width);
    let mut stage = Stage::<PACKED_CHANNELS>::new();
    let stage = stage.memory(width);
    pixels.tiles(PACKED_CHANNELS / op.size / parts.len(), 1, |tile| {
        let mut packed = Layout::row_major(&tile.shape(), 0, 1);
        for (k, part) in parts.iter().enumerate() {
            packed.origin = [(k * tile.len()) as isize];
            let pairs = Grid::zip([&packed, &tile.operand(1 + k)]);
            // SAFETY: the tile is elements of the part, and the stage has room for it from each of them.
            unsafe { copy::run_alone(&Transfer::assembled(stage, part.memory, op), pairs) };
        }
        packed.origin = [0];
        let mut pairs = Grid::zip([&tile.operand(0), &packed]);
        pairs.dims.push(Dim { len: across.len, strides: [across.stride(), tile.len() as isize] });
        // SAFETY: these are all the channels of the tile in the whole, and the values just written to the stage.
        unsafe { copy::run_alone(&Transfer::assembled(job.whole.memory, stage, op), pairs) };
    });
}
