//! Shifts an array along its axes, so that what leaves at one end comes back at the other.

use super::memory::Memory;
use super::proof::Threads;
use super::transfer::{Mover, Transfer};
use crate::machine::{FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::Written;
use crate::strided::{Axes, Dim, Grid, Input, Slots, chunks};
use crate::threads::Workers;

/// Panics unless the shapes are equal, and each shift is below the length of its axis or is 0.
#[inline(always)]
pub(crate) fn run<A: Clone>(out: Slots<'_, A>, array: Input<'_, A>, shifts: &[usize], threads: Threads<A>) -> Written {
    let source = Memory::of_input(array);
    let job = Roll { memories: [Memory::of_slots(&out), source], transfer: Mover::<A>::cloning().transfer };
    // SAFETY: the axes are the memories' own, the slots are borrowed exclusively, and `threads` vouches for the type.
    // The roll writes each slot.
    unsafe {
        job.run([out.axes(), array.axes()], shifts, threads.workers());
        Written::of(&out)
    }
}

struct Roll {
    memories: [Memory; 2],
    transfer: Transfer,
}

impl Roll {
    /// # Safety
    /// The axes are those of the memories, which are ready for the transfer on these workers.
    unsafe fn run(&self, axes: [&Axes<'_>; 2], shifts: &[usize], workers: Workers) {
        let shape = axes[0].shape();
        assert!(shape.iter().eq(axes[1].shape()) && shifts.len() == shape.len());
        let len: usize = shape.iter().product();
        let workers = workers.worth(len, 2 * self.memories[0].size);
        let mut shifted = (0..shape.len()).filter(|&axis| shifts[axis] > 0);
        let (first, second) = (shifted.next(), shifted.next());
        let is_contiguous = axes.iter().all(|axes| axes.contiguous_len().is_some());
        let (Some(axis), None, true) = (first, second, is_contiguous && workers.is_one() && len > 0) else {
            // SAFETY: the grid is all of both.
            return unsafe { self.run_from(0, Grid::zip([&axes[0].layout(), &axes[1].layout()]), shifts, workers) };
        };
        assert!(shifts[axis] < shape[axis]);
        let inner: usize = shape[axis + 1..].iter().product();
        let (pitch, front) = (shape[axis] * inner, shifts[axis] * inner);
        let outer = shape[..axis].iter().product();
        let height = if outer == 1 { 1 } else { tuned(FIRST_CACHE) / (pitch * self.memories[0].size).max(1) };
        for band in chunks(0..outer, height) {
            let rows = Dim { len: band.len(), strides: [pitch as isize; 2] };
            let at = |to: usize, from: usize| [to, from].map(|col| (band.start * pitch + col) as isize);
            // SAFETY: both are rows of `pitch`, and the two pieces cover each row of the band once.
            unsafe {
                self.transfer.run_rows(&self.memories, at(front, 0), rows, pitch - front);
                self.transfer.run_rows(&self.memories, at(0, pitch - front), rows, front);
            }
        }
    }

    /// Shifts the axes from `axis` on.
    ///
    /// # Safety
    /// The grid pairs the memories, which are ready for the transfer on these workers.
    unsafe fn run_from(&self, axis: usize, grid: Grid<2>, shifts: &[usize], workers: Workers) {
        let Some(axis) = (axis..shifts.len()).find(|&axis| shifts[axis] > 0).filter(|_| grid.len() > 0) else {
            // SAFETY: the conditions are the same.
            return unsafe { self.transfer.run(&self.memories, grid, workers) };
        };
        let (len, shift) = (grid.dims[axis].len, shifts[axis]);
        let halves = |grid: &Grid<2>, workers: Workers| {
            for (to, from) in [(shift..len, 0), (0..shift, len - shift)] {
                let mut half = grid.narrowed(axis, to);
                half.origin[1] = grid.dims[axis].advance(grid.origin, from)[1];
                // SAFETY: the halves cover the axis once, on each side.
                unsafe { self.run_from(axis + 1, half, shifts, workers) };
            }
        };
        // Both halves of some rows go together, while their cache lines are at hand. A transpose needs all the rows.
        let outer: usize = grid.lens().take(axis).product();
        let height = (tuned(SECOND_CACHE) / (grid.len() / outer * self.memories[0].size).max(1)).max(tuned(64));
        if outer / workers.count() <= height || grid.transposed_axis(1).is_some() {
            return halves(&grid, workers);
        }
        workers.split(outer, &|rows| {
            chunks(rows, height).for_each(|band| grid.boxes(0..axis, band, &mut |part| halves(&part, Workers::ONE)));
        });
    }
}
