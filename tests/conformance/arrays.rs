//! Drawn arrays under their own types, for the tests that call the crate directly.

use ndarray::ArrayD;

use crate::harness::data::Data;
use crate::harness::draw::Draw;
use crate::harness::element::Element;

pub fn values<A: Element>(draw: &mut Draw<'_>, shape: &[usize]) -> ArrayD<A> {
    typed(draw.values(A::DTYPE, shape))
}

pub fn mask(draw: &mut Draw<'_>, shape: &[usize]) -> ArrayD<bool> {
    typed(draw.mask(shape))
}

fn typed<A: Element>(data: Data) -> ArrayD<A> {
    ArrayD::from_shape_vec(data.shape, data.bits.into_iter().map(A::of_bits).collect()).unwrap()
}
