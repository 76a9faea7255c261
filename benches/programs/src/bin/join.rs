//! The twin of `python/join.py`.

use std::collections::HashMap;

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*, ranges};
use programs::{Case, laps};

fn join(left: &Array1<i64>, right: &Array1<i64>) -> Result<(Array1<usize>, Array1<usize>)> {
    laps! {
        let order = right.argsort(0, Sort::Ascending)?;
        let keys = right.take(0, &order)?;
        let low = keys.searchsorted(left, Side::Left)?;
        let counts = keys.searchsorted(left, Side::Right)? - &low;
        let i = Array1::from_iter(0..left.len()).repeat_interleave(0, &counts)?;
        let j = order.take(0, ranges(&low, &counts)?)?;
    }
    Ok((i, j))
}

fn plain_join(left: &Array1<i64>, right: &Array1<i64>) -> (Array1<usize>, Array1<usize>) {
    let mut sorted = Vec::from_iter(right.iter().copied().zip(0..));
    sorted.sort_unstable();
    let runs: HashMap<_, _> = sorted.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0, run)).collect();
    let (mut i, mut j) = (Vec::new(), Vec::new());
    for (row, key) in left.iter().enumerate() {
        for &(_, other) in runs.get(key).copied().unwrap_or_default() {
            i.push(row);
            j.push(other);
        }
    }
    (i.into(), j.into())
}

type Runs = (Array1<i32>, Array1<usize>, Array1<i32>);

fn rle(labels: &Array1<i32>) -> Result<Runs> {
    laps! {
        let runs = labels.unique_consecutive()?;
        let decoded = runs.values.repeat_interleave(0, &runs.counts)?;
    }
    Ok((runs.values, runs.counts, decoded))
}

fn plain_rle(labels: &Array1<i32>) -> Runs {
    let runs = labels.as_slice().unwrap().chunk_by(|a, b| a == b);
    let (values, lengths): (Vec<_>, Vec<_>) = runs.map(|run| (run[0], run.len())).unzip();
    let mut decoded = Vec::with_capacity(lengths.iter().sum());
    values.iter().zip(&lengths).for_each(|(&value, &len)| decoded.extend(std::iter::repeat_n(value, len)));
    (values.into(), lengths.into(), decoded.into())
}

fn main() -> Result<()> {
    let case = Case("join");
    let (left, right) = (case.load("left"), case.load("right"));
    for (who, got) in [("crate", join(&left, &right)?), ("plain", plain_join(&left, &right))] {
        case.check(who, "i", &got.0);
        case.check(who, "j", &got.1);
    }
    case.time("crate", || join(&left, &right));
    case.profile(|| join(&left, &right));
    case.time("plain", || plain_join(&left, &right));

    let case = Case("rle");
    let labels = case.load("labels");
    for (who, got) in [("crate", rle(&labels)?), ("plain", plain_rle(&labels))] {
        case.check(who, "values", &got.0);
        case.check(who, "lengths", &got.1);
        case.check(who, "decoded", &got.2);
    }
    case.time("crate", || rle(&labels));
    case.profile(|| rle(&labels));
    case.time("plain", || plain_rle(&labels));
    Ok(())
}
