//! The clock. Figures from different days compare only while this stays as it is.

use std::hint::black_box;
use std::time::Instant;

/// A call, and the inputs that it goes round.
pub type Side<'a, I> = (&'a [I], &'a mut dyn FnMut(&I));

fn seconds<I>(rounds: usize, (inputs, call): &mut Side<'_, I>) -> f64 {
    let start = Instant::now();
    (0..rounds).for_each(|_| inputs.iter().for_each(|input| call(black_box(input))));
    start.elapsed().as_secs_f64() / (rounds * inputs.len()) as f64
}

/// The least seconds for one call of each side. They take seven turns, in which the first runs for a millisecond.
pub fn race<I, J>(mut first: Side<'_, I>, mut second: Side<'_, J>) -> (f64, f64) {
    let rounds = (1e-3 / (seconds(1, &mut first) * first.0.len() as f64)).ceil() as usize;
    let turn =
        |best: (f64, f64), _| (best.0.min(seconds(rounds, &mut first)), best.1.min(seconds(rounds, &mut second)));
    (0..7).fold((f64::MAX, f64::MAX), turn)
}
