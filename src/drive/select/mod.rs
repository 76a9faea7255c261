//! Indexed reads and writes in any layout, on any number of threads.
//!
//! A [`Selection`] is laid over its two arrays as a [`Walk`](walk::Walk), which [`sharing`] cuts among threads. Each
//! piece finds its [`Route`](route::Route), and then a [`Decoder`](decoder::Decoder) feeds blocks of picks to a kernel.

mod decoder;
mod entry;
mod owners;
mod route;
mod selection;
mod sharing;
mod stretches;
mod totals;
mod walk;

pub(crate) use entry::{compress, fill, put, put_in_order, put_or_restore, put_totals, take};
pub(crate) use selection::{AxisIndex, AxisRole, BadIndex, Picker, Selection};
pub(super) use sharing::Runner;
