//! The arithmetic of strides: where each position of a shape lies in one or more arrays.

use core::ops::Range;
use core::{array, iter};

use super::few::{Few, Shape};

/// One axis, with the distance in elements between neighbours in each of `N` arrays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dim<const N: usize = 1> {
    pub len: usize,
    pub strides: [isize; N],
}

impl<const N: usize> Dim<N> {
    pub const ONE: Self = Self { len: 1, strides: [0; N] };

    /// The offsets `steps` positions further along this axis.
    #[inline]
    pub fn advance(&self, from: [isize; N], steps: usize) -> [isize; N] {
        // One past the end may wrap. Such an offset is never read.
        array::from_fn(|k| from[k].wrapping_add(self.strides[k].wrapping_mul(steps as isize)))
    }

    /// Whether a step along `outer` carries on from the end of this axis, in every array.
    #[inline]
    pub fn runs_on_into(&self, outer: &Self) -> bool {
        outer.strides == self.advance([0; N], self.len)
    }

    /// How far apart neighbours are in array `k`, in either direction.
    #[inline]
    pub fn pace(&self, k: usize) -> usize {
        self.strides[k].unsigned_abs()
    }

    #[inline]
    pub fn with_len(self, len: usize) -> Self {
        Self { len, ..self }
    }
}

impl Dim {
    /// An axis with no neighbours has stride 0, whatever ndarray stores for it.
    #[inline]
    pub fn new(len: usize, stride: isize) -> Self {
        Self { len, strides: [if len > 1 { stride } else { 0 }] }
    }

    #[inline]
    pub fn stride(&self) -> isize {
        self.strides[0]
    }
}

/// A shape laid over `N` arrays at once.
#[derive(Debug)]
pub(crate) struct Grid<const N: usize> {
    /// The offset of the first position in each array.
    pub origin: [isize; N],
    pub dims: Few<Dim<N>>,
}

/// Where the elements of one array lie.
pub(crate) type Layout = Grid<1>;

impl<const N: usize> Clone for Grid<N> {
    /// One `memcpy`, where the derived clone would go axis by axis.
    #[inline]
    fn clone(&self) -> Self {
        Self { origin: self.origin, dims: Few::from_slice(&self.dims) }
    }
}

impl<const N: usize> Grid<N> {
    #[inline]
    pub fn point(origin: [isize; N]) -> Self {
        Self { origin, dims: Few::new() }
    }

    #[inline]
    pub fn line(origin: [isize; N], dim: Dim<N>) -> Self {
        let mut line = Self::point(origin);
        line.dims.push(dim);
        line
    }

    /// Panics unless the layouts have one shape.
    #[inline]
    pub fn zip(layouts: [&Layout; N]) -> Self {
        let all = layouts.map(|layout| &layout.dims[..]);
        assert!(all.iter().all(|dims| dims.len() == all[0].len()));
        let mut grid = Self::point(layouts.map(|layout| layout.origin[0]));
        for (axis, &Dim { len, .. }) in all[0].iter().enumerate() {
            assert!(all.iter().all(|dims| dims[axis].len == len));
            grid.dims.push(Dim { len, strides: all.map(|dims| Dim::stride(&dims[axis])) });
        }
        grid
    }

    /// The layout of array `k` alone.
    pub fn operand(&self, k: usize) -> Layout {
        let mut layout = Layout::point([self.origin[k]]);
        self.dims.iter().for_each(|dim| layout.dims.push(Dim::new(dim.len, dim.strides[k])));
        layout
    }

    /// Lays array `k` out anew, side by side in row-major order from offset 0.
    pub fn pack(&mut self, k: usize) {
        self.origin[k] = 0;
        let mut stride = 1;
        for dim in self.dims.iter_mut().rev() {
            dim.strides[k] = stride;
            stride *= dim.len as isize;
        }
    }

    /// Keeps the chosen axes, and the first position of the others. Panics if one of those has none.
    #[inline]
    pub fn keep_axes(&self, keep: impl Fn(usize) -> bool) -> Self {
        let mut kept = Self::point(self.origin);
        for (axis, &dim) in self.dims.iter().enumerate() {
            if keep(axis) { kept.dims.push(dim) } else { assert!(dim.len > 0) }
        }
        kept
    }

    #[inline]
    pub fn lens(&self) -> impl Iterator<Item = usize> {
        self.dims.iter().map(|dim| dim.len)
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        let mut shape = Shape::new();
        self.lens().for_each(|len| shape.push(len));
        shape
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.lens().product()
    }

    /// The innermost axis.
    #[inline]
    pub fn last(&self) -> Dim<N> {
        self.dims.last().copied().unwrap_or(Dim::ONE)
    }

    /// Takes the innermost axis off.
    #[inline]
    pub fn pop(&mut self) -> Dim<N> {
        self.dims.pop().unwrap_or(Dim::ONE)
    }

    #[inline]
    pub fn narrow(&mut self, axis: usize, range: Range<usize>) {
        let dim = &mut self.dims[axis];
        assert!(range.start <= range.end && range.end <= dim.len);
        self.origin = dim.advance(self.origin, range.start);
        dim.len = range.len();
    }

    #[inline]
    pub fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        let mut part = self.clone();
        part.narrow(axis, range);
        part
    }

    /// Joins neighbouring axes wherever that keeps the row-major order of every array, and drops those of length 1.
    #[inline]
    pub fn merge(&mut self) {
        let dims = &mut self.dims[..];
        let mut kept = 0;
        for axis in 0..dims.len() {
            let dim = dims[axis];
            if dim.len == 1 {
                continue;
            }
            if kept > 0 && dim.runs_on_into(&dims[kept - 1]) {
                dims[kept - 1] = dim.with_len(dims[kept - 1].len * dim.len);
            } else {
                dims[kept] = dim;
                kept += 1;
            }
        }
        self.dims.truncate(kept);
    }

    /// Goes through an axis from its far end.
    #[inline]
    pub fn flip(&mut self, axis: usize) {
        let dim = &mut self.dims[axis];
        self.origin = dim.advance(self.origin, dim.len.saturating_sub(1));
        dim.strides = dim.strides.map(isize::wrapping_neg);
    }

    /// Flips an axis if array `k` goes down along it.
    #[inline]
    pub fn ascend(&mut self, axis: usize, k: usize) {
        if self.dims[axis].strides[k] < 0 {
            self.flip(axis);
        }
    }

    /// Puts the axes in the memory order of the first array and merges them, for work whose order does not matter.
    pub fn sort_and_merge(&mut self) {
        for axis in 0..self.dims.len() {
            self.ascend(axis, 0);
            let dims = &mut self.dims[..];
            // There are few axes, and they are mostly in order.
            let mut at = axis;
            while at > 0 && dims[at - 1].pace(0) < dims[at].pace(0) {
                dims.swap(at - 1, at);
                at -= 1;
            }
        }
        self.merge();
    }

    /// Makes `axis` the first, and keeps the order of the others.
    pub fn move_axis_first(&mut self, axis: usize) {
        self.dims[..=axis].rotate_right(1);
    }

    /// The axis along which array `k` is densest, if that is not the last one that it moves along.
    #[inline]
    pub fn transposed_axis(&self, k: usize) -> Option<usize> {
        let moving = (0..self.dims.len()).filter(|&axis| self.dims[axis].len > 1 && self.dims[axis].pace(k) != 0);
        let last = moving.clone().next_back()?;
        let densest = moving.min_by_key(|&axis| self.dims[axis].pace(k))?;
        (self.dims[densest].pace(k) < self.dims[last].pace(k)).then_some(densest)
    }

    /// The same positions with two of the arrays exchanged.
    #[inline]
    pub fn swapped(mut self, a: usize, b: usize) -> Self {
        self.origin.swap(a, b);
        self.dims.iter_mut().for_each(|dim| dim.strides.swap(a, b));
        self
    }
}

impl Layout {
    #[inline]
    pub fn new(shape: &[usize], strides: &[isize]) -> Self {
        let mut layout = Self::point([0]);
        iter::zip(shape, strides).for_each(|(&len, &stride)| layout.dims.push(Dim::new(len, stride)));
        layout
    }

    /// `shape` in row-major order over elements that lie `stride` apart from `origin`.
    #[inline]
    pub fn row_major(shape: &[usize], origin: isize, mut stride: isize) -> Self {
        let mut layout = Self::point([origin]);
        shape.iter().for_each(|&len| layout.dims.push(Dim::new(len, 0)));
        for dim in layout.dims.iter_mut().rev() {
            *dim = Dim::new(dim.len, stride);
            stride = stride.wrapping_mul(dim.len as isize);
        }
        layout
    }

    /// The one stride that walks the elements in row-major order, if there is one.
    #[inline]
    pub fn flat_stride(&self) -> Option<isize> {
        let mut long = self.dims.iter().rev().filter(|dim| dim.len != 1);
        let Some(mut inner) = long.next() else { return Some(1) };
        let stride = inner.stride();
        for dim in long {
            if !inner.runs_on_into(dim) {
                return None;
            }
            inner = dim;
        }
        Some(stride)
    }

    /// The number of elements, if there are some and they lie side by side in row-major order.
    #[inline]
    pub fn contiguous_len(&self) -> Option<usize> {
        Some(self.len()).filter(|&len| len > 0 && self.flat_stride() == Some(1))
    }

    /// The same elements in the same order under another shape, if they are evenly spaced.
    pub fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        assert_eq!(self.len(), shape.iter().product::<usize>());
        let stride = if self.len() == 0 { 0 } else { self.flat_stride()? };
        Some(Self::row_major(shape, self.origin[0], stride))
    }

    /// NumPy's broadcasting: axes meet from the right, and those of length 1 stretch.
    #[inline]
    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        let (new, old) = shape.split_at(shape.len().checked_sub(self.dims.len())?);
        let mut stretched = Self::point(self.origin);
        new.iter().for_each(|&len| stretched.dims.push(Dim::new(len, 0)));
        for (dim, &len) in iter::zip(&self.dims, old) {
            if dim.len != len && dim.len != 1 {
                return None;
            }
            stretched.dims.push(Dim::new(len, if dim.len == 1 { 0 } else { dim.stride() }));
        }
        Some(stretched)
    }

    /// The same shape with no gaps from offset 0, whose axes lie in the same order.
    pub fn packed(&self) -> Self {
        let place = |axis: usize| (self.dims[axis].pace(0), axis);
        let mut packed = Self::point([0]);
        for axis in 0..self.dims.len() {
            let denser = (0..self.dims.len()).filter(|&other| place(other) < place(axis));
            let stride: usize = denser.map(|other| self.dims[other].len).product();
            packed.dims.push(Dim::new(self.dims[axis].len, stride as isize));
        }
        packed
    }

    /// The least and the greatest offset. It has elements.
    pub fn extremes(&self) -> [isize; 2] {
        let reaches = self.dims.iter().map(|dim| dim.advance([0], dim.len.saturating_sub(1))[0]);
        reaches.fold([self.origin[0]; 2], |[least, greatest], reach| {
            [least.wrapping_add(reach.min(0)), greatest.wrapping_add(reach.max(0))]
        })
    }
}
