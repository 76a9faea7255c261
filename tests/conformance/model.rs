//! Drawn calls in mixed layouts, against the naive model.

use half::{bf16, f16};

use crate::harness::case::Op;
use crate::harness::check_drawn;
use crate::harness::element::{Boxed, Element};
use crate::{Bytes, for_all};

fn every_operator<A: Element>(Bytes(bytes): Bytes) {
    Op::ALL.into_iter().for_each(|op| check_drawn::<A>(&bytes, op));
}

fn every_write<A: Element>(Bytes(bytes): Bytes) {
    [Op::IndexPut, Op::IndexReduce, Op::ScatterReduce].into_iter().for_each(|op| check_drawn::<A>(&bytes, op));
}

#[test]
fn one_byte_elements() {
    for_all(60, every_operator::<u8>);
    for_all(30, every_write::<i8>);
    for_all(30, every_write::<bool>);
}

#[test]
fn two_byte_elements() {
    for_all(40, every_operator::<f16>);
    for_all(60, every_write::<bf16>);
    for_all(30, every_write::<i16>);
}

#[test]
fn four_byte_elements() {
    for_all(100, every_operator::<f32>);
    for_all(30, every_write::<u32>);
}

#[test]
fn eight_byte_elements() {
    for_all(40, every_operator::<f64>);
    for_all(30, every_write::<i64>);
}

#[test]
fn elements_on_the_heap() {
    for_all(30, every_operator::<Boxed>);
}
