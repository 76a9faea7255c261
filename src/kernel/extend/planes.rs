//! Many small planes, which are all extended alike. One list says where each element of a plane comes from, where
//! segments or rows would each be too short to start on.

use super::border::{Border, extended_axes, segments, source_among};
use super::job::ExtendJob;
use crate::kernel::support::Workers;
use crate::simd::{Block, Step};
use crate::strided::{Few, Grid, Layout};
use crate::tuning::{LISTED_ELEMENT, LISTED_PLANE, LISTED_PLANES};

/// The first axis of the *planes*, which have every axis that is extended, if they suit. The source has some elements.
pub(super) fn first_axis(job: &ExtendJob<'_>, out: &Layout) -> Option<usize> {
    let ExtendJob { from_source, border, src, before } = job;
    let size = from_source.op().size;
    let mut extended = extended_axes(out, src, before);
    let axis = extended.next()?;
    let planes: usize = out.lens().take(axis).product();
    let are_small = planes >= LISTED_PLANES && out.len() / planes <= LISTED_PLANE && size >= LISTED_ELEMENT;
    // A constant has no offset in the source, and a transposed source is better off with tiles.
    let can_be_listed = !matches!(border, Border::Constant(_)) && src.transposed_axis(0).is_none();
    (are_small && can_be_listed && extended.next().is_some()).then_some(axis)
}

/// # Safety
/// - `out` is row-major slots of the job's destination, and no other thread is using them.
/// - [`first_axis`] gave `axis` for these arguments, and the workers are among those of the job's transfers.
#[inline(never)]
pub(super) unsafe fn write(job: &ExtendJob<'_>, out: &Layout, axis: usize, workers: Workers) {
    let ExtendJob { from_source, border, src, before } = job;
    let mut offsets: Few<isize, LISTED_PLANE> = Few::new();
    offsets.push(0);
    for axis in (axis..out.dims.len()).rev() {
        let len = out.dims[axis].len;
        let all = segments(0..len, before[axis], src.dims[axis].len, border);
        let slice = offsets.len();
        offsets.resize(len * slice, 0);
        // Every slice is made from the first, so that one comes last.
        for at in (0..len).rev() {
            let position = source_among(&all, at);
            assert!(position < src.dims[axis].len);
            for k in 0..slice {
                offsets[at * slice + k] = offsets[k] + position as isize * src.dims[axis].stride();
            }
        }
    }
    let [mut slots, mut values] = [out.clone(), src.clone()];
    slots.dims.truncate(axis);
    values.dims.truncate(axis);
    let mut starts = Grid::zip([&slots, &values]);
    starts.merge();
    let rows = Step { len: offsets.len(), dst: 1, src: 0 };
    let plane = Block { rows, src_rows: Some(&offsets), ..Block::strided([0, 0], Step::ONCE, Step::ONCE) };
    workers.split(starts.len(), |planes| {
        starts.runs(planes, |[dst, src], planes| {
            // SAFETY: these are whole planes of `out` that this thread alone has, and each offset is of a position
            // within a plane of the source.
            unsafe { from_source.run(&Block { dst, src, planes: planes.into(), ..plane }) };
        });
    });
}
