//! Turns photographs into a normalised NCHW batch, in parallel.
//!
//! ```python
//! *colours, alpha = np.unstack(image, axis=2)
//! usable = alpha >= OPAQUE
//! histogram = sum(np.bincount(plane[usable], minlength=1 << 16) for plane in colours)
//! plane = histogram.cumsum()[plane]
//! plane = (plane - plane[usable].mean()) / plane[usable].std()
//! plane[~usable] = 0
//! batch = np.stack([np.pad(np.stack(planes), ...) for planes in images])
//! ```
//!
//! `cargo run --release --example preprocess [IMAGE]...`

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};
use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use rayon::prelude::*;
use zune_jpeg::{JpegDecoder, zune_core::options::DecoderOptions};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Larger images are scaled down to fit a square of this side.
const SIDE: usize = 256;
/// Levels have 16 bits, so that a deep image keeps all of its own. One step of an 8-bit image is this many.
const STEP: u16 = 257;
const LEVELS: usize = 1 << 16;
const OPAQUE: u16 = 128 * STEP;

/// Saves photographs as a normalised NCHW batch in target/recipes/batch.npy, and draws them before and after.
#[derive(Parser)]
struct Arguments {
    /// PNG or JPEG files [default: three samples]
    #[arg(value_name = "IMAGE")]
    images: Vec<PathBuf>,
}

/// Reads an image the right way up.
fn load(path: &Path) -> Result<DynamicImage> {
    if path.is_dir() {
        return Err("it is a directory".into());
    }
    let bytes = std::fs::read(path)?;
    let format = image::guess_format(&bytes)?;
    let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
    // A damaged header can claim any size.
    Limits::default().reserve(decoder.total_bytes())?;
    let (orientation, (width, height)) = (decoder.orientation()?, decoder.dimensions());
    let mut image = if format == ImageFormat::Jpeg {
        // `image` turns off this decoder's strict mode, and so fills what a file lacks with grey.
        let strict = DecoderOptions::default().set_strict_mode(true).set_max_width(1 << 16).set_max_height(1 << 16);
        let pixels = JpegDecoder::new_with_options(Cursor::new(&bytes), strict).decode();
        let pixels = pixels.map_err(|error| format!("the JPEG is cut short or damaged: {error}"))?;
        RgbImage::from_raw(width, height, pixels).ok_or("the JPEG cannot be read as RGB")?.into()
    } else {
        DynamicImage::from_decoder(decoder)?
    };
    image.apply_orientation(orientation);
    Ok(image)
}

/// Averages blocks of pixels into (height, width, RGBA). Each weighs as much as its alpha, so no hidden colour shows.
fn shrink(image: DynamicImage) -> Result<Array3<u16>> {
    let longest = SIDE.max(image.width().max(image.height()) as usize);
    let block = |position: u32| position as usize * SIDE / longest;
    let columns = Vec::from_iter((0..image.width()).map(block));
    // The weighted colours, their weight, and the number of pixels.
    let mut sums = Array3::zeros((block(image.height() - 1) + 1, block(image.width() - 1) + 1, 5));
    for y in 0..image.height() {
        let row = image.crop_imm(0, y, image.width(), 1).into_rgba16();
        let terms = row.pixels().map(|pixel| pixel.0.map(u64::from)).map(|[r, g, b, a]| [r * a, g * a, b * a, a, 1]);
        sums.index_axis_mut(Axis(0), block(y)).index_add(0, &columns, Array2::from(Vec::from_iter(terms)))?;
    }
    let divisors = sums.take(2, [3, 3, 3, 4])?.mapv(|divisor| divisor.max(1));
    Ok((&sums.slice(s![.., .., ..4]) / &divisors).cast()?)
}

/// Equalises the contrast and standardises each channel, giving (RGB, height, width).
fn normalise(image: &Array3<u16>) -> Result<Array3<f32>> {
    let mut colours = image.unbind_copy(2)?;
    // Transparent pixels say nothing about the scene.
    let usable = colours.remove(3).mapv(|alpha| alpha >= OPAQUE);

    let mut histogram = Array1::zeros(LEVELS);
    for plane in &colours {
        histogram += &plane.masked_select(&usable)?.bincount(LEVELS)?;
    }
    assert_eq!(histogram.sum(), 3 * usable.iter().filter(|&&flag| flag).count());
    // Whole numbers add up exactly, so a channel of one level gives zeros and not magnified rounding.
    let ranks = histogram.cumsum_cast::<f64>(0)?;

    let standardise = |plane: &Array2<u16>| -> Result<Array2<f32>> {
        let plane = ranks.take(0, plane)?;
        let sample = plane.masked_select(&usable)?;
        let mut plane = (plane - sample.mean().unwrap_or(0.0)) / sample.std(0.0).max(f64::EPSILON);
        plane.masked_fill(!&usable, 0.0)?;
        Ok(plane.cast()?)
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
    let read = |path: &PathBuf| shrink(load(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?);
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
