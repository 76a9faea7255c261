//! Means, and sums that are kept in a wider float.

use bytemuck::Pod;
use num_traits::Float;

use super::arch::portable::map;
use super::lanes::{BF16, F16, Lanes, Rounding, Widening};
use super::pairs::Run;
use super::{Isa, Kind, Pairs, Routine, keep_turns_apart, vectorised};
use crate::tuning::ROWS_OF_A_RUN;

/// Divides each row of `sums` by its number of `hits`, plus `EXTRA` terms that are not among them.
pub(crate) fn divide_by_hits<W: Float, const EXTRA: usize>(sums: &mut [W], hits: &[usize]) {
    // Some floats refuse to hold a NaN, so none is made on the way: not even by a slot with no terms.
    let terms = |hits: usize| W::from((hits + EXTRA).max(1) as i64).unwrap_or_else(W::nan);
    vectorised(
        #[inline(always)]
        move |_| {
            if sums.len() == hits.len() {
                for (sum, &hits) in sums.iter_mut().zip(hits) {
                    *sum = *sum / terms(hits);
                }
                return;
            }
            let rows = sums.chunks_exact_mut(sums.len() / hits.len());
            for (row, &hits) in rows.zip(hits).filter(|&(_, &hits)| hits + EXTRA > 1) {
                let terms = terms(hits);
                for sum in row {
                    *sum = *sum / terms;
                }
            }
        },
    );
}

// Statics are compiled once, in this crate, and a program links only those that it names.
static OF_F16: [[Routine<'_>; 2]; 2] = variants::<f32, u16, Widening<F16>>();
static OF_BF16: [[Routine<'_>; 2]; 2] = variants::<f32, u16, Widening<BF16>>();
static OF_F32: [[Routine<'_>; 2]; 2] = variants::<f64, f32, Widening<0>>();
static OF_F64: [[Routine<'_>; 2]; 2] = variants::<f64, f64, Rounding<false>>();

/// A routine that takes each run of rows to be all the terms of its slots, and gives those their sums or means.
///
/// Its blocks have listed slots, contiguous rows, and runs of at most [`ROWS_OF_A_RUN`].
#[inline(always)]
pub(crate) fn of_whole_runs(kind: Kind, include_self: bool, divides: bool) -> Option<Routine<'static>> {
    let variants = match kind {
        Kind::F16 => &OF_F16,
        Kind::Bf16 => &OF_BF16,
        Kind::F32 => &OF_F32,
        Kind::F64 => &OF_F64,
        _ => return None,
    };
    Some(variants[usize::from(include_self)][usize::from(divides)])
}

const fn variants<W: Float + Pod, S: Pod, L: Lanes<W, S>>() -> [[Routine<'static>; 2]; 2] {
    fn variant<W: Float + Pod, S: Pod, L: Lanes<W, S>, const SELF: bool, const DIVIDES: bool>(pairs: Pairs<'_, S, S>) {
        whole_runs::<W, S, L>(pairs, SELF, DIVIDES);
    }
    [
        [Routine::of_blocks(&variant::<W, S, L, false, false>), Routine::of_blocks(&variant::<W, S, L, false, true>)],
        [Routine::of_blocks(&variant::<W, S, L, true, false>), Routine::of_blocks(&variant::<W, S, L, true, true>)],
    ]
}

/// What becomes of the sums of a run.
#[derive(Clone, Copy)]
enum Scale<W> {
    /// Exact for one over a power of two, and much quicker than dividing.
    Times(W),
    Over(W),
}

#[inline(never)]
fn whole_runs<W: Float + Pod, S: Pod, L: Lanes<W, S>>(pairs: Pairs<'_, S, S>, include_self: bool, divides: bool) {
    vectorised(
        #[inline(always)]
        move |isa| {
            pairs.for_each_run(
                #[inline(always)]
                |slots, run| {
                    let terms = run.rows() + usize::from(include_self);
                    if terms == 1 {
                        return slots.copy_from_slice(run.first());
                    }
                    const { assert!(ROWS_OF_A_RUN < u8::MAX as usize) };
                    let count = W::from(if divides { terms as u8 } else { 1 }).unwrap_or_else(W::nan);
                    let is_exact = !divides || terms.is_power_of_two();
                    let scale = if is_exact { Scale::Times(count.recip()) } else { Scale::Over(count) };
                    let done = finish_groups::<W, S, L, 16>(isa, slots, &run, (include_self, scale), 0);
                    let done = finish_groups::<W, S, L, 4>(isa, slots, &run, (include_self, scale), done);
                    finish_groups::<W, S, L, 1>(isa, slots, &run, (include_self, scale), done);
                },
            );
        },
    );
}

/// Does the whole groups of `N` slots from `first` on, and returns where they end.
#[inline(always)]
fn finish_groups<W: Float + Pod, S: Pod, L: Lanes<W, S>, const N: usize>(
    isa: Isa,
    slots: &mut [S],
    run: &Run<'_, S>,
    (include_self, scale): (bool, Scale<W>),
    mut first: usize,
) -> usize {
    while let Some(group) = slots[first..].first_chunk_mut::<N>() {
        let mut sums = [W::neg_zero(); N];
        if include_self {
            sums = L::combine(isa, sums, *group);
        }
        for values in run.groups(first) {
            sums = L::combine(isa, sums, *values);
            keep_turns_apart();
        }
        let scaled = match scale {
            Scale::Times(factor) => map(sums, |sum| sum * factor),
            Scale::Over(count) => {
                // Or the compiler would divide in any case, and then choose.
                keep_turns_apart();
                map(sums, |sum| sum / count)
            }
        };
        *group = L::round(isa, scaled);
        first += N;
    }
    first
}
