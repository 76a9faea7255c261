//! One answer for each lane, and the questions about the lanes of a mask.

use core::cmp::Reverse;

use ndarray::{Array, ArrayRef, Dimension};

use super::output::{New, Output, dim_of, from_zeros, without_axis};
use super::shape;
use super::sort::bytes_to_flags;
use crate::Result;
use crate::drive::lanes::Results;
use crate::drive::{Mover, PlainInput, Threads, elementwise};
use crate::order::flags::{self, Question};
use crate::primitive::is_primitive;
use crate::strided::Input;

/// Shows `answer` the array with its axes in the order of memory, and the new number of `axis`. It is quicker to
/// transpose the answers than the array.
pub(super) fn in_memory_order<A, T: Clone, D: Dimension, E: Dimension>(
    array: &ArrayRef<A, D>,
    axis: usize,
    threads: Threads<T>,
    answer: impl Fn(Input<'_, A>, usize) -> Result<Array<T, E>>,
) -> Result<Array<T, E>> {
    if array.is_standard_layout() || !is_primitive::<A>() {
        return answer(Input::of(array), axis);
    }
    let mut order: D = dim_of(array.ndim(), |own| own);
    // A stride of 0 wraps, so that axes of broadcasting go first.
    order.slice_mut().sort_unstable_by_key(|&own| (Reverse(array.strides()[own].unsigned_abs().wrapping_sub(1)), own));
    let place = |own: usize| order.slice().iter().position(|&listed| listed == own).expect("each axis is listed");
    let answers = answer(Input::of(&array.view().permuted_axes(order.clone())), place(axis))?;
    let others = |own: usize| own + usize::from(own >= axis);
    let back: E = dim_of(answers.ndim(), |own| place(others(own)) - usize::from(place(others(own)) > place(axis)));
    if back.slice().is_sorted() {
        return Ok(answers);
    }
    let answers = answers.permuted_axes(back);
    New::array()
        .produce(answers.shape(), |out| Ok(elementwise::copy(out, Input::of(&answers), Mover::cloning(), threads)))
}

pub(crate) fn count<D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    threads: Threads<bool>,
) -> Result<Array<usize, E>> {
    ask(mask, axis, Question::Count, threads)
}

pub(crate) fn test<D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    question: Question,
    threads: Threads<bool>,
) -> Result<Array<bool, E>> {
    ask(mask, axis, question, threads).map(bytes_to_flags)
}

fn ask<T: Copy + Send + Sync + From<bool>, D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    question: Question,
    threads: Threads<bool>,
) -> Result<Array<T, E>> {
    let axis = shape::axis(axis, mask.ndim())?;
    shape::visitable(mask.shape())?;
    in_memory_order(mask, axis, threads.for_other(), |mask, axis| {
        let shape = mask.shape();
        from_zeros(shape, without_axis(shape, axis), threads.workers(), |slots| {
            if shape[axis] == 0 {
                slots.fill(T::from(question == Question::All));
                return Ok(());
            }
            flags::answer(
                &PlainInput::of(mask),
                axis,
                question,
                Results::of(slots, 1, &shape[axis + 1..]),
                threads.workers(),
            )
        })
    })
}
