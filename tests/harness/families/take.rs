//! An index of any rank in place of an axis: `take` and `take_padded`.

use ndarray_ops::prelude::*;

use super::rearrange::Mode;
use crate::harness::data::Data;
use crate::harness::draw::{Along, Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{bordered, positions, require, selected, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<Take, A>(), Operator::new::<TakePadded, A>()]
}

/// The slices at `positions`, which are those of `index`.
pub fn taken(a: &Data, axis: usize, index: &Data, positions: &[usize]) -> Data {
    selected(a, axis, positions).reshaped(&[&a.shape[..axis], &index.shape, &a.shape[axis + 1..]].concat())
}

fn draw_shapes(draw: &mut Draw<'_>) -> (Along, Vec<usize>) {
    let along = draw.along(MOST / 4);
    let of_index = draw.any_shape(0, (along.room() / 4).max(1));
    (along, of_index)
}

#[derive(Debug)]
struct Take {
    a: Data,
    axis: isize,
    index: Data,
}

impl Call for Take {
    const NAME: &str = "take";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), index: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (along, of_index) = draw_shapes(draw);
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, index: draw.index(&of_index, along.len(), true) }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        Some(vec![taken(&self.a, axis, &self.index, &positions(&self.index, self.a.shape[axis], true)?)])
    }
}

impl<A: Element> Forms<A> for Take {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().take(self.axis, index)));
        judge.array(typed!(index => a.view().par_take(self.axis, index)));
    }
}

#[derive(Debug)]
struct TakePadded {
    a: Data,
    axis: isize,
    index: Data,
    mode: Mode,
    fill: Data,
}

impl Call for TakePadded {
    const NAME: &str = "take_padded";
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        index: case.array("index"),
        mode: case.named("mode", &Mode::ALL),
        fill: case.array("values"),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (along, of_index) = draw_shapes(draw);
        let reach = draw.pick(&[along.len(), along.len() + 2, 5 * along.len() + 1]);
        Self {
            a: draw.values(dtype, &along.shape),
            axis: along.spelt,
            index: draw.index(&of_index, reach, true),
            mode: draw.pick(&Mode::ALL),
            fill: draw.values(dtype, &[]),
        }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        let len = self.a.shape[axis];
        require(len > 0 || self.mode == Mode::Constant)?;
        let source = |&at: &Bits| self.mode.source(at as isize, len as isize).unwrap_or(len);
        let sources: Vec<usize> = self.index.bits.iter().map(source).collect();
        Some(vec![taken(&bordered(&self.a, axis, 0, 1, &self.fill)?, axis, &self.index, &sources)])
    }
}

impl<A: Element> Forms<A> for TakePadded {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let index = judge.lay_index(&self.index);
        judge.array(typed!(index => a.view().take_padded(self.axis, index, self.mode.pad(&self.fill))));
        judge.array(typed!(index => a.view().par_take_padded(self.axis, index, self.mode.pad(&self.fill))));
    }
}
