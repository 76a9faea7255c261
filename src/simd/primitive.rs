//! Recognises the element types whose bits may be moved and computed on directly.

use core::any::TypeId;
use core::ops::{BitAnd, BitOr, Not};

use half::{bf16, f16};
use num_traits::WrappingNeg;

/// A type with no padding and a `Clone` that copies bits. Size alone proves neither.
#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Bool,
    Signed(Width),
    Unsigned(Width),
    F16,
    Bf16,
    F32,
    F64,
}

/// The size of a primitive, in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Width {
    One = 1,
    Two = 2,
    Four = 4,
    Eight = 8,
}

impl Kind {
    /// Folds to a constant once `A` is known.
    #[inline(always)]
    pub fn of<A>() -> Option<Self> {
        let width = match size_of::<A>() {
            1 => Width::One,
            2 => Width::Two,
            4 => Width::Four,
            8 => Width::Eight,
            _ => return None,
        };
        // `typeid` forgets lifetimes, which is harmless: none of these types has one.
        let is = |id| typeid::of::<A>() == id;
        let unsigned = is(TypeId::of::<u8>()) || is(TypeId::of::<u16>()) || is(TypeId::of::<u32>());
        let signed = is(TypeId::of::<i8>()) || is(TypeId::of::<i16>()) || is(TypeId::of::<i32>());
        Some(match () {
            _ if unsigned || is(TypeId::of::<u64>()) || is(TypeId::of::<usize>()) => Self::Unsigned(width),
            _ if signed || is(TypeId::of::<i64>()) || is(TypeId::of::<isize>()) => Self::Signed(width),
            _ if is(TypeId::of::<bool>()) => Self::Bool,
            _ if is(TypeId::of::<f16>()) => Self::F16,
            _ if is(TypeId::of::<bf16>()) => Self::Bf16,
            _ if is(TypeId::of::<f32>()) => Self::F32,
            _ if is(TypeId::of::<f64>()) => Self::F64,
            _ => return None,
        })
    }

    #[inline]
    pub fn width(self) -> Width {
        match self {
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Bool => Width::One,
            Self::F16 | Self::Bf16 => Width::Two,
            Self::F32 => Width::Four,
            Self::F64 => Width::Eight,
        }
    }
}

/// The bits of a 128-bit integer of either sign, which no vector routine takes.
#[inline(always)]
pub(crate) fn as_u128<'a, A>(slot: &'a mut A, value: &A) -> Option<(&'a mut u128, u128)> {
    let is_wide = [TypeId::of::<i128>(), TypeId::of::<u128>()].contains(&typeid::of::<A>());
    // SAFETY: both types have one layout, and any bits are a value of either.
    is_wide.then(|| unsafe { (&mut *core::ptr::from_mut(slot).cast(), *core::ptr::from_ref(value).cast()) })
}

/// The unsigned integer that stands in for every primitive of its width.
pub(crate) trait Word:
    Copy + From<bool> + WrappingNeg + Not<Output = Self> + BitAnd<Output = Self> + BitOr<Output = Self>
{
    /// `if flag { yes } else { no }` in arithmetic, which never becomes a branch.
    #[inline(always)]
    fn blend(flag: bool, yes: Self, no: Self) -> Self {
        let mask = Self::from(flag).wrapping_neg();
        (yes & mask) | (no & !mask)
    }
}

impl Word for u8 {}
impl Word for u16 {}
impl Word for u32 {}
impl Word for u64 {}

/// Evaluates an expression with `$word` as the [`Word`] of a [`Width`].
macro_rules! by_width {
    ($width:expr, $word:ident => $body:expr) => {
        match $width {
            $crate::simd::Width::One => {
                type $word = u8;
                $body
            }
            $crate::simd::Width::Two => {
                type $word = u16;
                $body
            }
            $crate::simd::Width::Four => {
                type $word = u32;
                $body
            }
            $crate::simd::Width::Eight => {
                type $word = u64;
                $body
            }
        }
    };
}
pub(crate) use by_width;
