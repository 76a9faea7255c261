//! The pages of large results. Linux is asked for huge ones, since faulting small ones in costs several times as much
//! as filling them.

/// Bytes from which allocators map new pages rather than recycle old ones.
pub(super) const NEW_PAGES: usize = 32 << 20;

/// Advises the system about a new allocation, unless `NDARRAY_OPS_HUGE_PAGES` is `0`. No contents change.
#[inline(always)]
pub(super) fn advise(start: *mut u8, bytes: usize) {
    #[cfg(all(feature = "std", target_os = "linux", not(miri)))]
    if bytes >= linux::HUGE_PAGES_FROM {
        linux::advise(start, bytes);
    }
    let _ = (start, bytes);
}

#[cfg(all(feature = "std", target_os = "linux", not(miri)))]
mod linux {
    use core::ops::Range;
    use std::sync::OnceLock;

    /// The least bytes that always hold a whole huge page of 2 MB.
    pub const HUGE_PAGES_FROM: usize = 4 << 20;

    /// The bytes of an ordinary page, unless the advice is switched off.
    fn page_size() -> Option<usize> {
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
        if bytes >= super::NEW_PAGES {
            // The ends fill no huge page, so have their small ones faulted in together.
            advise(all.start..huge.start, libc::MADV_POPULATE_WRITE);
            advise(huge.end..all.end, libc::MADV_POPULATE_WRITE);
        }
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
