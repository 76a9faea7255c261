//! Turns index arrays into the table offsets of their picks, and checks them on the way.

use core::cmp::Reverse;
use core::ops::Range;

use crate::kernel::select::nest::{Direction, LoopNest};
use crate::kernel::select::selection::{BadIndex, Picker, Selection};
use crate::kernel::support::{Integers, Order, RawOp};
use crate::simd::index::Bounds;
use crate::simd::{Lookahead, offsets};
use crate::strided::{Dim, Few, Grid, Layout, View};

/// One index array, and how it moves through the table.
#[derive(Clone)]
pub(super) struct Term<'a> {
    indices: Integers<'a>,
    bounds: Bounds,
    stride: isize,
}

pub(super) type Terms<'a> = Few<Term<'a>, 4>;

impl<'a> Term<'a> {
    /// The index arrays of a selection, each broadcast to its whole shape. Panics unless they are its picked axes.
    #[inline]
    pub fn all(selection: &Selection<'a>, table: &Layout) -> Terms<'a> {
        let Picker::Indices { arrays, end } = &selection.picker else { unreachable!("the picker has indices") };
        assert!(selection.picked_axes().eq(arrays.iter().map(|index| index.axis)));
        let shape = &selection.shape;
        let spread = |view: &View<'a, ()>| {
            let mut spread = view.broadcast(&shape[..*end]).expect("the plan broadcast the indices");
            (*end..shape.len()).for_each(|axis| spread.insert_axis(axis, shape[axis]));
            spread
        };
        let mut terms = Terms::new();
        for index in arrays {
            let stride = table.dims[index.axis].stride();
            terms.push(Term { indices: index.values.rearranged(spread), bounds: index.bounds(table), stride });
        }
        terms
    }

    pub fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        self.rearranged(|view| view.narrowed(axis, range))
    }

    #[inline]
    fn rearranged(&self, change: impl FnOnce(&View<'a, ()>) -> View<'a, ()>) -> Self {
        Self { indices: self.indices.rearranged(change), ..*self }
    }

    /// The axis of the table that it picks from.
    fn cells(&self) -> Dim {
        Dim::new(self.bounds.len, self.stride)
    }
}

/// Computes the table offset of any pick: `walked`, plus each index times its stride.
pub(super) struct Decoder<'a> {
    /// The part of the offsets that does not depend on an index, as in `gather`.
    pub walked: Layout,
    /// Over the picked axes alone.
    terms: Terms<'a>,
}

impl<'a> Decoder<'a> {
    /// Divides the axes of a bound selection between a decoder and a loop nest. `terms` have the grid's shape.
    #[inline]
    pub fn with_nest(grid: &Grid<2>, terms: &[Term<'a>], direction: Direction, op: &RawOp<'_>) -> (Self, LoopNest) {
        // The order matters on an axis that an index varies along, or that comes back to the same slot.
        let order_matters = |(axis, dim): (usize, &Dim<2>)| {
            let varies = terms.iter().any(|term| term.indices.layout().dims[axis].stride() != 0);
            let comes_back = direction == Direction::Write && dim.strides[0] == 0 && dim.len > 1;
            varies || comes_back || op.order == Order::RowMajor
        };
        let is_picked: Few<bool> = grid.dims.iter().enumerate().map(order_matters).collect();
        let cells: Few<Dim> = terms.iter().map(Term::cells).collect();
        let nest = LoopNest::new(grid, |axis| is_picked[axis], &cells, op);

        let mut decoder = Self { walked: Layout::point([0]), terms: Terms::new() };
        for (dim, _) in grid.dims.iter().zip(&is_picked).filter(|&(_, &picked)| picked) {
            decoder.walked.dims.push(Dim::new(dim.len, dim.strides[0]));
        }
        decoder.walked.merge();
        for term in terms {
            decoder.terms.push(term.rearranged(|view| view.keep_axes(|axis| is_picked[axis]).merged()));
        }
        (decoder, nest)
    }

    /// The number of picks.
    #[inline]
    pub fn len(&self) -> usize {
        self.walked.len()
    }

    #[cfg(feature = "rayon")]
    pub fn arrays(&self) -> usize {
        self.terms.len()
    }

    /// Computes the table offsets of the picks from `first` on. If it succeeds, each is a cell of the table: this is
    /// the check that the kernel's `unsafe` code relies on, whatever the plan has checked before.
    #[inline]
    pub fn decode(&self, first: usize, offsets: &mut [isize]) -> Result<(), BadIndex> {
        let walks = self.walked.dims.iter().any(|dim| dim.stride() != 0);
        if walks {
            offsets::list(&self.walked, first, offsets);
        }
        for (k, term) in self.terms.iter().enumerate() {
            if !term.indices.to_offsets(first, term.bounds, term.stride, k == 0 && !walks, offsets) {
                return Err(BadIndex);
            }
        }
        Ok(())
    }

    /// Where to prefetch the first and the last index array from a pick on.
    #[inline]
    pub fn lookahead(&self, pick: usize) -> [Lookahead; 2] {
        [&self.terms[0], &self.terms[self.terms.len() - 1]].map(|term| term.indices.lookahead(pick))
    }

    /// The length of the lanes, if a single index picks from contiguous ones.
    #[inline]
    pub fn lane_len(&self) -> Option<usize> {
        let [Term { stride: 1, bounds, .. }] = self.terms[..] else { return None };
        Some(bounds.len)
    }

    /// Makes it give the *number* of each pick's cell in place of its offset, and returns the layout of those cells.
    pub fn number_cells(&mut self) -> Layout {
        let walked =
            self.walked.dims.iter_mut().filter(|dim| dim.stride() != 0).map(|dim| (dim.len, &mut dim.strides[0]));
        let indexed = self.terms.iter_mut().map(|term| (term.bounds.len, &mut term.stride));
        let mut axes: Few<(usize, &mut isize)> = walked.chain(indexed).collect();
        axes.sort_by_key(|(_, stride)| Reverse(stride.unsigned_abs()));
        let mut cells =
            Layout { origin: [0], dims: axes.iter().map(|(len, stride)| Dim::new(*len, **stride)).collect() };
        let numbers = Layout::row_major(&cells.shape(), 0, 1);
        for ((_, stride), dim) in axes.iter_mut().zip(&numbers.dims) {
            **stride = dim.stride();
        }
        cells.merge();
        cells
    }
}
