//! Decides how one thread goes through a walk, and takes it there tile by tile.
//!
//! The free axes become a *row*, along which the table is contiguous, and *planes*. The picked axes become one list.

use core::ops::Range;

use super::decoder::Decoder;
use super::stretches;
use super::walk::{Action, Chooser, DENSE, TABLE, Verb, Walk};
use crate::drive::integers::{BLOCK, LONG_BLOCK};
use crate::drive::memory::Memory;
use crate::drive::moves;
use crate::kernel::ahead::{Ahead, are_far};
use crate::kernel::picks::Picks;
use crate::kernel::rows::Planes;
use crate::machine::{CACHE_LINE, SECOND_CACHE, tuned};
use crate::memory::Scratch;
use crate::strided::{Address, Dim, Few, Grid, Layout, chunks};

/// How the kernel finds the dense array's side of each pick.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// Its rows are evenly spaced, by so many elements.
    InPlace(isize),
    /// So they are within each of the lanes, which have picks of their own and become the kernel's planes.
    ByLanes,
    /// A tile of it passes through the stage.
    Staged,
    /// Its offsets are listed. This is the plain walk, for what cannot be staged.
    Listed,
}

/// How much goes to the kernel at a time.
struct Tile {
    planes: usize,
    picks: usize,
    width: usize,
}

/// Its invariant is that of the walk that it was made from.
pub(super) struct Route<'a> {
    pub memories: [Memory; 2],
    action: Action,
    pub planes: Grid<2>,
    pub row: Dim<2>,
    /// From offset 0.
    pub picked: Grid<2>,
    pub decoder: Decoder<'a>,
    way: Way,
}

/// Says whether all the indices were valid.
///
/// # Safety
/// The walk is ready for the action.
pub(super) unsafe fn run(walk: &Walk<'_>, action: Action) -> bool {
    if let Some([outer, inner]) = walk.factored() {
        let (outer, mut inner) = (Route::for_listing(&outer, action), Route::new(&inner, action, false));
        let (origin, scale, dense) = (inner.planes.origin, outer.decoder.scale, outer.picked.clone());
        return outer.decoder.all(BLOCK, &mut |first, positions| {
            (first..).zip(positions).all(|(pick, &position)| {
                let row = scale.first + (position as isize).wrapping_mul(scale.pitch);
                inner.planes.origin = [origin[TABLE].wrapping_add(row), origin[DENSE] + dense.offsets_of(pick)[DENSE]];
                // SAFETY: the outer route has no free axes, and its decoder has checked each of several indices, so a
                // position below the length is a valid pick. That moves the inner route to its own elements of the walk.
                position < scale.len as u64 && unsafe { inner.run() }
            })
        });
    }
    let route = Route::new(walk, action, false);
    if let Chooser::Repeats { tally, piece, table, .. } = &walk.chooser
        && route.way == Way::InPlace(route.row.len as isize)
        && (route.row.len == 1 || route.row.strides == [1, 1])
        && let Some(job) =
            stretches::Job::new(walk.memories, action.verb, tally, piece, table, &route.planes, route.row.len)
    {
        // SAFETY: the job is the same elements, whose dense rows follow one another.
        unsafe { job.run() };
        return true;
    }
    // SAFETY: the route is the same elements.
    unsafe { route.run() }
}

impl<'a> Route<'a> {
    /// One whose picks may be reordered: the decoder gives the whole offset of each, and nothing is staged.
    pub fn for_listing(walk: &Walk<'a>, action: Action) -> Self {
        Self::new(walk, action, true)
    }

    fn new(walk: &Walk<'a>, action: Action, is_for_listing: bool) -> Self {
        let is_picked = |axis: usize| walk.is_picked(axis) || is_kept_in_order(walk, action, axis);
        let mut axes: Few<usize> = (0..walk.grid.dims.len()).filter(|&axis| is_picked(axis)).collect();
        follow_memory(walk, action, &mut axes);
        let mut picked = Grid::point([0, 0]);
        axes.iter().for_each(|&axis| picked.dims.push(walk.grid.dims[axis]));
        let mut walked = picked.operand(TABLE);
        picked.merge();

        let mut planes = walk.grid.keep_axes(|axis| !axes.contains(&axis));
        planes.sort_and_merge();
        let may_stage = walk.memories[DENSE].is_plain && !matches!(action.verb, Verb::Call(_)) && !is_for_listing;
        let takes_row = |row: Dim<2>| row.strides[DENSE] == 1 || (row.strides[DENSE] == 0 && action.verb != Verb::Read);
        let has_row = planes.last().strides[TABLE] == 1 && (may_stage || takes_row(planes.last()));
        let row = if has_row { planes.pop() } else { Dim { len: 1, strides: [1, 1] } };

        // Picks that are a cache line apart would each waste one, where a tile uses it for their neighbours too.
        let is_sparse = picked.last().pace(DENSE) * walk.memories[DENSE].size > CACHE_LINE;
        let has_neighbours = row.len == 1 && planes.dims.iter().any(|dim| dim.pace(DENSE) == 1);
        let way = match picked.operand(DENSE).flat_stride() {
            _ if may_stage && (!takes_row(row) || (is_sparse && has_neighbours)) => Way::Staged,
            _ if !is_for_listing && planes.dims.is_empty() && !is_sparse && are_lanes(&picked) => Way::ByLanes,
            Some(stride) => Way::InPlace(stride),
            None if may_stage && row.len * walk.memories[DENSE].size < CACHE_LINE => Way::Staged,
            None => Way::Listed,
        };
        if way == Way::Staged && has_neighbours {
            // A tile must have the dense array's neighbours. It finds those of the table by itself.
            planes = planes.swapped(TABLE, DENSE);
            planes.sort_and_merge();
            planes = planes.swapped(TABLE, DENSE);
        }
        if way == Way::ByLanes {
            walked.dims.iter_mut().for_each(|dim| dim.strides = [0]);
        }
        let decoder = Decoder::new(&walk.chooser, &axes, walked);
        Self { memories: walk.memories, action, planes, row, picked, decoder, way }
    }

    fn tile(&self) -> Tile {
        let (planes, count) = (self.planes.len(), self.decoder.picks.len().max(1));
        let is_listed = self.way == Way::Listed;
        let block = if is_listed { self.decoder.block_len().min(tuned(BLOCK)) } else { self.decoder.block_len() };
        if self.way == Way::Staged {
            let size = self.memories[DENSE].size;
            // Rows are used at once, so their tiles stay small. Planes want long lists, which keep the table at hand.
            let room =
                (tuned(if self.row.len > 1 || planes == 1 { SECOND_CACHE / 4 } else { SECOND_CACHE }) / size).max(1);
            let width = self.row.len.min(room / count.min(moves::RUN)).max(1);
            let least_planes = if self.row.len > 1 { 1 } else { planes.min(CACHE_LINE / size) };
            let picks = (room / width / least_planes).min(count).clamp(1, LONG_BLOCK);
            return Tile { planes: (room / width / picks).max(1), picks, width };
        }
        let densest = |k: usize| self.planes.dims.iter().map(|dim| dim.pace(k)).filter(|&pace| pace > 0).min();
        let row_bytes = self.row.len * self.memories[TABLE].size;
        let lines_apart = |pace: usize| pace * self.memories[TABLE].size >= CACHE_LINE;
        let picks = match () {
            // Nothing is prefetched for the first picks of a block.
            _ if planes == 1
                && !is_listed
                && are_far(self.decoder.scale.bytes(self.memories[TABLE].size), row_bytes) =>
            {
                block.max(tuned(2 * BLOCK))
            }
            _ if planes == 1 => block,
            // The planes of a pick are one stretch of memory, such as the rows of a cropped image.
            _ if row_bytes >= 2 * CACHE_LINE
                && planes >= 16
                && densest(TABLE) < Some(self.decoder.scale.pitch.unsigned_abs()) =>
            {
                1
            }
            // Neighbouring planes share the cache lines of the table, so few of those may be in use at once.
            _ if densest(TABLE).is_some_and(|pace| !lines_apart(pace)) => (2 * BLOCK / planes).max(16),
            _ if densest(DENSE).is_some_and(|pace| pace < self.picked.last().pace(DENSE)) => tuned(BLOCK),
            // A plane of the table stays in the cache for a long list, which a few planes share the decoding of.
            _ if count > block.max(LONG_BLOCK) => {
                return Tile { planes: 16, picks: tuned(LONG_BLOCK), width: self.row.len };
            }
            _ => block.max(tuned(LONG_BLOCK)),
        };
        Tile { planes, picks, width: self.row.len }
    }

    /// # Safety
    /// Its walk is ready for its action.
    unsafe fn run(&self) -> bool {
        let tile = self.tile();
        let mut stage = Scratch::default();
        chunks(0..self.row.len, tile.width).all(|cols| {
            let mut planes = self.planes.clone();
            planes.origin = self.row.advance(planes.origin, cols.start);
            let mut are_valid = true;
            planes.tiles(tile.planes, TABLE, tile.planes.isqrt().min(4), &mut |planes| {
                are_valid = are_valid
                    && self.decoder.all(tile.picks, &mut |first, positions| {
                        let block = Block {
                            planes: planes.clone(),
                            width: cols.len(),
                            picks: first..first + positions.len(),
                            positions,
                        };
                        // SAFETY: the block is some planes, picks and columns of the route.
                        unsafe { self.run_block(block, &mut stage) }
                    });
            });
            are_valid
        })
    }

    /// # Safety
    /// The block is part of the route, whose walk is ready for its action.
    unsafe fn run_block(&self, mut block: Block<'_>, stage: &mut Scratch) -> bool {
        let mut dense = Dense { memory: self.memories[DENSE], pitch: 1, step: self.row.strides[DENSE], sources: None };
        let picks = block.picks.clone();
        // SAFETY: each way gives the dense side of the block's picks. A stage has a slot for each of their elements.
        unsafe {
            match self.way {
                Way::InPlace(pitch) => {
                    block.planes.origin[DENSE] += picks.start as isize * pitch;
                    self.apply(block, Dense { pitch, ..dense })
                }
                Way::Listed => {
                    let sources = stage.stage(picks.len());
                    self.picked.operand(DENSE).list(picks, sources);
                    self.apply(block, Dense { sources: Some(sources), ..dense })
                }
                Way::ByLanes => {
                    let mut are_valid = true;
                    let mut rest = block.positions;
                    self.picked.boxes(0..2, picks, &mut |lanes| {
                        let positions = rest.split_off(..lanes.len()).expect("the boxes cover the picks");
                        let origin = [TABLE, DENSE].map(|k| block.planes.origin[k] + lanes.origin[k]);
                        let planes = Grid::line(origin, lanes.dims[0]);
                        let block = Block { planes, width: block.width, picks: 0..lanes.dims[1].len, positions };
                        are_valid &= self.apply(block, Dense { pitch: lanes.dims[1].strides[DENSE], ..dense });
                    });
                    are_valid
                }
                Way::Staged => {
                    let size = dense.memory.size;
                    let stage = stage.stage(block.planes.len() * picks.len() * block.width * size);
                    let (grid, axes) = self.staging(&mut block);
                    let memories = [Memory::of_bytes(stage, size), dense.memory];
                    if self.action.verb != Verb::Read {
                        grid.boxes(axes.clone(), picks.clone(), &mut |mut part| moves::run(&memories, &mut part));
                    }
                    dense = Dense { memory: memories[0], pitch: block.width as isize, step: 1, sources: None };
                    let are_valid = self.apply(block, dense);
                    if self.action.verb == Verb::Read && are_valid {
                        grid.boxes(axes, picks, &mut |part| {
                            moves::run(&[memories[1], memories[0]], &mut part.swapped(0, 1))
                        });
                    }
                    are_valid
                }
            }
        }
    }

    /// Moves the dense side of a block to a stage that is `(planes, picks, width)`. Returns the grid of that stage and
    /// the dense array, which has every pick, and the axes that those fill.
    fn staging(&self, block: &mut Block<'_>) -> (Grid<2>, Range<usize>) {
        let axes = block.planes.dims.len()..block.planes.dims.len() + self.picked.dims.len();
        let mut grid = block.planes.clone();
        grid.dims.extend_from_slice(&self.picked.dims);
        grid.dims.push(self.row.with_len(block.width));
        grid.pack(0);
        grid.origin[0] = -((block.picks.start * block.width) as isize);
        let mut stride = (block.picks.len() * block.width) as isize;
        for (own, staged) in block.planes.dims.iter_mut().zip(&mut grid.dims).rev() {
            own.strides[DENSE] = stride;
            staged.strides[0] = stride;
            stride *= own.len as isize;
        }
        block.planes.origin[DENSE] = 0;
        (grid, axes)
    }

    /// Calls the kernel on whole rows, for picks that were taken out of their order.
    ///
    /// # Safety
    /// The planes are the route's, and with the positions and `dense` are elements that are ready for the action.
    pub unsafe fn apply_to(&self, planes: Grid<2>, positions: &[u64], dense: Dense<'_>) -> bool {
        // SAFETY: the conditions are the same.
        unsafe { self.apply(Block { planes, width: self.row.len, picks: 0..positions.len(), positions }, dense) }
    }

    /// Calls the kernel for each line of planes.
    ///
    /// # Safety
    /// The block and `dense` are elements that are ready for the action.
    unsafe fn apply(&self, block: Block<'_>, dense: Dense<'_>) -> bool {
        let Block { mut planes, width, picks, positions } = block;
        let (sources, count) = (dense.sources, picks.len());
        let (table, scale) = (self.memories[TABLE], self.decoder.scale);
        planes.origin[TABLE] += scale.first;
        let valid = positions.iter().filter(|&&position| position < scale.len as u64);
        check(table, || planes.operand(TABLE), valid.map(|&position| position as isize * scale.pitch), width);
        let rows = (0..count).map(|k| sources.map_or(k as isize, |sources| sources[k] as isize) * dense.pitch);
        check(dense.memory, || planes.operand(DENSE), rows, if dense.step == 0 { 1 } else { width });

        let line = planes.pop();
        let side = |memory: Memory, offset: isize, plane_pitch: isize, row_pitch: isize| Planes {
            first: memory.address(offset),
            plane_pitch: memory.bytes(plane_pitch),
            row_pitch: memory.bytes(row_pitch),
        };
        let closure = if let Verb::Call(closure) = self.action.verb { closure } else { Address::NULL };
        let mut are_valid = true;
        planes.for_each(|offsets| {
            let rows = side(table, offsets[TABLE], line.strides[TABLE], scale.pitch);
            let mut ahead = Ahead::of(rows, line.len, scale.len, width * table.size, count);
            if line.len == 1 && !matches!(ahead, Ahead::Rows(_)) {
                ahead = self.decoder.upcoming(picks.end, rows.first).map_or(ahead, Ahead::Streams);
            }
            let picks = Picks {
                table: rows,
                dense: side(dense.memory, offsets[DENSE], line.strides[DENSE], dense.pitch),
                planes: line.len,
                count,
                positions,
                len: scale.len,
                sources,
                width,
                size: table.size,
                is_uniform: dense.step == 0,
                ahead,
            };
            // SAFETY: the decoder's positions below the length are rows of the table, and each has its dense row.
            are_valid &= unsafe { picks.run(self.action.kernel, closure) };
        });
        are_valid
    }
}

/// In a debug build, panics if one of the rows of `width` in some planes leaves the memory.
#[inline(always)]
fn check(memory: Memory, planes: impl Fn() -> Layout, rows: impl Iterator<Item = isize> + Clone, width: usize) {
    if cfg!(debug_assertions)
        && let Some((first, last)) = rows.clone().min().zip(rows.max())
    {
        let [least, greatest] = planes().extremes();
        memory.check(|| [least + first, greatest + last + width as isize - 1]);
    }
}

/// Some planes and columns, for some picks.
struct Block<'a> {
    planes: Grid<2>,
    width: usize,
    picks: Range<usize>,
    positions: &'a [u64],
}

/// Where the dense rows of a block are: `pitch` apart, in order or at their `sources`. Their elements are `step` apart.
#[derive(Clone, Copy)]
pub(super) struct Dense<'a> {
    pub memory: Memory,
    pub pitch: isize,
    pub step: isize,
    pub sources: Option<&'a [u64]>,
}

/// Whether a free axis must be taken as picked, so that a closure sees the elements in row-major order.
fn is_kept_in_order(walk: &Walk<'_>, action: Action, axis: usize) -> bool {
    let dim = walk.grid.dims[axis];
    let is_row = axis + 1 == walk.grid.dims.len() && matches!(dim.strides, [1, 0 | 1]);
    matches!(action.verb, Verb::Call(_)) && matches!(walk.chooser, Chooser::Indices(_)) && dim.len > 1 && !is_row
}

/// Puts the picked axes in the order in which the indices lie, if the table or the dense array agrees, and if no slot
/// then meets its values in another order.
fn follow_memory(walk: &Walk<'_>, action: Action, axes: &mut [usize]) {
    let Some(index) = walk.indices().first().map(|index| index.values.layout()) else { return };
    let repeating = axes.iter().filter(|&&axis| walk.grid.dims[axis].strides[TABLE] == 0).count();
    let may_reorder = action.verb == Verb::Read || (repeating <= 1 && !matches!(action.verb, Verb::Call(_)));
    let Some(densest) = index.transposed_axis(0).filter(|_| may_reorder) else { return };
    let dim = walk.grid.dims[densest];
    let table_pace = if dim.pace(TABLE) == 0 { walk.indices()[0].stride.unsigned_abs() } else { dim.pace(TABLE) };
    if dim.pace(DENSE) <= 1 || table_pace == 1 {
        for sorted in 0..axes.len() {
            let farthest = (sorted..axes.len()).rev().max_by_key(|&at| index.dims[axes[at]].pace(0)).unwrap_or(sorted);
            axes[sorted..=farthest].rotate_right(1);
        }
    }
}

/// Whether the picks are rows of a matrix, along which the table does not move but for what they pick.
fn are_lanes(picked: &Grid<2>) -> bool {
    matches!(picked.dims[..], [_, lane] if lane.strides[TABLE] == 0 && lane.len >= 8)
}
