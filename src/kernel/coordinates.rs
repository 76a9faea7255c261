//! Lists where a mask is true.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use super::{Repeats, Tally, Threads, Written};
use crate::simd::mask::{self, SLACK};
use crate::strided::{Shape, View, ViewMut, chunks};

/// How many flags are searched at a time.
const BLOCK: usize = 2048;

/// Writes a row of coordinates for each flag that is set in a mask of this `shape`. `out` is row-major.
pub(crate) fn coordinates(out: ViewMut<'_, usize>, tally: &Tally<'_>, shape: &[usize], threads: Threads) -> Written {
    struct Slots(*mut MaybeUninit<usize>);
    // SAFETY: they are integers.
    unsafe impl Sync for Slots {}

    let Repeats::Mask(flags) = tally.repeats() else { unreachable!("the tally is of a mask") };
    let (layout, rank) = (out.layout(), shape.len());
    assert_eq!(layout.len(), tally.total() * rank);
    if layout.len() > 0 {
        assert_eq!(layout.flat_stride(), Some(1));
        let slots = &Slots(out.base().wrapping_offset(layout.origin[0]).cast());
        tally.split(
            threads.worth(flags.len().saturating_add(layout.len().saturating_mul(16)), 1),
            &|positions, rows| {
                // SAFETY: `out` is contiguous with a row for each output, and pieces have different outputs.
                let slots = unsafe { slice::from_raw_parts_mut({ slots }.0.add(rows.start * rank), rows.len() * rank) };
                match rank {
                    1 => list(flags, positions, &shape[..1], slots),
                    2 => list(flags, positions, &shape[..2], slots),
                    _ => list(flags, positions, shape, slots),
                }
            },
        );
    }
    // SAFETY: each piece checked that it filled its rows.
    unsafe { Written::of(&out) }
}

/// Inlined so that the loop over a row's coordinates is unrolled for the common ranks.
#[inline(always)]
fn list(flags: &View<'_, bool>, positions: Range<usize>, shape: &[usize], mut out: &mut [MaybeUninit<usize>]) {
    let (mut stage, mut found) = ([MaybeUninit::uninit(); BLOCK], [0; BLOCK + SLACK]);
    let (&width, outer) = shape.split_last().expect("a row has coordinates");
    let is_sparse = mask::is_sparse(out.len() / shape.len(), positions.len());
    // The positions of the current line of the last axis, and its coordinates on the others.
    let (mut line, mut prefix) = (0..0, Shape::from(outer));
    let prefix = &mut prefix[..outer.len()];
    for block in chunks(positions, BLOCK) {
        let count =
            mask::positions(flags.read(block.clone(), &mut stage), is_sparse, block.start as isize, 1, &mut found);
        let mut found = &found[..count];
        while let Some(&first) = found.first() {
            if first as usize >= line.end {
                let mut rest = first as usize / width;
                line = rest * width..(rest + 1) * width;
                for (at, len) in prefix.iter_mut().zip(outer).rev() {
                    (rest, *at) = (rest / len, rest % len);
                }
            }
            let nearby = &found[..found.len().min(width)];
            let in_line = found.split_off(..nearby.partition_point(|&position| (position as usize) < line.end));
            let in_line = in_line.unwrap_or_default();
            write_rows(
                prefix,
                line.start,
                in_line,
                out.split_off_mut(..in_line.len() * shape.len()).expect("the tally made room"),
            );
        }
    }
    assert!(out.is_empty());
}

#[inline(always)]
fn write_rows(prefix: &[usize], line_start: usize, positions: &[isize], rows: &mut [MaybeUninit<usize>]) {
    for (row, &position) in rows.chunks_exact_mut(prefix.len() + 1).zip(positions) {
        row.iter_mut().zip(prefix).for_each(|(slot, &at)| _ = slot.write(at));
        row[prefix.len()].write(position as usize - line_start);
    }
}
