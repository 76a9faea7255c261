#!/usr/bin/env bash
# Builds the bridge of a git revision, for the survey's --baseline or --library.
set -euo pipefail
[ $# = 2 ] || { echo "usage: $0 REVISION OUTPUT.so" >&2 && exit 2; }
crate=$(cd "$(dirname "$0")/../.." && pwd)
commit=$(git -C "$crate" rev-parse --verify "$1^{commit}")
mkdir -p "$(dirname "$2")"

# Not the survey's own target directory, where one libbridge.so would overwrite the other unknown to cargo.
build=$crate/target/revision
rm -rf "$build/source"
mkdir -p "$build/source"
# With the commit's dates, cargo would take the files for those that it built last time.
git -C "$crate" archive "$commit" | tar -x --touch -C "$build/source"
cargo build --release --package bridge --manifest-path "$build/source/benches/survey/Cargo.toml" --target-dir "$build"
cp --remove-destination "$build/release/libbridge.so" "$2"
