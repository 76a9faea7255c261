//! Checks labels, offsets and sources, arranges them as groups, and reduces by those.

use alloc::vec::Vec;

use ndarray::{Array, Array1, Dimension};

use super::along::{self, Rules};
use super::lists::{collect, to_vec};
use super::output::{New, dim_of, filled, repeated};
use super::take::replacing_axis;
use super::update::Reduce;
use super::{shape, sort, unique};
use crate::args::Sort;
use crate::drive::grouping::Grouping;
use crate::drive::select::{self, AxisIndex};
use crate::drive::{IntegerInput, Integers, Method, SegmentMethod, Threads, segments};
use crate::kernel::index::{Beyond, Bounds};
use crate::kernel::segments::COLUMNS_AT_ONCE;
use crate::machine::{CACHE_LINE, CORE_CACHES, tuned};
use crate::memory::shared_zeros;
use crate::strided::{Input, Shape, Slots, View};
use crate::threads::Workers;
use crate::{Error, Result};

/// Which slices of some values each group reads.
#[derive(Clone)]
pub(crate) struct Arrangement {
    grouping: Grouping,
    /// The group of each slice, if those were given and are out of order.
    labels: Option<Vec<u64>>,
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
        if grouping.order().is_none_or(|order| order.len() < len) {
            return Ok(Self { grouping: grouping.with_list().map_err(too_large)?, labels: None });
        }
        let mut kept: Vec<u64> = shared_zeros(len, workers).map_err(too_large)?;
        let workers = workers.worth(len, size_of::<u64>());
        let piece = workers.piece_len(len);
        workers.for_each(kept.chunks_mut(piece).enumerate(), |(k, mut slots)| {
            labels.for_each(k * piece..k * piece + slots.len(), &mut |block| {
                let slots = slots.split_off_mut(..block.len()).expect("each label has a slot");
                slots.copy_from_slice(block);
            });
        });
        Ok(Self { grouping, labels: Some(kept) })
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
        let grouping = Grouping::new(offsets, Some(order), slices).with_list().map_err(|_| Error::too_large(&[len]))?;
        Ok(Self { grouping, labels: None })
    }

    pub fn grouping(&self) -> &Grouping {
        &self.grouping
    }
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
    let is_shared = !threads.workers().worth(slices[along], row_bytes.saturating_mul(2)).is_one();
    // So are long ones, which would take several passes, unless the cache holds them.
    let takes_passes = row_bytes > tuned(COLUMNS_AT_ONCE) * size_of::<A>()
        && values.len().saturating_mul(size_of::<A>()) > tuned(CORE_CACHES);
    let goes_by_labels = if is_shared { row_bytes <= CACHE_LINE / 4 } else { row_bytes <= CACHE_LINE || takes_passes };
    match (&groups.labels, how.method()) {
        (Some(labels), Method::Direct(method)) if goes_by_labels => {
            let values = Integers::of(View::of(Input::of_slice(labels)));
            let selection = replacing_axis(&slices, AxisIndex { axis: along, values, beyond: Beyond::Invalid });
            select::put(&selection, table, &stretched, &method, threads).expect("the labels were checked");
        }
        _ => _ = segments::reduce(table, along, &groups.grouping, &stretched, &how.segment_method(), threads),
    }
    Ok(())
}

/// How the slices of a group become one slice of a new array.
pub trait Segment<A>: Copy {
    /// What an empty group gives, if anything.
    #[doc(hidden)]
    fn of_nothing(self) -> Option<A>;
    /// It reports an integer that wraps, and takes no old value.
    #[doc(hidden)]
    fn checked_method(self) -> SegmentMethod<A>;
    /// It finds where.
    #[doc(hidden)]
    fn step(self) -> fn(&A, &mut A) -> bool;
}

pub(crate) fn segment_reduce<A: Clone, D: Dimension>(
    values: Input<'_, A>,
    axis: i128,
    groups: &Arrangement,
    how: impl Segment<A>,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let (grouping, mut shape) = (&groups.grouping, Shape::from_slice(values.shape()));
    let along = shape::axis(axis, shape.len())?;
    shape::count("the length of the axis (the slices that the groups take)", shape[along], grouping.slices())?;
    shape[along] = grouping.grouped().len();
    shape::visitable(&shape)?;
    let dim: D = dim_of(shape.len(), |axis| if axis == along { grouping.groups() } else { shape[axis] });
    let values = View::of(values);
    let mut results = match grouping.offsets().windows(2).position(|ends| ends[0] == ends[1]) {
        Some(group) => repeated(dim, Some(&how.of_nothing().ok_or(Error::EmptyGroup { group })?), threads)?,
        None => filled(dim, (values.len() > 0).then(|| values.get(0)), threads)?,
    };
    if segments::reduce(Slots::of(&mut results), along, grouping, &values, &how.checked_method(), threads) {
        return Err(Error::overflow(first_overflow(&values, along, grouping, how.step()), results.shape()));
    }
    Ok(results)
}

/// The row-major position of the first result that overflows.
#[cold]
fn first_overflow<A: Clone>(
    values: &View<'_, A>,
    axis: usize,
    grouping: &Grouping,
    step: fn(&A, &mut A) -> bool,
) -> usize {
    let [_, slices, inner] = shape::around(&values.shape(), axis);
    let overflows = |&at: &usize| {
        let (plane, group) = (at / inner / grouping.groups(), at / inner % grouping.groups());
        let places = grouping.offsets()[group]..grouping.offsets()[group + 1];
        let mut terms =
            places.map(|place| values.get((plane * slices + grouping.slice_at(place)) * inner + at % inner).clone());
        terms.next().is_some_and(|first| {
            terms.try_fold(first, |total, mut term| step(&total, &mut term).then_some(term)).is_none()
        })
    };
    (0..usize::MAX).find(overflows).expect("a total overflowed")
}

pub(crate) fn by_key<K: Clone + PartialOrd>(
    keys: Input<'_, K>,
    threads: Threads<K>,
) -> Result<(Array1<K>, Arrangement)> {
    shape::list("keys", keys.shape())?;
    let order: Array1<usize> = sort::argsort(keys, 0, Sort::Ascending, threads)?;
    let in_order: Array1<K> = along::read(keys, Rules::List.along(0, Input::of(&order)), New::array(), threads)?;
    let (values, offsets) = unique::runs(Input::of(&in_order), threads)?;
    let [offsets, order] = [offsets, order].map(|list| list.into_raw_vec_and_offset().0);
    let order = Some(order).filter(|order| !order.is_sorted());
    Ok((values, Arrangement { grouping: Grouping::new(offsets, order, keys.len()), labels: None }))
}
