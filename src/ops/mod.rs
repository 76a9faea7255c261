//! The public traits. A method is its documentation and one call of a plan, and its twin differs in the threads.

mod accumulate;
mod cast;
mod edit;
mod elements;
mod groups;
mod index;
mod join;
mod mask;
mod mixed;
mod positions;
mod rearrange;
#[cfg(all(doctest, feature = "rayon"))]
mod refusals;
mod search;
mod segments;
mod slices;
mod sort;
mod split;
mod take;
mod unique;

pub use accumulate::AccumulateExt;
pub use cast::CastExt;
pub use edit::EditExt;
pub use elements::ScatterExt;
pub use groups::{GroupExt, Groups};
pub use index::IndexExt;
pub use join::{JoinExt, cat_cast, cat_cast_into};
#[cfg(feature = "rayon")]
pub use join::{par_cat_cast, par_cat_cast_into};
pub use mask::{BoolExt, MaskExt};
#[doc(hidden)]
pub use mixed::Mixed;
pub use positions::{RavelExt, ranges};
pub use rearrange::RearrangeExt;
pub use search::SearchExt;
pub use segments::SegmentExt;
pub use slices::IndexAxisExt;
pub use sort::SortExt;
pub use split::{SplitExt, SplitViewExt};
pub use take::TakeExt;
pub use unique::UniqueExt;
