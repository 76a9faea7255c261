//! Turns index arrays into the table offsets of their picks, and checks them on the way.

use core::cmp::Reverse;
use core::ops::Range;

use crate::kernel::select::nest::{Direction, LoopNest, StreamRows};
use crate::kernel::select::offset_list::OffsetList;
use crate::kernel::select::selection::{BadIndex, Picker, Selection};
use crate::kernel::support::{Integers, Order, RawOp};
use crate::simd::index::Bounds;
use crate::simd::indexed::{CellMatrix, Indices};
use crate::simd::{Lookahead, offsets};
use crate::strided::{Dim, Few, Grid, Layout, View};

/// One index array, and how it moves through its array.
#[derive(Clone)]
struct Term<'a> {
    indices: Integers<'a>,
    bounds: Bounds,
    stride: isize,
}

/// The index arrays of a selection.
pub(in crate::kernel::select) struct Terms<'a> {
    table: Few<Term<'a>, 4>,
    /// The positions that the picks read, if they do not walk the stream.
    stream: Option<Term<'a>>,
}

impl<'a> Terms<'a> {
    /// Each is broadcast to `shape`, which is the selection's or a part's. Panics unless they are its picked axes.
    #[inline]
    pub fn of(selection: &'a Selection<'_>, shape: &[usize], table: &Layout, stream: &Layout) -> Self {
        let Picker::Indices { arrays, end, .. } = &selection.picker else { unreachable!("the picker has indices") };
        assert!(selection.picked_axes().eq(arrays.iter().map(|index| index.axis)));
        let spread = |view: &View<'a, ()>| {
            let mut spread = view.broadcast(&shape[..*end]).expect("the plan broadcast the indices");
            (*end..shape.len()).for_each(|axis| spread.insert_axis(axis, shape[axis]));
            spread
        };
        let term = |indices: &Integers<'a>, bounds: Bounds, along: Dim| Term {
            indices: indices.rearranged(spread),
            bounds,
            stride: along.stride(),
        };
        let reading = |(axis, list): (usize, _)| term(list, Bounds::below(stream.dims[axis].len), stream.dims[axis]);
        let mut terms = Self { table: Few::new(), stream: selection.reading().map(reading) };
        for index in arrays {
            terms.table.push(term(&index.values, index.bounds(table), table.dims[index.axis]));
        }
        terms
    }

    pub fn narrowed(&self, axis: usize, range: Range<usize>) -> Self {
        self.rearranged(|view| view.narrowed(axis, range.clone()))
    }

    pub fn with_axis_first(&self, axis: usize) -> Self {
        self.rearranged(|view| view.clone().with_axis_first(axis))
    }

    #[inline]
    fn rearranged(&self, change: impl Fn(&View<'a, ()>) -> View<'a, ()>) -> Self {
        let mut terms = Self { table: Few::new(), stream: self.stream.as_ref().map(|term| term.rearranged(&change)) };
        self.table.iter().for_each(|term| terms.table.push(term.rearranged(&change)));
        terms
    }

    fn vary_along(&self, axis: usize) -> bool {
        self.table.iter().chain(&self.stream).any(|term| term.indices.layout().dims[axis].stride() != 0)
    }
}

impl<'a> Term<'a> {
    #[inline]
    fn rearranged(&self, change: impl FnOnce(&View<'a, ()>) -> View<'a, ()>) -> Self {
        Self { indices: self.indices.rearranged(change), ..*self }
    }

    /// The axis of the table that it picks from.
    fn cells(&self) -> Dim {
        Dim::new(self.bounds.len, self.stride)
    }
}

/// The cells of a term that steps by any stride and its indices, if those are contiguous.
#[inline]
fn spaced<'a>(term: &Term<'a>) -> Option<(usize, Indices<'a>)> {
    let Indices::Wide(cells) = term.indices.contiguous(term.bounds.len)? else { return None };
    Some((term.bounds.len, Indices::Spaced { cells, step: term.stride }))
}

/// The span of the matrix that two terms pick from and their indices, if those are contiguous and one steps by 1.
#[inline]
fn points<'a>(first: &Term<'a>, second: &Term<'a>) -> Option<(usize, Indices<'a>)> {
    let [rows, cols] = match (first.stride, second.stride) {
        (_, 1) => [first, second],
        (1, _) => [second, first],
        _ => return None,
    };
    let matrix = CellMatrix { height: rows.bounds.len, width: cols.bounds.len, pitch: rows.stride.try_into().ok()? };
    match (rows.indices.contiguous(matrix.height)?, cols.indices.contiguous(matrix.width)?) {
        (Indices::Wide(rows), Indices::Wide(cols)) => Some((matrix.span()?, Indices::Points { rows, cols, matrix })),
        _ => None,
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
    pub fn with_nest(grid: &Grid<2>, terms: &Terms<'a>, direction: Direction, op: &RawOp<'_>) -> (Self, LoopNest) {
        // The order matters on an axis that an index varies along, or that comes back to the same slot.
        let order_matters = |(axis, dim): (usize, &Dim<2>)| {
            let comes_back = direction == Direction::Write && dim.strides[0] == 0 && dim.len > 1;
            terms.vary_along(axis) || comes_back || op.order == Order::RowMajor
        };
        let is_picked: Few<bool> = grid.dims.iter().enumerate().map(order_matters).collect();
        let cells: Few<Dim> = terms.table.iter().map(Term::cells).collect();
        let mut nest = LoopNest::new(grid, |axis| is_picked[axis], &cells, op);
        if let Some(term) = &terms.stream {
            nest.stream_spread = term.bounds.len.saturating_mul(term.stride.unsigned_abs()).saturating_mul(op.size);
        }

        let terms = terms.rearranged(|view| view.keep_axes(|axis| is_picked[axis]).merged());
        let mut decoder = Self { walked: Layout::point([0]), terms };
        for (dim, _) in grid.dims.iter().zip(&is_picked).filter(|&(_, &picked)| picked) {
            decoder.walked.dims.push(Dim::new(dim.len, dim.strides[0]));
        }
        decoder.walked.merge();
        (decoder, nest)
    }

    /// The number of picks.
    #[inline]
    pub fn len(&self) -> usize {
        self.walked.len()
    }

    #[cfg(feature = "rayon")]
    pub fn arrays(&self) -> usize {
        self.terms.table.len() + usize::from(self.terms.stream.is_some())
    }

    /// Computes the table offsets of the picks from `first` on. If it succeeds, each is a cell of the table: this is
    /// the check that the kernel's `unsafe` code relies on, whatever the plan has checked before.
    #[inline]
    pub fn decode(&self, first: usize, offsets: &mut [isize]) -> Result<(), BadIndex> {
        let walks = self.walked.dims.iter().any(|dim| dim.stride() != 0);
        if walks {
            offsets::list(&self.walked, first, offsets);
        }
        for (k, term) in self.terms.table.iter().enumerate() {
            if !term.indices.to_offsets(first, term.bounds, term.stride, k == 0 && !walks, offsets) {
                return Err(BadIndex);
            }
        }
        Ok(())
    }

    /// Lists the stream offsets of the picks from `first` on. If it succeeds, each is a position of the stream.
    #[inline]
    pub fn list_stream(&self, nest: &LoopNest, first: usize, offsets: &mut [isize]) -> Result<(), BadIndex> {
        offsets::list(&nest.picks, first, offsets);
        self.read_stream(first, false, offsets)
    }

    /// [`Self::list_stream`] with no list if they are evenly spaced.
    #[inline]
    pub fn stream_rows<'s>(
        &self,
        nest: &LoopNest,
        picks: Range<usize>,
        spare: &'s mut OffsetList,
    ) -> Result<StreamRows<'s>, BadIndex> {
        if self.terms.stream.is_none() {
            return Ok(nest.stream_rows(picks.start, picks.len(), spare));
        }
        let listed = spare.first(picks.len());
        if nest.picks.flat_stride() == Some(0) {
            self.read_stream(picks.start, true, listed)?;
        } else {
            self.list_stream(nest, picks.start, listed)?;
        }
        Ok(StreamRows::Listed(listed))
    }

    #[inline]
    fn read_stream(&self, first: usize, replace: bool, offsets: &mut [isize]) -> Result<(), BadIndex> {
        match &self.terms.stream {
            Some(term) if !term.indices.to_offsets(first, term.bounds, term.stride, replace, offsets) => Err(BadIndex),
            _ => Ok(()),
        }
    }

    /// Where to prefetch the first and the last index array from a pick on.
    #[inline]
    pub fn lookahead(&self, pick: usize) -> [Lookahead; 2] {
        let Terms { table, stream } = &self.terms;
        [&table[0], stream.as_ref().unwrap_or(&table[table.len() - 1])].map(|term| term.indices.lookahead(pick))
    }

    /// The length of the lanes, if a single index picks from contiguous ones.
    #[inline]
    pub fn lane_len(&self) -> Option<usize> {
        let [Term { stride: 1, bounds, .. }] = self.terms.table[..] else { return None };
        Some(bounds.len)
    }

    /// The cells that the indices pick from and the indices, if those are contiguous and the cells are single
    /// elements or whole rows with no gaps.
    #[inline]
    pub fn contiguous_indices(&self, row: usize) -> Option<(usize, Indices<'a>)> {
        let contiguous =
            |term: &Term<'a>| term.indices.contiguous(term.bounds.len).filter(|_| term.stride == row as isize);
        let term = match &self.terms.table[..] {
            [term] if row == 1 && term.stride != 1 && self.terms.stream.is_none() => return spaced(term),
            [term] => term,
            [first, second] if row == 1 && self.terms.stream.is_none() => return points(first, second),
            _ => return None,
        };
        let Some(source) = &self.terms.stream else { return Some((term.bounds.len, contiguous(term)?)) };
        let (Indices::Narrow(cells), Indices::Narrow(sources)) = (contiguous(term)?, contiguous(source)?) else {
            return None;
        };
        Some((term.bounds.len, Indices::Reading { cells, sources, rows: source.bounds.len }))
    }

    /// Makes it give the *number* of each pick's cell in place of its offset, and returns the layout of those cells.
    pub fn number_cells(&mut self) -> Layout {
        let walked =
            self.walked.dims.iter_mut().filter(|dim| dim.stride() != 0).map(|dim| (dim.len, &mut dim.strides[0]));
        let indexed = self.terms.table.iter_mut().map(|term| (term.bounds.len, &mut term.stride));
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
