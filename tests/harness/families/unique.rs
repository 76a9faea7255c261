//! Distinct values, and how often each occurs.

use ndarray::Dimension;
use ndarray_ops::Unique;
use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{compare_slices, positions, selected, slices_of, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element + PartialOrd>() -> Vec<Operator> {
    vec![Operator::new::<UniqueAll, A>(), Operator::new::<UniqueSlices, A>(), Operator::new::<Bincount, A>()]
}

/// The fields of a [`Unique`], for the slices of an axis.
fn distinct(a: &Data, axis: usize) -> [Data; 4] {
    let slices = slices_of(a, axis);
    let compare = |&x: &usize, &y: &usize| compare_slices(a.dtype, &slices[x], &slices[y]);
    let mut order: Vec<usize> = (0..slices.len()).collect();
    order.sort_by(compare);
    let mut first = Vec::new();
    let mut inverse = vec![0; order.len()];
    let mut counts = Vec::new();
    for alike in order.chunk_by(|x, y| compare(x, y).is_eq()) {
        alike.iter().for_each(|&at| inverse[at] = first.len());
        first.push(alike[0]);
        counts.push(alike.len());
    }
    [selected(a, axis, &first), Data::list(&first), Data::list(&inverse), Data::list(&counts)]
}

fn fields<A: Element, D: Dimension, E: Dimension>(judge: &Judge<'_>, found: Unique<A, D, E>) -> Vec<Data> {
    vec![judge.fresh(found.values), judge.fresh(found.first), judge.fresh(found.inverse), judge.fresh(found.counts)]
}

/// Also `unique`, whose values come last.
#[derive(Debug)]
struct UniqueAll {
    a: Data,
}

impl Call for UniqueAll {
    const NAME: &str = "unique";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 16);
        Self { a: draw.keys(dtype, &shape) }
    }

    fn model(&self) -> Answer {
        let [values, first, inverse, counts] = distinct(&self.a.clone().reshaped(&[self.a.bits.len()]), 0);
        Some(vec![values.clone(), first, inverse.reshaped(&self.a.shape), counts, values])
    }
}

impl<A: Element + PartialOrd> Forms<A> for UniqueAll {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = judge.lay_array::<A>(&self.a);
        let a = laid.view();
        let results = |all, values| [fields(judge, all), vec![judge.fresh(values)]].concat();
        judge.exact(a.unique_all().and_then(|all| Ok(results(all, a.unique()?))));
        judge.exact(a.par_unique_all().and_then(|all| Ok(results(all, a.par_unique()?))));
    }
}

#[derive(Debug)]
struct UniqueSlices {
    a: Data,
    axis: isize,
}

impl Call for UniqueSlices {
    const NAME: &str = "unique_slices";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), axis: case.integer("axis") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 8);
        let kinds = draw.between(1, along.len());
        let slices = draw.keys(dtype, &along.with_len(kinds));
        let picks: Vec<usize> = (0..along.len()).map(|_| draw.random() as usize % kinds).collect();
        Self { a: selected(&slices, along.axis, &picks), axis: along.spelt }
    }

    fn model(&self) -> Answer {
        Some(distinct(&self.a, wrapped(self.axis, self.a.rank())?).into())
    }
}

impl<A: Element + PartialOrd> Forms<A> for UniqueSlices {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.exact(a.view().unique_slices(self.axis).map(|found| fields(judge, found)));
        judge.exact(a.view().par_unique_slices(self.axis).map(|found| fields(judge, found)));
    }
}

#[derive(Debug)]
struct Bincount {
    labels: Data,
    least_len: usize,
}

impl Call for Bincount {
    const NAME: &str = "bincount";
    const READ: Reader<Self> = Some(|case| Self { labels: case.array("a"), least_len: case.integer("count") as usize });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 4);
        let bound = draw.len(MOST);
        Self { labels: draw.index(&shape, bound, false), least_len: draw.pick(&[0, 0, bound / 2, bound + 3]) }
    }

    fn model(&self) -> Answer {
        let mut counts = vec![0; self.least_len];
        for label in positions(&self.labels, isize::MAX as usize, false)? {
            counts.resize(counts.len().max(label + 1), 0);
            counts[label] += 1;
        }
        Some(vec![Data::list(&counts)])
    }
}

impl<A> Forms<A> for Bincount {
    fn forms(&self, judge: &Judge<'_>) {
        let labels = judge.lay_index(&self.labels);
        judge.array(typed!(labels => labels.bincount(self.least_len)));
        judge.array(typed!(labels => labels.par_bincount(self.least_len)));
    }
}
