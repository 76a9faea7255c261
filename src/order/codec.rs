//! Turns the bits of real primitives into signed integers that are in the same order.

use alloc::vec;

use half::{bf16, f16};

use crate::args::Sort;
use crate::primitive::{Int, Kind};
use crate::simd::vectorised_widest;
use crate::threads::Workers;

/// Both zeros have one key, and so have all NaNs. Any other key gives back its bits.
#[derive(Clone, Copy)]
pub(super) struct Codec<S> {
    /// The bits of infinity, for a float.
    infinity: Option<S>,
    /// The bits to invert: all of them to reverse the order, and the top one for an unsigned type.
    inverted: S,
    /// The key of a NaN.
    nan: S,
    /// The bits are a `bool`, of which any but 0 is true.
    is_flag: bool,
}

impl<S: Int> Codec<S> {
    /// For a real kind of the width of `S`.
    pub fn new(kind: Kind, sort: Sort) -> Self {
        let infinity: Option<i64> = match kind {
            Kind::F16 => Some(f16::INFINITY.to_bits().into()),
            Kind::Bf16 => Some(bf16::INFINITY.to_bits().into()),
            Kind::F32 => Some(f32::INFINITY.to_bits().into()),
            Kind::F64 => Some(f64::INFINITY.to_bits().cast_signed()),
            _ => None,
        };
        let reversal = if sort == Sort::Descending { !S::zero() } else { S::zero() };
        let top = if kind == Kind::Unsigned { S::min_value() } else { S::zero() };
        Self {
            infinity: infinity.map(S::wrapped),
            inverted: reversal ^ top,
            nan: S::max_value() ^ reversal,
            is_flag: kind == Kind::Bool,
        }
    }

    /// The same order, but with NaN before everything.
    pub fn with_nan_first(self) -> Self {
        Self { nan: S::min_value(), ..self }
    }

    #[inline(always)]
    pub fn key(self, bits: S) -> S {
        if self.is_float() { self.key_of::<true>(bits) } else { self.key_of::<false>(bits) }
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        Self::HAS_FLOATS && self.infinity.is_some()
    }

    /// Whether any float has this width. As a constant, it spares the build the loops for those that do not exist.
    pub const HAS_FLOATS: bool = S::BITS > 8;

    pub fn is_descending(self) -> bool {
        !(self.inverted & S::one()).is_zero()
    }

    /// [`Self::key`] with no branch, for a loop from which the compiler would not lift it.
    #[inline(always)]
    pub fn key_of<const IS_FLOAT: bool>(self, bits: S) -> S {
        if !IS_FLOAT {
            let is_true = S::BITS == 8 && self.is_flag && !bits.is_zero();
            return if is_true { S::one() } else { bits } ^ self.inverted;
        }
        let infinity = self.infinity.unwrap_or(S::max_value());
        let size = bits & S::max_value();
        let number = if bits < S::zero() { S::zero() - size } else { size };
        if size > infinity { self.nan } else { number ^ self.inverted }
    }

    #[inline(always)]
    pub fn bits(self, key: S) -> S {
        let number = key ^ self.inverted;
        match self.infinity {
            Some(_) if Self::HAS_FLOATS && number < S::zero() => S::min_value().wrapping_sub(&number),
            _ => number,
        }
    }

    pub fn is_nan(self, key: S) -> bool {
        self.infinity.is_some() && key == self.nan
    }

    /// The keys that stand for several values: those of zero and of NaN.
    pub fn shared_keys(self) -> [S; 2] {
        [self.key(S::zero()), self.nan]
    }

    /// The values are not empty.
    pub fn survey(self, values: &[S], workers: Workers) -> Survey<S> {
        if workers.is_one() {
            return self.survey_alone(values);
        }
        let piece = workers.piece_len(values.len());
        let mut surveys =
            vec![Survey { least: S::zero(), greatest: S::zero(), loses_bits: false }; values.len().div_ceil(piece)];
        workers.for_each(surveys.iter_mut().zip(values.chunks(piece)), |(survey, values)| {
            *survey = self.survey_alone(values);
        });
        let both = |a: Survey<S>, b: Survey<S>| Survey {
            least: a.least.min(b.least),
            greatest: a.greatest.max(b.greatest),
            loses_bits: a.loses_bits || b.loses_bits,
        };
        surveys.into_iter().reduce(both).expect("there are values")
    }

    #[inline(never)]
    fn survey_alone(self, values: &[S]) -> Survey<S> {
        vectorised_widest(
            #[inline(always)]
            move |_| {
                let mut least = S::max_value();
                let mut greatest = S::min_value();
                let mut negative_zeros = S::zero();
                for &bits in values {
                    least = least.min(self.key(bits));
                    greatest = greatest.max(self.key(bits));
                    negative_zeros = negative_zeros | if bits == S::min_value() { !S::zero() } else { S::zero() };
                }
                let has_negative_zero = self.infinity.is_some() && !negative_zeros.is_zero();
                Survey { least, greatest, loses_bits: has_negative_zero || self.is_nan(least) || self.is_nan(greatest) }
            },
        )
    }
}

/// What one pass over some values finds.
#[derive(Clone, Copy)]
pub(super) struct Survey<S> {
    /// Of the keys.
    pub least: S,
    pub greatest: S,
    /// Some key does not give back its bits.
    pub loses_bits: bool,
}

impl<S: Int> Survey<S> {
    /// How far a key is above the least.
    #[inline(always)]
    pub fn height(&self, key: S) -> u64 {
        key.wrapping_sub(&self.least).unsigned()
    }

    /// The number of possible keys, if there are at most so many.
    pub fn keys_within(&self, most: usize) -> Option<usize> {
        usize::try_from(self.height(self.greatest)).ok().filter(|&top| top < most).map(|top| top + 1)
    }

    /// The bits that any [height](Self::height) fits in.
    pub fn height_bits(&self) -> u32 {
        u64::BITS - self.height(self.greatest).leading_zeros()
    }
}
