//! Checks the arguments of a call and starts its kernel. Every error is raised here.

mod accumulate;
mod advanced;
pub(crate) mod along;
pub(crate) mod groups;
pub(crate) mod join;
pub(crate) mod masks;
mod output;
pub(crate) mod padded;
pub(crate) mod rearrange;
pub(crate) mod search;
mod shape;
pub(crate) mod sort;
pub(crate) mod split;
mod take;
pub(crate) mod unique;
mod update;

pub(crate) use accumulate::{Accumulate, Running};
pub(crate) use advanced::{index_get, index_get_as, index_put, index_put_with};
pub(crate) use output::{New, Output, cast};
pub(crate) use update::{Assign, Finish, Reduce, Target, Update};
