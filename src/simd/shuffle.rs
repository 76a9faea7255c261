//! What the instruction sets share in moving lanes about: tables of shuffles, and the loops over vectors.

use core::mem::MaybeUninit;

use bytemuck::{Pod, cast as recast};

use super::portable;

/// In a shuffle for expanding, a lane that keeps its old value.
const KEEP: u8 = 0x80;

/// For each mask of lanes, the shuffle that moves its lanes to the front. A lane is `parts` entries wide.
pub const fn compressions<const ENTRIES: usize, const MASKS: usize>(parts: usize) -> [[u8; ENTRIES]; MASKS] {
    shuffles(parts, false)
}

/// For each mask of lanes, the shuffle that spreads the front lanes over its own. Its other entries are negative.
pub const fn expansions<const ENTRIES: usize, const MASKS: usize>(parts: usize) -> [[u8; ENTRIES]; MASKS] {
    shuffles(parts, true)
}

/// For each mask of lanes, the shuffle that moves its lanes to the back and the others to the front.
pub const fn partitions<const ENTRIES: usize, const MASKS: usize>(parts: usize) -> [[u8; ENTRIES]; MASKS] {
    let compressions = compressions::<ENTRIES, MASKS>(parts);
    let mut table = compressions;
    let mut mask = 0;
    while mask < MASKS {
        let front = ENTRIES - parts * mask.count_ones() as usize;
        let mut entry = 0;
        while entry < ENTRIES {
            table[mask][entry] =
                if entry < front { compressions[MASKS - 1 - mask][entry] } else { compressions[mask][entry - front] };
            entry += 1;
        }
        mask += 1;
    }
    table
}

const fn shuffles<const ENTRIES: usize, const MASKS: usize>(parts: usize, expands: bool) -> [[u8; ENTRIES]; MASKS] {
    let mut table = [[if expands { KEEP } else { 0 }; ENTRIES]; MASKS];
    let mut mask = 0;
    while mask < MASKS {
        let mut entry = 0;
        let mut packed = 0;
        while entry < ENTRIES {
            if mask >> (entry / parts) & 1 == 1 {
                if expands {
                    table[mask][entry] = packed as u8;
                } else {
                    table[mask][packed] = entry as u8;
                }
                packed += 1;
            }
            entry += 1;
        }
        mask += 1;
    }
    table
}

/// Goes through 64 spread elements `lanes` at a time, calling `step(mask, spread, packed)` with where those lanes
/// start on each side. The packed side never runs ahead, so `lanes` elements from either start are within the 64.
#[inline(always)]
fn by_vectors(lanes: usize, bits: u64, mut step: impl FnMut(u64, usize, usize)) {
    let mut packed = 0;
    for vector in 0..64 / lanes {
        let mask = bits >> (vector * lanes) & (u64::MAX >> (64 - lanes));
        step(mask, vector * lanes, packed);
        packed += mask.count_ones() as usize;
    }
}

/// Compresses 64 elements. `step(mask, from, to)` may read `lanes` elements at `from` and write as many at `to`.
#[inline(always)]
pub fn compress_by_vectors<T>(
    lanes: usize,
    bits: u64,
    src: &[T; 64],
    dst: &mut [MaybeUninit<T>; 64],
    step: impl Fn(u64, *const T, *mut T),
) {
    let to = dst.as_mut_ptr().cast::<T>();
    by_vectors(
        lanes,
        bits,
        #[inline(always)]
        |mask, spread, packed| step(mask, src.as_ptr().wrapping_add(spread), to.wrapping_add(packed)),
    );
}

/// Expands into 64 slots. `step(mask, from, to)` may read `lanes` elements at `from` and update as many at `to`.
#[inline(always)]
pub fn expand_by_vectors<T>(
    lanes: usize,
    bits: u64,
    src: &[T; 64],
    dst: &mut [T; 64],
    step: impl Fn(u64, *const T, *mut T),
) {
    let to = dst.as_mut_ptr();
    by_vectors(
        lanes,
        bits,
        #[inline(always)]
        |mask, spread, packed| step(mask, src.as_ptr().wrapping_add(packed), to.wrapping_add(spread)),
    );
}

/// Interleaves the first half of the rows with the second. Doing so once for each bit of a row's number transposes.
#[inline(always)]
pub fn riffle<V: Copy, const N: usize>(rows: [V; N], zip: impl Fn(V, V) -> [V; 2]) -> [V; N] {
    let mut mixed = rows;
    for k in 0..N / 2 {
        [mixed[2 * k], mixed[2 * k + 1]] = zip(rows[k], rows[k + N / 2]);
    }
    mixed
}

/// Transposes in vectors of 16 bytes. `zip` interleaves the elements of two.
#[inline(always)]
pub fn transpose_by_zips<T: Pod, V: Pod>(square: [[T; 8]; 8], zip: impl Fn(V, V) -> [V; 2] + Copy) -> [[T; 8]; 8] {
    match size_of::<T>() {
        1 => recast(riffle(riffle(riffle(recast::<_, [V; 4]>(square), zip), zip), zip)),
        2 => recast(riffle(riffle(riffle(recast::<_, [V; 8]>(square), zip), zip), zip)),
        4 => recast(by_blocks::<V, 4, 2>(recast(square), |block| riffle(riffle(block, zip), zip))),
        8 => recast(by_blocks::<V, 2, 4>(recast(square), |block| riffle(block, zip))),
        _ => portable::transpose(square),
    }
}

/// Transposes rows of `ACROSS` vectors, given a way to transpose a block of one vector from each of `HEIGHT` rows.
#[inline(always)]
fn by_blocks<V: Copy, const HEIGHT: usize, const ACROSS: usize>(
    rows: [[V; ACROSS]; 8],
    transpose: impl Fn([V; HEIGHT]) -> [V; HEIGHT],
) -> [[V; ACROSS]; 8] {
    let mut columns = rows;
    for down in 0..ACROSS {
        for across in 0..ACROSS {
            let block = transpose(core::array::from_fn(|k| rows[down * HEIGHT + k][across]));
            for k in 0..HEIGHT {
                columns[across * HEIGHT + k][down] = block[k];
            }
        }
    }
    columns
}
