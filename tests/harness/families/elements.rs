//! An element for each index: `gather`, `take_along_axis`, `put_along_axis` and the scatters.

use std::ops::Add;

use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Reduction;

use crate::harness::data::{Data, offsets, row_major_strides, with_len};
use crate::harness::draw::{Along, Draw, MOST, Updates};
use crate::harness::element::{Dtype, Element, Rule, Writes};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::{Integers, Laid, typed};
use crate::harness::model::{common, positions, require, updated, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![
        Operator::new::<Gather, A>(),
        Operator::new::<TakeAlongAxis, A>(),
        Operator::new::<PutAlongAxis, A>(),
        Operator::new::<ScatterReduce, A>(),
    ]
}

fn gathered(a: &Data, axis: isize, index: &Data, wraps: bool) -> Option<Data> {
    let axis = wrapped(axis, a.rank())?;
    require(index.rank() == a.rank() && (0..a.rank()).all(|k| k == axis || index.shape[k] <= a.shape[k]))?;
    let mut strides = row_major_strides(&a.shape);
    let step = std::mem::take(&mut strides[axis]) as usize;
    let mut slots = offsets(0, &index.shape, &strides);
    for (slot, at) in slots.iter_mut().zip(positions(index, a.shape[axis], wraps)?) {
        *slot += at * step;
    }
    Some(a.picked(&index.shape, &slots))
}

/// [`gathered`] by NumPy's rules.
fn taken_along(a: &Data, spelt: isize, index: &Data) -> Option<Data> {
    let axis = wrapped(spelt, a.rank())?;
    require(index.rank() == a.rank())?;
    // An index is checked even if broadcasting leaves nothing of it.
    positions(index, a.shape[axis], true)?;
    let shape = common(&[&with_len(&a.shape, axis, 1), &index.shape])?;
    let table = a.broadcast(&with_len(&shape, axis, a.shape[axis]))?;
    gathered(&table, spelt, &index.broadcast(&shape)?, true)
}

fn draw_index(draw: &mut Draw<'_>, along: &Along, count: usize, wraps: bool) -> Data {
    let shape = draw.operand_shape(&along.with_len(count), true);
    draw.index(&shape, along.len(), wraps)
}

#[derive(Debug)]
struct Gather {
    a: Data,
    axis: isize,
    index: Data,
}

impl Call for Gather {
    const NAME: &str = "gather";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), index: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let count = draw.len(along.room());
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, index: draw_index(draw, &along, count, false) }
    }

    fn model(&self) -> Answer {
        Some(vec![gathered(&self.a, self.axis, &self.index, false)?])
    }
}

impl<A: Element> Forms<A> for Gather {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().gather(self.axis, index)));
        judge.array(typed!(index => a.view().par_gather(self.axis, index)));
        judge.output(&self.index.shape, &|out| typed!(index => a.view().gather_into(self.axis, index, out)));
        judge.output(&self.index.shape, &|out| typed!(index => a.view().par_gather_into(self.axis, index, out)));
    }
}

#[derive(Debug)]
struct TakeAlongAxis {
    a: Data,
    axis: isize,
    index: Data,
}

impl Call for TakeAlongAxis {
    const NAME: &str = "take_along_axis";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), index: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let count = draw.len(along.room());
        let mut shape = along.shape.clone();
        let stretched = draw.below(4 * shape.len());
        if stretched < shape.len() && stretched != along.axis {
            shape[stretched] = 1;
        }
        Self { a: draw.values(dtype, &shape), axis: along.spelt, index: draw_index(draw, &along, count, true) }
    }

    fn model(&self) -> Answer {
        Some(vec![taken_along(&self.a, self.axis, &self.index)?])
    }
}

impl<A: Element> Forms<A> for TakeAlongAxis {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().take_along_axis(self.axis, index)));
        judge.array(typed!(index => a.view().par_take_along_axis(self.axis, index)));
    }
}

#[derive(Debug)]
struct PutAlongAxis {
    a: Data,
    axis: isize,
    index: Data,
    values: Data,
}

impl Call for PutAlongAxis {
    const NAME: &str = "put_along_axis";
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        index: case.array("index"),
        values: case.array("values"),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let TakeAlongAxis { a, axis, index } = TakeAlongAxis::draw(draw, dtype);
        let of_values = draw.operand_shape(&index.shape, false);
        Self { a, axis, index, values: draw.values(dtype, &of_values) }
    }

    fn model(&self) -> Answer {
        let slots = taken_along(&Data::numbered(&self.a.shape), self.axis, &self.index)?;
        Some(vec![updated(&self.a, &slots, &self.values, Rule::ASSIGN)?])
    }
}

impl<A: Element> Forms<A> for PutAlongAxis {
    fn forms(&self, judge: &Judge<'_>) {
        let index = judge.lay_index(&self.index);
        let values = judge.lay_values::<A>(&self.values);
        judge.in_place(&self.a, &|a| typed!(index => a.put_along_axis(self.axis, index, values.view())));
        judge.in_place(&self.a, &|a| typed!(index => a.par_put_along_axis(self.axis, index, values.view())));
    }
}

/// Also `scatter` and `scatter_add`.
#[derive(Debug)]
struct ScatterReduce {
    a: Data,
    axis: isize,
    index: Data,
    values: Data,
    rule: Rule,
}

impl Call for ScatterReduce {
    const NAME: &str = "scatter_reduce";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        index: case.array("index"),
        values: case.array("values"),
        rule: case.rule(),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let Updates { along, count, rule } = draw.updates(dtype);
        let index = draw_index(draw, &along, count, false);
        let of_values = draw.operand_shape(&index.shape, true);
        let (a, values) = draw.terms(dtype, rule, &along.shape, &of_values);
        Self { a, axis: along.spelt, index, values, rule }
    }

    fn model(&self) -> Answer {
        require([0, self.a.rank()].contains(&self.values.rank()))?;
        let slots = gathered(&Data::numbered(&self.a.shape), self.axis, &self.index, false)?;
        Some(vec![updated(&self.a, &slots, &self.values, self.rule)?])
    }
}

impl<A: Element> Forms<A> for ScatterReduce {
    fn forms(&self, judge: &Judge<'_>) {
        let index = judge.lay_index(&self.index);
        A::write(self.rule, &ScatterForms { judge, call: self, index, values: judge.lay_values(&self.values) });
    }
}

struct ScatterForms<'a, A> {
    judge: &'a Judge<'a>,
    call: &'a ScatterReduce,
    index: Integers,
    values: Laid<A>,
}

impl<A: Element> Writes<A> for ScatterForms<'_, A> {
    fn assign(&self) {
        let Self { judge, call, index, values } = self;
        judge.in_place(&call.a, &|a| typed!(index => a.scatter(call.axis, index, values.view())));
        judge.in_place(&call.a, &|a| typed!(index => a.par_scatter(call.axis, index, values.view())));
    }

    fn reduce(&self, by: impl Reduction<A>) {
        let Self { judge, call, index, values } = self;
        judge.in_place(&call.a, &|a| typed!(index => a.scatter_reduce(call.axis, index, values.view(), by)));
        judge.in_place(&call.a, &|a| typed!(index => a.par_scatter_reduce(call.axis, index, values.view(), by)));
    }

    fn add(&self)
    where
        A: Add<Output = A>,
    {
        let Self { judge, call, index, values } = self;
        judge.in_place(&call.a, &|a| typed!(index => a.scatter_add(call.axis, index, values.view())));
        judge.in_place(&call.a, &|a| typed!(index => a.par_scatter_add(call.axis, index, values.view())));
    }
}
