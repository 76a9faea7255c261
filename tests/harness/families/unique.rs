//! Distinct values, and how often each occurs.

use ndarray::Dimension;
use ndarray_ops::Unique;
use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{compare_slices, offsets_of, positions, require, selected, slices_of, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element + PartialOrd>() -> Vec<Operator> {
    vec![
        Operator::new::<UniqueAll, A>(),
        Operator::new::<UniqueSlices, A>(),
        Operator::new::<Bincount, A>(),
        Operator::new::<UniqueCounts, A>(),
        Operator::new::<UniqueConsecutive, A>(),
        Operator::new::<ByKey, A>(),
    ]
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

#[derive(Debug)]
struct UniqueCounts(UniqueAll);

impl Call for UniqueCounts {
    const NAME: &str = "unique_counts";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self(UniqueAll { a: case.array("a") }));

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        Self(UniqueAll::draw(draw, dtype))
    }

    fn model(&self) -> Answer {
        let all = self.0.model()?;
        Some(vec![all[0].clone(), all[3].clone()])
    }
}

impl<A: Element + PartialOrd> Forms<A> for UniqueCounts {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.0.a);
        for found in [a.view().unique_counts(), a.view().par_unique_counts()] {
            judge.exact(found.map(|(values, counts)| vec![judge.fresh(values), judge.fresh(counts)]));
        }
    }
}

#[derive(Debug)]
struct UniqueConsecutive {
    a: Data,
}

impl Call for UniqueConsecutive {
    const NAME: &str = "unique_consecutive";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 2);
        let mut a = draw.keys(dtype, &shape);
        for at in draw.mask(&shape).trues().into_iter().filter(|&at| at > 0) {
            a.bits[at] = a.bits[at - 1];
        }
        Self { a }
    }

    fn model(&self) -> Answer {
        let a = &self.a;
        let counts: Vec<usize> = a.bits.chunk_by(|&x, &y| a.dtype.order(x, y).is_eq()).map(<[_]>::len).collect();
        let offsets = offsets_of(&counts);
        Some(vec![a.picked(&[counts.len()], &offsets[..counts.len()]), Data::list(&counts), Data::list(&offsets)])
    }
}

impl<A: Element + PartialOrd> Forms<A> for UniqueConsecutive {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        for found in [a.view().unique_consecutive(), a.view().par_unique_consecutive()] {
            judge.exact(
                found.map(|runs| vec![judge.fresh(runs.values), judge.fresh(runs.counts), judge.fresh(runs.offsets)]),
            );
        }
    }
}

/// The keys, and the `order` and `counts` of their groups.
#[derive(Debug)]
struct ByKey {
    keys: Data,
}

impl Call for ByKey {
    const NAME: &str = "by_key";
    const READ: Reader<Self> = Some(|case| Self { keys: case.array("a") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = if draw.one_in(15) { draw.any_shape(0, 50) } else { vec![draw.len(MOST / 8)] };
        Self { keys: draw.keys(dtype, &shape) }
    }

    fn model(&self) -> Answer {
        require(self.keys.rank() == 1)?;
        let [values, _, inverse, counts] = distinct(&self.keys, 0);
        let mut order: Vec<usize> = (0..inverse.bits.len()).collect();
        order.sort_by_key(|&at| inverse.bits[at]);
        Some(vec![values, Data::list(&order), counts])
    }
}

impl<A: Element + PartialOrd> Forms<A> for ByKey {
    fn forms(&self, judge: &Judge<'_>) {
        let keys = judge.lay_array::<A>(&self.keys);
        for found in [Groups::by_key::<A>(keys.view()), Groups::par_by_key::<A>(keys.view())] {
            judge.exact(found.and_then(|(keys, groups)| {
                Ok(vec![judge.fresh(keys), judge.fresh(groups.order()?), judge.fresh(groups.counts()?)])
            }));
        }
    }
}
