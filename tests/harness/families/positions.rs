//! Making positions: `ranges`, `ravel_index` and `unravel_index`.

use ndarray_ops::prelude::*;
use ndarray_ops::ranges;

use crate::harness::data::{Data, row_major_strides};
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::typed;
use crate::harness::model::{common, counts, joined, positions, require};
use crate::harness::operator::{Call, Forms, Operator, Reader};

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<Ranges, A>(), Operator::new::<RavelIndex, A>(), Operator::new::<UnravelIndex, A>()]
}

/// Lengths as an argument of `i64`. Now and then one is negative, or the list has another shape.
pub fn draw_lens(draw: &mut Draw<'_>, lens: &[usize]) -> Data {
    let mut list = Data { dtype: Dtype::I64, ..Data::list(lens) };
    match draw.below(50) {
        47 if !lens.is_empty() => list.bits[draw.below(lens.len())] = -1_i128 as Bits,
        48 => list.shape.insert(0, 1),
        49 => list = Data::filled(Dtype::I64, &[lens.len() + 1], 1),
        _ => {}
    }
    list
}

/// Now and then it has more than 2³² positions.
fn draw_space(draw: &mut Draw<'_>) -> Vec<usize> {
    let mut shape = draw.shape(0, MOST);
    if draw.one_in(4) {
        shape.insert(draw.below(shape.len() + 1), draw.between(1 << 16, 1 << 30));
    }
    shape
}

#[derive(Debug)]
struct Ranges {
    starts: Data,
    counts: Data,
}

impl Call for Ranges {
    const NAME: &str = "ranges";
    const READ: Reader<Self> = Some(|case| Self { starts: case.array("a"), counts: case.array("index") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let len = draw.len(MOST / 8);
        let (of_starts, of_counts) = (draw.operand_shape(&[len], false), draw.operand_shape(&[len], false));
        let (reach, bound) = (draw.pick(&[3, 200, 1 << 30]), draw.pick(&[2, 9, 12, 40]));
        Self { starts: draw.counts(&of_starts, reach), counts: draw.counts(&of_counts, bound) }
    }

    fn model(&self) -> Answer {
        let shape = common(&[&self.starts.shape, &self.counts.shape])?;
        require(shape.len() <= 1)?;
        let pairs = counts(&self.starts.broadcast(&shape)?)?.into_iter().zip(counts(&self.counts.broadcast(&shape)?)?);
        Some(vec![Data::list(&pairs.flat_map(|(start, count)| start..start + count).collect::<Vec<_>>())])
    }
}

impl<A> Forms<A> for Ranges {
    fn forms(&self, judge: &Judge<'_>) {
        let (starts, counts) = (judge.lay_index(&self.starts), judge.lay_index(&self.counts));
        judge.array(typed!(starts => typed!(counts => ranges(starts, counts))));
    }
}

#[derive(Debug)]
struct RavelIndex {
    coordinates: Data,
    shape: Data,
}

impl Call for RavelIndex {
    const NAME: &str = "ravel_index";
    const READ: Reader<Self> = Some(|case| Self { coordinates: case.array("a"), shape: case.array("shape") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let space = draw_space(draw);
        let rows = draw.shape(0, MOST / 8);
        let of_column = [&rows[..], &[1]].concat();
        let mut coordinates = Data::filled(Dtype::U8, &[&rows[..], &[0]].concat(), 0);
        for &len in &space {
            let column = draw.index(&of_column, len, false);
            coordinates = Data { dtype: column.dtype, ..joined(&[&coordinates, &column], rows.len()).unwrap() };
        }
        if coordinates.bits.iter().any(|&bits| coordinates.dtype.truncated(bits) != bits) {
            coordinates.dtype = Dtype::I64;
        }
        if draw.one_in(50) {
            coordinates = Data::filled(Dtype::I64, &[], 0);
        }
        Self { coordinates, shape: draw_lens(draw, &space) }
    }

    fn model(&self) -> Answer {
        let lens = counts(&self.shape)?;
        let (&rank, rows) = self.coordinates.shape.split_last()?;
        require(self.shape.shape == [rank])?;
        let mut flat = Data::filled(Dtype::Usize, rows, 0);
        let strides = row_major_strides(&lens);
        for (at, coordinate) in counts(&self.coordinates)?.into_iter().enumerate() {
            require(coordinate < lens[at % rank])?;
            flat.bits[at / rank] += coordinate as Bits * strides[at % rank] as Bits;
        }
        Some(vec![flat])
    }
}

impl<A> Forms<A> for RavelIndex {
    fn forms(&self, judge: &Judge<'_>) {
        let (coordinates, shape) = (judge.lay_index(&self.coordinates), judge.lay_values::<i64>(&self.shape));
        judge.array(typed!(coordinates => coordinates.ravel_index(shape.view())));
        judge.array(typed!(coordinates => coordinates.par_ravel_index(shape.view())));
    }
}

#[derive(Debug)]
struct UnravelIndex {
    flat: Data,
    shape: Data,
}

impl Call for UnravelIndex {
    const NAME: &str = "unravel_index";
    const READ: Reader<Self> = Some(|case| Self { flat: case.array("a"), shape: case.array("shape") });

    fn draw(draw: &mut Draw<'_>, _: Dtype) -> Self {
        let space = draw_space(draw);
        let own = draw.shape(0, MOST / 8);
        Self { flat: draw.index(&own, space.iter().product(), false), shape: draw_lens(draw, &space) }
    }

    fn model(&self) -> Answer {
        require(self.shape.rank() == 1)?;
        let lens = counts(&self.shape)?;
        let strides = row_major_strides(&lens);
        let mut coordinates = Vec::new();
        for at in positions(&self.flat, lens.iter().product(), false)? {
            coordinates.extend(lens.iter().zip(&strides).map(|(len, &stride)| at / stride as usize % len));
        }
        Some(vec![Data::list(&coordinates).reshaped(&[&self.flat.shape[..], &[lens.len()]].concat())])
    }
}

impl<A> Forms<A> for UnravelIndex {
    fn forms(&self, judge: &Judge<'_>) {
        let (flat, shape) = (judge.lay_index(&self.flat), judge.lay_values::<i64>(&self.shape));
        judge.array(typed!(flat => flat.unravel_index(shape.view())));
        judge.array(typed!(flat => flat.par_unravel_index(shape.view())));
    }
}
