//! Decides how many threads a job gets, and gives each its pieces.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::queue::{Queue, Serve};
use crate::machine::{is_shrunk, tuned};
use crate::strided::{Dim, Grid, share};

/// The least work for which waking a thread pays. Work is counted in the bytes that could be copied meanwhile.
const GRAIN: usize = 512 << 10;
/// Pieces for each thread, so that a late or slow one takes less.
const PIECES_PER_THREAD: usize = 4;
/// Neighbouring elements that a piece should have. Thinner ones share cache lines, and leave prefetchers no run-up.
const THICK_PIECE: usize = 1 << 10;

/// How many threads a job may use. They run only closures that are `Sync`.
#[derive(Clone, Copy)]
pub(crate) struct Workers {
    count: usize,
    /// Only the `par_` forms name a pool, so other programs link none.
    pool: Option<&'static Pool>,
}

/// What is needed of a pool of threads.
pub(crate) struct Pool {
    pub size: fn() -> usize,
    /// Calls a task once with each number below the second, on the calling thread and as many helpers as the first.
    pub run: fn(usize, usize, &(dyn Fn(usize) + Sync)),
}

impl Workers {
    pub const ONE: Self = Self { count: 1, pool: None };

    /// As many as it has, which [`Self::worth`] looks up.
    #[cfg(feature = "rayon")]
    pub const fn of(pool: &'static Pool) -> Self {
        Self { count: usize::MAX, pool: Some(pool) }
    }

    /// Those of the threads that pay for themselves on `items` that each cost as much as copying `bytes`.
    ///
    /// Waking `n` threads takes a time in proportion to `n`, so the best number grows as the root of the work.
    #[inline(always)]
    pub fn worth(self, items: usize, bytes: usize) -> Self {
        if self.is_one() { Self::ONE } else { self.repaid_by(items.saturating_mul(bytes)) }
    }

    fn repaid_by(self, work: usize) -> Self {
        let repaid = if is_shrunk() { work } else { (work / GRAIN * 2).isqrt() };
        match self.pool {
            Some(pool) if repaid > 1 => self.at_most(repaid.min((pool.size)())),
            _ => Self::ONE,
        }
    }

    #[inline]
    pub fn at_most(self, count: usize) -> Self {
        Self { count: self.count.min(count).max(1), ..self }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.count
    }

    #[inline(always)]
    pub fn is_one(self) -> bool {
        self.count == 1
    }

    /// Whether so many positions can be shared out with no thread left idle for long.
    #[inline]
    pub fn shares_evenly(self, len: usize) -> bool {
        len / PIECES_PER_THREAD >= self.count || len.is_multiple_of(self.count)
    }

    /// The fewest elements that one thread's share of the axis reaches over, in any array that moves along it.
    pub fn thickness<const N: usize>(self, dim: Dim<N>) -> usize {
        let pace = (0..N).map(|array| dim.pace(array)).filter(|&pace| pace != 0).min().unwrap_or(0);
        (dim.len / self.count).saturating_mul(pace)
    }

    /// Among the axes that may be cut: the first that gives even and thick shares, or else the one with the thickest.
    pub fn axis_to_cut<const N: usize>(self, grid: &Grid<N>, may_cut: &dyn Fn(usize) -> bool) -> Option<usize> {
        let axes = (0..grid.dims.len()).filter(|&axis| grid.dims[axis].len > 1 && may_cut(axis));
        let is_thick = |dim: Dim<N>| self.thickness(dim) >= tuned(THICK_PIECE);
        let best = axes.clone().find(|&axis| self.shares_evenly(grid.dims[axis].len) && is_thick(grid.dims[axis]));
        best.or_else(|| axes.max_by_key(|&axis| (self.thickness(grid.dims[axis]), grid.dims[axis].len)))
    }

    /// Calls `task` on ranges that cover an axis once. Thin shares are not cut any further.
    pub fn split_axis<const N: usize>(self, dim: Dim<N>, task: &(dyn Fn(Range<usize>) + Sync)) {
        let each = (self.thickness(dim) / tuned(PIECES_PER_THREAD * THICK_PIECE)).clamp(1, PIECES_PER_THREAD);
        let pieces = dim.len.min(self.count * each);
        self.each(pieces, &|k| task(share(dim.len, pieces, k)));
    }

    /// Calls `task` on pieces that cover the grid once.
    pub fn split_grid<const N: usize>(self, grid: Grid<N>, task: &(dyn Fn(Grid<N>) + Sync)) {
        match if self.is_one() { None } else { self.axis_to_cut(&grid, &|_| true) } {
            Some(axis) => self.split_axis(grid.dims[axis], &|range| task(grid.narrowed(axis, range))),
            None => task(grid),
        }
    }

    /// Into how many pieces to cut `len` items.
    #[inline]
    pub fn pieces(self, len: usize) -> usize {
        if self.is_one() { 1 } else { len.clamp(1, self.count.saturating_mul(PIECES_PER_THREAD)) }
    }

    /// The length of the pieces, but for the last, into which `len` items are cut.
    #[inline]
    pub fn piece_len(self, len: usize) -> usize {
        if self.is_one() { len } else { len.div_ceil(self.pieces(len)) }.max(1)
    }

    /// Calls `task` on ranges that cover `0..len` once.
    #[inline]
    pub fn split(self, len: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
        match self.pieces(len) {
            1 => task(0..len),
            pieces => self.each(pieces, &|k| task(share(len, pieces, k))),
        }
    }

    /// Calls `task` once with each number below `pieces`, and returns when all the calls have.
    pub fn each(self, pieces: usize, task: &(dyn Fn(usize) + Sync)) {
        match self.pool {
            Some(pool) if self.count > 1 && pieces > 1 => (pool.run)(self.count.min(pieces) - 1, pieces, task),
            _ => (0..pieces).for_each(task),
        }
    }

    /// Hands each item to `task` on some thread. It is how pieces of a mutable slice are shared in safe code.
    #[inline]
    pub fn for_each<T>(self, mut items: impl Iterator<Item = T> + Send, task: impl Fn(T) + Sync) {
        self.drain(items.size_hint().1, &mut Queue::new(&mut items, task));
    }

    /// There are at `most` so many items, if that is known.
    #[cfg_attr(not(feature = "rayon"), allow(unused_variables))]
    fn drain(self, most: Option<usize>, queue: &mut dyn Serve) {
        #[cfg(feature = "rayon")]
        if self.count > 1 {
            let (pieces, each) = most.map_or((self.count, usize::MAX), |most| (most, 1));
            let shared = super::queue::Shared::new(queue);
            return self.each(pieces, &|_| shared.serve(each));
        }
        queue.serve_all();
    }

    /// [`Self::for_each`] for a task that can fail, though it cannot say how. The other items still run.
    #[inline]
    pub fn try_for_each<T, E: Default>(
        self,
        items: impl Iterator<Item = T> + Send,
        task: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let failure = Failure::default();
        self.for_each(items, |item| failure.note(task(item)));
        failure.outcome()
    }
}

/// Remembers whether any piece of a job has failed.
#[derive(Default)]
pub(crate) struct Failure(AtomicBool);

impl Failure {
    #[inline]
    pub fn note_unless(&self, is_fine: bool) {
        if !is_fine {
            self.0.store(true, Relaxed);
        }
    }

    #[inline]
    pub fn note<E>(&self, outcome: Result<(), E>) {
        self.note_unless(outcome.is_ok());
    }

    #[inline]
    pub fn has_happened(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn outcome<E: Default>(self) -> Result<(), E> {
        if self.0.into_inner() { Err(E::default()) } else { Ok(()) }
    }
}

#[test]
fn no_array_is_cut_into_slivers() {
    use crate::strided::Layout;

    let cut = |shape: &[usize], strides: &[isize]| {
        Workers { count: 2, pool: None }
            .axis_to_cut(&Grid::zip([&Layout::row_major(shape, 0, 1), &Layout::new(shape, strides)]), &|_| true)
    };
    assert_eq!(cut(&[1000, 64], &[64, 1]), Some(0));
    assert_eq!(cut(&[3, 1_000_000], &[1_000_000, 1]), Some(1));
    assert_eq!(cut(&[20, 300, 300], &[0, 300, 1]), Some(0));
    assert_eq!(cut(&[20, 300, 300], &[1, 20, 6000]), Some(1));
    assert_eq!(cut(&[16, 50_000], &[1, 16]), Some(1));
    assert_eq!(cut(&[], &[]), None);
}
