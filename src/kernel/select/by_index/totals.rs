//! Reductions that keep a running total of another type for each slot, and write the slot once at the end.

use alloc::vec::Vec;
use core::ops::Range;

use super::decoder::{Decoder, Terms};
use super::slots::{Batch, Slots, TotalsError};
use crate::kernel::select::nest::{Direction, LoopNest, Picks, Route, StreamRows};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::Selection;
use crate::kernel::support::{Memory, Op, Order, RawOp, Threads, Transfer, reserve};
use crate::simd::{Block, Prefetch, Step};
use crate::strided::{Dim, Few, View, ViewMut, chunks, share};
use crate::tuning::{
    FAR_ROWS, FAR_TABLE, LIST_LEN, PICK_COST, ROWS_OF_A_RUN, SHORT_STRIDED_ROW, SORTED_ROW, TOTALS_BYTES, TOTALS_WINDOW,
};

/// Finishes a row of totals for each of some slots, given how often each was hit.
type Settle<T> = fn(totals: &mut [T], hits: &[usize]);

/// The steps by which elements of type `A` are reduced in totals of type `T`.
pub(crate) struct Totalling<'f, A, T> {
    /// Overwrites a total with the slot's old value, if that counts.
    pub start: Option<Op<'f, T, A>>,
    pub add: Op<'f, T, A>,
    pub settle: Option<Settle<T>>,
    pub store: Op<'f, A, T>,
    /// All four steps in one, for contiguous rows of slots that are hit at most [`ROWS_OF_A_RUN`] times.
    pub all_at_once: Option<Op<'f, A, A>>,
}

/// Reduces `values` into the slots of `table` that index arrays select, and touches no others. `blank` gives a total
/// with no terms.
///
/// It checks the indices and finds its scratch first, and calls `ready` only once nothing can fail.
/// Panics unless the selection is by index arrays, has elements and fits both views, and any thread may run the ops.
pub(crate) fn put_totals<A, T>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, A>,
    values: &View<'_, A>,
    how: &Totalling<'_, A, T>,
    blank: impl Fn() -> T + Sync,
    threads: Threads<T, A>,
    ready: impl FnOnce(ViewMut<'_, A>),
) -> Result<(), TotalsError> {
    assert!(selection.len() > 0 && !table.is_fresh());
    let add = how.add.erased(false);
    let terms = Terms::of(selection, &selection.shape, table.layout(), values.layout());
    let grid = selection.bind(table.layout(), values.layout());
    let (decoder, nest) = Decoder::with_nest(&grid, &terms, Direction::Write, &add);
    let mut slots = Slots::new(decoder, &nest)?;
    // A slot's run must reach the routine whole: in one list, and with its row as the columns of the block.
    const { assert!(ROWS_OF_A_RUN <= LIST_LEN && SORTED_ROW >= SHORT_STRIDED_ROW) };
    let all_at_once = how.all_at_once.as_ref().filter(|_| nest.cols.strides == [1, 1] && nest.cols.len >= SORTED_ROW);
    let seldom_hit = if all_at_once.is_some() { slots.take_seldom_hit(ROWS_OF_A_RUN)? } else { Vec::new() };
    let threads = threads.worth(selection.len(), 2 * add.size + PICK_COST / nest.cols.len);
    let tiling = Tiling::new(&nest, &slots, add.size, threads.workers().count());

    let mut scratch = reserve(tiling.pieces * tiling.len()).ok_or(TotalsError::NoMemory)?;
    scratch.resize_with(tiling.pieces * tiling.len(), &blank);
    let ends: Few<usize> = (1..=tiling.pieces).map(|pieces| pieces * tiling.len()).collect();
    ready(table.reborrow());

    if let Some(op) = all_at_once.map(|op| op.erased(false)) {
        assert_eq!(op.order, Order::Any);
        // SAFETY: the op is for the type of both arrays, for which `threads` vouches, and the table is borrowed.
        let transfer = unsafe { Transfer::assembled(Memory::of_mut(table), Memory::of(values), op) };
        let route = Route { transfer, direction: Direction::Write };
        let pieces = threads.workers().pieces(seldom_hit.len());
        threads.workers().each(pieces, &|k| {
            slots.for_each_list_of(&seldom_hit, (k, pieces), |cells, rows| {
                // SAFETY: the lists are checked picks of this nest, and no other piece has their cells.
                unsafe { nest.run_plain(&route, &nest.whole(), Picks::new(cells, StreamRows::Listed(rows))) };
            });
        });
    }
    if slots.picks() == 0 {
        return Ok(());
    }

    let job = TotalsJob {
        table: Memory::of_mut(table),
        values: Memory::of(values),
        start: how.start.as_ref().map(|start| start.erased(false)),
        add,
        store: how.store.erased(false),
        nest: &nest,
    };
    assert!(job.start.iter().chain([&job.add, &job.store]).all(|op| op.order == Order::Any));
    let settle = how.settle;
    threads.each_piece(&mut scratch, &ends, &|piece, scratch| {
        let mut lists = [OffsetList::new(), OffsetList::new()];
        let mut is_blank = true;
        tiling.for_each_tile(&nest, &slots, piece, &mut |batch, tile| {
            let totals = &mut scratch[..tile.planes.len * batch.hits.len() * tile.cols.len];
            if !core::mem::take(&mut is_blank) && job.start.is_none() {
                totals.fill_with(&blank);
            }
            // SAFETY: the tile is of this job's nest and batch, the totals are as many as it needs, and no other
            // piece has both its cells and its planes and columns. `threads` vouches for both types.
            unsafe { job.add_up(batch, tile, Memory::of_slice_mut(totals), &mut lists) };
            if let Some(settle) = settle {
                totals.chunks_mut(batch.hits.len() * tile.cols.len).for_each(|plane| settle(plane, batch.hits));
            }
            // SAFETY: the same tile and totals.
            unsafe { job.store(batch, tile, Memory::of_slice(totals), &mut lists) };
        });
    });
    Ok(())
}

/// Some planes and columns of the free axes. Their totals lie by plane, then by slot, then by column.
#[derive(Clone, Copy)]
struct Tile {
    origin: [isize; 2],
    planes: Dim<2>,
    cols: Dim<2>,
}

/// How the work is cut, so that the totals of a tile stay in cache wherever the slots allow.
struct Tiling {
    planes: usize,
    slots: usize,
    cols: usize,
    /// One for each thread. They differ in their cells if the picks are sorted, and otherwise in their planes.
    pieces: usize,
}

impl Tiling {
    fn new(nest: &LoopNest, slots: &Slots<'_>, size: usize, threads: usize) -> Self {
        let room = (TOTALS_BYTES / size).max(1);
        let cols = nest.cols.len.min(TOTALS_WINDOW).min(room);
        let pieces = if slots.dense_len().is_some() { threads.min(nest.planes.len()) } else { threads };
        let slots = slots.dense_len().unwrap_or((room / cols).min(slots.picks()));
        let planes = (room / (slots * cols).max(1)).min(nest.planes.last().len / pieces).max(1);
        Self { planes, slots, cols, pieces }
    }

    /// The totals that a piece needs.
    fn len(&self) -> usize {
        self.planes * self.slots * self.cols
    }

    fn for_each_tile(
        &self,
        nest: &LoopNest,
        slots: &Slots<'_>,
        piece: usize,
        visit: &mut dyn FnMut(&Batch<'_, '_>, Tile),
    ) {
        let all_planes = nest.planes.len();
        let planes = if slots.dense_len().is_some() { share(all_planes, self.pieces, piece) } else { 0..all_planes };
        slots.for_each_batch(self.slots, (piece, self.pieces), |batch| {
            nest.planes.runs(planes.clone(), |first, run| {
                let mut visit_planes = |planes: Range<usize>, inner: [isize; 2]| {
                    let [table, stream] = run.advance(first, planes.start);
                    for cols in chunks(0..nest.cols.len, self.cols) {
                        let origin = nest.cols.advance([table + inner[0], stream + inner[1]], cols.start);
                        visit(
                            batch,
                            Tile { origin, planes: run.with_len(planes.len()), cols: nest.cols.with_len(cols.len()) },
                        );
                    }
                };
                for planes in chunks(0..run.len, self.planes) {
                    nest.inner.for_each(|inner| visit_planes(planes.clone(), inner));
                }
            });
        });
    }
}

/// Its invariant: the nest is bound to the two arrays, and the table is borrowed exclusively. The ops go from the
/// arrays' type to that of the totals, and `store` goes back.
struct TotalsJob<'a> {
    table: Memory<'a>,
    values: Memory<'a>,
    start: Option<RawOp<'a>>,
    add: RawOp<'a>,
    store: RawOp<'a>,
    nest: &'a LoopNest,
}

/// The place of each array in a nest's grids.
const TABLE: usize = 0;
const STREAM: usize = 1;

impl TotalsJob<'_> {
    /// From the rows of one array to the totals of their slots.
    fn block<'b>(
        &self,
        batch: &Batch<'_, '_>,
        tile: Tile,
        array: usize,
        slots: &'b [isize],
        rows: StreamRows<'b>,
    ) -> Block<'b> {
        let (first, listed) = rows.split();
        let totals_in_a_plane = batch.hits.len() * tile.cols.len;
        let spread = self.nest.spread.max(self.nest.stream_spread);
        let is_far = spread > FAR_ROWS && (tile.cols.len > 1 || array == STREAM);
        Block {
            dst: 0,
            src: tile.origin[array] + first,
            planes: Step { len: tile.planes.len, dst: totals_in_a_plane as isize, src: tile.planes.strides[array] },
            rows: Step { len: slots.len(), dst: 0, src: self.nest.picks.last().stride() },
            cols: Step { len: tile.cols.len, dst: 1, src: tile.cols.strides[array] },
            dst_rows: Some(slots),
            src_rows: listed,
            prefetch: Prefetch { listed_rows: is_far, from_memory: spread > FAR_TABLE, ..Prefetch::NONE },
        }
    }

    /// # Safety
    /// - The batch and the tile are of this job's nest, and `totals` has a value for each of their combinations.
    /// - Both types may be used on this thread, and no other is writing those elements of the table.
    unsafe fn add_up(&self, batch: &Batch<'_, '_>, tile: Tile, totals: Memory<'_>, lists: &mut [OffsetList; 2]) {
        if let Some(start) = self.start {
            batch.for_each_hit_list(tile.cols.len, lists, |slots, cells| {
                let block = self.block(batch, tile, TABLE, slots, StreamRows::Listed(cells));
                // SAFETY: the op goes from the table to the totals, and the lists are slots and cells of the batch.
                unsafe { Transfer::assembled(totals, self.table, start).run(&block) };
            });
        }
        batch.for_each_pick_list(self.nest, tile.cols.len, lists, |slots, rows| {
            let block = self.block(batch, tile, STREAM, slots, rows);
            // SAFETY: the op goes from the values to the totals, and the lists are slots and picks of the batch.
            unsafe { Transfer::assembled(totals, self.values, self.add).run(&block) };
        });
    }

    /// # Safety
    /// - The batch and the tile are of this job's nest, and `totals` has a value for each of their combinations.
    /// - Both types may be used on this thread, and no other is using those elements of the table.
    unsafe fn store(&self, batch: &Batch<'_, '_>, tile: Tile, totals: Memory<'_>, lists: &mut [OffsetList; 2]) {
        batch.for_each_hit_list(tile.cols.len, lists, |slots, cells| {
            let block = self.block(batch, tile, TABLE, slots, StreamRows::Listed(cells)).reversed();
            // SAFETY: the op goes from the totals to the table, and the lists are slots and cells of the batch.
            unsafe { Transfer::assembled(self.table, totals, self.store).run(&block) };
        });
    }
}
