//! Deleting and inserting slices.

use ndarray_ops::prelude::*;

use crate::harness::data::{Data, with_len};
use crate::harness::draw::{Along, Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{joined, positions, require, selected, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<Delete, A>(), Operator::new::<Insert, A>()]
}

/// Often few changes to a long axis, which leave stretches that are joined as parts.
fn draw_changes(draw: &mut Draw<'_>) -> (Along, usize) {
    if draw.one_in(2) {
        let along = draw.along(MOST / 2);
        let count = draw.len((along.room() / 2).max(1));
        return (along, count);
    }
    let width = draw.pick(&[1, 2, 9, 70]);
    let len = draw.between(MOST / 4 / width, MOST / width);
    let (shape, axis) = if draw.one_in(2) { (vec![width, len], 1) } else { (vec![len, width], 0) };
    (Along { spelt: draw.spell(axis, 2), shape, axis }, draw.below(5))
}

#[derive(Debug)]
struct Delete {
    a: Data,
    axis: isize,
    index: Data,
}

impl Call for Delete {
    const NAME: &str = "delete";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), index: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (along, count) = draw_changes(draw);
        let of_index = if draw.one_in(5) { draw.any_shape(0, count.max(1)) } else { vec![count] };
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, index: draw.index(&of_index, along.len(), true) }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        let mut is_kept = Data::filled(Dtype::Bool, &[self.a.shape[axis]], 1);
        positions(&self.index, self.a.shape[axis], true)?.into_iter().for_each(|at| is_kept.bits[at] = 0);
        Some(vec![selected(&self.a, axis, &is_kept.trues())])
    }
}

impl<A: Element> Forms<A> for Delete {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().delete(self.axis, index)));
        judge.array(typed!(index => a.view().par_delete(self.axis, index)));
    }
}

#[derive(Debug)]
struct Insert {
    a: Data,
    axis: isize,
    index: Data,
    values: Data,
}

impl Call for Insert {
    const NAME: &str = "insert";
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        index: case.array("index"),
        values: case.array("values"),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (along, count) = draw_changes(draw);
        let of_index = draw.spoil(&[count]);
        let mut index = draw.index(&of_index, along.len() + 1, true);
        // The end has no negative name, so one below `-len` stays only now and then.
        let before_the_start = (-1 - along.len() as i128) as Bits;
        if !draw.one_in(10) {
            index.bits.iter_mut().filter(|bits| **bits == before_the_start).for_each(|bits| *bits = 0);
        }
        let keeps_rank = !draw.one_in(15);
        let of_values = if draw.one_in(8) { vec![] } else { draw.operand_shape(&along.with_len(count), keeps_rank) };
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, index, values: draw.values(dtype, &of_values) }
    }

    fn model(&self) -> Answer {
        let Self { a, index, values, .. } = self;
        let axis = wrapped(self.axis, a.rank())?;
        let len = a.shape[axis];
        require(index.rank() == 1 && [0, a.rank()].contains(&values.rank()))?;
        let both = joined(&[a, &values.broadcast(&with_len(&a.shape, axis, index.bits.len()))?], axis)?;
        let mut before = vec![Vec::new(); len + 1];
        for (number, &at) in index.bits.iter().enumerate() {
            before[if at == len as Bits { len } else { wrapped(at as isize, len)? }].push(len + number);
        }
        (0..len).for_each(|at| before[at].push(at));
        Some(vec![selected(&both, axis, &before.concat())])
    }
}

impl<A: Element> Forms<A> for Insert {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let values = judge.lay_values::<A>(&self.values);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().insert(self.axis, index, values.view())));
        judge.array(typed!(index => a.view().par_insert(self.axis, index, values.view())));
    }
}
