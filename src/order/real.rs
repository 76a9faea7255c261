//! The operators on real primitives: each joins an algorithm to the lane driver.

use core::marker::PhantomData;

use bytemuck::cast_slice;

use super::codec::Codec;
use super::search::{Haystack, Set};
use super::values::Lanes;
use super::{best, extreme, positions, slices, values};
use crate::args::{Side, Sort};
use crate::kernel::lanes::{Batch, Effort, NoMemory, Primitives, Results, Scratch};
use crate::kernel::{Kind, Workers, Written, zeros};
use crate::simd::{Int, Width};
use crate::strided::View;
use crate::tuning::{ORDER_COST, SEARCH_STEP_COST, VECTOR_LANE};

type Outcome = Result<Written, NoMemory>;

/// An array of real primitives, and the threads that may work on it.
pub(crate) struct Reals<'a> {
    input: Primitives<'a>,
    workers: Workers,
}

/// The operators for one width. The results have the shape that each should give.
pub(crate) trait Operators: Sync {
    /// The input is not of `bool`.
    fn sorted(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome;
    /// The first positions of each lane's order, as many as the results' lanes have.
    fn argsort(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome;
    /// Of the first axis. The slices are not empty.
    fn argsort_slices(&self, reals: &Reals<'_>, sort: Sort, results: Results<'_>) -> Outcome;
    /// The first NaN, or else the first of the order.
    fn extreme(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome;
    fn searchsorted(&self, sorted: &Reals<'_>, queries: &Reals<'_>, side: Side, results: Results<'_>) -> Outcome;
    fn isin(&self, queries: &Reals<'_>, set: &Reals<'_>, results: Results<'_>) -> Outcome;
}

struct Of<S>(PhantomData<S>);

// Statics are compiled once, in this crate, and a program links only those that it names.
static ONE: &dyn Operators = &Of::<i8>(PhantomData);
static TWO: &dyn Operators = &Of::<i16>(PhantomData);
static FOUR: &dyn Operators = &Of::<i32>(PhantomData);
static EIGHT: &dyn Operators = &Of::<i64>(PhantomData);

impl<'a> Reals<'a> {
    /// The view and the operators for it, if `A` is a real primitive.
    #[inline(always)]
    pub fn of<A>(view: &View<'a, A>, workers: Workers) -> Option<(Self, &'static dyn Operators)> {
        let operators = match Kind::of::<A>().filter(|&kind| kind != Kind::Complex32)?.width() {
            Width::One => ONE,
            Width::Two => TWO,
            Width::Four => FOUR,
            Width::Eight => EIGHT,
            Width::Sixteen => return None,
        };
        Some((Self { input: Primitives::of(view)?, workers }, operators))
    }

    fn codec<S: Int>(&self, sort: Sort) -> Codec<S> {
        Codec::new(self.input.kind(), sort)
    }

    fn len(&self) -> usize {
        self.input.layout().len()
    }

    fn effort(&self, cost: usize) -> Effort {
        Effort { workers: self.workers, cost, shares_a_lane: true }
    }

    fn packed<'s, S: Int>(&'s self, scratch: &'s mut Scratch) -> Result<&'s [S], NoMemory> {
        if self.len() == 0 { Ok(&[]) } else { self.input.packed(scratch, self.workers).map(cast_slice) }
    }
}

fn lanes_of<'a, S: Int>(codec: Codec<S>, batch: &Batch<'a>) -> Lanes<'a, S> {
    Lanes { codec, values: cast_slice(batch.values), len: batch.len, workers: batch.workers }
}

impl<S: Int> Operators for Of<S> {
    fn sorted(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(sort);
        reals.input.map_lanes(axis, results, reals.effort(ORDER_COST), &|batch, room| {
            let lanes = lanes_of(codec, &batch);
            values::sort(&lanes, room.take(lanes.values.len()), batch.scratch)
        })
    }

    fn argsort(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(sort);
        let wanted = results.layout().dims[axis].len;
        let cost = 2 * size_of::<S>() + 2 * ORDER_COST * wanted / reals.input.layout().dims[axis].len.max(1);
        reals.input.map_lanes(axis, results, reals.effort(cost), &|batch, room| {
            let lanes = lanes_of(codec, &batch);
            let slots = room.take(lanes.values.len() / lanes.len * wanted);
            if wanted == lanes.len {
                positions::sort(&lanes, slots, batch.scratch)
            } else {
                best::find(&lanes, slots, batch.scratch)
            }
        })
    }

    fn argsort_slices(&self, reals: &Reals<'_>, sort: Sort, results: Results<'_>) -> Outcome {
        let workers = reals.workers.worth(results.layout().len(), 2 * ORDER_COST);
        results.in_pieces(1, 1, workers, &|rows, room| {
            let mut scratch = Scratch::default();
            let values = reals.packed::<S>(&mut scratch)?;
            let lanes = Lanes { codec: reals.codec(sort), values, len: values.len() / rows.len(), workers };
            slices::sort(&lanes, room.take(rows.len()))
        })
    }

    fn extreme(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(sort).with_nan_first();
        let effort = reals.effort(size_of::<S>());
        if reals.input.as_bytes().is_some() && reals.input.sheet_width(axis) >= VECTOR_LANE {
            return reals
                .input
                .map_sheets(axis, results, effort, &|sheets, room| extreme::of_columns(codec, &sheets, room));
        }
        reals.input.map_lanes(axis, results, effort, &|batch, room| {
            let lanes = lanes_of(codec, &batch);
            extreme::of_lanes(&lanes, room.take(lanes.values.len() / lanes.len), batch.scratch)
        })
    }

    fn searchsorted(&self, sorted: &Reals<'_>, queries: &Reals<'_>, side: Side, results: Results<'_>) -> Outcome {
        let codec = sorted.codec::<S>(Sort::Ascending);
        let mut scratch = Scratch::default();
        let haystack = Haystack::new(codec, sorted.packed(&mut scratch)?, queries.len(), sorted.workers)?;
        queries.input.map_elements(results, queries.effort(search_cost(sorted.len())), &|batch, room| {
            haystack.place(codec, side, cast_slice(batch.values), room.take(batch.len), batch.scratch)
        })
    }

    fn isin(&self, queries: &Reals<'_>, set: &Reals<'_>, results: Results<'_>) -> Outcome {
        let codec = set.codec::<S>(Sort::Ascending);
        let mut sorted = zeros(set.len()).ok_or(NoMemory)?;
        if !sorted.is_empty() {
            let [staged, scratch] = &mut [Scratch::default(), Scratch::default()];
            let workers = set.workers.worth(set.len(), ORDER_COST);
            values::sort(&Lanes { codec, values: set.packed(staged)?, len: set.len(), workers }, &mut sorted, scratch)?;
        }
        let set = Set::new(codec, sorted, queries.len())?;
        let cost = if let Set::Sorted(keys) = &set { search_cost(keys.len()) } else { 2 * size_of::<S>() };
        queries.input.map_elements(results, queries.effort(cost), &|batch, room| {
            set.flag(codec, cast_slice(batch.values), room.take_flags(batch.len), batch.scratch)
        })
    }
}

pub(super) fn search_cost(len: usize) -> usize {
    SEARCH_STEP_COST * (len.max(1).ilog2() as usize + 2)
}
