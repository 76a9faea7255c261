//! Lists the offsets of a layout's positions, at no cost for each row and with no division.

use super::vectorised;
use crate::strided::{Dim, Few, Layout, Patch};

/// Writes the offsets of the row-major positions from `first` on.
pub(crate) fn list(layout: &Layout, first: usize, mut offsets: &mut [isize]) {
    layout.patches(first..first + offsets.len(), |patch| {
        list_patch(patch, offsets.split_off_mut(..patch.len()).expect("the patches add up to the positions"));
    });
}

fn list_patch(patch: Patch, offsets: &mut [isize]) {
    vectorised(
        #[inline(always)]
        move |_| {
            let [mut next] = patch.origin;
            for offset in &mut offsets[..patch.cols.len] {
                *offset = next;
                next = next.wrapping_add(patch.cols.stride());
            }
            repeat_inline(offsets, patch.cols.len, patch.rows.stride());
        },
    );
}

/// Fills `offsets` with copies of its first `period`, each `shift` further on than the one before.
pub(crate) fn repeat(offsets: &mut [isize], period: usize, shift: isize) {
    vectorised(
        #[inline(always)]
        move |_| repeat_inline(offsets, period, shift),
    );
}

/// Doubles what there is, so that even a short period is copied in vectors.
#[inline(always)]
fn repeat_inline(offsets: &mut [isize], mut period: usize, mut shift: isize) {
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
    divisor: usize,
    /// 2⁶⁴ over the divisor, rounded up, or 0 if only a real division is exact.
    reciprocal: u64,
}

impl Divisor {
    /// For dividends below `bound`.
    pub fn new(divisor: usize, bound: usize) -> Self {
        let is_exact = divisor > 1 && u32::try_from(bound.max(divisor)).is_ok();
        Self { divisor, reciprocal: if is_exact { u64::MAX / divisor as u64 + 1 } else { 0 } }
    }

    #[inline(always)]
    pub fn quotient(self, dividend: usize) -> usize {
        match self.reciprocal {
            0 => dividend / self.divisor,
            reciprocal => ((u128::from(reciprocal) * dividend as u128) >> 64) as usize,
        }
    }

    /// The quotient and the remainder.
    #[inline(always)]
    pub fn split(self, dividend: usize) -> (usize, usize) {
        let quotient = self.quotient(dividend);
        (quotient, dividend - quotient * self.divisor)
    }
}

/// Turns row-major positions of a layout into their offsets.
pub(crate) struct Locator {
    origin: isize,
    last: Dim,
    /// For each other axis: how many positions one step along it spans, and how much further that step goes than
    /// carrying on along the axes after it would.
    jumps: Few<(Divisor, isize)>,
}

impl Locator {
    pub fn new(layout: &Layout) -> Self {
        let mut jumps = Few::new();
        let mut span = 1;
        for pair in layout.dims.windows(2).rev() {
            span *= pair[1].len;
            let [carried_on] = pair[1].advance([0], pair[1].len);
            jumps.push((Divisor::new(span, layout.len()), pair[0].stride().wrapping_sub(carried_on)));
        }
        Self { origin: layout.origin[0], last: layout.last(), jumps }
    }

    /// The offset of one position.
    #[inline(always)]
    pub fn offset(&self, position: usize) -> isize {
        self.offset_by(&self.jumps, position)
    }

    #[inline(always)]
    fn offset_by(&self, jumps: &[(Divisor, isize)], position: usize) -> isize {
        let [flat] = self.last.advance([self.origin], position);
        jumps
            .iter()
            .fold(flat, |offset, &(span, by)| offset.wrapping_add(by.wrapping_mul(span.quotient(position) as isize)))
    }

    /// Replaces each position by its offset.
    pub fn locate(&self, positions: &mut [isize]) {
        let narrow = u32::try_from(self.last.stride()).ok().filter(|_| u32::try_from(self.last.len).is_ok());
        match (&self.jumps[..], narrow) {
            ([], Some(1)) if self.origin == 0 => {}
            // Hidden, or the compiler splits the product of two 32-bit halves again.
            ([], Some(stride)) => scale(positions, self.origin, core::hint::black_box(stride)),
            (&[only], _) => positions.iter_mut().for_each(|at| *at = self.offset_by(&[only], *at as usize)),
            (jumps, _) => positions.iter_mut().for_each(|at| *at = self.offset_by(jumps, *at as usize)),
        }
    }
}

/// For positions that fit 32 bits.
fn scale(positions: &mut [isize], origin: isize, stride: u32) {
    vectorised(
        #[inline(always)]
        move |_| {
            for at in positions {
                *at = origin.wrapping_add((u64::from(*at as u32) * u64::from(stride)) as isize);
            }
        },
    );
}
