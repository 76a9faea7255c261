//! The operators that take a mask.

use ndarray_ops::prelude::*;

use crate::harness::data::{Data, row_major_strides};
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element, Rule};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{common, require, selected, updated, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![
        Operator::new::<Compress, A>(),
        Operator::new::<MaskedSelect, A>(),
        Operator::new::<MaskedFill, A>(),
        Operator::new::<MaskedScatter, A>(),
        Operator::new::<IfElse, A>(),
        Operator::new::<Argwhere, A>(),
        Operator::new::<Flatnonzero, A>(),
    ]
}

fn masked(a: &Data, mask: &Data) -> Option<Data> {
    let trues = mask.broadcast(&a.shape)?.trues();
    Some(a.picked(&[trues.len()], &trues))
}

fn draw_mask(draw: &mut Draw<'_>, shape: &[usize]) -> Data {
    let own = draw.operand_shape(shape, false);
    draw.mask(&own)
}

fn draw_operand(draw: &mut Draw<'_>, dtype: Dtype, shape: &[usize]) -> Data {
    let own = draw.operand_shape(shape, false);
    draw.values(dtype, &own)
}

#[derive(Debug)]
struct Compress {
    a: Data,
    axis: isize,
    mask: Data,
}

impl Call for Compress {
    const NAME: &str = "compress";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), mask: case.array("mask") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let of_mask = draw.spoil(&[along.len()]);
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, mask: draw.mask(&of_mask) }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        require(self.mask.shape == [self.a.shape[axis]])?;
        Some(vec![selected(&self.a, axis, &self.mask.trues())])
    }
}

impl<A: Element> Forms<A> for Compress {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let mask = judge.lay_mask(&self.mask);
        judge.array(a.view().compress(self.axis, mask.view()));
        judge.array(a.view().par_compress(self.axis, mask.view()));
    }
}

#[derive(Debug)]
struct MaskedSelect {
    a: Data,
    mask: Data,
}

impl Call for MaskedSelect {
    const NAME: &str = "masked_select";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), mask: case.array("mask") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST);
        Self { a: draw_operand(draw, dtype, &shape), mask: draw_mask(draw, &shape) }
    }

    fn model(&self) -> Answer {
        let shape = common(&[&self.a.shape, &self.mask.shape])?;
        Some(vec![masked(&self.a.broadcast(&shape)?, &self.mask)?])
    }
}

impl<A: Element> Forms<A> for MaskedSelect {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let mask = judge.lay_mask(&self.mask);
        judge.array(a.view().masked_select(mask.view()));
        judge.array(a.view().par_masked_select(mask.view()));
        let fills = |count: usize, len: usize| {
            judge.require(count == len, "the count is not that of the result");
            Ok(())
        };
        judge.output(&[9], &|out| fills(a.view().masked_select_into(mask.view(), out)?, out.len()));
        judge.output(&[9], &|out| fills(a.view().par_masked_select_into(mask.view(), out)?, out.len()));
    }
}

#[derive(Debug)]
struct MaskedFill {
    a: Data,
    mask: Data,
    value: Data,
}

impl Call for MaskedFill {
    const NAME: &str = "masked_fill";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), mask: case.array("mask"), value: case.array("values") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST);
        Self { a: draw.values(dtype, &shape), mask: draw_mask(draw, &shape), value: draw.values(dtype, &[]) }
    }

    fn model(&self) -> Answer {
        let slots = masked(&Data::numbered(&self.a.shape), &self.mask)?;
        Some(vec![updated(&self.a, &slots, &self.value, Rule::ASSIGN)?])
    }
}

impl<A: Element> Forms<A> for MaskedFill {
    fn forms(&self, judge: &Judge<'_>) {
        let mask = judge.lay_mask(&self.mask);
        judge.in_place::<A>(&self.a, &|a| a.masked_fill(mask.view(), self.value.scalar()));
        judge.in_place::<A>(&self.a, &|a| a.par_masked_fill(mask.view(), self.value.scalar()));
    }
}

#[derive(Debug)]
struct MaskedScatter {
    a: Data,
    mask: Data,
    source: Data,
}

impl Call for MaskedScatter {
    const NAME: &str = "masked_scatter";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), mask: case.array("mask"), source: case.array("values") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(1, MOST);
        let mask = draw_mask(draw, &shape);
        let count = mask.broadcast(&shape).map_or(0, |mask| mask.trues().len());
        let rows = Some(draw.pick(&[1, 2, 3])).filter(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
        let of_source = draw.spoil(&[rows, count / rows]);
        Self { a: draw.values(dtype, &shape), mask, source: draw.values(dtype, &of_source) }
    }

    fn model(&self) -> Answer {
        let slots = masked(&Data::numbered(&self.a.shape), &self.mask)?;
        require(slots.bits.len() == self.source.bits.len())?;
        Some(vec![updated(&self.a, &slots.reshaped(&self.source.shape), &self.source, Rule::ASSIGN)?])
    }
}

impl<A: Element> Forms<A> for MaskedScatter {
    fn forms(&self, judge: &Judge<'_>) {
        let mask = judge.lay_mask(&self.mask);
        let source = judge.lay_values::<A>(&self.source);
        judge.in_place(&self.a, &|a| a.masked_scatter(mask.view(), source.view()));
        judge.in_place(&self.a, &|a| a.par_masked_scatter(mask.view(), source.view()));
    }
}

#[derive(Debug)]
struct IfElse {
    mask: Data,
    if_true: Data,
    if_false: Data,
}

impl Call for IfElse {
    const NAME: &str = "if_else";
    const READ: Reader<Self> =
        Some(|case| Self { mask: case.array("mask"), if_true: case.array("a"), if_false: case.array("values") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST);
        let if_false = if draw.one_in(8) { draw.values(dtype, &[]) } else { draw_operand(draw, dtype, &shape) };
        Self { mask: draw_mask(draw, &shape), if_true: draw_operand(draw, dtype, &shape), if_false }
    }

    fn model(&self) -> Answer {
        let shape = common(&[&self.mask.shape, &self.if_true.shape, &self.if_false.shape])?;
        let if_true = self.if_true.broadcast(&shape)?;
        let mut result = self.if_false.broadcast(&shape)?;
        for at in self.mask.broadcast(&shape)?.trues() {
            result.bits[at] = if_true.bits[at];
        }
        Some(vec![result])
    }
}

impl<A: Element> Forms<A> for IfElse {
    fn forms(&self, judge: &Judge<'_>) {
        let mask = judge.lay_mask(&self.mask);
        let if_true = judge.lay_array::<A>(&self.if_true);
        let if_false = judge.lay_values::<A>(&self.if_false);
        judge.array(mask.view().if_else(if_true.view(), if_false.view()));
        judge.array(mask.view().par_if_else(if_true.view(), if_false.view()));
    }
}

#[derive(Debug)]
struct Argwhere {
    mask: Data,
}

impl Call for Argwhere {
    const NAME: &str = "argwhere";
    const READ: Reader<Self> = Some(|case| Self { mask: case.array("a") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let shape = draw.shape(0, MOST);
        Self { mask: draw.mask(&shape) }
    }

    fn model(&self) -> Answer {
        let trues = self.mask.trues();
        let strides = row_major_strides(&self.mask.shape);
        let mut coordinates = Vec::new();
        for at in &trues {
            for (len, &stride) in self.mask.shape.iter().zip(&strides) {
                coordinates.push((at / stride as usize % len) as Bits);
            }
        }
        Some(vec![Data::new(Dtype::Usize, &[trues.len(), self.mask.rank()], coordinates)])
    }
}

impl<A> Forms<A> for Argwhere {
    fn forms(&self, judge: &Judge<'_>) {
        let mask = judge.lay_mask(&self.mask);
        judge.array(mask.view().argwhere());
        judge.array(mask.view().par_argwhere());
    }
}

#[derive(Debug)]
struct Flatnonzero {
    mask: Data,
}

impl Call for Flatnonzero {
    const NAME: &str = "flatnonzero";
    const READ: Reader<Self> = Some(|case| Self { mask: case.array("a") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 2);
        Self { mask: draw.mask(&shape) }
    }

    fn model(&self) -> Answer {
        Some(vec![Data::list(&self.mask.trues())])
    }
}

impl<A> Forms<A> for Flatnonzero {
    fn forms(&self, judge: &Judge<'_>) {
        let mask = judge.lay_mask(&self.mask);
        judge.array(mask.view().flatnonzero());
        judge.array(mask.view().par_flatnonzero());
    }
}
