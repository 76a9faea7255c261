//! Rows whose borders are short. Each is written whole, where the segments would each take a pass.

use core::ops::Range;

use super::border::{Border, Segment, extended_axes, segments, source_among};
use crate::kernel::support::{Memory, Transfer, outflow};
use crate::simd::pieces::{self, Bordered};
use crate::simd::{Word, by_width, stream};
use crate::strided::{Dim, Few, Grid, Layout};
use crate::tuning::{
    BORDERED_AHEAD, BORDERED_ROW, CACHE_LINE, COMPOSED_BYTES, COMPOSED_ROW, FLOODS_CACHE, LONG_COPY, SHORT_BORDERS,
};

/// How each *row*, which is the axes from `axis` on, comes from a contiguous one of the source.
pub(super) struct Rows {
    pub axis: usize,
    /// The offset of each element of both borders. Those of a constant mean nothing.
    borders: Few<usize, SHORT_BORDERS>,
    /// How many of those come before the stretch.
    before: usize,
    first: usize,
    len: usize,
    /// The elements of a source row.
    source_len: usize,
    /// How many rows ahead to prefetch, if any.
    ahead: isize,
}

impl Rows {
    /// `None` unless the rows suit. `size` is the bytes of an element, and the source has some.
    pub fn of<T>(out: &Layout, src: &Layout, before: &[usize], border: &Border<T>, size: usize) -> Option<Self> {
        let axis = extended_axes(out, src, before).next_back()?;
        let source_row = Layout { origin: [0], dims: Few::from_slice(&src.dims[axis..]) };
        if source_row.flat_stride() != Some(1) || out.lens().take(axis).all(|len| len == 1) {
            return None;
        }
        let unit = source_row.len() / src.dims[axis].len;
        let all = segments(0..out.dims[axis].len, before[axis], src.dims[axis].len, border);
        let is_forward = |segment: &&Segment| matches!(segment.source, Some((_, 1)));
        let longest = *all.iter().filter(is_forward).max_by_key(|segment| segment.len)?;
        let is_short = (out.dims[axis].len - longest.len) * unit <= SHORT_BORDERS;
        // A second stretch that long is quicker as a block of its own.
        let stretches = all.iter().filter(is_forward).filter(|segment| segment.len * unit * size >= BORDERED_ROW);
        if !is_short || stretches.map(|segment| segment.times).sum::<usize>() != 1 {
            return None;
        }
        let mut borders = Few::new();
        for at in (0..longest.at).chain(longest.at + longest.len..out.dims[axis].len) {
            let position = source_among(&all, at);
            borders.extend(position * unit..(position + 1) * unit);
        }
        let first = longest.source?.0 * unit;
        let len = longest.len * unit;
        let source_len = source_row.len();
        assert_eq!(borders.len() + len, out.dims[axis].len * unit);
        assert!(first + len <= source_len && borders.iter().all(|&offset| offset < source_len));
        // The processor's own prefetcher keeps up with shorter rows, and follows longer ones.
        let is_far = out.len() * size >= FLOODS_CACHE && (2 * CACHE_LINE..LONG_COPY).contains(&(len * size));
        let ahead = if is_far { BORDERED_AHEAD.div_ceil(len * size) as isize } else { 0 };
        Some(Self { axis, borders, before: longest.at * unit, first, len, source_len, ahead })
    }

    /// Panics unless the transfer moves primitives.
    ///
    /// # Safety
    /// - The rows are of the transfer's arrays, and contiguous in both.
    /// - `starts` pairs whole ones that no other thread is writing.
    /// - If the border is a constant, it is offset 0 of its own transfer's source.
    pub unsafe fn write(&self, transfer: &Transfer<'_>, border: &Border<Transfer<'_>>, starts: Grid<2>) {
        let width = transfer.op().moved_width().expect("only primitives have such rows");
        // SAFETY: the words are the width of the primitives, and the other conditions are this function's own.
        unsafe { by_width!(width, T => self.write_words::<T>(transfer, border, starts)) }
    }

    /// # Safety
    /// The conditions of [`Self::write`], and the primitives have the width of `T`.
    unsafe fn write_words<T: Word>(&self, transfer: &Transfer<'_>, border: &Border<Transfer<'_>>, mut starts: Grid<2>) {
        let constant = match border {
            // SAFETY: the constant is a primitive of this width, at offset 0.
            Border::Constant(constant) => Some(unsafe { constant.src().slice::<T>(0, 1)[0] }),
            _ => None,
        };
        let (before, after) = self.borders.split_at(self.before);
        let row = Bordered { before, first: self.first, len: self.len, after };
        let width = self.borders.len() + self.len;
        let write = |slots: Memory<'_>, origin: [isize; 2], rows: Dim<2>, ahead: isize| {
            let addresses =
                |[dst, src]: [isize; 2]| (slots.run::<T>(dst, width), transfer.src().run::<T>(src, self.source_len));
            // In debug builds, finding the last row checks it too.
            addresses(rows.advance(origin, rows.len - 1));
            let (dst, src) = addresses(origin);
            // SAFETY: it is given whole rows of both sides, and `of` asserted that the offsets and slots fit one.
            unsafe { pieces::bordered(dst, src, rows.into(), &row, constant, ahead) };
        };
        let row_bytes = width * size_of::<T>();
        let composes = transfer.op().floods && row_bytes >= COMPOSED_ROW && stream::composing_pays(false);
        starts.merge();
        starts.runs(0..starts.len(), |origin, rows| {
            let has_no_gaps = rows.strides[0] == width as isize;
            if !(composes && has_no_gaps && outflow::fits(rows.len, row_bytes)) {
                return write(transfer.dst(), origin, rows, self.ahead);
            }
            let mut fill = |stage: Memory<'_>, band: Range<usize>| {
                let [_, src] = rows.advance(origin, band.start);
                write(stage, [0, src], rows.with_len(band.len()), 0);
            };
            // SAFETY: the rows lie one after another in the destination, and `fill` writes each of its own whole.
            unsafe { outflow::compose(transfer.dst(), origin[0], width, 0..rows.len, COMPOSED_BYTES, &mut fill) };
        });
    }
}
