//! The rules for axes, sizes and broadcasting that all operators share.

use crate::strided::{Shape, View};
use crate::{Error, Result};

/// No machine holds this many elements, and visiting them in a broadcast view would take days.
const MOST_ELEMENTS: u64 = 1 << 48;

/// A position in `-len..len`, counted from the start.
#[inline]
pub(super) fn resolve(position: i128, len: usize) -> Option<usize> {
    usize::try_from(if position < 0 { position + len as i128 } else { position }).ok().filter(|&at| at < len)
}

#[inline]
pub(super) fn axis(axis: i128, rank: usize) -> Result<usize> {
    match resolve(axis, rank) {
        Some(axis) => Ok(axis),
        None => Err(Error::AxisOutOfRange { axis, rank }),
    }
}

/// The number of elements, if ndarray allows the shape: its non-zero lengths must multiply to an `isize`.
#[inline]
pub(super) fn len(shape: &[usize]) -> Result<usize> {
    let extent = shape.iter().try_fold(1_isize, |extent, &len| extent.checked_mul(len.max(1).try_into().ok()?));
    extent.map(|_| shape.iter().product()).ok_or_else(|| Error::too_large(shape))
}

/// [`len`] for a shape whose every element will be visited.
#[inline]
pub(super) fn visitable(shape: &[usize]) -> Result<usize> {
    Some(len(shape)?).filter(|&len| len as u64 <= MOST_ELEMENTS).ok_or_else(|| Error::too_large(shape))
}

/// Stretches `common` so that it and the `argument` of shape `other` both broadcast to it.
pub(super) fn widen(common: &mut Shape, argument: &'static str, other: &[usize]) -> Result<()> {
    if common.iter().rev().zip(other.iter().rev()).any(|(&a, &b)| a != b && a != 1 && b != 1) {
        return Err(Error::mismatch(argument, other, "broadcast with", common));
    }
    while common.len() < other.len() {
        common.insert(0, 1);
    }
    common
        .iter_mut()
        .rev()
        .zip(other.iter().rev())
        .filter(|(len, _)| **len == 1)
        .for_each(|(len, &other)| *len = other);
    Ok(())
}

/// `shape` has passed [`len`].
#[inline]
pub(super) fn broadcast<'a, A>(argument: &'static str, view: &View<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    view.broadcast(shape).ok_or_else(|| Error::mismatch(argument, &view.shape(), "broadcast to", shape))
}

#[inline]
pub(super) fn same(argument: &'static str, found: &[usize], expected: &[usize]) -> Result<()> {
    if found.iter().eq(expected) { Ok(()) } else { Err(Error::mismatch(argument, found, "have the shape", expected)) }
}

/// The length of an argument that must be 1-D.
#[inline]
pub(super) fn list(argument: &'static str, shape: &[usize]) -> Result<usize> {
    match *shape {
        [len] => Ok(len),
        _ => Err(not_a_list(argument, shape, "")),
    }
}

#[cold]
pub(super) fn not_a_list(argument: &'static str, shape: &[usize], advice: &str) -> Error {
    Error::mismatch(argument, shape, "have one axis, like", &[shape.iter().product()])
        .saying(format_args!("must be 1-D{advice}"))
}

pub(super) fn count(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::CountMismatch { what, found, expected }) }
}

/// Broadcasts values to the indexed shape, after dropping surplus leading axes of length 1.
#[inline]
pub(super) fn fit<'a, A>(values: &View<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    visitable(shape)?;
    let surplus =
        values.layout().lens().take(values.rank().saturating_sub(shape.len())).take_while(|&len| len == 1).count();
    let fitted = values.keep_axes(|axis| axis >= surplus).broadcast(shape);
    fitted.ok_or_else(|| Error::mismatch("values", &values.shape(), "broadcast to", shape))
}
