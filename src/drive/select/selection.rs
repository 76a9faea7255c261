//! Which elements of a table a call means.

use core::ops::Range;

use crate::drive::integers::Integers;
use crate::drive::tally::Tally;
use crate::kernel::index::{Beyond, Bounds};
use crate::strided::{Dim, Few, Layout, Shape};

/// Which elements of a table a call means, and in what shape. It holds for any table of the same shape.
pub(crate) struct Selection<'a> {
    pub shape: Shape,
    /// One for each axis of the table.
    pub roles: Few<AxisRole>,
    pub picker: Picker<'a>,
}

/// What becomes of one axis of the table.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AxisRole {
    /// It stays at one position.
    At(usize),
    /// It advances by `step` along an axis of the selection.
    Walk { start: usize, step: isize, along: usize },
    /// The [`Picker`] chooses its positions.
    Picked,
}

impl AxisRole {
    pub fn whole(along: usize) -> Self {
        Self::Walk { start: 0, step: 1, along }
    }
}

#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(crate) enum Picker<'a> {
    /// One array for each picked axis, in order. They broadcast to the axes of the selection before `end`.
    Indices { arrays: Few<AxisIndex<'a>, 4>, end: usize },
    /// The row-major positions of the picked axes, each as often as the tally says, fill the axes `along`.
    Repeats { tally: Tally<'a>, along: Range<usize> },
}

pub(crate) struct AxisIndex<'a> {
    /// The axis of the table.
    pub axis: usize,
    pub values: Integers<'a>,
    pub beyond: Beyond,
}

impl AxisIndex<'_> {
    #[inline]
    pub fn bounds(&self, table: &[usize]) -> Bounds {
        Bounds { len: table[self.axis], beyond: self.beyond }
    }
}

/// The walk stopped at an index that is out of range. What came before it may have been moved.
#[derive(Debug, Default)]
pub(crate) struct BadIndex;

impl Selection<'_> {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn indices(&self) -> &[AxisIndex<'_>] {
        if let Picker::Indices { arrays, .. } = &self.picker { arrays } else { &[] }
    }
}

/// Lays a shape that is not empty over a table, with each picked axis at 0. Panics if it leaves the table, or if two
/// axes of the table advance together.
pub(super) fn bind(shape: &[usize], roles: &[AxisRole], table: &Layout) -> Layout {
    assert_eq!(roles.len(), table.dims.len());
    let mut bound = Layout::row_major(shape, table.origin[0], 0);
    for (&role, dim) in roles.iter().zip(&table.dims) {
        let start = match role {
            AxisRole::Picked => continue,
            AxisRole::At(position) => position,
            AxisRole::Walk { start, step, along } => {
                let len = shape[along];
                assert!((0..dim.len as i128).contains(&(start as i128 + step as i128 * (len as i128 - 1))));
                assert_eq!(bound.dims[along].stride(), 0);
                bound.dims[along] = Dim::new(len, step.wrapping_mul(dim.stride()));
                start
            }
        };
        assert!(start < dim.len);
        bound.origin = dim.advance(bound.origin, start);
    }
    bound
}

/// The picked axes of a table, from offset 0.
pub(super) fn picked_axes(roles: &[AxisRole], table: &Layout) -> Layout {
    let mut picked = Layout::point([0]);
    picked
        .dims
        .extend(roles.iter().zip(&table.dims).filter(|(role, _)| **role == AxisRole::Picked).map(|(_, dim)| *dim));
    picked
}
