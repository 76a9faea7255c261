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

/// The slices of `axis` at the given positions.
#[inline]
pub(crate) fn select<A: Clone, D: Dimension>(
    table: &ArrayRef<A, D>,
    axis: usize,
    positions: impl ExactSizeIterator<Item = usize> + Clone,
) -> Option<Array<A, D>> {
    let shape = table.shape();
    let count = positions.len();
    let planes: usize = shape[..axis].iter().product();
    let width: usize = shape[axis + 1..].iter().product();
    let rows = planes.checked_mul(count)?;
    let are_few =
        |len: usize| rows <= FEW_ROWS && width > 1 && (1..=FEW_ROWS_BYTES / size_of::<A>().max(1)).contains(&len);
    let len = rows.checked_mul(width).filter(|&len| is_small::<A>(len) || are_few(len))?;
    let mut rest = table.as_slice().filter(|_| positions.clone().all(|at| at < shape[axis]))?;
    let mut picked = reserve(len)?;
    for _ in 0..planes {
        let plane = rest.split_off(..shape[axis] * width)?;
        match width {
            1 => picked.extend(positions.clone().map(|at| plane[at].clone())),
            _ => positions.clone().for_each(|at| picked.extend_from_slice(&plane[at * width..][..width])),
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
