//! The twin of `python/image.py`.

use ndarray::{Zip, prelude::*};
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

type Output = (Array2<u32>, Array2<u32>, Array2<usize>);

fn box_sums(integral: &Array2<u32>) -> Array2<u32> {
    Zip::from(integral.slice(s![15.., 15..]))
        .and(integral.slice(s![..-15, ..-15]))
        .and(integral.slice(s![15.., ..-15]))
        .and(integral.slice(s![..-15, 15..]))
        .map_collect(|a, b, c, d| a + b - c - d)
}

fn image(rgb: &Array3<u8>) -> Result<Output> {
    laps! {
        let [red, green, _] = rgb.unbind_array(2)?;
        let mut integral = Array2::zeros((green.nrows() + 1, green.ncols() + 1));
        green.cast_into::<u32>(&mut integral.slice_mut(s![1.., 1..]))?;
        integral.cumsum_inplace(0)?;
        integral.cumsum_inplace(1)?;
        let bins = Zip::from(red).and(green).map_collect(|&red, &green| u16::from(red >> 2) * 64 + u16::from(green >> 2));
        let histogram = bins.bincount(4096)?.into_shape_with_order((64, 64))?;
        drop(bins);
        let boxes = box_sums(&integral);
    }
    Ok((integral, boxes, histogram))
}

fn plain(rgb: &Array3<u8>) -> Output {
    let (height, width, _) = rgb.dim();
    let (mut integral, mut histogram) = (vec![0; (height + 1) * (width + 1)], vec![[0; 64]; 64]);
    for (y, row) in rgb.as_slice().unwrap().as_chunks::<3>().0.chunks(width).enumerate() {
        let (above, here) = integral[y * (width + 1)..].split_at_mut(width + 1);
        let mut sum = 0;
        for ((&[red, green, _], above), here) in row.iter().zip(&above[1..]).zip(&mut here[1..]) {
            sum += u32::from(green);
            *here = above + sum;
            histogram[usize::from(red >> 2)][usize::from(green >> 2)] += 1;
        }
    }
    let integral = Array2::from_shape_vec((height + 1, width + 1), integral).unwrap();
    let boxes = box_sums(&integral);
    (integral, boxes, histogram.into())
}

fn main() -> Result<()> {
    let case = Case("image");
    let rgb = case.load("rgb");
    for (who, got) in [("crate", image(&rgb)?), ("plain", plain(&rgb))] {
        case.check(who, "integral", &got.0);
        case.check(who, "box", &got.1);
        case.check(who, "histogram", &got.2);
    }
    case.time("crate", || image(&rgb));
    case.profile(|| image(&rgb));
    case.time("plain", || plain(&rgb));
    Ok(())
}
