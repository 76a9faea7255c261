//! Short lists, such as shapes.

/// A list that stays off the heap while it is short.
pub(crate) type Few<T, const N: usize = 6> = smallvec::SmallVec<[T; N]>;

pub(crate) type Shape = Few<usize>;

/// Whether ndarray allows a shape: its lengths other than 0 must multiply to an `isize`.
#[inline(always)]
pub(crate) fn is_allowed(shape: &[usize]) -> bool {
    let extent = shape.iter().try_fold(1_usize, |extent, &len| extent.checked_mul(len.max(1)));
    extent.is_some_and(|extent| isize::try_from(extent).is_ok())
}
