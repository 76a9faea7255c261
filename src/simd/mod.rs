//! The innermost loops, compiled for each instruction set.
//!
//! Most are plain Rust in a shape that the compiler vectorises, wrapped in [`vectorised`]. The few steps that it
//! cannot find by itself are methods of [`Isa`], with one file of intrinsics for each instruction set.

mod arch;
mod block;
pub(crate) mod channels;
pub(crate) mod combine;
pub(crate) mod convert;
pub(crate) mod extreme;
pub(crate) mod index;
pub(crate) mod indexed;
mod lanes;
pub(crate) mod mask;
pub(crate) mod mean;
pub(crate) mod moves;
pub(crate) mod offsets;
mod pairs;
pub(crate) mod pieces;
mod prefetch;
mod primitive;
mod repeats;
mod routine;
mod rule;
pub(crate) mod scan;
pub(crate) mod sort;
mod starts;
pub(crate) mod stream;
#[cfg(all(test, feature = "std"))]
mod tests;
pub(crate) mod transpose;

pub(crate) use arch::{Isa, keep_accesses_in_order, keep_store_whole, keep_turns_apart, vectorised, vectorised_widest};
pub(crate) use block::{Block, RowOffsets, Step};
pub(crate) use pairs::Pairs;
pub(crate) use prefetch::{Lookahead, Prefetch, prefetch_through};
pub(crate) use primitive::{Bits, Int, Kind, Width, Word, as_u128, by_width, f64_to_half, half_to_f64, overflows};
pub(crate) use routine::{Routine, pair_by_pair};
pub(crate) use rule::{Rule, identity, identity_bits};
