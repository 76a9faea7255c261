//! Lists of positions, in 32 bits where they fit.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use bytemuck::Zeroable;

use crate::kernel::{Integers, zeros};
use crate::strided::View;
use crate::{Error, Result};

#[derive(Clone)]
pub(super) enum List {
    Narrow(Vec<u32>),
    Wide(Vec<usize>),
}

impl List {
    pub fn len(&self) -> usize {
        match self {
            Self::Narrow(list) => list.len(),
            Self::Wide(list) => list.len(),
        }
    }

    #[inline]
    pub fn get(&self, k: usize) -> usize {
        match self {
            Self::Narrow(list) => list[k] as usize,
            Self::Wide(list) => list[k],
        }
    }

    pub fn integers(&self) -> Integers<'_> {
        match self {
            Self::Narrow(list) => Integers::new(View::of_slice(list)),
            Self::Wide(list) => Integers::new(View::of_slice(list)),
        }
    }
}

/// A list that is being written, by any number of threads and in any order.
pub(super) enum Draft {
    Narrow(Vec<AtomicU32>),
    Wide(Vec<AtomicUsize>),
}

impl Draft {
    /// For `len` numbers below `bound`.
    pub fn new(len: usize, bound: usize) -> Result<Self> {
        Ok(if u32::try_from(bound).is_ok() { Self::Narrow(table(len)?) } else { Self::Wide(table(len)?) })
    }

    #[inline]
    pub fn set(&self, k: usize, number: usize) {
        match self {
            Self::Narrow(list) => list[k].store(number as u32, Relaxed),
            Self::Wide(list) => list[k].store(number, Relaxed),
        }
    }

    /// The first `len` numbers, in the same memory.
    pub fn finish(self, len: usize) -> List {
        match self {
            Self::Narrow(list) => List::Narrow(list.into_iter().take(len).map(AtomicU32::into_inner).collect()),
            Self::Wide(list) => List::Wide(list.into_iter().take(len).map(AtomicUsize::into_inner).collect()),
        }
    }
}

/// So many zeros.
pub(super) fn table<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    crate::plan::shape::visitable(&[len])?;
    zeros(len).ok_or_else(|| Error::too_large(&[len]))
}

/// The slices that are in a group, in some order.
#[derive(Clone)]
pub(super) struct Picks {
    pub labels: List,
    /// The slice that each reads, unless that is its own position.
    pub reads: Option<List>,
}

impl Picks {
    #[inline]
    pub fn slice(&self, pick: usize) -> usize {
        self.reads.as_ref().map_or(pick, |reads| reads.get(pick))
    }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn numbers_beyond_32_bits_are_kept_whole() {
    let draft = Draft::new(2, 1 << 40).unwrap();
    draft.set(1, (1 << 40) - 1);
    let list = draft.finish(2);
    assert_eq!((list.get(1), list.integers().get(1)), ((1 << 40) - 1, (1 << 40) - 1));
}
