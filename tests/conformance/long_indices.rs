//! Long contiguous indices. Element loops read those in place, and hand over to lists at one that is not in `0..len`.

use ndarray::prelude::*;
use ndarray_ops::reduce::Sum;
use ndarray_ops::{Error, Result, prelude::*};

use crate::harness::share_all_work;

const CELLS: usize = 50;
/// Several times what a loop is handed at once.
const PICKS: usize = 30_003;
/// Where an odd index stands: nowhere, at either end, and on both sides of a hand-over.
const PLACES: [usize; 7] = [usize::MAX, 0, 5, 8191, 8192, 20_001, PICKS - 1];

/// Cells that come in runs of `run`, and the same with one that counts from the end.
fn cells_and_index(run: usize, place: usize) -> (Array1<usize>, Array1<i64>) {
    let cells = Array1::from_shape_fn(PICKS, |k| (k / run).pow(2) % 97 % CELLS);
    let index = Array1::from_shape_fn(PICKS, |k| cells[k] as i64 - if k == place { CELLS as i64 } else { 0 });
    (cells, index)
}

/// Their sum depends on its order.
fn uneven(shape: (usize, usize)) -> Array2<f32> {
    Array2::from_shape_fn(shape, |(row, col)| 1.0 / (1 + (row * 7 + col * 3) % 1013) as f32)
}

#[test]
fn narrow_rows_are_summed_in_order_past_a_negative_index() -> Result<()> {
    share_all_work();
    for (width, run, place) in itertools::iproduct!(1..=5, [1, 40], PLACES) {
        let (cells, index) = cells_and_index(run, place);
        let values = uneven((PICKS, width));
        let mut expected = uneven((CELLS, width));
        for (&cell, row) in cells.iter().zip(values.rows()) {
            expected.row_mut(cell).zip_mut_with(&row, |sum, value| *sum += value);
        }
        let mut sums = [(); 3].map(|()| uneven((CELLS, width)));
        sums[0].index_put_reduce(ix![&index], &values, Sum)?;
        sums[1].index_put_reduce(ix![&index.cast::<i32>()?], &values, Sum)?;
        sums[2].par_index_put_reduce(ix![&index], &values, Sum)?;
        assert!(sums.iter().all(|sums| sums == expected), "rows of {width}, runs of {run}, negative at {place}");
    }
    Ok(())
}

#[test]
fn each_lane_is_read_and_written_past_a_negative_index() -> Result<()> {
    share_all_work();
    for (lanes, place) in itertools::iproduct!([1, 3, 73, 10_001], PLACES) {
        let shape = (lanes, PICKS / lanes);
        let (cells, index) = cells_and_index(1, place);
        let cells = cells.into_shape_with_order(shape)?;
        let index = index.into_shape_with_order(shape)?;
        let mut whole = uneven((lanes, CELLS + 2));
        let mut table = whole.slice_mut(s![..;-1, 1..-1]);

        let picked = Array2::from_shape_fn(shape, |at| table[[at.0, cells[at]]]);
        assert!(table.take_along_axis(1, &index)? == picked, "{lanes} lanes, negative at {place}");
        assert!(table.par_take_along_axis(1, &index)? == picked, "{lanes} lanes, negative at {place}");

        let values = uneven(shape);
        let mut expected = table.to_owned();
        cells.indexed_iter().for_each(|(at, &cell)| expected[[at.0, cell]] = values[at]);
        table.put_along_axis(1, &index, &values)?;
        assert!(table == expected, "{lanes} lanes, negative at {place}");
    }
    Ok(())
}

#[test]
fn a_stepped_table_is_read_summed_and_written_past_a_negative_index() -> Result<()> {
    share_all_work();
    for (step, run, place) in itertools::iproduct!([3_isize, -1, -2], [1, 40], PLACES) {
        let case = format!("steps of {step}, runs of {run}, negative at {place}");
        let (cells, index) = cells_and_index(run, place);
        let values = uneven((PICKS, 1)).remove_axis(Axis(1));
        let whole = uneven((CELLS * step.unsigned_abs(), 1)).remove_axis(Axis(1));
        let table = whole.slice(s![..;step]);
        assert!(table.index_get(ix![&index])? == cells.mapv(|cell| table[cell]).into_dyn(), "{case}");

        let [mut summed, mut written, mut sums, mut copies] = [(); 4].map(|()| whole.clone());
        for (&cell, &value) in cells.iter().zip(&values) {
            summed.slice_mut(s![..;step])[cell] += value;
            written.slice_mut(s![..;step])[cell] = value;
        }
        sums.slice_mut(s![..;step]).index_put_reduce(ix![&index], &values, Sum)?;
        copies.slice_mut(s![..;step]).index_put(ix![&index], &values)?;
        assert!(sums == summed && copies == written, "{case}");
    }
    Ok(())
}

#[test]
fn points_are_read_from_a_matrix_of_any_layout() -> Result<()> {
    const HEIGHT: usize = 7;
    share_all_work();
    let row_major = uneven((HEIGHT, CELLS + 3));
    let column_major = uneven((CELLS, HEIGHT)).reversed_axes();
    let one_row = uneven((1, CELLS));
    let cropped = row_major.slice(s![.., 1..-2]);
    let broadcast = one_row.broadcast((HEIGHT, CELLS)).unwrap();
    for (matrix, place) in
        itertools::iproduct!([cropped, cropped.slice(s![..;-1, ..]), column_major.view(), broadcast], PLACES)
    {
        let (cols, mut col_index) = cells_and_index(1, place);
        let mut rows = Array1::from_shape_fn(PICKS, |k| k * k % 101 % HEIGHT);
        let expected = Array1::from_shape_fn(PICKS, |k| matrix[[rows[k], cols[k]]]).into_dyn();
        assert!(matrix.index_get(ix![&rows, &col_index])? == expected, "negative at {place}");
        assert!(matrix.par_index_get(ix![&rows, &col_index])? == expected, "negative at {place}");

        // Each of these would still land within the memory of some of the matrices.
        let place = place.min(PICKS - 1);
        let is_named =
            |error, bad: usize| matches!(error, Error::IndexOutOfRange { index, .. } if index == bad as i128);
        (rows[place], col_index[place]) = (0, CELLS as i64);
        assert!(matrix.index_get(ix![&rows, &col_index]).is_err_and(|error| is_named(error, CELLS)));
        (rows[place], col_index[place]) = (HEIGHT, 0);
        assert!(matrix.index_get(ix![&rows, &col_index]).is_err_and(|error| is_named(error, HEIGHT)));
    }
    Ok(())
}

#[test]
fn a_bad_index_is_named_wherever_it_stands() {
    share_all_work();
    for (run, place, bad) in itertools::iproduct!([1, 40], &PLACES[1..], [-1, CELLS as i32, i32::MIN]) {
        let mut index = cells_and_index(run, usize::MAX).0.mapv(|cell| cell as i32);
        index[*place] = bad;
        let is_named = |error| matches!(error, Error::IndexOutOfRange { index, .. } if index == i128::from(bad));
        let mut table = Array1::from_elem(CELLS, 1.0_f32);
        assert!(table.index_select(0, &index).is_err_and(is_named));
        assert!(table.par_index_select(0, &index.mapv(i64::from)).is_err_and(is_named));
        assert!(table.index_add(0, &index, Array1::ones(PICKS)).is_err_and(is_named));
        assert!(table.iter().all(|&value| value == 1.0));
    }
}

#[test]
fn groups_read_their_sources_in_runs_and_out_of_them() -> Result<()> {
    share_all_work();
    for (width, run) in itertools::iproduct!(1..=5, [1, 40]) {
        let labels = cells_and_index(run, usize::MAX).0;
        let sources = Array1::from_shape_fn(PICKS, |k| k * k % 211);
        let groups = Groups::new(&labels, CELLS)?.reading(&sources, 211)?;
        let values = uneven((211, width));
        let mut expected = uneven((CELLS, width));
        for (&label, &source) in labels.iter().zip(&sources) {
            expected.row_mut(label).zip_mut_with(&values.row(source), |sum, value| *sum += value);
        }
        let mut sums = [(); 2].map(|()| uneven((CELLS, width)));
        sums[0].group_reduce(0, &groups, &values, Sum)?;
        sums[1].par_group_reduce(0, &groups, &values, Sum)?;
        assert!(sums.iter().all(|sums| sums == expected), "rows of {width}, runs of {run}");
    }
    Ok(())
}

#[test]
fn counts_grow_for_a_late_label_and_refuse_a_late_negative_one() -> Result<()> {
    share_all_work();
    for (run, &place) in itertools::iproduct!([1, 3000], &PLACES[1..]) {
        let (mut labels, negative) = cells_and_index(run, place);
        labels[place] = 40 * CELLS;
        let mut expected = Array1::<usize>::zeros(40 * CELLS + 1);
        labels.iter().for_each(|&label| expected[label] += 1);
        assert_eq!(labels.bincount(0)?, expected);
        assert_eq!(labels.cast::<i16>()?.par_bincount(0)?, expected);
        let refusal = negative.bincount(0);
        assert!(matches!(refusal, Err(Error::InvalidLabel { label, .. }) if label == negative[place].into()));
    }
    Ok(())
}
