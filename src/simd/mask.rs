//! Slice routines that are steered by a mask. They read it 64 flags at a time, as a word of bits.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::ops::Range;

use super::prefetch::{Scout, fetch_beyond};
use super::{Isa, Word, keep_turns_apart, vectorised, vectorised_widest};
use crate::tuning::{CHOICE_AHEAD, DENSE_WORD, SCOUTED_ELEMENT, SPARSE_WORD};

/// Whether the instruction set in use compresses and expands whole vectors.
pub(crate) fn has_shuffles() -> bool {
    vectorised(|isa| isa.shuffles())
}

pub(crate) fn count(flags: &[bool]) -> usize {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let (words, rest) = flags.as_chunks::<64>();
            let mut total = rest.iter().filter(|&&flag| flag).count();
            for word in words {
                total += isa.pack(word).count_ones() as usize;
                keep_turns_apart();
            }
            total
        },
    )
}

/// How many flags are set, and in how many runs.
pub(crate) fn count_with_runs(flags: &[bool]) -> [usize; 2] {
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut counts = [0; 2];
            let mut before = 0;
            for start in (0..flags.len()).step_by(64) {
                let bits = word_at(isa, flags, start);
                counts[0] += bits.count_ones() as usize;
                counts[1] += (bits & !(bits << 1 | before)).count_ones() as usize;
                before = bits >> 63;
            }
            counts
        },
    )
}

/// Packs the flags from `first` on, up to 64 of them.
#[inline(always)]
fn word_at(isa: Isa, flags: &[bool], first: usize) -> u64 {
    match (flags[first..].first_chunk(), flags.last_chunk()) {
        (Some(word), _) => isa.pack(word),
        (None, Some(last)) => isa.pack(last) >> (first + 64 - flags.len()),
        (None, None) => flags[first..].iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag)),
    }
}

/// The position of the lowest bit that is set, which it clears.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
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
    (size_of::<T>() >= SCOUTED_ELEMENT && is_lone).then(|| first..first + bits.count_ones() as usize)
}

/// Calls `visit` with the position of each flag that is `wanted`.
#[inline]
pub(crate) fn for_each_with(flags: &[bool], wanted: bool, mut visit: impl FnMut(usize)) {
    vectorised(
        #[inline(always)]
        move |isa| {
            for start in (0..flags.len()).step_by(64) {
                let all = u64::MAX >> (start + 64).saturating_sub(flags.len());
                let mut bits = word_at(isa, flags, start) ^ if wanted { 0 } else { all };
                while bits != 0 {
                    visit(start + take_lowest(&mut bits));
                }
            }
        },
    );
}

/// Copies the flagged elements to the front of `dst` and counts them. It may scribble on the rest of `dst`, with
/// elements of `src`, and panics if `dst` is too short.
pub(crate) fn compress<T: Word>(flags: &[bool], src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    assert_eq!(flags.len(), src.len());
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let scout = Scout::new(flags, src);
            let mut done = 0;
            for (word, src) in src.chunks(64).enumerate() {
                scout.fetch(isa, word);
                done += compress_word(isa, word_at(isa, flags, 64 * word), src, &mut dst[done..]);
            }
            done
        },
    )
}

/// [`compress`] for up to 64 elements, with a bit for each.
#[inline(always)]
pub(super) fn compress_word<T: Word>(isa: Isa, mut bits: u64, src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    let kept = bits.count_ones() as usize;
    match (src.first_chunk::<64>(), dst.first_chunk_mut::<64>()) {
        (Some(src), Some(dst)) if kept == 64 => copy(src, dst),
        (Some(src), Some(dst)) if kept > SPARSE_WORD => match lone_run::<T>(bits) {
            Some(run) => dst.iter_mut().zip(&src[run]).for_each(|(slot, &value)| _ = slot.write(value)),
            None => isa.compress(bits, src, dst),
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
fn copy<T: Copy>(src: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    for (slots, values) in dst.as_chunks_mut::<8>().0.iter_mut().zip(src.as_chunks::<8>().0) {
        for (slot, &value) in slots.iter_mut().zip(values) {
            slot.write(value);
        }
        keep_turns_apart();
    }
}

/// Copies the front of `src` to the flagged slots and counts them. Panics if `src` is too short.
pub(crate) fn expand<T: Word>(flags: &[bool], src: &[T], dst: &mut [T]) -> usize {
    assert_eq!(flags.len(), dst.len());
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let scout = Scout::new(flags, dst);
            let mut done = 0;
            for (word, dst) in dst.chunks_mut(64).enumerate() {
                scout.fetch(isa, word);
                let mut bits = word_at(isa, flags, 64 * word);
                let set = bits.count_ones() as usize;
                match (src[done..].first_chunk::<64>(), dst.first_chunk_mut::<64>()) {
                    (Some(src), Some(dst)) if set == 64 => *dst = *src,
                    (Some(src), Some(dst)) if set > SPARSE_WORD => match lone_run::<T>(bits) {
                        Some(run) => dst[run].copy_from_slice(&src[..set]),
                        None => isa.expand(bits, src, dst),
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

/// How many flags of a word to expect, if so many of all are set.
pub(crate) fn expected(set: usize, flags: usize) -> usize {
    set / flags.div_ceil(64).max(1)
}

/// Writes `first + k` for each flag `k` that is set, and counts them.
///
/// A word writes a fixed number of slots whatever it has set, since a loop of varying length would be mispredicted.
/// How many are [`expected`] picks that number.
pub(crate) fn positions(flags: &[bool], expected: usize, first: usize, out: &mut [isize]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for start in (0..flags.len()).step_by(64) {
                let mut bits = word_at(isa, flags, start);
                let set = bits.count_ones() as usize;
                let first = (first + start) as isize;
                let mut list = |slots: &mut [isize]| {
                    for slot in slots {
                        *slot = first + take_lowest(&mut bits) as isize;
                    }
                };
                if expected <= 1 && set <= 3 {
                    list(&mut out[done..done + 3]);
                } else if expected < DENSE_WORD && set <= SLACK {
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

/// Writes where each run of set flags starts and where it ends, counted from `first`, and returns how many numbers that
/// is. `out` has room for one more than there are flags, and the [`SLACK`].
pub(crate) fn edges(flags: &[bool], first: usize, out: &mut [isize]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            let mut before = 0;
            for start in (0..flags.len()).step_by(64) {
                let bits = word_at(isa, flags, start);
                let mut changes = bits ^ (bits << 1 | before);
                before = bits >> 63;
                let count = changes.count_ones() as usize;
                let first = (first + start) as isize;
                if count <= 3 {
                    out[done..done + 3].iter_mut().for_each(|slot| *slot = first + take_lowest(&mut changes) as isize);
                } else {
                    by_bytes(isa, changes, first, &mut out[done..done + count + 8]);
                }
                done += count;
            }
            out[done] = (first + flags.len()) as isize;
            done + before as usize
        },
    )
}

#[inline(always)]
fn by_bytes(isa: Isa, bits: u64, first: isize, out: &mut [isize]) {
    let mut done = 0;
    for (k, byte) in bits.to_le_bytes().into_iter().enumerate() {
        out[done..done + 8].copy_from_slice(&isa.add_bytes(first + 8 * k as isize, &SET_BITS[usize::from(byte)]));
        done += byte.count_ones() as usize;
        keep_turns_apart();
    }
}

/// Writes each element as often as its count says, and returns the total. It may scribble on the rest of `dst`, with
/// elements of `src`, and panics if `dst` is too short.
pub(crate) fn repeat<T: Word>(counts: &[isize], src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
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

/// Sets the flagged slots of each line to `value`. Starting anew on each would take longer than filling a short one.
pub(crate) fn fill<'a, T: Word>(lines: impl Iterator<Item = (&'a [bool], &'a mut [T])>, value: T) {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            for (flags, dst) in lines {
                fill_line(isa, flags, dst, value);
            }
        },
    );
}

#[inline(always)]
fn fill_line<T: Word>(isa: Isa, flags: &[bool], dst: &mut [T], value: T) {
    assert_eq!(flags.len(), dst.len());
    let (words, last_flags) = flags.as_chunks::<64>();
    let scout = Scout::new(flags, dst);
    let (groups, last_slots) = dst.as_chunks_mut::<64>();
    for (k, (word, slots)) in words.iter().zip(groups).enumerate() {
        scout.fetch(isa, k);
        // The compiler can see that a copy does not overlap the slots, and so need not check.
        let word = *word;
        fill_word(isa.pack(&word), &word, slots, value);
        keep_turns_apart();
    }
    if !last_flags.is_empty() {
        fill_word(word_at(isa, flags, 64 * words.len()), last_flags, last_slots, value);
    }
}

/// [`fill`] for up to 64 slots, whose flags are also given as bits.
#[inline(always)]
fn fill_word<T: Word>(mut bits: u64, flags: &[bool], dst: &mut [T], value: T) {
    let set = bits.count_ones() as usize;
    if set > SPARSE_WORD {
        if let Some(run) = lone_run::<T>(bits) {
            return dst[run].fill(value);
        }
        if size_of::<T>() <= 8 {
            return blend_into(flags, dst, value);
        }
    }
    // Single stores spare the memory traffic where the mask is sparse, and beat blending the widest words.
    (0..set).for_each(|_| dst[take_lowest(&mut bits) % 64] = value);
}

#[inline(always)]
fn blend_into<T: Word>(flags: &[bool], dst: &mut [T], value: T) {
    for (slot, &flag) in dst.iter_mut().zip(flags) {
        *slot = T::blend(flag, value, *slot);
    }
}

/// Writes `yes` where a flag is set and `no` elsewhere. Each is as long as `dst`, or one element that repeats.
pub(crate) fn choose<T: Word>(flags: &[bool], yes: &[T], no: &[T], dst: &mut [MaybeUninit<T>]) {
    assert!(flags.len() == dst.len() && [yes.len(), no.len()].iter().all(|&len| len == dst.len() || len == 1));
    // A repeated element is read from a line of its copies, so that one loop serves every case.
    let copies = [yes, no].map(|side| [side.first().copied().unwrap_or(T::zeroed()); 64]);
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let (words, last_flags) = flags.as_chunks::<64>();
            let (lines, last_slots) = dst.as_chunks_mut::<64>();
            // One bit for each recent word that skipped a side. Without those, the processor's prefetcher does better.
            let mut recent_skips = 0_u16;
            for (k, (word, line)) in words.iter().zip(lines).enumerate() {
                let yes = yes.as_chunks::<64>().0.get(k).unwrap_or(&copies[0]);
                let no = no.as_chunks::<64>().0.get(k).unwrap_or(&copies[1]);
                let bits = isa.pack(word);
                recent_skips = recent_skips << 1 | u16::from(bits == 0 || bits == u64::MAX);
                if recent_skips != 0 && bits != 0 {
                    fetch_beyond(yes, CHOICE_AHEAD);
                }
                if recent_skips != 0 && bits != u64::MAX {
                    fetch_beyond(no, CHOICE_AHEAD);
                }
                // Where the flags agree, the other side need not be read.
                match bits {
                    u64::MAX => copy(yes, line),
                    0 => copy(no, line),
                    bits if size_of::<T>() >= 8 && bits.count_ones() as usize <= SPARSE_WORD => {
                        patch(bits, yes, no, line)
                    }
                    bits if size_of::<T>() >= 8 && bits.count_zeros() as usize <= SPARSE_WORD => {
                        patch(!bits, no, yes, line)
                    }
                    _ => blend(word, yes, no, line),
                }
            }
            let done = 64 * words.len();
            let last_yes = if yes.len() == 1 { &copies[0] } else { &yes[done..] };
            let last_no = if no.len() == 1 { &copies[1] } else { &no[done..] };
            blend(last_flags, last_yes, last_no, last_slots);
        },
    );
}

/// Copies `most`, and then the `few` whose bit is set.
#[inline(always)]
fn patch<T: Copy>(mut bits: u64, few: &[T; 64], most: &[T; 64], dst: &mut [MaybeUninit<T>; 64]) {
    copy(most, dst);
    while bits != 0 {
        let at = take_lowest(&mut bits) % 64;
        dst[at].write(few[at]);
    }
}

#[inline(always)]
fn blend<T: Word>(flags: &[bool], yes: &[T], no: &[T], dst: &mut [MaybeUninit<T>]) {
    let len = dst.len();
    assert!(flags.len() >= len && yes.len() >= len && no.len() >= len);
    for k in 0..len {
        dst[k].write(if size_of::<T>() > 8 {
            *select_unpredictable(flags[k], &yes[k], &no[k])
        } else {
            T::blend(flags[k], yes[k], no[k])
        });
    }
}
