//! Takes each element from one of two arrays, as its flag says.

use core::hint::select_unpredictable;
use core::mem::MaybeUninit;
use core::slice;

use super::copy::fill_row;
use super::mask::{SPARSE_WORD, copy, take_lowest};
use super::rows::Rows;
use crate::primitive::Word;
use crate::simd::{Isa, keep_turns_apart, vectorised_widest};

/// # Safety
/// The arrays are slots that nothing else uses, flags, the values if set and the values if not. All but the flags have
/// the width of `T`. Along a row the slots are neighbours, and each other array is neighbours or one element.
pub(crate) unsafe fn words<T: Word>(matrix: &Rows<4>) {
    vectorised_widest(
        #[inline(always)]
        move |isa| {
            let matrix = *matrix;
            let lens = matrix.cols.strides.map(|stride| if stride == 0 { 1 } else { matrix.cols.len });
            for [slots, flags, yes, no] in matrix.starts() {
                // SAFETY: each starts a row, which has so many of its elements. A word needs no alignment.
                unsafe {
                    let sides =
                        [slice::from_raw_parts(yes.get::<T>(), lens[2]), slice::from_raw_parts(no.get(), lens[3])];
                    let slots = slice::from_raw_parts_mut(slots.get(), matrix.cols.len);
                    row(isa, slice::from_raw_parts(flags.get(), lens[1]), sides, slots);
                }
            }
        },
    );
}

/// The flags and each side are as long as `slots`, or one element that repeats.
#[inline(always)]
fn row<T: Word>(isa: Isa, flags: &[u8], [yes, no]: [&[T]; 2], slots: &mut [MaybeUninit<T>]) {
    if let [flag] = flags {
        return match select_unpredictable(*flag != 0, yes, no) {
            [value] => fill_row(slots, *value),
            values => slots.iter_mut().zip(values).for_each(|(slot, &value)| _ = slot.write(value)),
        };
    }
    let (words, _) = flags.as_chunks::<64>();
    if !words.is_empty() {
        // A repeated element is read from a line of its copies, so that one loop serves every case.
        let copies = [[yes[0]; 64], [no[0]; 64]];
        let (yes, no) = (Lines::of(yes, &copies[0]), Lines::of(no, &copies[1]));
        for (k, (word, line)) in words.iter().zip(slots.as_chunks_mut::<64>().0).enumerate() {
            let (yes, no) = (yes.get(k), no.get(k));
            let bits = isa.pack(word);
            let is_mostly_set = bits.count_ones() > 32;
            let (few_bits, few, most) = select_unpredictable(is_mostly_set, (!bits, no, yes), (bits, yes, no));
            // Where nearly all the flags agree, the other side need not be read. Bytes are blended before that is known.
            let most_patches = if size_of::<T>() >= 8 { SPARSE_WORD } else { 0 };
            if size_of::<T>() > 1 && few_bits.count_ones() as usize <= most_patches {
                patch(few_bits, few, most, line);
            } else {
                blend(word, yes, no, line);
            }
        }
    }
    let mut done = 64 * words.len();
    let copies = [[yes[0]; 8], [no[0]; 8]];
    while let Some((flags, slots)) = flags[done..].first_chunk::<8>().zip(slots[done..].first_chunk_mut()) {
        let yes = yes.as_chunks::<8>().0.get(done / 8).unwrap_or(&copies[0]);
        let no = no.as_chunks::<8>().0.get(done / 8).unwrap_or(&copies[1]);
        blend(&{ *flags }, &{ *yes }, &{ *no }, slots);
        done += 8;
        keep_turns_apart();
    }
    for at in done..slots.len() {
        slots[at].write(T::blend(flags[at] != 0, *yes.get(at).unwrap_or(&yes[0]), *no.get(at).unwrap_or(&no[0])));
        keep_turns_apart();
    }
}

/// One side, 64 elements at a time.
struct Lines<'a, T> {
    lines: &'a [[T; 64]],
    /// The bits of a line's number that count, which are none if all lines are the same.
    mask: usize,
}

impl<'a, T> Lines<'a, T> {
    #[inline(always)]
    fn of(values: &'a [T], copies: &'a [T; 64]) -> Self {
        match values {
            [_] => Self { lines: slice::from_ref(copies), mask: 0 },
            _ => Self { lines: values.as_chunks().0, mask: usize::MAX },
        }
    }

    #[inline(always)]
    fn get(&self, number: usize) -> &'a [T; 64] {
        &self.lines[number & self.mask]
    }
}

/// Copies `most`, and then the `few` whose bit is set.
#[inline(always)]
fn patch<T: Copy>(mut bits: u64, few: &[T; 64], most: &[T; 64], slots: &mut [MaybeUninit<T>; 64]) {
    copy(most, slots);
    while bits != 0 {
        let at = take_lowest(&mut bits) % 64;
        slots[at].write(few[at]);
    }
}

#[inline(always)]
fn blend<T: Word, const N: usize>(flags: &[u8; N], yes: &[T; N], no: &[T; N], slots: &mut [MaybeUninit<T>; N]) {
    for k in 0..N {
        slots[k].write(if size_of::<T>() > 8 {
            *select_unpredictable(flags[k] != 0, &yes[k], &no[k])
        } else {
            T::blend(flags[k] != 0, yes[k], no[k])
        });
    }
}

/// [`words`] for any type and any strides.
///
/// # Safety
/// The arrays are fresh slots of `A` that nothing else uses, flags, and values of `A`. All may be used on this thread.
pub(crate) unsafe fn clones<A: Clone>(matrix: &Rows<4>) {
    // SAFETY: they are elements of the four arrays. The slot is fresh, so there is nothing to drop.
    matrix.for_each(|[slot, flag, yes, no]| unsafe {
        let chosen = select_unpredictable(*flag.get::<u8>() != 0, yes, no);
        slot.get::<A>().write((*chosen.get::<A>()).clone());
    });
}
