//! The arrays of a join or a split, with their types forgotten.

use core::marker::PhantomData;
use core::ops::Range;

use ndarray::{ArrayRef, Dimension};

use crate::kernel::support::{Memory, Op, RawOp, Transfer};
use crate::simd::convert::Convert;
use crate::strided::{Dim, Few, Layout};

/// The axis of the whole along which the parts meet.
#[derive(Clone, Copy)]
pub(crate) enum JoinAxis {
    /// The parts have it too, and each is a range of it.
    Existing(usize),
    /// The parts lack it, and each is one position of it.
    New(usize),
}

impl JoinAxis {
    #[inline]
    pub fn index(self) -> usize {
        let (Self::Existing(axis) | Self::New(axis)) = self;
        axis
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    /// The whole is the destination.
    Join,
    /// The parts are.
    Split,
}

/// A part, with the op that moves between it and the whole.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub memory: Memory<'a>,
    pub shape: &'a [usize],
    pub strides: &'a [isize],
    pub op: RawOp<'a>,
}

impl<'a> Part<'a> {
    #[inline]
    pub fn of<A, D: Dimension>(array: &'a ArrayRef<A, D>, op: RawOp<'a>) -> Self {
        Self { memory: Memory::of_array(array), shape: array.shape(), strides: array.strides(), op }
    }

    #[inline]
    pub fn is_row_major(&self) -> bool {
        let step =
            |expected: isize, (&len, &stride)| (len == 1 || stride == expected).then_some(expected * len as isize);
        self.shape.iter().zip(self.strides).rev().try_fold(1, step).is_some()
    }

    /// With the rank of the whole.
    #[inline]
    pub fn layout(&self, axis: JoinAxis) -> Layout {
        let mut layout = Layout::new(self.shape, self.strides);
        if let JoinAxis::New(axis) = axis {
            layout.dims.insert(axis, Dim::ONE);
        }
        layout
    }
}

/// A part to be joined into an array of `B`, whatever its own element type. That is `B` or a primitive.
pub struct Source<'a, B> {
    pub(super) part: Part<'a>,
    /// It may write slots that hold no value.
    pub(super) initialises: bool,
    whole: PhantomData<fn(&mut B) -> B>,
}

impl<'a, B> Source<'a, B> {
    /// `fresh` says whether the whole will be.
    #[inline]
    pub(crate) fn moved<D: Dimension>(array: &'a ArrayRef<B, D>, fresh: bool) -> Self
    where
        B: Clone,
    {
        Self { part: Part::of(array, Op::<B, B>::moving(fresh).erased(fresh)), initialises: fresh, whole: PhantomData }
    }

    #[inline]
    pub(crate) fn converted<A: Convert, D: Dimension>(array: &'a ArrayRef<A, D>) -> Self
    where
        B: Convert,
    {
        Self { part: Part::of(array, Op::<B, A>::converting().erased(true)), initialises: true, whole: PhantomData }
    }

    pub(crate) fn shape(&self) -> &'a [usize] {
        self.part.shape
    }
}

/// The whole, and how the parts relate to it.
#[derive(Clone, Copy)]
pub(super) struct Whole<'a> {
    pub memory: Memory<'a>,
    pub layout: &'a Layout,
    pub axis: JoinAxis,
    pub direction: Direction,
}

impl Whole<'_> {
    /// The axes that its memory could go through first: that of the parts, and unless that is the densest, all after it.
    /// A *column* is what an array has at one position of them.
    pub fn across_columns(&self) -> Range<usize> {
        let axis = self.axis.index();
        axis..if self.layout.dims[axis].stride() == 1 { axis + 1 } else { self.layout.dims.len() }
    }

    /// Takes a layout of this rank apart: into where its columns start, and its first column.
    pub fn columns_of(&self, mut layout: Layout) -> [Layout; 2] {
        let across = &mut layout.dims[self.across_columns()];
        let starts = Layout { origin: [0], dims: Few::from_slice(across) };
        across.fill(Dim::ONE);
        [starts, layout]
    }
}

/// A whole and its parts, as one thread sees them. Parts are asked for anew at each visit, so that any number of them
/// needs no memory.
///
/// Its invariant:
/// - `part` always gives the same answers, and the parts that have elements cover the whole exactly.
/// - Each part's op is for its type and the whole's, and reads no slot that may lack a value.
/// - The destination is borrowed exclusively by this kernel, and all of it may be used on this thread. Where a stage
///   stands in for the whole, it has only the rows that the job is asked to move.
#[derive(Clone, Copy)]
pub(super) struct JoinJob<'j, 'a> {
    pub whole: Whole<'a>,
    pub count: usize,
    pub part: &'j dyn Fn(usize) -> Part<'a>,
}

impl<'j, 'a> JoinJob<'j, 'a> {
    /// Each part that has elements, and the positions of the axis that it covers.
    #[inline]
    pub fn parts(&self) -> Parts<'j, 'a> {
        Parts { part: self.part, axis: self.whole.axis, left: 0..self.count, end: 0 }
    }

    /// The transfer between the whole and one of [`Self::parts`].
    #[inline]
    pub fn transfer(&self, part: &Part<'a>) -> Transfer<'a> {
        // SAFETY: the job's invariant lists what `assembled` asks for.
        unsafe {
            match self.whole.direction {
                Direction::Join => Transfer::assembled(self.whole.memory, part.memory, part.op),
                Direction::Split => Transfer::assembled(part.memory, self.whole.memory, part.op),
            }
        }
    }
}

/// What [`JoinJob::parts`] gives. A chain of adapters is not always inlined, and then copies each part several times.
pub(super) struct Parts<'j, 'a> {
    part: &'j dyn Fn(usize) -> Part<'a>,
    axis: JoinAxis,
    left: Range<usize>,
    end: usize,
}

impl<'a> Iterator for Parts<'_, 'a> {
    type Item = (Part<'a>, Range<usize>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let part = (self.part)(self.left.next()?);
            if !part.shape.contains(&0) {
                let start = self.end;
                self.end += match self.axis {
                    JoinAxis::Existing(axis) => part.shape[axis],
                    JoinAxis::New(_) => 1,
                };
                return Some((part, start..self.end));
            }
        }
    }
}
