//! Each routine on every instruction set that the processor has, against a plain loop, over many lengths.

use core::fmt::Debug;
use core::mem::MaybeUninit;
use std::vec;
use std::vec::Vec;

use half::f16;
use ndarray::{Array1, Array2, s};

use super::{index, mask, sort};
use crate::prelude::*;
use crate::primitive::{Bits, Int, Word};
use crate::simd::{FORCED, Isa};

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
        // Any byte but 0 is set.
        let flag = |k: usize| if scrambled((k + len) / run + len) % 100 < percent { 1 << (k % 8) } else { 0 };
        let flags: Vec<u8> = (0..len).map(flag).collect();
        let src: Vec<T> = (0..len).map(|k| word(scrambled(k))).collect();
        let zero = T::zeroed();
        let set: Vec<usize> = (0..len).filter(|&k| flags[k] != 0).collect();
        assert_eq!(mask::count(&flags), set.len());

        let mut kept = vec![MaybeUninit::new(zero); set.len()];
        assert_eq!(mask::compress(&flags, &src, &mut kept), set.len());
        // SAFETY: every slot began with a value.
        assert!(kept.iter().zip(&set).all(|(slot, &k)| unsafe { slot.assume_init() } == src[k]));

        let mut found = vec![0; len + mask::SLACK];
        for expected in [0, 4, 32] {
            assert_eq!(mask::positions(&flags, expected, 5, &mut found), set.len());
            assert!(found.iter().zip(&set).all(|(&position, &k)| position == 5 + k as u64));
        }

        let packed: Vec<T> = set.iter().map(|&k| src[k]).collect();
        let mut spread = vec![zero; len];
        assert_eq!(mask::expand(&flags, &packed, &mut spread), set.len());
        assert!((0..len).all(|k| spread[k] == if flags[k] != 0 { src[k] } else { zero }));
    }
}

fn check_moves<T: Copy + Debug + PartialEq>(element: fn(u64) -> T) {
    for (rows, cols) in (1..20).flat_map(|rows| [1, 2, 3, 4, 8, 19, 70].map(|cols| (rows, cols))) {
        let a = Array2::from_shape_fn((rows, cols), |(row, col)| element(scrambled(row * cols + col)));
        assert_eq!([a.t()].cat(0).unwrap(), a.t());
        assert_eq!([a.slice(s![..;-1, ..;-1])].cat(0).unwrap(), a.slice(s![..;-1, ..;-1]));
    }
    for len in (0..200).chain([1000]) {
        let mask = Array1::from_shape_fn(len, |k| scrambled(k / (1 + len % 40) + len) % 100 < len as u64 % 101);
        let mut values = Array1::from_shape_fn(len, |k| element(scrambled(k)));
        let expected = Array1::from_shape_fn(len, |k| if mask[k] { element(0) } else { values[k] });
        assert_eq!(mask.if_else(ndarray::aview0(&element(0)), &values).unwrap(), expected);
        values.masked_fill(&mask, element(0)).unwrap();
        assert_eq!(values, expected);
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
            let of = index::IntegerType::of::<i64>();
            let mut indices: Vec<u64> = (0..len).map(|k: isize| (k - 50) as u64).collect();
            let mut offsets = vec![1; indices.len()];
            assert!(
                index::are_within(&indices, of, bounds)
                    && index::decode([index::Term { indices: &indices, of, bounds, stride }], true, &mut offsets)
            );
            assert!(offsets.iter().zip(0..).all(|(&offset, k)| offset as isize == 1 + k % 50 * stride));
            indices[scrambled(len as usize) as usize % len as usize] = if len % 2 == 0 { 50 } else { -51_i64 as u64 };
            assert!(
                !index::are_within(&indices, of, bounds)
                    && !index::decode([index::Term { indices: &indices, of, bounds, stride }], false, &mut offsets)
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

fn check_sorts<K: Int>() {
    let shapes = (1..140).map(|len| (len, 11)).chain([(300, 9), (5000, 2)]);
    for ((len, lanes), distinct) in shapes.flat_map(|shape| [3, u64::MAX].map(|distinct| (shape, distinct))) {
        // The few values are the least, the greatest and -1.
        let key = |k: usize| match scrambled(k + len) % distinct {
            0 => K::min_value(),
            1 => K::max_value(),
            2 => !K::zero(),
            bits => K::wrapped((bits << 8).cast_signed() >> (k % 40)),
        };
        let mut keys: Vec<K> = (0..len * lanes).map(key).collect();
        let mut expected = keys.clone();
        expected.chunks_mut(len).for_each(<[K]>::sort);
        sort::sort_lanes(&mut keys, &mut vec![K::zero(); len * lanes], len);
        assert_eq!(keys, expected);
    }
}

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
