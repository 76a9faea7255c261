//! The harness: inputs and Python's answers from `data/ROUTINE/*.npy`, best-of timing, and a profile by statement.

use std::cell::RefCell;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use ndarray::prelude::*;
use ndarray_npy::{ReadableElement, read_npy};
use num_traits::AsPrimitive;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pub struct Case(pub &'static str);

impl Case {
    pub fn load<A: ReadableElement, D: Dimension>(&self, name: &str) -> Array<A, D> {
        let path = format!("{}/data/{}/{name}.npy", env!("CARGO_MANIFEST_DIR"), self.0);
        read_npy(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Holds row-major elements against Python's, which are saved as `float64`. Only fractions may differ, by rounding.
    pub fn check<'a, A: AsPrimitive<f64>>(&self, who: &str, name: &str, got: impl IntoIterator<Item = &'a A>) {
        let want: ArrayD<f64> = self.load(&format!("out_{name}"));
        let got = Vec::from_iter(got.into_iter().map(|x| x.as_()));
        assert_eq!(got.len(), want.len(), "the length of {name}, by {who}");
        for (&got, &want) in got.iter().zip(&want) {
            let is_close = want.fract() != 0.0 && (got - want).abs() <= 1e-4 * want.abs().max(1.0);
            assert!(got == want || is_close || (got.is_nan() && want.is_nan()), "{name}, by {who}: {got} for {want}");
        }
    }

    /// Prints the best of as many runs as fit in about 0.7 s, and of at least 3 (1 in a debug build).
    pub fn time<T>(&self, who: &str, mut routine: impl FnMut() -> T) {
        let (begun, mut best, mut runs) = (Instant::now(), Duration::MAX, 0);
        while runs < if cfg!(debug_assertions) { 1 } else { 3 } || begun.elapsed() < Duration::from_millis(700) {
            let start = Instant::now();
            drop(black_box(routine()));
            (best, runs) = (best.min(start.elapsed()), runs + 1);
        }
        println!("{:<12} {who:<16} {:9.2} ms", self.0, best.as_secs_f64() * 1e3);
    }

    /// With `--profile`, prints the time of each statement inside `laps!`, from the best of 3 runs.
    pub fn profile<T>(&self, mut routine: impl FnMut() -> T) {
        if !std::env::args().any(|argument| argument == "--profile") {
            return;
        }
        ON.store(true, Relaxed);
        let runs = (0..3).map(|_| {
            LAPS.set((Instant::now(), Vec::new()));
            drop(black_box(routine()));
            lap("(drops and the rest)");
            LAPS.with_borrow(|(_, laps)| laps.clone())
        });
        let total = |laps: &Vec<(&str, Duration)>| laps.iter().map(|lap| lap.1).sum::<Duration>();
        let laps = runs.min_by_key(total).unwrap();
        ON.store(false, Relaxed);
        for (line, time) in &laps {
            let share = 100.0 * time.as_secs_f64() / total(&laps).as_secs_f64();
            let line = Vec::from_iter(line.split_whitespace()).join(" ");
            if share >= 1.5 {
                println!("    {:8.2} ms {share:3.0}%  {line:.130}", time.as_secs_f64() * 1e3);
            }
        }
    }
}

static ON: AtomicBool = AtomicBool::new(false);
thread_local!(static LAPS: RefCell<(Instant, Vec<(&'static str, Duration)>)> = RefCell::new((Instant::now(), Vec::new())));

#[inline]
pub fn lap(line: &'static str) {
    if ON.load(Relaxed) {
        LAPS.with_borrow_mut(|(last, laps)| {
            let time = last.elapsed();
            match laps.iter_mut().find(|lap| std::ptr::eq(lap.0, line)) {
                Some(lap) => lap.1 += time,
                None => laps.push((line, time)),
            }
            *last = Instant::now();
        });
    }
}

/// Runs the statements as they are, and under `Case::profile` times each.
#[macro_export]
macro_rules! laps {
    ($($statement:stmt;)*) => { $($statement $crate::lap(stringify!($statement));)* };
}
