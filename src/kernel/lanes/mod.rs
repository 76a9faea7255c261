//! The lane driver: it lets safe code that works on slices serve any layout and any number of threads.
//!
//! A *lane* is the elements along one axis, at one position of the others. [`Primitives`] brings the lanes of an input
//! side by side. [`Results`] cuts an output among threads, gives each a [`Room`] to fill in order, and alone issues the
//! receipt. Both are bytes here, so that the driver and the algorithms are compiled once.

mod drive;
mod primitives;
mod results;
mod room;
mod scratch;

pub(crate) use drive::{Batch, Effort, Sheets};
pub(crate) use primitives::Primitives;
pub(crate) use results::Results;
pub(crate) use room::Room;
pub(crate) use scratch::{NoMemory, Scratch};
