//! Nothing is written outside the destination, and nothing at all after an error.

use std::ops::Add;

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Sum};
use ndarray_ops::{Error, Primitive, Result};

use crate::arrays;
use crate::harness::draw::Draw;
use crate::harness::element::Element;
use crate::harness::share_all_work;

const MARGIN: usize = 70;

/// Writes to a view of `shape` whose rows have a margin on both sides, and whose elements are `step` apart.
#[track_caller]
fn within<A: Element>((rows, len): (usize, usize), write: impl Fn(ArrayViewMut2<'_, A>) -> Result<()>) {
    for (step, gap) in [(1, 0), (1, 1), (2, 0)] {
        let (canary, pitch) = (A::sample(0x00a5_a5a5_a5a5), len * step + gap);
        let mut memory = vec![canary.clone(); 2 * MARGIN + rows * pitch];
        fn view<A>(memory: &mut [A], rows: usize, len: usize, pitch: usize, step: usize) -> ArrayViewMut2<'_, A> {
            ArrayViewMut::from_shape((rows, len).strides((pitch, step)), &mut memory[MARGIN..]).unwrap()
        }
        write(view(&mut memory, rows, len, pitch, step)).unwrap();
        view(&mut memory, rows, len, pitch, step).fill(canary.clone());
        assert!(memory.iter().all(|x| x.bits() == canary.bits()), "{rows} rows of {len}, step {step}, gap {gap}");
    }
}

fn writes_stay_within_their_view<A: Element + Primitive + PartialOrd + Add<Output = A>>() {
    share_all_work();
    let mut draw = Draw::new(&[]);
    for len in (1..=35).chain(62..=66).chain(126..=131).chain([191, 193, 257]) {
        let a = arrays::values::<A>(&mut draw, &[2, len]);
        let mask = arrays::mask(&mut draw, &[len]);
        let tall = arrays::values::<A>(&mut draw, &[len, 9]);
        let long = arrays::values::<A>(&mut draw, &[3 * len + 128]);
        let halves = a.cast::<f16>().unwrap();
        let mut exact = Array1::from_elem(long.len(), false);
        exact.slice_mut(s![..2 * len;2]).fill(true);
        within((1, len), |mut out| long.masked_select_into(&exact, &mut out.row_mut(0)).map(drop));
        within((1, len), |mut out| long.par_masked_select_into(&exact, &mut out.row_mut(0)).map(drop));
        within((2, len), |mut out| out.masked_fill(&mask, A::default()));
        within((2, len), |mut out| out.par_index_put(ix![.., &mask], A::default()));
        within((2, len), |mut out| out.index_add(0, &[1, 0], &a));
        within((2, len), |mut out| out.par_index_reduce(0, &[1, 0], A::default(), Max));
        within((2, len), |mut out| out.index_put(ix![&[1, 0]], &a));
        within((2, len), |mut out| a.index_add_into(1, &[0], A::default(), &mut out));
        within((2, len), |mut out| a.par_index_select_into(0, &[1, 0], &mut out));
        within((2, len), |mut out| a.index_get_into(ix![&[1, 0], ..;-1], &mut out));
        within((2, len), |mut out| a.split_even(1, 2)?.par_cat_into(1, &mut out));
        within((2, len), |mut out| a.unbind_into(0, &mut out.unbind_mut(0)?));
        within::<A>((2, len), |mut out| halves.cast_into(&mut out));
        within::<f16>((2, len), |mut out| a.par_cast_into(&mut out));
        within((9, len), |mut out| [tall.t()].cat_into(0, &mut out));
        within((len, 2), |mut out| a.unbind(0)?.stack_into(1, &mut out));
        within((len, 2), |mut out| [a.t()].cat_into(0, &mut out));
    }
}

#[test]
fn writes_stay_within_their_view_at_each_width() {
    writes_stay_within_their_view::<u8>();
    writes_stay_within_their_view::<f16>();
    writes_stay_within_their_view::<f32>();
    writes_stay_within_their_view::<i64>();
}

#[test]
fn masked_select_into_leaves_the_rest_of_its_buffer() {
    share_all_work();
    for len in 120..400 {
        let (a, mut out) = (Array1::from_iter(1..=len), Array1::zeros(len as usize));
        let count = a.masked_select_into(a.mapv(|x| x % 3 == 0), &mut out).unwrap();
        assert_eq!(out.iter().position(|&x| x == 0), Some(count));
        assert_eq!(out.slice(s![count..]).sum(), 0);
    }
}

#[test]
fn a_bad_index_at_the_end_of_millions_changes_nothing() {
    share_all_work();
    // A small destination is restored from a copy, and a large one has its indices checked first.
    for slots in [100, 100_000] {
        let mut index = Array1::from_iter((0..2_000_000).map(|k| k % slots));
        *index.last_mut().unwrap() = slots;
        let a = Array1::from_iter((0..slots).map(|k| k as f32));
        let refused = |mut dest: Array1<f32>, write: &dyn Fn(&mut Array1<f32>) -> Result<()>| {
            let before = dest.clone();
            assert!(matches!(write(&mut dest), Err(Error::IndexOutOfRange { index, .. }) if index == slots.into()));
            assert!(dest == before);
        };
        refused(a.clone(), &|a| a.index_add(0, &index, 1.0));
        refused(a.clone(), &|a| a.par_index_add(0, &index, 1.0));
        refused(a.clone(), &|a| a.index_put(ix![&index], -1.0));
        refused(a.clone(), &|a| a.par_index_put_reduce(ix![&index], 1.0, Sum.exclude_self()));
        refused(a.clone(), &|a| a.par_scatter(0, &index, -1.0));
        refused(a.clone(), &|a| a.index_reduce(0, &index, 1.0, Mean.include_self()));
        refused(a.clone(), &|a| a.index_put_with(ix![&index], 1.0, |slot, value| *slot += value));
        refused(-&a, &|out| a.index_add_into(0, &index, 1.0, out));
        refused(-&a, &|out| a.par_index_put_into(ix![&index], 1.0, out));
        refused(-&a, &|out| a.index_put_reduce_into(ix![&index], 1.0, Mean.exclude_self(), out));
        refused(Array1::ones(index.len()), &|out| a.index_select_into(0, &index, out));
        refused(Array1::ones(index.len()), &|out| a.par_gather_into(0, &index, out));
        refused(Array1::ones(index.len()), &|out| a.par_index_get_into(ix![&index], out));
        refused(a.clone(), &|a| a.par_index_select(0, &index).map(drop));
    }
}
