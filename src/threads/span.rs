//! Times each piece of the shared jobs, to estimate a call on more cores than the machine has.
//!
//! It exists only under `--cfg ndarray_ops_span`, for `cargo bench --bench threads`. All pieces then run on the caller.

use core::cell::Cell;
use std::time::Instant;

/// Seconds, added up over the jobs of a thread.
#[derive(Clone, Copy, Default)]
pub struct Span {
    /// In all the pieces.
    pub shared: f64,
    /// Until the last thread of a job would have finished, if each had a core and took the next piece when it was free.
    pub critical: f64,
    /// In the longest piece.
    pub longest: f64,
}

std::thread_local! {
    static SPAN: Cell<Span> = Cell::default();
}

/// What this thread has timed since it last asked.
pub fn take_span() -> Span {
    SPAN.take()
}

pub(super) fn run(helpers: usize, pieces: usize, task: &(dyn Fn(usize) + Sync)) {
    let mut span = SPAN.get();
    let mut busy = alloc::vec![0.0_f64; helpers + 1];
    for k in 0..pieces {
        let start = Instant::now();
        task(k);
        let seconds = start.elapsed().as_secs_f64();
        *busy.iter_mut().min_by(|a, b| a.total_cmp(b)).expect("the caller is one") += seconds;
        span.shared += seconds;
        span.longest = span.longest.max(seconds);
    }
    span.critical += busy.into_iter().fold(0.0, f64::max);
    SPAN.set(span);
}
