#!/usr/bin/env bash
# Times the release rebuild of a program that calls ten operators on three element types.
set -euo pipefail
crate=$(cd "$(dirname "$0")/.." && pwd)
program=$(mktemp -d)
trap 'rm -rf "$program"' EXIT
cd "$program"
cargo init --quiet --vcs none --name user
cargo add --quiet ndarray half
cargo add --quiet ndarray-ops --path "$crate"
cat >src/main.rs <<'RUST'
use ndarray::prelude::*;
use ndarray_ops::{Primitive, Result, prelude::*, reduce::Max};

fn ten<A: Primitive + Default + PartialOrd + std::ops::Add<Output = A>>(len: usize) -> Result<usize> {
    let (mut a, index) = (Array2::<A>::default((len, len)), Array2::<i64>::zeros((len, len)));
    let (values, mask) = (a.index_select(0, index.row(0))?, index.mapv(|at| at == 0));
    a.index_put(ix![index.row(0), ..], &values)?;
    a.par_index_add(0, index.row(0), &values)?;
    a.scatter_reduce(1, &index, &values, Max)?;
    let joined = a.unbind_copy(1)?.cat(0)?.pad(&[(1, 1)], Pad::Reflect)?;
    Ok(joined.len() + a.masked_select(&mask)?.len() + a.gather(0, &index)?.cast::<f64>()?.len())
}

fn main() -> Result<()> {
    let len = std::env::args().count();
    println!("{}", ten::<f32>(len)? + ten::<u8>(len)? + ten::<half::f16>(len)?);
    Ok(())
}
RUST
export CARGO_TARGET_DIR=$crate/target/outside
cargo run --quiet --release
touch src/main.rs
time cargo build --quiet --release
