//! Picks by a mask, or by a count for each position.

mod job;
mod listed;
mod runs;
mod start;
mod strategy;
mod threads;
mod uncounted;
mod vectors;

pub(crate) use threads::RepeatWalks;
