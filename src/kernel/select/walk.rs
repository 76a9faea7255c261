//! Hands a bound selection to the walk for its picker.

use super::by_index::{self, Terms};
use super::nest::{Direction, Route};
use super::selection::{BadIndex, Picker, Selection};
use crate::kernel::copy;
use crate::strided::{Grid, Layout};

/// # Safety
/// - The grid is not empty. It is the selection, or a part that is narrower on axes that no index varies along, bound
///   to the route's arrays: with any cell added to its table offset, each position is an element of both.
/// - `table` has the picked axes whole, and `stream` any axis that is read by a list, as they are in those arrays.
/// - No other thread is using the slots that these picks write.
#[inline]
pub(super) unsafe fn run(
    selection: &Selection<'_>,
    route: &Route<'_>,
    grid: Grid<2>,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    let cells = || Layout { origin: [0], dims: selection.picked_axes().map(|axis| table.dims[axis]).collect() };
    // SAFETY: the grid has the axes that are not picked, and each picker is given the table's own picked axes.
    unsafe {
        match &selection.picker {
            Picker::Indices { arrays, .. } if arrays.is_empty() => {
                assert!(selection.picked_axes().count() == 0 && selection.reading().is_none());
                let grid = if route.direction == Direction::Write { grid } else { grid.swapped() };
                assert!(grid.dims.iter().all(|dim| dim.len == 1 || dim.strides[0] != 0));
                copy::run(&route.transfer, grid);
            }
            Picker::Indices { .. } => {
                return by_index::run(route, &grid, &Terms::of(selection, &grid.shape(), table, stream));
            }
            Picker::Repeats { tally, along, walks } => (walks.counted)(route, &grid, cells(), tally, along.clone()),
            Picker::Uncounted { mask, along, walks } => (walks.uncounted)(route, &grid, cells(), mask, *along),
        }
    }
    Ok(())
}
