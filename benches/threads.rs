//! What the `par_` forms gain from a second core, and what they spend in pools of 2, 16 and 64 threads.
//!
//! *Work* is the processor time of all threads over that of one. It can be measured on few cores, and bounds the gain
//! on many: a call with a work of 4 is at best 4 times as fast on 16.
//!
//! `cargo bench --bench threads -- [PREFIX]`. It needs a Unix, for the processor's clock.

use std::hint::black_box;
use std::time::Instant;

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Max, Mean};

const N: usize = 8_000_000;

fn processor_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is a valid place for the answer.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}

/// The least seconds of five calls, by the clock and in the processor.
fn seconds(call: &mut dyn FnMut()) -> (f64, f64) {
    (0..5).fold((f64::MAX, f64::MAX), |best, _| {
        let (clock, processor) = (Instant::now(), processor_seconds());
        call();
        (best.0.min(clock.elapsed().as_secs_f64()), best.1.min(processor_seconds() - processor))
    })
}

fn main() {
    let mut state = 7_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let x = Array1::from_shape_simple_fn(N, || below(1 << 24) as f32);
    let mask = x.mapv(|value| value > 8e6);
    let mut index = |len: usize, bound: usize| Array1::from_shape_simple_fn(len, || below(bound));
    let (far, mid, near) = (index(N, N), index(N, 500_000), index(N, 4096));
    let (at3, at64) = (index(N / 3, 1_000_000), index(N / 64, 30_000));
    let rows = |width: usize| x.slice(s![..N / width * width]).into_shape_with_order((N / width, width)).unwrap();
    let (x3, x64) = (rows(3), rows(64));
    let [mut large, mut medium, mut small] = [N, 500_000, 4096].map(Array1::<f32>::ones);
    let [mut points, mut features] = [(1_000_000, 3), (30_000, 64)].map(Array2::<f32>::ones);
    let mut counts = Array1::<u32>::ones(4096);

    let prefix = std::env::args().skip(1).find(|argument| argument != "--bench").unwrap_or_default();
    let pools = [1, 2, 16, 64].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut most_work = 0.0_f64;
    println!("{:26} ms on 1  gain on 2  work on 2  on 16  on 64", "");
    let mut row = |name: &str, call: &mut (dyn FnMut() + Send)| {
        if name.starts_with(&prefix) {
            let [one, two, many, most] = pools.each_ref().map(|pool| pool.install(|| seconds(call)));
            let work = [two, many, most].map(|time| time.1 / one.1);
            most_work = work.into_iter().fold(most_work, f64::max);
            let (ms, gain) = (one.0 * 1e3, one.0 / two.0);
            println!("{name:26}{ms:8.1}{gain:11.2}{:11.2}{:7.2}{:7.2}", work[0], work[1], work[2]);
        }
    };
    row("index_add, 8M slots", &mut || large.par_index_add(0, &far, &x).unwrap());
    row("index_add, 500k slots", &mut || medium.par_index_add(0, &mid, &x).unwrap());
    row("index_add, 4k slots", &mut || small.par_index_add(0, &near, &x).unwrap());
    row("index_add, 4k of u32", &mut || counts.par_index_add(0, &near, 1).unwrap());
    row("index_add, rows of 3", &mut || points.par_index_add(0, &at3, x3).unwrap());
    row("index_add, rows of 64", &mut || features.par_index_add(0, &at64, x64).unwrap());
    row("Max, 4k slots", &mut || small.par_index_reduce(0, &near, &x, Max).unwrap());
    row("Mean, 500k slots", &mut || medium.par_index_reduce(0, &mid, &x, Mean.exclude_self()).unwrap());
    row("Mean, rows of 64", &mut || features.par_index_reduce(0, &at64, x64, Mean.exclude_self()).unwrap());
    row("index_put", &mut || large.par_index_put(ix![&far], &x).unwrap());
    row("masked_select", &mut || drop(black_box(x.par_masked_select(&mask))));
    row("take", &mut || drop(black_box(x.par_take(0, &far))));
    row("cat", &mut || drop(black_box([&x, &x].par_cat(0))));
    row("unbind_copy", &mut || drop(black_box(x3.par_unbind_copy(1))));
    row("sorted", &mut || drop(black_box(x.par_sorted(0, Sort::Ascending))));
    row("argsort", &mut || drop(black_box(x.par_argsort(0, Sort::Ascending))));
    row("topk", &mut || drop(black_box(x.par_topk(0, 10, Sort::Ascending))));
    row("unique_all", &mut || drop(black_box(mid.par_unique_all())));
    row("bincount", &mut || drop(black_box(mid.par_bincount(0))));
    row("cumsum", &mut || drop(black_box(mid.par_cumsum(0))));
    row("Groups::new", &mut || drop(black_box(Groups::par_new(&mid, 500_000))));
    if most_work == 0.0 {
        eprintln!("no call starts with `{prefix}`");
        std::process::exit(2);
    }
    println!("the most work is {most_work:.1}");
}
