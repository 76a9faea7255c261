//! Joining lists of arrays.

use ndarray::{Array, Dimension};

use super::{New, Output, shape};
use crate::args::{CastPart, PadAt, Part};
use crate::kernel::{self, JoinAxis, Source, Threads, tiny};
use crate::strided::{Shape, View};
use crate::{Error, Result};

fn shapes<'a, A: 'a, D: Dimension + 'a>(parts: &'a [impl Part<A, D>]) -> impl Iterator<Item = &'a [usize]> {
    parts.iter().map(|part| part.as_part().shape())
}

/// The shape of the result and the axis in it. As in PyTorch, parts of shape `[0]` have no say.
#[inline]
fn cat_shape<'a>(parts: impl Iterator<Item = &'a [usize]>, axis: i128) -> Result<(Shape, JoinAxis)> {
    let mut parts = parts.peekable();
    parts.peek().ok_or(Error::NoParts)?;
    let mut parts = parts.enumerate().filter(|(_, part)| !matches!(part, [0]));
    let Some((_, first)) = parts.next() else { return Ok((Shape::from_slice(&[0]), JoinAxis::Existing(0))) };
    let axis = shape::axis(axis, first.len())?;
    let mut joined = Shape::from_slice(first);
    for (k, part) in parts {
        if part.len() != first.len() || (0..first.len()).any(|other| other != axis && part[other] != first[other]) {
            return Err(misfit(k, part, first, axis));
        }
        joined[axis] = joined[axis].saturating_add(part[axis]);
    }
    Ok((joined, JoinAxis::Existing(axis)))
}

#[cold]
fn misfit(k: usize, part: &[usize], first: &[usize], axis: usize) -> Error {
    let error = Error::item_mismatch("part", k, part, "differ only on the joined axis from", first);
    let differs = |&other: &usize| other != axis && part.len() == first.len() && part[other] != first[other];
    match (0..first.len()).find(differs) {
        Some(other) => error.saying(format_args!("differs on axis {other} from the first, of shape {first:?}")),
        None => error.saying(format_args!("has rank {}, but the first has rank {}", part.len(), first.len())),
    }
}

fn stack_shape<'a>(mut parts: impl Iterator<Item = &'a [usize]>, axis: i128) -> Result<(Shape, JoinAxis)> {
    let first = parts.next().ok_or(Error::NoParts)?;
    let mut count = 1;
    let axis = shape::axis(axis, first.len() + 1)?;
    for part in parts {
        if !part.iter().eq(first) {
            return Err(Error::item_mismatch("part", count, part, "have the shape", first));
        }
        count += 1;
    }
    let mut stacked = Shape::from_slice(first);
    stacked.insert(axis, count);
    Ok((stacked, JoinAxis::New(axis)))
}

#[inline]
fn join<A: Clone, D: Dimension, O: Output<A>>(
    parts: &[impl Part<A, D>],
    (shape, axis): (Shape, JoinAxis),
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    output.produce(&shape, |out| {
        Ok(kernel::join(out, axis, parts, |part| Source::moved(part.as_part(), O::FRESH), threads))
    })
}

pub(crate) fn cat<A: Clone, D: Dimension, O: Output<A>>(
    parts: &[impl Part<A, D>],
    axis: i128,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    join(parts, cat_shape(shapes(parts), axis)?, output, threads)
}

/// [`cat`] into a new array.
#[inline]
pub(crate) fn cat_new<A: Clone, D: Dimension>(
    parts: &[impl Part<A, D>],
    axis: i128,
    threads: Threads<A>,
) -> Result<Array<A, D>> {
    let planned = cat_shape(shapes(parts), axis)?;
    match tiny::cat(parts.iter().map(|part| part.as_part()), planned.1.index(), &planned.0) {
        Some(joined) => Ok(joined),
        None => join(parts, planned, New::ARRAY, threads),
    }
}

pub(crate) fn stack<A: Clone, D: Dimension, O: Output<A>>(
    parts: &[impl Part<A, D>],
    axis: i128,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    join(parts, stack_shape(shapes(parts), axis)?, output, threads)
}

pub(crate) fn cat_cast<B, D, O: Output<B>>(
    parts: &[&dyn CastPart<B, D>],
    axis: i128,
    output: O,
    threads: Threads<B>,
) -> Result<O::Value> {
    let (shape, axis) = cat_shape(parts.iter().map(|part| part.as_source().shape()), axis)?;
    output.produce(&shape, |out| Ok(kernel::join(out, axis, parts, |part| part.as_source(), threads)))
}

pub(crate) fn stack_padded<A: Clone, D: Dimension>(
    parts: &[impl Part<A, D>],
    at: PadAt,
    fill: &A,
    threads: Threads<A>,
) -> Result<Array<A, D::Larger>> {
    let first = shapes(parts).next().ok_or(Error::NoParts)?;
    let mut batch = Shape::from_slice(first);
    for (k, part) in shapes(parts).enumerate() {
        if part.len() != first.len() {
            return Err(Error::item_mismatch("part", k, part, "have the rank of", first));
        }
        batch.iter_mut().zip(part).for_each(|(longest, &len)| *longest = len.max(*longest));
    }
    batch.insert(0, parts.len());
    let placed = parts.iter().map(|part| {
        let part = part.as_part();
        let lacking = batch[1..].iter().zip(part.shape()).map(|(longest, len)| longest - len);
        (View::of(part), lacking.map(|width| if at == PadAt::Start { width } else { 0 }).collect())
    });
    New::ARRAY.produce(&batch, |out| Ok(kernel::extend_each(out, placed, fill, threads)))
}
