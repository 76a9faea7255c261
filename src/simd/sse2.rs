//! The hand-written steps in SSE2, which is enabled for the whole build wherever this file is compiled.

use core::arch::x86_64::*;

use bytemuck::Pod;

use super::shuffle::transpose_by_zips;

#[inline(always)]
pub fn transpose<T: Pod>(square: [[T; 8]; 8]) -> [[T; 8]; 8] {
    // SAFETY: SSE2 is enabled.
    transpose_by_zips(square, |a, b| unsafe {
        match size_of::<T>() {
            1 => [_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)],
            2 => [_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)],
            4 => [_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)],
            _ => [_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)],
        }
    })
}
