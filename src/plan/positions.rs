//! Making positions: from ranges, from coordinates, and back.

use alloc::vec::Vec;

use ndarray::{Array, Array1, Dimension};

use super::lists::{check_counts, lens};
use super::output::{New, Output};
use super::shape;
use crate::drive::{IntegerInput, coordinates};
use crate::kernel::index::Bounds;
use crate::memory::zeros;
use crate::strided::{Shape, chunks};
use crate::threads::Workers;
use crate::{Error, Result};

/// Integers that are read at a time.
const BLOCK: usize = 1024;

pub(crate) fn ranges(starts: IntegerInput<'_>, counts: IntegerInput<'_>) -> Result<Array1<usize>> {
    let mut common = Shape::from_slice(&[1]);
    for (argument, given) in
        [("starts", starts), ("counts", counts)].into_iter().filter(|(_, given)| !given.shape().is_empty())
    {
        shape::list(argument, given.shape())?;
        shape::widen(&mut common, argument, given.shape())?;
    }
    let len = shape::visitable(&common)?;
    let [starts, counts] =
        [starts, counts].map(|given| given.view().rearranged(|view| view.broadcast_before(&common, 1)));
    check_counts(&starts)?;
    let total = counts.total().map_or_else(|| check_counts(&counts).map(|()| usize::MAX), Ok)?;
    shape::visitable(&[total])?;
    // Writing a whole group whatever the count spares a branch that cannot be predicted.
    let mut all: Vec<usize> = zeros(total + 8).map_err(|_| Error::too_large(&[total]))?;
    let (mut stages, mut more_stages) = Default::default();
    let mut done = 0;
    for pairs in chunks(0..len, BLOCK) {
        for (&start, &count) in starts.read(pairs.clone(), &mut stages).iter().zip(counts.read(pairs, &mut more_stages))
        {
            let count = count as usize;
            let Some(start) =
                usize::try_from(start).ok().filter(|start| start.checked_add(count.saturating_sub(1)).is_some())
            else {
                return Err(Error::too_large(&[usize::MAX]));
            };
            let fill =
                |slots: &mut [usize]| slots.iter_mut().enumerate().for_each(|(k, slot)| *slot = start.wrapping_add(k));
            if count <= 8 {
                fill(&mut all[done..done + 8])
            } else {
                fill(&mut all[done..done + count])
            }
            done += count;
        }
    }
    all.truncate(total);
    Ok(Array1::from(all))
}

fn given_shape(given: IntegerInput<'_>) -> Result<(Shape, usize)> {
    let rank = shape::list("shape", given.shape())?;
    zeros::<usize>(rank).map_err(|_| Error::too_large(&[rank]))?;
    let lens = lens("shape", given, rank)?;
    shape::len(&lens).map(|len| (lens, len))
}

pub(crate) fn unravel_index<D: Dimension>(
    positions: IntegerInput<'_>,
    shape: IntegerInput<'_>,
    workers: Workers,
) -> Result<Array<usize, D>> {
    let (lens, len) = given_shape(shape)?;
    let (own, positions) = (positions.shape(), positions.view());
    shape::visitable(own)?;
    if let Some(index) = positions.first_outside(Bounds::below(len), workers) {
        return Err(Error::IndexOutOfRange { index, axis: 0, len });
    }
    let result_len = |axis: usize| own.get(axis).copied().unwrap_or(lens.len());
    New::array()
        .produce_with(own.len() + 1, result_len, |out| Ok(coordinates::of_integers(out, &positions, &lens, workers)))
}

pub(crate) fn ravel_index<D: Dimension>(
    coordinates: IntegerInput<'_>,
    shape: IntegerInput<'_>,
    workers: Workers,
) -> Result<Array<usize, D>> {
    let (lens, _) = given_shape(shape)?;
    let (own, rank) = (coordinates.shape(), lens.len());
    shape::count(
        "the length of the last axis (one coordinate for each axis of the shape)",
        own[shape::axis(-1, own.len())?],
        rank,
    )?;
    let coordinates = coordinates.view();
    shape::visitable(own)?;
    let mut are_within = true;
    let positions = New::array().produce(&own[..own.len() - 1], |out| {
        let written;
        (written, are_within) = coordinates::ravel(out, &coordinates, &lens, workers);
        Ok(written)
    })?;
    if are_within {
        return Ok(positions);
    }
    let mut found = (0..coordinates.len()).map(|at| (coordinates.get(at), at % rank));
    let (index, axis) =
        found.find(|&(index, axis)| !Bounds::below(lens[axis]).contains(index)).expect("one is out of range");
    Err(Error::IndexOutOfRange { index, axis, len: lens[axis] })
}
