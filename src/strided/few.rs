//! Short lists, such as shapes.

/// A list that stays off the heap while it is short.
pub(crate) type Few<T, const N: usize = 6> = smallvec::SmallVec<[T; N]>;

pub(crate) type Shape = Few<usize>;
