//! Finds the first position of the least key.

use core::array;

use bytemuck::{cast, cast_slice};
use itertools::izip;

use super::codec::Codec;
use crate::kernel::extreme;
use crate::kernel::transpose::{SIDE, corners};
use crate::memory::{NoMemory, Scratch};
use crate::primitive::Int;
use crate::simd::{Isa, keep_store_whole, keep_turns_apart, vectorised_widest};

/// Elements of a lane or a row from which vectors go along it.
pub(super) const VECTOR_LANE: usize = 16;
/// Bytes whose least key is found at a time, and of which the best are read again.
const BLOCK: usize = 2 << 10;

/// Writes a position for each lane.
pub(super) fn of_lanes<S: Int>(codec: Codec<S>, values: &[S], len: usize, slots: &mut [usize]) {
    if len < VECTOR_LANE {
        if Codec::<S>::HAS_FLOATS && codec.is_float() {
            of_tiny_lanes(move |bits| codec.key_of::<true>(bits), values, len, slots);
        } else {
            of_tiny_lanes(move |bits| codec.key_of::<false>(bits), values, len, slots);
        }
    } else if len <= 3 * BLOCK / size_of::<S>() {
        // Reading a block again would cost more than it saves.
        of_short_lanes(codec, values, len, slots);
    } else {
        of_long_lanes(codec, values, len, slots);
    }
}

/// The lanes are no longer than a few blocks.
fn of_short_lanes<S: Int>(codec: Codec<S>, values: &[S], len: usize, slots: &mut [usize]) {
    // Floats are in the order of their keys unless there is a NaN, and take fewer steps to compare.
    let done = match (codec.is_float(), S::BITS, codec.is_descending()) {
        (true, 32, false) => extreme::positions::<f32, false>(cast_slice(values), len, slots),
        (true, 32, true) => extreme::positions::<f32, true>(cast_slice(values), len, slots),
        (true, 64, false) => extreme::positions::<f64, false>(cast_slice(values), len, slots),
        (true, 64, true) => extreme::positions::<f64, true>(cast_slice(values), len, slots),
        _ => 0,
    };
    let values = &values[done * len..];
    let slots = &mut slots[done..];
    if Codec::<S>::HAS_FLOATS && codec.is_float() {
        of_short_lanes_by(move |bits| codec.key_of::<true>(bits), values, len, slots);
    } else {
        of_short_lanes_by(move |bits| codec.key_of::<false>(bits), values, len, slots);
    }
}

#[inline(never)]
fn of_short_lanes_by<S: Int>(key: impl Fn(S) -> S + Copy, values: &[S], len: usize, slots: &mut [usize]) {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            for (slot, lane) in slots.iter_mut().zip(values.chunks_exact(len)) {
                // Positions as wide as the keys fill a vector alike, but a byte is too narrow for them.
                *slot =
                    if const { S::BITS > 8 } { in_groups::<S, S>(key, lane) } else { in_groups::<S, i16>(key, lane) };
                keep_turns_apart();
            }
        },
    );
}

/// The lanes are too short for a vector, so each vector has one element of eight lanes.
#[inline(never)]
fn of_tiny_lanes<S: Int>(key: impl Fn(S) -> S + Copy, values: &[S], len: usize, slots: &mut [usize]) {
    // A square may reach past the end of its lanes, so the last few are left out of them.
    let spare = if len < SIDE { (SIDE - 1) / len } else { 0 };
    let (groups, rest) = slots.split_at_mut(slots.len().saturating_sub(spare) / SIDE * SIDE);
    let last_values = &values[groups.len() * len..];
    if !groups.is_empty() {
        vectorised_widest(
            #[inline(always)]
            move |isa| {
                for (k, group) in groups.as_chunks_mut().0.iter_mut().enumerate() {
                    *group = in_squares(isa, key, &values[k * SIDE * len..], len);
                    keep_turns_apart();
                }
            },
        );
    }
    for (slot, lane) in rest.iter_mut().zip(last_values.chunks(len)) {
        let mut least = S::max_value();
        let mut found = 0;
        for (position, key) in lane.iter().map(|&bits| key(bits)).enumerate() {
            found = core::hint::select_unpredictable(key < least, position, found);
            least = least.min(key);
            keep_turns_apart();
        }
        *slot = found;
    }
}

/// The positions in the first eight lanes, which are transposed in one square, or in two that overlap.
#[inline(always)]
fn in_squares<S: Int>(isa: Isa, key: impl Fn(S) -> S, values: &[S], len: usize) -> [usize; SIDE] {
    let mut least = [S::max_value(); SIDE];
    let mut found = [S::zero(); SIDE];
    for first in corners(len.max(SIDE)) {
        let square = array::from_fn(|lane| *values[lane * len + first..].first_chunk().expect("a square fits"));
        let columns: [[S; SIDE]; SIDE] = isa.transpose(square);
        for (step, column) in columns.iter().enumerate() {
            let position = S::wrapped((first + step) as i64);
            for k in 0..SIDE {
                let key = key(column[k]);
                found[k] = if key < least[k] { position } else { found[k] };
                least[k] = least[k].min(key);
            }
            if step + 1 == len {
                break;
            }
        }
    }
    // With the positions in memory, the compiler fits its vectors to the keys and not to `usize`.
    core::hint::black_box(found).map(|position| position.unsigned() as usize)
}

/// Keeps the least key of each place in a group, and where its group starts. The last overlaps the one before it.
#[inline(always)]
fn in_groups<S: Int, P: Int>(key: impl Fn(S) -> S, lane: &[S]) -> usize {
    let mut least = [S::max_value(); VECTOR_LANE];
    let mut found = [P::zero(); VECTOR_LANE];
    for start in (0..lane.len().div_ceil(VECTOR_LANE)).map(|k| (k * VECTOR_LANE).min(lane.len() - VECTOR_LANE)) {
        let group = lane[start..].first_chunk::<VECTOR_LANE>().expect("the group is within the lane");
        for k in 0..VECTOR_LANE {
            let key = key(group[k]);
            found[k] = found[k].max(if key < least[k] { P::wrapped(start as i64) } else { P::zero() });
            least[k] = least[k].min(key);
        }
        keep_turns_apart();
    }
    let overall = least.into_iter().fold(S::max_value(), S::min);
    let mut first = P::max_value();
    for k in 0..VECTOR_LANE {
        let position = found[k].wrapping_add(&P::wrapped(k as i64));
        first = first.min(position | if least[k] == overall { P::zero() } else { P::max_value() });
    }
    first.unsigned() as usize
}

/// Finds the first block with the least key, and then its place in that block.
#[inline(never)]
fn of_long_lanes<S: Int>(codec: Codec<S>, values: &[S], len: usize, slots: &mut [usize]) {
    let block_len = BLOCK / size_of::<S>();
    for (slot, lane) in slots.chunks_mut(1).zip(values.chunks(len)) {
        let end = len.min(block_len * (best_block(codec, lane, block_len) + 1));
        // A last block that is short takes in keys from the one before it, all of which are greater.
        let start = end.saturating_sub(block_len);
        of_short_lanes(codec, &lane[start..end], end - start, slot);
        slot[0] += start;
    }
}

fn best_block<S: Int>(codec: Codec<S>, lane: &[S], block_len: usize) -> usize {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            let mut least = S::max_value();
            let mut best = 0;
            for (k, block) in lane.chunks(block_len).enumerate() {
                let own = match extreme_float(codec, block) {
                    Some(bits) => codec.key(bits),
                    None => block.iter().fold(S::max_value(), |least, &bits| least.min(codec.key(bits))),
                };
                best = if own < least { k } else { best };
                least = least.min(own);
                if least == S::min_value() {
                    break;
                }
            }
            best
        },
    )
}

/// The value with the least key, if comparing floats finds it.
#[inline(always)]
fn extreme_float<S: Int>(codec: Codec<S>, values: &[S]) -> Option<S> {
    match (codec.is_float(), S::BITS, codec.is_descending()) {
        (true, 32, false) => extreme::value::<f32, false>(cast_slice(values)).map(cast),
        (true, 32, true) => extreme::value::<f32, true>(cast_slice(values)).map(cast),
        (true, 64, false) => extreme::value::<f64, false>(cast_slice(values)).map(cast),
        (true, 64, true) => extreme::value::<f64, true>(cast_slice(values)).map(cast),
        _ => None,
    }
}

/// Writes a position for each of the first `width` columns of each sheet, whose rows are `pitch` apart.
pub(super) fn of_columns<S: Int>(
    codec: Codec<S>,
    values: &[S],
    [rows, pitch, width]: [usize; 3],
    slots: &mut [usize],
) -> Result<(), NoMemory> {
    let mut scratch = Scratch::default();
    let (least, found) = scratch.slots::<S>(2 * width)?.split_at_mut(width);
    // Rows are numbered in the keys' own type, so that both fill a vector alike. That goes only so far.
    let band = usize::try_from(S::max_value().into()).unwrap_or(usize::MAX);
    vectorised_widest(
        #[inline(always)]
        move |_| {
            for (sheet, slots) in slots.chunks_mut(width).enumerate() {
                least.fill(S::max_value());
                for first in (0..rows).step_by(band) {
                    found.fill(!S::zero());
                    for row in 0..band.min(rows - first) {
                        let values = &values[(sheet * rows + first + row) * pitch..][..width];
                        let row = S::wrapped(row as i64);
                        if Codec::<S>::HAS_FLOATS && codec.is_float() {
                            improve(move |bits| codec.key_of::<true>(bits), least, found, values, row);
                        } else {
                            improve(move |bits| codec.key_of::<false>(bits), least, found, values, row);
                        }
                    }
                    let rows = slots.iter_mut().zip(&*found);
                    if first == 0 {
                        rows.for_each(|(slot, &row)| *slot = row.max(S::zero()).unsigned() as usize);
                        continue;
                    }
                    for (slot, &row) in rows {
                        let later = first.wrapping_add(row.unsigned() as usize);
                        *slot = core::hint::select_unpredictable(row < S::zero(), *slot, later);
                        keep_turns_apart();
                    }
                }
            }
        },
    );
    Ok(())
}

#[inline(always)]
fn improve<S: Int>(key: impl Fn(S) -> S, least: &mut [S], found: &mut [S], values: &[S], row: S) {
    let step = |least: &mut S, found: &mut S, bits: S| {
        let key = key(bits);
        // Rows ascend, so `max` keeps the latest. A choice of the old value would become a masked store, slow on AMD.
        *found = (*found).max(if key < *least { row } else { !S::zero() });
        *least = (*least).min(key);
    };
    if const { S::BITS < i64::BITS } {
        return izip!(least, found, values).for_each(|(least, found, &bits)| step(least, found, bits));
    }
    // AVX2 has no minimum or maximum of 8 bytes, so those are choices too.
    let (least, last_least) = least.as_chunks_mut::<8>();
    let (found, last_found) = found.as_chunks_mut::<8>();
    let (values, last_values) = values.as_chunks::<8>();
    for (least, found, values) in izip!(least, found, values) {
        let mut new_least = *least;
        let mut new_found = *found;
        izip!(&mut new_least, &mut new_found, values).for_each(|(least, found, &bits)| step(least, found, bits));
        keep_store_whole();
        *least = new_least;
        *found = new_found;
        keep_turns_apart();
    }
    for (least, found, &bits) in izip!(last_least, last_found, last_values) {
        step(least, found, bits);
        keep_turns_apart();
    }
}
