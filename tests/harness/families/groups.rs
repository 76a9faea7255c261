//! `Groups` and `group_reduce`, whose model is that of `index_reduce`.

use ndarray_ops::Result;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Reduction;

use crate::harness::data::{Data, with_len};
use crate::harness::draw::{Draw, MOST, Updates};
use crate::harness::element::{Dtype, Element, How, Rule, Writes};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::{Laid, typed};
use crate::harness::model::{offsets_of, positions, require, selected, updated, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle::{self, Recorded};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<Grouping, A>(), Operator::new::<GroupReduce, A>()]
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Constructor {
    New,
    Skipping,
    FromOffsets,
}

const CONSTRUCTORS: [Constructor; 3] = [Constructor::New, Constructor::Skipping, Constructor::FromOffsets];

/// How to build a `Groups`. As a call, it gives their `order`, `offsets` and `counts`.
#[derive(Debug)]
pub struct Grouping {
    constructor: Constructor,
    /// The labels, or the offsets.
    integers: Data,
    pub groups: usize,
    /// The arguments of each call of `reading`.
    readings: Vec<(Data, usize)>,
}

/// The slices that are in a group, in index order.
pub struct Members {
    labels: Vec<usize>,
    reads: Vec<usize>,
    /// How many slices the values have.
    pub slices: usize,
}

impl Members {
    /// The slices that each of so many groups reads.
    pub fn by_group(&self, count: usize) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); count];
        self.labels.iter().zip(&self.reads).for_each(|(&label, &read)| groups[label].push(read));
        groups
    }
}

impl Grouping {
    pub fn read(case: &mut Recorded, integers: &str) -> Self {
        Self {
            constructor: case.named("constructor", &CONSTRUCTORS),
            integers: case.array(integers),
            groups: case.integer("count") as usize,
            readings: case.list("readings", |pair| (oracle::array(&pair[0]), oracle::len(&pair[1]))),
        }
    }

    /// For values that have so many slices.
    pub fn draw_for(draw: &mut Draw<'_>, groups: usize, slices: usize) -> Self {
        let mut readings = Vec::new();
        let mut len = slices;
        for _ in 0..draw.pick(&[0, 0, 0, 1, 1, 2]) {
            let count = draw.between(len / 2, len + len / 2);
            readings.insert(0, (draw.index(&[count], len, false), len));
            len = count;
        }
        let constructor = draw.pick(&CONSTRUCTORS);
        let shape = draw.spoil(&[len]);
        let integers = match constructor {
            Constructor::New => draw.index(&shape, groups, false),
            Constructor::Skipping => draw.index(&shape, groups + groups / 4, true),
            Constructor::FromOffsets => draw.offsets(groups, len),
        };
        Self { constructor, integers, groups, readings }
    }

    pub fn members(&self) -> Option<Members> {
        let Self { integers, groups, .. } = self;
        require(integers.rank() == 1)?;
        let labels: Vec<usize> = match self.constructor {
            Constructor::New => positions(integers, *groups, false)?,
            Constructor::Skipping => integers.bits.iter().map(|&label| label as usize).collect(),
            Constructor::FromOffsets => {
                let offsets = positions(integers, isize::MAX as usize, false)?;
                require(offsets.first() == Some(&0) && offsets.is_sorted())?;
                (0..*groups).flat_map(|group| vec![group; offsets[group + 1] - offsets[group]]).collect()
            }
        };
        let mut slices = labels.len();
        let (mut reads, labels): (Vec<usize>, _) =
            labels.into_iter().enumerate().filter(|(_, label)| label < groups).unzip();
        for (source, len) in &self.readings {
            require(source.shape == [slices])?;
            let source = positions(source, *len, false)?;
            reads.iter_mut().for_each(|read| *read = source[*read]);
            slices = *len;
        }
        Some(Members { labels, reads, slices })
    }

    /// By the sequential constructor, and by its twin.
    pub fn build(&self, judge: &Judge<'_>) -> [Result<Groups>; 2] {
        let integers = judge.lay_index(&self.integers);
        let groups = self.groups;
        let twins = typed!(integers => match self.constructor {
            Constructor::New => [Groups::new(&integers, groups), Groups::par_new(&integers, groups)],
            Constructor::Skipping => [Groups::skipping(&integers, groups), Groups::par_skipping(&integers, groups)],
            Constructor::FromOffsets => [Groups::from_offsets(&integers), Groups::from_offsets(&integers)],
        });
        twins.map(|groups| {
            self.readings.iter().try_fold(groups?, |groups, (source, len)| {
                let source = judge.lay_index(source);
                typed!(source => groups.reading(source, *len))
            })
        })
    }
}

impl Call for Grouping {
    const NAME: &str = "groups";
    const READ: Reader<Self> = Some(|case| Self::read(case, "a"));

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let groups = draw.len(MOST / 8);
        let slices = draw.len(MOST / 4);
        Self::draw_for(draw, groups, slices)
    }

    fn model(&self) -> Answer {
        let groups = self.members()?.by_group(self.groups);
        let counts: Vec<usize> = groups.iter().map(Vec::len).collect();
        Some(vec![Data::list(&groups.concat()), Data::list(&offsets_of(&counts)), Data::list(&counts)])
    }
}

impl<A> Forms<A> for Grouping {
    fn forms(&self, judge: &Judge<'_>) {
        for groups in self.build(judge) {
            let lists = groups.and_then(|groups| Ok([groups.order()?, groups.offsets()?, groups.counts()?]));
            judge.results(lists.map(|lists| lists.map(|list| judge.fresh(list)).into()));
        }
    }
}

#[derive(Debug)]
struct GroupReduce {
    a: Data,
    axis: isize,
    grouping: Grouping,
    values: Data,
    rule: Rule,
}

impl Call for GroupReduce {
    const NAME: &str = "group_reduce";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        axis: case.integer("axis"),
        grouping: Grouping::read(case, "index"),
        values: case.array("values"),
        rule: case.rule(),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let Updates { along, count, mut rule } = draw.updates(dtype);
        if rule.how == How::Assign {
            rule.how = draw.pick(&dtype.hows()[1..]);
        }
        let groups = along.len() + usize::from(draw.one_in(40));
        let of_values = draw.operand_shape(&along.with_len(count), true);
        let (a, values) = draw.terms(dtype, rule, &along.shape, &of_values);
        Self { a, axis: along.spelt, grouping: Grouping::draw_for(draw, groups, count), values, rule }
    }

    fn model(&self) -> Answer {
        let Self { a, values, .. } = self;
        let Members { labels, reads, slices } = self.grouping.members()?;
        let axis = wrapped(self.axis, a.rank())?;
        require(a.shape[axis] == self.grouping.groups && [0, a.rank()].contains(&values.rank()))?;
        let values = selected(&values.broadcast(&with_len(&a.shape, axis, slices))?, axis, &reads);
        Some(vec![updated(a, &selected(&Data::numbered(&a.shape), axis, &labels), &values, self.rule)?])
    }
}

impl<A: Element> Forms<A> for GroupReduce {
    fn forms(&self, judge: &Judge<'_>) {
        let groups = self.grouping.build(judge);
        A::write(self.rule, &GroupForms { judge, call: self, groups, values: judge.lay_values(&self.values) });
    }
}

struct GroupForms<'a, A> {
    judge: &'a Judge<'a>,
    call: &'a GroupReduce,
    groups: [Result<Groups>; 2],
    values: Laid<A>,
}

impl<A: Element> Writes<A> for GroupForms<'_, A> {
    fn assign(&self) {
        unreachable!("groups are only reduced");
    }

    fn reduce(&self, by: impl Reduction<A>) {
        let Self { judge, call, groups: [groups, twin], values } = self;
        judge.in_place(&call.a, &|a| a.group_reduce(call.axis, &groups.clone()?, values.view(), by));
        judge.in_place(&call.a, &|a| a.par_group_reduce(call.axis, &twin.clone()?, values.view(), by));
    }
}
