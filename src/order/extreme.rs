//! Finds the first position of the least key.

use bytemuck::cast_slice;

use super::codec::Codec;
use super::values::Lanes;
use crate::kernel::lanes::{NoMemory, Room, Scratch, Sheets};
use crate::simd::{Int, vectorised};
use crate::strided::Few;
use crate::tuning::{EXTREME_BLOCK, VECTOR_LANE};

/// Writes a position for each lane.
pub(super) fn of_lanes<S: Int>(
    lanes: &Lanes<'_, S>,
    slots: &mut [usize],
    scratch: &mut Scratch,
) -> Result<(), NoMemory> {
    let &Lanes { codec, values, len, workers } = lanes;
    if len < VECTOR_LANE {
        let keys = scratch.slots(values.len())?;
        super::keys::map(keys, values, workers, move |bits| codec.key(bits));
        slots.iter_mut().zip(keys.chunks(len)).for_each(|(slot, keys)| *slot = of_short_lane(keys));
    } else if workers.count() == 1 {
        of_long_lanes(codec, values, len, slots);
    } else {
        let piece = workers.piece_len(len);
        for (slot, lane) in slots.iter_mut().zip(values.chunks(len)) {
            let mut found: Few<usize> = lane.chunks(piece).map(|_| 0).collect();
            workers.for_each(found.chunks_mut(1).zip(lane.chunks(piece)), |(found, values)| {
                of_long_lanes(codec, values, values.len(), found);
            });
            let positions = found.iter().enumerate().map(|(k, at)| k * piece + at);
            *slot = positions.min_by_key(|&position| codec.key(lane[position])).expect("there is a piece");
        }
    }
    Ok(())
}

#[inline(always)]
fn of_short_lane<S: Int>(keys: &[S]) -> usize {
    let mut least = keys[0];
    let mut found = 0;
    for (position, &key) in keys.iter().enumerate().skip(1) {
        found = core::hint::select_unpredictable(key < least, position, found);
        least = least.min(key);
    }
    found
}

/// Finds the first block with the least key, and then its place in that block.
#[inline(never)]
fn of_long_lanes<S: Int>(codec: Codec<S>, values: &[S], len: usize, slots: &mut [usize]) {
    let block_len = EXTREME_BLOCK / size_of::<S>();
    vectorised(
        #[inline(always)]
        move |_| {
            for (slot, lane) in slots.iter_mut().zip(values.chunks(len)) {
                let mut least = S::max_value();
                let mut start = 0;
                for (k, block) in lane.chunks(block_len).enumerate() {
                    let own = block.iter().fold(S::max_value(), |least, &bits| least.min(codec.key(bits)));
                    start = if own < least { k * block_len } else { start };
                    least = least.min(own);
                    if least == S::min_value() {
                        break;
                    }
                }
                let block = &lane[start..len.min(start + block_len)];
                let mut found = u16::MAX;
                let mut at: u16 = 0;
                for &bits in block {
                    found = found.min(if codec.key(bits) == least { at } else { u16::MAX });
                    at = at.wrapping_add(1);
                }
                *slot = start + usize::from(found);
            }
        },
    );
}

/// Writes a row of positions for each sheet, one for each column.
pub(super) fn of_columns<S: Int>(codec: Codec<S>, sheets: &Sheets<'_>, room: &mut Room<'_>) -> Result<(), NoMemory> {
    let &Sheets { count, rows, width, pitch, .. } = sheets;
    let values: &[S] = cast_slice(sheets.values);
    let mut scratch = Scratch::default();
    let (least, found) = scratch.slots::<S>(2 * width)?.split_at_mut(width);
    let slots = room.take::<usize>(count * width);
    // Rows are numbered in the keys' own type, so that both fill a vector alike. That goes only so far.
    let band = usize::try_from(S::max_value().into()).unwrap_or(usize::MAX);
    vectorised(
        #[inline(always)]
        move |_| {
            for (sheet, slots) in slots.chunks_mut(width).enumerate() {
                least.fill(S::max_value());
                for first in (0..rows).step_by(band) {
                    found.fill(!S::zero());
                    for row in 0..band.min(rows - first) {
                        let values = &values[(sheet * rows + first + row) * pitch..][..width];
                        improve(codec, least, found, values, S::wrapped(row as i64));
                    }
                    for (slot, &row) in slots.iter_mut().zip(&*found) {
                        *slot = if row < S::zero() { *slot } else { first + row.unsigned() as usize };
                    }
                }
            }
        },
    );
    Ok(())
}

#[inline(always)]
fn improve<S: Int>(codec: Codec<S>, least: &mut [S], found: &mut [S], values: &[S], row: S) {
    for ((least, found), &bits) in least.iter_mut().zip(found).zip(values) {
        let key = codec.key(bits);
        // Rows ascend, so `max` keeps the latest. A choice of the old value would become a masked store, slow on AMD.
        *found = (*found).max(if key < *least { row } else { !S::zero() });
        *least = (*least).min(key);
    }
}
