//! The twin of `python/mesh.py`.

use ndarray::{Zip, prelude::*};
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

type Mesh = (Array2<f32>, Array2<i32>, Array2<i32>);

fn mesh(vertices: &Array2<f32>, faces: &Array2<i32>) -> Result<Mesh> {
    laps! {
        let corners = vertices.take(0, faces)?;
        let [a, b, c] = corners.unbind_array(1)?;
        // With a row for each coordinate, the arithmetic runs along contiguous arrays.
        let [a, b, c] = [a.t().cast::<f32>()?, b.t().cast()?, c.t().cast()?];
        let (u, v) = (b - &a, c - &a);
        let ([ux, uy, uz], [vx, vy, vz]) = (u.unbind_array(0)?, v.unbind_array(0)?);
        let face_normals = [&uy * &vz - &uz * &vy, &uz * &vx - &ux * &vz, &ux * &vy - &uy * &vx].stack(1)?;
        let mut normals = Array2::<f32>::zeros(vertices.dim());
        normals.index_put_reduce(ix![faces], face_normals.slice(s![.., NewAxis, ..]), reduce::Sum)?;
        let [x, y, z] = normals.unbind_array(1)?;
        let lengths = Zip::from(x).and(y).and(z).map_collect(|x, y, z| (x * x + y * y + z * z).sqrt());
        normals.columns_mut().into_iter().for_each(|mut column| column /= &lengths);
        let next = faces.roll(1, -1)?;
        let low = Zip::from(faces).and(&next).map_collect(|&i, &j| i.min(j));
        let high = Zip::from(faces).and(&next).map_collect(|&i, &j| i.max(j));
        let edges = [low.flatten(), high.flatten()].stack(1)?.unique_slices(0)?;
        let boundary = edges.values.compress(0, edges.counts.mapv(|count| count == 1))?;
    }
    Ok((normals, edges.values, boundary))
}

fn plain(vertices: &Array2<f32>, faces: &Array2<i32>) -> Mesh {
    let vertices = vertices.as_slice().unwrap().as_chunks::<3>().0;
    let (mut sums, mut keys) = (vec![[0.0_f32; 3]; vertices.len()], Vec::with_capacity(faces.len()));
    for face in faces.as_slice().unwrap().as_chunks::<3>().0 {
        let [a, b, c] = face.map(|i| vertices[i as usize]);
        let (u, v) = ([0, 1, 2].map(|k| b[k] - a[k]), [0, 1, 2].map(|k| c[k] - a[k]));
        let normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        for (i, j) in [(face[0], face[1]), (face[1], face[2]), (face[2], face[0])] {
            (0..3).for_each(|k| sums[i as usize][k] += normal[k]);
            keys.push((i.min(j) as u64) << 32 | i.max(j) as u64);
        }
    }
    for sum in &mut sums {
        let norm = sum.iter().map(|x| x * x).sum::<f32>().sqrt();
        *sum = sum.map(|x| x / norm);
    }
    keys.sort_unstable();
    let (mut edges, mut boundary) = (Vec::new(), Vec::new());
    for run in keys.chunk_by(|a, b| a == b) {
        let edge = [(run[0] >> 32) as i32, run[0] as i32];
        edges.push(edge);
        if run.len() == 1 {
            boundary.push(edge);
        }
    }
    (sums.into(), edges.into(), boundary.into())
}

fn main() -> Result<()> {
    let case = Case("mesh");
    let (vertices, faces) = (case.load("vertices"), case.load("faces"));
    for (who, got) in [("crate", mesh(&vertices, &faces)?), ("plain", plain(&vertices, &faces))] {
        case.check(who, "normals", &got.0);
        case.check(who, "edges", &got.1);
        case.check(who, "boundary", &got.2);
    }
    case.time("crate", || mesh(&vertices, &faces));
    case.profile(|| mesh(&vertices, &faces));
    case.time("plain", || plain(&vertices, &faces));
    Ok(())
}
