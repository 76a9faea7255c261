//! Sorts keys of `i32` or `i64`, in vectors. Equal keys cannot be told apart, so stability is no concern here.
//!
//! Short lanes go through a sorting [`network`], several at a time. Long ones are [`partition`]ed back and forth between
//! two buffers until their parts are short, and those parts are then short lanes. What has no such key is
//! [`compared`], and keeps the order of its ties.

mod compared;
mod few;
mod network;
mod partition;
mod quick;
mod select;

pub(crate) use compared::{select_positions, sort_positions};
pub(crate) use network::NETWORK_LEN;
pub(crate) use partition::{partition, sample};
pub(crate) use quick::sort_lanes;
pub(crate) use select::select;
