//! Distinct values, and how often each occurs.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::{Array, Array1, Dimension, Ix1};

use super::along::{self, Rules};
use super::output::{New, Output};
use super::{lists, masks, shape, sort};
use crate::args::{Runs, Sort, Unique};
use crate::drive::{IntegerInput, Mover, Threads, elementwise};
use crate::memory::{NoMemory, shared_zeros, zeros};
use crate::order::general::are_alike;
use crate::order::{Kinds, Reals, count};
use crate::simd::vectorised;
use crate::strided::{Input, View};
use crate::threads::Workers;
use crate::{Error, Result};

/// Has `work` see the elements in row-major order as one slice, which may take a copy.
#[inline]
fn flat<A: Clone, R>(array: Input<'_, A>, threads: Threads<A>, work: impl FnOnce(&[A]) -> Result<R>) -> Result<R> {
    let copy: Array1<A>;
    work(match array.as_slice() {
        Some(values) => values,
        None => {
            copy = copy_of(&View::of(array), threads)?;
            as_slice(&copy)
        }
    })
}

fn copy_of<A: Clone>(array: &View<'_, A>, threads: Threads<A>) -> Result<Array1<A>> {
    New::array().produce(&[array.len()], |out| Ok(elementwise::copy_view(out, array, Mover::cloning(), threads)))
}

fn as_slice<A, D: Dimension>(result: &Array<A, D>) -> &[A] {
    result.as_slice().expect("results are row-major")
}

/// For each of so many `rows`, whether it differs from the one before it. One more flag is set at the end.
fn firsts<A: PartialOrd>(values: &[A], rows: usize, threads: Threads<A>) -> Result<Vec<bool>> {
    let mut flags = zeros(rows + 1).map_err(|_| Error::too_large(&[rows]))?;
    (flags[0], flags[rows]) = (true, true);
    let Some(width @ 1..) = values.len().checked_div(rows) else { return Ok(flags) };
    let compare = |flags: &mut [bool], values: &[A]| {
        if width > 1 {
            let pairs = values.chunks(width).zip(values[width..].chunks(width));
            return flags
                .iter_mut()
                .zip(pairs)
                .for_each(|(flag, (a, b))| *flag = !a.iter().zip(b).all(|(a, b)| are_alike(a, b)));
        }
        vectorised(
            #[inline(always)]
            |_| {
                flags
                    .iter_mut()
                    .zip(values.iter().zip(&values[1..]))
                    .for_each(|(flag, (a, b))| *flag = !are_alike(a, b))
            },
        );
    };
    let workers = threads.workers().worth(values.len(), size_of::<A>());
    if workers.is_one() {
        compare(&mut flags[1..rows], values);
        return Ok(flags);
    }
    let (lent, piece) = (threads.lend(&View::of(Input::of_slice(values))), workers.piece_len(rows));
    workers.for_each(flags[1..rows].chunks_mut(piece).enumerate(), |(k, flags)| {
        compare(flags, &lent.view().as_slice().expect("it is a slice")[k * piece * width..]);
    });
    Ok(flags)
}

fn sorted_distinct<A: Clone + PartialOrd>(array: Input<'_, A>, threads: Threads<A>) -> Result<Array1<A>> {
    let sorted = |values: &[A]| sort::sorted(Input::of_slice(values), 0, Sort::Ascending, threads);
    match array.as_slice() {
        Some(values) => sorted(values),
        None => sorted(as_slice(&copy_of(&View::of(array).distinct(), threads)?)),
    }
}

pub(crate) fn unique<A: Clone + PartialOrd>(array: Input<'_, A>, threads: Threads<A>) -> Result<Array1<A>> {
    let sorted = sorted_distinct(array, threads)?;
    let firsts = firsts(as_slice(&sorted), sorted.len(), threads)?;
    masks::masked_select(Input::of(&sorted), Input::of_slice(&firsts[..sorted.len()]), threads)
}

/// Where each run starts, and then the end.
fn offsets(firsts: &[bool], workers: Workers) -> Result<Array1<usize>> {
    masks::list_true(Input::of_slice(firsts), &[firsts.len()], workers)
}

/// The length of each run.
fn counts(offsets: &Array1<usize>, workers: Workers) -> Result<Array1<usize>> {
    let (ends, len) = (as_slice(offsets), offsets.len() - 1);
    let lens = |first: usize| ends[first..].iter().zip(&ends[first + 1..]).map(|(start, end)| end - start);
    let workers = workers.worth(len, 2 * size_of::<usize>());
    if workers.is_one() {
        return lists::collect(lens(0)).map(Array1::from);
    }
    let mut counts = shared_zeros(len, workers).map_err(|_| Error::too_large(&[len]))?;
    let piece = workers.piece_len(len);
    workers.for_each(counts.chunks_mut(piece).enumerate(), |(k, counts)| {
        counts.iter_mut().zip(lens(k * piece)).for_each(|(count, len)| *count = len);
    });
    Ok(Array1::from(counts))
}

/// The value of each run, and the [`offsets`].
pub(super) fn runs<A: Clone + PartialOrd>(
    array: Input<'_, A>,
    threads: Threads<A>,
) -> Result<(Array1<A>, Array1<usize>)> {
    flat(array, threads, |all| {
        let firsts = firsts(all, all.len(), threads)?;
        let offsets = offsets(&firsts, threads.workers())?;
        let (all, starts) = (Input::of_slice(all), &as_slice(&offsets)[..offsets.len() - 1]);
        let values = match starts.len() < all.len() / 8 {
            true => picked(all, 0, starts, threads)?,
            false => masks::masked_select(all, Input::of_slice(&firsts[..all.len()]), threads)?,
        };
        Ok((values, offsets))
    })
}

/// The slices of an axis at some positions.
fn picked<A: Clone, D: Dimension>(
    array: Input<'_, A>,
    axis: usize,
    positions: &[usize],
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    along::read(array, Rules::List.along(axis as i128, Input::of_slice(positions)), New::array(), threads)
}

pub(crate) fn unique_consecutive<A: Clone + PartialOrd>(array: Input<'_, A>, threads: Threads<A>) -> Result<Runs<A>> {
    let (values, offsets) = runs(array, threads)?;
    Ok(Runs { values, counts: counts(&offsets, threads.workers())?, offsets })
}

pub(crate) fn unique_counts<A: Clone + PartialOrd>(
    array: Input<'_, A>,
    threads: Threads<A>,
) -> Result<(Array1<A>, Array1<usize>)> {
    let sorted = sorted_distinct(array, threads)?;
    let Runs { values, mut counts, .. } = unique_consecutive(Input::of(&sorted), threads)?;
    if sorted.len() < array.len() {
        // The repeats of broadcasting were left out.
        counts *= array.len() / sorted.len();
    }
    Ok((values, counts))
}

pub(crate) fn unique_all<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    dim: D,
    threads: Threads<A>,
) -> Result<Unique<A, Ix1, D>> {
    let Unique { values, first, inverse, counts } =
        flat(array, threads, |all| unique_slices(Input::of_slice(all), 0, threads))?;
    Ok(Unique { values, first, inverse: inverse.into_shape_with_order(dim)?, counts })
}

pub(crate) fn unique_slices<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    threads: Threads<A>,
) -> Result<Unique<A, D, Ix1>> {
    let along = shape::axis(axis, array.rank())?;
    let too_large = |_| Error::too_large(array.shape());
    let packed = match Reals::of(array, threads.workers())
        .filter(|_| shape::visitable(array.shape()).is_ok_and(|len| len > 0))
    {
        Some((reals, operators)) => operators.kinds(&reals, along).map_err(too_large)?,
        None => None,
    };
    let [first, inverse, counts] = match packed {
        Some(Kinds::Small { numbers, bound }) => number_small(numbers, bound, threads.workers()).map_err(too_large)?,
        Some(Kinds::Sorted { order, firsts }) => number_sorted(&order, &firsts, threads.for_other())?,
        None => {
            let order = sort::argsort_slices(array, axis, Sort::Ascending, threads)?;
            let in_order = Rules::List.along(0, Input::of(&order));
            let sorted: Array<A, D> =
                along::read_view(&View::of(array).with_axis_first(along), in_order, New::array(), threads)?;
            let firsts = firsts(as_slice(&sorted), order.len(), threads)?;
            drop(sorted);
            number_sorted(as_slice(&order), &firsts, threads.for_other())?
        }
    };
    Ok(Unique { values: picked(array, along, as_slice(&first), threads)?, first, inverse, counts })
}

fn into_array(numbers: Vec<AtomicUsize>) -> Array1<usize> {
    numbers.into_iter().map(AtomicUsize::into_inner).collect()
}

/// The first position of each kind, the kind of each position, and the count of each kind.
fn number_sorted(order: &[usize], firsts: &[bool], threads: Threads<usize>) -> Result<[Array1<usize>; 3]> {
    let workers = threads.workers();
    let offsets = offsets(firsts, workers)?;
    let counts = counts(&offsets, workers)?;
    let starts = &as_slice(&offsets)[..counts.len()];
    let inverse: Vec<AtomicUsize> = shared_zeros(order.len(), workers).map_err(|_| Error::too_large(&[order.len()]))?;
    workers.worth(order.len(), 48).split(order.len(), &|places| {
        let mut kinds = starts.partition_point(|&start| start < places.start);
        for (&position, &is_first) in order[places.clone()].iter().zip(&firsts[places]) {
            kinds += usize::from(is_first);
            inverse[position].store(kinds - 1, Relaxed);
        }
    });
    Ok([picked(Input::of_slice(order), 0, starts, threads)?, into_array(inverse), counts])
}

/// [`number_sorted`] for numbers below a bound, which become the kinds where they lie.
fn number_small(mut numbers: Vec<usize>, bound: usize, workers: Workers) -> Result<[Array1<usize>; 3], NoMemory> {
    let mut table = count::labels(IntegerInput::of(Input::of_slice(&numbers)), bound, workers).ok_or(NoMemory)?;
    let mut counts: Vec<usize> = zeros(bound + 1)?;
    let mut kinds = 0;
    for entry in &mut table {
        counts[kinds] = core::mem::replace(entry, kinds);
        kinds += usize::from(counts[kinds] > 0);
    }
    counts.truncate(kinds);
    counts.shrink_to_fit();
    // It holds how far each first position is from the end, so that it can start as zeros.
    let first: Vec<AtomicUsize> = zeros(kinds)?;
    let (len, workers) = (numbers.len(), workers.worth(numbers.len(), 32));
    // Most kinds have come by the end of the head, so after it threads seldom write what others read.
    let (head, rest) = numbers.split_at_mut(if workers.is_one() { len } else { len.min(2 * kinds) });
    head.iter_mut().for_each(|number| *number = table[*number]);
    (rest.len()..).zip(head.iter().rev()).for_each(|(distance, &kind)| first[kind].store(distance, Relaxed));
    let (left, piece) = (rest.len(), workers.piece_len(rest.len()));
    workers.for_each(rest.chunks_mut(piece).enumerate(), |(k, numbers)| {
        numbers.iter_mut().for_each(|number| *number = table[*number]);
        let to_end = (0..left - k * piece).rev().zip(&*numbers);
        for (distance, &kind) in to_end.filter(|&(distance, &kind)| first[kind].load(Relaxed) < distance) {
            first[kind].fetch_max(distance, Relaxed);
        }
    });
    Ok([into_array(first).mapv_into(|distance| len - 1 - distance), Array1::from(numbers), Array1::from(counts)])
}

#[inline(always)]
pub(crate) fn bincount<I>(labels: Input<'_, I>, least_len: usize, threads: Threads<usize>) -> Result<Array1<usize>> {
    let labels = IntegerInput::of(labels);
    shape::visitable(labels.shape())?;
    count::labels(labels, least_len, threads.workers())
        .map(Array1::from)
        .ok_or_else(|| why_uncounted(labels, least_len))
}

#[cold]
fn why_uncounted(labels: IntegerInput<'_>, least_len: usize) -> Error {
    let labels = labels.view();
    match (labels.first_negative(), labels.greatest()) {
        (Some(label), _) => Error::InvalidLabel { label },
        (_, greatest) if labels.len() == 0 || greatest < least_len as u64 => Error::too_large(&[least_len]),
        (_, greatest) => Error::InvalidLabel { label: labels.exact(greatest) },
    }
}
