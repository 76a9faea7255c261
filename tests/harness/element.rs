//! The element types, both as Rust types and as values.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::ops::{Add, Mul};

use half::{bf16, f16};
use ndarray_ops::reduce::{Accumulation, Max, Mean, Min, Prod, Reduction, Sum, WideSum};
use num_complex::{Complex32, Complex64};

/// An element of any type. A signed integer is sign-extended, so `as i128` gives the value of any integer.
pub type Bits = u128;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dtype {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    Usize,
    F16,
    Bf16,
    F32,
    F64,
    Complex32,
    Complex64,
    Boxed,
}

/// Evaluates `$body` with `$A` as the Rust type of one of [`Dtype::PRIMITIVES`], or of the further types listed.
macro_rules! by_primitive {
    ($dtype:expr, $A:ident => $body:expr $(, $variant:ident = $type:ty)*) => {
        by_primitive!(@among $dtype, $A => $body, $($variant = $type,)*
            Bool = bool, I8 = i8, I16 = i16, I32 = i32, I64 = i64, U8 = u8, U16 = u16, U32 = u32, U64 = u64,
            F16 = half::f16, Bf16 = half::bf16, F32 = f32, F64 = f64)
    };
    (@among $dtype:expr, $A:ident => $body:expr, $($variant:ident = $type:ty),+) => {
        match $dtype {
            $($crate::harness::element::Dtype::$variant => {
                type $A = $type;
                $body
            })+
            #[allow(unreachable_patterns)]
            other => panic!("{other:?} is no primitive"),
        }
    };
}
pub(crate) use by_primitive;

macro_rules! by_dtype {
    ($dtype:expr, $A:ident => $body:expr) => {
        by_primitive!($dtype, $A => $body, Usize = usize, Complex32 = Complex32, Complex64 = Complex64, Boxed = Boxed)
    };
}

/// The methods of [`Element`], on bits.
impl Dtype {
    /// Those that NumPy has and `cast` converts.
    pub const PRIMITIVES: [Self; 13] = {
        use Dtype::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, Bf16, F32, F64]
    };

    pub fn size(self) -> usize {
        by_dtype!(self, A => size_of::<A>())
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64 | Self::Usize)
    }

    pub fn hows(self) -> &'static [How] {
        by_dtype!(self, A => A::HOWS)
    }

    pub fn sample(self, random: u64) -> Bits {
        by_dtype!(self, A => A::sample(random).bits())
    }

    pub fn tied(self, random: u64) -> Bits {
        by_dtype!(self, A => A::tied(random).bits())
    }

    /// The ends of an integer's range. For a float: zeros, infinities, the least numbers, and NaNs of both signs.
    pub fn awkward(self, random: u64) -> Bits {
        let sign: Bits = 1 << (8 * self.size() - 1);
        let infinity = match self {
            Self::F16 => f16::INFINITY.bits(),
            Self::Bf16 => bf16::INFINITY.bits(),
            Self::F32 => f32::INFINITY.bits(),
            Self::F64 => f64::INFINITY.bits(),
            _ => 2,
        };
        let size = [0, 1, infinity, sign - 2, sign - 1][(random / 2 % 5) as usize];
        self.truncated(size + sign * Bits::from(random % 2))
    }

    /// The element that the low bits spell.
    pub fn truncated(self, bits: Bits) -> Bits {
        by_dtype!(self, A => A::of_bits(bits).bits())
    }

    pub fn compare(self, a: Bits, b: Bits) -> Option<Ordering> {
        by_dtype!(self, A => A::of_bits(a).compare(&A::of_bits(b)))
    }

    pub fn is_nan(self, bits: Bits) -> bool {
        self.compare(bits, bits).is_none()
    }

    /// The crate's one order: NaN is above everything, and equal to itself.
    pub fn order(self, a: Bits, b: Bits) -> Ordering {
        self.compare(a, b).unwrap_or_else(|| self.is_nan(a).cmp(&self.is_nan(b)))
    }

    /// Bit for bit, except that any NaN matches any NaN.
    pub fn same(self, a: Bits, b: Bits) -> bool {
        let in_parts = |part: Self| part.same(a >> 64, b >> 64) && part.same(part.truncated(a), part.truncated(b));
        match self {
            _ if a == b => true,
            Self::Complex32 => in_parts(Self::F32),
            Self::Complex64 => in_parts(Self::F64),
            _ => self.is_nan(a) && self.is_nan(b),
        }
    }

    pub fn total(self, how: How, terms: &[Bits]) -> Bits {
        by_dtype!(self, A => A::total(how, terms).bits())
    }

    pub fn running(self, how: How, terms: &[Bits]) -> Option<Vec<Bits>> {
        by_dtype!(self, A => A::running(how, terms))
    }

    pub fn show(self, bits: Bits) -> String {
        by_dtype!(self, A => format!("{:?}", A::of_bits(bits)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum How {
    Assign,
    Sum,
    Prod,
    Min,
    Max,
    WideSum,
    Mean,
}

/// How values meet the slots that they are written to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub how: How,
    pub include_self: bool,
}

impl Rule {
    pub const ASSIGN: Self = Self { how: How::Assign, include_self: true };
    const ADD: Self = Self { how: How::Sum, include_self: true };
}

/// The forms of a write. [`Element::write`] calls those that a [`Rule`] stands for.
pub trait Writes<A> {
    fn assign(&self);

    fn reduce(&self, by: impl Reduction<A>);

    /// The forms that are named for a plain sum.
    fn add(&self)
    where
        A: Add<Output = A>,
    {
    }
}

/// The forms of a running total. [`Element::accumulate`] calls those that a [`How`] stands for.
pub trait Accumulates<A> {
    fn accumulate(&self, by: impl Accumulation<A>);

    fn cumsum(&self)
    where
        A: Add<Output = A>;
}

pub trait Element: Clone + Debug + Default + Send + Sync + 'static {
    const DTYPE: Dtype;
    const HOWS: &[How];

    fn sample(random: u64) -> Self;
    /// One of very few values. Those of a float are `0.0` and `-0.0`, which tie and yet differ.
    fn tied(random: u64) -> Self;
    fn bits(&self) -> Bits;
    fn of_bits(bits: Bits) -> Self;
    /// `partial_cmp`, or for a type with no order, equality.
    fn compare(&self, other: &Self) -> Option<Ordering>;
    /// The model's reduction of the terms of one slot, for the rules that need arithmetic.
    fn total(how: How, terms: &[Bits]) -> Self;
    fn write(rule: Rule, forms: &impl Writes<Self>);
    fn accumulate(how: How, forms: &impl Accumulates<Self>);

    /// The model's running sums or products, unless one does not fit.
    fn running(how: How, terms: &[Bits]) -> Option<Vec<Bits>> {
        Some(scan(terms, |term| term, |total, term| Self::total(how, &[total, term]).bits()))
    }
}

macro_rules! accumulations {
    ($($name:ident),+ $(; $cumsum:ident)?) => {
        fn accumulate(how: How, forms: &impl Accumulates<Self>) {
            $(if how == How::Sum {
                forms.$cumsum();
            })?
            match how {
                $(How::$name => forms.accumulate($name),)+
                how => panic!("{how:?} does not apply"),
            }
        }
    };
}

macro_rules! reductions {
    ($($name:ident),+ $(; $add:ident)?) => {
        const HOWS: &[How] = &[How::Assign, $(How::$name),+];

        fn write(rule: Rule, forms: &impl Writes<Self>) {
            $(if rule == Rule::ADD {
                forms.$add();
            })?
            match rule.how {
                How::Assign => forms.assign(),
                $(How::$name => forms.reduce(if rule.include_self { $name.include_self() } else { $name.exclude_self() }),)+
                #[allow(unreachable_patterns)]
                how => panic!("{how:?} does not apply"),
            }
        }
    };
}

fn fold<T>(terms: &[Bits], read: fn(Bits) -> T, rule: fn(T, T) -> T) -> T {
    let mut total = read(terms[0]);
    for &term in &terms[1..] {
        total = rule(total, read(term));
    }
    total
}

fn scan<T: Copy>(terms: &[Bits], read: fn(Bits) -> T, rule: impl Fn(T, T) -> T) -> Vec<T> {
    let mut totals: Vec<T> = terms.iter().map(|&term| read(term)).collect();
    for at in 1..totals.len() {
        totals[at] = rule(totals[at - 1], totals[at]);
    }
    totals
}

macro_rules! integers {
    ($($dtype:ident = $type:ty),+) => {$(
        impl Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;
            reductions!(Sum, Prod, Min, Max; add);
            accumulations!(Sum, Prod, Min, Max; cumsum);

            fn sample(random: u64) -> Self {
                random as Self
            }

            fn tied(random: u64) -> Self {
                (random % 3) as Self
            }

            fn bits(&self) -> Bits {
                *self as Bits
            }

            fn of_bits(bits: Bits) -> Self {
                bits as Self
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                self.partial_cmp(other)
            }

            fn total(how: How, terms: &[Bits]) -> Self {
                fold(terms, Self::of_bits, if how == How::Sum { Self::wrapping_add } else { Self::wrapping_mul })
            }

            fn running(how: How, terms: &[Bits]) -> Option<Vec<Bits>> {
                let rule = if how == How::Sum { Self::checked_add } else { Self::checked_mul };
                let totals = scan(terms, |term| Some(Self::of_bits(term)), |total, term| rule(total?, term?));
                totals.into_iter().map(|total| Some(total?.bits())).collect()
            }
        }
    )+};
}

/// Of the two neighbours of an inexact value, the odd one. Rounding that to 16 bits is like rounding once.
fn odd(exact: f64) -> f32 {
    let near = exact as f32;
    match f64::from(near).partial_cmp(&exact) {
        Some(Ordering::Less) if near.to_bits().is_multiple_of(2) => near.next_up(),
        Some(Ordering::Greater) if near.to_bits().is_multiple_of(2) => near.next_down(),
        _ => near,
    }
}

macro_rules! floats {
    ($($dtype:ident = $type:ty, $narrow:expr);+) => {$(
        impl Element for $type {
            const DTYPE: Dtype = Dtype::$dtype;
            reductions!(Sum, Prod, Min, Max, WideSum, Mean; add);
            accumulations!(Sum, Prod, Min, Max, WideSum; cumsum);

            /// Of such different sizes that the order of a sum shows.
            fn sample(random: u64) -> Self {
                $narrow(match random % 499 {
                    0 => f64::NAN,
                    1..8 => -0.0,
                    8..16 => 0.0,
                    _ => f64::from((random >> 16) as i16) / f64::from(16_u16 << (random >> 40) % 12),
                })
            }

            fn tied(random: u64) -> Self {
                $narrow(if random % 2 == 0 { 0.0 } else { -0.0 })
            }

            fn bits(&self) -> Bits {
                self.to_bits().into()
            }

            fn of_bits(bits: Bits) -> Self {
                Self::from_bits(bits as _)
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                self.partial_cmp(other)
            }

            fn total(how: How, terms: &[Bits]) -> Self {
                let wide = || fold(terms, |term| f64::from(Self::of_bits(term)), Add::add);
                match how {
                    How::Sum if size_of::<Self>() > 2 => fold(terms, Self::of_bits, Add::add),
                    How::Prod => fold(terms, Self::of_bits, Mul::mul),
                    How::Mean => $narrow(wide() / terms.len() as f64),
                    _ => $narrow(wide()),
                }
            }

            fn running(how: How, terms: &[Bits]) -> Option<Vec<Bits>> {
                if size_of::<Self>() > 2 && how != How::WideSum {
                    return Some(scan(terms, |term| term, |total, term| Self::total(how, &[total, term]).bits()));
                }
                let rule = if how == How::Prod { Mul::mul } else { Add::add };
                let totals = scan(terms, |term| f64::from(Self::of_bits(term)), rule);
                Some(totals.into_iter().map(|total| Self::bits(&$narrow(total))).collect())
            }
        }
    )+};
}

macro_rules! complex {
    ($($type:ident of $part:ty),+) => {$(
        impl Element for $type {
            const DTYPE: Dtype = Dtype::$type;
            reductions!(Sum, Prod; add);
            accumulations!(Sum, Prod; cumsum);

            fn sample(random: u64) -> Self {
                Self::new(<$part>::sample(random), <$part>::sample(random.rotate_left(29)))
            }

            fn tied(random: u64) -> Self {
                Self::new(<$part>::tied(random), <$part>::tied(random >> 1))
            }

            fn bits(&self) -> Bits {
                self.im.bits() << 64 | self.re.bits()
            }

            fn of_bits(bits: Bits) -> Self {
                Self::new(<$part>::of_bits(bits), <$part>::of_bits(bits >> 64))
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                (self == other).then_some(Ordering::Equal)
            }

            fn total(how: How, terms: &[Bits]) -> Self {
                fold(terms, Self::of_bits, if how == How::Sum { Add::add } else { Mul::mul })
            }
        }
    )+};
}

integers!(I8 = i8, I16 = i16, I32 = i32, I64 = i64, U8 = u8, U16 = u16, U32 = u32, U64 = u64, Usize = usize);
floats!(F16 = f16, |x| f16::from_f32(odd(x)); Bf16 = bf16, |x| bf16::from_f32(odd(x)));
floats!(F32 = f32, |x| x as f32; F64 = f64, |x| x);
complex!(Complex32 of f32, Complex64 of f64);

impl Element for bool {
    const DTYPE: Dtype = Dtype::Bool;
    reductions!(Min, Max);
    accumulations!(Min, Max);

    fn sample(random: u64) -> Self {
        random % 2 == 1
    }

    fn tied(random: u64) -> Self {
        Self::sample(random)
    }

    fn bits(&self) -> Bits {
        Bits::from(*self)
    }

    fn of_bits(bits: Bits) -> Self {
        bits % 2 == 1
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        self.partial_cmp(other)
    }

    fn total(_: How, _: &[Bits]) -> Self {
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
    const DTYPE: Dtype = Dtype::Boxed;
    reductions!(Sum, Prod, Min, Max; add);
    accumulations!(Sum, Prod, Min, Max; cumsum);

    fn sample(random: u64) -> Self {
        Self(Box::new(i32::sample(random)))
    }

    fn tied(random: u64) -> Self {
        Self(Box::new(i32::tied(random)))
    }

    fn bits(&self) -> Bits {
        self.0.bits()
    }

    fn of_bits(bits: Bits) -> Self {
        Self(Box::new(i32::of_bits(bits)))
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        self.partial_cmp(other)
    }

    fn total(how: How, terms: &[Bits]) -> Self {
        fold(terms, Self::of_bits, if how == How::Sum { Add::add } else { Mul::mul })
    }
}
