//! Splitting an array into views or copies.

use alloc::vec::Vec;

use ndarray::{Array, ArrayView, ArrayViewMut, Axis, Dimension};

use super::shape;
use crate::args::PartMut;
use crate::kernel::{self, Bounds, Integers, Op, Threads, Workers};
use crate::strided::{View, share};
use crate::{Error, Result};

/// What shared and mutable views both can do.
pub trait Divisible: Sized {
    /// The view with one axis fewer.
    type Slice;

    #[doc(hidden)]
    fn lens(&self) -> &[usize];
    #[doc(hidden)]
    fn divide(self, axis: Axis, at: usize) -> (Self, Self);
    #[doc(hidden)]
    fn slices(self, axis: Axis) -> impl Iterator<Item = Self::Slice>;
}

trait Normalise {
    /// Gives an empty view strides of 0. With any others, ndarray's `to_owned` and `mapv` can fail an assertion.
    fn normalised(self) -> Self;
}

macro_rules! divisible {
    ($view:ident, $slices:ident) => {
        impl<'a, A, D: Dimension> Divisible for $view<'a, A, D> {
            type Slice = $view<'a, A, D::Smaller>;

            fn lens(&self) -> &[usize] {
                self.shape()
            }

            fn divide(self, axis: Axis, at: usize) -> (Self, Self) {
                let (front, back) = self.split_at(axis, at);
                (front.normalised(), back.normalised())
            }

            // By way of `IxDyn`, so that callers need no `RemoveAxis` bound.
            fn slices(self, axis: Axis) -> impl Iterator<Item = Self::Slice> {
                let slices = self.into_dyn().$slices(axis);
                slices.map(|slice| slice.normalised().into_dimensionality().expect("it has one axis fewer"))
            }
        }

        impl<A, D: Dimension> Normalise for $view<'_, A, D> {
            fn normalised(self) -> Self {
                if !self.is_empty() {
                    return self;
                }
                Self::from_shape(self.raw_dim(), &mut []).expect("the shape has no elements")
            }
        }
    };
}

divisible!(ArrayView, into_axis_iter);
divisible!(ArrayViewMut, into_axis_iter_mut);

fn room_for<T>(pieces: usize) -> Result<Vec<T>> {
    kernel::reserve(pieces).ok_or_else(|| Error::too_large(&[pieces]))
}

pub(crate) fn unbind<V: Divisible>(view: V, axis: i128) -> Result<Vec<V::Slice>> {
    let axis = shape::axis(axis, view.lens().len())?;
    let mut slices = room_for(view.lens()[axis])?;
    slices.extend(view.slices(Axis(axis)));
    Ok(slices)
}

/// `size` gives the length of each of `count` pieces, which add up to the axis.
fn divide<V: Divisible>(
    mut rest: V,
    axis: usize,
    mut pieces: Vec<V>,
    count: usize,
    size: impl Fn(usize) -> usize,
) -> Vec<V> {
    for k in 0..count {
        let (piece, after) = rest.divide(Axis(axis), size(k));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

/// The first negative number among `counts` is an error.
pub(super) fn check_counts(counts: &Integers<'_>) -> Result<()> {
    match counts.first_outside(Bounds::NOT_NEGATIVE, Workers::ONE) {
        Some(count) if count.is_negative() => Err(Error::InvalidCount { count, least: 0 }),
        _ => Ok(()),
    }
}

pub(crate) fn split_sizes<V: Divisible, I>(view: V, axis: i128, sizes: View<'_, I>) -> Result<Vec<V>> {
    let axis = shape::axis(axis, view.lens().len())?;
    let count = shape::list("sizes", &sizes.shape())?;
    let pieces = room_for(count)?;
    let sizes = Integers::new(sizes);
    check_counts(&sizes)?;
    shape::count(
        "the sum of the sizes (the length of the axis)",
        sizes.total().unwrap_or(usize::MAX),
        view.lens()[axis],
    )?;
    Ok(divide(view, axis, pieces, count, |k| sizes.get(k) as usize))
}

pub(crate) fn split_even<V: Divisible>(view: V, axis: i128, count: usize) -> Result<Vec<V>> {
    let axis = shape::axis(axis, view.lens().len())?;
    if count == 0 {
        return Err(Error::InvalidCount { count: 0, least: 1 });
    }
    let len = view.lens()[axis];
    Ok(divide(view, axis, room_for(count)?, count, |k| share(len, count, k).len()))
}

/// `op` writes fresh slots.
pub(crate) fn unbind_copy<A, B, D: Dimension>(
    whole: View<'_, A>,
    axis: i128,
    op: Op<'_, B, A>,
    threads: Threads<B, A>,
) -> Result<Vec<Array<B, D>>> {
    let axis = shape::axis(axis, whole.rank())?;
    let shape = whole.shape();
    shape::visitable(&shape)?;
    kernel::split_new(&whole, axis, &op, threads).ok_or_else(|| Error::too_large(&shape))
}

pub(crate) fn unbind_into<A, B, D: Dimension, P: PartMut<B, D>>(
    whole: View<'_, A>,
    axis: i128,
    outs: &mut [P],
    op: Op<'_, B, A>,
    threads: Threads<B, A>,
) -> Result<()> {
    let axis = shape::axis(axis, whole.rank())?;
    let mut slice = whole.shape();
    shape::visitable(&slice)?;
    shape::count("the number of outputs (the length of the axis)", outs.len(), slice.remove(axis))?;
    if let Some(k) = outs.iter().position(|out| !out.as_part().shape().iter().eq(slice.iter())) {
        return Err(Error::item_mismatch("output", k, outs[k].as_part().shape(), "have the shape", &slice));
    }
    kernel::split_into(&whole, axis, outs, P::as_part, P::as_part_mut, &op, threads);
    Ok(())
}
