//! Parts of any layout, each of which is a job for the copy kernel.

use core::cmp::Reverse;
use core::ops::Range;

use super::parts::{Direction, JoinJob};
use crate::kernel::copy;
use crate::kernel::support::Workers;
use crate::strided::{Dim, Few, Grid, chunks};
use crate::tuning::{STRIDED_BAND, STRIDED_BAND_PER_PART, THINNEST_BAND};

/// Ranges of one axis of the whole, each of which all the parts visit in turn.
#[derive(Clone, Copy)]
pub(super) struct Bands {
    pub axis: usize,
    height: usize,
}

impl Bands {
    /// Where the parts alternate in the memory of the whole, a band stays in the shared cache until all have had their
    /// turn. Elsewhere bands are only for sharing.
    pub fn new(job: &JoinJob<'_, '_>, size: usize, workers: Workers) -> Self {
        let whole = job.whole.layout;
        let band_bytes = job.count.saturating_mul(STRIDED_BAND_PER_PART).max(STRIDED_BAND);
        let slices_in_a_band = |axis: usize| band_bytes / (whole.len() / whole.dims[axis].len).saturating_mul(size);
        let parts_alternate = |axis: usize| whole.dims[axis].pace(0) > whole.dims[job.whole.axis.index()].pace(0);
        // A part may be transposed, so a band is never much thinner than a tile.
        let keeps_band_in_cache = |axis: usize| parts_alternate(axis) && slices_in_a_band(axis) >= THINNEST_BAND;
        let axis = axis_to_share(job, 0..whole.dims.len(), size, workers, keeps_band_in_cache);
        let height = if parts_alternate(axis) { slices_in_a_band(axis).max(THINNEST_BAND) } else { usize::MAX };
        Self { axis, height }
    }

    /// # Safety
    /// No other thread is working on this range of the axis.
    pub unsafe fn copy(&self, job: &JoinJob<'_, '_>, range: Range<usize>) {
        let join_axis = job.whole.axis.index();
        for band in chunks(range, self.height) {
            for (part, positions) in job.parts() {
                let own = if self.axis == join_axis { positions.clone() } else { band.clone() };
                let shared = own.start.max(band.start)..own.end.min(band.end);
                if shared.is_empty() {
                    continue;
                }
                let mut grid =
                    Grid::zip([&job.whole.layout.narrowed(join_axis, positions), &part.layout(job.whole.axis)]);
                let skipped = if self.axis == join_axis { own.start } else { 0 };
                grid.narrow(self.axis, shared.start - skipped..shared.end - skipped);
                if job.whole.direction == Direction::Split {
                    grid = grid.swapped();
                }
                // SAFETY: the grid is narrowed from the two arrays' own layouts, to this thread's range.
                unsafe { copy::run_alone(&job.transfer(&part), grid) };
            }
        }
    }
}

/// The outermost of some `axes` of the whole that suits the threads, and of those the first that is `preferred`.
pub(super) fn axis_to_share(
    job: &JoinJob<'_, '_>,
    axes: Range<usize>,
    size: usize,
    workers: Workers,
    preferred: impl Fn(usize) -> bool,
) -> usize {
    let dims = &job.whole.layout.dims;
    let mut outermost_first: Few<usize> = axes.collect();
    outermost_first.sort_unstable_by_key(|&axis| Reverse(dims[axis].pace(0)));
    let mut shareable = outermost_first.iter().copied().filter(|&axis| dims[axis].len > workers.count());
    let suits_threads = |axis| !makes_slivers(job, axis, workers) && !makes_crumbs(job, axis, size, workers);
    let thick = shareable.clone().filter(|&axis| workers.count() == 1 || suits_threads(axis));
    thick.min_by_key(|&axis| !preferred(axis)).or_else(|| shareable.next()).unwrap_or(outermost_first[0])
}

/// Whether threads that share the axis would start on every part for too little of it.
fn makes_crumbs(job: &JoinJob<'_, '_>, axis: usize, size: usize, workers: Workers) -> bool {
    let whole = job.whole.layout;
    let piece_bytes = (whole.len() / workers.pieces(whole.dims[axis].len)).saturating_mul(size);
    axis != job.whole.axis.index() && piece_bytes < job.count.saturating_mul(STRIDED_BAND_PER_PART)
}

/// Whether threads that share the axis would have slivers of the whole, or of its first part.
fn makes_slivers(job: &JoinJob<'_, '_>, axis: usize, workers: Workers) -> bool {
    let whole = job.whole.layout.dims[axis];
    let part = job.parts().next().filter(|_| axis != job.whole.axis.index());
    let in_part = part.map_or(0, |(part, _)| part.layout(job.whole.axis).dims[axis].stride());
    workers.are_slivers(Dim { len: whole.len, strides: [whole.stride(), in_part] })
}
