//! The loops over elements, one file for each job. Each works on slices, or on rows that are evenly spaced slices.
//!
//! Moves are compiled here, once for each width. A loop that depends on the element type is small and generic, and is
//! compiled in the program that uses it. Drivers call both through pointers, and so are compiled once.

pub(crate) mod ahead;
mod channels;
pub(crate) mod choose;
pub(crate) mod convert;
pub(crate) mod copy;
pub(crate) mod deal;
pub(crate) mod extreme;
pub(crate) mod fold;
pub(crate) mod index;
pub(crate) mod mask;
pub(crate) mod picks;
pub(crate) mod rows;
pub(crate) mod rule;
pub(crate) mod scan;
pub(crate) mod scatter;
pub(crate) mod search;
pub(crate) mod segments;
pub(crate) mod sort;
#[cfg(all(test, feature = "std"))]
mod tests;
pub(crate) mod transpose;
