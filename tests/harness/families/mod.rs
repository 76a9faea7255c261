//! The operators, in a file for each family.
//!
//! An operator is a struct of its arguments that implements `Call` and `Forms`, and a line in its family's
//! `operators`. A family is a line in one function below, chosen by what it asks of an element.

mod accumulate;
mod advanced;
mod casts;
mod edit;
mod elements;
mod flags;
mod groups;
mod join;
mod masks;
mod positions;
mod ranks;
mod rearrange;
mod search;
mod segments;
mod slices;
mod sort;
mod split;
mod take;
mod unique;
mod windows;

use ndarray_ops::Primitive;

use super::element::Element;
use super::operator::Operator;

pub fn for_any<A: Element>() -> Vec<Operator> {
    [
        advanced::operators::<A>(),
        slices::operators::<A>(),
        elements::operators::<A>(),
        masks::operators::<A>(),
        join::operators::<A>(),
        split::operators::<A>(),
        rearrange::operators::<A>(),
        take::operators::<A>(),
        groups::operators::<A>(),
        accumulate::operators::<A>(),
        segments::operators::<A>(),
        edit::operators::<A>(),
        windows::operators::<A>(),
        flags::operators::<A>(),
        positions::operators::<A>(),
    ]
    .concat()
}

pub fn for_ordered<A: Element + PartialOrd>() -> Vec<Operator> {
    [
        for_any::<A>(),
        sort::operators::<A>(),
        ranks::operators::<A>(),
        search::operators::<A>(),
        unique::operators::<A>(),
    ]
    .concat()
}

pub fn for_primitive<A: Element + PartialOrd + Primitive>() -> Vec<Operator> {
    [for_ordered::<A>(), casts::operators::<A>()].concat()
}
