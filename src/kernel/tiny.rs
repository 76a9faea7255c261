//! Row-major results whose pieces are so small that setting up any other kernel would be most of the work.
//!
//! Each function returns `None`, having done nothing, unless the call is of that kind and valid.

use ndarray::{Array, ArrayRef, Dimension};

use super::support::reserve;
use crate::tuning::{FEW_ROWS, FEW_ROWS_BYTES, TINY_BYTES};

#[inline]
fn is_small<A>(len: usize) -> bool {
    len > 0 && len <= TINY_BYTES / size_of::<A>().max(1)
}

/// The slices of `axis` at the `position` of each index.
#[inline]
pub(crate) fn select<A: Clone, I: Copy, D: Dimension>(
    table: &ArrayRef<A, D>,
    axis: usize,
    index: &[I],
    position: impl Fn(I) -> usize,
) -> Option<Array<A, D>> {
    let shape = table.shape();
    let count = index.len();
    let planes: usize = shape[..axis].iter().product();
    let width: usize = shape[axis + 1..].iter().product();
    let rows = planes.checked_mul(count)?;
    let are_few =
        |len: usize| rows <= FEW_ROWS && width > 1 && (1..=FEW_ROWS_BYTES / size_of::<A>().max(1)).contains(&len);
    let len = rows.checked_mul(width).filter(|&len| is_small::<A>(len) || are_few(len))?;
    let mut rest = table.as_slice().filter(|_| index.iter().all(|&at| position(at) < shape[axis]))?;
    let mut picked = reserve(len)?;
    for _ in 0..planes {
        let plane = rest.split_off(..shape[axis] * width)?;
        if width == 1 {
            // `Vec::extend` is not always inlined, and a call for each plane costs more than its elements.
            for (slot, &at) in picked.spare_capacity_mut()[..count].iter_mut().zip(index) {
                slot.write(plane[position(at)].clone());
            }
            // SAFETY: `count` slots were spare, and the loop has written one for each index.
            unsafe { picked.set_len(picked.len() + count) };
        } else {
            for &at in index {
                picked.extend_from_slice(&plane[position(at) * width..][..width]);
            }
        }
    }
    let mut dim = table.raw_dim();
    dim[axis] = count;
    Array::from_shape_vec(dim, picked).ok()
}

/// The parts, which fit each other, joined along `axis` into `shape`.
#[inline]
pub(crate) fn cat<'a, A: Clone + 'a, D: Dimension + 'a>(
    parts: impl ExactSizeIterator<Item = &'a ArrayRef<A, D>> + Clone,
    axis: usize,
    shape: &[usize],
) -> Option<Array<A, D>> {
    let len = shape.iter().try_fold(1_usize, |len, &next| len.checked_mul(next)).filter(|&len| len > 0)?;
    let rows: usize = shape[..axis].iter().product();
    let unit: usize = shape[axis + 1..].iter().product();
    // Each row visits every part, the empty ones too.
    let suits = if rows == 1 {
        is_small::<A>(len.div_ceil(parts.len()))
    } else {
        is_small::<A>(len.max(rows.saturating_mul(parts.len())))
    };
    if !suits || !parts.clone().all(|part| part.is_standard_layout()) {
        return None;
    }
    let mut joined = reserve(len)?;
    for row in 0..rows {
        for part in parts.clone().filter(|part| part.ndim() == shape.len()) {
            let width = part.shape()[axis] * unit;
            // SAFETY: the part is row-major, so its elements lie side by side.
            let elements = unsafe { core::slice::from_raw_parts(part.as_ptr(), part.len()) };
            joined.extend_from_slice(&elements[row * width..][..width]);
        }
    }
    let mut dim = D::zeros(shape.len());
    dim.slice_mut().copy_from_slice(shape);
    Array::from_shape_vec(dim, joined).ok()
}
