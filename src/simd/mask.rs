//! Slice routines that are steered by a mask.

use core::mem::MaybeUninit;

use super::{Isa, Word, vectorised};

/// With no more than this many of 64 flags set, picking elements one by one beats shuffling them all.
const SPARSE: usize = 4;

pub(crate) fn count(flags: &[bool]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let (words, rest) = flags.as_chunks::<64>();
            let mut total = rest.iter().filter(|&&flag| flag).count();
            for word in words {
                total += isa.pack(word).count_ones() as usize;
            }
            total
        },
    )
}

/// Packs up to 64 flags.
#[inline(always)]
fn pack(isa: Isa, flags: &[bool]) -> u64 {
    match flags.first_chunk() {
        Some(word) => isa.pack(word),
        None => flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u64::from(flag)),
    }
}

/// Copies the flagged elements to the front of `dst` and counts them. It may scribble on the rest of `dst`, with
/// elements of `src`, and panics if `dst` is too short.
pub(crate) fn compress<T: Word>(flags: &[bool], src: &[T], dst: &mut [MaybeUninit<T>]) -> usize {
    assert_eq!(flags.len(), src.len());
    vectorised(
        #[inline(always)]
        move |isa| {
            let mut done = 0;
            for (flags, src) in flags.chunks(64).zip(src.chunks(64)) {
                let mut bits = pack(isa, flags);
                let kept = bits.count_ones() as usize;
                match (src.first_chunk::<64>(), dst[done..].first_chunk_mut::<64>()) {
                    (Some(src), Some(dst)) if kept == 64 => *dst = src.map(MaybeUninit::new),
                    (Some(src), Some(dst)) if kept > SPARSE => isa.compress(bits, src, dst),
                    _ => {
                        for slot in &mut dst[done..done + kept] {
                            slot.write(src[bits.trailing_zeros() as usize]);
                            bits &= bits - 1;
                        }
                    }
                }
                done += kept;
            }
            done
        },
    )
}

/// Whether so few flags are set that [`positions`] should expect no more than three of 64.
pub(crate) fn is_sparse(set: usize, flags: usize) -> bool {
    set < flags / 40
}

/// How much longer than its result the buffer of [`positions`] must be.
pub(crate) const SLACK: usize = 10;

/// Writes `first + k * step` for each flag `k` that is set, and counts them. `is_sparse` is a hint.
pub(crate) fn positions(flags: &[bool], is_sparse: bool, first: isize, step: isize, out: &mut [isize]) -> usize {
    vectorised(
        #[inline(always)]
        move |isa| {
            let (mut done, mut first) = (0, first);
            for flags in flags.chunks(64) {
                let mut bits = pack(isa, flags);
                let kept = bits.count_ones() as usize;
                let mut list = |slots: &mut [isize]| {
                    for slot in slots {
                        *slot = first.wrapping_add(step.wrapping_mul(bits.trailing_zeros() as isize));
                        bits &= bits.wrapping_sub(1);
                    }
                };
                // Whole groups, and one at least, make the loop's length predictable.
                if is_sparse && kept <= 3 {
                    list(&mut out[done..done + 3]);
                } else {
                    let (head, rest) =
                        out[done..done + kept.saturating_sub(SLACK).next_multiple_of(8) + SLACK].split_at_mut(SLACK);
                    list(head);
                    for group in rest.as_chunks_mut::<8>().0 {
                        list(group);
                    }
                }
                (done, first) = (done + kept, first.wrapping_add(step.wrapping_mul(64)));
            }
            done
        },
    )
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
                    Some(group) if count <= 8 => *group = [MaybeUninit::new(element); 8],
                    _ => dst[done..][..count as usize].fill(MaybeUninit::new(element)),
                }
                done += count as usize;
            }
            done
        },
    )
}

/// Sets the flagged slots to `value`.
pub(crate) fn fill<T: Word>(flags: &[bool], dst: &mut [T], value: T) {
    assert_eq!(flags.len(), dst.len());
    vectorised(
        #[inline(always)]
        move |isa| {
            let ((words, last_flags), (lines, last_slots)) = (flags.as_chunks::<64>(), dst.as_chunks_mut::<64>());
            for (word, line) in words.iter().zip(lines) {
                // Skipping spares the memory traffic where the mask is sparse.
                if isa.pack(word) != 0 {
                    blend_into(word, line, value);
                }
            }
            blend_into(last_flags, last_slots, value);
        },
    );
}

#[inline(always)]
fn blend_into<T: Word>(flags: &[bool], dst: &mut [T], value: T) {
    for (slot, &flag) in dst.iter_mut().zip(flags) {
        *slot = T::blend(flag, value, *slot);
    }
}

/// Writes `yes` where a flag is set and `no` elsewhere. Each is as long as `dst`, or one element that repeats.
pub(crate) fn choose<T: Word>(flags: &[bool], yes: &[T], no: &[T], dst: &mut [MaybeUninit<T>]) {
    #[inline(always)]
    fn run<T: Word>(flags: &[bool], dst: &mut [MaybeUninit<T>], yes: impl Fn(usize) -> T, no: impl Fn(usize) -> T) {
        for (k, (slot, &flag)) in dst.iter_mut().zip(flags).enumerate() {
            slot.write(T::blend(flag, yes(k), no(k)));
        }
    }

    vectorised(
        #[inline(always)]
        move |_| {
            let len = dst.len();
            assert!(flags.len() == len && [yes.len(), no.len()].iter().all(|&n| n == len || n == 1));
            match (yes, no) {
                (&[yes], &[no]) => run(flags, dst, |_| yes, |_| no),
                (&[yes], _) => run(flags, dst, |_| yes, at(&no[..len])),
                (_, &[no]) => run(flags, dst, at(&yes[..len]), |_| no),
                _ => run(flags, dst, at(&yes[..len]), at(&no[..len])),
            }
        },
    );
}

#[inline(always)]
fn at<T: Copy>(items: &[T]) -> impl Fn(usize) -> T {
    |k| items[k]
}
