//! What the instruction sets share in compressing, expanding and partitioning: tables of shuffles, and the loop over vectors.

use core::mem::MaybeUninit;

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
