//! Running totals down the rows of some planes.

use alloc::vec::Vec;
use core::array;
use core::marker::PhantomData;
use core::ops::Range;

use super::rows::Columns;
use super::rule::Rule;
use crate::machine::{CACHE_LINE, FIRST_CACHE};
use crate::simd::{Isa, keep_turns_apart, prefetch, vectorised};
use crate::strided::{Address, chunks};

/// Planes that follow one another in two arrays of one layout. They are *valid* if
/// - they are not empty, have the kernel's type, and may be used on this thread,
/// - nothing else uses the slots meanwhile, or writes the values,
/// - the slots are the values themselves, or else are apart from them and hold nothing that needs dropping,
/// - any total `before` has the kernel's type, and nothing writes it.
#[derive(Clone, Copy)]
pub(crate) struct Scan {
    pub slots: Address,
    pub values: Address,
    pub planes: usize,
    pub rows: usize,
    /// The elements from one row to the next, of which the first `width` are scanned.
    pub pitch: usize,
    pub width: usize,
    /// The total before the first value. Only a scan of one lane of integers heeds it.
    pub before: Option<Address>,
}

/// Returns whether a total overflowed. Calling one is safe if the scan is valid.
pub(crate) type ScanKernel = unsafe fn(&Scan) -> bool;

impl Scan {
    /// # Safety
    /// The scan is valid, and has `N` elements from `at`. Their slots are not written while the reference lives.
    #[inline(always)]
    unsafe fn values<'a, A, const N: usize>(self, at: usize) -> &'a [A; N] {
        // SAFETY: they are values of the scan.
        unsafe { &*self.values.get::<A>().add(at).cast() }
    }

    /// # Safety
    /// The scan is valid, and has `N` elements from `at`.
    #[inline(always)]
    unsafe fn store<A, const N: usize>(self, at: usize, results: [A; N]) {
        // SAFETY: they are slots of the scan, which hold values if those need dropping.
        unsafe {
            let slots = self.slots.get::<A>().add(at).cast::<[A; N]>();
            if core::mem::needs_drop::<A>() { *slots = results } else { slots.write(results) }
        }
    }
}

/// Some rows of one plane.
struct Band<'a, A, R: Rule<A>> {
    isa: Isa,
    scan: Scan,
    /// Where the plane starts.
    start: usize,
    rows: Range<usize>,
    /// The totals after the rows before. It is empty if there is just one band.
    carried: &'a mut [R::Total],
    has_overflowed: bool,
    element: PhantomData<A>,
}

impl<A, R: Rule<A>> Columns for Band<'_, A, R> {
    const IS_UNROLLED: bool = R::IS_UNROLLED;

    #[inline(always)]
    unsafe fn work<const N: usize>(&mut self, first: usize) {
        let Self { isa, scan, .. } = *self;
        let at = |row: usize| self.start + row * scan.pitch + first;
        let carried = self.carried.get_mut(first..).and_then(<[_]>::first_chunk_mut::<N>);
        // SAFETY: the band's rows have these columns, and each is read before it is written.
        unsafe {
            let mut totals = match &carried {
                Some(carried) if self.rows.start > 0 => (**carried).clone(),
                _ => R::widen(isa, scan.values::<A, N>(at(0))),
            };
            for row in self.rows.clone() {
                if row > 0 {
                    self.has_overflowed |= R::add(isa, &mut totals, scan.values::<A, N>(at(row)));
                }
                R::before_store();
                scan.store(at(row), R::narrow(isa, totals.clone()));
                keep_turns_apart();
            }
            if let Some(carried) = carried {
                *carried = totals;
            }
        }
    }
}

impl<A, R: Rule<A>> Band<'_, A, R> {
    /// Two plain loops, which become vectors of any width. In one, slots that are the values would prevent that.
    ///
    /// # Safety
    /// The band is one row of a valid scan, and the totals before it are carried.
    #[inline(always)]
    unsafe fn work_on_row(&mut self) {
        let (isa, scan, first) = (self.isa, self.scan, self.start + self.rows.start * self.scan.pitch);
        let mut has_overflowed = false;
        for (col, total) in self.carried.as_chunks_mut::<1>().0.iter_mut().enumerate() {
            // SAFETY: there is a total for each column of the row.
            has_overflowed |= R::add(isa, total, unsafe { scan.values::<A, 1>(first + col) });
        }
        for (col, total) in self.carried.iter().enumerate() {
            // SAFETY: the same.
            unsafe { scan.store(first + col, R::narrow(isa, [total.clone()])) };
        }
        self.has_overflowed |= has_overflowed;
    }
}

/// # Safety
/// The scan is valid for `A`.
pub(crate) unsafe fn run<A: Clone, R: Rule<A>>(scan: &Scan) -> bool {
    vectorised(
        #[inline(always)]
        // SAFETY: the scan is valid.
        move |isa| unsafe {
            if const { R::IS_UNROLLED } && scan.pitch == 1 {
                lanes::<A, R>(isa, *scan)
            } else {
                rows::<A, R>(isa, *scan)
            }
        },
    )
}

/// The totals of a few columns stay in registers down a band, since through memory each row would wait for the last.
/// Wide rows have enough other work meanwhile, and go one at a time.
///
/// # Safety
/// The scan is valid for `A`.
#[inline(always)]
unsafe fn rows<A, R: Rule<A>>(isa: Isa, scan: Scan) -> bool {
    let row_bytes = (scan.pitch * size_of::<A>()).max(1);
    let height = if row_bytes <= 4 * CACHE_LINE { FIRST_CACHE / 4 / row_bytes } else { 1 };
    let mut carried = Vec::new();
    if height < scan.rows {
        // SAFETY: the scan is not empty.
        let [any] = R::widen(isa, unsafe { scan.values::<A, 1>(0) });
        carried.resize(scan.width, any);
    }
    let mut band = Band::<A, R> {
        isa,
        scan,
        start: 0,
        rows: 0..0,
        carried: &mut carried,
        has_overflowed: false,
        element: PhantomData,
    };
    for plane in 0..scan.planes {
        band.start = plane * scan.rows * scan.pitch;
        for rows in chunks(0..scan.rows, height) {
            band.rows = rows;
            // SAFETY: the band is rows of the scan.
            unsafe {
                if const { R::IS_UNROLLED && !R::WIDENS && !R::MAY_KEEP_OLD } && height == 1 && band.rows.start > 0 {
                    band.work_on_row();
                } else {
                    band.work_on_rest(0, scan.width);
                }
            }
        }
    }
    band.has_overflowed
}

/// Planes that are one element wide. Each step of such a *lane* waits for the one before, so four go side by side.
///
/// # Safety
/// The scan is valid for `A`, and its pitch is 1.
#[inline(always)]
unsafe fn lanes<A: Clone, R: Rule<A>>(isa: Isa, scan: Scan) -> bool {
    let len = scan.rows;
    let mut has_overflowed = false;
    // SAFETY: each place is within one of the lanes, and is read before it is written. Any total before is an `A`.
    unsafe {
        for lane in (0..scan.planes / 4).map(|group| 4 * group) {
            let across =
                |at: usize| array::from_fn::<A, 4, _>(|k| scan.values::<A, 1>((lane + k) * len + at)[0].clone());
            let mut totals = R::widen(isa, &across(0));
            for at in 0..len {
                // The processor cannot follow eight short streams, so the next four lanes are fetched as one.
                for array in [scan.values, scan.slots] {
                    prefetch(array.get::<A>().wrapping_add((lane + 4) * len + 4 * at));
                }
                if at > 0 {
                    has_overflowed |= R::add(isa, &mut totals, &across(at));
                }
                let results = R::narrow(isa, totals.clone());
                (0..4).for_each(|k| scan.store((lane + k) * len + at, [results[k].clone()]));
                keep_turns_apart();
            }
        }
        for start in (scan.planes / 4 * 4..scan.planes).map(|lane| lane * len) {
            let mut total = R::widen(isa, scan.values::<A, 1>(start));
            if let Some(before) = scan.before {
                has_overflowed |= R::add::<1>(isa, &mut total, &*before.get());
            }
            scan.store(start, R::narrow(isa, total.clone()));
            let mut at = start + 1;
            // Only the sums wait for each other. Conversions go eight at a time.
            while const { R::WIDENS } && start + len - at >= 8 {
                let mut totals = R::widen(isa, scan.values::<A, 8>(at));
                for term in &mut totals {
                    has_overflowed |= R::combine(&mut total[0], term.clone());
                    term.clone_from(&total[0]);
                }
                scan.store(at, R::narrow(isa, totals));
                at += 8;
            }
            for at in at..start + len {
                // A branch that is never taken costs less than a flag.
                if R::add(isa, &mut total, scan.values::<A, 1>(at)) {
                    has_overflowed = true;
                    keep_turns_apart();
                }
                scan.store(at, R::narrow(isa, total.clone()));
            }
        }
    }
    has_overflowed
}
