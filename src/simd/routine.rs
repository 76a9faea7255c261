//! An element loop whose types are forgotten, so that the kernels that call it are compiled only once.

use core::marker::PhantomData;

use super::{Block, Pairs};
use crate::strided::Shared;

/// A function of [`Pairs`], with its slot type `D` and its value type `S` erased.
#[derive(Clone, Copy)]
pub(crate) struct Routine<'f> {
    enter: unsafe fn(function: Shared, dst: *mut (), src: *const (), block: &Block<'_>),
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
            function: Shared::new(function),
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
        // SAFETY: both constructors pair `enter` with its own function, and it asks for no more than is listed above.
        unsafe { (self.enter)(self.function, dst, src, block) }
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
