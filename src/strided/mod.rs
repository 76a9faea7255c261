//! Shapes, strides and borrowed arrays: the vocabulary that every other layer shares.
//!
//! ndarray's `IxDyn` views would serve, but they are slow to slice and allocate above rank 4, and they cannot walk
//! several operands over a range of positions, which is how work is cut for caches and threads.

mod address;
mod few;
mod grid;
mod input;
mod offsets;
mod ranges;
mod view;
mod walk;
mod windows;

pub(crate) use address::Address;
pub(crate) use few::{Few, Shape, is_allowed};
pub(crate) use grid::{Dim, Grid, Layout};
pub(crate) use input::{Axes, Input, Slots};
pub(crate) use offsets::{Divisor, Locator};
pub(crate) use ranges::{chunks, cut, lens_to_starts, partition_point, share};
pub(crate) use view::View;
pub(crate) use windows::windows;
