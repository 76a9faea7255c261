//! Whole slices by a list of indices: `index_select` and the writes that mirror it.

use std::ops::Add;

use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Reduction;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST, Updates};
use crate::harness::element::{Dtype, Element, Rule, Writes};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::{Integers, Laid, typed};
use crate::harness::model::{positions, require, selected, updated, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<IndexSelect, A>(), Operator::new::<IndexReduce, A>()]
}

fn slices(a: &Data, axis: isize, index: &Data) -> Option<Data> {
    let axis = wrapped(axis, a.rank())?;
    require(index.rank() == 1)?;
    Some(selected(a, axis, &positions(index, a.shape[axis], false)?))
}

#[derive(Debug)]
struct IndexSelect {
    a: Data,
    axis: isize,
    index: Data,
}

impl Call for IndexSelect {
    const NAME: &str = "index_select";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), index: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let count = draw.len(along.room());
        let of_index = draw.spoil(&[count]);
        Self {
            a: draw.values(dtype, &along.shape),
            axis: along.spelt,
            index: draw.index(&of_index, along.len(), false),
        }
    }

    fn model(&self) -> Answer {
        Some(vec![slices(&self.a, self.axis, &self.index)?])
    }
}

impl<A: Element> Forms<A> for IndexSelect {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().index_select(self.axis, index)));
        judge.array(typed!(index => a.view().par_index_select(self.axis, index)));
        judge.output(&self.a.shape, &|out| typed!(index => a.view().index_select_into(self.axis, index, out)));
        judge.output(&self.a.shape, &|out| typed!(index => a.view().par_index_select_into(self.axis, index, out)));
    }
}

/// Also `index_add`, `index_copy` and `index_fill`.
#[derive(Debug)]
struct IndexReduce {
    a: Data,
    axis: isize,
    index: Data,
    values: Data,
    rule: Rule,
}

impl Call for IndexReduce {
    const NAME: &str = "index_reduce";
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
        let of_index = draw.spoil(&[count]);
        let of_values = draw.operand_shape(&along.with_len(count), true);
        let (a, values) = draw.terms(dtype, rule, &along.shape, &of_values);
        Self { a, axis: along.spelt, index: draw.index(&of_index, along.len(), false), values, rule }
    }

    fn model(&self) -> Answer {
        require([0, self.a.rank()].contains(&self.values.rank()))?;
        let slots = slices(&Data::numbered(&self.a.shape), self.axis, &self.index)?;
        Some(vec![updated(&self.a, &slots, &self.values, self.rule)?])
    }
}

impl<A: Element> Forms<A> for IndexReduce {
    fn forms(&self, judge: &Judge<'_>) {
        let index = judge.lay_index(&self.index);
        A::write(self.rule, &ReduceForms { judge, call: self, index, values: judge.lay_values(&self.values) });
    }
}

struct ReduceForms<'a, A> {
    judge: &'a Judge<'a>,
    call: &'a IndexReduce,
    index: Integers,
    values: Laid<A>,
}

impl<A: Element> Writes<A> for ReduceForms<'_, A> {
    fn assign(&self) {
        let Self { judge, call, index, values } = self;
        judge.in_place(&call.a, &|a| typed!(index => a.index_copy(call.axis, index, values.view())));
        judge.in_place(&call.a, &|a| typed!(index => a.par_index_copy(call.axis, index, values.view())));
        if call.values.rank() == 0 {
            judge.in_place::<A>(&call.a, &|a| typed!(index => a.index_fill(call.axis, index, call.values.scalar())));
            judge
                .in_place::<A>(&call.a, &|a| typed!(index => a.par_index_fill(call.axis, index, call.values.scalar())));
        }
    }

    fn reduce(&self, by: impl Reduction<A>) {
        let Self { judge, call, index, values } = self;
        judge.in_place(&call.a, &|a| typed!(index => a.index_reduce(call.axis, index, values.view(), by)));
        judge.in_place(&call.a, &|a| typed!(index => a.par_index_reduce(call.axis, index, values.view(), by)));
    }

    fn add(&self)
    where
        A: Add<Output = A>,
    {
        let Self { judge, call, index, values } = self;
        let axis = call.axis;
        judge.in_place(&call.a, &|a| typed!(index => a.index_add(axis, index, values.view())));
        judge.in_place(&call.a, &|a| typed!(index => a.par_index_add(axis, index, values.view())));
        let a = judge.lay_array::<A>(&call.a);
        let shape = &call.a.shape;
        judge.output(shape, &|out| typed!(index => a.view().index_add_into(axis, index, values.view(), out)));
        judge.output(shape, &|out| typed!(index => a.view().par_index_add_into(axis, index, values.view(), out)));
    }
}
