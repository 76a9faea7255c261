//! Sorting, searching and counting: safe code on slices, behind the lane driver.
//!
//! Real primitives are told apart only by their width. A [`Codec`](codec::Codec) turns their bits into integer keys that
//! are in the same order. Every other type goes through [`general`].

#![forbid(unsafe_code)]

mod best;
mod codec;
pub(crate) mod count;
mod distinct;
mod extreme;
mod extreme_axis;
pub(crate) mod flags;
pub(crate) mod general;
mod keys;
mod positions;
mod ranks;
mod real;
mod search;
mod slices;
mod values;

pub(crate) use distinct::Kinds;
pub(crate) use ranks::Ranks;
pub(crate) use real::{Real, Reals};
pub(crate) use search::SEARCHED_PER_QUERY;
