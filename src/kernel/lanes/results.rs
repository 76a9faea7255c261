//! A new array of primitives, and the ways to cut it among threads.

use core::ops::Range;

use super::primitives::{LaidLanes, packed_memory};
use super::room::Room;
use super::scratch::{NoMemory, Scratch};
use crate::kernel::copy;
use crate::kernel::support::{Memory, Transfer, Workers, Written};
use crate::simd::Kind;
use crate::strided::{Dim, Layout, Patch, ViewMut, chunks, share};

/// Fills all of a room. Panics otherwise, unless it fails.
type Fill<'f, Which> = &'f (dyn Fn(Which, &mut Room<'_>) -> Result<(), NoMemory> + Sync);

/// [`Fill`] for a range of lanes, with scratch that the same thread had for those before.
pub(super) type FillLanes<'f> =
    &'f (dyn Fn(Range<usize>, &mut [Scratch; 2], &mut Room<'_>) -> Result<(), NoMemory> + Sync);

/// Its invariant: the layout is row-major from offset 0, over slots of this kind that it borrows exclusively.
pub(crate) struct Results<'a> {
    memory: Memory<'a>,
    layout: Layout,
    kind: Kind,
    /// It is given out only once every slot has been in a room that was filled.
    receipt: Written,
}

impl<'a> Results<'a> {
    /// Panics unless `out` is row-major primitives.
    #[inline]
    pub fn of<B>(out: ViewMut<'a, B>) -> Self {
        let kind = Kind::of::<B>().expect("results are primitives");
        let layout = out.layout().clone();
        assert!(layout.origin == [0] && (layout.len() == 0 || layout.flat_stride() == Some(1)));
        let memory = Memory::new(out.base(), size_of::<B>(), || layout.clone());
        // SAFETY: it stays private until every slot holds a value.
        Self { memory, layout, kind, receipt: unsafe { Written::of(&out) } }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// # Safety
    /// The patch is slots of the results with contiguous rows, and no other call gets any of them.
    unsafe fn fill(
        &self,
        patch: Patch,
        workers: Workers,
        fill: impl FnOnce(&mut Room<'_>) -> Result<(), NoMemory>,
    ) -> Result<(), NoMemory> {
        // SAFETY: the slots are this call's alone, and of this kind.
        let mut room = unsafe { Room::new(self.memory, self.kind, patch, workers) };
        fill(&mut room).map(|()| room.finish())
    }

    /// Cuts the slots into units of `unit`, and those into so many ranges by [`share`]. Panics unless units are whole.
    pub fn in_pieces(
        self,
        unit: usize,
        pieces: usize,
        workers: Workers,
        fill: Fill<'_, Range<usize>>,
    ) -> Result<Written, NoMemory> {
        if self.layout.len() > 0 {
            assert!(pieces > 0 && self.layout.len().is_multiple_of(unit));
            let alone = if pieces == 1 { workers } else { Workers::ONE };
            workers.try_each(pieces, &|k| {
                let units = share(self.layout.len() / unit, pieces, k);
                let slots = stretch(units.start * unit..units.end * unit);
                // SAFETY: the shares cover the units once.
                unsafe { self.fill(slots, alone, |room| fill(units, room)) }
            })?;
        }
        Ok(self.receipt)
    }

    /// Sees the slots as sheets of `rows` rows of `width`, and cuts each into so many windows of columns. Gives each
    /// window the number of its sheet and its columns. Panics unless sheets are whole.
    pub fn in_windows(
        self,
        [rows, width]: [usize; 2],
        windows: usize,
        workers: Workers,
        fill: Fill<'_, (usize, Range<usize>)>,
    ) -> Result<Written, NoMemory> {
        let sheet = rows.checked_mul(width).expect("a sheet is within the results");
        assert!(self.layout.len().is_multiple_of(sheet) && (1..=width).contains(&windows));
        workers.try_each(self.layout.len() / sheet * windows, &|k| {
            let cols = share(width, windows, k % windows);
            let first = k / windows * sheet + cols.start;
            let slots = Patch { rows: Dim::new(rows, width as isize), ..stretch(first..first + cols.len()) };
            // SAFETY: the shares cover the columns of each sheet once.
            unsafe { self.fill(slots, Workers::ONE, |room| fill((k / windows, cols), room)) }
        })?;
        Ok(self.receipt)
    }

    /// Has the lanes along `axis` filled `batch` at a time, each as if they lay one after another.
    /// `across` share the lanes, and `within` the copying of one batch.
    pub fn by_lanes(
        self,
        axis: usize,
        batch: usize,
        [across, within]: [Workers; 2],
        fill: FillLanes<'_>,
    ) -> Result<Written, NoMemory> {
        if self.layout.len() == 0 {
            return Ok(self.receipt);
        }
        let laid = LaidLanes::new(&self.layout, Some(axis));
        let len = laid.along.len;
        let pieces = across.pieces(laid.starts.len().div_ceil(batch)).max(across.count().min(laid.starts.len()));
        across.try_each(pieces, &|k| {
            let mut scratch = [Scratch::default(), Scratch::default()];
            let mut staged = Scratch::default();
            chunks(share(laid.starts.len(), pieces, k), batch).try_for_each(|lanes| {
                let fill = |room: &mut Room<'_>| fill(lanes.clone(), &mut scratch, room);
                // SAFETY: the shares and their chunks cover the lanes once. Lanes with no stride between their
                // elements lie one after another in row-major results.
                unsafe {
                    if len == 1 || laid.along.stride() == 1 {
                        self.fill(stretch(lanes.start * len..lanes.end * len), within, fill)
                    } else {
                        self.fill_staged(&laid, lanes.clone(), &mut staged, within, fill)
                    }
                }
            })
        })?;
        Ok(self.receipt)
    }

    /// # Safety
    /// `laid` is of the results' layout and has these lanes, and no other call gets any of them.
    unsafe fn fill_staged(
        &self,
        laid: &LaidLanes,
        lanes: Range<usize>,
        scratch: &mut Scratch,
        workers: Workers,
        fill: impl FnOnce(&mut Room<'_>) -> Result<(), NoMemory>,
    ) -> Result<(), NoMemory> {
        let len = lanes.len() * laid.along.len;
        let staged = packed_memory(scratch.slots(len * self.memory.size())?, self.memory.size());
        // SAFETY: the scratch is borrowed exclusively, and stands in for so many slots.
        let mut room = unsafe { Room::new(staged, self.kind, stretch(0..len), workers) };
        fill(&mut room)?;
        room.finish();
        // SAFETY: a finished room holds valid primitives of its kind.
        let transfer = unsafe { Transfer::of_bits(self.memory, staged, self.kind.width(), workers) };
        // SAFETY: each grid pairs slots of these lanes with values of the scratch.
        laid.for_each_grid(lanes, |grid| unsafe { copy::run(&transfer, grid.swapped()) });
        Ok(())
    }
}

fn stretch(slots: Range<usize>) -> Patch {
    Patch { origin: [slots.start as isize], rows: Dim::ONE, cols: Dim::new(slots.len(), 1) }
}
