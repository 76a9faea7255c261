//! Checks labels, offsets and sources, and arranges them.

use alloc::vec::Vec;
use core::ops::Range;

use super::counting;
use super::list::{Draft, List, Picks, table};
use crate::kernel::{Beyond, Bounds, Integers, Padding, Workers};
use crate::plan::shape;
use crate::strided::chunks;
use crate::tuning::{LIST_LEN, ORDER_COST};
use crate::{Error, Result};

/// Which slices of some values each group reads.
#[derive(Clone)]
pub(crate) struct Arrangement {
    /// Where each group starts among the grouped picks, and their end.
    offsets: Vec<usize>,
    /// By group, and then in index order.
    grouped: Picks,
    /// In index order, if that is another order and is kept.
    given: Option<Picks>,
    /// How many slices the values have.
    slices: usize,
    /// The slices are read at random even in index order.
    is_reading: bool,
}

impl Arrangement {
    pub fn strictly(labels: &Integers<'_>, groups: usize, workers: Workers) -> Result<Self> {
        let len = list_len("labels", labels)?;
        Self::of(Picks { labels: checked(labels, groups, workers)?, reads: None }, groups, len, workers)
    }

    pub fn skipping(labels: &Integers<'_>, groups: usize, workers: Workers) -> Result<Self> {
        let len = list_len("labels", labels)?;
        shape::visitable(&[groups])?;
        if labels.first_outside(Bounds::below(groups), workers).is_none() {
            return Self::strictly(labels, groups, workers);
        }
        let kept_labels = Draft::new(len, groups)?;
        let kept_slices = Draft::new(len, len)?;
        let mut kept = 0;
        let mut outside = [false; LIST_LEN];
        let any = Bounds { len: groups.max(1), beyond: Beyond::Padded(Padding::Edge) };
        for_each_list(labels, 0..len, any, |first, list| {
            labels.flag_outside(first, groups, &mut outside[..list.len()]);
            for ((slice, &label), is_outside) in (first..).zip(list).zip(outside) {
                kept_labels.set(kept, label as usize);
                kept_slices.set(kept, slice);
                kept += usize::from(!is_outside);
            }
        });
        let picks = Picks { labels: kept_labels.finish(kept), reads: Some(kept_slices.finish(kept)) };
        Self::of(picks, groups, len, workers)
    }

    fn of(picks: Picks, groups: usize, slices: usize, workers: Workers) -> Result<Self> {
        let workers = workers.worth(picks.labels.len(), ORDER_COST);
        let (offsets, sorted) = counting::sort(&picks, groups, slices, workers)?;
        let (grouped, given) = match sorted {
            Some(sorted) => (sorted, Some(picks)),
            None => (picks, None),
        };
        Ok(Self { offsets, grouped, given, slices, is_reading: false }.within_three_words())
    }

    /// Four lists fit three words for each label only if those of the labels are narrow.
    fn within_three_words(self) -> Self {
        let fits = matches!(self.grouped.labels, List::Narrow(_)) && size_of::<usize>() > size_of::<u32>();
        Self { given: self.given.filter(|given| fits || given.reads.is_none()), ..self }
    }

    pub fn from_offsets(given: &Integers<'_>) -> Result<Self> {
        let len = list_len("offsets", given)?;
        if len == 0 {
            let error = Error::mismatch("offsets", &[0], "be at least as long as", &[1]);
            return Err(error.saying(format_args!("must have at least the first, which is 0")));
        }
        let mut offsets: Vec<usize> = table(len)?;
        // A negative becomes 0, and one that no array could reach becomes the greatest that one could.
        let any = Bounds { beyond: Beyond::Padded(Padding::Edge), ..Bounds::NOT_NEGATIVE };
        for_each_list(given, 0..len, any, |first, list| {
            offsets[first..].iter_mut().zip(list).for_each(|(slot, &offset)| *slot = offset as usize);
        });
        if !offsets.is_sorted() || offsets[0] != 0 || given.extremes().is_some_and(|[least, _]| least < 0) {
            return Err(first_bad_offset(given, len));
        }
        let grouped = Picks { labels: counting::labels_of(&offsets, Workers::ONE)?, reads: None };
        Ok(Self { slices: offsets[len - 1], offsets, grouped, given: None, is_reading: false })
    }

    pub fn reading(&self, source: &Integers<'_>, slices: usize) -> Result<Self> {
        shape::count("the length of the source (one index for each label)", list_len("source", source)?, self.slices)?;
        let source = checked(source, slices, Workers::ONE)?;
        let through_source = |picks: &Picks| -> Result<Picks> {
            let len = picks.labels.len();
            let labels = Draft::new(len, self.groups())?;
            let reads = Draft::new(len, slices)?;
            for pick in 0..len {
                labels.set(pick, picks.labels.get(pick));
                reads.set(pick, source.get(picks.slice(pick)));
            }
            Ok(Picks { labels: labels.finish(len), reads: Some(reads.finish(len)) })
        };
        let mut offsets = table(self.offsets.len())?;
        offsets.copy_from_slice(&self.offsets);
        let grouped = through_source(&self.grouped)?;
        let given = self.given.as_ref().map(through_source).transpose()?;
        Ok(Self { offsets, grouped, given, slices, is_reading: true }.within_three_words())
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

    pub fn order(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.grouped.labels.len()).map(|pick| self.grouped.slice(pick))
    }

    pub(super) fn is_reading(&self) -> bool {
        self.is_reading
    }

    pub(super) fn picks(&self, by_group: bool) -> &Picks {
        self.given.as_ref().filter(|_| !by_group).unwrap_or(&self.grouped)
    }
}

fn list_len(argument: &'static str, integers: &Integers<'_>) -> Result<usize> {
    shape::visitable(&[shape::list(argument, &integers.layout().shape())?])
}

/// A copy of a list whose integers are all in `0..bound`.
fn checked(integers: &Integers<'_>, bound: usize, workers: Workers) -> Result<List> {
    shape::len(&[bound])?;
    if let Some(index) = integers.first_outside(Bounds::below(bound), workers) {
        return Err(Error::IndexOutOfRange { index, axis: 0, len: bound });
    }
    let len = integers.layout().len();
    let copy = Draft::new(len, bound)?;
    workers.worth(len, 2 * size_of::<usize>()).split(len, |positions| {
        for_each_list(integers, positions, Bounds::below(bound), |first, list| {
            (first..).zip(list).for_each(|(k, &integer)| copy.set(k, integer as usize));
        });
    });
    Ok(copy.finish(len))
}

/// Shows `visit` some integers that are within bounds, a list at a time, with the position of each list.
fn for_each_list(
    integers: &Integers<'_>,
    positions: Range<usize>,
    bounds: Bounds,
    mut visit: impl FnMut(usize, &[isize]),
) {
    let mut list = [0; LIST_LEN];
    for positions in chunks(positions, LIST_LEN) {
        let list = &mut list[..positions.len()];
        assert!(integers.to_offsets(positions.start, bounds, 1, true, list));
        visit(positions.start, list);
    }
}

#[cold]
fn first_bad_offset(offsets: &Integers<'_>, len: usize) -> Error {
    let falls = |&position: &usize| offsets.get(position) < offsets.get(position - 1);
    let position = if offsets.get(0) != 0 { 0 } else { (1..len).find(falls).expect("an offset falls") };
    let previous = position.checked_sub(1).map(|before| usize::try_from(offsets.get(before)).unwrap_or(usize::MAX));
    Error::InvalidOffset { offset: offsets.get(position), position, previous }
}
