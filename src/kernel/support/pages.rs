//! The pages of large results. Linux is asked for huge ones, since faulting small ones in costs several times as much
//! as filling them.

use core::mem::MaybeUninit;

use crate::tuning::NEW_PAGES;

/// Whether the system has yet to zero the pages of an allocation. A small one is taken to be recycled, and a large one
/// to be new unless the system may be asked and the answer could matter.
#[inline]
pub(super) fn are_new<T>(allocation: &mut [MaybeUninit<T>]) -> bool {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    if size_of_val(allocation) >= NEW_PAGES && linux::page_size().is_some() && crate::simd::stream::is_available() {
        // SAFETY: the slots are borrowed exclusively, and may hold any bytes.
        let (_, bytes, _) = unsafe { allocation.align_to_mut::<MaybeUninit<u8>>() };
        return linux::faults(&mut bytes[bytes.len() / 2]).unwrap_or(true);
    }
    size_of_val(allocation) >= NEW_PAGES
}

/// Advises the system about a new allocation, unless `NDARRAY_OPS_HUGE_PAGES` is `0`. No contents change.
#[inline]
pub(super) fn advise<T>(allocation: &mut [T]) {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    if size_of_val(allocation) >= crate::tuning::HUGE_PAGES_FROM {
        linux::advise(allocation.as_mut_ptr().cast(), size_of_val(allocation));
    }
    let _ = allocation;
}

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
mod linux {
    use core::mem::{self, MaybeUninit};
    use core::ops::Range;
    use std::sync::OnceLock;

    use super::NEW_PAGES;

    /// Whether writing the byte takes a page fault, if the system counts those. `mincore` could tell too, but a sandbox
    /// is likelier to forbid it.
    pub fn faults(byte: &mut MaybeUninit<u8>) -> Option<bool> {
        let before = faults_so_far();
        // SAFETY: the byte is borrowed exclusively.
        unsafe { byte.as_mut_ptr().write_volatile(0) };
        let after = faults_so_far();
        (after != 0).then_some(after != before)
    }

    fn faults_so_far() -> libc::c_long {
        // SAFETY: the usage is integers, for which zeros are valid, and the call writes nothing else.
        unsafe {
            let mut usage: libc::rusage = mem::zeroed();
            libc::getrusage(libc::RUSAGE_THREAD, &mut usage);
            usage.ru_minflt as libc::c_long
        }
    }

    /// The bytes of an ordinary page, unless the advice is switched off.
    pub fn page_size() -> Option<usize> {
        static SIZE: OnceLock<Option<usize>> = OnceLock::new();
        *SIZE.get_or_init(|| {
            let is_wanted = std::env::var_os("NDARRAY_OPS_HUGE_PAGES").is_none_or(|setting| setting != "0");
            // SAFETY: it only looks up a number.
            let size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) };
            usize::try_from(size).ok().filter(|_| is_wanted)
        })
    }

    /// A huge page is what one page of 8-byte entries maps.
    fn huge_page_size(page: usize) -> usize {
        page * (page / 8)
    }

    /// The addresses of the whole pages of this size among `addresses`.
    fn whole_pages(addresses: &Range<usize>, page: usize) -> Option<Range<usize>> {
        Some(addresses.start.checked_next_multiple_of(page)?..addresses.end / page * page).filter(|all| !all.is_empty())
    }

    /// The addresses of the pages that hold any of `addresses`. An allocator's mapping often ends where a huge page
    /// does, a few bytes after the allocation.
    fn touched_pages(addresses: &Range<usize>, page: usize) -> Option<Range<usize>> {
        Some(addresses.start / page * page..addresses.end.checked_next_multiple_of(page)?)
    }

    pub fn advise(start: *mut u8, bytes: usize) {
        let Some(page) = page_size() else { return };
        let Some(all) = touched_pages(&(start.addr()..start.addr() + bytes), page) else { return };
        let Some(huge) = whole_pages(&all, huge_page_size(page)) else { return };
        let advise = |pages: Range<usize>, advice| {
            // SAFETY: each page holds some of the allocation, and neither advice changes contents. Refusal is harmless.
            unsafe { libc::madvise(start.with_addr(pages.start).cast(), pages.len(), advice) };
        };
        advise(huge.clone(), libc::MADV_HUGEPAGE);
        if bytes >= NEW_PAGES {
            // The ends fill no huge page, so have their small ones faulted in together.
            advise(all.start..huge.start, libc::MADV_POPULATE_WRITE);
            advise(huge.end..all.end, libc::MADV_POPULATE_WRITE);
        }
    }

    #[test]
    fn only_the_first_write_to_a_page_faults() {
        let mut untouched = alloc::vec::Vec::<u8>::with_capacity(4 * NEW_PAGES);
        let byte = &mut untouched.spare_capacity_mut()[2 * NEW_PAGES];
        assert_ne!(faults(byte), Some(false));
        // The test's own code may fault at first.
        assert!((0..10).any(|_| faults(byte) != Some(true)));
    }

    #[test]
    fn advice_covers_whole_pages_of_any_size() {
        const MB: usize = 1 << 20;
        let addresses = MB + 16..100 * MB - 16;
        assert_eq!(whole_pages(&addresses, huge_page_size(4 << 10)), Some(2 * MB..98 * MB));
        assert_eq!(whole_pages(&addresses, huge_page_size(16 << 10)), Some(32 * MB..96 * MB));
        assert_eq!(whole_pages(&addresses, huge_page_size(64 << 10)), None);
        assert_eq!(touched_pages(&addresses, 64 << 10), Some(MB..100 * MB));
    }
}
