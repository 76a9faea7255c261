//! Conversions round once, and the vector routines give the bits of the scalar rule.

use half::{bf16, f16};
use ndarray::prelude::*;
use ndarray_ops::prelude::*;

use crate::harness::draw::Draw;
use crate::harness::share_all_work;

#[test]
fn every_16_bit_float_widens_exactly_and_comes_back() {
    share_all_work();
    let halves: Array1<f16> = (0..=u16::MAX).map(f16::from_bits).collect();
    let wide = halves.cast::<f32>().unwrap();
    assert_eq!(wide.mapv(f32::to_bits), halves.mapv(|x| x.to_f32().to_bits()));
    assert_eq!(wide.cast::<f16>().unwrap().mapv(f16::to_bits), wide.mapv(|x| f16::from_f32(x).to_bits()));

    let brains: Array1<bf16> = (0..=u16::MAX).map(bf16::from_bits).filter(|x| !x.is_nan()).collect();
    assert_eq!(brains.cast::<f64>().unwrap().mapv(f64::to_bits), brains.mapv(|x| x.to_f64().to_bits()));
}

#[test]
fn narrowing_f32_rounds_to_nearest_even_around_every_tie() {
    share_all_work();
    let around_ties =
        (0..1_u32 << 19).flat_map(|high| [0x0fff, 0x1000, 0x1001].map(|low| f32::from_bits(high << 13 | low)));
    let floats: Array1<f32> = around_ties.chain((0..1 << 19).map(|high| f32::from_bits(high << 13))).collect();
    assert_eq!(floats.cast::<f16>().unwrap().mapv(f16::to_bits), floats.mapv(|x| f16::from_f32(x).to_bits()));
    assert_eq!(floats.cast::<bf16>().unwrap().mapv(bf16::to_bits), floats.mapv(|x| bf16::from_f32(x).to_bits()));
}

#[test]
fn wide_sources_are_rounded_only_once() {
    share_all_work();
    let just_over_a_tie = 1.0 + 2_f64.powi(-11) + 2_f64.powi(-30);
    assert_eq!(array![just_over_a_tie].cast::<f16>().unwrap()[0].to_f64(), 1.0 + 2_f64.powi(-10));
    let (tie, above) = ((1_i64 << 62) + (1 << 54), 2_f64.powi(62) + 2_f64.powi(55));
    let rounded = array![tie, tie + 1, -tie - 1, i64::MIN, 0].cast::<bf16>().unwrap();
    assert_eq!(rounded.mapv(bf16::to_f64), array![2_f64.powi(62), above, -above, -(2_f64.powi(63)), 0.0]);
    assert_eq!(array![u64::MAX].cast::<bf16>().unwrap()[0].to_f64(), 2_f64.powi(64));
}

#[test]
fn long_arrays_convert_as_the_language_does() {
    macro_rules! check {
        ($from:expr => $($to:ty),+) => {$(
            for view in [$from.view(), $from.slice(s![..;-3])] {
                let (found, expected) = (view.par_cast::<$to>().unwrap(), view.mapv(|x| x as $to));
                assert_eq!(format!("{:?}", found.to_vec()), format!("{:?}", expected.to_vec()));
            }
        )+};
    }

    share_all_work();
    let mut draw = Draw::new(&[]);
    let integers = Array1::from_shape_simple_fn(5000, || draw.random() as i64 >> (draw.random() % 64));
    let floats = integers.mapv(|x| if x % 5 == 0 { f32::from_bits(x as u32) } else { x as f32 / 4.0 });
    check!(integers => i8, u8, i16, u32, usize, isize, f32, f64);
    check!(floats => i8, u8, i16, u16, i32, u32, i64, u64, usize, f64);
}
