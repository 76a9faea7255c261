//! Running totals of contiguous arrays.

use half::{bf16, f16};

use super::proof::Threads;
use super::transfer::Mover;
use crate::kernel::fold::{self, Adding, Fold, Multiplying};
use crate::kernel::rule::{InF64, InItself};
use crate::kernel::scan::{self, Scan, ScanKernel};
use crate::machine::{CACHE_LINE, FIRST_CACHE, SHARED_CACHE, tuned};
use crate::memory::Written;
use crate::primitive::{Int, Kind, is, is_primitive};
use crate::strided::{Address, Slots, share};
use crate::threads::{Failure, Workers};

/// A way to keep running totals of `A`.
pub struct Scanner<A> {
    kernel: Kernel,
    /// Sets the second to its total after the first, unless that overflows. Says whether it did.
    step: fn(&A, &mut A) -> bool,
    pub(crate) mover: Mover<A>,
}

#[derive(Clone, Copy)]
struct Kernel {
    scan: ScanKernel,
    /// It adds integers of up to 64 bits, so a lane can be summed in pieces.
    adds_integers: bool,
}

// Statics are compiled once, in this crate, and a program links only those that it names.
static F16_SUMS: ScanKernel = scan::run::<f16, InF64<Adding>>;
static F16_PRODUCTS: ScanKernel = scan::run::<f16, InF64<Multiplying>>;
static BF16_SUMS: ScanKernel = scan::run::<bf16, InF64<Adding>>;
static BF16_PRODUCTS: ScanKernel = scan::run::<bf16, InF64<Multiplying>>;

impl<A: Clone> Scanner<A> {
    #[inline(always)]
    pub(crate) fn folding<F: Fold<A>>() -> Self {
        let scan = match () {
            _ if is::<A, f16>() && !F::IS_CHOICE => {
                if F::IS_SUM {
                    F16_SUMS
                } else {
                    F16_PRODUCTS
                }
            }
            _ if is::<A, bf16>() && !F::IS_CHOICE => {
                if F::IS_SUM {
                    BF16_SUMS
                } else {
                    BF16_PRODUCTS
                }
            }
            _ => scan::run::<A, InItself<F, true>>,
        };
        let adds_integers =
            F::IS_SUM && size_of::<A>() <= 8 && matches!(Kind::of::<A>(), Some(Kind::Signed | Kind::Unsigned));
        Self { kernel: Kernel { scan, adds_integers }, step: fold::step::<A, F>, mover: Mover::cloning() }
    }

    /// The same, but with `f32` kept in `f64` too.
    #[inline(always)]
    pub(crate) fn summing_widely() -> Self
    where
        Adding: Fold<A>,
    {
        let narrow = Self::folding::<Adding>();
        if is::<A, f32>() {
            Self { kernel: Kernel { scan: scan::run::<f32, InF64<Adding>>, adds_integers: false }, ..narrow }
        } else {
            narrow
        }
    }
}

impl<A> Scanner<A> {
    /// The row-major position of the first total that overflows. Panics if there is none.
    #[cold]
    pub(crate) fn first_overflow(&self, values: &mut [A], [_, rows, pitch]: [usize; 3]) -> usize {
        let len = values.len();
        let overflows = |&at: &usize| {
            let (earlier, later) = values.split_at_mut(at);
            !(at / pitch).is_multiple_of(rows) && !(self.step)(&earlier[at - pitch], &mut later[0])
        };
        (0..len).find(overflows).expect("a total overflowed")
    }

    /// Writes the totals of primitives along the middle axis of `shape`, and returns whether one overflowed.
    /// Panics unless the slots are new, and they and the values have that shape.
    #[inline]
    pub(crate) fn run(
        &self,
        mut out: Slots<'_, A>,
        values: &[A],
        shape: [usize; 3],
        threads: Threads<A>,
    ) -> (Written, bool) {
        assert!(is_primitive::<A>() && out.as_fresh_slice().len() == values.len());
        let arrays = [out.first(), Address::of(values.as_ptr())];
        // SAFETY: both are so many elements of `A`, and the slots are borrowed exclusively. The scan writes each.
        unsafe {
            let has_overflowed = run(self.kernel, arrays, values.len(), shape, size_of::<A>(), threads.workers());
            (Written::of(&out), has_overflowed)
        }
    }

    /// [`Self::run`] over the values themselves, which may have any type.
    #[inline]
    pub(crate) fn run_in_place(&self, values: &mut [A], shape: [usize; 3], threads: Threads<A>) -> bool {
        let first = Address::of(values.as_mut_ptr());
        // SAFETY: they are so many elements of `A`, which are borrowed exclusively. `threads` vouches for the type.
        unsafe { run(self.kernel, [first; 2], values.len(), shape, size_of::<A>(), threads.workers()) }
    }
}

/// Returns whether a total overflowed. Panics unless the shape has `len` elements.
///
/// # Safety
/// The slots and the values are `len` elements of the kernel's type, which the workers may use. They are the same
/// elements, or else are apart and primitives. Nothing else uses the slots meanwhile, or writes the values.
unsafe fn run(
    kernel: Kernel,
    arrays: [Address; 2],
    len: usize,
    shape: [usize; 3],
    size: usize,
    workers: Workers,
) -> bool {
    if len == 0 {
        return false;
    }
    let [planes, rows, pitch] = shape;
    assert_eq!(planes.checked_mul(rows).and_then(|lines| lines.checked_mul(pitch)), Some(len));
    let scan = |first: usize, planes: usize, width: usize| {
        let [slots, values] = arrays.map(|array| array.step(first, size as isize));
        // SAFETY: it is called with planes and windows of columns that cover the elements once.
        unsafe { (kernel.scan)(&Scan { slots, values, planes, rows, pitch, width, before: None }) }
    };
    let workers = workers.worth(len, 2 * size + 4);
    // The second pass takes the values from another core's cache, which only long lanes repay.
    if kernel.adds_integers && rows == len && !workers.is_one() && len * size > tuned(SHARED_CACHE / 2) {
        // SAFETY: the conditions are the same, and the integers have that size.
        return unsafe {
            match size {
                1 => in_pieces::<i8>(kernel.scan, arrays, len, workers),
                2 => in_pieces::<i16>(kernel.scan, arrays, len, workers),
                4 => in_pieces::<i32>(kernel.scan, arrays, len, workers),
                _ => in_pieces::<i64>(kernel.scan, arrays, len, workers),
            }
        };
    }
    // The totals of a window stay in the cache, and each thread's share of a row is whole cache lines.
    let most_width = tuned(FIRST_CACHE) / size.max(1) + 1;
    if workers.is_one() && pitch <= most_width {
        return scan(0, planes, pitch);
    }
    let shared =
        if workers.shares_evenly(planes) { 1 } else { workers.count().min(pitch * size / tuned(16 * CACHE_LINE)) };
    let windows = pitch.div_ceil(most_width).next_multiple_of(shared.max(1)).min(pitch);
    let pieces = if windows > 1 { planes } else { workers.pieces(planes.div_ceil(4)).max(workers.count().min(planes)) };
    let overflow = Failure::default();
    workers.each(pieces * windows, &|k| {
        let (some, cols) = (share(planes, pieces, k / windows), share(pitch, windows, k % windows));
        overflow.note_unless(!scan(some.start * rows * pitch + cols.start, some.len(), cols.len()));
    });
    overflow.has_happened()
}

/// Shares one lane by summing its pieces first. Those sums may wrap, but the total before a piece is true unless an
/// earlier piece overflows. Returns whether one did.
///
/// # Safety
/// The kernel adds integers of the width of `T`, and the slots and the values are `len` of those. They are the same
/// elements, or else are apart. Nothing else uses the slots meanwhile, or writes the values.
unsafe fn in_pieces<T: Int>(kernel: ScanKernel, [slots, values]: [Address; 2], len: usize, workers: Workers) -> bool {
    let piece = workers.piece_len(len);
    let mut before = alloc::vec![T::zero(); len.div_ceil(piece)];
    // SAFETY: there are so many, and nothing writes them until these sums are done.
    let terms = unsafe { core::slice::from_raw_parts(values.get::<T>(), len) };
    workers.for_each(before[1..].iter_mut().zip(terms.chunks(piece)), |(sum, terms)| {
        *sum = terms.iter().fold(T::zero(), |sum, term| sum.wrapping_add(term));
    });
    for k in 1..before.len() {
        before[k] = before[k].wrapping_add(&before[k - 1]);
    }
    let overflow = Failure::default();
    workers.each(before.len(), &|k| {
        let [slots, values] = [slots, values].map(|array| array.step(k * piece, size_of::<T>() as isize));
        let (rows, before) = (piece.min(len - k * piece), Some(Address::of(&before[k])));
        // SAFETY: the pieces cover the lane once, and the total before each is an integer of the kernel's width.
        overflow.note_unless(!unsafe { kernel(&Scan { slots, values, planes: 1, rows, pitch: 1, width: 1, before }) });
    });
    overflow.has_happened()
}
