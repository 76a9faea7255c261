//! The same array in different memory layouts.

use ndarray::{ArrayViewD, ArrayViewMutD, IxDyn, ShapeBuilder, StrideShape};

use super::data::{Data, offsets, row_major_strides};
use super::element::{Bits, Dtype, Element};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    RowMajor,
    ColumnMajor,
    /// The last axis is outermost in memory, like the planes of an image.
    LastAxisFirst,
    /// The axes lie in memory in the order that has this number.
    Permuted(usize),
    Reversed,
    Stepped,
    /// Row-major with a gap after each line.
    Cropped,
    /// Stride 0 on each axis along which nothing changes. For a destination, row-major.
    Broadcast,
}

/// The layout of each kind of argument.
#[derive(Clone, Copy, Debug)]
pub struct Layouts {
    pub array: Layout,
    pub values: Layout,
    /// Of masks too.
    pub indices: Layout,
    pub destination: Layout,
}

impl Layouts {
    pub fn all(layout: Layout) -> Self {
        Self { array: layout, values: layout, indices: layout, destination: layout }
    }
}

impl Layout {
    /// The axes in the order of memory, innermost first.
    fn axes(self, rank: usize) -> Vec<usize> {
        let mut axes: Vec<usize> = (0..rank).rev().collect();
        match self {
            Self::ColumnMajor => axes.reverse(),
            Self::LastAxisFirst => axes.rotate_left(rank.min(1)),
            Self::Permuted(mut number) => {
                for last in 1..rank {
                    axes.swap(last, number % (last + 1));
                    number /= last + 1;
                }
            }
            _ => {}
        }
        axes
    }

    /// The strides of an array, and the length of its memory.
    fn strides(self, shape: &[usize]) -> (Vec<isize>, usize) {
        let is_sliced = matches!(self, Self::Reversed | Self::Stepped | Self::Cropped | Self::Broadcast);
        let mut strides = vec![0; shape.len()];
        let mut span = 1;
        for (depth, axis) in self.axes(shape.len()).into_iter().enumerate() {
            let (step, room) = match self {
                Self::Reversed => (-1, shape[axis]),
                Self::Stepped if depth < 2 => (2, 2 * shape[axis]),
                Self::Cropped if depth == 0 => (1, shape[axis] + 1),
                _ => (1, shape[axis]),
            };
            // As in ndarray, slicing gives an axis of one element stride 0, and so does empty memory to all axes.
            strides[axis] = if is_sliced && shape[axis] <= 1 { 0 } else { step * span as isize };
            span *= room;
        }
        if span == 0 {
            strides.fill(0);
        }
        (strides, span)
    }
}

/// What fills the gaps of a layout, and outputs before they are written.
pub fn filler(dtype: Dtype) -> Bits {
    dtype.sample(0x00a5_a5a5_a5a5)
}

/// An array in memory, as bits.
pub struct Image {
    dtype: Dtype,
    shape: Vec<usize>,
    strides: Vec<isize>,
    /// Where each element lies, in row-major order.
    offsets: Vec<usize>,
    pub memory: Vec<Bits>,
}

impl Image {
    /// Each element has a place of its own.
    pub fn writable(data: &Data, layout: Layout) -> Self {
        let (strides, span) = layout.strides(&data.shape);
        Self::new(data, strides, span)
    }

    pub fn readable(data: &Data, layout: Layout) -> Self {
        if layout != Layout::Broadcast || data.bits.is_empty() {
            return Self::writable(data, layout);
        }
        let mut stored = data.shape.clone();
        for (len, stride) in stored.iter_mut().zip(row_major_strides(&data.shape)) {
            let stride = stride as usize;
            if data.bits.chunks(*len * stride).all(|block| block[stride..] == block[..block.len() - stride]) {
                *len = 1;
            }
        }
        let (strides, span) = layout.strides(&stored);
        Self::new(data, strides, span)
    }

    fn new(data: &Data, strides: Vec<isize>, span: usize) -> Self {
        let backwards = data.shape.iter().zip(&strides).filter(|&(_, &stride)| stride < 0);
        let first = backwards.map(|(len, stride)| (len - 1) * stride.unsigned_abs()).sum();
        let offsets = offsets(first, &data.shape, &strides);
        let mut memory = vec![filler(data.dtype); span];
        for (&offset, &bits) in offsets.iter().zip(&data.bits) {
            memory[offset] = bits;
        }
        Self { dtype: data.dtype, shape: data.shape.clone(), strides, offsets, memory }
    }

    /// The array that `memory` holds in this layout, or `None` if something was written to a gap.
    pub fn read(&self, mut memory: Vec<Bits>) -> Option<Data> {
        let mut bits = Vec::with_capacity(self.offsets.len());
        for &offset in &self.offsets {
            bits.push(memory[offset]);
            memory[offset] = self.memory[offset];
        }
        (memory == self.memory).then(|| Data::new(self.dtype, &self.shape, bits))
    }

    fn geometry(&self) -> StrideShape<IxDyn> {
        let strides: Vec<usize> = self.strides.iter().map(|&stride| stride as usize).collect();
        IxDyn(&self.shape).strides(IxDyn(&strides))
    }
}

/// An array in memory, under its own type.
#[derive(Clone)]
pub struct Laid<A> {
    memory: Vec<A>,
    geometry: StrideShape<IxDyn>,
}

impl<A: Element> Laid<A> {
    pub fn new(image: &Image) -> Self {
        assert_eq!(image.dtype, A::DTYPE);
        let mut memory = Vec::with_capacity(image.memory.len());
        for &bits in &image.memory {
            memory.push(A::of_bits(bits));
        }
        Self { memory, geometry: image.geometry() }
    }

    pub fn view(&self) -> ArrayViewD<'_, A> {
        ArrayViewD::from_shape(self.geometry.clone(), &self.memory).unwrap()
    }

    pub fn view_mut(&mut self) -> ArrayViewMutD<'_, A> {
        ArrayViewMutD::from_shape(self.geometry.clone(), &mut self.memory).unwrap()
    }

    pub fn memory(&self) -> Vec<Bits> {
        let mut memory = Vec::with_capacity(self.memory.len());
        for element in &self.memory {
            memory.push(element.bits());
        }
        memory
    }
}

/// Indices or counts in memory, under their own type.
pub enum Integers {
    I64(Laid<i64>),
    I32(Laid<i32>),
    U8(Laid<u8>),
    Usize(Laid<usize>),
}

impl Integers {
    pub fn new(image: &Image) -> Self {
        match image.dtype {
            Dtype::I64 => Self::I64(Laid::new(image)),
            Dtype::I32 => Self::I32(Laid::new(image)),
            Dtype::U8 => Self::U8(Laid::new(image)),
            _ => Self::Usize(Laid::new(image)),
        }
    }
}

/// Evaluates `$body` with the [`Integers`] called `$index` as a view of their own type.
macro_rules! typed {
    ($index:ident => $body:expr) => {
        typed!($index => $body, I64, I32, U8, Usize)
    };
    ($index:ident => $body:expr, $($variant:ident),+) => {
        match &$index {
            $($crate::harness::layout::Integers::$variant(laid) => {
                let $index = laid.view();
                $body
            })+
        }
    };
}
pub(crate) use typed;
