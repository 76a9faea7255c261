//! Pads and tiles. The array is copied to the *interior* of the result, whose *borders* are then filled from within.

use alloc::vec::Vec;
use core::ops::Range;

use super::memory::Memory;
use super::proof::Threads;
use super::transfer::{Mover, Transfer};
use crate::kernel::copy;
use crate::kernel::index::Padding;
use crate::kernel::rows::Rows;
use crate::machine::{CACHE_LINE, FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::Written;
use crate::primitive::by_width;
use crate::strided::{Axes, Dim, Grid, Input, Layout, Shape, Slots, chunks};
use crate::threads::Workers;

/// What lies beyond the ends.
#[derive(Clone, Copy)]
pub(crate) enum Border<T> {
    Constant(T),
    Copies(Padding),
}

/// Places the array after so many positions of each axis. Panics unless the slots are new, and the array fits them.
#[inline(always)]
pub(crate) fn run<A: Clone>(
    mut out: Slots<'_, A>,
    array: Input<'_, A>,
    before: &[usize],
    border: Border<&A>,
    threads: Threads<A>,
) -> Written {
    out.as_fresh_slice();
    let border = match border {
        Border::Constant(value) => Border::Constant(Memory::of_input(Input::of_scalar(value))),
        Border::Copies(padding) => Border::Copies(padding),
    };
    let job = Extend {
        out: Memory::of_slots(&out),
        source: Memory::of_input(array),
        border,
        transfer: Mover::<A>::cloning().transfer,
    };
    // SAFETY: the slots are contiguous and borrowed exclusively, and `threads` vouches for the type. Each is written.
    unsafe {
        job.run(0, out.shape(), array.axes(), before, threads.workers());
        Written::of(&out)
    }
}

/// Pads each part to a slice of the first axis, at its start or at its end. Panics unless the slots are new, and each
/// slice has a part that fits it.
#[inline]
pub(crate) fn each<'a, A: Clone + 'a>(
    mut out: Slots<'_, A>,
    parts: impl Iterator<Item = Input<'a, A>>,
    pads_start: bool,
    value: &A,
    threads: Threads<A>,
) -> Written {
    out.as_fresh_slice();
    let value = Memory::of_input(Input::of_scalar(value));
    let job = Extend {
        out: Memory::of_slots(&out),
        source: value,
        border: Border::Constant(value),
        transfer: Mover::<A>::cloning().transfer,
    };
    // SAFETY: the slots are contiguous and borrowed exclusively, and `threads` vouches for the type. Each is written.
    unsafe {
        job.run_each(
            out.shape(),
            &mut parts.map(|part| (Memory::of_input(part), *part.axes())),
            pads_start,
            threads.workers(),
        );
        Written::of(&out)
    }
}

/// It is *ready* if its memories have the transfer's type and may be used by the workers, and nothing else uses the
/// slots, which are fresh, or writes the values.
#[derive(Clone, Copy)]
struct Extend {
    out: Memory,
    source: Memory,
    border: Border<Memory>,
    transfer: Transfer,
}

impl Extend {
    /// # Safety
    /// It is ready with each part as its source, and the slots are contiguous with this shape.
    unsafe fn run_each(
        &self,
        shape: &[usize],
        parts: &mut dyn Iterator<Item = (Memory, Axes<'_>)>,
        pads_start: bool,
        workers: Workers,
    ) {
        let (count, slice) = (shape[0], &shape[1..]);
        let len: usize = slice.iter().product();
        let place = |k: usize, (source, axes): (Memory, Axes<'_>), workers: Workers| {
            let lacking = slice.iter().zip(axes.shape()).map(|(whole, own)| if pads_start { whole - own } else { 0 });
            // SAFETY: each `k` comes once, and is below the count, so its slice is slots of its own.
            unsafe {
                Self { source, ..*self }.run((k * len) as isize, slice, &axes, &lacking.collect::<Shape>(), workers)
            };
        };
        let workers = workers.worth(count, len.saturating_mul(2 * self.out.size).saturating_add(4 * CACHE_LINE));
        let mut next = || parts.next().expect("each slice has a part");
        if workers.is_one() || count < workers.count() {
            return (0..count).for_each(|k| place(k, next(), workers));
        }
        let parts: Vec<_> = (0..count).map(|_| next()).collect();
        workers.split(count, &|some| some.for_each(|k| place(k, parts[k], Workers::ONE)));
    }

    /// Panics unless the source fits.
    ///
    /// # Safety
    /// It is ready, the slots from `origin` are contiguous with this shape, and the axes are the source's.
    unsafe fn run(&self, origin: isize, shape: &[usize], source: &Axes<'_>, before: &[usize], workers: Workers) {
        let len: usize = shape.iter().product();
        if len == 0 {
            return;
        }
        assert!(source.shape().len() == shape.len() && before.len() == shape.len());
        if let (Border::Constant(value), true) =
            (self.border, self.out.is_plain && len * self.out.size <= tuned(2 * FIRST_CACHE))
            && let Some((start, rows, width)) = interior_rows(shape, source, before)
        {
            let row = Rows {
                first: [self.out.address(origin), value.address(0)],
                rows: Dim::ONE,
                cols: Dim { len, strides: [self.out.bytes(1), 0] },
            };
            // SAFETY: the row is all the slots, which are primitives and so may be written twice. The interior is within them.
            return unsafe {
                by_width!(self.out.size, T => copy::fill::<T>(&row));
                self.transfer.run_rows(&[self.out, self.source], [origin + start as isize, 0], rows, width);
            };
        }
        let whole = Layout::row_major(shape, origin, 1);
        let mut interior = whole.clone();
        source
            .shape()
            .iter()
            .enumerate()
            .for_each(|(axis, &own)| interior.narrow(axis, before[axis]..before[axis] + own));
        let grid = Grid::zip([&interior, &source.layout()]);
        let frame = Frame { whole: &whole, before };
        let workers = workers.worth(len, 2 * self.out.size);
        if grid.len() == 0 {
            let Border::Constant(value) = self.border else { panic!("an empty array has nothing to repeat") };
            // SAFETY: they are all the slots.
            return unsafe { self.fill(value, &whole, workers) };
        }
        // A band of the interior gets its borders while it is in the cache. It has the whole of the axes from `split` on.
        let room = tuned(SECOND_CACHE / 2) / self.out.size.max(1);
        let fits = |axis: usize| shape[axis..].iter().product::<usize>() <= room;
        let split = (0..shape.len()).find(|&axis| fits(axis)).unwrap_or(shape.len());
        // SAFETY: the bands cover the interior once. Each axis gets its borders after those that follow it.
        unsafe {
            if split == 0 {
                return self.run_band(&frame, grid, 0);
            }
            let (outer, height) = (grid.lens().take(split).product(), room / shape[split..].iter().product::<usize>());
            let height = if grid.transposed_axis(1).is_some() { height.max(tuned(CACHE_LINE)) } else { height };
            workers.split(outer, &|rows| {
                chunks(rows, height)
                    .for_each(|band| grid.boxes(0..split, band, &mut |part| self.run_band(&frame, part, split)));
            });
            let mut known = interior;
            (split..shape.len()).for_each(|axis| frame.widen(&mut known, axis));
            self.add_borders(&frame, known, 0..split, workers);
        }
    }

    /// Copies a box of the interior, and adds its borders on the axes from `split` on, of which it has the whole.
    ///
    /// # Safety
    /// It is ready, and the grid is such a box of the frame, which is in no other call.
    unsafe fn run_band(&self, frame: &Frame<'_>, grid: Grid<2>, split: usize) {
        let mut known = grid.operand(0);
        let rank = known.dims.len();
        // The last axis that has borders cuts them into pieces of its length.
        let last = (split..rank).rfind(|&axis| known.dims[axis].len < frame.whole.dims[axis].len);
        let is_short =
            last.is_some_and(|axis| frame.whole.lens().skip(axis).product::<usize>() * self.out.size <= 4 * CACHE_LINE);
        // SAFETY: with its borders, the box is slots of its own.
        unsafe {
            // Where the borders are many short pieces, it is quicker to write the interior twice.
            if let (Border::Constant(value), true) = (self.border, self.out.is_plain && is_short) {
                (split..rank).for_each(|axis| frame.widen(&mut known, axis));
                self.fill(value, &known, Workers::ONE);
                return self.transfer.run(&[self.out, self.source], grid, Workers::ONE);
            }
            self.transfer.run(&[self.out, self.source], grid, Workers::ONE);
            self.add_borders(frame, known, split..rank, Workers::ONE);
        }
    }

    /// # Safety
    /// It is ready, and the layout is slots that hold no values yet, or hold primitives.
    unsafe fn fill(&self, value: Memory, slots: &Layout, workers: Workers) {
        let mut grid = Grid::point([slots.origin[0], 0]);
        slots.dims.iter().for_each(|dim| grid.dims.push(Dim { len: dim.len, strides: [dim.stride(), 0] }));
        // SAFETY: each slot is paired with the one value.
        unsafe { self.transfer.run(&[self.out, value], grid, workers) };
    }

    /// Widens a box to the whole of some axes, from the last to the first.
    ///
    /// # Safety
    /// It is ready. The box is written and has just the interior of those axes, and their borders are this call's alone.
    unsafe fn add_borders(&self, frame: &Frame<'_>, mut known: Layout, axes: Range<usize>, workers: Workers) {
        for axis in axes.rev() {
            let (len, before) = (known.dims[axis].len, frame.before[axis]);
            let after = frame.whole.dims[axis].len - before - len;
            for (width, is_before) in [(after, false), (before, true)].into_iter().filter(|&(width, _)| width > 0) {
                // Seen from its far end, the border before is one after.
                let mut line = known.clone();
                line.dims[axis].strides = frame.whole.dims[axis].strides;
                if is_before {
                    line.flip(axis);
                }
                // SAFETY: the axis goes on for so many positions.
                unsafe { self.add_border(&line, axis, width, workers) };
            }
            frame.widen(&mut known, axis);
        }
    }

    /// # Safety
    /// It is ready, the box is written, and the `width` positions after it on the axis are this call's alone.
    unsafe fn add_border(&self, known: &Layout, axis: usize, width: usize, workers: Workers) {
        let along = known.dims[axis];
        let (len, end) = (along.len, along.len + width);
        // Writes `count` positions from `to`, `times` over, from those that start at `from` and advance by `step`.
        let copy = |to: usize, from: usize, step: isize, count: usize, times: usize| {
            let mut grid = Grid::zip([known, known]);
            grid.origin = [to, from].map(|position| along.advance(known.origin, position)[0]);
            grid.dims[axis] = Dim { len: count, strides: [along.stride(), step * along.stride()] };
            grid.dims.push(Dim { len: times, strides: [along.advance([0], count)[0], 0] });
            // SAFETY: it is called with new positions of the border, and with values that lie before all of them.
            unsafe { self.transfer.run(&[self.out, self.out], grid, workers) };
            count * times
        };
        let padding = match self.border {
            Border::Copies(padding) => padding,
            Border::Constant(value) => {
                let mut border = Layout { origin: along.advance(known.origin, len), ..known.clone() };
                border.dims[axis].len = width;
                // SAFETY: those are the border's slots.
                return unsafe { self.fill(value, &border, workers) };
            }
        };
        let mut done = len
            + match padding {
                Padding::Edge => copy(len, len - 1, 0, width, 1),
                Padding::Reflect if len > 1 => copy(len, len - 2, -1, width.min(len - 1), 1),
                Padding::Symmetric => copy(len, len - 1, -1, width.min(len), 1),
                Padding::Reflect | Padding::Wrap => 0,
            };
        // What is done holds a whole period. It doubles until it is long enough to be copied at full speed.
        let period = padding.period(len);
        while done < end {
            let span = done / period * period;
            let is_long = span * along.pace(0) * self.out.size >= tuned(CACHE_LINE * CACHE_LINE);
            let times = if is_long { ((end - done) / span).max(1) } else { 1 };
            done += copy(done, done - span, 1, span.min(end - done), times);
        }
    }
}

/// Where the interior starts, and its rows and their width, if it is evenly spaced rows of a contiguous source.
/// Panics unless the source fits.
fn interior_rows(shape: &[usize], source: &Axes<'_>, before: &[usize]) -> Option<(usize, Dim<2>, usize)> {
    source.contiguous_len().filter(|&len| len > 0)?;
    let own = source.shape();
    let last = (0..shape.len()).rposition(|axis| own[axis] != shape[axis]).unwrap_or(0);
    let (mut start, mut pitch, mut width, mut height) = (0, 1, 1, 1);
    for axis in 0..shape.len() {
        assert!(own[axis] <= shape[axis] && before[axis] <= shape[axis] - own[axis]);
        start = start * shape[axis] + before[axis];
        if axis >= last {
            (pitch, width) = (pitch * shape[axis], width * own[axis]);
        } else if height == 1 || own[axis] == shape[axis] {
            height *= own[axis];
        } else {
            return None;
        }
    }
    Some((start, Dim { len: height, strides: [pitch as isize, width as isize] }, width))
}

/// The result, and where its interior starts on each axis.
struct Frame<'a> {
    whole: &'a Layout,
    before: &'a [usize],
}

impl Frame<'_> {
    /// Gives a box that has the interior of an axis the whole of it.
    fn widen(&self, known: &mut Layout, axis: usize) {
        known.dims[axis] = self.whole.dims[axis];
        known.origin[0] -= known.dims[axis].advance([0], self.before[axis])[0];
    }
}
