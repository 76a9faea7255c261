//! Chooses how threads share a write in which any index may lead to any slot.
//!
//! Each slot must meet its updates in index order, so each gets one thread, its *owner*. The ways differ in how an
//! owner finds its updates. All costs are for one update, in the bytes that could be streamed meanwhile.

use crate::tuning::{DECODE_COST, FETCHED_TOGETHER, KEEP_COST, MISS_COST, PICK_COST, SHARING_MARGIN, SORT_COST};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sharing {
    /// One thread does it all.
    Alone,
    /// Each thread decodes every index, and keeps its own. That work is not shared, so it suits a few threads.
    ScanAndKeep,
    /// Each thread sorts a share of the indices by owner. That is more work, but all of it is shared.
    SortByOwner,
}

/// What one update takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Update {
    /// The index arrays to read.
    pub arrays: usize,
    /// The bytes of its values.
    pub bytes: usize,
    /// The cache lines of the table that it is likely to wait for.
    pub misses: usize,
}

impl Update {
    fn decoding(&self) -> usize {
        self.arrays * DECODE_COST
    }

    fn moving(&self) -> usize {
        self.bytes.saturating_mul(2).saturating_add(PICK_COST).saturating_add(self.misses.saturating_mul(MISS_COST))
    }

    /// The work of the busiest thread, for each update of the whole job.
    pub fn cost(&self, sharing: Sharing, threads: usize) -> usize {
        // An owner's values are scattered among the others', so the processor fetches some of theirs too.
        let wasted = FETCHED_TOGETHER.min(self.bytes.saturating_mul(threads)).saturating_sub(self.bytes);
        let owned = self.moving().saturating_add(wasted);
        match sharing {
            Sharing::Alone => self.moving().saturating_add(self.decoding()),
            Sharing::ScanAndKeep => self.decoding() + KEEP_COST + owned / threads,
            Sharing::SortByOwner => owned.saturating_add(self.decoding() + SORT_COST) / threads,
        }
    }
}

/// The quickest way. If `eager`, it is one that shares, whether or not that pays.
pub(super) fn choose(update: Update, threads: usize, eager: bool) -> Sharing {
    let ways = [Sharing::ScanAndKeep, Sharing::SortByOwner];
    let best = ways.into_iter().min_by_key(|&way| update.cost(way, threads)).unwrap_or(Sharing::Alone);
    let alone = update.cost(Sharing::Alone, threads);
    if eager || update.cost(best, threads) <= alone - alone / SHARING_MARGIN { best } else { Sharing::Alone }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IN_CACHE: Update = Update { arrays: 1, bytes: 4, misses: 0 };
    const FAR_SINGLES: Update = Update { arrays: 1, bytes: 4, misses: 1 };
    const FAR_POINTS: Update = Update { arrays: 1, bytes: 12, misses: 1 };
    const WIDE_ROWS: Update = Update { arrays: 1, bytes: 1024, misses: 1 };

    #[test]
    fn two_threads_scan_unless_an_update_is_as_cheap_as_finding_it() {
        assert_eq!(choose(IN_CACHE, 2, false), Sharing::Alone);
        assert_eq!(choose(IN_CACHE, 2, true), Sharing::ScanAndKeep);
        for update in [FAR_SINGLES, FAR_POINTS, WIDE_ROWS] {
            assert_eq!(choose(update, 2, false), Sharing::ScanAndKeep);
        }
    }

    #[test]
    fn many_threads_sort() {
        for update in [IN_CACHE, FAR_SINGLES, FAR_POINTS, WIDE_ROWS] {
            assert_eq!(choose(update, 64, false), Sharing::SortByOwner);
        }
    }

    #[test]
    fn another_thread_never_adds_to_the_work_of_each() {
        for update in [IN_CACHE, FAR_SINGLES, FAR_POINTS, WIDE_ROWS] {
            let costs = (1..=256).map(|threads| update.cost(choose(update, threads, false), threads));
            assert!(costs.rev().is_sorted());
            assert_eq!(choose(update, 1, false), Sharing::Alone);
        }
    }
}
