//! Chooses how to go through a copy.

use crate::kernel::support::{Effect, outflow};
use crate::simd::transpose::SIDE;
use crate::simd::{Width, stream};
use crate::strided::Grid;
use crate::tuning::{CONVERTED_ROW, CRUMB, SHORT_STRIDED_ROW, SMALL_MATRIX};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Row by row, where both sides are densest along the last axis.
    Rows,
    /// Tile by tile, where they disagree on that, so that each cache line is used up while it is there.
    Tiles,
    /// Tile by tile, each along its longest axis, where the last two make [crumbs](are_crumbs).
    Lengthwise,
    /// Tiles that are turned in registers. The source is contiguous along this axis, and the destination along its last.
    Transposed { axis: usize },
    /// The source repeats along this axis and is costly to read, so the repeats are copied from the first one's slots.
    Replicated { axis: usize },
}

/// `grid` pairs the destination with the source, in the destination's memory order.
pub(super) fn choose(grid: &Grid<2>, effect: Effect) -> Strategy {
    let has_crumbs = matches!(grid.dims[..], [.., _, rows, cols]
        if cols.len < SHORT_STRIDED_ROW && cols.strides != [1, 1] && are_crumbs(rows.len * cols.len, grid));
    match by_densest_axis(grid, effect) {
        Strategy::Rows | Strategy::Tiles if has_crumbs => Strategy::Lengthwise,
        strategy => strategy,
    }
}

/// Whether the grid is several matrices of so many elements, and starting on each would be most of the work.
pub(super) fn are_crumbs(matrix: usize, grid: &Grid<2>) -> bool {
    matrix <= CRUMB && grid.len() > 2 * CRUMB
}

fn by_densest_axis(grid: &Grid<2>, effect: Effect) -> Strategy {
    let Some(axis) = grid.transposed_axis(1) else { return Strategy::Rows };
    if !matches!(effect, Effect::Move(_)) || grid.dims[axis].strides[1] != 1 || grid.last().strides[0] != 1 {
        return Strategy::Tiles;
    }
    // The routine for moves turns a matrix by itself.
    if grid.dims.len() == 2 && grid.len() <= SMALL_MATRIX {
        return Strategy::Rows;
    }
    let outer = &grid.dims[..grid.dims.len() - 1];
    // A few columns with gaps between their rows make matrices that no vector fits, and too small to start on each.
    if outer.len() > 1 && grid.last().len < SIDE && outer[outer.len() - 1].strides[0] != grid.last().len as isize {
        return Strategy::Tiles;
    }
    match outer.iter().position(|dim| dim.strides[1] == 0) {
        Some(axis) => Strategy::Replicated { axis },
        None => Strategy::Transposed { axis },
    }
}

/// Conversions have vectors only for contiguous rows. Any others are first packed on the stack, or unpacked from it.
pub(super) fn needs_staging(grid: &Grid<2>) -> bool {
    let last = grid.last();
    grid.len() >= CONVERTED_ROW && (last.strides != [1, 1] || last.len < CONVERTED_ROW)
}

/// Whether a conversion [needs staging](needs_staging) and gains by it. A vector holds so few wide elements that packing
/// them takes as long as converting each where it lies.
pub(super) fn staging_pays(grid: &Grid<2>, from: Width, to: Width) -> bool {
    let is_wide = from == Width::Eight && matches!(to, Width::Four | Width::Eight);
    let has_plain_rows = grid.last().len >= SHORT_STRIDED_ROW && grid.transposed_axis(1).is_none();
    needs_staging(grid) && !(is_wide && has_plain_rows)
}

/// Whether a conversion narrows a transposed source that has no gaps to speak of. There are then fewer bytes to turn.
pub(super) fn narrows_first(grid: &Grid<2>, from: Width, to: Width) -> bool {
    if to as usize >= from as usize || grid.len() < CONVERTED_ROW || grid.transposed_axis(1).is_none() {
        return false;
    }
    let mut source = grid.operand(1);
    source.sort_and_merge();
    source.last().stride() == 1 && source.last().len >= CONVERTED_ROW
}

/// Whether bands of the first axis lie one after another in the destination, and a conversion gains from sending
/// them past the cache by way of the stack.
pub(super) fn composes(grid: &Grid<2>, from: Width, to: Width) -> bool {
    let has_no_gaps = grid.operand(0).flat_stride() == Some(1);
    let fits = grid.dims.first().is_some_and(|rows| outflow::fits(rows.len, grid.len() / rows.len * to as usize));
    has_no_gaps && fits && stream::composing_pays(to as usize > from as usize)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strided::Layout;

    const MOVE: Effect = Effect::Move(Width::Four);

    fn from(shape: &[usize], strides: &[isize]) -> Grid<2> {
        Grid::zip([&Layout::row_major(shape, 0, 1), &Layout::new(shape, strides)])
    }

    #[test]
    fn the_source_s_densest_axis_decides() {
        assert_eq!(choose(&from(&[50, 60], &[64, 1]), MOVE), Strategy::Rows);
        assert_eq!(choose(&from(&[50, 60], &[1, 0]), MOVE), Strategy::Rows);
        assert_eq!(choose(&from(&[50, 60], &[1, 50]), MOVE), Strategy::Transposed { axis: 0 });
        assert_eq!(choose(&from(&[11, 12], &[1, 11]), MOVE), Strategy::Rows);
        assert_eq!(choose(&from(&[50, 60], &[2, 100]), MOVE), Strategy::Tiles);
        assert_eq!(choose(&from(&[50, 60], &[1, 50]), Effect::Opaque), Strategy::Tiles);
        assert_eq!(choose(&from(&[50, 8, 60], &[1, 0, 50]), MOVE), Strategy::Replicated { axis: 1 });
    }

    #[test]
    fn short_strided_axes_give_way_to_a_long_one() {
        assert_eq!(choose(&from(&[5000, 4, 3], &[6, 1, 0]), MOVE), Strategy::Lengthwise);
        assert_eq!(choose(&from(&[5000, 4, 3], &[30, 5, 1]), MOVE), Strategy::Rows);
        assert_eq!(choose(&from(&[5, 4, 3], &[6, 1, 0]), MOVE), Strategy::Rows);
    }

    #[test]
    fn only_long_contiguous_rows_convert_where_they_lie() {
        assert!(!needs_staging(&from(&[50, 600], &[640, 1])));
        assert!(!needs_staging(&from(&[2, 3], &[1, 2])));
        assert!(needs_staging(&from(&[500, 3], &[5, 1])));
        assert!(needs_staging(&from(&[500], &[2])));
    }

    #[test]
    fn the_narrower_side_of_a_conversion_is_turned() {
        assert!(narrows_first(&from(&[50, 60], &[1, 50]), Width::Four, Width::One));
        assert!(narrows_first(&from(&[3, 60], &[1, 3]), Width::Eight, Width::Four));
        assert!(!narrows_first(&from(&[50, 60], &[1, 50]), Width::One, Width::Four));
        assert!(!narrows_first(&from(&[50, 60], &[60, 1]), Width::Four, Width::One));
        assert!(!narrows_first(&from(&[50, 60], &[2, 100]), Width::Four, Width::One));
        assert!(!narrows_first(&from(&[3, 60], &[1, 4]), Width::Four, Width::One));
    }

    #[test]
    fn wide_elements_are_staged_only_to_be_turned() {
        assert!(staging_pays(&from(&[500], &[2]), Width::Four, Width::Eight));
        assert!(!staging_pays(&from(&[500], &[2]), Width::Eight, Width::Four));
        assert!(staging_pays(&from(&[50, 60], &[1, 50]), Width::Eight, Width::Four));
    }
}
