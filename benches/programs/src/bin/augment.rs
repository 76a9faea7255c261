//! The twin of `python/augment.py`.

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};
use rayon::prelude::*;

const MEAN: [f32; 3] = [123.7, 116.3, 103.5];
const STD: [f32; 3] = [58.4, 57.1, 57.4];

/// Writes each image straight into the batch.
fn augment(images: &Array4<u8>, draws: &[[usize; 5]]) -> Result<Array4<f32>> {
    let mut batch = Array4::zeros((draws.len(), 3, 224, 224));
    let work = batch.outer_iter_mut().into_par_iter().zip(images.outer_iter()).zip(draws);
    work.try_for_each(|((mut chw, image), &[top, left, flip, y, x])| -> Result<()> {
        laps! {
            let padded = image.pad(&[(16, 16), (16, 16), (0, 0)], Pad::Reflect)?;
            let crop = padded.slice(s![top..top + 224, left..left + 224; if flip == 1 { -1 } else { 1 }, ..]);
            crop.permuted_axes([2, 0, 1]).cast_into::<f32>(&mut chw)?;
            (0..3).for_each(|c| chw.index_axis_mut(Axis(0), c).mapv_inplace(|x| (x - MEAN[c]) / STD[c]));
            chw.slice_mut(s![.., y..(y + 56).min(224), x..(x + 56).min(224)]).fill(0.0);
        }
        Ok(())
    })?;
    Ok(batch)
}

fn plain(images: &Array4<u8>, draws: &[[usize; 5]]) -> Array4<f32> {
    let reflect = |at: usize| 255 - at.abs_diff(16).abs_diff(255);
    let mut batch = Array4::zeros((draws.len(), 3, 224, 224));
    let work = batch.outer_iter_mut().into_par_iter().zip(images.outer_iter()).zip(draws);
    work.for_each(|((mut chw, image), &[top, left, flip, y, x])| {
        let pixels = image.as_slice().unwrap().as_chunks::<3>().0;
        let columns = Vec::from_iter((0..224).map(|k| reflect(left + if flip == 1 { 223 - k } else { k })));
        for (line, out) in chw.as_slice_mut().unwrap().chunks_mut(224).enumerate() {
            let (c, row) = (line / 224, &pixels[256 * reflect(top + line % 224)..][..256]);
            out.iter_mut().zip(&columns).for_each(|(out, &k)| *out = (f32::from(row[k][c]) - MEAN[c]) / STD[c]);
        }
        chw.slice_mut(s![.., y..(y + 56).min(224), x..(x + 56).min(224)]).fill(0.0);
    });
    batch
}

fn main() -> Result<()> {
    let case = Case("augment");
    let (images, draws) = (case.load("images"), case.load::<i64, Ix2>("draws").cast::<usize>()?);
    let draws = draws.as_slice().unwrap().as_chunks().0;
    case.check("crate", "batch", &augment(&images, draws)?);
    case.check("plain", "batch", &plain(&images, draws));
    for (threads, ours, theirs) in [(1, "crate", "plain"), (2, "crate, 2 threads", "plain, 2 threads")] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            case.time(ours, || augment(&images, draws));
            if threads == 1 {
                case.profile(|| augment(&images, draws));
            }
            case.time(theirs, || plain(&images, draws));
        });
    }
    Ok(())
}
