//! How a driver tells a kernel where its elements lie. Every distance here is in bytes.

use core::array;

use crate::strided::{Address, Dim};

/// A matrix laid over `N` arrays, of which the first is written.
#[derive(Clone, Copy)]
pub(crate) struct Rows<const N: usize> {
    pub first: [Address; N],
    pub rows: Dim<N>,
    pub cols: Dim<N>,
}

/// Works on each position of the matrix. Calling one is safe if
/// - each position is an element of its array, and those have the kernel's types and may be used on this thread,
/// - nothing else uses the slots of the first array meanwhile, or writes the elements of the others.
pub(crate) type RowsKernel<const N: usize> = unsafe fn(&Rows<N>);

impl<const N: usize> Rows<N> {
    /// Where each row starts.
    #[inline(always)]
    pub fn starts(self) -> impl Iterator<Item = [Address; N]> {
        (0..self.rows.len).map(move |row| array::from_fn(|k| self.first[k].step(row, self.rows.strides[k])))
    }

    /// The plain walk, for any strides.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut([Address; N])) {
        for starts in self.starts() {
            for col in 0..self.cols.len {
                visit(array::from_fn(|k| starts[k].step(col, self.cols.strides[k])));
            }
        }
    }
}

/// One array as *planes* of rows, where the elements of a row are neighbours.
#[derive(Clone, Copy)]
pub(crate) struct Planes {
    pub first: Address,
    pub plane_pitch: isize,
    pub row_pitch: isize,
}

impl Planes {
    /// Planes of so many `rows`, with no gaps.
    #[inline(always)]
    pub fn contiguous(first: Address, rows: usize, row_bytes: usize) -> Self {
        Self { first, plane_pitch: rows.wrapping_mul(row_bytes) as isize, row_pitch: row_bytes as isize }
    }

    #[inline(always)]
    pub fn row(self, plane: usize, row: usize) -> Address {
        self.first.step(plane, self.plane_pitch).step(row, self.row_pitch)
    }
}

/// Work on some neighbouring columns, whose number is a constant so that they become vectors.
pub(super) trait Columns {
    /// Without it, the columns go one by one, which takes the least code.
    const IS_UNROLLED: bool;

    /// # Safety
    /// The rows that `self` describes are valid, and have the `N` columns from `first` on.
    unsafe fn work<const N: usize>(&mut self, first: usize);

    /// Works on the columns `first..width`, in groups.
    ///
    /// # Safety
    /// The rows that `self` describes are valid, and have `width` columns.
    #[inline(always)]
    unsafe fn work_on_rest(&mut self, mut first: usize, width: usize) {
        // SAFETY: each group is within the width.
        unsafe {
            if const { !Self::IS_UNROLLED } {
                (first..width).for_each(|column| self.work::<1>(column));
            } else {
                while width - first >= 16 {
                    self.work::<16>(first);
                    first += 16;
                    crate::simd::keep_turns_apart();
                }
                if width - first >= 8 {
                    self.work::<8>(first);
                    first += 8;
                }
                if width - first >= 4 {
                    self.work::<4>(first);
                    first += 4;
                }
                match width - first {
                    0 => {}
                    1 => self.work::<1>(first),
                    2 => self.work::<2>(first),
                    _ => self.work::<3>(first),
                }
            }
        }
    }
}
