//! Runs a kernel on the elements that some arrays have at each position, staging those whose strides it cannot take.

use super::memory::{Memory, for_each_matrix};
use super::moves;
use crate::kernel::rows::RowsKernel;
use crate::machine::{SECOND_CACHE, tuned};
use crate::memory::Scratch;
use crate::strided::Grid;
use crate::threads::Workers;

/// Elements from which a row fills vectors. Shorter rows are staged end to end.
pub(super) const LONG_ROW: usize = 32;

/// The strides that a kernel takes along a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strides {
    Any,
    Neighbours,
    /// Any array but the first may also be one element.
    NeighboursOrOne,
}

#[derive(Clone, Copy)]
pub(super) struct Zip<const N: usize> {
    pub kernel: RowsKernel<N>,
    pub strides: Strides,
    /// The old values of the slots matter.
    pub reads_slots: bool,
}

impl<const N: usize> Zip<N> {
    pub fn with_any_strides(kernel: RowsKernel<N>) -> Self {
        Self { kernel, strides: Strides::Any, reads_slots: true }
    }

    /// # Safety
    /// The grid pairs the memories, which have the kernel's types. They are primitives unless it takes any strides.
    pub unsafe fn run(self, memories: &[Memory; N], grid: Grid<N>, workers: Workers) {
        if grid.len() == 0 {
            return;
        }
        // The widest array sets the order, so that the narrower ones are those that get transposed.
        let moves = |k: usize| grid.dims.iter().all(|dim| dim.len == 1 || dim.strides[k] != 0);
        let lead = (0..N).rev().filter(|&k| k == 0 || moves(k)).max_by_key(|&k| memories[k].size).unwrap_or(0);
        let mut grid = grid.swapped(0, lead);
        grid.sort_and_merge();
        let bytes = memories.iter().map(|memory| memory.size).sum();
        // SAFETY: the pieces cover the grid once.
        let piece = |grid| unsafe { self.run_piece(memories, grid) };
        workers.worth(grid.len(), bytes).split_grid(grid.swapped(0, lead), &piece);
    }

    fn takes(self, k: usize, stride: isize) -> bool {
        stride == 1 || (stride == 0 && k > 0 && self.strides == Strides::NeighboursOrOne)
    }

    /// # Safety
    /// The grid pairs the memories, which have the kernel's types. They are primitives unless it takes any strides.
    unsafe fn run_piece(self, memories: &[Memory; N], mut grid: Grid<N>) {
        let cols = grid.last();
        // With one flag for each row, a kernel moves whole rows, and need not fill vectors with flags.
        let least_len = if self.strides == Strides::NeighboursOrOne && cols.strides[1] == 0 { 8 } else { LONG_ROW };
        let is_long = cols.len >= least_len || grid.dims.len() == 1;
        if self.strides == Strides::Any || (is_long && (0..N).all(|k| self.takes(k, cols.strides[k]))) {
            // SAFETY: the kernel takes these strides.
            return for_each_matrix(memories, &mut grid, |matrix| unsafe { (self.kernel)(matrix) });
        }
        let widest = memories.iter().map(|memory| memory.size).fold(1, usize::max);
        let area = (tuned(SECOND_CACHE / 4) / widest).clamp(1, grid.len());
        let transposed = (0..N).find(|&k| grid.transposed_axis(k).is_some()).unwrap_or(0);
        let mut scratch = Scratch::default();
        let stages = scratch.stage::<u8>(N * area * widest);
        grid.tiles(area, transposed, moves::RUN, &mut |tile| {
            // SAFETY: the tiles cover the grid once, and each stage holds a tile.
            unsafe { self.run_tile(memories, tile, stages) };
        });
    }

    /// # Safety
    /// The tile pairs the memories, which hold primitives of the kernel's types. It fits each `N`th of `stages`.
    unsafe fn run_tile(self, memories: &[Memory; N], tile: Grid<N>, stages: &mut [u8]) {
        let mut staged = tile.clone();
        let mut places = *memories;
        let mut write_back = None;
        for (k, stage) in stages.chunks_mut(stages.len() / N).enumerate() {
            let own = tile.operand(k);
            let stride = if tile.last().len >= LONG_ROW { Some(tile.last().strides[k]) } else { own.flat_stride() };
            if stride.is_some_and(|stride| self.takes(k, stride)) {
                continue;
            }
            places[k] = Memory::of_bytes(stage, memories[k].size);
            staged.pack(k);
            let mut to_stage = Grid::zip([&staged.operand(k), &own]);
            if k == 0 {
                write_back = Some(to_stage.clone().swapped(0, 1));
            }
            if k > 0 || self.reads_slots {
                // SAFETY: each element of the tile has a slot of its own in the stage.
                unsafe { moves::run(&[places[k], memories[k]], &mut to_stage) };
            }
        }
        staged.merge();
        if staged.dims.is_empty() {
            staged.dims.push(crate::strided::Dim { len: 1, strides: [1; N] });
        }
        // SAFETY: each array now has strides that the kernel takes, in place or in its stage.
        for_each_matrix(&places, &mut staged, |matrix| unsafe { (self.kernel)(matrix) });
        if let Some(mut from_stage) = write_back {
            // SAFETY: the kernel has given each slot of the stage a value.
            unsafe { moves::run(&[memories[0], places[0]], &mut from_stage) };
        }
    }
}
