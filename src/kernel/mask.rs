//! Kernels that a mask steers. A flag is a byte, of which any but 0 is set, and 64 are read at a time as a word of bits.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice;

use bytemuck::{cast_slice, cast_slice_mut};

use super::copy::fill_row;
use super::rows::Rows;
use crate::primitive::{Word, by_width};
use crate::simd::portable::pack_eight;
use crate::simd::{Isa, keep_store_whole, keep_turns_apart, prefetch_beyond, vectorised, vectorised_widest};
use crate::strided::chunks;

/// Flags set in a word, up to which going to each beats working on all 64.
pub(super) const SPARSE_WORD: usize = 4;

pub(crate) fn count(flags: &[u8]) -> usize {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let words = flags.as_chunks::<64>().0;
            let mut total = word_at(isa, flags, 64 * words.len()).count_ones() as usize;
            for word in words {
                prefetch_beyond(word);
                total += isa.pack(word).count_ones() as usize;
                keep_turns_apart();
            }
            total
        },
    )
}

/// Adds to each count the flags that are set in its lane of `len`, which is under 64.
pub(crate) fn count_each(flags: &[u8], len: usize, counts: &mut [usize]) {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            // One word has the bits of several lanes.
            let together = 64 / len;
            for (k, counts) in counts.chunks_mut(together).enumerate() {
                let mut bits = word_at(isa, flags, k * together * len);
                for count in counts {
                    *count += (bits & ((1 << len) - 1)).count_ones() as usize;
                    bits >>= len;
                    keep_turns_apart();
                }
            }
        },
    );
}

/// Packs the flags from `first` on, up to 64 of them.
#[inline(always)]
fn word_at(isa: Isa, flags: &[u8], first: usize) -> u64 {
    match (flags[first..].first_chunk(), flags.last_chunk()) {
        (Some(word), _) => isa.pack(word),
        (None, Some(last)) => isa.pack(last).unbounded_shr((first + 64 - flags.len()) as u32),
        (None, None) => pack_few(&flags[first..]),
    }
}

#[inline(never)]
fn pack_few(flags: &[u8]) -> u64 {
    let (eights, rest) = flags.as_chunks::<8>();
    let mut bits = 0;
    for &flag in rest.iter().rev() {
        bits = bits << 1 | u64::from(flag != 0);
        keep_turns_apart();
    }
    for &eight in eights.iter().rev() {
        bits = bits << 8 | pack_eight(eight);
        keep_turns_apart();
    }
    bits
}

/// The position of the lowest bit that is set, which it clears.
#[inline(always)]
pub(super) fn take_lowest(bits: &mut u64) -> usize {
    let position = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    position
}

/// The positions of the set bits, if they are one run. Moving just that spares wide elements the word's other cache lines.
#[inline(always)]
fn lone_run<T>(bits: u64) -> Option<Range<usize>> {
    let first = bits.trailing_zeros() as usize;
    // Adding the lowest bit clears the lowest run.
    let is_lone = bits.wrapping_add(bits & bits.wrapping_neg()) & bits == 0;
    (size_of::<T>() >= 4 && is_lone).then(|| first..first + bits.count_ones() as usize)
}

/// Bytes that need hold no values, as such words.
fn word_slots<T: Word>(bytes: &mut [MaybeUninit<u8>]) -> &mut [MaybeUninit<T>] {
    assert_eq!(align_of::<T>(), 1);
    // SAFETY: so many words fit, and they need no alignment and no values.
    unsafe { slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len() / size_of::<T>()) }
}

/// [`compress`] for words of so many bytes.
pub(crate) fn compress_into(word: usize, flags: &[u8], src: &[u8], dst: &mut [MaybeUninit<u8>]) -> usize {
    by_width!(word, T => compress::<T>(flags, cast_slice(src), word_slots(dst)))
}

/// [`expand`] for words of so many bytes.
pub(crate) fn expand_words(word: usize, flags: &[u8], src: &[u8], dst: &mut [u8]) -> usize {
    by_width!(word, T => expand::<T>(flags, cast_slice(src), cast_slice_mut(dst)))
}

/// [`repeat`] for words of so many bytes.
pub(crate) fn repeat_into(word: usize, counts: &[u64], src: &[u8], dst: &mut [MaybeUninit<u8>]) -> usize {
    by_width!(word, T => repeat::<T>(counts, cast_slice(src), word_slots(dst)))
}

/// Copies the flagged elements to the front of `dst` and counts them. It may scribble on the rest of `dst`, with
/// elements of `src`, and panics if `dst` is too short.
pub(crate) fn compress<T: Word>(flags: &[u8], src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    assert_eq!(flags.len(), src.len());
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for (word, src) in src.chunks(64).enumerate() {
                done += compress_word(isa, word_at(isa, flags, 64 * word), src, &mut dst[done..]);
            }
            done
        },
    )
}

/// [`compress`] for up to 64 elements, with a bit for each.
#[inline(always)]
fn compress_word<T: Word>(isa: Isa, mut bits: u64, src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    let kept = bits.count_ones() as usize;
    match (src.first_chunk::<64>(), dst.first_chunk_mut::<64>()) {
        (Some(src), Some(dst)) if kept == 64 => copy(src, dst),
        (Some(src), Some(dst)) if kept > SPARSE_WORD => match lone_run::<T>(bits) {
            Some(run) => dst.iter_mut().zip(&src[run]).for_each(|(slot, &value)| _ = slot.write(value)),
            None => {
                prefetch_beyond(src);
                isa.compress(bits, src, dst);
            }
        },
        _ => {
            for slot in &mut dst[..kept] {
                slot.write(src[take_lowest(&mut bits)]);
            }
        }
    }
    kept
}

#[inline(always)]
pub(super) fn copy<T: Copy>(src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    for (slots, values) in dst.as_chunks_mut::<8>().0.iter_mut().zip(src.as_chunks::<8>().0) {
        for (slot, &value) in slots.iter_mut().zip(values) {
            slot.write(value);
        }
        keep_turns_apart();
    }
}

/// Copies the front of `src` to the flagged slots and counts them. Panics if `src` is too short.
pub(crate) fn expand<T: Word>(flags: &[u8], src: &[T], dst: &mut [T]) -> usize {
    assert_eq!(flags.len(), dst.len());
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for (word, dst) in dst.chunks_mut(64).enumerate() {
                let mut bits = word_at(isa, flags, 64 * word);
                let set = bits.count_ones() as usize;
                match (src[done..].first_chunk::<64>(), dst.first_chunk_mut::<64>()) {
                    (Some(src), Some(dst)) if set == 64 => *dst = *src,
                    (Some(src), Some(dst)) if set > SPARSE_WORD => match lone_run::<T>(bits) {
                        Some(run) => dst[run].copy_from_slice(&src[..set]),
                        None => {
                            prefetch_beyond(dst);
                            isa.expand(bits, src, dst);
                        }
                    },
                    _ => {
                        for &value in &src[done..done + set] {
                            dst[take_lowest(&mut bits)] = value;
                        }
                    }
                }
                done += set;
            }
            done
        },
    )
}

/// How much longer than its result the buffer of [`positions`] must be.
pub(crate) const SLACK: usize = 10;

/// For each byte, the positions of its bits that are set.
static SET_BITS: [[u8; 8]; 256] = {
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut bits: usize = byte;
        let mut found = 0;
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros() as u8;
            bits &= bits - 1;
            found += 1;
        }
        byte += 1;
    }
    table
};

/// Whether so few of many flags are set that listing them, and fetching those elements ahead, beats [`compress`].
#[inline]
pub(crate) fn is_sparse(set: usize, flags: usize) -> bool {
    set < flags / 32 && flags > crate::machine::tuned(1 << 14)
}

/// How many flags of a word to expect, if so many of all are set.
pub(crate) fn expected(set: usize, flags: usize) -> usize {
    set / flags.div_ceil(64).max(1)
}

/// Writes `first + k` for each flag `k` that is set, and counts them.
///
/// A word writes a fixed number of slots whatever it has set, since a loop of varying length would be mispredicted.
/// How many are [`expected`] picks that number.
pub(crate) fn positions(flags: &[u8], expected: usize, first: usize, out: &mut [u64]) -> usize {
    // SAFETY: it writes only values.
    positions_into(flags, expected, first, unsafe { slice::from_raw_parts_mut(out.as_mut_ptr().cast(), out.len()) })
}

/// [`positions`] for slots that need hold no values. It writes all those that it counts.
pub(crate) fn positions_into(flags: &[u8], expected: usize, first: usize, out: &mut [MaybeUninit<u64>]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for start in (0..flags.len()).step_by(64) {
                let mut bits = word_at(isa, flags, start);
                let set = bits.count_ones() as usize;
                let first = (first + start) as u64;
                let mut list = |slots: &mut [MaybeUninit<u64>]| {
                    for slot in slots {
                        slot.write(first + take_lowest(&mut bits) as u64);
                    }
                };
                if expected <= 1 && set <= 3 {
                    list(&mut out[done..done + 3]);
                } else if expected < 8 && set <= SLACK {
                    list(&mut out[done..done + SLACK]);
                } else if set > 0 {
                    by_bytes(isa, bits, first, &mut out[done..done + set + 8]);
                }
                done += set;
            }
            done
        },
    )
}

#[inline(always)]
fn by_bytes(isa: Isa, bits: u64, first: u64, out: &mut [MaybeUninit<u64>]) {
    let mut done = 0;
    for (k, byte) in bits.to_le_bytes().into_iter().enumerate() {
        out[done..done + 8]
            .copy_from_slice(&isa.add_bytes(first + 8 * k as u64, &SET_BITS[usize::from(byte)]).map(MaybeUninit::new));
        done += byte.count_ones() as usize;
        keep_turns_apart();
    }
}

/// Writes each element as often as its count says, and returns the total. It may scribble on the rest of `dst`, with
/// elements of `src`, and panics if `dst` is too short.
pub(crate) fn repeat<T: Word>(counts: &[u64], src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    assert_eq!(counts.len(), src.len());
    vectorised(
        #[inline(always)]
        move |_| {
            let mut done = 0;
            for (&count, &element) in counts.iter().zip(src) {
                // Writing a whole group whatever the count spares a branch that cannot be predicted.
                match dst[done..].first_chunk_mut::<8>() {
                    Some(group) if size_of::<T>() > 8 && count <= 4 => group[..4].fill(MaybeUninit::new(element)),
                    Some(group) if count <= 8 => *group = [MaybeUninit::new(element); 8],
                    _ => dst[done..][..count as usize].fill(MaybeUninit::new(element)),
                }
                done += count as usize;
                keep_turns_apart();
            }
            done
        },
    )
}

/// Sets the flagged slots of each row to one value. A row has a flag for each slot, or one for all.
///
/// # Safety
/// The arrays are slots, flags, and one value throughout. Slots and the value have the width of `T`. The slots of a row
/// are neighbours that nothing else uses, and so are its flags unless they are one.
pub(crate) unsafe fn fill<T: Word>(matrix: &Rows<3>) {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let width = matrix.cols.len;
            // SAFETY: it is the value, and a word needs no alignment.
            let value = unsafe { *matrix.first[2].get::<T>() };
            if matrix.cols.strides[1] == 0 {
                // SAFETY: the conditions are the same, and each row has one flag.
                return unsafe { fill_rows(isa, &matrix, value) };
            }
            for [slots, flags, _] in matrix.starts() {
                // SAFETY: they start a row, which has so many of each.
                let (slots, flags) = unsafe {
                    (slice::from_raw_parts_mut(slots.get(), width), slice::from_raw_parts(flags.get(), width))
                };
                fill_line(isa, flags, slots, value);
                keep_turns_apart();
            }
        },
    );
}

/// Fills the flagged rows. They are found 64 at a time, since a branch on each could not be predicted.
///
/// # Safety
/// Each row is neighbouring slots of `T` that nothing else uses, and has one flag.
#[inline(always)]
unsafe fn fill_rows<T: Word>(isa: Isa, matrix: &Rows<3>, value: T) {
    let start = |array: usize, row: usize| matrix.first[array].step(row, matrix.rows.strides[array]);
    for rows in chunks(0..matrix.rows.len, 64) {
        let mut flags = [0; 64];
        if rows.len() == 64 && matrix.rows.strides[1] == 1 {
            // SAFETY: the flags of these rows are neighbours.
            flags = unsafe { *start(1, rows.start).get() };
        } else {
            for (flag, row) in flags.iter_mut().zip(rows.clone()) {
                // SAFETY: it is the flag of a row.
                *flag = unsafe { *start(1, row).get() };
                keep_turns_apart();
            }
        }
        let mut bits = isa.pack(&flags);
        while bits != 0 {
            let slots = start(0, rows.start + take_lowest(&mut bits));
            // SAFETY: they are the slots of a row, and a word needs no alignment.
            fill_row(unsafe { slice::from_raw_parts_mut(slots.get(), matrix.cols.len) }, value);
        }
    }
}

#[inline(always)]
fn fill_line<T: Word>(isa: Isa, flags: &[u8], dst: &mut [T], value: T) {
    let (words, last_flags) = flags.as_chunks::<64>();
    let (groups, last_slots) = dst.as_chunks_mut::<64>();
    for (word, slots) in words.iter().zip(groups) {
        // The compiler can see that a copy does not overlap the slots, and so need not check.
        let word = *word;
        let mut bits = isa.pack(&word);
        let set = bits.count_ones() as usize;
        match lone_run::<T>(bits) {
            Some(run) if set > SPARSE_WORD => slots[run].fill(value),
            _ if set > SPARSE_WORD && size_of::<T>() <= 8 => {
                prefetch_beyond(slots);
                blend_into(&word, slots, value);
            }
            // Single stores spare the memory traffic where the mask is sparse, and beat blending the widest words.
            _ => (0..set).for_each(|_| slots[take_lowest(&mut bits) % 64] = value),
        }
        keep_turns_apart();
    }
    let (sixteens, last_flags) = last_flags.as_chunks::<16>();
    let (groups, last_slots) = last_slots.as_chunks_mut::<16>();
    for (&flags, slots) in sixteens.iter().zip(groups) {
        blend_into(&flags, slots, value);
        keep_turns_apart();
    }
    for (&flag, slot) in last_flags.iter().zip(last_slots) {
        *slot = T::blend(flag != 0, value, *slot);
        keep_turns_apart();
    }
}

/// `N` is a multiple of 16.
#[inline(always)]
fn blend_into<T: Word, const N: usize>(flags: &[u8; N], dst: &mut [T; N], value: T) {
    for (slots, flags) in dst.as_chunks_mut::<16>().0.iter_mut().zip(flags.as_chunks::<16>().0) {
        let blended = core::array::from_fn(|k| T::blend(flags[k] != 0, value, slots[k]));
        keep_store_whole();
        *slots = blended;
    }
}

/// [`fill`] for any type and any strides.
///
/// # Safety
/// The arrays are slots of `A` that nothing else uses, flags, and values of `A`. All may be used on this thread.
pub(crate) unsafe fn fill_clones<A: Clone>(matrix: &Rows<3>) {
    // SAFETY: they are elements of the three arrays.
    matrix.for_each(|[slot, flag, value]| unsafe {
        if *flag.get::<u8>() != 0 {
            (*slot.get::<A>()).clone_from(&*value.get());
        }
    });
}
