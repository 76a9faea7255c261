//! Overlapping windows, as one of ndarray's own views.

use ndarray::{ArrayRef, ArrayView, Axis, Dimension, ShapeBuilder};

use super::few::is_allowed;

/// A view with an axis of positions for each of the array's, and then the axes of a window. `None` if ndarray does not
/// allow that shape. Panics unless `E` has that rank, each window fits its axis, and no step is 0.
pub(crate) fn windows<'a, A, D: Dimension, E: Dimension>(
    array: &'a ArrayRef<A, D>,
    window: &[usize],
    step: &[usize],
) -> Option<ArrayView<'a, A, E>> {
    let rank = array.ndim();
    // ndarray takes no negative stride with a pointer, so those axes are made from their far end, and inverted after.
    let mut upright = array.view();
    let (mut shape, mut strides) = (E::zeros(2 * rank), E::zeros(2 * rank));
    for axis in 0..rank {
        let spare = array.shape()[axis].checked_sub(window[axis]).expect("the window fits");
        (shape[axis], shape[rank + axis]) = (spare / step[axis] + 1, window[axis]);
        upright.slice_axis_inplace(Axis(axis), (..array.shape()[axis] - spare % step[axis]).into());
        if array.strides()[axis] < 0 {
            upright.invert_axis(Axis(axis));
        }
        let pace = array.strides()[axis].unsigned_abs();
        strides[axis] = if shape[axis] > 1 { pace.wrapping_mul(step[axis]) } else { 0 };
        strides[rank + axis] = if window[axis] > 1 { pace } else { 0 };
    }
    if !is_allowed(shape.slice()) {
        return None;
    }
    if shape.size() == 0 {
        return ArrayView::from_shape(shape, &[]).ok();
    }
    // SAFETY: on each axis, a position and a place in the window add up to a position of `upright`, which has its lowest
    // address first. So each element is one that is borrowed for `'a`. No stride is negative, and ndarray allows the shape.
    let mut view = unsafe { ArrayView::from_shape_ptr(shape.strides(strides), upright.as_ptr()) };
    for axis in (0..rank).filter(|&axis| array.strides()[axis] < 0) {
        view.invert_axis(Axis(axis));
        view.invert_axis(Axis(rank + axis));
    }
    Some(view)
}
