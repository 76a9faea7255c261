//! Running totals: `accumulate` and `cumsum`.

use std::ops::Add;

use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Accumulation;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Accumulates, Dtype, Element, How, Rule};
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
        let (_, terms) = draw.terms(dtype, Rule { how, include_self: true }, &[], &along.shape);
        Self { a: terms.broadcast(&along.shape).unwrap(), axis: along.spelt, how }
    }

    fn model(&self) -> Answer {
        let Self { a, how, .. } = self;
        let axis = wrapped(self.axis, a.rank())?;
        Some(vec![by_lanes(a, axis, a.dtype, a.shape[axis], &|lane| {
            if *how == How::WideSum {
                return a.dtype.wide_sums(lane);
            }
            let mut totals = lane.to_vec();
            for at in 1..totals.len() {
                totals[at] = reduced(a.dtype, *how, &totals[at - 1..=at]);
            }
            totals
        })])
    }
}

impl<A: Element> Forms<A> for Accumulate {
    fn forms(&self, judge: &Judge<'_>) {
        A::accumulate(self.how, &AccumulateForms { judge, a: judge.lay_array(&self.a), axis: self.axis });
    }
}

struct AccumulateForms<'a, A> {
    judge: &'a Judge<'a>,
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
    }
}
