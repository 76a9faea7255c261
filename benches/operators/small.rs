//! Calls on 8 by 8 arrays, where the time is all in checking and planning.

use std::hint::black_box;

use ndarray::{Array2, ArrayD, Axis, concatenate};
use ndarray_ops::prelude::*;

use crate::timing::{BUDGET, medians};

pub fn report() {
    fn compare<T>(name: &str, ours: impl Fn() -> T, theirs: impl Fn() -> T) {
        let [ours, theirs] = medians(BUDGET, [&|| drop(black_box(ours())), &|| drop(black_box(theirs()))]);
        println!("{name:28}{:6.0} ns, ndarray {:6.0} ns, {:.2} times as fast", ours * 1e9, theirs * 1e9, theirs / ours);
    }

    let a = Array2::from_shape_fn((8, 8), |(row, column)| (8 * row + column) as f32);
    for axis in [0, 1] {
        for index in [&[6, 1, 4, 3][..], &[7, 2, 2, 0, 5, 1, 6, 3]] {
            compare(
                &format!("index_select {} on axis {axis}", index.len()),
                || black_box(&a).index_select(axis, black_box(index)).unwrap(),
                || black_box(&a).select(Axis(axis), black_box(index)),
            );
        }
        compare(
            &format!("cat 2 on axis {axis}"),
            || black_box(&[a.view(), a.view()]).cat(axis).unwrap(),
            || concatenate(Axis(axis), black_box(&[a.view(), a.view()])).unwrap(),
        );
    }

    // What a kernel would pay for each piece, if it cut ndarray's views at a rank that is known only at run time.
    let volume = ArrayD::<f32>::ones(vec![8, 8, 8]);
    let index = [7, 2, 2, 0, 5, 1, 6, 3];
    let by_views = || {
        let mut picked = ArrayD::<f32>::uninit(volume.shape());
        for (slice, &at) in picked.axis_iter_mut(Axis(1)).zip(black_box(&index)) {
            black_box(&volume).index_axis(Axis(1), at).assign_to(slice);
        }
        picked
    };
    let (ours, theirs) =
        (|| drop(black_box(&volume).index_select(1, black_box(&index))), || drop(black_box(by_views())));
    compare("index_select by IxDyn views", ours, theirs);
}
