//! Recognises the element types whose bits may be moved and computed on directly.

use core::any::TypeId;
use core::fmt::Debug;
use core::ops::{BitAnd, BitOr, Not};

use bytemuck::{Pod, Zeroable};
use half::{bf16, f16};
use num_complex::Complex;
use num_traits::{PrimInt, WrappingAdd, WrappingNeg, WrappingSub};

/// A *primitive*: a type with no padding and a `Clone` that copies bits. Size alone proves neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Bool,
    Signed,
    Unsigned,
    F16,
    Bf16,
    F32,
    F64,
    Complex32,
    Complex64,
}

impl Kind {
    /// Folds to a constant once `A` is known.
    #[inline(always)]
    pub fn of<A>() -> Option<Self> {
        Some(match () {
            _ if is::<A, f32>() => Self::F32,
            _ if is::<A, f64>() => Self::F64,
            _ if is::<A, i8>() || is::<A, i16>() || is::<A, i32>() || is::<A, i64>() || is::<A, isize>() => {
                Self::Signed
            }
            _ if is::<A, u8>() || is::<A, u16>() || is::<A, u32>() || is::<A, u64>() || is::<A, usize>() => {
                Self::Unsigned
            }
            _ if is::<A, bool>() => Self::Bool,
            _ if is::<A, f16>() => Self::F16,
            _ if is::<A, bf16>() => Self::Bf16,
            _ if is::<A, Complex<f32>>() => Self::Complex32,
            _ if is::<A, Complex<f64>>() => Self::Complex64,
            _ => return None,
        })
    }
}

/// Whether `A` is `T`. `typeid` forgets the lifetimes in `A`, so `T` must be a type that has none.
#[inline(always)]
pub(crate) fn is<A, T: Zeroable + 'static>() -> bool {
    // The constant spares a user's build the code for types of other sizes.
    if const { size_of::<A>() == size_of::<T>() } { typeid::of::<A>() == TypeId::of::<T>() } else { false }
}

#[inline(always)]
pub(crate) fn is_primitive<A>() -> bool {
    Kind::of::<A>().is_some()
}

/// Whether `A` could be a primitive, as far as a constant can tell. Only such types get unrolled loops.
pub(crate) const fn is_word_sized<A>() -> bool {
    is_word(size_of::<A>()) && !core::mem::needs_drop::<A>()
}

/// Whether so many bytes are the size of some [`Word`].
#[inline(always)]
pub(crate) const fn is_word(bytes: usize) -> bool {
    bytes.is_power_of_two() && bytes <= 16
}

/// The choice for the width of `A`, if that is a primitive. There is one for each of 1, 2, 4, 8 and 16 bytes.
#[inline(always)]
pub(crate) fn with_word<A, T: Copy>(choices: [T; 5]) -> Option<T> {
    if is_primitive::<A>() { choices.get(size_of::<A>().trailing_zeros() as usize).copied() } else { None }
}

/// Panics unless the values are primitives.
#[inline(always)]
pub(crate) fn bytes_of<A>(values: &[A]) -> &[u8] {
    assert!(is_primitive::<A>());
    // SAFETY: primitives have no padding.
    unsafe { core::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

/// Panics unless the values are primitives other than `bool`.
#[inline(always)]
pub(crate) fn bytes_of_mut<A>(values: &mut [A]) -> &mut [u8] {
    assert!(is_primitive::<A>() && !is::<A, bool>());
    // SAFETY: those have no padding, and any bytes are one.
    unsafe { core::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) }
}

/// The value under its own name, if `A` is `T`.
#[inline(always)]
pub(crate) fn downcast<A, T: Pod>(value: &A) -> Option<T> {
    // SAFETY: the two are one type.
    if is::<A, T>() { Some(unsafe { *core::ptr::from_ref(value).cast() }) } else { None }
}

/// Undoes [`downcast`]. Panics unless `A` is `T`.
#[inline(always)]
pub(crate) fn upcast<T: Zeroable + Copy + 'static, A>(value: T) -> A {
    assert!(is::<A, T>());
    // SAFETY: the two are one type.
    unsafe { core::mem::transmute_copy(&value) }
}

/// The truth of a value, if it is a `bool`. Arrays from Python may hold any byte there, and all but 0 are true.
#[inline(always)]
pub(crate) fn as_flag<A>(value: &A) -> Option<bool> {
    // SAFETY: a `bool` is one initialised byte.
    if is::<A, bool>() { Some(unsafe { *core::ptr::from_ref(value).cast::<u8>() } != 0) } else { None }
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

/// Evaluates an expression with `$word` as the [`Word`] of so many bytes. Panics if there is none.
macro_rules! by_width {
    ($bytes:expr, $word:ident => $body:expr) => {
        $crate::primitive::by_width!($bytes, $word => $body; 1 u8, 2 u16, 4 u32, 8 u64, 16 u128)
    };
    ($bytes:expr, $word:ident => $body:expr; $($size:literal $integer:ty),+) => {
        match $bytes {
            $($size => {
                type $word = $crate::primitive::Bits<$integer>;
                $body
            })+
            _ => unreachable!("no primitive has that size"),
        }
    };
}
pub(crate) use by_width;
