//! Checks that the parts fit the whole, and shares the work among threads.

use core::ops::Range;

use super::parts::{Direction, JoinAxis, JoinJob, Part};
use super::row_major::Matrix;
use super::strategy::{Strategy, Survey, choose};
use super::{columns, packed, strided};
use crate::kernel::support::{Workers, reserve};
use crate::simd::{by_width, stream};
use crate::strided::Dim;

/// Copies every element. Panics, before it copies any, unless the parts cover the whole exactly.
///
/// # Safety
/// - `job.part` always gives the same answers.
/// - Each part's op is for its type and the whole's, and reads no slot that may lack a value.
/// - The destination is borrowed exclusively, and all the arrays may be used on this thread and on the workers.
pub(super) unsafe fn run(job: JoinJob<'_, '_>, workers: Workers) {
    let whole = job.whole.layout;
    if whole.len() == 0 {
        return;
    }
    let survey = check(&job);
    let workers = workers.worth(whole.len(), 2 * survey.size);
    let column_len = whole.len() / survey.columns;
    // SAFETY: `check` completes the job's invariant. Each strategy gets the arrays that `choose` asks for it, and
    // `share` gives each thread a range of its own. Only a join of primitives is packed or composed.
    unsafe {
        match choose(&survey) {
            Strategy::Channels(width) => share(job, workers, column_len, |job, positions| {
                by_width!(width, T => columns::channels::<T>(job, positions, survey.floods));
            }),
            Strategy::Columns(width) => share(job, workers, column_len, |job, positions| {
                by_width!(width, T => columns::transpose::<T>(job, survey.parts, positions));
            }),
            Strategy::RowByRow => {
                let matrix = Matrix::new(&job.whole, survey.size);
                share(job, workers, matrix.height, |job, rows| matrix.copy_row_by_row(job, rows));
            }
            Strategy::RowMajor => {
                let matrix = Matrix::new(&job.whole, survey.size);
                if workers.count() == 1 || matrix.height >= matrix.width.min(workers.even_share()) {
                    share(job, workers, matrix.height, |job, rows| {
                        if survey.composes() {
                            matrix.compose(job, rows)
                        } else {
                            matrix.copy(job, rows, 0..matrix.width)
                        }
                    });
                } else {
                    share(job, workers, matrix.width, |job, cols| matrix.copy(job, 0..matrix.height, cols));
                }
            }
            Strategy::Packed(width) => {
                // A packed join has many pixels, whose axes come before that of the parts.
                let axis = strided::axis_to_share(&job, 0..job.whole.axis.index(), survey.size, workers, |_| true);
                share(job, workers, whole.dims[axis].len, |job, range| packed::join(job, width, axis, range));
            }
            Strategy::Strided => {
                let bands = strided::Bands::new(&job, survey.size, workers);
                share(job, workers, whole.dims[bands.axis].len, |job, range| bands.copy(job, range));
            }
        }
    }
}

/// Panics unless the parts cover the whole exactly.
fn check(job: &JoinJob<'_, '_>) -> Survey {
    let whole = job.whole.layout;
    let axis = job.whole.axis.index();
    let (before, [along, after @ ..]) = whole.dims.split_at(axis) else { unreachable!("the whole has the axis") };
    let same = |lens: &[usize], dims: &[Dim]| lens.iter().copied().eq(dims.iter().map(|dim| dim.len));
    let mut survey = Survey {
        whole_is_row_major: whole.flat_stride() == Some(1),
        parts_are_row_major: true,
        has_dense_columns: false,
        joins_channels: false,
        first_is_transposed: false,
        parts: 0,
        columns: job.whole.across_columns().map(|axis| whole.dims[axis].len).product(),
        moved: None,
        floods: job.whole.direction == Direction::Join,
        composing_pays: stream::composing_pays(false),
        size: 1,
        rows: before.iter().map(|dim| dim.len).product(),
        len: whole.len(),
    };
    let mut covered = 0;
    let mut all_move = true;
    for (part, positions) in job.parts() {
        let own_axis = usize::from(matches!(job.whole.axis, JoinAxis::Existing(_)));
        assert!(same(&part.shape[..axis], before) && same(&part.shape[axis + own_axis..], after));
        assert!(positions.end <= along.len);
        covered = positions.end;
        survey.parts_are_row_major &= part.is_row_major();
        survey.parts += 1;
        survey.floods &= part.op.floods;
        survey.size = survey.size.max(part.op.size);
        survey.moved = part.op.moved_width();
        all_move &= survey.moved.is_some();
    }
    assert_eq!(covered, along.len);
    survey.moved = survey.moved.filter(|_| all_move);
    let parts_alternate = survey.parts == along.len && along.stride() == 1;
    survey.joins_channels = parts_alternate && survey.whole_is_row_major && job.whole.direction == Direction::Join;
    survey.first_is_transposed = !survey.parts_are_row_major && survey.suits_packing() && first_is_transposed(job);
    survey.has_dense_columns = if survey.parts_are_row_major {
        parts_alternate
    } else {
        survey.moved.is_some() && survey.suits_columns() && columns_are_dense_alike(job)
    };
    survey
}

fn first_is_transposed(job: &JoinJob<'_, '_>) -> bool {
    job.parts().next().is_some_and(|(part, _)| part.layout(job.whole.axis).transposed_axis(0).is_some())
}

fn columns_are_dense_alike(job: &JoinJob<'_, '_>) -> bool {
    let [starts, _] = job.whole.columns_of(job.whole.layout.clone());
    if starts.flat_stride() != Some(1) {
        return false;
    }
    let mut columns = job.parts().map(|(part, _)| {
        let [_, column] = job.whole.columns_of(part.layout(job.whole.axis));
        column
    });
    let Some(first) = columns.next() else { return false };
    let mut in_memory_order = first.clone();
    in_memory_order.sort_and_merge();
    let is_dense = first.len() > 1 && in_memory_order.flat_stride() == Some(1);
    is_dense && columns.all(|column| column.dims[..] == first.dims[..])
}

/// Calls `task` on ranges that cover `0..len` once. The caller's list of parts may not be `Sync`, so other threads
/// get a list of their headers.
fn share<'a>(job: JoinJob<'_, 'a>, workers: Workers, len: usize, task: impl Fn(&JoinJob<'_, 'a>, Range<usize>) + Sync) {
    let Some(mut headers) = (workers.pieces(len) > 1).then(|| reserve::<Part<'a>>(job.count)).flatten() else {
        return task(&job, 0..len);
    };
    headers.extend(job.parts().map(|(part, _)| part));
    let whole = job.whole;
    workers.split(len, |range| task(&JoinJob { whole, count: headers.len(), part: &|k| headers[k] }, range));
}
