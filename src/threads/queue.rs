//! Items that threads take in turn. The locking does not know their type, so it is compiled once.

use core::marker::PhantomData;

/// Items, and the task that each is for.
pub(super) struct Queue<'a, I, F> {
    /// In a cell, they would keep the compiler from holding what the task captures in registers.
    items: *mut I,
    borrow: PhantomData<&'a mut I>,
    task: F,
}

// SAFETY: only `serve_one` reaches the iterator, on one thread at a time, and it is `Send`. The task is only shared, and
// is `Sync`. Each item stays on the thread that took it.
unsafe impl<I: Send, F: Sync> Sync for Queue<'_, I, F> {}

impl<'a, I, F> Queue<'a, I, F> {
    #[inline]
    pub fn new(items: &'a mut I, task: F) -> Self {
        Self { items, borrow: PhantomData, task }
    }
}

pub(super) trait Serve: Sync {
    /// Takes an item, calls `end_turn`, and runs the task. Returns whether there was an item.
    ///
    /// # Safety
    /// No other call starts until this one has called `end_turn` or unwound.
    unsafe fn serve_one(&self, end_turn: &mut dyn FnMut()) -> bool;
}

impl<I: Iterator + Send, F: Fn(I::Item) + Sync> Serve for Queue<'_, I, F> {
    unsafe fn serve_one(&self, end_turn: &mut dyn FnMut()) -> bool {
        // SAFETY: the queue borrows the items exclusively, it is this call's turn, and an item cannot borrow from them.
        let item = unsafe { &mut *self.items }.next();
        end_turn();
        item.map(&self.task).is_some()
    }
}

impl dyn Serve + '_ {
    /// Runs the task on all the items, on this thread.
    pub fn serve_all(&mut self) {
        // SAFETY: the queue is borrowed exclusively, and the calls follow each other.
        while unsafe { self.serve_one(&mut || ()) } {}
    }
}

/// A queue that any thread may serve.
#[cfg(feature = "rayon")]
pub(super) struct Shared<'a> {
    queue: &'a dyn Serve,
    turn: std::sync::Mutex<()>,
}

#[cfg(feature = "rayon")]
impl<'a> Shared<'a> {
    pub fn new(queue: &'a mut dyn Serve) -> Self {
        Self { queue, turn: Default::default() }
    }

    /// Runs the task on up to so many items. It takes none once the iterator has panicked.
    pub fn serve(&self, most: usize) {
        for _ in 0..most {
            let mut turn = self.turn.lock().ok();
            // SAFETY: `new` borrowed the queue exclusively, and each call holds the lock until it ends its turn.
            if turn.is_none() || !unsafe { self.queue.serve_one(&mut || turn = None) } {
                return;
            }
        }
    }
}
