//! Drawn calls in mixed layouts, against the naive model. `TEST_SEED` draws other calls.

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};

use crate::harness::draw::Draw;
use crate::harness::element::Boxed;
use crate::harness::families::{for_any, for_ordered, for_primitive};
use crate::harness::operator::Operator;
use crate::harness::share_all_work;
use crate::seed;

/// A call depends on nothing but its operator, type, number and the seed, so a new operator changes no other's calls.
fn check(count: usize, operators: Vec<Operator>) {
    share_all_work();
    for operator in operators {
        let mut valid = 0;
        for number in 0..count {
            let label = format!("{} {:?} {number} {}", operator.name, operator.dtype, seed());
            valid += usize::from(operator.check_drawn(&mut Draw::seeded(label.as_bytes())));
        }
        assert!(4 * valid >= count, "only {valid} of {count} drawn calls of {} are valid", operator.name);
    }
}

/// For a type whose moves are those of another of its width.
fn computing(mut operators: Vec<Operator>) -> Vec<Operator> {
    operators.retain(|operator| operator.computes);
    operators
}

#[test]
fn one_byte_elements() {
    check(60, for_primitive::<u8>());
    check(30, computing(for_primitive::<i8>()));
    check(30, computing(for_primitive::<bool>()));
}

#[test]
fn two_byte_elements() {
    check(40, for_primitive::<f16>());
    check(60, computing(for_primitive::<bf16>()));
    check(30, computing(for_primitive::<i16>()));
}

#[test]
fn four_byte_elements() {
    check(100, for_primitive::<f32>());
    check(30, computing(for_primitive::<u32>()));
}

#[test]
fn eight_byte_elements() {
    check(40, for_primitive::<f64>());
    check(30, computing(for_primitive::<i64>()));
}

#[test]
fn complex_elements() {
    check(30, for_any::<Complex32>());
    check(40, for_any::<Complex64>());
}

#[test]
fn elements_on_the_heap() {
    check(30, for_ordered::<Boxed>());
}
