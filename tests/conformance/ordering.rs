//! Lanes that are longer than the drawn ones, so that every way of sorting is reached, against the standard sort.

use std::cmp::Ordering;
use std::fmt::Debug;

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::{Primitive, Result, prelude::*};

use crate::harness::draw::Draw;

const LEN: usize = 70_000;

fn order<A: PartialOrd>(a: &A, b: &A) -> Ordering {
    let is_nan = |x: &A| x.partial_cmp(x).is_none();
    a.partial_cmp(b).unwrap_or(is_nan(a).cmp(&is_nan(b)))
}

/// Spread with some NaNs and zeros, close together but for one, a few values, and an organ pipe.
fn lanes() -> [Array1<f64>; 4] {
    let mut draw = Draw::new(&[]);
    let mut lane = |value: &dyn Fn(usize, u64) -> f64| Array1::from_shape_fn(LEN, |k| value(k, draw.random()));
    let awkward = [f64::NAN, -0.0, -f64::NAN, 0.0];
    [
        lane(&|k, random| awkward.get(k % 1000).copied().unwrap_or((random as i64 >> (random % 64)) as f64 / 3.0)),
        lane(&|k, random| if k == 5 { -1e300 } else { 1.0 + (random % 100_000) as f64 * f64::EPSILON }),
        lane(&|_, random| (random % 200) as f64),
        lane(&|k, _| k.min(LEN - k) as f64),
    ]
}

fn check<A: Primitive + PartialOrd + Debug>() -> Result<()> {
    crate::harness::share_all_work();
    let bits = |values: Array1<A>| values.cast::<f64>().map(|wide| wide.mapv(f64::to_bits));
    for lane in lanes() {
        let lane = lane.cast::<A>()?;
        for sort in [Sort::Ascending, Sort::Descending] {
            let mut expected = Vec::from_iter(0..LEN);
            expected.sort_by(|&a, &b| match sort {
                Sort::Ascending => order(&lane[a], &lane[b]),
                Sort::Descending => order(&lane[b], &lane[a]),
            });
            let in_order = bits(lane.select(Axis(0), &expected))?;
            assert!(lane.argsort(0, sort)?.to_vec() == expected && lane.par_argsort(0, sort)?.to_vec() == expected);
            assert!(bits(lane.sorted(0, sort)?)? == in_order && bits(lane.par_sorted(0, sort)?)? == in_order);
            for k in [3, 500] {
                assert_eq!(lane.topk(0, k, sort)?.1.to_vec(), expected[..k]);
                assert_eq!(lane.par_topk(0, k, sort)?.1.to_vec(), expected[..k]);
            }
        }
        let found = lane.par_unique_all()?;
        assert!(found.values.windows(2).into_iter().all(|pair| order(&pair[0], &pair[1]).is_lt()));
        assert!(lane.iter().zip(&found.inverse).all(|(value, &kind)| order(value, &found.values[kind]).is_eq()));
        assert!(found.counts == found.inverse.bincount(0)? && bits(lane.unique()?)? == bits(found.values.clone())?);
        assert!(found.inverse.iter().enumerate().all(|(position, &kind)| found.first[kind] <= position));
        assert!(found.values.par_searchsorted(&lane, Side::Left)? == found.inverse);
    }
    Ok(())
}

#[test]
fn long_lanes_of_floats() -> Result<()> {
    check::<f16>().and(check::<f32>()).and(check::<f64>())
}

#[test]
fn long_lanes_of_integers() -> Result<()> {
    check::<u8>().and(check::<i64>())
}

#[test]
fn many_rows_of_a_few_bytes() -> Result<()> {
    let mut draw = Draw::new(&[]);
    for width in 1..=5 {
        let rows = Array2::from_shape_fn((3000, width), |_| (draw.random() % 6 * 51) as i8);
        let mut expected = Vec::from_iter(0..rows.nrows());
        expected.sort_by_key(|&row| rows.row(row).to_vec());
        assert_eq!(rows.argsort_slices(0, Sort::Ascending)?.to_vec(), expected);
        expected.sort_by_key(|&row| std::cmp::Reverse(rows.row(row).to_vec()));
        assert_eq!(rows.argsort_slices(0, Sort::Descending)?.to_vec(), expected);
    }
    Ok(())
}

#[test]
fn the_first_maximum_of_a_column_is_found_in_rows_that_a_byte_cannot_number() {
    let firsts = Array1::from_iter((0..40).map(|column| column * 127 % 400));
    let bytes =
        Array2::from_shape_fn((400, 40), |(row, column)| if row < firsts[column] { row as u8 % 9 } else { 200 });
    assert_eq!(bytes.argmax_axis(0).unwrap(), firsts);
}
