//! What the harness needs of an element type.

use std::fmt::Debug;
use std::ops::{Add, Mul};

use half::{bf16, f16};
use ndarray_ops::reduce::{Max, Mean, Min, Prod, Sum, WideSum};

use super::case::How;
use super::forms::Run;

pub trait Element: Clone + Debug + Default + PartialOrd + Send + Sync + 'static {
    const HOWS: &[How];

    fn sample(random: u64) -> Self;
    fn bits(&self) -> u64;
    /// The model's reduction of the terms of one slot, for the rules that need arithmetic.
    fn total(how: How, terms: &[Self]) -> Self;
    /// Runs a write with the reduction that its case names.
    fn reduce(run: &Run<'_, Self>);
}

macro_rules! reductions {
    ($($name:ident),+ $(; $also:ident)?) => {
        const HOWS: &[How] = &[How::Assign, $(How::$name),+];

        fn reduce(run: &Run<'_, Self>) {
            $(run.$also();)?
            match run.case.how {
                $(How::$name => run.reduce(if run.case.include_self { $name.include_self() } else { $name.exclude_self() }),)+
                how => panic!("{how:?} does not apply"),
            }
        }
    };
}

fn fold<T>(terms: impl IntoIterator<Item = T>, rule: impl Fn(T, T) -> T) -> T {
    terms.into_iter().reduce(rule).unwrap()
}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Element for $type {
            reductions!(Sum, Prod, Min, Max; add);

            fn sample(random: u64) -> Self {
                random as Self
            }

            fn bits(&self) -> u64 {
                *self as u64
            }

            fn total(how: How, terms: &[Self]) -> Self {
                fold(terms.iter().copied(), if how == How::Sum { Self::wrapping_add } else { Self::wrapping_mul })
            }
        }
    )+};
}

macro_rules! floats {
    ($($type:ty => $wide:ty, $narrow:expr);+) => {$(
        impl Element for $type {
            reductions!(Sum, Prod, Min, Max, WideSum, Mean; add);

            /// Of such different sizes that the order of a sum shows.
            fn sample(random: u64) -> Self {
                $narrow(match random % 499 {
                    0 => <$wide>::NAN,
                    1..8 => -0.0,
                    8..16 => 0.0,
                    _ => <$wide>::from((random >> 16) as i16) / <$wide>::from(16_u16 << (random >> 40) % 12),
                })
            }

            fn bits(&self) -> u64 {
                self.to_bits().into()
            }

            fn total(how: How, terms: &[Self]) -> Self {
                let wide = fold(terms.iter().map(|&term| <$wide>::from(term)), Add::add);
                match how {
                    How::Sum => fold(terms.iter().copied(), Add::add),
                    How::Prod => fold(terms.iter().copied(), Mul::mul),
                    How::Mean => $narrow(wide / terms.len() as $wide),
                    _ => $narrow(wide),
                }
            }
        }
    )+};
}

integers!(i8, i16, i32, i64, u8, u16, u32, u64);
floats!(f16 => f32, f16::from_f32; bf16 => f32, bf16::from_f32; f32 => f64, |x| x as f32; f64 => f64, |x| x);

impl Element for bool {
    reductions!(Min, Max);

    fn sample(random: u64) -> Self {
        random % 2 == 1
    }

    fn bits(&self) -> u64 {
        u64::from(*self)
    }

    fn total(_: How, _: &[Self]) -> Self {
        unreachable!("bool has no arithmetic")
    }
}

/// A number on the heap. It takes the general path, and a sanitizer sees if one is dropped twice or never.
#[derive(Clone, Debug, Default, PartialEq, PartialOrd)]
pub struct Boxed(Box<i32>);

impl Add for Boxed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(*other.0).into())
    }
}

impl Mul for Boxed {
    type Output = Self;

    /// Not commutative, so that the order of the terms shows.
    fn mul(self, other: Self) -> Self {
        Self(self.0.wrapping_mul(31).wrapping_add(*other.0).into())
    }
}

impl Element for Boxed {
    reductions!(Sum, Prod, Min, Max; add);

    fn sample(random: u64) -> Self {
        Self(Box::new(random as i32))
    }

    fn bits(&self) -> u64 {
        *self.0 as u64
    }

    fn total(how: How, terms: &[Self]) -> Self {
        fold(terms.iter().cloned(), if how == How::Sum { Add::add } else { Mul::mul })
    }
}
