//! Beyond its result, a call takes scratch of a fixed size.

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Sum, WideSum};
use ndarray_ops::{Result, cat_cast_into, prelude::*};

use crate::heap::used_by;

#[test]
fn core_operators_do_not_allocate_in_place_up_to_rank_4() {
    #[track_caller]
    fn none(call: impl FnMut() -> Result<()>) {
        assert_eq!(used_by(call).allocations, 0);
    }

    for len in [3, 40] {
        let shape = vec![len, 5, 4, len];
        let source = ArrayD::<f32>::ones(shape.clone());
        let (mask, many) = (source.mapv(|_| true), Array1::<u8>::zeros(40_000));
        let (index, mut flat) = (Array1::from_iter(0..len), Array1::zeros(source.len()));
        for a in [source.view(), source.slice(s![..;-1, .., ..;-1, ..]).into_dyn()] {
            for mut out in [ArrayD::zeros(shape.clone()), ArrayD::zeros(IxDyn(&shape).f())] {
                none(|| out.index_add(0, &index, &a));
                none(|| out.index_add(-1, index.slice(s![..;-1]), 1.0));
                none(|| out.index_put(ix![&mask], 1.0));
                none(|| out.index_put(ix![&mask], &flat));
                none(|| out.index_put(ix![1.., ..., 0], 1.0));
                none(|| out.index_put_reduce(ix![&index, .., &[1]], 1.0, Max));
                none(|| out.index_put_reduce(ix![&many, &many, &many, &many], 1.0, Sum));
                none(|| a.index_add_into(0, &index, &a, &mut out));
                none(|| a.index_put_into(ix![&index], &a, &mut out));
                none(|| a.index_get_into(ix![..., &index], &mut out));
                none(|| a.masked_select_into(&mask, &mut flat).map(drop));
                none(|| a.masked_select_into(mask.slice(s![0, .., ..1, ..]), &mut flat).map(drop));
                let (parts, mut halves) = (a.split_even(1, 3).unwrap(), ArrayD::<f16>::default(shape.clone()));
                none(|| parts.cat_into(1, &mut out));
                none(|| cat_cast_into(&[&parts[0], &parts[1], &parts[2]], 1, &mut halves));
                let (mut slices, mut narrow) = (out.unbind_mut(3).unwrap(), halves.unbind_mut(3).unwrap());
                none(|| a.unbind_into(3, &mut slices));
                none(|| a.unbind_cast_into(3, &mut narrow));
            }
        }
    }
    let (parts, mut out) = (vec![Array2::<u8>::zeros((2, 2)); 1000], Array2::zeros((2, 2000)));
    none(|| parts.cat_into(1, &mut out));
    let planes = Array3::<u8>::zeros((3, 100, 102));
    let (channels, mut out) = (planes.slice(s![.., .., ..100]), Array3::zeros((100, 100, 3)));
    let channels = Vec::from_iter(channels.outer_iter());
    none(|| channels.stack_into(2, &mut out));
}

#[test]
fn masks_broadcasts_and_indices_are_never_expanded() {
    #[track_caller]
    fn only_the_result<A, D: Dimension>(call: impl Fn() -> Result<Array<A, D>>) {
        let bytes = call().unwrap().len() * size_of::<A>();
        let used = used_by(|| call().map(drop));
        assert!(used.peak as usize <= bytes + 4096 && used.held == 0, "{} for a result of {bytes}", used.peak);
    }

    let a = Array2::<u8>::ones((600, 500));
    let (mask, index) = (Array2::from_shape_fn((600, 500), |(row, column)| (row + column) % 3 == 0), a.clone());
    only_the_result(|| a.masked_select(&mask));
    only_the_result(|| a.t().masked_select(mask.t()));
    only_the_result(|| a.masked_select(mask.row(0)));
    only_the_result(|| a.index_get(ix![&mask]));
    only_the_result(|| a.index_get(ix![index.slice(s![.., ..1]), index.row(0)]));
    only_the_result(|| a.gather(0, index.t().slice_move(s![.., ..500])));
    only_the_result(|| a.row(0).insert_axis(Axis(0)).take_along_axis(1, &index));
    only_the_result(|| a.compress(1, mask.row(0)));
    only_the_result(|| mask.t().argwhere());
    only_the_result(|| mask.if_else(a.row(0), 0));
    only_the_result(|| a.flatten().repeat_interleave(0, index.as_slice().unwrap()));
    only_the_result(|| a.pad(&[(700, 1), (2, 3)], Pad::Symmetric));
    only_the_result(|| [a.view(), a.t()].stack_padded(PadAt::End, 0));
    only_the_result(|| [a.t(), a.t()].cat(0));
    only_the_result(|| a.t().cast::<f32>());

    let mut out = a.clone();
    assert_eq!(used_by(|| out.masked_scatter(true, a.t())).peak, 0);
    assert_eq!(used_by(|| out.scatter_reduce(0, &index, &a, Max.exclude_self())).peak, 0);
}

#[test]
fn parallel_scratch_does_not_grow_with_the_input() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let peak = |updates: usize| {
        let (mut sums, index) =
            (Array2::<f32>::zeros((100, 32)), Array1::from_iter((0..updates).map(|k| k as u8 % 100)));
        pool.install(|| used_by(|| sums.par_index_add(0, &index, 1.0)).peak)
    };
    assert!(peak(100_000).max(peak(1_000_000)) <= 2 << 20);
}

/// The peak scratch of each reduction that keeps totals, for so many updates of rows of a destination.
fn scratch_of_totals(rows: usize, width: usize, updates: usize) -> [usize; 4] {
    let index = Array1::from_iter((0..updates).map(|k| k * 7919 % rows));
    let column = index.view().insert_axis(Axis(1));
    let mut floats = Array2::<f32>::zeros((rows, width));
    let mut others = Array2::<i128>::zeros((rows, width));
    [
        used_by(|| floats.index_reduce(0, &index, 1.0, Mean.exclude_self())),
        used_by(|| floats.index_put_reduce(ix![&index, ..], 1.0, WideSum)),
        used_by(|| floats.scatter_reduce(0, column, 1.0, Mean.include_self())),
        used_by(|| others.index_reduce(0, &index, 1, Sum.exclude_self())),
    ]
    .map(|used| used.peak as usize)
}

#[test]
fn totals_follow_the_smaller_of_the_updates_and_the_destination() {
    // A total for each slot, and a count unless that is a plain sum.
    assert_eq!(scratch_of_totals(1000, 1, 100_000), [16_000, 8_000, 16_000, 40_000]);
    for (rows, width, updates) in [(1_000_000, 1, 1), (1_000_000, 3, 100), (7793, 100, 1259)] {
        let most = 16 * updates + (40 << 10);
        assert!(scratch_of_totals(rows, width, updates).iter().all(|&peak| peak <= most), "{rows} rows of {width}");
    }
    let mut means = Array1::<f32>::zeros(100_000);
    let mask = Array1::from_elem(100_000, true);
    assert!(used_by(|| means.index_put_reduce(ix![&mask], 1.0, Mean.include_self())).peak <= 16 * 100_000 + 4096);
}

#[test]
fn ordering_takes_scratch_for_a_few_lanes() {
    #[track_caller]
    fn at_most<A, D: Dimension>(bytes: usize, call: impl Fn() -> Result<Array<A, D>>) {
        let result = call().unwrap().len() * size_of::<A>();
        let scratch = used_by(|| call().map(drop)).peak as usize - result;
        assert!(scratch <= bytes + (256 << 10), "{scratch} against {bytes}");
    }

    const WORD: usize = size_of::<u64>();
    let keys =
        |shape: (usize, usize)| Array2::from_shape_fn(shape, |(row, col)| ((row + 3) * col * 7919 % 99_991) as f64);
    for (a, axis) in [(keys((2000, 100)), 1), (keys((3, 60_000)), 1), (keys((4000, 60)), 0)] {
        // Lanes that are not contiguous go 16 at a time.
        let elements = a.len_of(Axis(axis)) * if axis == 0 { 16 } else { 1 };
        at_most(6 * WORD * elements, || a.argsort(axis, Sort::Ascending));
        at_most(6 * WORD * elements, || a.sorted(axis, Sort::Descending));
        at_most(0, || a.argmax_axis(axis));
        at_most(0, || a.cumsum(axis));
        at_most(6 * WORD * a.len(), || a.unique());
        at_most(6 * WORD * a.len(), || a.argsort_slices(axis, Sort::Ascending));
        at_most(0, || a.isin([1.0, 2.0]));
        at_most(0, || array![1.0, 2.0].searchsorted(&a, Side::Left));
    }
    let (tall, wide) = (keys((200_000, 3)), keys((3, 200_000)));
    at_most(0, || tall.argmax_axis(0));
    at_most(0, || wide.t().argmax_axis(1));
    at_most(0, || wide.t().cumsum(0));
    at_most(0, || tall.cumsum_cast::<f32>(0));
    let flags = Array1::from_shape_fn(500_000, |k| k % 3 == 0);
    at_most(0, || flags.sorted(0, Sort::Ascending));
    // One far key leaves all the others tied in their top bits.
    let mut close = Array1::from_shape_fn(200_000, |k| (k * 7919 % 99_991) as i64);
    close[5] = i64::MIN;
    at_most(8 * WORD * close.len(), || close.argsort(0, Sort::Ascending));
}

#[test]
fn groups_take_three_words_for_each_label_and_none_to_reduce() -> Result<()> {
    const WORD: usize = size_of::<usize>();
    for (len, count) in [(50_000, 10), (50_000, 200_000), (10, 200_000)] {
        let labels = Array1::from_shape_fn(len, |k| k * 7919 % count);
        let most = (3 * len + count + 1) * WORD + 4096;
        assert!(used_by(|| Groups::new(&labels, count).map(drop)).peak as usize <= most);
        assert!(used_by(|| Groups::skipping(&labels, count - 1).map(drop)).peak as usize <= most);
        let plain = Groups::new(&labels, count)?;
        assert!(used_by(|| plain.reading(&labels, count).map(drop)).peak as usize <= most);

        let reading = plain.reading(&labels, count)?;
        let segments = Groups::from_offsets(plain.offsets()?)?;
        for width in [1, 3, 70] {
            let mut slots = Array2::<f32>::zeros((count, width));
            for (groups, slices) in [(&plain, len), (&reading, count), (&segments, len)] {
                let values = Array2::ones((slices, width));
                assert_eq!(used_by(|| slots.group_reduce(0, groups, &values, Sum)).allocations, 0);
                assert_eq!(used_by(|| slots.group_reduce(0, groups, &values, Max.exclude_self())).allocations, 0);
            }
        }
    }
    Ok(())
}
