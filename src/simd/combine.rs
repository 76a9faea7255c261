//! Reduces blocks of primitives into their destinations.

use super::indexed::{IndexedPairs, Indices};
use super::lanes::Lanes;
use super::pairs::Run;
use super::rule::routines_by_rule;
use super::starts::Unroll;
use super::{Block, Isa, Pairs, Routine, Step, keep_turns_apart, vectorised};
use crate::tuning::{LIST_SAMPLES, LONG_RUN, LONG_RUN_OF_ROWS};

/// Two vectors of widened 16-bit floats, so that one is converted while the other waits.
const PLANES_ABREAST: usize = 16;

routines_by_rule!(Routine<'static>, compile);

const fn compile<D: Copy + 'static, S: Copy + 'static, L: Lanes<D, S>>() -> Routine<'static> {
    Routine::of_both_blocks(&(run::<D, S, L>, indexed::<D, S, L>))
}

fn run<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    match pairs.block().cols {
        Step { len: 1, .. } if L::IS_SLOW_SINGLY && has_many_planes(pairs.block()) => planes_abreast::<D, S, L>(pairs),
        Step { len: 1, .. } if suits_two_planes::<D, S, L>(pairs.block()) => two_planes::<D, S, L>(pairs),
        Step { len: 1, .. } => short_rows::<D, S, L, 1>(pairs),
        Step { len: 2, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 2>(pairs),
        Step { len: 3, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 3>(pairs),
        Step { len: 4, dst: 1, src: 1 } if L::IS_HOT => short_rows::<D, S, L, 4>(pairs),
        Step { len: len @ 8.., dst: 1, src: 1 } if L::IS_HOT && has_runs(pairs.block(), LONG_RUN_OF_ROWS) => {
            match len {
                8 => runs_of_one_group::<D, S, L, 8>(pairs),
                16 => runs_of_one_group::<D, S, L, 16>(pairs),
                32 => runs_of_one_group::<D, S, L, 32>(pairs),
                64 if size_of::<D>() <= 4 => runs_of_one_group::<D, S, L, 64>(pairs),
                _ => runs_of_rows::<D, S, L>(pairs),
            }
        }
        Step { dst: 1, src: 0 | 1, .. } => long_rows::<D, S, L>(pairs),
        _ => strided::<D, S, L>(pairs),
    }
}

/// Loops over single elements gain nothing from wider vectors, so they are compiled once unless they convert `f16`.
#[inline(always)]
fn narrow<D, S, L: Lanes<D, S>, R>(work: impl FnOnce(Isa) -> R) -> R {
    if L::CONVERTS_F16 { vectorised(work) } else { work(Isa::PORTABLE) }
}

/// Whether over a third of a few samples lie in runs of `len` updates to one slot. Through memory, each update would
/// wait for the last.
fn is_in_runs<T: PartialEq>(slots: &[T], len: usize) -> bool {
    if slots.len() < LIST_SAMPLES * len {
        return false;
    }
    let samples = slots.chunks_exact(slots.len() / LIST_SAMPLES);
    samples.filter(|sample| sample[0] == sample[1] && sample[0] == sample[len - 1]).count() > LIST_SAMPLES / 3
}

fn has_runs(block: &Block<'_>, len: usize) -> bool {
    block.dst_rows.is_some_and(|listed| is_in_runs(&listed[..block.rows.len], len))
}

/// Whether the planes have slots of their own, and fill most of a vector.
fn has_many_planes(block: &Block<'_>) -> bool {
    block.planes.dst != 0 && block.planes.len > PLANES_ABREAST * 3 / 4
}

/// That loop gains only for rules that convert nothing, and runs to one slot are better kept in a register.
#[inline(always)]
fn suits_two_planes<D, S, L: Lanes<D, S>>(block: &Block<'_>) -> bool {
    let is_plain = !L::IS_SLOW_SINGLY && size_of::<D>() == size_of::<S>();
    is_plain && block.suits_two_planes() && block.dst_rows.is_some() && !has_runs(block, LONG_RUN)
}

fn indexed<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: IndexedPairs<'_, D, S>) -> usize {
    let is_spaced = matches!(pairs.block().indices, Indices::Spaced { .. });
    match pairs.block().row {
        // With spaced bytes the compiler branches on an extreme, at thrice the time of a list. Sums are safe from that.
        1 if is_spaced && size_of::<D>() == 1 && !L::IS_QUICK => 0,
        1 => indexed_rows::<D, S, L, 1>(pairs),
        2 if L::IS_HOT => indexed_rows::<D, S, L, 2>(pairs),
        3 if L::IS_HOT => indexed_rows::<D, S, L, 3>(pairs),
        4 if L::IS_HOT => indexed_rows::<D, S, L, 4>(pairs),
        _ => 0,
    }
}

#[inline(never)]
fn indexed_rows<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(pairs: IndexedPairs<'_, D, S>) -> usize {
    let block = pairs.block();
    let has_runs = match block.indices {
        _ if block.lanes.len > 1 => false,
        Indices::Wide(cells) | Indices::Spaced { cells, .. } => is_in_runs(cells, LONG_RUN),
        Indices::Narrow(cells) | Indices::Reading { cells, .. } => is_in_runs(cells, LONG_RUN),
        Indices::Points { .. } => false,
    };
    narrow::<D, S, L, _>(
        #[inline(always)]
        move |isa| {
            if has_runs {
                return pairs.fold_runs::<N>(
                    #[inline(always)]
                    |slots, values| L::combine(isa, slots, values),
                );
            }
            pairs.for_each::<N, true>(
                #[inline(always)]
                |slots, values| *slots = L::combine(isa, *slots, *values),
            )
        },
    )
}

#[inline(never)]
fn short_rows<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(pairs: Pairs<'_, D, S>) {
    narrow::<D, S, L, _>(
        #[inline(always)]
        move |isa| {
            if has_runs(pairs.block(), LONG_RUN) {
                return pairs.fold_runs::<N>(
                    #[inline(always)]
                    |slots, values| L::combine(isa, slots, values),
                );
            }
            pairs.for_each_array::<N>(
                Unroll::ListedSlots,
                #[inline(always)]
                |slots, values| *slots = L::combine(isa, *slots, *values),
            );
        },
    );
}

/// Single elements, one from each plane in the lanes of a vector. An update that waits for the last does so in company.
#[inline(never)]
fn planes_abreast<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.combine_abreast::<PLANES_ABREAST>(
                #[inline(always)]
                |slots, values| L::combine(isa, slots, values),
            )
        },
    );
}

#[inline(never)]
fn two_planes<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    pairs.combine_in_two_planes::<true>(|slot, value| L::combine(Isa::PORTABLE, [slot], [value])[0]);
}

#[inline(never)]
fn strided<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    narrow::<D, S, L, _>(
        #[inline(always)]
        move |isa| {
            pairs.for_each(
                #[inline(always)]
                |slot, value| [*slot] = L::combine(isa, [*slot], [*value]),
            )
        },
    );
}

/// The slots of a row are contiguous, and so are its values unless they repeat one element.
fn long_rows<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            if pairs.block().cols.src == 0 {
                pairs.for_each_spaced_row::<0>(
                    #[inline(always)]
                    |slots, values| row::<D, S, L>(isa, slots, Repeated(values.get(0))),
                );
            } else {
                pairs.for_each_row(
                    #[inline(always)]
                    |slots, values| row::<D, S, L>(isa, slots, values),
                );
            }
        },
    );
}

/// For a row that is one group of registers, whose run need not be collected first.
#[inline(never)]
fn runs_of_one_group<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(pairs: Pairs<'_, D, S>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.fold_runs::<N>(
                #[inline(always)]
                |slots, values| L::combine(isa, slots, values),
            );
        },
    );
}

/// Keeps as much of a row of slots in registers as fits, while all the rows of its run pass by.
#[inline(never)]
fn runs_of_rows<D: Copy, S: Copy, L: Lanes<D, S>>(pairs: Pairs<'_, D, S>) {
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.for_each_run(
                #[inline(always)]
                |slots, run| {
                    let done = if size_of::<D>() <= 4 { fold_groups::<D, S, L, 64>(isa, slots, &run, 0) } else { 0 };
                    let done = fold_groups::<D, S, L, 32>(isa, slots, &run, done);
                    let done = fold_groups::<D, S, L, 16>(isa, slots, &run, done);
                    let done = fold_groups::<D, S, L, 4>(isa, slots, &run, done);
                    fold_groups::<D, S, L, 1>(isa, slots, &run, done);
                },
            );
        },
    );
}

/// Does the whole groups of `N` slots from `first` on, and returns where they end.
#[inline(always)]
fn fold_groups<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(
    isa: Isa,
    slots: &mut [D],
    run: &Run<'_, S>,
    mut first: usize,
) -> usize {
    while let Some(group) = slots[first..].first_chunk_mut::<N>() {
        let mut totals = *group;
        for values in run.groups(first) {
            totals = L::combine(isa, totals, *values);
            keep_turns_apart();
        }
        *group = totals;
        first += N;
    }
    first
}

/// The values for a row of slots.
trait Values<S>: Copy {
    /// The `N` from position `first` on.
    fn group<const N: usize>(self, first: usize) -> [S; N];
}

#[derive(Clone, Copy)]
struct Repeated<S>(S);

impl<S: Copy> Values<S> for Repeated<S> {
    #[inline(always)]
    fn group<const N: usize>(self, _: usize) -> [S; N] {
        [self.0; N]
    }
}

impl<S: Copy> Values<S> for &[S] {
    #[inline(always)]
    fn group<const N: usize>(self, first: usize) -> [S; N] {
        *self[first..].first_chunk().expect("there is a value for each slot")
    }
}

/// Works through a row in ever narrower vectors, so that short rows need no loop.
#[inline(always)]
fn row<D: Copy, S: Copy, L: Lanes<D, S>>(isa: Isa, slots: &mut [D], values: impl Values<S>) {
    let len = slots.len();
    let mut first = 0;
    while len - first >= 16 {
        group::<D, S, L, 16>(isa, slots, values, first);
        first += 16;
        keep_turns_apart();
    }
    if len & 8 != 0 {
        group::<D, S, L, 8>(isa, slots, values, len & !15);
    }
    if len & 4 != 0 {
        group::<D, S, L, 4>(isa, slots, values, len & !7);
    }
    if len & 2 != 0 {
        group::<D, S, L, 2>(isa, slots, values, len & !3);
    }
    if len & 1 != 0 {
        group::<D, S, L, 1>(isa, slots, values, len - 1);
    }
}

#[inline(always)]
fn group<D: Copy, S: Copy, L: Lanes<D, S>, const N: usize>(
    isa: Isa,
    slots: &mut [D],
    values: impl Values<S>,
    first: usize,
) {
    let slots = slots[first..].first_chunk_mut::<N>().expect("the group lies within the row");
    *slots = L::combine(isa, *slots, values.group(first));
}
