//! The arguments that `loops` and `typed_loops` share.

use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Args)]
pub struct Options {
    /// Time only the calls whose names start with this
    #[arg(default_value = "", hide_default_value = true)]
    pub prefix: String,
    /// The elements in a row. Several, with commas between, give a table each
    #[arg(long, default_value = "8", value_delimiter = ',', value_parser = widths())]
    pub width: Vec<usize>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Those for which `calls.rs` has a loop of `argmax`.
fn widths() -> impl TypedValueParser<Value = usize> {
    PossibleValuesParser::new(["3", "8", "32"]).try_map(|width| width.parse::<usize>())
}

pub fn refuse_prefix(prefix: &str) -> ! {
    eprintln!("no call starts with `{prefix}`");
    std::process::exit(2)
}
