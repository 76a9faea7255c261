//! Turns bytes into arguments: mostly valid, often empty or broadcast, and often of a kind that has its own kernel.

use super::data::{Data, with_len};
use super::element::{Bits, Dtype, How, Rule};
use super::layout::{Layout, Layouts};

/// The bytes make the decisions, and seed the bulk data.
pub struct Draw<'a> {
    bytes: std::slice::Iter<'a, u8>,
    state: u64,
}

/// Few drawn arrays are larger.
pub const MOST: usize = 20_000;

/// The number of elements, as if no axis were empty.
pub fn extent(shape: &[usize]) -> usize {
    shape.iter().map(|&len| len.max(1)).product()
}

/// A shape with one of its axes.
pub struct Along {
    pub shape: Vec<usize>,
    pub axis: usize,
    /// The axis as the caller spells it, which is now and then out of range.
    pub spelt: isize,
}

impl Along {
    pub fn len(&self) -> usize {
        self.shape[self.axis]
    }

    /// How long the axis may grow.
    pub fn room(&self) -> usize {
        MOST * self.len().max(1) / extent(&self.shape)
    }

    pub fn with_len(&self, len: usize) -> Vec<usize> {
        with_len(&self.shape, self.axis, len)
    }
}

/// The outline of a write along an axis.
pub struct Updates {
    pub along: Along,
    /// How many slices are written.
    pub count: usize,
    pub rule: Rule,
}

/// Decisions.
impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: bytes.iter(), ..Self::seeded(bytes) }
    }

    /// The bytes are only a seed, so a change to one changes every decision.
    pub fn seeded(bytes: &[u8]) -> Self {
        Self { bytes: [].iter(), state: bytes.iter().fold(1, |state, &byte| state.wrapping_mul(257) ^ u64::from(byte)) }
    }

    /// SplitMix64.
    pub fn random(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        let byte = self.bytes.next().filter(|_| bound <= 100).map(|&byte| usize::from(byte));
        byte.unwrap_or_else(|| self.random() as usize) % bound.max(1)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.below((most + 1).saturating_sub(least))
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn layout(&mut self) -> Layout {
        use Layout::*;
        let permuted = Permuted(self.below(5040));
        self.pick(&[RowMajor, Broadcast, Broadcast, ColumnMajor, LastAxisFirst, permuted, Reversed, Stepped, Cropped])
    }

    /// Often all alike, which is when the fastest paths are taken.
    pub fn layouts(&mut self) -> Layouts {
        match self.below(10) {
            0 | 1 => Layouts::all(Layout::RowMajor),
            2 => Layouts::all(Layout::ColumnMajor),
            3 => Layouts::all(self.layout()),
            _ => Layouts {
                array: self.layout(),
                values: self.layout(),
                indices: self.layout(),
                destination: self.layout(),
            },
        }
    }
}

/// Shapes and axes.
impl Draw<'_> {
    pub fn len(&mut self, room: usize) -> usize {
        let most = self.pick(&[1, 3, 4, 4, 4, 20, 20, 70, 300, 3000, MOST]);
        if self.one_in(40) { 0 } else { self.between(1, most.min(room)) }
    }

    /// A shape of at most `room` elements.
    pub fn shape(&mut self, least_rank: usize, room: usize) -> Vec<usize> {
        match self.below(8) {
            6 if room >= 1000 => self.short_lanes(room),
            7 if room >= 1000 => self.short_and_long_axes(room),
            _ => self.any_shape(least_rank, room),
        }
    }

    pub fn any_shape(&mut self, least_rank: usize, mut room: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 7]).max(least_rank) {
            let len = self.len(room);
            room /= len.max(1);
            shape.insert(self.below(shape.len() + 1), len);
        }
        shape
    }

    /// Hundreds of rows of 2 to 32 elements.
    fn short_lanes(&mut self, room: usize) -> Vec<usize> {
        let widest = self.pick(&[4, 8, 16, 32]);
        let width = self.between(2, widest);
        let rows = self.between(100, 500).min(room / width);
        if self.one_in(4) { vec![3, rows / 3, width] } else { vec![rows, width] }
    }

    /// Rank 3 or 4, with one or two axes that are longer than a tile of a transposition.
    fn short_and_long_axes(&mut self, mut room: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        let lens: &[usize] = self.pick(&[&[5, 5, 150][..], &[4, 40, 70], &[3, 4, 5, 100], &[2, 3, 24, 40]]);
        for &most in lens {
            let len = self.between(most / 3 + 1, most).min(room);
            room /= len;
            shape.insert(self.below(shape.len() + 1), len);
        }
        shape
    }

    /// Now and then, a shape that does not fit.
    pub fn spoil(&mut self, shape: &[usize]) -> Vec<usize> {
        let mut shape = shape.to_vec();
        if self.one_in(30) {
            match self.below(shape.len() + 1) {
                0 => shape.insert(0, 2),
                axis => shape[axis - 1] += 1,
            }
        }
        shape
    }

    /// A shape that broadcasts to `shape`.
    fn shrink(&mut self, shape: &[usize], keep_rank: bool) -> Vec<usize> {
        if self.one_in(2) {
            return shape.to_vec();
        }
        let skipped = if keep_rank { 0 } else { self.below(shape.len() + 1) };
        shape[skipped..].iter().map(|&len| if self.one_in(3) { 1 } else { len }).collect()
    }

    /// A shape that broadcasts to `shape`, unless it is spoilt.
    pub fn operand_shape(&mut self, shape: &[usize], keep_rank: bool) -> Vec<usize> {
        let shape = self.shrink(shape, keep_rank);
        self.spoil(&shape)
    }

    pub fn spell(&mut self, axis: usize, rank: usize) -> isize {
        let rank = rank as isize;
        if self.one_in(40) { self.pick(&[rank, -1 - rank]) } else { axis as isize - self.pick(&[0, rank]) }
    }

    /// The last axis is the likeliest.
    pub fn along(&mut self, room: usize) -> Along {
        let shape = self.shape(1, room);
        let axis = if self.one_in(4) { shape.len() - 1 } else { self.below(shape.len()) };
        Along { spelt: self.spell(axis, shape.len()), shape, axis }
    }

    /// Short lanes and their axis, which is the last.
    pub fn along_short_lanes(&mut self, most_lanes: usize, most_len: usize) -> Along {
        let mut shape = self.short_lanes(MOST);
        shape[0] = shape[0].min(most_lanes);
        let axis = shape.len() - 1;
        shape[axis] = self.between(2, most_len);
        Along { spelt: self.spell(axis, shape.len()), shape, axis }
    }

    /// Often far fewer updates than slots, or far more. Those favour the rules that keep something for each slot.
    pub fn updates(&mut self, dtype: Dtype) -> Updates {
        let mut rule = self.rule(dtype);
        if !self.one_in(3) {
            let along = self.along(MOST);
            return Updates { count: self.len(along.room()), along, rule };
        }
        let widest = self.pick(&[1, 1, 4, 40, 300]);
        let width = self.between(1, widest);
        let many = self.between(MOST / 16 / width, MOST / 2 / width);
        let few = self.between(1, (many / 8).min(12));
        let (len, count) = self.pick(&[(many, few), (few, many)]);
        let (shape, axis) = match self.below(3) {
            0 if width == 1 => (vec![len], 0),
            1 => (vec![width, len], 1),
            _ => (vec![len, width], 0),
        };
        if dtype.hows().contains(&How::Mean) {
            rule.how = self.pick(&[rule.how, rule.how, How::Mean, How::WideSum]);
        }
        rule.include_self = self.one_in(2);
        Updates { along: Along { spelt: self.spell(axis, shape.len()), shape, axis }, count, rule }
    }

    pub fn rule(&mut self, dtype: Dtype) -> Rule {
        Rule { how: self.pick(dtype.hows()), include_self: !self.one_in(4) }
    }

    /// The shapes of the parts of a `cat`, and its axis. Often they are many, and narrow on the last axis.
    pub fn parts(&mut self) -> (Vec<Vec<usize>>, isize) {
        let are_many = self.one_in(4);
        let along = if are_many { self.along_short_lanes(150, 4) } else { self.along(MOST / 4) };
        let count = if are_many { self.between(2, 40) } else { self.few_parts() };
        let widest = if are_many { self.pick(&[1, along.len()]) } else { self.pick(&[1, 1, 7, along.len()]) };
        let are_alike = self.one_in(4);
        let mut shapes = Vec::new();
        for _ in 0..count {
            let widest = widest.min(along.room() / 4);
            shapes.push(match self.below(20) {
                _ if are_alike => along.with_len(widest),
                18 => along.with_len(0),
                19 => vec![0],
                _ => along.with_len(self.between(1, widest)),
            });
        }
        self.spoil_one(&mut shapes);
        (shapes, along.spelt)
    }

    pub fn few_parts(&mut self) -> usize {
        self.pick(&[0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 9])
    }

    pub fn spoil_one(&mut self, shapes: &mut [Vec<usize>]) {
        if let Some(shape) = shapes.get_mut(self.below(shapes.len())) {
            *shape = self.spoil(shape);
        }
    }
}

/// Arrays.
impl Draw<'_> {
    /// Now and then the array is constant along some axes, so that it can be laid out as a broadcast.
    pub fn array(&mut self, dtype: Dtype, shape: &[usize], element: &mut dyn FnMut(u64) -> Bits) -> Data {
        let own = if self.one_in(3) { self.shrink(shape, true) } else { shape.to_vec() };
        let mut bits = Vec::new();
        for _ in 0..own.iter().product() {
            bits.push(element(self.random()));
        }
        Data::new(dtype, &own, bits).broadcast(shape).unwrap()
    }

    pub fn values(&mut self, dtype: Dtype, shape: &[usize]) -> Data {
        self.array(dtype, shape, &mut |random| dtype.sample(random))
    }

    /// Values of which all, or nearly all, tie with many others.
    pub fn ties(&mut self, dtype: Dtype, shape: &[usize]) -> Data {
        let percent = self.pick(&[90, 100, 100]);
        let mut element = |random: u64| {
            if (random >> 32) % 100 < percent { dtype.tied(random) } else { dtype.sample(random) }
        };
        self.array(dtype, shape, &mut element)
    }

    /// Values to put in order: spread, tied, awkward or close together, and now and then in order already.
    pub fn keys(&mut self, dtype: Dtype, shape: &[usize]) -> Data {
        let kind = self.below(6);
        let centre = dtype.sample(self.random());
        let spread = self.pick(&[2, 5, 40, 3000]);
        let percent_awkward = self.pick(&[0, 0, 0, 1, 10, 100]);
        let mut keys = self.array(dtype, shape, &mut |random| match kind {
            _ if (random >> 32) % 100 < percent_awkward => dtype.awkward(random),
            0 => dtype.tied(random),
            1 => dtype.truncated(random.into()),
            2 | 3 => dtype.truncated(centre.wrapping_add((random % spread).into())),
            _ => dtype.sample(random),
        });
        match self.below(12) {
            10 => keys.bits.sort_by(|&a, &b| dtype.order(a, b)),
            11 => keys.bits.sort_by(|&a, &b| dtype.order(b, a)),
            _ => {}
        }
        keys
    }

    /// The destination of a write and its values, which have the shape `of_values` or are a scalar.
    pub fn terms(&mut self, dtype: Dtype, rule: Rule, shape: &[usize], of_values: &[usize]) -> (Data, Data) {
        let of_values = if self.one_in(8) { &[] } else { of_values };
        if self.one_in(if matches!(rule.how, How::Min | How::Max) { 3 } else { 12 }) {
            return (self.ties(dtype, shape), self.ties(dtype, of_values));
        }
        let mut values = self.values(dtype, of_values);
        // Among many terms there is always a NaN, and it would hide the rest.
        if self.one_in(2) {
            values.bits.iter_mut().filter(|bits| dtype.is_nan(**bits)).for_each(|bits| *bits = dtype.tied(0));
        }
        (self.values(dtype, shape), values)
    }

    /// Of any density, and often in runs.
    pub fn mask(&mut self, shape: &[usize]) -> Data {
        let longest_run = self.pick(&[1, 1, 1, 1, 8, 70, 300, 3000]);
        let percents: &[u64] = if longest_run == 1 { &[0, 2, 10, 50, 50, 50, 90, 99, 100] } else { &[20, 50, 80] };
        let percent = self.pick(percents);
        let mut flag = false;
        let mut left_in_run = 0;
        self.array(Dtype::Bool, shape, &mut |random| {
            if left_in_run == 0 {
                flag = random % 100 < percent;
                left_in_run = 1 + (random >> 32) % longest_run;
            }
            left_in_run -= 1;
            flag.into()
        })
    }

    /// Positions on an axis of `len`: uniform, sorted, consecutive, skewed or constant.
    pub fn index(&mut self, shape: &[usize], len: usize, wraps: bool) -> Data {
        let dtype = self.index_type();
        let least = if wraps && matches!(dtype, Dtype::I64 | Dtype::I32) && self.one_in(2) { -(len as i64) } else { 0 };
        let end = if dtype == Dtype::U8 { len.min(256) } else { len };
        let span = (end as i64 - least).max(1) as u64;
        let start = self.random() % span;
        let spread = self.below(8);
        let mut count = 0;
        let mut index = self.array(dtype, shape, &mut |random| {
            count += 1;
            let step = match spread {
                0 => 0,
                1 => count,
                2 => (random % span) >> ((random >> 32) % 16),
                _ => random % span,
            };
            (least + ((start + step) % span) as i64) as Bits
        });
        if matches!(spread, 3 | 4) {
            index.bits.sort_by_key(|&bits| bits as i64);
        }
        self.misplace(index, &[len as i64, least - 1])
    }

    /// Counts below `bound`, which are often mostly zero.
    pub fn counts(&mut self, shape: &[usize], bound: usize) -> Data {
        let dtype = self.index_type();
        let percent_zero = self.pick(&[0, 0, 0, 80, 97]);
        let counts = self.array(dtype, shape, &mut |random| {
            if (random >> 32) % 100 < percent_zero { 0 } else { (random % bound.max(1) as u64).into() }
        });
        self.misplace(counts, &[-1])
    }

    /// Where each of so many groups starts among `len` slices, and their end.
    pub fn offsets(&mut self, groups: usize, len: usize) -> Data {
        let mut offsets = self.index(&[groups + 1], len + 1, false);
        offsets.bits.iter_mut().for_each(|bits| *bits = (*bits).min(len as Bits));
        offsets.bits.sort_unstable();
        offsets.bits[groups] = len as Bits;
        offsets.bits[0] = 0;
        self.misplace(offsets, &[-1, 1])
    }

    fn index_type(&mut self) -> Dtype {
        self.pick(&[Dtype::I64, Dtype::I32, Dtype::U8, Dtype::Usize])
    }

    /// Now and then makes one integer `wrong`, most often the last. The type widens if it must.
    fn misplace(&mut self, mut integers: Data, wrong: &[i64]) -> Data {
        let count = integers.bits.len();
        if count > 0 && self.one_in(25) {
            let at = if self.one_in(3) { self.below(count) } else { count - 1 };
            integers.bits[at] = self.pick(wrong) as Bits;
        }
        if integers.bits.iter().any(|&bits| integers.dtype.truncated(bits) != bits) {
            integers.dtype = Dtype::I64;
        }
        integers
    }
}
