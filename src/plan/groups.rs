//! Checks labels, offsets and sources, arranges them as groups, and reduces by those.

use alloc::vec::Vec;

use super::shape;
use super::take::replacing_axis;
use super::update::Reduce;
use crate::drive::grouping::Grouping;
use crate::drive::select::{self, AxisIndex};
use crate::drive::{IntegerInput, Integers, Method, segments};
use crate::kernel::index::{Beyond, Bounds};
use crate::machine::CACHE_LINE;
use crate::memory::reserve;
use crate::strided::{Input, Shape, Slots, View};
use crate::threads::{Threads, Workers};
use crate::{Error, Result};

/// Which slices of some values each group reads.
#[derive(Clone)]
pub(crate) struct Arrangement {
    grouping: Grouping,
    /// The group of each slice, if each has one and they are out of order.
    labels: Option<Vec<u32>>,
}

impl Arrangement {
    pub fn strictly(labels: IntegerInput<'_>, groups: usize, workers: Workers) -> Result<Self> {
        list_len("labels", labels)?;
        check_below(&labels.view(), groups, workers)?;
        Self::skipping(labels, groups, workers)
    }

    pub fn skipping(labels: IntegerInput<'_>, groups: usize, workers: Workers) -> Result<Self> {
        let len = list_len("labels", labels)?;
        shape::visitable(&[groups.saturating_add(1)])?;
        let too_large = |_| Error::too_large(&[len.max(groups.saturating_add(1))]);
        let labels = labels.view();
        let grouping = Grouping::of_labels(&labels, groups, workers).map_err(too_large)?;
        if grouping.order().is_none_or(|order| order.len() < len) || u32::try_from(groups).is_err() {
            return Ok(Self { grouping, labels: None });
        }
        let mut narrow = reserve(len).map_err(too_large)?;
        labels.for_each(0..len, &mut |block| narrow.extend(block.iter().map(|&label| label as u32)));
        Ok(Self { grouping, labels: Some(narrow) })
    }

    pub fn from_offsets(given: IntegerInput<'_>) -> Result<Self> {
        let len = list_len("offsets", given)?;
        if len == 0 {
            return Err(Error::misfit("offsets", &[0], &[1], format_args!("must have at least the first, which is 0")));
        }
        let given = given.view();
        let offsets = to_vec(&given)?;
        // A negative has become one that no array could reach.
        if offsets[0] != 0 || !offsets.is_sorted() || shape::visitable(&offsets[len - 1..]).is_err() {
            return Err(first_bad_offset(&given));
        }
        let slices = offsets[len - 1];
        Ok(Self { grouping: Grouping::new(offsets, None, slices), labels: None })
    }

    pub fn reading(&self, source: IntegerInput<'_>, slices: usize) -> Result<Self> {
        let len = list_len("source", source)?;
        shape::count("the length of the source (one index for each label)", len, self.grouping.slices())?;
        let source = source.view();
        check_below(&source, slices, Workers::ONE)?;
        let mut order = to_vec(&source)?;
        if self.grouping.order().is_some() {
            order = collect(self.grouping.grouped().map(|slice| order[slice]))?;
        }
        let offsets = collect(self.grouping.offsets().iter().copied())?;
        Ok(Self { grouping: Grouping::new(offsets, Some(order), slices), labels: None })
    }

    pub fn grouping(&self) -> &Grouping {
        &self.grouping
    }
}

pub(crate) fn collect(numbers: impl ExactSizeIterator<Item = usize>) -> Result<Vec<usize>> {
    let mut all = reserve(numbers.len()).map_err(|_| Error::too_large(&[numbers.len()]))?;
    all.extend(numbers);
    Ok(all)
}

/// The integers as `usize`, with its greatest value for any that does not fit.
pub(super) fn to_vec(integers: &Integers<'_>) -> Result<Vec<usize>> {
    let mut all = reserve(integers.len()).map_err(|_| Error::too_large(&[integers.len()]))?;
    integers.for_each(0..integers.len(), &mut |block| {
        all.extend(block.iter().map(|&integer| usize::try_from(integer).unwrap_or(usize::MAX)))
    });
    Ok(all)
}

fn list_len(argument: &'static str, integers: IntegerInput<'_>) -> Result<usize> {
    shape::visitable(&[shape::list(argument, integers.shape())?])
}

fn check_below(integers: &Integers<'_>, bound: usize, workers: Workers) -> Result<()> {
    shape::len(&[bound])?;
    match integers.first_outside(Bounds::below(bound), workers) {
        Some(index) => Err(Error::IndexOutOfRange { index, axis: 0, len: bound }),
        None => Ok(()),
    }
}

#[cold]
fn first_bad_offset(offsets: &Integers<'_>) -> Error {
    let clamped = |position: usize| usize::try_from(offsets.get(position)).unwrap_or(usize::MAX);
    let falls = |&position: &usize| offsets.get(position) < offsets.get(position - 1);
    match if offsets.get(0) != 0 { Some(0) } else { (1..offsets.len()).find(falls) } {
        Some(position) => Error::InvalidOffset {
            offset: offsets.get(position),
            position,
            previous: position.checked_sub(1).map(clamped),
        },
        None => Error::too_large(&[clamped(offsets.len() - 1)]),
    }
}

pub(crate) fn reduce<A>(
    table: Slots<'_, A>,
    axis: i128,
    groups: &Arrangement,
    values: Input<'_, A>,
    how: impl Reduce<A>,
    threads: Threads<A>,
) -> Result<()> {
    let along = shape::axis(axis, table.shape().len())?;
    let mut slices = Shape::from_slice(table.shape());
    shape::count("the length of the axis (one slot for each group)", slices[along], groups.grouping.groups())?;
    slices[along] = groups.grouping.slices();
    let stretched = shape::of_full_rank(values, &slices)?;
    slices[along] = groups.grouping.grouped().len();
    shape::visitable(&slices)?;
    // Group by group, each short row would cost a cache line of its own. Those are read as they lie.
    let row_bytes = slices[along + 1..].iter().fold(size_of::<A>(), |bytes, &len| bytes.saturating_mul(len));
    let is_shared = !threads.workers().worth(slices[along], 2 * row_bytes).is_one();
    match (&groups.labels, how.method()) {
        (Some(labels), Method::Direct(method)) if row_bytes <= if is_shared { CACHE_LINE / 4 } else { CACHE_LINE } => {
            let labels = AxisIndex {
                axis: along,
                values: Integers::of(View::of(Input::of_slice(labels))),
                beyond: Beyond::Invalid,
            };
            select::put(&replacing_axis(&slices, labels), table, &stretched, &method, threads)
                .expect("the labels were checked");
        }
        _ => _ = segments::reduce(table, along, &groups.grouping, &stretched, &how.segment_method(), threads),
    }
    Ok(())
}
