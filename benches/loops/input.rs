//! The arguments of the calls, for each element type.

use std::cmp::Ordering;
use std::ops::AddAssign;

use ndarray::prelude::*;
use ndarray_ops::Primitive;
use num_traits::{AsPrimitive, Num};

pub const SIZES: [usize; 6] = [32, 256, 2_048, 16_384, 131_072, 1_048_576];

pub trait Element: Primitive + Num + AddAssign + PartialOrd + AsPrimitive<Self::Cast> {
    /// What `cast` converts to.
    type Cast: Primitive + Copy + PartialEq + 'static;
    /// Whether a running total of ordinary values overflows.
    const NARROW: bool = false;

    /// The element for a drawn value, which lies within 2¹⁹ of 0. It keeps their order.
    fn of(drawn: f32) -> Self;

    fn compare(&self, other: &Self) -> Ordering;
}

macro_rules! element {
    ($type:ty => $cast:ty, $compare:ident) => {
        impl Element for $type {
            type Cast = $cast;

            fn of(drawn: f32) -> Self {
                drawn.as_()
            }

            fn compare(&self, other: &Self) -> Ordering {
                self.$compare(other)
            }
        }
    };
}

element!(f32 => f64, total_cmp);
element!(f64 => f32, total_cmp);
element!(i64 => f64, cmp);

impl Element for u8 {
    type Cast = f32;
    const NARROW: bool = true;

    fn of(drawn: f32) -> Self {
        (drawn / 4096.0 + 128.0) as u8
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }
}

struct Rng(u64);

impl Rng {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

/// One set of arguments.
#[derive(Clone)]
pub struct Input<A, Flat: Dimension = Ix1, Rows: Dimension = Ix2, List = Vec<usize>> {
    pub flat: Array<A, Flat>,
    pub rows: Array<A, Rows>,
    pub mask: Array<bool, Flat>,
    pub row_mask: Array<bool, Flat>,
    pub at: List,
    pub row_at: List,
    pub col_at: List,
    pub lane_at: Array<usize, Rows>,
    pub labels: Array<u32, Flat>,
    pub edges: Array<A, Flat>,
    /// Zeros with fewer than 256 ones among them. It is empty unless the type is narrow.
    few_ones: Array<A, Flat>,
}

pub type DynamicInput<A> = Input<A, IxDyn, IxDyn, ArrayD<usize>>;

/// Several inputs for each of the sizes. Calls go round them, so that the processor cannot learn their branches.
pub fn draw<A: Element>(sizes: &[usize], width: usize) -> Vec<Vec<Input<A>>> {
    let mut rng = Rng(7);
    let several = |&n: &usize| (0..(65_536 / n).clamp(1, 64)).map(|_| Input::new(n, width, &mut rng)).collect();
    sizes.iter().map(several).collect()
}

impl<A: Element> Input<A> {
    fn new(n: usize, width: usize, rng: &mut Rng) -> Self {
        let height = n / width;
        let flat = Array1::from_shape_simple_fn(n, || A::of(rng.below(1 << 20) as f32 - 524_288.0));
        let rare_one = |i: usize| if i.is_multiple_of(n.div_ceil(255)) { A::one() } else { A::zero() };
        Self {
            rows: flat.slice(s![..height * width]).to_owned().into_shape_with_order((height, width)).unwrap(),
            mask: flat.mapv(|x| x > A::of(0.0)),
            row_mask: Array1::from_shape_simple_fn(height, || rng.below(2) == 0),
            at: (0..n).map(|_| rng.below(n)).collect(),
            row_at: (0..height).map(|_| rng.below(height)).collect(),
            col_at: (0..height).map(|_| rng.below(width)).collect(),
            lane_at: Array2::from_shape_simple_fn((height, width), || rng.below(width)),
            labels: Array1::from_shape_simple_fn(n, || rng.below(height) as u32),
            edges: Array1::linspace(-500_000.0, 500_000.0, 16).mapv(A::of),
            few_ones: Array1::from_shape_fn(if A::NARROW { n } else { 0 }, rare_one),
            flat,
        }
    }
}

impl<A: Element, Flat: Dimension, Rows: Dimension, List> Input<A, Flat, Rows, List> {
    /// Values whose running totals all fit the type.
    pub fn terms(&self) -> &Array<A, Flat> {
        if A::NARROW { &self.few_ones } else { &self.flat }
    }
}

impl<A> From<Input<A>> for DynamicInput<A> {
    fn from(input: Input<A>) -> Self {
        Self {
            flat: input.flat.into_dyn(),
            rows: input.rows.into_dyn(),
            mask: input.mask.into_dyn(),
            row_mask: input.row_mask.into_dyn(),
            at: Array::from(input.at).into_dyn(),
            row_at: Array::from(input.row_at).into_dyn(),
            col_at: Array::from(input.col_at).into_dyn(),
            lane_at: input.lane_at.into_dyn(),
            labels: input.labels.into_dyn(),
            edges: input.edges.into_dyn(),
            few_ones: input.few_ones.into_dyn(),
        }
    }
}
