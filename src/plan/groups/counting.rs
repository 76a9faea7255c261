//! A counting sort of picks by their labels.

use alloc::vec::Vec;

use super::list::{Draft, List, Picks, table};
use crate::Result;
use crate::kernel::Workers;
use crate::strided::share;

/// Where each group starts among the sorted picks, and those picks unless they are sorted already.
pub(super) fn sort(
    picks: &Picks,
    groups: usize,
    slices: usize,
    workers: Workers,
) -> Result<(Vec<usize>, Option<Picks>)> {
    let len = picks.labels.len();
    let label = |pick: usize| picks.labels.get(pick);
    // Each share of the picks has a table. Beyond the first, they take no more than half a word for each pick.
    let shares = workers.count().min(1 + len / 2 / groups.max(1));
    let mut offsets: Vec<usize> = table(groups.saturating_add(1))?;
    let mut others: Vec<usize> = table((shares - 1) * groups)?;
    // The last share's table ends up with the end of each group.
    let mut tables: Vec<&mut [usize]> = others.chunks_mut(groups.max(1)).chain([&mut offsets[1..]]).collect();
    workers.for_each(tables.iter_mut().enumerate(), |(k, counts)| {
        share(len, shares, k).for_each(|pick| counts[label(pick)] += 1);
    });
    let is_sorted = (0..len).map(label).is_sorted();
    let mut placed = 0;
    for group in 0..groups {
        for table in &mut tables {
            let start = placed;
            placed += table[group];
            table[group] = if is_sorted { placed } else { start };
        }
    }
    if is_sorted {
        return Ok((offsets, None));
    }
    let reads = Draft::new(len, slices)?;
    workers.for_each(tables.into_iter().enumerate(), |(k, next)| {
        for pick in share(len, shares, k) {
            let next = &mut next[label(pick)];
            reads.set(*next, picks.slice(pick));
            *next += 1;
        }
    });
    drop(others);
    let sorted = Picks { labels: labels_of(&offsets, workers)?, reads: Some(reads.finish(len)) };
    Ok((offsets, Some(sorted)))
}

/// The label of each pick, from where each group starts.
pub(super) fn labels_of(offsets: &[usize], workers: Workers) -> Result<List> {
    let groups = offsets.len() - 1;
    let labels = Draft::new(offsets[groups], groups)?;
    workers.split(groups, |groups| {
        groups.for_each(|group| (offsets[group]..offsets[group + 1]).for_each(|pick| labels.set(pick, group)));
    });
    Ok(labels.finish(offsets[groups]))
}
