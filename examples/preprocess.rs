//! Turns photographs into a normalised NCHW batch, in parallel.
//!
//! ```python
//! *colours, alpha = np.unstack(image, axis=2)
//! usable = (alpha >= OPAQUE) & (image[..., :3].min(2) < BLOWN_OUT)
//! histogram = sum(np.bincount(plane[usable], minlength=1 << 16) for plane in colours)
//! plane = (histogram.cumsum() / histogram.sum())[plane]
//! plane = (plane - plane[usable].mean()) / plane[usable].std()
//! plane[~usable] = 0
//! batch = np.stack([np.pad(np.stack(planes), ...) for planes in images])
//! ```
//!
//! `cargo run --release --example preprocess [IMAGE]...`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use image::{DynamicImage, ImageDecoder, ImageReader, Limits};
use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Larger images are scaled down to fit a square of this side.
const SIDE: u32 = 256;
/// Levels have 16 bits, so that a deep image keeps all of its own. One step of an 8-bit image is this many.
const STEP: u16 = 257;
const LEVELS: usize = 1 << 16;
const OPAQUE: u16 = 128 * STEP;
const BLOWN_OUT: u16 = 250 * STEP;

/// Saves photographs as a normalised NCHW batch in target/recipes/batch.npy, and draws them before and after.
#[derive(Parser)]
struct Arguments {
    /// PNG or JPEG files [default: three samples]
    #[arg(value_name = "IMAGE")]
    images: Vec<PathBuf>,
}

/// Reads an image the right way up, as (height, width, RGBA).
fn load(path: &Path) -> Result<Array3<u16>> {
    if path.is_dir() {
        return Err("it is a directory".into());
    }
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    // A damaged header can claim any size.
    Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    if image.width().max(image.height()) > SIDE {
        image = image.thumbnail(SIDE, SIDE);
    }
    image.apply_orientation(orientation);
    let shape = (image.height() as usize, image.width() as usize, 4);
    Ok(Array3::from_shape_vec(shape, image.into_rgba16().into_raw())?)
}

/// Equalises the contrast and standardises each channel, giving (RGB, height, width).
fn normalise(image: &Array3<u16>) -> Result<Array3<f32>> {
    let mut colours = image.unbind_copy(2)?;
    colours.pop();
    // Transparent and blown-out pixels say nothing about the scene.
    let usable =
        image.map_axis(Axis(2), |rgba| rgba[3] >= OPAQUE && rgba.iter().take(3).any(|&level| level < BLOWN_OUT));

    let mut histogram = Array1::zeros(LEVELS);
    for plane in &colours {
        histogram += &plane.masked_select(&usable)?.bincount(LEVELS)?;
    }
    let total = histogram.sum();
    assert_eq!(total, 3 * usable.iter().filter(|&&flag| flag).count());
    let curve = histogram.cumsum(0)?.cast::<f32>()? / total.max(1) as f32;

    let standardise = |plane: &Array2<u16>| -> Result<Array2<f32>> {
        let plane = curve.take(0, plane)?;
        let sample = plane.masked_select(&usable)?;
        let mut plane = (plane - sample.mean().unwrap_or(0.0)) / sample.std(0.0).max(0.01);
        plane.masked_fill(!&usable, 0.0)?;
        Ok(plane)
    };
    Ok(colours.iter().map(standardise).collect::<Result<Vec<_>>>()?.stack(0)?)
}

/// Draws the originals in a row, with the batch below them.
fn draw(images: &[Array3<u16>], batch: &Array4<f32>, path: &Path) -> Result<()> {
    let before = (images.stack_padded(PadAt::End, 128 * STEP)? / STEP).slice(s![.., .., .., ..3]).cast::<u8>()?;
    let after = (batch * 60.0 + 128.0).cast::<u8>()?.permuted_axes([0, 2, 3, 1]);
    let picture = [before.unbind(0)?.cat(1)?, after.unbind(0)?.cat(1)?].cat(0)?;
    let (height, width, _) = picture.dim();
    Ok(image::save_buffer(path, picture.as_slice().unwrap(), width as u32, height as u32, image::ColorType::Rgb8)?)
}

fn run() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut paths = Arguments::parse().images;
    if paths.is_empty() {
        paths.extend(["chelsea.jpg", "coffee.jpg", "camera.png"].map(|name| root.join("examples/data").join(name)));
    }
    let read = |path: &PathBuf| load(path).map_err(|error| format!("cannot read {}: {error}", path.display()).into());
    let images: Vec<_> = paths.par_iter().map(read).collect::<Result<_>>()?;
    let normalised: Vec<_> = images.par_iter().map(normalise).collect::<Result<_>>()?;
    let batch = normalised.par_stack_padded(PadAt::End, 0.0)?;

    let folder = root.join("target/recipes");
    let batch_path = folder.join("batch.npy");
    let picture_path = folder.join("before_after.png");
    std::fs::create_dir_all(folder)?;
    ndarray_npy::write_npy(&batch_path, &batch)?;
    draw(&images, &batch, &picture_path)?;
    println!("batch of shape {:?}: {}\npicture: {}", batch.shape(), batch_path.display(), picture_path.display());
    Ok(())
}

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
