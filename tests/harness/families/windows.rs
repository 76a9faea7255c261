//! Overlapping windows, as a view.

use ndarray_ops::prelude::*;

use super::positions::draw_lens;
use crate::harness::data::{Data, offsets, row_major_strides};
use crate::harness::draw::{Draw, MOST, extent};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::model::{counts, require};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<SlidingWindows, A>()]
}

#[derive(Debug)]
struct SlidingWindows {
    a: Data,
    window: Data,
    step: Data,
}

/// A scalar for all axes, or a list with an entry for each.
fn for_each_axis(given: &Data, rank: usize) -> Option<Vec<usize>> {
    let entries = counts(given)?;
    if given.rank() == 0 { Some(entries.repeat(rank)) } else { (given.shape == [rank]).then_some(entries) }
}

impl Call for SlidingWindows {
    const NAME: &str = "sliding_windows";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), window: case.array("window"), step: case.array("step") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST / 16);
        let mut room = MOST / extent(&shape);
        let (mut window, mut step) = (Vec::new(), Vec::new());
        for &len in &shape {
            let short = draw.between(1, len.min(room)).min(len);
            room /= short.max(1);
            let long = (len + 1 - short).min(len);
            window.push(if draw.one_in(30) { draw.pick(&[0, len + 1]) } else { draw.pick(&[short, short, long]) });
            step.push(if draw.one_in(60) { 0 } else { draw.pick(&[1, 1, 2, 3, short.max(1), len + 1]) });
        }
        let [window, step] = [window, step].map(|lens| match draw.one_in(5) {
            true => Data::filled(Dtype::I64, &[], lens.into_iter().min().unwrap_or(1) as Bits),
            false => draw_lens(draw, &lens),
        });
        Self { a: draw.values(dtype, &shape), window, step }
    }

    fn model(&self) -> Answer {
        let a = &self.a;
        let (window, step) = (for_each_axis(&self.window, a.rank())?, for_each_axis(&self.step, a.rank())?);
        let own = row_major_strides(&a.shape);
        let (mut shape, mut strides) = (Vec::new(), Vec::new());
        for axis in 0..a.rank() {
            require(step[axis] > 0)?;
            shape.push((0..=a.shape[axis].checked_sub(window[axis])?).step_by(step[axis]).count());
            strides.push(own[axis] * step[axis] as isize);
        }
        shape.extend(window);
        strides.extend(own);
        Some(vec![a.picked(&shape, &offsets(0, &shape, &strides))])
    }
}

impl<A: Element> Forms<A> for SlidingWindows {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let (window, step) = (judge.lay_values::<i64>(&self.window), judge.lay_values::<i64>(&self.step));
        judge.exact(a.view().sliding_windows(window.view(), step.view()).map(|view| vec![Data::of(&view)]));
    }
}
