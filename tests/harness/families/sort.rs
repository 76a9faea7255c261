//! Sorting, and the best of each lane.

use std::cmp::Ordering;

use ndarray::{Array, Dimension};
use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Along, Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{by_lanes, compare_slices, require, slices_of, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle::Recorded;

pub fn operators<A: Element + PartialOrd>() -> Vec<Operator> {
    vec![
        Operator::new::<Sorting, A>(),
        Operator::new::<Topk, A>(),
        Operator::new::<Extreme, A>(),
        Operator::new::<ArgsortSlices, A>(),
    ]
}

const SORTS: [Sort; 2] = [Sort::Ascending, Sort::Descending];

/// An array, one of its axes and a direction.
#[derive(Debug)]
pub struct Lanes {
    pub a: Data,
    pub axis: isize,
    pub sort: Sort,
}

impl Lanes {
    pub fn read(case: &mut Recorded) -> Self {
        Self { a: case.array("a"), axis: case.integer("axis"), sort: case.named("order", &SORTS) }
    }

    pub fn draw(draw: &mut Draw<'_>, dtype: Dtype, along: &Along) -> Self {
        Self { a: draw.keys(dtype, &along.shape), axis: along.spelt, sort: draw.pick(&SORTS) }
    }

    pub fn directed(&self, ordering: Ordering) -> Ordering {
        if self.sort == Sort::Descending { ordering.reverse() } else { ordering }
    }

    /// The position of a lane's first NaN, or else of the first in its order.
    pub fn best(&self, lane: &[Bits]) -> usize {
        let first_nan = lane.iter().position(|&bits| self.a.dtype.is_nan(bits));
        let first = (0..lane.len()).min_by(|&x, &y| self.directed(self.a.dtype.order(lane[x], lane[y])));
        first_nan.or(first).unwrap()
    }

    /// Each lane in order, and the positions of its values.
    pub fn all(&self) -> Answer {
        self.first(self.a.shape[wrapped(self.axis, self.a.rank())?])
    }

    /// The first `k` values of each lane's order, and their positions.
    fn first(&self, k: usize) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        require(k <= self.a.shape[axis])?;
        let slots = by_lanes(&Data::numbered(&self.a.shape), axis, Dtype::Usize, k, &|slots| {
            let mut slots = slots.to_vec();
            let key = |slot: Bits| self.a.bits[slot as usize];
            slots.sort_by(|&x, &y| self.directed(self.a.dtype.order(key(x), key(y))));
            slots[..k].to_vec()
        });
        let inner: usize = self.a.shape[axis + 1..].iter().product();
        let picked: Vec<usize> = slots.bits.iter().map(|&slot| slot as usize).collect();
        let positions: Vec<usize> = picked.iter().map(|slot| slot / inner % self.a.shape[axis]).collect();
        Some(vec![self.a.picked(&slots.shape, &picked), Data::list(&positions).reshaped(&slots.shape)])
    }
}

fn both<A: Element, D: Dimension>(judge: &Judge<'_>, (values, positions): (Array<A, D>, Array<usize, D>)) -> Vec<Data> {
    vec![judge.fresh(values), judge.fresh(positions)]
}

/// `sorted` and `argsort`.
#[derive(Debug)]
struct Sorting(Lanes);

impl Call for Sorting {
    const NAME: &str = "sort";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self(Lanes::read(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        Self(Lanes::draw(draw, dtype, &along))
    }

    fn model(&self) -> Answer {
        self.0.all()
    }
}

impl<A: Element + PartialOrd> Forms<A> for Sorting {
    fn forms(&self, judge: &Judge<'_>) {
        let Lanes { axis, sort, .. } = self.0;
        let laid = judge.lay_array::<A>(&self.0.a);
        let a = laid.view();
        judge.exact(a.sorted(axis, sort).and_then(|values| Ok(both(judge, (values, a.argsort(axis, sort)?)))));
        judge.exact(a.par_sorted(axis, sort).and_then(|values| Ok(both(judge, (values, a.par_argsort(axis, sort)?)))));
    }
}

#[derive(Debug)]
struct Topk {
    lanes: Lanes,
    k: usize,
}

impl Call for Topk {
    const NAME: &str = "topk";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self { lanes: Lanes::read(case), k: case.integer("count") as usize });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        let most = draw.pick(&[1, along.len() / 12, along.len()]).min(along.len());
        let k = if draw.one_in(12) { draw.pick(&[0, along.len() + 1]) } else { draw.between(most.min(1), most) };
        Self { lanes: Lanes::draw(draw, dtype, &along), k }
    }

    fn model(&self) -> Answer {
        self.lanes.first(self.k)
    }
}

impl<A: Element + PartialOrd> Forms<A> for Topk {
    fn forms(&self, judge: &Judge<'_>) {
        let Lanes { axis, sort, .. } = self.lanes;
        let a = judge.lay_array::<A>(&self.lanes.a);
        judge.exact(a.view().topk(axis, self.k, sort).map(|best| both(judge, best)));
        judge.exact(a.view().par_topk(axis, self.k, sort).map(|best| both(judge, best)));
    }
}

/// `argmin_axis` if it ascends, and otherwise `argmax_axis`.
#[derive(Debug)]
struct Extreme(Lanes);

impl Call for Extreme {
    const NAME: &str = "extreme";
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
        let found = by_lanes(a, axis, Dtype::Usize, 1, &|lane| vec![lanes.best(lane) as Bits]);
        Some(vec![found.reshaped(&shape)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for Extreme {
    fn forms(&self, judge: &Judge<'_>) {
        let Lanes { axis, sort, .. } = self.0;
        let a = judge.lay_array::<A>(&self.0.a);
        if sort == Sort::Ascending {
            judge.array(a.view().argmin_axis(axis));
            judge.array(a.view().par_argmin_axis(axis));
        } else {
            judge.array(a.view().argmax_axis(axis));
            judge.array(a.view().par_argmax_axis(axis));
        }
    }
}

#[derive(Debug)]
struct ArgsortSlices(Lanes);

impl Call for ArgsortSlices {
    const NAME: &str = "argsort_slices";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self(Lanes::read(case)));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        Self(Lanes::draw(draw, dtype, &along))
    }

    fn model(&self) -> Answer {
        let Self(lanes @ Lanes { a, .. }) = self;
        let slices = slices_of(a, wrapped(lanes.axis, a.rank())?);
        let mut order: Vec<usize> = (0..slices.len()).collect();
        order.sort_by(|&x, &y| lanes.directed(compare_slices(a.dtype, &slices[x], &slices[y])));
        Some(vec![Data::list(&order)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for ArgsortSlices {
    fn forms(&self, judge: &Judge<'_>) {
        let Lanes { axis, sort, .. } = self.0;
        let a = judge.lay_array::<A>(&self.0.a);
        judge.array(a.view().argsort_slices(axis, sort));
        judge.array(a.view().par_argsort_slices(axis, sort));
    }
}
