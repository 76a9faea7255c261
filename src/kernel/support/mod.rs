//! What the kernels work with: memory, ops, threads, and the reading of masks and indices.

mod buffer;
mod integers;
mod memory;
mod op;
pub(super) mod outflow;
mod pages;
#[cfg(feature = "rayon")]
mod pool;
pub(super) mod stage;
mod tally;
mod threads;
mod transfer;
mod workers;

pub(crate) use buffer::{Buffer, Written, reserve, zeros};
pub(crate) use integers::Integers;
pub(super) use memory::Memory;
pub(crate) use op::Op;
pub(super) use op::{Effect, Mover, Order, RawOp};
pub(super) use stage::Stage;
pub(super) use tally::count_among;
pub(crate) use tally::{Repeats, Tally};
pub(crate) use threads::Threads;
pub(super) use transfer::Transfer;
pub(crate) use workers::Workers;
