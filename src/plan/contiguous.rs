//! Recognises the indexed calls whose arrays are all contiguous, which is the main path.
//!
//! Nothing here raises an error. Whatever does not fit is left to the plans for any layout, which name the cause.

use super::output::Output;
use super::update::{Target, Write};
use crate::Error;
use crate::drive::lookup::{List, Lookup};
use crate::drive::{Method, Threads};
use crate::strided::Input;

/// Lists for adjacent axes of a table. The selection has the shape `before`, then `picks`, then `after`.
pub(super) struct Picking<'a> {
    pub before: &'a [usize],
    pub picks: &'a [usize],
    pub after: &'a [usize],
    pub lists: &'a [List<'a>],
}

impl Picking<'_> {
    #[inline(always)]
    fn lookup(&self) -> Lookup<'_> {
        let product = |lens: &[usize]| lens.iter().product();
        Lookup {
            outer: product(self.before),
            count: product(self.picks),
            inner: product(self.after),
            lists: self.lists,
        }
    }

    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.before.len() + self.picks.len() + self.after.len()
    }

    #[inline(always)]
    fn len(&self, axis: usize) -> usize {
        match axis.checked_sub(self.before.len()) {
            None => self.before[axis],
            Some(pick) if pick < self.picks.len() => self.picks[pick],
            Some(pick) => self.after[pick - self.picks.len()],
        }
    }

    #[inline(always)]
    pub fn read<A: Clone, O: Output<A>>(
        &self,
        table: Input<'_, A>,
        output: &mut O,
        threads: Threads<A>,
    ) -> Option<O::Value> {
        let lookup = self.lookup();
        lookup.suits(table.axes().contiguous_len()?, size_of::<A>(), threads.workers()).then_some(())?;
        // Any error will do, since none is reported.
        output
            .produce_with(
                self.rank(),
                #[inline(always)]
                |axis| self.len(axis),
                #[inline(always)]
                |out| lookup.read(table, out).ok_or(Error::NoParts),
            )
            .ok()
    }

    /// Says whether it did. The values are a scalar or have the shape of the selection.
    #[inline(always)]
    pub fn write<A>(
        &self,
        target: &mut Target<'_, A>,
        values: Input<'_, A>,
        how: impl Write<A>,
        threads: Threads<A>,
    ) -> bool {
        let shape = values.shape();
        let fits = shape.is_empty()
            || (shape.len() == self.rank() && (0..shape.len()).all(|axis| shape[axis] == self.len(axis)));
        match (target.in_place_slots(), values.as_slice(), how.method()) {
            (Some(table), Some(values), Method::Direct(method)) if fits => {
                self.lookup().write(table, values, &method, threads.workers())
            }
            _ => false,
        }
    }
}
