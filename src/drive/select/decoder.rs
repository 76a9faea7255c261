//! Turns indices, masks and counts into blocks of positions in the table.

use core::ops::Range;

use super::walk::{Chooser, Index};
use crate::drive::tally::{Piece, Tally};
use crate::kernel::ahead::Stream;
use crate::kernel::index::{self, Beyond};
use crate::memory::Scratch;
use crate::strided::{Address, Dim, Few, Layout, Locator, chunks};

/// What positions mean: position `p` is the offset `first + p * pitch` in the table, if it is below `len`.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub first: isize,
    pub pitch: isize,
    pub len: usize,
}

impl Scale {
    /// How far the positions reach, among elements of `size`.
    pub fn bytes(self, size: usize) -> usize {
        self.len.saturating_mul(self.pitch.unsigned_abs() * size)
    }

    fn of_axis(axis: Dim) -> Self {
        Self { first: 0, pitch: axis.stride(), len: axis.len }
    }

    /// For positions that are offsets of a layout, counted from its least.
    fn of_offsets(layout: &Layout) -> Self {
        let [least, greatest] = layout.extremes();
        Self { first: least, pitch: 1, len: greatest.abs_diff(least) + 1 }
    }
}

#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
enum Source<'a> {
    /// The offsets that the arrays give are added to those of `base`.
    Indices {
        arrays: Few<Index<'a>, 4>,
        base: Option<Layout>,
    },
    Repeats {
        tally: &'a Tally<'a>,
        piece: Piece,
        locator: Option<Locator>,
    },
}

/// It numbers the picks in the row-major order of the picked axes.
pub(super) struct Decoder<'a> {
    source: Source<'a>,
    pub scale: Scale,
    pub picks: Range<usize>,
}

impl<'a> Decoder<'a> {
    /// `axes` are the picked ones in the order to go through them, and `walked` is how the table moves along those.
    pub fn new(chooser: &Chooser<'a>, axes: &[usize], mut walked: Layout) -> Self {
        let indices = match chooser {
            Chooser::Indices(indices) => indices,
            Chooser::Repeats { tally, piece, table, .. } => {
                let is_flat = table.dims.len() <= 1;
                let scale = if is_flat { Scale::of_axis(table.last()) } else { Scale::of_offsets(table) };
                let locator = (!is_flat).then(|| Locator::new(&Layout { origin: [-scale.first], ..table.clone() }));
                let source = Source::Repeats { tally, piece: piece.clone(), locator };
                return Self { source, scale, picks: piece.picks.clone() };
            }
        };
        let mut arrays = indices.clone();
        arrays.iter_mut().for_each(|array| array.values = array.values.rearranged(|view| view.on_axes(axes).merged()));
        let picks = 0..walked.len();
        let stays = walked.dims.iter().all(|dim| dim.stride() == 0);
        if let ([array], true) = (&arrays[..], stays) {
            let scale = Scale::of_axis(Dim::new(array.bounds.len, array.stride));
            arrays[0].stride = 1;
            return Self { source: Source::Indices { arrays, base: None }, scale, picks };
        }
        walked.origin = [0];
        let mut reach = walked.clone();
        reach.dims.extend(arrays.iter().map(|array| Dim::new(array.bounds.len, array.stride)));
        let scale = Scale::of_offsets(&reach);
        walked.origin = [-scale.first];
        walked.merge();
        let base = (!stays || scale.first != 0 || arrays.is_empty()).then_some(walked);
        Self { source: Source::Indices { arrays, base }, scale, picks }
    }

    /// The one array whose indices are their own positions unless they are invalid, which the kernel finds.
    fn verbatim(&self) -> Option<&Index<'a>> {
        let Source::Indices { arrays, base: None } = &self.source else { return None };
        let [array] = &arrays[..] else { return None };
        let is_unsigned = !array.values.of.is_signed;
        let is_verbatim =
            array.bounds.beyond == Beyond::Invalid || (array.bounds.beyond == Beyond::FromEnd && is_unsigned);
        is_verbatim.then_some(array)
    }

    /// How many picks to decode at a time, if nothing else has a say.
    pub fn block_len(&self) -> usize {
        let blocks = match &self.source {
            _ if self.is_free() => return usize::MAX,
            Source::Indices { arrays, .. } => arrays.iter().map(|array| array.values.block_len()).max(),
            Source::Repeats { .. } => None,
        };
        blocks.unwrap_or(crate::machine::tuned(crate::drive::integers::BLOCK))
    }

    /// The indices from a pick on, if they are too many for the cache, as streams beside a plane that starts there.
    pub fn upcoming(&self, pick: usize, plane: Address) -> Option<[Stream; 2]> {
        let Source::Indices { arrays, .. } = &self.source else { return None };
        let mut streams = arrays.iter().filter_map(|array| array.values.upcoming(pick)).map(|(first, size)| Stream {
            offset: first.get::<u8>().addr().wrapping_sub(plane.get::<u8>().addr()).cast_signed(),
            step: size as isize,
        });
        Some([streams.next().filter(|_| !self.is_free())?, streams.next().unwrap_or_default()])
    }

    /// Whether a block costs nothing, and may have any length.
    pub fn is_free(&self) -> bool {
        self.verbatim().is_some_and(|array| array.values.are_read_in_place())
    }

    /// Shows `visit` at most so many positions at a time, with the number of the first pick, while it returns true.
    /// Says whether it came to the end. Each position is valid, or is not below the scale's length.
    pub fn all(&self, most: usize, visit: &mut dyn FnMut(usize, &[u64]) -> bool) -> bool {
        let Source::Repeats { tally, piece, locator } = &self.source else {
            return self.all_among(self.picks.clone(), most, visit);
        };
        tally.for_each_block(piece, most, &mut |first, positions| {
            locator.iter().for_each(|locator| locator.locate(positions));
            assert!(visit(first, positions), "a tally has only valid positions");
        });
        true
    }

    /// [`Self::all`] for some of the picks. Panics if a tally picks.
    pub fn all_among(&self, picks: Range<usize>, most: usize, visit: &mut dyn FnMut(usize, &[u64]) -> bool) -> bool {
        let Source::Indices { arrays, base } = &self.source else { panic!("a tally is read from its start") };
        let mut stages: [[Scratch; 2]; 2] = Default::default();
        let [stages, more_stages] = &mut stages;
        let mut blocks = chunks(picks, most);
        if let Some(array) = self.verbatim() {
            return blocks.all(|picks| visit(picks.start, array.values.read(picks, stages)));
        }
        let mut stage = Scratch::default();
        blocks.all(|picks| {
            let positions = stage.stage(picks.len());
            base.iter().for_each(|base| base.list(picks.clone(), positions));
            let are_valid = arrays.chunks(2).enumerate().all(|(k, pair)| {
                let adds = k > 0 || base.is_some();
                match pair {
                    [a, b] => index::decode(
                        [a.term(picks.clone(), stages), b.term(picks.clone(), more_stages)],
                        adds,
                        positions,
                    ),
                    _ => index::decode([pair[0].term(picks.clone(), stages)], adds, positions),
                }
            });
            are_valid && visit(picks.start, positions)
        })
    }
}
