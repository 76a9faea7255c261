//! The operators that order, group and edit, on inputs that trouble some sorts, and at ten times the length.

use std::hint::black_box;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Sum;

use crate::timing::{BUDGET, medians};

const LEN: usize = 1_000_000;
const GROWN: [usize; 4] = [10_000, 100_000, 1_000_000, 10_000_000];

fn random(len: usize) -> Array1<f32> {
    let scrambled = |k: usize| {
        let mixed = (k as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40
    };
    Array1::from_shape_fn(len, |k| scrambled(k) as f32)
}

fn line<T>(name: &str, operator: impl Fn(&Array1<f32>) -> ndarray_ops::Result<T>) {
    let shaped = |value: fn(usize) -> usize| Array1::from_shape_fn(LEN, |k| value(k) as f32);
    let inputs = [random(LEN), shaped(|k| k), shaped(|k| LEN - k), shaped(|_| 7), shaped(|k| k.min(LEN - k))];
    let run = |input: &Array1<f32>| drop(black_box(operator(input).unwrap()));
    let calls = inputs.each_ref().map(|input| move || run(input));
    let [random, patterns @ ..] = medians(BUDGET / 2.0, calls.each_ref().map(|call| call as &dyn Fn()));
    print!("{name:18}{:10.2}", random * 1e3);
    patterns.iter().for_each(|seconds| print!("{:10.2}", seconds / random));
    GROWN.iter().for_each(|&len| print!("{:10.1}", growth(len, run)));
    println!();
}

/// The time for `len` elements over that for a tenth. One tenth, over and over, would stay in a cache that the whole
/// outgrows, so all ten take turns.
fn growth(len: usize, run: impl Fn(&Array1<f32>)) -> f64 {
    let whole = random(len);
    let tenths = Vec::from_iter(whole.exact_chunks(len / 10).into_iter().map(|tenth| tenth.to_owned()));
    let [at_once, in_tenths] = medians(BUDGET / 2.0, [&|| run(&whole), &|| tenths.iter().for_each(&run)]);
    10.0 * at_once / in_tenths
}

pub fn report() {
    println!("A million f32: ms if random, and other inputs over that. Then each length's time over its tenth's.");
    print!("{:18}    random    sorted  reversed  constant     organ", "");
    GROWN.iter().for_each(|len| print!("{len:10}"));
    print!("\n{:68}", "n log n");
    GROWN.iter().for_each(|&len| print!("{:10.1}", 10.0 * (len as f64).log(len as f64 / 10.0)));
    println!();
    let edges = random(1000).sorted(0, Sort::Ascending).unwrap();
    line("sorted", |a| a.sorted(0, Sort::Ascending));
    line("argsort", |a| a.argsort(0, Sort::Ascending));
    line("argsort_slices", |a| a.to_shape((a.len() / 2, 2))?.argsort_slices(0, Sort::Ascending));
    line("topk", |a| a.topk(0, 50, Sort::Descending));
    line("argmax_axis", |a| a.argmax_axis(0));
    line("searchsorted", |a| edges.searchsorted(a, Side::Left));
    line("isin", |a| a.isin(&edges));
    line("unique", |a| a.unique());
    line("unique_all", |a| a.unique_all());
    line("unique_slices", |a| a.to_shape((a.len() / 2, 2))?.unique_slices(0));
    line("bincount", |a| a.cast::<u32>()?.mapv_into(|label| label % 4096).bincount(0));
    line("cumsum", |a| a.cumsum(0));
    let labels = |a: &Array1<f32>, bound: usize| a.mapv(|value| value as usize % bound);
    line("unique_counts", |a| a.unique_counts());
    line("unique_consecutive", |a| a.unique_consecutive());
    line("by_key", |a| Groups::by_key(a));
    line("segment_reduce", |a| a.segment_reduce(0, &Groups::new(&labels(a, a.len() / 10), a.len() / 10)?, Sum));
    line("ranges", |a| ndarray_ops::ranges(7, &labels(a, 4)));
    line("delete", |a| a.delete(0, labels(a, a.len()).slice(s![..;10])));
    line("insert", |a| a.insert(0, labels(a, a.len()).slice(s![..;10]), 0.0));
    line("sorted_at", |a| a.sorted_at(0, a.len() / 2));
    line("sort_inplace", |a| a.clone().sort_inplace(0, Sort::Ascending));
    line("max_axis", |a| a.to_shape((a.len() / 100, 100))?.max_axis(0));
    line("count_axis", |a| a.to_shape((a.len() / 100, 100))?.mapv(|value| value > 1e6).count_axis(0));
    line("ravel_index", |a| labels(a, 1 << 20).unravel_index([1024, 1024])?.ravel_index([1024, 1024]));
}
