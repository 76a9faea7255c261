//! `cargo bench --bench loops`. `typed.rs` has the same table for other element types.

mod calls;
mod dynamic;
mod input;
mod options;
mod table;
mod timing;

use clap::Parser;

/// The crate beside the loop that an ndarray user would write, from 32 elements of f32 up: the loop's time over the
/// crate's.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: options::Options,
    /// Print instead the nanoseconds that ArrayD operands add to each call on 32 elements
    #[arg(long)]
    dynamic: bool,
}

fn main() {
    let Arguments { options, dynamic } = Arguments::parse();
    let print = if dynamic { dynamic::print::<f32> } else { table::print::<f32> };
    for &width in &options.width {
        if options.width.len() > 1 {
            println!("\nRows of {width}");
        }
        print(&options.prefix, width);
    }
}
