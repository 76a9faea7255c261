//! Reads whole slices of a column-major table, by first turning the table through some room.
//!
//! In place, each pick would gather its row element by element.

mod bands;
mod job;
mod strategy;
mod tiles;

pub(super) use job::take;
pub(super) use strategy::choose;
