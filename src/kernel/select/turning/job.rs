//! What both ways of turning work on.

use super::strategy::Strategy;
use super::{bands, tiles};
use crate::kernel::select::selection::{BadIndex, Selection};
use crate::kernel::support::{Mover, Transfer, Workers};
use crate::strided::Layout;

/// Its invariant:
/// - The layouts are elements of the transfer's two arrays, which hold primitives of one type and the mover's width.
/// - The selection fits both, and picks whole slices of `axis`. On every other axis they have the same length.
/// - The stream is not empty.
pub(super) struct TurnJob<'a, 's> {
    pub selection: &'a Selection<'s>,
    pub axis: usize,
    pub transfer: &'a Transfer<'a>,
    pub mover: Mover,
    pub table: Layout,
    pub stream: &'a Layout,
}

impl TurnJob<'_, '_> {
    /// The bytes of an element.
    pub fn size(&self) -> usize {
        self.mover.width() as usize
    }

    pub fn workers(&self) -> Workers {
        self.transfer.workers().worth(self.stream.len(), 2 * self.size())
    }
}

/// Panics unless the selection fits both layouts, and the strategy was chosen for them.
///
/// # Safety
/// - The layouts are those of the transfer's two arrays, and nothing else is using its destination.
/// - Both hold primitives of one type, which is as wide as the mover's.
#[inline(never)]
pub(in crate::kernel::select) unsafe fn take(
    selection: &Selection<'_>,
    strategy: Strategy,
    transfer: &Transfer<'_>,
    mover: Mover,
    [table, stream]: [&Layout; 2],
) -> Result<(), BadIndex> {
    let axis = selection.sliced_axis().expect("only whole slices are turned");
    assert!(stream.len() > 0);
    // The selection may stop short of the end of the other axes.
    let mut used = selection.bind(table, stream).operand(0);
    used.dims[axis] = table.dims[axis];
    let job = TurnJob { selection, axis, transfer, mover, table: used, stream };
    // SAFETY: `bind` checked the selection, and the rest of the job's invariant is this function's conditions.
    unsafe {
        match strategy {
            Strategy::Tiles => tiles::run(&job),
            Strategy::Stretches { height } => {
                tiles::run_in_stretches(&job, height);
                Ok(())
            }
            Strategy::Bands(banding) => bands::run(&job, banding),
        }
    }
}
