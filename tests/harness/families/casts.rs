//! Converting the element type: `cast`, `unbind_cast`, `cat_cast` and `cumsum_cast`.

use half::{bf16, f16};
use ndarray::IxDyn;
use ndarray_ops::prelude::*;
use ndarray_ops::{CastPart, Primitive, cat_cast, cat_cast_into, par_cat_cast, par_cat_cast_into};

use super::accumulate::running;
use crate::harness::data::Data;
use crate::harness::draw::{Draw, MOST};
use crate::harness::element::{Bits, Dtype, Element, How, by_primitive};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::Laid;
use crate::harness::model::{concatenated, unbound};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle;

/// `A` is the target of `cat_cast`, and the source of the rest. The other types are drawn.
pub fn operators<A: Element + Primitive>() -> Vec<Operator> {
    vec![
        Operator::new::<Cast, A>(),
        Operator::new::<UnbindCast, A>(),
        Operator::new::<CatCast, A>(),
        Operator::new::<CumsumCast, A>(),
    ]
}

/// Often any bits at all, or few of them, for the sake of infinities, subnormals and small integers.
fn draw_source(draw: &mut Draw<'_>, dtype: Dtype, shape: &[usize]) -> Data {
    match draw.below(4) {
        0 => draw.array(dtype, shape, &mut |random| dtype.truncated(random.into())),
        1 => draw.array(dtype, shape, &mut |random| dtype.truncated((random as i64 >> (random % 64)) as Bits)),
        _ => draw.values(dtype, shape),
    }
}

#[derive(Debug)]
struct Cast {
    a: Data,
    to: Dtype,
}

impl Call for Cast {
    const NAME: &str = "cast";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), to: case.dtype("to") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let shape = draw.shape(0, MOST);
        Self { a: draw_source(draw, dtype, &shape), to: draw.pick(&Dtype::PRIMITIVES) }
    }

    fn model(&self) -> Answer {
        Some(vec![converted(&self.a, self.to)])
    }
}

impl<A: Element + Primitive> Forms<A> for Cast {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        by_primitive!(self.to, B => cast_forms::<A, B>(judge, &a));
    }
}

fn cast_forms<A: Element + Primitive, B: Element + Primitive>(judge: &Judge<'_>, a: &Laid<A>) {
    judge.array(a.view().cast::<B>());
    judge.array(a.view().par_cast::<B>());
    judge.output::<B>(&[], &|out| a.view().cast_into(out));
    judge.output::<B>(&[], &|out| a.view().par_cast_into(out));
}

#[derive(Debug)]
struct CumsumCast {
    a: Data,
    axis: isize,
    to: Dtype,
}

impl Call for CumsumCast {
    const NAME: &str = "cumsum_cast";
    const COMPUTES: bool = true;
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), to: case.dtype("to") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = draw.along(MOST / 2);
        let to = draw.pick(&[Dtype::U8, Dtype::I64, Dtype::F16, Dtype::F32]);
        Self { a: draw.values(dtype, &along.shape), axis: along.spelt, to }
    }

    fn model(&self) -> Answer {
        running(&converted(&self.a, self.to), self.axis, How::Sum)
    }
}

impl<A: Element + Primitive> Forms<A> for CumsumCast {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        by_primitive!(@among self.to, B => {
            judge.array(a.view().cumsum_cast::<B>(self.axis));
            judge.array(a.view().par_cumsum_cast::<B>(self.axis));
        }, U8 = u8, I64 = i64, F16 = f16, F32 = f32);
    }
}

#[derive(Debug)]
struct UnbindCast {
    a: Data,
    axis: isize,
    to: Dtype,
}

impl Call for UnbindCast {
    const NAME: &str = "unbind_cast";
    const READ: Reader<Self> =
        Some(|case| Self { a: case.array("a"), axis: case.integer("axis"), to: case.dtype("to") });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let along = if draw.one_in(3) { draw.along_short_lanes(300, 40) } else { draw.along(MOST / 4) };
        Self { a: draw_source(draw, dtype, &along.shape), axis: along.spelt, to: draw.pick(&Dtype::PRIMITIVES) }
    }

    fn model(&self) -> Answer {
        unbound(&converted(&self.a, self.to), self.axis)
    }
}

impl<A: Element + Primitive> Forms<A> for UnbindCast {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        by_primitive!(self.to, B => unbind_forms::<A, B>(judge, &a, self.axis));
    }
}

fn unbind_forms<A: Element + Primitive, B: Element + Primitive>(judge: &Judge<'_>, a: &Laid<A>, axis: isize) {
    judge.arrays(a.view().unbind_cast::<B>(axis));
    judge.arrays(a.view().par_unbind_cast::<B>(axis));
    judge.outputs::<B>(&|outs| a.view().unbind_cast_into(axis, outs));
    judge.outputs::<B>(&|outs| a.view().par_unbind_cast_into(axis, outs));
}

#[derive(Debug)]
struct CatCast {
    axis: isize,
    to: Dtype,
    parts: Vec<Data>,
}

impl Call for CatCast {
    const NAME: &str = "cat_cast";
    const READ: Reader<Self> = Some(|case| Self {
        axis: case.integer("axis"),
        to: case.dtype("to"),
        parts: case.list("parts", oracle::array),
    });

    fn draw(draw: &mut Draw<'_>, to: Dtype) -> Self {
        let (shapes, axis) = draw.parts();
        let usual = draw.pick(&Dtype::PRIMITIVES);
        let are_mixed = draw.one_in(2);
        let mut parts = Vec::new();
        for shape in &shapes {
            let dtype = if are_mixed { draw.pick(&Dtype::PRIMITIVES) } else { usual };
            parts.push(draw_source(draw, dtype, shape));
        }
        Self { axis, to, parts }
    }

    fn model(&self) -> Answer {
        let parts: Vec<Data> = self.parts.iter().map(|part| converted(part, self.to)).collect();
        Some(vec![concatenated(&parts, self.axis)?])
    }
}

impl<B: Element + Primitive> Forms<B> for CatCast {
    fn forms(&self, judge: &Judge<'_>) {
        let mut laid: Vec<Box<dyn Convertible<B>>> = Vec::new();
        for (number, part) in self.parts.iter().enumerate() {
            laid.push(by_primitive!(part.dtype, A => Box::new(judge.lay_part::<A>(number, part))));
        }
        let views: Vec<_> = laid.iter().map(|part| part.as_part()).collect();
        let parts: Vec<_> = views.iter().map(|view| &**view).collect();
        judge.array(cat_cast(&parts, self.axis));
        judge.array(par_cat_cast(&parts, self.axis));
        judge.output(&[1], &|out| cat_cast_into(&parts, self.axis, out));
        judge.output(&[1], &|out| par_cat_cast_into(&parts, self.axis, out));
    }
}

/// A part of any type, in memory.
trait Convertible<B> {
    fn as_part(&self) -> Box<dyn CastPart<B, IxDyn> + '_>;
}

impl<A: Element + Primitive, B: Primitive> Convertible<B> for Laid<A> {
    fn as_part(&self) -> Box<dyn CastPart<B, IxDyn> + '_> {
        Box::new(self.view())
    }
}

fn converted(a: &Data, to: Dtype) -> Data {
    Data::new(to, &a.shape, a.bits.iter().map(|&bits| Exact::of(a.dtype, bits).rounded(to)).collect())
}

/// The value of any primitive.
#[derive(Clone, Copy)]
enum Exact {
    Integer(i128),
    Float(f64),
}

impl Exact {
    fn of(dtype: Dtype, bits: Bits) -> Self {
        match dtype {
            Dtype::F16 => Self::Float(f16::of_bits(bits).into()),
            Dtype::Bf16 => Self::Float(bf16::of_bits(bits).into()),
            Dtype::F32 => Self::Float(f32::of_bits(bits).into()),
            Dtype::F64 => Self::Float(f64::of_bits(bits)),
            _ => Self::Integer(bits as i128),
        }
    }

    fn rounded(self, to: Dtype) -> Bits {
        match (self, to) {
            (_, Dtype::F16) => f16::from_f32(self.rounded_to_odd()).bits(),
            (_, Dtype::Bf16) => bf16::from_f32(self.rounded_to_odd()).bits(),
            (Self::Integer(x), Dtype::Bool) => (x != 0).bits(),
            (Self::Integer(x), Dtype::F32) => (x as f32).bits(),
            (Self::Integer(x), Dtype::F64) => (x as f64).bits(),
            (Self::Integer(x), _) => to.truncated(x as Bits),
            (Self::Float(x), Dtype::Bool) => (x != 0.0).bits(),
            (Self::Float(x), Dtype::F32) => (x as f32).bits(),
            (Self::Float(x), Dtype::F64) => x.bits(),
            (Self::Float(x), _) => {
                let count = 1_i128 << (8 * to.size());
                let least = if matches!(to, Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64) { -count / 2 } else { 0 };
                (x as i128).clamp(least, least + count - 1) as Bits
            }
        }
    }

    /// An inexact value gets an odd last bit, so that rounding it again to 16 bits is as good as rounding once.
    fn rounded_to_odd(self) -> f32 {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let nearest = f32::of_bits(self.rounded(Dtype::F32));
        let magnitude = match self {
            Self::Integer(x) => (nearest as i128).abs().partial_cmp(&x.abs()),
            Self::Float(x) => f64::from(nearest).abs().partial_cmp(&x.abs()),
        };
        match magnitude {
            None | Some(Equal) => nearest,
            Some(Less) => f32::from_bits(nearest.to_bits() | 1),
            Some(Greater) => f32::from_bits((nearest.to_bits() - 1) | 1),
        }
    }
}
