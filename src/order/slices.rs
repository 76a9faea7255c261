//! Orders the rows of a matrix: by their first column, then those that tie by their second, and so on.

use alloc::vec;

use super::keys;
use super::positions::Refiner;
use super::values::Lanes;
use crate::kernel::Workers;
use crate::kernel::lanes::NoMemory;
use crate::simd::Int;
use crate::tuning::FEW_TIES;

/// Each lane is a row, and is not empty.
pub(super) fn sort<S: Int>(rows: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = rows;
    order.iter_mut().enumerate().for_each(|(row, slot)| *slot = row);
    Refiner::default().sort(codec, order, move |row| values[row * len], workers)?;
    if len == 1 {
        return Ok(());
    }
    let tied = |a: &usize, b: &usize| codec.key(values[a * len]) == codec.key(values[b * len]);
    let lens: vec::Vec<usize> = keys::between_ties(order, workers, tied).map(|piece| piece.len()).collect();
    workers.try_for_each(keys::cut(order, lens.into_iter()), |order| break_ties(rows, order))
}

/// The rows are in order by their first column.
fn break_ties<S: Int>(&Lanes { codec, values, len, .. }: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let keys = |row: usize, column: usize| values[row * len..][column..len].iter().map(|&bits| codec.key(bits));
    let mut refiner = Refiner::default();
    // Each stretch is in order by its column, and agrees on those before.
    let mut stretches = vec![(order, 0)];
    while let Some((order, column)) = stretches.pop() {
        let key = |row: usize| codec.key(values[row * len + column]);
        for tied in order.chunk_by_mut(|&a, &b| key(a) == key(b)).filter(|tied| tied.len() > 1) {
            let next = column + 1;
            if tied.len() <= FEW_TIES {
                tied.sort_unstable_by(|&a, &b| keys(a, next).cmp(keys(b, next)).then(a.cmp(&b)));
                continue;
            }
            refiner.sort(codec, tied, move |row| values[row * len + next], Workers::ONE)?;
            if next + 1 < len {
                stretches.try_reserve(1).map_err(|_| NoMemory)?;
                stretches.push((tied, next));
            }
        }
    }
    Ok(())
}
