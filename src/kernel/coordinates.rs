//! Lists where a mask is true.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::support::{Memory, Repeats, Stage, Tally, Workers, Written, stage};
use crate::simd::mask::{self, SLACK};
use crate::simd::offsets::Divisor;
use crate::strided::{Few, View, ViewMut, chunks};
use crate::tuning::{COORDINATE_COST, LIST_LEN};

/// Writes a row of coordinates for each flag that is set in a mask of this `shape`.
/// Panics unless `out` is fresh and row-major, with room for exactly those.
pub(crate) fn coordinates(
    mut out: ViewMut<'_, usize>,
    tally: &Tally<'_>,
    shape: &[usize],
    workers: Workers,
) -> Written {
    let Repeats::Mask(flags) = tally.repeats() else { unreachable!("the tally is of a mask") };
    let rank = shape.len();
    let slots = out.as_fresh_slice();
    assert_eq!(slots.len(), tally.total() * rank);
    if !slots.is_empty() {
        let workers = workers.worth(flags.len().saturating_add(slots.len().saturating_mul(COORDINATE_COST)), 1);
        let slots = Memory::of_slice_mut(slots);
        tally.split(workers, &|positions, rows| {
            // SAFETY: there is a row of slots for each output, and pieces have different outputs.
            let slots = unsafe { slots.slice_mut((rows.start * rank) as isize, rows.len() * rank) };
            list(flags, positions, shape, slots);
        });
    }
    // SAFETY: the pieces cover all the outputs, and each checked that it filled its rows.
    unsafe { Written::of(&out) }
}

fn list(flags: &View<'_, bool>, positions: Range<usize>, shape: &[usize], mut out: &mut [MaybeUninit<usize>]) {
    let mut spare = Stage::<LIST_LEN>::new();
    let mut found = [0; LIST_LEN + SLACK];
    let expected = mask::expected(out.len() / shape.len(), positions.len());
    let lens: Few<Divisor> = shape[1..].iter().map(|&len| Divisor::new(len, flags.len())).collect();
    for block in chunks(positions, LIST_LEN) {
        let count =
            mask::positions(stage::read(flags, block.clone(), spare.slots()), expected, block.start, &mut found);
        let rows = out.split_off_mut(..count * shape.len()).expect("the tally made room");
        // Each arm gets a copy whose loop over the coordinates is unrolled.
        match lens[..] {
            [] => write_rows(&found[..count], &[], rows),
            [a] => write_rows(&found[..count], &[a], rows),
            [a, b] => write_rows(&found[..count], &[a, b], rows),
            [a, b, c] => write_rows(&found[..count], &[a, b, c], rows),
            _ => write_rows(&found[..count], &lens, rows),
        }
    }
    assert!(out.is_empty());
}

/// `lens` are those of every axis but the first.
#[inline(always)]
fn write_rows(positions: &[isize], lens: &[Divisor], rows: &mut [MaybeUninit<usize>]) {
    for (row, &position) in rows.chunks_exact_mut(lens.len() + 1).zip(positions) {
        let mut rest = position as usize;
        for axis in (0..lens.len()).rev() {
            let (quotient, remainder) = lens[axis].split(rest);
            row[axis + 1].write(remainder);
            rest = quotient;
        }
        row[0].write(rest);
    }
}
