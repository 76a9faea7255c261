//! Reducing groups into a new array: `segment_reduce`.

use std::cell::Cell;

use half::{bf16, f16};
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Min, Prod, SegmentReduction, Sum, WideSum};
use num_complex::{Complex32, Complex64};

use super::accumulate::draw_terms;
use super::groups::{Grouping, Members};
use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Boxed, Dtype, Element, How};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{by_lanes, reduced, require, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<SegmentReduce, A>()]
}

const HOWS: [How; 6] = [How::Sum, How::Prod, How::Min, How::Max, How::WideSum, How::Mean];

#[derive(Debug)]
struct SegmentReduce {
    a: Data,
    axis: isize,
    grouping: Grouping,
    how: How,
}

/// What an empty group gives.
fn neutral(dtype: Dtype, how: How) -> Option<Bits> {
    match (how, dtype) {
        (How::Sum | How::WideSum, _) => Some(0),
        (How::Prod, Dtype::F16) => Some(f16::ONE.bits()),
        (How::Prod, Dtype::Bf16) => Some(bf16::ONE.bits()),
        (How::Prod, Dtype::F32 | Dtype::Complex32) => Some(1_f32.bits()),
        (How::Prod, Dtype::F64 | Dtype::Complex64) => Some(1_f64.bits()),
        (How::Prod, _) => Some(1),
        _ => None,
    }
}

impl Call for SegmentReduce {
    const NAME: &str = "segment_reduce";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        grouping: Grouping::read(case, "index"),
        how: case.named("reduce", &HOWS),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 2);
        // `Boxed` has no zero and no one.
        let how = draw.pick(if dtype == Dtype::Boxed { &[How::Min, How::Max] } else { &dtype.hows()[1..] });
        let slices = along.len() + usize::from(draw.one_in(40));
        let mut groups = draw.len((along.room() / 2).max(1));
        let mut grouping = Grouping::draw_for(draw, groups, slices);
        // Where an empty group is an error, mostly try fewer until there is none.
        if neutral(dtype, how).is_none() && !draw.one_in(8) {
            while groups > 1 && grouping.members().is_some_and(|all| all.by_group(groups).contains(&Vec::new())) {
                groups = (groups / 2).min(slices);
                grouping = Grouping::draw_for(draw, groups, slices);
            }
        }
        Self { a: draw_terms(draw, dtype, how, &along.shape), axis: along.spelt, grouping, how }
    }

    fn model(&self) -> Answer {
        let Self { a, how, .. } = self;
        let members @ Members { slices, .. } = self.grouping.members()?;
        let axis = wrapped(self.axis, a.rank())?;
        let (groups, neutral) = (members.by_group(self.grouping.groups), neutral(a.dtype, *how));
        require(a.shape[axis] == slices && (neutral.is_some() || !groups.contains(&Vec::new())))?;
        let fits = Cell::new(true);
        let total = |terms: Vec<Bits>| {
            if a.dtype.is_integer() && neutral.is_some() && a.dtype.running(*how, &terms).is_none() {
                fits.set(false);
            }
            if terms.is_empty() { neutral.unwrap() } else { reduced(a.dtype, *how, &terms) }
        };
        let totals = by_lanes(a, axis, a.dtype, groups.len(), &|lane| {
            groups.iter().map(|reads| total(reads.iter().map(|&at| lane[at]).collect())).collect()
        });
        fits.get().then(|| vec![totals])
    }
}

impl SegmentReduce {
    fn reduce<A: Element>(&self, judge: &Judge<'_>, by: impl SegmentReduction<A>) {
        let a = judge.lay_array::<A>(&self.a);
        let [groups, twin] = self.grouping.build(judge);
        judge.array(groups.and_then(|groups| a.view().segment_reduce(self.axis, &groups, by)));
        judge.array(twin.and_then(|groups| a.view().par_segment_reduce(self.axis, &groups, by)));
    }
}

impl<A: Element> Forms<A> for SegmentReduce {
    fn forms(&self, judge: &Judge<'_>) {
        // The conditions are constant, so that only the reductions of `A` are compiled.
        macro_rules! by_type {
            (@one $type:ty, [$($how:ident),+]) => {
                if const { A::DTYPE as u8 == <$type>::DTYPE as u8 } {
                    return match self.how {
                        $(How::$how => self.reduce::<$type>(judge, $how),)+
                        how => panic!("{how:?} does not apply"),
                    };
                }
            };
            ($($($type:ty),+ => $hows:tt;)+) => { $($(by_type!(@one $type, $hows);)+)+ };
        }
        by_type! {
            i8, i16, i32, i64, u8, u16, u32, u64 => [Sum, Prod, Min, Max];
            f16, bf16, f32, f64 => [Sum, Prod, Min, Max, WideSum, Mean];
            Complex32, Complex64 => [Sum, Prod];
            bool, Boxed => [Min, Max];
        }
        panic!("{:?} is not listed", A::DTYPE);
    }
}
