//! A block laid over typed memory. Its loops hand out references, so the routines that use them are safe code.

use core::marker::PhantomData;
use core::{array, slice};

use super::block::Repeats;
use super::starts::{RowCursor, Starts, Unroll, prefetch_reach};
use super::{Block, Step, keep_turns_apart};
use crate::strided::chunks;
use crate::tuning::ROWS_OF_A_RUN;

/// The slots and the values that a block pairs up.
///
/// Its invariant: each destination offset of the block is a `D` that nothing else uses for `'a`, and each source
/// offset is an `S` that nothing writes for `'a`. Slots that may hold no value yet are `MaybeUninit`.
pub(crate) struct Pairs<'a, D, S> {
    starts: Starts<'a, D, S>,
    borrow: PhantomData<(&'a mut D, &'a S)>,
}

impl<'a, D, S> Pairs<'a, D, S> {
    /// # Safety
    /// - Each destination offset of `block`, counted from the first address, is a `D` that nothing else uses for `'a`.
    /// - Each source offset, counted from the second, is an `S` that nothing writes for `'a`.
    /// - Both may be used on this thread.
    #[inline(always)]
    pub(super) unsafe fn new(arrays: &'a (*mut D, *const S), block: &'a Block<'a>) -> Self {
        Self { starts: Starts { arrays, block }, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn block(&self) -> &'a Block<'a> {
        self.starts.block
    }

    /// Calls `visit` with every pair, in order.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(&mut D, &S)) {
        let cols = self.block().cols;
        self.starts.rows(
            #[inline(always)]
            |dst, src| {
                for col in 0..cols.len as isize {
                    // SAFETY: this is a pair of the block, and the references end with the call.
                    unsafe { visit(&mut *dst.offset(col * cols.dst), &*src.offset(col * cols.src)) };
                }
            },
        );
    }

    /// [`Self::for_each`] for values that are only copied. Reading several before any is written keeps more on their way.
    #[inline(always)]
    pub(super) fn for_each_copied(self, mut visit: impl FnMut(&mut D, S))
    where
        S: Copy,
    {
        const AT_ONCE: isize = 4;
        let cols = self.block().cols;
        self.starts.rows(
            #[inline(always)]
            |mut dst, mut src| {
                for _ in 0..cols.len / AT_ONCE as usize {
                    // SAFETY: it is asked only for the next four values of the row.
                    let read = |col: isize| unsafe { *src.offset(col * cols.src) };
                    // SAFETY: it is given only their columns, and the reference ends with the call.
                    let mut write = |col: isize, value| visit(unsafe { &mut *dst.offset(col * cols.dst) }, value);
                    if size_of::<S>() > 8 {
                        // Several of these would be held on the stack.
                        (0..AT_ONCE).for_each(|col| write(col, read(col)));
                    } else {
                        let values = [read(0), read(1), read(2), read(3)];
                        (0..AT_ONCE).for_each(|col| write(col, values[col as usize]));
                    }
                    dst = dst.wrapping_offset(AT_ONCE * cols.dst);
                    src = src.wrapping_offset(AT_ONCE * cols.src);
                    keep_turns_apart();
                }
                for col in 0..cols.len as isize % AT_ONCE {
                    // SAFETY: this is one of the last pairs of the row, and the reference ends with the call.
                    unsafe { visit(&mut *dst.offset(col * cols.dst), *src.offset(col * cols.src)) };
                }
            },
        );
    }

    /// Calls `visit` with every pair, a column of some rows at a time, so that a short row costs no loop of its own.
    /// Panics if rows are listed, since then the order could show.
    #[inline(always)]
    pub(super) fn for_each_by_column(self, rows_at_a_time: usize, mut visit: impl FnMut(&mut D, &S)) {
        assert!(!self.block().is_listed());
        let Block { rows, cols, .. } = *self.block();
        self.plane_starts(|dst, src| {
            for band in chunks(0..rows.len, rows_at_a_time) {
                for col in 0..cols.len as isize {
                    for row in band.start as isize..band.end as isize {
                        let slot = dst.wrapping_offset(row * rows.dst + col * cols.dst);
                        let value = src.wrapping_offset(row * rows.src + col * cols.src);
                        // SAFETY: this is a pair of the block, and the references end with the call.
                        unsafe { visit(&mut *slot, &*value) };
                    }
                }
            }
        });
    }

    /// Calls `visit` with each row, in order. Panics unless both sides of a row are contiguous.
    #[inline(always)]
    pub fn for_each_row(self, mut visit: impl FnMut(&mut [D], &[S])) {
        let len = self.contiguous_len();
        self.starts.rows(
            #[inline(always)]
            // SAFETY: a row of the block is `len` neighbours on each side, and the slices end with the call.
            |dst, src| unsafe { visit(slice::from_raw_parts_mut(dst, len), slice::from_raw_parts(src, len)) },
        );
    }

    /// Gives all the slots to `open`, and then each row of values, in order, to what it returned. That is dropped last.
    /// Panics unless there are slots, they have no gaps, and the values of a row are contiguous.
    #[inline(always)]
    pub(super) fn pour<W>(self, open: impl FnOnce(&'a mut [D]) -> W, mut visit: impl FnMut(&mut W, &[S])) {
        let block = self.block();
        let len = self.contiguous_len();
        let slots = block.planes.len * block.rows.len * len;
        assert!(slots > 0 && block.has_no_gaps_in_dst());
        // SAFETY: the block's slots are so many neighbours from its first, and nothing below reaches them another way.
        let mut sink = open(unsafe { slice::from_raw_parts_mut(self.starts.arrays.0.offset(block.dst), slots) });
        self.starts.rows(
            #[inline(always)]
            // SAFETY: a row of the block is `len` neighbouring values.
            |_, src| visit(&mut sink, unsafe { slice::from_raw_parts(src, len) }),
        );
    }

    /// [`Self::for_each_row`] for rows so short that the loop's own tests would show.
    #[inline(always)]
    pub(super) fn for_each_short_row(self, unroll: Unroll, mut visit: impl FnMut(&mut [D], &[S])) {
        let len = self.contiguous_len();
        self.starts.short_rows(
            unroll,
            len,
            #[inline(always)]
            // SAFETY: a row of the block is `len` neighbours on each side, and the slices end with the call.
            |dst, src| unsafe { visit(slice::from_raw_parts_mut(dst, len), slice::from_raw_parts(src, len)) },
        );
    }

    /// [`Self::for_each_short_row`] with a length that the compiler can see. Panics unless it is the rows'.
    #[inline(always)]
    pub(super) fn for_each_array<const N: usize>(self, unroll: Unroll, mut visit: impl FnMut(&mut [D; N], &[S; N])) {
        assert_eq!(self.contiguous_len(), N);
        self.starts.short_rows(
            unroll,
            N,
            #[inline(always)]
            // SAFETY: a row of the block is `N` neighbours on each side, and the references end with the call.
            |dst, src| unsafe { visit(&mut *dst.cast(), &*src.cast()) },
        );
    }

    /// Combines each value into its slot, in two planes at a time. Each keeps its order, and needs slots of its own.
    /// Panics unless a row is one element, and only the slots are listed if `LISTS_SLOTS`, or else only the values.
    /// The rows of the other side must be neighbours.
    #[inline(always)]
    pub(super) fn combine_in_two_planes<const LISTS_SLOTS: bool>(self, combine: impl Fn(D, S) -> D)
    where
        D: Copy,
        S: Copy,
    {
        assert_eq!(self.block().cols.len, 1);
        self.starts.in_two_planes::<LISTS_SLOTS>(
            #[inline(always)]
            // SAFETY: each row is one pair of the block, and no reference to it is made.
            |[a, b], [for_a, for_b]| unsafe {
                // Both are read first, since they may be the same slot.
                let totals = (combine(*a, *for_a), combine(*b, *for_b));
                (*a, *b) = totals;
            },
        );
    }

    /// Calls `visit` with each row of slots and copies of its values, in order. Panics unless it is `N` neighbours.
    #[inline(always)]
    pub(super) fn for_each_gathered<const N: usize>(self, mut visit: impl FnMut(&mut [D; N], [S; N]))
    where
        S: Copy,
    {
        let cols = self.block().cols;
        assert!(cols.len == N && cols.dst == 1);
        self.starts.rows(
            #[inline(always)]
            // SAFETY: a row of the block is `N` neighbouring slots and `N` values, and the reference ends with the call.
            |dst, src| unsafe { visit(&mut *dst.cast(), array::from_fn(|col| *src.offset(col as isize * cols.src))) },
        );
    }

    /// Calls `visit` with each row of slots, and a function that gives the value for each of them.
    /// Panics unless the slots are contiguous and the values are `STEP` apart.
    #[inline(always)]
    pub(super) fn for_each_spaced_row<const STEP: isize>(self, mut visit: impl FnMut(&mut [D], Spaced<'_, S, STEP>)) {
        let Step { len, dst, src } = self.block().cols;
        assert!(dst == 1 && src == STEP);
        self.starts.rows(
            #[inline(always)]
            |dst, first| {
                // SAFETY: a row of the block is `len` neighbouring slots, and the slice ends with the call.
                let slots = unsafe { slice::from_raw_parts_mut(dst, len) };
                visit(slots, Spaced { first, len, borrow: PhantomData });
            },
        );
    }

    /// Calls `visit` with all the slots and all the values of each turn of the outer loop.
    /// Panics unless the block [repeats](Block::repeats).
    #[inline(always)]
    pub(super) fn for_each_repeating(self, mut visit: impl FnMut(&mut [D], &[S])) {
        let Repeats { width, times, rows, outer } = self.block().repeats().expect("the block repeats");
        for turn in 0..outer.len as isize {
            let dst = self.starts.arrays.0.wrapping_offset(self.block().dst + turn * outer.dst);
            let src = self.starts.arrays.1.wrapping_offset(self.block().src + turn * outer.src);
            // SAFETY: `repeats` found that the block has so many neighbours there, and the slices end with the call.
            unsafe {
                visit(slice::from_raw_parts_mut(dst, rows * times * width), slice::from_raw_parts(src, rows * width))
            };
        }
    }

    /// Combines each value into its slot, in `N` planes abreast. Each plane keeps its order, and needs slots of its own.
    /// Panics unless a row is one element.
    #[inline(always)]
    pub(super) fn combine_abreast<const N: usize>(self, combine: impl Fn([D; N], [S; N]) -> [D; N])
    where
        D: Copy,
        S: Copy,
    {
        let Block { dst, src, planes, rows, cols, dst_rows, src_rows, .. } = *self.block();
        assert_eq!(cols.len, 1);
        for first in (0..planes.len).step_by(N) {
            // The last group is filled up with one plane, whose lanes all do the same work.
            let group: [_; N] = array::from_fn(|k| (first + k).min(planes.len - 1) as isize);
            let slots = group.map(|plane| self.starts.arrays.0.wrapping_offset(dst + plane * planes.dst));
            let values = group.map(|plane| self.starts.arrays.1.wrapping_offset(src + plane * planes.src));
            for row in 0..rows.len {
                let slot = dst_rows.map_or(row as isize * rows.dst, |listed| listed[row]);
                let value = src_rows.map_or(row as isize * rows.src, |listed| listed[row]);
                let slots: [_; N] = array::from_fn(|k| slots[k].wrapping_offset(slot));
                // SAFETY: these are pairs of the block: this row's in each plane. No reference to them is made.
                unsafe {
                    let totals =
                        combine(array::from_fn(|k| *slots[k]), array::from_fn(|k| *values[k].wrapping_offset(value)));
                    (0..N).for_each(|k| *slots[k] = totals[k]);
                }
                keep_turns_apart();
            }
        }
    }

    /// Folds the values of each run of listed rows that share their slots, which stay in registers meanwhile.
    /// Panics unless the destination rows are listed, and rows are `N` neighbours on both sides.
    #[inline(always)]
    pub(super) fn fold_runs<const N: usize>(self, fold: impl Fn([D; N], [S; N]) -> [D; N])
    where
        D: Copy,
        S: Copy,
    {
        assert_eq!(self.contiguous_len(), N);
        let Block { rows, dst_rows, src_rows, prefetch: hints, .. } = *self.block();
        let (last_byte, ahead) = prefetch_reach::<S>(N);
        let dst_rows = &dst_rows.expect("runs are found in a list")[..rows.len];
        self.plane_starts(
            #[inline(always)]
            |dst, src| {
                let mut values = RowCursor::new(src, rows.src, src_rows, rows.len);
                let mut row = 0;
                while let Some(&offset) = dst_rows.get(row) {
                    // SAFETY: a row of the block is `N` neighbouring slots, and the reference ends with its run.
                    let slots = unsafe { &mut *dst.offset(offset).cast::<[D; N]>() };
                    let mut totals = *slots;
                    while dst_rows.get(row) == Some(&offset) {
                        if hints.listed_rows {
                            values.peek(row + ahead, 1, |start| hints.row(start, last_byte));
                        }
                        // SAFETY: `row` is one of the block's, and is `N` neighbouring values.
                        totals = fold(totals, unsafe { *values.next(row).cast::<[S; N]>() });
                        row += 1;
                        keep_turns_apart();
                    }
                    *slots = totals;
                }
            },
        );
    }

    /// Calls `visit` with each row of slots and the values of up to [`ROWS_OF_A_RUN`] listed rows in a row that share it.
    /// Panics unless the destination rows are listed, and both sides of a row are contiguous.
    #[inline(always)]
    pub(super) fn for_each_run(self, mut visit: impl FnMut(&mut [D], Run<'_, S>)) {
        let len = self.contiguous_len();
        let Block { rows, dst_rows, src_rows, prefetch: hints, .. } = *self.block();
        let dst_rows = &dst_rows.expect("runs are found in a list")[..rows.len];
        let (last_byte, ahead) = prefetch_reach::<S>(len);
        self.plane_starts(
            #[inline(always)]
            |dst, src| {
                let mut values = RowCursor::new(src, rows.src, src_rows, rows.len);
                let mut starts = [src; ROWS_OF_A_RUN];
                let mut row = 0;
                while let Some(&offset) = dst_rows.get(row) {
                    let mut count = 0;
                    while count < ROWS_OF_A_RUN && dst_rows.get(row) == Some(&offset) {
                        if hints.listed_rows {
                            values.peek(row + ahead, 1, |start| hints.row(start, last_byte));
                        }
                        // SAFETY: `row` is below the length that the cursor was made for.
                        starts[count] = unsafe { values.next(row) };
                        count += 1;
                        row += 1;
                    }
                    if let Some(&later) = dst_rows.get(row + ahead).filter(|_| hints.listed_rows) {
                        hints.row(dst.wrapping_offset(later), last_byte);
                    }
                    // SAFETY: a row of the block is `len` neighbouring slots, and the slice ends with the call.
                    let slots = unsafe { slice::from_raw_parts_mut(dst.offset(offset), len) };
                    visit(slots, Run { starts: &starts[..count], len });
                }
            },
        );
    }

    #[inline(always)]
    fn contiguous_len(&self) -> usize {
        let Step { len, dst, src } = self.block().cols;
        assert!(len == 1 || (dst == 1 && src == 1));
        len
    }

    /// Calls `visit` with the first pair of each plane.
    #[inline(always)]
    pub(super) fn plane_starts(self, visit: impl FnMut(*mut D, *const S)) {
        self.starts.planes(visit);
    }
}

/// Rows of values that go to the same slots.
pub(super) struct Run<'a, S> {
    starts: &'a [*const S],
    len: usize,
}

impl<S> Run<'_, S> {
    /// There is at least one.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.starts.len()
    }

    #[inline(always)]
    pub fn first(&self) -> &[S] {
        // SAFETY: `for_each_run` made this of rows of a block, each of which is `len` neighbouring values.
        unsafe { slice::from_raw_parts(self.starts[0], self.len) }
    }

    /// The `N` values from column `first` on, of each row in turn. Panics unless the rows have them.
    #[inline(always)]
    pub fn groups<const N: usize>(&self, first: usize) -> impl Iterator<Item = &[S; N]> {
        assert!(first <= self.len && N <= self.len - first);
        // SAFETY: `for_each_run` made this of rows of a block, each of which is `len` neighbouring values.
        self.starts.iter().map(move |start| unsafe { &*start.add(first).cast() })
    }
}

/// The values of one row, which lie `STEP` apart.
pub(super) struct Spaced<'a, S, const STEP: isize> {
    first: *const S,
    len: usize,
    borrow: PhantomData<&'a S>,
}

impl<S: Copy, const STEP: isize> Spaced<'_, S, STEP> {
    #[inline(always)]
    pub fn get(&self, col: usize) -> S {
        assert!(col < self.len);
        // SAFETY: `for_each_spaced_row` made this of `len` values of a block, `STEP` apart.
        unsafe { *self.first.offset(col as isize * STEP) }
    }
}
