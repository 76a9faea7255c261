//! The clock.

use std::time::Instant;

/// Seconds spent on timing a call.
pub const BUDGET: f64 = 0.25;

/// Calls are timed in batches at least this long, so that reading the clock does not show.
const BATCH: f64 = 20e-6;

/// The median seconds of each call, over about `budget` seconds of it.
/// They take turns, so that a slow spell of the machine falls on all alike.
pub fn medians<const N: usize>(budget: f64, calls: [&dyn Fn(); N]) -> [f64; N] {
    let time = |call: &dyn Fn(), repeats: usize| {
        let start = Instant::now();
        (0..repeats).for_each(|_| call());
        start.elapsed().as_secs_f64() / repeats as f64
    };
    let repeats = calls.map(|call| (BATCH / time(call, 1).min(time(call, 1))).ceil().min(1000.0) as usize);
    let mut samples = [(); N].map(|()| Vec::new());
    let start = Instant::now();
    while samples[0].len() < 5 || (start.elapsed().as_secs_f64() < budget * N as f64 && samples[0].len() < 1000) {
        (0..N).for_each(|k| samples[k].push(time(calls[k], repeats[k])));
    }
    samples.map(|mut samples| {
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    })
}
