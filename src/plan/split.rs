//! Splitting an array into views or copies.

use alloc::vec::Vec;

use ndarray::{Array, ArrayView, ArrayViewMut, Axis, Dimension};

use super::lists::check_counts;
use super::output::dim_of;
use super::shape;
use crate::args::PartMut;
use crate::drive::{IntegerInput, Mover, Threads, join};
use crate::memory::reserve;
use crate::strided::{Input, Slots, share};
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
    reserve(pieces).map_err(|_| Error::too_large(&[pieces]))
}

pub(crate) fn unbind<V: Divisible>(view: V, axis: i128) -> Result<Vec<V::Slice>> {
    let axis = shape::axis(axis, view.lens().len())?;
    let mut slices = room_for(view.lens()[axis])?;
    slices.extend(view.slices(Axis(axis)));
    Ok(slices)
}

pub(crate) fn unbind_array<V: Divisible, const N: usize>(view: V, axis: i128) -> Result<[V::Slice; N]> {
    let axis = shape::axis(axis, view.lens().len())?;
    shape::count("the length of the axis (one for each name that it is bound to)", view.lens()[axis], N)?;
    let mut slices = view.slices(Axis(axis));
    Ok(core::array::from_fn(|_| slices.next().expect("there are so many")))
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

pub(crate) fn split_sizes<V: Divisible, I>(view: V, axis: i128, sizes: Input<'_, I>) -> Result<Vec<V>> {
    let axis = shape::axis(axis, view.lens().len())?;
    let count = shape::list("sizes", sizes.shape())?;
    let pieces = room_for(count)?;
    let sizes = IntegerInput::of(sizes).view();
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

#[inline(always)]
pub(crate) fn unbind_copy<A, B, D: Dimension>(
    whole: Input<'_, A>,
    axis: i128,
    mover: Mover<B, A>,
    threads: Threads<B, A>,
) -> Result<Vec<Array<B, D>>> {
    let shape = whole.shape();
    let axis = shape::axis(axis, shape.len())?;
    shape::visitable(shape)?;
    let slice = dim_of(shape.len() - 1, |own| shape[own + usize::from(own >= axis)]);
    join::split_new(whole, axis, slice, &mover, threads).map_err(|_| Error::too_large(shape))
}

pub(crate) fn unbind_into<A, B, D: Dimension, P: PartMut<B, D>>(
    whole: Input<'_, A>,
    axis: i128,
    outs: &mut [P],
    mover: Mover<B, A>,
    threads: Threads<B, A>,
) -> Result<()> {
    let axis = shape::axis(axis, whole.rank())?;
    let mut slice = crate::strided::Shape::from_slice(whole.shape());
    shape::visitable(&slice)?;
    shape::count("the number of outputs (the length of the axis)", outs.len(), slice.remove(axis))?;
    for (k, out) in outs.iter().enumerate() {
        shape::same("output", out.as_part().shape(), &slice).map_err(|error| error.in_item(k))?;
    }
    join::split_into(whole, axis, outs.iter_mut().map(|out| Slots::of(out.as_part_mut())), &mover, threads);
    Ok(())
}
