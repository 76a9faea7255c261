//! Masks whose flags come in runs. Each run is moved as a strided block, for any element.

use super::job::{Piece, RepeatJob};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::support::{Stage, stage};
use crate::simd::mask::{self, SLACK};
use crate::simd::{Block, Step};
use crate::strided::{Dim, View, chunks, share};
use crate::tuning::{LIST_LEN, MOVED_RUN, RUN_SAMPLES};

/// Whether the job is as [`by_mask`] needs it, and the runs are long enough.
pub(super) fn can_serve(job: &RepeatJob<'_>, flags: &View<'_, bool>) -> bool {
    job.nest.has_plain_rows() && job.nest.picks.dims.len() <= 1 && typical_len(flags) >= MOVED_RUN
}

/// How long the runs of set flags are, on average over a few stretches of the mask.
#[inline(never)]
fn typical_len(flags: &View<'_, bool>) -> usize {
    let mut spare = Stage::<LIST_LEN>::new();
    let samples = (flags.len() / (4 * LIST_LEN)).clamp(1, RUN_SAMPLES);
    let mut set = 0;
    let mut runs = 0;
    for sample in (0..samples).map(|k| share(flags.len(), samples, k)) {
        let flags = stage::read(flags, sample.start..sample.end.min(sample.start + LIST_LEN), spare.slots());
        let [own_set, own_runs] = mask::count_with_runs(flags);
        set += own_set;
        runs += own_runs;
    }
    set / runs.max(1)
}

/// # Safety
/// - The job's rows have one axis, its picks are evenly spaced in the stream, and its op takes pairs in any order.
/// - `flags` has a flag for each cell, and the piece is [valid](Piece).
#[inline(never)]
pub(super) unsafe fn by_mask(job: &RepeatJob<'_>, flags: &View<'_, bool>, piece: Piece) {
    let RepeatJob { route, nest, cells } = job;
    let after = |first: isize, picks: usize| nest.picks.last().advance([first], picks)[0];
    let mut spare = Stage::<{ 2 * LIST_LEN }>::new();
    let mut list = OffsetList::new();
    let mut first_output = piece.outputs.start;
    for positions in chunks(piece.positions, 2 * LIST_LEN - 1) {
        let edges = list.first(positions.len() + 1 + SLACK);
        let count = mask::edges(stage::read(flags, positions.clone(), spare.slots()), positions.start, edges);
        let runs = edges[..count].as_chunks().0.iter().map(|&[start, end]| start as usize..end as usize);
        nest.planes.for_each_among(piece.planes.clone(), |[table, stream]| {
            let mut next = after(stream, first_output);
            for run in runs.clone() {
                cells.patches(run, |patch| {
                    let step = |dim: Dim, picks: usize| Step { len: dim.len, dst: dim.stride(), src: after(0, picks) };
                    let origin = [table + patch.origin[0], next];
                    let [lines, picks] = [step(patch.rows, patch.cols.len), step(patch.cols, 1)];
                    let block = match nest.cols.len {
                        1 => Block::strided(origin, lines, picks),
                        _ => Block { planes: lines, ..Block::strided(origin, picks, nest.cols.into()) },
                    };
                    // SAFETY: the patch is picked cells of the piece in this plane, and their outputs come next.
                    unsafe { route.run(block) };
                    next = after(next, patch.len());
                });
            }
        });
        first_output += runs.map(|run| run.len()).sum::<usize>();
    }
}
