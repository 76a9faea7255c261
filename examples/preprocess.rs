//! Turns photographs into a normalised NCHW batch, in parallel.
//!
//! ```python
//! *colours, alpha = np.unstack(image, axis=2)
//! usable = (alpha >= 128) & (image[..., :3].min(2) < 250)
//! for plane in colours: np.add.at(histogram, plane[usable], 1)
//! plane = (histogram.cumsum() / histogram.sum())[plane]
//! plane = (plane - plane[usable].mean()) / plane[usable].std()
//! plane[~usable] = 0
//! batch = np.stack([np.pad(np.stack(planes), ...) for planes in images])
//! ```
//!
//! `cargo run --release --example preprocess [IMAGE]...` takes PNG and JPEG files of any size.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Larger images are scaled down to fit a square of this side.
const SIDE: u32 = 256;

/// Reads an image as (height, width, RGBA).
fn load(path: &Path) -> Result<Array3<u8>> {
    let image = image::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let image = if image.width().max(image.height()) > SIDE { image.thumbnail(SIDE, SIDE) } else { image }.into_rgba8();
    Ok(Array3::from_shape_vec((image.height() as usize, image.width() as usize, 4), image.into_raw())?)
}

/// Equalises the contrast and standardises each channel, giving (RGB, height, width).
fn normalise(image: &Array3<u8>) -> Result<Array3<f32>> {
    let mut colours = image.unbind_copy(2)?;
    colours.pop();
    // Transparent and blown-out pixels say nothing about the scene.
    let usable = image.map_axis(Axis(2), |rgba| rgba[3] >= 128 && rgba.iter().take(3).any(|&level| level < 250));

    let mut histogram = Array1::<f32>::zeros(256);
    for plane in &colours {
        histogram.index_add(0, plane.masked_select(&usable)?, 1.0)?;
    }
    assert_eq!(histogram.sum() as usize, 3 * usable.iter().filter(|&&flag| flag).count());
    histogram.accumulate_axis_inplace(Axis(0), |below, count| *count += below);
    let curve = &histogram / histogram[255].max(1.0);

    let standardise = |plane: &Array2<u8>| -> Result<Array2<f32>> {
        let plane: Array2<f32> = curve.index_get(ix![plane])?.into_dimensionality()?;
        let sample = plane.masked_select(&usable)?;
        let mut plane = (plane - sample.mean().unwrap_or(0.0)) / sample.std(0.0).max(0.01);
        plane.index_put(ix![&!&usable], 0.0)?;
        Ok(plane)
    };
    Ok(colours.iter().map(standardise).collect::<Result<Vec<_>>>()?.stack(0)?)
}

/// Draws the originals in a row, with the batch below them.
fn draw(images: &[Array3<u8>], batch: &Array4<f32>, path: &Path) -> Result<()> {
    let before = images.stack_padded(PadAt::End, 128)?.slice_move(s![.., .., .., ..3]);
    let after = (batch * 60.0 + 128.0).cast::<u8>()?.permuted_axes([0, 2, 3, 1]);
    let picture = [before.unbind(0)?.cat(1)?, after.unbind(0)?.cat(1)?].cat(0)?;
    let (height, width, _) = picture.dim();
    Ok(image::save_buffer(path, picture.as_slice().unwrap(), width as u32, height as u32, image::ColorType::Rgb8)?)
}

fn run() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    if paths.is_empty() {
        paths.extend(["chelsea.jpg", "coffee.jpg", "camera.png"].map(|name| root.join("examples/data").join(name)));
    }
    let images: Vec<_> = paths.par_iter().map(|path| load(path)).collect::<Result<_>>()?;
    let normalised: Vec<_> = images.par_iter().map(normalise).collect::<Result<_>>()?;
    let batch = normalised.par_stack_padded(PadAt::End, 0.0)?;

    let folder = root.join("target/recipes");
    let (batch_path, picture_path) = (folder.join("batch.npy"), folder.join("before_after.png"));
    std::fs::create_dir_all(folder)?;
    ndarray_npy::write_npy(&batch_path, &batch)?;
    draw(&images, &batch, &picture_path)?;
    println!("batch of shape {:?}: {}\npicture: {}", batch.shape(), batch_path.display(), picture_path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
