//! Masks and counts over single primitives, which go through vector routines with no list of offsets.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::{array, ptr, slice};

use super::by_repeats::{Job, Piece};
use crate::kernel::tally::{self, FLAGS};
use crate::simd::{Block, Step, Width, Word, by_width, mask, moves};
use crate::strided::{View, chunks};

/// Stretches of the table that are shorter than this gain nothing from the vector routines.
const LEAST_RUN: usize = 128;
/// The lines and the bytes of the tiles in which a transposed table is turned.
const TILE_LINES: usize = 32;
const TILE_BYTES: usize = 32 << 10;

/// A job that moves single primitives, from the table into a contiguous stream or from one value into the table.
pub(super) struct Vectors<'j> {
    job: &'j Job,
    width: Width,
}

impl<'j> Vectors<'j> {
    pub fn new(job: &'j Job) -> Option<Self> {
        let Job { walk, cells } = job;
        let stride = if walk.flow.writes_table { 0 } else { 1 };
        let suits = walk.row_len() == 1 && cells.last().len >= LEAST_RUN && walk.stream.flat_stride() == Some(stride);
        Some(Self { job, width: walk.flow.transfer.op.moves.filter(|_| suits)? })
    }

    /// # Safety
    /// As for `Job::masked`.
    pub unsafe fn masked(&self, flags: &View<'_, bool>, piece: Piece) {
        let (Job { walk, cells }, mut stage) = (self.job, [MaybeUninit::uninit(); FLAGS]);
        // SAFETY: the caller's promise, and each branch has the strides that its routine asks for.
        unsafe {
            if cells.last().stride() == 1 {
                for planes in walk.passes(piece.planes, piece.positions.len() <= FLAGS) {
                    let mut outputs = piece.outputs.clone();
                    for positions in chunks(piece.positions.clone(), FLAGS) {
                        let flags = flags.read(positions.clone(), &mut stage);
                        let block = Piece { planes: planes.clone(), positions, outputs: outputs.clone() };
                        outputs.start += by_width!(self.width, T => self.contiguous::<T>(flags, block));
                    }
                }
            } else if cells.dims[0].stride() == 1 && walk.planes.len() == 1 && !walk.flow.writes_table {
                by_width!(self.width, T => self.transposed::<T>(flags, piece));
            } else {
                self.job.listed(flags, piece);
            }
        }
    }

    /// Calls `visit(table, stream)` with the offsets of each plane, and returns its last answer.
    #[inline]
    fn for_each_plane(&self, planes: Range<usize>, mut visit: impl FnMut(isize, isize) -> usize) -> usize {
        let (grid, mut answer) = (&self.job.walk.planes, 0);
        grid.runs(planes, |first, len| {
            for [table, stream] in (0..len).map(|k| grid.last().advance(first, k)) {
                answer = visit(table, stream);
            }
        });
        answer
    }

    /// # Safety
    /// The job reads a table of `T`, and `len` elements of it lie side by side from `offset`.
    unsafe fn elements<'a, T>(&self, offset: isize, len: usize) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { slice::from_raw_parts(self.job.walk.flow.transfer.src.cast::<T>().offset(offset), len) }
    }

    /// # Safety
    /// The job writes a stream of `T`, and these outputs of the plane at `offset` are the caller's alone.
    unsafe fn slots<'a, T>(&self, offset: isize, outputs: Range<usize>) -> &'a mut [MaybeUninit<T>] {
        let plane = self.job.walk.flow.transfer.dst.cast::<MaybeUninit<T>>().wrapping_offset(offset);
        // SAFETY: the caller's promise, and `new` found the stream contiguous.
        unsafe { slice::from_raw_parts_mut(plane.wrapping_add(outputs.start), outputs.len()) }
    }

    /// Compresses or fills the cells that `flags` are for, and returns how many outputs that used.
    ///
    /// # Safety
    /// As for [`Self::masked`], but the outputs may go on beyond those. The elements are `T`, the cells have stride 1.
    unsafe fn contiguous<T: Word>(&self, flags: &[bool], Piece { planes, positions, outputs }: Piece) -> usize {
        let flow = self.job.walk.flow;
        self.for_each_plane(planes, |table, stream| {
            let (mut flags, mut next) = (flags, outputs.start);
            self.job.cells.runs(positions.clone(), |[cell], len| {
                let flags = flags.split_off(..len).unwrap_or_default();
                // SAFETY: the run is contiguous. The stream has one value for the plane, or else has the outputs.
                unsafe {
                    if flow.writes_table {
                        let run = slice::from_raw_parts_mut(flow.transfer.dst.cast::<T>().offset(table + cell), len);
                        mask::fill(flags, run, *flow.transfer.src.cast::<T>().offset(stream));
                    } else {
                        next += mask::compress::<T>(
                            flags,
                            self.elements(table + cell, len),
                            self.slots(stream, next..outputs.end),
                        );
                    }
                }
            });
            next - outputs.start
        })
    }

    /// Compresses a table whose *lines*, the positions of its first axis, lie side by side in memory.
    /// It turns a tile of them at a time, and each line of the tile goes to its own place in the stream.
    ///
    /// # Safety
    /// As for [`Self::masked`]. The job reads one plane of `T`, and the first axis of the cells has stride 1.
    unsafe fn transposed<T: Word>(&self, flags: &View<'_, bool>, piece: Piece) {
        let (mut line, [table, stream]) = (self.job.cells.clone(), self.job.walk.planes.origin);
        line.dims.remove(0);
        let (line_len, tile_len) = (line.len(), TILE_BYTES / TILE_LINES / size_of::<T>());
        let (mut tile, mut stage) =
            ([MaybeUninit::<u64>::uninit(); TILE_BYTES / 8], [MaybeUninit::uninit(); TILE_BYTES / TILE_LINES]);
        let (tile, Range { start, end }, mut next) =
            (tile.as_mut_ptr().cast::<T>(), piece.positions, piece.outputs.start);
        for band in chunks(start / line_len..end.div_ceil(line_len), TILE_LINES) {
            // The piece may begin and end within a line.
            let clip = |k: usize, columns: Range<usize>| {
                [columns.start, columns.end].map(|at| (k * line_len + at).clamp(start, end))
            };
            let mut outputs: [Range<usize>; TILE_LINES] = array::from_fn(|k| {
                let ([from, to], first) = (clip((band.start + k).min(band.end), 0..line_len), next);
                next += if k < band.len() { tally::count_among(flags, from..to) } else { 0 };
                first..next
            });
            assert!(next <= piece.outputs.end);
            for columns in chunks(0..line_len, tile_len) {
                let mut filled = 0;
                line.runs(columns.clone(), |[cell], len| {
                    let rows = Step { len: band.len(), dst: tile_len as isize, src: 1 };
                    let cols = Step { len, dst: 1, src: line.last().stride() };
                    let block = Block::strided([filled, table + cell + band.start as isize], rows, cols);
                    // SAFETY: the source is cells of the table, and the destination is within the tile.
                    unsafe {
                        moves::routine(self.width)(ptr::null(), tile.cast(), self.job.walk.flow.transfer.src, &block)
                    };
                    filled += len as isize;
                });
                for (k, outputs) in band.clone().zip(&mut outputs) {
                    let [from, to] = clip(k, columns.clone());
                    if from < to {
                        let first = (k - band.start) * tile_len + from - (k * line_len + columns.start);
                        // SAFETY: that part of the tile was just written, and the outputs are within the piece's.
                        let (turned, slots) = unsafe {
                            (slice::from_raw_parts(tile.add(first), to - from), self.slots(stream, outputs.clone()))
                        };
                        outputs.start += mask::compress(flags.read(from..to, &mut stage), turned, slots);
                    }
                }
            }
        }
    }

    /// Repeats the cells that `counts` are for, and returns how many outputs that used.
    ///
    /// # Safety
    /// As for [`Self::contiguous`], and the job reads a table whose cells are one axis.
    pub unsafe fn repeated(&self, counts: &[isize], Piece { planes, positions, outputs }: Piece) -> usize {
        self.for_each_plane(planes, |table, stream| {
            let first = table + positions.start as isize;
            // SAFETY: the caller's promise.
            unsafe { by_width!(self.width, T => mask::repeat::<T>(counts, self.elements(first, counts.len()), self.slots(stream, outputs.clone()))) }
        })
    }
}
