//! Each routine on every instruction set that the processor has, against a plain loop, over many lengths.

use core::fmt::Debug;
use core::mem::MaybeUninit;
use std::vec;
use std::vec::Vec;

use half::f16;
use ndarray::{Array2, s};

use super::arch::FORCED;
use super::lanes::{BF16, Extreme16, F16, Lanes};
use super::offsets::Divisor;
use super::{Bits, Int, Isa, Word, index, mask, sort, stream};
use crate::prelude::*;

fn on_each_isa(check: impl Fn()) {
    for (isa, name) in Isa::supported() {
        std::println!("{name}");
        FORCED.set(Some(isa));
        check();
    }
}

fn scrambled(k: usize) -> u64 {
    let mixed = (k as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 8
}

fn check_words<T: Word + Debug + PartialEq>(word: fn(u64) -> T) {
    let masks = [(0, 1), (5, 1), (50, 1), (95, 1), (100, 1), (30, 7), (50, 37)];
    for (len, (percent, run)) in itertools::iproduct!((0..200).chain([1000]), masks) {
        let flags: Vec<bool> = (0..len).map(|k| scrambled((k + len) / run + len) % 100 < percent).collect();
        let src: Vec<T> = (0..len).map(|k| word(scrambled(k))).collect();
        let zero = T::zeroed();
        let set: Vec<usize> = (0..len).filter(|&k| flags[k]).collect();
        assert_eq!(mask::count(&flags), set.len());

        let mut kept = vec![MaybeUninit::new(zero); set.len()];
        assert_eq!(mask::compress(&flags, &src, &mut kept), set.len());
        // SAFETY: every slot began with a value.
        assert!(kept.iter().zip(&set).all(|(slot, &k)| unsafe { slot.assume_init() } == src[k]));

        let mut found = vec![0; len + mask::SLACK];
        for expected in [0, 4, 32] {
            assert_eq!(mask::positions(&flags, expected, 5, &mut found), set.len());
            assert!(found.iter().zip(&set).all(|(&position, &k)| position == 5 + k as isize));
        }

        let packed: Vec<T> = set.iter().map(|&k| src[k]).collect();
        let mut spread = vec![zero; len];
        assert_eq!(mask::expand(&flags, &packed, &mut spread), set.len());
        assert!((0..len).all(|k| spread[k] == if flags[k] { src[k] } else { zero }));

        let mut chosen = vec![MaybeUninit::new(zero); len];
        mask::choose(&flags, &src, &[zero], &mut chosen);
        // SAFETY: every slot began with a value.
        assert!(chosen.iter().zip(&spread).all(|(slot, &expected)| unsafe { slot.assume_init() } == expected));

        let mut filled = src.clone();
        mask::fill(flags.chunks(150).zip(filled.chunks_mut(150)), zero);
        assert!((0..len).all(|k| filled[k] == if flags[k] { zero } else { src[k] }));
    }
}

fn check_moves<T: Copy + Debug + PartialEq>(element: fn(u64) -> T) {
    for (rows, cols) in (1..20).flat_map(|rows| [1, 2, 3, 4, 8, 19, 70].map(|cols| (rows, cols))) {
        let a = Array2::from_shape_fn((rows, cols), |(row, col)| element(scrambled(row * cols + col)));
        assert_eq!([a.t()].cat(0).unwrap(), a.t());
        assert_eq!([a.slice(s![..;-1, ..;-1])].cat(0).unwrap(), a.slice(s![..;-1, ..;-1]));
    }
    // Columns with such a pitch evict one another.
    for (rows, cols) in [(8, 9), (11, 8), (30, 13)] {
        let a = Array2::from_shape_fn((cols, 32), |(row, col)| element(scrambled(row * 32 + col)));
        let turned = a.slice(s![.., ..rows]).reversed_axes();
        assert_eq!([turned].cat(0).unwrap(), turned);
    }
    for (cols, times) in [(1, 5), (2, 3), (3, 60), (8, 2)] {
        let a = Array2::from_shape_fn((259, cols), |(row, col)| element(scrambled(row * cols + col)));
        let expected = Array2::from_shape_fn((259, cols * times), |(row, col)| a[[row, col % cols]]);
        assert_eq!(a.tile(&[1, times]).unwrap(), expected);
    }
}

#[test]
fn masks_and_moves_at_each_width() {
    on_each_isa(|| {
        check_words(|bits| Bits(bits as u8));
        check_words(|bits| Bits(bits as u16));
        check_words(|bits| Bits(bits as u32));
        check_words(|bits| Bits(bits << 8 | 1));
        check_words(|bits| Bits(u128::from(bits) << 70 | 1));
        check_moves(|bits| bits as u8);
        check_moves(|bits| bits as u16);
        check_moves(|bits| bits as u32);
        check_moves(|bits| bits << 8 | 1);
        check_moves(|bits| num_complex::Complex::new(bits as f64, -1.0));
    });
}

#[test]
fn one_bad_index_is_found_anywhere() {
    on_each_isa(|| {
        let bounds = index::Bounds { len: 50, beyond: index::Beyond::FromEnd };
        for (len, stride) in (1..100).zip([1, 7, -7, isize::MAX / 50].into_iter().cycle()) {
            let mut indices: Vec<i32> = (0..len).map(|k| k - 50).collect();
            let mut offsets = vec![1; len as usize];
            assert!(
                index::all_within(&indices, bounds) && index::to_offsets(&indices, bounds, stride, false, &mut offsets)
            );
            assert!(offsets.iter().zip(0..).all(|(&offset, k)| offset == 1 + k % 50 * stride));
            indices[scrambled(len as usize) as usize % len as usize] = if len % 2 == 0 { 50 } else { -51 };
            assert!(
                !index::all_within(&indices, bounds)
                    && !index::to_offsets(&indices, bounds, stride, true, &mut offsets)
            );
        }
    });
}

#[test]
fn f16_rows_add_as_scalars_do() {
    on_each_isa(|| {
        for width in 1..70 {
            let finite = |seed| {
                Array2::from_shape_fn((2, width), |(row, col)| {
                    f16::from_bits(scrambled(seed + row * width + col) as u16 & 0xfbff)
                })
            };
            let mut sums = finite(0);
            let values = finite(999);
            let expected = &sums + &values.slice(s![..;-1, ..]);
            sums.index_add(0, &[1, 0], &values).unwrap();
            assert_eq!(sums.mapv(f16::to_bits), expected.mapv(f16::to_bits));
        }
    });
}

/// One lane has a formula of its own, which must choose the bits that a vector does.
#[test]
fn a_lone_16_bit_extreme_agrees_with_a_vector() {
    fn check<const FORMAT: u16, const MAX: bool>() {
        let edges = [0, 1, 2, 0x3c00, FORMAT - 1, FORMAT, FORMAT + 1, 0x7ffe, 0x7fff];
        let signed = Vec::from_iter(edges.iter().flat_map(|&bits| [bits, bits | 0x8000]));
        for (&slot, &value) in itertools::iproduct!(&signed, &signed) {
            let [lone] = Extreme16::<FORMAT, MAX>::combine(Isa::PORTABLE, [slot], [value]);
            let vector = Extreme16::<FORMAT, MAX>::combine(Isa::PORTABLE, [slot; 2], [value; 2]);
            assert_eq!([lone; 2], vector, "{slot:x} and {value:x}");
        }
    }
    check::<F16, false>();
    check::<F16, true>();
    check::<BF16, false>();
    check::<BF16, true>();
}

/// Planes go abreast in groups, of which the last may be short.
#[test]
fn lanes_of_each_length_are_sorted() {
    on_each_isa(|| {
        check_sorts::<i32>();
        check_sorts::<i64>();
    });
}

fn check_extremes<F: num_traits::Float + Debug>() {
    let [inf, nan, zero] = [F::infinity(), F::nan(), F::zero()];
    for len in (1..70).chain([199, 800, 1700]) {
        // Each lane has a pair of awkward values at places of its own, among numbers that all lie on one side of zero.
        for (pair, side) in [[inf, inf], [-inf, inf], [-zero, zero], [zero, -zero], [inf, -nan], [nan, nan]]
            .into_iter()
            .flat_map(|pair| [(pair, F::one()), (pair, -F::one())])
        {
            let number = |k: usize| side * F::from(1 + scrambled(k) % 50).unwrap();
            let mut lanes = Array2::from_shape_fn((len.min(70), len), |(lane, k)| number(lane * len + k));
            for (k, mut lane) in lanes.rows_mut().into_iter().enumerate().skip(1) {
                lane[len - 1 - scrambled(k) as usize % len] = pair[0];
                lane[len - k] = pair[1];
            }
            let expected = |beats: fn(&F, &F) -> bool| {
                lanes.map_axis(ndarray::Axis(1), |lane| {
                    let best = (0..len).fold(0, |best, k| if beats(&lane[k], &lane[best]) { k } else { best });
                    lane.iter().position(|value| value.is_nan()).unwrap_or(best)
                })
            };
            assert_eq!(lanes.argmax_axis(1).unwrap(), expected(F::gt), "{len} {pair:?}");
            assert_eq!(lanes.argmin_axis(1).unwrap(), expected(F::lt), "{len} {pair:?}");
        }
    }
}

#[test]
fn the_first_extreme_is_found_among_zeros_infinities_and_nans() {
    on_each_isa(|| {
        check_extremes::<f32>();
        check_extremes::<f64>();
    });
}

#[test]
fn floats_saturate_into_bytes() {
    let awkward =
        [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 3e9, -3e9, 65_536.5, 255.9, 254.9, -0.9, 128.0];
    let floats = ndarray::Array1::from_iter(awkward.into_iter().cycle().take(32 * awkward.len() + 5));
    on_each_isa(|| assert_eq!(floats.cast::<u8>().unwrap(), floats.mapv(|float| float as u8)));
}

#[test]
fn a_reciprocal_divides_exactly_up_to_its_bound() {
    for divisor in [1, 2, 3, 7, 224, 65_537, u32::MAX as usize] {
        for bound in [u32::MAX as usize, usize::MAX] {
            let last_multiple = (bound - 1) / divisor * divisor;
            for dividend in [0, divisor - 1, last_multiple, last_multiple.saturating_sub(1), bound - 1] {
                assert_eq!(Divisor::new(divisor, bound).split(dividend), (dividend / divisor, dividend % divisor));
            }
        }
    }
}

#[test]
fn a_slot_with_no_terms_keeps_its_sum() {
    let mut sums = [0.0, 6.0, 5.0];
    super::mean::divide_by_hits::<f64, 0>(&mut sums, &[0, 3, 1]);
    assert_eq!(sums, [0.0, 2.0, 5.0]);
}

#[test]
fn composed_stretches_reach_their_places_and_no_others() {
    const GUARD: u8 = 255;
    let byte = |at: usize| (at % 251) as u8;
    on_each_isa(|| {
        for (start, len, stretch) in itertools::iproduct!(0..65, [0, 1, 63, 64, 130, 1000], [1, 24, 64, 100, 2000]) {
            let mut memory = vec![MaybeUninit::new(GUARD); start + len + 70];
            let mut fill = |first: usize, room: &mut [MaybeUninit<u8>]| {
                assert_eq!(room.len(), stretch.min(len - first));
                (first..).zip(room).for_each(|(at, slot)| _ = slot.write(byte(at)));
            };
            let mut stage = vec![MaybeUninit::uninit(); stretch];
            // SAFETY: `fill` writes all of its room.
            unsafe { stream::compose(&mut memory[start..start + len], &mut stage, &mut fill) };
            let expected = |at: usize| if (start..start + len).contains(&at) { byte(at - start) } else { GUARD };
            // SAFETY: every byte began with a value, and was replaced only by one that was written.
            assert!(memory.iter().enumerate().all(|(at, slot)| unsafe { slot.assume_init() } == expected(at)));
        }
    });
}

/// The direction of such a copy depends on how far the slots lead the values within their pages.
#[test]
fn streamed_bytes_arrive_from_any_place_in_a_page() {
    let byte = |at: usize| (at % 251) as u8;
    on_each_isa(|| {
        for (lead, len) in itertools::iproduct!((0..4096).step_by(37), [64, 65, 200, 1500]) {
            let first = 4096 + lead;
            let mut memory: Vec<_> = (0..first + len + 70).map(|at| MaybeUninit::new(byte(at))).collect();
            let (values, slots) = memory.split_at_mut(first);
            super::vectorised(|isa| {
                // SAFETY: the values are initialised, and the fence comes next.
                unsafe { isa.stream_long(&mut slots[..len], &values[..len]) };
                isa.fence();
            });
            let expected = |at: usize| byte(if (first..first + len).contains(&at) { at - first } else { at });
            // SAFETY: every byte began with a value, and was replaced only by another.
            assert!(memory.iter().enumerate().all(|(at, slot)| unsafe { slot.assume_init() } == expected(at)));
        }
    });
}
