//! The operators on real primitives: each joins an algorithm to the lane driver.

use core::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use super::codec::Codec;
use super::keys::SORT_COST;
use super::search::{Haystack, Set, search_cost};
use super::values::Lanes;
use super::{best, distinct, extreme_axis, positions, ranks, slices, values};
use crate::args::{Side, Sort};
use crate::drive::PlainInput;
use crate::drive::lanes::{Batch, Results, map_elements, map_lanes};
use crate::memory::{NoMemory, Scratch, zeros};
use crate::primitive::{Int, Kind};
use crate::strided::Input;
use crate::threads::Workers;

type Outcome = Result<(), NoMemory>;

/// An array of real primitives, and the threads that may work on it.
pub(crate) struct Reals<'a> {
    input: PlainInput<'a>,
    kind: Kind,
    pub workers: Workers,
}

/// Such an array, and the operators for its width.
pub(crate) type Real<'a> = (Reals<'a>, &'static dyn Operators);

/// The operators for one width. The results have the shape that each should give, and are zeros.
pub(crate) trait Operators: Sync {
    fn sorted(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome;
    /// The first positions of each lane's order, as many as the results' lanes have.
    fn argsort(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome;
    /// The slices are not empty.
    fn argsort_slices(&self, reals: &Reals<'_>, axis: usize, sort: Sort, order: &mut [usize]) -> Outcome;
    /// Of the slices of an axis, if there is a quick way. The array is not empty.
    fn kinds(&self, reals: &Reals<'_>, axis: usize) -> Result<Option<distinct::Kinds>, NoMemory>;
    fn sorted_at(&self, reals: &Reals<'_>, axis: usize, ranks: &ranks::Ranks<'_>, results: Results<'_>) -> Outcome;
    /// The first NaN, or else the first of the order. The axis is not empty.
    fn extreme(&self, reals: &Reals<'_>, axis: usize, sort: Sort, slots: &mut [usize]) -> Outcome;
    fn searchsorted(&self, sorted: &Reals<'_>, queries: &Reals<'_>, side: Side, slots: &mut [usize]) -> Outcome;
    fn isin(&self, queries: &Reals<'_>, set: &Reals<'_>, flags: &mut [u8]) -> Outcome;
}

struct Of<S>(PhantomData<S>);

// Statics are compiled once, in this crate, and a program links only those that it names.
static ONE: &dyn Operators = &Of::<i8>(PhantomData);
static TWO: &dyn Operators = &Of::<i16>(PhantomData);
static FOUR: &dyn Operators = &Of::<i32>(PhantomData);
static EIGHT: &dyn Operators = &Of::<i64>(PhantomData);

impl<'a> Reals<'a> {
    /// `None` unless `A` is a real primitive.
    #[inline(always)]
    pub fn of<A>(input: Input<'a, A>, workers: Workers) -> Option<Real<'a>> {
        let kind = Kind::of::<A>().filter(|kind| !matches!(kind, Kind::Complex32 | Kind::Complex64))?;
        let operators = match size_of::<A>() {
            1 => ONE,
            2 => TWO,
            4 => FOUR,
            _ => EIGHT,
        };
        Some((Self { input: PlainInput::of(input), kind, workers }, operators))
    }

    fn codec<S: Int>(&self, sort: Sort) -> Codec<S> {
        Codec::new(self.kind, sort)
    }

    /// Shows `work` the slices of an axis, each as a lane. The array is not empty.
    fn with_slices<S: Int, R>(
        &self,
        axis: usize,
        sort: Sort,
        work: impl FnOnce(&Lanes<'_, S>) -> Result<R, NoMemory>,
    ) -> Result<R, NoMemory> {
        let count = self.input.shape()[axis];
        let workers = self.workers.worth(count, 2 * SORT_COST);
        let rows = self.input.view().rearranged(|view| view.with_axis_first(axis));
        let mut scratch = Scratch::default();
        let values: &[S] = cast_slice(rows.read_many(0..rows.len(), &mut scratch, workers)?);
        work(&Lanes { codec: self.codec(sort), values, len: values.len() / count, workers })
    }

    /// The threads that pay for themselves at this cost for each element.
    fn workers(&self, cost: usize) -> Workers {
        self.workers.worth(self.input.len(), cost)
    }
}

fn lanes_of<'a, S: Int>(codec: Codec<S>, batch: &Batch<'a>) -> Lanes<'a, S> {
    Lanes { codec, values: cast_slice(batch.values), len: batch.len, workers: batch.workers }
}

impl<S: Int> Operators for Of<S> {
    fn sorted(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(sort);
        map_lanes(&reals.input, axis, results, reals.workers(SORT_COST), &|batch| {
            values::sort(&lanes_of(codec, &batch), cast_slice_mut(batch.slots), batch.scratch)
        })
    }

    fn argsort(&self, reals: &Reals<'_>, axis: usize, sort: Sort, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(sort);
        let (wanted, len) = (results.len, reals.input.shape()[axis]);
        let workers = reals.workers(if wanted >= len / 8 { 2 * SORT_COST } else { 2 * size_of::<S>() });
        let find = if wanted == len { positions::sort } else { best::find };
        map_lanes(&reals.input, axis, results, workers, &|batch| {
            find(&lanes_of(codec, &batch), cast_slice_mut(batch.slots), batch.scratch)
        })
    }

    fn argsort_slices(&self, reals: &Reals<'_>, axis: usize, sort: Sort, order: &mut [usize]) -> Outcome {
        reals.with_slices::<S, _>(axis, sort, |rows| slices::sort(rows, order))
    }

    fn kinds(&self, reals: &Reals<'_>, axis: usize) -> Result<Option<distinct::Kinds>, NoMemory> {
        if reals.input.len() / reals.input.shape()[axis] > distinct::PACKED_COLUMNS {
            return Ok(None);
        }
        reals.with_slices::<S, _>(axis, Sort::Ascending, distinct::find)
    }

    fn sorted_at(&self, reals: &Reals<'_>, axis: usize, ranks: &ranks::Ranks<'_>, results: Results<'_>) -> Outcome {
        let codec = reals.codec::<S>(Sort::Ascending);
        map_lanes(&reals.input, axis, results, reals.workers(SORT_COST / 2), &|batch| {
            ranks::find(&lanes_of(codec, &batch), ranks, cast_slice_mut(batch.slots), batch.scratch)
        })
    }

    fn extreme(&self, reals: &Reals<'_>, axis: usize, sort: Sort, slots: &mut [usize]) -> Outcome {
        let codec = reals.codec::<S>(sort).with_nan_first();
        extreme_axis::find(codec, &reals.input, axis, slots, reals.workers(size_of::<S>() + 1))
    }

    fn searchsorted(&self, sorted: &Reals<'_>, queries: &Reals<'_>, side: Side, slots: &mut [usize]) -> Outcome {
        let codec = sorted.codec::<S>(Sort::Ascending);
        let [staged, keys] = &mut [Scratch::default(), Scratch::default()];
        let values = cast_slice(sorted.input.packed(staged, sorted.workers)?);
        let haystack = Haystack::new(codec, values, slots.len(), keys, sorted.workers)?;
        let workers = queries.workers(search_cost(values.len()));
        map_elements(&queries.input, cast_slice_mut(slots), size_of::<usize>(), workers, &|batch| {
            haystack.place(codec, side, cast_slice(batch.values), cast_slice_mut(batch.slots), batch.scratch)
        })
    }

    fn isin(&self, queries: &Reals<'_>, set: &Reals<'_>, flags: &mut [u8]) -> Outcome {
        let codec = set.codec::<S>(Sort::Ascending);
        let members = set.input.view().distinct_in_memory_order();
        let len = members.len();
        let mut sorted = zeros(len)?;
        if len > 0 {
            let [staged, scratch] = &mut [Scratch::default(), Scratch::default()];
            let workers = set.workers.worth(len, SORT_COST);
            let values = cast_slice(members.read_many(0..len, staged, workers)?);
            values::sort(&Lanes { codec, values, len, workers }, &mut sorted, scratch)?;
        }
        let set = Set::new(codec, sorted, flags.len())?;
        let cost = if let Set::Sorted(keys) = &set { search_cost(keys.len()) } else { 2 * size_of::<S>() };
        map_elements(&queries.input, flags, 1, queries.workers(cost), &|batch| {
            set.flag(codec, cast_slice(batch.values), batch.slots, batch.scratch)
        })
    }
}
