//! Turns lists of picked offsets into blocks, by adding the axes that no index has a say in.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::Flow;
use crate::kernel::CACHE_BLOCK;
use crate::simd::mask::SLACK;
use crate::simd::{Block, Step, Upcoming};
use crate::strided::{Dim, Grid, Layout, chunks};

/// How many picked positions are decoded at a time.
pub(super) const ROWS: usize = 1024;
/// Rows that are spread over more bytes than this are worth prefetching.
const FAR: usize = 1 << 20;
/// The same for single elements, of which the processor keeps many on their way by itself.
const FAR_SINGLES: usize = 8 << 20;

/// Room on the stack for a list of offsets that is not full yet and another. Only as much as gets used is ever cleared.
pub(super) struct Offsets {
    slots: [MaybeUninit<isize>; 2 * ROWS + SLACK],
    cleared: usize,
}

impl Offsets {
    #[inline]
    pub fn new() -> Self {
        // If the compiler sees the 0, it zeroes the whole struct.
        Self { slots: [MaybeUninit::uninit(); 2 * ROWS + SLACK], cleared: core::hint::black_box(0) }
    }

    #[inline]
    pub fn first(&mut self, len: usize) -> &mut [isize] {
        if len > self.cleared {
            self.slots[self.cleared..len].fill(MaybeUninit::new(0));
            self.cleared = len;
        }
        // SAFETY: the first `cleared` slots are initialised.
        unsafe { core::slice::from_raw_parts_mut(self.slots.as_mut_ptr().cast(), len) }
    }
}

/// Where the picked rows lie in the table.
#[derive(Clone, Copy)]
pub(super) struct Picks<'a> {
    pub offsets: &'a [isize],
    /// The indices that the next picks come from.
    pub upcoming: [Upcoming; 2],
}

impl<'a> From<&'a [isize]> for Picks<'a> {
    fn from(offsets: &'a [isize]) -> Self {
        Self { offsets, upcoming: [Upcoming::NONE; 2] }
    }
}

/// The axes of a selection, sorted into *planes* outside the picked ones, and *rows* inside them.
/// In the grids, the table comes first and the stream second.
pub(super) struct Walk {
    pub flow: Flow,
    pub planes: Grid<2>,
    /// The picked axes, over the stream.
    pub stream: Layout,
    /// All axes of a row but the last.
    inner: Grid<2>,
    cols: Step,
    /// How many bytes of the table one plane's picks are spread over.
    pub spread: usize,
    /// The picked rows are worth prefetching.
    pub far: bool,
}

impl Walk {
    /// `cells` are the axes of the table that the picker moves along.
    #[inline]
    pub fn new(
        flow: Flow,
        grid: &Grid<2>,
        is_picked: impl Fn(usize) -> bool,
        cells: impl Iterator<Item = Dim>,
    ) -> Self {
        let (mut planes, mut inner, mut stream) = (Grid::point(grid.origin), Grid::point([0; 2]), Grid::point([0]));
        let (widest, span) = cells.fold((0, 1), |(widest, span): (usize, usize), dim| {
            let stride = dim.stride().unsigned_abs();
            (widest.max(stride), span.max(stride.saturating_mul(dim.len)))
        });
        let ordered = flow.transfer.op.ordered;
        for (axis, &dim) in grid.dims.iter().enumerate() {
            // Free axes follow the table's memory order, since that is the side that is read at random.
            let pace = dim.strides[0].unsigned_abs();
            let is_inner = if ordered || pace == 0 || widest == 0 { !stream.dims.is_empty() } else { pace < widest };
            match (is_picked(axis), is_inner) {
                (true, _) => stream.dims.push(Dim::new(dim.len, dim.strides[1])),
                (false, true) => inner.dims.push(dim),
                (false, false) => planes.dims.push(dim),
            }
        }
        stream.merge();
        for free in [&mut planes, &mut inner] {
            if ordered { free.merge() } else { free.sort_and_merge() }
        }
        let cols = Step::from(inner.pop());
        let spread = span.saturating_mul(flow.transfer.op.size);
        Self { flow, planes, stream, inner, cols, spread, far: spread > if cols.len == 1 { FAR_SINGLES } else { FAR } }
    }

    /// The elements that one pick moves in one plane.
    pub fn row_len(&self) -> usize {
        self.cols.len * self.inner.len()
    }

    /// What the cache misses of one pick cost, as the bytes that could be streamed meanwhile.
    pub fn miss_cost(&self) -> usize {
        let lines = if self.cols.dst.unsigned_abs() > 1 { self.row_len() } else { self.inner.len() };
        if self.spread > FAR { lines.saturating_mul(64) } else { 0 }
    }

    /// Groups the planes, so that a list is decoded once for as many of them as stay in cache meanwhile.
    #[inline]
    pub fn passes(&self, planes: Range<usize>, one_list: bool) -> impl Iterator<Item = Range<usize>> + use<> {
        let per_pass = match () {
            _ if self.flow.transfer.op.ordered => 1,
            _ if one_list => planes.len(),
            // Planes that share cache lines of the stream go together.
            _ => (CACHE_BLOCK / self.spread).max(64 / self.planes.last().strides[1].unsigned_abs().max(4)),
        };
        chunks(planes, per_pass)
    }

    /// Moves the picked rows of the table, which stand at the picked positions from `first` on of the stream.
    ///
    /// # Safety
    /// Each offset is a position of the picked axes, and no other thread is writing the slots that this does.
    #[inline]
    pub unsafe fn run(&self, planes: Range<usize>, picks: Picks<'_>, first: usize, spare: &mut Offsets) {
        let offsets = picks.offsets;
        assert!(first + offsets.len() <= self.stream.len());
        let listed = (self.stream.dims.len() > 1).then(|| {
            let listed = spare.first(offsets.len());
            self.stream.write_offsets(first, listed);
            &*listed
        });
        // SAFETY: the caller's promise for the table, and the assertion for the stream.
        unsafe { self.run_lists(planes, picks, first, listed) }
    }

    /// [`Self::run`] with the stream's offsets `listed`, or else evenly spaced from position `first`.
    ///
    /// # Safety
    /// As for [`Self::run`], and the stream's offsets are positions of it.
    #[inline]
    pub unsafe fn run_lists(&self, planes: Range<usize>, picks: Picks<'_>, first: usize, listed: Option<&[isize]>) {
        let Picks { offsets, upcoming } = picks;
        let (plane, stride) = (self.planes.last(), self.stream.last().stride());
        // The outer axes of a row are looped outside the list, unless someone is watching.
        let together = if self.flow.transfer.op.ordered && self.inner.len() > 1 { 1 } else { offsets.len() };
        for rows in chunks(0..offsets.len(), together) {
            let start = if listed.is_some() { 0 } else { (first + rows.start) as isize * stride };
            self.planes.runs(planes.clone(), |[table, stream], len| {
                self.inner.for_each(|[in_table, in_stream]| {
                    let block = Block {
                        dst: table + in_table,
                        src: stream + in_stream + start,
                        planes: Dim { len, ..plane }.into(),
                        rows: Step { len: rows.len(), dst: 0, src: stride },
                        cols: self.cols,
                        dst_rows: Some(&offsets[rows.clone()]),
                        src_rows: listed.map(|listed| &listed[rows.clone()]),
                        far: self.far,
                        upcoming,
                    };
                    // SAFETY: the free axes come from the grid, and the caller vouches for the picked ones.
                    unsafe { self.flow.transfer.run(&if self.flow.writes_table { block } else { block.reversed() }) };
                });
            });
        }
    }
}
