//! The arithmetic of strides: where each position of a shape lies in one or more arrays.

use core::cmp::Reverse;
use core::ops::Range;
use core::{array, iter};

use super::{Few, Shape};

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

/// Whether elements of `size` bytes lie a multiple of `pitch` bytes apart, and so reach few sets of the cache.
#[inline]
pub(crate) fn crowds_cache(stride: isize, size: usize, pitch: usize) -> bool {
    stride.unsigned_abs().wrapping_mul(size).is_multiple_of(pitch)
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

    /// Panics unless the layouts have one shape.
    #[inline]
    pub fn zip(layouts: [&Layout; N]) -> Self {
        assert!(layouts.iter().all(|layout| layout.lens().eq(layouts[0].lens())));
        let dim = |(axis, len)| Dim { len, strides: layouts.map(|layout| Dim::stride(&layout.dims[axis])) };
        Self { origin: layouts.map(|layout| layout.origin[0]), dims: layouts[0].lens().enumerate().map(dim).collect() }
    }

    /// The layout of array `k` alone.
    #[inline]
    pub fn operand(&self, k: usize) -> Layout {
        let dims = self.dims.iter().map(|dim| Dim::new(dim.len, dim.strides[k])).collect();
        Layout { origin: [self.origin[k]], dims }
    }

    #[inline]
    pub fn lens(&self) -> impl Iterator<Item = usize> {
        self.dims.iter().map(|dim| dim.len)
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        self.lens().collect()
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

    /// Puts the axes in the memory order of the first array and merges them, for work whose order does not matter.
    #[inline]
    pub fn sort_and_merge(&mut self) {
        self.dims.sort_unstable_by_key(|dim| Reverse(dim.pace(0)));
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
}

impl Grid<2> {
    /// The same positions with the two arrays exchanged.
    #[inline]
    pub fn swapped(mut self) -> Self {
        self.origin.reverse();
        self.dims.iter_mut().for_each(|dim| dim.strides.reverse());
        self
    }
}

impl Layout {
    #[inline]
    pub fn new(shape: &[usize], strides: &[isize]) -> Self {
        Self { origin: [0], dims: iter::zip(shape, strides).map(|(&len, &stride)| Dim::new(len, stride)).collect() }
    }

    /// `shape` in row-major order over elements that lie `stride` apart from `origin`.
    #[inline]
    pub fn row_major(shape: &[usize], origin: isize, mut stride: isize) -> Self {
        let mut dims: Few<Dim> = shape.iter().map(|&len| Dim::new(len, 0)).collect();
        for dim in dims.iter_mut().rev() {
            *dim = Dim::new(dim.len, stride);
            stride = stride.wrapping_mul(dim.len as isize);
        }
        Self { origin: [origin], dims }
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

    /// From the least offset to the greatest. It is empty if there are no elements.
    #[cfg(debug_assertions)]
    pub fn span(&self) -> core::ops::RangeInclusive<isize> {
        if self.lens().any(|len| len == 0) {
            return 1..=0;
        }
        let reaches = self.dims.iter().map(|dim| dim.advance([0], dim.len - 1)[0]);
        let below: isize = reaches.clone().map(|reach| reach.min(0)).sum();
        let above: isize = reaches.map(|reach| reach.max(0)).sum();
        self.origin[0] + below..=self.origin[0] + above
    }
}
