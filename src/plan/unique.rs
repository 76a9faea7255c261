//! Distinct values, and how often each occurs.

use alloc::vec::Vec;

use ndarray::{Array, Array1, ArrayD, Dimension, Ix1, IxDyn};

use super::along::{self, Along};
use super::{New, Output, Reduce, Target, Update, masks, shape, sort};
use crate::args::{Sort, Unique};
use crate::kernel::{self, AxisIndex, Beyond, Bounds, Integers, Rule, Threads, zeros};
use crate::order::count;
use crate::order::general::are_alike;
use crate::strided::View;
use crate::{Error, Result};

/// Has `work` see the elements in row-major order along one axis, which may take a copy.
fn flat<A: Clone, R>(
    array: &View<'_, A>,
    threads: Threads<A>,
    work: impl FnOnce(View<'_, A>) -> Result<R>,
) -> Result<R> {
    if let Some(flat) = array.reshaped(&[array.len()]) {
        return work(flat);
    }
    let copy: Array1<A> =
        New::ARRAY.produce(&[array.len()], |out| Ok(kernel::copy(out.reshaped(&array.shape()), array, threads)))?;
    work(View::of(&copy))
}

/// For each of so many sorted `rows`, whether it is the first of its kind.
fn firsts<A: PartialOrd, D: Dimension>(sorted: &Array<A, D>, rows: usize) -> Result<Vec<bool>> {
    let sorted = sorted.as_slice().expect("results are row-major");
    let mut flags = zeros(rows).ok_or_else(|| Error::too_large(&[rows]))?;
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

pub(crate) fn unique<A: Clone + PartialOrd>(array: View<'_, A>, threads: Threads<A>) -> Result<Array1<A>> {
    let sorted: Array1<A> = flat(&array.distinct(), threads, |flat| sort::sorted(flat, 0, Sort::Ascending, threads))?;
    masks::masked_select(View::of(&sorted), View::of_slice(&firsts(&sorted, sorted.len())?), threads)
}

pub(crate) fn unique_all<A: Clone + PartialOrd, D: Dimension>(
    array: View<'_, A>,
    dim: D,
    threads: Threads<A>,
) -> Result<Unique<A, Ix1, D>> {
    let Unique { values, first, inverse, counts } = flat(&array, threads, |flat| {
        let order = sort::argsort(flat.clone(), 0, Sort::Ascending, threads)?;
        of_slices(flat, 0, order, threads)
    })?;
    Ok(Unique { values, first, inverse: inverse.into_shape_with_order(dim)?, counts })
}

pub(crate) fn unique_slices<A: Clone + PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: i128,
    threads: Threads<A>,
) -> Result<Unique<A, D, Ix1>> {
    let order = sort::argsort_slices(array.clone(), axis, Sort::Ascending, threads)?;
    of_slices(array.clone(), shape::axis(axis, array.rank())?, order, threads)
}

/// `order` sorts the slices of the axis.
fn of_slices<A: Clone + PartialOrd, D: Dimension>(
    array: View<'_, A>,
    axis: usize,
    order: Array1<usize>,
    threads: Threads<A>,
) -> Result<Unique<A, D, Ix1>> {
    let in_order = Along::slices(0, View::of(&order));
    let sorted: ArrayD<A> = along::read(array.clone().with_axis_first(axis), in_order, New::<IxDyn>::ARRAY, threads)?;
    let firsts = firsts(&sorted, order.len())?;
    drop(sorted);
    let [first, inverse, counts] = number(order.as_slice().expect("results are row-major"), &firsts)?.map(Array1::from);
    let values = along::read(array, Along::slices(axis as i128, View::of(&first)), New::ARRAY, threads)?;
    Ok(Unique { values, first, inverse, counts })
}

/// The first position of each kind, the kind of each position, and the count of each kind.
fn number(order: &[usize], firsts: &[bool]) -> Result<[Vec<usize>; 3]> {
    let list = |len: usize| zeros::<usize>(len).ok_or_else(|| Error::too_large(&[len]));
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

pub(crate) fn bincount<I>(labels: View<'_, I>, least_len: usize, threads: Threads<usize>) -> Result<Array1<usize>> {
    count_labels(&Integers::new(labels), least_len, threads)
}

fn count_labels(labels: &Integers<'_>, least_len: usize, threads: Threads<usize>) -> Result<Array1<usize>> {
    let shape = labels.layout().shape();
    shape::visitable(&shape)?;
    let table = |len: usize| shape::visitable(&[len]).ok().and_then(zeros);
    let room_asked_for = || table(least_len).ok_or_else(|| Error::too_large(&[least_len]));
    if let Some(mut counts) = count::in_tables(labels, threads.workers()) {
        if counts.len() >= least_len {
            counts.shrink_to_fit();
            return Ok(Array1::from(counts));
        }
        let mut longer = room_asked_for()?;
        longer[..counts.len()].copy_from_slice(&counts);
        return Ok(Array1::from(longer));
    }
    let [least, greatest] = labels.extremes().unwrap_or([0, -1]);
    if least < 0 {
        let label = labels.first_outside(Bounds::NOT_NEGATIVE, threads.workers()).unwrap_or(least);
        return Err(Error::InvalidLabel { label });
    }
    let mut counts = Array1::from(match usize::try_from(greatest + 1) {
        Ok(len) if len <= least_len => room_asked_for()?,
        len => len.ok().and_then(table).ok_or(Error::InvalidLabel { label: greatest })?,
    });
    let index = AxisIndex { axis: 0, values: labels.clone(), beyond: Beyond::Invalid };
    let selection = along::replacing_axis(counts.shape(), index);
    let ones = shape::broadcast("one", &View::of_scalar(&1), &shape)?;
    Target::in_place(&mut counts).update(&selection, ones, Count, threads)?;
    Ok(counts)
}

struct Count;

impl Reduce<usize> for Count {
    fn reduce(self, update: Update<'_, '_, usize>, _: bool) -> Result<()> {
        update.fold(Rule::Sum, true, |count, one| *count += one)
    }
}
