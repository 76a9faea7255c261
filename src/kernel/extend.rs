//! Fills an array with a smaller one and its continuation beyond the borders: padding, tiling and rolling.

use core::ops::Range;

use super::op::Transfer;
use super::{CACHE_BLOCK, Op, Threads, Written, copy};
use crate::strided::{Dim, Few, Grid, Layout, View, ViewMut, chunks};

/// How an array continues beyond its ends.
#[derive(Clone, Copy)]
pub(crate) enum Border<T> {
    Constant(T),
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

/// Fills `out` so that the first element of `src` stands `before` its own first on each axis.
/// Panics if that asks for elements of an empty `src`.
pub(crate) fn extend<A: Clone>(
    out: ViewMut<'_, A>,
    src: &View<'_, A>,
    before: &[usize],
    border: Border<&A>,
    threads: Threads,
) -> Written {
    // SAFETY: the layouts are the views' own, and the job covers the destination.
    unsafe {
        Job::new(&out, src, before, border).run(out.layout().clone(), src.layout(), threads);
        Written::of(&out)
    }
}

/// [`extend`] with a constant, for each position of the first axis of `out`. `part` gives its source and its `before`.
///
/// `part` runs on any of the threads, and must read nothing but the headers of borrowed arrays.
pub(crate) fn extend_each<'a, A: Clone + 'a>(
    out: ViewMut<'_, A>,
    part: impl Fn(usize) -> (View<'a, A>, Few<usize>),
    fill: &A,
    threads: Threads,
) -> Written {
    struct Shared<F>(F);
    // SAFETY: the closure reads array headers, and elements under the terms of `Transfer`.
    unsafe impl<F> Sync for Shared<F> {}

    let (count, len) = (out.layout().dims[0].len, out.layout().len());
    let threads = threads.worth(len, 2 * size_of::<A>());
    let (outer, inner) = if count >= threads.count() { (threads, Threads::ONE) } else { (Threads::ONE, threads) };
    let one = &Shared(|k: usize| {
        let ((src, before), mut slot) = (part(k), out.layout().narrowed(0, k..k + 1));
        slot.dims.remove(0);
        // SAFETY: the layouts are the views' own, and each part has its own position of `out`.
        unsafe { Job::new(&out, &src, &before, Border::Constant(fill)).run(slot, src.layout(), inner) };
    });
    outer.split(count, |parts| parts.for_each(&{ one }.0));
    // SAFETY: each position of the first axis was covered.
    unsafe { Written::of(&out) }
}

/// A stretch of one axis of the destination that repeats every `period`, and where it comes from.
#[derive(Clone, Copy)]
struct Segment {
    at: usize,
    len: usize,
    times: usize,
    period: usize,
    /// The first position in the source and the step from there, or `None` for the constant.
    source: Option<(usize, isize)>,
}

/// Covers the `window` of a destination axis in which a source axis of length `n` starts at `before`.
fn segments<T>(window: Range<usize>, before: usize, n: usize, border: &Border<T>) -> Few<Segment> {
    let mut found = Few::new();
    let mut add = |span: Range<usize>, times, period, source| {
        if !span.is_empty() {
            found.push(Segment { at: span.start, len: span.len(), times, period, source });
        }
    };
    let period = match border {
        Border::Wrap if n > 1 => n,
        Border::Reflect if n > 1 => 2 * n - 2,
        Border::Symmetric if n > 1 => 2 * n,
        _ => {
            let edge = |position| (!matches!(border, Border::Constant(_))).then_some((position, 0));
            let [start, end] = [before, before + n].map(|at| at.clamp(window.start, window.end));
            add(window.start..start, 1, 0, edge(0));
            add(start..end, 1, 0, Some((start.saturating_sub(before), 1)));
            add(end..window.end, 1, 0, edge(n - 1));
            return found;
        }
    };
    // A period runs forwards through the source and then, for the mirrors, back again.
    let (mut at, stop) = (window.start, window.end.min(window.start.saturating_add(period)));
    while at < stop {
        let phase = (at as i128 - before as i128).rem_euclid(period as i128) as usize;
        let mirror = period - usize::from(matches!(border, Border::Symmetric));
        let (left, source) = if phase < n { (n - phase, (phase, 1)) } else { (period - phase, (mirror - phase, -1)) };
        let len = left.min(stop - at);
        let times = (window.end - at - len) / period + 1;
        add(at..at + len, times, period, Some(source));
        add(at.saturating_add(times.saturating_mul(period))..window.end, 1, 0, Some(source));
        at += len;
    }
    found
}

struct Job<'j> {
    from_source: Transfer,
    border: Border<Transfer>,
    before: &'j [usize],
}

impl<'j> Job<'j> {
    fn new<A: Clone>(out: &ViewMut<'_, A>, src: &View<'_, A>, before: &'j [usize], border: Border<&A>) -> Self {
        let op = Op::moving(out.is_fresh());
        let border = match border {
            Border::Constant(value) => Border::Constant(Transfer::filling(out, &View::of_scalar(value), &op)),
            Border::Edge => Border::Edge,
            Border::Reflect => Border::Reflect,
            Border::Symmetric => Border::Symmetric,
            Border::Wrap => Border::Wrap,
        };
        Self { from_source: Transfer::filling(out, src, &op), border, before }
    }

    /// # Safety
    /// The layouts are within the job's views, and no other thread is using the slots of `out`.
    unsafe fn run(&self, out: Layout, src: &Layout, threads: Threads) {
        assert!(out.dims.len() == src.dims.len() && src.dims.len() == self.before.len());
        if out.len() == 0 {
            return;
        }
        let dims = out
            .dims
            .iter()
            .zip(&src.dims[..])
            .map(|(out, src)| Dim { len: out.len, strides: [out.stride(), src.stride()] });
        let grid = Grid { origin: [out.origin[0], src.origin[0]], dims: dims.collect() };
        if src.len() == 0 {
            // SAFETY: the caller's promise.
            return unsafe { self.fill(grid, threads) };
        }
        let extended = |&axis: &usize| self.before[axis] != 0 || out.dims[axis].len != src.dims[axis].len;
        let deepest = (0..src.dims.len()).rfind(extended).map_or(0, |axis| axis + 1);
        // SAFETY: the caller's promise.
        unsafe { self.cover(grid, &src.dims[..deepest], 0, threads) }
    }

    /// Covers `grid`, whose axes before `axis` are settled, as are those beyond the `source` axes.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn cover(&self, grid: Grid<2>, source: &[Dim], axis: usize, threads: Threads) {
        let trivial = |axis: usize| grid.dims[axis].len == 1 && source[axis].len == 1 && self.before[axis] == 0;
        let Some(axis) = (axis..source.len()).find(|&axis| !trivial(axis)) else {
            // SAFETY: every axis is settled on positions that the source has.
            return unsafe { copy::run(&self.from_source, grid, threads) };
        };
        let (dim, size) = (grid.dims[axis], self.from_source.op.size);
        let cover_window = |window, threads| {
            for Segment { at, len, times, period, source: from } in
                segments(window, self.before[axis], source[axis].len, &self.border).iter().copied()
            {
                let (mut part, [to, stride]) = (grid.clone(), dim.strides);
                let (first, step) = from.unwrap_or_default();
                part.origin = [grid.origin[0] + at as isize * to, grid.origin[1] + first as isize * stride];
                part.dims[axis] = Dim { len, strides: [to, step * stride] };
                if times > 1 {
                    part.dims.push(Dim { len: times, strides: [period as isize * to, 0] });
                }
                // SAFETY: a segment lies within its window and within the source, and no two overlap.
                unsafe {
                    if from.is_some() { self.cover(part, source, axis + 1, threads) } else { self.fill(part, threads) }
                }
            }
        };
        if axis + 1 == source.len() {
            return cover_window(0..dim.len, threads);
        }
        // The borders of the deeper axes are written while the cache still holds what lies between them.
        let band = CACHE_BLOCK / (grid.len() / dim.len).saturating_mul(size);
        let here = threads.worth(grid.len(), 2 * size);
        let (outer, inner) = if dim.len >= 4 * here.count() { (here, Threads::ONE) } else { (Threads::ONE, here) };
        outer.split(dim.len, |share| chunks(share, band).for_each(|window| cover_window(window, inner)));
    }

    /// # Safety
    /// As for [`Self::run`].
    unsafe fn fill(&self, mut grid: Grid<2>, threads: Threads) {
        let Border::Constant(constant) = &self.border else { unreachable!("only a constant extends an empty axis") };
        grid.origin[1] = 0;
        grid.dims.iter_mut().for_each(|dim| dim.strides[1] = 0);
        // SAFETY: the caller's promise for the slots, and offset 0 is the constant.
        unsafe { copy::run(constant, grid, threads) }
    }
}
