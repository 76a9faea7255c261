//! Splitting into views or copies: `unbind`, `unbind_array`, `split_sizes` and `split_even`.

use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{require, selected, unbound, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle;

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![
        Operator::new::<Unbind, A>(),
        Operator::new::<SplitSizes, A>(),
        Operator::new::<SplitEven, A>(),
        Operator::new::<UnbindArray, A>(),
    ]
}

fn pieces(a: &Data, axis: usize, sizes: &[usize]) -> Answer {
    require(sizes.iter().sum::<usize>() == a.shape[axis])?;
    let mut positions = 0..;
    Some(sizes.iter().map(|&size| selected(a, axis, &positions.by_ref().take(size).collect::<Vec<_>>())).collect())
}

#[derive(Debug)]
struct Unbind {
    a: Data,
    axis: isize,
}

impl Call for Unbind {
    const NAME: &str = "unbind";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), axis: case.integer("axis") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = if draw.one_in(4) { draw.along_short_lanes(300, 40) } else { draw.along(MOST) };
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt }
    }

    fn model(&self) -> Answer {
        unbound(&self.a, self.axis)
    }
}

impl<A: Element> Forms<A> for Unbind {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.views(a.view().unbind(self.axis));
        judge.views(a.view().unbind_move(self.axis));
        judge.arrays(a.view().unbind_copy(self.axis));
        judge.arrays(a.view().par_unbind_copy(self.axis));
        judge.outputs::<A>(&|outs| a.view().unbind_into(self.axis, outs));
        judge.outputs::<A>(&|outs| a.view().par_unbind_into(self.axis, outs));

        let mut writable = judge.lay_destination::<A>(&self.a);
        let mut whole = writable.view_mut();
        judge.results(whole.unbind_mut(self.axis).map(|views| views.iter().map(|view| Data::of(view)).collect()));
    }
}

#[derive(Debug)]
struct SplitSizes {
    a: Data,
    axis: isize,
    sizes: Vec<usize>,
}

impl Call for SplitSizes {
    const NAME: &str = "split_sizes";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), sizes: case.list("sizes", oracle::len) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let first = draw.between(0, along.len() / 2);
        let last = draw.between(0, along.len() / 2);
        let sizes = draw.spoil(&[first, along.len() - first - last, last]);
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, sizes }
    }

    fn model(&self) -> Answer {
        pieces(&self.a, wrapped(self.axis, self.a.rank())?, &self.sizes)
    }
}

impl<A: Element> Forms<A> for SplitSizes {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.views(a.view().split_sizes(self.axis, &self.sizes));
        judge.views(a.view().split_sizes_move(self.axis, &self.sizes));
    }
}

#[derive(Debug)]
struct SplitEven {
    a: Data,
    axis: isize,
    count: usize,
}

impl Call for SplitEven {
    const NAME: &str = "split_even";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), count: case.integer("count") as usize });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, count: draw.below(7) }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        require(self.count > 0)?;
        let dealt = |piece: usize| (piece..self.a.shape[axis]).step_by(self.count).count();
        pieces(&self.a, axis, &(0..self.count).map(dealt).collect::<Vec<_>>())
    }
}

impl<A: Element> Forms<A> for SplitEven {
    fn forms(&self, judge: &Judge<'_>) {
        judge.views(judge.lay_array::<A>(&self.a).view().split_even(self.axis, self.count));
    }
}

#[derive(Debug)]
struct UnbindArray {
    unbind: Unbind,
    /// 0, 1 or 3.
    count: usize,
}

impl Call for UnbindArray {
    const NAME: &str = "unbind_array";
    const READ: Reader<Self> = Some(|case| Self {
        unbind: Unbind { a: case.array("a"), axis: case.integer("axis") },
        count: case.integer("count") as usize,
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 16);
        let count = draw.pick(&[0, 1, 3, 3, 3]);
        let shape = draw.spoil(&along.with_len(count));
        Self { unbind: Unbind { a: draw.values(dtype, &shape), axis: along.spelt }, count }
    }

    fn model(&self) -> Answer {
        self.unbind.model().filter(|slices| slices.len() == self.count)
    }
}

impl<A: Element> Forms<A> for UnbindArray {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = judge.lay_array::<A>(&self.unbind.a);
        let (a, axis) = (laid.view(), self.unbind.axis);
        judge.views(match self.count {
            0 => a.unbind_array::<0>(axis).map(Vec::from),
            1 => a.unbind_array::<1>(axis).map(Vec::from),
            _ => a.unbind_array::<3>(axis).map(Vec::from),
        });
    }
}
