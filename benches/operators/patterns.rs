//! The ordering operators on inputs that trouble some sorts, and at ten times the length.

use std::hint::black_box;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;

use crate::timing::{BUDGET, medians};

const LEN: usize = 1_000_000;

fn random(len: usize) -> Array1<f32> {
    let scrambled = |k: usize| {
        let mixed = (k as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40
    };
    Array1::from_shape_fn(len, |k| scrambled(k) as f32)
}

fn line<T>(name: &str, operator: impl Fn(&Array1<f32>) -> ndarray_ops::Result<T>) {
    let shaped = |value: fn(usize) -> usize| Array1::from_shape_fn(LEN, |k| value(k) as f32);
    let inputs =
        [random(LEN), shaped(|k| k), shaped(|k| LEN - k), shaped(|_| 7), shaped(|k| k.min(LEN - k)), random(LEN / 10)];
    let operator = &operator;
    let calls = inputs.each_ref().map(|input| move || drop(black_box(operator(input).unwrap())));
    let [random, patterns @ .., tenth] = medians(BUDGET / 2.0, calls.each_ref().map(|call| call as &dyn Fn()));
    print!("{name:16}{:10.2}", random * 1e3);
    patterns.iter().for_each(|seconds| print!("{:10.2}", seconds / random));
    print!("{:10.1}", random / tenth);
    // One tenth, over and over, stays in a cache that the whole outgrows. Ten different ones are as far away as it is.
    let tenths = Vec::from_iter(inputs[0].exact_chunks(LEN / 10).into_iter().map(|tenth| tenth.to_owned()));
    let each_tenth = || drop(black_box(Vec::from_iter(tenths.iter().map(|tenth| operator(tenth).unwrap()))));
    let [whole, in_tenths] = medians(BUDGET / 2.0, [&calls[0] as &dyn Fn(), &each_tenth]);
    println!("{:10.1}", 10.0 * whole / in_tenths);
}

pub fn report() {
    let growth = 10.0 * (LEN as f64).ln() / (LEN as f64 / 10.0).ln();
    println!("A million f32: ms if random, other inputs over that, and growth from a tenth (n log n is {growth:.0})");
    println!("{:16}    random    sorted  reversed  constant     organ    growth  uncached", "");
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
}
