//! Shares the lanes among threads, and cuts them into bands.

use core::ops::Range;

use super::strategy::Strategy;
use crate::kernel::copy;
use crate::kernel::select::by_index::{self, Terms};
use crate::kernel::select::nest::{Direction, Route};
use crate::kernel::select::selection::{BadIndex, Selection};
use crate::kernel::support::{Memory, RawOp, Stage, Transfer};
use crate::strided::{Dim, Grid, Layout, Shape, chunks, share};
use crate::tuning::{LANES_ABREAST, MISS_COST, TURNED_TABLE_BYTES};

/// Some lanes of the table, and the picks from them.
///
/// Its invariant: they are not empty and are of the route's arrays, and `moving` is for the primitives of both.
#[derive(Clone)]
struct Lanes<'a, 's> {
    route: &'a Route<'a>,
    moving: RawOp<'a>,
    selection: &'a Selection<'s>,
    axis: usize,
    /// Where they start on each axis of the selection.
    corner: Shape,
    table: Layout,
    stream: Layout,
}

/// Panics unless the selection fits both layouts, has several axes, and has its own picks for each lane. If lanes are
/// turned, one must fit the stack.
///
/// # Safety
/// - The layouts are those of the route's two arrays, and nothing else is using its destination.
/// - The stream is not empty, and `moving` is for the primitives of both.
#[inline(never)]
pub(in crate::kernel::select) unsafe fn run(
    selection: &Selection<'_>,
    route: &Route<'_>,
    moving: RawOp<'_>,
    strategy: Strategy,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    let axis = selection.axis_of_own_picks().expect("each lane has its own picks");
    // The selection may stop short of the end of the other axes.
    let mut starts = selection.bind(table, stream);
    let mut used = starts.operand(0);
    used.dims[axis] = table.dims[axis];
    let corner = stream.lens().map(|_| 0).collect();
    let all = Lanes { route, moving, selection, axis, corner, table: used, stream: stream.clone() };

    // Turning its share of a lane costs a pick about as much as a miss.
    let workers = route.transfer.workers().worth(stream.len(), 2 * moving.size + MISS_COST);
    starts.dims.remove(axis);
    let among_others = workers.axis_to_cut_in(&starts).expect("there are several axes");
    let shared = among_others + usize::from(among_others >= axis);
    let len = stream.dims[shared].len;
    let pieces = workers.pieces(len);
    // SAFETY: `bind` checked the lanes, and each thread has its own, with their slots in both arrays.
    workers.try_each(pieces, &|k| unsafe { all.narrowed(shared, share(len, pieces, k)).in_bands(strategy) })
}

impl Lanes<'_, '_> {
    fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        let mut part = self.clone();
        part.corner[axis] += range.start;
        part.table.narrow(axis, range.clone());
        part.stream.narrow(axis, range);
        part
    }

    /// Their indices, for cells that lie as in `table`.
    fn terms(&self, table: &Layout) -> Terms<'_> {
        let mut terms = Terms::of(self.selection, &self.selection.shape, table, &self.stream);
        for (axis, (&start, len)) in self.corner.iter().zip(self.stream.lens()).enumerate() {
            terms = terms.narrowed(axis, start..start + len);
        }
        terms
    }

    /// The axis to cut first, so that the lanes stay dense in the table and long in the stream.
    fn axis_to_cut(&self) -> Option<usize> {
        let dims = &self.table.dims;
        let others = (0..dims.len()).filter(|&axis| axis != self.axis && dims[axis].len > 1);
        others.max_by_key(|&axis| (dims[axis].pace(0) > 1 && axis + 1 < dims.len(), dims[axis].pace(0)))
    }

    /// # Safety
    /// No other thread is using the slots of these lanes in the destination, picked or not.
    unsafe fn in_bands(&self, strategy: Strategy) -> Result<(), BadIndex> {
        let room = match strategy {
            Strategy::Turned => TURNED_TABLE_BYTES / self.moving.size,
            Strategy::Abreast => self.table.dims[self.axis].len.saturating_mul(LANES_ABREAST),
        };
        let Some(axis) = self.axis_to_cut().filter(|_| self.table.len() > room) else {
            // SAFETY: they are the same lanes.
            return unsafe { if strategy == Strategy::Turned { self.through_the_stack() } else { self.abreast() } };
        };
        let len = self.table.dims[axis].len;
        let height = (room / (self.table.len() / len)).max(1);
        // SAFETY: each band is some of the lanes.
        chunks(0..len, height).try_for_each(|band| unsafe { self.narrowed(axis, band).in_bands(strategy) })
    }

    /// Where the lane of each pick starts in `table`, and where the pick lies in the stream.
    fn picks(&self, table: &Layout) -> Grid<2> {
        let mut starts = table.clone();
        starts.dims[self.axis] = Dim::new(self.stream.dims[self.axis].len, 0);
        Grid::zip([&starts, &self.stream])
    }

    /// The route for this thread alone, with `table` for its own.
    ///
    /// # Safety
    /// `table` is the route's, or this thread's own memory with values of the same primitives.
    unsafe fn route_alone<'m>(&'m self, table: Memory<'m>) -> Route<'m> {
        let Route { transfer, direction } = *self.route;
        let stream = self.route.stream();
        let [dst, src] = if direction == Direction::Write { [table, stream] } else { [stream, table] };
        // SAFETY: the op is the route's own, for arrays of the same primitives, which any thread may use.
        Route { transfer: unsafe { Transfer::assembled(dst, src, *transfer.op()) }, direction }
    }

    /// Panics unless the lanes fit the stack.
    ///
    /// # Safety
    /// The condition of [`Self::in_bands`].
    #[inline(never)]
    unsafe fn through_the_stack(&self) -> Result<(), BadIndex> {
        let Self { route, moving, table, .. } = self;
        assert!(table.len() <= TURNED_TABLE_BYTES / moving.size);
        let mut stage = Stage::<TURNED_TABLE_BYTES>::new();
        let stage = stage.memory(moving.moved_width().expect("it moves"));
        let turned = Layout::row_major(&table.shape(), 0, 1);
        // SAFETY: the lanes are elements of the table, and fit the stage, which is this function's alone.
        unsafe { copy::run_alone(&Transfer::assembled(stage, route.table(), *moving), Grid::zip([&turned, table])) };
        // SAFETY: the stage now has the values of the lanes, and stands in for the table.
        unsafe { by_index::run(&self.route_alone(stage), &self.picks(&turned), &self.terms(&turned))? };
        if route.direction == Direction::Write {
            let pairs = Grid::zip([table, &turned]);
            // SAFETY: the table is the destination, and these lanes of it are this thread's.
            unsafe { copy::run_alone(&Transfer::assembled(route.table(), stage, *moving), pairs) };
        }
        Ok(())
    }

    /// A slot belongs to one lane, whose picks stay in order.
    ///
    /// # Safety
    /// The condition of [`Self::in_bands`].
    unsafe fn abreast(&self) -> Result<(), BadIndex> {
        let mut picks = self.picks(&self.table);
        picks.move_axis_first(self.axis);
        // SAFETY: they are the picks of these lanes, whose axis comes first in the grid and the terms alike.
        unsafe {
            let route = self.route_alone(self.route.table());
            by_index::run(&route, &picks, &self.terms(&self.table).with_axis_first(self.axis))
        }
    }
}
