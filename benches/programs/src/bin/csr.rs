//! The twin of `python/csr.py`.

use ndarray::{Zip, prelude::*};
use ndarray_ops::{Result, prelude::*};
use programs::{Case, laps};

const N: usize = 200_000;
type Csr = (Array1<usize>, Array1<i32>, Array1<f64>);

fn csr(row: &Array1<i32>, col: &Array1<i32>, value: &Array1<f64>) -> Result<Csr> {
    laps! {
        let key = Zip::from(row).and(col).map_collect(|&row, &col| row as usize * N + col as usize);
        let found = key.unique_all()?;
        let mut data = Array1::zeros(found.values.len());
        data.index_add(0, &found.inverse, value)?;
        let (rows, indices) = (found.values.mapv(|key| key / N), found.values.mapv(|key| (key % N) as i32));
        let indptr = cat![0, 0, rows.bincount(N)?.cumsum(0)?]?;
    }
    Ok((indptr, indices, data))
}

fn plain(row: &Array1<i32>, col: &Array1<i32>, value: &Array1<f64>) -> Csr {
    let mut next = vec![0; N + 1];
    row.iter().for_each(|&row| next[row as usize + 1] += 1);
    (0..N).for_each(|row| next[row + 1] += next[row]);
    let mut entries = vec![(0, 0.0); row.len()];
    for ((&row, &col), &value) in row.iter().zip(col).zip(value) {
        entries[next[row as usize]] = (col, value);
        next[row as usize] += 1;
    }
    let (mut indptr, mut indices, mut data, mut start) = (vec![0], Vec::new(), Vec::new(), 0);
    for &end in &next[..N] {
        entries[start..end].sort_by_key(|entry| entry.0);
        for run in entries[start..end].chunk_by(|a, b| a.0 == b.0) {
            indices.push(run[0].0);
            data.push(run.iter().map(|entry| entry.1).sum());
        }
        indptr.push(data.len());
        start = end;
    }
    (indptr.into(), indices.into(), data.into())
}

fn main() -> Result<()> {
    let case = Case("csr");
    let (row, col, value) = (case.load("row"), case.load("col"), case.load("value"));
    let all = [csr(&row, &col, &value)?, plain(&row, &col, &value)];
    for (who, got) in ["crate", "plain"].into_iter().zip(all) {
        case.check(who, "indptr", &got.0);
        case.check(who, "indices", &got.1);
        case.check(who, "data", &got.2);
    }
    case.time("crate", || csr(&row, &col, &value));
    case.profile(|| csr(&row, &col, &value));
    case.time("plain", || plain(&row, &col, &value));
    Ok(())
}
