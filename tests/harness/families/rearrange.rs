//! Repeating and shifting: `repeat_interleave`, `tile`, `roll`, `roll_axes` and `pad`.

use ndarray_ops::prelude::*;

use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST, extent};
use crate::harness::element::{Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{bordered, positions, require, selected, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle;

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![
        Operator::new::<RepeatInterleave, A>(),
        Operator::new::<Tile, A>(),
        Operator::new::<Roll, A>(),
        Operator::new::<RollAxes, A>(),
        Operator::new::<Padding, A>(),
    ]
}

/// How many times longer each axis may become.
fn draw_growth(draw: &mut Draw<'_>, shape: &[usize]) -> Vec<usize> {
    let mut room = MOST / 2 / extent(shape);
    let mut growth = Vec::new();
    for _ in shape {
        let times = draw.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 9]).min(room);
        room /= times.max(1);
        growth.push(times);
    }
    growth
}

#[derive(Debug)]
struct RepeatInterleave {
    a: Data,
    axis: isize,
    counts: Data,
}

impl Call for RepeatInterleave {
    const NAME: &str = "repeat_interleave";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), counts: case.array("index") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 4);
        let of_counts = draw.operand_shape(&[along.len()], false);
        let bound = draw.pick(&[2, 4, 20, 3000]).min(2 * along.room() / along.len().max(1));
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, counts: draw.counts(&of_counts, bound) }
    }

    fn model(&self) -> Answer {
        let axis = wrapped(self.axis, self.a.rank())?;
        // A count is checked even if broadcasting leaves nothing of it.
        positions(&self.counts, isize::MAX as usize, false)?;
        let counts = self.counts.broadcast(&[self.a.shape[axis]])?.bits;
        let repeated = counts.into_iter().enumerate().flat_map(|(at, count)| vec![at; count as usize]);
        Some(vec![selected(&self.a, axis, &repeated.collect::<Vec<_>>())])
    }
}

impl<A: Element> Forms<A> for RepeatInterleave {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let counts = judge.lay_index(&self.counts);
        judge.array(typed!(counts => a.view().repeat_interleave(self.axis, counts)));
        judge.array(typed!(counts => a.view().par_repeat_interleave(self.axis, counts)));
    }
}

#[derive(Debug)]
struct Tile {
    a: Data,
    times: Vec<usize>,
}

impl Call for Tile {
    const NAME: &str = "tile";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), times: case.list("sizes", oracle::len) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(1, MOST / 4);
        Self { a: draw.values(dtype, &shape), times: draw_growth(draw, &shape) }
    }

    fn model(&self) -> Answer {
        require(self.times.len() == self.a.rank())?;
        let mut result = self.a.clone();
        for (axis, &times) in self.times.iter().enumerate() {
            result = selected(&result, axis, &(0..result.shape[axis]).collect::<Vec<_>>().repeat(times));
        }
        Some(vec![result])
    }
}

impl<A: Element> Forms<A> for Tile {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.array(a.view().tile(&self.times));
        judge.array(a.view().par_tile(&self.times));
    }
}

fn rolled(a: &Data, axis: usize, shift: isize) -> Data {
    let len = a.shape[axis] as isize;
    let sources: Vec<usize> = (0..len).map(|at| (at - shift).rem_euclid(len) as usize).collect();
    selected(a, axis, &sources)
}

fn draw_shift(draw: &mut Draw<'_>, len: usize) -> isize {
    let farthest = if draw.one_in(4) { 2 } else { 2 * len + 1 };
    draw.between(0, 2 * farthest) as isize - farthest as isize
}

#[derive(Debug)]
struct Roll {
    a: Data,
    axis: isize,
    shift: isize,
}

impl Call for Roll {
    const NAME: &str = "roll";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), shift: case.integer("shift") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST);
        let shift = draw_shift(draw, along.len());
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, shift }
    }

    fn model(&self) -> Answer {
        Some(vec![rolled(&self.a, wrapped(self.axis, self.a.rank())?, self.shift)])
    }
}

impl<A: Element> Forms<A> for Roll {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.array(a.view().roll(self.axis, self.shift));
        judge.array(a.view().par_roll(self.axis, self.shift));
    }
}

#[derive(Debug)]
struct RollAxes {
    a: Data,
    shifts: Vec<isize>,
}

impl Call for RollAxes {
    const NAME: &str = "roll_axes";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), shifts: case.list("shifts", oracle::integer) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 2);
        let shifts = draw.spoil(&shape).into_iter().map(|len| draw_shift(draw, len)).collect();
        Self { a: draw.values(dtype, &shape), shifts }
    }

    fn model(&self) -> Answer {
        require(self.shifts.len() == self.a.rank())?;
        Some(vec![self.shifts.iter().enumerate().fold(self.a.clone(), |a, (axis, &shift)| rolled(&a, axis, shift))])
    }
}

impl<A: Element> Forms<A> for RollAxes {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.array(a.view().roll_axes(&self.shifts));
        judge.array(a.view().par_roll_axes(&self.shifts));
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Constant,
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl Mode {
    pub const ALL: [Self; 5] = [Self::Constant, Self::Edge, Self::Reflect, Self::Symmetric, Self::Wrap];

    pub fn pad<A: Element>(self, fill: &Data) -> Pad<A> {
        match self {
            Self::Constant => Pad::Constant(fill.scalar()),
            Self::Edge => Pad::Edge,
            Self::Reflect => Pad::Reflect,
            Self::Symmetric => Pad::Symmetric,
            Self::Wrap => Pad::Wrap,
        }
    }

    /// Where position `at` of an endless axis comes from. `None` if it is from no element.
    pub fn source(self, mut at: isize, len: isize) -> Option<usize> {
        while !(0..len).contains(&at) {
            require(len > 0)?;
            at = match self {
                Self::Constant => return None,
                Self::Wrap => at.rem_euclid(len),
                Self::Symmetric => (if at < 0 { -1 } else { 2 * len - 1 }) - at,
                Self::Reflect if len > 1 => (if at < 0 { 0 } else { 2 * len - 2 }) - at,
                Self::Reflect | Self::Edge => at.clamp(0, len - 1),
            };
        }
        Some(at as usize)
    }
}

#[derive(Debug)]
struct Padding {
    a: Data,
    widths: Vec<(usize, usize)>,
    mode: Mode,
    fill: Data,
}

impl Call for Padding {
    const NAME: &str = "pad";
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        widths: case.list("widths", |pair| (oracle::len(&pair[0]), oracle::len(&pair[1]))),
        mode: case.named("mode", &Mode::ALL),
        fill: case.array("values"),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(1, MOST / 4);
        let widest = draw.pick(&[3, 300, 300]);
        let mut widths = Vec::new();
        for (&len, times) in shape.iter().zip(draw_growth(draw, &shape)) {
            let spare = times.saturating_sub(1) * len.max(1);
            let before = draw.between(0, spare.min(widest));
            widths.push((before, draw.between(0, (spare - before).min(widest))));
        }
        Self { a: draw.values(dtype, &shape), widths, mode: draw.pick(&Mode::ALL), fill: draw.values(dtype, &[]) }
    }

    fn model(&self) -> Answer {
        require(self.widths.len() == self.a.rank())?;
        let mut result = self.a.clone();
        for (axis, &(before, after)) in self.widths.iter().enumerate() {
            result = if self.mode == Mode::Constant {
                bordered(&result, axis, before, after, &self.fill)?
            } else {
                let len = result.shape[axis] as isize;
                let sources = (-(before as isize)..len + after as isize).map(|at| self.mode.source(at, len));
                selected(&result, axis, &sources.collect::<Option<Vec<_>>>()?)
            };
        }
        Some(vec![result])
    }
}

impl<A: Element> Forms<A> for Padding {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        judge.array(a.view().pad(&self.widths, self.mode.pad(&self.fill)));
        judge.array(a.view().par_pad(&self.widths, self.mode.pad(&self.fill)));
    }
}
