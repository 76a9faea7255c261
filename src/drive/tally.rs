//! Counts what a mask or a list of counts selects, so that each thread knows where its output starts.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::integers::{BLOCK, Integers, LONG_BLOCK};
use super::plain::PlainView;
use crate::kernel::mask::{self, SLACK};
use crate::memory::Scratch;
use crate::strided::{Layout, View, chunks, share};
use crate::threads::Workers;

/// How often each position is selected.
#[derive(Clone)]
pub(crate) enum Repeats<'a> {
    Mask(PlainView<'a>),
    Counts(Integers<'a>),
}

impl Repeats<'_> {
    pub fn layout(&self) -> &Layout {
        match self {
            Self::Mask(flags) => flags.layout(),
            Self::Counts(counts) => counts.layout(),
        }
    }

    fn rearranged(&self, change: impl for<'v> FnOnce(View<'v, ()>) -> View<'v, ()>) -> Self {
        match self {
            Self::Mask(flags) => Self::Mask(flags.rearranged(change)),
            Self::Counts(counts) => Self::Counts(counts.rearranged(change)),
        }
    }

    /// Repeats of broadcasting are read once.
    fn total(&self) -> Option<usize> {
        match self {
            Self::Counts(counts) => counts.total(),
            Self::Mask(flags) => {
                let distinct = flags.distinct_in_memory_order();
                let mut stage = Scratch::default();
                let stretches = chunks(0..distinct.len(), distinct.stretch());
                let set: usize = stretches.map(|stretch| mask::count(distinct.read(stretch, &mut stage))).sum();
                Some(set * (flags.len() / distinct.len().max(1)))
            }
        }
    }
}

/// Some row-major positions of a [`Tally`], and where their selections stand among all.
#[derive(Clone)]
pub(super) struct Piece {
    pub positions: Range<usize>,
    pub picks: Range<usize>,
}

/// Takes the size of a word, what steers it, the words, and their slots.
type Read<T> = fn(usize, &[T], &[u8], &mut [MaybeUninit<u8>]) -> usize;

/// The kernels that a tally is used with. Only its constructor names them, so a program with no mask links none.
pub(super) struct Kernels {
    positions: fn(&[u8], usize, usize, &mut [u64]) -> usize,
    pub compress: Read<u8>,
    pub expand: fn(usize, &[u8], &[u8], &mut [u8]) -> usize,
    pub repeat: Read<u64>,
}

static KERNELS: Kernels = Kernels {
    positions: mask::positions,
    compress: mask::compress_into,
    expand: mask::expand_words,
    repeat: mask::repeat_into,
};

/// [`Repeats`] that have been counted.
pub(crate) struct Tally<'a> {
    pub(super) kernels: &'static Kernels,
    /// On as few axes as possible.
    repeats: Repeats<'a>,
    total: usize,
    /// The running total after each of the equal shares of the first axis. Empty if one thread did the count.
    ends: Vec<usize>,
}

impl<'a> Tally<'a> {
    /// `None` if a count is negative or their sum overflows.
    pub fn of_counts(counts: &Integers<'a>, workers: Workers) -> Option<Self> {
        let workers = workers.worth(counts.len(), size_of::<u64>());
        Self::in_pieces(Repeats::Counts(counts.rearranged(|view| view.merged())), &KERNELS, workers)
    }

    pub fn of_mask(mask: View<'a, bool>, workers: Workers) -> Self {
        let workers = workers.worth(mask.len(), 1);
        Self::in_pieces(Repeats::Mask(PlainView::of(mask.merged())), &KERNELS, workers)
            .expect("the flags are few enough")
    }

    fn in_pieces(repeats: Repeats<'a>, kernels: &'static Kernels, workers: Workers) -> Option<Self> {
        let rows = repeats.layout().lens().next().unwrap_or(1);
        let pieces = workers.pieces(rows);
        if pieces == 1 {
            return Some(Self { kernels, total: repeats.total()?, repeats, ends: Vec::new() });
        }
        let mut totals = alloc::vec![None; pieces];
        workers.for_each(totals.iter_mut().enumerate(), |(k, total)| {
            *total = repeats.rearranged(|view| view.narrowed(0, share(rows, pieces, k))).total();
        });
        let mut total = 0_usize;
        let add = |piece: Option<usize>| {
            total = total.checked_add(piece?)?;
            Some(total)
        };
        let ends = totals.into_iter().map(add).collect::<Option<_>>()?;
        Some(Self { kernels, repeats, total, ends })
    }

    pub fn total(&self) -> usize {
        self.total
    }

    pub(super) fn repeats(&self) -> &Repeats<'a> {
        &self.repeats
    }

    pub(super) fn whole(&self) -> Piece {
        Piece { positions: 0..self.repeats.layout().len(), picks: 0..self.total }
    }

    /// Pieces that cover the positions once, in order.
    pub(super) fn pieces(&self, workers: Workers) -> Vec<Piece> {
        let rows = self.repeats.layout().lens().next().unwrap_or(1);
        if workers.pieces(rows) == 1 {
            return alloc::vec![self.whole()];
        }
        if self.ends.is_empty() {
            // The count was too little work to share, but the job is not.
            return Self::in_pieces(self.repeats.clone(), self.kernels, workers)
                .expect("it was counted before")
                .pieces(workers);
        }
        let width = self.repeats.layout().len() / rows;
        let piece = |k: usize| {
            let rows = share(rows, self.ends.len(), k);
            let start = k.checked_sub(1).map_or(0, |before| self.ends[before]);
            Piece { positions: rows.start * width..rows.end * width, picks: start..self.ends[k] }
        };
        (0..self.ends.len()).map(piece).collect()
    }

    /// Shows `visit` the selected positions of a piece, in order, at most so many at a time, with the number of the
    /// first. Panics unless they are as many as the piece says.
    pub(super) fn for_each_block(&self, piece: &Piece, most: usize, visit: &mut dyn FnMut(usize, &mut [u64])) {
        let most = most.min(LONG_BLOCK).min(piece.picks.len()).max(1);
        let mut stage = Scratch::default();
        let listed = stage.stage(most + SLACK);
        let mut list = List { listed, len: 0, most, picks: piece.picks.clone(), visit };
        match &self.repeats {
            _ if piece.picks.is_empty() => {}
            Repeats::Mask(flags) => list.add_flags(flags, piece, self.kernels),
            Repeats::Counts(counts) => {
                let mut next = piece.positions.start as u64;
                counts.for_each(piece.positions.clone(), &mut |counts| {
                    list.add_counts(counts, next);
                    next += counts.len() as u64;
                });
            }
        }
        list.flush();
        assert!(list.picks.is_empty());
    }
}

/// Collects positions, and hands them on before there are more than `most`.
struct List<'a> {
    listed: &'a mut [u64],
    len: usize,
    most: usize,
    /// Those that are not handed on yet.
    picks: Range<usize>,
    visit: &'a mut dyn FnMut(usize, &mut [u64]),
}

impl List<'_> {
    fn flush(&mut self) {
        assert!(self.len <= self.picks.len());
        if self.len > 0 {
            (self.visit)(self.picks.start, &mut self.listed[..self.len]);
        }
        self.picks.start += core::mem::take(&mut self.len);
    }

    fn add_flags(&mut self, flags: &PlainView<'_>, piece: &Piece, kernels: &Kernels) {
        let expected = mask::expected(piece.picks.len(), piece.positions.len());
        let takes_all = piece.picks.len() <= self.most;
        let step = if takes_all { usize::MAX } else { self.most.div_ceil(2).min(BLOCK) };
        let mut stage = Scratch::default();
        for stretch in chunks(piece.positions.clone(), flags.stretch()) {
            let mut first = stretch.start;
            for flags in flags.read(stretch, &mut stage).chunks(step) {
                if !takes_all && self.len + flags.len() > self.most {
                    self.flush();
                }
                self.len += (kernels.positions)(flags, expected, first, &mut self.listed[self.len..]);
                first += flags.len();
            }
        }
    }

    fn add_counts(&mut self, counts: &[u64], first: u64) {
        for (position, &count) in (first..).zip(counts) {
            let mut left = count as usize;
            // Writing a whole group whatever the count spares a branch that cannot be predicted.
            if left <= 8 && self.len + left <= self.most {
                self.listed[self.len..self.len + 8].fill(position);
                self.len += left;
                continue;
            }
            while left > 0 {
                if self.len == self.most {
                    self.flush();
                }
                let some = left.min(self.most - self.len);
                self.listed[self.len..self.len + some].fill(position);
                self.len += some;
                left -= some;
            }
        }
    }
}
