//! `group_reduce` against `index_reduce` on the same work.

use std::cell::RefCell;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Sum;

use crate::timing::{BUDGET, medians};

const ELEMENTS: usize = 4_000_000;

/// Spreads label `k` of `len` over so many groups.
type Pattern = fn(k: usize, len: usize, groups: usize) -> usize;

fn scattered(k: usize) -> usize {
    ((k as u64).wrapping_mul(k as u64 ^ 0x9e37_79b9_7f4a_7c15).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize
}

const PATTERNS: [(&str, Pattern); 3] = [
    ("random", |k, _, groups| scattered(k) % groups),
    ("sorted", |k, len, groups| k * groups / len),
    ("half in one", |k, _, groups| scattered(k) % (2 * groups) / 2 * (scattered(k) % 2)),
];

pub fn report() {
    println!("The time of group_reduce over that of index_reduce, for f32 sums: on one thread / on all");
    let mut worst = [0.0_f64; 2];
    for (name, pattern) in PATTERNS {
        for group_size in [2, 10, 1000] {
            print!("{name:12} groups of {group_size:4}");
            for width in [1, 3, 16, 64, 256] {
                let len = ELEMENTS / width;
                let count = len / group_size;
                let [one, all] = compare(&Array1::from_shape_fn(len, |k| pattern(k, len, count)), count, width);
                worst = [worst[0].max(one), worst[1].max(all)];
                print!("   rows of {width}: {one:.2} / {all:.2}");
            }
            println!();
        }
    }
    println!("worst: {:.2} / {:.2}", worst[0], worst[1]);
}

fn compare(labels: &Array1<usize>, count: usize, width: usize) -> [f64; 2] {
    let groups = Groups::new(labels, count).unwrap();
    let values = Array2::<f32>::ones((labels.len(), width));
    let sums = RefCell::new(Array2::ones((count, width)));
    // The twins take turns apart from the others, or whichever came first would find the data in another core's cache.
    let [grouped, indexed] = medians(
        BUDGET / 4.0,
        [&|| sums.borrow_mut().group_reduce(0, &groups, &values, Sum).unwrap(), &|| {
            sums.borrow_mut().index_reduce(0, labels, &values, Sum).unwrap()
        }],
    );
    let [par_grouped, par_indexed] = medians(
        BUDGET / 4.0,
        [&|| sums.borrow_mut().par_group_reduce(0, &groups, &values, Sum).unwrap(), &|| {
            sums.borrow_mut().par_index_reduce(0, labels, &values, Sum).unwrap()
        }],
    );
    [grouped / indexed, par_grouped / par_indexed]
}
