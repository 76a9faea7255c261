//! Borrowed arrays. Their safe methods only ever narrow, reorder or repeat the elements that they may reach.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ops::Range;
use core::{fmt, slice};

use ndarray::{ArrayRef, ArrayView, Dimension};

use super::{Dim, Few, Grid, Layout, Shape, Shared};

/// Elements to read: `base` plus any offset of `layout` is one that is borrowed for `'a`.
#[repr(C)]
pub struct View<'a, A> {
    base: Shared,
    layout: Layout,
    /// It also decides which threads the view may reach.
    borrow: PhantomData<&'a A>,
}

impl<A> Clone for View<'_, A> {
    #[inline]
    fn clone(&self) -> Self {
        self.with(self.layout.clone())
    }
}

impl<A> fmt::Debug for View<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("View").field("shape", &self.shape()).finish_non_exhaustive()
    }
}

impl<'a, A> View<'a, A> {
    #[inline]
    pub(crate) fn of<D: Dimension>(array: &'a ArrayRef<A, D>) -> Self {
        Self {
            base: Shared::new(array.as_ptr()),
            layout: Layout::new(array.shape(), array.strides()),
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn of_view<D: Dimension>(view: ArrayView<'a, A, D>) -> Self {
        Self {
            base: Shared::new(view.as_ptr()),
            layout: Layout::new(view.shape(), view.strides()),
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn of_slice(items: &'a [A]) -> Self {
        // Only zero-sized elements can be more, and no shape that they must fit is that long.
        let len = items.len().min(isize::MAX as usize);
        Self { base: Shared::new(items.as_ptr()), layout: Layout::new(&[len], &[1]), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn of_array<const N: usize>(items: &'a [A; N]) -> Self {
        Self::of_slice(items)
    }

    #[inline]
    pub(crate) fn of_scalar(value: &'a A) -> Self {
        Self { base: Shared::new(value), layout: Layout::point([0]), borrow: PhantomData }
    }

    #[inline]
    fn with(&self, layout: Layout) -> Self {
        Self { base: self.base, layout, borrow: PhantomData }
    }

    /// Forgets the element type, for code that only works on the layout.
    #[inline]
    pub(crate) fn erased(self) -> View<'a, ()> {
        View { base: self.base, layout: self.layout, borrow: PhantomData }
    }

    pub(crate) fn base(&self) -> Shared {
        self.base
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn shape(&self) -> Shape {
        self.layout.shape()
    }

    pub(crate) fn rank(&self) -> usize {
        self.layout.dims.len()
    }

    pub(crate) fn len(&self) -> usize {
        self.layout.len()
    }

    #[inline]
    pub(crate) fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        Some(self.with(self.layout.broadcast(shape)?))
    }

    pub(crate) fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        Some(self.with(self.layout.reshaped(shape)?))
    }

    pub(crate) fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        self.with(self.layout.narrowed(axis, range))
    }

    /// Adds an axis along which every element repeats.
    #[inline]
    pub(crate) fn insert_axis(&mut self, axis: usize, len: usize) {
        self.layout.dims.insert(axis, Dim::new(len, 0));
    }

    /// Keeps the chosen axes, and the first position of the others. Panics if one of those has none.
    #[inline]
    pub(crate) fn keep_axes(&self, keep: impl Fn(usize) -> bool) -> Self {
        let dims = self.layout.dims.iter().enumerate().filter(|&(axis, dim)| {
            assert!(dim.len > 0 || keep(axis));
            keep(axis)
        });
        self.with(Layout { origin: self.layout.origin, dims: dims.map(|(_, &dim)| dim).collect() })
    }

    /// The same elements in the same order, on as few axes as possible.
    #[inline]
    pub(crate) fn merged(mut self) -> Self {
        self.layout.merge();
        self
    }

    /// The elements without the repeats of broadcasting, in the same order.
    #[inline]
    pub(crate) fn distinct(&self) -> Self {
        self.keep_axes(|axis| self.layout.dims[axis].stride() != 0 || self.layout.dims[axis].len == 0)
    }

    /// The length of [`Self::distinct`].
    #[inline]
    pub(crate) fn distinct_len(&self) -> usize {
        self.layout.dims.iter().map(|dim| if dim.stride() == 0 { dim.len.min(1) } else { dim.len }).product()
    }

    /// The same elements in the order that is quickest to read.
    #[inline]
    pub(crate) fn in_memory_order(mut self) -> Self {
        for dim in self.layout.dims.iter_mut().filter(|dim| dim.stride() < 0 && dim.len > 0) {
            self.layout.origin = dim.advance(self.layout.origin, dim.len - 1);
            *dim = Dim::new(dim.len, -dim.stride());
        }
        self.layout.sort_and_merge();
        self
    }

    /// The same elements, with the axes in the memory order of `other`, which has this shape and follows suit.
    pub(crate) fn sorted_like(&self, other: &mut Layout) -> Self {
        let mut both = Grid::zip([other, &self.layout]);
        both.sort_and_merge();
        *other = both.operand(0);
        self.with(both.operand(1))
    }

    /// The same elements, with the axes in their own memory order. `other` has this shape and follows suit.
    pub(crate) fn sorted_along_with(&self, other: &mut Layout) -> Self {
        let mut both = Grid::zip([&self.layout, other]);
        both.sort_and_merge();
        *other = both.operand(1);
        self.with(both.operand(0))
    }

    /// The same elements with `axis` first.
    pub(crate) fn with_axis_first(mut self, axis: usize) -> Self {
        self.layout.move_axis_first(axis);
        self
    }

    /// The elements along `axis` at a row-major position of the other axes. Panics if there is no such position.
    pub(crate) fn lane(&self, axis: usize, position: usize) -> Self {
        let mut others = self.layout.clone();
        let along = others.dims.remove(axis);
        self.with(Layout { origin: others.offsets_of(position), dims: Few::from_slice(&[along]) })
    }

    /// The element at a row-major position. Panics if there is none.
    #[inline]
    pub(crate) fn get(&self, position: usize) -> &'a A {
        let [offset] = self.layout.offsets_of(position);
        // SAFETY: `offsets_of` gives only offsets of the layout.
        unsafe { &*self.base.get::<A>().offset(offset) }
    }

    /// The row-major `positions` as a slice, if they are known to lie side by side.
    #[inline]
    pub(crate) fn slice(&self, positions: Range<usize>) -> Option<&'a [A]> {
        let [Dim { len, strides: [1] } | Dim { len: len @ 1, .. }] = self.layout.dims[..] else { return None };
        assert!(positions.start <= positions.end && positions.end <= len);
        let first = self.base.get::<A>().wrapping_offset(self.layout.origin[0]).wrapping_add(positions.start);
        // SAFETY: the positions are within the only axis, whose stride or length is 1.
        Some(unsafe { slice::from_raw_parts(first, positions.len()) })
    }
}

impl<'a> View<'a, ()> {
    /// # Safety
    /// - This view derives from an [erased](View::erased) one whose elements are `A`, or are valid as `A`.
    /// - Those elements may be read on this thread.
    #[inline]
    pub(crate) unsafe fn restored<A>(&self) -> &View<'a, A> {
        // SAFETY: `repr(C)` gives all views one layout, and the caller vouches for the elements.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }
}

/// Slots to write: `base` plus the offsets of `layout` are all different, and borrowed exclusively for `'a`.
pub struct ViewMut<'a, A> {
    base: Shared,
    layout: Layout,
    /// The slots hold no values yet, so none may be read or dropped.
    fresh: bool,
    /// The system zeroes their pages as they are reached, which leaves them in the cache.
    has_new_pages: bool,
    borrow: PhantomData<&'a mut A>,
}

impl<'a, A> ViewMut<'a, A> {
    #[inline]
    pub(crate) fn of<D: Dimension>(array: &'a mut ArrayRef<A, D>) -> Self {
        let layout = Layout::new(array.shape(), array.strides());
        Self { base: Shared::new(array.as_mut_ptr()), layout, fresh: false, has_new_pages: false, borrow: PhantomData }
    }

    /// The front of `slots`, as `shape` in row-major order.
    #[inline]
    pub(crate) fn of_slice(slots: &'a mut [A], shape: &[usize]) -> Self {
        let layout = Layout::row_major(shape, 0, 1);
        assert!(layout.len() <= slots.len());
        Self { base: Shared::new(slots.as_mut_ptr()), layout, fresh: false, has_new_pages: false, borrow: PhantomData }
    }

    /// [`Self::of_slice`] for slots that hold no values yet.
    #[inline]
    pub(crate) fn fresh(slots: &'a mut [MaybeUninit<A>], shape: &[usize]) -> Self {
        let ViewMut { base, layout, .. } = ViewMut::of_slice(slots, shape);
        Self { base, layout, fresh: true, has_new_pages: false, borrow: PhantomData }
    }

    pub(crate) fn base(&self) -> Shared {
        self.base
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn is_fresh(&self) -> bool {
        self.fresh
    }

    pub(crate) fn has_new_pages(&self) -> bool {
        self.has_new_pages
    }

    #[inline]
    pub(crate) fn with_new_pages(self, has_new_pages: bool) -> Self {
        Self { has_new_pages, ..self }
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> ViewMut<'_, A> {
        ViewMut { layout: self.layout.clone(), borrow: PhantomData, ..*self }
    }

    /// # Safety
    /// Every slot holds a value.
    pub(crate) unsafe fn assume_written(self) -> Self {
        Self { fresh: false, has_new_pages: false, ..self }
    }

    pub(crate) fn view(&self) -> View<'_, A> {
        assert!(!self.fresh);
        View { base: self.base, layout: self.layout.clone(), borrow: PhantomData }
    }

    pub(crate) fn narrowed(mut self, axis: usize, range: Range<usize>) -> Self {
        self.layout.narrow(axis, range);
        self
    }

    /// The slots of a fresh view, in row-major order. Panics unless they lie side by side.
    pub(crate) fn as_fresh_slice(&mut self) -> &mut [MaybeUninit<A>] {
        let len = self.layout.len();
        assert!(self.fresh && (len == 0 || self.layout.flat_stride() == Some(1)));
        let first = self.base.get::<MaybeUninit<A>>().wrapping_offset(self.layout.origin[0]);
        // SAFETY: the slots are contiguous and borrowed exclusively, and nobody relies on a fresh one having a value.
        unsafe { slice::from_raw_parts_mut(first, len) }
    }

    /// The same slots in the same order under another shape. Panics unless they are evenly spaced.
    pub(crate) fn reshaped(self, shape: &[usize]) -> Self {
        Self { layout: self.layout.reshaped(shape).expect("the slots are evenly spaced"), ..self }
    }
}
