//! Decides how many threads a job gets, and gives each its pieces.

use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::strided::{Dim, Grid, share};
use crate::tuning::{EVEN_SHARE, PIECES_PER_THREAD, SHARED_RUN, TILE_SIDE};

/// How many threads a job may use. They run only closures that are `Sync`.
#[derive(Clone, Copy)]
pub(crate) struct Workers(usize);

impl Workers {
    pub const ONE: Self = Self(1);
    /// As many as the current pool has, which [`Self::worth`] looks up.
    #[cfg(feature = "rayon")]
    pub(super) const POOL: Self = Self(usize::MAX);

    /// Those of the threads that pay for themselves on `items` that each cost as much as streaming `bytes`.
    #[inline]
    pub fn worth(self, items: usize, bytes: usize) -> Self {
        #[cfg(feature = "rayon")]
        if self.0 > 1 {
            let grains = items.saturating_mul(bytes) / super::pool::grain();
            if grains > 1 {
                return Self(self.0.min(grains).min(rayon::current_num_threads()));
            }
        }
        let _ = (items, bytes);
        Self::ONE
    }

    /// Whether tests have asked for work to be shared even where that does not pay.
    #[cfg(feature = "rayon")]
    pub fn are_eager(self) -> bool {
        super::pool::grain() < crate::tuning::GRAIN
    }

    #[inline]
    pub fn count(self) -> usize {
        self.0
    }

    /// How long an axis must be for its positions to be shared out evenly.
    #[inline]
    pub fn even_share(self) -> usize {
        self.0.saturating_mul(EVEN_SHARE)
    }

    /// The axis to cut. *Outer* axes are those whose pieces would be more than slivers side by side.
    pub fn axis_to_cut(self, lens: &[usize]) -> Option<usize> {
        let axes = 0..lens.len();
        let least_span = self.even_share().saturating_mul(SHARED_RUN);
        let outer = axes.clone().take_while(|&axis| lens[axis..].iter().product::<usize>() >= least_span);
        let is_even = |&axis: &usize| lens[axis] >= self.even_share();
        let is_fair = |&axis: &usize| lens[axis] / 2 >= self.0 || lens[axis].is_multiple_of(self.0);
        let outer_and_even = outer.clone().find(is_even);
        let outer_and_fair = outer.filter(is_fair).max_by_key(|&axis| lens[axis]);
        let even = axes.clone().find(is_even);
        let longest = axes.max_by_key(|&axis| lens[axis]);
        outer_and_even.or(outer_and_fair).or(even).or(longest)
    }

    /// [`Self::axis_to_cut`], unless its pieces would be [slivers](Self::are_slivers) of one of the arrays, as where
    /// that is transposed. Then it is the axis whose pieces are thickest.
    pub fn axis_to_cut_in<const N: usize>(self, grid: &Grid<N>) -> Option<usize> {
        let usual = self.axis_to_cut(&grid.shape())?;
        if !self.are_slivers(grid.dims[usual]) {
            return Some(usual);
        }
        let long_enough = (0..grid.dims.len()).filter(|&axis| grid.dims[axis].len >= self.0);
        long_enough.chain([usual]).max_by_key(|&axis| self.thickness(grid.dims[axis]))
    }

    /// Whether pieces of the axis would be too thin to be turned in vectors, and would share their cache lines.
    #[inline]
    pub fn are_slivers<const N: usize>(self, dim: Dim<N>) -> bool {
        self.thickness(dim) < TILE_SIDE
    }

    /// The fewest elements that a piece of the axis reaches over, in any array that is not broadcast along it.
    #[inline]
    fn thickness<const N: usize>(self, dim: Dim<N>) -> usize {
        let pace = (0..N).map(|array| dim.pace(array)).filter(|&pace| pace != 0).min().unwrap_or(0);
        (dim.len / self.pieces(dim.len)).saturating_mul(pace)
    }

    /// Into how many pieces to cut `len` items.
    #[inline]
    pub fn pieces(self, len: usize) -> usize {
        if self.0 == 1 { 1 } else { len.clamp(1, self.0.saturating_mul(PIECES_PER_THREAD)) }
    }

    /// Calls `task` on ranges that cover `0..len` once.
    #[inline]
    pub fn split(self, len: usize, task: impl Fn(Range<usize>) + Sync) {
        match self.pieces(len) {
            1 => task(0..len),
            pieces => self.each(pieces, &|k| task(share(len, pieces, k))),
        }
    }

    /// Calls `task` once with each number below `pieces`, and returns when all the calls have.
    pub fn each(self, pieces: usize, task: &(dyn Fn(usize) + Sync)) {
        #[cfg(feature = "rayon")]
        if self.0 > 1 && pieces > 1 {
            return super::pool::run(self.0.min(pieces) - 1, pieces, task);
        }
        (0..pieces).for_each(task);
    }

    /// Hands each item to `task` on some thread. It is how pieces of a mutable slice are shared in safe code.
    pub fn for_each<T>(self, items: impl Iterator<Item = T> + Send, task: impl Fn(T) + Sync) {
        #[cfg(feature = "rayon")]
        if self.0 > 1 {
            let items = std::sync::Mutex::new(items);
            let next = || items.lock().ok()?.next();
            return self.each(self.0, &|_| core::iter::from_fn(next).for_each(&task));
        }
        items.for_each(task);
    }

    /// [`Self::for_each`] for a task that can fail, though it cannot say how. The other items still run.
    pub fn try_for_each<T, E: Default>(
        self,
        items: impl Iterator<Item = T> + Send,
        task: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let failed = AtomicBool::new(false);
        self.for_each(items, |item| task(item).unwrap_or_else(|_| failed.store(true, Relaxed)));
        if failed.into_inner() { Err(E::default()) } else { Ok(()) }
    }

    /// The length of the pieces, but for the last, into which `len` items are cut.
    #[inline]
    pub fn piece_len(self, len: usize) -> usize {
        len.div_ceil(self.pieces(len)).max(1)
    }

    /// [`Self::each`] for a task that can fail, though it cannot say how. The other pieces still run.
    pub fn try_each<E: Default>(self, pieces: usize, task: &(dyn Fn(usize) -> Result<(), E> + Sync)) -> Result<(), E> {
        let failed = AtomicBool::new(false);
        self.each(pieces, &|k| task(k).unwrap_or_else(|_| failed.store(true, Relaxed)));
        if failed.into_inner() { Err(E::default()) } else { Ok(()) }
    }
}

#[test]
fn an_outer_axis_is_cut_before_rows_become_slivers() {
    let two = Workers(2);
    assert_eq!(two.axis_to_cut(&[1000, 64]), Some(0));
    assert_eq!(two.axis_to_cut(&[3, 1_000_000]), Some(1));
    assert_eq!(two.axis_to_cut(&[10, 8, 14, 64]), Some(0));
    assert_eq!(two.axis_to_cut(&[3, 3, 3, 1000]), Some(3));
    assert_eq!(two.axis_to_cut(&[]), None);
}

#[test]
fn a_transposed_array_is_not_cut_into_slivers() {
    use crate::strided::Layout;

    let from = |shape: &[usize], strides: &[isize]| {
        Workers(2).axis_to_cut_in(&Grid::zip([&Layout::row_major(shape, 0, 1), &Layout::new(shape, strides)]))
    };
    assert_eq!(from(&[20, 300, 300], &[90_000, 300, 1]), Some(0));
    assert_eq!(from(&[20, 300, 300], &[0, 300, 1]), Some(0));
    assert_eq!(from(&[20, 300, 300], &[1, 20, 6000]), Some(1));
    assert_eq!(from(&[16, 50_000], &[1, 16]), Some(1));
    assert_eq!(from(&[2000, 2000], &[1, 2000]), Some(0));
}
