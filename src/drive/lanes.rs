//! Lets safe code that works on slices serve any layout and any number of threads.
//!
//! A *lane* is the elements along one axis, at one position of the others. Inputs and results are bytes here, so that
//! the driver is compiled once.

use core::ops::Range;

use super::memory::Memory;
use super::plain::{PlainInput, for_each_box};
use super::transfer::Transfer;
use crate::kernel::transpose::SIDE;
use crate::machine::{CACHE_LINE, SECOND_CACHE, tuned};
use crate::memory::{NoMemory, Scratch};
use crate::primitive::bytes_of_mut;
use crate::strided::{Layout, chunks, share};
use crate::threads::{Failure, Workers};

/// Bytes of short lanes that are worked on together.
const BATCH_BYTES: usize = SECOND_CACHE / 4;
/// Strided lanes share their cache lines with their neighbours, so at least so many are staged together.
const STRIDED_LANES: usize = CACHE_LINE / size_of::<f32>();

/// Row-major results, as `(outer, len, inner)` primitives of `size` bytes. Their lanes are along the middle axis.
pub(crate) struct Results<'a> {
    pub bytes: &'a mut [u8],
    pub size: usize,
    pub len: usize,
    pub inner: usize,
}

impl<'a> Results<'a> {
    /// Lanes of `len`, with these axes after theirs. Panics unless the slots are primitives other than `bool`.
    #[inline(always)]
    pub fn of<T>(slots: &'a mut [T], len: usize, after: &[usize]) -> Self {
        Self { bytes: bytes_of_mut(slots), size: size_of::<T>(), len, inner: after.iter().product() }
    }

    fn lanes(&self) -> usize {
        self.bytes.len() / (self.size * self.len)
    }

    fn are_strided(&self) -> bool {
        self.len > 1 && self.inner > 1
    }

    /// Has `fill` write the lanes `batch` at a time, as if they lay one after another. It gets scratch that the same
    /// thread had for the batches before. `across` share the lanes, and `within` the copying of one batch.
    pub fn by_lanes(self, batch: usize, [across, within]: [Workers; 2], fill: Fill<'_>) -> Result<(), NoMemory> {
        if self.bytes.is_empty() {
            return Ok(());
        }
        let (lanes, lane_bytes) = (self.lanes(), self.size * self.len);
        let pieces = across.pieces(lanes.div_ceil(batch)).max(across.count().min(lanes));
        let batches = |k: usize| chunks(share(lanes, pieces, k), batch);
        if !self.are_strided() {
            let shares =
                crate::strided::cut(self.bytes, (0..pieces).map(|k| share(lanes, pieces, k).len() * lane_bytes));
            return across.try_for_each(shares.enumerate(), |(k, slots)| {
                let mut scratch = Default::default();
                batches(k)
                    .zip(slots.chunks_mut(batch * lane_bytes))
                    .try_for_each(|(lanes, slots)| fill(lanes, slots, &mut scratch))
            });
        }
        let (len, inner) = (self.len, self.inner);
        let layout = Layout::new(&[lanes / inner, inner, len], &[(len * inner) as isize, 1, inner as isize]);
        assert_eq!(layout.len() * self.size, self.bytes.len());
        let results = Memory::of_bytes(self.bytes, self.size);
        let failure = Failure::default();
        across.each(pieces, &|k| {
            let (mut scratch, mut staged) = (Default::default(), Scratch::default());
            failure.note(batches(k).try_for_each(|lanes| {
                let slots = staged.slots(lanes.len() * lane_bytes)?;
                fill(lanes.clone(), slots, &mut scratch)?;
                let memories = [results, Memory::of_bytes(slots, self.size)];
                for_each_box(&layout, lanes.start * len..lanes.end * len, &mut |part| {
                    // SAFETY: the layout is the results, which are borrowed exclusively, and these lanes are in no other batch.
                    unsafe { Transfer::Move.run(&memories, part.swapped(0, 1), within) };
                });
                Ok::<(), NoMemory>(())
            }));
        });
        failure.outcome()
    }
}

type Fill<'f> = &'f (dyn Fn(Range<usize>, &mut [u8], &mut [Scratch; 2]) -> Result<(), NoMemory> + Sync);

/// Whole lanes of an input, one after another, and the slots for their results.
pub(crate) struct Batch<'a> {
    pub values: &'a [u8],
    /// The elements of a lane.
    pub len: usize,
    pub slots: &'a mut [u8],
    pub scratch: &'a mut Scratch,
    /// The threads for this batch alone.
    pub workers: Workers,
}

pub(crate) type Job<'f> = &'f (dyn Fn(Batch<'_>) -> Result<(), NoMemory> + Sync);

/// Splits the workers into those that share the lanes and those that share each one. One of the two is a single thread.
pub(crate) fn across_or_within(lanes: usize, workers: Workers) -> [Workers; 2] {
    if workers.shares_evenly(lanes) || lanes >= 2 * workers.count() {
        [workers, Workers::ONE]
    } else {
        [Workers::ONE, workers]
    }
}

/// Has `job` write a lane of the results for each lane of the input along `axis`.
#[inline]
pub(crate) fn map_lanes(
    input: &PlainInput<'_>,
    axis: usize,
    results: Results<'_>,
    workers: Workers,
    job: Job<'_>,
) -> Result<(), NoMemory> {
    let len = input.shape()[axis];
    match input.as_bytes() {
        _ if results.bytes.is_empty() => Ok(()),
        Some(values) if results.inner == 1 && workers.is_one() && values.len() <= BATCH_BYTES => {
            job(Batch { values, len, slots: results.bytes, scratch: &mut Scratch::default(), workers })
        }
        _ => map_batches(input, axis, results, workers, job),
    }
}

fn map_batches(
    input: &PlainInput<'_>,
    axis: usize,
    results: Results<'_>,
    workers: Workers,
    job: Job<'_>,
) -> Result<(), NoMemory> {
    let input = input.view().rearranged(|view| view.with_axis_last(axis));
    let along = input.layout().last();
    let [across, within] = across_or_within(results.lanes(), workers);
    let least = if along.pace(0) > 1 || results.are_strided() { STRIDED_LANES } else { 1 };
    let batch = (tuned(BATCH_BYTES) / input.size() / along.len).max(least);
    let batch = if batch > 1 { batch.next_multiple_of(SIDE) } else { 1 };
    results.by_lanes(batch, [across, within], &|lanes, slots, [staged, scratch]| {
        let values = input.read_many(lanes.start * along.len..lanes.end * along.len, staged, within)?;
        job(Batch { values, len: along.len, slots, scratch, workers: within })
    })
}

/// Has `job` write a result of `size` bytes for each element. A batch is one lane, of some elements in row-major order.
#[inline]
pub(crate) fn map_elements(
    input: &PlainInput<'_>,
    bytes: &mut [u8],
    size: usize,
    workers: Workers,
    job: Job<'_>,
) -> Result<(), NoMemory> {
    if let Some(values) = input.as_bytes().filter(|values| workers.is_one() && values.len() <= BATCH_BYTES) {
        return job(Batch { values, len: input.len(), slots: bytes, scratch: &mut Scratch::default(), workers });
    }
    let input = input.view();
    let results = Results { bytes, size, len: 1, inner: 1 };
    results.by_lanes(input.stretch(), [workers, Workers::ONE], &|positions, slots, [staged, scratch]| {
        job(Batch {
            len: positions.len(),
            values: input.read(positions, staged),
            slots,
            scratch,
            workers: Workers::ONE,
        })
    })
}
