//! The deepest paths of each kernel fit the stack that `docs/guarantees.md` states. An overflow aborts the test.

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean};
use ndarray_ops::{Result, cat_cast, prelude::*};
use num_complex::Complex64;

const BOUND: usize = if cfg!(debug_assertions) { 512 << 10 } else { 150 << 10 };

fn moves<A: Clone + Default + Send + Sync + std::ops::Add<Output = A>>() -> Result<()> {
    let many = Array2::<i32>::zeros((20_000, 2));
    let mut few = Array1::<A>::default(100);
    few.index_add(0, many.column(0), Array1::default(20_000))?;
    few.par_index_add(0, many.column(0), Array1::default(20_000))?;

    Array2::<A>::default((900, 20).f()).index_select(0, many.column(0))?;
    Array2::<A>::default((10, 3)).index_add(0, many.column(0), Array2::default((20_000, 3).f()))?;
    let mut pairs = Array3::<A>::default((2, 4, 10).f());
    pairs.index_copy(2, many.column(0), pairs.index_select(2, many.column(0))?)?;
    pairs.index_add(2, many.column(0), Array3::default((2, 4, 20_000)))?;
    let mut crowded = Array2::<A>::default((1024, 10).f());
    crowded.scatter_add(1, Array2::<i32>::zeros((1024, 100)), Array2::default((1024, 100).f()))?;
    Array3::<A>::default((20, 7, 7)).pad(&[(0, 0), (1, 1), (1, 1)], Pad::Edge)?;
    pairs.repeat_interleave(2, vec![100; 10])?;
    Array3::<A>::default((100, 100, 3).f()).unbind(2)?.stack(2)?;

    for shape in [vec![600, 3], vec![40, 700], vec![30, 20, 10], vec![3, 400, 3]] {
        let last = shape[shape.len() - 1];
        for mut a in [ArrayD::<A>::default(shape.clone()), ArrayD::default(IxDyn(&shape).f())] {
            for period in [2, 20] {
                let mask =
                    ArrayD::from_shape_fn(IxDyn(&shape).f(), |at| at.slice().iter().sum::<usize>() % period == 0);
                let picked = a.masked_select(&mask)?;
                a.masked_scatter(&mask, &picked)?;
                a.masked_fill(&mask, A::default())?;
                mask.if_else(&a, &a)?;
                mask.argwhere()?;
            }
            a.repeat_interleave(-1, vec![2; last])?;
            a.repeat_interleave(0, vec![2; shape[0]])?;
            a.index_select(-1, &[2, 0])?;
            a.pad(&vec![(2, 30); shape.len()], Pad::Reflect)?;
            a.unbind_copy(-1)?.stack(-1)?;
            a.unbind(0)?.stack_padded(PadAt::End, A::default())?;
        }
    }
    Ok(())
}

fn numbers() -> Result<()> {
    let index = Array2::<i32>::zeros((20_000, 2));
    for width in [1, 3, 40] {
        let mut a = Array2::<f16>::default((50, width));
        a.index_reduce(0, index.column(0), f16::ONE, Max.exclude_self())?;
        a.index_reduce(0, index.column(0), f16::ONE, Mean.include_self())?;
        a.index_reduce(0, &[3, 3], f16::ONE, Mean.include_self())?;
    }
    Array2::<f32>::zeros((200, 100).f()).cast::<u8>()?;
    let volume = Array3::<f16>::default((30, 20, 10).f());
    volume.cast_into(&mut Array3::<f32>::zeros((10, 30, 20)).permuted_axes([1, 2, 0]))?;
    cat_cast::<u8, _>(&[&volume, &volume], 2).map(drop)
}

fn ordering() -> Result<()> {
    let a = Array2::from_shape_fn((20_000, 3), |(row, col)| ((row * row + col) % 7919) as f64 / 7.0);
    for axis in [0, 1] {
        a.par_sorted(axis, Sort::Ascending)?;
        a.par_argsort(axis, Sort::Ascending)?;
        a.topk(axis, 2, Sort::Ascending)?;
        a.t().argmax_axis(axis)?;
        a.t().cumsum(axis)?;
        a.unique_slices(axis)?;
    }
    let labels = a.cast::<i32>()?;
    labels.t().bincount(0)?;
    a.isin(a.column(0))?;
    a.take_padded(0, labels.t(), Pad::Constant(0.0))?;
    let groups = Groups::skipping(labels.column(1), 100)?.reading(labels.column(0), a.nrows())?;
    Array2::zeros((100, 3)).group_reduce(0, &groups, &a, Mean.exclude_self())
}

#[test]
fn calls_fit_the_stated_stack() {
    let moves = || moves::<u8>().and(moves::<f16>()).and(moves::<Complex64>()).and(moves::<i128>());
    let calls = move || moves().and(numbers()).and(ordering());
    assert_eq!(std::thread::Builder::new().stack_size(BOUND).spawn(calls).unwrap().join().unwrap(), Ok(()));
}
