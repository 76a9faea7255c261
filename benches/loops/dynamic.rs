//! What each call on the fewest elements takes longer when its arrays and lists of indices are all `ArrayD`.
//!
//! That includes ndarray's own part: making and dropping the result, and the `mapv` of `a[a > 0]`.

use std::hint::black_box;

use ndarray::prelude::*;

use crate::calls::{self, Report};
use crate::input::{self, DynamicInput, Element, Input, SIZES};
use crate::options::refuse_prefix;
use crate::timing::race;

pub fn print<A: Element>(prefix: &str, width: usize) {
    let fixed = input::draw::<A>(&SIZES[..1], width).remove(0);
    let dynamic = fixed.iter().cloned().map(DynamicInput::from).collect();
    let mut costs = Costs { prefix, fixed, dynamic, added: Vec::new() };
    println!("{:22}{:>11}{:>9}{:>9}", format!("ns on {} elements", SIZES[0]), "fixed rank", "ArrayD", "added");
    calls::each(&mut costs);

    let Some(most) = costs.added.iter().copied().reduce(f64::max) else { refuse_prefix(prefix) };
    let mean = costs.added.iter().sum::<f64>() / costs.added.len() as f64;
    println!("ArrayD adds {mean:.0} ns on average over {}, and at most {most:.0}", costs.added.len());
}

struct Costs<'a, A> {
    prefix: &'a str,
    fixed: Vec<Input<A>>,
    dynamic: Vec<DynamicInput<A>>,
    added: Vec<f64>,
}

impl<A> Costs<'_, A> {
    fn row(&mut self, name: &str, fixed: &mut dyn FnMut(&Input<A>), dynamic: &mut dyn FnMut(&DynamicInput<A>)) {
        if name.starts_with(self.prefix) {
            let (fixed, dynamic) = race((&self.fixed, fixed), (&self.dynamic, dynamic));
            let (fixed, dynamic) = (fixed * 1e9, dynamic * 1e9);
            println!("{name:22}{fixed:11.0}{dynamic:9.0}{:9.0}", dynamic - fixed);
            self.added.push(dynamic - fixed);
        }
    }
}

impl<A: Element> Report<A> for Costs<'_, A> {
    fn read<T: PartialEq, U>(
        &mut self,
        name: &str,
        ours: impl Fn(&Input<A>) -> T,
        dynamic: impl Fn(&DynamicInput<A>) -> U,
        _: impl Fn(&Input<A>) -> T,
    ) {
        self.row(name, &mut |x| drop(black_box(ours(x))), &mut |x| drop(black_box(dynamic(x))));
    }

    fn update<D: Dimension>(
        &mut self,
        name: &str,
        start: fn(&Input<A>) -> Array<A, D>,
        ours: impl Fn(&mut Array<A, D>, &Input<A>),
        dynamic: impl Fn(&mut ArrayD<A>, &DynamicInput<A>),
        _: impl Fn(&mut Array<A, D>, &Input<A>),
    ) {
        let (mut a, mut b) = (start(&self.fixed[0]), start(&self.fixed[0]).into_dyn());
        self.row(name, &mut |x| ours(black_box(&mut a), x), &mut |x| dynamic(black_box(&mut b), x));
    }
}
