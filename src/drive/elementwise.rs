//! The calls whose arrays all have one shape: copies, conversions and choices by a mask.

use super::memory::Memory;
use super::proof::Threads;
use super::transfer::Mover;
use super::zip::{Strides, Zip};
use crate::kernel::rows::{Rows, RowsKernel};
use crate::kernel::{choose, mask};
use crate::memory::Written;
use crate::primitive::{Bits, with_word};
use crate::strided::{Address, Dim, Grid, Input, Layout, Slots, View};

/// The shapes are equal. Others may be copied in row-major order, or panic.
#[inline(always)]
pub(crate) fn copy<D, S>(
    out: Slots<'_, D>,
    values: Input<'_, S>,
    mover: Mover<D, S>,
    threads: Threads<D, S>,
) -> Written {
    let lens = out.axes().contiguous_len().zip(values.axes().contiguous_len());
    let is_alone = |len| threads.workers().worth(len, size_of::<D>() + size_of::<S>()).is_one();
    let Some((len, _)) = lens.filter(|&(len, other)| len == other && is_alone(len)) else {
        return copy_strided(out, values, mover, threads);
    };
    let source = Memory::of_input(values);
    // SAFETY: both are one row of `len`, with the mover's types. The slots are borrowed exclusively, and all are written.
    unsafe {
        mover.transfer.run_rows(&[Memory::of_slots(&out), source], [0, 0], Dim::ONE, len);
        Written::of(&out)
    }
}

#[inline(never)]
fn copy_strided<D, S>(out: Slots<'_, D>, values: Input<'_, S>, mover: Mover<D, S>, threads: Threads<D, S>) -> Written {
    copy_view(out, &View::of(values), mover, threads)
}

/// Panics unless the shapes are equal, or `out` is contiguous and has as many elements.
pub(crate) fn copy_view<D, S>(
    out: Slots<'_, D>,
    values: &View<'_, S>,
    mover: Mover<D, S>,
    threads: Threads<D, S>,
) -> Written {
    let grid = Grid::zip([&out.axes().layout_as(&values.shape()), values.layout()]);
    // SAFETY: the grid is all the slots, which are borrowed exclusively, and the values. `threads` vouches for the types.
    unsafe {
        mover.transfer.run(&[Memory::of_slots(&out), Memory::of_view(values)], grid, threads.workers());
        Written::of(&out)
    }
}

/// The stride of an operand beside `len` contiguous slots, if it is as many in a row, or one for all.
#[inline(always)]
fn stride_beside<A>(len: usize, operand: Input<'_, A>) -> Option<isize> {
    match operand.axes().contiguous_len()? {
        1 => Some(0),
        own => (own == len).then_some(size_of::<A>() as isize),
    }
}

#[inline(always)]
fn one_row<const N: usize>(first: [Address; N], len: usize, strides: [isize; N]) -> Rows<N> {
    Rows { first, rows: Dim::ONE, cols: Dim { len, strides } }
}

/// Panics unless the operand broadcasts.
fn stretched<'a, A>(operand: Input<'a, A>, shape: &[usize]) -> View<'a, A> {
    View::of(operand).broadcast(shape).expect("the plan checked the shapes")
}

// Statics are compiled once, in this crate, and a program links only those that it names.
static CHOOSE_1: RowsKernel<4> = choose::words::<Bits<u8>>;
static CHOOSE_2: RowsKernel<4> = choose::words::<Bits<u16>>;
static CHOOSE_4: RowsKernel<4> = choose::words::<Bits<u32>>;
static CHOOSE_8: RowsKernel<4> = choose::words::<Bits<u64>>;
static CHOOSE_16: RowsKernel<4> = choose::words::<Bits<u128>>;
static FILL_1: RowsKernel<3> = mask::fill::<Bits<u8>>;
static FILL_2: RowsKernel<3> = mask::fill::<Bits<u16>>;
static FILL_4: RowsKernel<3> = mask::fill::<Bits<u32>>;
static FILL_8: RowsKernel<3> = mask::fill::<Bits<u64>>;
static FILL_16: RowsKernel<3> = mask::fill::<Bits<u128>>;

/// Takes each element from `yes` or `no`, as its flag says. All broadcast to the slots. Panics unless those are fresh.
#[inline(always)]
pub(crate) fn choose<A: Clone>(
    mut out: Slots<'_, A>,
    mask: Input<'_, bool>,
    [yes, no]: [Input<'_, A>; 2],
    threads: Threads<A>,
) -> Written {
    assert!(out.is_fresh());
    let zip = match with_word::<A, _>([&CHOOSE_1, &CHOOSE_2, &CHOOSE_4, &CHOOSE_8, &CHOOSE_16]) {
        Some(&kernel) => Zip { kernel, strides: Strides::NeighboursOrOne, reads_slots: false },
        None => Zip::with_any_strides(choose::clones::<A>),
    };
    if let Some(len @ 1..) = out.axes().contiguous_len()
        && let (Some(flags), Some(first), Some(second)) =
            (stride_beside(len, mask), stride_beside(len, yes), stride_beside(len, no))
        && threads.workers().worth(len, 3 * size_of::<A>()).is_one()
    {
        let strides = [size_of::<A>() as isize, flags, first, second];
        // SAFETY: each operand has an element for each of the fresh slots, or one for all.
        unsafe { (zip.kernel)(&one_row([out.first(), mask.first(), yes.first(), no.first()], len, strides)) };
    } else {
        // SAFETY: the kernel is for `A`, and the slots are fresh.
        unsafe { choose_strided(zip, out.reborrow(), mask, [yes, no], threads) };
    }
    // SAFETY: the kernel has written each slot.
    unsafe { Written::of(&out) }
}

/// # Safety
/// The kernel chooses values of `A`, and the slots are fresh.
#[inline(never)]
unsafe fn choose_strided<A>(
    zip: Zip<4>,
    out: Slots<'_, A>,
    mask: Input<'_, bool>,
    [yes, no]: [Input<'_, A>; 2],
    threads: Threads<A>,
) {
    let (mask, yes, no) = (stretched(mask, out.shape()), stretched(yes, out.shape()), stretched(no, out.shape()));
    let memories = [Memory::of_slots(&out), Memory::of_view(&mask), Memory::of_view(&yes), Memory::of_view(&no)];
    let grid = Grid::zip([&out.axes().layout(), mask.layout(), yes.layout(), no.layout()]);
    // SAFETY: the grid is all the slots and their operands. `threads` vouches for the type.
    unsafe { zip.run(&memories, grid, threads.workers()) };
}

/// Sets the flagged slots to one value. The mask broadcasts to them. Panics if they are fresh.
#[inline(always)]
pub(crate) fn fill<A: Clone>(slots: Slots<'_, A>, mask: Input<'_, bool>, value: &A, threads: Threads<A>) {
    assert!(!slots.is_fresh());
    if let Some(len @ 1..) = slots.axes().contiguous_len()
        && let Some(flags) = stride_beside(len, mask)
        && threads.workers().worth(len, 2 * size_of::<A>()).is_one()
    {
        let first = [slots.first(), mask.first(), Address::of(value)];
        // SAFETY: the mask has a flag for each slot, or one for all.
        return unsafe { (filling::<A>().kernel)(&one_row(first, len, [size_of::<A>() as isize, flags, 0])) };
    }
    fill_strided(slots, mask, value, threads);
}

#[inline(never)]
fn fill_strided<A: Clone>(slots: Slots<'_, A>, mask: Input<'_, bool>, value: &A, threads: Threads<A>) {
    assert!(!slots.is_fresh());
    let mask = stretched(mask, slots.shape());
    // SAFETY: they are all the slots, which hold values.
    unsafe { fill_where(Memory::of_slots(&slots), &slots.axes().layout(), &mask, value, threads) };
}

#[inline(always)]
fn filling<A: Clone>() -> Zip<3> {
    match with_word::<A, _>([&FILL_1, &FILL_2, &FILL_4, &FILL_8, &FILL_16]) {
        Some(&kernel) => Zip { kernel, strides: Strides::NeighboursOrOne, reads_slots: true },
        None => Zip::with_any_strides(mask::fill_clones::<A>),
    }
}

/// Panics unless the mask has the shape of the layout.
///
/// # Safety
/// The layout is different slots of `A` in the memory, which hold values and which nothing else uses meanwhile.
pub(super) unsafe fn fill_where<A: Clone>(
    memory: Memory,
    slots: &Layout,
    mask: &View<'_, bool>,
    value: &A,
    threads: Threads<A>,
) {
    let value = stretched(Input::of_scalar(value), &slots.shape());
    let grid = Grid::zip([slots, mask.layout(), value.layout()]);
    // SAFETY: the grid is the slots, their flags and one value. `threads` vouches for the type.
    unsafe { filling::<A>().run(&[memory, Memory::of_view(mask), Memory::of_view(&value)], grid, threads.workers()) };
}
