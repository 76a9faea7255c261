//! Borrowed arrays that own their layout. Their safe methods only ever narrow, reorder or repeat the elements that they may reach.

use core::marker::PhantomData;
use core::ops::Range;
use core::{fmt, slice};

use ndarray::{ArrayView, Dimension};

use super::address::Address;
use super::few::Shape;
use super::grid::{Dim, Layout};
use super::input::Input;

/// Elements to read: `base` plus any offset of `layout` is one that is borrowed for `'a`.
#[repr(C)]
pub struct View<'a, A> {
    base: Address,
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
    pub(crate) fn of(input: Input<'a, A>) -> Self {
        Self { base: input.first(), layout: input.axes().layout(), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn of_view<D: Dimension>(view: ArrayView<'a, A, D>) -> Self {
        Self {
            base: Address::of(view.as_ptr()),
            layout: Layout::new(view.shape(), view.strides()),
            borrow: PhantomData,
        }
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

    pub(crate) fn base(&self) -> Address {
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

    /// Broadcasts to the axes of `shape` before `end`, and repeats along the others. Panics if it cannot.
    pub(crate) fn broadcast_before(&self, shape: &[usize], end: usize) -> Self {
        let mut layout = self.layout.broadcast(&shape[..end]).expect("the plan checked the shapes");
        shape[end..].iter().for_each(|&len| layout.dims.push(Dim::new(len, 0)));
        self.with(layout)
    }

    /// Inserts an axis along which the elements repeat so many times.
    pub(crate) fn with_repeats_at(mut self, axis: usize, times: usize) -> Self {
        self.layout.dims.insert(axis, Dim::new(times, 0));
        self
    }

    /// Keeps these axes in this order, and the first position of the others. Panics if it is empty, or one comes twice.
    pub(crate) fn on_axes(&self, axes: &[usize]) -> Self {
        assert!(self.len() > 0 && (0..axes.len()).all(|k| !axes[..k].contains(&axes[k])));
        let mut layout = Layout::point(self.layout.origin);
        axes.iter().for_each(|&axis| layout.dims.push(self.layout.dims[axis]));
        self.with(layout)
    }

    pub(crate) fn reshaped(&self, shape: &[usize]) -> Option<Self> {
        Some(self.with(self.layout.reshaped(shape)?))
    }

    pub(crate) fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        self.with(self.layout.narrowed(axis, range))
    }

    /// Keeps the chosen axes, and the first position of the others. Panics if one of those has none.
    #[inline]
    pub(crate) fn keep_axes(&self, keep: impl Fn(usize) -> bool) -> Self {
        self.with(self.layout.keep_axes(keep))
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

    /// The same elements in the order that is quickest to read.
    #[inline]
    pub(crate) fn in_memory_order(mut self) -> Self {
        self.layout.sort_and_merge();
        self
    }

    /// The same elements with `axis` first.
    pub(crate) fn with_axis_first(mut self, axis: usize) -> Self {
        self.layout.move_axis_first(axis);
        self
    }

    /// The same elements with `axis` last.
    pub(crate) fn with_axis_last(mut self, axis: usize) -> Self {
        self.layout.dims[axis..].rotate_left(1);
        self
    }

    /// The elements along `axis` at a row-major position of the other axes. Panics if there is no such position.
    pub(crate) fn lane(&self, axis: usize, position: usize) -> Self {
        let mut others = self.layout.clone();
        let along = others.dims.remove(axis);
        self.with(Layout::line(others.offsets_of(position), along))
    }

    /// The element at a row-major position. Panics if there is none.
    #[inline]
    pub(crate) fn get(&self, position: usize) -> &'a A {
        let [offset] = self.layout.offsets_of(position);
        // SAFETY: `offsets_of` gives only offsets of the layout.
        unsafe { &*self.base.get::<A>().offset(offset) }
    }

    /// The elements in row-major order, if that is how they lie.
    #[inline]
    pub(crate) fn as_slice(&self) -> Option<&'a [A]> {
        let len = self.layout.contiguous_len()?;
        // SAFETY: so many borrowed elements lie side by side from the origin.
        Some(unsafe { slice::from_raw_parts(self.base.get::<A>().offset(self.layout.origin[0]), len) })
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
