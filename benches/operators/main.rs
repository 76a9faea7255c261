//! Timings that need no Python. `cargo bench --bench operators` prints all the reports, and a word after `--` picks
//! one. `benches/survey` has the comparison with NumPy and PyTorch.

mod costs;
mod groups;
mod patterns;
mod timing;

use std::hint::black_box;
use std::process::ExitCode;

const REPORTS: [(&str, fn()); 3] =
    [("costs", costs::report), ("patterns", patterns::report), ("groups", groups::report)];

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let names = REPORTS.map(|(name, _)| name);
    if let Some(word) = words.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no report `{word}`: choose from {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    // Once glibc has freed a block this large, it recycles smaller ones, as it does in a long-running program.
    drop(black_box(Vec::<u8>::with_capacity(31 << 20)));
    for (name, report) in REPORTS {
        if words.is_empty() || words.iter().any(|word| word == name) {
            report();
        }
    }
    ExitCode::SUCCESS
}
