//! Draws a call of any operator, runs it in every form and layout, and knows what a naive program would answer.
//! The conformance tests and the fuzzer share it.
//!
//! All that belongs to an operator is in one file of [`families`]. Arguments and results are [`data::Data`], whose
//! element type is a value, so only the calls themselves are compiled once for each type.

pub mod data;
pub mod draw;
pub mod element;
pub mod families;
pub mod judge;
pub mod layout;
pub mod model;
pub mod operator;
pub mod oracle;

/// Makes the `par_` forms share even the smallest job. The crate reads the setting once, so call this first.
pub fn share_all_work() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // SAFETY: only Rust code reads the environment here, and it does so under the standard library's lock.
        unsafe { std::env::set_var("NDARRAY_OPS_GRAIN", "1") };
        rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
    });
}
