//! Chooses how to go through a mask.

use crate::kernel::select::nest::Direction;
use crate::simd::transpose::SIDE;
use crate::simd::{channels, mask};
use crate::strided::{Dim, Layout, View, crowds_cache};
use crate::tuning::{
    ACROSS_PICK_COST, BANDED_STEP, CACHE_BLOCK, CACHE_LINE, CROWDED_LANE_PITCH, FEW_PICKS, LISTED_PICK, MASKED_LINE,
    MASKED_ROW, MASKED_TURN_COST, MOVED_RUN, NEAR_TABLE, PICKS_OF_A_LINE, PLANES_OF_A_LIST, ROWS_PER_PICK,
    SHARED_MASKED_LINE, SHORT_STRETCH, SPARSE_PICK, STAGED_FLAGS, TILE_BYTES, WIDE_PICK,
};

/// What a vector routine does to a stretch of the table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// Packs the picked elements into the stream.
    Compress,
    /// Spreads the stream over the picked slots.
    Expand,
    /// Sets them to the stream's one value.
    Fill,
}

impl Action {
    /// The action for single primitives, if the picks lie `stride` apart in the stream.
    pub fn of(direction: Direction, stride: isize) -> Option<Self> {
        match (direction, stride) {
            (Direction::Read, 1) => Some(Self::Compress),
            (Direction::Write, 1) => Some(Self::Expand),
            (Direction::Write, 0) => Some(Self::Fill),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// Lists the offsets of the picks. It takes any element and layout, at a cost for each pick.
    Listed,
    /// Runs vectors over stretches of the table where they lie.
    InPlace,
    /// Brings stretches of the table side by side on the stack first, and writes them back if they change.
    Staged,
    /// The same for a table that is dense along an early axis, of which it turns several positions at a time.
    Banded { axis: usize },
}

/// For single primitives of `size` bytes, of which so many `picks` are made among the cells of each plane.
pub(super) fn choose(cells: &Layout, picks: usize, planes: usize, size: usize, action: Action) -> Strategy {
    if cells.len() < SHORT_STRETCH || is_sparse(cells.len(), picks, size) || spares_turning(cells, picks, size, action)
    {
        return Strategy::Listed;
    }
    let last = cells.last();
    let long_line = if planes > 1 && cells.dims.len() > 1 { SHARED_MASKED_LINE } else { MASKED_LINE };
    match cells.dims[..] {
        _ if last.stride() == 1 && last.len >= long_line => {
            let lines = cells.len() / last.len;
            // A fill goes through many lines in one routine.
            let starts_too_often = action != Action::Fill && lines > 1 && picks / lines < PICKS_OF_A_LINE;
            if starts_too_often { Strategy::Listed } else { Strategy::InPlace }
        }
        // A stretch that spans enough lines of a matrix is turned as it is staged.
        [_, line] if line.len <= STAGED_FLAGS.min(TILE_BYTES / size) / SIDE => Strategy::Staged,
        _ => banded_axis(cells, size).map_or(Strategy::Staged, |axis| Strategy::Banded { axis }),
    }
}

/// Whether the cells are transposed, and so few are picked that reaching those alone beats turning them all.
fn spares_turning(cells: &Layout, picks: usize, size: usize, action: Action) -> bool {
    let turning = cells.len().saturating_mul(size + MASKED_TURN_COST);
    // The way back finds its lines in cache.
    let and_back = if action == Action::Compress { 0 } else { turning / 2 };
    let is_turned = cells.transposed_axis(0).is_some() && cells.last().len > channels::MOST;
    let pick = if cells.len() <= NEAR_TABLE / size { ACROSS_PICK_COST / 2 } else { ACROSS_PICK_COST };
    is_turned && picks.saturating_mul(pick) < turning.saturating_add(and_back)
}

/// The first long axis, if it has its column-major stride, and its positions still share cache lines.
fn banded_axis(cells: &Layout, size: usize) -> Option<usize> {
    let axis = cells.dims.iter().position(|dim| dim.len >= SIDE)?;
    let step: usize = cells.lens().take(axis).product();
    let is_dense = cells.dims[axis].stride() == step as isize && step.saturating_mul(size) <= BANDED_STEP;
    // There are no vectors for a step, and staging already comes back to the lines of the last two axes in time.
    let later_axes = if step == 1 { 1 } else { 2 };
    (is_dense && axis + later_axes < cells.dims.len()).then_some(axis)
}

/// Whether so many planes share a list of the picks that it beats vectors over each.
pub(super) fn suits_one_list(cells: usize, picks: usize, planes: usize, size: usize) -> bool {
    // A vector needs room for a whole store, so the last picks of each plane are moved one by one.
    let are_few = picks <= FEW_PICKS.min(cells / 2);
    planes >= PLANES_OF_A_LIST && (are_few || picks.saturating_mul(LISTED_PICK) < cells.saturating_mul(size))
}

/// Whether vectors over the elements of narrow rows beat a list of the picks. A row is `row` elements of `size` bytes.
pub(super) fn suits_elements(cells: usize, picks: usize, row: usize, size: usize) -> bool {
    let is_narrow = (2..=channels::MOST).contains(&row) && row * size <= MASKED_ROW;
    is_narrow && cells >= 2 * SHORT_STRETCH && picks >= cells / ROWS_PER_PICK
}

/// Whether a mask that comes in runs is best moved run by run. Wide rows are long enough by themselves, and vectors
/// are as quick on contiguous cells. `otherwise` is what [`choose`] gives, if rows are single primitives.
pub(super) fn suits_runs(cells: &Layout, row_bytes: usize, direction: Direction, otherwise: Option<Strategy>) -> bool {
    let is_in_place = otherwise == Some(Strategy::InPlace);
    // Staging turns only the last two axes. Otherwise it fetches each cell on its own, picked or not.
    let stages_singly = |axis: usize| otherwise == Some(Strategy::Staged) && axis + 2 < cells.dims.len();
    let is_listed = otherwise == Some(Strategy::Listed) && cells.last().len >= MOVED_RUN;
    let is_staged = matches!(otherwise, Some(Strategy::Staged | Strategy::Banded { .. }));
    let turns_slowly = is_staged && reaching_beats_turning(cells.last(), row_bytes, direction);
    let is_turned = cells.transposed_axis(0).is_some_and(|axis| !is_listed && !turns_slowly && !stages_singly(axis));
    cells.len() >= SHORT_STRETCH && row_bytes <= WIDE_PICK && !is_turned && !is_in_place
}

/// Turning wide elements, for a write there and back, is slower than reaching cache lines that the last `line` left.
fn reaching_beats_turning(line: Dim, size: usize, direction: Direction) -> bool {
    let turned_bytes = if direction == Direction::Write { size.saturating_mul(2) } else { size };
    let stay_in_cache = line.len <= CACHE_BLOCK / CACHE_LINE && !crowds_cache(line.stride(), size, CROWDED_LANE_PITCH);
    turned_bytes > size_of::<u64>() && stay_in_cache
}

/// Whether to list the picks as a mask lies, and not turn it to match its table of elements of `size` bytes.
/// The axes of `flags` are in the memory order of that table.
pub(super) fn suits_mask_order(flags: &View<'_, bool>, size: usize) -> bool {
    if flags.len() < SHORT_STRETCH || flags.layout().transposed_axis(0).is_none() {
        return false;
    }
    let as_it_lies = flags.sorted_like(&mut flags.layout().clone()).slice(0..flags.len());
    as_it_lies.is_some_and(|as_it_lies| {
        mask::count(as_it_lies).saturating_mul(ACROSS_PICK_COST) < flags.len().saturating_mul(size)
    })
}

/// Whether to turn a mask in tiles. Its axes are in the memory order of its table.
pub(super) fn suits_tiles(flags: &Layout) -> bool {
    // Staging turns a stretch that spans enough lines of a matrix.
    let is_narrow = matches!(flags.dims[..], [_, line] if line.len <= STAGED_FLAGS / (2 * SIDE));
    flags.len() > STAGED_FLAGS && flags.transposed_axis(0).is_some() && !is_narrow
}

/// So little is picked that most cache lines of the table are not needed.
pub(super) fn is_sparse(cells: usize, picks: usize, size: usize) -> bool {
    picks.saturating_mul(SPARSE_PICK) < cells.saturating_mul(size)
}

#[test]
fn dense_picks_use_vectors_in_any_layout() {
    let half = |shape: &[usize], strides: &[isize]| {
        let cells = Layout::new(shape, strides);
        choose(&cells, cells.len() / 2, 1, 4, Action::Expand)
    };
    assert_eq!(half(&[100_000], &[1]), Strategy::InPlace);
    assert_eq!(half(&[100, 1000], &[1002, 1]), Strategy::InPlace);
    assert_eq!(half(&[100_000], &[2]), Strategy::Staged);
    assert_eq!(half(&[100_000, 3], &[5, 1]), Strategy::Staged);
    assert_eq!(half(&[100_000, 3], &[1, 100_000]), Strategy::Staged);
    assert_eq!(half(&[2000, 2000], &[1, 2000]), Strategy::Banded { axis: 0 });
    assert_eq!(half(&[200, 200, 3], &[1, 200, 40_000]), Strategy::Banded { axis: 0 });
    assert_eq!(
        choose(&Layout::new(&[1300, 1300], &[1, 1300]), 800_000, 1, 1, Action::Expand),
        Strategy::Banded { axis: 0 }
    );
    assert_eq!(half(&[2, 64, 50, 50], &[1, 2, 128, 6400]), Strategy::Banded { axis: 1 });
    assert_eq!(half(&[2, 200, 200], &[1, 2, 400]), Strategy::Staged);
    assert_eq!(half(&[5, 3, 50, 50], &[1, 5, 15, 750]), Strategy::Staged);
    assert_eq!(half(&[20], &[1]), Strategy::Listed);
    assert_eq!(choose(&Layout::new(&[100_000], &[1]), 100, 1, 4, Action::Compress), Strategy::Listed);
    assert_eq!(half(&[100, 100], &[102, 1]), Strategy::InPlace);
    assert_eq!(choose(&Layout::new(&[100, 100], &[102, 1]), 500, 1, 4, Action::Expand), Strategy::Listed);
    assert_eq!(choose(&Layout::new(&[100, 100], &[102, 1]), 5000, 50, 4, Action::Fill), Strategy::Staged);
}

#[test]
fn few_picks_spare_a_table_its_turning() {
    let one_in = |period: usize, shape: [usize; 2], action| {
        let cells = Layout::new(&shape, &[1, shape[0] as isize]);
        choose(&cells, cells.len() / period, 1, 4, action)
    };
    assert_eq!(one_in(10, [2000, 2000], Action::Compress), Strategy::Listed);
    assert_eq!(one_in(5, [2000, 2000], Action::Compress), Strategy::Banded { axis: 0 });
    assert_eq!(one_in(5, [2000, 2000], Action::Expand), Strategy::Listed);
    assert_eq!(one_in(10, [100_000, 3], Action::Expand), Strategy::Staged);
}

#[test]
fn many_planes_share_the_list_of_a_sparse_mask() {
    assert!(suits_one_list(7000, 70, 64, 1));
    assert!(suits_one_list(700, 200, 64, 1));
    assert!(!suits_one_list(7000, 70, 2, 1));
    assert!(!suits_one_list(7000, 3500, 64, 4));
}

#[test]
fn a_dense_mask_of_narrow_rows_goes_by_elements() {
    assert!(suits_elements(10_000, 5000, 3, 4));
    assert!(!suits_elements(10_000, 500, 3, 4));
    assert!(!suits_elements(10_000, 5000, 3, 16));
    assert!(!suits_elements(10_000, 5000, 10, 1));
}

#[test]
fn only_a_sparse_mask_that_lies_across_its_table_is_followed() {
    let one_in = |period: usize| ndarray::Array2::from_shape_fn((300, 200), |(i, j)| (i * 200 + j) % period == 0);
    assert!(suits_mask_order(&View::of(&one_in(100).t()), 4));
    assert!(!suits_mask_order(&View::of(&one_in(2).t()), 4));
    assert!(!suits_mask_order(&View::of(&one_in(100)), 4));
}

#[test]
fn a_transposed_mask_is_tiled_unless_staging_turns_it() {
    assert!(suits_tiles(&Layout::new(&[2000, 2000], &[1, 2000])));
    assert!(suits_tiles(&Layout::new(&[64, 16, 38], &[1, 64, 1024])));
    assert!(!suits_tiles(&Layout::new(&[2000, 300], &[1, 2000])));
    assert!(!suits_tiles(&Layout::new(&[2000, 2000], &[2000, 1])));
}

#[test]
fn runs_are_followed_across_a_table_only_if_it_cannot_be_turned() {
    let suits = |shape: &[usize], strides: &[isize]| {
        let cells = Layout::new(shape, strides);
        suits_runs(&cells, 4, Direction::Write, Some(choose(&cells, cells.len() / 2, 1, 4, Action::Expand)))
    };
    assert!(suits(&[2, 200, 200], &[1, 2, 400]));
    assert!(!suits(&[200, 200, 2], &[1, 200, 40_000]));
    assert!(!suits(&[100, 32, 32], &[1024, 1, 32]));
    assert!(!suits(&[100_000, 3], &[1, 100_000]));
}

#[test]
fn runs_of_wide_elements_are_not_turned() {
    let suits = |side: usize, size, direction| {
        suits_runs(&Layout::new(&[side, side], &[1, side as isize]), size, direction, Some(Strategy::Staged))
    };
    assert!(suits(500, 8, Direction::Write) && suits(500, 16, Direction::Read));
    assert!(!suits(500, 8, Direction::Read) && !suits(500, 4, Direction::Write));
    assert!(!suits(3000, 8, Direction::Write) && !suits(512, 8, Direction::Write));
}
