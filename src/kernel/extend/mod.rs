//! Fills an array with a smaller one and its continuation beyond the borders: padding, tiling and rolling.

mod border;
mod entry;
mod job;
mod planes;
mod rows;

pub(crate) use border::Border;
pub(crate) use entry::{extend, extend_each, tile};
