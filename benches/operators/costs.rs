//! Pairs of calls that do about the same work. A ratio far above 1 shows a cost that follows the wrong thing.

use std::cell::RefCell;
use std::hint::black_box;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Mean, Sum};

use crate::timing::{BUDGET, medians};

pub fn report() {
    wide_rows();
    mean_of_few_rows();
    mean_of_one_update();
    repeats_that_are_mostly_zero();
    empty_parts();
    sparse_mask_across_its_table();
}

fn compare<T>(name: &str, call: impl Fn() -> T, yardstick_name: &str, yardstick: impl Fn() -> T) {
    let seconds = medians(BUDGET, [&|| drop(black_box(call())), &|| drop(black_box(yardstick()))]);
    let [call, yardstick] = seconds.map(|seconds| seconds * 1e6);
    println!("{name:46}{call:10.2} µs, {yardstick_name:13}{yardstick:10.2} µs, ratio {:.2}", call / yardstick);
}

/// Positions below `bound`, in no order that a prefetcher can follow.
fn scattered(count: usize, bound: usize) -> Array1<usize> {
    Array1::from_shape_fn(count, |k| (k * k * 31 + k * 7919) % bound)
}

/// The vectorised loop must be no slower than the one that the compiler finds alone.
fn wide_rows() {
    let sums = RefCell::new(Array2::<f32>::ones((508, 5376)));
    let rows = Array2::<f32>::ones((508, 5376));
    let index = scattered(508, 508);
    let plain = || {
        let mut sums = sums.borrow_mut();
        for (&at, row) in index.iter().zip(rows.rows()) {
            sums.row_mut(at).zip_mut_with(&row, |sum, value| *sum += value);
        }
    };
    let ours = || sums.borrow_mut().index_add(0, &index, &rows).unwrap();
    compare("index_add of 508 rows of 5,376", ours, "a plain loop", plain);
}

/// A mean must follow the updates when they are fewer than the slots.
fn mean_of_few_rows() {
    let slots = RefCell::new(Array2::<f32>::ones((7793, 768)));
    let rows = Array2::<f32>::ones((1259, 768));
    let index = scattered(1259, 7793);
    compare(
        "Mean of 1,259 rows of 768 into 7,793",
        || slots.borrow_mut().index_reduce(0, &index, &rows, Mean.exclude_self()).unwrap(),
        "Sum",
        || slots.borrow_mut().index_reduce(0, &index, &rows, Sum).unwrap(),
    );
}

fn mean_of_one_update() {
    let update_among = |len: usize| {
        let slots = RefCell::new(Array1::<f32>::ones(len));
        let value = array![1.0_f32];
        move || slots.borrow_mut().index_reduce(0, black_box(&[3]), &value, Mean.exclude_self()).unwrap()
    };
    compare("Mean of one update into 16M elements", update_among(16_000_000), "into 16", update_among(16));
}

/// Repeating must follow the size of the result, not of the source.
fn repeats_that_are_mostly_zero() {
    let source = Array2::<f32>::ones((5000, 5000));
    let mask = Array1::from_shape_fn(5000, |column| [7, 2500, 4990].contains(&column));
    let counts = mask.mapv(usize::from);
    compare(
        "repeat_interleave of 3 columns of 5,000",
        || source.repeat_interleave(1, &counts).unwrap(),
        "compress",
        || source.compress(1, &mask).unwrap(),
    );
}

/// An empty part must cost the same whatever the number of rows, and so whatever the path.
fn empty_parts() {
    let cat_with = |rows: usize| {
        let mut parts = vec![Array2::<f32>::ones((rows, 0)); 20_000];
        parts.push(Array2::ones((rows, 1)));
        move || parts.cat(1).unwrap()
    };
    compare("cat of 20,000 empty parts and one, 256 rows", cat_with(256), "257 rows", cat_with(257));
}

/// Few flags are set, so it must matter little that the mask and the array lie in different orders.
fn sparse_mask_across_its_table() {
    let fill = |column_major: bool| {
        let table = RefCell::new(Array2::<f64>::ones((1500, 1500).set_f(column_major)));
        let mask = Array2::from_shape_fn((1500, 1500), |(i, j)| (i * 37 + j * j) % 100 == 0);
        move || table.borrow_mut().masked_fill(&mask, 0.0).unwrap()
    };
    compare("masked_fill of 1% of a column-major matrix", fill(true), "row-major", fill(false));
}
