//! Reduces each *segment* of some rows to one row. The totals stay in registers, and each slot is written once.

use core::marker::PhantomData;
use core::ops::Range;
use core::{array, slice};

use super::rows::{Columns, Planes};
use super::rule::Rule;
use crate::machine::CACHE_LINE;
use crate::simd::{Isa, keep_turns_apart, prefetch, vectorised};
use crate::strided::Address;

/// Segments in each of some planes. They are *valid* if
/// - the table has a row for each segment, and the values have one for each place that the offsets span,
/// - those rows have the kernel's type, and may be used on this thread,
/// - nothing else uses the table's rows meanwhile, or writes the values.
#[derive(Clone, Copy)]
pub(crate) struct Segments<'a> {
    pub table: Planes,
    pub values: Planes,
    pub planes: usize,
    pub width: usize,
    /// Where each segment starts, and where the last ends. An empty one leaves its row alone.
    pub offsets: &'a [usize],
    /// The table's row for each segment, unless that is its number.
    pub positions: Option<&'a [u64]>,
    /// The row of values at each place, unless that is the place itself.
    pub order: Option<&'a [usize]>,
    pub includes_self: bool,
    pub divides: bool,
    /// The values are worth prefetching.
    pub are_far: bool,
}

/// Returns whether a total overflowed. Calling one is safe if the segments are valid.
pub(crate) type SegmentsKernel = unsafe fn(&Segments<'_>) -> bool;

/// Columns that one pass over a segment takes. Eight vectors of totals are enough to keep the adders busy.
pub(crate) const COLUMNS_AT_ONCE: usize = 32;
/// Rows by which values are fetched ahead.
const ROWS_AHEAD: usize = 16;

/// One segment in one plane.
struct Segment<'a, A, R> {
    isa: Isa,
    all: Segments<'a>,
    slots: Address,
    values: Address,
    places: Range<usize>,
    has_overflowed: bool,
    rule: PhantomData<(A, R)>,
}

impl<A: Clone, R: Rule<A>> Columns for Segment<'_, A, R> {
    const IS_UNROLLED: bool = R::IS_UNROLLED;

    #[inline(always)]
    unsafe fn work<const N: usize>(&mut self, first: usize) {
        let Self { isa, all, .. } = *self;
        let values = self.values.step(first, size_of::<A>() as isize);
        let row = |place: usize| {
            // SAFETY: it is called with places of the segment, whose rows have these columns.
            unsafe {
                &*values.step(all.order.map_or(place, |order| order[place]), all.values.row_pitch).get::<[A; N]>()
            }
        };
        let fetch_ahead = |place: usize| {
            if all.are_far {
                let later =
                    all.order.map_or(Some(&(place + ROWS_AHEAD)), |order| order.get(place + ROWS_AHEAD)).copied();
                let later = values.step(later.unwrap_or(0), all.values.row_pitch);
                (0..size_of::<[A; N]>().div_ceil(CACHE_LINE))
                    .for_each(|line| prefetch(later.get::<u8>().wrapping_add(line * CACHE_LINE)));
            }
        };
        // SAFETY: the segment's row has these columns, and nothing else uses it.
        let slots = unsafe { &mut *self.slots.get::<A>().add(first).cast::<[A; N]>() };
        let mut totals = R::widen(isa, if all.includes_self { &*slots } else { row(self.places.start) });
        let Range { start, end } = self.places;
        let mut place = start + usize::from(!all.includes_self);
        if const { N == 1 && R::IS_UNROLLED }
            && all.order.is_none()
            && all.values.row_pitch == size_of::<A>() as isize
            // SAFETY: the segment's values are neighbours.
            && let Some(value) = R::of_many(unsafe { slice::from_raw_parts(values.get::<A>().add(start), end - start) })
        {
            R::add(isa, &mut totals, &array::from_fn(|_| value.clone()));
            place = end;
        }
        for place in place..end {
            fetch_ahead(place);
            self.has_overflowed |= R::add(isa, &mut totals, row(place));
            keep_turns_apart();
        }
        let terms = self.places.len() + usize::from(all.includes_self);
        if all.divides && (N < 4 || terms > 1) {
            totals.iter_mut().for_each(|total| R::divide(total, terms));
        }
        *slots = R::narrow(isa, totals);
    }
}

/// # Safety
/// The segments are valid for `A`.
pub(crate) unsafe fn reduce<A: Clone, R: Rule<A>>(all: &Segments<'_>) -> bool {
    vectorised(
        #[inline(always)]
        move |isa| {
            let all = *all;
            // SAFETY: the segments are valid, and each way covers their width.
            unsafe {
                // Single elements leave no time to find out, for each segment, how its columns are grouped.
                if const { R::IS_UNROLLED } && all.width == 1 {
                    return for_each::<A, R>(
                        isa,
                        all,
                        #[inline(always)]
                        |segment| segment.work::<1>(0),
                    );
                }
                for_each::<A, R>(
                    isa,
                    all,
                    #[inline(always)]
                    |segment| {
                        let mut first = 0;
                        if const { R::IS_UNROLLED && size_of::<R::Total>() <= 8 } {
                            while all.width - first >= COLUMNS_AT_ONCE {
                                segment.work::<COLUMNS_AT_ONCE>(first);
                                first += COLUMNS_AT_ONCE;
                            }
                        }
                        segment.work_on_rest(first, all.width);
                    },
                )
            }
        },
    )
}

/// Shows `visit` each segment that is not empty, and returns whether any overflowed.
#[inline(always)]
fn for_each<'a, A, R>(isa: Isa, all: Segments<'a>, visit: impl Fn(&mut Segment<'a, A, R>)) -> bool {
    let mut has_overflowed = false;
    for plane in 0..all.planes {
        for (number, ends) in all.offsets.windows(2).enumerate().filter(|(_, ends)| ends[0] < ends[1]) {
            let position = all.positions.map_or(number, |positions| {
                let later = positions.get(number + ROWS_AHEAD / 2).map_or(0, |&later| later as usize);
                prefetch(all.table.row(plane, later).get::<u8>());
                positions[number] as usize
            });
            let (slots, values) = (all.table.row(plane, position), all.values.row(plane, 0));
            let mut segment =
                Segment { isa, all, slots, values, places: ends[0]..ends[1], has_overflowed, rule: PhantomData };
            visit(&mut segment);
            has_overflowed = segment.has_overflowed;
        }
    }
    has_overflowed
}
