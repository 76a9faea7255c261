//! Chooses how to go through a join or a split.

use crate::kernel::support::outflow;
use crate::simd::{Width, channels, transpose};
use crate::tuning::{
    ALTERNATING_ROW, ALTERNATING_ROWS, COMPOSED_PARTS, LONG_COPY, NARROW_PART, PACKED_JOIN, PARTS_IN_TURNS,
};

/// What the choice depends on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Survey {
    pub whole_is_row_major: bool,
    pub parts_are_row_major: bool,
    /// The whole is contiguous across its columns. Those of the parts have no gaps, and all have one layout.
    /// Parts that are not row-major are looked at only where a transposition could suit.
    pub has_dense_columns: bool,
    /// The whole is a row-major destination, and the parts alternate in it element by element.
    pub joins_channels: bool,
    /// Of such parts, the first is not densest along its last axis. It is looked at only where packing could suit.
    pub first_is_transposed: bool,
    /// The parts that have elements.
    pub parts: usize,
    /// The [columns](super::parts::Whole::across_columns) of the whole.
    pub columns: usize,
    /// Set if every op moves primitives, which have this width.
    pub moved: Option<Width>,
    /// The whole is a destination of primitives that are best written past the cache.
    pub floods: bool,
    /// This processor gains from putting the rows of such a whole together on the stack.
    pub composing_pays: bool,
    /// The bytes of the largest element.
    pub size: usize,
    /// The positions of the axes before that of the parts.
    pub rows: usize,
    /// The elements of the whole.
    pub len: usize,
}

impl Survey {
    /// The bytes that a part has in a row, on average.
    fn part_row(&self) -> usize {
        self.len / self.rows / self.parts * self.size
    }

    /// Narrower rows are better off with a loop for their own width, and wider ones leave few gaps anyway.
    fn suits_rows(&self) -> bool {
        self.rows >= ALTERNATING_ROWS && (ALTERNATING_ROW..LONG_COPY).contains(&self.part_row())
    }

    /// Whether there are enough columns for a transposition, and too few in each part for one of its own.
    pub fn suits_columns(&self) -> bool {
        // The widest elements have no vectors, so only the gaps of single columns are worth avoiding.
        let narrow = if self.size > size_of::<u64>() { 1 } else { NARROW_PART };
        (transpose::SIDE..=self.parts.saturating_mul(narrow)).contains(&self.columns)
    }

    /// Whether the parts are a few channels, of which a vector holds enough elements to repay a second pass.
    pub fn suits_packing(&self) -> bool {
        let widest = if self.first_is_transposed { size_of::<u16>() } else { size_of::<u32>() };
        self.joins_channels
            && (2..=channels::MOST).contains(&self.parts)
            && self.size <= widest
            && self.len >= PACKED_JOIN
    }

    /// Whether to put the rows together on the stack. Longer ones go past the cache by themselves.
    pub fn composes(&self) -> bool {
        self.floods
            && self.composing_pays
            && self.whole_is_row_major
            && self.parts_are_row_major
            && self.parts <= COMPOSED_PARTS
            && self.part_row() < LONG_COPY
            && outflow::fits(self.rows, self.len / self.rows * self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Strategy {
    /// The whole is pixels and the parts are their few channels, which are shuffled in one pass.
    Channels(Width),
    /// The same for channels that are strided, by way of the stack.
    Packed(Width),
    /// The same with many channels: a transposition, in tiles.
    Columns(Width),
    /// Every array is row-major, and the rows of a few parts at a time are copied in the order of the whole.
    RowByRow,
    /// Every array is row-major, so the whole is a matrix and each part a range of its columns.
    RowMajor,
    /// Each part is a copy of its own.
    Strided,
}

pub(super) fn choose(survey: &Survey) -> Strategy {
    let is_row_major = survey.whole_is_row_major && survey.parts_are_row_major;
    match survey.moved.filter(|_| survey.has_dense_columns) {
        Some(width) if is_row_major && (2..=channels::MOST).contains(&survey.parts) => Strategy::Channels(width),
        Some(width) if survey.suits_columns() => Strategy::Columns(width),
        // Gaps cost nothing on the stack. But more parts, read in turns from memory, are slower than row by row.
        _ if survey.composes() && survey.parts <= PARTS_IN_TURNS => Strategy::RowMajor,
        _ if is_row_major && survey.moved.is_some() && survey.suits_rows() => Strategy::RowByRow,
        _ if is_row_major => Strategy::RowMajor,
        _ => survey.moved.filter(|_| survey.suits_packing()).map_or(Strategy::Strided, Strategy::Packed),
    }
}

#[test]
fn single_columns_of_primitives_are_shuffled() {
    let columns = |parts| Survey {
        whole_is_row_major: true,
        parts_are_row_major: true,
        has_dense_columns: true,
        joins_channels: false,
        first_is_transposed: false,
        parts,
        columns: parts,
        moved: Some(Width::Four),
        floods: false,
        composing_pays: false,
        size: 4,
        rows: 1000,
        len: 1000 * parts,
    };
    assert_eq!(choose(&columns(1)), Strategy::RowMajor);
    assert_eq!(choose(&columns(3)), Strategy::Channels(Width::Four));
    assert_eq!(choose(&columns(6)), Strategy::RowMajor);
    assert_eq!(choose(&columns(200)), Strategy::Columns(Width::Four));
    assert_eq!(choose(&Survey { whole_is_row_major: false, ..columns(200) }), Strategy::Columns(Width::Four));
    assert_eq!(choose(&Survey { whole_is_row_major: false, ..columns(3) }), Strategy::Strided);
    let turned = Survey { parts_are_row_major: false, ..columns(200) };
    assert_eq!(choose(&turned), Strategy::Columns(Width::Four));
    assert_eq!(choose(&Survey { has_dense_columns: false, ..turned }), Strategy::Strided);
    assert_eq!(choose(&Survey { parts: 50, ..turned }), Strategy::Columns(Width::Four));
    assert_eq!(choose(&Survey { parts: 2, ..turned }), Strategy::Strided);
    let cropped = Survey { parts_are_row_major: false, has_dense_columns: false, joins_channels: true, ..columns(3) };
    assert_eq!(choose(&cropped), Strategy::Strided);
    let cropped = Survey { len: 48_000, ..cropped };
    assert_eq!(choose(&cropped), Strategy::Packed(Width::Four));
    assert_eq!(choose(&Survey { first_is_transposed: true, ..cropped }), Strategy::Strided);
    assert_eq!(choose(&Survey { joins_channels: false, ..cropped }), Strategy::Strided);
    assert_eq!(choose(&Survey { moved: Some(Width::Eight), size: 8, ..cropped }), Strategy::Strided);
    assert_eq!(choose(&Survey { has_dense_columns: false, ..columns(3) }), Strategy::RowMajor);
    assert_eq!(choose(&Survey { has_dense_columns: false, len: 48_000, ..columns(3) }), Strategy::RowByRow);
    let flooding = Survey { has_dense_columns: false, floods: true, composing_pays: true, len: 48_000, ..columns(3) };
    assert!(flooding.composes());
    assert!(!Survey { floods: false, ..flooding }.composes());
    assert!(!Survey { len: 3_000_000, ..flooding }.composes());
    assert_eq!(choose(&flooding), Strategy::RowByRow);
    assert_eq!(choose(&Survey { parts: 2, ..flooding }), Strategy::RowMajor);
    assert_eq!(choose(&Survey { parts: 2, composing_pays: false, ..flooding }), Strategy::RowByRow);
    assert_eq!(choose(&Survey { moved: None, ..columns(3) }), Strategy::RowMajor);
}
