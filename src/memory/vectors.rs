//! Vectors whose allocation may be refused.

use alloc::alloc::{Layout, alloc};
use alloc::vec::Vec;
use core::mem::{ManuallyDrop, MaybeUninit};
use core::slice;

use bytemuck::Zeroable;

use super::pages;
use crate::machine::SECOND_CACHE;
use crate::primitive::is_primitive;
use crate::threads::Workers;

/// The allocator refused.
#[derive(Debug, Default)]
pub(crate) struct NoMemory;

/// An empty vector with room for `len` items.
#[inline(always)]
pub(crate) fn reserve<T>(len: usize) -> Result<Vec<T>, NoMemory> {
    let layout = Layout::array::<T>(len).map_err(|_| NoMemory)?;
    if layout.size() == 0 {
        return Ok(Vec::new());
    }
    // `try_reserve_exact` goes by way of the code that grows a vector, which shows in small calls.
    // SAFETY: the size is not 0.
    let first = unsafe { alloc(layout) };
    if first.is_null() {
        return Err(NoMemory);
    }
    pages::advise(first, layout.size());
    // SAFETY: the global allocator has just given this room for `len` items.
    Ok(unsafe { Vec::from_raw_parts(first.cast(), 0, len) })
}

/// Zeros, most of which will be overwritten.
#[inline]
pub(crate) fn zeros<T: Zeroable>(len: usize) -> Result<Vec<T>, NoMemory> {
    // Allocators keep their quickest lists for requests that need no zeroing.
    if len <= SECOND_CACHE / size_of::<T>().max(1) {
        let mut items = reserve::<T>(len)?;
        // SAFETY: there is room for so many, and zeros are a `T`.
        unsafe {
            items.as_mut_ptr().write_bytes(0, len);
            items.set_len(len);
        }
        return Ok(items);
    }
    let mut items = sparse_zeros::<T>(len)?;
    pages::advise(items.as_mut_ptr().cast(), size_of_val(&items[..]));
    Ok(items)
}

/// [`zeros`] that the workers write. An allocator would clear recycled memory on the calling thread alone.
#[inline]
pub(crate) fn shared_zeros<T: Zeroable>(len: usize, workers: Workers) -> Result<Vec<T>, NoMemory> {
    fn clear(bytes: &mut [MaybeUninit<u8>], workers: Workers) {
        workers.for_each(bytes.chunks_mut(workers.piece_len(bytes.len())), |bytes| bytes.fill(MaybeUninit::new(0)));
    }
    let workers = workers.worth(len, size_of::<T>());
    if workers.is_one() || len.saturating_mul(size_of::<T>()) >= pages::NEW_PAGES {
        return zeros(len);
    }
    let mut items = reserve::<T>(len)?;
    // SAFETY: there is room for so many. All their bytes become zeros, which are a `T`.
    unsafe {
        clear(slice::from_raw_parts_mut(items.as_mut_ptr().cast(), len * size_of::<T>()), workers);
        items.set_len(len);
    }
    Ok(items)
}

/// Zeros that take no memory but for the small pages that are written.
pub(crate) fn sparse_zeros<T: Zeroable>(len: usize) -> Result<Vec<T>, NoMemory> {
    bytemuck::try_zeroed_vec(len).map_err(|()| NoMemory)
}

/// [`shared_zeros`] of a type that is known only at run time to have them. Panics unless it is a primitive.
#[inline]
pub(crate) fn zeroed_primitives<A>(len: usize, workers: Workers) -> Result<Vec<A>, NoMemory> {
    assert!(is_primitive::<A>());
    let mut slots = ManuallyDrop::new(shared_zeros::<MaybeUninit<A>>(len, workers)?);
    // SAFETY: the two types have one layout, and zeros are a value of any primitive.
    Ok(unsafe { Vec::from_raw_parts(slots.as_mut_ptr().cast(), len, slots.capacity()) })
}
