//! The memory of results and of scratch: refused rather than aborted on, and in huge pages when it is large.

mod buffer;
mod pages;
mod scratch;
mod vectors;

pub(crate) use buffer::{Buffer, Written, array_of, unwritten};
pub(crate) use scratch::Scratch;
pub(crate) use vectors::{NoMemory, reserve, shared_zeros, sparse_zeros, zeroed_primitives, zeros};
