//! `cargo bench --bench typed_loops`. Each type compiles every call again, so these stay out of `loops`.

mod calls;
mod input;
mod options;
mod table;
mod timing;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Type {
    F64,
    U8,
    I64,
}

/// The table of `loops` for other element types: the loop's time over the crate's.
#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: options::Options,
    /// The element type. Several, with commas between, give a table each
    #[arg(long = "type", value_name = "TYPE", default_value = "f64,u8,i64", value_delimiter = ',')]
    types: Vec<Type>,
}

fn main() {
    let Arguments { options, types } = Arguments::parse();
    for element in types {
        let (name, print): (_, fn(&str, usize)) = match element {
            Type::F64 => ("f64", table::print::<f64>),
            Type::U8 => ("u8", table::print::<u8>),
            Type::I64 => ("i64", table::print::<i64>),
        };
        for &width in &options.width {
            println!("\n{name}, rows of {width}");
            print(&options.prefix, width);
        }
    }
}
