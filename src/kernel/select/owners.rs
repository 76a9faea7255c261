//! Writes in parallel where any index may lead to any slot.
//!
//! The updates go in rounds. First each thread sorts a share of them by which thread owns their slot. Then each owner
//! applies its own from every share, in order. So no thread reads all the indices, and there are no atomics.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::RwLock;

use super::BadIndex;
use super::by_index::Job;
use crate::kernel::{Threads, reserve};
use crate::strided::{chunks, share};

/// How many updates a thread sorts in one round.
const SHARE: usize = 32 << 10;
/// How many updates for each thread are looked at to balance a round.
const SAMPLES: usize = 64;
/// What sorting an update and reading its values out of order cost, as the bytes that could be streamed meanwhile.
const SORT_COST: usize = 768;

/// One share of the updates, as offsets into the table and the stream, grouped by owner.
struct Sorted {
    table: Vec<isize>,
    stream: Vec<isize>,
    /// Where the group of each owner ends.
    ends: Vec<usize>,
    unsorted: [Vec<isize>; 2],
}

impl Sorted {
    fn new(len: usize, owners: usize) -> Option<Self> {
        let list = || reserve(len).map(|mut list: Vec<isize>| (list.resize(len, 0), list).1);
        Some(Self { table: list()?, stream: list()?, ends: vec![0; owners], unsorted: [list()?, list()?] })
    }

    /// A counting sort, which keeps the order within each group.
    fn fill(&mut self, job: &Job<'_>, positions: Range<usize>, cuts: &[isize]) -> Result<(), BadIndex> {
        let [table, stream] = self.unsorted.each_mut().map(|list| &mut list[..positions.len()]);
        job.decode(positions.start, table)?;
        job.walk.stream.write_offsets(positions.start, stream);
        let owner = |offset: isize| cuts.partition_point(|&cut| cut <= offset);
        let (next, sorted_table, sorted_stream) = (&mut self.ends[..], &mut self.table[..], &mut self.stream[..]);
        next.fill(0);
        table.iter().for_each(|&offset| next[owner(offset)] += 1);
        next.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
        for (&in_table, &in_stream) in table.iter().zip(&*stream) {
            let at = &mut next[owner(in_table)];
            (sorted_table[*at], sorted_stream[*at]) = (in_table, in_stream);
            *at += 1;
        }
        Ok(())
    }

    fn group(&self, owner: usize) -> Range<usize> {
        (if owner == 0 { 0 } else { self.ends[owner - 1] })..self.ends[owner]
    }
}

/// Offsets that cut the table so that each owner gets about as many of these updates, however they are skewed.
fn balanced_cuts(job: &Job<'_>, round: Range<usize>, owners: usize) -> Result<Vec<isize>, BadIndex> {
    let mut sample = vec![0; owners * SAMPLES];
    for (k, offset) in sample.chunks_mut(1).enumerate() {
        // Steps of the golden ratio fall in with no pattern in the indices.
        let fraction = (k as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        job.decode(round.start + ((u128::from(fraction) * round.len() as u128) >> 32) as usize, offset)?;
    }
    sample.sort_unstable();
    Ok(sample.into_iter().step_by(SAMPLES).skip(1).collect())
}

/// # Safety
/// As for [`Job::run`], and the job writes the table.
pub(super) unsafe fn run(job: &Job<'_>, threads: Threads) -> Result<(), BadIndex> {
    let (walk, owners) = (&job.walk, threads.count());
    let update = (walk.planes.len() * walk.row_len()).saturating_mul(2 * walk.flow.transfer.op.size);
    let pays = threads.pays(update.saturating_add(walk.miss_cost()), SORT_COST);
    let lists = || (0..owners).map(|_| Sorted::new(SHARE.min(job.len()), owners).map(RwLock::new)).collect();
    let Some::<Vec<_>>(shares) = pays.then(lists).flatten() else {
        // SAFETY: the caller's promise.
        return unsafe { job.run() };
    };
    for round in chunks(0..job.len(), owners * SHARE) {
        let (cuts, valid) = (balanced_cuts(job, round.clone(), owners)?, AtomicBool::new(true));
        threads.each(owners, &|k| {
            let Range { start, end } = share(round.len(), owners, k);
            let mut sorted = shares[k].write().expect("a panic ends the job");
            valid.fetch_and(sorted.fill(job, round.start + start..round.start + end, &cuts).is_ok(), Relaxed);
        });
        valid.into_inner().then_some(()).ok_or(BadIndex)?;
        threads.each(owners, &|owner| {
            for sorted in shares.iter().map(|sorted| sorted.read().expect("a panic ends the job")) {
                let (table, stream) = (&sorted.table[sorted.group(owner)], &sorted.stream[sorted.group(owner)]);
                // SAFETY: `decode` checked the indices. Equal offsets have one owner, and unequal ones share no slot.
                unsafe { walk.run_lists(0..walk.planes.len(), table.into(), 0, Some(stream)) };
            }
        });
    }
    Ok(())
}
