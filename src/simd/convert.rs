//! Converts between primitive types as `as` does, rounding once.

use core::mem::MaybeUninit;
use core::{ptr, slice};

use half::{bf16, f16};

use super::float16::{narrow_bf16, narrow_f16, odd_f32, odd_f64, widen_bf16, widen_f16};
use super::{Block, Isa, Kind, Step, moves, vectorised};
use crate::strided::chunks;

/// Every source fits one of four types exactly, so each destination needs only four conversions.
pub trait Convert: Copy + Send + Sync + 'static {
    fn convert<D: Convert>(self) -> D;
    fn of_i64(value: i64) -> Self;
    fn of_u64(value: u64) -> Self;
    fn of_f32(value: f32) -> Self;
    fn of_f64(value: f64) -> Self;
}

macro_rules! conversions {
    ($($type:ty),+ => |$x:ident| to $to:ident($wide:expr), from $signed:expr, $unsigned:expr, $single:expr, $double:expr) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Convert for $type {
            #[inline(always)]
            fn convert<D: Convert>(self) -> D {
                let $x = self;
                D::$to($wide)
            }
            #[inline(always)]
            fn of_i64($x: i64) -> Self { $signed }
            #[inline(always)]
            fn of_u64($x: u64) -> Self { $unsigned }
            #[inline(always)]
            fn of_f32($x: f32) -> Self { $single }
            #[inline(always)]
            fn of_f64($x: f64) -> Self { $double }
        }
    )+};
}

conversions!(bool => |x| to of_u64(x.into()), from x != 0, x != 0, x != 0.0, x != 0.0);
conversions!(i8, i16 => |x| to of_i64(x.into()),
    from x as _, x as _, saturate(x, Self::MIN.into(), Self::MAX.into()) as _, x as _);
conversions!(u8, u16 => |x| to of_u64(x.into()), from x as _, x as _, saturate(x, 0.0, Self::MAX.into()) as _, x as _);
conversions!(i32, i64, isize => |x| to of_i64(x as i64), from x as _, x as _, x as _, x as _);
conversions!(u32, u64, usize => |x| to of_u64(x as u64), from x as _, x as _, x as _, x as _);
conversions!(f32 => |x| to of_f32(x), from x as _, x as _, x, x as _);
conversions!(f64 => |x| to of_f64(x), from x as _, x as _, x as _, x);
// An integer too large for `f32` to hold exactly is infinite in `f16` either way.
conversions!(f16 => |x| to of_f32(widen_f16(x.to_bits())),
    from Self::of_f32(x as _), Self::of_f32(x as _), Self::from_bits(narrow_f16(x)), Self::of_f32(odd_f32(x)));
conversions!(bf16 => |x| to of_f32(widen_bf16(x.to_bits())),
    from Self::of_f64(odd_f64(x.unsigned_abs()).copysign(x as _)), Self::of_f64(odd_f64(x)),
    Self::from_bits(narrow_bf16(x)), Self::of_f32(odd_f32(x)));

/// `as` for integers of up to 16 bits, which the compiler vectorises only when it is spelt out.
#[inline(always)]
fn saturate(value: f32, least: f32, greatest: f32) -> i32 {
    let number = if value.is_nan() { 0.0 } else { value };
    let above = if number > least { number } else { least };
    // SAFETY: the value is no NaN, and lies between two bounds of 16 bits.
    unsafe { (if above < greatest { above } else { greatest }).to_int_unchecked() }
}

/// Strided rows shorter than this are not worth gathering.
const GATHER_FROM: usize = 16;
const STAGE: usize = 1024;

/// # Safety
/// As for [`super::Routine`].
pub(crate) unsafe fn run<D: Convert, S: Convert>(_: *const (), dst: *mut (), src: *const (), block: &Block<'_>) {
    let (dst, src, cols) = (dst.cast::<D>(), src.cast::<S>(), block.cols);
    // SAFETY: the caller's promise, and only contiguous rows go to `contiguous`.
    unsafe {
        match cols {
            Step { dst: 1, src: 1, .. } => contiguous(dst, src, block),
            Step { len: GATHER_FROM.., .. } => block.for_each_row(dst, src, |dst, src| staged(dst, src, cols)),
            _ => block.for_each_pair(dst, src, |dst, src| dst.write((*src).convert())),
        }
    }
}

/// Converts a strided row a piece at a time, through contiguous copies on the stack.
///
/// # Safety
/// As for [`super::Routine`], with one row.
unsafe fn staged<D: Convert, S: Convert>(dst: *mut D, src: *const S, cols: Step) {
    let (mut before, mut after) = ([MaybeUninit::<S>::uninit(); STAGE], [MaybeUninit::<D>::uninit(); STAGE]);
    let (before, after) = (before.as_mut_ptr().cast::<S>(), after.as_mut_ptr().cast::<D>());
    for piece in chunks(0..cols.len, STAGE) {
        let row = |dst, src| Block::strided([0, 0], Step::ONCE, Step { len: piece.len(), dst, src });
        let first = piece.start as isize;
        let (dst, src) = (dst.wrapping_offset(first * cols.dst), src.wrapping_offset(first * cols.src));
        // SAFETY: the piece lies within the row and fits the stages, which are written before they are read.
        unsafe {
            let from = if cols.src == 1 { src } else { shift(before, src, row(1, cols.src)) };
            contiguous(if cols.dst == 1 { dst } else { after }, from, &row(1, 1));
            if cols.dst != 1 {
                shift(dst, after, row(cols.dst, 1));
            }
        }
    }
}

/// Moves a block without converting it, and returns `dst`.
///
/// # Safety
/// As for [`super::Routine`].
unsafe fn shift<T: Convert>(dst: *mut T, src: *const T, block: Block<'_>) -> *const T {
    let kind = Kind::of::<T>().expect("only primitives convert");
    // SAFETY: the caller's promise, and the routine is the one for the width of `T`.
    unsafe { moves::routine(kind.width())(ptr::null(), dst.cast(), src.cast(), &block) };
    dst
}

/// # Safety
/// As for [`super::Routine`], and both sides of a row are contiguous.
#[inline(never)]
unsafe fn contiguous<D: Convert, S: Convert>(dst: *mut D, src: *const S, block: &Block<'_>) {
    let len = block.cols.len;
    vectorised(
        #[inline(always)]
        move |isa| {
            block.for_each_row(
                dst,
                src,
                #[inline(always)]
                // SAFETY: the caller's promise.
                |dst, src| unsafe {
                    row::<D, S>(isa, slice::from_raw_parts_mut(dst.cast(), len), slice::from_raw_parts(src, len))
                },
            );
        },
    );
}

#[inline(always)]
fn row<D: Convert, S: Convert>(isa: Isa, mut dst: &mut [MaybeUninit<D>], mut src: &[S]) {
    // The compiler does not know that processors convert `f16` by themselves.
    let (from_f16, to_f16) = (matches!(Kind::of::<S>(), Some(Kind::F16)), matches!(Kind::of::<D>(), Some(Kind::F16)));
    if from_f16 || (to_f16 && size_of::<S>() <= 4) {
        let ((dst_eights, dst_rest), (src_eights, src_rest)) = (dst.as_chunks_mut::<8>(), src.as_chunks::<8>());
        for (slots, values) in dst_eights.iter_mut().zip(src_eights) {
            if from_f16 {
                // SAFETY: `S` is `f16`, which is a `u16` inside.
                let floats = isa.widen_f16(unsafe { ptr::from_ref(values).cast::<[u16; 8]>().read() });
                (0..8).for_each(|k| _ = slots[k].write(D::of_f32(floats[k])));
            } else {
                let halves = isa.narrow_f16(super::portable::map(*values, S::convert));
                // SAFETY: `D` is `f16`, which is a `u16` inside.
                unsafe { ptr::from_mut(slots).cast::<[u16; 8]>().write(halves) };
            }
        }
        (dst, src) = (dst_rest, src_rest);
    }
    for (slot, value) in dst.iter_mut().zip(src) {
        slot.write(value.convert());
    }
}
