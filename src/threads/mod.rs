//! How many threads a call gets, and how they are given their pieces.

#[cfg(feature = "rayon")]
mod pool;
mod proof;
#[cfg(ndarray_ops_span)]
pub(crate) mod span;
mod workers;

pub(crate) use proof::Threads;
pub(crate) use workers::{Failure, Workers};
