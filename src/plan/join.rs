//! Joining lists of arrays.

use ndarray::{Array, Dimension};

use super::output::{New, Output};
use super::shape;
use crate::args::{CastPart, PadAt, Part};
use crate::drive::join::{self, Source};
use crate::drive::{Mover, Threads, extend};
use crate::strided::{Input, Shape};
use crate::{Error, Result};

#[inline(always)]
fn shapes<'a, A: 'a, D: Dimension + 'a>(parts: &'a [impl Part<A, D>]) -> impl Iterator<Item = &'a [usize]> {
    parts.iter().map(|part| part.as_part().shape())
}

/// The shape of a result: that of a part, with this length on the joined axis.
struct Joined<'a> {
    part: &'a [usize],
    axis: usize,
    /// The part lacks that axis.
    is_new: bool,
    len: usize,
}

impl<'a> Joined<'a> {
    /// As in PyTorch, parts of shape `[0]` have no say.
    #[inline(always)]
    fn by_cat(parts: impl Iterator<Item = &'a [usize]>, axis: i128) -> Result<Self> {
        let mut parts = parts.peekable();
        parts.peek().ok_or(Error::NoParts)?;
        let mut parts = parts.enumerate().filter(|(_, part)| !matches!(part, [0]));
        let Some((_, first)) = parts.next() else {
            return Ok(Self { part: &[0], axis: 0, is_new: false, len: 0 });
        };
        let axis = shape::axis(axis, first.len())?;
        let mut len = first[axis];
        for (k, part) in parts {
            if part.len() != first.len() || (0..first.len()).any(|other| other != axis && part[other] != first[other]) {
                return Err(misfit(part, first, axis).in_item(k));
            }
            len = len.saturating_add(part[axis]);
        }
        Ok(Self { part: first, axis, is_new: false, len })
    }

    #[inline(always)]
    fn by_stack(mut parts: impl Iterator<Item = &'a [usize]>, axis: i128) -> Result<Self> {
        let first = parts.next().ok_or(Error::NoParts)?;
        let axis = shape::axis(axis, first.len() + 1)?;
        let mut len = 1;
        for part in parts {
            shape::same("part", part, first).map_err(|error| error.in_item(len))?;
            len += 1;
        }
        Ok(Self { part: first, axis, is_new: true, len })
    }

    #[inline(always)]
    fn produce<'s, B, O: Output<B>>(
        self,
        parts: impl Iterator<Item = Source<'s, B>>,
        mut output: O,
        threads: Threads<B>,
    ) -> Result<O::Value> {
        let (axis, added) = (self.axis, usize::from(self.is_new));
        let len =
            |own: usize| if own == axis { self.len } else { self.part[if own > axis { own - added } else { own }] };
        output.produce_with(
            self.part.len() + added,
            len,
            #[inline(always)]
            |out| Ok(join::join(out, self.axis, parts, threads)),
        )
    }
}

#[cold]
fn misfit(part: &[usize], first: &[usize], axis: usize) -> Error {
    let differs = |&other: &usize| other != axis && part.len() == first.len() && part[other] != first[other];
    let misfit = |fault: core::fmt::Arguments<'_>| Error::misfit("part", part, first, fault);
    match (0..first.len()).find(differs) {
        Some(other) => misfit(format_args!("differs on axis {other} from the first, of shape {first:?}")),
        None => misfit(format_args!("has rank {}, but the first has rank {}", part.len(), first.len())),
    }
}

#[inline(always)]
fn sources<'a, A: Clone + 'a, D: Dimension + 'a>(parts: &'a [impl Part<A, D>]) -> impl Iterator<Item = Source<'a, A>> {
    parts.iter().map(|part| Source::new(Input::of(part.as_part()), Mover::cloning()))
}

#[inline(always)]
pub(crate) fn cat<A: Clone, D: Dimension, O: Output<A>>(
    parts: &[impl Part<A, D>],
    axis: i128,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    Joined::by_cat(shapes(parts), axis)?.produce(sources(parts), output, threads)
}

#[inline(always)]
pub(crate) fn stack<A: Clone, D: Dimension, O: Output<A>>(
    parts: &[impl Part<A, D>],
    axis: i128,
    output: O,
    threads: Threads<A>,
) -> Result<O::Value> {
    Joined::by_stack(shapes(parts), axis)?.produce(sources(parts), output, threads)
}

pub(crate) fn mixed<A: Clone, D: Dimension>(parts: &[Input<'_, A>], axis: i128) -> Result<Array<A, D>> {
    let shapes = || parts.iter().map(Input::shape);
    let rank = shapes().map(<[usize]>::len).fold(1, usize::max);
    let axis = shape::axis(axis, rank)?;
    let first = shapes().find(|part| part.len() == rank).unwrap_or(&[1]);
    let others = || first[..axis].iter().chain(&first[axis + 1..]);
    let mut len = 0_usize;
    for (k, part) in shapes().enumerate() {
        len = len.saturating_add(match part.len() == rank {
            true if part[..axis].iter().chain(&part[axis + 1..]).eq(others()) => part[axis],
            true => return Err(misfit(part, first, axis).in_item(k)),
            false if part.iter().eq(others()) => 1,
            false => {
                let slice: Shape = others().copied().collect();
                return Err(Error::mismatch(
                    "part",
                    part,
                    "have the rank of the others, or the shape of their slices,",
                    &slice,
                )
                .in_item(k));
            }
        });
    }
    let sources = parts.iter().map(|&part| Source::new(part, Mover::cloning()));
    Joined { part: first, axis, is_new: false, len }.produce(sources, New::array(), Threads::ONE)
}

pub(crate) fn cat_cast<B, D, O: Output<B>>(
    parts: &[&dyn CastPart<B, D>],
    axis: i128,
    output: O,
    threads: Threads<B>,
) -> Result<O::Value> {
    let joined = Joined::by_cat(parts.iter().map(|part| part.lens()), axis)?;
    joined.produce(parts.iter().map(|part| part.as_source()), output, threads)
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
            return Err(Error::mismatch("part", part, "have the rank of", first).in_item(k));
        }
        batch.iter_mut().zip(part).for_each(|(longest, &len)| *longest = len.max(*longest));
    }
    batch.insert(0, parts.len());
    let parts = parts.iter().map(|part| Input::of(part.as_part()));
    New::array().produce(&batch, |out| Ok(extend::each(out, parts, at == PadAt::Start, fill, threads)))
}
