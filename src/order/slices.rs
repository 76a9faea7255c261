//! Orders the rows of a matrix: by their first column, then those that tie by their second, and so on.

use alloc::vec;
use alloc::vec::Vec;

use super::codec::Codec;
use super::keys;
use super::positions::Refiner;
use super::values::Lanes;
use crate::args::Sort;
use crate::kernel::lanes::NoMemory;
use crate::kernel::{Workers, reserve};
use crate::simd::{Int, Kind, Width};
use crate::tuning::FEW_TIES;

/// Each lane is a row, and is not empty.
pub(super) fn sort<S: Int>(rows: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = rows;
    if S::BITS < i32::BITS && len > 1 {
        let words = packed(rows)?;
        let codec = Codec::new(Kind::Unsigned(Width::Four), Sort::Ascending);
        return sort(&Lanes { codec, values: &words, len: words.len() / order.len(), workers }, order);
    }
    order.iter_mut().enumerate().for_each(|(row, slot)| *slot = row);
    Refiner::default().sort(codec, order, move |row| values[row * len], workers)?;
    if len == 1 {
        return Ok(());
    }
    let tied = |a: &usize, b: &usize| codec.key(values[a * len]) == codec.key(values[b * len]);
    let lens: Vec<usize> = keys::between_ties(order, workers, tied).map(|piece| piece.len()).collect();
    workers.try_for_each(keys::cut(order, lens.into_iter()), |order| break_ties(rows, order))
}

/// Narrow keys, as many to an unsigned word as fit. The words are in the same order, and have fewer ties.
fn packed<S: Int>(&Lanes { codec, values, len, .. }: &Lanes<'_, S>) -> Result<Vec<i32>, NoMemory> {
    let per_word = size_of::<i32>() / size_of::<S>();
    let mut words = reserve(values.len() / len * len.div_ceil(per_word)).ok_or(NoMemory)?;
    let append = |word: u64, &bits: &S| word.wrapping_shl(S::BITS) | (codec.key(bits) ^ S::min_value()).unsigned();
    for row in values.chunks(len) {
        row.chunks(per_word).for_each(|columns| words.push(columns.iter().fold(0, append) as i32));
    }
    Ok(words)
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
