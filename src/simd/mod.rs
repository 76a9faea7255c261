//! The innermost loops, compiled once for each instruction set.
//!
//! Most are plain Rust in a shape that the compiler vectorises, wrapped in [`vectorised`]. The few steps that it
//! cannot find by itself are methods of [`Isa`], with one file of intrinsics for each instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod block;
pub(crate) mod channels;
pub(crate) mod combine;
pub(crate) mod convert;
mod float16;
pub(crate) mod index;
mod isa;
mod lanes;
pub(crate) mod mask;
pub(crate) mod moves;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
mod portable;
mod primitive;
pub(crate) mod stream;
#[cfg(all(test, feature = "std"))]
mod tests;
mod transpose;

pub(crate) use block::{Block, Routine, Step, Upcoming, prefetch_bytes};
pub(crate) use isa::{Isa, vectorised};
pub(crate) use primitive::{Kind, Width, Word, as_u128, by_width};
