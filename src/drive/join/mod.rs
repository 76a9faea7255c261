//! Joins parts into a whole, or splits a whole into parts. The two differ only in which side is written.

mod columns;
mod entry;
mod part;
mod whole;

pub(crate) use entry::{join, split_into, split_new};
pub use part::Source;
