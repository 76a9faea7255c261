//! How an element gets from one array to another: moved, converted or cloned.

use core::marker::PhantomData;

use super::memory::Memory;
use super::moves;
use super::zip::{LONG_ROW, Strides, Zip};
use crate::kernel::convert::{self, Convert};
use crate::kernel::copy;
use crate::kernel::rows::{Rows, RowsKernel};
use crate::primitive::{is, is_primitive};
use crate::strided::{Address, Dim, Grid};
use crate::threads::Workers;

#[derive(Clone, Copy)]
pub(super) enum Transfer {
    Move,
    Convert(RowsKernel<2>),
    /// Over old values, and into fresh slots.
    Clone(&'static [RowsKernel<2>; 2]),
}

/// A transfer from values of `S` to slots of `D`.
pub struct Mover<D, S = D> {
    pub(super) transfer: Transfer,
    elements: PhantomData<fn(&mut D, &mut S)>,
}

impl<D, S> Clone for Mover<D, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D, S> Copy for Mover<D, S> {}

impl<A: Clone> Mover<A> {
    #[inline(always)]
    pub(crate) fn cloning() -> Self {
        let clones: &[RowsKernel<2>; 2] = const { &[copy::clones::<A, false>, copy::clones::<A, true>] };
        let transfer = if is_primitive::<A>() { Transfer::Move } else { Transfer::Clone(clones) };
        Self { transfer, elements: PhantomData }
    }
}

impl<D: Convert, S: Convert> Mover<D, S> {
    #[inline(always)]
    pub(crate) fn converting() -> Self {
        let is_move = is::<D, S>() && !is::<S, bool>();
        let transfer = if is_move { Transfer::Move } else { Transfer::Convert(convert::rows::<D, S>) };
        Self { transfer, elements: PhantomData }
    }
}

impl Transfer {
    /// # Safety
    /// The grid pairs the memories, which have the transfer's types. No slot is also a value.
    pub unsafe fn run(self, memories: &[Memory; 2], mut grid: Grid<2>, workers: Workers) {
        let zip = match self {
            Self::Convert(kernel) => Zip { kernel, strides: Strides::Neighbours, reads_slots: false },
            Self::Clone(kernels) => Zip::with_any_strides(kernels[usize::from(memories[0].is_fresh)]),
            Self::Move => {
                let workers = workers.worth(grid.len(), 2 * memories[0].size);
                if workers.is_one() {
                    // SAFETY: only primitives are moved.
                    return unsafe { moves::run(memories, &mut grid) };
                }
                grid.sort_and_merge();
                // SAFETY: the same, and the pieces cover the grid once.
                return workers.split_grid(grid, &|mut piece| unsafe { moves::run(memories, &mut piece) });
            }
        };
        // SAFETY: the kernel is for these types, and only primitives are converted.
        unsafe { zip.run(memories, grid, workers) }
    }

    /// Whether [`Self::run_rows`] is quick for so many rows of `width`.
    #[inline(always)]
    pub fn suits_rows(self, rows: usize, width: usize) -> bool {
        rows == 1 || width >= LONG_ROW || !matches!(self, Self::Convert(_))
    }

    /// Transfers rows of `width` neighbours. Their strides are in elements.
    ///
    /// # Safety
    /// The rows start at `origin`, and pair the memories, which have the transfer's types. No slot is also a value.
    #[inline(always)]
    pub unsafe fn run_rows(self, memories: &[Memory; 2], origin: [isize; 2], rows: Dim<2>, width: usize) {
        let first: [Address; 2] = [0, 1].map(|k| memories[k].address(origin[k]));
        for (k, memory) in memories.iter().enumerate().filter(|_| rows.len > 0 && width > 0) {
            let ends = [origin[k], rows.advance(origin, rows.len - 1)[k]];
            memory.check(|| [ends[0].min(ends[1]), ends[0].max(ends[1]) + width as isize - 1]);
        }
        let rows = Dim { len: rows.len, strides: [0, 1].map(|k| memories[k].bytes(rows.strides[k])) };
        let cols = Dim { len: width, strides: [0, 1].map(|k| memories[k].bytes(1)) };
        // SAFETY: the matrix is those rows, whose elements are neighbours.
        unsafe {
            match self {
                Self::Move if rows.len == 1 => copy::bytes(first[0], first[1], width * memories[0].size),
                Self::Move => copy::cells(&Rows { first, rows: Dim::ONE, cols: rows }, width * memories[0].size),
                Self::Convert(kernel) => kernel(&Rows { first, rows, cols }),
                Self::Clone(kernels) => kernels[usize::from(memories[0].is_fresh)](&Rows { first, rows, cols }),
            }
        }
    }
}
