//! Fills an array with a smaller one and its continuation beyond the borders: padding, tiling and rolling.

use core::ops::Range;

use super::border::{Border, Segment, segments};
use super::op::Transfer;
use super::{CACHE_BLOCK, Op, Threads, Written, copy};
use crate::strided::{Dim, Few, Grid, Layout, View, ViewMut};

/// Fills `out`, which is row-major, so that the first element of `src` stands `before` its own first on each axis.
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
        Job::new(&out, src, before, border).run(out.layout(), src.layout(), threads);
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
        unsafe { Job::new(&out, &src, &before, Border::Constant(fill)).run(&slot, src.layout(), inner) };
    });
    outer.split(count, |parts| parts.for_each(&{ one }.0));
    // SAFETY: each position of the first axis was covered.
    unsafe { Written::of(&out) }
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

    /// Goes through `out`, which is row-major, in bands that stay in cache until their borders are written too.
    ///
    /// # Safety
    /// The layouts are within the job's views, and no other thread is using the slots of `out`.
    unsafe fn run(&self, out: &Layout, src: &Layout, threads: Threads) {
        assert!(out.dims.len() == src.dims.len() && src.dims.len() == self.before.len());
        let (len, size) = (out.len(), self.from_source.op.size);
        if len == 0 {
            return;
        }
        assert_eq!(out.flat_stride(), Some(1));
        let room = (CACHE_BLOCK / size).max(1);
        // A band is one position of the axes before `cut`, and a window of that axis.
        let cut = (0..out.dims.len()).find(|&axis| out.dims[axis].len > 1 && out.dims[axis].stride() as usize <= room);
        let along = cut.map_or(Dim::ONE, |cut| out.dims[cut]);
        let (unit, threads) = (along.stride().max(1) as usize, threads.worth(len, 2 * size));
        let dims = out
            .dims
            .iter()
            .zip(&src.dims[..])
            .map(|(out, src)| Dim { len: out.len, strides: [out.stride(), src.stride()] });
        let grid = Grid { origin: [out.origin[0], src.origin[0]], dims: dims.collect() };
        threads.split(len / unit, |units| {
            let mut windows: Few<_> = out.lens().map(|len| 0..len).collect();
            let mut at = units.start;
            while at < units.end {
                let count = (room / unit).min(along.len - at % along.len).min(units.end - at);
                let (mut rest, mut wanted) = (at, count);
                for (window, dim) in windows.iter_mut().zip(&out.dims[..]).take(cut.map_or(0, |cut| cut + 1)).rev() {
                    (*window, rest, wanted) = (rest % dim.len..rest % dim.len + wanted, rest / dim.len, 1);
                }
                // SAFETY: the caller's promise, and threads have different bands.
                unsafe {
                    if src.len() == 0 {
                        self.fill(grid.clone(), &windows, 0)
                    } else {
                        self.cover(grid.clone(), src, &windows, 0)
                    }
                };
                at += count;
            }
        });
    }

    /// Covers the windows from `axis` on. The axes before it are settled in `grid`.
    ///
    /// # Safety
    /// As for [`Self::run`], and the source is not empty.
    unsafe fn cover(&self, mut grid: Grid<2>, src: &Layout, windows: &[Range<usize>], first_axis: usize) {
        for (axis, window) in windows.iter().enumerate().skip(first_axis) {
            let (before, n, [to, stride]) = (self.before[axis], src.dims[axis].len, grid.dims[axis].strides);
            let settle = |grid: &mut Grid<2>, Segment { at, len, times, period, source }| {
                let (first, step) = source.unwrap_or_default();
                grid.origin = [grid.origin[0] + at as isize * to, grid.origin[1] + first as isize * stride];
                grid.dims[axis] = Dim { len, strides: [to, step * stride] };
                if times > 1 {
                    grid.dims.push(Dim { len: times, strides: [period as isize * to, 0] });
                }
            };
            if before <= window.start && window.end - before <= n {
                let source = Some((window.start - before, 1));
                settle(&mut grid, Segment { at: window.start, len: window.len(), times: 1, period: 0, source });
                continue;
            }
            for &segment in segments(window.clone(), before, n, &self.border).iter() {
                let mut part = grid.clone();
                settle(&mut part, segment);
                // SAFETY: a segment lies within its window and within the source, and no two overlap.
                unsafe {
                    match segment.source {
                        Some(_) => self.cover(part, src, windows, axis + 1),
                        None => self.fill(part, windows, axis + 1),
                    }
                }
            }
            return;
        }
        // SAFETY: every axis is settled on positions that the source has.
        unsafe { copy::run(&self.from_source, grid, Threads::ONE) }
    }

    /// [`Self::cover`] with the constant.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn fill(&self, mut grid: Grid<2>, windows: &[Range<usize>], first_axis: usize) {
        let Border::Constant(constant) = &self.border else { unreachable!("only a constant extends an empty axis") };
        grid.origin[1] = 0;
        grid.dims.iter_mut().for_each(|dim| dim.strides[1] = 0);
        (first_axis..windows.len()).for_each(|axis| grid.narrow(axis, windows[axis].clone()));
        // SAFETY: the caller's promise for the slots, and offset 0 is the constant.
        unsafe { copy::run(constant, grid, Threads::ONE) }
    }
}
