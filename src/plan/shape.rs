//! The rules for axes, sizes and broadcasting that all operators share.

use crate::strided::{Input, Shape, View, is_allowed};
use crate::{Error, Result};

/// No machine holds this many elements, and visiting them in a broadcast view would take days.
const MOST_ELEMENTS: u64 = 1 << 48;

/// A position in `-len..len`, counted from the start.
#[inline(always)]
pub(super) fn resolve(position: i128, len: usize) -> Option<usize> {
    usize::try_from(if position < 0 { position + len as i128 } else { position }).ok().filter(|&at| at < len)
}

#[inline(always)]
pub(super) fn axis(axis: i128, rank: usize) -> Result<usize> {
    match resolve(axis, rank) {
        Some(axis) => Ok(axis),
        None => Err(Error::AxisOutOfRange { axis, rank }),
    }
}

/// The positions of the axes before one, of that, and of those after it.
#[inline(always)]
pub(super) fn around(shape: &[usize], axis: usize) -> [usize; 3] {
    [shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product()]
}

/// The number of elements, if ndarray allows the shape.
#[inline]
pub(super) fn len(shape: &[usize]) -> Result<usize> {
    if is_allowed(shape) { Ok(shape.iter().product()) } else { Err(Error::too_large(shape)) }
}

#[inline(always)]
pub(super) fn is_visitable(shape: &[usize]) -> bool {
    is_allowed(shape) && shape.iter().product::<usize>() as u64 <= MOST_ELEMENTS
}

/// [`len`] for a shape whose every element will be visited.
#[inline(always)]
pub(super) fn visitable(shape: &[usize]) -> Result<usize> {
    if is_visitable(shape) { Ok(shape.iter().product()) } else { Err(Error::too_large(shape)) }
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

#[inline(always)]
pub(super) fn broadcasts(argument: &'static str, found: &[usize], shape: &[usize]) -> Result<()> {
    let fits = found.len() <= shape.len()
        && found.iter().rev().zip(shape.iter().rev()).all(|(&own, &len)| own == len || own == 1);
    if fits { Ok(()) } else { Err(Error::mismatch(argument, found, "broadcast to", shape)) }
}

/// `shape` has passed [`len`].
#[inline]
pub(super) fn broadcast<'a, A>(argument: &'static str, input: Input<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    View::of(input).broadcast(shape).ok_or_else(|| Error::mismatch(argument, input.shape(), "broadcast to", shape))
}

#[inline(always)]
pub(super) fn same(argument: &'static str, found: &[usize], expected: &[usize]) -> Result<()> {
    if found.iter().eq(expected) { Ok(()) } else { Err(Error::mismatch(argument, found, "have the shape", expected)) }
}

/// The length of an argument that must be 1-D.
#[inline(always)]
pub(super) fn list(argument: &'static str, shape: &[usize]) -> Result<usize> {
    match *shape {
        [len] => Ok(len),
        _ => Err(not_a_list(argument, shape, "")),
    }
}

#[cold]
pub(super) fn not_a_list(argument: &'static str, shape: &[usize], advice: &str) -> Error {
    Error::misfit(argument, shape, &[shape.iter().product()], format_args!("must be 1-D{advice}"))
}

#[inline]
pub(super) fn count(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::CountMismatch { what, found, expected }) }
}

/// Broadcasts values to the indexed shape, after dropping surplus leading axes of length 1.
pub(super) fn fit<'a, A>(values: Input<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    visitable(shape)?;
    let surplus =
        values.shape().iter().take(values.rank().saturating_sub(shape.len())).take_while(|&&len| len == 1).count();
    let fitted = View::of(values).keep_axes(|axis| axis >= surplus).broadcast(shape);
    fitted.ok_or_else(|| Error::mismatch("values", values.shape(), "broadcast to", shape))
}

/// Broadcasts values that are a scalar or have the rank of `shape`. Any others could meet the wrong axis unnoticed.
pub(super) fn of_full_rank<'a, A>(values: Input<'a, A>, shape: &[usize]) -> Result<View<'a, A>> {
    visitable(shape)?;
    if values.rank() != 0 && values.rank() != shape.len() {
        let advice = if values.rank() < shape.len() { "; `index_put` accepts values of lower rank" } else { "" };
        let fault = format_args!("must be a scalar or have rank {}, like {shape:?}{advice}", shape.len());
        return Err(Error::misfit("values", values.shape(), shape, fault));
    }
    broadcast("values", values, shape)
}
