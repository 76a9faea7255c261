//! The laws that tie operators together.

use ndarray::prelude::*;
use ndarray_ops::prelude::*;
use ndarray_ops::{Indexer, reduce::Sum};

use crate::arrays;
use crate::harness::draw::Draw;
use crate::harness::element::Dtype;
use crate::harness::layout::{Image, Laid};
use crate::{Bytes, for_all};

/// An array of rank 1 or more in any layout, and one of its axes.
fn array_and_axis(draw: &mut Draw<'_>) -> (Laid<i32>, usize) {
    let shape = draw.shape(1, 5000);
    let image = Image::writable(&draw.values(Dtype::I32, &shape), draw.layout());
    (Laid::new(&image), draw.below(shape.len()))
}

#[test]
fn stack_undoes_unbind() {
    for_all(200, |Bytes(bytes)| {
        let (laid, axis) = array_and_axis(&mut Draw::new(&bytes));
        let a = laid.view();
        let expected = Some(a.to_owned()).filter(|a| a.shape()[axis] > 0);
        assert_eq!(a.unbind(axis).unwrap().stack(axis).ok(), expected);
        assert_eq!(a.par_unbind_copy(axis).unwrap().par_stack(axis).ok(), expected);
    });
}

#[test]
fn cat_undoes_split_sizes() {
    for_all(200, |Bytes(bytes)| {
        let draw = &mut Draw::new(&bytes);
        let (laid, axis) = array_and_axis(draw);
        let a = laid.view();
        let mut sizes = vec![a.shape()[axis]];
        for _ in 0..draw.below(5) {
            let size = draw.below(sizes[0] + 1);
            sizes[0] -= size;
            sizes.push(size);
        }
        assert_eq!(a.split_sizes(axis, &sizes).unwrap().par_cat(axis).unwrap(), a);
    });
}

#[test]
fn masked_scatter_undoes_masked_select() {
    for_all(200, |Bytes(bytes)| {
        let draw = &mut Draw::new(&bytes);
        let (laid, _) = array_and_axis(draw);
        let mut copy = laid.clone();
        let a = laid.view();
        let mut holed = copy.view_mut();
        let mask = arrays::mask(draw, a.shape());
        holed.masked_fill(&mask, 0).unwrap();
        holed.par_masked_scatter(&mask, a.masked_select(&mask).unwrap()).unwrap();
        assert_eq!(holed, a);
    });
}

#[test]
fn gather_reads_back_a_scatter_of_distinct_indices() {
    for_all(200, |Bytes(bytes)| {
        let draw = &mut Draw::new(&bytes);
        let (mut laid, axis) = array_and_axis(draw);
        let mut a = laid.view_mut();
        let mut index = ArrayD::from_shape_fn(a.raw_dim(), |at| at[axis]);
        for mut lane in index.lanes_mut(Axis(axis)) {
            (0..lane.len()).for_each(|k| lane.swap(k, draw.random() as usize % (k + 1)));
        }
        let values = arrays::values::<i32>(draw, a.shape());
        a.par_scatter(axis, &index, &values).unwrap();
        assert_eq!(a.gather(axis, &index).unwrap(), values);
    });
}

#[test]
fn index_add_is_index_put_reduce_with_sum() {
    for_all(200, |Bytes(bytes)| {
        let draw = &mut Draw::new(&bytes);
        let (mut laid, axis) = array_and_axis(draw);
        let mut copy = laid.clone();
        let mut a = laid.view_mut();
        let mut b = copy.view_mut();
        let mut shape = a.shape().to_vec();
        let index: Vec<usize> =
            (0..draw.below(2 * shape[axis])).map(|_| draw.random() as usize % shape[axis]).collect();
        shape[axis] = index.len();
        let values = arrays::values::<i32>(draw, &shape);
        let mut items = vec![Indexer::from(..); axis];
        items.push((&index).into());
        a.index_add(axis, &index, &values).unwrap();
        b.par_index_put_reduce(&items, &values, Sum).unwrap();
        assert_eq!(a, b);
    });
}
