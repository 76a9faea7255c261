//! Copies between one *whole* array and the *parts* that lie side by side along one of its axes, in either direction.

mod columns;
mod entry;
mod job;
mod packed;
mod parts;
mod row_major;
mod strategy;
mod strided;

pub(crate) use entry::{join, split_into, split_new};
pub(crate) use parts::{JoinAxis, Source};
