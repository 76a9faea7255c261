//! Orders positions by a comparison behind a reference, so that the standard library's sorts are compiled once.

use core::cmp::Ordering;

/// Compares what is at two positions.
type Comparison<'a> = dyn Fn(usize, usize) -> Ordering + 'a;

/// Numbers the positions, and brings the first `wanted` of their order to the front. Ties keep their order.
pub(crate) fn sort_positions(positions: &mut [usize], wanted: usize, compare: &Comparison<'_>) {
    number(positions);
    if wanted < positions.len() {
        select_from(0, positions, &[wanted], compare);
    }
    positions[..wanted].sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
}

/// Numbers the positions, and gives each of some ascending `ranks` the one that a stable sort would.
pub(crate) fn select_positions(positions: &mut [usize], ranks: &[usize], compare: &Comparison<'_>) {
    number(positions);
    select_from(0, positions, ranks, compare);
}

fn number(positions: &mut [usize]) {
    positions.iter_mut().enumerate().for_each(|(position, slot)| *slot = position);
}

/// The first of the positions has the rank `first`.
fn select_from(first: usize, positions: &mut [usize], ranks: &[usize], compare: &Comparison<'_>) {
    let Some(&rank) = ranks.get(ranks.len() / 2) else { return };
    let (lower, _, higher) = positions.select_nth_unstable_by(rank - first, |&a, &b| compare(a, b).then(a.cmp(&b)));
    select_from(first, lower, &ranks[..ranks.len() / 2], compare);
    select_from(rank + 1, higher, &ranks[ranks.len() / 2 + 1..], compare);
}
