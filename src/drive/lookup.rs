//! The main path of indexed reads and writes: contiguous arrays, seen as `(outer, len, inner)`, on one thread.
//!
//! It is optimistic. If it meets anything else, such as a bad index, it has changed nothing, and says so. The call
//! then goes to [`select`](super::select), which takes any layout and finds the error.

use bytemuck::cast_slice;

use super::integers::{IntegerInput, LONG_BLOCK, widened};
use super::method::Direct;
use crate::kernel::ahead::Ahead;
use crate::kernel::index::{self, Beyond, Bounds, IntegerType, Term};
use crate::kernel::picks::{self, Picks};
use crate::kernel::rows::Planes;
use crate::machine::{SECOND_CACHE, tuned};
use crate::memory::{Scratch, Written};
use crate::primitive::is_primitive;
use crate::strided::{Address, Input, Slots};
use crate::threads::Workers;

/// Contiguous indices for one axis.
#[derive(Clone, Copy)]
pub(crate) struct List<'a> {
    bytes: &'a [u8],
    of: IntegerType,
    bounds: Bounds,
}

impl<'a> List<'a> {
    pub const NONE: Self = Self::of_positions(&[], 0);

    #[inline(always)]
    pub fn new(index: &IntegerInput<'a>, len: usize, beyond: Beyond) -> Option<Self> {
        Some(Self { bytes: index.plain.as_bytes()?, of: index.of, bounds: Bounds { len, beyond } })
    }

    #[inline(always)]
    fn term<'s>(&'s self, stride: usize, stage: &'s mut Scratch) -> Term<'s> {
        Term { indices: widened(self.bytes, self.of, stage), of: self.of, bounds: self.bounds, stride: stride as isize }
    }

    #[inline(always)]
    pub const fn of_positions(positions: &'a [u64], len: usize) -> Self {
        let of = IntegerType { size: 8, is_signed: false };
        Self { bytes: bytemuck::must_cast_slice(positions), of, bounds: Bounds::below(len) }
    }
}

/// Rows of `inner` elements, of which `count` are picked in each of the `outer` planes of a table.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub outer: usize,
    pub count: usize,
    pub inner: usize,
    /// One for each of some adjacent axes, all of one length: `count`, or so many for each plane.
    pub lists: &'a [List<'a>],
}

/// The work of a pick beside moving its row.
pub(super) const PICK_COST: usize = 12;

impl Lookup<'_> {
    /// The rows that a plane has to pick from.
    #[inline(always)]
    fn len(&self) -> usize {
        self.lists.iter().map(|list| list.bounds.len).product()
    }

    /// Whether the table has its shape, and the work is too little to share.
    #[inline(always)]
    pub fn suits(&self, table_len: usize, size: usize, workers: Workers) -> bool {
        let len = self.lists.iter().try_fold(self.outer, |len, list| len.checked_mul(list.bounds.len));
        table_len > 0
            && len.and_then(|len| len.checked_mul(self.inner)) == Some(table_len)
            && workers.worth(self.outer.saturating_mul(self.count), 2 * self.inner * size + PICK_COST).is_one()
    }

    #[inline(always)]
    fn dense_len(&self) -> Option<usize> {
        (self.outer * self.inner).checked_mul(self.count).filter(|&len| len > 0)
    }

    /// The indices where they lie, if they may be their own positions.
    #[inline(always)]
    fn in_place(&self) -> Option<&[u64]> {
        match self.lists {
            [list] if list.of.size == 8 => Some(cast_slice(list.bytes)),
            _ => None,
        }
    }

    /// The positions, if they are valid and few enough to list at once.
    fn decoded<'s>(lists: &[List<'_>], stage: &'s mut Scratch) -> Option<&'s [u64]> {
        let count = lists[0].bytes.len() >> lists[0].of.size.trailing_zeros();
        if count > tuned(LONG_BLOCK) {
            return None;
        }
        let positions = stage.stage(count);
        let [mut wide, mut other] = [Scratch::default(), Scratch::default()];
        let mut stride = 1;
        for (k, pair) in lists.rchunks(2).enumerate() {
            let are_valid = match pair {
                [a, b] => index::decode(
                    [a.term(stride * b.bounds.len, &mut other), b.term(stride, &mut wide)],
                    k > 0,
                    positions,
                ),
                _ => index::decode([pair[0].term(stride, &mut wide)], k > 0, positions),
            };
            are_valid.then_some(())?;
            stride *= pair.iter().map(|list| list.bounds.len).product::<usize>();
        }
        Some(positions)
    }

    /// Has `run` work on the positions, and says whether it did them all. Unless `may_stop`, it sees only valid ones.
    #[inline(always)]
    fn with_positions(&self, may_stop: bool, run: impl Fn(&[u64]) -> bool) -> bool {
        let mut stage = Scratch::default();
        let positions = match self.in_place() {
            Some(indices) if self.are_positions(indices, may_stop) => Some(indices),
            _ => Self::decoded(self.lists, &mut stage),
        };
        match positions {
            Some(positions) => run(positions),
            None => false,
        }
    }

    /// Whether the indices are their own positions, as far as that need be known before a kernel that `may_stop`.
    #[inline(always)]
    fn are_positions(&self, indices: &[u64], may_stop: bool) -> bool {
        let List { of, bounds, .. } = self.lists[0];
        // Negative indices are rare, so in a long list they are found by trying.
        let may_try = bounds.beyond == Beyond::Invalid || !of.is_signed || indices.len() > LONG_BLOCK;
        (may_stop && may_try) || index::are_positions(indices, bounds.len)
    }

    #[inline(always)]
    fn picks<'p>(&self, table: Address, dense: Planes, positions: &'p [u64], size: usize) -> Picks<'p> {
        let len = self.len();
        let table = Planes::contiguous(table, len, self.inner * size);
        let Self { outer: planes, count, inner: width, .. } = *self;
        let ahead = Ahead::of(table, planes, len, width * size, count);
        Picks { table, dense, planes, count, positions, len, sources: None, width, size, is_uniform: false, ahead }
    }

    /// Copies the picked rows to `out`, unless it gives up. Only fresh primitives may be half written then.
    #[inline(always)]
    pub fn read<A: Clone>(&self, table: Input<'_, A>, out: Slots<'_, A>) -> Option<Written> {
        let size = size_of::<A>();
        let fits = self.suits(table.axes().contiguous_len()?, size, Workers::ONE);
        (fits && self.dense_len()? == out.axes().contiguous_len()?).then_some(())?;
        let kernel = picks::gathering::<A>(out.is_fresh());
        let dense = Planes::contiguous(out.first(), self.count, self.inner * size);
        let is_done = self.with_positions(
            is_primitive::<A>() && out.is_fresh(),
            #[inline(always)]
            |positions| {
                // SAFETY: both arrays are contiguous with the lengths of the lookup, and `out` is borrowed exclusively.
                unsafe { self.picks(table.first(), dense, positions, size).run(kernel, Address::NULL) }
            },
        );
        // SAFETY: the kernel went through every pick.
        is_done.then(|| unsafe { Written::of(&out) })
    }

    /// Writes `values` to the picked rows, and says whether it did. They are one for each slot, or one for all.
    #[inline(always)]
    pub fn write<A>(&self, table: Slots<'_, A>, values: &[A], method: &Direct<A>, workers: Workers) -> bool {
        let size = size_of::<A>();
        let Some(table_len) = table.axes().contiguous_len().filter(|_| !table.is_fresh()) else { return false };
        if !self.suits(table_len, size, workers) || method.how.reset.is_some() {
            return false;
        }
        let is_uniform = values.len() == 1;
        let is_dense = self.dense_len().is_some_and(|len| is_uniform || len == values.len());
        if !is_dense || is_quicker_to_restore(table_len * size, self.lists[0].bytes.len()) {
            return false;
        }
        let dense = Planes::contiguous(
            Address::of(values.as_ptr()),
            self.count,
            if is_uniform { 0 } else { self.inner * size },
        );
        self.with_positions(
            false,
            #[inline(always)]
            |positions| {
                let picks = Picks { is_uniform, ..self.picks(table.first(), dense, positions, size) };
                // SAFETY: both arrays are contiguous with the lengths of the lookup, and the table is borrowed exclusively.
                // The method is for `A`.
                unsafe { picks.run(method.how.kernel, Address::NULL) }
            },
        )
    }
}

/// Whether keeping a copy of the table, to put back after a bad index, beats checking the indices first.
#[inline(always)]
pub(super) fn is_quicker_to_restore(table_bytes: usize, index_bytes: usize) -> bool {
    table_bytes <= SECOND_CACHE && index_bytes / 4 >= table_bytes && index_bytes >= tuned(SECOND_CACHE / 2)
}
