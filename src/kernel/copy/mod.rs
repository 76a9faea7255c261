//! Pairs up the elements of two arrays of one shape. The other kernels hand it their strided pieces.

mod direct;
mod entry;
mod staged;
mod strategy;

pub(crate) use entry::{apply, copy, repeat};
pub(super) use entry::{run, run_alone};
pub(super) use staged::{TileStage, pack, unpack};
