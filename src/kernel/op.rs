//! What happens to each pair of elements, and the point at which their types are forgotten.

use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::{ptr, slice};

use super::buffer::NEW_PAGES;
use crate::simd::combine::{self, Rule};
use crate::simd::convert::{self, Convert};
use crate::simd::{Block, Kind, Routine, Width, moves, stream};
use crate::strided::{View, ViewMut};

/// Combines a source element `S` into a destination slot `D`.
pub(crate) struct Op<'f, D, S> {
    raw: RawOp,
    /// It neither reads nor drops the slot.
    initialises: bool,
    types: PhantomData<&'f fn(&mut D, &S)>,
}

#[derive(Clone, Copy)]
pub(super) struct RawOp {
    routine: Routine,
    context: *const (),
    /// The larger of the two element sizes, and at least 1.
    pub size: usize,
    /// Set if all it does is move primitives of this width.
    pub moves: Option<Width>,
    /// The pairs must come in row-major order, on the calling thread.
    pub ordered: bool,
}

/// Whether writing `len` slots would only flood the cache, so that it is quicker to write past it.
#[inline]
pub(super) fn floods(len: usize, size: usize, fresh: bool) -> bool {
    const FLOOD: usize = 16 << 20;
    // New pages are in the cache already, from being zeroed.
    (FLOOD..if fresh { NEW_PAGES } else { usize::MAX }).contains(&len.saturating_mul(size)) && stream::is_available()
}

impl RawOp {
    /// The same op for writing each of `len` slots once.
    #[inline]
    pub fn for_output(self, len: usize, fresh: bool) -> Self {
        match self.moves {
            Some(width) if floods(len, self.size, fresh) => Self { routine: stream::routine(width), ..self },
            _ => self,
        }
    }
}

impl<'f, D, S> Op<'f, D, S> {
    #[inline]
    fn new(routine: Routine, context: *const (), initialises: bool) -> Self {
        let size = size_of::<D>().max(size_of::<S>()).max(1);
        Self { raw: RawOp { routine, context, size, moves: None, ordered: false }, initialises, types: PhantomData }
    }

    pub fn each<F: Fn(&mut D, &S) + Sync>(combine: &'f F) -> Self {
        Self::new(call::<D, S, F>, ptr::from_ref(combine).cast(), false)
    }

    /// For a closure that can tell the order of its calls.
    pub fn in_order<F: Fn(&mut D, &S)>(combine: &'f F) -> Self {
        let mut op = Self::new(call::<D, S, F>, ptr::from_ref(combine).cast(), false);
        op.raw.ordered = true;
        op
    }

    /// Adds in vectors, if `D` is the wider type in which sums of `S` are kept.
    pub fn widening_sum() -> Option<Self> {
        let (slots, values) = (Kind::of::<D>()?, Kind::of::<S>()?);
        let wider = matches!((slots, values), (Kind::F32, Kind::F16 | Kind::Bf16) | (Kind::F64, Kind::F32));
        Some(Self::new(combine::widening_sum(values).filter(|_| wider)?, ptr::null(), false))
    }

    /// Panics if this would read a slot that is `fresh`.
    #[inline]
    pub(super) fn erased(&self, fresh: bool) -> RawOp {
        assert!(self.initialises || !fresh);
        self.raw
    }
}

impl<A> Op<'_, A, A> {
    /// Clones each element into slots that are `fresh`, or over their old values.
    #[inline]
    pub fn moving(fresh: bool) -> Self
    where
        A: Clone,
    {
        match Kind::of::<A>() {
            Some(kind) => Self::moving_bits(kind.width()),
            None if fresh => Self::new(clone_into_fresh::<A>, ptr::null(), true),
            None => Self::new(clone_over::<A>, ptr::null(), false),
        }
    }

    #[inline]
    fn moving_bits(width: Width) -> Self {
        let mut op = Self::new(moves::routine(width), ptr::null(), true);
        op.raw.moves = Some(width);
        op
    }

    /// Reduces in vectors, if `A` is a primitive.
    #[inline]
    pub fn reducing(rule: Rule) -> Option<Self> {
        Some(Self::new(combine::routine(rule, Kind::of::<A>()?), ptr::null(), false))
    }
}

impl<D: Convert, S: Convert> Op<'_, D, S> {
    #[inline]
    pub fn converting() -> Self {
        if core::any::TypeId::of::<D>() == core::any::TypeId::of::<S>() {
            return Self { raw: Op::<D, D>::moving(true).raw, initialises: true, types: PhantomData };
        }
        Self::new(convert::run::<D, S>, ptr::null(), true)
    }
}

/// # Safety
/// As for [`Routine`], and `context` points to an `F`.
unsafe fn call<D, S, F: Fn(&mut D, &S)>(context: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    // SAFETY: the caller's promise.
    unsafe { pairwise(dst, src, block, &*context.cast::<F>()) }
}

/// # Safety
/// As for [`Routine`].
unsafe fn clone_into_fresh<A: Clone>(_: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    // SAFETY: the caller's promise.
    unsafe { pairwise(dst, src, block, |slot: &mut MaybeUninit<A>, value: &A| _ = slot.write(value.clone())) }
}

/// # Safety
/// As for [`Routine`].
unsafe fn clone_over<A: Clone>(_: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    // SAFETY: the caller's promise.
    unsafe { pairwise(dst, src, block, A::clone_from) }
}

/// The loop for every element type that has no vector routine.
///
/// # Safety
/// As for [`Routine`].
#[inline(always)]
unsafe fn pairwise<D, S>(dst: *mut (), src: *const (), block: &Block<'_>, combine: impl Fn(&mut D, &S)) {
    let cols = block.cols;
    block.for_each_row(dst.cast::<D>(), src.cast::<S>(), |dst, src| {
        if (cols.dst, cols.src) == (1, 1) {
            // SAFETY: both sides of the row are contiguous.
            let (dst, src) =
                unsafe { (slice::from_raw_parts_mut(dst, cols.len), slice::from_raw_parts(src, cols.len)) };
            return dst.iter_mut().zip(src).for_each(|(slot, value)| combine(slot, value));
        }
        for col in 0..cols.len as isize {
            // SAFETY: the pair is one of the block's.
            unsafe { combine(&mut *dst.offset(col * cols.dst), &*src.offset(col * cols.src)) };
        }
    });
}

/// An [`Op`] between two arrays of its types. It must not outlive any of the three.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    pub dst: *mut (),
    pub src: *const (),
    pub op: RawOp,
}

// SAFETY: a transfer reaches another thread only through `Threads::pool`, which asks that the elements be `Send` and
// `Sync`. Its closure is `Sync`, or else it is `ordered` and kernels keep it on the calling thread.
unsafe impl Sync for Transfer {}

impl Transfer {
    /// For writing some slots of `dst`, and any of them more than once.
    #[inline]
    pub fn updating<D, S>(dst: &ViewMut<'_, D>, src: &View<'_, S>, op: &Op<'_, D, S>) -> Self {
        Self { dst: dst.base().cast(), src: src.base().cast(), op: op.erased(dst.is_fresh()) }
    }

    /// For writing every slot of `dst` once.
    #[inline]
    pub fn filling<D, S>(dst: &ViewMut<'_, D>, src: &View<'_, S>, op: &Op<'_, D, S>) -> Self {
        let transfer = Self::updating(dst, src, op);
        Self { op: transfer.op.for_output(dst.layout().len(), dst.is_fresh()), ..transfer }
    }

    /// # Safety
    /// Every offset of the block is in the layout of its view, and no other thread is using its destination slots.
    #[inline]
    pub unsafe fn run(&self, block: &Block<'_>) {
        // SAFETY: the constructor matched the routine with the views' types, and the caller vouches for the offsets.
        unsafe { (self.op.routine)(self.op.context, self.dst, self.src, block) }
    }
}
