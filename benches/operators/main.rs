//! `cargo bench` times each workload through the crate and through plain ndarray. After `--`, a word picks a report:
//!
//! - `small`: 8 by 8 arrays, against ndarray's own `select` and `concatenate`.
//! - `twins [PREFIX]`: each `par_` form against its sequential form, from 10 elements up.
//! - `measure WORKLOAD SCALE [FOLDER]`: one line of JSON for `compare.py`, on the `.npy` inputs in the folder.

mod bench;
mod floor;
mod timing;
mod workloads;

use std::hint::black_box;

use ndarray::{Array2, Axis, concatenate};
use ndarray_ops::prelude::*;

use bench::{Bench, Forms};
use timing::medians;
use workloads::WORKLOADS;

/// Seconds spent on timing a call, as for NumPy and PyTorch.
const BUDGET: f64 = 0.25;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    // Once glibc has freed a block this large, it recycles smaller ones. Python has long done so when it is timed.
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["small"] => small(),
        ["twins", prefix @ ..] => twins(prefix.first().unwrap_or(&"")),
        ["measure", name, scale, folder @ ..] => {
            measure(name, scale.parse().expect("a scale"), folder.first().copied())
        }
        _ => divan::main(),
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    WORKLOADS.iter().map(|&(name, _)| name)
}

fn run(name: &str, scale: f64, folder: Option<&str>, report: impl FnOnce(Forms<'_>)) {
    let (_, workload) = WORKLOADS.iter().find(|&&(known, _)| known == name).expect("the name of a workload");
    workload(Bench::new(scale, folder, report));
}

#[divan::bench(args = names(), sample_count = 10)]
fn sequential(bencher: divan::Bencher, name: &str) {
    run(name, 1.0, None, |forms| bencher.bench_local(forms.sequential));
}

#[divan::bench(args = names(), sample_count = 10)]
fn parallel(bencher: divan::Bencher, name: &str) {
    run(name, 1.0, None, |forms| bencher.bench_local(forms.parallel));
}

#[divan::bench(args = names(), sample_count = 10)]
fn plain_ndarray(bencher: divan::Bencher, name: &str) {
    run(name, 1.0, None, |forms| bencher.bench_local(forms.plain));
}

fn measure(name: &str, scale: f64, folder: Option<&str>) {
    run(name, scale, folder, |Forms { sequential, parallel, plain, traffic }| {
        let peak = timing::peak_growth(parallel);
        let [one, all, plain, floor] =
            [sequential, parallel, plain, &floor::stream(traffic)].map(|call| medians(BUDGET, [call])[0]);
        let report = serde_json::json!({
            "one": one, "all": all, "plain": plain, "floor": floor, "peak": peak, "result": traffic.fresh
        });
        println!("{report}");
    });
}

fn twins(prefix: &str) {
    let scales = [6e-7, 1e-5, 1e-4, 1e-3, 3e-3, 0.01, 0.03, 0.06, 0.1, 0.2, 0.4, 1.0];
    println!("{:26}{}", "par_ time / sequential time", scales.map(|scale| format!("{scale:>7.0e}")).concat());
    let mut worst = 0.0_f64;
    for name in names().filter(|name| name.starts_with(prefix)) {
        print!("{name:27}");
        for scale in scales {
            run(name, scale, None, |forms| {
                let [one, all] = medians(BUDGET / 4.0, [forms.sequential, forms.parallel]);
                worst = worst.max(all / one);
                print!("{:7.2}", all / one);
            });
        }
        println!();
    }
    println!("worst: {worst:.2}");
}

fn small() {
    fn compare<T>(name: &str, ours: impl Fn() -> T, theirs: impl Fn() -> T) {
        let [ours, theirs] = medians(BUDGET, [&|| drop(black_box(ours())), &|| drop(black_box(theirs()))]);
        println!("{name:28}{:6.0} ns, ndarray {:6.0} ns, {:.2} times as fast", ours * 1e9, theirs * 1e9, theirs / ours);
    }

    let a = Array2::from_shape_fn((8, 8), |(row, column)| (8 * row + column) as f32);
    for axis in [0, 1] {
        for index in [&[6, 1, 4, 3][..], &[7, 2, 2, 0, 5, 1, 6, 3]] {
            compare(
                &format!("index_select {} on axis {axis}", index.len()),
                || black_box(&a).index_select(axis, black_box(index)).unwrap(),
                || black_box(&a).select(Axis(axis), black_box(index)),
            );
        }
        compare(
            &format!("cat 2 on axis {axis}"),
            || black_box(&[a.view(), a.view()]).cat(axis).unwrap(),
            || concatenate(Axis(axis), black_box(&[a.view(), a.view()])).unwrap(),
        );
    }
}
