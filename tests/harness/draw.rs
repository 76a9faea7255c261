//! Turns bytes into a call: mostly valid, often empty or broadcast, and often long enough to fill several blocks.

use ndarray::{ArrayD, Slice};

use super::case::{Case, Index, Item, Op};
use super::element::Element;
use super::model;

/// The bytes make the decisions, and seed the bulk data.
pub struct Draw<'a> {
    bytes: std::slice::Iter<'a, u8>,
    state: u64,
}

/// No drawn array is larger.
const MOST: usize = 20_000;

impl<'a> Draw<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes: bytes.iter(),
            state: bytes.iter().fold(1, |state, &byte| state.wrapping_mul(257) ^ u64::from(byte)),
        }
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

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    fn len(&mut self, room: usize) -> usize {
        let most = self.pick(&[1, 3, 4, 4, 4, 20, 20, 70, 300, 3000, MOST]);
        if self.one_in(40) { 0 } else { 1 + self.below(most.min(room)) }
    }

    pub fn shape(&mut self, least_rank: usize, mut room: usize) -> Vec<usize> {
        let mut shape = Vec::new();
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 4, 7]).max(least_rank) {
            let (len, at) = (self.len(room), self.below(shape.len() + 1));
            room /= len.max(1);
            shape.insert(at, len);
        }
        shape
    }

    fn spoil(&mut self, mut shape: Vec<usize>) -> Vec<usize> {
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

    fn operand_shape(&mut self, shape: &[usize], keep_rank: bool) -> Vec<usize> {
        let shape = self.shrink(shape, keep_rank);
        self.spoil(shape)
    }

    /// Now and then the array is constant along some axes, so that it can be laid out as a broadcast.
    fn array<T: Clone>(&mut self, shape: &[usize], mut element: impl FnMut(u64) -> T) -> ArrayD<T> {
        let own = if self.one_in(3) { self.shrink(shape, true) } else { shape.to_vec() };
        let drawn = ArrayD::from_shape_simple_fn(own, || element(self.random()));
        drawn.broadcast(shape).unwrap().as_standard_layout().into_owned()
    }

    pub fn values<A: Element>(&mut self, shape: &[usize]) -> ArrayD<A> {
        self.array(shape, A::sample)
    }

    pub fn mask(&mut self, shape: &[usize]) -> ArrayD<bool> {
        let percent = self.pick(&[0, 2, 10, 50, 50, 50, 90, 99, 100]);
        self.array(shape, |random| random % 100 < percent)
    }

    fn axis(&mut self, rank: usize) -> (isize, usize) {
        let axis = self.below(rank);
        let spelt = if self.one_in(40) { self.pick(&[rank as isize, -1 - rank as isize]) } else { axis as isize };
        (if spelt == axis as isize && self.one_in(2) { spelt - rank as isize } else { spelt }, axis)
    }

    fn index(&mut self, shape: &[usize], len: usize, wraps: bool) -> Index {
        let (least, len) = (if wraps && self.one_in(2) { -(len as i64) } else { 0 }, len as i64);
        let mut index = self.array(shape, |random| least + (random % (len - least).max(1) as u64) as i64);
        if let Some(last) = index.last_mut().filter(|_| self.one_in(25)) {
            *last = self.pick(&[len, least - 1]);
        }
        match self.below(3) {
            0 if index.iter().all(|&at| u8::try_from(at).is_ok()) => Index::U8(index.mapv(|at| at as u8)),
            1 => Index::I32(index.mapv(|at| at as i32)),
            _ => Index::I64(index),
        }
    }

    fn items(&mut self, shape: &[usize]) -> Vec<Item> {
        let rest =
            shape.iter().map(|&len| len.max(1)).product::<usize>() / shape.iter().min().map_or(1, |&len| len.max(1));
        let (mut common, mut items, mut axis) = (self.shape(0, MOST / rest), Vec::new(), 0);
        while axis < shape.len() && !self.one_in(10) {
            let (len, mut covered) = (shape[axis], 1);
            let position = |draw: &mut Self| draw.below(2 * len + 1) as isize - len as isize;
            items.push(match self.below(12) {
                0..4 => {
                    let own = self.operand_shape(&common, false);
                    Item::Array(self.index(&own, len, true))
                }
                4 | 5 => {
                    covered = self.pick(&[0, 1, 1, 1, 2, 2, 3]).min(shape.len() - axis);
                    let own = self.spoil(shape[axis..axis + covered].to_vec());
                    let mut mask = self.mask(&own);
                    if items.iter().any(|item| matches!(item, Item::Array(_) | Item::Mask(_))) {
                        let wanted = common.last().copied().unwrap_or(1);
                        mask.iter_mut().filter(|flag| **flag).skip(wanted).for_each(|flag| *flag = false);
                    } else {
                        common = vec![mask.iter().filter(|&&flag| flag).count()];
                    }
                    Item::Mask(mask)
                }
                6 => Item::Position(position(self) as i64),
                7 | 8 => Item::Range(Slice::new(0, None, self.pick(&[1, 1, -1, 2]))),
                9 => Item::Range(Slice::new(position(self), Some(position(self)), self.pick(&[1, 2, -1, -3]))),
                kind => {
                    covered = if kind == 10 { 0 } else { self.below(shape.len() - axis) };
                    if kind == 10 { Item::NewAxis } else { Item::Ellipsis }
                }
            });
            axis += covered;
        }
        items
    }

    pub fn case<A: Element>(&mut self, op: Op) -> Case<A> {
        let mut case = Case::new(op);
        let takes_rank_0 = matches!(op, Op::IndexGet | Op::IndexPut | Op::MaskedSelect | Op::MaskedFill | Op::IfElse);
        let grows = matches!(op, Op::Cat | Op::Stack | Op::StackPadded | Op::Tile | Op::Pad | Op::RepeatInterleave);
        let mut shape = self.shape(usize::from(!takes_rank_0), if grows { MOST / 4 } else { MOST });
        let (axis, rank);
        (rank, (case.axis, axis)) = (shape.len(), self.axis(shape.len()));
        (case.a, case.values) = (self.values(&shape), self.values(&[]));
        let len = shape.get(axis).copied().unwrap_or(0);
        let room = MOST * len.max(1) / shape.iter().map(|&len| len.max(1)).product::<usize>();
        match op {
            Op::IndexGet | Op::IndexPut => {
                case.items = self.items(&shape);
                shape = model::advanced(&shape, &case.items).map_or(Vec::new(), |slots| slots.shape().to_vec());
                shape.splice(..0, self.one_in(20).then_some(1));
            }
            Op::IndexSelect | Op::IndexReduce => {
                shape[axis] = self.len(room);
                let own = self.spoil(vec![shape[axis]]);
                case.index = self.index(&own, len, false);
            }
            Op::Gather | Op::ScatterReduce | Op::TakeAlongAxis => {
                shape[axis] = self.len(room);
                let own = self.operand_shape(&shape, true);
                case.index = self.index(&own, len, op == Op::TakeAlongAxis);
                shape = own;
            }
            Op::Compress => {
                let own = self.spoil(vec![len]);
                case.mask = self.mask(&own);
            }
            Op::MaskedSelect | Op::IfElse | Op::MaskedFill | Op::MaskedScatter => {
                let [of_mask, of_array] = [(); 2].map(|()| self.operand_shape(&shape, false));
                case.mask = self.mask(&of_mask);
                if matches!(op, Op::MaskedSelect | Op::IfElse) {
                    case.a = self.values(&of_array);
                } else if op == Op::MaskedScatter {
                    let count = case.mask.broadcast(shape).map_or(0, |mask| mask.iter().filter(|&&flag| flag).count());
                    let rows = Some(self.pick(&[1, 2, 3])).filter(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
                    shape = self.spoil(vec![rows, count / rows]);
                    case.values = self.values(&shape);
                    return case;
                }
            }
            Op::Cat | Op::Stack | Op::StackPadded => {
                let most = self.pick(&[1, 1, 7, len]);
                for _ in 0..self.pick(&[0, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 9]) {
                    let mut own = shape.clone();
                    match op {
                        Op::Cat if self.one_in(20) => own = vec![0],
                        Op::Cat => own[axis] = if self.one_in(15) { 0 } else { 1 + self.below(most.min(room / 4)) },
                        Op::StackPadded => own.iter_mut().for_each(|len| *len -= self.below(*len + 1) / 2),
                        _ => case.axis = self.axis(rank + 1).0,
                    }
                    own = if self.one_in(4) { self.spoil(own) } else { own };
                    case.parts.push(self.values(&own));
                }
                case.mode = self.pick(&["start", "end"]).into();
            }
            Op::SplitSizes => {
                let (first, second) = (self.below(len / 2 + 1), self.below(len / 2 + 1));
                case.sizes = self.spoil(vec![first, len - first - second, second]);
            }
            Op::SplitEven => case.number = self.below(7) as isize,
            Op::Roll => case.number = self.below(4 * len + 3) as isize - 2 * len as isize,
            Op::RepeatInterleave => {
                let (own, most) = (self.operand_shape(&[len], false), self.pick(&[2, 4, 20, 3000]));
                case.index = self.index(&own, most.min(2 * room / len.max(1)), false);
            }
            Op::Tile | Op::Pad => {
                let mut room = MOST / 2 / shape.iter().map(|&len| len.max(1)).product::<usize>();
                for &len in &shape {
                    let times = self.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 9]).min(room);
                    room /= times.max(1);
                    let spare = times.saturating_sub(1) * len.max(1);
                    case.sizes.push(times);
                    let before = self.below(spare.min(300) + 1);
                    case.widths.push((before, self.below(spare - before + 1).min(300)));
                }
                case.mode = self.pick(&["constant", "edge", "reflect", "symmetric", "wrap"]).into();
            }
            Op::Unbind => {}
        }
        if matches!(op, Op::IndexPut | Op::IndexReduce | Op::ScatterReduce | Op::IfElse) && !self.one_in(8) {
            let own = self.operand_shape(&shape, matches!(op, Op::IndexReduce | Op::ScatterReduce));
            case.values = self.values(&own);
        }
        if matches!(op, Op::IndexPut | Op::IndexReduce | Op::ScatterReduce) {
            (case.how, case.include_self) = (self.pick(A::HOWS), !self.one_in(4));
        }
        case
    }
}
