//! Checks indices, and turns them into positions and offsets. An index is 64 bits here, sign-extended if it has a sign.

use bytemuck::{Pod, cast_slice};
use num_traits::AsPrimitive;

use crate::primitive::Kind;
use crate::simd::{vectorised, vectorised_widest};

/// The type of some integers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IntegerType {
    pub size: u8,
    pub is_signed: bool,
}

impl IntegerType {
    /// Panics unless `I` is a primitive integer of up to 64 bits.
    #[inline(always)]
    pub fn of<I>() -> Self {
        let kind = Kind::of::<I>();
        assert!(matches!(kind, Some(Kind::Signed | Kind::Unsigned)));
        Self { size: size_of::<I>() as u8, is_signed: kind == Some(Kind::Signed) }
    }

    /// The number that an index of this type stands for.
    #[inline]
    pub fn exact(self, index: u64) -> i128 {
        if self.is_signed { index.cast_signed().into() } else { index.into() }
    }

    /// Extends the integers that `bytes` holds to 64 bits.
    pub fn widen(self, bytes: &[u8], indices: &mut [u64]) {
        fn widen<I: Pod + AsPrimitive<u64>>(bytes: &[u8], indices: &mut [u64]) {
            let narrow: &[I] = cast_slice(bytes);
            vectorised(
                #[inline(always)]
                move |_| indices.iter_mut().zip(narrow).for_each(|(index, narrow)| *index = narrow.as_()),
            );
        }
        match (self.size, self.is_signed) {
            (1, true) => widen::<i8>(bytes, indices),
            (1, false) => widen::<u8>(bytes, indices),
            (2, true) => widen::<i16>(bytes, indices),
            (2, false) => widen::<u16>(bytes, indices),
            (4, true) => widen::<i32>(bytes, indices),
            (4, false) => widen::<u32>(bytes, indices),
            _ => indices.copy_from_slice(cast_slice(bytes)),
        }
    }
}

/// What an index outside `0..len` means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Beyond {
    Invalid,
    /// Those in `-len..0` count from the end, and the others are invalid.
    FromEnd,
    /// Each is a position in the padding, which is a copy of one on the axis.
    Padded(Padding),
}

/// The ways to continue an axis with its own elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Padding {
    Edge,
    Reflect,
    Symmetric,
    Wrap,
}

impl Padding {
    /// After how many positions the padding of an axis repeats, or 1 for the edge.
    pub fn period(self, len: usize) -> usize {
        match self {
            Self::Edge => 1,
            Self::Reflect => (2 * len - 2).max(1),
            Self::Symmetric => 2 * len,
            Self::Wrap => len,
        }
    }

    /// The position that any index is a copy of, on an axis that is not empty.
    fn source(self, index: i128, len: usize) -> u64 {
        let period = self.period(len) as i128;
        // Stencils reach only a little way out, which needs no division.
        let phase = || match index {
            _ if (-period..0).contains(&index) => index + period,
            _ if (0..period).contains(&index) => index,
            _ => index.rem_euclid(period),
        };
        let position = match self {
            Self::Edge => index.clamp(0, len as i128 - 1),
            Self::Reflect => phase().min(period - phase()),
            Self::Symmetric => phase().min(period - 1 - phase()),
            Self::Wrap => phase(),
        };
        position as u64
    }
}

/// The valid indices of an axis.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub len: usize,
    pub beyond: Beyond,
}

impl Bounds {
    #[inline]
    pub const fn below(len: usize) -> Self {
        Self { len, beyond: Beyond::Invalid }
    }

    pub fn contains(self, index: i128) -> bool {
        let len = self.len as i128;
        match self.beyond {
            Beyond::Invalid => (0..len).contains(&index),
            Beyond::FromEnd => (-len..len).contains(&index),
            Beyond::Padded(_) => len > 0,
        }
    }

    /// What is added to a negative index. An unsigned one has its top bit set only if it is far too large.
    #[inline(always)]
    fn wrap(self, of: IntegerType) -> u64 {
        let wraps = matches!(self.beyond, Beyond::FromEnd | Beyond::Padded(Padding::Wrap));
        if wraps && of.is_signed { self.len as u64 } else { 0 }
    }
}

#[inline(always)]
fn if_negative(index: u64, amount: u64) -> u64 {
    amount & (index.cast_signed() >> 63).cast_unsigned()
}

#[inline(always)]
fn wrapped(index: u64, wrap: u64) -> u64 {
    index.wrapping_add(if_negative(index, wrap))
}

/// Has its top bit set unless the position is below `len`. It needs no comparison of 64 bits, which few vectors have.
#[inline(always)]
fn excess(position: u64, len: usize) -> u64 {
    position | (len as u64).wrapping_sub(1).wrapping_sub(position)
}

/// Whether each index is in `0..len`, and so is its own position.
#[inline]
pub(crate) fn are_positions(indices: &[u64], len: usize) -> bool {
    if indices.len() <= FEW {
        indices.iter().all(|&index| index < len as u64)
    } else {
        are_many_positions(indices, len)
    }
}

/// Indices up to which a plain loop is done before a vectorised one has started.
const FEW: usize = 8;

fn are_many_positions(indices: &[u64], len: usize) -> bool {
    vectorised_widest(
        #[inline(always)]
        move |_| indices.iter().fold(0, |any, &index| any | excess(index, len)) >> 63 == 0,
    )
}

pub(crate) fn are_within(indices: &[u64], of: IntegerType, bounds: Bounds) -> bool {
    if let Beyond::Padded(_) = bounds.beyond {
        return bounds.len > 0 || indices.is_empty();
    }
    let wrap = bounds.wrap(of);
    are_many_positions(indices, bounds.len)
        || vectorised(
            #[inline(always)]
            move |_| indices.iter().fold(0, |any, &index| any | excess(wrapped(index, wrap), bounds.len)) >> 63 == 0,
        )
}

/// Indices for one axis, each of which adds `stride` times its position to an offset.
#[derive(Clone, Copy)]
pub(crate) struct Term<'a> {
    pub indices: &'a [u64],
    pub of: IntegerType,
    pub bounds: Bounds,
    pub stride: isize,
}

/// Sets each offset to the sum of its terms, or adds that if it `adds`. Says whether all the indices were valid. If not,
/// the offsets mean nothing. A term with padding comes alone. Panics unless each term has an index for each offset.
#[inline(always)]
pub(crate) fn decode<const N: usize>(terms: [Term<'_>; N], adds: bool, offsets: &mut [u64]) -> bool {
    match terms[0].bounds.beyond {
        Beyond::Padded(padding) => {
            assert!(N == 1 && !adds);
            decode_padded(terms[0], padding, offsets);
            true
        }
        _ if offsets.len() < FEW => add_up(&terms, adds, offsets, u64::wrapping_mul) || count_from_end(&terms, offsets),
        _ => decode_many(&terms, adds, offsets),
    }
}

fn decode_padded(term: Term<'_>, padding: Padding, offsets: &mut [u64]) {
    let Term { of, bounds, stride, .. } = term;
    assert!(bounds.len > 0 && term.indices.len() == offsets.len());
    // Few indices lie in the padding, so only their groups go one by one.
    for (indices, offsets) in term.indices.chunks(256).zip(offsets.chunks_mut(256)) {
        if !decode_many(&[Term { indices, ..term }], false, offsets) {
            for (offset, &index) in offsets.iter_mut().zip(indices) {
                let position =
                    if index < bounds.len as u64 { index } else { padding.source(of.exact(index), bounds.len) };
                *offset = position.wrapping_mul(stride as u64);
            }
        }
    }
}

#[inline(never)]
fn decode_many<const N: usize>(terms: &[Term<'_>; N], adds: bool, offsets: &mut [u64]) -> bool {
    // Most vectors multiply only 32 bits by 32, and all but the largest arrays need no more.
    let is_narrow = |term: &Term<'_>| i32::try_from(term.bounds.len).is_ok() && i32::try_from(term.stride).is_ok();
    let narrow = |a: u64, b: u64| (i64::from(a as i32) * i64::from(b as i32)).cast_unsigned();
    let are_positions = if terms.iter().all(is_narrow) {
        vectorised_widest(
            #[inline(always)]
            |_| add_up(terms, adds, offsets, narrow),
        )
    } else {
        add_up(terms, adds, offsets, u64::wrapping_mul)
    };
    are_positions || count_from_end(terms, offsets)
}

/// [`decode`] that takes each index for a position, and says whether all were.
#[inline(always)]
fn add_up<const N: usize>(
    terms: &[Term<'_>; N],
    adds: bool,
    offsets: &mut [u64],
    multiply: impl Fn(u64, u64) -> u64,
) -> bool {
    let len = offsets.len();
    let terms: [_; N] =
        core::array::from_fn(|k| (&terms[k].indices[..len], terms[k].bounds.len, terms[k].stride as u64));
    let kept = if adds { u64::MAX } else { 0 };
    // One for each term, so that no term waits for the one before.
    let mut excesses = [0; N];
    for k in 0..len {
        let mut offset = offsets[k] & kept;
        for (any, (indices, len, stride)) in excesses.iter_mut().zip(terms) {
            *any |= excess(indices[k], len);
            offset = offset.wrapping_add(multiply(indices[k], stride));
        }
        offsets[k] = offset;
    }
    excesses.iter().all(|any| any >> 63 == 0)
}

/// Corrects what [`add_up`] made of negative indices, and says whether all the indices are valid.
#[inline(never)]
fn count_from_end(terms: &[Term<'_>], offsets: &mut [u64]) -> bool {
    vectorised(
        #[inline(always)]
        move |_| {
            let mut any = 0;
            for &Term { indices, of, bounds, stride } in terms {
                let wrap = bounds.wrap(of);
                let correction = wrap.wrapping_mul(stride as u64);
                for (offset, &index) in offsets.iter_mut().zip(indices) {
                    any |= excess(wrapped(index, wrap), bounds.len);
                    *offset = offset.wrapping_add(if_negative(index, correction));
                }
            }
            any >> 63 == 0
        },
    )
}

/// Whether none is less than the one before it, where a negative index counts as greater than any other.
pub(crate) fn ascend(indices: &[u64]) -> bool {
    vectorised_widest(
        #[inline(always)]
        move |_| indices.iter().zip(indices.iter().skip(1)).fold(true, |all, (before, index)| all & (before <= index)),
    )
}

/// The greatest, where a negative index counts as greater than any other.
pub(crate) fn greatest(indices: &[u64]) -> u64 {
    vectorised_widest(
        #[inline(always)]
        move |_| indices.iter().copied().fold(0, u64::max),
    )
}

/// The sum of under 2³² counts, unless it overflows or one has its top bit set.
pub(crate) fn total(counts: &[u64]) -> Option<u64> {
    let [low, high, any] = vectorised(
        #[inline(always)]
        move |_| {
            let add = |[low, high, any]: [u64; 3], &count: &u64| {
                [low + (count & 0xffff_ffff), high + (count >> 32), any | count]
            };
            counts.iter().fold([0; 3], add)
        },
    );
    high.checked_mul(1 << 32)?.checked_add(low).filter(|_| any >> 63 == 0)
}

/// Adds one to the count of each label, up to the first that has none. Returns how many it counted.
pub(crate) fn count(labels: &[u64], counts: &mut [usize]) -> usize {
    let mut add = |label: u64, more: usize| {
        usize::try_from(label).ok().and_then(|label| counts.get_mut(label)).map(|count| *count += more)
    };
    let (groups, rest) = labels.as_chunks::<16>();
    for (k, group) in groups.iter().enumerate() {
        // In a run of one label, each addition would wait for the one before.
        let is_run = (group[0] ^ group[5]) | (group[0] ^ group[10]) | (group[0] ^ group[15]) == 0
            && group.iter().fold(0, |any, label| any | (label ^ group[0])) == 0;
        let stop = if is_run {
            add(group[0], 16).map_or(Some(0), |()| None)
        } else {
            group.iter().position(|&label| add(label, 1).is_none())
        };
        if let Some(stop) = stop {
            return 16 * k + stop;
        }
    }
    16 * groups.len() + rest.iter().take_while(|&&label| add(label, 1).is_some()).count()
}
