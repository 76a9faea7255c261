//! Checks the arguments of a call and starts its driver. Every error is raised here.
//!
//! Shapes are read where they lie. What a contiguous call needs is inlined into it, and the rest stays out of line.

#![forbid(unsafe_code)]

pub(crate) mod accumulate;
pub(crate) mod advanced;
pub(crate) mod along;
mod contiguous;
pub(crate) mod edit;
pub(crate) mod extremes;
pub(crate) mod groups;
pub(crate) mod join;
pub(crate) mod lanes;
pub(crate) mod lists;
pub(crate) mod masks;
mod output;
pub(crate) mod padded;
pub(crate) mod positions;
pub(crate) mod rearrange;
pub(crate) mod search;
mod shape;
pub(crate) mod sort;
pub(crate) mod split;
mod take;
pub(crate) mod unique;
mod update;

pub(crate) use output::{New, cast};
pub(crate) use update::{Assign, Reduce, Target, Write};
