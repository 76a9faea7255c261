//! The few jobs that all operators share.
//!
//! A kernel takes typed views, asserts that they fit each other, and forgets their element type. From there it only
//! computes offsets, and hands blocks of them to an [`Op`]. So the walking is compiled once, in this crate, and a
//! user's element type costs no more than one small loop.

mod border;
mod buffer;
mod choose;
mod coordinates;
mod copy;
mod extend;
mod integers;
mod join;
mod op;
mod select;
mod tally;
mod threads;
pub(crate) mod tiny;

pub(crate) use border::Border;
pub(crate) use buffer::{Buffer, Written, reserve};
pub(crate) use choose::choose;
pub(crate) use coordinates::coordinates;
pub(crate) use copy::{apply, copy, repeat};
pub(crate) use extend::{extend, extend_each};
pub(crate) use integers::Integers;
pub(crate) use join::{Seam, Source, join, split_into, split_new};
pub(crate) use op::Op;
pub(crate) use select::{AxisIndex, BadIndex, Picker, Selection, Use, put, put_or_restore, take};
pub(crate) use tally::{Repeats, Tally};
pub(crate) use threads::Threads;

pub(crate) use crate::simd::combine::{Rule, identity};
pub(crate) use crate::simd::convert::Convert;
pub(crate) use crate::simd::index::Bounds;
pub(crate) use crate::simd::{Kind, as_u128};

/// How much memory one pass may touch and still find it in cache on the next.
const CACHE_BLOCK: usize = 128 << 10;
