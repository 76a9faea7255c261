//! Runs the pieces of any job on the current rayon pool.

use core::ops::Range;

use crate::strided::share;

/// How many threads a job may use.
#[derive(Clone, Copy)]
pub struct Threads(usize);

/// Cutting finer than one piece for each thread lets a late or slow one take less.
const PIECES_PER_THREAD: usize = 4;

impl Threads {
    pub(crate) const ONE: Self = Self(1);

    /// The whole pool, for a job on elements of type `A`.
    ///
    /// Kernels forget element types, so this bound is what lets them share elements between threads.
    #[cfg(feature = "rayon")]
    #[allow(clippy::extra_unused_type_parameters)]
    pub(crate) fn pool<A: Send + Sync>() -> Self {
        Self(usize::MAX)
    }

    /// Those of the threads that pay for themselves on `items` that each cost as much as streaming `bytes`.
    #[inline]
    pub(crate) fn worth(self, items: usize, bytes: usize) -> Self {
        #[cfg(feature = "rayon")]
        if self.0 > 1 {
            let (cost, grain) = (items.saturating_mul(bytes), grain());
            if cost / 2 >= grain {
                return Self(self.0.min(cost / grain).min(rayon::current_num_threads()));
            }
        }
        let _ = (items, bytes);
        Self::ONE
    }

    /// Whether sharing an item that costs `bytes` saves time, if it adds `overhead` that is shared too.
    #[cfg(feature = "rayon")]
    pub(super) fn pays(self, bytes: usize, overhead: usize) -> bool {
        bytes.saturating_mul(self.0 - 1) >= overhead.min(grain())
    }

    #[inline]
    pub(super) fn count(self) -> usize {
        self.0
    }

    /// Into how many pieces to cut `len` items.
    #[inline]
    pub(super) fn pieces(self, len: usize) -> usize {
        if self.0 == 1 { 1 } else { len.clamp(1, self.0.saturating_mul(PIECES_PER_THREAD)) }
    }

    /// Calls `task` on ranges that cover `0..len` once.
    #[inline]
    pub(super) fn split(self, len: usize, task: impl Fn(Range<usize>) + Sync) {
        match self.pieces(len) {
            1 => task(0..len),
            pieces => self.each(pieces, &|k| task(share(len, pieces, k))),
        }
    }

    /// Calls `task` with each number below `pieces`.
    pub(super) fn each(self, pieces: usize, task: &(dyn Fn(usize) + Sync)) {
        #[cfg(feature = "rayon")]
        if self.0 > 1 && pieces > 1 {
            use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

            let next = AtomicUsize::new(0);
            let work =
                || core::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&k| k < pieces).for_each(task);
            // The caller starts at once, rather than sleep while the pool wakes up.
            return rayon::in_place_scope(|scope| {
                (1..self.0.min(pieces)).for_each(|_| scope.spawn(|_| work()));
                work();
            });
        }
        (0..pieces).for_each(task);
    }
}

/// The least work, in bytes streamed, for which waking a thread pays. Tests lower it with `NDARRAY_OPS_GRAIN`.
#[cfg(feature = "rayon")]
#[inline]
fn grain() -> usize {
    static GRAIN: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    let lowered = || std::env::var("NDARRAY_OPS_GRAIN").ok()?.parse().ok().filter(|&bytes| bytes > 0);
    *GRAIN.get_or_init(|| lowered().unwrap_or(4 << 20))
}
