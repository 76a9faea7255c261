//! A bitonic sorting network over 8 or 16 lanes at once.
//!
//! The lanes are transposed so that a *row* holds one key of each. Comparing two rows is then one `min` and one `max`, with
//! no shuffle and no branch.

use core::array;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::kernel::transpose::{SIDE, corners};
use crate::primitive::Int;
use crate::simd::portable::Vector;
use crate::simd::{Isa, keep_turns_apart, vectorised_widest};
use crate::strided::chunks;

/// The most keys in a lane.
pub(crate) const NETWORK_LEN: usize = 256;
/// The most lanes that are sorted together.
pub(super) const MOST_LANES: usize = 2 * SIDE;

/// Room for the rows, each of up to two vectors.
#[repr(align(64))]
pub(super) struct Network([Vector; 2 * NETWORK_LEN]);

/// How many lanes are sorted together: a square's, or as many as a register has keys.
#[inline(always)]
pub(super) fn lanes_at_once<K: Int>(isa: Isa) -> usize {
    isa.partitioned::<K>().max(SIDE)
}

impl Network {
    pub fn new() -> Self {
        Self([[0; 8]; _])
    }

    /// Sorts each lane of `len` keys. Panics if that is over [`NETWORK_LEN`], or unless the instruction set sorts.
    #[inline(never)]
    pub fn sort_lanes<K: Int>(&mut self, keys: &mut [K], len: usize) {
        assert!(len <= NETWORK_LEN);
        vectorised_widest(
            #[inline(always)]
            move |isa| match isa.vectors_per_register() {
                _ if !isa.sorts() => unreachable!("without vectors, the standard library sorts"),
                1 => Tables::<1>(self.0.as_chunks_mut().0).sort_lanes(isa, keys, len),
                _ => Tables::<2>(self.0.as_chunks_mut().0).sort_lanes(isa, keys, len),
            },
        );
    }
}

/// Registers of `N` vectors. Where a row takes two registers, each half is sorted in a table of its own.
struct Tables<'a, const N: usize>(&'a mut [[Vector; N]]);

impl<const N: usize> Tables<'_, N> {
    #[inline(always)]
    fn sort_lanes<K: Int>(mut self, isa: Isa, keys: &mut [K], len: usize) {
        let lanes = lanes_at_once::<K>(isa);
        let rows = len.next_multiple_of(SIDE);
        for group in chunks(0..keys.len(), lanes * len) {
            // Where there are fewer lanes, the last stands in for the rest.
            let starts =
                |square: usize| array::from_fn(|k| (group.start + (square * SIDE + k) * len).min(group.end - len));
            // A lane that is shorter than a square is moved as one all the same, if keys follow to be put back.
            let following = keys[group.end..].first_chunk::<SIDE>().copied().filter(|_| len < SIDE);
            let moved = if following.is_some() { SIDE } else { len };
            for square in 0..lanes / SIDE {
                self.load(isa, square, keys, starts(square), moved);
                for row in len..rows {
                    self.set(square, row, [K::max_value(); SIDE]);
                    keep_turns_apart();
                }
            }
            for table in self.0.chunks_mut(NETWORK_LEN).take(lanes / isa.partitioned::<K>()) {
                sort_rows::<K, N>(isa, &mut table[..rows]);
            }
            for square in 0..lanes / SIDE {
                self.store(isa, square, keys, starts(square), moved);
            }
            if let Some(following) = following {
                keys[group.end..][..SIDE].copy_from_slice(&following);
            }
        }
    }

    /// Vector `k` of a row. The remainder changes nothing, but spares a bounds check.
    #[inline(always)]
    fn vector(&mut self, row: usize, k: usize) -> &mut Vector {
        &mut self.0[k / N * NETWORK_LEN + row % NETWORK_LEN][k % N]
    }

    /// Sets the keys that one square has in a row. Those are one vector, or else this is the only square.
    #[inline(always)]
    fn set<K: Int>(&mut self, square: usize, row: usize, keys: [K; SIDE]) {
        for (k, vector) in cast_slice(&keys).iter().enumerate() {
            *self.vector(row, square + k) = *vector;
        }
    }

    #[inline(always)]
    fn get<K: Int>(&mut self, square: usize, row: usize) -> [K; SIDE] {
        let mut keys = [K::zero(); SIDE];
        for (k, vector) in cast_slice_mut(&mut keys).iter_mut().enumerate() {
            *vector = *self.vector(row, square + k);
        }
        keys
    }

    #[inline(always)]
    fn load<K: Int>(&mut self, isa: Isa, square: usize, lanes: &[K], starts: [usize; SIDE], len: usize) {
        let mut lines = [[K::zero(); SIDE]; SIDE];
        if len < SIDE {
            for row in 0..len {
                for (key, start) in lines[0].iter_mut().zip(starts) {
                    *key = lanes[start + row];
                }
                self.set(square, row, lines[0]);
                keep_turns_apart();
            }
            return;
        }
        for first in corners(len) {
            for (line, start) in lines.iter_mut().zip(starts) {
                line.copy_from_slice(&lanes[start + first..][..SIDE]);
            }
            for (row, keys) in isa.transpose(lines).into_iter().enumerate() {
                self.set(square, first + row, keys);
            }
        }
    }

    /// Writes the lanes in their order, so each overwrites what the one before spilt.
    #[inline(always)]
    fn store<K: Int>(&mut self, isa: Isa, square: usize, lanes: &mut [K], starts: [usize; SIDE], len: usize) {
        if len < SIDE {
            for row in 0..len {
                for (key, start) in self.get(square, row).into_iter().zip(starts) {
                    lanes[start + row] = key;
                }
                keep_turns_apart();
            }
            return;
        }
        let mut rows = [[K::zero(); SIDE]; SIDE];
        for first in corners(len) {
            for (row, keys) in rows.iter_mut().enumerate() {
                *keys = self.get(square, first + row);
            }
            for (line, start) in isa.transpose(rows).iter().zip(starts) {
                lanes[start + first..][..SIDE].copy_from_slice(line);
            }
        }
    }
}

/// Eight rows, each of one register.
type Block<const N: usize> = [[Vector; N]; SIDE];

/// Compares each of these pairs of eight rows. So few at a time are always unrolled, and stay in registers.
#[inline(always)]
fn layer<K: Int, const N: usize, const PAIRS: usize>(isa: Isa, rows: &mut Block<N>, pairs: [(usize, usize); PAIRS]) {
    for &(low, high) in &pairs {
        [rows[low], rows[high]] = isa.order::<K, N>(rows[low], rows[high]);
    }
}

#[inline(always)]
fn sort_eight<K: Int, const N: usize>(isa: Isa, mut rows: Block<N>) -> Block<N> {
    layer::<K, N, _>(isa, &mut rows, [(0, 1), (2, 3), (4, 5), (6, 7)]);
    layer::<K, N, _>(isa, &mut rows, [(0, 2), (1, 3), (4, 6), (5, 7)]);
    layer::<K, N, _>(isa, &mut rows, [(1, 2), (5, 6)]);
    layer::<K, N, _>(isa, &mut rows, [(0, 4), (1, 5), (2, 6), (3, 7)]);
    layer::<K, N, _>(isa, &mut rows, [(2, 4), (3, 5)]);
    layer::<K, N, _>(isa, &mut rows, [(1, 2), (3, 4), (5, 6)]);
    rows
}

/// Sorts eight rows that are bitonic already.
#[inline(always)]
fn merge_eight<K: Int, const N: usize>(isa: Isa, mut rows: Block<N>) -> Block<N> {
    layer::<K, N, _>(isa, &mut rows, [(0, 4), (1, 5), (2, 6), (3, 7)]);
    layer::<K, N, _>(isa, &mut rows, [(0, 2), (1, 3), (4, 6), (5, 7)]);
    layer::<K, N, _>(isa, &mut rows, [(0, 1), (2, 3), (4, 5), (6, 7)]);
    rows
}

/// Every comparison puts the lesser key first. So rows beyond the end act as if they held the greatest key, and their
/// comparisons are skipped.
#[inline(always)]
fn sort_rows<K: Int, const N: usize>(isa: Isa, rows: &mut [[Vector; N]]) {
    let blocks = rows.as_chunks_mut::<SIDE>().0;
    for block in &mut *blocks {
        *block = sort_eight::<K, N>(isa, *block);
        keep_turns_apart();
    }
    let mut sorted = 1;
    while sorted < blocks.len() {
        for pair in blocks.chunks_mut(2 * sorted).filter(|pair| pair.len() > sorted) {
            // Meeting the second run in a mirror leaves two bitonic halves, all of one below all of the other.
            let (first, second) = pair.split_at_mut(sorted);
            for (low, high) in first.iter_mut().rev().zip(second) {
                exchange::<K, N>(isa, low, high, |row| SIDE - 1 - row);
            }
            let mut gap = sorted / 2;
            while gap > 0 {
                for (first, second) in pair.chunks_mut(2 * gap).filter_map(|half| half.split_at_mut_checked(gap)) {
                    for (low, high) in first.iter_mut().zip(second) {
                        exchange::<K, N>(isa, low, high, |row| row);
                    }
                }
                gap /= 2;
            }
            for block in pair {
                *block = merge_eight::<K, N>(isa, *block);
                keep_turns_apart();
            }
        }
        sorted *= 2;
    }
}

#[inline(always)]
fn exchange<K: Int, const N: usize>(
    isa: Isa,
    low: &mut Block<N>,
    high: &mut Block<N>,
    partner: impl Fn(usize) -> usize,
) {
    for row in 0..SIDE {
        [low[row], high[partner(row)]] = isa.order::<K, N>(low[row], high[partner(row)]);
    }
    keep_turns_apart();
}
