//! Runs numbered pieces of work on the calling thread and the current rayon pool.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread::{self, Thread};

use crate::strided::Shared;
use crate::tuning::{GRAIN, MOST_LATE_HELPERS, YIELDS_BEFORE_SLEEP};

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// The least work, in bytes streamed, for which waking a thread pays. Tests lower it with `NDARRAY_OPS_GRAIN`.
#[inline]
pub(super) fn grain() -> usize {
    static CHOSEN: OnceLock<usize> = OnceLock::new();
    let lowered = || std::env::var("NDARRAY_OPS_GRAIN").ok()?.parse().ok().filter(|&bytes| bytes > 0);
    *CHOSEN.get_or_init(|| lowered().unwrap_or(GRAIN))
}

/// Calls `task` once with each number below `pieces`. The caller starts at once, and `helpers` join in as they can.
pub(super) fn run(helpers: usize, pieces: usize, task: Task<'_>) {
    if rayon::current_thread_index().is_none() {
        return run_from_outside(helpers, pieces, task);
    }
    let next = AtomicUsize::new(0);
    let work = || claims(&next, pieces).for_each(task);
    rayon::in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// The numbers that this thread is the first to ask for.
fn claims(next: &AtomicUsize, pieces: usize) -> impl Iterator<Item = usize> {
    core::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(move |&k| k < pieces)
}

/// A scope would put a thread outside the pool to sleep until every helper had woken, even with nothing left to do.
/// Here the caller waits only for pieces that were begun. A helper that comes late finds none, and leaves.
fn run_from_outside(helpers: usize, pieces: usize, task: Task<'_>) {
    /// Helpers that the global pool has yet to start. If it is that busy, asking for more only piles them up.
    static LATE: AtomicUsize = AtomicUsize::new(0);

    let job = Arc::new(Job {
        task: Shared::new::<Task<'_>>(&task),
        pieces,
        next: AtomicUsize::new(0),
        finished: AtomicUsize::new(0),
        caller: thread::current(),
        panic: Mutex::new(None),
    });
    let finish = Finish(&job);
    for _ in (0..helpers).take_while(|_| LATE.load(Relaxed) < MOST_LATE_HELPERS) {
        let job = Arc::clone(&job);
        LATE.fetch_add(1, Relaxed);
        rayon::spawn(move || {
            LATE.fetch_sub(1, Relaxed);
            if job.work() {
                job.caller.unpark();
            }
        });
    }
    drop(finish);
    if let Some(payload) = job.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
        std::panic::resume_unwind(payload);
    }
}

/// Its invariant: `task` points to a live [`Task`] until `finished` reaches `pieces`.
struct Job {
    task: Shared,
    pieces: usize,
    next: AtomicUsize,
    finished: AtomicUsize,
    caller: Thread,
    /// A panic of some piece, for the caller to pass on.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job {
    /// Does pieces until none is left to begin, and says whether this thread finished the last.
    fn work(&self) -> bool {
        let mut was_last = false;
        for k in claims(&self.next, self.pieces) {
            // SAFETY: piece `k` is not finished, so the task is live. It is `Sync`, so any thread may call it.
            let task = unsafe { *self.task.get::<Task<'_>>() };
            if let Err(payload) = std::panic::catch_unwind(AssertUnwindSafe(|| task(k))) {
                let mut kept = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
                // Dropping an earlier payload could itself panic, and the piece would never be counted.
                core::mem::forget(kept.replace(payload));
            }
            was_last = self.finished.fetch_add(1, Release) + 1 == self.pieces;
        }
        was_last
    }
}

/// Keeps the invariant of a [`Job`]: the caller cannot leave, even by a panic, before every piece is finished.
struct Finish<'a>(&'a Job);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.work();
        let mut yields = 0;
        while self.0.finished.load(Acquire) < self.0.pieces {
            yields += 1;
            if yields < YIELDS_BEFORE_SLEEP { thread::yield_now() } else { thread::park() }
        }
    }
}
