//! The instruction sets: how one is chosen, and the steps that are written by hand for each.
//!
//! Most kernels are plain Rust in a shape that the compiler vectorises, wrapped in [`vectorised`]. The few steps that it
//! cannot find by itself are methods of [`Isa`], with one file of intrinsics for each instruction set.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
mod barrier;
pub(crate) mod float16;
mod isa;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
pub(crate) mod portable;
mod prefetch;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod shuffle;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod sse2;
mod steps;

pub(crate) use barrier::{keep_store_whole, keep_turns_apart};
#[cfg(all(test, feature = "std"))]
pub(crate) use isa::FORCED;
pub(crate) use isa::{Isa, vectorised, vectorised_widest};
pub(crate) use prefetch::{STREAM_AHEAD, prefetch, prefetch_beyond};
