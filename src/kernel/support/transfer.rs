//! The point at which a kernel forgets its types: two arrays, the op between them, and the threads that may run it.

use super::memory::Memory;
use super::op::{Op, Order, RawOp};
use super::threads::Threads;
use super::workers::Workers;
use crate::simd::indexed::IndexedBlock;
use crate::simd::{Block, Width};
use crate::strided::{View, ViewMut};

/// An [`Op`] between a destination and a source, which it borrows.
///
/// Its invariant: the op is for the types of the two arrays, the destination may be written, and all three may be
/// used on the thread that made the transfer and on its [`workers`](Self::workers).
#[derive(Clone, Copy)]
pub(in crate::kernel) struct Transfer<'a> {
    dst: Memory<'a>,
    src: Memory<'a>,
    op: RawOp<'a>,
    workers: Workers,
}

impl<'a> Transfer<'a> {
    /// For writing some slots of `dst`, and any of them more than once.
    #[inline]
    pub fn updating<D, S>(
        dst: &'a ViewMut<'_, D>,
        src: &View<'a, S>,
        op: &Op<'a, D, S>,
        threads: Threads<D, S>,
    ) -> Self {
        let op = op.erased(dst.is_fresh());
        let workers = if op.order == Order::RowMajor { Workers::ONE } else { threads.workers() };
        Self { dst: Memory::of_mut(dst), src: Memory::of(src), op, workers }
    }

    /// For writing every slot of `dst` once.
    #[inline]
    pub fn filling<D, S>(
        dst: &'a ViewMut<'_, D>,
        src: &View<'a, S>,
        op: &Op<'a, D, S>,
        threads: Threads<D, S>,
    ) -> Self {
        Self::updating(dst, src, op, threads).for_filling(dst, src.distinct_len())
    }

    /// The same transfer where it, alone or with others, writes every slot of `dst` once from so many `values`.
    #[inline]
    pub fn for_filling<D>(self, dst: &ViewMut<'_, D>, values: usize) -> Self {
        Self { op: self.op.for_output(dst.layout().len(), values, dst.has_new_pages(), self.workers), ..self }
    }

    /// A transfer for this thread alone, from pieces whose types are forgotten already.
    ///
    /// # Safety
    /// - `op` is for the element types of `dst` and `src`, and reads no slot that may lack a value.
    /// - `dst` is borrowed exclusively by this kernel.
    /// - All three may be used on this thread.
    #[inline]
    pub unsafe fn assembled(dst: Memory<'a>, src: Memory<'a>, op: RawOp<'a>) -> Self {
        Self { dst, src, op, workers: Workers::ONE }
    }

    /// A transfer that moves primitives, which any thread may do.
    ///
    /// # Safety
    /// - Both arrays hold primitives of this width, and each value is valid in a slot.
    /// - `dst` is borrowed exclusively by this kernel.
    #[inline]
    pub unsafe fn of_bits(dst: Memory<'a>, src: Memory<'a>, width: Width, workers: Workers) -> Self {
        Self { dst, src, op: RawOp::moving(width), workers }
    }

    /// A transfer from some slots of the destination to others. Panics unless the op moves primitives.
    ///
    /// # Safety
    /// It is run only on values that have been written, and that are not slots of the same run.
    #[inline]
    pub unsafe fn within_dst(&self) -> Self {
        assert!(self.op.moved_width().is_some());
        Self { src: self.dst, ..*self }
    }

    #[inline]
    pub fn dst(&self) -> Memory<'a> {
        self.dst
    }

    #[inline]
    pub fn src(&self) -> Memory<'a> {
        self.src
    }

    #[inline]
    pub fn op(&self) -> &RawOp<'a> {
        &self.op
    }

    /// The only threads that a kernel may hand this transfer to.
    #[inline]
    pub fn workers(&self) -> Workers {
        self.workers
    }

    /// Applies the op to each pair of the block. Debug builds first assert that it lies within both arrays.
    ///
    /// # Safety
    /// - Every offset of the block is an element of its array.
    /// - No other thread is using the block's slots, or writing its values.
    #[inline]
    #[track_caller]
    pub unsafe fn run(&self, block: &Block<'_>) {
        self.dst.check(|| block.dst_extremes());
        self.src.check(|| block.reversed().dst_extremes());
        // SAFETY: the invariant gives the types and the thread, and the caller the offsets and their sole use.
        unsafe { self.op.routine.run(self.dst.address(0).cast(), self.src.address(0).cast(), block) }
    }

    /// Applies the op to some of the first picks of the block, and counts them. Debug builds first assert that it lies
    /// within both arrays.
    ///
    /// # Safety
    /// - With any indices that are in range, the offsets of a pick are elements of their arrays.
    /// - No other thread is using the slots that the block's own indices reach, or writing its values.
    #[inline]
    #[track_caller]
    pub unsafe fn run_indexed(&self, block: &IndexedBlock<'_>) -> usize {
        let [table, stream] = if block.writes_table { [self.dst, self.src] } else { [self.src, self.dst] };
        table.check(|| block.table_extremes());
        stream.check(|| block.stream_extremes());
        // SAFETY: the invariant gives the types and the thread, and the caller the offsets and their sole use.
        unsafe { self.op.routine.run_indexed(self.dst.address(0).cast(), self.src.address(0).cast(), block) }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::simd::Step;

    /// Copies a row between views of four elements, which lie in the middle of six so that a miss does no harm.
    fn copy_row(starts: [isize; 2], len: usize) -> [u32; 6] {
        let mut slots = [0; 6];
        let values = View::of_slice(&[1, 2, 3, 4, 5, 6]).narrowed(0, 1..5);
        let dst = ViewMut::of_slice(&mut slots, &[6]).narrowed(0, 1..5);
        let transfer = Transfer::updating(&dst, &values, &Op::moving(false), Threads::ONE);
        // SAFETY: a block that leaves its views is refused before it is run.
        unsafe { transfer.run(&Block::strided(starts, Step::ONCE, Step { len, dst: 1, src: 1 })) };
        slots
    }

    #[test]
    fn a_block_within_its_views_runs() {
        assert_eq!(copy_row([1, 1], 4), [0, 2, 3, 4, 5, 0]);
    }

    #[test]
    #[should_panic = "offsets 2..=5 leave 1..=4"]
    fn a_block_that_ends_one_slot_late_is_refused() {
        copy_row([2, 1], 4);
    }

    #[test]
    #[should_panic = "offsets 0..=3 leave 1..=4"]
    fn a_block_that_starts_one_value_early_is_refused() {
        copy_row([1, 0], 4);
    }
}
