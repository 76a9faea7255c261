//! NumPy's advanced indexing: `index_get` and `index_put`.

use ndarray::{ArrayViewD, Axis, NewAxis, Slice};
use ndarray::{Ix2, IxDyn};
use ndarray_ops::Indexer;
use ndarray_ops::prelude::*;
use ndarray_ops::reduce::Reduction;
use serde_json::Value;

use crate::harness::data::{Data, offsets, row_major_strides};
use crate::harness::draw::{Draw, MOST, Updates, extent};
use crate::harness::element::{Bits, Dtype, Element, Rule, Writes};
use crate::harness::judge::{Answer, Judge};
use crate::harness::layout::{Integers, Laid, typed};
use crate::harness::model::{common, positions, require, updated, wrapped};
use crate::harness::operator::{Call, Forms, Operator, Reader};
use crate::harness::oracle;

pub fn operators<A: Element>() -> Vec<Operator> {
    vec![Operator::new::<IndexGet, A>(), Operator::new::<IndexPut, A>()]
}

/// Also `index_get_as`.
#[derive(Debug)]
struct IndexGet {
    a: Data,
    items: Vec<Item>,
}

impl Call for IndexGet {
    const NAME: &str = "index_get";
    const READ: Reader<Self> = Some(|case| Self { a: case.array("a"), items: case.list("index", read_item) });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        if draw.one_in(4) {
            let along = draw.along(MOST);
            let count = draw.len(along.room());
            return Self {
                a: draw.values(dtype, &along.shape),
                items: draw_list(draw, along.axis, along.len(), count),
            };
        }
        let shape = draw.shape(0, MOST);
        Self { a: draw.values(dtype, &shape), items: draw_items(draw, &shape) }
    }

    fn model(&self) -> Answer {
        Some(vec![indexed(&self.a, &self.items)?])
    }
}

impl<A: Element> Forms<A> for IndexGet {
    fn forms(&self, judge: &Judge<'_>) {
        let a = judge.lay_array::<A>(&self.a);
        let laid = lay_items(judge, &self.items);
        let items = &indexers(&laid)[..];
        judge.array(a.view().index_get(items));
        judge.array(a.view().par_index_get(items));
        let any_rank = a.view().index_get_as::<IxDyn>(items);
        let matrix = a.view().par_index_get_as::<Ix2>(items);
        match &any_rank {
            Ok(found) if found.ndim() != 2 => judge.require(matrix.is_err(), "another rank must be refused"),
            _ => judge.array(matrix),
        }
        judge.array(any_rank);
        judge.output(&self.a.shape, &|out| a.view().index_get_into(items, out));
        judge.output(&self.a.shape, &|out| a.view().par_index_get_into(items, out));
    }
}

/// Also `index_put_reduce` and `index_put_with`.
#[derive(Debug)]
struct IndexPut {
    a: Data,
    items: Vec<Item>,
    values: Data,
    rule: Rule,
}

impl Call for IndexPut {
    const NAME: &str = "index_put";
    const COMPUTES: bool = true;
    const READ: Reader<Self> = Some(|case| Self {
        a: case.array("a"),
        items: case.list("index", read_item),
        values: case.array("values"),
        rule: case.rule(),
    });

    fn draw(draw: &mut Draw<'_>, dtype: Dtype) -> Self {
        let Updates { along, count, rule } = draw.updates(dtype);
        let is_list = draw.one_in(3);
        let shape = if is_list { along.shape } else { draw.shape(0, MOST) };
        let items =
            if is_list { draw_list(draw, along.axis, shape[along.axis], count) } else { draw_items(draw, &shape) };
        let mut selection = indexed(&Data::numbered(&shape), &items).map_or(Vec::new(), |slots| slots.shape);
        if draw.one_in(20) {
            selection.insert(0, 1);
        }
        let of_values = draw.operand_shape(&selection, false);
        let (a, values) = draw.terms(dtype, rule, &shape, &of_values);
        Self { a, items, values, rule }
    }

    fn model(&self) -> Answer {
        let slots = indexed(&Data::numbered(&self.a.shape), &self.items)?;
        let mut values = self.values.clone();
        while values.rank() > slots.rank() && values.shape[0] == 1 {
            values.shape.remove(0);
        }
        Some(vec![updated(&self.a, &slots, &values, self.rule)?])
    }
}

impl<A: Element> Forms<A> for IndexPut {
    fn forms(&self, judge: &Judge<'_>) {
        let laid = lay_items(judge, &self.items);
        let forms = PutForms {
            judge,
            before: &self.a,
            a: judge.lay_array(&self.a),
            items: &indexers(&laid),
            values: judge.lay_values(&self.values),
        };
        A::write(self.rule, &forms);
    }
}

struct PutForms<'a, A> {
    judge: &'a Judge<'a>,
    before: &'a Data,
    a: Laid<A>,
    items: &'a [Indexer<'a>],
    values: Laid<A>,
}

impl<A: Element> Writes<A> for PutForms<'_, A> {
    fn assign(&self) {
        let Self { judge, before, ref a, items, ref values } = *self;
        judge.in_place(before, &|a| a.index_put(items, values.view()));
        judge.in_place(before, &|a| a.par_index_put(items, values.view()));
        judge.output(&before.shape, &|out| a.view().index_put_into(items, values.view(), out));
        judge.output(&before.shape, &|out| a.view().par_index_put_into(items, values.view(), out));
        judge.in_place(before, &|a| a.index_put_with(items, values.view(), A::clone_from));

        let mut visited = judge.lay_destination::<A>(before);
        let mut seen = Vec::new();
        if visited.view_mut().index_put_with(items, 0_u8, |slot, _| seen.push(slot.bits())).is_ok() {
            let read = judge.fresh(visited.view().index_get(items).unwrap());
            judge.require(read.bits == seen, "the closure did not meet the slots in row-major order");
        }
    }

    fn reduce(&self, by: impl Reduction<A>) {
        let Self { judge, before, ref a, items, ref values } = *self;
        judge.in_place(before, &|a| a.index_put_reduce(items, values.view(), by));
        judge.in_place(before, &|a| a.par_index_put_reduce(items, values.view(), by));
        judge.output(&before.shape, &|out| a.view().index_put_reduce_into(items, values.view(), by, out));
        judge.output(&before.shape, &|out| a.view().par_index_put_reduce_into(items, values.view(), by, out));
    }
}

#[derive(Debug)]
enum Item {
    Position(isize),
    Range(Slice),
    NewAxis,
    Ellipsis,
    Array(Data),
    Mask(Data),
}

fn read_item(json: &Value) -> Item {
    match json {
        Value::Number(_) => Item::Position(oracle::integer(json)),
        Value::Array(range) => {
            let end = range[1].as_i64().map(|end| end as isize);
            Item::Range(Slice::new(oracle::integer(&range[0]), end, oracle::integer(&range[2])))
        }
        _ if json == "newaxis" => Item::NewAxis,
        _ if json == "ellipsis" => Item::Ellipsis,
        _ if json["dtype"] == "bool" => Item::Mask(oracle::array(json)),
        _ => Item::Array(oracle::array(json)),
    }
}

/// A list of `count` positions for one axis of `len`.
fn draw_list(draw: &mut Draw<'_>, axis: usize, len: usize, count: usize) -> Vec<Item> {
    let mut items: Vec<Item> = (0..axis).map(|_| Item::Range(Slice::from(..))).collect();
    items.push(Item::Array(draw.index(&[count], len, true)));
    items
}

fn draw_items(draw: &mut Draw<'_>, shape: &[usize]) -> Vec<Item> {
    let shortest = shape.iter().min().map_or(1, |&len| len.max(1));
    let mut of_arrays = draw.any_shape(0, MOST / (extent(shape) / shortest));
    let mut items = Vec::new();
    let mut axis = 0;
    while axis < shape.len() && !draw.one_in(10) {
        let len = shape[axis];
        let position = |draw: &mut Draw<'_>| draw.below(2 * len + 1) as isize - len as isize;
        let mut covered = 1;
        items.push(match draw.below(12) {
            0..4 => {
                let own = draw.operand_shape(&of_arrays, false);
                Item::Array(draw.index(&own, len, true))
            }
            4 | 5 => {
                covered = draw.pick(&[0, 1, 1, 1, 2, 2, 3]).min(shape.len() - axis);
                let own = draw.spoil(&shape[axis..axis + covered]);
                let mut mask = draw.mask(&own);
                if items.iter().any(|item| matches!(item, Item::Array(_) | Item::Mask(_))) {
                    let wanted = of_arrays.last().copied().unwrap_or(1);
                    mask.trues().into_iter().skip(wanted).for_each(|at| mask.bits[at] = 0);
                } else {
                    of_arrays = vec![mask.trues().len()];
                }
                Item::Mask(mask)
            }
            6 => Item::Position(position(draw)),
            7 | 8 => Item::Range(Slice::new(0, None, draw.pick(&[1, 1, -1, 2]))),
            9 => Item::Range(Slice::new(position(draw), Some(position(draw)), draw.pick(&[1, 2, -1, -3]))),
            10 => {
                covered = 0;
                Item::NewAxis
            }
            _ => {
                covered = draw.below(shape.len() - axis);
                Item::Ellipsis
            }
        });
        axis += covered;
    }
    items
}

enum LaidItem {
    Index(Integers),
    Mask(Laid<bool>),
    Plain(Indexer<'static>),
}

fn lay_items(judge: &Judge<'_>, items: &[Item]) -> Vec<LaidItem> {
    let lay = |item: &Item| match item {
        &Item::Position(position) => LaidItem::Plain(position.into()),
        &Item::Range(slice) => LaidItem::Plain(slice.into()),
        Item::NewAxis => LaidItem::Plain(NewAxis.into()),
        Item::Ellipsis => LaidItem::Plain(Indexer::Ellipsis),
        Item::Array(index) => LaidItem::Index(judge.lay_index(index)),
        Item::Mask(mask) => LaidItem::Mask(judge.lay_mask(mask)),
    };
    items.iter().map(lay).collect()
}

fn indexers(items: &[LaidItem]) -> Vec<Indexer<'_>> {
    let indexers = items.iter().map(|item| match item {
        LaidItem::Index(index) => typed!(index => index.into()),
        LaidItem::Mask(mask) => mask.view().into(),
        LaidItem::Plain(indexer) => indexer.clone(),
    });
    indexers.collect()
}

/// The positions that an item of the index picks on one axis.
struct Pick {
    item: usize,
    axis: usize,
    positions: Data,
}

/// Applies the ranges and new axes, and turns every other item into positions on the axes of what is left.
fn sliced(a: &Data, items: &[Item]) -> Option<(Data, Vec<Pick>)> {
    let covers = |item: &Item| match item {
        Item::NewAxis | Item::Ellipsis => 0,
        Item::Mask(mask) => mask.rank(),
        _ => 1,
    };
    let free = a.rank().checked_sub(items.iter().map(covers).sum())?;
    require(items.iter().filter(|item| matches!(item, Item::Ellipsis)).count() < 2)?;
    let mut view = ArrayViewD::from_shape(&a.shape[..], &a.bits).unwrap();
    let mut picks = Vec::new();
    let mut axis = 0;
    for (number, item) in items.iter().enumerate() {
        let mut pick = |axis: usize, shape: &[usize], positions: Vec<usize>| {
            let positions = Data::new(Dtype::Usize, shape, positions.into_iter().map(|at| at as Bits).collect());
            picks.push(Pick { item: number, axis, positions });
        };
        match item {
            Item::Ellipsis => axis += free,
            Item::NewAxis => {
                view.insert_axis_inplace(Axis(axis));
                axis += 1;
            }
            &Item::Range(slice @ Slice { start, end, step }) => {
                let len = view.shape()[axis];
                let bound = |at: isize| if at == len as isize { Some(len) } else { wrapped(at, len) };
                let is_ordered = bound(start)? <= end.map_or(Some(len), bound)?;
                require(step > 0 || (step < 0 && is_ordered))?;
                view.slice_axis_inplace(Axis(axis), slice);
            }
            &Item::Position(at) => pick(axis, &[], vec![wrapped(at, view.shape()[axis])?]),
            Item::Array(index) => pick(axis, &index.shape, positions(index, view.shape()[axis], true)?),
            Item::Mask(mask) if mask.rank() == 0 => {
                view.insert_axis_inplace(Axis(axis));
                pick(axis, &[mask.trues().len()], mask.trues());
                axis += 1;
            }
            Item::Mask(mask) => {
                require(mask.shape == view.shape()[axis..axis + mask.rank()])?;
                let trues = mask.trues();
                for (own, stride) in row_major_strides(&mask.shape).into_iter().enumerate() {
                    let coordinates = trues.iter().map(|at| at / stride as usize % mask.shape[own]);
                    pick(axis + own, &[trues.len()], coordinates.collect());
                }
            }
        }
        axis += covers(item);
    }
    Some((Data::new(a.dtype, view.shape(), view.iter().copied().collect()), picks))
}

/// The picks broadcast together. Their axes take the place of the first if the items are adjacent, and else come first.
fn indexed(a: &Data, items: &[Item]) -> Option<Data> {
    let (table, picks) = sliced(a, items)?;
    let strides = row_major_strides(&table.shape);
    let together = common(&picks.iter().map(|pick| &pick.positions.shape[..]).collect::<Vec<_>>())?;
    let mut picked = vec![0; together.iter().product()];
    for pick in &picks {
        for (offset, at) in picked.iter_mut().zip(pick.positions.broadcast(&together)?.bits) {
            *offset += at as usize * strides[pick.axis] as usize;
        }
    }

    let are_adjacent = picks.windows(2).all(|pair| pair[1].item <= pair[0].item + 1);
    let place = picks.first().filter(|_| are_adjacent).map_or(0, |pick| pick.axis);
    let kept: Vec<usize> = (0..table.rank()).filter(|&axis| picks.iter().all(|pick| pick.axis != axis)).collect();
    let lens: Vec<usize> = kept.iter().map(|&axis| table.shape[axis]).collect();
    let steps: Vec<isize> = kept.iter().map(|&axis| strides[axis]).collect();
    let inner = offsets(0, &lens[place..], &steps[place..]);
    let mut slots = Vec::new();
    for outer in offsets(0, &lens[..place], &steps[..place]) {
        for middle in &picked {
            for inner in &inner {
                slots.push(outer + middle + inner);
            }
        }
    }
    Some(table.picked(&[&lens[..place], &together, &lens[place..]].concat(), &slots))
}
