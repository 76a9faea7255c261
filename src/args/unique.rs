//! What the `unique_` operators find.

use ndarray::{Array, Array1, Dimension};

/// The distinct values of an array or the distinct slices of an axis, and where they came from.
///
/// `V` is the rank of the values, and `I` that of the inverse.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unique<A, V: Dimension, I: Dimension> {
    /// Each as it first occurs, in ascending order.
    pub values: Array<A, V>,
    /// The position at which each first occurs: row-major for elements, and along the axis for slices.
    pub first: Array1<usize>,
    /// For each element or slice of the input, the number of its value. [`take`](crate::TakeExt::take) rebuilds the
    /// input from it.
    pub inverse: Array<usize, I>,
    /// How often each occurs.
    pub counts: Array1<usize>,
}
