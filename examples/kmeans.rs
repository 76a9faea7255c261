//! k-means on the rows of a table that have no NaN.
//!
//! ```python
//! x = x[~x.isnan().any(1)]
//! nearest = torch.cdist(x, centres).argmin(1)
//! centres.index_reduce_(0, nearest, x, "mean", include_self=False)
//! ```
//!
//! `cargo run --release --example kmeans [TABLE.npy [K]]`. The wine data is credited in `data/README.md`.

mod npy;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use ndarray::prelude::*;
use ndarray_npy::{ReadNpyExt, write_npy};
use ndarray_ops::{prelude::*, reduce::Mean};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Clusters the rows of a table, and saves each one's cluster, or -1 if it has a gap, in target/recipes/labels.npy.
#[derive(Parser)]
struct Arguments {
    /// A .npy file of a 2-D array of real numbers [default: the UCI wine data]
    table: Option<PathBuf>,
    /// The number of clusters
    #[arg(default_value_t = 3)]
    k: usize,
}

/// Gives each column a mean of 0 and a spread of 1, and drops those that do not vary.
fn standardise(x: Array2<f64>) -> Result<Array2<f64>> {
    // Within -1..=1, a column's variance cannot overflow or underflow, whatever its unit.
    let largest = x.fold_axis(Axis(0), f64::MIN_POSITIVE, |largest, value| value.abs().max(*largest));
    let x = x / largest;
    let spread = x.std_axis(Axis(0), 0.0);
    let scores = (&x - x.mean_axis(Axis(0)).unwrap()) / &spread;
    Ok(scores.par_compress(1, spread.mapv(|spread| spread > 0.0))?)
}

/// Rows to start from, each the farthest from those before it, so that two do not share one clear cluster.
fn seeds(x: &Array2<f64>, k: usize) -> Result<Array1<usize>> {
    let mut seeds = vec![0];
    let mut gaps = Array1::from_elem(x.nrows(), f64::INFINITY);
    for last in 0..k - 1 {
        let distances = (x - &x.row(seeds[last])).pow2().sum_axis(Axis(1));
        gaps.zip_mut_with(&distances, |gap, &distance| *gap = gap.min(distance));
        seeds.push(gaps.argmax_axis(0)?.into_scalar());
    }
    Ok(aview1(&seeds).sorted(0, Sort::Ascending)?)
}

/// The number of the centre that is nearest to each row.
fn nearest(x: &Array2<f64>, centres: &Array2<f64>) -> Result<Array1<usize>> {
    let distances = centres.pow2().sum_axis(Axis(1)) - 2.0 * x.dot(&centres.t());
    Ok(distances.par_argmin_axis(1)?)
}

/// The cluster of each row, or -1 if it is not complete.
fn cluster(table: ArrayView2<f64>, k: usize) -> Result<Array1<i64>> {
    let complete = table.mapv(f64::is_finite).all_axis(1)?;
    let x = table.par_compress(0, &complete)?;
    if !(1..=x.nrows()).contains(&k) {
        return Err(format!("cannot make {k} clusters of {} complete rows", x.nrows()).into());
    }
    let x = standardise(x)?;

    let mut centres = x.index_select(0, seeds(&x, k)?)?;
    let mut clusters = nearest(&x, &centres)?;
    for _ in 0..300 {
        // A centre that loses all its rows stays where it is.
        centres.par_index_reduce(0, &clusters, &x, Mean.exclude_self())?;
        let next = nearest(&x, &centres)?;
        if next == clusters {
            break;
        }
        clusters = next;
    }

    let sizes = clusters.bincount(k)?;
    println!("{} of {} rows are complete, in clusters of {sizes}", x.nrows(), table.nrows());
    let mut labels = Array1::from_elem(table.nrows(), -1);
    labels.masked_scatter(&complete, clusters.cast::<i64>()?)?;
    Ok(labels)
}

/// Clusters wines by their chemistry, and holds the clusters against the cultivars, which it never saw.
fn wines() -> Result<Array1<i64>> {
    let mut wines = Array2::<f64>::read_npy(&include_bytes!("data/wine.npy")[..])?;
    // The data is complete, so lose a few measurements.
    wines.index_put(ix![&[3, 70, 150], &[0, 5, 12]], f64::NAN)?;
    let labels = cluster(wines.slice(s![.., ..-1]), 3)?;

    let complete = labels.mapv(|label| label >= 0);
    let clusters = labels.masked_select(&complete)?;
    let cultivars = wines.column(13).masked_select(&complete)?.cast::<u8>()?;
    let mut confusion = Array2::<usize>::zeros((3, 3));
    confusion.index_put_reduce(ix![&clusters, &cultivars], 1, reduce::Sum)?;
    let agreeing = confusion.max_axis(1)?.sum();
    println!("clusters against cultivars:\n{confusion}\n{agreeing} of {} agree", clusters.len());
    assert!(agreeing * 100 >= clusters.len() * 95);
    Ok(labels)
}

fn run() -> Result<()> {
    let Arguments { table, k } = Arguments::parse();
    let labels = match table {
        Some(path) => {
            let table = npy::Table::open(&path).map_err(|error| format!("{}: {error}", path.display()))?;
            cluster(table.rows(..)?.view(), k)?
        }
        None => wines()?,
    };

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    let path = folder.join("labels.npy");
    std::fs::create_dir_all(folder)?;
    write_npy(&path, &labels)?;
    println!("cluster of each row, or -1: {}", path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
