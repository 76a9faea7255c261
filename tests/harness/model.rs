//! Every operator, one element at a time. `None` is an error.

use ndarray::{ArrayD, ArrayViewD, Axis, Dimension, IxDyn, Slice, arr0, concatenate, stack};

use super::case::{Case, How, Item, Op};
use super::element::Element;

/// For each position of a selection, the row-major position in the array.
type Slots = ArrayD<usize>;

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

fn wrapped(at: i64, len: usize) -> Option<usize> {
    usize::try_from(if at < 0 { at + len as i64 } else { at }).ok().filter(|&at| at < len)
}

fn checked(index: &ArrayD<i64>, len: usize, wraps: bool) -> Option<ArrayD<usize>> {
    require(index.iter().all(|&at| wrapped(at, len).is_some() && (wraps || at >= 0)))?;
    Some(index.mapv(|at| wrapped(at, len).unwrap()))
}

fn common(shapes: &[&[usize]]) -> Option<Vec<usize>> {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let len = |back: usize| {
        let mut lens = shapes.iter().filter_map(|shape| shape.iter().rev().nth(back)).filter(|&&len| len != 1);
        lens.next().map_or(Some(1), |&first| lens.all(|&len| len == first).then_some(first))
    };
    (0..rank).rev().map(len).collect()
}

fn list<T>(items: impl IntoIterator<Item = T>) -> ArrayD<T> {
    ndarray::Array::from_iter(items).into_dyn()
}

fn numbered(shape: &[usize]) -> Slots {
    ArrayD::from_shape_vec(shape, (0..shape.iter().product()).collect()).unwrap()
}

fn masked(slots: ArrayViewD<'_, usize>, mask: &ArrayD<bool>) -> Option<Slots> {
    Some(list(slots.iter().zip(mask.broadcast(slots.shape())?).filter(|&(_, &flag)| flag).map(|(&slot, _)| slot)))
}

fn selected(slots: &Slots, axis: usize, positions: &[usize]) -> Slots {
    let mut shape = slots.raw_dim();
    shape[axis] = positions.len();
    ArrayD::from_shape_fn(shape, |mut at| {
        at[axis] = positions[at[axis]];
        slots[at]
    })
}

fn along(slots: ArrayViewD<'_, usize>, axis: usize, index: ArrayViewD<'_, usize>) -> Slots {
    ArrayD::from_shape_fn(index.raw_dim(), |mut at| {
        at[axis] = index[&at];
        slots[at]
    })
}

/// Slices first, with one coordinate array for each axis that is left to them, and then gathers.
pub fn advanced(shape: &[usize], items: &[Item]) -> Option<Slots> {
    let covers = |item: &Item| match item {
        Item::NewAxis | Item::Ellipsis => 0,
        Item::Mask(mask) => mask.ndim(),
        _ => 1,
    };
    let free = shape.len().checked_sub(items.iter().map(covers).sum())?;
    require(items.iter().filter(|item| matches!(item, Item::Ellipsis)).count() < 2)?;
    let (mut slots, mut axis, mut picks, mut places) = (numbered(shape), 0, Vec::new(), Vec::new());
    for (k, item) in items.iter().enumerate() {
        let before = picks.len();
        match item {
            Item::Ellipsis => axis += free,
            Item::NewAxis => (slots, axis) = (slots.insert_axis(Axis(axis)), axis + 1),
            &Item::Range(slice @ Slice { start, end, step }) => {
                let len = slots.shape()[axis];
                let bound = |at: isize| if at == len as isize { Some(len) } else { wrapped(at as i64, len) };
                let ordered = bound(start)? <= end.map_or(Some(len), bound)?;
                require(step > 0 || (step < 0 && ordered))?;
                slots.slice_axis_inplace(Axis(axis), slice);
                axis += 1;
            }
            &Item::Position(at) => picks.push(checked(&arr0(at).into_dyn(), slots.shape()[axis], true)?),
            Item::Array(index) => picks.push(checked(&index.widened(), slots.shape()[axis], true)?),
            Item::Mask(mask) => {
                let mut mask = mask.view();
                if mask.ndim() == 0 {
                    (slots, mask) = (slots.insert_axis(Axis(axis)), mask.insert_axis(Axis(0)));
                }
                require(mask.shape() == &slots.shape()[axis..axis + mask.ndim()])?;
                let set: Vec<IxDyn> = mask.indexed_iter().filter(|&(_, &flag)| flag).map(|(at, _)| at).collect();
                picks.extend((0..mask.ndim()).map(|own| list(set.iter().map(|at| at[own]))));
            }
        }
        for _ in before..picks.len() {
            places.push((k, axis));
            axis += 1;
        }
    }
    let together = common(&picks.iter().map(|pick| pick.shape()).collect::<Vec<_>>())?;
    let adjacent = places.windows(2).all(|pair| pair[1].0 <= pair[0].0 + 1);
    let place = places.first().filter(|_| adjacent).map_or(0, |&(_, axis)| axis);
    let kept = (0..slots.ndim()).filter(|&axis| places.iter().all(|&(_, picked)| picked != axis));
    let mut result: Vec<usize> = kept.map(|axis| slots.shape()[axis]).collect();
    result.splice(place..place, together.clone());
    let picks: Vec<_> = picks.iter().map(|pick| pick.broadcast(&together[..]).unwrap()).collect();
    Some(ArrayD::from_shape_fn(result, |at| {
        let mut at = at.slice().to_vec();
        let among: Vec<usize> = at.drain(place..place + together.len()).collect();
        places.iter().zip(&picks).for_each(|(&(_, axis), pick)| at.insert(axis, pick[&among[..]]));
        slots[&at[..]]
    }))
}

/// Where position `at` of an endless axis comes from. `None` is the constant.
fn continued(mut at: i64, len: i64, mode: &str) -> Option<usize> {
    while !(0..len).contains(&at) {
        at = match mode {
            "constant" => return None,
            "wrap" => at.rem_euclid(len),
            "symmetric" => (if at < 0 { -1 } else { 2 * len - 1 }) - at,
            "reflect" if len > 1 => (if at < 0 { 0 } else { 2 * len - 2 }) - at,
            _ => at.clamp(0, len - 1),
        };
    }
    Some(at as usize)
}

fn padded<A: Element>(a: &ArrayD<A>, widths: &[(usize, usize)], mode: &str, fill: &ArrayD<A>) -> Option<ArrayD<A>> {
    let axes = || a.shape().iter().zip(widths);
    require(
        widths.len() == a.ndim() && (mode == "constant" || axes().all(|(&len, &widths)| len > 0 || widths == (0, 0))),
    )?;
    Some(ArrayD::from_shape_fn(axes().map(|(len, (before, after))| before + len + after).collect::<Vec<_>>(), |at| {
        let from = axes()
            .zip(at.slice())
            .map(|((&len, &(before, _)), &at)| continued(at as i64 - before as i64, len as i64, mode));
        from.collect::<Option<Vec<_>>>().map_or(fill.first().unwrap(), |from| &a[&from[..]]).clone()
    }))
}

fn updated<A: Element>(case: &Case<A>, slots: &Slots, values: ArrayViewD<'_, A>) -> Option<ArrayD<A>> {
    let mut terms = vec![Vec::new(); case.a.len()];
    slots.iter().zip(values.broadcast(slots.shape())?).for_each(|(&slot, value)| terms[slot].push(value.clone()));
    let mut result = case.a.clone();
    for (slot, mut terms) in result.iter_mut().zip(terms).filter(|(_, terms)| !terms.is_empty()) {
        if case.include_self {
            terms.insert(0, slot.clone());
        }
        let wins = |old: &A, new: &A| match case.how {
            How::Min => new < old || new.partial_cmp(new).is_none(),
            How::Max => new > old || new.partial_cmp(new).is_none(),
            _ => true,
        };
        *slot = match case.how {
            How::Assign | How::Min | How::Max => {
                terms.into_iter().reduce(|old, new| if wins(&old, &new) { new } else { old })?
            }
            how => A::total(how, &terms),
        };
    }
    Some(result)
}

/// The slots of the operators that read or write a selection of `case.a`.
fn slots<A>(case: &Case<A>) -> Option<Slots> {
    let (shape, index) = (case.a.shape(), case.index.widened());
    let (slots, axis) = (numbered(shape), wrapped(case.axis as i64, shape.len()));
    Some(match case.op {
        Op::IndexGet | Op::IndexPut => advanced(shape, &case.items)?,
        Op::IndexSelect | Op::IndexReduce => {
            require(index.ndim() == 1)?;
            selected(&slots, axis?, checked(&index, shape[axis?], false)?.as_slice()?)
        }
        Op::Gather | Op::ScatterReduce => {
            require(
                index.ndim() == shape.len()
                    && (0..shape.len()).all(|k| Some(k) == axis || index.shape()[k] <= shape[k]),
            )?;
            along(slots.view(), axis?, checked(&index, shape[axis?], false)?.view())
        }
        Op::TakeAlongAxis => {
            let (mut own, axis) = (shape.to_vec(), axis.filter(|_| index.ndim() == shape.len())?);
            own[axis] = 1;
            let (mut both, index) = (common(&[&own, index.shape()])?, checked(&index, shape[axis], true)?);
            let index = index.broadcast(both.clone())?;
            both[axis] = shape[axis];
            along(slots.broadcast(both)?, axis, index)
        }
        Op::Compress => {
            require(case.mask.shape() == [shape[axis?]])?;
            selected(&slots, axis?, masked(numbered(case.mask.shape()).view(), &case.mask)?.as_slice()?)
        }
        Op::MaskedSelect => masked(slots.broadcast(common(&[shape, case.mask.shape()])?)?, &case.mask)?,
        Op::MaskedFill | Op::MaskedScatter => masked(slots.view(), &case.mask)?,
        Op::RepeatInterleave => {
            let counts = checked(&index, i64::MAX as usize, false)?;
            let positions =
                counts.broadcast(shape[axis?])?.into_iter().enumerate().flat_map(|(at, &count)| vec![at; count]);
            selected(&slots, axis?, &positions.collect::<Vec<_>>())
        }
        Op::Roll => {
            let len = shape[axis?] as isize;
            selected(&slots, axis?, &(0..len).map(|at| (at - case.number).rem_euclid(len) as usize).collect::<Vec<_>>())
        }
        _ => (0..shape.len()).try_fold(slots, |slots, axis| {
            let times = *case.sizes.get(axis).filter(|_| case.sizes.len() == shape.len())?;
            Some(selected(&slots, axis, &(0..shape[axis]).collect::<Vec<_>>().repeat(times)))
        })?,
    })
}

fn pieces<A: Element>(a: &ArrayD<A>, axis: usize, sizes: &[usize]) -> Option<Vec<ArrayD<A>>> {
    require(sizes.iter().sum::<usize>() == a.shape()[axis])?;
    let start = |k: usize| sizes[..k].iter().sum::<usize>();
    Some((0..sizes.len()).map(|k| a.slice_axis(Axis(axis), Slice::from(start(k)..start(k + 1))).to_owned()).collect())
}

pub fn answer<A: Element>(case: &Case<A>) -> Option<Vec<ArrayD<A>>> {
    let (a, mut values) = (&case.a, case.values.view());
    let axis = |rank: usize| wrapped(case.axis as i64, rank);
    let parts: Vec<_> = case.parts.iter().map(|part| part.view()).collect();
    Some(vec![match case.op {
        Op::IndexPut | Op::MaskedFill => {
            let slots = slots(case)?;
            while values.ndim() > slots.ndim() && values.shape()[0] == 1 {
                values = values.remove_axis(Axis(0));
            }
            updated(case, &slots, values)?
        }
        Op::IndexReduce | Op::ScatterReduce => {
            updated(case, &slots(case)?, Some(values).filter(|v| [0, a.ndim()].contains(&v.ndim()))?)?
        }
        Op::MaskedScatter => updated(
            case,
            &slots(case).filter(|slots| slots.len() == values.len())?,
            list(values.iter().cloned()).view(),
        )?,
        Op::IfElse => {
            let shape = common(&[a.shape(), case.mask.shape(), values.shape()])?;
            let (mask, yes, no) =
                (case.mask.broadcast(&shape[..])?, a.broadcast(&shape[..])?, values.broadcast(&shape[..])?);
            ArrayD::from_shape_fn(shape, |at| if mask[&at] { yes[at].clone() } else { no[at].clone() })
        }
        Op::Unbind => return Some(a.axis_iter(Axis(axis(a.ndim())?)).map(|slice| slice.to_owned()).collect()),
        Op::SplitSizes => return pieces(a, axis(a.ndim())?, &case.sizes),
        Op::SplitEven => {
            let (axis, count) = (axis(a.ndim())?, Some(case.number as usize).filter(|&count| count > 0)?);
            return pieces(
                a,
                axis,
                &(0..count).map(|k| (k..a.shape()[axis]).step_by(count).count()).collect::<Vec<_>>(),
            );
        }
        Op::Cat => match &parts.iter().filter(|part| part.shape() != [0]).cloned().collect::<Vec<_>>()[..] {
            [] => parts.first()?.to_owned(),
            kept => {
                require(kept.iter().all(|part| part.ndim() == kept[0].ndim()))?;
                concatenate(Axis(axis(kept[0].ndim())?), kept).ok()?
            }
        },
        Op::Stack => {
            require(parts.iter().all(|part| part.shape() == parts[0].shape()))?;
            stack(Axis(axis(parts.first()?.ndim() + 1)?), &parts).ok()?
        }
        Op::StackPadded => {
            require(parts.iter().all(|part| part.ndim() == parts[0].ndim()))?;
            let pad = |part: &ArrayD<A>| {
                let lacks = |k: usize| parts.iter().map(|other| other.shape()[k]).max().unwrap() - part.shape()[k];
                let widths = (0..part.ndim()).map(|k| if case.mode == "start" { (lacks(k), 0) } else { (0, lacks(k)) });
                padded(part, &widths.collect::<Vec<_>>(), "constant", &case.values)
            };
            let padded = case.parts.iter().map(pad).collect::<Option<Vec<_>>>()?;
            stack(Axis(0), &padded.iter().map(|part| part.view()).collect::<Vec<_>>()).ok()?
        }
        Op::Pad => padded(a, &case.widths, &case.mode, &case.values)?,
        _ => {
            let flat: Vec<&A> = a.iter().collect();
            slots(case)?.mapv(|slot| flat[slot].clone())
        }
    }])
}
