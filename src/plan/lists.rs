//! Reads arguments that are lists of counts or positions.

use alloc::vec::Vec;

use super::shape;
use crate::drive::{IntegerInput, Integers};
use crate::memory::reserve;
use crate::strided::Shape;
use crate::{Error, Result};

/// The first negative number among `counts` is an error.
pub(super) fn check_counts(counts: &Integers<'_>) -> Result<()> {
    counts.first_negative().map_or(Ok(()), |count| Err(Error::InvalidCount { count, least: 0 }))
}

/// A scalar for all of so many, or else a list of them, none of which is negative.
pub(super) fn lens(argument: &'static str, given: IntegerInput<'_>, count: usize) -> Result<Shape> {
    if !given.shape().is_empty() {
        shape::same(argument, given.shape(), &[count])?;
    }
    let lens = given.view();
    check_counts(&lens)?;
    Ok((0..count).map(|k| usize::try_from(lens.get(k.min(lens.len() - 1))).unwrap_or(usize::MAX)).collect())
}

/// The integers as `usize`, with its greatest value for any that does not fit.
pub(super) fn to_vec(integers: &Integers<'_>) -> Result<Vec<usize>> {
    let mut all = reserve(integers.len()).map_err(|_| Error::too_large(&[integers.len()]))?;
    integers.for_each(0..integers.len(), &mut |block| {
        all.extend(block.iter().map(|&integer| usize::try_from(integer).unwrap_or(usize::MAX)))
    });
    Ok(all)
}

/// Positions in `-len..=last`, counted from the start.
pub(super) fn positions(given: IntegerInput<'_>, axis: usize, len: usize, last: Option<usize>) -> Result<Vec<usize>> {
    let given = given.view();
    shape::visitable(&[given.len()])?;
    let mut all = to_vec(&given)?;
    if all.iter().all(|&position| Some(position) <= last) {
        return Ok(all);
    }
    let mut slots = all.iter_mut();
    let mut bad = None;
    given.all(0..given.len(), &mut |block| {
        for (index, slot) in block.iter().map(|&bits| given.exact(bits)).zip(&mut slots) {
            match usize::try_from(if index < 0 { index + len as i128 } else { index }) {
                Ok(position) if Some(position) <= last => *slot = position,
                _ => bad = bad.or(Some(index)),
            }
        }
        bad.is_none()
    });
    bad.map_or(Ok(all), |index| Err(Error::IndexOutOfRange { index, axis, len }))
}

pub(crate) fn collect(numbers: impl ExactSizeIterator<Item = usize>) -> Result<Vec<usize>> {
    let mut all = reserve(numbers.len()).map_err(|_| Error::too_large(&[numbers.len()]))?;
    all.extend(numbers);
    Ok(all)
}
