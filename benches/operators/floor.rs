//! What memory allows: one thread streaming a workload's bytes in order, with no work on them.

use std::cell::RefCell;
use std::hint::black_box;

/// The bytes that a workload cannot do without.
#[derive(Clone, Copy)]
pub struct Traffic {
    pub read: usize,
    /// Read and written in place.
    pub updated: usize,
    /// Written to a new allocation.
    pub fresh: usize,
}

pub fn stream(traffic: Traffic) -> impl Fn() {
    let [read, updated, fresh] = [traffic.read, traffic.updated, traffic.fresh].map(|bytes| bytes.div_ceil(8));
    let (source, dest) = (vec![1_u64; read], RefCell::new(vec![1_u64; updated]));
    move || {
        let (copied, rest) = source.split_at(fresh.min(read));
        let mut result = Vec::with_capacity(fresh);
        ask_for_huge_pages(&mut result);
        // Not `memcpy`, which is erratic on some processors.
        result.extend(copied.iter().map(|word| word + 1));
        result.resize(fresh, 1);
        black_box(rest.iter().fold(0, |bits, word| bits | word));
        dest.borrow_mut().iter_mut().for_each(|word| *word += 1);
        black_box((result, &dest));
    }
}

fn ask_for_huge_pages(result: &mut Vec<u64>) {
    #[cfg(target_os = "linux")]
    if let pages @ 1024.. = result.capacity() * 8 / 4096 {
        let first = result.as_mut_ptr().map_addr(|address| address.next_multiple_of(4096));
        // SAFETY: the range is within the allocation, and this advice changes no contents.
        unsafe { libc::madvise(first.cast(), (pages - 1) * 4096, libc::MADV_HUGEPAGE) };
    }
}
