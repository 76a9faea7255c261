//! Operands as the caller gave them. Their shapes are read where they lie, so making one costs nothing.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::slice;

use ndarray::{ArrayRef, Dimension};

use super::address::Address;
use super::grid::Layout;
use crate::primitive::bytes_of;

#[derive(Clone, Copy)]
pub(crate) enum Axes<'a> {
    List([usize; 1]),
    RowMajor(&'a [usize]),
    Strided(&'a [usize], &'a [isize]),
}

impl Axes<'_> {
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        match self {
            Self::List(shape) => shape,
            Self::RowMajor(shape) | Self::Strided(shape, _) => shape,
        }
    }

    /// The number of elements, if they lie side by side in row-major order.
    #[inline(always)]
    pub fn contiguous_len(&self) -> Option<usize> {
        let Self::Strided(shape, strides) = *self else { return Some(self.shape().iter().product()) };
        let mut len = 1;
        for axis in (0..shape.len()).rev() {
            if strides[axis] != len as isize && shape[axis] != 1 {
                return None;
            }
            len *= shape[axis];
        }
        Some(len)
    }

    /// The height, the pitch and the width of a matrix whose rows are contiguous.
    #[inline(always)]
    pub fn as_rows(&self) -> Option<(usize, isize, usize)> {
        match *self {
            Self::Strided(&[height, width], &[pitch, 1]) => Some((height, pitch, width)),
            _ => None,
        }
    }

    /// The same elements in the same order under another shape. Panics unless they are evenly spaced, or have it.
    pub fn layout_as(&self, shape: &[usize]) -> Layout {
        let layout = self.layout();
        if self.shape().iter().eq(shape) {
            layout
        } else {
            layout.reshaped(shape).expect("the slots are evenly spaced")
        }
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        match *self {
            Self::Strided(shape, strides) => Layout::new(shape, strides),
            _ => Layout::row_major(self.shape(), 0, 1),
        }
    }
}

/// Elements to read: `first` plus any offset of `axes` is one that is borrowed for `'a`.
pub struct Input<'a, A> {
    first: Address,
    axes: Axes<'a>,
    /// It also decides which threads the input may reach.
    borrow: PhantomData<&'a A>,
}

impl<A> Clone for Input<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Input<'_, A> {}

impl<'a, A> Input<'a, A> {
    #[inline(always)]
    pub(crate) fn of<D: Dimension>(array: &'a ArrayRef<A, D>) -> Self {
        let axes = Axes::Strided(array.shape(), array.strides());
        Self { first: Address::of(array.as_ptr()), axes, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn of_slice(items: &'a [A]) -> Self {
        // Only zero-sized elements can be more, and no shape that they must fit is that long.
        let len = if size_of::<A>() == 0 { items.len().min(isize::MAX as usize) } else { items.len() };
        Self { first: Address::of(items.as_ptr()), axes: Axes::List([len]), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn of_array<const N: usize>(items: &'a [A; N]) -> Self {
        Self::of_slice(items)
    }

    /// `shape` in row-major order. Panics unless it has as many positions as there are items.
    #[inline(always)]
    pub(crate) fn of_shape(items: &'a [A], shape: &'a [usize]) -> Self {
        assert_eq!(shape.iter().try_fold(1_usize, |len, &next| len.checked_mul(next)), Some(items.len()));
        Self { first: Address::of(items.as_ptr()), axes: Axes::RowMajor(shape), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn of_scalar(value: &'a A) -> Self {
        Self { first: Address::of(value), axes: Axes::RowMajor(&[]), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Address {
        self.first
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> &Axes<'a> {
        &self.axes
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &[usize] {
        self.axes.shape()
    }

    #[inline(always)]
    pub(crate) fn rank(&self) -> usize {
        self.shape().len()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.shape().iter().product()
    }

    /// The elements in row-major order, if that is how they lie.
    #[inline(always)]
    pub(crate) fn as_slice(&self) -> Option<&'a [A]> {
        // SAFETY: so many borrowed elements lie side by side from the first.
        self.axes.contiguous_len().map(|len| unsafe { slice::from_raw_parts(self.first.get(), len) })
    }

    /// Forgets the element type, for code that only works on the layout.
    #[inline(always)]
    pub(crate) fn erased(self) -> Input<'a, ()> {
        Input { first: self.first, axes: self.axes, borrow: PhantomData }
    }
}

impl<'a> Input<'a, bool> {
    /// A contiguous mask as bytes, of which any but 0 is true. Those from Python may hold 255.
    #[inline(always)]
    pub(crate) fn as_flags(&self) -> Option<&'a [u8]> {
        self.as_slice().map(bytes_of)
    }
}

/// Slots to write: `first` plus the offsets of `axes` are all different, and borrowed exclusively for `'a`.
pub struct Slots<'a, A> {
    first: Address,
    axes: Axes<'a>,
    /// The slots hold no values yet, so none may be read or dropped.
    is_fresh: bool,
    borrow: PhantomData<&'a mut A>,
}

impl<'a, A> Slots<'a, A> {
    #[inline(always)]
    pub(crate) fn of<D: Dimension>(array: &'a mut ArrayRef<A, D>) -> Self {
        let first = Address::of(array.as_mut_ptr());
        Self { first, axes: Axes::Strided(array.shape(), array.strides()), is_fresh: false, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn of_unwritten<D: Dimension>(array: &'a mut ArrayRef<MaybeUninit<A>, D>) -> Self {
        let Slots { first, axes, .. } = Slots::of(array);
        Self { first, axes, is_fresh: true, borrow: PhantomData }
    }

    /// `shape` in row-major order. Panics unless it has as many positions as there are slots.
    #[inline(always)]
    pub(crate) fn of_slice(slots: &'a mut [A], shape: &'a [usize]) -> Self {
        assert_eq!(shape.iter().try_fold(1_usize, |len, &next| len.checked_mul(next)), Some(slots.len()));
        Self {
            first: Address::of(slots.as_mut_ptr()),
            axes: Axes::RowMajor(shape),
            is_fresh: false,
            borrow: PhantomData,
        }
    }

    /// [`Self::of_slice`] for slots that hold no values yet.
    #[inline(always)]
    pub(crate) fn fresh(slots: &'a mut [MaybeUninit<A>], shape: &'a [usize]) -> Self {
        let Slots { first, axes, .. } = Slots::of_slice(slots, shape);
        Self { first, axes, is_fresh: true, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn first(&self) -> Address {
        self.first
    }

    #[inline(always)]
    pub(crate) fn axes(&self) -> &Axes<'a> {
        &self.axes
    }

    #[inline(always)]
    pub(crate) fn shape(&self) -> &[usize] {
        self.axes.shape()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.shape().iter().product()
    }

    #[inline(always)]
    pub(crate) fn is_fresh(&self) -> bool {
        self.is_fresh
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Slots<'_, A> {
        Slots { borrow: PhantomData, ..*self }
    }

    /// Fresh slots in row-major order. Panics unless they are such.
    #[inline(always)]
    pub(crate) fn as_fresh_slice(&mut self) -> &mut [MaybeUninit<A>] {
        let len = self.axes.contiguous_len().filter(|_| self.is_fresh).expect("the slots are new");
        // SAFETY: they lie side by side and are borrowed exclusively, and nobody relies on one having a value.
        unsafe { slice::from_raw_parts_mut(self.first.get(), len) }
    }
}
