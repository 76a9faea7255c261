//! Finds the first position of the least key along an axis, in any layout and with scratch of a fixed size.

use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};

use super::codec::Codec;
use super::extreme::{VECTOR_LANE, of_columns, of_lanes};
use crate::drive::lanes::{Results, across_or_within};
use crate::drive::{PlainInput, PlainView};
use crate::machine::{CACHE_LINE, FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::{NoMemory, Scratch};
use crate::primitive::Int;
use crate::strided::{chunks, share};
use crate::threads::Workers;

/// Writes a position for each lane, none of which is empty.
pub(super) fn find<S: Int>(
    codec: Codec<S>,
    input: &PlainInput<'_>,
    axis: usize,
    slots: &mut [usize],
    workers: Workers,
) -> Result<(), NoMemory> {
    let len = input.shape()[axis];
    let inner: usize = input.shape()[axis + 1..].iter().product();
    match input.as_bytes() {
        _ if slots.is_empty() => Ok(()),
        Some(values) if inner == 1 && workers.is_one() => {
            of_lanes(codec, cast_slice(values), len, slots);
            Ok(())
        }
        Some(values) if inner >= VECTOR_LANE => by_columns(codec, cast_slice(values), [len, inner], slots, workers),
        _ => by_lanes(codec, &input.view().rearranged(|view| view.with_axis_last(axis)), slots, workers),
    }
}

/// The values are *sheets* of so many rows and columns, whose columns are the lanes.
fn by_columns<S: Int>(
    codec: Codec<S>,
    values: &[S],
    [rows, pitch]: [usize; 2],
    slots: &mut [usize],
    workers: Workers,
) -> Result<(), NoMemory> {
    let sheets = slots.len() / pitch;
    // The keys of a window stay in the cache, and each thread's share of a row is whole cache lines.
    let shared = if workers.shares_evenly(sheets) {
        1
    } else {
        workers.count().min(pitch * size_of::<S>() / tuned(16 * CACHE_LINE))
    };
    let windows = (pitch * size_of::<S>()).div_ceil(tuned(FIRST_CACHE)).next_multiple_of(shared.max(1));
    if windows == 1 {
        let piece = workers.piece_len(sheets);
        let pieces = slots.chunks_mut(piece * pitch).zip(values.chunks(piece * rows * pitch));
        return workers.try_for_each(pieces, |(slots, values)| of_columns(codec, values, [rows, pitch, pitch], slots));
    }
    let width = pitch.div_ceil(windows);
    let sheets = slots.chunks_mut(pitch).zip(values.chunks(rows * pitch));
    let windows = sheets.flat_map(|(slots, values)| {
        slots.chunks_mut(width).enumerate().map(move |(k, slots)| (slots, &values[k * width..]))
    });
    workers.try_for_each(windows, |(slots, values)| of_columns(codec, values, [rows, pitch, slots.len()], slots))
}

/// The lanes are along the last axis. Long ones are read a stretch at a time.
fn by_lanes<S: Int>(
    codec: Codec<S>,
    input: &PlainView<'_>,
    slots: &mut [usize],
    workers: Workers,
) -> Result<(), NoMemory> {
    let along = input.layout().last();
    let room = (tuned(SECOND_CACHE / 2) / size_of::<S>()).max(1);
    // Strided lanes share their cache lines with their neighbours.
    let batch = (room / along.len).max(if along.pace(0) > 1 { MOST_LONG_LANES.min(room) } else { 1 });
    let [across, within] = across_or_within(slots.len().div_ceil(batch), workers);
    Results::of(slots, 1, &[]).by_lanes(batch, [across, within], &|lanes, slots, [stage, _]| {
        let slots: &mut [usize] = cast_slice_mut(slots);
        if along.len <= room / lanes.len() {
            of_lanes(
                codec,
                cast_slice(input.read(lanes.start * along.len..lanes.end * along.len, stage)),
                along.len,
                slots,
            );
            return Ok(());
        }
        let pieces = within.pieces(along.len);
        let mut bests: Vec<Bests<S>> = alloc::vec![[(S::max_value(), usize::MAX); MOST_LONG_LANES]; pieces];
        within.for_each(bests.iter_mut().enumerate(), |(k, bests)| {
            of_stretches(codec, input, lanes.clone(), chunks(share(along.len, pieces, k), room / lanes.len()), bests);
        });
        for (lane, slot) in slots.iter_mut().enumerate() {
            *slot = bests.iter().map(|bests| bests[lane]).min().expect("there is a piece").1;
        }
        Ok(())
    })
}

const MOST_LONG_LANES: usize = 16;

/// The least key of each lane so far, and its position.
type Bests<S> = [(S, usize); MOST_LONG_LANES];

fn of_stretches<S: Int>(
    codec: Codec<S>,
    input: &PlainView<'_>,
    lanes: Range<usize>,
    stretches: impl Iterator<Item = Range<usize>>,
    bests: &mut Bests<S>,
) {
    let mut stage = Scratch::default();
    let mut found = [0; MOST_LONG_LANES];
    for stretch in stretches {
        let (first, len) = (stretch.start, stretch.len());
        let part = input.rearranged(|view| view.narrowed(view.rank() - 1, stretch));
        let values: &[S] = cast_slice(part.read(lanes.start * len..lanes.end * len, &mut stage));
        of_lanes(codec, values, len, &mut found[..lanes.len()]);
        for ((best, lane), &at) in bests.iter_mut().zip(values.chunks(len)).zip(&found) {
            *best = (codec.key(lane[at]), first + at).min(*best);
        }
    }
}
