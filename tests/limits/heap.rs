//! The allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What one thread may hold at a time.
const CAP: usize = 256 << 20;

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub allocations: usize,
    pub peak: isize,
    pub held: isize,
}

thread_local! {
    static USE: Cell<Use> = const { Cell::new(Use { allocations: 0, peak: 0, held: 0 }) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it refuses or passes on each request.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Use { allocations, peak, held } = USE.get();
        let Some(held) = held.checked_add_unsigned(layout.size()).filter(|&held| held <= CAP as isize) else {
            return std::ptr::null_mut();
        };
        USE.set(Use { allocations: allocations + 1, peak: peak.max(held), held });
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        USE.set(Use { held: USE.get().held - layout.size() as isize, ..USE.get() });
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What this thread takes from the heap in the second of two calls.
pub fn used_by(mut call: impl FnMut() -> ndarray_ops::Result<()>) -> Use {
    call().unwrap();
    let before = USE.replace(Use::default());
    call().unwrap();
    USE.replace(before)
}
