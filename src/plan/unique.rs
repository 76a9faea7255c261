//! Distinct values, and how often each occurs.

use alloc::vec::Vec;

use ndarray::{Array, Array1, Dimension, Ix1};

use super::along::{self, Rules};
use super::output::{New, Output};
use super::{masks, shape, sort};
use crate::args::{Sort, Unique};
use crate::drive::{IntegerInput, Mover, elementwise};
use crate::kernel::index::Bounds;
use crate::memory::zeros;
use crate::order::count;
use crate::order::general::are_alike;
use crate::strided::{Input, View};
use crate::threads::{Threads, Workers};
use crate::{Error, Result};

/// Has `work` see the elements in row-major order along one axis, which may take a copy.
#[inline]
pub(super) fn flat<A: Clone, R>(
    array: &View<'_, A>,
    threads: Threads<A>,
    work: impl FnOnce(Input<'_, A>) -> Result<R>,
) -> Result<R> {
    let copy: Array1<A>;
    let values = match array.as_slice() {
        Some(values) => values,
        None => {
            copy = New::array()
                .produce(&[array.len()], |out| Ok(elementwise::copy_view(out, array, Mover::cloning(), threads)))?;
            copy.as_slice().expect("results are row-major")
        }
    };
    work(Input::of_slice(values))
}

/// For each of so many sorted `rows`, whether it is the first of its kind.
fn firsts<A: PartialOrd, D: Dimension>(sorted: &Array<A, D>, rows: usize) -> Result<Vec<bool>> {
    let sorted = sorted.as_slice().expect("results are row-major");
    let mut flags = zeros(rows).map_err(|_| Error::too_large(&[rows]))?;
    let Some((first, rest)) = flags.split_first_mut() else { return Ok(flags) };
    *first = true;
    match sorted.len() / rows {
        0 => {}
        1 => rest.iter_mut().zip(sorted.iter().zip(&sorted[1..])).for_each(|(flag, (a, b))| *flag = !are_alike(a, b)),
        width => {
            for (flag, (a, b)) in rest.iter_mut().zip(sorted.chunks(width).zip(sorted[width..].chunks(width))) {
                *flag = !a.iter().zip(b).all(|(a, b)| are_alike(a, b));
            }
        }
    }
    Ok(flags)
}

pub(crate) fn unique<A: Clone + PartialOrd>(array: Input<'_, A>, threads: Threads<A>) -> Result<Array1<A>> {
    let sorted: Array1<A> =
        flat(&View::of(array).distinct(), threads, |flat| sort::sorted(flat, 0, Sort::Ascending, threads))?;
    masks::masked_select(Input::of(&sorted), Input::of_slice(&firsts(&sorted, sorted.len())?), threads)
}

pub(crate) fn unique_all<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    dim: D,
    threads: Threads<A>,
) -> Result<Unique<A, Ix1, D>> {
    let Unique { values, first, inverse, counts } = flat(&View::of(array), threads, |flat| {
        of_slices(flat, 0, sort::argsort(flat, 0, Sort::Ascending, threads)?, threads)
    })?;
    Ok(Unique { values, first, inverse: inverse.into_shape_with_order(dim)?, counts })
}

pub(crate) fn unique_slices<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: i128,
    threads: Threads<A>,
) -> Result<Unique<A, D, Ix1>> {
    let order = sort::argsort_slices(array, axis, Sort::Ascending, threads)?;
    of_slices(array, shape::axis(axis, array.rank())?, order, threads)
}

/// `order` sorts the slices of the axis.
fn of_slices<A: Clone + PartialOrd, D: Dimension>(
    array: Input<'_, A>,
    axis: usize,
    order: Array1<usize>,
    threads: Threads<A>,
) -> Result<Unique<A, D, Ix1>> {
    let in_order = Rules::List.along(0, Input::of(&order));
    let sorted: Array<A, D> =
        along::read_view(&View::of(array).with_axis_first(axis), in_order, New::array(), threads)?;
    let firsts = firsts(&sorted, order.len())?;
    drop(sorted);
    let [first, inverse, counts] = number(order.as_slice().expect("results are row-major"), &firsts)?.map(Array1::from);
    let values =
        along::read_view(&View::of(array), Rules::List.along(axis as i128, Input::of(&first)), New::array(), threads)?;
    Ok(Unique { values, first, inverse, counts })
}

/// The first position of each kind, the kind of each position, and the count of each kind.
fn number(order: &[usize], firsts: &[bool]) -> Result<[Vec<usize>; 3]> {
    let list = |len: usize| zeros::<usize>(len).map_err(|_| Error::too_large(&[len]));
    let mut inverse = list(order.len())?;
    let mut ends = list(firsts.iter().filter(|&&is_first| is_first).count())?;
    let mut kinds = 0;
    for (end, (&position, &is_first)) in (1..).zip(order.iter().zip(firsts)) {
        kinds += usize::from(is_first);
        inverse[position] = kinds - 1;
        ends[kinds - 1] = end;
    }
    let mut first = list(kinds)?;
    let mut counts = ends;
    let mut start = 0;
    for (first, count) in first.iter_mut().zip(&mut counts) {
        *first = order[start];
        *count -= start;
        start += *count;
    }
    Ok([first, inverse, counts])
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
    match (labels.first_outside(Bounds::NOT_NEGATIVE, Workers::ONE), labels.greatest()) {
        (Some(label @ ..0), _) => Error::InvalidLabel { label },
        (_, greatest) if labels.len() == 0 || greatest < least_len as u64 => Error::too_large(&[least_len]),
        (_, greatest) => Error::InvalidLabel { label: labels.exact(greatest) },
    }
}
