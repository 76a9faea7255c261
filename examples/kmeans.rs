//! k-means on the rows of a table that have no NaN.
//!
//! ```python
//! x = x[~x.isnan().any(1)]
//! nearest = torch.cdist(x, centres).argmin(1)
//! centres.index_reduce_(0, nearest, x, "mean", include_self=False)
//! ```
//!
//! `cargo run --release --example kmeans [TABLE.npy [K]]` takes a 2-D `float64` array. Without one it clusters the
//! UCI wine data, which is credited in `data/README.md`.

use std::process::ExitCode;

use ndarray::prelude::*;
use ndarray_npy::ReadNpyExt;
use ndarray_ops::{prelude::*, reduce::Mean};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The number of the centre that is nearest to each row.
fn nearest(x: &Array2<f64>, centres: &Array2<f64>) -> Array1<usize> {
    let distances = centres.pow2().sum_axis(Axis(1)) - 2.0 * x.dot(&centres.t());
    distances.map_axis(Axis(1), |row| (0..row.len()).min_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0))
}

/// Returns which rows are complete, and the cluster of each of those.
fn cluster(table: ArrayView2<f64>, k: usize) -> Result<(Array1<bool>, Array1<usize>)> {
    let complete = table.map_axis(Axis(1), |row| row.iter().all(|value| value.is_finite()));
    let x = table.par_compress(0, &complete)?;
    if !(1..=x.nrows()).contains(&k) {
        return Err(format!("cannot make {k} clusters of {} complete rows", x.nrows()).into());
    }
    let x =
        (&x - x.mean_axis(Axis(0)).unwrap()) / x.std_axis(Axis(0), 0.0).mapv(|spread| spread.max(f64::MIN_POSITIVE));

    let mut centres = x.index_select(0, Array1::from_iter(0..k) * (x.nrows() / k))?;
    let mut clusters = nearest(&x, &centres);
    for _ in 0..300 {
        // A centre that loses all its rows stays where it is.
        centres.par_index_reduce(0, &clusters, &x, Mean.exclude_self())?;
        let next = nearest(&x, &centres);
        if next == clusters {
            break;
        }
        clusters = next;
    }

    let mut sizes = Array1::<usize>::zeros(k);
    sizes.index_add(0, &clusters, 1)?;
    println!("{} of {} rows are complete, in clusters of {sizes}", x.nrows(), table.nrows());
    Ok((complete, clusters))
}

/// Clusters wines by their chemistry, and holds the clusters against the cultivars, which it never saw.
fn wines() -> Result<()> {
    let mut wines = Array2::<f64>::read_npy(&include_bytes!("data/wine.npy")[..])?;
    // The data is complete, so lose a few measurements.
    wines.index_put(ix![&[3, 70, 150], &[0, 5, 12]], f64::NAN)?;
    let (complete, clusters) = cluster(wines.slice(s![.., ..-1]), 3)?;

    let cultivars = wines.column(13).masked_select(&complete)?.cast::<u8>()?;
    let mut confusion = Array2::<usize>::zeros((3, 3));
    confusion.index_put_reduce(ix![&clusters, &cultivars], 1, reduce::Sum)?;
    let agreeing = confusion.fold_axis(Axis(1), 0, |&most, &count| count.max(most)).sum();
    println!("clusters against cultivars:\n{confusion}\n{agreeing} of {} agree", clusters.len());
    assert!(agreeing * 100 >= clusters.len() * 95);
    Ok(())
}

fn run() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let Some(path) = arguments.next() else { return wines() };
    let k = arguments.next().map_or(Ok(3), |k| k.parse().map_err(|_| format!("{k} is not a number of clusters")))?;
    let table: Array2<f64> =
        ndarray_npy::read_npy(&path).map_err(|error| format!("cannot read {path} as a 2-D float64 array: {error}"))?;
    let (complete, clusters) = cluster(table.view(), k)?;

    let mut labels = Array1::from_elem(table.nrows(), -1);
    labels.masked_scatter(&complete, clusters.cast::<i64>()?)?;
    println!("cluster of each row, or -1: {labels}");
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
