//! Shapes, strides and views with no static rank: the vocabulary that every other layer shares.
//!
//! ndarray's `IxDyn` views would serve, but they are slow to slice and allocate above rank 4, and they cannot walk
//! several operands over a range of positions, which is how work is cut for caches and threads.

mod few;
mod grid;
mod ranges;
mod shared;
mod view;
mod walk;

pub(crate) use few::{Few, Shape};
pub(crate) use grid::{Dim, Grid, Layout, crowds_cache};
pub(crate) use ranges::{chunks, lens_to_starts, share};
pub(crate) use shared::Shared;
pub(crate) use view::{View, ViewMut};
pub(crate) use walk::Patch;
