//! Moves elements between a *table*, which is indexed, and a *stream*, which has the shape of the selection.
//!
//! Reading (`take`) and writing (`put`) are the same walk with the sides swapped.

mod by_index;
mod by_repeats;
#[cfg(feature = "rayon")]
mod owners;
mod vectors;
mod walk;

use core::mem::MaybeUninit;
use core::ops::Range;

use super::op::Transfer;
use super::{Bounds, Integers, Kind, Op, Tally, Threads, Written, copy, reserve};
use crate::strided::{Dim, Few, Grid, Layout, Shape, View, ViewMut};

/// Which elements of a table a call means, and in what shape. It holds for any table of the same shape.
pub(crate) struct Selection<'a> {
    pub shape: Shape,
    /// One for each axis of the table.
    pub uses: Few<Use>,
    pub picker: Picker<'a>,
}

/// What becomes of one axis of the table.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    /// It stays at one position.
    At(usize),
    /// It advances by `step` along an axis of the selection.
    Walk { start: usize, step: isize, along: usize },
    /// The [`Picker`] chooses its positions.
    Picked,
}

impl Use {
    pub fn whole(along: usize) -> Self {
        Self::Walk { start: 0, step: 1, along }
    }
}

#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(crate) enum Picker<'a> {
    /// One array for each picked axis, in order. They broadcast to the axes of the selection before `end`.
    Indices { arrays: Few<AxisIndex<'a>, 4>, end: usize },
    /// The row-major positions of the picked axes, each as often as the tally says, fill the axes `along`.
    Repeats { tally: Tally<'a>, along: Range<usize> },
    /// A mask that nobody counted, for writing values that are all the same along its axis of the selection.
    Uncounted { mask: View<'a, bool>, along: usize },
}

pub(crate) struct AxisIndex<'a> {
    /// The axis of the table.
    pub axis: usize,
    pub values: Integers<'a>,
    /// Negative indices count from the end.
    pub wraps: bool,
}

impl AxisIndex<'_> {
    #[inline]
    pub fn bounds(&self, table: &Layout) -> Bounds {
        Bounds { len: table.dims[self.axis].len, wraps: self.wraps }
    }
}

/// The walk stopped at an index that is out of range. What came before it may have been moved.
#[derive(Debug)]
pub(crate) struct BadIndex;

impl Selection<'_> {
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn indices(&self) -> &[AxisIndex<'_>] {
        if let Picker::Indices { arrays, .. } = &self.picker { arrays } else { &[] }
    }

    /// Lays the selection over both arrays, with each picked axis at 0. Panics if it leaves either.
    #[inline]
    fn bind(&self, table: &Layout, stream: &Layout) -> Grid<2> {
        assert!(self.uses.len() == table.dims.len() && stream.lens().eq(self.shape.iter().copied()));
        let dims = stream.dims.iter().map(|dim| Dim { len: dim.len, strides: [0, dim.stride()] }).collect();
        let mut grid = Grid { origin: [table.origin[0], stream.origin[0]], dims };
        for (&used, dim) in self.uses.iter().zip(&table.dims[..]) {
            let start = match used {
                Use::Picked => continue,
                Use::At(position) => position,
                Use::Walk { start, step, along } => {
                    let len = self.shape[along];
                    assert!((0..dim.len as i128).contains(&(start as i128 + step as i128 * (len as i128 - 1))));
                    grid.dims[along].strides[0] += if len > 1 { step * dim.stride() } else { 0 };
                    start
                }
            };
            assert!(start < dim.len);
            grid.origin[0] += start as isize * dim.stride();
        }
        grid
    }

    fn picked_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.uses.len()).filter(|&axis| matches!(self.uses[axis], Use::Picked))
    }
}

/// A transfer that knows which of its sides is the table.
#[derive(Clone, Copy)]
struct Flow {
    transfer: Transfer,
    writes_table: bool,
}

impl Flow {
    fn table(&self) -> *const u8 {
        if self.writes_table { self.transfer.dst.cast() } else { self.transfer.src.cast() }
    }
}

/// Copies the selected elements of `table` to `out`.
pub(crate) fn take<A: Clone>(
    selection: &Selection<'_>,
    table: &View<'_, A>,
    out: ViewMut<'_, A>,
    threads: Threads,
) -> Result<Written, BadIndex> {
    let flow = Flow { transfer: Transfer::filling(&out, table, &Op::moving(out.is_fresh())), writes_table: false };
    // SAFETY: the layouts are the transfer's, and a walk that succeeds has met every position of the stream.
    unsafe { run(selection, flow, table.layout(), out.layout(), threads).map(|()| Written::of(&out)) }
}

/// Applies `op` to the selected slots of `table`. Each slot meets its values in row-major order.
pub(crate) fn put<D, S>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, D>,
    values: &View<'_, S>,
    op: &Op<'_, D, S>,
    threads: Threads,
) -> Result<(), BadIndex> {
    let flow = Flow { transfer: Transfer::updating(table, values, op), writes_table: true };
    let threads = if flow.transfer.op.ordered { Threads::ONE } else { threads };
    // SAFETY: the layouts are the transfer's.
    unsafe { run(selection, flow, table.layout(), values.layout(), threads) }
}

/// The bytes of the largest table that [`put_or_restore`] keeps a copy of.
const SNAPSHOT: usize = 64 << 10;

/// [`put`] that undoes its work on a bad index, so that the indices need not be read a second time to check them.
/// Does nothing and returns `None` unless that is possible and pays.
pub(crate) fn put_or_restore<A: Clone>(
    selection: &Selection<'_>,
    table: &mut ViewMut<'_, A>,
    values: &View<'_, A>,
    op: &Op<'_, A, A>,
    threads: Threads,
) -> Option<Result<(), BadIndex>> {
    #[inline(never)]
    fn on_the_stack<A, R>(work: impl FnOnce(&mut [MaybeUninit<A>]) -> R) -> R {
        let mut words = [MaybeUninit::<u64>::uninit(); SNAPSHOT / 8];
        // SAFETY: an uninitialised slot of any type may hold any bytes.
        work(unsafe { words.align_to_mut() }.1)
    }

    let (width, len) = (Kind::of::<A>()?.width() as usize, table.layout().len());
    let indices = selection.indices().iter().fold(0, |sum, index| index.values.bytes().saturating_add(sum));
    if len > SNAPSHOT / width || indices <= 4 * len * width + SNAPSHOT / 8 || selection.len() == 0 {
        return None;
    }
    let mut guarded = |room: &mut [MaybeUninit<A>]| {
        let mut snapshot = ViewMut::fresh(room, &table.layout().shape());
        copy::copy(snapshot.reborrow(), &table.view(), Threads::ONE);
        // SAFETY: the copy wrote every slot.
        let snapshot = unsafe { snapshot.assume_written() };
        let outcome = put(selection, table, values, op, threads);
        outcome.inspect_err(|_| _ = copy::copy(table.reborrow(), &snapshot.view(), Threads::ONE))
    };
    // A thread that waits for the pool takes on other jobs meanwhile, whose snapshots would pile up on its stack.
    Some(if threads.count() == 1 { on_the_stack(guarded) } else { guarded(reserve(len)?.spare_capacity_mut()) })
}

/// # Safety
/// The layouts are those of the flow's two views.
unsafe fn run(
    selection: &Selection<'_>,
    flow: Flow,
    table: &Layout,
    stream: &Layout,
    threads: Threads,
) -> Result<(), BadIndex> {
    if stream.len() == 0 {
        return Ok(());
    }
    let mut grid = selection.bind(table, stream);
    let cells = || Layout { origin: [0], dims: selection.picked_axes().map(|axis| table.dims[axis]).collect() };
    // SAFETY: `bind` checked the axes that are not picked, and each picker checks those that are.
    unsafe {
        match &selection.picker {
            Picker::Indices { arrays, end } => {
                assert!(selection.picked_axes().eq(arrays.iter().map(|index| index.axis)));
                if !arrays.is_empty() {
                    return by_index::run(flow, grid, table, arrays, *end, threads);
                }
                if !flow.writes_table {
                    grid.origin.reverse();
                    grid.dims.iter_mut().for_each(|dim| dim.strides.reverse());
                }
                assert!(grid.dims.iter().all(|dim| dim.len == 1 || dim.strides[0] != 0));
                copy::run(&flow.transfer, grid, threads);
            }
            Picker::Repeats { tally, along } => {
                by_repeats::counted(flow, &grid, cells(), tally, along.clone(), threads)
            }
            Picker::Uncounted { mask, along } => by_repeats::uncounted(flow, &grid, cells(), mask, *along, threads),
        }
    }
    Ok(())
}
