//! Counts the true flags of each lane of a mask.

use bytemuck::cast_slice_mut;

use crate::drive::PlainInput;
use crate::drive::lanes::Results;
use crate::kernel::mask;
use crate::machine::{FIRST_CACHE, SECOND_CACHE, tuned};
use crate::memory::{NoMemory, Scratch};
use crate::simd::vectorised_widest;
use crate::strided::chunks;
use crate::threads::Workers;

/// What is asked of each lane.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Question {
    Count,
    Any,
    All,
}

impl Question {
    /// Whether the first so many flags, of which so many are true, settle it.
    fn is_settled(self, seen: usize, count: usize) -> bool {
        (self == Self::Any && count > 0) || (self == Self::All && count < seen)
    }
}

/// Flags from which a lane or a row fills vectors.
const LONG: usize = 64;

/// Writes an answer for each lane, which is a `usize` for a count and else a byte. The lanes are not empty.
pub(crate) fn answer(
    mask: &PlainInput<'_>,
    axis: usize,
    question: Question,
    results: Results<'_>,
    workers: Workers,
) -> Result<(), NoMemory> {
    let (len, inner) = (mask.shape()[axis], results.inner);
    let lanes = results.bytes.len() / results.size;
    let workers = workers.worth(mask.len(), 1);
    let contiguous = mask.as_bytes();
    let view = contiguous.is_none().then(|| mask.view().rearranged(|view| view.with_axis_last(axis)));
    let batch = tuned(FIRST_CACHE / 4).min(lanes.div_ceil(workers.count())).max(1);
    results.by_lanes(batch, [workers, Workers::ONE], &|lanes, slots, [counts, stage]| {
        let counts = counts.slots::<usize>(lanes.len())?;
        counts.fill(0);
        match (contiguous, &view) {
            (Some(flags), _) if inner == 1 => {
                of_lanes(&flags[lanes.start * len..lanes.end * len], len, question, counts)
            }
            (Some(flags), _) => {
                let mut rest = &mut *counts;
                while let Some(lane) = (!rest.is_empty()).then(|| lanes.end - rest.len()) {
                    let (sheet, col) = (lane / inner, lane % inner);
                    let counts = rest.split_off_mut(..rest.len().min(inner - col)).expect("they are within the rest");
                    of_columns(&flags[sheet * len * inner..][..len * inner], inner, col, counts, stage);
                }
            }
            (_, view) => {
                let view = view.as_ref().expect("a strided mask has a view");
                // Strided lanes share their cache lines with their neighbours.
                let together = (tuned(SECOND_CACHE) / len).max(tuned(LONG));
                for (counts, some) in counts.chunks_mut(together).zip(chunks(lanes, together)) {
                    for stretch in chunks(0..len, tuned(SECOND_CACHE) / some.len()) {
                        let (part, len) =
                            (view.rearranged(|view| view.narrowed(view.rank() - 1, stretch.clone())), stretch.len());
                        of_lanes(part.read(some.start * len..some.end * len, stage), len, Question::Count, counts);
                    }
                }
            }
        }
        match question {
            Question::Count => cast_slice_mut(slots).copy_from_slice(counts),
            Question::Any => slots.iter_mut().zip(counts).for_each(|(slot, count)| *slot = u8::from(*count > 0)),
            Question::All => slots.iter_mut().zip(counts).for_each(|(slot, count)| *slot = u8::from(*count == len)),
        }
        Ok(())
    })
}

/// Adds to the count of each contiguous lane. It may stop where the question is settled.
fn of_lanes(flags: &[u8], len: usize, question: Question, counts: &mut [usize]) {
    if len < LONG {
        return mask::count_each(flags, len, counts);
    }
    for (count, lane) in counts.iter_mut().zip(flags.chunks(len)) {
        // An answer mostly comes at once or never, so the stretches grow.
        let (mut seen, mut stretch) = (0, if question == Question::Count || len < 8 * LONG { len } else { LONG });
        while seen < len && !question.is_settled(seen, *count) {
            let end = len.min(seen + stretch);
            *count += mask::count(&lane[seen..end]);
            (seen, stretch) = (end, 8 * stretch);
        }
    }
}

/// Adds to the counts of some columns, from the `first` on, of rows that are `pitch` long.
fn of_columns(sheet: &[u8], pitch: usize, first: usize, counts: &mut [usize], stage: &mut Scratch) {
    // Short rows are taken several at a time, as one long row.
    let joined = if counts.len() == pitch && sheet.len() > 64 * LONG { (4 * LONG / pitch).max(1) } else { 1 };
    let (width, pitch) = (joined * counts.len(), joined * pitch);
    let sums = stage.stage::<u8>(width);
    for band in sheet.chunks(usize::from(u8::MAX) * pitch) {
        sums.fill(0);
        vectorised_widest(
            #[inline(always)]
            |_| {
                for row in band.chunks(pitch) {
                    sums.iter_mut().zip(&row[first..]).for_each(|(sum, &flag)| *sum += flag.min(1));
                }
            },
        );
        for sums in sums.chunks(counts.len()) {
            counts.iter_mut().zip(sums).for_each(|(count, &sum)| *count += usize::from(sum));
        }
    }
}
