//! The workloads of `workloads.py`, each through the crate and through plain ndarray.

use std::ops::{Add, AddAssign};

use half::f16;
use ndarray::prelude::*;
use ndarray::{IntoDimension, RemoveAxis, Zip, concatenate, stack};
use ndarray_ops::reduce::{Max, Sum};
use ndarray_ops::{cat_cast, par_cat_cast, prelude::*};

use crate::bench::{Bench, Element};

type Workload = fn(Bench<'_>);

/// The share of `slots` that so many random picks touch.
fn hit(slots: usize, picks: usize) -> f64 {
    1.0 - (-(picks as f64) / slots as f64).exp()
}

fn filtered<'a, A: Copy + 'a>(
    a: impl IntoIterator<Item = &'a A>,
    mask: impl IntoIterator<Item = &'a bool>,
) -> Array1<A> {
    a.into_iter().zip(mask).filter(|&(_, &keep)| keep).map(|(&x, _)| x).collect()
}

fn positions(index: &Array1<i64>) -> Vec<usize> {
    index.iter().map(|&at| at as usize).collect()
}

fn views<A, D: Dimension>(parts: &[Array<A, D>]) -> Vec<ArrayView<'_, A, D>> {
    parts.iter().map(|part| part.view()).collect()
}

fn select<A: Element + Send + Sync>(b: Bench<'_>, density: f64) {
    let (a, m) = (b.values::<A, _>("a", b.n(16_000_000)), b.mask(density, b.n(16_000_000)));
    b.touches(&a, 1.0 - (1.0 - density).powi(64 / size_of::<A>() as i32));
    b.reads(|| a.masked_select(&m), || a.par_masked_select(&m), || filtered(&a, &m));
}

fn add_rows<A: Element + Add<Output = A> + AddAssign + Send + Sync>(
    b: Bench<'_>,
    rows: usize,
    width: usize,
    updates: usize,
) {
    let (rows, updates) = (b.n(rows), b.n(updates));
    let (i, v) = (b.index("i", rows, updates), b.values::<A, _>("v", (updates, width)));
    let a = (b.values("a", (rows, width)), hit(rows, updates));
    let plain = |a: &mut Array2<A>| i.iter().zip(v.rows()).for_each(|(&i, v)| a.row_mut(i as usize).add_assign(&v));
    b.writes(a, |a| a.index_add(0, &i, &v), |a| a.par_index_add(0, &i, &v), plain);
}

fn histogram(b: Bench<'_>, bins: usize, updates: usize) {
    let (bins, updates) = (b.n(bins), b.n(updates));
    let (i, v) = (b.index("i", bins, updates), b.values::<f32, _>("v", updates));
    let a = (b.values("a", bins), hit(bins.div_ceil(16), updates));
    b.writes(
        a,
        |a| a.index_add(0, &i, &v),
        |a| a.par_index_add(0, &i, &v),
        |a| azip!((&i in &i, v in &v) a[i as usize] += v),
    );
}

fn cat<D: RemoveAxis>(p: Vec<Array<f32, D>>, axis: usize, b: Bench<'_>) {
    b.reads(|| p.cat(axis), || p.par_cat(axis), || concatenate(Axis(axis), &views(&p)).unwrap());
}

fn unbind<A: Element + Send + Sync>(shape: impl IntoDimension<Dim: RemoveAxis>, axis: usize, b: Bench<'_>) {
    let a = b.values::<A, _>("a", shape);
    let plain = || a.axis_iter(Axis(axis)).map(|slice| slice.to_owned()).collect::<Vec<_>>();
    b.reads(|| a.unbind_copy(axis), || a.par_unbind_copy(axis), plain);
}

fn index_select(shape: (usize, usize), axis: usize, count: usize, b: Bench<'_>) {
    let a = b.values::<f32, _>("a", shape);
    let (len, i) = (a.shape()[axis], b.index("i", a.shape()[axis], count));
    b.touches(&a, hit(if axis == 0 { len } else { len / 16 }, count));
    let list = positions(&i);
    b.reads(|| a.index_select(axis, &i), || a.par_index_select(axis, &i), || a.select(Axis(axis), &list));
}

#[rustfmt::skip]
pub const WORKLOADS: [(&str, Workload); 41] = [
    ("masked_select.f32_half", |b| select::<f32>(b, 0.5)),
    ("masked_select.f32_sparse", |b| select::<f32>(b, 0.01)),
    ("masked_select.f32_dense", |b| select::<f32>(b, 0.99)),
    ("masked_select.u8_half", |b| select::<u8>(b, 0.5)),
    ("masked_select.f64_half", |b| select::<f64>(b, 0.5)),
    ("masked_select.broadcast", |b| {
        let (a, m) = (b.values::<f32, _>("a", (b.n(64), 3, 224, 224)), b.mask(0.5, (224, 224)));
        b.reads(|| a.masked_select(&m), || a.par_masked_select(&m), || filtered(&a, m.broadcast(a.dim()).unwrap()));
    }),
    ("masked_select.transposed", |b| {
        let (a, m) = (b.values::<f32, _>("a", (b.n(2000), 2000)), b.mask(0.5, (2000, b.n(2000))));
        b.reads(|| a.t().masked_select(&m), || a.t().par_masked_select(&m), || filtered(a.t(), &m));
    }),
    ("index_add.graph_rows", |b| add_rows::<f32>(b, 100_000, 64, 500_000)),
    ("index_add.graph_rows_f16", |b| add_rows::<f16>(b, 100_000, 64, 250_000)),
    ("index_add.xyz_rows", |b| add_rows::<f64>(b, 500_000, 3, 2_000_000)),
    ("index_add.histogram_small", |b| histogram(b, 4096, 8_000_000)),
    ("index_add.histogram_large", |b| histogram(b, 16_000_000, 4_000_000)),
    ("index_add.last_axis", |b| {
        let (i, v) = (b.index("i", 2000, 4000), b.values::<f32, _>("v", (b.n(1000), 4000)));
        let a = (b.values("a", (b.n(1000), 2000)), 1.0);
        b.writes(a, |a| a.index_add(1, &i, &v), |a| a.par_index_add(1, &i, &v), |a| {
            azip!((mut a in a.rows_mut(), v in v.rows()) azip!((&i in &i, v in v) a[i as usize] += v));
        });
    }),
    ("index_put.points_add", |b| {
        let n = b.n(4_000_000);
        let (i, j, v) = (b.index("i", 1000, n), b.index("j", 1000, n), b.values::<f32, _>("v", n));
        let a = (b.values("a", (1000, 1000)), hit(1_000_000 / 16, n));
        b.writes(a, |a| a.index_put_reduce(ix![&i, &j], &v, Sum), |a| a.par_index_put_reduce(ix![&i, &j], &v, Sum), |a| {
            azip!((&i in &i, &j in &j, v in &v) a[[i as usize, j as usize]] += v);
        });
    }),
    ("index_put.rows", |b| {
        let (i, v) = (b.distinct(b.n(200_000), b.n(100_000)), b.values::<f32, _>("v", (b.n(100_000), 64)));
        let a = (b.values("a", (b.n(200_000), 64)), 0.5);
        b.writes(a, |a| a.index_put(ix![&i], &v), |a| a.par_index_put(ix![&i], &v), |a| {
            azip!((&i in &i, v in v.rows()) a.row_mut(i as usize).assign(&v));
        });
    }),
    ("index_put.mask_scalar", |b| {
        let (a, m) = (b.values::<f32, _>("a", (b.n(4000), 4000)), b.mask(0.5, (b.n(4000), 4000)));
        b.writes((a, 1.0), |a| a.index_put(ix![&m], 0.0), |a| a.par_index_put(ix![&m], 0.0), |a| {
            azip!((a in a, &m in &m) if m { *a = 0.0 });
        });
    }),
    ("index_put.separated", |b| {
        let n = b.n(100_000);
        let (i, j, v) = (b.index("i", 256, n), b.index("j", 256, n), b.values::<f32, _>("v", (n, 32)));
        let (a, at) = ((b.values("a", (256, 32, 256)), hit(256 * 16, n)), ix![&i, .., &j]);
        b.writes(a, |a| a.index_put_reduce(at, &v, Sum), |a| a.par_index_put_reduce(at, &v, Sum), |a| {
            azip!((&i in &i, &j in &j, v in v.rows()) a.slice_mut(s![i as usize, .., j as usize]).add_assign(&v));
        });
    }),
    ("index_put.kv_cache", |b| {
        let (i, v) = (b.distinct(2048, 4), b.values::<f16, _>("v", (1, 32, 4, 128)));
        let a = (b.values("a", (1, 32, 2048, 128)), 4.0 / 2048.0);
        b.writes(a, |a| a.index_put(ix![.., .., &i], &v), |a| a.par_index_put(ix![.., .., &i], &v), |a| {
            i.iter().zip(v.axis_iter(Axis(2))).for_each(|(&i, v)| a.index_axis_mut(Axis(2), i as usize).assign(&v));
        });
    }),
    ("cat.first_axis", |b| cat(b.parts((16, b.n(1000), 1000)), 0, b)),
    ("cat.channels", |b| cat(b.parts((2, b.n(8), 64, 56, 56)), 1, b)),
    ("cat.columns", |b| cat(b.parts((3, b.n(2_000_000), 1)), 1, b)),
    ("cat.narrow", |b| cat(b.parts((4, b.n(250_000), 6)), 1, b)),
    ("cat.many_small", |b| cat(b.parts((10_000, 4, 16)), 0, b)),
    ("cat.transposed", |b| {
        let (x, y) = (b.values::<f32, _>("a", (b.n(2000), 2000)), b.values("b", (2000, b.n(2000))));
        let p = [x.view(), y.t()];
        b.reads(|| p.cat(0), || p.par_cat(0), || concatenate(Axis(0), &p).unwrap());
    }),
    ("cat.mixed_types", |b| {
        let n = b.n(50_000);
        let (x, y, z) = (b.values::<f16, _>("a", (n, 64)), b.values::<u8, _>("b", (n, 32)), b.values::<f32, _>("c", (n, 32)));
        let plain = || concatenate![Axis(1), x.mapv(f32::from), y.mapv(f32::from), z];
        b.reads(|| cat_cast(&[&x, &y, &z], 1), || par_cat_cast(&[&x, &y, &z], 1), plain);
    }),
    ("unbind.first_axis", |b| unbind::<f32>((32, 3, b.n(224), 224), 0, b)),
    ("unbind.rgb_planes", |b| unbind::<u8>((b.n(2160), 3840, 3), 2, b)),
    ("unbind.columns", |b| unbind::<f32>((b.n(500_000), 16), 1, b)),
    ("unbind.rgb_to_f32", |b| {
        let a = b.values::<u8, _>("a", (b.n(1080), 1920, 3));
        let plain = || a.axis_iter(Axis(2)).map(|plane| plane.mapv(f32::from)).collect::<Vec<_>>();
        b.reads(|| a.unbind_cast(2), || a.par_unbind_cast(2), plain);
    }),
    ("index_select.embedding", |b| index_select((50_000, 256), 0, b.n(16_384), b)),
    ("index_select.last_axis", |b| index_select((b.n(2000), 2000), 1, 1000, b)),
    ("index_get.points", |b| {
        let (a, n) = (b.values::<f32, _>("a", (1000, 1000)), b.n(4_000_000));
        let (i, j) = (b.index("i", 1000, n), b.index("j", 1000, n));
        b.touches(&a, hit(1_000_000 / 16, n));
        let plain = || Zip::from(&i).and(&j).map_collect(|&i, &j| a[[i as usize, j as usize]]);
        b.reads(|| a.index_get(ix![&i, &j]), || a.par_index_get(ix![&i, &j]), plain);
    }),
    ("index_get.mask_rows", |b| {
        let (a, m) = (b.values::<f32, _>("a", (b.n(4_000_000), 3)), b.mask(0.5, b.n(4_000_000)));
        let plain = || a.select(Axis(0), &(0..m.len()).filter(|&row| m[row]).collect::<Vec<_>>());
        b.reads(|| a.index_get(ix![&m]), || a.par_index_get(ix![&m]), plain);
    }),
    ("gather.last_axis", |b| {
        let (a, i) = (b.values::<f32, _>("a", (b.n(2000), 2000)), b.index("i", 2000, (b.n(2000), 2000)));
        b.reads(|| a.gather(1, &i), || a.par_gather(1, &i), || Zip::indexed(&i).map_collect(|(row, _), &i| a[[row, i as usize]]));
    }),
    ("scatter_add.first_axis", |b| {
        let (i, v) = (b.index("i", 1000, (b.n(16_000), 256)), b.values::<f32, _>("v", (b.n(16_000), 256)));
        let a = (b.values("a", (1000, 256)), hit(1000, 16 * i.nrows()));
        b.writes(a, |a| a.scatter_add(0, &i, &v), |a| a.par_scatter_add(0, &i, &v), |a| {
            azip!((index (_, column), &i in &i, v in &v) a[[i as usize, column]] += v);
        });
    }),
    ("index_reduce.max_rows", |b| {
        let (i, v) = (b.index("i", 50_000, b.n(400_000)), b.values::<f32, _>("v", (b.n(400_000), 32)));
        let a = (b.values("a", (50_000, 32)), hit(50_000, i.len()));
        b.writes(a, |a| a.index_reduce(0, &i, &v, Max), |a| a.par_index_reduce(0, &i, &v, Max), |a| {
            azip!((&i in &i, v in v.rows()) a.row_mut(i as usize).zip_mut_with(&v, |a, &v| *a = a.max(v)));
        });
    }),
    ("argwhere.sparse", |b| {
        let m = b.mask(0.1, (b.n(4000), 4000));
        let plain = || Array2::from(m.indexed_iter().filter(|&(_, &set)| set).map(|((row, column), _)| [row, column]).collect::<Vec<_>>());
        b.reads(|| m.argwhere(), || m.par_argwhere(), plain);
    }),
    ("if_else.f32", |b| {
        let n = b.n(4_000_000);
        let (m, x, y) = (b.mask(0.5, n), b.values::<f32, _>("a", n), b.values::<f32, _>("b", n));
        let plain = || Zip::from(&m).and(&x).and(&y).map_collect(|&m, &x, &y| if m { x } else { y });
        b.reads(|| m.if_else(&x, &y), || m.par_if_else(&x, &y), plain);
    }),
    ("stack.images", |b| {
        let p = b.parts((b.n(64), 3, 224, 224));
        b.reads(|| p.stack(0), || p.par_stack(0), || stack(Axis(0), &views(&p)).unwrap());
    }),
    ("repeat_interleave.counts", |b| {
        let (a, i) = (b.values::<i32, _>("a", b.n(1_000_000)), b.index("i", 8, b.n(1_000_000)));
        let plain = || Array1::from_iter(a.iter().zip(&i).flat_map(|(&x, &count)| std::iter::repeat_n(x, count as usize)));
        b.reads(|| a.repeat_interleave(0, &i), || a.par_repeat_interleave(0, &i), plain);
    }),
    ("pad.reflect", |b| {
        let (a, widths) = (b.values::<f32, _>("a", (b.n(32), 3, 224, 224)), [(0, 0), (0, 0), (4, 4), (4, 4)]);
        b.reads(|| a.pad(&widths, Pad::Reflect), || a.par_pad(&widths, Pad::Reflect), || {
            let mut out = Array4::zeros((a.dim().0, 3, 232, 232));
            let sides = [(0..4, 1..5, -1), (4..228, 0..224, 1), (228..232, 219..223, -1)];
            for (rows, from_rows, row_step) in sides.clone() {
                for (cols, from_cols, col_step) in sides.clone() {
                    let from = a.slice(s![.., .., from_rows.clone();row_step, from_cols;col_step]);
                    out.slice_mut(s![.., .., rows.clone(), cols]).assign(&from);
                }
            }
            out
        });
    }),
];
