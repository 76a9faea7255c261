//! The memory of results: refused rather than aborted on, never zeroed, and in huge pages when it is large.

use alloc::vec::Vec;

use ndarray::{Array, Dimension};

use crate::strided::ViewMut;

/// Allocators recycle smaller blocks, but one this large gets new pages, which the system zeroes as they are reached.
pub(super) const NEW_PAGES: usize = 32 << 20;

/// An empty vector with room for `len` items, unless the allocator refuses.
#[inline]
pub(crate) fn reserve<T>(len: usize) -> Option<Vec<T>> {
    let mut items = Vec::<T>::new();
    items.try_reserve_exact(len).ok()?;
    ask_for_huge_pages(items.as_mut_ptr().cast(), len * size_of::<T>());
    Some(items)
}

/// Faulting fresh memory in 4 kB at a time costs several times as much as filling it.
#[inline]
fn ask_for_huge_pages(start: *mut u8, bytes: usize) {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    {
        const SMALL_PAGE: usize = 4 << 10;
        const HUGE_PAGE: usize = 2 << 20;
        if bytes >= 2 * HUGE_PAGE {
            let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
            let whole_pages = (bytes - skipped) / HUGE_PAGE * HUGE_PAGE;
            // SAFETY: each range is within the allocation, and no advice here changes contents. Refusal is harmless.
            let advise =
                |from: usize, to: usize, advice| unsafe { libc::madvise(start.add(from).cast(), to - from, advice) };
            advise(skipped, skipped + whole_pages, libc::MADV_HUGEPAGE);
            if bytes >= NEW_PAGES {
                // The ends fill no huge page, so have their small ones faulted in together.
                advise(skipped % SMALL_PAGE, skipped, libc::MADV_POPULATE_WRITE);
                advise(skipped + whole_pages, bytes, libc::MADV_POPULATE_WRITE);
            }
        }
    }
    let _ = (start, bytes);
}

/// A kernel's receipt for having written every slot of a view.
pub struct Written {
    base: *const (),
    len: usize,
}

impl Written {
    /// # Safety
    /// Every slot of `view` holds a value.
    #[inline]
    pub(super) unsafe fn of<A>(view: &ViewMut<'_, A>) -> Self {
        Self { base: view.base().cast(), len: view.layout().len() }
    }
}

/// A row-major result that is not written yet. If it is dropped, the elements written so far are leaked.
pub(crate) struct Buffer<A, D> {
    slots: Vec<A>,
    dim: D,
}

impl<A, D: Dimension> Buffer<A, D> {
    /// `None` if the shape is too large for ndarray or for the allocator.
    #[inline]
    pub fn new(shape: &[usize]) -> Option<Self> {
        let mut dim = D::zeros(shape.len());
        dim.slice_mut().copy_from_slice(shape);
        let extent = shape.iter().try_fold(1_isize, |extent, &len| extent.checked_mul(len.max(1).try_into().ok()?));
        Some(Self { slots: reserve(extent.map(|_| dim.size())?)?, dim })
    }

    #[inline]
    pub fn view(&mut self) -> ViewMut<'_, A> {
        ViewMut::fresh(self.slots.spare_capacity_mut(), self.dim.slice())
    }

    pub(super) fn base(&self) -> *const A {
        self.slots.as_ptr()
    }

    /// Panics unless the receipt is for the whole of this buffer.
    #[inline]
    pub fn finish(self, written: Written) -> Array<A, D> {
        assert!(written.base == self.base().cast() && written.len == self.dim.size());
        // SAFETY: the receipt covers as many different slots of this buffer as it has.
        unsafe { self.assume_written() }
    }

    /// # Safety
    /// Every slot holds a value.
    #[inline]
    pub(super) unsafe fn assume_written(mut self) -> Array<A, D> {
        // SAFETY: `new` reserved this many slots and checked the shape, and the caller vouches for the values.
        unsafe {
            self.slots.set_len(self.dim.size());
            Array::from_shape_vec_unchecked(self.dim, self.slots)
        }
    }
}
