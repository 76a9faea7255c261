//! Ways through the positions of a grid: one by one, in boxes and in tiles.

use core::ops::Range;

use super::few::{Few, Shape};
use super::grid::{Dim, Grid};

impl<const N: usize> Grid<N> {
    /// The offsets of one row-major position. Panics if there is none.
    #[inline]
    pub fn offsets_of(&self, position: usize) -> [isize; N] {
        let (first, inner) = self.dims.split_first().unwrap_or((&Dim::ONE, &[]));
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
    pub fn for_each(&self, mut visit: impl FnMut([isize; N])) {
        walk(self.origin, &self.dims, &mut visit);
    }

    /// Covers a range of the row-major positions of some `axes`, in order, with as few boxes as possible.
    /// Each box has the whole of the other axes.
    pub fn boxes(&self, axes: Range<usize>, positions: Range<usize>, visit: &mut dyn FnMut(Self)) {
        let Range { mut start, end } = positions;
        // Division is slow, and most ranges are the whole.
        if start == 0 && end > 0 && end == self.dims[axes.clone()].iter().map(|dim| dim.len).product() {
            return visit(self.clone());
        }
        while start < end {
            let mut part = self.clone();
            let mut unit = 1;
            let mut outer = axes.clone().rev().peekable();
            let is_whole = |span: usize| start.is_multiple_of(span) && span <= end - start;
            while let Some(axis) = outer.next_if(|&axis| is_whole(unit * self.dims[axis].len)) {
                unit *= self.dims[axis].len;
            }
            let mut rest = start / unit;
            let mut wanted = (end - start) / unit;
            for axis in outer {
                let len = self.dims[axis].len;
                let taken = wanted.min(len - rest % len);
                part.narrow(axis, rest % len..rest % len + taken);
                unit *= taken;
                rest /= len;
                wanted = 1;
            }
            assert_eq!(rest, 0);
            visit(part);
            start += unit;
        }
    }

    /// Covers the grid with boxes of at most `area` positions, which are long on the last axes. If array `k` is
    /// transposed, each also spans a `run` of its densest axes, so as to use whole cache lines of both.
    pub fn tiles(&self, area: usize, k: usize, run: usize, visit: &mut dyn FnMut(Self)) {
        if self.len() <= area {
            return visit(self.clone());
        }
        let lens = self.tile_shape(area.max(1), k, run);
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

    fn tile_shape(&self, area: usize, k: usize, run: usize) -> Shape {
        let mut lens = Shape::from_elem(1, self.dims.len());
        let mut grow = |axis: usize, area: usize| {
            let others = lens.iter().product::<usize>() / lens[axis];
            lens[axis] = (area / others).min(self.dims[axis].len).max(lens[axis]);
        };
        if self.transposed_axis(k).is_some() {
            let mut moving: Few<usize> = (0..self.dims.len()).filter(|&axis| self.dims[axis].pace(k) != 0).collect();
            while let Some(densest) = (0..moving.len()).min_by_key(|&at| self.dims[moving[at]].pace(k)) {
                grow(moving.remove(densest), run.min(area));
            }
        }
        (0..self.dims.len()).rev().for_each(|axis| grow(axis, area));
        lens
    }
}

fn walk<const N: usize>(origin: [isize; N], dims: &[Dim<N>], visit: &mut dyn FnMut([isize; N])) {
    match dims {
        [] => visit(origin),
        [only] => (0..only.len).for_each(|k| visit(only.advance(origin, k))),
        [first, inner @ ..] => (0..first.len).for_each(|k| walk(first.advance(origin, k), inner, visit)),
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use crate::strided::grid::Layout;

    #[test]
    fn boxes_cover_any_range_in_order() {
        let layout = Layout::new(&[3, 4, 5], &[100, -7, 1]);
        for (start, end) in (0..=60).flat_map(|start| (start..=60).map(move |end| (start, end))) {
            let mut found = Vec::new();
            layout.boxes(0..3, start..end, &mut |part| part.for_each(|offsets| found.push(offsets)));
            assert!(found.into_iter().eq((start..end).map(|position| layout.offsets_of(position))));
        }
    }

    #[test]
    fn tiles_cover_each_position_once_and_follow_a_transposed_array() {
        let column_major = Layout::new(&[100, 7, 30], &[1, 100, 700]);
        let mut found = Vec::new();
        let mut shapes = Vec::new();
        column_major.tiles(256, 0, 16, &mut |tile| {
            shapes.push(tile.shape());
            tile.for_each(|[offset]| found.push(offset));
        });
        found.sort_unstable();
        assert!(found.into_iter().eq(0..21_000));
        assert_eq!(shapes[0][..], [16, 1, 16]);
    }
}
