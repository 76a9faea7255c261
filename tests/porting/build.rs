//! Copies the code under "From Python" out of the README, so that what is tested is what a reader sees.

use std::{env, error::Error, fs, path::Path};

const README: &str = "../../README.md";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={README}");
    let readme = fs::read_to_string(README)?;
    let (_, section) = readme.split_once("## From Python").ok_or("the README has no such section")?;
    let (_, rest) = section.split_once("```rust,ignore").ok_or("the section has no code")?;
    let (code, _) = rest.split_once("```").ok_or("the code has no end")?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("readme.rs"), code)?)
}
