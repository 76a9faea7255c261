//! Arrays of indices or counts of any integer type, read where they lie, a block at a time.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::op::Mover;
use super::stage::{self, Stage};
use super::workers::Workers;
use crate::simd::index::{self, Bounds, Index};
use crate::simd::indexed::Indices;
use crate::simd::{Kind, Lookahead, Width};
use crate::strided::{Layout, Shared, View, chunks};
use crate::tuning::{FAR_STREAM, STAGED_INTEGERS};

/// A view of integers whose type is known only at run time.
#[derive(Clone, Debug)]
pub struct Integers<'a> {
    view: View<'a, ()>,
    signed: bool,
    width: Width,
    /// For staging them. Found where their type is known, or a program would link the moves of every width.
    mover: Mover,
}

/// Calls a generic function with the view under its own type, and the mover.
macro_rules! typed {
    ($integers:expr, $function:ident($($argument:expr),*)) => {{
        let &Integers { ref view, signed, width, mover } = $integers;
        // SAFETY: `new` took the sign and width from the view's type, and any thread may read integers.
        unsafe {
            match (signed, width) {
                (true, Width::One) => $function(view.restored::<i8>(), mover, $($argument),*),
                (true, Width::Two) => $function(view.restored::<i16>(), mover, $($argument),*),
                (true, Width::Four) => $function(view.restored::<i32>(), mover, $($argument),*),
                (true, Width::Eight) => $function(view.restored::<i64>(), mover, $($argument),*),
                (false, Width::One) => $function(view.restored::<u8>(), mover, $($argument),*),
                (false, Width::Two) => $function(view.restored::<u16>(), mover, $($argument),*),
                (false, Width::Four) => $function(view.restored::<u32>(), mover, $($argument),*),
                (false, Width::Eight) => $function(view.restored::<u64>(), mover, $($argument),*),
                (_, Width::Sixteen) => unreachable!("no integer kind is that wide"),
            }
        }
    }};
}

impl<'a> Integers<'a> {
    /// Panics unless `I` is a primitive integer.
    #[inline]
    pub(crate) fn new<I>(view: View<'a, I>) -> Self {
        match Kind::of::<I>() {
            Some(Kind::Signed(width)) => Self { view: view.erased(), signed: true, width, mover: Mover::of::<I>() },
            Some(Kind::Unsigned(width)) => Self { view: view.erased(), signed: false, width, mover: Mover::of::<I>() },
            _ => unreachable!("`Integer` is sealed"),
        }
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        self.view.layout()
    }

    /// The same integers in another arrangement. Panics unless `change` derives its result from its argument.
    #[inline]
    pub(in crate::kernel) fn rearranged(&self, change: impl FnOnce(&View<'a, ()>) -> View<'a, ()>) -> Self {
        let view = change(&self.view);
        assert_eq!(view.base(), self.view.base());
        Self { view, ..*self }
    }

    /// How many integers a scan reads.
    #[inline]
    pub(crate) fn distinct_len(&self) -> usize {
        self.view.distinct_len()
    }

    /// The bytes that a scan reads.
    pub(in crate::kernel) fn bytes(&self) -> usize {
        self.distinct_len().saturating_mul(self.width as usize)
    }

    /// Where to prefetch the integers from a row-major position on, if they are many and lie side by side.
    #[inline]
    pub(in crate::kernel) fn lookahead(&self, position: usize) -> Lookahead {
        let layout = self.layout();
        let width = self.width as usize;
        if layout.last().stride() != 1 || position >= layout.len() || layout.len() <= FAR_STREAM / width {
            return Lookahead::NONE;
        }
        let start = self.view.base().get::<u8>().wrapping_offset(layout.offsets_of(position)[0] * width as isize);
        Lookahead { start: Shared::new(start), bytes_per_row: width, bytes_per_plane: 0 }
    }

    /// Their bits, if they lie side by side and no negative one would then read as below `len`.
    #[inline]
    pub(in crate::kernel) fn contiguous(&self, len: usize) -> Option<Indices<'a>> {
        let all = 0..self.view.len();
        // SAFETY: `new` took the width from the view's type. Any bits are an unsigned integer, which any thread may read.
        unsafe {
            match self.width {
                Width::Eight => self.view.restored::<u64>().slice(all).map(Indices::Wide),
                Width::Four if i32::try_from(len).is_ok() => {
                    self.view.restored::<u32>().slice(all).map(Indices::Narrow)
                }
                _ => None,
            }
        }
    }

    /// The integer at a row-major position.
    pub(crate) fn get(&self, position: usize) -> i128 {
        fn get<I: Index>(view: &View<'_, I>, mover: Mover, position: usize) -> i128 {
            stage::read_by(mover, view, position..position + 1, Stage::<8>::new().slots())[0].as_()
        }
        typed!(self, get(position))
    }

    /// The first integer that is out of bounds. Repeats of broadcasting are read once.
    pub(crate) fn first_outside(&self, bounds: Bounds, workers: Workers) -> Option<i128> {
        fn scan<I: Index>(view: &View<'_, I>, mover: Mover, bounds: Bounds, workers: Workers) -> Option<i128> {
            let quickest = view.distinct().in_memory_order();
            let valid = AtomicBool::new(true);
            workers.worth(quickest.len(), size_of::<I>()).split(quickest.len(), |positions| {
                if blocks(&quickest, mover, positions, |block| index::all_within(block, bounds).then_some(())).is_none()
                {
                    valid.store(false, Relaxed);
                }
            });
            let mut first = None;
            if !valid.into_inner() {
                blocks(&view.distinct(), mover, 0..quickest.len(), |block| {
                    first = block.iter().map(|index| index.as_()).find(|&index| !bounds.contains(index));
                    first.is_none().then_some(())
                });
            }
            first
        }
        typed!(self, scan(bounds, workers))
    }

    /// Adds `stride` times each index from position `first` on to `offsets`, or stores it if `replace`.
    /// Returns whether they were all valid. If not, the offsets mean nothing.
    #[inline]
    pub(crate) fn to_offsets(
        &self,
        first: usize,
        bounds: Bounds,
        stride: isize,
        replace: bool,
        offsets: &mut [isize],
    ) -> bool {
        fn decode<I: Index>(
            view: &View<'_, I>,
            mover: Mover,
            first: usize,
            (bounds, stride, replace): (Bounds, isize, bool),
            mut offsets: &mut [isize],
        ) -> Option<()> {
            blocks(view, mover, first..first + offsets.len(), |block| {
                index::to_offsets(block, bounds, stride, replace, offsets.split_off_mut(..block.len())?).then_some(())
            })
        }
        typed!(self, decode(first, (bounds, stride, replace), offsets)).is_some()
    }

    /// Flags the integers from position `first` on that are not in `0..len`.
    pub(crate) fn flag_outside(&self, first: usize, len: usize, flags: &mut [bool]) {
        fn flag<I: Index>(view: &View<'_, I>, mover: Mover, first: usize, len: usize, mut flags: &mut [bool]) {
            blocks(view, mover, first..first + flags.len(), |block| {
                flags.split_off_mut(..block.len()).map(|flags| index::flag_outside(block, len, flags))
            });
        }
        typed!(self, flag(first, len, flags))
    }

    /// Adds one to the count of each integer at these positions. Returns the first position that has no count.
    pub(crate) fn count(&self, positions: Range<usize>, counts: &mut [usize]) -> Option<usize> {
        fn add<I: Index>(view: &View<'_, I>, mover: Mover, positions: Range<usize>, counts: &mut [usize]) -> usize {
            let mut next = positions.start;
            blocks(view, mover, positions, |block| {
                let counted = index::count(block, counts);
                next += counted;
                (counted == block.len()).then_some(())
            });
            next
        }
        let next = typed!(self, add(positions.clone(), counts));
        (next < positions.end).then_some(next)
    }

    /// The least and the greatest integer, unless there are none. Repeats of broadcasting are read once.
    pub(crate) fn extremes(&self) -> Option<[i128; 2]> {
        fn scan<I: Index>(view: &View<'_, I>, mover: Mover) -> Option<[i128; 2]> {
            let distinct = view.distinct().in_memory_order();
            let mut extremes = [I::max_value(), I::min_value()];
            blocks(&distinct, mover, 0..distinct.len(), |block| {
                extremes = index::extremes(block, extremes);
                Some(())
            });
            (distinct.len() > 0).then(|| extremes.map(|index| index.as_()))
        }
        typed!(self, scan())
    }

    /// The same integers, in the order that is quickest to read.
    pub(crate) fn in_memory_order(&self) -> Self {
        self.rearranged(|view| view.clone().in_memory_order())
    }

    /// The sum, unless it overflows or a term is negative. Repeats of broadcasting are read once.
    pub(crate) fn total(&self) -> Option<usize> {
        fn add_up<I: Index>(view: &View<'_, I>, mover: Mover) -> Option<usize> {
            let distinct = view.distinct().in_memory_order();
            let mut total = 0_usize;
            blocks(&distinct, mover, 0..distinct.len(), |block| {
                total = block
                    .chunks(index::MOST_TERMS)
                    .try_fold(total, |sum, part| sum.checked_add(index::total(part)?))?;
                Some(())
            })?;
            total.checked_mul(view.len() / distinct.len().max(1))
        }
        typed!(self, add_up())
    }
}

/// Shows `visit` the row-major `positions` as slices, until it returns `None`.
#[inline]
fn blocks<I: Index>(
    view: &View<'_, I>,
    mover: Mover,
    positions: Range<usize>,
    mut visit: impl FnMut(&[I]) -> Option<()>,
) -> Option<()> {
    #[inline(never)]
    fn staged<I: Index>(
        view: &View<'_, I>,
        mover: Mover,
        positions: Range<usize>,
        visit: &mut dyn FnMut(&[I]) -> Option<()>,
    ) -> Option<()> {
        let mut spare = Stage::<{ 8 * STAGED_INTEGERS }>::new();
        chunks(positions, STAGED_INTEGERS)
            .try_for_each(|block| visit(stage::read_by(mover, view, block, spare.slots())))
    }

    match view.slice(positions.clone()) {
        Some(all) => visit(all),
        None => staged(view, mover, positions, &mut visit),
    }
}
