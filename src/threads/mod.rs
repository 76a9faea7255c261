//! How many threads a call gets, and how they are given their pieces.

#[cfg(feature = "rayon")]
mod pool;
mod queue;
#[cfg(ndarray_ops_span)]
pub(crate) mod span;
mod workers;

#[cfg(feature = "rayon")]
pub(crate) use pool::RAYON;
pub(crate) use workers::{Failure, Workers};
