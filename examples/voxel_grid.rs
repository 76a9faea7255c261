//! Thins a point cloud to one point for each voxel: the mean of each column, or its majority for a column of labels.
//!
//! ```python
//! cloud = cloud[np.isfinite(cloud[:, :3]).all(1)]
//! _, voxel = np.unique(np.floor(cloud[:, :3] / size), axis=0, return_inverse=True)
//! voxel, x = voxel[~np.isnan(column)], column[~np.isnan(column)]  # and so on, for each column
//! means = np.bincount(voxel, x) / np.bincount(voxel)
//! pairs, votes = np.unique(np.stack([voxel, x], 1), axis=0, return_counts=True)
//! ranked = pairs[np.argsort(-votes, stable=True)]
//! labels = ranked[np.unique(ranked[:, 0], return_index=True)[1], 1]
//! ```
//!
//! `cargo run --release --example voxel_grid -- [CLOUD.npy] [--size SIZE] [--label COLUMN]`

mod npy;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use ndarray::prelude::*;
use ndarray_npy::write_npy;
use ndarray_ops::{prelude::*, reduce::Mean};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Dots along the longer side of a cloud's picture.
const SIDE: usize = 250;
/// What x, y and z each add to how far down, how far right and how near a point is drawn.
const CAMERA: [[f64; 3]; 3] = [[0.3, 0.8, 0.52], [-0.4, 0.6, -0.69], [-0.87, 0.0, 0.5]];
const PALETTE: [[u8; 3]; 5] = [[200, 60, 50], [170, 140, 90], [30, 130, 60], [50, 100, 190], [140, 70, 160]];

/// Saves a float64 row for each voxel in target/recipes/voxels.npy, and draws the cloud before and after.
#[derive(Parser)]
struct Arguments {
    /// A .npy file with a row for each point: x, y, z, then others such as intensity or r, g, b [default: a sample]
    cloud: Option<PathBuf>,
    /// The side of a voxel, in the unit of the points
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    size: f64,
    /// A column of whole-number labels, counted from 0, which takes a vote instead of a mean
    #[arg(long, value_name = "COLUMN", requires = "cloud")]
    label: Option<usize>,
}

/// Reads the rows whose x, y and z are finite. As `f64`, they can be summed even in map coordinates.
fn load(path: &Path, label: Option<usize>) -> Result<Array2<f64>> {
    let cloud = npy::Table::open(path)?.rows(..)?;
    // A few rows of many columns are a cloud that was saved transposed.
    if cloud.ncols() < 3 || cloud.ncols() > cloud.nrows().max(16) {
        return Err(format!("expected a row for each point, starting with x, y, z, not {:?}", cloud.shape()).into());
    }
    if let Some(column) = label {
        if !(3..cloud.ncols()).contains(&column) {
            return Err(format!("--label {column} is not a column after x, y, z in {:?}", cloud.shape()).into());
        }
        // From 2^53 on, two integers can become one `f64`.
        let is_label = |x: f64| x.is_nan() || (x.fract() == 0.0 && x.abs() < 2_f64.powi(53));
        if let Some((row, x)) = cloud.column(column).indexed_iter().find(|&(_, &x)| !is_label(x)) {
            return Err(format!("row {row}: label {x} is not a whole number between -2^53 and 2^53").into());
        }
    }
    let placed = cloud.slice(s![.., ..3]).mapv(f64::is_finite).all_axis(1)?;
    if !placed.iter().any(|&flag| flag) {
        return Err(format!("none of its {} rows has a finite x, y and z", cloud.nrows()).into());
    }
    Ok(cloud.par_compress(0, placed)?)
}

/// Gives each voxel its commonest label, or the least of those that tie.
fn vote(mut winners: ArrayViewMut1<f64>, voxel_of_point: &Array1<usize>, labels: Array1<f64>) -> Result<()> {
    // Only pairs that occur are counted: a table of voxels by labels could be vast.
    let pairs = [voxel_of_point.cast::<f64>()?, labels].stack(1)?.par_unique_slices(0)?;
    let ranked = pairs.values.take(0, pairs.counts.par_argsort(0, Sort::Descending)?)?;
    let voxels = ranked.column(0).cast::<usize>()?.par_unique_all()?;
    Ok(winners.index_copy(0, voxels.values, ranked.column(1).take(0, voxels.first)?)?)
}

fn thin(cloud: &Array2<f64>, size: f64, label: Option<usize>) -> Result<Array2<f64>> {
    let cells = (&cloud.slice(s![.., ..3]) / size).floor();
    if !size.is_normal() || size < 0.0 || cells.is_any_infinite() {
        return Err(format!("cannot make a grid with a voxel size of {size:?}").into());
    }
    let voxels = cells.par_unique_slices(0)?;
    // A NaN is a gap in its own column only. It remains where a voxel has nothing else.
    let mut thinned = Array2::from_elem((voxels.counts.len(), cloud.ncols()), f64::NAN);
    for (number, column) in cloud.columns().into_iter().enumerate() {
        let known = column.mapv(|x| !x.is_nan());
        let (voxel_of_point, values) = (voxels.inverse.masked_select(&known)?, column.masked_select(&known)?);
        if label == Some(number) {
            vote(thinned.column_mut(number), &voxel_of_point, values)?;
        } else {
            thinned.column_mut(number).par_index_reduce(0, &voxel_of_point, values, Mean.exclude_self())?;
        }
    }
    Ok(thinned)
}

/// The same for a labelled cloud, with a map and none of this crate.
fn thin_by_hand(cloud: &Array2<f64>, size: f64) -> Array2<f64> {
    let mut voxels = BTreeMap::<_, Vec<_>>::new();
    for row in cloud.rows() {
        voxels.entry([0, 1, 2].map(|axis| (row[axis] / size).floor() as i128)).or_default().push(row);
    }
    let summarise = |rows: Vec<ArrayView1<f64>>| {
        let mean = |axis: usize| rows.iter().map(|row| row[axis]).sum::<f64>() / rows.len() as f64;
        let votes = |label: i64| rows.iter().filter(|row| row[3] == label as f64).count();
        let winner = (-1..=1).rev().max_by_key(|&label| votes(label)).unwrap();
        [mean(0), mean(1), mean(2), winner as f64]
    };
    Array2::from(Vec::from_iter(voxels.into_values().map(summarise)))
}

/// A tower (-1) and a tree (1) on rolling ground (0), in UTM metres. One label in 23 is wrong.
fn scene() -> Array2<f64> {
    let point = |number: u32| {
        let [u, v] = [0.754_877_666, 0.569_840_291].map(|step| (f64::from(number) * step).fract());
        let (sin, cos) = (u * std::f64::consts::TAU).sin_cos();
        let girth = 7.0 * (v - v * v).sqrt();
        let (x, y, z, label) = match number % 5 {
            0 => (5.0 + 2.5 * cos, 7.0 + 2.5 * sin, 10.0 * v, -1),
            1 => (14.0 + girth * cos, 13.0 + girth * sin, 7.0 * v, 1),
            _ => (20.0 * u, 20.0 * v, 0.5 * sin * (5.0 * v).cos(), 0),
        };
        let label = if number.is_multiple_of(23) { (label + 2) % 3 - 1 } else { label };
        [448_250.0 + x, 5_411_950.0 + y, 35.0 + z, f64::from(label)]
    };
    Array2::from(Vec::from_iter((0..200_000).map(point)))
}

/// Draws the two clouds side by side, to one scale and with a colour for each label.
fn draw(before: &Array2<f64>, after: &Array2<f64>, label: Option<usize>, path: &Path) -> Result<()> {
    let both = [before, after].cat(0)?;
    let seen = both.slice(s![.., ..3]).dot(&aview2(&CAMERA));
    let seen = &seen - seen.min_axis(0)?;
    let extent = seen.fold(0.0, |most, x| x.max(most));
    let mut pixels = (&seen / extent * (SIDE - 1) as f64).cast::<usize>()?;
    pixels.slice_mut(s![before.nrows().., 1]).mapv_inplace(|column| column + SIDE);

    // A cloud with no labels reads beyond its last column, and gets one for all.
    let labels = both.take_padded(1, label.unwrap_or(both.ncols()), Pad::Constant(0.0))?;
    let colours = aview2(&PALETTE).take_padded(0, labels.par_unique_all()?.inverse, Pad::Wrap)?;
    // The last write to a pixel wins, so the nearest point goes last.
    let order = seen.column(2).par_argsort(0, Sort::Ascending)?;
    let pixels = pixels.take(0, &order)?;
    let height = pixels.max_axis(0)?[0] + 1;
    let mut picture = Array3::from_elem((height, 2 * SIDE, 3), 255);
    picture.index_put(ix![pixels.column(0), pixels.column(1)], colours.take(0, &order)?)?;

    let framed = picture.pad(&[(8, 8), (8, 8), (0, 0)], Pad::Constant(255))?;
    let enlarged = framed.repeat_interleave(0, 3)?.repeat_interleave(1, 3)?;
    let (height, width, _) = enlarged.dim();
    Ok(image::save_buffer(path, enlarged.as_slice().unwrap(), width as u32, height as u32, image::ColorType::Rgb8)?)
}

fn run() -> Result<()> {
    let Arguments { cloud: given, size, label } = Arguments::parse();
    let (cloud, label) = match &given {
        Some(path) => (load(path, label).map_err(|error| format!("{}: {error}", path.display()))?, label),
        None => (scene(), Some(3)),
    };
    let thinned = thin(&cloud, size, label)?;
    if given.is_none() {
        assert_eq!(thinned, thin_by_hand(&cloud, size));
    }

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    let voxels_path = folder.join("voxels.npy");
    let picture_path = folder.join("voxels.png");
    std::fs::create_dir_all(folder)?;
    write_npy(&voxels_path, &thinned)?;
    draw(&cloud, &thinned, label, &picture_path)?;
    println!("{} finite points in {} voxels: {}", cloud.nrows(), thinned.nrows(), voxels_path.display());
    if label.is_none() && cloud.ncols() > 3 {
        println!("every column is averaged: if one holds labels, name it with --label");
    }
    println!("picture: {}", picture_path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
