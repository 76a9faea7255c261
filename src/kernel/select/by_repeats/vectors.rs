//! Masks over single primitives or narrow rows, and counts over rows of one word. They go through vector routines with
//! no list of offsets.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::{array, ptr, slice};

use super::job::{Piece, RepeatJob};
use super::listed;
use super::strategy::{Action, Strategy};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::support::{Integers, Memory, Mover, Stage, count_among, stage};
use crate::simd::index::Bounds;
use crate::simd::{Word, mask, offsets, prefetch_through, transpose};
use crate::strided::{Dim, Few, Layout, Patch, View, chunks};
use crate::tuning::{BAND_LINES, LIST_LEN, LISTED_TILE_SIDE, STAGED_FLAGS, STAGING_PAYS_FROM, TILE_BYTES};

/// # Safety
/// - The job's rows are single primitives of the width of `T`, which it only moves, and `action` is its own.
/// - The strategy is what [`choose`](super::strategy::choose) gave for its cells, and is not `Listed`.
/// - `flags` has a flag for each cell, and the piece is [valid](Piece).
pub(super) unsafe fn by_mask<T: Word>(
    job: &RepeatJob<'_>,
    action: Action,
    strategy: Strategy,
    flags: &View<'_, bool>,
    piece: Piece,
) {
    let vectors = Vectors { job, action, flags };
    // SAFETY: the first and third conditions are the invariant of `Vectors`, and the second gives each its layout.
    unsafe {
        match strategy {
            Strategy::InPlace => vectors.in_place::<T>(&job.cells, piece),
            Strategy::Banded { axis } => vectors.banded::<T>(axis, piece),
            Strategy::Staged | Strategy::Listed => vectors.staged::<T>(piece),
        }
    }
}

/// Treats each element of a row as a cell of its own, with a copy of the row's flag.
///
/// # Safety
/// - The job only moves primitives of the width of `T`. A row has one axis, and the table's rows leave no gaps.
/// - `action` is the job's own for the elements of those rows, taken one after another.
/// - `flags` has a flag for each cell, and the piece is [valid](Piece).
pub(super) unsafe fn by_mask_of_rows<T: Word>(
    job: &RepeatJob<'_>,
    action: Action,
    flags: &View<'_, bool>,
    piece: Piece,
) {
    let row = job.nest.cols.len;
    let mut flags = flags.clone().merged();
    flags.insert_axis(flags.rank(), row);
    let elements = |rows: Range<usize>| rows.start * row..rows.end * row;
    let piece = Piece { planes: piece.planes, positions: elements(piece.positions), outputs: elements(piece.outputs) };
    let cells = Layout::row_major(&[flags.len()], job.cells.origin[0], 1);
    // SAFETY: the flags, the cells and the piece now all count elements, which lie side by side.
    unsafe { Vectors { job, action, flags: &flags }.in_place::<T>(&cells, piece) }
}

/// Its invariant: the job only moves primitives, `action` is its own for single ones, and `flags` has a flag for each
/// that lies in its cells.
struct Vectors<'a> {
    job: &'a RepeatJob<'a>,
    action: Action,
    flags: &'a View<'a, bool>,
}

/// Some lines of the cells, each a positive step after the last.
#[derive(Clone, Copy)]
struct Band<'a> {
    /// The number of the first among all lines.
    first: usize,
    lines: Dim,
    /// The cells of one line, from its start.
    line: &'a Layout,
}

impl Vectors<'_> {
    /// Does the action on stretches of elements, and moves `outputs` on past their picks.
    ///
    /// # Safety
    /// - Each stretch has a word of the job's width for each of its flags. Unless the action compresses, they may be
    ///   written, and are in no other stretch.
    /// - `stream` is the offset of a plane, whose `outputs` no other thread is using and start with these picks.
    #[inline]
    unsafe fn act<'f, T: Word>(
        &self,
        stretches: impl IntoIterator<Item = (&'f [bool], *mut T)>,
        stream: isize,
        outputs: &mut Range<usize>,
    ) {
        let memory = self.job.route.stream();
        if self.action == Action::Fill {
            // SAFETY: the action says that the plane is one value.
            let value = unsafe { memory.slice(stream, 1)[0] };
            let lines = stretches.into_iter().map(|(flags, elements)| {
                // SAFETY: a fill may write the words, and no two stretches share one.
                (flags, unsafe { slice::from_raw_parts_mut(elements, flags.len()) })
            });
            return mask::fill(lines, value);
        }
        for (flags, elements) in stretches {
            let first = stream + outputs.start as isize;
            // SAFETY: the action says that the plane's outputs are contiguous, and which side is written. The routines
            // write only the bits of valid elements, and a compress scribbles only within `outputs`.
            outputs.start += unsafe {
                if self.action == Action::Compress {
                    let slots = memory.slice_mut::<MaybeUninit<T>>(first, outputs.len());
                    mask::compress(flags, slice::from_raw_parts(elements, flags.len()), slots)
                } else {
                    let values = memory.slice(first, outputs.len());
                    mask::expand(flags, values, slice::from_raw_parts_mut(elements, flags.len()))
                }
            };
        }
    }

    /// # Safety
    /// - The primitives have the width of `T`. `cells` are those that the flags are for, and end in an axis of stride 1.
    /// - The piece counts single primitives, and is [valid](Piece).
    #[inline(never)]
    unsafe fn in_place<T: Word>(&self, cells: &Layout, piece: Piece) {
        let RepeatJob { route, nest, .. } = self.job;
        let mut spare = Stage::<STAGED_FLAGS>::new();
        let stretch = if self.flags.slice(0..0).is_some() { usize::MAX } else { STAGED_FLAGS };
        let mut next = piece.outputs.clone();
        // The flags are staged once for all the planes.
        for positions in chunks(piece.positions, stretch) {
            let flags = stage::read(self.flags, positions.clone(), spare.slots());
            let outputs = next.clone();
            nest.planes.for_each_among(piece.planes.clone(), |[table, stream]| {
                let mut flags = flags;
                next = outputs.clone();
                cells.patches(positions.clone(), |Patch { origin: [cell], rows, cols }| {
                    let flags = flags.split_off(..rows.len * cols.len).expect("the patches add up to the positions");
                    let start = |line: usize| route.table().run(rows.advance([table + cell], line)[0], cols.len);
                    // SAFETY: each line is contiguous cells of the piece, whose picks come next.
                    unsafe { self.act::<T>(flags.chunks(cols.len).zip((0..rows.len).map(start)), stream, &mut next) };
                });
            });
        }
    }

    /// # Safety
    /// The rows are single primitives of the width of `T`, and the piece is [valid](Piece).
    #[inline(never)]
    unsafe fn staged<T: Word>(&self, piece: Piece) {
        let RepeatJob { route, nest, cells } = self.job;
        let mut spare = Stage::<STAGED_FLAGS>::new();
        let mut room = Stage::<TILE_BYTES>::new();
        let mover = Mover::of::<T>();
        let most = (TILE_BYTES / size_of::<T>()).min(STAGED_FLAGS);
        // Whole rows make one patch of each stretch.
        let stretch = if cells.last().len <= most { most - most % cells.last().len } else { most };
        let mut next = piece.outputs.start;
        for positions in chunks(piece.positions, stretch) {
            let flags = stage::read(self.flags, positions.clone(), spare.slots());
            let picks = mask::count(flags);
            let outputs = next..next + picks;
            next += if self.action == Action::Fill { 0 } else { picks };
            let copies = if self.action == Action::Compress { 1 } else { 2 };
            if picks * STAGING_PAYS_FROM < copies * flags.len() {
                if picks > 0 {
                    // SAFETY: it is a stretch of the piece, with the outputs of its own picks.
                    unsafe {
                        listed::by_mask(
                            self.job,
                            self.flags,
                            Piece { planes: piece.planes.clone(), positions, outputs },
                        )
                    };
                }
                continue;
            }
            nest.planes.for_each_among(piece.planes.clone(), |[table, stream]| {
                // SAFETY: the positions are cells of the piece in this plane, and their picks start at `outputs`.
                // Writing the stretch back changes only the picked slots.
                unsafe {
                    let elements =
                        stage::gather::<T>(mover, route.table(), cells, table, positions.clone(), room.slots());
                    self.act([(flags, elements.as_mut_ptr())], stream, &mut (outputs.start..piece.outputs.end));
                    if self.action != Action::Compress {
                        stage::scatter(route.table(), cells, table, positions.start, elements);
                    }
                }
            });
        }
    }

    /// The *lines* are the positions of the cells' axes up to `axis`. A band of neighbours along that is turned a window
    /// at a time, and each line of it has its own place in the stream.
    ///
    /// # Safety
    /// The primitives have the width of `T`, the axis has a positive stride, and the piece is [valid](Piece).
    #[inline(never)]
    unsafe fn banded<T: Word>(&self, axis: usize, piece: Piece) {
        let (outer, inner) = self.job.cells.dims.split_at(axis + 1);
        let lines = Layout { origin: self.job.cells.origin, dims: Few::from_slice(outer) };
        let line = Layout { origin: [0], dims: Few::from_slice(inner) };
        let line_len = line.len();
        let Range { start, end } = piece.positions;
        // The piece may begin and end within a line.
        let whole_start = start.next_multiple_of(line_len).min(end);
        let whole_end = (end / line_len * line_len).max(whole_start);
        let mut next = piece.outputs.start;
        let mut take_outputs = |positions: Range<usize>| {
            if self.action == Action::Fill {
                return piece.outputs.clone();
            }
            let first = next;
            next += count_among(self.flags, positions);
            assert!(next <= piece.outputs.end);
            first..next
        };
        let mut edges = [start..whole_start, whole_end..end].into_iter();
        let mut stage_an_edge = |take_outputs: &mut dyn FnMut(Range<usize>) -> Range<usize>| {
            let positions = edges.next().expect("there are two");
            let outputs = take_outputs(positions.clone());
            // SAFETY: it is a stretch of the piece, with the outputs of its own picks.
            unsafe { self.staged::<T>(Piece { planes: piece.planes.clone(), positions, outputs }) };
        };
        stage_an_edge(&mut take_outputs);
        let mut first = whole_start / line_len;
        lines.runs(first..whole_end / line_len, |start, run| {
            // A last band of a few lines would have no vectors.
            for within in chunks(0..run.len, run.len.div_ceil(run.len.div_ceil(BAND_LINES))) {
                let band = Band { first, lines: run.with_len(within.len()), line: &line };
                let [start] = run.advance(start, within.start);
                let position = |k: usize| (first + k.min(within.len())) * line_len;
                let outputs: [_; BAND_LINES] = array::from_fn(|k| take_outputs(position(k)..position(k + 1)));
                self.job.nest.planes.for_each_among(piece.planes.clone(), |[table, stream]| {
                    // SAFETY: the band is whole lines of the piece, each with the outputs of its own picks.
                    unsafe { self.band::<T>([table + start, stream], band, outputs.clone()) };
                });
                first += within.len();
            }
        });
        stage_an_edge(&mut take_outputs);
    }

    /// # Safety
    /// - The primitives have the width of `T`.
    /// - The band is lines of a [valid](Piece) piece, which start at `table` in the plane that `stream` starts.
    /// - `outputs` are those of each line's picks.
    #[inline(never)]
    unsafe fn band<T: Word>(
        &self,
        [table, stream]: [isize; 2],
        Band { first, lines, line }: Band<'_>,
        mut outputs: [Range<usize>; BAND_LINES],
    ) {
        let step = lines.stride();
        let width = (2 * TILE_BYTES / BAND_LINES / size_of::<T>()).min(LISTED_TILE_SIDE);
        let mut spare = Stage::<LISTED_TILE_SIDE>::new();
        let mut room = Stage::<{ 2 * TILE_BYTES }>::new();
        let tile = room.slots::<T>().as_mut_ptr().cast::<T>();
        let in_tile: [_; BAND_LINES] = array::from_fn(|k| tile.wrapping_add(k * width));
        let in_tile = &in_tile[..lines.len];
        let mut columns = [0; LISTED_TILE_SIDE];
        let mut in_table = [ptr::null_mut(); LISTED_TILE_SIDE];
        for window in chunks(0..line.len(), width) {
            offsets::list(line, window.start, &mut columns[..window.len()]);
            let in_table = &mut in_table[..window.len()];
            for (start, column) in in_table.iter_mut().zip(columns) {
                *start = self.job.route.table().run::<T>(table + column, (lines.len - 1) * step.unsigned_abs() + 1);
            }
            // SAFETY: each column has the band `step` apart in the table, and each line of the tile has room for the window.
            unsafe { transpose::listed_with_steps((in_tile, 1), (in_table, step)) };
            for ((k, &elements), outputs) in (first..).zip(in_tile).zip(&mut outputs) {
                let first = k * line.len() + window.start;
                let flags = stage::read(self.flags, first..first + window.len(), spare.slots());
                let before = outputs.start;
                // SAFETY: the line of the tile was just written, and its picks come next in its outputs.
                unsafe { self.act([(flags, elements)], stream, outputs) };
                // The processor's own prefetcher cannot follow so many lines, so this asks for the next window's.
                prefetch_through(flags.as_ptr_range().end, flags.len());
                let picks = outputs.start - before;
                prefetch_through(
                    self.job.route.stream().address(stream + outputs.start as isize),
                    picks * size_of::<T>(),
                );
            }
            if self.action != Action::Compress {
                // SAFETY: the same elements go back, and only the picked ones have changed.
                unsafe { transpose::listed_with_steps((in_table, step), (in_tile, 1)) };
            }
        }
    }
}

/// # Safety
/// - The job reads contiguous rows of primitives that are as wide as `T` in all, and lie side by side in both arrays.
/// - `counts` has a count for each cell, and the piece is [valid](Piece).
#[inline(never)]
pub(super) unsafe fn by_counts<T: Word>(job: &RepeatJob<'_>, counts: &Integers<'_>, piece: Piece) {
    let row = job.nest.cols.len;
    assert_eq!(job.nest.row_bytes(), size_of::<T>());
    let words = |memory: Memory<'_>, plane: isize, rows: &Range<usize>| {
        let first = plane + (rows.start * row) as isize;
        memory.check(|| Some([first, first + (rows.len() * row).checked_sub(1)? as isize]));
        memory.address(first).cast::<T>()
    };
    let mut decoded = OffsetList::new();
    let mut next = piece.outputs.start;
    for positions in chunks(piece.positions, LIST_LEN) {
        let decoded = decoded.first(positions.len());
        assert!(counts.to_offsets(positions.start, Bounds::NOT_NEGATIVE, 1, true, decoded));
        let outputs = next..piece.outputs.end;
        job.nest.planes.for_each_among(piece.planes.clone(), |[table, stream]| {
            // SAFETY: the positions are contiguous cells of this plane, and a word needs no alignment.
            let values = unsafe { slice::from_raw_parts(words(job.route.table(), table, &positions), positions.len()) };
            let slots = words(job.route.stream(), stream, &outputs).cast::<MaybeUninit<T>>();
            // SAFETY: the outputs are the rest of the piece's, which no other thread is using.
            let slots = unsafe { slice::from_raw_parts_mut(slots, outputs.len()) };
            next = outputs.start + mask::repeat(decoded, values, slots);
        });
    }
}
