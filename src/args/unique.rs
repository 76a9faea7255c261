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

/// The runs of equal neighbours in an array, in row-major order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Runs<A> {
    /// The first element of each. [`repeat_interleave`](crate::RearrangeExt::repeat_interleave) by the counts rebuilds the
    /// input from them.
    pub values: Array1<A>,
    /// The length of each.
    pub counts: Array1<usize>,
    /// Where each starts, and then the end, as [`Groups::from_offsets`](crate::Groups::from_offsets) takes them.
    pub offsets: Array1<usize>,
}
