//! Thins a point cloud to one mean point, and one majority label, for each voxel.
//!
//! ```python
//! cloud = cloud[np.isfinite(cloud).all(1)]
//! _, voxel = np.unique(np.floor(cloud[:, :3] / size), axis=0, return_inverse=True)
//! means = np.stack([np.bincount(voxel, x) / np.bincount(voxel) for x in cloud.T[:3]], 1)
//! pairs, votes = np.unique(np.stack([voxel, cloud[:, 3]], 1), axis=0, return_counts=True)
//! ranked = pairs[np.argsort(-votes, stable=True)]
//! labels = ranked[np.unique(ranked[:, 0], return_index=True)[1], 1]
//! ```
//!
//! `cargo run --release --example voxel_grid -- [CLOUD.npy] [--size SIZE]`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use ndarray::prelude::*;
use ndarray_npy::{ReadNpyError, read_npy, write_npy};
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
    /// A .npy file of float32 or float64 rows: x, y, z and perhaps a whole-number label [default: a sample]
    cloud: Option<PathBuf>,
    /// The side of a voxel, in the unit of the points
    #[arg(long, default_value_t = 0.5, allow_negative_numbers = true)]
    size: f64,
}

/// Reads the rows that have no NaN or infinity. As `f64`, they can be summed even in map coordinates.
fn load(path: &Path) -> Result<Array2<f64>> {
    if path.is_dir() {
        return Err("it is a directory".into());
    }
    let explain = |error| format!("cannot read a 2-D float32 or float64 array: {error}");
    let cloud: Array2<f64> = match read_npy::<_, Array2<f32>>(path) {
        Err(ReadNpyError::WrongDescriptor(_)) => read_npy(path).map_err(explain)?,
        cloud => cloud.map_err(explain)?.par_cast()?,
    };
    if !matches!(cloud.ncols(), 3 | 4) {
        return Err(format!("expected the shape [N, 3], or [N, 4] with labels, not {:?}", cloud.shape()).into());
    }
    let cloud = cloud.par_compress(0, cloud.map_axis(Axis(1), |row| row.iter().all(|x| x.is_finite())))?;
    if let Some(label) = cloud.slice(s![.., 3..]).iter().find(|label| label.fract() != 0.0) {
        return Err(format!("label {label} is not a whole number").into());
    }
    Ok(cloud)
}

/// The commonest label in each voxel, or the least of those that tie.
fn majority(voxel_of_point: &Array1<usize>, labels: ArrayView1<f64>) -> Result<Array1<f64>> {
    // Only pairs that occur are counted: a table of voxels by labels could be vast.
    let pairs = [voxel_of_point.cast::<f64>()?.view(), labels].stack(1)?.par_unique_slices(0)?;
    let ranked = pairs.values.take(0, pairs.counts.par_argsort(0, Sort::Descending)?)?;
    let winners = ranked.column(0).par_unique_all()?.first;
    Ok(ranked.column(1).take(0, winners)?)
}

fn thin(cloud: &Array2<f64>, size: f64) -> Result<Array2<f64>> {
    let points = cloud.slice(s![.., ..3]);
    let cells = (&points / size).floor();
    if !size.is_normal() || size < 0.0 || cells.is_any_infinite() {
        return Err(format!("cannot make a grid with a voxel size of {size:?}").into());
    }
    let voxels = cells.par_unique_slices(0)?;
    let mut thinned = Array2::zeros((voxels.counts.len(), cloud.ncols()));
    thinned.slice_mut(s![.., ..3]).par_index_reduce(0, &voxels.inverse, points, Mean.exclude_self())?;
    if cloud.ncols() == 4 {
        thinned.column_mut(3).assign(&majority(&voxels.inverse, cloud.column(3))?);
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
fn draw(before: &Array2<f64>, after: &Array2<f64>, path: &Path) -> Result<()> {
    let both = [before, after].cat(0)?;
    let seen = both.slice(s![.., ..3]).dot(&aview2(&CAMERA));
    let seen = &seen - seen.fold_axis(Axis(0), f64::INFINITY, |least, x| x.min(*least));
    let extent = seen.fold(0.0, |most, x| x.max(most));
    let mut pixels = (&seen / extent * (SIDE - 1) as f64).cast::<usize>()?;
    pixels.slice_mut(s![before.nrows().., 1]).mapv_inplace(|column| column + SIDE);

    // A cloud with no fourth column gets one label for all.
    let labels = both.take_padded(1, 3, Pad::Constant(0.0))?;
    let colours = aview2(&PALETTE).take_padded(0, labels.par_unique_all()?.inverse, Pad::Wrap)?;
    // The last write to a pixel wins, so the nearest point goes last.
    let order = seen.column(2).par_argsort(0, Sort::Ascending)?;
    let pixels = pixels.take(0, &order)?;
    let height = pixels.column(0).fold(0, |lowest, &row| row.max(lowest)) + 1;
    let mut picture = Array3::from_elem((height, 2 * SIDE, 3), 255);
    picture.index_put(ix![pixels.column(0), pixels.column(1)], colours.take(0, &order)?)?;

    let framed = picture.pad(&[(8, 8), (8, 8), (0, 0)], Pad::Constant(255))?;
    let enlarged = framed.repeat_interleave(0, 3)?.repeat_interleave(1, 3)?;
    let (height, width, _) = enlarged.dim();
    Ok(image::save_buffer(path, enlarged.as_slice().unwrap(), width as u32, height as u32, image::ColorType::Rgb8)?)
}

fn run() -> Result<()> {
    let Arguments { cloud: given, size } = Arguments::parse();
    let cloud = match &given {
        Some(path) => load(path).map_err(|error| format!("{}: {error}", path.display()))?,
        None => scene(),
    };
    let thinned = thin(&cloud, size)?;
    if given.is_none() {
        assert_eq!(thinned, thin_by_hand(&cloud, size));
    }

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    let voxels_path = folder.join("voxels.npy");
    let picture_path = folder.join("voxels.png");
    std::fs::create_dir_all(folder)?;
    write_npy(&voxels_path, &thinned)?;
    draw(&cloud, &thinned, &picture_path)?;
    println!("{} finite points in {} voxels: {}", cloud.nrows(), thinned.nrows(), voxels_path.display());
    println!("picture: {}", picture_path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
