//! Lists where a mask is true.

use core::mem::MaybeUninit;

use super::integers::{BLOCK, Integers};
use super::tally::{Piece, Repeats, Tally};
use crate::kernel::mask::{self, SLACK};
use crate::machine::tuned;
use crate::memory::{Scratch, Written};
use crate::strided::{Divisor, Few, Slots, cut};
use crate::threads::Workers;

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
