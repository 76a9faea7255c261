//! Picks by index arrays.

#[cfg(feature = "rayon")]
mod ascending;
mod decoder;
mod direct;
mod job;
#[cfg(feature = "rayon")]
mod owners;
#[cfg(feature = "rayon")]
mod sharing;
mod slots;
mod threads;
mod totals;
mod within;

pub(super) use decoder::Terms;
pub(crate) use slots::TotalsError;
pub(super) use threads::run;
pub(crate) use totals::{Totalling, put_totals};
pub(super) use within::read_present;
