//! Solves -Δu = f on the unit square with linear triangles, and u = 0 on the boundary.
//!
//! ```python
//! corners = nodes[triangles]
//! rows, columns = np.broadcast_arrays(triangles[:, :, None], triangles[:, None, :])
//! stiffness = scipy.sparse.csr_array((local.ravel(), (rows.ravel(), columns.ravel())))
//! load = f * np.bincount(triangles.ravel(), area.repeat(3)) / 3
//! u[free], _ = scipy.sparse.linalg.cg(stiffness[free][:, free], load[free])
//! ```

use std::f64::consts::PI;
use std::path::Path;

use ndarray::prelude::*;
use ndarray_ops::{prelude::*, reduce::Sum};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Nodes along each side.
const N: usize = 41;
const NODES: usize = N * N;

/// The nodes as (N², 2) coordinates, and the triangles as (count, 3) node numbers.
fn mesh() -> Result<(Array2<f64>, Array2<usize>)> {
    let nodes = Array2::from_elem((N, N), true).argwhere()?.cast::<f64>()? / (N - 1) as f64;
    let numbers = Array::from_iter(0..NODES).into_shape_with_order((N, N))?;
    let [a, b, c, d] = [s![..-1, ..-1], s![1.., ..-1], s![1.., 1..], s![..-1, 1..]].map(|corner| numbers.slice(corner));
    let triangles = [a, b, c, a, c, d].stack(-1)?.into_shape_with_order((2 * a.len(), 3))?;
    Ok((nodes, triangles))
}

/// A matrix that keeps only the entries of nodes that share a triangle.
struct Sparse {
    rows: Groups,
    columns: Array1<usize>,
    entries: Array1<f64>,
}

impl Sparse {
    /// Adds up a 3 by 3 matrix for each triangle.
    fn assemble(triangles: &Array2<usize>, local: &Array3<f64>) -> Result<Self> {
        let rows = triangles.slice(s![.., .., NewAxis]);
        let columns = triangles.slice(s![.., NewAxis, ..]);
        let (places, terms) = Groups::by_key((&rows * NODES + columns).flatten())?;
        let entries = local.flatten().segment_reduce(0, &terms, Sum)?;
        Ok(Self { rows: Groups::new(&places / NODES, NODES)?, columns: places % NODES, entries })
    }

    fn dot(&self, x: &Array1<f64>) -> Result<Array1<f64>> {
        Ok((x.take(0, &self.columns)? * &self.entries).segment_reduce(0, &self.rows, Sum)?)
    }
}

/// Conjugate gradients, for a symmetric positive definite matrix. The fixed nodes stay at 0.
fn solve(matrix: &Sparse, load: &Array1<f64>, fixed: &Array1<bool>) -> Result<Array1<f64>> {
    let mut x = Array1::zeros(NODES);
    let mut residual = fixed.if_else(0.0, load)?;
    let mut direction = residual.clone();
    while let error @ 1e-24.. = residual.dot(&residual) {
        let mut image = matrix.dot(&direction)?;
        image.masked_fill(fixed, 0.0)?;
        let step = error / direction.dot(&image);
        x.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        direction = direction * (residual.dot(&residual) / error) + &residual;
    }
    Ok(x)
}

/// Draws values in -1..1 from blue through white to red.
fn draw(u: ArrayView2<f64>, path: &Path) -> Result<()> {
    let ramp = Array1::linspace(0.0_f64, 510.0, 256);
    let rising = ramp.cast::<u8>()?;
    let falling = (510.0 - &ramp).cast::<u8>()?;
    let green = ramp.mapv(|level| level < 255.0).if_else(&rising, &falling)?;
    let palette = [rising, green, falling].stack(1)?;

    let levels = (&u * 127.5 + 127.5).cast::<u8>()?.repeat_interleave(0, 10)?.repeat_interleave(1, 10)?;
    let pixels = palette.take(0, &levels)?;
    let side = levels.nrows() as u32;
    Ok(image::save_buffer(path, pixels.as_slice().unwrap(), side, side, image::ColorType::Rgb8)?)
}

fn main() -> Result<()> {
    let (nodes, triangles) = mesh()?;
    let exact = nodes.map_axis(Axis(1), |at| (PI * at[0]).sin() * (2.0 * PI * at[1]).sin());
    let f = 5.0 * PI * PI * &exact;

    // The stiffness between two corners is the product of the edges opposite them, over four times the area.
    let corners = nodes.take(0, &triangles)?;
    let edges = corners.roll(1, 1)? - corners.roll(1, -1)?;
    let area = (&edges.slice(s![.., 0, 0]) * &edges.slice(s![.., 1, 1])
        - &edges.slice(s![.., 0, 1]) * &edges.slice(s![.., 1, 0]))
        / 2.0;
    let products = (&edges.slice(s![.., .., NewAxis, ..]) * &edges.slice(s![.., NewAxis, .., ..])).sum_axis(Axis(3));
    let local = products / area.slice(s![.., NewAxis, NewAxis]) / 4.0;
    let stiffness = Sparse::assemble(&triangles, &local)?;

    // A node bears a third of each triangle around it. All three corners read the one area, with no copy for each.
    let triangle_of_corner = Array1::from_iter(0..triangles.len()) / 3;
    let around = Groups::new(triangles.flatten(), NODES)?.reading(triangle_of_corner, triangles.nrows())?;
    let load = f * area.segment_reduce(0, &around, Sum)? / 3.0;

    let on_boundary = nodes.isin([0.0, 1.0])?.any_axis(1)?;
    let u = solve(&stiffness, &load, &on_boundary)?;

    let error = (&u - exact).abs().max_axis(0)?.into_scalar();
    assert!(error < 3.0 / ((N - 1) * (N - 1)) as f64, "the error must fall with the square of the spacing");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/recipes");
    std::fs::create_dir_all(&folder)?;
    let path = folder.join("poisson.png");
    draw(u.into_shape_with_order((N, N))?.view(), &path)?;
    println!("{} triangles, greatest error {error:.5}\npicture: {}", triangles.nrows(), path.display());
    Ok(())
}
