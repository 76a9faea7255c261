//! Lists where a mask is true, and turns row-major positions into coordinates and back.

use core::mem::MaybeUninit;

use super::integers::{BLOCK, Integers};
use super::tally::{Piece, Repeats, Tally};
use crate::kernel::mask::{self, SLACK};
use crate::machine::tuned;
use crate::memory::{Scratch, Written};
use crate::simd::vectorised_widest;
use crate::strided::{Divisor, Few, Slots, cut};
use crate::threads::{Failure, Workers};

/// Writes a row of coordinates in `shape` for each selected position. Panics unless the slots are new, and so many.
pub(crate) fn list(mut out: Slots<'_, usize>, tally: &Tally<'_>, shape: &[usize], workers: Workers) -> Written {
    let rank = shape.len();
    let slots = out.as_fresh_slice();
    assert_eq!(Some(slots.len()), tally.total().checked_mul(rank));
    if !slots.is_empty() {
        let (len, divisors) = (shape.iter().product::<usize>(), divisors(shape));
        let fill = |(piece, slots): (&Piece, &mut [MaybeUninit<usize>])| {
            let (piece, slots) = if rank == 1 { list_directly(tally, piece, slots) } else { (piece.clone(), slots) };
            tally.for_each_block(&piece, BLOCK, &mut |first, positions| {
                unravel(
                    positions,
                    &divisors,
                    &mut slots[(first - piece.picks.start) * rank..][..positions.len() * rank],
                );
            });
        };
        let workers = workers.worth(slots.len().saturating_add(len / 16), 2 * size_of::<usize>());
        let pieces = tally.pieces(workers);
        workers.for_each(pieces.iter().zip(cut(slots, pieces.iter().map(|piece| piece.picks.len() * rank))), fill);
    }
    // SAFETY: the pieces cover the picks, the blocks cover each piece, and `unravel` fills the slots of each block.
    unsafe { Written::of(&out) }
}

/// Writes positions straight to their slots, while those have room to spare. Returns what is left of both.
fn list_directly<'s>(
    tally: &Tally<'_>,
    piece: &Piece,
    slots: &'s mut [MaybeUninit<usize>],
) -> (Piece, &'s mut [MaybeUninit<usize>]) {
    let mut rest = piece.clone();
    if let (Repeats::Mask(mask), true) = (tally.repeats(), size_of::<usize>() == size_of::<u64>()) {
        // SAFETY: the two types are the same bits here.
        let all: &mut [MaybeUninit<u64>] =
            unsafe { core::slice::from_raw_parts_mut(slots.as_mut_ptr().cast(), slots.len()) };
        let expected = mask::expected(piece.picks.len(), piece.positions.len());
        let mut stage = Scratch::default();
        while rest.picks.len() >= tuned(1024) + SLACK && !rest.positions.is_empty() {
            let len = rest.positions.len().min(mask.stretch()).min(rest.picks.len() - SLACK);
            let first = rest.positions.start;
            let flags = mask.read(first..first + len, &mut stage);
            rest.picks.start +=
                mask::positions_into(flags, expected, first, &mut all[rest.picks.start - piece.picks.start..]);
            rest.positions.start += len;
        }
    }
    let done = rest.picks.start - piece.picks.start;
    (rest, &mut slots[done..])
}

/// [`list`] for positions that are listed already.
#[inline]
pub(crate) fn of_positions(mut out: Slots<'_, usize>, positions: &[u64], shape: &[usize]) -> Written {
    let slots = out.as_fresh_slice();
    match shape {
        _ if slots.is_empty() => {}
        [_] => unravel(positions, &[], slots),
        _ => unravel(positions, &divisors(shape), slots),
    }
    // SAFETY: `unravel` fills all the slots.
    unsafe { Written::of(&out) }
}

/// [`list`] for positions that are integers. Each is below the size of the shape.
pub(crate) fn of_integers(
    mut out: Slots<'_, usize>,
    positions: &Integers<'_>,
    shape: &[usize],
    workers: Workers,
) -> Written {
    let slots = out.as_fresh_slice();
    assert_eq!(Some(slots.len()), positions.len().checked_mul(shape.len()));
    if !slots.is_empty() {
        let (divisors, workers) = (divisors(shape), workers.worth(slots.len(), 2 * size_of::<usize>()));
        let piece = workers.piece_len(positions.len());
        workers.for_each(slots.chunks_mut(piece * shape.len()).enumerate(), |(k, mut slots)| {
            positions.for_each(k * piece..k * piece + slots.len() / shape.len(), &mut |block| {
                unravel(block, &divisors, slots.split_off_mut(..block.len() * shape.len()).expect("each has its row"));
            });
        });
    }
    // SAFETY: the pieces cover the positions, the blocks cover each piece, and `unravel` fills the slots of each block.
    unsafe { Written::of(&out) }
}

fn divisors(shape: &[usize]) -> Few<Divisor> {
    shape[1..].iter().map(|&len| Divisor::new(len, shape.iter().product())).collect()
}

/// Fills a row of slots for each position. There is a divisor for each axis but the first.
fn unravel(positions: &[u64], divisors: &[Divisor], slots: &mut [MaybeUninit<usize>]) {
    #[inline(always)]
    fn fill(positions: &[u64], divisors: &[Divisor], slots: &mut [MaybeUninit<usize>]) {
        for (row, &position) in slots.chunks_exact_mut(divisors.len() + 1).zip(positions) {
            let mut rest = position;
            for (slot, divisor) in row[1..].iter_mut().zip(divisors).rev() {
                let (quotient, remainder) = divisor.split(rest);
                slot.write(remainder as usize);
                rest = quotient;
            }
            row[0].write(rest as usize);
        }
    }
    assert_eq!(slots.len(), positions.len() * (divisors.len() + 1));
    // With the rank known, the inner loop unrolls.
    match *divisors {
        [] => slots.iter_mut().zip(positions).for_each(|(slot, &position)| _ = slot.write(position as usize)),
        [a] => fill(positions, &[a], slots),
        [a, b] => fill(positions, &[a, b], slots),
        _ => fill(positions, divisors, slots),
    }
}

/// The positions of a contiguous mask, unless there are so many flags that they should go a block at a time.
#[inline]
pub(crate) fn of_short_mask<'s>(flags: &[u8], stage: &'s mut Scratch) -> Option<&'s [u64]> {
    if flags.len() > tuned(2 * BLOCK) {
        return None;
    }
    let expected = if flags.len() <= 64 { flags.len() / 2 } else { mask::expected(mask::count(flags), flags.len()) };
    let positions = stage.stage(flags.len() + SLACK);
    let len = mask::positions(flags, expected, 0, positions);
    Some(&positions[..len])
}

/// Writes the position in `shape` of each row of coordinates, and says whether those were all within it. Panics unless
/// the slots are new, and there is a row for each.
pub(crate) fn ravel(
    mut out: Slots<'_, usize>,
    coordinates: &Integers<'_>,
    shape: &[usize],
    workers: Workers,
) -> (Written, bool) {
    let (slots, rank) = (out.as_fresh_slice(), shape.len());
    assert_eq!(slots.len().checked_mul(rank), Some(coordinates.len()));
    let last = coordinates.layout().dims.len() - 1;
    // Rows that are not side by side would have to be staged, where a column mostly need not.
    let has_rows = (2..=4).contains(&rank) && coordinates.layout().contiguous_len().is_some();
    let column = |axis: usize| coordinates.rearranged(|view| view.narrowed(last, axis..axis + 1).merged());
    let columns: Few<_> = (0..rank).filter(|_| !has_rows && !slots.is_empty()).map(column).collect();
    let (failure, workers) = (Failure::default(), workers.worth(coordinates.len(), 2 * size_of::<usize>()));
    let piece = workers.piece_len(slots.len());
    workers.for_each(slots.chunks_mut(piece).enumerate(), |(k, slots)| {
        let (mut stages, mut stage) = (Default::default(), Scratch::default());
        // Short blocks keep several columns on their way from memory at once.
        let block = tuned(if has_rows { BLOCK } else { BLOCK / 8 });
        for (first, slots) in (k * piece..).step_by(block).zip(slots.chunks_mut(block)) {
            let rows = first..first + slots.len();
            if has_rows {
                let block = coordinates.read(rows.start * rank..rows.end * rank, &mut stages);
                failure.note_unless(match *shape {
                    [a, b] => ravel_rows(block, [a, b], slots),
                    [a, b, c] => ravel_rows(block, [a, b, c], slots),
                    _ => ravel_rows(block, [shape[0], shape[1], shape[2], shape[3]], slots),
                });
                continue;
            }
            let positions = stage.stage::<usize>(slots.len());
            positions.fill(0);
            for (column, &len) in columns.iter().zip(shape) {
                failure.note_unless(ravel_column(column.read(rows.clone(), &mut stages), len, positions));
            }
            slots.iter_mut().zip(positions).for_each(|(slot, position)| _ = slot.write(*position));
        }
    });
    // SAFETY: the pieces cover the slots, the blocks cover each piece, and either way fills the slots of its block.
    (unsafe { Written::of(&out) }, !failure.has_happened())
}

/// Fills a slot for each row, and says whether all were within the shape.
fn ravel_rows<const N: usize>(coordinates: &[u64], shape: [usize; N], slots: &mut [MaybeUninit<usize>]) -> bool {
    let rows = coordinates.as_chunks::<N>().0;
    assert_eq!(rows.len(), slots.len());
    vectorised_widest(
        #[inline(always)]
        move |_| {
            let mut greatest = [0; N];
            for (slot, row) in slots.iter_mut().zip(rows) {
                slot.write(
                    (0..N).fold(0, |position: usize, k| position.wrapping_mul(shape[k]).wrapping_add(row[k] as usize)),
                );
                (0..N).for_each(|k| greatest[k] = row[k].max(greatest[k]));
            }
            (0..N).all(|k| greatest[k] < shape[k] as u64)
        },
    )
}

/// Carries each position on by one more axis, and says whether all the coordinates were within that.
fn ravel_column(coordinates: &[u64], len: usize, positions: &mut [usize]) -> bool {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            let mut greatest = 0;
            for (position, &coordinate) in positions.iter_mut().zip(coordinates) {
                greatest = coordinate.max(greatest);
                *position = position.wrapping_mul(len).wrapping_add(coordinate as usize);
            }
            greatest < len as u64
        },
    )
}
