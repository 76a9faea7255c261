//! Runs numbered pieces of work on the calling thread and the current rayon pool.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::panic::AssertUnwindSafe;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, Thread};

use super::workers::Pool;
use crate::strided::{Address, Few, share};

/// Times that a caller yields to wait for the last pieces before it sleeps, which costs some 50 µs to wake from.
const YIELDS_BEFORE_SLEEP: usize = 500;
/// Helpers that busy pools may have waiting before calls stop asking for more. It bounds their memory.
const MOST_LATE_HELPERS: usize = 1024;

pub(crate) static RAYON: Pool = Pool { size: rayon::current_num_threads, run };

type Task<'a> = &'a (dyn Fn(usize) + Sync);

/// Hands out each piece once. A thread starts on a share of its own, so that call after call it meets the same memory,
/// which may still be in its cache. Then it helps with the others.
struct Claims {
    pieces: usize,
    /// How many of each share have been asked for.
    asked: Few<AtomicUsize>,
}

impl Claims {
    fn new(threads: usize, pieces: usize) -> Self {
        Self { pieces, asked: (0..threads).map(|_| AtomicUsize::new(0)).collect() }
    }

    /// The numbers that this thread is the first to ask for, from its `home` share on.
    fn starting_at(&self, home: usize) -> impl Iterator<Item = usize> {
        let shares = self.asked.len();
        (home..shares).chain(0..home).flat_map(move |k| {
            core::iter::from_fn(move || share(self.pieces, shares, k).nth(self.asked[k].fetch_add(1, Relaxed)))
        })
    }
}

/// Calls `task` once with each number below `pieces`. The caller starts at once, and `helpers` join in as they can.
///
/// The caller waits only for pieces that were begun, and a helper that comes late finds none. A rayon scope would have
/// it run other jobs meanwhile, one of which may want a lock that it holds.
fn run(helpers: usize, pieces: usize, task: Task<'_>) {
    /// Helpers that the pools have yet to start. If they are that busy, asking for more only piles them up.
    static LATE: AtomicUsize = AtomicUsize::new(0);

    #[cfg(ndarray_ops_span)]
    if helpers > 0 {
        return super::span::run(helpers, pieces, task);
    }
    let job = Arc::new(Job {
        task: Address::of::<Task<'_>>(&task),
        claims: Claims::new(helpers + 1, pieces),
        finished: AtomicUsize::new(0),
        caller: thread::current(),
        panic: Mutex::new(None),
    });
    let finish = Finish(&job);
    for home in (1..=helpers).take_while(|_| LATE.load(Relaxed) < MOST_LATE_HELPERS) {
        let job = Arc::clone(&job);
        LATE.fetch_add(1, Relaxed);
        rayon::spawn(move || {
            LATE.fetch_sub(1, Relaxed);
            if job.work(home) {
                job.caller.unpark();
            }
        });
    }
    drop(finish);
    if let Some(payload) = job.panic.lock().unwrap_or_else(PoisonError::into_inner).take() {
        std::panic::resume_unwind(payload);
    }
}

/// Its invariant: `task` points to a live [`Task`] until `finished` reaches the number of pieces.
struct Job {
    task: Address,
    claims: Claims,
    finished: AtomicUsize,
    caller: Thread,
    /// A panic of some piece, for the caller to pass on.
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job {
    /// Does pieces until none is left to begin, and says whether this thread finished the last.
    fn work(&self, home: usize) -> bool {
        let mut was_last = false;
        for k in self.claims.starting_at(home) {
            // SAFETY: piece `k` is not finished, so the task is live. It is `Sync`, so any thread may call it.
            let task = unsafe { *self.task.get::<Task<'_>>() };
            if let Err(payload) = std::panic::catch_unwind(AssertUnwindSafe(|| task(k))) {
                let mut kept = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
                // Dropping an earlier payload could itself panic, and the piece would never be counted.
                core::mem::forget(kept.replace(payload));
            }
            was_last = self.finished.fetch_add(1, Release) + 1 == self.claims.pieces;
        }
        was_last
    }
}

/// Keeps the invariant of a [`Job`]: the caller cannot leave, even by a panic, before every piece is finished.
struct Finish<'a>(&'a Job);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        self.0.work(0);
        let mut yields = 0;
        while self.0.finished.load(Acquire) < self.0.claims.pieces {
            yields += 1;
            if yields < YIELDS_BEFORE_SLEEP { thread::yield_now() } else { thread::park() }
        }
    }
}
