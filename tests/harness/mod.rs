//! Describes any call as data, runs it in every form and layout, and knows what a naive program would answer.
//! The conformance tests and the fuzzer share it.

pub mod case;
pub mod draw;
pub mod element;
pub mod forms;
pub mod layout;
pub mod model;

/// Makes the `par_` forms share even the smallest job. The crate reads the setting once, so call this first.
pub fn share_all_work() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        // SAFETY: only Rust code reads the environment here, and it does so under the standard library's lock.
        unsafe { std::env::set_var("NDARRAY_OPS_GRAIN", "1") };
        rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
    });
}

/// Draws a call from `bytes`, and compares the crate with the model.
pub fn check_drawn<A: element::Element>(bytes: &[u8], op: case::Op) {
    share_all_work();
    let mut draw = draw::Draw::new(bytes);
    let layouts: [_; 4] = std::array::from_fn(|_| draw.pick(&layout::Layout::ALL));
    let case = draw.case::<A>(op);
    forms::check(&case, layouts, model::answer(&case).as_deref());
}
