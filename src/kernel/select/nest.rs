//! Turns lists of picked offsets into blocks, by adding the axes that no index has a say in.
//! In every grid here, the table comes first and the stream second.

use core::cmp::Reverse;
use core::ops::Range;

use itertools::iproduct;

use super::offset_list::OffsetList;
use super::packed;
use crate::kernel::support::{Effect, Memory, Order, RawOp, Transfer, Workers};
use crate::simd::{Block, Lookahead, Prefetch, RowOffsets, Step, offsets};
use crate::strided::{Dim, Grid, Layout, chunks};
use crate::tuning::{
    CACHE_BLOCK, CACHE_LINE, CACHE_WAY, CACHE_WAYS, CROWDED_TABLE, FAR_ROWS, FAR_SHORT_ROWS, FAR_STREAM, FAR_TABLE,
    FOLDED_PLANES, LIST_LEN, LIST_SAMPLES, LONG_LINE, MANY_LINES, PACKED_FROM, PACKED_ROW, PATCH_BYTES,
    PLANES_IN_A_PASS, SHORT_LIST, SHORT_STRIDED_ROW, TILE_BYTES, TILE_SIDE, TURNED_PICK, WINDOW_BYTES,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    /// From the table to the stream.
    Read,
    /// From the stream to the table.
    Write,
}

/// A transfer that knows which of its sides is the table.
#[derive(Clone, Copy)]
pub(super) struct Route<'a> {
    pub transfer: Transfer<'a>,
    pub direction: Direction,
}

impl<'a> Route<'a> {
    pub fn table(&self) -> Memory<'a> {
        if self.direction == Direction::Write { self.transfer.dst() } else { self.transfer.src() }
    }

    pub fn stream(&self) -> Memory<'a> {
        if self.direction == Direction::Write { self.transfer.src() } else { self.transfer.dst() }
    }

    /// Runs a block whose `dst` side is the table, whichever way the route goes.
    ///
    /// # Safety
    /// - Every offset of the block is an element of its array.
    /// - No other thread is using the slots that it writes.
    #[inline]
    pub unsafe fn run(&self, block: Block<'_>) {
        // SAFETY: the conditions are the same once the sides are those of the transfer.
        unsafe { self.transfer.run(&if self.direction == Direction::Write { block } else { block.reversed() }) }
    }
}

/// A list of picks.
#[derive(Clone, Copy)]
pub(super) struct Picks<'a> {
    /// Where their rows lie in a plane of the table.
    pub table: &'a [isize],
    pub stream: StreamRows<'a>,
    /// What the next list will be made from.
    pub next: [Lookahead; 2],
}

/// Where the rows of some picks lie in a plane of the stream.
#[derive(Clone, Copy)]
pub(super) enum StreamRows<'a> {
    /// Evenly spaced, from this offset.
    From(isize),
    Listed(&'a [isize]),
}

impl<'a> StreamRows<'a> {
    /// As a block takes them: where they count from, and the list if there is one.
    #[inline]
    pub fn split(self) -> (isize, RowOffsets<'a>) {
        match self {
            Self::From(first) => (first, None),
            Self::Listed(listed) => (0, Some(listed)),
        }
    }
}

impl<'a> Picks<'a> {
    pub fn new(table: &'a [isize], stream: StreamRows<'a>) -> Self {
        Self { table, stream, next: [Lookahead::NONE; 2] }
    }
}

/// In what order picks visit the cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visits {
    /// They never come back to a cell.
    Ascending,
    Unordered,
}

/// The planes and the columns that one sweep through the picks serves.
#[derive(Clone)]
pub(super) struct Pass {
    pub planes: Range<usize>,
    pub cols: Range<usize>,
}

/// The axes of a selection, sorted into *planes* outside the picks, and *rows* inside them.
pub(super) struct LoopNest {
    pub planes: Grid<2>,
    /// The picked axes, over the stream.
    pub picks: Layout,
    /// All axes of a row but the last.
    pub inner: Grid<2>,
    /// The last axis of a row.
    pub cols: Dim<2>,
    /// How many columns go together. It is all of them unless they lie far apart in the table or in the stream.
    window: usize,
    /// The last two axes of a row are a matrix that is best moved pick by pick.
    has_matrices: bool,
    /// The picks are best moved through the stack, by [`packed`].
    pub is_packed: bool,
    /// How many bytes of the table one plane's cells are spread over.
    pub spread: usize,
    /// The same for the stream, if it is read at random.
    pub stream_spread: usize,
    /// The stream is long, and each row carries on from the last.
    has_far_stream: bool,
    order: Order,
    /// The bytes of an element.
    pub size: usize,
}

impl LoopNest {
    /// `cells` are the axes of the table that the picker moves along.
    #[inline]
    pub fn new(grid: &Grid<2>, is_picked: impl Fn(usize) -> bool, cells: &[Dim], op: &RawOp<'_>) -> Self {
        let widest = cells.iter().map(|dim| dim.pace(0)).max().unwrap_or(0);
        let span = cells.iter().map(|dim| dim.pace(0).saturating_mul(dim.len)).max().unwrap_or(0).max(1);
        let mut planes = Grid::point(grid.origin);
        let mut picks = Layout::point([0]);
        let mut inner = Grid::point([0; 2]);
        for (axis, &dim) in grid.dims.iter().enumerate() {
            // Free axes follow the table's memory order, since that is the side that is read at random.
            let follows_table = op.order == Order::Any && dim.pace(0) != 0 && widest != 0;
            let is_inner = if follows_table { dim.pace(0) < widest } else { !picks.dims.is_empty() };
            match (is_picked(axis), is_inner) {
                (true, _) => picks.dims.push(Dim::new(dim.len, dim.strides[1])),
                (false, true) => inner.dims.push(dim),
                (false, false) => planes.dims.push(dim),
            }
        }
        picks.merge();
        for free in [&mut planes, &mut inner] {
            if op.order == Order::Any { free.sort_and_merge() } else { free.merge() }
        }
        let cols = inner.pop();
        let spread = span.saturating_mul(op.size);
        let is_long = grid.len() > FAR_STREAM / op.size;
        let mut nest = Self {
            has_far_stream: is_long && picks.last().stride() == cols.len as isize,
            planes,
            picks,
            inner,
            cols,
            window: cols.len,
            has_matrices: false,
            is_packed: false,
            spread,
            stream_spread: 0,
            order: op.order,
            size: op.size,
        };
        if cols.len == 1 && op.order == Order::Any {
            nest.follow_the_stream();
        } else if (grid.len() >= PACKED_FROM || nest.inner.len() >= MANY_LINES) && nest.suits_packing(op.effect) {
            nest.is_packed = true;
            // A tile has only the last axis of the planes, and should have the stream's densest.
            nest.planes.dims.sort_unstable_by_key(|dim| Reverse(dim.pace(1)));
        } else if op.order == Order::Any {
            nest.turn_each_pick();
            if nest.picks_alternate() { nest.share_the_stream() } else { nest.keep_picks_whole() }
        }
        nest
    }

    /// Whether rows are contiguous in the table alone, and blocks have no vectors for them. Those turn only moves, and
    /// only along one axis.
    fn suits_packing(&self, effect: Effect) -> bool {
        let len = self.cols.len;
        let outer = self.inner.last();
        let carries_on = outer.strides[0] == len as isize;
        let run = if carries_on { len * outer.len } else { len };
        let lacks_vectors = match effect {
            Effect::Move(_) => carries_on && len <= PACKED_ROW / self.size && run >= SHORT_STRIDED_ROW,
            Effect::Reduce(_) => self.size <= size_of::<u64>(),
            _ => false,
        };
        lacks_vectors && packed::lies_across(&self.cols) && self.picks.dims.len() == 1
    }

    /// Where rows are single elements and the stream is densest along a plane axis, as with a column-major table,
    /// each pick would use one element of a cache line of the stream. So windows of that axis become the rows.
    fn follow_the_stream(&mut self) {
        let dims = &self.planes.dims;
        let long = (0..dims.len()).filter(|&axis| dims[axis].len >= SHORT_STRIDED_ROW && dims[axis].pace(1) != 0);
        if let Some(axis) = long.min_by_key(|&axis| dims[axis].pace(1))
            && (dims[axis].pace(1) < self.picks.last().pace(0) || (self.picks.len() == 1 && axis + 1 < dims.len()))
        {
            self.cols = self.planes.dims.remove(axis);
            // A pitch with many factors of two reaches few sets of the cache, which hold only so many lines.
            let sets = CACHE_WAY >> self.cols.pace(0).wrapping_mul(self.size).trailing_zeros().min(CACHE_WAY.ilog2());
            let held = sets * CACHE_WAYS;
            self.window = (WINDOW_BYTES / self.size).min(held).clamp(SHORT_STRIDED_ROW, self.cols.len);
        }
    }

    /// Where the table is densest along the rows and the stream along a plane axis, each plane would pass over all of
    /// the stream. So that axis joins the rows, and each pick is a transposition.
    fn turn_each_pick(&mut self) {
        let dims = &self.planes.dims;
        let moving = (0..dims.len()).filter(|&axis| dims[axis].pace(1) != 0);
        if let Some(axis) = moving.min_by_key(|&axis| dims[axis].pace(1))
            && dims[axis].pace(1) < self.cols.pace(1)
            && self.cols.len >= SHORT_STRIDED_ROW
            && self.cols.len * dims[axis].len >= TURNED_PICK
        {
            self.inner.dims.push(self.planes.dims.remove(axis));
            self.has_matrices = true;
        }
    }

    /// Whether the rows of neighbouring picks are interleaved in the stream.
    fn picks_alternate(&self) -> bool {
        self.picks.len() > 1 && (1..self.cols.pace(1)).contains(&self.picks.last().pace(0))
    }

    /// Where picks alternate in the stream, each long row would pass over all of it. So they take turns at
    /// windows that stay in the cache.
    fn share_the_stream(&mut self) {
        let pitch = self.cols.pace(1).saturating_mul(self.size);
        if !self.has_matrices {
            // Beyond a few cache lines, only those that the neighbouring picks share need stay.
            let held = if pitch <= WINDOW_BYTES { pitch.max(1) } else { CACHE_LINE };
            self.window = (TILE_BYTES / held).min(self.cols.len);
        }
    }

    /// Where a large row is many short lines, as in a cropped table, going through the picks for each line would jump
    /// about both arrays.
    fn keep_picks_whole(&mut self) {
        let line = self.cols.len.saturating_mul(self.size);
        let has_many = self.inner.len() >= MANY_LINES && line.saturating_mul(self.inner.last().len) >= PATCH_BYTES;
        self.has_matrices |= has_many && line < LONG_LINE;
    }

    /// Whether each row is one strided line that is best moved whole.
    pub fn has_plain_rows(&self) -> bool {
        self.order == Order::Any && self.inner.len() == 1 && self.window == self.cols.len && self.cols.pace(0) <= 1
    }

    /// Whether rows are contiguous in the table alone, and shares of the picks would be slivers of the stream.
    pub fn has_few_turned_picks(&self, workers: Workers) -> bool {
        packed::lies_across(&self.cols) && self.picks.dims.len() == 1 && workers.are_slivers(self.picks.last())
    }

    /// The elements that one pick moves in one plane.
    pub fn row_len(&self) -> usize {
        self.cols.len * self.inner.len()
    }

    pub fn row_bytes(&self) -> usize {
        self.row_len().saturating_mul(self.size)
    }

    /// How many cache lines of the table one pick is likely to wait for in one plane.
    pub fn misses(&self) -> usize {
        let lines = if self.cols.pace(0) > 1 { self.row_len() } else { self.inner.len() };
        if self.spread.max(self.stream_spread) > FAR_ROWS { lines } else { 0 }
    }

    /// One pass over everything.
    pub fn whole(&self) -> Pass {
        Pass { planes: 0..self.planes.len(), cols: 0..self.cols.len }
    }

    /// Cuts some planes into passes, so that each list of picks is made once for as much as stays in cache meanwhile.
    #[inline]
    pub fn passes(&self, planes: Range<usize>, picks: usize, visits: Visits) -> impl Iterator<Item = Pass> + use<> {
        // Few picks need only one list, and sparse ones share no cache line that an order could keep.
        let needs_no_cache = picks <= LIST_LEN || picks.saturating_mul(CACHE_LINE) < self.spread / 2;
        let (height, width) = match self.order {
            Order::RowMajor => (1, self.cols.len),
            Order::Any if needs_no_cache => (planes.len(), self.cols.len),
            Order::Any if self.cols.pace(0) > 1 && self.window < self.cols.len => {
                (1, if visits == Visits::Ascending { self.cols.len } else { self.window })
            }
            // Planes that share cache lines of the stream go together.
            Order::Any => {
                let sharing = CACHE_LINE / self.planes.last().pace(1).saturating_mul(self.size).max(4);
                // Picks that never come back need nothing to stay in cache.
                let least = if visits == Visits::Ascending { sharing.max(PLANES_IN_A_PASS) } else { sharing };
                ((CACHE_BLOCK / self.spread).max(least), self.cols.len)
            }
        };
        iproduct!(chunks(0..self.cols.len, width), chunks(planes, height)).map(|(cols, planes)| Pass { planes, cols })
    }

    /// The stream's rows for `len` picks from position `first` on. Panics if there are not so many.
    #[inline]
    pub fn stream_rows<'s>(&self, first: usize, len: usize, spare: &'s mut OffsetList) -> StreamRows<'s> {
        assert!(first + len <= self.picks.len());
        if self.picks.dims.len() <= 1 {
            return StreamRows::From(first as isize * self.picks.last().stride());
        }
        let listed = spare.first(len);
        offsets::list(&self.picks, first, listed);
        StreamRows::Listed(listed)
    }

    /// Moves the rows of the picks, in each plane of the pass. Each slot meets its picks in the order of the list.
    ///
    /// # Safety
    /// - The nest was made from a grid that is bound to the route's arrays at the listed cells, and has the pass.
    /// - Each table offset is a cell, and the stream's rows are positions of the picked axes.
    /// - No other thread is using the slots that this writes.
    #[inline]
    pub unsafe fn run(&self, route: &Route<'_>, pass: &Pass, picks: Picks<'_>) {
        let folds = picks.table.len() <= SHORT_LIST && self.inner.len() == 1 && self.cols.len < SHORT_STRIDED_ROW;
        // SAFETY: each arm covers the same pairs, and keeps each slot's order.
        unsafe {
            if let (true, StreamRows::From(first)) = (self.is_packed, picks.stream) {
                return packed::run(self, route, pass, picks.table, first);
            }
            match self.order {
                Order::Any if folds && self.planes.last().len.min(pass.planes.len()) >= FOLDED_PLANES => {
                    self.run_folded(route, pass, picks);
                }
                Order::Any if self.has_matrices => self.run_matrices(route, pass, picks),
                // The outer axes of a row are looped outside the list, so here the lists must be single picks.
                Order::RowMajor if self.inner.len() > 1 => {
                    (0..picks.table.len()).for_each(|k| self.run_plain(route, pass, self.pick(picks, k)));
                }
                _ => self.run_plain(route, pass, picks),
            }
        }
    }

    fn pick<'p>(&self, picks: Picks<'p>, k: usize) -> Picks<'p> {
        Picks::new(&picks.table[k..=k], StreamRows::From(self.stream_offset(picks.stream, k)))
    }

    #[inline]
    pub fn stream_offset(&self, rows: StreamRows<'_>, k: usize) -> isize {
        match rows {
            StreamRows::From(first) => first + k as isize * self.picks.last().stride(),
            StreamRows::Listed(listed) => listed[k],
        }
    }

    /// The block of the picks for some planes from `origin`, and some columns.
    #[inline]
    pub fn block<'p>(&self, origin: [isize; 2], planes: Dim<2>, picks: Picks<'p>, cols: Range<usize>) -> Block<'p> {
        let [table, stream] = self.cols.advance(origin, cols.start);
        let (first, listed) = picks.stream.split();
        Block {
            dst: table,
            src: stream + first,
            planes: planes.into(),
            rows: Step { len: picks.table.len(), dst: 0, src: self.picks.last().stride() },
            cols: self.cols.with_len(cols.len()).into(),
            dst_rows: Some(picks.table),
            src_rows: listed,
            prefetch: self.prefetch(picks, cols.len()),
        }
    }

    /// What to fetch along with so many columns of the picks.
    #[inline]
    fn prefetch(&self, picks: Picks<'_>, cols: usize) -> Prefetch {
        let lists_stream = matches!(picks.stream, StreamRows::Listed(_));
        let in_table = if !lists_stream && self.sweeps(picks.table) { 0 } else { self.spread };
        let spread = in_table.max(self.stream_spread);
        // Each column of a transposed table has a span of its own.
        let spans = if self.cols.pace(0).saturating_mul(self.size) >= self.spread { cols } else { 1 };
        let scattered_rows = (2..=WINDOW_BYTES).contains(&spans) && in_table.saturating_mul(spans) > FAR_ROWS;
        Prefetch {
            listed_rows: scattered_rows || spread > self.far_spread(),
            from_memory: spread > FAR_TABLE || (lists_stream && self.has_far_stream),
            scattered_rows,
            even_rows: self.has_far_stream,
            next: picks.next,
        }
    }

    /// The bytes that listed rows must be spread over to be worth prefetching.
    #[inline]
    fn far_spread(&self) -> usize {
        match self.cols.len {
            1 if self.has_far_stream => CROWDED_TABLE,
            1 => FAR_TABLE,
            _ if self.cols.pace(0) == 1 && self.row_bytes() <= 2 * CACHE_LINE => FAR_SHORT_ROWS,
            _ => FAR_ROWS,
        }
    }

    /// Whether the picks seem to go through the table line by line, which the processor follows by itself.
    #[inline]
    fn sweeps(&self, table: &[isize]) -> bool {
        let &[first, .., last] = table else { return true };
        let row = if self.cols.pace(0) == 1 { self.cols.len.saturating_mul(self.size) } else { 0 };
        let is_dense = first.abs_diff(last).saturating_mul(self.size) / table.len() <= row.max(CACHE_LINE);
        is_dense && samples(table).chain([&last]).is_sorted()
    }

    /// [`Self::run`] with the whole list in every block, for an op that must see all the picks of a slot together.
    ///
    /// # Safety
    /// The conditions of [`Self::run`].
    pub unsafe fn run_plain(&self, route: &Route<'_>, pass: &Pass, picks: Picks<'_>) {
        for window in chunks(pass.cols.clone(), self.window) {
            self.planes.runs(pass.planes.clone(), |[table, stream], planes| {
                self.inner.for_each(|[in_table, in_stream]| {
                    let block = self.block([table + in_table, stream + in_stream], planes, picks, window.clone());
                    // SAFETY: the free axes are the grid's own, and the picked ones are the caller's.
                    unsafe { route.run(block) };
                });
            });
        }
    }

    /// # Safety
    /// The conditions of [`Self::run`], and the op takes the pairs of one pick in any order.
    #[inline(never)]
    unsafe fn run_matrices(&self, route: &Route<'_>, pass: &Pass, picks: Picks<'_>) {
        let mut outer = self.inner.clone();
        let across = outer.pop();
        let turns = across.pace(1) < self.cols.pace(1);
        let width = if turns { (TILE_BYTES / self.size / across.len).max(TILE_SIDE) } else { self.cols.len };
        self.planes.for_each_among(pass.planes.clone(), |[table, stream]| {
            for (k, &cell) in picks.table.iter().enumerate() {
                outer.origin = [table + cell, stream + self.stream_offset(picks.stream, k)];
                outer.for_each(|origin| {
                    for cols in chunks(pass.cols.clone(), width) {
                        let corner = self.cols.advance(origin, cols.start);
                        // SAFETY: it is some columns of one pick's row.
                        unsafe {
                            route.run(Block::strided(corner, across.into(), self.cols.with_len(cols.len()).into()))
                        };
                    }
                });
            }
        });
    }
}

/// A few evenly spaced entries, by which to judge whether a list ascends. Panics if it is empty.
#[inline]
pub(super) fn samples<T>(list: &[T]) -> impl Iterator<Item = &T> {
    list.iter().step_by(list.len().div_ceil(LIST_SAMPLES))
}
