//! Solves -Δu = f on the unit square with linear triangles, and u = 0 on the boundary.
//!
//! ```python
//! corners = nodes[triangles]
//! np.add.at(stiffness, (triangles[:, :, None], triangles[:, None, :]), local)
//! np.add.at(load, triangles, f[triangles] * area[:, None] / 3)
//! u[free] = np.linalg.solve(stiffness[free][:, free], load[free])
//! ```

use std::f64::consts::PI;
use std::path::Path;

use ndarray::prelude::*;
use ndarray_ops::{prelude::*, reduce::Sum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Nodes along each side.
const N: usize = 41;

/// The nodes as (N², 2) coordinates, and the triangles as (count, 3) node numbers.
fn mesh() -> Result<(Array2<f64>, Array2<usize>)> {
    let nodes = Array2::from_elem((N, N), true).argwhere()?.cast::<f64>()? / (N - 1) as f64;
    let numbers = Array::from_iter(0..N * N).into_shape_with_order((N, N))?;
    let [a, b, c, d] = [s![..-1, ..-1], s![1.., ..-1], s![1.., 1..], s![..-1, 1..]].map(|corner| numbers.slice(corner));
    let triangles = [a, b, c, a, c, d].stack(-1)?.into_shape_with_order((2 * a.len(), 3))?;
    Ok((nodes, triangles))
}

/// Conjugate gradients, for a symmetric positive definite matrix.
fn solve(matrix: &Array2<f64>, mut residual: Array1<f64>) -> Array1<f64> {
    let (mut x, mut direction) = (Array1::zeros(residual.len()), residual.clone());
    while let error @ 1e-24.. = residual.dot(&residual) {
        let image = matrix.dot(&direction);
        let step = error / direction.dot(&image);
        x.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        direction = direction * (residual.dot(&residual) / error) + &residual;
    }
    x
}

/// Draws values in -1..1 from blue through white to red.
fn draw(u: ArrayView2<f64>, path: &Path) -> Result<()> {
    let ramp = Array1::linspace(0.0_f64, 510.0, 256);
    let (rising, falling) = (ramp.cast::<u8>()?, (510.0 - &ramp).cast::<u8>()?);
    let green = ramp.mapv(|level| level < 255.0).if_else(&rising, &falling)?;
    let palette = [rising, green, falling].stack(1)?;

    let levels = (&u * 127.5 + 127.5).cast::<u8>()?.repeat_interleave(0, 10)?.repeat_interleave(1, 10)?;
    let (pixels, side) = (palette.index_get(ix![&levels])?, levels.nrows() as u32);
    Ok(image::save_buffer(path, pixels.as_slice().unwrap(), side, side, image::ColorType::Rgb8)?)
}

fn main() -> Result<()> {
    let (nodes, triangles) = mesh()?;
    let exact = nodes.map_axis(Axis(1), |at| (PI * at[0]).sin() * (2.0 * PI * at[1]).sin());
    let f = 5.0 * PI * PI * &exact;

    // The stiffness between two corners is the product of the edges opposite them, over four times the area.
    let corners: Array3<f64> = nodes.index_get(ix![&triangles])?.into_dimensionality()?;
    let edges = corners.roll(1, 1)? - corners.roll(1, -1)?;
    let area = (&edges.slice(s![.., 0, 0]) * &edges.slice(s![.., 1, 1])
        - &edges.slice(s![.., 0, 1]) * &edges.slice(s![.., 1, 0]))
        / 2.0;
    let products = (&edges.slice(s![.., .., NewAxis, ..]) * &edges.slice(s![.., NewAxis, .., ..])).sum_axis(Axis(3));
    let local = products / area.slice(s![.., NewAxis, NewAxis]) / 4.0;

    let (mut stiffness, mut load) = (Array2::zeros((N * N, N * N)), Array1::zeros(N * N));
    let (rows, columns) = (triangles.slice(s![.., .., NewAxis]), triangles.slice(s![.., NewAxis, ..]));
    stiffness.index_put_reduce(ix![rows, columns], &local, Sum)?;
    load.index_put_reduce(ix![&triangles], f.index_get(ix![&triangles])? * area.insert_axis(Axis(1)) / 3.0, Sum)?;

    let free = nodes.map_axis(Axis(1), |at| at.iter().all(|&x| 0.0 < x && x < 1.0));
    let mut u = Array1::zeros(N * N);
    u.masked_scatter(&free, solve(&stiffness.compress(0, &free)?.compress(1, &free)?, load.masked_select(&free)?))?;

    let error = (&u - exact).abs().fold(0.0, |worst: f64, &error| worst.max(error));
    assert!(error < 3.0 / ((N - 1) * (N - 1)) as f64, "the error must fall with the square of the spacing");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    std::fs::create_dir_all(&folder)?;
    let path = folder.join("poisson.png");
    draw(u.into_shape_with_order((N, N))?.view(), &path)?;
    println!("{} triangles, greatest error {error:.5}\npicture: {}", triangles.nrows(), path.display());
    Ok(())
}
