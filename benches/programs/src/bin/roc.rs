//! The twin of `python/roc.py`.

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

type Curve = (Array1<f64>, Array1<f64>, Array1<f32>, f64);

fn roc(score: &Array1<f32>, label: &Array1<bool>) -> Result<Curve> {
    laps! {
        let order = score.argsort(0, Sort::Descending)?;
        let runs = score.take(0, &order)?.unique_consecutive()?;
        let hits = cat![0, false, label.take(0, &order)?]?.cumsum_cast::<u32>(0)?;
        let tps = hits.take(0, &runs.offsets)?.cast::<f64>()?;
        let fps = runs.offsets.cast::<f64>()? - &tps;
        let (positives, negatives) = (tps[tps.len() - 1], fps[fps.len() - 1]);
        let (tpr, fpr) = (tps / positives, fps / negatives);
        let thresholds = cat![0, f32::INFINITY, runs.values]?;
        let auc = (fpr.diff(1, Axis(0)) * (&tpr.slice(s![1..]) + &tpr.slice(s![..-1])) / 2.0).sum();
    }
    Ok((tpr, fpr, thresholds, auc))
}

fn plain(score: &Array1<f32>, label: &Array1<bool>) -> Curve {
    let mut pairs = Vec::from_iter(score.iter().copied().zip(label.iter().copied()));
    pairs.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let (mut tpr, mut fpr, mut thresholds) = (vec![0.0], vec![0.0], vec![f32::INFINITY]);
    let (mut tp, mut fp, mut area) = (0.0, 0.0, 0.0);
    for tie in pairs.chunk_by(|a, b| a.0 == b.0) {
        let hits = tie.iter().filter(|pair| pair.1).count() as f64;
        area += (tie.len() as f64 - hits) * (tp + hits / 2.0);
        (tp, fp) = (tp + hits, fp + tie.len() as f64 - hits);
        tpr.push(tp);
        fpr.push(fp);
        thresholds.push(tie[0].0);
    }
    (Array1::from(tpr) / tp, Array1::from(fpr) / fp, thresholds.into(), area / tp / fp)
}

fn main() -> Result<()> {
    let case = Case("roc");
    let (score, label) = (case.load("score"), case.load("label"));
    let all = [roc(&score, &label)?, plain(&score, &label)];
    for (who, got) in ["crate", "plain"].into_iter().zip(all) {
        case.check(who, "tpr", &got.0);
        case.check(who, "fpr", &got.1);
        case.check(who, "thresholds", &got.2);
        case.check(who, "auc", &[got.3]);
    }
    case.time("crate", || roc(&score, &label));
    case.profile(|| roc(&score, &label));
    case.time("plain", || plain(&score, &label));
    Ok(())
}
