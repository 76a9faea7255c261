//! Takes each element from one of two arrays, as a mask says.

use core::slice;

use super::{Kind, Threads, Written};
use crate::simd::{Word, by_width, mask};
use crate::strided::{Dim, Grid, View, ViewMut};

/// The destination, the mask and the two sources, with the element type forgotten.
struct Operands(*mut (), *const bool, [*const (); 2]);

// SAFETY: as for `Transfer`.
unsafe impl Sync for Operands {}

/// Fills one run of fresh slots. The caller promises that it lies within all four operands, which have its type.
type Routine = unsafe fn(&Operands, [isize; 4], Dim<4>);

/// `out` is fresh, and all four have one shape.
pub(crate) fn choose<A: Clone>(
    out: ViewMut<'_, A>,
    flags: &View<'_, bool>,
    [yes, no]: [&View<'_, A>; 2],
    threads: Threads,
) -> Written {
    let routine = Kind::of::<A>().map_or(clones::<A> as Routine, words_routine);
    let operands = Operands(out.base().cast(), flags.base(), [yes.base().cast(), no.base().cast()]);
    let grid = Grid::zip([out.layout(), flags.layout(), yes.layout(), no.layout()]);
    // SAFETY: the grid is made of the views' own layouts, the routine is for `A`, and every slot is written.
    unsafe {
        run(routine, &operands, grid, threads.worth(out.layout().len(), 3 * size_of::<A>() + 1));
        Written::of(&out)
    }
}

/// # Safety
/// The grid lies within the operands, and the routine is for their type.
unsafe fn run(routine: Routine, operands: &Operands, mut grid: Grid<4>, threads: Threads) {
    grid.merge();
    let last = grid.last();
    threads.split(grid.len(), |positions| {
        // SAFETY: each run is a part of the grid, and threads have different positions.
        grid.runs(positions, |first, len| unsafe { routine(operands, first, Dim { len, ..last }) })
    });
}

fn words_routine(kind: Kind) -> Routine {
    by_width!(kind.width(), T => words::<T>)
}

/// # Safety
/// As for [`Routine`].
unsafe fn words<T: Word>(operands: &Operands, first: [isize; 4], run: Dim<4>) {
    let Operands(out, flags, sources) = *operands;
    // SAFETY: the caller's promise. Each slice has stride 1, or is the one element of a source with stride 0.
    unsafe {
        let Dim { len: len @ 16.., strides: [1, 1, 0 | 1, 0 | 1] } = run else {
            return clones::<T>(operands, first, run);
        };
        let source = |k: usize| {
            slice::from_raw_parts(
                sources[k].cast::<T>().offset(first[2 + k]),
                if run.strides[2 + k] == 0 { 1 } else { len },
            )
        };
        let out = slice::from_raw_parts_mut(out.cast::<T>().offset(first[0]).cast(), len);
        mask::choose(slice::from_raw_parts(flags.offset(first[1]), len), source(0), source(1), out);
    }
}

/// # Safety
/// As for [`Routine`].
unsafe fn clones<A: Clone>(&Operands(out, flags, [yes, no]): &Operands, first: [isize; 4], run: Dim<4>) {
    for [slot, flag, in_yes, in_no] in (0..run.len).map(|k| run.advance(first, k)) {
        let (yes, no) = (yes.cast::<A>().wrapping_offset(in_yes), no.cast::<A>().wrapping_offset(in_no));
        // SAFETY: the caller's promise.
        unsafe {
            out.cast::<A>()
                .offset(slot)
                .write((*core::hint::select_unpredictable(*flags.offset(flag), yes, no)).clone())
        };
    }
}
