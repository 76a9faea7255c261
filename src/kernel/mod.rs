//! The few jobs that all operators share. Each file or folder here is one kernel, and `support` serves them all.
//!
//! A kernel's entry is a safe function. It takes typed views, asserts that they fit each other, and forgets their
//! element type. From there the kernel only computes offsets, and hands blocks of them to an [`Op`]. So the walking
//! is compiled once, in this crate, and a user's element type costs no more than one small loop.

mod choose;
mod coordinates;
mod copy;
mod extend;
mod join;
pub(crate) mod lanes;
mod select;
mod support;
pub(crate) mod tiny;

pub(crate) use choose::choose;
pub(crate) use coordinates::coordinates;
pub(crate) use copy::{apply, copy, repeat};
pub(crate) use extend::{Border, extend, extend_each, tile};
pub(crate) use join::{JoinAxis, Source, join, split_into, split_new};
pub(crate) use select::{
    AxisIndex, AxisRole, BadIndex, Picker, Prepared, Selection, Totalling, TotalsError, put, put_or_restore,
    put_totals, take,
};
pub(crate) use support::{Buffer, Integers, Op, Repeats, Tally, Threads, Workers, Written, reserve, zeros};

pub(crate) use crate::simd::convert::Convert;
pub(crate) use crate::simd::index::{Beyond, Bounds, Padding};
pub(crate) use crate::simd::mean::divide_by_hits;
pub(crate) use crate::simd::{Kind, Rule, as_u128, f64_to_half, half_to_f64, identity, overflows};
