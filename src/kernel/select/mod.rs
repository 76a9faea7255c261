//! Moves elements between a *table*, which is indexed, and a *stream*, which has the shape of the selection.
//!
//! Reading (`take`) and writing (`put`) are the same walk with the sides swapped. The axes of the selection fall into
//! three loops: *planes*, *picks* and *rows*. For `table[:, [2, 0], :]` on a table of shape (2, 3, 4):
//!
//! ```text
//!             table, by offset                           stream, by offset
//! plane 0    0  1  2  3 |  4  5  6  7 |  8  9 10 11      0  1  2  3 |  4  5  6  7
//! plane 1   12 13 14 15 | 16 17 18 19 | 20 21 22 23      8  9 10 11 | 12 13 14 15
//!           cell 0        cell 1        cell 2           pick 0       pick 1
//! ```
//!
//! - The *cells* are the positions of the picked axes. Each holds a row, here of 4 elements, in every plane.
//! - The picker turns the picks `[2, 0]` into a list of the cells' offsets, `[8, 0]`.
//! - The [`LoopNest`](nest::LoopNest) adds the planes (2, steps 12 and 8) and the row (4, steps 1 and 1) to make a block.

mod by_index;
mod by_repeats;
mod crowded_lanes;
mod entry;
mod nest;
mod offset_list;
mod packed;
mod selection;
mod short_lists;
mod turning;
mod walk;

pub(crate) use by_index::{Totalling, TotalsError, put_totals};
pub(crate) use entry::{put, put_or_restore, take};
pub(crate) use selection::{AxisIndex, AxisRole, BadIndex, Picker, Prepared, Selection};
