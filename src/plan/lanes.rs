//! Questions about each lane of a mask.

use ndarray::{Array, ArrayRef, Dimension};

use super::output::{New, Output, dim_of, from_zeros};
use super::shape;
use super::sort::bytes_to_flags;
use crate::Result;
use crate::drive::lanes::Results;
use crate::drive::{Mover, PlainInput, elementwise};
use crate::order::flags::{self, Question};
use crate::strided::Input;
use crate::threads::{Threads, Workers};

pub(crate) fn count<D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    workers: Workers,
) -> Result<Array<usize, E>> {
    ask(mask, axis, Question::Count, workers)
}

pub(crate) fn test<D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    question: Question,
    workers: Workers,
) -> Result<Array<bool, E>> {
    ask(mask, axis, question, workers).map(bytes_to_flags)
}

fn ask<T: Copy + Send + Sync + From<bool>, D: Dimension, E: Dimension>(
    mask: &ArrayRef<bool, D>,
    axis: i128,
    question: Question,
    workers: Workers,
) -> Result<Array<T, E>> {
    let axis = shape::axis(axis, mask.ndim())?;
    if mask.is_standard_layout() || !mask.t().is_standard_layout() {
        return ask_in_order(Input::of(mask), axis, question, workers);
    }
    // It is quicker to transpose the answers than the mask.
    let answers: Array<T, E> =
        ask_in_order(Input::of(&mask.t()), mask.ndim() - 1 - axis, question, workers)?.reversed_axes();
    New::array().produce(answers.shape(), |out| {
        Ok(elementwise::copy(out, Input::of(&answers), Mover::cloning(), Threads::of(workers)))
    })
}

fn ask_in_order<T: Copy + From<bool>, E: Dimension>(
    mask: Input<'_, bool>,
    axis: usize,
    question: Question,
    workers: Workers,
) -> Result<Array<T, E>> {
    let shape = mask.shape();
    from_zeros(shape, dim_of(shape.len() - 1, |own| shape[own + usize::from(own >= axis)]), |slots| {
        if shape[axis] == 0 {
            slots.fill(T::from(question == Question::All));
            return Ok(());
        }
        flags::answer(&PlainInput::of(mask), axis, question, Results::of(slots, 1, &shape[axis + 1..]), workers)
    })
}
