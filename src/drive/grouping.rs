//! Which slices each group has, and the sorts that find them. There is no `unsafe` here, but the kernels rely on it.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::integers::Integers;
use crate::kernel::sort::{sort_lanes, sort_positions};
use crate::memory::{NoMemory, Scratch, reserve, shared_zeros, zeros};
use crate::simd::prefetch;
use crate::strided::{Few, Input, View, share};
use crate::threads::Workers;

/// The work of counting and placing one label.
const LABEL_COST: usize = 48;
/// Places of an average group up to which mispredicting its end costs more than keeping its total in memory.
const SHORT_GROUP: usize = 16;

/// Its invariant: the offsets ascend from 0 to the number of places, and each place has a slice below `slices`.
/// Any list of the groups agrees with the offsets.
#[derive(Clone)]
pub(crate) struct Grouping {
    /// Where each group starts among the places, and their end.
    pub(super) offsets: Vec<usize>,
    /// The slice at each place, unless that is the place itself.
    pub(super) order: Option<Vec<usize>>,
    /// The group at each place, if it was listed.
    pub(super) listed: Option<Vec<u64>>,
    slices: usize,
}

impl Grouping {
    /// Panics unless the lists keep the invariant.
    pub fn new(offsets: Vec<usize>, order: Option<Vec<usize>>, slices: usize) -> Self {
        let places = offsets[offsets.len() - 1];
        assert!(offsets[0] == 0 && offsets.is_sorted());
        match &order {
            Some(order) => {
                assert!(order.len() == places && order.iter().fold(true, |all, &slice| all & (slice < slices)))
            }
            None => assert!(places <= slices),
        }
        Self { offsets, order, listed: None, slices }
    }

    /// Lists the group at each place if groups are short, so that no loop need find where each ends.
    pub fn with_list(mut self) -> Result<Self, NoMemory> {
        let places = self.offsets[self.groups()];
        if places / SHORT_GROUP < self.groups() {
            let mut listed: Vec<u64> = zeros(places + 1)?;
            self.offsets[1..].iter().for_each(|&start| listed[start] += 1);
            (1..places).for_each(|place| listed[place] += listed[place - 1]);
            listed.pop();
            self.listed = Some(listed);
        }
        Ok(self)
    }

    pub fn groups(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn slices(&self) -> usize {
        self.slices
    }

    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub fn order(&self) -> Option<&[usize]> {
        self.order.as_deref()
    }

    /// The slices, group by group.
    pub fn grouped(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.offsets[self.groups()]).map(|place| self.slice_at(place))
    }

    #[inline]
    pub fn slice_at(&self, place: usize) -> usize {
        self.order.as_ref().map_or(place, |order| order[place])
    }

    /// A stable counting sort of a list, which leaves out the labels that are not below `groups`.
    pub fn of_labels(labels: &Integers<'_>, groups: usize, workers: Workers) -> Result<Self, NoMemory> {
        let len = labels.len();
        // Each share of the labels has a table. Beyond the first, they take no more than half a word for each label.
        let workers = workers.worth(len, LABEL_COST).at_most(1 + len / 2 / groups.max(1));
        let shares = workers.count();
        // The last entry of a table is for the labels that are left out.
        let entry = |label: u64| label.min(groups as u64) as usize;
        let mut offsets: Vec<usize> = zeros(groups.checked_add(2).ok_or(NoMemory)?)?;
        let mut others: Vec<usize> = shared_zeros((shares - 1) * (groups + 1), workers)?;
        // The last share's table ends up with the end of each group.
        let mut tables: Vec<&mut [usize]> = others.chunks_mut(groups + 1).chain([&mut offsets[1..]]).collect();
        workers.for_each(tables.iter_mut().enumerate(), |(k, counts)| {
            labels.for_each(share(len, shares, k), &mut |block| {
                block.iter().for_each(|&label| counts[entry(label)] += 1)
            });
        });
        let is_in_order = labels.ascend_below(0..len, groups);
        counts_to_places(&mut tables, is_in_order, workers);
        let mut order = None;
        if !is_in_order {
            let slots: Vec<AtomicUsize> = shared_zeros(len, workers)?;
            workers.for_each(tables.into_iter().enumerate(), |(k, next)| {
                place(labels, share(len, shares, k), next, &slots)
            });
            order = Some(slots.into_iter().take(offsets[groups]).map(AtomicUsize::into_inner).collect());
        }
        offsets.pop();
        Ok(Self { offsets, order, listed: None, slices: len })
    }

    /// Groups equal positions, which are all below `len`. Returns the position of each group too, in ascending order.
    pub(super) fn of_positions(
        mut positions: Vec<u64>,
        len: usize,
        workers: Workers,
    ) -> Result<(Self, Vec<u64>), NoMemory> {
        let count = positions.len();
        if len / 2 <= count {
            let mut grouping = Self::of_labels(&Integers::of(View::of(Input::of_slice(&positions))), len, workers)?;
            positions.clear();
            positions.extend(
                (0..len)
                    .filter(|&group| grouping.offsets[group] < grouping.offsets[group + 1])
                    .map(|group| group as u64),
            );
            grouping.offsets.dedup();
            return Ok((grouping, positions));
        }
        let order = if positions.is_sorted() { None } else { Some(sort_stably(&mut positions, len)?) };
        let mut offsets = reserve(count + 1)?;
        offsets.extend((0..=count).filter(|&k| k == 0 || k == count || positions[k] != positions[k - 1]));
        positions.dedup();
        Ok((Self { offsets, order, listed: None, slices: count }, positions))
    }
}

/// Turns each count into the place where its labels start, or where they end. Places go by group, and then by table.
fn counts_to_places(tables: &mut [&mut [usize]], to_ends: bool, workers: Workers) {
    let (len, count) = (tables[0].len(), tables.len());
    let workers = workers.worth(len * count, 2 * size_of::<usize>());
    let piece = workers.piece_len(len);
    // Each piece has some groups of every table, and needs the labels of the pieces before it.
    let mut stretches: Few<_> = tables.iter_mut().map(|table| table.chunks_mut(piece)).collect();
    let mut next_piece = || stretches.iter_mut().map(Iterator::next).collect::<Option<Few<&mut [usize]>>>();
    let mut pieces: Few<_> = core::iter::from_fn(&mut next_piece).map(|tables| (0, tables)).collect();
    let last = pieces.len() - 1;
    workers.for_each(pieces[..last].iter_mut(), |(labels, tables)| {
        *labels = tables.iter().map(|counts| counts.iter().sum::<usize>()).sum();
    });
    let mut placed = 0;
    for (labels, _) in &mut pieces {
        placed += core::mem::replace(labels, placed);
    }
    workers.for_each(pieces.iter_mut(), |(first, tables)| {
        let (mut placed, tables) = (*first, &mut tables[..]);
        for group in 0..tables[0].len() {
            for table in &mut *tables {
                let start = placed;
                placed += table[group];
                table[group] = if to_ends { placed } else { start };
            }
        }
    });
}

/// Writes each of some slices at the `next` place of its label.
fn place(labels: &Integers<'_>, slices: core::ops::Range<usize>, next: &mut [usize], slots: &[AtomicUsize]) {
    let left_out = next.len() as u64 - 1;
    let mut slice = slices.start;
    labels.for_each(slices, &mut |block| {
        // The slots lie all over memory, so some are asked for before any is written.
        let mut places = [0; 128];
        for labels in block.chunks(places.len()) {
            for (place, &label) in places.iter_mut().zip(labels) {
                let next = &mut next[label.min(left_out) as usize];
                *place = *next;
                *next += 1;
                prefetch(slots.as_ptr().wrapping_add(*place));
            }
            for &place in &places[..labels.len()] {
                slots[place].store(slice, Relaxed);
                slice += 1;
            }
        }
    });
}

/// Sorts positions below `len`, and returns where each came from.
fn sort_stably(positions: &mut [u64], len: usize) -> Result<Vec<usize>, NoMemory> {
    let count = positions.len();
    let mut order = reserve(count)?;
    let bits = count.next_power_of_two().ilog2();
    if (len as u64).leading_zeros() <= bits {
        order.resize(count, 0);
        sort_positions(&mut order, count, &|a, b| positions[a].cmp(&positions[b]));
        sort_lanes::<i64>(bytemuck::cast_slice_mut(positions), Scratch::default().slots(count)?, count);
        return Ok(order);
    }
    // Each position carries its number in its low bits, so all differ and any sort is stable.
    positions.iter_mut().zip(0..).for_each(|(position, k)| *position = *position << bits | k);
    sort_lanes::<i64>(bytemuck::cast_slice_mut(positions), Scratch::default().slots(count)?, count);
    order.extend(positions.iter().map(|packed| (packed & ((1 << bits) - 1)) as usize));
    positions.iter_mut().for_each(|packed| *packed >>= bits);
    Ok(order)
}

#[test]
fn positions_are_sorted_stably_with_or_without_spare_bits() {
    for len in [100, isize::MAX as usize] {
        let last = len as u64 - 1;
        let mut positions = [last, 7, last, 0, 7];
        assert_eq!(sort_stably(&mut positions, len).ok(), Some(alloc::vec![3, 1, 4, 0, 2]));
        assert_eq!(positions, [0, 7, 7, last, last]);
    }
}
