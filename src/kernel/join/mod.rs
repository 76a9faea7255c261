//! Copies between one *whole* array and the *parts* that lie side by side along one of its axes, in either direction.

mod matrix;

use alloc::vec::Vec;
use core::marker::PhantomData;
use core::ops::Range;

use ndarray::{Array, ArrayRef, Dimension};

use self::matrix::Matrix;
use super::op::{RawOp, Transfer, floods};
use super::{Buffer, CACHE_BLOCK, Convert, Kind, Op, Threads, Written, copy, reserve};
use crate::simd::Width;
use crate::strided::{Dim, Few, Grid, Layout, View, ViewMut, chunks};

/// The least bytes of a band for each part, so that starting on it is not most of the work.
const VISIT: usize = 1 << 10;

/// Where the parts meet.
#[derive(Clone, Copy)]
pub(crate) struct Seam {
    pub axis: usize,
    /// The parts lack the axis, and each is one position of it.
    pub stacked: bool,
}

/// A part, with the op that moves between it and the whole.
#[derive(Clone, Copy)]
struct Part<'a> {
    base: *mut (),
    shape: &'a [usize],
    strides: &'a [isize],
    /// The bytes of an element.
    size: usize,
    op: RawOp,
}

impl<'a> Part<'a> {
    #[inline]
    fn of<A, D: Dimension>(array: &'a ArrayRef<A, D>, op: RawOp) -> Self {
        Self {
            base: array.as_ptr().cast_mut().cast(),
            shape: array.shape(),
            strides: array.strides(),
            size: size_of::<A>(),
            op,
        }
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    #[inline]
    fn is_row_major(&self) -> bool {
        let step =
            |expected: isize, (&len, &stride)| (len == 1 || stride == expected).then_some(expected * len as isize);
        self.shape.iter().zip(self.strides).rev().try_fold(1, step).is_some()
    }
}

/// A part to be joined into an array of `B`, whatever its own element type.
pub struct Source<'a, B> {
    part: Part<'a>,
    /// It may write slots that hold no value.
    fresh: bool,
    whole: PhantomData<fn(&mut B)>,
}

impl<'a, B> Source<'a, B> {
    /// `fresh` says whether the whole will be.
    #[inline]
    pub(crate) fn moved<D: Dimension>(array: &'a ArrayRef<B, D>, fresh: bool) -> Self
    where
        B: Clone,
    {
        Self { part: Part::of(array, Op::<B, B>::moving(fresh).erased(fresh)), fresh, whole: PhantomData }
    }

    #[inline]
    pub(crate) fn converted<A: Convert, D: Dimension>(array: &'a ArrayRef<A, D>) -> Self
    where
        B: Convert,
    {
        Self { part: Part::of(array, Op::<B, A>::converting().erased(true)), fresh: true, whole: PhantomData }
    }

    pub(crate) fn shape(&self) -> &'a [usize] {
        self.part.shape
    }
}

/// Fills `whole` with `count` parts, of which the empty ones are skipped. `source` must always give the same answer.
pub(crate) fn join<'a, B>(
    whole: ViewMut<'_, B>,
    seam: Seam,
    count: usize,
    source: impl Fn(usize) -> Source<'a, B>,
    threads: Threads,
) -> Written {
    let len = whole.layout().len();
    let part = |k| {
        let source = source(k);
        assert!(source.fresh || !whole.is_fresh());
        Part { op: source.part.op.for_output(len, whole.is_fresh()), ..source.part }
    };
    let (base, whole_size, primitive) = (whole.base().cast(), size_of::<B>(), Kind::of::<B>().map(Kind::width));
    let streams = primitive.is_some() && floods(len, whole_size, whole.is_fresh());
    Job { base, whole: whole.layout(), whole_size, primitive, streams, seam, joins: true, count, part: &part }
        .run(threads);
    // SAFETY: `run` checked that the parts cover the whole.
    unsafe { Written::of(&whole) }
}

/// Copies each position of `axis` to the array that `array` finds in one of `outs`.
pub(crate) fn split_into<P, B, A, D: Dimension>(
    whole: &View<'_, A>,
    axis: usize,
    outs: &mut [P],
    (array, unshare): (impl Fn(&P) -> &ArrayRef<B, D>, impl Fn(&mut P) -> &mut ArrayRef<B, D>),
    op: &Op<'_, B, A>,
    threads: Threads,
) {
    // From here on each array owns its elements alone, and `outs` stays borrowed, so its pointer may be written to.
    outs.iter_mut().for_each(|out| _ = unshare(out));
    let op = op.erased(false).for_output(whole.len(), false);
    split(whole, axis, outs.len(), &|k| Part::of(array(&outs[k]), op), threads);
}

/// Copies each position of `axis` to a new array, unless the memory is refused.
pub(crate) fn split_new<B, A, D: Dimension>(
    whole: &View<'_, A>,
    axis: usize,
    op: &Op<'_, B, A>,
    threads: Threads,
) -> Option<Vec<Array<B, D>>> {
    let (mut shape, op) = (whole.shape(), op.erased(true).for_output(whole.len(), true));
    let count = shape.remove(axis);
    let (mut buffers, mut arrays) = (reserve::<Buffer<B, D>>(count)?, reserve(count)?);
    for _ in 0..count {
        buffers.push(Buffer::new(&shape)?);
    }
    let strides: Few<isize> = Layout::row_major(&shape, 0, 1).dims.iter().map(Dim::stride).collect();
    let part = |k: usize| Part {
        base: buffers[k].base().cast_mut().cast(),
        shape: &shape,
        strides: &strides,
        size: size_of::<B>(),
        op,
    };
    split(whole, axis, count, &part, threads);
    // SAFETY: `split` wrote every part in full.
    arrays.extend(buffers.into_iter().map(|buffer| unsafe { buffer.assume_written() }));
    Some(arrays)
}

fn split<'a, A>(whole: &View<'_, A>, axis: usize, count: usize, part: &dyn Fn(usize) -> Part<'a>, threads: Threads) {
    let seam = Seam { axis, stacked: true };
    let (base, whole_size, primitive) =
        (whole.base().cast_mut().cast(), size_of::<A>(), Kind::of::<A>().map(Kind::width));
    Job { base, whole: whole.layout(), whole_size, primitive, streams: false, seam, joins: false, count, part }
        .run(threads);
}

/// Parts are asked for anew at each visit, so that any number of them needs no memory.
struct Job<'j, 'a> {
    base: *mut (),
    whole: &'j Layout,
    /// The bytes of an element of the whole.
    whole_size: usize,
    /// Set if those elements are primitives.
    primitive: Option<Width>,
    /// The whole is a destination of primitives, which is best written past the cache.
    streams: bool,
    seam: Seam,
    /// The whole is the destination.
    joins: bool,
    count: usize,
    part: &'j dyn Fn(usize) -> Part<'a>,
}

// SAFETY: `part` only reads the headers of arrays that are borrowed for the whole job. For the elements, see `Transfer`.
unsafe impl Sync for Job<'_, '_> {}

impl<'a> Job<'_, 'a> {
    /// Calls `visit` with each part that has elements, and the positions of the axis that it covers.
    #[inline]
    fn for_each_part(&self, mut visit: impl FnMut(Part<'a>, Range<usize>)) {
        let mut start = 0;
        for part in (0..self.count).map(self.part).filter(|part| !part.is_empty()) {
            let end = start + if self.seam.stacked { 1 } else { part.shape[self.seam.axis] };
            visit(part, start..end);
            start = end;
        }
    }

    #[inline]
    fn transfer(&self, part: &Part<'_>) -> Transfer {
        let (dst, src) = if self.joins { (self.base, part.base) } else { (part.base, self.base) };
        Transfer { dst, src, op: part.op }
    }

    /// Panics unless the parts cover the whole exactly.
    fn run(&self, threads: Threads) {
        let len = self.whole.len();
        if len == 0 {
            return;
        }
        let (before, from_axis) = self.whole.dims.split_at(self.seam.axis);
        let (mut row_major, mut covered, mut size) = (self.whole.flat_stride() == Some(1), 0, 1);
        self.for_each_part(|part, positions| {
            let (head, tail) = part.shape.split_at(self.seam.axis);
            let same = |lens: &[usize], dims: &[Dim]| {
                lens.len() == dims.len() && lens.iter().zip(dims).all(|(&len, dim)| len == dim.len)
            };
            assert!(same(head, before) && same(&tail[usize::from(!self.seam.stacked)..], &from_axis[1..]));
            assert!(positions.end <= from_axis[0].len);
            (row_major, covered, size) = (row_major && part.is_row_major(), positions.end, size.max(part.op.size));
        });
        assert_eq!(covered, from_axis[0].len);
        let threads = threads.worth(len, 2 * size);
        if !row_major {
            return self.strided(size, threads);
        }
        let product = |dims: &[Dim]| dims.iter().map(|dim| dim.len).product::<usize>();
        let (rows, unit) = (product(before), product(&from_axis[1..]));
        let matrix = Matrix { job: self, width: covered * unit, unit, size };
        // SAFETY: the shapes and layouts were just checked, and threads have different rows or different columns.
        let run = |rows, cols| unsafe { matrix.run(rows, cols) };
        if threads.count() == 1 || rows >= matrix.width.min(8 * threads.count()) {
            threads.split(rows, |rows| run(rows, 0..matrix.width));
        } else {
            threads.split(matrix.width, |cols| run(0..rows, cols));
        }
    }

    /// Copies part by part. Where the parts alternate in the memory of the whole, it does so in bands.
    fn strided(&self, size: usize, threads: Threads) {
        let Seam { axis, stacked } = self.seam;
        let copy_band = |band: Option<(usize, Range<usize>)>, threads| {
            self.for_each_part(|part, positions| {
                let (mut in_whole, mut in_part) =
                    (self.whole.narrowed(axis, positions), Layout::new(part.shape, part.strides));
                if stacked {
                    in_part.dims.insert(axis, Dim::ONE);
                }
                if let Some((lead, band)) = &band {
                    in_whole.narrow(*lead, band.clone());
                    in_part.narrow(*lead, band.clone());
                }
                let (dst, src) = if self.joins { (&in_whole, &in_part) } else { (&in_part, &in_whole) };
                // SAFETY: both layouts are narrowed from their arrays' own, and threads have different bands.
                unsafe { copy::run(&self.transfer(&part), Grid::zip([dst, src]), threads) };
            });
        };
        let (dims, bytes) = (&self.whole.dims, self.whole.len().saturating_mul(size));
        let pace = |axis: usize| dims[axis].stride().unsigned_abs();
        let lead = (0..dims.len()).max_by_key(|&other| pace(other)).filter(|&lead| pace(lead) > pace(axis));
        match lead.filter(|&lead| dims[lead].len >= threads.count()) {
            Some(lead) => threads.split(dims[lead].len, |share| {
                // Bands are no thinner than a tile, in case a part is transposed.
                let band = (CACHE_BLOCK.max(self.count.saturating_mul(4 * VISIT)) / (bytes / dims[lead].len)).max(16);
                chunks(share, band).for_each(|band| copy_band(Some((lead, band)), Threads::ONE));
            }),
            None => copy_band(None, threads),
        }
    }
}
