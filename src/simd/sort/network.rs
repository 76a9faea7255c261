//! A bitonic sorting network over eight lanes at once.
//!
//! The lanes are turned so that a *row* holds one key of each. Comparing two rows is then one `min` and one `max`, with
//! no shuffle and no branch.

use core::array;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::simd::arch::portable::Vector;
use crate::simd::transpose::SIDE;
use crate::simd::{Int, Isa, keep_turns_apart, vectorised_widest};
use crate::strided::chunks;
use crate::tuning::NETWORK_LEN;

/// Rows of `i64` are two vectors wide, and each half is sorted in a table of its own.
type Tables = [[Vector; NETWORK_LEN]; 2];

/// Room for the rows.
#[repr(align(32))]
pub(super) struct Network(Tables);

impl Network {
    pub fn new() -> Self {
        Self([[[0; 8]; NETWORK_LEN]; 2])
    }

    /// Sorts each lane of `len` keys. Panics if that is over [`NETWORK_LEN`].
    #[inline(never)]
    pub fn sort_lanes<K: Int>(&mut self, keys: &mut [K], len: usize) {
        let tables = &mut self.0;
        let rows = len.next_multiple_of(SIDE);
        vectorised_widest(
            #[inline(always)]
            move |isa| {
                for group in chunks(0..keys.len(), SIDE * len) {
                    // Where there are fewer lanes, the last stands in for the rest.
                    let starts = array::from_fn(|lane| (group.start + lane * len).min(group.end - len));
                    // A lane that is shorter than a square is moved as one all the same, if keys follow to be put back.
                    let following = keys[group.end..].first_chunk::<SIDE>().copied().filter(|_| len < SIDE);
                    let moved = if following.is_some() { SIDE } else { len };
                    load(isa, tables, keys, starts, moved);
                    for row in len..rows {
                        set_row(tables, row, [K::max_value(); SIDE]);
                    }
                    for table in &mut tables[..size_of::<K>() / 4] {
                        sort_rows::<K>(isa, &mut table[..rows]);
                    }
                    store(isa, tables, keys, starts, moved);
                    if let Some(following) = following {
                        keys[group.end..][..SIDE].copy_from_slice(&following);
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn set_row<K: Int>(tables: &mut Tables, row: usize, keys: [K; SIDE]) {
    for (table, vector) in tables.iter_mut().zip(cast_slice(&keys)) {
        table[row] = *vector;
    }
}

#[inline(always)]
fn get_row<K: Int>(tables: &Tables, row: usize) -> [K; SIDE] {
    let mut keys = [K::zero(); SIDE];
    for (table, vector) in tables.iter().zip(cast_slice_mut(&mut keys)) {
        *vector = table[row];
    }
    keys
}

/// Where the squares of lanes start. The last overlaps the one before it.
#[inline(always)]
fn corners(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(SIDE)).map(move |k| (k * SIDE).min(len - SIDE))
}

#[inline(always)]
fn load<K: Int>(isa: Isa, tables: &mut Tables, lanes: &[K], starts: [usize; SIDE], len: usize) {
    let mut square = [[K::zero(); SIDE]; SIDE];
    if len < SIDE {
        for row in 0..len {
            for (key, start) in square[0].iter_mut().zip(starts) {
                *key = lanes[start + row];
            }
            set_row(tables, row, square[0]);
            keep_turns_apart();
        }
        return;
    }
    for first in corners(len) {
        for (line, start) in square.iter_mut().zip(starts) {
            line.copy_from_slice(&lanes[start + first..][..SIDE]);
        }
        for (row, keys) in isa.transpose(square).into_iter().enumerate() {
            set_row(tables, first + row, keys);
        }
    }
}

/// Writes the lanes in their order, so each overwrites what the one before spilt.
#[inline(always)]
fn store<K: Int>(isa: Isa, tables: &Tables, lanes: &mut [K], starts: [usize; SIDE], len: usize) {
    if len < SIDE {
        for row in 0..len {
            for (key, start) in get_row(tables, row).into_iter().zip(starts) {
                lanes[start + row] = key;
            }
            keep_turns_apart();
        }
        return;
    }
    let mut square = [[K::zero(); SIDE]; SIDE];
    for first in corners(len) {
        for (row, keys) in square.iter_mut().enumerate() {
            *keys = get_row(tables, first + row);
        }
        for (line, start) in isa.transpose(square).iter().zip(starts) {
            lanes[start + first..][..SIDE].copy_from_slice(line);
        }
    }
}

/// Compares each of these pairs of eight rows. So few at a time are always unrolled, and stay in registers.
#[inline(always)]
fn layer<K: Int, const N: usize>(isa: Isa, rows: &mut [Vector; SIDE], pairs: [(usize, usize); N]) {
    for &(low, high) in &pairs {
        [rows[low], rows[high]] = isa.order::<K>(rows[low], rows[high]);
    }
}

#[inline(always)]
fn sort_eight<K: Int>(isa: Isa, mut rows: [Vector; SIDE]) -> [Vector; SIDE] {
    layer::<K, _>(isa, &mut rows, [(0, 1), (2, 3), (4, 5), (6, 7)]);
    layer::<K, _>(isa, &mut rows, [(0, 2), (1, 3), (4, 6), (5, 7)]);
    layer::<K, _>(isa, &mut rows, [(1, 2), (5, 6)]);
    layer::<K, _>(isa, &mut rows, [(0, 4), (1, 5), (2, 6), (3, 7)]);
    layer::<K, _>(isa, &mut rows, [(2, 4), (3, 5)]);
    layer::<K, _>(isa, &mut rows, [(1, 2), (3, 4), (5, 6)]);
    rows
}

/// Sorts eight rows that are bitonic already.
#[inline(always)]
fn merge_eight<K: Int>(isa: Isa, mut rows: [Vector; SIDE]) -> [Vector; SIDE] {
    layer::<K, _>(isa, &mut rows, [(0, 4), (1, 5), (2, 6), (3, 7)]);
    layer::<K, _>(isa, &mut rows, [(0, 2), (1, 3), (4, 6), (5, 7)]);
    layer::<K, _>(isa, &mut rows, [(0, 1), (2, 3), (4, 5), (6, 7)]);
    rows
}

/// Every comparison puts the lesser key first. So rows beyond the end act as if they held the greatest key, and their
/// comparisons are skipped.
#[inline(always)]
fn sort_rows<K: Int>(isa: Isa, rows: &mut [Vector]) {
    let blocks = rows.as_chunks_mut::<SIDE>().0;
    for block in &mut *blocks {
        *block = sort_eight::<K>(isa, *block);
        keep_turns_apart();
    }
    let mut sorted = 1;
    while sorted < blocks.len() {
        for pair in blocks.chunks_mut(2 * sorted).filter(|pair| pair.len() > sorted) {
            // Meeting the second run in a mirror leaves two bitonic halves, all of one below all of the other.
            let (first, second) = pair.split_at_mut(sorted);
            for (low, high) in first.iter_mut().rev().zip(second) {
                exchange::<K>(isa, low, high, |row| SIDE - 1 - row);
            }
            let mut gap = sorted / 2;
            while gap > 0 {
                for (first, second) in pair.chunks_mut(2 * gap).filter_map(|half| half.split_at_mut_checked(gap)) {
                    for (low, high) in first.iter_mut().zip(second) {
                        exchange::<K>(isa, low, high, |row| row);
                    }
                }
                gap /= 2;
            }
            for block in pair {
                *block = merge_eight::<K>(isa, *block);
                keep_turns_apart();
            }
        }
        sorted *= 2;
    }
}

#[inline(always)]
fn exchange<K: Int>(isa: Isa, low: &mut [Vector; SIDE], high: &mut [Vector; SIDE], partner: impl Fn(usize) -> usize) {
    for row in 0..SIDE {
        [low[row], high[partner(row)]] = isa.order::<K>(low[row], high[partner(row)]);
    }
    keep_turns_apart();
}
