//! Turns bytes into a call, and compares every form of it with the naive model: `cargo fuzz run calls`.
#![no_main]

#[path = "../../tests/harness/mod.rs"]
#[allow(dead_code)]
mod harness;

use harness::case::Op;
use harness::check_drawn;
use harness::element::Boxed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [element, op, rest @ ..] = bytes else { return };
    let checks =
        [check_drawn::<u8>, check_drawn::<half::f16>, check_drawn::<f32>, check_drawn::<i64>, check_drawn::<Boxed>];
    checks[usize::from(*element) % checks.len()](rest, Op::ALL[usize::from(*op) % Op::ALL.len()]);
});
