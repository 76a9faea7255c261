//! Writes in parallel where any index may lead to any slot. Each thread owns a range of the table's offsets, and
//! applies the updates that fall in it, in order. There are no atomics.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};
use std::sync::RwLock;

use super::job::IndexJob;
use super::within;
use crate::kernel::select::nest::{Picks, StreamRows};
use crate::kernel::select::selection::BadIndex;
use crate::kernel::support::{Workers, reserve};
use crate::strided::{chunks, lens_to_starts, share};
use crate::tuning::{SAMPLES_PER_OWNER, SORTED_SHARE};

/// Offsets that cut the table so that each owner gets about as many of these picks, however they are skewed.
struct Cuts(Vec<isize>);

impl Cuts {
    fn balanced(job: &IndexJob<'_>, picks: Range<usize>, owners: usize) -> Result<Self, BadIndex> {
        let mut sample = vec![0; owners * SAMPLES_PER_OWNER];
        for (k, offset) in sample.chunks_mut(1).enumerate() {
            // Steps of the golden ratio fall in with no pattern in the indices.
            let fraction = (k as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
            job.decoder.decode(picks.start + ((u128::from(fraction) * picks.len() as u128) >> 32) as usize, offset)?;
        }
        sample.sort_unstable();
        Ok(Self(sample.into_iter().step_by(SAMPLES_PER_OWNER).skip(1).collect()))
    }

    fn owner(&self, offset: isize) -> usize {
        self.0.partition_point(|&cut| cut <= offset)
    }

    /// The offsets of which [`Self::owner`] is this one.
    fn owned_by(&self, owner: usize) -> RangeInclusive<isize> {
        let first = owner.checked_sub(1).map_or(isize::MIN, |before| self.0[before]);
        first..=self.0.get(owner).map_or(isize::MAX, |next| next - 1)
    }
}

/// Each owner decodes every pick, and keeps its own.
///
/// # Safety
/// The job writes the table, nothing else is using that, and the workers are among those of its transfer.
pub(super) unsafe fn scan_and_keep(job: &IndexJob<'_>, workers: Workers) -> Result<(), BadIndex> {
    let cuts = Cuts::balanced(job, 0..job.decoder.len(), workers.count())?;
    workers.try_each(workers.count(), &|owner| match cuts.owned_by(owner) {
        owned if owned.is_empty() => Ok(()),
        // SAFETY: equal offsets have one owner, and unequal ones share no slot.
        owned => unsafe { within::run(job, owned) },
    })
}

/// Goes in rounds. First each thread sorts a share of the picks by owner, and then each owner applies its own from
/// every share, in order. Returns `None`, having done nothing, if the memory for that is refused.
///
/// # Safety
/// The job writes the table, nothing else is using that, and the workers are among those of its transfer.
pub(super) unsafe fn sort_by_owner(job: &IndexJob<'_>, workers: Workers) -> Option<Result<(), BadIndex>> {
    let owners = workers.count();
    let len = job.decoder.len();
    let shares = (0..owners).map(|_| SortedShare::new(SORTED_SHARE.min(len), owners).map(RwLock::new));
    let shares: Vec<_> = shares.collect::<Option<_>>()?;
    Some(chunks(0..len, owners * SORTED_SHARE).try_for_each(|round| {
        let cuts = Cuts::balanced(job, round.clone(), owners)?;
        workers.try_each(owners, &|k| {
            let Range { start, end } = share(round.len(), owners, k);
            shares[k].write().expect("a panic ends the job").fill(job, round.start + start..round.start + end, &cuts)
        })?;
        workers.each(owners, &|owner| {
            for sorted in &shares {
                let sorted = sorted.read().expect("a panic ends the job");
                if let Some(picks) = sorted.picks_of(owner) {
                    // SAFETY: `fill` checked the indices. Equal offsets have one owner, and unequal ones share no slot.
                    unsafe { job.nest.run(job.route, &job.nest.whole(), picks) };
                }
            }
        });
        Ok(())
    }))
}

/// One share of the picks, as offsets into the table and the stream, grouped by owner.
struct SortedShare {
    table: Vec<isize>,
    stream: Vec<isize>,
    /// Where the group of each owner ends.
    ends: Vec<usize>,
    unsorted: [Vec<isize>; 2],
}

impl SortedShare {
    fn new(len: usize, owners: usize) -> Option<Self> {
        let list = || {
            let mut list = reserve(len)?;
            list.resize(len, 0);
            Some(list)
        };
        Some(Self { table: list()?, stream: list()?, ends: vec![0; owners], unsorted: [list()?, list()?] })
    }

    /// A counting sort, which keeps the order within each group.
    fn fill(&mut self, job: &IndexJob<'_>, picks: Range<usize>, cuts: &Cuts) -> Result<(), BadIndex> {
        let [table, stream] = self.unsorted.each_mut().map(|list| &mut list[..picks.len()]);
        job.decoder.decode(picks.start, table)?;
        job.decoder.list_stream(&job.nest, picks.start, stream)?;
        let next = &mut self.ends[..];
        next.fill(0);
        table.iter().for_each(|&offset| next[cuts.owner(offset)] += 1);
        lens_to_starts(next);
        for (&in_table, &in_stream) in table.iter().zip(&*stream) {
            let at = &mut next[cuts.owner(in_table)];
            self.table[*at] = in_table;
            self.stream[*at] = in_stream;
            *at += 1;
        }
        Ok(())
    }

    fn picks_of(&self, owner: usize) -> Option<Picks<'_>> {
        let group = owner.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[owner];
        (!group.is_empty()).then(|| Picks::new(&self.table[group.clone()], StreamRows::Listed(&self.stream[group])))
    }
}
