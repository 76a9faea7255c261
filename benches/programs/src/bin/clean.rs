//! The twin of `python/clean.py`.

use std::collections::HashMap;

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

struct Summary {
    median: Array1<f64>,
    keys: Array1<i64>,
    stats: [Array2<f64>; 3],
    bins: Array1<usize>,
}

/// NumPy's default rule, on ascending values.
fn quantile(sorted: ArrayView1<f64>, q: f64) -> f64 {
    let at = q * (sorted.len() - 1) as f64;
    let (low, high) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    low + (high - low) * at.fract()
}

fn clean(table: &Array2<f64>, key: &Array1<i64>) -> Result<Summary> {
    laps! {
        let missing = table.is_nan();
        let keep = missing.count_axis(1)?.mapv(|count| count <= 2);
        let (mut table, missing) = (table.compress(0, &keep)?, missing.compress(0, &keep)?);
        let present = table.nrows() - missing.count_axis(0)?;
        // np.nanmedian(table, axis=0), given that NaN sorts last.
        let middle = table.sorted_at(0, [(&present - 1) / 2, &present / 2].stack(0)?)?;
        let median = (&middle.slice(s![0, .., ..]).diag() + &middle.slice(s![1, .., ..]).diag()) / 2.0;
        table.zip_mut_with(&median, |x, &median| *x = if x.is_nan() { median } else { *x });
        let (keys, groups) = Groups::by_key(key.masked_select(&keep)?)?;
        let mean = table.segment_reduce(0, &groups, reduce::Mean)?;
        let low = table.segment_reduce(0, &groups, reduce::Min)?;
        let high = table.segment_reduce(0, &groups, reduce::Max)?;
        let column = table.column(0).to_owned();
        let sorted = column.sorted(0, Sort::Ascending)?;
        let edges = Array1::from_iter((1..10).map(|k| quantile(sorted.view(), k as f64 / 10.0)));
        let bins = edges.searchsorted(&column, Side::Right)?;
    }
    Ok(Summary { median, keys, stats: [mean, low, high], bins })
}

fn plain(table: &Array2<f64>, key: &Array1<i64>) -> Summary {
    let width = table.ncols();
    let (mut rows, mut keys, mut columns) = (Vec::with_capacity(table.len()), Vec::new(), vec![Vec::new(); width]);
    for (row, &key) in table.as_slice().unwrap().chunks(width).zip(key) {
        if row.iter().filter(|x| x.is_nan()).count() <= 2 {
            rows.extend_from_slice(row);
            keys.push(key);
            columns.iter_mut().zip(row).filter(|(_, x)| !x.is_nan()).for_each(|(column, &x)| column.push(x));
        }
    }
    let median = Array1::from_iter(columns.iter_mut().map(|column| {
        let len = column.len();
        let (below, &mut high, _) = column.select_nth_unstable_by(len / 2, f64::total_cmp);
        if len % 2 == 1 { high } else { (below.iter().copied().fold(f64::MIN, f64::max) + high) / 2.0 }
    }));
    let mut groups = HashMap::new();
    for (row, key) in rows.chunks_mut(width).zip(keys) {
        let (count, stats) = groups.entry(key).or_insert_with(|| (0.0, vec![[0.0, f64::MAX, f64::MIN]; width]));
        *count += 1.0;
        for ((x, &median), [sum, low, high]) in row.iter_mut().zip(median.as_slice().unwrap()).zip(stats) {
            *x = if x.is_nan() { median } else { *x };
            (*sum, *low, *high) = (*sum + *x, low.min(*x), high.max(*x));
        }
    }
    let mut groups = Vec::from_iter(groups);
    groups.sort_unstable_by_key(|group| group.0);
    let stat = |k: usize| {
        Array2::from_shape_fn((groups.len(), width), |(g, c)| {
            groups[g].1.1[c][k] / if k == 0 { groups[g].1.0 } else { 1.0 }
        })
    };
    let column = Vec::from_iter(rows.iter().copied().step_by(width));
    let mut sorted = column.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    let edges = Vec::from_iter((1..10).map(|k| quantile(aview1(&sorted), k as f64 / 10.0)));
    let bins = column.iter().map(|x| edges.partition_point(|edge| edge <= x)).collect();
    Summary { median, keys: groups.iter().map(|group| group.0).collect(), stats: [0, 1, 2].map(stat), bins }
}

fn main() -> Result<()> {
    let case = Case("clean");
    let (table, key) = (case.load("table"), case.load("key"));
    for (who, got) in [("crate", clean(&table, &key)?), ("plain", plain(&table, &key))] {
        case.check(who, "median", &got.median);
        case.check(who, "keys", &got.keys);
        ["mean", "low", "high"].iter().zip(&got.stats).for_each(|(name, stat)| case.check(who, name, stat));
        case.check(who, "bins", &got.bins);
    }
    case.time("crate", || clean(&table, &key));
    case.profile(|| clean(&table, &key));
    case.time("plain", || plain(&table, &key));
    Ok(())
}
