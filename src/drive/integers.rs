//! Arrays of indices or counts of any integer type. They are read a block at a time, as 64 bits each.

use core::ops::Range;

use bytemuck::cast_slice;

use super::plain::{PlainInput, PlainView};
use crate::kernel::index::{self, Bounds, IntegerType};
use crate::machine::{CORE_CACHES, SECOND_CACHE, SHARED_CACHE, tuned};
use crate::memory::Scratch;
use crate::strided::{Address, Input, Layout, View, chunks};
use crate::threads::{Failure, Workers};

/// Indices that are decoded at a time, so that they stay in the first-level cache.
pub(super) const BLOCK: usize = 2048;
/// The most that fit a stage.
pub(super) const LONG_BLOCK: usize = SECOND_CACHE / size_of::<u64>() / 2;

/// Integers as the caller gave them.
#[derive(Clone, Copy)]
pub(crate) struct IntegerInput<'a> {
    pub(super) plain: PlainInput<'a>,
    pub(super) of: IntegerType,
}

impl<'a> IntegerInput<'a> {
    /// Panics unless `I` is a primitive integer.
    #[inline(always)]
    pub fn of<I>(input: Input<'a, I>) -> Self {
        Self { plain: PlainInput::of(input), of: IntegerType::of::<I>() }
    }

    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.plain.shape()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.plain.len()
    }

    pub fn view(&self) -> Integers<'a> {
        Integers { plain: self.plain.view(), of: self.of }
    }

    /// Shows `visit` all the integers in any order, a block at a time, until it returns false.
    #[inline]
    pub fn all_in_any_order(&self, visit: &mut dyn FnMut(&[u64]) -> bool) -> bool {
        match self.plain.as_bytes() {
            Some(bytes) => all_contiguous(bytes, self.of, visit),
            None => self.view().in_memory_order().all(0..self.len(), visit),
        }
    }
}

fn all_contiguous(bytes: &[u8], of: IntegerType, visit: &mut dyn FnMut(&[u64]) -> bool) -> bool {
    let mut scratch = Scratch::default();
    bytes.chunks(BLOCK * usize::from(of.size)).all(|block| visit(widened(block, of, &mut scratch)))
}

/// Some contiguous integers as 64 bits each: in place, or else in the stage, which they must fit.
#[inline]
pub(super) fn widened<'s>(bytes: &'s [u8], of: IntegerType, stage: &'s mut Scratch) -> &'s [u64] {
    if of.size == 8 {
        return cast_slice(bytes);
    }
    let wide = stage.stage(bytes.len() >> of.size.trailing_zeros());
    of.widen(bytes, wide);
    wide
}

/// A view of integers.
#[derive(Clone, Debug)]
pub(crate) struct Integers<'a> {
    plain: PlainView<'a>,
    pub(super) of: IntegerType,
}

impl<'a> Integers<'a> {
    /// Panics unless `I` is a primitive integer.
    #[inline]
    pub fn of<I>(view: View<'a, I>) -> Self {
        Self { plain: PlainView::of(view), of: IntegerType::of::<I>() }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.plain.layout()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.plain.len()
    }

    #[inline]
    pub fn rearranged(&self, change: impl for<'v> FnOnce(View<'v, ()>) -> View<'v, ()>) -> Self {
        Self { plain: self.plain.rearranged(change), of: self.of }
    }

    pub fn in_memory_order(&self) -> Self {
        self.rearranged(|view| view.in_memory_order())
    }

    fn distinct_in_memory_order(&self) -> Self {
        Self { plain: self.plain.distinct_in_memory_order(), of: self.of }
    }

    /// How many there are without the repeats of broadcasting.
    pub fn distinct_len(&self) -> usize {
        self.layout().dims.iter().filter(|dim| dim.stride() != 0 || dim.len == 0).map(|dim| dim.len).product()
    }

    /// Whether [`Self::read`] needs no stage.
    pub(super) fn are_read_in_place(&self) -> bool {
        self.of.size == 8 && self.plain.as_bytes().is_some()
    }

    /// Where those from a row-major position on lie, and the bytes of each, if they are contiguous and too many to cache.
    pub(super) fn upcoming(&self, position: usize) -> Option<(Address, usize)> {
        let bytes = self.plain.as_bytes().filter(|bytes| bytes.len() > tuned(CORE_CACHES))?;
        Some((Address::of(bytes.as_ptr()).step(position, self.plain.size() as isize), self.plain.size()))
    }

    /// How many to [`read`](Self::read) at a time.
    pub(super) fn block_len(&self) -> usize {
        tuned(if self.layout().transposed_axis(0).is_some() { LONG_BLOCK } else { BLOCK })
    }

    /// Some row-major positions: in place, or else in the stages, which they must fit.
    #[inline]
    pub fn read<'s>(&'s self, positions: Range<usize>, [packed, wide]: &'s mut [Scratch; 2]) -> &'s [u64] {
        widened(self.plain.read(positions, packed), self.of, wide)
    }

    /// Shows `visit` some row-major positions a block at a time, until it returns false.
    pub fn all(&self, positions: Range<usize>, visit: &mut dyn FnMut(&[u64]) -> bool) -> bool {
        let mut stages = Default::default();
        chunks(positions, self.block_len()).all(|block| visit(self.read(block, &mut stages)))
    }

    /// [`Self::all`] to the end.
    pub fn for_each(&self, positions: Range<usize>, visit: &mut dyn FnMut(&[u64])) {
        self.all(positions, &mut |block| {
            visit(block);
            true
        });
    }

    /// Whether those at some row-major positions ascend, and are all in `0..bound`.
    pub(super) fn ascend_below(&self, positions: Range<usize>, bound: usize) -> bool {
        let mut last = 0;
        self.all(positions, &mut |block| {
            let before = core::mem::replace(&mut last, block[block.len() - 1]);
            before <= block[0] && index::ascend(block) && last < bound as u64
        })
    }

    /// The number that one of its integers stands for.
    pub fn exact(&self, bits: u64) -> i128 {
        self.of.exact(bits)
    }

    /// The integer at a row-major position.
    pub fn get(&self, position: usize) -> i128 {
        self.exact(self.read(position..position + 1, &mut Default::default())[0])
    }

    /// The first integer that is out of bounds. Repeats of broadcasting are read once.
    pub fn first_outside(&self, bounds: Bounds, workers: Workers) -> Option<i128> {
        let quickest = self.distinct_in_memory_order();
        let failure = Failure::default();
        // Sharing those that fit a cache would take them away from the thread that uses them next.
        let beyond = quickest.len().saturating_mul(self.plain.size()).saturating_sub(tuned(SHARED_CACHE));
        workers.worth(beyond, 1).split(quickest.len(), &|positions| {
            failure.note_unless(quickest.all(positions, &mut |block| index::are_within(block, self.of, bounds)));
        });
        if failure.has_happened() { self.find(&|integer| !bounds.contains(integer)) } else { None }
    }

    pub fn first_negative(&self) -> Option<i128> {
        if self.exact(self.greatest()) < 0 { self.find(&i128::is_negative) } else { None }
    }

    #[cold]
    fn find(&self, is_wanted: &dyn Fn(i128) -> bool) -> Option<i128> {
        let distinct = self.rearranged(|view| view.distinct());
        let mut first = None;
        distinct.all(0..distinct.len(), &mut |block| {
            first = block.iter().map(|&bits| self.exact(bits)).find(|&integer| is_wanted(integer));
            first.is_none()
        });
        first
    }

    /// The greatest, where a negative counts as greater than any other. Repeats of broadcasting are read once.
    pub fn greatest(&self) -> u64 {
        let quickest = self.distinct_in_memory_order();
        let mut greatest = 0;
        quickest.for_each(0..quickest.len(), &mut |block| greatest = index::greatest(block).max(greatest));
        greatest
    }

    /// The sum, unless it overflows or a term is negative. Repeats of broadcasting are read once.
    pub fn total(&self) -> Option<usize> {
        let quickest = self.distinct_in_memory_order();
        let mut total = Some(0_u64);
        quickest.all(0..quickest.len(), &mut |block| {
            total = total.zip(index::total(block)).and_then(|(sum, more)| sum.checked_add(more));
            total.is_some()
        });
        usize::try_from(total?).ok()?.checked_mul(self.len() / quickest.len().max(1))
    }
}
