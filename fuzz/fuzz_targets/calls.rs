//! Turns bytes into a call, and compares every form of it with the naive model: `cargo fuzz run calls`.
#![no_main]

#[path = "../../tests/harness/mod.rs"]
#[allow(dead_code)]
mod harness;

use harness::draw::Draw;
use harness::element::Boxed;
use harness::families::{for_any, for_ordered, for_primitive};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [element, operator, rest @ ..] = bytes else { return };
    let elements = [
        for_primitive::<u8>,
        for_primitive::<half::f16>,
        for_primitive::<f32>,
        for_primitive::<i64>,
        for_any::<num_complex::Complex32>,
        for_any::<num_complex::Complex64>,
        for_ordered::<Boxed>,
    ];
    let operators = elements[usize::from(*element) % elements.len()]();
    harness::share_all_work();
    operators[usize::from(*operator) % operators.len()].check_drawn(&mut Draw::new(rest));
});
