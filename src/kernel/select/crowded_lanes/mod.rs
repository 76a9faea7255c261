//! Picks single elements from a table whose last axis crowds the cache, a few lanes at a time.
//!
//! The picks go along that axis. With a pitch such as 4 KB, all its elements compete for one set of the cache, and each
//! load waits for the stores before it, whose addresses end alike.

mod bands;
mod strategy;

pub(super) use bands::run;
pub(super) use strategy::choose;
