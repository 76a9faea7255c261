//! An input of primitives, and the ways to see it as slices.

use core::ops::Range;

use super::scratch::{NoMemory, Scratch};
use crate::kernel::copy;
use crate::kernel::support::{Memory, Transfer, Workers};
use crate::simd::Kind;
use crate::strided::{Dim, Few, Grid, Layout, Shared, View};

/// A view of primitives whose kind is known only at run time.
#[derive(Clone)]
pub(crate) struct Primitives<'a> {
    view: View<'a, ()>,
    kind: Kind,
}

impl<'a> Primitives<'a> {
    #[inline(always)]
    pub fn of<A>(view: &View<'a, A>) -> Option<Self> {
        Some(Self { kind: Kind::of::<A>()?, view: view.clone().erased() })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn layout(&self) -> &Layout {
        self.view.layout()
    }

    /// The bytes of an element.
    pub fn size(&self) -> usize {
        self.kind.width() as usize
    }

    fn memory(&self) -> Memory<'a> {
        Memory::new(self.view.base(), self.size(), || self.layout().clone())
    }

    /// The bytes of all the elements in row-major order, if that is how they lie.
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        let layout = self.layout();
        let first = self.memory().address(layout.origin[0]);
        // SAFETY: the view's elements lie side by side from its origin. Primitives have no padding, and any thread
        // may read them.
        let bytes = || unsafe { core::slice::from_raw_parts(first.cast_const(), layout.len() * self.size()) };
        (layout.len() > 0 && layout.flat_stride() == Some(1)).then(bytes)
    }

    /// The bytes of a range of the lanes along `axis`, one lane after another: in place, or else in the scratch.
    /// With no axis, each element is a lane. Panics unless there are such lanes.
    pub fn lanes<'s>(
        &self,
        axis: Option<usize>,
        lanes: Range<usize>,
        scratch: &'s mut Scratch,
        workers: Workers,
    ) -> Result<&'s [u8], NoMemory>
    where
        'a: 's,
    {
        let laid = LaidLanes::new(self.layout(), axis);
        let lane_bytes = laid.along.len.checked_mul(self.size()).ok_or(NoMemory)?;
        if let Some(all) = self.as_bytes().filter(|_| laid.along.len == 1 || laid.along.stride() == 1) {
            return Ok(&all[lanes.start * lane_bytes..lanes.end * lane_bytes]);
        }
        let packed = scratch.slots::<u8>(lanes.len().checked_mul(lane_bytes).ok_or(NoMemory)?)?;
        let slots = packed_memory(packed, self.size());
        // SAFETY: both sides are plain bits of one width, which any thread may use, and the scratch is this call's.
        let transfer = unsafe { Transfer::of_bits(slots, self.memory(), self.kind.width(), workers) };
        // SAFETY: each grid pairs elements of the view with slots of their own among as many as the lanes have.
        laid.for_each_grid(lanes, |grid| unsafe { copy::run(&transfer, grid) });
        Ok(packed)
    }

    /// The bytes of all the elements in row-major order: in place, or else in the scratch.
    pub fn packed<'s>(&self, scratch: &'s mut Scratch, workers: Workers) -> Result<&'s [u8], NoMemory>
    where
        'a: 's,
    {
        self.lanes(None, 0..self.layout().len(), scratch, workers)
    }
}

/// Bytes as elements of `size`.
pub(super) fn packed_memory(bytes: &mut [u8], size: usize) -> Memory<'_> {
    Memory::new(Shared::new(bytes.as_mut_ptr()), size, || Layout::new(&[bytes.len() / size], &[1]))
}

/// Where the lanes of a layout lie.
pub(super) struct LaidLanes {
    /// The start of each.
    pub starts: Layout,
    pub along: Dim,
}

impl LaidLanes {
    pub fn new(layout: &Layout, axis: Option<usize>) -> Self {
        let mut starts = layout.clone();
        let along = axis.map_or(Dim::ONE, |axis| starts.dims.remove(axis));
        starts.merge();
        Self { starts, along }
    }

    /// Covers a range of the lanes with grids, whose first array has just those lanes side by side and whose second
    /// is the layout.
    pub fn for_each_grid(&self, lanes: Range<usize>, mut visit: impl FnMut(Grid<2>)) {
        let len = self.along.len;
        let mut packed = 0;
        self.starts.patches(lanes, |patch| {
            let beside = |dim: Dim, pitch: usize| Dim { len: dim.len, strides: [pitch as isize, dim.stride()] };
            let dims = [beside(patch.rows, patch.cols.len * len), beside(patch.cols, len), beside(self.along, 1)];
            visit(Grid { origin: [packed as isize, patch.origin[0]], dims: Few::from_slice(&dims) });
            packed += patch.len() * len;
        });
    }
}
