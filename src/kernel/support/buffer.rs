//! The memory of results: refused rather than aborted on, never zeroed, and in huge pages when it is large.

use alloc::vec::Vec;

use ndarray::{Array, Dimension};

use super::memory::Memory;
use super::pages;
use crate::strided::{Layout, Shared, ViewMut};

/// An empty vector with room for `len` items, unless the allocator refuses.
#[inline]
pub(crate) fn reserve<T>(len: usize) -> Option<Vec<T>> {
    let mut items = Vec::<T>::new();
    items.try_reserve_exact(len).ok()?;
    pages::advise(&mut items.spare_capacity_mut()[..len]);
    Some(items)
}

/// A vector of zeros, unless the allocator refuses. A large one takes no memory until it is written.
pub(crate) fn zeros<T: bytemuck::Zeroable>(len: usize) -> Option<Vec<T>> {
    let mut items = bytemuck::try_zeroed_vec(len).ok()?;
    pages::advise(&mut items);
    Some(items)
}

/// A kernel's receipt for having written every slot of a view.
pub struct Written {
    base: Shared,
    len: usize,
}

impl Written {
    /// # Safety
    /// Every slot of `view` holds a value.
    #[inline]
    pub(in crate::kernel) unsafe fn of<A>(view: &ViewMut<'_, A>) -> Self {
        Self { base: view.base(), len: view.layout().len() }
    }
}

/// A row-major result that is not written yet. If it is dropped, the elements written so far are leaked.
pub(crate) struct Buffer<A, D> {
    slots: Vec<A>,
    /// Where they start, by a pointer that may write.
    base: Shared,
    dim: D,
    has_new_pages: bool,
}

impl<A, D: Dimension> Buffer<A, D> {
    /// `None` if the shape is too large for ndarray or for the allocator.
    #[inline]
    pub fn new(shape: &[usize]) -> Option<Self> {
        let mut dim = D::zeros(shape.len());
        dim.slice_mut().copy_from_slice(shape);
        let extent = shape.iter().try_fold(1_isize, |extent, &len| extent.checked_mul(len.max(1).try_into().ok()?));
        let mut slots = reserve::<A>(extent.map(|_| dim.size())?)?;
        let has_new_pages = pages::are_new(slots.spare_capacity_mut());
        Some(Self { base: Shared::new(slots.as_mut_ptr()), slots, dim, has_new_pages })
    }

    #[inline]
    pub fn view(&mut self) -> ViewMut<'_, A> {
        ViewMut::fresh(self.slots.spare_capacity_mut(), self.dim.slice()).with_new_pages(self.has_new_pages)
    }

    /// The slots, for a kernel that fills several buffers at once.
    #[inline]
    pub(in crate::kernel) fn memory(&self) -> Memory<'_> {
        Memory::new(self.base, size_of::<A>(), || Layout::new(&[self.dim.size()], &[1]))
    }

    /// Panics unless the receipt is for the whole of this buffer.
    #[inline]
    pub fn finish(mut self, written: Written) -> Array<A, D> {
        assert!(written.base == self.base && written.len == self.dim.size());
        // SAFETY: `new` reserved this many slots and checked the shape, and the receipt covers as many different ones.
        unsafe {
            self.slots.set_len(self.dim.size());
            Array::from_shape_vec_unchecked(self.dim, self.slots)
        }
    }
}
