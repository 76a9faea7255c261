//! The instruction sets: how one is chosen, and the steps that are written by hand for each.

#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx2;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
mod avx512;
mod barrier;
pub(super) mod float16;
mod isa;
#[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))]
mod neon;
pub(super) mod portable;
mod processor;
#[cfg(any(
    all(target_arch = "x86_64", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon", target_endian = "little")
))]
mod shuffle;
mod steps;

pub(crate) use barrier::{keep_accesses_in_order, keep_store_whole, keep_turns_apart};
#[cfg(all(test, feature = "std"))]
pub(super) use isa::FORCED;
pub(crate) use isa::{Isa, vectorised, vectorised_widest};
pub(super) use processor::{Composing, Processor};
