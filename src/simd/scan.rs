//! Running totals of primitives.

use core::array;

use bytemuck::{Pod, cast_slice, cast_slice_mut, pod_read_unaligned};

use super::lanes::Lanes;
use super::prefetch::prefetch;
use super::rule::routines_by_rule;
use super::transpose::SIDE;
use super::{Isa, keep_turns_apart, prefetch_through, vectorised};
use crate::tuning::{BATCH_BYTES, NARROW_SHEET, SCAN_AHEAD};

/// Rows of values, each of which is combined into a row of totals, which is then written out. All are bytes here.
pub(crate) struct Scan<'a> {
    pub values: &'a [u8],
    /// One for each value.
    pub slots: &'a mut [u8],
    /// One row. It is left as it is after the last row of values.
    pub totals: &'a mut [u8],
    /// So many rows make a *sheet*. The values are whole sheets.
    pub rows: usize,
    /// What each total is at the start of each sheet. Without it there is one sheet, which carries on.
    pub start: Option<&'a [u8]>,
}

pub(crate) type Routine = fn(Scan<'_>);

routines_by_rule!(Routine, compile);

const fn compile<D: Pod, S: Pod, L: Lanes<D, S>>() -> Routine {
    run::<D, S, L>
}

fn run<D: Pod, S: Pod, L: Lanes<D, S>>(scan: Scan<'_>) {
    let values: &[S] = cast_slice(scan.values);
    let slots: &mut [S] = cast_slice_mut(scan.slots);
    let totals: &mut [D] = cast_slice_mut(scan.totals);
    let start: Option<D> = scan.start.map(pod_read_unaligned);
    assert_eq!(values.len(), slots.len());
    vectorised(
        #[inline(always)]
        move |isa| match totals {
            [total] => *total = lanes::<D, S, L>(isa, start.unwrap_or(*total), values, slots, scan.rows),
            _ => {
                let sheet = scan.rows * totals.len();
                for (values, slots) in values.chunks(sheet).zip(slots.chunks_mut(sheet)) {
                    if totals.len() < NARROW_SHEET {
                        narrow_sheet::<D, S, L>(isa, start, (totals, values, slots));
                        continue;
                    }
                    if let Some(start) = start {
                        totals.fill(start);
                    }
                    for (values, slots) in values.chunks(totals.len()).zip(slots.chunks_mut(totals.len())) {
                        row::<D, S, L>(isa, totals, values, slots);
                    }
                }
            }
        },
    );
}

/// Adds `N` values to as many totals, and returns those as they are to be written.
#[inline(always)]
fn step<D: Pod, S: Pod, L: Lanes<D, S>, const N: usize>(isa: Isa, totals: &mut [D; N], values: [S; N]) -> [S; N] {
    *totals = L::combine(isa, *totals, values);
    L::round(isa, *totals)
}

/// Goes down a few columns at a time, whose totals stay in registers. Through memory, each row would wait for the last.
#[inline(always)]
fn narrow_sheet<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, start: Option<D>, sheet: Row<'_, D, S>) {
    let (totals, values, slots) = sheet;
    // The compiler would pack two or four narrow integers into one word, and take that apart at each step.
    let fits_vectors = size_of::<D>() >= 4 || L::CONVERTS_F16;
    let mut first = 0;
    while first < totals.len() {
        first += match totals.len() - first {
            4.. if fits_vectors => columns::<D, S, L, 4>(isa, start, (totals, values, slots), first),
            3.. => columns::<D, S, L, 3>(isa, start, (totals, values, slots), first),
            2 if fits_vectors => columns::<D, S, L, 2>(isa, start, (totals, values, slots), first),
            _ => columns::<D, S, L, 1>(isa, start, (totals, values, slots), first),
        };
    }
}

/// Does `N` columns of a sheet from `first` on, and returns `N`.
#[inline(always)]
fn columns<D: Pod, S: Pod, L: Lanes<D, S>, const N: usize>(
    isa: Isa,
    start: Option<D>,
    sheet: Row<'_, D, S>,
    first: usize,
) -> usize {
    let (totals, values, slots) = sheet;
    let width = totals.len();
    let kept = totals[first..].first_chunk_mut::<N>().expect("the row has these columns");
    let mut totals = start.map_or(*kept, |start| [start; N]);
    let mut at = first;
    while let Some(values) = values.get(at..at + N) {
        let values = values.try_into().expect("it has that length");
        slots[at..at + N].copy_from_slice(&step::<D, S, L, N>(isa, &mut totals, values));
        at += width;
        keep_turns_apart();
    }
    *kept = totals;
    N
}

#[inline(always)]
fn row<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, totals: &mut [D], values: &[S], slots: &mut [S]) {
    let rest = groups::<D, S, L, 16>(isa, (totals, values, slots));
    let rest = groups::<D, S, L, 4>(isa, rest);
    groups::<D, S, L, 1>(isa, rest);
}

/// The totals, the values and the slots of a row or a sheet.
type Row<'a, D, S> = (&'a mut [D], &'a [S], &'a mut [S]);

/// Does the whole groups of `N`, and returns the rest.
#[inline(always)]
fn groups<'a, D: Pod, S: Pod, L: Lanes<D, S>, const N: usize>(isa: Isa, row: Row<'a, D, S>) -> Row<'a, D, S> {
    let (totals, last_totals) = row.0.as_chunks_mut::<N>();
    let (values, last_values) = row.1.as_chunks::<N>();
    let (slots, last_slots) = row.2.as_chunks_mut::<N>();
    for ((totals, values), slots) in totals.iter_mut().zip(values).zip(slots) {
        *slots = step::<D, S, L, N>(isa, totals, *values);
        keep_turns_apart();
    }
    (last_totals, last_values, last_slots)
}

/// Sheets that are one element wide. Each step of such a *lane* waits for the one before, so where that takes long,
/// several lanes are turned into rows. Returns the last total.
#[inline(always)]
fn lanes<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, start: D, values: &[S], slots: &mut [S], len: usize) -> D {
    // A length that the compiler can see spares each lane a loop.
    match len {
        2 => return short_lanes::<D, S, L>(isa, start, values, slots, 2),
        3 => return short_lanes::<D, S, L>(isa, start, values, slots, 3),
        4 => return short_lanes::<D, S, L>(isa, start, values, slots, 4),
        ..SIDE => return short_lanes::<D, S, L>(isa, start, values, slots, len),
        _ => {}
    }
    let mut last = start;
    for (values, slots) in values.chunks(SIDE * len).zip(slots.chunks_mut(SIDE * len)) {
        if L::IS_QUICK || size_of::<S>() > 8 || values.len() < SIDE * len {
            for (values, slots) in values.chunks(len).zip(slots.chunks_mut(len)) {
                last = long_lane::<D, S, L>(isa, start, values, slots);
            }
            continue;
        }
        let mut totals = [start; SIDE];
        let turned = len / SIDE * SIDE;
        for first in (0..turned).step_by(SIDE) {
            // The processor's prefetcher cannot follow lanes that share a page, so this asks for the next ones.
            if size_of_val(values) <= BATCH_BYTES {
                prefetch_through(
                    values.as_ptr_range().end.wrapping_add(first * SIDE),
                    SIDE * SIDE * size_of::<S>() - 1,
                );
            }
            let line =
                |lane: usize| *values[lane * len + first..].first_chunk().expect("the square is within the lane");
            let mut square: [[S; SIDE]; SIDE] = isa.transpose(array::from_fn(line));
            for row in &mut square {
                *row = step::<D, S, L, SIDE>(isa, &mut totals, *row);
            }
            for (lane, line) in isa.transpose(square).iter().enumerate() {
                slots[lane * len + first..][..SIDE].copy_from_slice(line);
            }
        }
        for ((values, slots), total) in values.chunks(len).zip(slots.chunks_mut(len)).zip(totals) {
            last = one_by_one::<D, S, L>(isa, total, &values[turned..], &mut slots[turned..]);
        }
    }
    last
}

#[inline(always)]
fn short_lanes<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, start: D, values: &[S], slots: &mut [S], len: usize) -> D {
    let mut last = start;
    for (values, slots) in values.chunks_exact(len).zip(slots.chunks_exact_mut(len)) {
        prefetch(values.as_ptr().wrapping_byte_add(SCAN_AHEAD));
        last = one_by_one::<D, S, L>(isa, start, values, slots);
    }
    last
}

#[inline(always)]
fn long_lane<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, mut total: D, values: &[S], slots: &mut [S]) -> D {
    let (values, last_values) = values.as_chunks::<SIDE>();
    let (slots, last_slots) = slots.as_chunks_mut::<SIDE>();
    for (values, slots) in values.iter().zip(slots) {
        prefetch(values.as_ptr().wrapping_byte_add(SCAN_AHEAD));
        total = one_by_one::<D, S, L>(isa, total, values, slots);
    }
    one_by_one::<D, S, L>(isa, total, last_values, last_slots)
}

/// Goes through a few elements of one lane, and returns its total.
#[inline(always)]
fn one_by_one<D: Pod, S: Pod, L: Lanes<D, S>>(isa: Isa, start: D, values: &[S], slots: &mut [S]) -> D {
    let mut total = [start];
    for (slot, &value) in slots.iter_mut().zip(values) {
        [*slot] = step::<D, S, L, 1>(isa, &mut total, [value]);
        keep_turns_apart();
    }
    total[0]
}
