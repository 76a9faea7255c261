//! Timings that need no Python. `cargo bench` prints both reports, and a word after `--` picks one:
//!
//! - `small`: 8 by 8 arrays, against ndarray's own `select` and `concatenate`.
//! - `costs`: pairs of calls that should cost about the same.
//!
//! `benches/survey` has the comparison with NumPy and PyTorch.

mod costs;
mod small;
mod timing;

use std::hint::black_box;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    // Once glibc has freed a block this large, it recycles smaller ones, as it does in a long-running program.
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
    match arguments.join(" ").as_str() {
        "small" => small::report(),
        "costs" => costs::report(),
        "" => {
            small::report();
            costs::report();
        }
        other => {
            eprintln!("there is no report `{other}`: choose `small` or `costs`");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
