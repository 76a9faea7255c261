//! The twin of `python/moe.py`.

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

const K: usize = 2;
const CAPACITY: usize = 288;

/// It goes expert by expert, which keeps each piece in the cache.
fn moe(x: &Array2<f32>, logits: &Array2<f32>, scale: &Array2<f32>) -> Result<(Array2<f32>, Array1<usize>)> {
    laps! {
        let (top, chosen) = logits.topk(1, K, Sort::Descending)?;
        let exp = (&top - &top.slice(s![.., ..1])).exp();
        let gates = (&exp / &exp.sum_axis(Axis(1)).insert_axis(Axis(1))).into_flat();
        let groups = Groups::new(chosen.flatten(), logits.ncols())?;
        let (order, counts) = (groups.order()?, groups.counts()?);
        let mut combined = Array2::zeros(x.dim());
    }
    for (route, scale) in order.split_sizes(0, &counts)?.iter().zip(scale.rows()) {
        let route = route.slice(s![..route.len().min(CAPACITY)]);
        laps! {
            let token = &route / K;
            let mut piece = x.index_select(0, &token)?;
            piece *= &scale;
            piece *= &gates.take(0, route)?.insert_axis(Axis(1));
            combined.index_add(0, &token, &piece)?;
        }
    }
    Ok((combined, counts))
}

/// Each expert still sees its tokens as one matrix, as it must for a matmul.
fn plain(x: &Array2<f32>, logits: &Array2<f32>, scale: &Array2<f32>) -> (Array2<f32>, Array1<usize>) {
    let mut routes = vec![Vec::new(); logits.ncols()];
    for (token, row) in logits.rows().into_iter().enumerate() {
        let mut top = [(f32::NEG_INFINITY, 0); K];
        for (expert, &logit) in row.iter().enumerate() {
            if logit > top[0].0 {
                top = [(logit, expert), top[0]];
            } else if logit > top[1].0 {
                top[1] = (logit, expert);
            }
        }
        let exp = (top[1].0 - top[0].0).exp();
        routes[top[0].1].push((token, 1.0 / (1.0 + exp)));
        routes[top[1].1].push((token, exp / (1.0 + exp)));
    }
    let mut combined = Array2::zeros(x.dim());
    for (route, scale) in routes.iter().zip(scale.rows()) {
        let route = &route[..route.len().min(CAPACITY)];
        let mut piece = Vec::with_capacity(route.len() * x.ncols());
        route.iter().for_each(|&(token, _)| piece.extend_from_slice(x.row(token).as_slice().unwrap()));
        let output = &Array2::from_shape_vec((route.len(), x.ncols()), piece).unwrap() * &scale;
        for (&(token, gate), row) in route.iter().zip(output.rows()) {
            combined.row_mut(token).scaled_add(gate, &row);
        }
    }
    (combined, routes.iter().map(Vec::len).collect())
}

fn main() -> Result<()> {
    let case = Case("moe");
    let (x, logits, scale) = (case.load("x"), case.load("logits"), case.load("scale"));
    let all = [moe(&x, &logits, &scale)?, plain(&x, &logits, &scale)];
    for (who, got) in ["crate", "plain"].into_iter().zip(all) {
        case.check(who, "y", &got.0);
        case.check(who, "counts", &got.1);
    }
    case.time("crate", || moe(&x, &logits, &scale));
    case.profile(|| moe(&x, &logits, &scale));
    case.time("plain", || plain(&x, &logits, &scale));
    Ok(())
}
