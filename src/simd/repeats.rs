//! Writes each of many short rows several times in a row, by shuffling the bytes of a few rows at a time.

use core::mem::MaybeUninit;
use core::slice;

use super::block::Repeats;
use super::moves::{Moves, bytes};
use super::{Block, Isa, Word, keep_turns_apart, vectorised};
use crate::tuning::{FILLED_ROW, REPEATED_ROWS};

/// The bytes that a shuffle picks from, and those that it gives.
const SOURCE: usize = 16;
const VECTOR: usize = 32;

type Shuffle = [u8; VECTOR];
type Slots = [MaybeUninit<u8>; VECTOR];

/// Whether [`run`] has vectors for this block.
#[inline]
pub(super) fn suits<T>(block: &Block<'_>) -> bool {
    let Some(Repeats { width, times, rows, .. }) = block.repeats() else { return false };
    let is_a_fill = width == 1 && times > FILLED_ROW / size_of::<T>();
    let is_short = matches!(width.saturating_mul(size_of::<T>()), ..SOURCE | VECTOR);
    is_short && rows >= REPEATED_ROWS && !is_a_fill && vectorised(|isa| isa.shuffles())
}

/// Panics unless the block suits.
#[inline(never)]
pub(super) fn run<T: Word>(pairs: Moves<'_, T>) {
    let Repeats { width, times, .. } = pairs.block().repeats().expect("the block repeats");
    if width * size_of::<T>() == VECTOR {
        return pairs.for_each_repeating(|slots, values| {
            let (dst, src) = bytes(slots, values);
            whole_vectors(dst.as_chunks_mut().0, src.as_chunks().0, times);
        });
    }
    let pattern = Pattern::new(width * size_of::<T>(), times);
    pairs.for_each_repeating(|slots, values| {
        let (dst, src) = bytes(slots, values);
        // SAFETY: the values of a move are initialised primitives, and the slice keeps their borrow.
        pattern.apply(dst, unsafe { slice::from_raw_parts(src.as_ptr().cast(), src.len()) });
    });
}

/// Rows that are one vector need no shuffle.
fn whole_vectors(dst: &mut [Slots], src: &[Slots], times: usize) {
    vectorised(
        #[inline(always)]
        move |_| {
            for (repeats, &row) in dst.chunks_exact_mut(times).zip(src) {
                for slots in repeats {
                    *slots = row;
                    keep_turns_apart();
                }
            }
        },
    );
}

/// How a *group* of rows, which one shuffle can pick from, becomes its repeats.
struct Pattern {
    /// The bytes of a group, and of its repeats.
    read: usize,
    written: usize,
    /// The first `period` of these give the repeats, in turn and over again.
    shuffles: [Shuffle; SOURCE],
    period: usize,
}

impl Pattern {
    /// For rows of `row` bytes. Panics unless a shuffle can pick from one.
    fn new(row: usize, times: usize) -> Self {
        let mut shuffles = [[0; VECTOR]; SOURCE];
        let rows = (size_of_val(&shuffles) / (row * times)).clamp(1, SOURCE / row);
        let written = rows * row * times;
        // A group that outgrows the shuffles is one row, which starts a vector again after as many as it has bytes.
        let period = if written > size_of_val(&shuffles) { row } else { written.div_ceil(VECTOR) };
        let (mut first, mut turn, mut byte) = (0, 0, 0);
        for entry in shuffles[..period].as_flattened_mut().iter_mut().take(written) {
            *entry = (first + byte) as u8;
            byte += 1;
            if byte == row {
                (turn, byte) = (turn + 1, 0);
            }
            if turn == times {
                (first, turn) = (first + row, 0);
            }
        }
        Self { read: rows * row, written, shuffles, period }
    }

    /// `dst` is as long as the repeats of `src`, which is whole rows.
    fn apply(&self, mut dst: &mut [MaybeUninit<u8>], mut src: &[u8]) {
        let &Self { read, written, .. } = self;
        let shuffles = &self.shuffles[..self.period];
        vectorised(
            #[inline(always)]
            move |isa| {
                // A group's last vector reaches into the slots of the next, which are written after it.
                while let Some(group) = src.first_chunk()
                    && let Some(slots) = dst.get_mut(..written.next_multiple_of(VECTOR))
                {
                    write(isa, slots.as_chunks_mut().0, *group, shuffles);
                    (dst, src) = (&mut dst[written..], &src[read..]);
                }
                for (slots, values) in dst.chunks_mut(written).zip(src.chunks(read)) {
                    let mut group = [0; SOURCE];
                    group[..values.len()].copy_from_slice(values);
                    let (whole, rest) = slots.as_chunks_mut();
                    write(isa, whole, group, shuffles);
                    let last = isa.shuffle(group, shuffles[whole.len() % shuffles.len()]);
                    rest.iter_mut().zip(last).for_each(|(slot, byte)| _ = slot.write(byte));
                }
            },
        );
    }
}

#[inline(always)]
fn write(isa: Isa, vectors: &mut [Slots], group: [u8; SOURCE], shuffles: &[Shuffle]) {
    let mut next = 0;
    for slots in vectors {
        let shuffled = isa.shuffle(group, shuffles[next]);
        for k in 0..VECTOR {
            slots[k].write(shuffled[k]);
        }
        next = if next + 1 == shuffles.len() { 0 } else { next + 1 };
        keep_turns_apart();
    }
}
