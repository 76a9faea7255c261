//! Counts what a mask or a list of counts selects, so that each thread knows where its output starts.

use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::integers::Integers;
use super::stage::{self, Stage};
use super::workers::Workers;
use crate::simd::mask;
use crate::strided::{Layout, View, chunks, share};
use crate::tuning::STAGED_FLAGS;

/// How often each position is selected.
#[derive(Clone)]
pub(crate) enum Repeats<'a> {
    Mask(View<'a, bool>),
    Counts(Integers<'a>),
}

impl Repeats<'_> {
    pub fn layout(&self) -> &Layout {
        match self {
            Self::Mask(flags) => flags.layout(),
            Self::Counts(counts) => counts.layout(),
        }
    }

    fn merged(self) -> Self {
        match self {
            Self::Mask(flags) => Self::Mask(flags.merged()),
            Self::Counts(counts) => Self::Counts(counts.rearranged(|view| view.clone().merged())),
        }
    }

    /// A range of the first axis.
    fn narrowed(&self, rows: Range<usize>) -> Self {
        match self {
            Self::Mask(flags) => Self::Mask(flags.narrowed(0, rows)),
            Self::Counts(counts) => Self::Counts(counts.rearranged(|view| view.narrowed(0, rows))),
        }
    }

    fn total(&self) -> Option<usize> {
        match self {
            Self::Mask(flags) => Some(count(flags)),
            Self::Counts(counts) => counts.total(),
        }
    }
}

/// Repeats of broadcasting are read once.
fn count(flags: &View<'_, bool>) -> usize {
    let distinct = flags.distinct().in_memory_order();
    count_among(&distinct, 0..distinct.len()) * (flags.len() / distinct.len().max(1))
}

/// How many flags are set among the row-major `positions`.
pub(in crate::kernel) fn count_among(flags: &View<'_, bool>, positions: Range<usize>) -> usize {
    flags.slice(positions.clone()).map(mask::count).unwrap_or_else(|| {
        let mut spare = Stage::<STAGED_FLAGS>::new();
        chunks(positions, STAGED_FLAGS).map(|block| mask::count(stage::read(flags, block, spare.slots()))).sum()
    })
}

/// [`Repeats`] that have been counted.
pub(crate) struct Tally<'a> {
    /// On as few axes as possible.
    repeats: Repeats<'a>,
    total: usize,
    /// The running total after each of the equal shares of the first axis. Empty if one thread did the count.
    ends: Vec<usize>,
}

impl<'a> Tally<'a> {
    /// `None` if a count is negative or their sum overflows.
    pub fn new(repeats: Repeats<'a>, workers: Workers) -> Option<Self> {
        let bytes = if let Repeats::Counts(counts) = &repeats { counts.bytes() } else { repeats.layout().len() };
        Self::in_pieces(repeats.merged(), workers.worth(bytes, 1))
    }

    pub fn of_mask(flags: View<'a, bool>, workers: Workers) -> Self {
        Self::new(Repeats::Mask(flags), workers).expect("a mask has no more flags set than it has flags")
    }

    fn in_pieces(repeats: Repeats<'a>, workers: Workers) -> Option<Self> {
        let rows = repeats.layout().lens().next().unwrap_or(1);
        let pieces = workers.pieces(rows);
        if pieces == 1 {
            return Some(Self { total: repeats.total()?, repeats, ends: Vec::new() });
        }
        let totals: Vec<AtomicUsize> = (0..pieces).map(|_| AtomicUsize::new(0)).collect();
        workers.each(pieces, &|k| {
            totals[k].store(repeats.narrowed(share(rows, pieces, k)).total().unwrap_or(usize::MAX), Relaxed)
        });
        let mut total = 0_usize;
        let add = |piece: AtomicUsize| {
            total = total.checked_add(piece.into_inner()).filter(|&sum| sum != usize::MAX)?;
            Some(total)
        };
        let ends = totals.into_iter().map(add).collect::<Option<_>>()?;
        Some(Self { repeats, total, ends })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    /// The tally of some positions alone. Panics unless they all lie on one axis.
    pub(in crate::kernel) fn narrowed(&self, positions: Range<usize>) -> Self {
        assert_eq!(self.repeats.layout().dims.len(), 1);
        let repeats = self.repeats.narrowed(positions).merged();
        Self { total: repeats.total().expect("it was counted before"), repeats, ends: Vec::new() }
    }

    pub(in crate::kernel) fn repeats(&self) -> &Repeats<'a> {
        &self.repeats
    }

    /// Calls `task(positions, outputs)` on pieces that cover the row-major positions once. `outputs` is where the
    /// selections of those positions stand among all.
    pub(in crate::kernel) fn split(&self, workers: Workers, task: &(dyn Fn(Range<usize>, Range<usize>) + Sync)) {
        self.split_into_at_most(usize::MAX, workers, task);
    }

    /// [`Self::split`] that joins neighbouring pieces, so as to have no more than `most`.
    pub(in crate::kernel) fn split_into_at_most(
        &self,
        most: usize,
        workers: Workers,
        task: &(dyn Fn(Range<usize>, Range<usize>) + Sync),
    ) {
        let layout = self.repeats.layout();
        let rows = layout.lens().next().unwrap_or(1);
        if workers.pieces(rows).min(most) <= 1 {
            return task(0..layout.len(), 0..self.total);
        }
        if self.ends.is_empty() {
            // The count was too little work to share, but the job is not.
            let in_pieces = Self::in_pieces(self.repeats.clone(), workers).expect("it was counted before");
            return in_pieces.split_into_at_most(most, workers, task);
        }
        let width = layout.len() / rows;
        let counted = self.ends.len();
        let pieces = counted.min(most);
        workers.each(pieces, &|k| {
            let joined = share(counted, pieces, k);
            let positions =
                share(rows, counted, joined.start).start * width..share(rows, counted, joined.end - 1).end * width;
            let first_output = joined.start.checked_sub(1).map_or(0, |before| self.ends[before]);
            task(positions, first_output..self.ends[joined.end - 1]);
        });
    }
}
