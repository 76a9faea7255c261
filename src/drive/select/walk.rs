//! A selection that is laid over its two arrays.

use core::ops::Range;

use super::selection::{Picker, Selection, bind, picked_axes};
use crate::drive::integers::Integers;
use crate::drive::memory::Memory;
use crate::drive::tally::{Piece, Tally};
use crate::kernel::index::{Bounds, Term};
use crate::kernel::picks::PicksKernel;
use crate::machine::tuned;
use crate::memory::Scratch;
use crate::strided::{Address, Dim, Few, Grid, Layout};

/// The numbers of the two arrays in a walk's grid and memories.
pub(super) const TABLE: usize = 0;
pub(super) const DENSE: usize = 1;

/// What a kernel does with each pick.
#[derive(Clone, Copy)]
pub(super) struct Action {
    pub kernel: PicksKernel,
    pub verb: Verb,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verb {
    Read,
    Assign,
    Fold,
    /// The kernel calls the closure at this address, which must see the elements in row-major order.
    Call(Address),
}

/// An array of indices with the shape of the walk.
#[derive(Clone)]
pub(super) struct Index<'a> {
    pub values: Integers<'a>,
    pub bounds: Bounds,
    /// Of its axis in the table.
    pub stride: isize,
}

impl Index<'_> {
    /// Some of its row-major positions, which must fit the stages.
    pub fn term<'s>(&'s self, picks: Range<usize>, stages: &'s mut [Scratch; 2]) -> Term<'s> {
        Term { indices: self.values.read(picks, stages), of: self.values.of, bounds: self.bounds, stride: self.stride }
    }
}

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(super) enum Chooser<'a> {
    Indices(Few<Index<'a>, 4>),
    /// The piece's positions are row-major ones of `table`, and its picks are those of the axes `along`.
    Repeats {
        tally: &'a Tally<'a>,
        piece: Piece,
        table: Layout,
        along: Range<usize>,
    },
}

/// Its invariant: each position of the grid is an element of the dense array, and one of the table once the offset of
/// any valid pick is added. Different positions of an axis that the table moves along never meet in the table.
///
/// It is *ready* for an action if the memories have the kernel's types and may be used on the job's threads, and nothing
/// else uses the elements that it writes meanwhile, or writes the others.
#[derive(Clone)]
pub(super) struct Walk<'a> {
    pub memories: [Memory; 2],
    pub grid: Grid<2>,
    pub chooser: Chooser<'a>,
}

impl<'a> Walk<'a> {
    /// `None` if a picked axis is empty. Panics if the selection is empty, or does not fit the layouts.
    pub fn new<'s: 'a>(
        selection: &'a Selection<'s>,
        memories: [Memory; 2],
        [table, dense]: [&Layout; 2],
    ) -> Option<Self> {
        assert!(selection.len() > 0);
        let grid = Grid::zip([&bind(&selection.shape, &selection.roles, table), dense]);
        let mut picked = picked_axes(&selection.roles, table);
        if picked.len() == 0 {
            return None;
        }
        let chooser = match &selection.picker {
            Picker::Indices { arrays, end } => {
                assert_eq!(arrays.len(), picked.dims.len());
                let mut indices = Few::new();
                for (array, dim) in arrays.iter().zip(&picked.dims) {
                    let values = array.values.rearranged(|view| view.broadcast_before(&selection.shape, *end));
                    indices.push(Index {
                        values,
                        bounds: Bounds { len: dim.len, beyond: array.beyond },
                        stride: dim.stride(),
                    });
                }
                Chooser::Indices(indices)
            }
            Picker::Repeats { tally, along } => {
                let picks = &grid.dims[along.clone()];
                assert!(
                    picks.iter().all(|dim| dim.strides[TABLE] == 0) && tally.repeats().layout().len() == picked.len()
                );
                assert_eq!(picks.iter().map(|dim| dim.len).product::<usize>(), tally.total());
                picked.merge();
                Chooser::Repeats { tally, piece: tally.whole(), table: picked, along: along.clone() }
            }
        };
        Some(Self { memories, grid, chooser })
    }

    pub fn indices(&self) -> &[Index<'a>] {
        if let Chooser::Indices(indices) = &self.chooser { indices } else { &[] }
    }

    /// Whether the picks differ along an axis, or come back to the same slots. Any other axis is *free*.
    pub fn is_picked(&self, axis: usize) -> bool {
        match &self.chooser {
            Chooser::Repeats { along, .. } => along.contains(&axis),
            Chooser::Indices(indices) => {
                let varies = |index: &Index<'_>| index.values.layout().dims[axis].stride() != 0;
                self.grid.dims[axis].len > 1 && (self.grid.dims[axis].strides[TABLE] == 0 || indices.iter().any(varies))
            }
        }
    }

    /// How many elements each pick has.
    pub fn free_len(&self) -> usize {
        (0..self.grid.dims.len()).filter(|&axis| !self.is_picked(axis)).map(|axis| self.grid.dims[axis].len).product()
    }

    /// Panics if a tally fills the axis.
    pub fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        let mut walk = self.clone();
        walk.grid.narrow(axis, range.clone());
        match &mut walk.chooser {
            Chooser::Repeats { along, .. } => assert!(!along.contains(&axis)),
            Chooser::Indices(indices) => {
                for index in indices {
                    index.values = index.values.rearranged(|view| view.narrowed(axis, range.clone()));
                }
            }
        }
        walk
    }

    /// Splits a mesh of index arrays, as `np.ix_` makes, if its last axis is long and has arrays of its own. The first walk
    /// has the other axes and arrays. The second has the last axis, and can be moved to each pick of the first.
    pub fn factored(&self) -> Option<[Self; 2]> {
        let last = self.grid.dims.len().checked_sub(1).filter(|&last| self.grid.dims[last].len >= tuned(128))?;
        let varies = |index: &Index<'_>, axes: Range<usize>| {
            index.values.layout().dims[axes].iter().any(|dim| dim.stride() != 0)
        };
        let is_inner = |index: &Index<'_>| varies(index, last..last + 1);
        let has = |inner: bool| self.indices().iter().any(|index| is_inner(index) == inner);
        let is_mesh =
            has(true) && has(false) && self.indices().iter().all(|index| !(is_inner(index) && varies(index, 0..last)));
        if !is_mesh || self.free_len() > 1 {
            return None;
        }
        let mut walks =
            [self.narrowed(last, 0..1), (0..last).fold(self.clone(), |walk, axis| walk.narrowed(axis, 0..1))];
        for (walk, inner) in walks.iter_mut().zip([false, true]) {
            let own = walk.indices().iter().zip(self.indices()).filter(|(_, whole)| is_inner(whole) == inner);
            walk.chooser = Chooser::Indices(own.map(|(index, _)| index.clone()).collect());
        }
        Some(walks)
    }

    /// The elements of the table that index arrays may reach: an axis for each of the grid, and then for each array.
    pub fn region(&self) -> Layout {
        let mut region = self.grid.operand(TABLE);
        region.dims.iter_mut().filter(|dim| dim.stride() == 0).for_each(|dim| dim.len = 1);
        region.dims.extend(self.indices().iter().map(|index| Dim::new(index.bounds.len, index.stride)));
        region
    }

    /// The same picks in another table, which stands for the [region](Self::region). Panics unless it has that shape,
    /// or if a tally picks.
    ///
    /// # Safety
    /// The layout is different elements of the memory.
    pub unsafe fn in_table(&self, memory: Memory, table: &Layout) -> Self {
        assert!(table.lens().eq(self.region().lens()));
        let mut walk = self.clone();
        let (walked, picked) = table.dims.split_at(self.grid.dims.len());
        walk.memories[TABLE] = memory;
        walk.grid.origin[TABLE] = table.origin[0];
        walk.grid.dims.iter_mut().zip(walked).for_each(|(dim, own)| dim.strides[TABLE] = own.stride());
        let Chooser::Indices(indices) = &mut walk.chooser else { panic!("a tally has no region") };
        indices.iter_mut().zip(picked).for_each(|(index, own)| index.stride = own.stride());
        walk
    }

    /// The same picks with one primitive for all the values.
    ///
    /// # Safety
    /// The walk is not used after the bytes have gone.
    pub unsafe fn with_one_value(&self, bytes: &mut [u8]) -> Self {
        let mut walk = self.clone();
        walk.memories[DENSE] = Memory::of_bytes(bytes, bytes.len());
        walk.grid.origin[DENSE] = 0;
        walk.grid.dims.iter_mut().for_each(|dim| dim.strides[DENSE] = 0);
        walk
    }
}
