//! Questions about each lane of a mask: `count_axis`, `any_axis` and `all_axis`.

use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{by_lanes, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<LaneFlags, A>()]
}

#[derive(Debug)]
struct LaneFlags {
    mask: Data,
    axis: isize,
}

impl Call for LaneFlags {
    const NAME: &str = "lane_flags";
    const READ: Reader<Self> = Some(|case| Self { mask: case.array("a"), axis: case.integer("axis") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let along = draw.along(MOST);
        Self { mask: draw.mask(&along.shape), axis: along.spelt }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.mask.rank())?;
        let mut shape = self.mask.shape.clone();
        shape.remove(axis);
        let ask = |dtype, question: fn(&[Bits]) -> Bits| {
            by_lanes(&self.mask, axis, dtype, 1, &|lane| vec![question(lane)]).reshaped(&shape)
        };
        Some(vec![
            ask(Dtype::Usize, |lane| lane.iter().sum()),
            ask(Dtype::Bool, |lane| lane.contains(&1).into()),
            ask(Dtype::Bool, |lane| (!lane.contains(&0)).into()),
        ])
    }
}

impl<A> Forms<A> for LaneFlags {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = judge.lay_array::<bool>(&self.mask);
        let (mask, axis) = (laid.view(), self.axis);
        for (count, any, all) in [
            (mask.count_axis(axis), mask.any_axis(axis), mask.all_axis(axis)),
            (mask.par_count_axis(axis), mask.par_any_axis(axis), mask.par_all_axis(axis)),
        ] {
            judge.require(count.is_ok() == any.is_ok() && any.is_ok() == all.is_ok(), "only some were refused");
            judge.results(count.and_then(|count| Ok(vec![judge.fresh(count), judge.fresh(any?), judge.fresh(all?)])));
        }
    }
}
