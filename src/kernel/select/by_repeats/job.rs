//! A selection by a mask or by counts, and the pieces that it is cut into.

use core::ops::Range;

use crate::kernel::select::nest::{LoopNest, Route};
use crate::kernel::support::Workers;
use crate::strided::{Grid, Layout};
use crate::tuning::PICK_COST;

/// Its invariant: the nest is of a selection that is bound to the route's arrays, and `cells` are its picked axes.
pub(super) struct RepeatJob<'a> {
    pub route: &'a Route<'a>,
    pub nest: LoopNest,
    /// The picked axes of the table. There is a flag or a count for each of their positions.
    pub cells: Layout,
}

/// A part of a job that one thread does. It is *valid* if
/// - the job has its planes and its positions,
/// - its outputs are where the picks of those positions stand among all, or are any if the stream does not move,
/// - no other thread is using the slots that it writes.
#[derive(Clone)]
pub(super) struct Piece {
    pub planes: Range<usize>,
    /// Among the cells, in row-major order.
    pub positions: Range<usize>,
    /// Among the picks.
    pub outputs: Range<usize>,
}

impl<'a> RepeatJob<'a> {
    /// The picks fill the axes `along` of the selection.
    ///
    /// # Safety
    /// The grid is not empty and is bound to the route's arrays, and `cells` are the picked axes of its table.
    pub unsafe fn new(route: &'a Route<'a>, grid: &Grid<2>, mut cells: Layout, along: Range<usize>) -> Self {
        assert!(grid.dims[along.clone()].iter().all(|dim| dim.strides[0] == 0));
        cells.merge();
        let nest = LoopNest::new(grid, |axis| along.contains(&axis), &cells.dims, route.transfer.op());
        Self { route, nest, cells }
    }

    /// The threads that pay for so many picks in each plane.
    pub fn workers_for(&self, picks: usize) -> Workers {
        let pick = self.nest.row_bytes().saturating_mul(2).saturating_add(PICK_COST / 2);
        let plane = picks.saturating_mul(pick).saturating_add(self.cells.len());
        self.route.transfer.workers().worth(self.nest.planes.len(), plane)
    }

    /// Whether they take whole planes, and not positions.
    pub fn shares_planes(&self, workers: Workers) -> bool {
        self.nest.planes.len() >= self.cells.len().min(workers.even_share())
    }
}
