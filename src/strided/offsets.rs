//! Lists the offsets of a layout's positions, with no division.

use core::ops::Range;

use super::few::Few;
use super::grid::{Dim, Layout};

impl Layout {
    /// Writes the offsets of a range of the row-major positions. Negative ones wrap.
    pub fn list(&self, positions: Range<usize>, mut offsets: &mut [u64]) {
        if let [line] = self.dims[..] {
            assert!(positions.end <= line.len);
            let mut next = line.advance(self.origin, positions.start)[0] as u64;
            for offset in &mut offsets[..positions.len()] {
                *offset = next;
                next = next.wrapping_add(line.stride() as u64);
            }
            return;
        }
        self.boxes(0..self.dims.len(), positions, &mut |part| {
            let offsets = offsets.split_off_mut(..part.len()).expect("there is a slot for each position");
            offsets[0] = part.origin[0] as u64;
            let mut known = 1;
            for dim in part.dims.iter().rev() {
                repeat_shifted(&mut offsets[..known * dim.len], known, dim.stride() as u64);
                known *= dim.len;
            }
        });
    }
}

/// Fills `offsets` with copies of its first `period`, each `shift` further on. Doubling keeps a short period in vectors.
fn repeat_shifted(offsets: &mut [u64], mut period: usize, mut shift: u64) {
    while period < offsets.len() {
        let (known, rest) = offsets.split_at_mut(period);
        for (offset, &earlier) in rest.iter_mut().zip(&*known) {
            *offset = earlier.wrapping_add(shift);
        }
        period *= 2;
        shift = shift.wrapping_mul(2);
    }
}

/// Divides by one number again and again, by multiplying where both fit 32 bits.
#[derive(Clone, Copy)]
pub(crate) struct Divisor {
    divisor: u64,
    /// 2⁶⁴ over the divisor, rounded up, or 0 if only a real division is exact.
    reciprocal: u64,
}

impl Divisor {
    /// For dividends below `bound`.
    pub fn new(divisor: usize, bound: usize) -> Self {
        let is_exact = divisor > 1 && u32::try_from(bound.max(divisor)).is_ok();
        Self { divisor: divisor as u64, reciprocal: if is_exact { u64::MAX / divisor as u64 + 1 } else { 0 } }
    }

    #[inline(always)]
    fn quotient(self, dividend: u64) -> u64 {
        match self.reciprocal {
            0 => dividend / self.divisor,
            reciprocal => ((u128::from(reciprocal) * u128::from(dividend)) >> 64) as u64,
        }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    pub fn split(self, dividend: u64) -> (u64, u64) {
        let quotient = self.quotient(dividend);
        (quotient, dividend - quotient * self.divisor)
    }
}

/// Turns scattered row-major positions of a layout into their offsets.
pub(crate) struct Locator {
    origin: isize,
    last: Dim,
    /// For each other axis: how many positions one step along it spans, and how much further that step goes than
    /// carrying on along the axes after it would.
    jumps: Few<(Divisor, u64)>,
}

impl Locator {
    pub fn new(layout: &Layout) -> Self {
        let mut jumps = Few::new();
        let mut span = 1;
        for pair in layout.dims.windows(2).rev() {
            span *= pair[1].len;
            let [carried_on] = pair[1].advance([0], pair[1].len);
            jumps.push((Divisor::new(span, layout.len()), pair[0].stride().wrapping_sub(carried_on) as u64));
        }
        Self { origin: layout.origin[0], last: layout.last(), jumps }
    }

    /// Replaces each position by its offset. Negative ones wrap.
    pub fn locate(&self, positions: &mut [u64]) {
        let offset = |jumps: &[(Divisor, u64)], position: u64| {
            let flat = (self.origin as u64).wrapping_add(position.wrapping_mul(self.last.stride() as u64));
            jumps.iter().fold(flat, |offset, &(span, by)| offset.wrapping_add(by.wrapping_mul(span.quotient(position))))
        };
        match self.jumps[..] {
            [only] => positions.iter_mut().for_each(|at| *at = offset(&[only], *at)),
            ref jumps => positions.iter_mut().for_each(|at| *at = offset(jumps, *at)),
        }
    }
}

#[test]
fn divisors_are_exact_on_both_sides_of_32_bits() {
    for bound in [u32::MAX as usize, usize::MAX] {
        for divisor in [1, 2, 3, 7, 1000, 65_537, bound / 2, bound - 1] {
            for dividend in [0, 1, divisor - 1, divisor, bound / 3, bound - 1] {
                let expected = ((dividend / divisor) as u64, (dividend % divisor) as u64);
                assert_eq!(Divisor::new(divisor, bound).split(dividend as u64), expected);
            }
        }
    }
}
