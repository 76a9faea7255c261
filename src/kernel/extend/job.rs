//! Covers the destination with copies of parts of the source, in bands that stay in cache until their borders are done.

use core::cmp::Reverse;
use core::ops::Range;

use super::border::{Border, Segment, segments};
use super::planes;
use super::rows::Rows;
use crate::kernel::copy;
use crate::kernel::support::{Transfer, Workers};
use crate::strided::{Dim, Few, Grid, Layout, Shape};
use crate::tuning::{LISTED_TILE_SIDE, PADDED_BAND};

/// Its invariant: `src` is the layout of the source of `from_source`, and a constant is offset 0 of its own transfer.
pub(super) struct ExtendJob<'a> {
    pub from_source: Transfer<'a>,
    pub border: Border<Transfer<'a>>,
    pub src: Layout,
    /// Where the source starts on each axis of the destination.
    pub before: Shape,
}

/// A range of each axis of the destination.
type Windows = Few<Range<usize>>;

/// Cuts a row-major layout into bands: one position of each axis before `axis`, a window of that, and all of the rest.
struct Bands<'l> {
    out: &'l Layout,
    axis: usize,
    /// The most positions of the axis in a band.
    height: usize,
}

impl<'l> Bands<'l> {
    /// Bands of at most `room` elements, in a layout with an axis.
    fn new(out: &'l Layout, room: usize) -> Self {
        let fits = |dim: &Dim| dim.len > 1 && dim.pace(0) <= room;
        let axis = out.dims.iter().position(fits).unwrap_or(out.dims.len() - 1);
        Self { out, axis, height: room / out.dims[axis].pace(0).max(1) }
    }

    /// The number of *slices*, which are the positions of the axes up to `axis`.
    fn slices(&self) -> usize {
        self.out.lens().take(self.axis + 1).product()
    }

    fn for_each(&self, slices: Range<usize>, mut visit: impl FnMut(&Windows)) {
        let len = self.out.dims[self.axis].len;
        let mut windows: Windows = self.out.lens().map(|len| 0..len).collect();
        let mut slice = slices.start;
        while slice < slices.end {
            let start = slice % len;
            let height = self.height.min(len - start).min(slices.end - slice);
            windows[self.axis] = start..start + height;
            let mut rest = slice / len;
            for axis in (0..self.axis).rev() {
                let at = rest % self.out.dims[axis].len;
                windows[axis] = at..at + 1;
                rest /= self.out.dims[axis].len;
            }
            visit(&windows);
            slice += height;
        }
    }
}

impl ExtendJob<'_> {
    /// Writes every slot of `out`. Panics unless that is row-major and has the source's rank.
    ///
    /// # Safety
    /// `out` is slots of the destination that no other thread is using.
    pub unsafe fn run(&self, out: &Layout) {
        // SAFETY: the workers are the transfer's own.
        unsafe { self.run_on(out, self.from_source.workers()) }
    }

    /// [`Self::run`] for a border that wraps. It may also panic unless the first axis is whole repeats of the source's.
    ///
    /// # Safety
    /// `out` is slots of the destination that no other thread is using.
    pub unsafe fn run_tiled(&self, out: &Layout) {
        let has_primitives = self.from_source.op().moved_width().is_some();
        let period = self.src.lens().next().unwrap_or(0);
        let is_strided = self.src.flat_stride() != Some(1);
        if !(has_primitives && is_strided && out.len() > 0 && out.dims[0].len > period) {
            // SAFETY: it is the same layout.
            return unsafe { self.run(out) };
        }
        assert!(out.flat_stride() == Some(1) && out.dims[0].len.is_multiple_of(period));
        let first = out.narrowed(0, 0..period);
        let len = first.len();
        let repeats = Dim { len: out.len() / len - 1, strides: [len as isize, 0] };
        let rest = Grid {
            origin: [out.origin[0] + len as isize, out.origin[0]],
            dims: Few::from_slice(&[repeats, Dim { len, strides: [1, 1] }]),
        };
        // SAFETY: `out` is contiguous, so `first` and the slots of `rest` make it up. The values of `rest` are `first`.
        unsafe {
            self.run(&first);
            copy::run(&self.from_source.within_dst(), rest);
        }
    }

    /// [`Self::run`] on fewer threads.
    ///
    /// # Safety
    /// - `out` is slots of the destination that no other thread is using.
    /// - This thread and the workers are among those of the transfers.
    pub unsafe fn run_on(&self, out: &Layout, workers: Workers) {
        assert!(out.dims.len() == self.src.dims.len() && out.dims.len() == self.before.len());
        if out.len() == 0 {
            return;
        }
        assert_eq!(out.flat_stride(), Some(1));
        let strides = |(out, src): (&Dim, &Dim)| Dim { len: out.len, strides: [out.stride(), src.stride()] };
        let dims = out.dims.iter().zip(&self.src.dims).map(strides).collect();
        let grid = Grid { origin: [out.origin[0], self.src.origin[0]], dims };
        let op = self.from_source.op();
        let has_primitives = op.moved_width().is_some() && self.src.len() > 0;
        let size = op.size;
        let workers = workers.worth(out.len(), 2 * size);
        if has_primitives && let Some(axis) = planes::first_axis(self, out) {
            // SAFETY: `out` was just found to be row-major, and the rest are this function's conditions.
            return unsafe { planes::write(self, out, axis, workers) };
        }
        let rows = has_primitives.then(|| Rows::of(out, &self.src, &self.before, &self.border, size)).flatten();
        // SAFETY: the windows are ranges of `out`, and each is handed to one thread once. The rows are this job's.
        let write = |windows: &Windows| unsafe {
            if self.src.len() == 0 {
                self.fill(grid.clone(), windows, 0)
            } else {
                self.cover(grid.clone(), windows, 0, rows.as_ref())
            }
        };
        if out.dims.is_empty() {
            return write(&Windows::new());
        }
        // A thin band of a transposed source would use a sliver of each of its cache lines.
        let densest = self.src.transposed_axis(0);
        let would_be_cut = |axis: usize| out.lens().take(axis).product::<usize>() < workers.even_share();
        if workers.count() > 1 && densest.is_some_and(|axis| would_be_cut(axis) && workers.are_slivers(grid.dims[axis]))
        {
            let axis = workers.axis_to_cut_in(&grid).expect("there is an axis");
            return workers.split(out.dims[axis].len, |range| {
                let mut windows: Windows = out.lens().map(|len| 0..len).collect();
                windows[axis] = range;
                write(&windows);
            });
        }
        let least = densest.map_or(1, |axis| out.dims[axis].pace(0).saturating_mul(LISTED_TILE_SIDE));
        let room = (PADDED_BAND / size).max(least.min(out.len().div_ceil(workers.count()))).max(1);
        let bands = Bands::new(out, room);
        workers.split(bands.slices(), |slices| bands.for_each(slices, write));
    }

    /// Covers the windows from `first_axis` on, with a copy for each combination of their segments.
    ///
    /// # Safety
    /// - The source is not empty. The axes of `grid` before `first_axis` are narrowed to positions of both arrays.
    /// - The windows are ranges of the other axes of the destination, and no other thread is using those slots.
    /// - The `rows` are of this job and its destination.
    unsafe fn cover(&self, mut grid: Grid<2>, windows: &Windows, first_axis: usize, rows: Option<&Rows>) {
        for (axis, window) in windows.iter().enumerate().skip(first_axis) {
            if let Some(rows) = rows.filter(|rows| rows.axis == axis)
                && windows[axis..].iter().zip(&grid.dims[axis..]).all(|(window, dim)| window.len() == dim.len)
            {
                grid.dims.drain(axis..windows.len());
                // SAFETY: the other axes are narrowed to positions of both arrays, and the windows are whole rows.
                return unsafe { rows.write(&self.from_source, &self.border, grid) };
            }
            let before = self.before[axis];
            let len = self.src.dims[axis].len;
            if before <= window.start && window.end - before <= len {
                let source = Some((window.start - before, 1));
                narrow(&mut grid, axis, Segment { at: window.start, len: window.len(), times: 1, period: 0, source });
                continue;
            }
            // The longest goes first, and so meets the memory in an order that the processor can foresee.
            let mut segments = segments(window.clone(), before, len, &self.border);
            segments.sort_unstable_by_key(|segment| Reverse(segment.len));
            for segment in segments {
                let mut part = grid.clone();
                narrow(&mut part, axis, segment);
                // SAFETY: a segment lies within its window and within the source, and no two overlap.
                unsafe {
                    match segment.source {
                        Some(_) => self.cover(part, windows, axis + 1, rows),
                        None => self.fill(part, windows, axis + 1),
                    }
                }
            }
            return;
        }
        // SAFETY: every axis is narrowed to positions of both arrays.
        unsafe { copy::run_alone(&self.from_source, grid) }
    }

    /// Fills the windows from `first_axis` on with the constant.
    ///
    /// # Safety
    /// - The axes of `grid` before `first_axis` are narrowed to positions of the destination.
    /// - The windows are ranges of its other axes, and no other thread is using those slots.
    unsafe fn fill(&self, mut grid: Grid<2>, windows: &Windows, first_axis: usize) {
        let Border::Constant(constant) = &self.border else { unreachable!("only a constant extends an empty axis") };
        grid.origin[1] = 0;
        grid.dims.iter_mut().for_each(|dim| dim.strides[1] = 0);
        (first_axis..windows.len()).for_each(|axis| grid.narrow(axis, windows[axis].clone()));
        // SAFETY: every axis is narrowed to positions of the destination, and every source offset is 0, the constant.
        unsafe { copy::run_alone(constant, grid) }
    }
}

/// Narrows an axis to a segment. If that repeats, the repeats become a new last axis.
fn narrow(grid: &mut Grid<2>, axis: usize, Segment { at, len, times, period, source }: Segment) {
    let [dst, src] = grid.dims[axis].strides;
    let (first, step) = source.unwrap_or_default();
    grid.origin = [grid.origin[0] + at as isize * dst, grid.origin[1] + first as isize * src];
    grid.dims[axis] = Dim { len, strides: [dst, step * src] };
    if times > 1 {
        grid.dims.push(Dim { len: times, strides: [period as isize * dst, 0] });
    }
}
