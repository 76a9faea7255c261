//! Making positions: from ranges, from coordinates, and back.

use alloc::vec::Vec;

use ndarray::{Array, Array1, Dimension};

use super::lists::{check_counts, lens};
use super::output::{New, Output, dim_of, from_zeros};
use super::shape;
use crate::drive::{IntegerInput, coordinates};
use crate::kernel::index::Bounds;
use crate::memory::zeros;
use crate::strided::{Shape, chunks};
use crate::threads::{Failure, Workers};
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
    let failure = Failure::default();
    let positions = from_zeros(own, dim_of(own.len() - 1, |axis| own[axis]), |slots: &mut [usize]| {
        let workers = workers.worth(coordinates.len(), 2 * size_of::<usize>());
        let piece = workers.piece_len(slots.len());
        workers.for_each(slots.chunks_mut(piece).enumerate().filter(|_| rank > 0), |(k, slots)| {
            let (mut stages, rows) = (Default::default(), (BLOCK / rank).max(1));
            for (first, slots) in (k * piece..).step_by(rows).zip(slots.chunks_mut(rows)) {
                for cols in chunks(0..rank, BLOCK) {
                    let block = coordinates
                        .read(first * rank + cols.start..(first + slots.len() - 1) * rank + cols.end, &mut stages);
                    failure.note_unless(ravel(block, &lens[cols], slots));
                }
            }
        });
        Ok(())
    })?;
    if !failure.has_happened() {
        return Ok(positions);
    }
    let mut found = (0..coordinates.len()).map(|at| (coordinates.get(at), at % rank));
    let (index, axis) =
        found.find(|&(index, axis)| !Bounds::below(lens[axis]).contains(index)).expect("one is out of range");
    Err(Error::IndexOutOfRange { index, axis, len: lens[axis] })
}

/// Carries each position on by a row of coordinates, and says whether those were all within their axes.
fn ravel(coordinates: &[u64], lens: &[usize], positions: &mut [usize]) -> bool {
    #[inline(always)]
    fn each(coordinates: &[u64], lens: &[usize], positions: &mut [usize]) -> bool {
        let mut are_within = true;
        for (position, row) in positions.iter_mut().zip(coordinates.chunks_exact(lens.len())) {
            for (&coordinate, &len) in row.iter().zip(lens) {
                are_within &= coordinate < len as u64;
                *position = position.wrapping_mul(len).wrapping_add(coordinate as usize);
            }
        }
        are_within
    }
    // With the rank known, the inner loop unrolls.
    match *lens {
        [a, b] => each(coordinates, &[a, b], positions),
        [a, b, c] => each(coordinates, &[a, b, c], positions),
        _ => each(coordinates, lens, positions),
    }
}
