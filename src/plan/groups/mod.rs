//! Prepared groups. To the kernel they are an index that was checked before, in whichever order suits the rows.

mod arrangement;
mod counting;
mod list;
mod reduce;

pub(crate) use arrangement::Arrangement;
pub(crate) use reduce::reduce;
