//! The calls, each beside its loop. Figures from different days compare only while these stay as they are.

use ndarray::{Zip, concatenate, prelude::*};
use ndarray_ops::prelude::*;

use crate::input::{DynamicInput, Element, Input};

/// What to do with each call. It comes as `ours`, as the same on `ArrayD` operands, and as `theirs`, the loop.
pub trait Report<A> {
    fn read<T: PartialEq, U>(
        &mut self,
        name: &str,
        ours: impl Fn(&Input<A>) -> T,
        dynamic: impl Fn(&DynamicInput<A>) -> U,
        theirs: impl Fn(&Input<A>) -> T,
    );

    /// `start` makes the array that is written.
    fn update<D: Dimension>(
        &mut self,
        name: &str,
        start: fn(&Input<A>) -> Array<A, D>,
        ours: impl Fn(&mut Array<A, D>, &Input<A>),
        dynamic: impl Fn(&mut ArrayD<A>, &DynamicInput<A>),
        theirs: impl Fn(&mut Array<A, D>, &Input<A>),
    );
}

fn order<A: Element>(x: &[A]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..x.len());
    order.sort_by(|&i, &j| x[i].compare(&x[j]));
    order
}

/// The width is a constant, as it is in a program that knows its rows, so that the loop unrolls.
fn argmax<A: Element, const WIDTH: usize>(rows: &Array2<A>) -> Array1<usize> {
    rows.map_axis(Axis(1), |row| (1..WIDTH).fold(0, |best, j| if row[j] > row[best] { j } else { best }))
}

/// Hands every call to the report. The loops' `+=` wraps on integers, since benchmarks have no overflow checks.
pub fn each<A: Element>(report: &mut impl Report<A>) {
    // A closure has one type of argument, so these write the crate's call out twice.
    // They are called with braces, in which rustfmt leaves each side on its own line.
    macro_rules! read {
        ($name:expr, $ours:expr, $theirs:expr,) => {
            report.read($name, $ours, $ours, $theirs)
        };
    }
    macro_rules! update {
        ($name:expr, $start:expr, $ours:expr, $theirs:expr,) => {
            report.update($name, $start, $ours, $ours, $theirs)
        };
    }
    let flat: fn(&Input<A>) -> Array1<A> = |x| x.flat.clone();
    let rows: fn(&Input<A>) -> Array2<A> = |x| x.rows.clone();

    update! {
        "index_put elements",
        flat,
        |a, x| a.index_put(ix![&x.at], &x.flat).unwrap(),
        |a, x| x.at.iter().zip(&x.flat).for_each(|(&i, &v)| a[i] = v),
    }
    update! {
        "index_put points",
        rows,
        |a, x| a.index_put(ix![&x.row_at, &x.col_at], A::one()).unwrap(),
        |a, x| x.row_at.iter().zip(&x.col_at).for_each(|(&i, &j)| a[[i, j]] = A::one()),
    }
    update! {
        "index_put rows",
        rows,
        |a, x| a.index_put(ix![&x.row_at], &x.rows).unwrap(),
        |a, x| x.row_at.iter().zip(x.rows.rows()).for_each(|(&i, v)| a.row_mut(i).assign(&v)),
    }
    update! {
        "index_add elements",
        flat,
        |a, x| a.index_add(0, &x.at, &x.flat).unwrap(),
        |a, x| x.at.iter().zip(&x.flat).for_each(|(&i, &v)| a[i] += v),
    }
    update! {
        "index_add rows",
        rows,
        |a, x| a.index_add(0, &x.row_at, &x.rows).unwrap(),
        |a, x| x.row_at.iter().zip(x.rows.rows()).for_each(|(&i, v)| a.row_mut(i).zip_mut_with(&v, |a, &v| *a += v)),
    }
    update! {
        "scatter_add",
        rows,
        |a, x| a.scatter_add(1, &x.lane_at, &x.rows).unwrap(),
        |a, x| Zip::indexed(&x.lane_at).and(&x.rows).for_each(|(i, _), &j, &v| a[[i, j]] += v),
    }
    update! {
        "masked_fill",
        flat,
        |a, x| a.masked_fill(&x.mask, A::zero()).unwrap(),
        |a, x| a.zip_mut_with(&x.mask, |a, &m| *a = if m { A::zero() } else { *a }),
    }
    read! {
        "masked_select",
        |x| x.flat.masked_select(&x.mask).unwrap(),
        |x| x.flat.iter().zip(&x.mask).filter_map(|(&v, &m)| m.then_some(v)).collect(),
    }
    read! {
        "a[a > 0]",
        |x| x.flat.masked_select(x.flat.mapv(|v| v > A::of(0.0))).unwrap(),
        |x| x.flat.iter().copied().filter(|&v| v > A::of(0.0)).collect(),
    }
    read! {
        "compress rows",
        |x| x.rows.compress(0, &x.row_mask).unwrap(),
        |x| x.rows.select(Axis(0), &Vec::from_iter((0..x.row_mask.len()).filter(|&i| x.row_mask[i]))),
    }
    read! {
        "flatnonzero",
        |x| x.mask.flatnonzero().unwrap(),
        |x| x.mask.iter().enumerate().filter_map(|(i, &m)| m.then_some(i)).collect(),
    }
    read! {
        "if_else",
        |x| x.mask.if_else(&x.flat, A::zero()).unwrap(),
        |x| Zip::from(&x.mask).and(&x.flat).map_collect(|&m, &v| if m { v } else { A::zero() }),
    }
    read! {
        "take elements",
        |x| x.flat.take(0, &x.at).unwrap(),
        |x| x.at.iter().map(|&i| x.flat[i]).collect(),
    }
    read! {
        "take rows",
        |x| x.rows.take(0, &x.row_at).unwrap(),
        |x| x.rows.select(Axis(0), &x.row_at),
    }
    read! {
        "index_select rows",
        |x| x.rows.index_select(0, &x.row_at).unwrap(),
        |x| x.rows.select(Axis(0), &x.row_at),
    }
    read! {
        "index_get points",
        |x| x.rows.index_get_as::<Ix1>(ix![&x.row_at, &x.col_at]).unwrap(),
        |x| x.row_at.iter().zip(&x.col_at).map(|(&i, &j)| x.rows[[i, j]]).collect(),
    }
    read! {
        "gather",
        |x| x.rows.gather(1, &x.lane_at).unwrap(),
        |x| Zip::indexed(&x.lane_at).map_collect(|(i, _), &j| x.rows[[i, j]]),
    }
    read! {
        "cat 0",
        |x| [&x.rows, &x.rows].cat(0).unwrap(),
        |x| concatenate![Axis(0), x.rows, x.rows],
    }
    read! {
        "cat 1",
        |x| [&x.rows, &x.rows].cat(1).unwrap(),
        |x| concatenate![Axis(1), x.rows, x.rows],
    }
    read! {
        "stack 0",
        |x| [&x.rows, &x.rows].stack(0).unwrap(),
        |x| ndarray::stack![Axis(0), x.rows, x.rows],
    }
    read! {
        "unbind_copy 1",
        |x| x.rows.unbind_copy(1).unwrap(),
        |x| x.rows.columns().into_iter().map(|c| c.to_owned()).collect(),
    }
    read! {
        "roll",
        |x| x.flat.roll(0, 3).unwrap(),
        |x| concatenate![Axis(0), x.flat.slice(s![-3..]), x.flat.slice(s![..-3])],
    }
    read! {
        "pad",
        |x| x.rows.pad(&[(1, 1); 2], Pad::Constant(A::zero())).unwrap(),
        |x| {
            let mut padded = Array2::zeros((x.rows.nrows() + 2, x.rows.ncols() + 2));
            padded.slice_mut(s![1..-1, 1..-1]).assign(&x.rows);
            padded
        },
    }
    read! {
        "cast",
        |x| x.flat.cast::<A::Cast>().unwrap(),
        |x| x.flat.mapv(A::as_),
    }
    read! {
        "sorted",
        |x| x.flat.sorted(0, Sort::Ascending).unwrap(),
        |x| {
            let mut sorted = x.flat.to_vec();
            sorted.sort_unstable_by(A::compare);
            sorted.into()
        },
    }
    read! {
        "argsort",
        |x| x.flat.argsort(0, Sort::Ascending).unwrap(),
        |x| order(x.flat.as_slice().unwrap()).into(),
    }
    read! {
        "topk 5",
        |x| x.flat.topk(0, 5, Sort::Ascending).unwrap().1,
        |x| {
            let mut order = Vec::from_iter(0..x.flat.len());
            let by = |&i: &usize, &j: &usize| x.flat[i].compare(&x.flat[j]).then(i.cmp(&j));
            order.select_nth_unstable_by(5, by);
            order.truncate(5);
            order.sort_unstable_by(by);
            order.into()
        },
    }
    read! {
        "argmax rows",
        |x| x.rows.argmax_axis(1).unwrap(),
        |x| match x.rows.ncols() {
            3 => argmax::<A, 3>(&x.rows),
            8 => argmax::<A, 8>(&x.rows),
            32 => argmax::<A, 32>(&x.rows),
            width => unreachable!("no loop for rows of {width}"),
        },
    }
    read! {
        "searchsorted",
        |x| x.edges.searchsorted(&x.flat, Side::Left).unwrap(),
        |x| x.flat.mapv(|v| x.edges.as_slice().unwrap().partition_point(|&edge| edge < v)),
    }
    read! {
        "unique",
        |x| x.labels.unique().unwrap(),
        |x| {
            let mut sorted = x.labels.to_vec();
            sorted.sort_unstable();
            sorted.dedup();
            sorted.into()
        },
    }
    read! {
        "bincount",
        |x| x.labels.bincount(x.row_at.len()).unwrap(),
        |x| {
            let mut counts = Array1::zeros(x.row_at.len());
            x.labels.for_each(|&label| counts[label as usize] += 1);
            counts
        },
    }
    read! {
        "cumsum",
        |x| x.terms().cumsum(0).unwrap(),
        |x| {
            let add = |sum: &mut A, &v: &A| {
                *sum += v;
                Some(*sum)
            };
            x.terms().iter().scan(A::zero(), add).collect()
        },
    }
}
