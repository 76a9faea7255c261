//! A list that stays off the heap while it is short.

use alloc::vec::Vec;
use core::fmt;
use core::mem::{self, MaybeUninit};
use core::ops::{Deref, DerefMut};

/// A vector that holds up to `N` items inline.
pub struct Few<T, const N: usize = 6>(Store<T, N>);

enum Store<T, const N: usize> {
    /// The first `len` items are initialised.
    Inline {
        len: usize,
        items: [MaybeUninit<T>; N],
    },
    Heap(Vec<T>),
}

impl<T, const N: usize> Few<T, N> {
    #[inline]
    pub(crate) const fn new() -> Self {
        Self(Store::Inline { len: 0, items: [const { MaybeUninit::uninit() }; N] })
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        match &mut self.0 {
            Store::Inline { len, items } if *len < N => {
                items[*len].write(item);
                *len += 1;
            }
            _ => self.push_to_heap(item),
        }
    }

    #[cold]
    fn push_to_heap(&mut self, item: T) {
        if let Store::Inline { .. } = self.0 {
            let mut spilled = Vec::with_capacity(2 * N);
            spilled.extend(core::iter::from_fn(|| self.pop()));
            spilled.reverse();
            self.0 = Store::Heap(spilled);
        }
        if let Store::Heap(items) = &mut self.0 {
            items.push(item);
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<T> {
        match &mut self.0 {
            Store::Inline { len, items } => {
                *len = len.checked_sub(1)?;
                // SAFETY: the item was initialised, and the new `len` keeps it from being read again.
                Some(unsafe { items[*len].assume_init_read() })
            }
            Store::Heap(items) => items.pop(),
        }
    }

    pub(crate) fn insert(&mut self, at: usize, item: T) {
        self.push(item);
        self[at..].rotate_right(1);
    }

    pub(crate) fn remove(&mut self, at: usize) -> T {
        self[at..].rotate_left(1);
        self.pop().expect("the rotation found an item")
    }
}

impl<T, const N: usize> Deref for Few<T, N> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            // SAFETY: the first `len` items are initialised.
            Store::Inline { len, items } => unsafe { core::slice::from_raw_parts(items.as_ptr().cast(), *len) },
            Store::Heap(items) => items,
        }
    }
}

impl<T, const N: usize> DerefMut for Few<T, N> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            // SAFETY: the first `len` items are initialised.
            Store::Inline { len, items } => unsafe { core::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), *len) },
            Store::Heap(items) => items,
        }
    }
}

impl<T, const N: usize> Drop for Few<T, N> {
    #[inline]
    fn drop(&mut self) {
        while mem::needs_drop::<T>() && self.pop().is_some() {}
    }
}

impl<T, const N: usize> FromIterator<T> for Few<T, N> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut few = Self::new();
        items.into_iter().for_each(|item| few.push(item));
        few
    }
}

impl<T: Clone, const N: usize> From<&[T]> for Few<T, N> {
    #[inline]
    fn from(items: &[T]) -> Self {
        items.iter().cloned().collect()
    }
}

impl<T: Clone, const N: usize> Clone for Few<T, N> {
    #[inline]
    fn clone(&self) -> Self {
        Self::from(&self[..])
    }
}

impl<T: fmt::Debug, const N: usize> fmt::Debug for Few<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self[..].fmt(f)
    }
}
