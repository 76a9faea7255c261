//! Orders the rows of a matrix: by their first column, then those that tie by their second, and so on.

use alloc::vec;
use alloc::vec::Vec;

use super::codec::Codec;
use super::keys;
use super::positions::{self, FEW_TIES, Refiner, sort_few};
use super::values::Lanes;
use crate::args::Sort;
use crate::memory::{NoMemory, Scratch, reserve};
use crate::primitive::{Int, Kind};
use crate::strided::{cut, lens_to_starts};

/// Columns of bytes up to which a counting pass for each beats sorting.
const COUNTED_COLUMNS: usize = 4;
/// Rows whose ties are broken together, while they are in the cache from finding them.
const TIED_ROWS: usize = 8192;

/// Each lane is a row, and is not empty.
pub(super) fn sort<S: Int>(rows: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = rows;
    if const { S::BITS == u8::BITS } && len <= COUNTED_COLUMNS && (BYTE_KEYS..=u32::MAX as usize).contains(&order.len())
    {
        return by_counting(rows, order);
    }
    if const { S::BITS < i32::BITS } && len > 1 {
        let words = packed(rows)?;
        let codec = Codec::new(Kind::Unsigned, Sort::Ascending);
        return sort(&Lanes { codec, values: &words, len: words.len() / order.len(), workers }, order);
    }
    if len == 1 {
        return positions::sort(&Lanes { len: order.len(), ..*rows }, order, &mut Scratch::default());
    }
    by_first_column(rows, order)?;
    let tied = |a: &usize, b: &usize| codec.key(values[a * len]) == codec.key(values[b * len]);
    let piece = workers.piece_len(order.len()).min(TIED_ROWS);
    let lens: Vec<usize> = keys::between_ties(order, piece, tied).map(|piece| piece.len()).collect();
    workers.try_for_each(cut(order, lens.into_iter()), |order| break_ties(rows, order))
}

const BYTE_KEYS: usize = 1 << u8::BITS;
const _: () = assert!(COUNTED_COLUMNS <= size_of::<u32>());

/// For keys of one byte: a stable pass for each column, from the last to the first. The keys of a row travel above its
/// number in one word, so that no pass reads at random.
fn by_counting<S: Int>(&Lanes { codec, values, len, .. }: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let mut scratch = Scratch::default();
    let (mut from, mut to) = scratch.slots::<u64>(2 * order.len())?.split_at_mut(order.len());
    let mut counts = [[0; BYTE_KEYS]; COUNTED_COLUMNS];
    for ((word, row), number) in from.iter_mut().zip(values.chunks_exact(len)).zip(0..) {
        let mut keys = 0;
        for (counts, &bits) in counts.iter_mut().zip(row) {
            let key = (codec.key(bits) ^ S::min_value()).unsigned();
            counts[key as usize % BYTE_KEYS] += 1;
            keys = keys << u8::BITS | key;
        }
        *word = keys << u32::BITS | number;
    }
    for (next, pass) in counts[..len].iter_mut().rev().zip(0..) {
        lens_to_starts(next);
        for &word in &*from {
            let next = &mut next[(word >> (u32::BITS + pass * u8::BITS)) as usize % BYTE_KEYS];
            to[*next] = word;
            *next += 1;
        }
        core::mem::swap(&mut from, &mut to);
    }
    order.iter_mut().zip(from).for_each(|(slot, word)| *slot = *word as u32 as usize);
    Ok(())
}

fn by_first_column<S: Int>(rows: &Lanes<'_, S>, order: &mut [usize]) -> Result<(), NoMemory> {
    let mut column = reserve(order.len())?;
    column.extend(rows.values.iter().step_by(rows.len));
    positions::sort(&Lanes { values: &column, len: order.len(), ..*rows }, order, &mut Scratch::default())
}

/// Narrow keys, as many to an unsigned word as fit. The words are in the same order, and have fewer ties.
fn packed<S: Int>(&Lanes { codec, values, len, .. }: &Lanes<'_, S>) -> Result<Vec<i32>, NoMemory> {
    let per_word = size_of::<i32>() / size_of::<S>();
    let mut words = reserve(values.len() / len * len.div_ceil(per_word))?;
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
    let mut scratch = Scratch::default();
    // Each stretch is in order by its column, and agrees on those before.
    let mut stretches = vec![(order, 0)];
    while let Some((order, column)) = stretches.pop() {
        // A loop that only fetches keeps many on their way, where one that also compared would wait for each.
        let fetched = scratch.slots(order.len())?;
        keys::fetch(fetched, &values[column..], order, len);
        let lens = fetched.chunk_by(|&a, &b| codec.key(a) == codec.key(b)).map(<[S]>::len);
        for tied in cut(order, lens).filter(|tied| tied.len() > 1) {
            let next = column + 1;
            if tied.len() <= FEW_TIES {
                sort_few(tied, |a, b| keys(a, next).cmp(keys(b, next)).then(a.cmp(&b)).is_lt());
                continue;
            }
            refiner.sort(codec, tied, &values[next..], len)?;
            if next + 1 < len {
                stretches.try_reserve(1).map_err(|_| NoMemory)?;
                stretches.push((tied, next));
            }
        }
    }
    Ok(())
}
