//! Ways through the positions of a grid, from single offsets up to tiles.

use core::ops::Range;

use super::{Dim, Few, Grid, Shape};

/// Evenly spaced rows of evenly spaced positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Patch<const N: usize = 1> {
    pub origin: [isize; N],
    pub rows: Dim<N>,
    pub cols: Dim<N>,
}

impl<const N: usize> Patch<N> {
    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len * self.cols.len
    }
}

impl<const N: usize> Grid<N> {
    /// The offsets of one row-major position.
    #[inline]
    pub fn offsets_of(&self, position: usize) -> [isize; N] {
        let Some((first, inner)) = self.dims.split_first() else { return self.origin };
        let mut offsets = self.origin;
        let mut rest = position;
        for dim in inner.iter().rev() {
            offsets = dim.advance(offsets, rest % dim.len);
            rest /= dim.len;
        }
        assert!(rest < first.len);
        first.advance(offsets, rest)
    }

    /// Calls `visit` with the offsets of every position, in row-major order.
    #[inline]
    pub fn for_each(&self, visit: impl FnMut([isize; N])) {
        self.for_each_among(0..self.len(), visit);
    }

    /// [`Self::for_each`] for a range of the row-major positions.
    #[inline]
    pub fn for_each_among(&self, positions: Range<usize>, mut visit: impl FnMut([isize; N])) {
        self.runs(positions, |first, run| (0..run.len).for_each(|k| visit(run.advance(first, k))));
    }

    /// Calls `visit(offsets, run)` for each stretch of the innermost axis among the row-major `positions`, in order.
    #[inline]
    pub fn runs(&self, positions: Range<usize>, mut visit: impl FnMut([isize; N], Dim<N>)) {
        if let [] | [_] = self.dims[..] {
            let last = self.last();
            assert!(positions.end <= last.len);
            if !positions.is_empty() {
                visit(last.advance(self.origin, positions.start), last.with_len(positions.len()));
            }
        } else {
            runs_of(self.origin, &self.dims, positions, &mut visit);
        }
    }

    /// Covers the row-major `positions` in order, with as few patches of the last two axes as possible.
    /// Unlike [`Self::runs`], it costs nothing for each row, however short.
    #[inline]
    pub fn patches(&self, positions: Range<usize>, mut visit: impl FnMut(Patch<N>)) {
        if positions.is_empty() {
            return;
        }
        let (&cols, outer) = self.dims.split_last().unwrap_or((&Dim::ONE, &[]));
        let part_of_a_row = |part: Range<usize>| Patch {
            origin: self.offsets_of(part.start),
            rows: Dim::ONE,
            cols: cols.with_len(part.len()),
        };
        if outer.is_empty() {
            assert!(positions.end <= cols.len);
            return visit(part_of_a_row(positions));
        }
        let start = positions.start.next_multiple_of(cols.len).min(positions.end);
        let end = (positions.end / cols.len * cols.len).max(start);
        if positions.start < start {
            visit(part_of_a_row(positions.start..start));
        }
        let whole_rows = start / cols.len..end / cols.len;
        runs_of(self.origin, outer, whole_rows, &mut |origin, rows| visit(Patch { origin, rows, cols }));
        if end < positions.end {
            visit(part_of_a_row(end..positions.end));
        }
    }

    /// Covers the grid with boxes of at most `area` positions. They are long on the last axes and, if array `k` is
    /// transposed, on the axes along which it is dense, so that each box uses whole cache lines of both.
    pub fn tiles(&self, area: usize, k: usize, mut visit: impl FnMut(Self)) {
        let lens = self.tile_shape(area.max(1), k);
        let counts: Shape = self.lens().zip(&lens).map(|(whole, &len)| whole.div_ceil(len)).collect();
        for number in 0..counts.iter().product() {
            let mut tile = self.clone();
            let mut rest: usize = number;
            for axis in (0..lens.len()).rev().filter(|&axis| counts[axis] > 1) {
                let start = rest % counts[axis] * lens[axis];
                tile.narrow(axis, start..self.dims[axis].len.min(start + lens[axis]));
                rest /= counts[axis];
            }
            visit(tile);
        }
    }

    fn tile_shape(&self, area: usize, k: usize) -> Shape {
        let mut lens: Shape = self.lens().map(|_| 1).collect();
        let mut grow = |axes: &[usize], area: usize| {
            for &axis in axes {
                let others = lens.iter().product::<usize>() / lens[axis];
                lens[axis] = (area / others).min(self.dims[axis].len).max(lens[axis]);
            }
        };
        let last_first: Few<usize> = (0..self.dims.len()).rev().collect();
        if self.transposed_axis(k).is_some() {
            let mut densest_first: Few<usize> = last_first.clone();
            densest_first.retain(|axis| self.dims[*axis].pace(k) != 0);
            densest_first.sort_unstable_by_key(|&axis| self.dims[axis].pace(k));
            grow(&last_first, area.isqrt().next_power_of_two().min(area));
            grow(&densest_first, area);
        }
        grow(&last_first, area);
        lens
    }
}

/// [`Grid::runs`] over one or more axes.
fn runs_of<const N: usize>(
    origin: [isize; N],
    dims: &[Dim<N>],
    positions: Range<usize>,
    visit: &mut dyn FnMut([isize; N], Dim<N>),
) {
    if positions.is_empty() {
        return;
    }
    let (last, outer) = dims.split_last().expect("there is an axis");
    let mut coordinates: Few<usize> = Few::from_elem(0, outer.len());
    let mut row = origin;
    let mut column = positions.start;
    if column >= last.len {
        let mut rest = column / last.len;
        column %= last.len;
        for (dim, at) in outer.iter().zip(&mut coordinates).rev() {
            *at = rest % dim.len;
            rest /= dim.len;
            row = dim.advance(row, *at);
        }
    }
    assert!(positions.end <= dims.iter().map(|dim| dim.len).product());
    let mut left = positions.len();
    loop {
        let len = left.min(last.len - column);
        visit(last.advance(row, column), last.with_len(len));
        left -= len;
        if left == 0 {
            return;
        }
        column = 0;
        for (dim, at) in outer.iter().zip(&mut coordinates).rev() {
            if *at + 1 < dim.len {
                *at += 1;
                row = dim.advance(row, 1);
                break;
            }
            row = dim.advance(row, at.wrapping_neg());
            *at = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::super::Layout;

    #[test]
    fn patches_cover_any_range_in_order() {
        let layout = Layout::new(&[3, 4, 5], &[100, -7, 1]);
        for (start, end) in (0..=60).flat_map(|start| (start..=60).map(move |end| (start, end))) {
            let mut found = Vec::new();
            layout.patches(start..end, |patch| {
                for row in 0..patch.rows.len {
                    let first = patch.rows.advance(patch.origin, row);
                    found.extend((0..patch.cols.len).map(|col| patch.cols.advance(first, col)));
                }
            });
            assert!(found.into_iter().eq((start..end).map(|position| layout.offsets_of(position))));
        }
    }

    #[test]
    fn tiles_cover_each_position_once_and_follow_a_transposed_array() {
        let column_major = Layout::new(&[100, 7, 30], &[1, 100, 700]);
        let mut found = Vec::new();
        let mut shapes = Vec::new();
        column_major.tiles(256, 0, |tile| {
            shapes.push(tile.shape());
            tile.for_each(|[offset]| found.push(offset));
        });
        found.sort_unstable();
        assert!(found.into_iter().eq(0..21_000));
        assert_eq!(shapes[0][..], [16, 1, 16]);
    }
}
