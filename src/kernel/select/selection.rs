//! Which elements of a table a call means.

use core::ops::Range;

use super::by_repeats::RepeatWalks;
use crate::kernel::support::{Integers, Tally};
use crate::simd::index::{Beyond, Bounds};
use crate::strided::{Dim, Few, Grid, Layout, Shape, View};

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
    Indices { arrays: Few<AxisIndex<'a>, 4>, end: usize, prepared: Prepared<'a> },
    /// The row-major positions of the picked axes, each as often as the tally says, fill the axes `along`.
    Repeats { tally: Tally<'a>, along: Range<usize>, walks: RepeatWalks },
    /// A mask that nobody counted, for writing values that are all the same along its axis of the selection.
    Uncounted { mask: View<'a, bool>, along: usize, walks: RepeatWalks },
}

impl<'a> Picker<'a> {
    pub fn repeats(tally: Tally<'a>, axis: usize) -> Self {
        Self::Repeats { tally, along: axis..axis + 1, walks: RepeatWalks::ALL }
    }

    pub fn uncounted(mask: View<'a, bool>, along: usize) -> Self {
        Self::Uncounted { mask, along, walks: RepeatWalks::ALL }
    }
}

/// Whether index arrays were checked when they were made. The kernel relies on its own check either way.
#[derive(Clone, Copy)]
pub(crate) enum Prepared<'a> {
    No,
    Yes,
    /// Also, the picks do not walk their one axis of the stream. Each reads the position of it that this list gives.
    Reading(&'a Integers<'a>),
}

pub(crate) struct AxisIndex<'a> {
    /// The axis of the table.
    pub axis: usize,
    pub values: Integers<'a>,
    pub beyond: Beyond,
}

impl AxisIndex<'_> {
    #[inline]
    pub fn bounds(&self, table: &Layout) -> Bounds {
        Bounds { len: table.dims[self.axis].len, beyond: self.beyond }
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

    /// The indices that nobody has checked yet.
    pub fn unchecked_indices(&self) -> &[AxisIndex<'_>] {
        if let Picker::Indices { arrays, prepared: Prepared::No, .. } = &self.picker { arrays } else { &[] }
    }

    /// The axis of the stream that is read by a list, if there is one, and that list.
    pub(super) fn reading(&self) -> Option<(usize, &Integers<'_>)> {
        let Picker::Indices { end, prepared: Prepared::Reading(list), .. } = self.picker else { return None };
        Some((end - 1, list))
    }

    /// Whether it can come back to an element. Of the pickers that write, only index arrays can.
    pub fn may_repeat(&self) -> bool {
        !self.indices().is_empty()
    }

    /// The one axis of the table that is picked, if a list or a tally picks its slices and every other axis stays in place.
    pub(super) fn sliced_axis(&self) -> Option<usize> {
        let axis = match &self.picker {
            Picker::Indices { arrays, end, .. } => match &arrays[..] {
                [list] if list.values.layout().dims.len() == 1 && *end == list.axis + 1 => list.axis,
                _ => return None,
            },
            Picker::Repeats { along, .. } if along.len() == 1 => along.start,
            _ => return None,
        };
        self.keeps_other_axes(axis).then_some(axis)
    }

    /// The one axis of the table that is picked, if each lane along it has picks of its own in a row-major index.
    pub(super) fn axis_of_own_picks(&self) -> Option<usize> {
        let [index] = self.indices() else { return None };
        let layout = index.values.layout();
        let is_whole = layout.lens().eq(self.shape.iter().copied()) && layout.flat_stride() == Some(1);
        (is_whole && self.reading().is_none() && self.keeps_other_axes(index.axis)).then_some(index.axis)
    }

    /// Whether every axis of the table but the picked one stays in place.
    fn keeps_other_axes(&self, picked: usize) -> bool {
        let role = |axis: usize| if axis == picked { AxisRole::Picked } else { AxisRole::whole(axis) };
        self.roles.iter().copied().eq((0..self.shape.len()).map(role))
    }

    /// Lays the selection over both arrays, with each picked or listed axis at 0. Panics if it leaves either.
    #[inline]
    pub(super) fn bind(&self, table: &Layout, stream: &Layout) -> Grid<2> {
        let dims = stream.dims.iter().map(|dim| Dim { len: dim.len, strides: [0, dim.stride()] }).collect();
        let mut grid = Grid { origin: [table.origin[0], stream.origin[0]], dims };
        if let Some((axis, _)) = self.reading() {
            grid.dims[axis] = Dim::ONE.with_len(self.shape[axis]);
        }
        assert!(self.roles.len() == table.dims.len() && grid.lens().eq(self.shape.iter().copied()));
        for (&role, dim) in self.roles.iter().zip(&table.dims) {
            let start = match role {
                AxisRole::Picked => continue,
                AxisRole::At(position) => position,
                AxisRole::Walk { start, step, along } => {
                    let len = self.shape[along];
                    assert!((0..dim.len as i128).contains(&(start as i128 + step as i128 * (len as i128 - 1))));
                    grid.dims[along].strides[0] += if len > 1 { step * dim.stride() } else { 0 };
                    start
                }
            };
            assert!(start < dim.len);
            grid.origin[0] += start as isize * dim.stride();
        }
        grid
    }

    pub(super) fn picked_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.roles.len()).filter(|&axis| matches!(self.roles[axis], AxisRole::Picked))
    }
}
