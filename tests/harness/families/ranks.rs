//! What follows from a sort: `sort_inplace`, `argsort_by`, `sorted_at`, `min_axis` and `max_axis`.

use ndarray_ops::prelude::*;

use super::sort::Lanes;
use super::take::taken;
use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{by_lanes, positions, require, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element + PartialOrd>() -> Vec<Operator> {
    vec![
        Operator::new::<SortInplace, A>(),
        Operator::new::<ArgsortBy, A>(),
        Operator::new::<SortedAt, A>(),
        Operator::new::<ExtremeValues, A>(),
    ]
}

#[derive(Debug)]
struct SortInplace(Lanes);

impl Call for SortInplace {
    const NAME: &str = "sort_inplace";
    const READ: Reader<Self> = Some(|case| Self(Lanes::read(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        Self(Lanes::draw(draw, dtype, &along))
    }

    fn model(&self) -> Answer {
        Some(vec![self.0.all()?.remove(0)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for SortInplace {
    fn forms(&self, judge: &Judge<'_>) {
        let Lanes { axis, sort, .. } = self.0;
        judge.in_place::<A>(&self.0.a, &|a| a.sort_inplace(axis, sort));
        judge.in_place::<A>(&self.0.a, &|a| a.par_sort_inplace(axis, sort));
    }
}

#[derive(Debug)]
struct ArgsortBy(Lanes);

impl Call for ArgsortBy {
    const NAME: &str = "argsort_by";
    const READ: Reader<Self> = Some(|case| Self(Lanes::read(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        Self(Lanes::draw(draw, dtype, &along))
    }

    fn model(&self) -> Answer {
        Some(vec![self.0.all()?.remove(1)])
    }
}

/// Only the comparison looks at an element, so it runs on their bits, and a sort is compiled once for all types.
impl<A> Forms<A> for ArgsortBy {
    fn forms(&self, judge: &Judge<'_>) {
        self.0.argsort_by(judge);
    }
}

impl Lanes {
    fn argsort_by(&self, judge: &Judge<'_>) {
        let bits = self.a.bits.iter().map(|&bits| Dtype::U64.truncated(bits)).collect();
        let a = judge.lay_array::<u64>(&Data::new(Dtype::U64, &self.a.shape, bits));
        let compare = |&x: &u64, &y: &u64| self.directed(self.a.dtype.order(x.into(), y.into()));
        judge.array(a.view().argsort_by(self.axis, compare));
        judge.array(a.view().par_argsort_by(self.axis, compare));
    }
}

#[derive(Debug)]
struct SortedAt {
    lanes: Lanes,
    ranks: Data,
}

impl Call for SortedAt {
    const NAME: &str = "sorted_at";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self {
        lanes: Lanes { a: case.array("a"), axis: case.integer("axis"), sort: Sort::Ascending },
        ranks: case.array("index"),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 4);
        let room = draw.pick(&[1, 3, 8, along.room() / 4]);
        let of_ranks = draw.any_shape(0, room.max(1));
        let lanes = Lanes { sort: Sort::Ascending, ..Lanes::draw(draw, dtype, &along) };
        Self { lanes, ranks: draw.index(&of_ranks, along.len(), true) }
    }

    fn model(&self) -> Answer {
        let sorted = self.lanes.all()?.remove(0);
        let axis = wrapped(self.lanes.axis, sorted.rank())?;
        Some(vec![taken(&sorted, axis, &self.ranks, &positions(&self.ranks, sorted.shape[axis], true)?)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for SortedAt {
    fn forms(&self, judge: &Judge<'_>) {
        let (a, axis) = (judge.lay_array::<A>(&self.lanes.a), self.lanes.axis);
        let ranks = judge.lay_index(&self.ranks);
        for found in typed!(ranks => [a.view().sorted_at(axis, &ranks), a.view().par_sorted_at(axis, &ranks)]) {
            judge.exact(found.map(|values| vec![judge.fresh(values)]));
        }
    }
}

/// `min_axis` if it ascends, and otherwise `max_axis`.
#[derive(Debug)]
struct ExtremeValues(Lanes);

impl Call for ExtremeValues {
    const NAME: &str = "extreme_values";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self(Lanes::read(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 2);
        Self(Lanes::draw(draw, dtype, &along))
    }

    fn model(&self) -> Answer {
        let Self(lanes @ Lanes { a, .. }) = self;
        let axis = wrapped(lanes.axis, a.rank())?;
        let mut shape = a.shape.clone();
        require(shape.remove(axis) > 0)?;
        Some(vec![by_lanes(a, axis, a.dtype, 1, &|lane| vec![lane[lanes.best(lane)]]).reshaped(&shape)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for ExtremeValues {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = judge.lay_array::<A>(&self.0.a);
        let (a, axis) = (laid.view(), self.0.axis);
        let twins = match self.0.sort == Sort::Ascending {
            true => [a.min_axis(axis), a.par_min_axis(axis)],
            false => [a.max_axis(axis), a.par_max_axis(axis)],
        };
        for found in twins {
            judge.exact(found.map(|values| vec![judge.fresh(values)]));
        }
    }
}
