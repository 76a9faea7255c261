//! What the `par_` forms gain from a second core, and what they spend in pools of 2, 16 and 64 threads.
//!
//! *Work* is the processor time of all threads over that of one. It can be measured on few cores, and bounds the gain
//! on many: a call with a work of 4 is at best 4 times as fast on 16.
//!
//! `cargo bench --bench threads -- [PREFIX] [--len N]`. It needs a Unix, for the processor's clock.
//!
//! Work is not all, since a serial pass bounds the gain too. Under `RUSTFLAGS="--cfg ndarray_ops_span"` the library times
//! each piece of a call for a pool of 16, and this estimates the gain on 16 cores from those. It knows nothing of memory.

use std::hint::black_box;
use std::time::Instant;

use clap::Parser;
use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::{Max, Mean};
use rayon::ThreadPool;

#[derive(Parser)]
struct Options {
    /// Time only the calls whose names start with this
    #[arg(default_value = "", hide_default_value = true)]
    prefix: String,
    /// How many values each call has. The large tables shrink with it
    #[arg(long, default_value_t = 8_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    len: u32,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

type Call<'a> = &'a mut (dyn FnMut() + Send);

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

fn median(mut five: [f64; 5]) -> f64 {
    five.sort_by(f64::total_cmp);
    five[2]
}

/// Prints the medians of five runs, and returns the most work. The pools have 1, 2, 16 and 64 threads.
#[cfg(not(ndarray_ops_span))]
fn measure(pools: &[ThreadPool; 4], call: Call<'_>) -> f64 {
    let runs = [(); 5].map(|()| pools.each_ref().map(|pool| pool.install(|| seconds(call))));
    let work = [1, 2, 3].map(|pool| median(runs.map(|run| run[pool].1 / run[0].1)));
    let (ms, gain) = (median(runs.map(|run| run[0].0 * 1e3)), median(runs.map(|run| run[0].0 / run[1].0)));
    println!("{ms:8.2}{gain:11.2}{:11.2}{:7.2}{:7.2}", work[0], work[1], work[2]);
    work.into_iter().fold(0.0, f64::max)
}

#[cfg(ndarray_ops_span)]
fn measure(pools: &[ThreadPool; 4], call: Call<'_>) -> f64 {
    let one = pools[0].install(|| seconds(call)).0;
    let runs = [(); 5].map(|()| {
        pools[2].install(|| {
            ndarray_ops::take_span();
            let start = Instant::now();
            call();
            (start.elapsed().as_secs_f64(), ndarray_ops::take_span())
        })
    });
    let alone = median(runs.map(|(all, span)| (all - span.shared) / all));
    let longest = median(runs.map(|(all, span)| span.longest / all));
    let gain = median(runs.map(|(all, span)| one / (all - span.shared + span.critical)));
    println!("{:8.2}{:11.1}%{:14.1}%{gain:16.1}", one * 1e3, 100.0 * alone, 100.0 * longest);
    median(runs.map(|(all, _)| all / one))
}

const HEADINGS: &str = if cfg!(ndarray_ops_span) {
    " ms on 1  caller alone  longest piece  estimate for 16"
} else {
    " ms on 1  gain on 2  work on 2  on 16  on 64"
};

fn main() {
    let Options { prefix, len, .. } = Options::parse();
    let len = len as usize;
    let mut state = 7_u64;
    let mut below = move |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let x = Array1::from_shape_simple_fn(len, || below(1 << 24) as f32);
    let mask = x.mapv(|value| value > 8e6);
    let mut index = |len: usize, bound: usize| Array1::from_shape_simple_fn(len, || below(bound));
    let (far, mid, near) = (index(len, len), index(len, len / 16), index(len, 4096));
    let (at3, at64) = (index(len / 3, len / 8), index(len / 64, len * 3 / 800));
    // Half of the skewed indices fall in a 250th of the table.
    let skewed = far.mapv(|at| ((at as f64 / len as f64).powi(8) * len as f64) as usize);
    let ascending = far.sorted(0, Sort::Ascending).unwrap();
    let ascending64 = at64.sorted(0, Sort::Ascending).unwrap();
    let rows = |width: usize| x.slice(s![..len / width * width]).into_shape_with_order((len / width, width)).unwrap();
    let (x3, x64) = (rows(3), rows(64));
    let [mut large, mut medium, mut small] = [len, len / 16, 4096].map(Array1::<f32>::ones);
    let [mut points, mut features] = [(len / 8, 3), (len * 3 / 800, 64)].map(Array2::<f32>::ones);
    let mut counts = Array1::<u32>::ones(4096);

    let pools = [1, 2, 16, 64].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut most_work = 0.0_f64;
    println!("{:26}{HEADINGS}", "");
    let mut row = |name: &str, call: Call<'_>| {
        if name.starts_with(&prefix) {
            print!("{name:26}");
            most_work = most_work.max(measure(&pools, call));
        }
    };
    row("index_add, 8M slots", &mut || large.par_index_add(0, &far, &x).unwrap());
    row("index_add, skewed", &mut || large.par_index_add(0, &skewed, &x).unwrap());
    row("index_add, sorted", &mut || large.par_index_add(0, &ascending, &x).unwrap());
    row("index_add, 500k slots", &mut || medium.par_index_add(0, &mid, &x).unwrap());
    row("index_add, 4k slots", &mut || small.par_index_add(0, &near, &x).unwrap());
    row("index_add, 4k of u32", &mut || counts.par_index_add(0, &near, 1).unwrap());
    row("index_add, rows of 3", &mut || points.par_index_add(0, &at3, x3).unwrap());
    row("index_add, rows of 64", &mut || features.par_index_add(0, &at64, x64).unwrap());
    row("index_add, sorted rows", &mut || features.par_index_add(0, &ascending64, x64).unwrap());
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
    row("Groups::new", &mut || drop(black_box(Groups::par_new(&mid, len / 16))));
    if most_work == 0.0 {
        eprintln!("no call starts with `{prefix}`");
        std::process::exit(2);
    }
    println!("the most work is {most_work:.1}");
}
