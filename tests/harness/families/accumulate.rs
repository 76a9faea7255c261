//! Running totals: `accumulate`, `cumsum` and `cumsum_inplace`.

use std::cell::Cell;
use std::ops::Add;

use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Accumulation;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Accumulates, Bits, Dtype, Element, How, Rule};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::Laid;
use crate::harness::model::{by_lanes, reduced, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<Accumulate, A>()]
}

const HOWS: [How; 5] = [How::Sum, How::Prod, How::Min, How::Max, How::WideSum];

#[derive(Debug)]
struct Accumulate {
    a: Data,
    axis: isize,
    how: How,
}

impl Call for Accumulate {
    const NAME: &str = "accumulate";
    const COMPUTES: bool = true;
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), how: case.named("reduce", &HOWS) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 2);
        let hows: Vec<How> = HOWS.into_iter().filter(|how| dtype.hows().contains(how)).collect();
        let how = draw.pick(&hows);
        Self { a: draw_terms(draw, dtype, how, &along.shape), axis: along.spelt, how }
    }

    fn model(&self) -> Answer {
        running(&self.a, self.axis, self.how)
    }
}

/// Terms whose totals mostly fit.
pub fn draw_terms(draw: &mut Draw<'_>, dtype: Dtype, how: How, shape: &[usize]) -> Data {
    let (_, mut terms) = draw.terms(dtype, Rule { how, include_self: true }, &[], shape);
    // The totals of integers from the whole range would nearly always be refused.
    if dtype.is_integer() && matches!(how, How::Sum | How::Prod) && !draw.one_in(8) {
        let rarity = draw.pick(&[1, 10, 300]);
        let neutral = Bits::from(how == How::Prod);
        terms = draw.array(dtype, shape, &mut |random| match random % rarity {
            0 => dtype.truncated(Bits::from(random >> 32) % 4).wrapping_sub(Bits::from(dtype.is_signed())),
            _ => neutral,
        });
    }
    terms.broadcast(shape).unwrap()
}

pub fn running(a: &Data, axis: isize, how: How) -> Answer {
    let axis = wrapped(axis, a.rank())?;
    let fits = Cell::new(true);
    let totals = by_lanes(a, axis, a.dtype, a.shape[axis], &|lane| {
        let mut totals = lane.to_vec();
        if let How::Min | How::Max = how {
            (1..lane.len()).for_each(|at| totals[at] = reduced(a.dtype, how, &totals[at - 1..=at]));
            return totals;
        }
        a.dtype.running(how, lane).unwrap_or_else(|| {
            fits.set(false);
            totals
        })
    });
    fits.get().then(|| vec![totals])
}

impl<A: Element> Forms<A> for Accumulate {
    fn forms(&self, judge: &Judge<'_>) {
        A::accumulate(
            self.how,
            &AccumulateForms { judge, terms: &self.a, a: judge.lay_array(&self.a), axis: self.axis },
        );
    }
}

struct AccumulateForms<'a, A> {
    judge: &'a Judge<'a>,
    terms: &'a Data,
    a: Laid<A>,
    axis: isize,
}

impl<A: Element> Accumulates<A> for AccumulateForms<'_, A> {
    fn accumulate(&self, by: impl Accumulation<A>) {
        self.judge.array(self.a.view().accumulate(self.axis, by));
        self.judge.array(self.a.view().par_accumulate(self.axis, by));
    }

    fn cumsum(&self)
    where
        A: Add<Output = A>,
    {
        self.judge.array(self.a.view().cumsum(self.axis));
        self.judge.array(self.a.view().par_cumsum(self.axis));
        self.judge.in_place::<A>(self.terms, &|a| a.cumsum_inplace(self.axis));
        self.judge.in_place::<A>(self.terms, &|a| a.par_cumsum_inplace(self.axis));
    }
}
