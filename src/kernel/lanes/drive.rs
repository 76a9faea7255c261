//! Pairs an input with its results, batch by batch. There is no `unsafe` here.

use core::ops::Range;

use super::primitives::Primitives;
use super::results::Results;
use super::room::Room;
use super::scratch::{NoMemory, Scratch};
use crate::kernel::support::{Workers, Written};
use crate::simd::transpose::SIDE;
use crate::strided::chunks;
use crate::tuning::{BATCH_BYTES, LEAST_SHARE, STRIDED_LANES, WINDOW_OF_SHEET};

/// What a job costs, and which threads it may use.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub workers: Workers,
    /// For each element, in the bytes that could be streamed meanwhile.
    pub cost: usize,
    /// It can use several threads within one lane.
    pub shares_a_lane: bool,
}

/// Whole lanes of an input, one after another.
pub(crate) struct Batch<'a> {
    pub values: &'a [u8],
    /// The elements of a lane.
    pub len: usize,
    pub scratch: &'a mut Scratch,
    /// The threads for this batch alone.
    pub workers: Workers,
}

/// Some columns of some *sheets*, which are the matrices whose columns are the lanes of an input.
pub(crate) struct Sheets<'a> {
    pub input: &'a Primitives<'a>,
    /// The row-major position of the first element.
    pub first: usize,
    pub count: usize,
    pub rows: usize,
    pub width: usize,
    /// The elements from one row to the next. There is one sheet unless that is the width.
    pub pitch: usize,
}

impl Sheets<'_> {
    /// The bytes of some rows, counted through all the sheets. They are one row unless the width is the pitch.
    pub fn values<'s>(&'s self, rows: Range<usize>, scratch: &'s mut Scratch) -> Result<&'s [u8], NoMemory> {
        let first = self.first + rows.start * self.pitch;
        self.input.lanes(None, first..first + rows.len() * self.width, scratch, Workers::ONE)
    }
}

type Job<'f, Input> = &'f (dyn Fn(Input, &mut Room<'_>) -> Result<(), NoMemory> + Sync);
type BatchJob<'f> = &'f (dyn Fn(Batch<'_>, &mut Room<'_>) -> Result<(), NoMemory> + Sync);

impl<'a> Primitives<'a> {
    /// Has `job` write a lane of the results for each lane along `axis`. Those of the input are not empty.
    pub fn map_lanes(
        &self,
        axis: usize,
        results: Results<'_>,
        effort: Effort,
        job: BatchJob<'_>,
    ) -> Result<Written, NoMemory> {
        let along = self.layout().dims[axis];
        let lanes = self.layout().len() / along.len.max(1);
        let workers = effort.workers.worth(self.layout().len(), effort.cost);
        let shares_evenly = lanes >= workers.even_share() / 2 || lanes.is_multiple_of(workers.count());
        let within = if effort.shares_a_lane && !shares_evenly { workers } else { Workers::ONE };
        let across = if within.count() == 1 { workers } else { Workers::ONE };
        // Lanes that are not contiguous share their cache lines with their neighbours.
        let is_strided = along.pace(0) > 1 || results.layout().dims[axis].pace(0) > 1;
        let batch = (BATCH_BYTES / self.size() / along.len.max(1)).max(if is_strided { STRIDED_LANES } else { 1 });
        let batch = if batch > 1 { batch.next_multiple_of(SIDE) } else { 1 };
        results.by_lanes(axis, batch, [across, within], &|lanes, [staged, scratch], room| {
            let values = self.lanes(Some(axis), lanes, staged, within)?;
            job(Batch { values, len: along.len, scratch, workers: within }, room)
        })
    }

    /// Has `job` write a result for each element. A batch is one lane, of some elements in row-major order.
    pub fn map_elements(&self, results: Results<'_>, effort: Effort, job: BatchJob<'_>) -> Result<Written, NoMemory> {
        let workers = effort.workers.worth(self.layout().len(), effort.cost);
        results.in_pieces(1, workers.pieces(self.layout().len()), workers, &|positions: Range<usize>, room| {
            let [staged, scratch] = &mut [Scratch::default(), Scratch::default()];
            chunks(positions, BATCH_BYTES / self.size()).try_for_each(|positions| {
                let len = positions.len();
                let values = self.lanes(None, positions, staged, Workers::ONE)?;
                job(Batch { values, len, scratch, workers: Workers::ONE }, room)
            })
        })
    }

    /// The width of the sheets for `axis`.
    pub fn sheet_width(&self, axis: usize) -> usize {
        self.layout().lens().skip(axis + 1).product()
    }

    /// Has `job` write the rows of the results for some sheets. The input is not empty.
    pub fn map_sheets(
        &'a self,
        axis: usize,
        results: Results<'_>,
        effort: Effort,
        job: Job<'_, Sheets<'a>>,
    ) -> Result<Written, NoMemory> {
        let pitch = self.sheet_width(axis);
        let rows = self.layout().dims[axis].len;
        let count = self.layout().len() / (rows * pitch);
        let sheets = |sheets: Range<usize>, cols: Range<usize>| {
            let first = sheets.start * rows * pitch + cols.start;
            Sheets { input: self, first, count: sheets.len(), rows, width: cols.len(), pitch }
        };
        let workers = effort.workers.worth(self.layout().len(), effort.cost);
        let row_bytes = pitch * self.size();
        let shared = if count < workers.even_share() / 2 { workers.count().min(row_bytes / LEAST_SHARE) } else { 1 };
        let windows = row_bytes.div_ceil(WINDOW_OF_SHEET).next_multiple_of(shared.max(1));
        let result_rows = results.layout().dims[axis].len;
        if windows == 1 {
            return results.in_pieces(result_rows * pitch, workers.pieces(count), workers, &|range, room| {
                job(sheets(range, 0..pitch), room)
            });
        }
        results.in_windows([result_rows, pitch], windows, workers, &|(sheet, cols), room| {
            job(sheets(sheet..sheet + 1, cols), room)
        })
    }
}
