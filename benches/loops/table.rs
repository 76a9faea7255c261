//! The loop's time over the crate's, for each call and size. Their results are compared first.

use std::hint::black_box;

use ndarray::prelude::*;

use crate::calls::{self, Report};
use crate::input::{self, DynamicInput, Element, Input, SIZES};
use crate::options::refuse_prefix;
use crate::timing::race;

pub fn print<A: Element>(prefix: &str, width: usize) {
    let mut table = Table::<A> { prefix, inputs: input::draw(&SIZES, width), ratios: Vec::new() };
    println!("{:22}{}  the least call", "elements", SIZES.map(|n| format!("{n:9}")).concat());
    calls::each(&mut table);
    if table.ratios.is_empty() {
        refuse_prefix(prefix);
    }

    let means: String =
        (0..SIZES.len()).map(|k| format!("{:9.2}", mean(table.ratios.iter().map(|row| row[k])))).collect();
    println!("{:22}{means}", "mean");
    let all = table.ratios.concat();
    let losing = all.iter().filter(|&&ratio| ratio < 0.8).count();
    let least = all.iter().copied().fold(f64::MAX, f64::min);
    println!("{:.2}x over {}, {losing} under 0.8x, least {least:.2}x", mean(all.iter().copied()), all.len());
}

/// The geometric mean.
fn mean(ratios: impl ExactSizeIterator<Item = f64>) -> f64 {
    (1.0 / ratios.len() as f64 * ratios.map(f64::ln).sum::<f64>()).exp()
}

struct Table<'a, A> {
    prefix: &'a str,
    inputs: Vec<Vec<Input<A>>>,
    ratios: Vec<Vec<f64>>,
}

impl<A> Table<'_, A> {
    fn row(&mut self, name: &str, time: impl Fn(&[Input<A>]) -> (f64, f64)) {
        if !name.starts_with(self.prefix) {
            return;
        }
        let times: Vec<_> = self.inputs.iter().map(|inputs| time(inputs)).collect();
        let ratios: Vec<_> = times.iter().map(|(ours, theirs)| theirs / ours).collect();
        let cells: String = ratios.iter().map(|ratio| format!("{ratio:9.2}")).collect();
        println!("{name:22}{cells}{:9.0} ns", times[0].0 * 1e9);
        self.ratios.push(ratios);
    }
}

impl<A: Element> Report<A> for Table<'_, A> {
    fn read<T: PartialEq, U>(
        &mut self,
        name: &str,
        ours: impl Fn(&Input<A>) -> T,
        _: impl Fn(&DynamicInput<A>) -> U,
        theirs: impl Fn(&Input<A>) -> T,
    ) {
        self.row(name, |inputs| {
            assert!(ours(&inputs[0]) == theirs(&inputs[0]), "{name} differs");
            race((inputs, &mut |x| drop(black_box(ours(x)))), (inputs, &mut |x| drop(black_box(theirs(x)))))
        });
    }

    fn update<D: Dimension>(
        &mut self,
        name: &str,
        start: fn(&Input<A>) -> Array<A, D>,
        ours: impl Fn(&mut Array<A, D>, &Input<A>),
        _: impl Fn(&mut ArrayD<A>, &DynamicInput<A>),
        theirs: impl Fn(&mut Array<A, D>, &Input<A>),
    ) {
        self.row(name, |inputs| {
            let (mut a, mut b) = (start(&inputs[0]), start(&inputs[0]));
            ours(&mut a, &inputs[0]);
            theirs(&mut b, &inputs[0]);
            assert!(a == b, "{name} differs");
            race((inputs, &mut |x| ours(black_box(&mut a), x)), (inputs, &mut |x| theirs(black_box(&mut b), x)))
        });
    }
}
