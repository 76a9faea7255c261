//! How values meet the slots that they are written to, as kernels whose types are forgotten.
//!
//! The constructors are generic, so a program compiles only the kernels of the reductions that it names.

use core::marker::PhantomData;

use half::{bf16, f16};
use num_traits::Float;

use crate::kernel::convert::Convert;
use crate::kernel::fold::{Adding, Fold};
use crate::kernel::picks::{self, PicksKernel};
use crate::kernel::rows::RowsKernel;
use crate::kernel::rule::{Deferred, InF64, InItself, Optional, OtherFloat};
use crate::kernel::scatter;
use crate::kernel::segments::{self, SegmentsKernel};
use crate::memory::{NoMemory, reserve};
use crate::primitive::{Kind, bytes_of, is, is_primitive};
use crate::strided::Address;

/// For slots and values of `A` that an index pairs.
pub enum Method<A> {
    Direct(Direct<A>),
    Totals(Totals<A>),
}

/// Each value goes straight to its slot.
pub struct Direct<A> {
    pub(super) how: Writing,
    element: PhantomData<fn(&mut A)>,
}

/// The bytes of a primitive.
pub(super) type Identity = fn() -> [u8; 16];

#[derive(Clone, Copy)]
pub(super) struct Writing {
    pub kernel: PicksKernel,
    /// The last value wins.
    pub assigns: bool,
    /// What each slot that is hit is set to first, so that it forgets its old value, and the kernel that assigns.
    pub reset: Option<(Identity, PicksKernel)>,
    /// Where partial results start from, if those of consecutive values combine to the same bits.
    pub partial: Option<Identity>,
}

/// The slots get totals that were kept elsewhere.
pub struct Totals<A> {
    pub(super) how: Totalling,
    element: PhantomData<fn(&mut A)>,
}

#[derive(Clone, Copy)]
pub(super) struct Totalling {
    pub kernels: &'static TotalKernels,
    pub includes_self: bool,
    pub divides: bool,
}

/// Shows its closure so many totals.
type WithRoom = fn(usize, &mut dyn FnMut(Address)) -> Result<(), NoMemory>;

pub(super) struct TotalKernels {
    /// The bytes of a total.
    pub size: usize,
    /// A total is a primitive.
    pub is_plain: bool,
    pub with_room: WithRoom,
    /// Makes so many totals forget their terms. Calling it is safe if nothing else uses them.
    pub clear: unsafe fn(Address, usize),
    pub start: RowsKernel<2>,
    pub combine: PicksKernel,
    pub finish: RowsKernel<3>,
    /// Finishes sums that started from their slots with no count of the hits, if the totals are primitives.
    pub finish_changed: Option<RowsKernel<2>>,
    pub segments: SegmentsKernel,
}

impl TotalKernels {
    const fn of<A: Clone, R: Deferred<A>>() -> Self {
        Self {
            size: size_of::<R::Total>(),
            is_plain: R::WIDENS,
            with_room: |len, work| {
                let mut totals = reserve(len)?;
                totals.resize(len, R::blank());
                work(Address::of(totals.as_mut_ptr()));
                Ok(())
            },
            // SAFETY: there are so many totals, and nothing else uses them.
            clear: |first, len| unsafe { core::slice::from_raw_parts_mut(first.get(), len) }.fill(R::blank()),
            start: scatter::start::<A, R>,
            combine: scatter::combine::<A, R>,
            finish: scatter::finish::<A, R>,
            finish_changed: None,
            segments: segments::reduce::<A, R>,
        }
    }

    const fn in_f64<A: Convert>() -> Self {
        Self { finish_changed: Some(scatter::finish_changed::<A>), ..Self::of::<A, InF64<Adding>>() }
    }

    /// The sums in `f64` of a primitive float.
    #[inline(always)]
    fn wide<A>() -> Option<&'static Self> {
        // Unlike those of 16-bit floats, which any sum may name, these are compiled in the programs that use them.
        if const { size_of::<A>() == 4 } {
            return is::<A, f32>().then_some(const { &Self::in_f64::<f32>() });
        }
        if const { size_of::<A>() == 8 } {
            return is::<A, f64>().then_some(const { &Self::in_f64::<f64>() });
        }
        Self::of_halves::<A>()
    }

    #[inline(always)]
    fn of_halves<A>() -> Option<&'static Self> {
        // Statics are compiled once, in this crate, and a program links only those that it names.
        static F16: TotalKernels = TotalKernels::in_f64::<f16>();
        static BF16: TotalKernels = TotalKernels::in_f64::<bf16>();
        match () {
            _ if is::<A, f16>() => Some(&F16),
            _ if is::<A, bf16>() => Some(&BF16),
            _ => None,
        }
    }

    #[inline(always)]
    fn of_float<A: Float>() -> &'static Self {
        Self::wide::<A>().unwrap_or(const { &Self::of::<A, OtherFloat>() })
    }
}

/// Panics unless `A` is a primitive that has one.
fn identity<A, F: Fold<A>>() -> [u8; 16] {
    let mut bytes = [0; 16];
    let identity = [F::identity().expect("it has an identity")];
    bytes[..size_of::<A>()].copy_from_slice(bytes_of(&identity));
    bytes
}

impl<A> Method<A> {
    #[inline(always)]
    fn direct(how: Writing) -> Self {
        Self::Direct(Direct { how, element: PhantomData })
    }

    #[inline(always)]
    fn totals(kernels: &'static TotalKernels, includes_self: bool, divides: bool) -> Self {
        Self::Totals(Totals { how: Totalling { kernels, includes_self, divides }, element: PhantomData })
    }

    /// Sums in `f64` if `A` is a primitive, which become means if it `divides`.
    #[inline(always)]
    pub(crate) fn summing_widely(includes_self: bool, divides: bool) -> Self
    where
        A: Float,
    {
        Self::totals(TotalKernels::of_float::<A>(), includes_self, divides)
    }
}

impl<A: Clone> Direct<A> {
    /// Its totals are of `A` itself, even if that is a 16-bit float.
    #[inline(always)]
    pub(crate) fn folding<F: Fold<A>>() -> Self {
        Self { how: Method::<A>::how::<F>(), element: PhantomData }
    }
}

impl<A: Clone> Method<A> {
    #[inline(always)]
    pub(crate) fn assigning() -> Self {
        let kernel = if is_primitive::<A>() { picks::assign } else { picks::assign_clones::<A> };
        Self::direct(Writing { kernel, assigns: true, reset: None, partial: None })
    }

    #[inline(always)]
    fn how<F: Fold<A>>() -> Writing {
        let is_exact = match Kind::of::<A>() {
            Some(Kind::Signed | Kind::Unsigned) => true,
            // Combining the tables would rewrite a byte such as 255, even in a slot that no value hits.
            Some(Kind::Bool) | None => false,
            Some(_) => F::IS_CHOICE,
        };
        let partial = is_exact.then_some(identity::<A, F> as Identity);
        Writing { kernel: scatter::combine::<A, InItself<F>>, assigns: false, reset: None, partial }
    }

    #[inline(always)]
    pub(crate) fn folding<F: Fold<A>>() -> Self {
        match TotalKernels::of_halves::<A>().filter(|_| F::IS_SUM) {
            Some(kernels) => Self::totals(kernels, true, false),
            None => Self::Direct(Direct::folding::<F>()),
        }
    }

    #[inline(always)]
    pub(crate) fn folding_without_self<F: Fold<A>>() -> Self {
        match TotalKernels::of_halves::<A>().filter(|_| F::IS_SUM) {
            Some(kernels) => Self::totals(kernels, false, false),
            None if is_primitive::<A>() && F::identity().is_some() => {
                Self::direct(Writing { reset: Some((identity::<A, F>, picks::assign)), ..Self::how::<F>() })
            }
            None => Self::totals(const { &TotalKernels::of::<A, Optional<F>>() }, false, false),
        }
    }
}

/// For slots and values of `A` that are grouped already.
pub struct SegmentMethod<A> {
    pub(super) how: Segmenting,
    element: PhantomData<fn(&mut A)>,
}

#[derive(Clone, Copy)]
pub(super) struct Segmenting {
    pub kernel: SegmentsKernel,
    /// Combines values with their slots one by one, if that gives the same as `kernel` does when it includes them.
    pub by_picks: Option<PicksKernel>,
    pub includes_self: bool,
    pub divides: bool,
}

impl<A> SegmentMethod<A> {
    /// If it is `CHECKED`, it reports an integer that wraps.
    #[inline(always)]
    pub(crate) fn folding<F: Fold<A>, const CHECKED: bool>() -> Self
    where
        A: Clone,
    {
        let (kernel, by_picks): (SegmentsKernel, _) = match TotalKernels::of_halves::<A>().filter(|_| F::IS_SUM) {
            Some(kernels) => (kernels.segments, None),
            None if CHECKED => (segments::reduce::<A, InItself<F, CHECKED>>, None),
            None => (segments::reduce::<A, InItself<F, CHECKED>>, Some(Method::<A>::how::<F>().kernel)),
        };
        Self { how: Segmenting { kernel, by_picks, includes_self: true, divides: false }, element: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn summing_widely(divides: bool) -> Self
    where
        A: Float,
    {
        let kernel = TotalKernels::of_float::<A>().segments;
        Self { how: Segmenting { kernel, by_picks: None, includes_self: true, divides }, element: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn including_self(mut self, includes_self: bool) -> Self {
        self.how.includes_self = includes_self;
        self
    }
}
