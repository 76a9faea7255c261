//! Counts the true flags of each lane of a mask.

use core::ops::Range;

use bytemuck::cast_slice_mut;

use crate::drive::lanes::Results;
use crate::drive::{PlainInput, PlainView};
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

    /// The answer of a test until a flag settles it.
    fn unsettled(self) -> u8 {
        u8::from(self == Self::All)
    }

    /// Whether a test can stop after a row. Looking costs as much as a row, so it is done ever less often.
    #[inline(always)]
    fn may_stop_after(self, row: usize, answers: &[u8]) -> bool {
        let settled = 1 - self.unsettled();
        row >= 2 && row.is_power_of_two() && answers.iter().fold(0, |any, answer| any | (answer ^ settled)) == 0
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
        if let Some(flags) = contiguous.filter(|_| question != Question::Count && inner >= tuned(LONG)) {
            slots.fill(question.unsettled());
            for_each_sheet(lanes, inner, slots, |sheet, col, answers| {
                test_columns(&flags[sheet * len * inner..][col..len * inner], inner, question, answers)
            });
            return Ok(());
        }
        if question != Question::Count && inner >= tuned(LONG) && lanes.len() >= tuned(8 * LONG) {
            test_strided_columns(
                &mask.view().rearranged(|view| view.with_axis_first(axis)),
                lanes,
                question,
                slots,
                stage,
            );
            return Ok(());
        }
        let counts = counts.slots::<usize>(lanes.len())?;
        counts.fill(0);
        match (contiguous, &view) {
            (Some(flags), _) if inner == 1 => {
                of_lanes(&flags[lanes.start * len..lanes.end * len], len, question, counts)
            }
            (Some(flags), _) => for_each_sheet(lanes, inner, counts, |sheet, col, counts| {
                of_columns(&flags[sheet * len * inner..][..len * inner], inner, col, counts, stage)
            }),
            (_, view) => {
                let view = view.as_ref().expect("a strided mask has a view");
                // Strided lanes share their cache lines with their neighbours.
                let together = (tuned(SECOND_CACHE) / len).max(tuned(LONG));
                for (counts, some) in counts.chunks_mut(together).zip(chunks(lanes, together)) {
                    for stretch in stretches(len, question, tuned(SECOND_CACHE) / some.len()) {
                        if counts.iter().all(|&count| question.is_settled(stretch.start, count)) {
                            break;
                        }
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
        for stretch in stretches(len, question, FIRST_CACHE) {
            if question.is_settled(stretch.start, *count) {
                break;
            }
            *count += mask::count(&lane[stretch]);
        }
    }
}

/// Cuts a lane into stretches of at most so many. An answer mostly comes at once or never, so they start short and grow.
fn stretches(len: usize, question: Question, most: usize) -> impl Iterator<Item = Range<usize>> {
    let first = if question == Question::Count || len < tuned(8 * LONG) { len } else { tuned(LONG) };
    let next =
        move |last: &Range<usize>| (last.end < len).then(|| last.end..len.min(last.end + most.min(8 * last.len())));
    core::iter::successors(Some(0..first.min(most)), next)
}

/// Shows `visit` the number of each sheet that has some of the lanes, the first of its columns among them, and their slots.
fn for_each_sheet<T>(
    lanes: Range<usize>,
    pitch: usize,
    mut slots: &mut [T],
    mut visit: impl FnMut(usize, usize, &mut [T]),
) {
    while !slots.is_empty() {
        let lane = lanes.end - slots.len();
        let own = slots.split_off_mut(..slots.len().min(pitch - lane % pitch)).expect("they are among the slots");
        visit(lane / pitch, lane % pitch, own);
    }
}

/// Goes on testing whether any or all are true, for the first columns of rows that are `pitch` apart.
fn test_columns(rows: &[u8], pitch: usize, question: Question, answers: &mut [u8]) {
    vectorised_widest(
        #[inline(always)]
        move |_| {
            for (number, row) in rows.chunks(pitch).enumerate() {
                let pairs = answers.iter_mut().zip(row);
                match question {
                    Question::All => pairs.for_each(|(answer, &flag)| *answer = flag.min(*answer)),
                    _ => pairs.for_each(|(answer, &flag)| *answer |= flag.min(1)),
                }
                if question.may_stop_after(number, answers) {
                    break;
                }
            }
        },
    );
}

/// Tests some of the lanes along the first axis, a row at a time.
fn test_strided_columns(
    mask: &PlainView<'_>,
    lanes: Range<usize>,
    question: Question,
    answers: &mut [u8],
    stage: &mut Scratch,
) {
    let rows = mask.layout().dims[0].len;
    let pitch = mask.len() / rows;
    answers.fill(question.unsettled());
    for row in 0..rows {
        let flags = mask.read(row * pitch + lanes.start..row * pitch + lanes.end, stage);
        test_columns(flags, flags.len(), question, answers);
        if question.may_stop_after(row, answers) {
            break;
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
