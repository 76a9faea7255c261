//! The steps that the naive models share. `None` is an error.

use std::cmp::Ordering;

use super::data::{Data, with_len};
use super::element::{Bits, Dtype, How, Rule};

pub fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// A position or an axis, which counts from the end if it is negative.
pub fn wrapped(at: isize, len: usize) -> Option<usize> {
    let at = if at < 0 { at + len as isize } else { at };
    (0 <= at && at < len as isize).then_some(at as usize)
}

/// The elements of an index, which must be in `0..len`, or in `-len..len` if it wraps.
pub fn positions(index: &Data, len: usize, wraps: bool) -> Option<Vec<usize>> {
    let mut positions = Vec::new();
    for &bits in &index.bits {
        let at = bits as isize;
        require(wraps || at >= 0)?;
        positions.push(wrapped(at, len)?);
    }
    Some(positions)
}

/// Integers of which none is negative.
pub fn counts(integers: &Data) -> Option<Vec<usize>> {
    positions(integers, isize::MAX as usize, false)
}

/// Where each run of so many starts, and their end.
pub fn offsets_of(counts: &[usize]) -> Vec<usize> {
    let mut offsets = vec![0];
    counts.iter().enumerate().for_each(|(run, count)| offsets.push(offsets[run] + count));
    offsets
}

/// The shape that all of `shapes` broadcast to.
pub fn common(shapes: &[&[usize]]) -> Option<Vec<usize>> {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let len = |back: usize| {
        let mut lens = shapes.iter().filter_map(|shape| shape.iter().rev().nth(back)).filter(|&&len| len != 1);
        lens.next().map_or(Some(1), |&first| lens.all(|&len| len == first).then_some(first))
    };
    (0..rank).rev().map(len).collect()
}

/// The slices of an axis at `positions`.
pub fn selected(a: &Data, axis: usize, positions: &[usize]) -> Data {
    let inner: usize = a.shape[axis + 1..].iter().product();
    let mut bits = Vec::new();
    for outer in 0..a.shape[..axis].iter().product() {
        for at in positions {
            let start = (outer * a.shape[axis] + at) * inner;
            bits.extend_from_slice(&a.bits[start..start + inner]);
        }
    }
    Data::new(a.dtype, &with_len(&a.shape, axis, positions.len()), bits)
}

/// Each slice of an axis, without that axis.
pub fn unbound(a: &Data, axis: isize) -> Option<Vec<Data>> {
    let axis = wrapped(axis, a.rank())?;
    let mut shape = a.shape.clone();
    let len = shape.remove(axis);
    Some((0..len).map(|at| selected(a, axis, &[at]).reshaped(&shape)).collect())
}

/// Joins parts that agree on all other axes.
pub fn joined(parts: &[&Data], axis: usize) -> Option<Data> {
    let first = parts.first()?;
    let others = with_len(&first.shape, axis, 0);
    require(parts.iter().all(|part| part.rank() == first.rank() && with_len(&part.shape, axis, 0) == others))?;
    let mut bits = Vec::new();
    let outer_len: usize = first.shape[..axis].iter().product();
    for outer in 0..outer_len {
        for part in parts {
            let inner = part.bits.len() / outer_len;
            bits.extend_from_slice(&part.bits[outer * inner..(outer + 1) * inner]);
        }
    }
    Some(Data::new(first.dtype, &with_len(&others, axis, parts.iter().map(|part| part.shape[axis]).sum()), bits))
}

/// As [`joined`], but a part of shape `[0]` is skipped.
pub fn concatenated(parts: &[Data], axis: isize) -> Option<Data> {
    let kept: Vec<&Data> = parts.iter().filter(|part| part.shape != [0]).collect();
    match kept.first() {
        Some(first) => joined(&kept, wrapped(axis, first.rank())?),
        None => parts.first().cloned(),
    }
}

/// Adds `before` and `after` slices of `fill` to an axis.
pub fn bordered(a: &Data, axis: usize, before: usize, after: usize, fill: &Data) -> Option<Data> {
    let border = |len| fill.broadcast(&with_len(&a.shape, axis, len));
    joined(&[&border(before)?, a, &border(after)?], axis)
}

/// Writes `values` to the `slots` of `a`, which are a selection from [`Data::numbered`].
pub fn updated(a: &Data, slots: &Data, values: &Data, rule: Rule) -> Option<Data> {
    let mut terms = vec![Vec::new(); a.bits.len()];
    for (&slot, value) in slots.bits.iter().zip(values.broadcast(&slots.shape)?.bits) {
        terms[slot as usize].push(value);
    }
    let mut result = a.clone();
    for (slot, mut terms) in result.bits.iter_mut().zip(terms).filter(|(_, terms)| !terms.is_empty()) {
        if rule.include_self {
            terms.insert(0, *slot);
        }
        *slot = reduced(a.dtype, rule.how, &terms);
    }
    Some(result)
}

/// The terms of one slot, of which there are some, combined in order.
pub fn reduced(dtype: Dtype, how: How, terms: &[Bits]) -> Bits {
    // NaN wins, and a tie keeps the earlier term.
    let best = |better: Ordering| {
        let wins = |new: Bits, old: Bits| dtype.compare(new, old) == Some(better) || dtype.is_nan(new);
        terms.iter().fold(terms[0], |old, &new| if wins(new, old) { new } else { old })
    };
    match how {
        How::Assign => terms[terms.len() - 1],
        How::Min => best(Ordering::Less),
        How::Max => best(Ordering::Greater),
        how => dtype.total(how, terms),
    }
}

/// Replaces each lane of an axis by the `len` elements of `dtype` that `map` makes of it.
pub fn by_lanes(a: &Data, axis: usize, dtype: Dtype, len: usize, map: &dyn Fn(&[Bits]) -> Vec<Bits>) -> Data {
    let inner: usize = a.shape[axis + 1..].iter().product();
    let own_len = a.shape[axis];
    let mut result = Data::filled(dtype, &with_len(&a.shape, axis, len), 0);
    for outer in 0..a.shape[..axis].iter().product() {
        for column in 0..inner {
            let lane: Vec<Bits> = (0..own_len).map(|at| a.bits[(outer * own_len + at) * inner + column]).collect();
            for (at, bits) in map(&lane).into_iter().enumerate() {
                result.bits[(outer * len + at) * inner + column] = bits;
            }
        }
    }
    result
}

/// The elements of each slice of an axis, in row-major order.
pub fn slices_of(a: &Data, axis: usize) -> Vec<Vec<Bits>> {
    (0..a.shape[axis]).map(|at| selected(a, axis, &[at]).bits).collect()
}

/// The first pair of elements that do not tie decides.
pub fn compare_slices(dtype: Dtype, a: &[Bits], b: &[Bits]) -> Ordering {
    a.iter().zip(b).map(|(&a, &b)| dtype.order(a, b)).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}
