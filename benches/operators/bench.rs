//! Gives a workload its inputs, checks its results, and hands its calls to whoever times them.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::path::Path;

use half::f16;
use ndarray::prelude::*;
use ndarray::{IntoDimension, RemoveAxis};
use ndarray_npy::{ReadableElement, read_npy};
use ndarray_ops::Result;

use crate::floor::Traffic;

pub trait Element: Copy + PartialEq {
    type Stored: ReadableElement + Copy;

    fn of_stored(stored: Self::Stored) -> Self;
    /// From a number in `0..1`.
    fn of_uniform(uniform: f64) -> Self;
}

macro_rules! elements {
    ($($type:ty: $stored:ty, $decode:expr, |$x:ident| $draw:expr;)+) => {$(
        impl Element for $type {
            type Stored = $stored;

            fn of_stored(stored: $stored) -> Self {
                $decode(stored)
            }

            fn of_uniform($x: f64) -> Self {
                $draw
            }
        }
    )+};
}

elements! {
    bool: bool, Self::from, |x| x < 0.5;
    u8: u8, Self::from, |x| (x * 200.0) as _;
    i32: i32, Self::from, |x| (x * 200.0) as _;
    i64: i64, Self::from, |x| (x * 200.0) as _;
    usize: i64, |stored| stored as _, |x| (x * 200.0) as _;
    f16: u16, Self::from_bits, |x| Self::from_f64(x - 0.5);
    f32: f32, Self::from, |x| x as f32 - 0.5;
    f64: f64, Self::from, |x| x - 0.5;
}

/// One array, or a list of them that NumPy saved stacked.
pub trait Outcome {
    type Element: Element;

    fn stacked(self) -> ArrayD<Self::Element>;
}

impl<A: Element, D: Dimension> Outcome for Array<A, D> {
    type Element = A;

    fn stacked(self) -> ArrayD<A> {
        self.into_dyn()
    }
}

impl<A: Element, D: Dimension> Outcome for Vec<Array<A, D>> {
    type Element = A;

    fn stacked(self) -> ArrayD<A> {
        ndarray::stack(Axis(0), &self.iter().map(|array| array.view()).collect::<Vec<_>>()).unwrap().into_dyn()
    }
}

pub struct Forms<'a> {
    pub sequential: &'a dyn Fn(),
    pub parallel: &'a dyn Fn(),
    /// What a user of ndarray alone would write.
    pub plain: &'a dyn Fn(),
    pub traffic: Traffic,
}

pub struct Bench<'a> {
    scale: f64,
    /// Where NumPy left the inputs and its result. Without it they are drawn here, and plain ndarray is the judge.
    folder: Option<&'a Path>,
    random: Cell<u64>,
    /// The bytes of all inputs so far, less those that need not be read.
    read: Cell<usize>,
    report: Box<dyn FnOnce(Forms<'_>) + 'a>,
}

impl<'a> Bench<'a> {
    pub fn new(scale: f64, folder: Option<&'a str>, report: impl FnOnce(Forms<'_>) + 'a) -> Self {
        Self {
            scale,
            folder: folder.map(Path::new),
            random: Cell::new(1),
            read: Cell::new(0),
            report: Box::new(report),
        }
    }

    /// A length that follows the scale.
    pub fn n(&self, len: usize) -> usize {
        (len as f64 * self.scale).round_ties_even().max(1.0) as usize
    }

    fn uniform(&self) -> f64 {
        self.random
            .set(self.random.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407));
        (self.random.get() >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn load<A: Element>(&self, name: &str) -> Option<ArrayD<A>> {
        let stored: ArrayD<A::Stored> = read_npy(self.folder?.join(format!("{name}.npy"))).unwrap();
        Some(stored.mapv(A::of_stored))
    }

    fn input<A: Element, D: Dimension>(&self, name: &str, dim: D, draw: impl FnOnce(D) -> Array<A, D>) -> Array<A, D> {
        self.read.set(self.read.get() + dim.size() * size_of::<A>());
        let array = self.load(name).map_or_else(|| draw(dim.clone()), |array| array.into_dimensionality().unwrap());
        assert_eq!(array.raw_dim(), dim, "the shape of {name}");
        array
    }

    fn drawn<A: Element, D: Dimension>(&self, name: &str, dim: D, draw: impl Fn(f64) -> A) -> Array<A, D> {
        self.input(name, dim, |dim| Array::from_shape_simple_fn(dim, || draw(self.uniform())))
    }

    pub fn values<A: Element, S: IntoDimension>(&self, name: &str, shape: S) -> Array<A, S::Dim> {
        self.drawn(name, shape.into_dimension(), A::of_uniform)
    }

    pub fn mask<S: IntoDimension>(&self, density: f64, shape: S) -> Array<bool, S::Dim> {
        self.drawn("m", shape.into_dimension(), |x| x < density)
    }

    pub fn index<S: IntoDimension>(&self, name: &str, bound: usize, shape: S) -> Array<i64, S::Dim> {
        self.drawn(name, shape.into_dimension(), |x| (x * bound as f64) as i64)
    }

    pub fn distinct(&self, bound: usize, count: usize) -> Array1<i64> {
        self.input("i", Ix1(count), |_| {
            let mut all: Vec<i64> = (0..bound as i64).collect();
            (0..count).for_each(|k| all.swap(k, k + (self.uniform() * (bound - k) as f64) as usize));
            all[..count].iter().copied().collect()
        })
    }

    /// An array for each position of the first axis.
    pub fn parts<S: IntoDimension<Dim: RemoveAxis>>(
        &self,
        shape: S,
    ) -> Vec<Array<f32, <S::Dim as Dimension>::Smaller>> {
        self.values("p", shape).outer_iter().map(|part| part.to_owned()).collect()
    }

    /// Says that only this share of the cache lines of an input is touched, and returns their bytes.
    pub fn touches<A, D: Dimension>(&self, input: &Array<A, D>, share: f64) -> usize {
        let bytes = input.len() * size_of::<A>();
        let touched = (bytes as f64 * share) as usize;
        self.read.set(self.read.get() - bytes + touched);
        touched
    }

    fn check<A: Element>(&self, results: [&dyn Fn() -> ArrayD<A>; 3]) -> usize {
        let expected = self.load("expected").unwrap_or_else(results[2]);
        assert!(results.iter().all(|result| result() == expected), "a result is wrong");
        expected.len() * size_of::<A>()
    }

    pub fn reads<R: Outcome, P: Outcome<Element = R::Element>>(
        self,
        sequential: impl Fn() -> Result<R>,
        parallel: impl Fn() -> Result<R>,
        plain: impl Fn() -> P,
    ) {
        let fresh =
            self.check([&|| sequential().unwrap().stacked(), &|| parallel().unwrap().stacked(), &|| plain().stacked()]);
        (self.report)(Forms {
            sequential: &|| drop(black_box(sequential())),
            parallel: &|| drop(black_box(parallel())),
            plain: &|| drop(black_box(plain())),
            traffic: Traffic { read: self.read.get(), updated: 0, fresh },
        });
    }

    /// `share` is how much of `a` the writes touch.
    pub fn writes<A: Element, D: Dimension>(
        self,
        (a, share): (Array<A, D>, f64),
        sequential: impl Fn(&mut Array<A, D>) -> Result<()>,
        parallel: impl Fn(&mut Array<A, D>) -> Result<()>,
        plain: impl Fn(&mut Array<A, D>),
    ) {
        let after = |write: &dyn Fn(&mut Array<A, D>)| {
            let mut copy = a.clone();
            write(&mut copy);
            copy.into_dyn()
        };
        let (sequential, parallel) = (|a: &mut _| sequential(a).unwrap(), |a: &mut _| parallel(a).unwrap());
        self.check([&|| after(&sequential), &|| after(&parallel), &|| after(&plain)]);
        let (updated, a) = (self.touches(&a, share), RefCell::new(a));
        (self.report)(Forms {
            sequential: &|| sequential(&mut a.borrow_mut()),
            parallel: &|| parallel(&mut a.borrow_mut()),
            plain: &|| plain(&mut a.borrow_mut()),
            traffic: Traffic { read: self.read.get() - updated, updated, fresh: 0 },
        });
    }
}
