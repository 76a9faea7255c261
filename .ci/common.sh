# Sourced by each step. Tools that the machine lacks come from Debian, or go in a cache that all checkouts share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools=${XDG_CACHE_HOME:-$HOME/.cache}/ndarray-ops
export CARGO_INCREMENTAL=0
# Line tables are a quarter of a debug build's time. For a sanitizer's report with lines, set this to `line-tables-only`.
export CARGO_PROFILE_DEV_DEBUG=${CARGO_PROFILE_DEV_DEBUG:-false}

# Runs an installer while no other step does.
alone() {
  mkdir -p "$tools"
  flock "$tools/lock" "$@"
}

# Puts Python packages on the PATH. All steps share one NumPy, which is the one that the manual names.
need_python() {
  [ -x "$tools/python/bin/pip" ] || alone python3 -m venv "$tools/python"
  PATH=$tools/python/bin:$PATH
  alone pip install --quiet --no-compile 'numpy==2.4.*' "$@"
}

# need_debian COMMAND PACKAGE...
need_debian() {
  command -v "$1" >/dev/null && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  alone $sudo apt-get update -qq
  alone $sudo apt-get install -qq -y --no-install-recommends "${@:2}"
}

# What examples/cluster builds and runs with. Its bindings are made with libclang.
need_mpi() {
  # Headers and libraries have no command to look for, so ask dpkg. Elsewhere than Debian, mpirun must stand for all.
  local packages=(libopenmpi-dev openmpi-bin libclang-dev) witness=mpirun
  if command -v dpkg >/dev/null && ! dpkg -s "${packages[@]}" &>/dev/null; then witness=; fi
  need_debian "$witness" "${packages[@]}"
}

# need_conda COMMAND VERSION puts the conda-forge package of that name on the PATH, unless the command is there.
need_conda() {
  command -v "$1" >/dev/null && return
  local prefix=$tools/$1-$2
  if [ ! -x "$prefix/bin/$1" ]; then
    command -v micromamba >/dev/null || { echo "install $1, or micromamba so that it can be fetched" >&2 && exit 1; }
    alone micromamba create -q -y -p "$prefix" -c conda-forge "$1=$2"
  fi
  PATH=$PATH:$prefix/bin
}

# need_rust VERSION [TARGET] makes `cargo` that toolchain, from conda-forge if micromamba is there and else from rustup.
need_rust() {
  if command -v micromamba >/dev/null; then
    local prefix=$tools/rust-$1
    [ -x "$prefix/bin/cargo" ] || alone micromamba create -q -y -p "$prefix" -c conda-forge "rust=$1" ${2:+"rust-std-$2=$1"}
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
