//! Each refusal names its cause.

use ndarray::prelude::*;
use ndarray_ops::{Error, Result, prelude::*, ranges};

#[track_caller]
fn says<T>(outcome: Result<T>, message: &str) {
    assert_eq!(outcome.err().map(|error| error.to_string()).as_deref(), Some(message));
}

#[track_caller]
fn overflows_at<T>(outcome: Result<T>, expected: &[usize]) {
    let error = outcome.err();
    assert!(matches!(&error, Some(Error::Overflow { position, .. }) if position == expected), "{error:?}");
}

fn matrix() -> Array2<i32> {
    Array2::zeros((2, 3))
}

#[test]
fn advanced_indices() {
    let mut a = matrix();
    says(a.index_get(ix![.., &[0, 7, 9]]), "index 7 is out of range for axis 1 of length 3");
    says(a.index_get(ix![-3]), "index -3 is out of range for axis 0 of length 2");
    says(a.index_get(ix![..0, &[3]]), "index 3 is out of range for axis 1 of length 3");
    says(a.index_get(ix![&[0; 0], &[3]]), "index 3 is out of range for axis 1 of length 3");
    says(a.index_get(ix![0, 0, 0]), "the index covers 3 axes, but the array has 2");
    says(a.index_get(ix![..., 0, ...]), "an index can have only one `...`");
    says(a.index_get(ix![..3]), "range 0..3;1 is out of bounds on axis 0 of length 2");
    says(a.index_get(ix![..;0]), "range 0..;0 has a step of 0 on axis 0 of length 2");
    says(
        a.index_get(ix![.., 2..0;-1]),
        "range 2..0;-1 is backwards (write the low end first, as in `s![]`) on axis 1 of length 3",
    );
    says(a.index_get(ix![&[true; 3]]), "mask of shape [3] must have the shape [2]");
    says(a.index_get(ix![&[0, 1], &[0, 1, 2]]), "index array of shape [3] must broadcast with [2]");
    says(a.index_get(ix![&[0, 1], &[true; 3]]), "the true positions of a mask of shape [3] must broadcast with [2]");
    says(a.index_put(ix![&[0]], &[1, 2]), "values of shape [2] must broadcast to [1, 3]");
    says(a.index_put(ix![0], matrix()), "values of shape [2, 3] must broadcast to [3]");
    says(
        a.index_put_into(ix![], 1, &mut matrix().reversed_axes()),
        "output of shape [3, 2] must have the shape [2, 3]",
    );
    says(a.index_get_into(ix![0], &mut matrix()), "output of shape [2, 3] must have the shape [3]");
}

#[test]
fn ranges_mean_what_they_do_in_ndarray() -> Result<()> {
    let a = Array1::from_iter(0..6);
    assert_eq!(a.index_get(ix![1..-1;-2])?, a.slice(s![1..-1;-2]).into_dyn());
    assert_eq!(a.index_get(ix![2..=-1])?, a.slice(s![2..=-1]).into_dyn());
    assert_eq!(a.index_get(ix![..=3_u8;3,])?, a.slice(s![..=3;3]).into_dyn());
    assert_eq!(a.index_get(ix![4..1])?.len(), 0);
    assert_eq!(a.index_get(ix![3..3;-1])?.len(), 0);
    Ok(())
}

#[test]
fn indices_along_an_axis() {
    let mut a = matrix();
    says(a.index_select(-3, &[0]), "axis -3 is out of range for rank 2");
    says(
        a.index_select(0, matrix()),
        "index of shape [2, 3] must be 1-D; `take` and `ix![]` accept an index of any rank",
    );
    says(
        a.index_fill(0, &[-1], 0),
        "index -1 is out of range for axis 0 of length 2 \
         (negative indices count from the end only in `ix![]`, `take` and `*_along_axis`)",
    );
    says(
        a.index_add(0, &[0], &[1, 2, 3]),
        "values of shape [3] must be a scalar or have rank 2, like [1, 3]; `index_put` accepts values of lower rank",
    );
    says(a.index_add(0, &[0], matrix()), "values of shape [2, 3] must broadcast to [1, 3]");
    says(
        a.gather(0, &[0]),
        "index of shape [1] has rank 1, but the array has rank 2; `index_select` and `index_add` accept a list of slices",
    );
    says(a.gather(1, matrix().t()), "index of shape [3, 2] is longer on axis 0 than the array, of shape [2, 3]");
    says(
        a.take_along_axis(1, &[0]),
        "index of shape [1] has rank 1, but the array has rank 2; `index_select` and `index_add` accept a list of slices",
    );
    says(
        a.take_along_axis(1, matrix().t()),
        "index of shape [3, 2] does not broadcast on axis 0 with the array, of shape [2, 3]",
    );
}

#[test]
fn masks() {
    let mut a = matrix();
    says(
        a.masked_select(&[true; 2]),
        "mask of shape [2] must broadcast with [2, 3], from the last axis; `compress` accepts a mask of rows",
    );
    says(a.masked_select_into(true, &mut Array1::zeros(5)), "output of shape [5] must have room for [6]");
    says(a.masked_select_into(true, &mut matrix()), "output of shape [2, 3] must be 1-D");
    says(a.compress(1, &[true]), "mask of shape [1] must have the shape [3]");
    says(a.masked_fill(&[true; 2], 0), "mask of shape [2] must broadcast to [2, 3]");
    says(a.masked_scatter(true, &[1]), "the length of the source (one element for each true) must be 6, not 1");
    says(array![true, false].if_else(0, &a), "values if false of shape [2, 3] must broadcast with [2]");
}

#[test]
fn joins_and_splits() {
    let a = matrix();
    says(Vec::<Array1<u8>>::new().cat(0), "there are no parts to join");
    says(
        [a.view(), a.view(), a.t()].cat(0),
        "part 2 of shape [3, 2] differs on axis 1 from the first, of shape [2, 3]",
    );
    says([a.view(), a.view(), a.t()].stack(0), "part 2 of shape [3, 2] must have the shape [2, 3]");
    let ranks = [a.view().into_dyn(), a.row(0).into_dyn()];
    says(ranks.cat(0), "part 1 of shape [3] has rank 1, but the first has rank 2");
    says(ranks.stack_padded(PadAt::End, 0), "part 1 of shape [3] must have the rank of [2, 3]");
    says(arr0(1).unbind(0), "axis 0 is out of range for rank 0");
    says(a.unbind_into(0, &mut [Array1::zeros(3)]), "the number of outputs (the length of the axis) must be 2, not 1");
    says(a.unbind_into(0, &mut [Array1::zeros(3), Array1::zeros(2)]), "output 1 of shape [2] must have the shape [3]");
    says(a.split_sizes(1, &[1, 1]), "the sum of the sizes (the length of the axis) must be 3, not 2");
    says(a.split_even(1, 0), "count 0 must be at least 1");
}

#[test]
fn rearrangements() {
    let a = matrix();
    says(a.repeat_interleave(0, &[1, 2, 3]), "counts of shape [3] must broadcast to [2]");
    says(a.repeat_interleave(0, -2), "count -2 must be at least 0");
    says(a.tile(&[2]), "the number of repeats (one for each axis) must be 2, not 1");
    says(a.tile(&[1 << 30, 1 << 30]), "shape [2147483648, 3221225472] is too large to allocate or to visit");
    says(a.pad(&[], Pad::Edge), "the number of widths (one pair for each axis) must be 2, not 0");
    says(
        a.slice(s![.., ..0]).pad(&[(0, 0), (0, 1)], Pad::Wrap),
        "axis 1 is empty, so it has no element to pick or to repeat",
    );
}

#[test]
fn takes() {
    let mut a = matrix();
    says(a.take(1, [[0], [-4]].concat()), "index -4 is out of range for axis 1 of length 3");
    says(
        a.slice(s![..0, ..]).take_padded(0, [1], Pad::Edge),
        "axis 0 is empty, so it has no element to pick or to repeat",
    );
    says(a.index_get_as::<Ix1>(ix![&[0]]), "the rank of the result must be 1, not 2");
    says(
        a.put_along_axis(1, matrix().t(), 0),
        "index of shape [3, 2] does not broadcast on axis 0 with the array, of shape [2, 3]",
    );
    says(a.roll_axes(&[1]), "the number of shifts (one for each axis) must be 2, not 1");
}

#[test]
fn ordering() {
    let a = matrix();
    says(a.argsort(2, Sort::Ascending), "axis 2 is out of range for rank 2");
    says(a.topk(1, 4, Sort::Descending), "4 elements are wanted of axis 1, which has 3");
    says(a.slice(s![.., ..0]).argmax_axis(1), "axis 1 is empty, so it has no element to pick or to repeat");
    says(a.searchsorted(0, Side::Left), "the sorted array of shape [2, 3] must be 1-D");
    says(array![3, -2, -7].bincount(0), "label -2 is negative, so it has no count");
    says(
        array![3, u64::MAX].bincount(0),
        "label 18446744073709551615 is too large to have a count for every label below it; try `unique_all`",
    );
}

#[test]
fn groups() -> Result<()> {
    says(Groups::new([0, 5, -1, 7], 3), "index 5 is out of range for axis 0 of length 3");
    says(Groups::new([0, -4], 3), "index -4 is out of range for axis 0 of length 3");
    says(Groups::skipping(matrix(), 3), "labels of shape [2, 3] must be 1-D");
    says(Groups::from_offsets([0; 0]), "offsets of shape [0] must have at least the first, which is 0");
    says(Groups::from_offsets([1, 2]), "the first offset must be 0, not 1");
    says(Groups::from_offsets([0, 4, 3, 2]), "offset 3 at position 2 is below the one before it, 4");
    says(Groups::from_offsets([0, -1]), "offset -1 at position 1 is below the one before it, 0");

    let groups = Groups::new([0, 1, 1], 2)?;
    says(groups.reading([0, 1], 5), "the length of the source (one index for each label) must be 3, not 2");
    says(groups.reading([0, 5, 6], 5), "index 5 is out of range for axis 0 of length 5");
    let mut a = matrix();
    says(
        a.group_reduce(1, &groups, 1, reduce::Sum),
        "the length of the axis (one slot for each group) must be 2, not 3",
    );
    says(a.group_reduce(0, &groups, matrix(), reduce::Sum), "values of shape [2, 3] must broadcast to [3, 3]");
    Ok(())
}

#[test]
fn segments() -> Result<()> {
    let (a, gaps) = (matrix().mapv(f64::from), Groups::from_offsets([0, 2, 2, 3, 3])?);
    let empty = "group 1 is empty, so it has no minimum, maximum or mean; `group_reduce` leaves such slots alone";
    says(a.segment_reduce(1, &gaps, reduce::Min), empty);
    says(a.segment_reduce(1, &gaps, reduce::Mean), empty);
    says(a.slice(s![..0, ..]).segment_reduce(1, &gaps, reduce::Max), empty);
    says(
        a.segment_reduce(0, &gaps, reduce::Sum),
        "the length of the axis (the slices that the groups take) must be 3, not 2",
    );
    says(Groups::by_key(&a), "keys of shape [2, 3] must be 1-D");

    // The position is the result's first in row-major order. A total that comes back into range counts too.
    let groups = Groups::new([1, 0, 1, 1, 0], 2)?;
    let terms = array![[100_i8, 1, 100, -100, 1], [1, 100, 1, 1, 100]];
    overflows_at(terms.segment_reduce(1, &groups, reduce::Sum), &[0, 1]);
    overflows_at(terms.segment_reduce(1, &groups, reduce::Prod), &[0, 1]);
    overflows_at(terms.t().segment_reduce(0, &groups, reduce::Sum), &[0, 1]);
    overflows_at(terms.slice(s![1.., ..]).segment_reduce(1, &groups, reduce::Sum), &[0, 0]);
    overflows_at(terms.row(0).segment_reduce(0, &groups.reading([1, 0, 1, 1, 2], 5)?, reduce::Sum), &[0]);
    Ok(())
}

#[test]
fn a_running_sum_that_overflows_in_place_is_undone() {
    let terms = array![[1_u8, 2, 3], [200, 100, 1], [100, 255, 0]];
    for (axis, position) in [(0, [2, 0]), (1, [1, 1])] {
        for mut a in [terms.clone(), terms.t().as_standard_layout().into_owned().reversed_axes()] {
            overflows_at(a.cumsum_inplace(axis), &position);
            assert_eq!(a, terms);
        }
    }
    let mut a = array![i64::MIN, -1, 5];
    says(
        a.cumsum_inplace(0),
        "the total at [1] does not fit its type; widen it with `cumsum_cast` or `cast`, or use `Wrapping`",
    );
    assert_eq!(a, array![i64::MIN, -1, 5]);
}

#[test]
fn edits() {
    let a = matrix();
    says(a.delete(1, [0, -4, 3]), "index -4 is out of range for axis 1 of length 3");
    says(a.delete(1, 3), "index 3 is out of range for axis 1 of length 3");
    says(a.insert(1, [3, 4], 0), "index 4 is out of range for axis 1 of length 3");
    says(a.insert(1, [-3, -4], 0), "index -4 is out of range for axis 1 of length 3");
    says(a.insert(0, 1, 0), "positions of shape [] must be 1-D");
    says(a.insert(0, [1], &a), "values of shape [2, 3] must broadcast to [1, 3]");
    assert!(matches!(a.insert(0, [1], [1, 2, 3]), Err(Error::ShapeMismatch { argument: "values", .. })));
}

#[test]
fn mixed_parts_named_slices_and_windows() {
    let a = matrix();
    says(cat![2, a, a], "axis 2 is out of range for rank 2");
    says(cat![0, a, a.t()], "part 1 of shape [3, 2] differs on axis 1 from the first, of shape [2, 3]");
    says(cat![0, [1, 2], a], "part 0 of shape [2] must have the rank of the others, or the shape of their slices, [3]");
    says(cat![1, a, 7], "part 1 of shape [] must have the rank of the others, or the shape of their slices, [2]");
    says(a.unbind_array::<2>(1), "the length of the axis (one for each name that it is bound to) must be 2, not 3");
    says(a.sliding_windows([2], 1), "window of shape [1] must have the shape [2]");
    says(a.sliding_windows(1, [1, 1, 1]), "step of shape [3] must have the shape [2]");
    says(a.sliding_windows([1, -1], 1), "count -1 must be at least 0");
    says(a.sliding_windows(1, [1, 0]), "count 0 must be at least 1");
    says(a.sliding_windows([2, 4], 1), "4 elements are wanted of axis 1, which has 3");
}

#[test]
fn ranks_and_lanes() {
    let mut a = matrix();
    says(a.sorted_at(1, [2, 3]), "index 3 is out of range for axis 1 of length 3");
    says(a.sorted_at(0, -3), "index -3 is out of range for axis 0 of length 2");
    says(a.slice(s![.., ..0]).max_axis(1), "axis 1 is empty, so it has no element to pick or to repeat");
    says(a.slice(s![..0, ..]).min_axis(-2), "axis 0 is empty, so it has no element to pick or to repeat");
    says(a.sort_inplace(2, Sort::Ascending), "axis 2 is out of range for rank 2");
    says(a.argsort_by(-3, Ord::cmp), "axis -3 is out of range for rank 2");
    says(arr0(true).count_axis(0), "axis 0 is out of range for rank 0");
}

#[test]
fn positions() {
    says(ranges(matrix(), 1), "starts of shape [2, 3] must be 1-D");
    says(ranges([0, 1], [1, 2, 3]), "counts of shape [3] must broadcast with [2]");
    says(ranges([0, -1], 1), "count -1 must be at least 0");
    says(ranges(0, [2, -2]), "count -2 must be at least 0");
    says(array![[1, 2], [1, 3], [2, 0]].ravel_index([2, 3]), "index 3 is out of range for axis 1 of length 3");
    says(
        matrix().ravel_index([2, 3]),
        "the length of the last axis (one coordinate for each axis of the shape) must be 2, not 3",
    );
    says(arr0(0).ravel_index([2]), "axis -1 is out of range for rank 0");
    says(array![5, 6].unravel_index([2, 3]), "index 6 is out of range for axis 0 of length 6");
    says(array![0].unravel_index([2, -3]), "count -3 must be at least 0");
    says(array![0].unravel_index(6), "shape of shape [] must be 1-D");
    assert!(matches!(array![-1].unravel_index([2, 3]), Err(Error::IndexOutOfRange { index: -1, .. })));
    assert!(matches!(array![0, -1].ravel_index([2, 3]), Err(Error::IndexOutOfRange { index: -1, axis: 1, .. })));
}

#[test]
fn errors_of_ndarray_convert() {
    let theirs = matrix().into_shape_with_order(5).unwrap_err();
    assert_eq!(Error::from(theirs.clone()).to_string(), theirs.to_string());
}

#[test]
fn calls_on_the_valid_side_of_each_check_succeed() -> Result<()> {
    let (mut a, mut exact) = (array![[1, 2, 3], [4, 5, 6]], Array1::zeros(6));
    assert_eq!(a.masked_select_into(true, &mut exact)?, 6);
    assert_eq!(a.slice(s![.., ..0]).pad(&[(0, 0), (0, 1)], Pad::Constant(7))?, array![[7], [7]]);
    assert_eq!(a.slice(s![..0, ..]).masked_select(&[true; 3])?.len(), 0);
    a.index_put(ix![.., &[true, false, true]], &[8, 9])?;
    assert_eq!(a, array![[8, 2, 9], [8, 5, 9]]);
    assert_eq!(a.index_get(ix![NewAxis, &[0; 4], NewAxis, 0])?.shape(), [4, 1, 1]);
    Ok(())
}

#[test]
fn each_check_stands_on_its_own() {
    let (a, mut out) = (array![5], Array1::zeros(5001));
    says(matrix().index_get(ix![&matrix().mapv(|_| true), 0]), "the index covers 3 axes, but the array has 2");
    assert!(matches!(a.repeat_interleave(0, u64::MAX), Err(Error::TooLarge { .. })));
    assert!(a.index_select_into(0, Array1::from_iter((0..5001).map(|k| k / 5000)), &mut out).is_err());
    assert_eq!(out.sum(), 0);
}
