#!/usr/bin/env bash
# What the crate costs a user's release build: its build time beside ndarray's, a program's rebuild time, and bytes of code.
set -euo pipefail
export LC_NUMERIC=C
crate=$(cd "$(dirname "$0")/.." && pwd)
program=$(mktemp -d)
trap 'rm -rf "$program"' EXIT
cd "$program"
cargo init --quiet --vcs none --name user
cargo add --quiet ndarray half
cargo add --quiet ndarray-ops --path "$crate"
export CARGO_TARGET_DIR=$crate/target/outside

# timed LABEL [ARGUMENT...] prints how long a release build takes, and leaves its processor time in `processor`.
timed() {
  local TIMEFORMAT='%1R %2U' clock
  { time cargo build --quiet --release "${@:2}" 2>&3; } 3>&2 2>seconds
  read -r clock processor <seconds
  echo "$1: $clock s ($processor s of processor time)"
}

# stripped_bytes STATEMENT prints the size of a program that adds rows of `f32` by that statement.
stripped_bytes() {
  cat >src/main.rs <<RUST
use ndarray::prelude::*;
use std::hint::black_box;

fn main() {
    let len = std::env::args().count();
    let mut sums = black_box(Array2::<f32>::zeros((len, len)));
    let rows = black_box(Array2::<f32>::ones((len, len)));
    let index = black_box(Array1::<i64>::zeros(len));
    $1
    assert_eq!(sums.sum(), rows.sum());
}
RUST
  cargo rustc --quiet --release -- -C strip=symbols && "$CARGO_TARGET_DIR/release/user" &&
    wc -c <"$CARGO_TARGET_DIR/release/user"
}

# Everything that the library depends on, so that it is itself built only once, under the clock.
cargo tree --quiet --package ndarray-ops --edges normal --depth 1 --prefix none |
  awk 'NR > 1 { print "--package", $1 "@" substr($2, 2) }' | xargs cargo build --quiet --release
cargo clean --quiet --release --package ndarray --package ndarray-ops
timed "ndarray, with its dependencies built" --package ndarray
ndarray=$processor
timed "The library under an empty program, with its dependencies built"
awk -v ours="$processor" -v theirs="$ndarray" \
  'BEGIN { printf "The library takes %.1f times the processor time of ndarray\n", ours / theirs }'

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
cargo run --quiet --release >/dev/null
touch src/main.rs
timed "A program with ten operators on three types"

without=$(stripped_bytes 'azip!((&at in &index, row in rows.rows()) sums.row_mut(at as usize).scaled_add(1.0, &row));')
with=$(stripped_bytes 'use ndarray_ops::prelude::*; sums.index_add(0, &index, &rows).unwrap();')
echo "One f32 index_add: $((with - without)) bytes more than a plain loop, in a stripped program of $with"
