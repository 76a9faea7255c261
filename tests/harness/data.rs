//! An array whose element type is a value.

use std::fmt;

use ndarray::{ArrayRef, IxDyn};

use super::element::{Bits, Dtype, Element};

#[derive(Clone)]
pub struct Data {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    /// In row-major order.
    pub bits: Vec<Bits>,
}

/// How many elements a failure prints of each array.
const SHOWN: usize = 12;

impl Data {
    pub fn new(dtype: Dtype, shape: &[usize], bits: Vec<Bits>) -> Self {
        assert_eq!(bits.len(), shape.iter().product::<usize>(), "elements for the shape {shape:?}");
        Self { dtype, shape: shape.to_vec(), bits }
    }

    pub fn filled(dtype: Dtype, shape: &[usize], bits: Bits) -> Self {
        Self::new(dtype, shape, vec![bits; shape.iter().product()])
    }

    /// Each element is its own row-major position.
    pub fn numbered(shape: &[usize]) -> Self {
        Self::new(Dtype::Usize, shape, (0..shape.iter().product::<usize>() as Bits).collect())
    }

    /// A list of positions or counts.
    pub fn list(numbers: &[usize]) -> Self {
        Self::new(Dtype::Usize, &[numbers.len()], numbers.iter().map(|&number| number as Bits).collect())
    }

    pub fn of<A: Element>(array: &ArrayRef<A, IxDyn>) -> Self {
        let mut bits = Vec::with_capacity(array.len());
        for element in array.iter() {
            bits.push(element.bits());
        }
        Self::new(A::DTYPE, array.shape(), bits)
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The one element of an array of rank 0.
    pub fn scalar<A: Element>(&self) -> A {
        assert!(self.dtype == A::DTYPE && self.rank() == 0, "{self:?} is no scalar {:?}", A::DTYPE);
        A::of_bits(self.bits[0])
    }

    /// The row-major positions of a mask's true elements.
    pub fn trues(&self) -> Vec<usize> {
        (0..self.bits.len()).filter(|&at| self.bits[at] != 0).collect()
    }

    pub fn reshaped(self, shape: &[usize]) -> Self {
        Self::new(self.dtype, shape, self.bits)
    }

    /// The elements at row-major `positions`, as an array of `shape`.
    pub fn picked(&self, shape: &[usize], positions: &[usize]) -> Self {
        let mut bits = Vec::with_capacity(positions.len());
        for &at in positions {
            bits.push(self.bits[at]);
        }
        Self::new(self.dtype, shape, bits)
    }

    pub fn broadcast(&self, shape: &[usize]) -> Option<Self> {
        if self.shape == shape {
            return Some(self.clone());
        }
        let mut strides = vec![0; shape.len().checked_sub(self.rank())?];
        for (&len, stride) in self.shape.iter().zip(row_major_strides(&self.shape)) {
            if len != 1 && len != shape[strides.len()] {
                return None;
            }
            strides.push(if len == 1 { 0 } else { stride });
        }
        Some(self.picked(shape, &offsets(0, shape, &strides)))
    }
}

impl fmt::Debug for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first: Vec<String> = self.bits.iter().take(SHOWN).map(|&bits| self.dtype.show(bits)).collect();
        let rest = if self.bits.len() > SHOWN { ", .." } else { "" };
        write!(f, "{:?}{:?} ({}{rest})", self.dtype, self.shape, first.join(", "))
    }
}

pub fn row_major_strides(shape: &[usize]) -> Vec<isize> {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product::<usize>() as isize).collect()
}

/// The offset of each element of a strided array, in row-major order.
pub fn offsets(first: usize, shape: &[usize], strides: &[isize]) -> Vec<usize> {
    let mut offsets = vec![first];
    for (&len, &stride) in shape.iter().zip(strides).filter(|&(&len, _)| len != 1) {
        for start in std::mem::take(&mut offsets) {
            for at in 0..len as isize {
                offsets.push((start as isize + at * stride) as usize);
            }
        }
    }
    offsets
}

/// `shape` with another length on one axis.
pub fn with_len(shape: &[usize], axis: usize, len: usize) -> Vec<usize> {
    let mut shape = shape.to_vec();
    shape[axis] = len;
    shape
}
