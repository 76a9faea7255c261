//! An array with its element type forgotten, which in debug builds checks every offset that it is given.

use core::marker::PhantomData;
use core::slice;

use ndarray::{ArrayRef, Dimension};

use crate::strided::{Layout, Shared, View, ViewMut};

/// Where the offsets of a layout count from. It borrows the array, but grants no access by itself.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Memory<'a> {
    base: Shared,
    /// The bytes of an element.
    size: usize,
    /// The least and the greatest offset of an element.
    #[cfg(debug_assertions)]
    span: [isize; 2],
    borrow: PhantomData<&'a ()>,
}

impl<'a> Memory<'a> {
    #[inline]
    pub fn new(base: Shared, size: usize, layout: impl FnOnce() -> Layout) -> Self {
        #[cfg(not(debug_assertions))]
        let _ = layout;
        Self {
            base,
            size,
            #[cfg(debug_assertions)]
            span: layout().span().into_inner().into(),
            borrow: PhantomData,
        }
    }

    #[inline]
    pub fn of<A>(view: &View<'a, A>) -> Self {
        Self::new(view.base(), size_of::<A>(), || view.layout().clone())
    }

    #[inline]
    pub fn of_mut<A>(view: &'a ViewMut<'_, A>) -> Self {
        Self::new(view.base(), size_of::<A>(), || view.layout().clone())
    }

    #[inline]
    pub fn of_array<A, D: Dimension>(array: &'a ArrayRef<A, D>) -> Self {
        Self::new(Shared::new(array.as_ptr()), size_of::<A>(), || Layout::new(array.shape(), array.strides()))
    }

    #[inline]
    pub fn of_slice<A>(items: &'a [A]) -> Self {
        Self::new(Shared::new(items.as_ptr()), size_of::<A>(), || Layout::new(&[items.len()], &[1]))
    }

    #[inline]
    pub fn of_slice_mut<A>(slots: &'a mut [A]) -> Self {
        Self::new(Shared::new(slots.as_mut_ptr()), size_of::<A>(), || Layout::new(&[slots.len()], &[1]))
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// The address of any offset, even one beyond the array.
    #[inline]
    pub fn address(&self, offset: isize) -> *mut u8 {
        self.base.get::<u8>().wrapping_offset(offset.wrapping_mul(self.size as isize))
    }

    /// In debug builds, panics unless the offsets from the least to the greatest lie within the array.
    #[inline]
    #[track_caller]
    pub fn check(&self, extremes: impl FnOnce() -> Option<[isize; 2]>) {
        #[cfg(debug_assertions)]
        if let Some([least, greatest]) = extremes() {
            let [first, last] = self.span;
            assert!(first <= least && greatest <= last, "offsets {least}..={greatest} leave {first}..={last}");
        }
        #[cfg(not(debug_assertions))]
        let _ = extremes;
    }

    /// The first of `len` neighbouring elements, as `T`.
    #[inline]
    #[track_caller]
    pub fn run<T>(&self, offset: isize, len: usize) -> *mut T {
        debug_assert_eq!(size_of::<T>(), self.size);
        self.check(|| Some([offset, offset + len.checked_sub(1)? as isize]));
        self.base.get::<T>().wrapping_offset(offset)
    }

    /// # Safety
    /// - The `len` offsets from `offset` on are elements of the array, which are valid as `T`.
    /// - They may be read on this thread, and nothing writes them while the slice lives.
    #[inline]
    #[track_caller]
    pub unsafe fn slice<T>(&self, offset: isize, len: usize) -> &'a [T] {
        // SAFETY: those are the conditions for a slice, and the array is borrowed for `'a`.
        unsafe { slice::from_raw_parts(self.run(offset, len), len) }
    }

    /// # Safety
    /// - The `len` offsets from `offset` on are slots of a destination, which are valid as `T` and stay valid.
    /// - They may be written on this thread, and nothing else uses them while the slice lives.
    #[inline]
    #[track_caller]
    pub unsafe fn slice_mut<T>(&self, offset: isize, len: usize) -> &'a mut [T] {
        // SAFETY: those are the conditions for a mutable slice, and the array is borrowed for `'a`.
        unsafe { slice::from_raw_parts_mut(self.run(offset, len), len) }
    }
}
