//! Counts labels in one pass. A table grows as greater labels come, and each thread has its own.

use alloc::vec::Vec;

use crate::drive::{IntegerInput, Integers};
use crate::kernel::index;
use crate::memory::{sparse_zeros, zeros};
use crate::strided::{Few, share};
use crate::threads::Workers;

/// The work of counting one label.
const COUNT_COST: usize = 10;

/// How often each label occurs, up to the greatest and for at least `least_len`.
/// `None` if one is negative, or there is no room for so many counts.
#[inline(always)]
pub(crate) fn labels(labels: IntegerInput<'_>, least_len: usize, workers: Workers) -> Option<Vec<usize>> {
    let workers = workers.worth(labels.len(), COUNT_COST);
    if !workers.is_one() {
        return shared(labels, least_len, workers);
    }
    let mut table = Table::new(least_len, labels.len())?;
    if labels.len() > 4096 {
        table.grow(greatest_of_ends(&labels.view()))?;
    }
    labels.all_in_any_order(&mut |block| table.add(block)).then(|| table.finish())
}

fn shared(labels: IntegerInput<'_>, least_len: usize, workers: Workers) -> Option<Vec<usize>> {
    let (labels, len) = (labels.view().in_memory_order(), labels.len());
    // Each table is cleared and added, which its share of the labels must repay.
    let likely = greatest_of_ends(&labels);
    let workers = workers.at_most((len as u64 / likely.max(least_len as u64).max(1)) as usize / 2);
    let mut tables: Few<Option<Table>> = (0..workers.count()).map(|_| None).collect();
    workers.for_each(tables.iter_mut().enumerate(), |(k, slot)| {
        let Some(mut table) = Table::new(least_len, len) else { return };
        let Some(()) = table.grow(likely) else { return };
        *slot = labels.all(share(len, workers.count(), k), &mut |block| table.add(block)).then_some(table);
    });
    let mut tables: Vec<Vec<usize>> =
        tables.into_iter().map(|table| table.map(Table::finish)).collect::<Option<_>>()?;
    let mut totals = tables.swap_remove((0..tables.len()).max_by_key(|&k| tables[k].len())?);
    let workers = workers.worth(totals.len(), tables.len() * size_of::<usize>());
    let piece = workers.piece_len(totals.len());
    workers.for_each(totals.chunks_mut(piece).enumerate(), |(k, totals)| {
        tables.iter().for_each(|table| add(totals, table.get(k * piece..).unwrap_or(&[])));
    });
    Some(totals)
}

/// It is nearly the greatest of all, whether the labels are sorted or random.
fn greatest_of_ends(labels: &Integers<'_>) -> u64 {
    let mut greatest = 0;
    for end in [0..labels.len().min(256), labels.len().saturating_sub(256)..labels.len()] {
        labels.for_each(end, &mut |block| greatest = index::greatest(block).max(greatest));
    }
    greatest
}

/// Where most of the counts are 0, the pages of those totals stay untouched.
fn add(totals: &mut [usize], counts: &[usize]) {
    for (totals, counts) in totals.chunks_mut(64).zip(counts.chunks(64)) {
        if counts.iter().fold(0, |any, count| any | count) != 0 {
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
    }
}

/// A few labels leave most pages of a long table untouched, unless those are huge.
#[inline]
fn is_sparse(len: usize, labels: usize) -> bool {
    len / 64 > labels
}

struct Table {
    counts: Vec<usize>,
    least_len: usize,
    /// How many labels there are in all.
    labels: usize,
}

impl Table {
    #[inline]
    fn new(least_len: usize, labels: usize) -> Option<Self> {
        Some(Self { counts: Self::room(least_len, labels)?, least_len, labels })
    }

    #[inline]
    fn room(len: usize, labels: usize) -> Option<Vec<usize>> {
        if is_sparse(len, labels) { sparse_zeros(len) } else { zeros(len) }.ok()
    }

    /// Says whether each label has a count.
    #[inline]
    fn add(&mut self, labels: &[u64]) -> bool {
        let rest = &labels[index::count(labels, &mut self.counts)..];
        rest.is_empty()
            || (self.grow(index::greatest(rest)).is_some() && index::count(rest, &mut self.counts) == rest.len())
    }

    /// Makes room for a label.
    fn grow(&mut self, label: u64) -> Option<()> {
        let needed = usize::try_from(label).ok()?.checked_add(1)?;
        if needed <= self.counts.len() {
            return Some(());
        }
        // Greater labels may follow.
        let roomy = needed.saturating_add(needed / 32).max(2 * self.counts.len());
        let mut longer = Self::room(roomy, self.labels).or_else(|| Self::room(needed, self.labels))?;
        add(&mut longer, &self.counts);
        self.counts = longer;
        Some(())
    }

    #[inline]
    fn finish(mut self) -> Vec<usize> {
        if self.counts.len() > self.least_len {
            let last = self.counts.iter().rposition(|&count| count > 0);
            self.counts.truncate(last.map_or(0, |last| last + 1).max(self.least_len));
            // An allocator may shrink by copying, which would touch every page.
            if !is_sparse(self.counts.len(), self.labels) {
                self.counts.shrink_to_fit();
            }
        }
        self.counts
    }
}
