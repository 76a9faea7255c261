//! Brings arrays of any layout to the kernels, on any number of threads.
//!
//! Each entry is safe and generic, and at once forgets the element type, so the drivers behind it are compiled once.
//! Contiguous operands reach a kernel as they are. Any other passes through a *stage* by the one [strided copy](moves),
//! or is walked element by element.

pub(crate) mod coordinates;
pub(crate) mod elementwise;
pub(crate) mod extend;
pub(crate) mod grouping;
mod integers;
pub(crate) mod join;
pub(crate) mod lanes;
pub(crate) mod lookup;
mod memory;
mod method;
mod moves;
mod plain;
mod proof;
pub(crate) mod roll;
mod scan;
pub(crate) mod segments;
pub(crate) mod select;
mod tally;
mod transfer;
mod zip;

pub(crate) use integers::{IntegerInput, Integers};
pub(crate) use method::{Direct, Method, SegmentMethod};
pub(crate) use plain::{PlainInput, PlainView};
pub(crate) use proof::Threads;
pub(crate) use scan::Scanner;
pub(crate) use tally::Tally;
pub(crate) use transfer::Mover;
