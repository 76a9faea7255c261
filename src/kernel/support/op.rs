//! What happens to each pair of elements.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::MaybeUninit;

use super::outflow::floods_cache;
use super::workers::Workers;
use crate::simd::convert::{self, Convert};
use crate::simd::{Kind, Pairs, Routine, Rule, Width, combine, mean, moves, pair_by_pair, stream};

/// Combines a source element `S` into a destination slot `D`.
///
/// Its invariant: the routine is for those two types, and may be called on any thread unless its order is fixed.
pub(crate) struct Op<'f, D, S> {
    raw: RawOp<'f>,
    /// It neither reads nor drops the slot, so the slot need hold no value.
    initialises: bool,
    types: PhantomData<fn(&mut D, &mut S)>,
}

/// An [`Op`] whose types are forgotten.
#[derive(Clone, Copy)]
pub(in crate::kernel) struct RawOp<'f> {
    pub routine: Routine<'f>,
    /// The larger of the two element sizes, and at least 1.
    pub size: usize,
    pub effect: Effect,
    pub order: Order,
    /// It overwrites so many primitives that they are best written past the cache.
    pub floods: bool,
}

/// What a kernel may know of an op, in order to do its work another way.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) enum Effect {
    /// It copies the bits of primitives.
    Move(Width),
    /// It reduces primitives into others of the same type, which this moves.
    Reduce(Mover),
    /// It overwrites primitives with conversions of others.
    Convert {
        from: Mover,
        to: Mover,
    },
    Opaque,
}

/// The move of one width of primitives. Where a bare [`Width`] would link the routines of all, this links one.
#[derive(Clone, Copy, Debug)]
pub(in crate::kernel) struct Mover(fn() -> RawOp<'static>);

impl Mover {
    /// Its methods panic unless `T` has the size of a primitive.
    #[inline(always)]
    pub fn of<T>() -> Self {
        Self(|| RawOp::moving(Width::of::<T>().expect("only primitives have a width")))
    }

    #[inline(always)]
    pub fn op(self) -> RawOp<'static> {
        self.0()
    }

    #[inline(always)]
    pub fn width(self) -> Width {
        self.op().moved_width().expect("it moves")
    }
}

/// In which order the op must meet its pairs, besides that each slot meets its own values in row-major order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::kernel) enum Order {
    Any,
    /// All of them in row-major order, on the calling thread.
    RowMajor,
}

impl RawOp<'static> {
    #[inline(always)]
    pub fn moving(width: Width) -> Self {
        let effect = Effect::Move(width);
        Self { routine: moves::routine(width), size: width as usize, effect, order: Order::Any, floods: false }
    }
}

impl<'f> RawOp<'f> {
    /// The move of its primitives, if both sides hold the same type of them.
    #[inline]
    pub fn move_of_both_sides(&self) -> Option<RawOp<'f>> {
        match self.effect {
            Effect::Move(_) => Some(*self),
            Effect::Reduce(mover) => Some(mover.op()),
            Effect::Convert { .. } | Effect::Opaque => None,
        }
    }

    /// The same op for writing each of so many `slots` once, from so many different `values`. Where that would only
    /// flood the cache, it writes past it.
    #[inline]
    pub fn for_output(self, slots: usize, values: usize, has_new_pages: bool, workers: Workers) -> Self {
        let bytes = |len: usize, width: Width| len.saturating_mul(width as usize);
        let floods =
            |from: Width, to: Width| floods_cache(bytes(values, from), bytes(slots, to), has_new_pages, workers);
        match self.effect {
            Effect::Move(width) if floods(width, width) => {
                Self { routine: stream::routine(width), floods: true, ..self }
            }
            Effect::Convert { from, to } if floods(from.width(), to.width()) => Self { floods: true, ..self },
            _ => self,
        }
    }

    /// The width of the primitives that it moves, if that is all it does.
    #[inline]
    pub fn moved_width(&self) -> Option<Width> {
        if let Effect::Move(width) = self.effect { Some(width) } else { None }
    }
}

impl<'f, D, S> Op<'f, D, S> {
    #[inline(always)]
    fn new(routine: Routine<'f>, effect: Effect, initialises: bool) -> Self {
        let size = size_of::<D>().max(size_of::<S>()).max(1);
        Self { raw: RawOp { routine, size, effect, order: Order::Any, floods: false }, initialises, types: PhantomData }
    }

    pub fn each<F: Fn(&mut D, &S) + Sync>(combine: &'f F) -> Self {
        Self::new(Routine::of_pairs(combine), Effect::Opaque, false)
    }

    /// For a closure that can tell the order of its calls, or must stay on its thread.
    pub fn in_order<F: Fn(&mut D, &S)>(combine: &'f F) -> Self {
        let mut op = Self::new(Routine::of_pairs(combine), Effect::Opaque, false);
        op.raw.order = Order::RowMajor;
        op
    }

    /// Adds in vectors, if `D` is the wider type in which sums of `S` are kept.
    #[inline(always)]
    pub fn widening_sum() -> Option<Self> {
        Some(Self::new(combine::widening_sum(Kind::of::<D>()?, Kind::of::<S>()?)?, Effect::Opaque, false))
    }

    /// Converts in vectors, if one type is the wider one in which sums of the other are kept.
    #[inline(always)]
    pub fn widening_or_narrowing() -> Option<Self> {
        Some(Self::new(convert::between_sums(Kind::of::<D>()?, Kind::of::<S>()?)?, Effect::Opaque, true))
    }

    /// Panics if this would read a slot that is `fresh`.
    #[inline]
    pub(in crate::kernel) fn erased(&self, fresh: bool) -> RawOp<'f> {
        assert!(self.initialises || !fresh);
        self.raw
    }
}

impl<'f, A: 'f> Op<'f, A, A> {
    /// Clones each element into slots that are `fresh`, or over their old values.
    #[inline(always)]
    pub fn moving(fresh: bool) -> Self
    where
        A: Clone,
    {
        match Kind::of::<A>().map(Kind::width) {
            Some(width) => Self::new(moves::routine(width), Effect::Move(width), true),
            None if fresh => Self::new(Routine::of_blocks(&clone_into_fresh::<A>), Effect::Opaque, true),
            None => Self::new(Routine::of_pairs(&A::clone_from), Effect::Opaque, false),
        }
    }

    /// Sums or averages whole runs of rows in a wider float, if `A` is a primitive one. See [`mean::of_whole_runs`].
    #[inline(always)]
    pub fn totalling_runs(include_self: bool, divides: bool) -> Option<Self> {
        Some(Self::new(mean::of_whole_runs(Kind::of::<A>()?, include_self, divides)?, Effect::Opaque, false))
    }

    /// Reduces in vectors, if `A` is a primitive that has them for this rule.
    #[inline(always)]
    pub fn reducing(rule: Rule) -> Option<Self> {
        Some(Self::new(combine::routine(rule, Kind::of::<A>()?)?, Effect::Reduce(Mover::of::<A>()), false))
    }
}

impl<D: Convert, S: Convert> Op<'_, D, S> {
    #[inline(always)]
    pub fn converting() -> Self {
        if TypeId::of::<D>() == TypeId::of::<S>() {
            let width = Width::of::<D>().expect("only primitives convert");
            Self::new(moves::routine(width), Effect::Move(width), true)
        } else {
            let effect = Effect::Convert { from: Mover::of::<S>(), to: Mover::of::<D>() };
            Self::new(convert::routine::<D, S>(), effect, true)
        }
    }
}

fn clone_into_fresh<A: Clone>(pairs: Pairs<'_, MaybeUninit<A>, A>) {
    pair_by_pair(pairs, |slot, value| _ = slot.write(value.clone()));
}
