//! Slice routines on indices and counts.

use core::mem::MaybeUninit;
use core::ops::RangeInclusive;
use core::slice;

use num_traits::{AsPrimitive, PrimInt};

use super::prefetch::{fetch_beyond, prefetch};
use super::{Bits, mask, vectorised, vectorised_widest};
use crate::tuning::{CACHE_BLOCK, CHECK_AHEAD, CHECKED_STRETCH, FAR_STREAM, INDICES_AHEAD, LIST_LEN, PADDED_GROUP};

pub(crate) trait Index:
    bytemuck::Pod + PrimInt + AsPrimitive<i64> + AsPrimitive<i128> + From<bool> + Sync
{
}
impl<I: bytemuck::Pod + PrimInt + AsPrimitive<i64> + AsPrimitive<i128> + From<bool> + Sync> Index for I {}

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
    /// The position that any index is a copy of, on an axis that is not empty.
    fn source(self, index: i128, len: usize) -> usize {
        let len = len as i128;
        let mirrored = |period: i128, mirror: i128| {
            let phase = index.rem_euclid(period.max(1));
            phase.min(mirror - phase)
        };
        let position = match self {
            Self::Edge => index.clamp(0, len - 1),
            // Stencils reach only a little way out, which needs no division.
            Self::Wrap if (-len..0).contains(&index) => index + len,
            Self::Wrap if (len..2 * len).contains(&index) => index - len,
            Self::Wrap => index.rem_euclid(len),
            Self::Reflect => mirrored(2 * len - 2, 2 * len - 2),
            Self::Symmetric => mirrored(2 * len, 2 * len - 1),
        };
        position as usize
    }
}

/// The valid indices of an axis.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub len: usize,
    pub beyond: Beyond,
}

impl Bounds {
    /// Every count that an array could have.
    pub const NOT_NEGATIVE: Self = Self::below(isize::MAX as usize);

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

    /// The least and the greatest valid index. Unsigned types get no negative ones, or `u64::MAX` would pass as -1.
    #[inline(always)]
    fn limits<I: Index>(self) -> (i64, i64) {
        let len = self.len as i64;
        (if self.beyond == Beyond::FromEnd && I::min_value() < I::zero() { -len } else { 0 }, len - 1)
    }
}

pub(crate) fn all_within<I: Index>(indices: &[I], bounds: Bounds) -> bool {
    if bounds.len == 0 {
        return indices.is_empty();
    }
    if let Beyond::Padded(_) = bounds.beyond {
        return true;
    }
    // Comparing in the indices' own type fills a vector with as many as it can hold.
    let (least, greatest) = bounds.limits::<I>();
    let least = num_traits::cast(least).unwrap_or(I::min_value());
    let greatest = num_traits::cast(greatest).unwrap_or(I::max_value());
    vectorised_widest(
        #[inline(always)]
        move |_| {
            let is_far = size_of_val(indices) > FAR_STREAM;
            let stretch_len = if is_far { CHECKED_STRETCH / size_of::<I>() } else { usize::MAX };
            let mut outside = I::zero();
            // The last block comes first, so that the pass which follows finds the first in cache.
            for block in indices.rchunks(CACHE_BLOCK / size_of::<I>()) {
                for stretch in block.chunks(stretch_len) {
                    if is_far {
                        fetch_beyond(stretch, CHECK_AHEAD);
                    }
                    for &index in stretch {
                        outside = outside | ((index < least) | (index > greatest)).into();
                    }
                }
            }
            outside.is_zero()
        },
    )
}

/// Widens the least and the greatest so far to take in these indices.
pub(crate) fn extremes<I: Index>(indices: &[I], so_far: [I; 2]) -> [I; 2] {
    vectorised(
        #[inline(always)]
        move |_| indices.iter().fold(so_far, |[least, greatest], &index| [least.min(index), greatest.max(index)]),
    )
}

/// Adds `index * stride` to each offset, or stores it if `replace`. Returns whether all the indices were valid.
pub(crate) fn to_offsets<I: Index>(
    indices: &[I],
    bounds: Bounds,
    stride: isize,
    replace: bool,
    offsets: &mut [isize],
) -> bool {
    assert_eq!(indices.len(), offsets.len());
    if let Beyond::Padded(padding) = bounds.beyond
        && bounds.len > 0
    {
        padded_offsets(indices, bounds.len, padding, stride, replace, offsets);
        return true;
    }
    // Hidden, or the compiler splits the product of two 32-bit halves again.
    let narrow = core::hint::black_box(stride as u32);
    let is_narrow = u32::try_from(stride).is_ok() && u32::try_from(bounds.len).is_ok();
    vectorised_widest(
        #[inline(always)]
        move |_| match (stride, is_narrow) {
            (1, _) => scaled(indices, bounds, replace, offsets, |at| at),
            // One instruction, where a full 64-bit product takes seven in AVX2.
            (_, true) => {
                scaled(indices, bounds, replace, offsets, |at| (u64::from(at as u32) * u64::from(narrow)) as i64)
            }
            _ => scaled(indices, bounds, replace, offsets, |at| at.wrapping_mul(stride as i64)),
        },
    )
}

/// Goes in vectors through the groups of indices that all lie on the axis.
#[inline(never)]
fn padded_offsets<I: Index>(
    indices: &[I],
    len: usize,
    padding: Padding,
    stride: isize,
    replace: bool,
    offsets: &mut [isize],
) {
    for (indices, offsets) in indices.chunks(PADDED_GROUP).zip(offsets.chunks_mut(PADDED_GROUP)) {
        if all_within(indices, Bounds::below(len)) {
            to_offsets(indices, Bounds::below(len), stride, replace, offsets);
            continue;
        }
        for (offset, &index) in offsets.iter_mut().zip(indices) {
            let position = index.to_usize().filter(|&at| at < len).unwrap_or_else(|| padding.source(index.as_(), len));
            *offset = (position as isize).wrapping_mul(stride).wrapping_add(if replace { 0 } else { *offset });
        }
    }
}

/// Adds one to the count of each label, up to the first that has no count. Returns how many it counted.
pub(crate) fn count<I: Index>(labels: &[I], counts: &mut [usize]) -> usize {
    let position = |label: I| usize::try_from(AsPrimitive::<i64>::as_(label) as u64).unwrap_or(usize::MAX);
    let mut done = 0;
    for labels in labels.chunks(LIST_LEN) {
        let first = labels[0];
        // One label again and again would wait for its own count each time.
        if first == labels[labels.len() - 1]
            && labels.iter().fold(I::zero(), |others, &label| others | (label ^ first)).is_zero()
            && let Some(count) = counts.get_mut(position(first))
        {
            *count += labels.len();
            done += labels.len();
            continue;
        }
        let mut add = |label: I| {
            *counts.get_mut(position(label))? += 1;
            done += 1;
            Some(())
        };
        let (groups, rest) = labels.as_chunks::<4>();
        let add_group = |group: &[I; 4]| {
            prefetch(group.as_ptr().wrapping_byte_add(INDICES_AHEAD));
            group.iter().copied().try_for_each(&mut add)
        };
        if groups.iter().try_for_each(add_group).is_none() || rest.iter().copied().try_for_each(add).is_none() {
            break;
        }
    }
    done
}

/// Flags the indices that are not in `0..len`.
pub(crate) fn flag_outside<I: Index>(indices: &[I], len: usize, flags: &mut [bool]) {
    vectorised(
        #[inline(always)]
        move |_| {
            for (flag, &index) in flags.iter_mut().zip(indices) {
                let index: i64 = index.as_();
                *flag = index as u64 >= len as u64;
            }
        },
    );
}

#[inline(always)]
fn scaled<I: Index>(
    indices: &[I],
    bounds: Bounds,
    replace: bool,
    out: &mut [isize],
    scale: impl Fn(i64) -> i64,
) -> bool {
    let (least, greatest) = bounds.limits::<I>();
    let mut signs = 0;
    let mut decode = |index: I, wraps: bool| {
        let index: i64 = index.as_();
        let at = if wraps { index.wrapping_sub(least & index >> 63) } else { index };
        signs |= at | greatest.wrapping_sub(at);
        scale(at) as isize
    };
    let pairs = out.iter_mut().zip(indices);
    let kept = if replace { 0 } else { -1 };
    if replace && least == 0 {
        for (offset, &index) in pairs {
            *offset = decode(index, false);
        }
    } else {
        for (offset, &index) in pairs {
            *offset = (*offset & kept).wrapping_add(decode(index, true));
        }
    }
    signs >= 0
}

/// So many halves of a count add up within 64 bits.
pub(crate) const MOST_TERMS: usize = 1 << 30;

/// The sum of at most [`MOST_TERMS`] counts, unless one is negative or it overflows.
pub(crate) fn total<I: Index>(counts: &[I]) -> Option<usize> {
    vectorised(
        #[inline(always)]
        move |_| {
            let mut low = 0;
            let mut high = 0;
            let mut signs = 0;
            for &count in counts {
                let count: i64 = count.as_();
                low += count as u64 & 0xffff_ffff;
                high += count as u64 >> 32;
                signs |= count;
            }
            usize::try_from((u128::from(high) << 32) + u128::from(low)).ok().filter(|_| signs >= 0)
        },
    )
}

/// Whether no offset is below the one before it.
#[cfg(feature = "rayon")]
pub(crate) fn ascend(offsets: &[isize]) -> bool {
    vectorised(
        #[inline(always)]
        move |_| offsets.iter().zip(offsets.iter().skip(1)).fold(true, |all, (before, next)| all & (before <= next)),
    )
}

/// Copies the offsets that are `wanted` to the front of one list and their partners to the front of another, and
/// counts them. It may scribble on the rest of both, and panics if they are too short.
pub(crate) fn keep_within(
    wanted: &RangeInclusive<isize>,
    [offsets, partners]: [&[isize]; 2],
    kept: [&mut [isize]; 2],
) -> usize {
    let (&first, &last) = (wanted.start(), wanted.end());
    // SAFETY: a word has the size of an offset and no alignment, and compressing writes only initialised ones.
    let [kept_offsets, kept_partners] = kept.map(|list| unsafe {
        slice::from_raw_parts_mut(list.as_mut_ptr().cast::<MaybeUninit<Bits<usize>>>(), list.len())
    });
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for (offsets, partners) in offsets.chunks(64).zip(partners.chunks(64)) {
                // The compiler makes vectors of the first arm, whose length it knows.
                let bits = match offsets.first_chunk::<64>() {
                    Some(whole) => bits_within(first, last, whole),
                    None => bits_within(first, last, offsets),
                };
                mask::compress_word(isa, bits, bytemuck::cast_slice(offsets), &mut kept_offsets[done..]);
                done += mask::compress_word(isa, bits, bytemuck::cast_slice(partners), &mut kept_partners[done..]);
            }
            done
        },
    )
}

/// One bit for each of up to 64 offsets.
#[inline(always)]
fn bits_within(first: isize, last: isize, offsets: &[isize]) -> u64 {
    let mut bits = 0;
    for (k, &offset) in offsets.iter().enumerate() {
        bits |= u64::from((first <= offset) & (offset <= last)) << k;
    }
    bits
}
