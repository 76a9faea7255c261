//! Results that are not written yet.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use ndarray::{Array, Dimension, ShapeBuilder};

use super::vectors::{NoMemory, reserve};
use crate::strided::{Address, Slots, is_allowed};

/// A driver's receipt for having written all of some slots.
pub struct Written {
    first: Address,
    len: usize,
}

impl Written {
    /// # Safety
    /// Every one of the slots holds a value.
    #[inline(always)]
    pub(crate) unsafe fn of<A>(slots: &Slots<'_, A>) -> Self {
        Self { first: slots.first(), len: slots.len() }
    }
}

/// A row-major result that is not written yet. If it is dropped, the elements written so far are leaked.
pub(crate) struct Buffer<A, D> {
    slots: Vec<A>,
    dim: D,
}

impl<A, D: Dimension> Buffer<A, D> {
    /// Fails if the shape is too large for ndarray or for the allocator.
    #[inline(always)]
    pub fn new(dim: D) -> Result<Self, NoMemory> {
        is_allowed(dim.slice()).then_some(()).ok_or(NoMemory)?;
        Ok(Self { slots: reserve(dim.size())?, dim })
    }

    #[inline(always)]
    pub fn slots(&mut self) -> Slots<'_, A> {
        Slots::fresh(&mut self.slots.spare_capacity_mut()[..self.dim.size()], self.dim.slice())
    }

    /// Panics unless the receipt is for the whole of this buffer.
    #[inline(always)]
    pub fn finish(mut self, written: Written) -> Array<A, D> {
        assert!(written.first == Address::of(self.slots.as_ptr()) && written.len == self.dim.size());
        // SAFETY: `new` reserved this many slots and checked the shape, and the receipt covers as many different ones.
        unsafe {
            self.slots.set_len(written.len);
            Array::from_shape_vec_unchecked(self.dim, self.slots)
        }
    }
}

/// So many row-major arrays, whose slots hold no values yet.
#[inline(always)]
pub(crate) fn unwritten<A, D: Dimension>(count: usize, dim: &D) -> Result<Vec<Array<MaybeUninit<A>, D>>, NoMemory> {
    is_allowed(dim.slice()).then_some(()).ok_or(NoMemory)?;
    // Finding the strides of an `IxDyn` takes longer than allocating, so that is done once.
    let len = dim.size();
    let mut strides = dim.clone();
    let mut stride = len.min(1);
    for axis in (0..dim.ndim()).rev() {
        strides[axis] = stride;
        stride *= dim[axis];
    }
    let mut arrays = reserve(count)?;
    for _ in 0..count {
        let mut slots: Vec<MaybeUninit<A>> = reserve(len)?;
        // SAFETY: there is room for `len`, and anything is a value of `MaybeUninit`. ndarray allows the shape, and the
        // strides are its row-major ones, which are all 0 if it is empty.
        arrays.push(unsafe {
            slots.set_len(len);
            Array::from_shape_vec_unchecked(dim.clone().strides(strides.clone()), slots)
        });
    }
    Ok(arrays)
}

/// A row-major array of these elements. Panics unless ndarray allows the shape, and they are as many as it has.
#[inline(always)]
pub(crate) fn array_of<A, D: Dimension>(dim: D, elements: Vec<A>) -> Array<A, D> {
    assert!(is_allowed(dim.slice()) && dim.size() == elements.len());
    // SAFETY: those are its conditions.
    unsafe { Array::from_shape_vec_unchecked(dim, elements) }
}
