//! An element loop whose types are forgotten, so that the kernels that call it are compiled only once.

use core::marker::PhantomData;

use super::indexed::{IndexedBlock, IndexedPairs};
use super::{Block, Pairs};
use crate::strided::Shared;

/// A function of [`Pairs`], with its slot type `D` and its value type `S` erased.
#[derive(Clone, Copy)]
pub(crate) struct Routine<'f> {
    enter: unsafe fn(function: Shared, dst: *mut (), src: *const (), block: &Block<'_>),
    enter_indexed: unsafe fn(function: Shared, dst: *mut (), src: *const (), block: &IndexedBlock<'_>) -> usize,
    function: Shared,
    borrow: PhantomData<&'f ()>,
}

impl<'f> Routine<'f> {
    /// A routine that hands each block to `function`.
    #[inline(always)]
    pub const fn of_blocks<D, S, F: Fn(Pairs<'_, D, S>)>(function: &'f F) -> Self {
        Self {
            enter: |function, dst, src, block| {
                // SAFETY: `function` is the `&'f F` below, and the conditions of `run` are those of `Pairs::new`.
                unsafe { (*function.get::<F>())(Pairs::new(&(dst.cast(), src.cast()), block)) }
            },
            enter_indexed: |_, _, _, _| 0,
            function: Shared::new(function),
            borrow: PhantomData,
        }
    }

    /// [`Self::of_blocks`] with a second function for indexed blocks, which says how many of their picks it did.
    #[inline(always)]
    pub const fn of_both_blocks<D, S, F, G>(functions: &'f (F, G)) -> Self
    where
        F: Fn(Pairs<'_, D, S>),
        G: Fn(IndexedPairs<'_, D, S>) -> usize,
    {
        Self {
            enter: |functions, dst, src, block| {
                // SAFETY: `functions` is the `&'f (F, G)` below, and the conditions of `run` are those of `Pairs::new`.
                unsafe { (*functions.get::<(F, G)>()).0(Pairs::new(&(dst.cast(), src.cast()), block)) }
            },
            enter_indexed: |functions, dst, src, block| {
                // SAFETY: `functions` is the same, and the conditions of `run_indexed` are those of `IndexedPairs::new`.
                unsafe { (*functions.get::<(F, G)>()).1(IndexedPairs::new(dst.cast(), src.cast(), block)) }
            },
            function: Shared::new(functions),
            borrow: PhantomData,
        }
    }

    /// A routine that hands each pair to `function`, in order. It is the loop for every type with no vector routine.
    #[inline(always)]
    pub fn of_pairs<D, S, F: Fn(&mut D, &S)>(function: &'f F) -> Self {
        Self {
            enter: |function, dst, src, block| {
                // SAFETY: `function` is the `&'f F` below, and the conditions of `run` are those of `Pairs::new`.
                unsafe { pair_by_pair(Pairs::new(&(dst.cast(), src.cast()), block), &*function.get::<F>()) }
            },
            enter_indexed: |_, _, _, _| 0,
            function: Shared::new(function),
            borrow: PhantomData,
        }
    }

    /// # Safety
    /// - Each destination offset of `block`, counted from `dst`, is a `D` that nothing else uses meanwhile.
    /// - Each source offset, counted from `src`, is an `S` that nothing writes meanwhile.
    /// - Those elements and the function may be used on this thread.
    #[inline(always)]
    pub unsafe fn run(&self, dst: *mut (), src: *const (), block: &Block<'_>) {
        // SAFETY: each constructor pairs `enter` with its own function, and it asks for no more than is listed above.
        unsafe { (self.enter)(self.function, dst, src, block) }
    }

    /// Does some of the first picks, perhaps none, and counts them.
    ///
    /// # Safety
    /// - With any indices that are in range, the offsets of a pick are a `D` from `dst` and an `S` from `src`.
    /// - Nothing else uses the slots that the block's own indices reach meanwhile, and nothing writes the values.
    /// - Those elements and the function may be used on this thread.
    #[inline(always)]
    pub unsafe fn run_indexed(&self, dst: *mut (), src: *const (), block: &IndexedBlock<'_>) -> usize {
        // SAFETY: each constructor pairs `enter_indexed` with its own function, and it asks for no more than that.
        unsafe { (self.enter_indexed)(self.function, dst, src, block) }
    }
}

#[inline(always)]
pub(crate) fn pair_by_pair<D, S>(pairs: Pairs<'_, D, S>, function: impl Fn(&mut D, &S)) {
    let cols = pairs.block().cols;
    if cols.dst == 1 && cols.src == 1 {
        pairs
            .for_each_row(|slots, values| slots.iter_mut().zip(values).for_each(|(slot, value)| function(slot, value)));
    } else {
        pairs.for_each(function);
    }
}
