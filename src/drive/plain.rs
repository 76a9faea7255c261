//! Arrays of primitives whose type is forgotten, and how to read them as slices.

use core::ops::Range;
use core::slice;

use super::memory::Memory;
use super::moves;
use super::transfer::Transfer;
use crate::machine::{FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::{NoMemory, Scratch};
use crate::primitive::is_primitive;
use crate::strided::{Grid, Input, Layout, View};
use crate::threads::Workers;

/// An [`Input`] of primitives of `size` bytes.
#[derive(Clone, Copy)]
pub(crate) struct PlainInput<'a> {
    input: Input<'a, ()>,
    size: usize,
}

impl<'a> PlainInput<'a> {
    /// Panics unless they are primitives.
    #[inline(always)]
    pub fn of<A>(input: Input<'a, A>) -> Self {
        assert!(is_primitive::<A>());
        Self { input: input.erased(), size: size_of::<A>() }
    }

    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.input.shape()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.input.len()
    }

    /// The bytes of all the elements in row-major order, if that is how they lie.
    #[inline(always)]
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        let len = self.input.axes().contiguous_len()?;
        // SAFETY: so many borrowed elements lie side by side. Primitives have no padding, and any thread may read them.
        Some(unsafe { slice::from_raw_parts(self.input.first().get(), len * self.size) })
    }

    /// The bytes of all the elements in row-major order: in place, or else in the scratch.
    #[inline]
    pub fn packed<'s>(&'s self, scratch: &'s mut Scratch, workers: Workers) -> Result<&'s [u8], NoMemory> {
        if let Some(bytes) = self.as_bytes() {
            return Ok(bytes);
        }
        let bytes = scratch.slots(self.len().checked_mul(self.size).ok_or(NoMemory)?)?;
        self.view().copy_to(bytes, 0..self.len(), workers);
        Ok(bytes)
    }

    pub fn view(&self) -> PlainView<'a> {
        PlainView { view: View::of(self.input), size: self.size }
    }
}

/// A [`View`] of primitives of `size` bytes.
#[derive(Clone, Debug)]
pub(crate) struct PlainView<'a> {
    view: View<'a, ()>,
    size: usize,
}

impl<'a> PlainView<'a> {
    /// Panics unless they are primitives.
    #[inline]
    pub fn of<A>(view: View<'a, A>) -> Self {
        assert!(is_primitive::<A>());
        Self { view: view.erased(), size: size_of::<A>() }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.view.layout()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.view.len()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Some of the same elements in another arrangement. The lifetime keeps `change` from returning any others.
    #[inline]
    pub fn rearranged(&self, change: impl for<'v> FnOnce(View<'v, ()>) -> View<'v, ()>) -> Self {
        let view = change(self.view.clone());
        assert_eq!(view.base(), self.view.base());
        Self { view, size: self.size }
    }

    /// The elements without the repeats of broadcasting, in the order that is quickest to read.
    pub fn distinct_in_memory_order(&self) -> Self {
        self.rearranged(|view| view.distinct().in_memory_order())
    }

    fn memory(&self) -> Memory {
        Memory::new(self.view.base(), self.size, true, || self.layout().clone())
    }

    /// The bytes of all the elements in row-major order, if that is how they lie.
    #[inline]
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        let len = self.layout().contiguous_len()?;
        let first = self.memory().address(self.layout().origin[0]);
        // SAFETY: so many borrowed elements lie side by side. Primitives have no padding, and any thread may read them.
        Some(unsafe { slice::from_raw_parts(first.get(), len * self.size) })
    }

    /// The bytes of some row-major positions, if all the elements lie side by side, or these do within one row.
    #[inline]
    fn in_place(&self, positions: &Range<usize>) -> Option<&'a [u8]> {
        if let Some(all) = self.as_bytes() {
            return Some(&all[positions.start * self.size..positions.end * self.size]);
        }
        let row = self.layout().last();
        (row.stride() == 1 && !positions.is_empty() && positions.start % row.len + positions.len() <= row.len)
            .then_some(())?;
        let first = self.memory().address(self.layout().offsets_of(positions.start)[0]);
        // SAFETY: the first is an element, and so many follow it in its row. Any thread may read primitives.
        Some(unsafe { slice::from_raw_parts(first.get(), positions.len() * self.size) })
    }

    /// How many elements to [`read`](Self::read) at a time. Transposed ones need many rows to use whole cache lines.
    pub fn stretch(&self) -> usize {
        let bytes = if self.layout().transposed_axis(0).is_some() { SECOND_CACHE } else { FIRST_CACHE };
        (tuned(bytes) / self.size).max(1)
    }

    /// The bytes of some row-major positions: in place, or else in the stage, which they must fit.
    #[inline]
    pub fn read<'s>(&'s self, positions: Range<usize>, stage: &'s mut Scratch) -> &'s [u8] {
        if let Some(bytes) = self.in_place(&positions) {
            return bytes;
        }
        let bytes = stage.stage(positions.len() * self.size);
        self.copy_to(bytes, positions, Workers::ONE);
        bytes
    }

    /// [`Self::read`] for any number of positions.
    pub fn read_many<'s>(
        &'s self,
        positions: Range<usize>,
        scratch: &'s mut Scratch,
        workers: Workers,
    ) -> Result<&'s [u8], NoMemory> {
        if let Some(bytes) = self.in_place(&positions) {
            return Ok(bytes);
        }
        let bytes = scratch.shared_slots(positions.len().checked_mul(self.size).ok_or(NoMemory)?, workers)?;
        self.copy_to(bytes, positions, workers);
        Ok(bytes)
    }

    fn copy_to(&self, bytes: &mut [u8], positions: Range<usize>, workers: Workers) {
        assert!(positions.end <= self.len() && bytes.len() == positions.len() * self.size);
        let memories = [Memory::of_bytes(bytes, self.size), self.memory()];
        for_each_box(self.layout(), positions, &mut |mut grid| {
            // SAFETY: it pairs elements of the view with slots of their own among the bytes.
            unsafe {
                if workers.is_one() {
                    moves::run(&memories, &mut grid)
                } else {
                    Transfer::Move.run(&memories, grid, workers)
                }
            }
        });
    }
}

/// Covers some row-major positions of a layout with grids. Their first array has just those positions, side by side
/// from offset 0, and their second is the layout.
pub(super) fn for_each_box(layout: &Layout, positions: Range<usize>, visit: &mut dyn FnMut(Grid<2>)) {
    let mut grid = Grid::zip([layout, layout]);
    grid.merge();
    grid.pack(0);
    grid.origin[0] = -(positions.start as isize);
    grid.boxes(0..grid.dims.len(), positions, visit);
}
