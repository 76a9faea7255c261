//! Joining parts of one type: `cat`, `cat![]`, `stack` and `stack_padded`.

use ndarray::ArrayViewD;
use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::Laid;
use crate::harness::model::{bordered, concatenated, joined, require, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle;

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![
        Operator::new::<Cat, A>(),
        Operator::new::<Stack, A>(),
        Operator::new::<StackPadded, A>(),
        Operator::new::<CatMixed, A>(),
    ]
}

fn draw_parts(draw: &mut Draw<'_>, dtype: Dtype, shapes: &[Vec<usize>]) -> Vec<Data> {
    shapes.iter().map(|shape| draw.values(dtype, shape)).collect()
}

fn lay_parts<A: Element>(judge: &Judge<'_>, parts: &[Data]) -> Vec<Laid<A>> {
    let mut laid = Vec::new();
    for (number, part) in parts.iter().enumerate() {
        laid.push(judge.lay_part(number, part));
    }
    laid
}

fn views<A: Element>(parts: &[Laid<A>]) -> Vec<ArrayViewD<'_, A>> {
    let mut views = Vec::new();
    for part in parts {
        views.push(part.view());
    }
    views
}

/// The shape of the output to offer to a call that must fail.
fn guess(parts: &[Data]) -> &[usize] {
    parts.first().map_or(&[], |part| &part.shape)
}

fn stacked(parts: &[Data], axis: isize) -> Option<Data> {
    let first = parts.first()?;
    require(parts.iter().all(|part| part.shape == first.shape))?;
    let axis = wrapped(axis, first.rank() + 1)?;
    let mut parts = parts.to_vec();
    parts.iter_mut().for_each(|part| part.shape.insert(axis, 1));
    joined(&parts.iter().collect::<Vec<_>>(), axis)
}

#[derive(Debug)]
struct Cat {
    axis: isize,
    parts: Vec<Data>,
}

impl Call for Cat {
    const NAME: &str = "cat";
    const READ: Reader<Self> =
        Some(|case| Self { axis: case.integer("axis"), parts: case.list("parts", oracle::array) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (shapes, axis) = draw.parts();
        Self { axis, parts: draw_parts(draw, dtype, &shapes) }
    }

    fn model(&self) -> Answer {
        Some(vec![concatenated(&self.parts, self.axis)?])
    }
}

impl<A: Element> Forms<A> for Cat {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = lay_parts::<A>(judge, &self.parts);
        let parts = views(&laid);
        judge.array(parts.cat(self.axis));
        judge.array(parts.par_cat(self.axis));
        judge.output(guess(&self.parts), &|out| parts.cat_into(self.axis, out));
        judge.output(guess(&self.parts), &|out| parts.par_cat_into(self.axis, out));
    }
}

#[derive(Debug)]
struct Stack {
    axis: isize,
    parts: Vec<Data>,
}

impl Call for Stack {
    const NAME: &str = "stack";
    const READ: Reader<Self> =
        Some(|case| Self { axis: case.integer("axis"), parts: case.list("parts", oracle::array) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let (mut shapes, axis) = if draw.one_in(4) {
            let mut along = draw.along_short_lanes(300, 40);
            let count = along.shape.remove(along.axis);
            (vec![along.shape; count], along.spelt)
        } else {
            let shape = draw.shape(0, MOST / 4);
            let axis = draw.below(shape.len() + 1);
            let axis = draw.spell(axis, shape.len() + 1);
            (vec![shape; draw.few_parts()], axis)
        };
        draw.spoil_one(&mut shapes);
        Self { axis, parts: draw_parts(draw, dtype, &shapes) }
    }

    fn model(&self) -> Answer {
        Some(vec![stacked(&self.parts, self.axis)?])
    }
}

impl<A: Element> Forms<A> for Stack {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = lay_parts::<A>(judge, &self.parts);
        let parts = views(&laid);
        judge.array(parts.stack(self.axis));
        judge.array(parts.par_stack(self.axis));
        judge.output(guess(&self.parts), &|out| parts.stack_into(self.axis, out));
        judge.output(guess(&self.parts), &|out| parts.par_stack_into(self.axis, out));
    }
}

#[derive(Debug)]
struct StackPadded {
    at: PadAt,
    fill: Data,
    parts: Vec<Data>,
}

impl Call for StackPadded {
    const NAME: &str = "stack_padded";
    const READ: Reader<Self> = Some(|case| Self {
        at: case.named("at", &[PadAt::Start, PadAt::End]),
        fill: case.array("values"),
        parts: case.list("parts", oracle::array),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let mut shapes = vec![draw.shape(1, MOST / 4); draw.few_parts()];
        for len in shapes.iter_mut().flatten() {
            *len -= draw.below(*len + 1) / 2;
        }
        draw.spoil_one(&mut shapes);
        let at = draw.pick(&[PadAt::Start, PadAt::End]);
        Self { at, fill: draw.values(dtype, &[]), parts: draw_parts(draw, dtype, &shapes) }
    }

    fn model(&self) -> Answer {
        let rank = self.parts.first()?.rank();
        require(self.parts.iter().all(|part| part.rank() == rank))?;
        let mut parts = self.parts.clone();
        for axis in 0..rank {
            let longest = parts.iter().map(|part| part.shape[axis]).max()?;
            for part in &mut parts {
                let lacking = longest - part.shape[axis];
                let before = if matches!(self.at, PadAt::Start) { lacking } else { 0 };
                *part = bordered(part, axis, before, lacking - before, &self.fill)?;
            }
        }
        Some(vec![stacked(&parts, 0)?])
    }
}

impl<A: Element> Forms<A> for StackPadded {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = lay_parts::<A>(judge, &self.parts);
        let parts = views(&laid);
        judge.array(parts.stack_padded(self.at, self.fill.scalar::<A>()));
        judge.array(parts.par_stack_padded(self.at, self.fill.scalar::<A>()));
    }
}

/// `cat![]`, of 1, 2, 3 or 5 parts.
#[derive(Debug)]
struct CatMixed(Cat);

impl Call for CatMixed {
    const NAME: &str = "cat_mixed";
    const READ: Reader<Self> = Some(|case| Self(Cat::READ.unwrap()(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 4);
        let mut shapes = Vec::new();
        for _ in 0..draw.pick(&[1, 2, 2, 3, 3, 5]) {
            shapes.push(along.with_len(draw.len(along.len().max(1))));
        }
        // Mostly one part keeps the rank.
        let whole = draw.below(shapes.len() + 1);
        for (number, shape) in shapes.iter_mut().enumerate() {
            if number != whole && draw.one_in(2) {
                shape.remove(along.axis);
            }
        }
        draw.spoil_one(&mut shapes);
        Self(Cat { axis: along.spelt, parts: draw_parts(draw, dtype, &shapes) })
    }

    fn model(&self) -> Answer {
        let mut parts = self.0.parts.clone();
        let rank = parts.iter().map(Data::rank).max()?.max(1);
        let axis = wrapped(self.0.axis, rank)?;
        parts.iter_mut().filter(|part| part.rank() + 1 == rank).for_each(|part| part.shape.insert(axis, 1));
        require(parts.iter().all(|part| part.rank() == rank))?;
        Some(vec![joined(&parts.iter().collect::<Vec<_>>(), axis)?])
    }
}

impl<A: Element> Forms<A> for CatMixed {
    fn forms(&self, judge: &Judge<'_>) {
        let (laid, axis) = (lay_parts::<A>(judge, &self.0.parts), self.0.axis);
        judge.array::<A, _>(match &views(&laid)[..] {
            [a] => cat![axis, *a],
            [a, b] => cat![axis, *a, *b],
            [a, b, c] => cat![axis, *a, *b, *c],
            [a, b, c, d, e] => cat![axis, *a, *b, *c, *d, *e],
            parts => panic!("no form has {} parts", parts.len()),
        });
    }
}
