//! The twin of `python/patches.py`.

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

type Patches = (Array3<f32>, Array2<f32>, Array1<f32>);

fn patches(image: &Array2<f32>, points: &Array2<i64>, signal: &Array1<f32>) -> Result<Patches> {
    laps! {
        let at_points = image.sliding_windows(16, 1)?.index_get_as(ix![points.column(0), points.column(1)])?;
        let tiles = image.sliding_windows(8, 4)?;
        let columns = tiles.cast::<f32>()?.into_shape_with_order((tiles.len() / 64, 64))?;
        let median = signal.pad(&[(4, 4)], Pad::Edge)?.sliding_windows(9, 1)?.sorted_at(1, 4)?;
    }
    Ok((at_points, columns, median))
}

fn plain_patches(image: &Array2<f32>, points: &Array2<i64>, signal: &Array1<f32>) -> Patches {
    let (pixels, (height, width)) = (image.as_slice().unwrap(), image.dim());
    let mut at_points = Vec::with_capacity(points.nrows() * 256);
    for point in points.rows() {
        let corner = point[0] as usize * width + point[1] as usize;
        (0..16).for_each(|k| at_points.extend_from_slice(&pixels[corner + k * width..][..16]));
    }
    let mut columns = Vec::with_capacity(pixels.len() * 4);
    for y in (0..=height - 8).step_by(4) {
        for x in (0..=width - 8).step_by(4) {
            (0..8).for_each(|k| columns.extend_from_slice(&pixels[(y + k) * width + x..][..8]));
        }
    }
    let padded = [&[signal[0]; 4], signal.as_slice().unwrap(), &[signal[signal.len() - 1]; 4]].concat();
    let median = padded.windows(9).map(|window| {
        let mut window: [f32; 9] = window.try_into().unwrap();
        *window.select_nth_unstable_by(4, f32::total_cmp).1
    });
    let at_points = Array3::from_shape_vec((points.nrows(), 16, 16), at_points).unwrap();
    (at_points, Array2::from_shape_vec((columns.len() / 64, 64), columns).unwrap(), median.collect())
}

type Edited = (Array2<f64>, Array2<f64>);

fn edit(matrix: &Array2<f64>, fixed: &Array1<i64>, at: &Array1<i64>, rows: &Array2<f64>) -> Result<Edited> {
    laps! {
        let free = Array1::from_iter(0..matrix.nrows()).delete(0, fixed)?;
        let edited = matrix.delete(0, fixed)?.insert(0, at, rows)?;
        let block = matrix.index_get_as(ix![free.slice(s![.., NewAxis]), &free])?;
    }
    Ok((block, edited))
}

fn plain_edit(matrix: &Array2<f64>, fixed: &Array1<i64>, at: &Array1<i64>, rows: &Array2<f64>) -> Edited {
    let mut is_free = vec![true; matrix.nrows()];
    fixed.iter().for_each(|&i| is_free[i as usize] = false);
    let free = Vec::from_iter((0..matrix.nrows()).filter(|&i| is_free[i]));
    let mut before = vec![Vec::new(); free.len() + 1];
    at.iter().zip(rows.rows()).for_each(|(&at, row)| before[at as usize].push(row.to_slice().unwrap()));
    let shape = (free.len() + at.len(), matrix.ncols());
    let (mut block, mut edited) = (Vec::with_capacity(free.len().pow(2)), Vec::with_capacity(shape.0 * shape.1));
    for (k, new) in before.iter().enumerate() {
        new.iter().for_each(|row| edited.extend_from_slice(row));
        if let Some(&i) = free.get(k) {
            let row = matrix.row(i).to_slice().unwrap();
            block.extend(free.iter().map(|&j| row[j]));
            edited.extend_from_slice(row);
        }
    }
    (Array2::from_shape_vec([free.len(); 2], block).unwrap(), Array2::from_shape_vec(shape, edited).unwrap())
}

fn main() -> Result<()> {
    let case = Case("patches");
    let (image, points, signal) = (case.load("image"), case.load("points"), case.load("signal"));
    let all = [patches(&image, &points, &signal)?, plain_patches(&image, &points, &signal)];
    for (who, got) in ["crate", "plain"].into_iter().zip(all) {
        case.check(who, "at_points", &got.0);
        case.check(who, "columns", &got.1);
        case.check(who, "median", &got.2);
    }
    case.time("crate", || patches(&image, &points, &signal));
    case.profile(|| patches(&image, &points, &signal));
    case.time("plain", || plain_patches(&image, &points, &signal));

    let case = Case("edit");
    let (matrix, fixed, at, rows) = (case.load("matrix"), case.load("fixed"), case.load("at"), case.load("rows"));
    for (who, got) in
        [("crate", edit(&matrix, &fixed, &at, &rows)?), ("plain", plain_edit(&matrix, &fixed, &at, &rows))]
    {
        case.check(who, "block", &got.0);
        case.check(who, "edited", &got.1);
    }
    case.time("crate", || edit(&matrix, &fixed, &at, &rows));
    case.profile(|| edit(&matrix, &fixed, &at, &rows));
    case.time("plain", || plain_edit(&matrix, &fixed, &at, &rows));
    Ok(())
}
