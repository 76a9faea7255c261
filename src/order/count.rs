//! Counts labels in one pass, where there are few enough for each thread to have a table of its own.

use alloc::vec::Vec;
use core::ops::Range;

use crate::kernel::{Bounds, Integers, Workers, zeros};
use crate::strided::{Few, share};
use crate::tuning::{COUNT_COST, COUNTS_PER_LABEL, LIST_LEN, PRIVATE_COUNTS, SPARE_COUNTS};

/// How often each label occurs, up to the greatest. `None` if one is negative, or they are too sparse for this.
pub(crate) fn in_tables(labels: &Integers<'_>, workers: Workers) -> Option<Vec<usize>> {
    let labels = labels.in_memory_order();
    let len = labels.layout().len();
    let workers = workers.worth(len, COUNT_COST);
    let mut tables: Few<Option<Vec<usize>>> = (0..workers.count()).map(|_| None).collect();
    workers
        .for_each(tables.iter_mut().enumerate(), |(k, table)| *table = count(&labels, share(len, workers.count(), k)));
    let mut counts = tables.into_iter().reduce(|a, b| Some(add(a?, b?)))??;
    counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
    Some(counts)
}

fn add(a: Vec<usize>, b: Vec<usize>) -> Vec<usize> {
    let (mut longer, shorter) = if a.len() < b.len() { (b, a) } else { (a, b) };
    longer.iter_mut().zip(shorter).for_each(|(total, count)| *total += count);
    longer
}

fn count(labels: &Integers<'_>, mut positions: Range<usize>) -> Option<Vec<usize>> {
    let most = positions.len().saturating_mul(COUNTS_PER_LABEL).max(PRIVATE_COUNTS);
    let mut counts = Vec::new();
    let mut list = [0; LIST_LEN];
    while let Some(stop) = labels.count(positions.clone(), &mut counts) {
        // The table grows to hold that label, some after it, and the last, which is the greatest if they are sorted.
        positions.start = stop;
        let list = &mut list[..positions.len().min(LIST_LEN)];
        labels.to_offsets(stop, Bounds::below(most), 1, true, list).then_some(())?;
        let mut last = [0];
        labels.to_offsets(positions.end - 1, Bounds::below(most), 1, true, &mut last).then_some(())?;
        let len = list.iter().chain(&last).max()?.unsigned_abs() + 1;
        let longer = zeros((len + len / SPARE_COUNTS).max(2 * counts.len()))?;
        counts = add(counts, longer);
    }
    Some(counts)
}
