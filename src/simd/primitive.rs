//! Recognises the element types whose bits may be moved and computed on directly.

use core::any::TypeId;
use core::fmt::Debug;
use core::ops::{BitAnd, BitOr, Not};

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};
use num_complex::Complex;
use num_traits::{PrimInt, WrappingAdd, WrappingNeg, WrappingSub};

/// A type with no padding and a `Clone` that copies bits. Size alone proves neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Bool,
    Signed(Width),
    Unsigned(Width),
    F16,
    Bf16,
    F32,
    F64,
    Complex32,
    Complex64,
}

/// The size of a primitive, in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Width {
    One = 1,
    Two = 2,
    Four = 4,
    Eight = 8,
    Sixteen = 16,
}

/// Whether `A` is `T`. `typeid` forgets the lifetimes in `A`, so `T` must be a type that has none.
#[inline(always)]
fn is<A, T: Pod>() -> bool {
    typeid::of::<A>() == TypeId::of::<T>()
}

impl Width {
    #[inline(always)]
    pub const fn of<A>() -> Option<Self> {
        Self::of_bytes(size_of::<A>())
    }

    #[inline(always)]
    pub const fn of_bytes(bytes: usize) -> Option<Self> {
        match bytes {
            1 => Some(Self::One),
            2 => Some(Self::Two),
            4 => Some(Self::Four),
            8 => Some(Self::Eight),
            16 => Some(Self::Sixteen),
            _ => None,
        }
    }
}

impl Kind {
    /// Folds to a constant once `A` is known.
    #[inline(always)]
    pub fn of<A>() -> Option<Self> {
        let width = Width::of::<A>()?;
        let is_unsigned = is::<A, u8>() || is::<A, u16>() || is::<A, u32>() || is::<A, u64>() || is::<A, usize>();
        let is_signed = is::<A, i8>() || is::<A, i16>() || is::<A, i32>() || is::<A, i64>() || is::<A, isize>();
        Some(match () {
            _ if is_unsigned => Self::Unsigned(width),
            _ if is_signed => Self::Signed(width),
            _ if typeid::of::<A>() == TypeId::of::<bool>() => Self::Bool,
            _ if is::<A, f16>() => Self::F16,
            _ if is::<A, bf16>() => Self::Bf16,
            _ if is::<A, f32>() => Self::F32,
            _ if is::<A, f64>() => Self::F64,
            _ if is::<A, Complex<f32>>() => Self::Complex32,
            _ if is::<A, Complex<f64>>() => Self::Complex64,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn width(self) -> Width {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Bool => Width::One,
            Self::F16 | Self::Bf16 => Width::Two,
            Self::F32 => Width::Four,
            Self::F64 | Self::Complex32 => Width::Eight,
            Self::Complex64 => Width::Sixteen,
        }
    }
}

/// The bits of a 128-bit integer of either sign, which no vector routine takes.
#[inline(always)]
pub(crate) fn as_u128<'a, A>(slot: &'a mut A, value: &A) -> Option<(&'a mut u128, u128)> {
    let is_wide = is::<A, i128>() || is::<A, u128>();
    // SAFETY: both types have one layout, and any bits are a value of either.
    is_wide.then(|| unsafe { (&mut *core::ptr::from_mut(slot).cast(), *core::ptr::from_ref(value).cast()) })
}

/// A signed integer, as the bits of any real primitive of its width or as a key to sort by.
pub(crate) trait Int: Pod + Debug + PrimInt + WrappingAdd + WrappingSub + Into<i64> + Send + Sync {
    const BITS: u32 = 8 * size_of::<Self>() as u32;

    /// The low bits of `wide`.
    fn wrapped(wide: i64) -> Self;
    /// The same bits with no sign.
    fn unsigned(self) -> u64;
}

macro_rules! ints {
    ($($type:ty),+) => {$(
        impl Int for $type {
            #[inline(always)]
            fn wrapped(wide: i64) -> Self {
                wide as Self
            }

            #[inline(always)]
            fn unsigned(self) -> u64 {
                self.cast_unsigned().into()
            }
        }
    )+};
}

ints!(i8, i16, i32, i64);

/// What stands in for every primitive of one width.
pub(crate) trait Word: Pod + Send + Sync {
    /// `if flag { yes } else { no }` in arithmetic, which never becomes a branch.
    fn blend(flag: bool, yes: Self, no: Self) -> Self;
}

/// An unsigned integer with no alignment, since a complex number has only that of its halves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
pub(crate) struct Bits<T: Copy>(pub T);

// SAFETY: it is its one field, for which zeros are valid.
unsafe impl<T: Pod> Zeroable for Bits<T> {}
// SAFETY: it is its one field, which has no padding and for which any bits are valid.
unsafe impl<T: Pod> Pod for Bits<T> {}

impl<T> Word for Bits<T>
where
    T: Pod + Send + Sync + From<bool> + WrappingNeg + Not<Output = T> + BitAnd<Output = T> + BitOr<Output = T>,
{
    #[inline(always)]
    fn blend(flag: bool, yes: Self, no: Self) -> Self {
        let mask = T::from(flag).wrapping_neg();
        Self((yes.0 & mask) | (no.0 & !mask))
    }
}

/// Evaluates an expression with `$word` as the [`Word`] of a [`Width`].
macro_rules! by_width {
    ($width:expr, $word:ident => $body:expr) => {
        $crate::simd::by_width!($width, $word => $body; One u8, Two u16, Four u32, Eight u64, Sixteen u128)
    };
    ($width:expr, $word:ident => $body:expr; $($name:ident $integer:ty),+) => {
        match $width {
            $($crate::simd::Width::$name => {
                type $word = $crate::simd::Bits<$integer>;
                $body
            })+
        }
    };
}
pub(crate) use by_width;

/// The value under another name for its own type, if `A` is `T`.
#[inline(always)]
pub(crate) fn named<A, T: Pod>(value: &A) -> Option<T> {
    // SAFETY: the two are one type.
    is::<A, T>().then(|| unsafe { *core::ptr::from_ref(value).cast() })
}

/// Undoes [`named`].
#[inline(always)]
pub(crate) fn unnamed<T: Pod, A>(value: T) -> Option<A> {
    // SAFETY: the two are one type.
    is::<A, T>().then(|| unsafe { core::mem::transmute_copy(&value) })
}

/// Panics unless `A` is `f16` or `bf16`.
#[inline(always)]
pub(crate) fn half_to_f64<A>(value: &A) -> f64 {
    named::<A, f16>(value).map(f64::from).or(named::<A, bf16>(value).map(f64::from)).expect("it has 16 bits")
}

/// Panics unless `A` is `f16` or `bf16`.
#[inline(always)]
pub(crate) fn f64_to_half<A>(value: f64) -> A {
    use super::convert::Convert;
    unnamed(f16::of_f64(value)).or_else(|| unnamed(bf16::of_f64(value))).expect("it has 16 bits")
}

/// Whether `A` is a primitive integer whose sum or product with `value` does not fit.
pub(crate) fn overflows<A>(total: &A, value: &A, is_product: bool) -> bool {
    macro_rules! any_of {
        ($($type:ty),+) => {$(
            named::<A, $type>(total).zip(named(value)).is_some_and(|(total, value)| {
                if is_product { total.checked_mul(value) } else { total.checked_add(value) }.is_none()
            })
        )||+};
    }
    any_of!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize)
}
