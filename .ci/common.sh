# Sourced by each step. Tools that the machine lacks go under target/tools, or come from Debian.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=$PWD/target/tools
export CARGO_INCREMENTAL=0

# Puts Python packages on the PATH.
need_python() {
  [ -d "$tools/python" ] || python3 -m venv "$tools/python"
  PATH=$tools/python/bin:$PATH
  pip install --quiet "$@"
}

# need_debian COMMAND PACKAGE...
need_debian() {
  command -v "$1" >/dev/null && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  $sudo apt-get install -qq -y --no-install-recommends "${@:2}"
}

# need_rust VERSION [TARGET] makes `cargo` that toolchain, from conda-forge if micromamba is there and else from rustup.
need_rust() {
  if command -v micromamba >/dev/null; then
    local prefix=$tools/rust-$1
    [ -x "$prefix/bin/cargo" ] || micromamba create -q -y -p "$prefix" -c conda-forge "rust=$1" ${2:+"rust-std-$2=$1"}
    # Only the toolchain: the C compiler that comes with it must not hide the system's.
    export RUSTC=$prefix/bin/rustc RUSTDOC=$prefix/bin/rustdoc
    eval "cargo() { '$prefix/bin/cargo' \"\$@\"; }"
  else
    rustup toolchain install "$1" --profile minimal ${2:+--target "$2"}
    export RUSTUP_TOOLCHAIN=$1
  fi
  export CARGO_TARGET_DIR=$PWD/target/rust-$1
  cargo --version
}

# The values of NDARRAY_OPS_SIMD that differ on this machine.
instruction_sets() {
  echo portable
  if grep -qsw avx2 /proc/cpuinfo; then echo avx2; fi
  if grep -qsw avx512_vbmi2 /proc/cpuinfo; then echo avx512; fi
  if grep -qsw asimd /proc/cpuinfo; then echo neon; fi
}
