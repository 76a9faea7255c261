//! An array whose element type is forgotten.
//!
//! A grid *pairs* some memories if
//! - each of its positions is an element of each memory, which this thread and the job's workers may use,
//! - those of the first memory are all different, and nothing else uses them meanwhile,
//! - nothing writes those of the others meanwhile.

use core::array;

use crate::kernel::rows::Rows;
use crate::primitive::is_primitive;
use crate::strided::{Address, Dim, Grid, Input, Layout, Slots, View};

#[derive(Clone, Copy)]
pub(super) struct Memory {
    base: Address,
    /// The bytes of an element.
    pub size: usize,
    /// The elements are primitives, so their bytes may be copied.
    pub is_plain: bool,
    /// The slots hold no values yet.
    pub is_fresh: bool,
    /// The least and the greatest offset. Debug builds check what each kernel is given against them.
    #[cfg(debug_assertions)]
    extremes: [isize; 2],
}

impl Memory {
    /// Only debug builds ask for the `layout`.
    #[inline(always)]
    pub fn new(base: Address, size: usize, is_plain: bool, layout: impl FnOnce() -> Layout) -> Self {
        let _ = &layout;
        Self {
            base,
            size,
            is_plain,
            is_fresh: false,
            #[cfg(debug_assertions)]
            extremes: layout().extremes(),
        }
    }

    #[inline(always)]
    pub fn of_input<A>(input: Input<'_, A>) -> Self {
        Self::new(input.first(), size_of::<A>(), is_primitive::<A>(), || input.axes().layout())
    }

    #[inline(always)]
    pub fn of_view<A>(view: &View<'_, A>) -> Self {
        Self::new(view.base(), size_of::<A>(), is_primitive::<A>(), || view.layout().clone())
    }

    #[inline(always)]
    pub fn of_slots<A>(slots: &Slots<'_, A>) -> Self {
        let memory = Self::new(slots.first(), size_of::<A>(), is_primitive::<A>(), || slots.axes().layout());
        memory.fresh_if(slots.is_fresh())
    }

    /// Bytes as primitives of `size`.
    #[inline]
    pub fn of_bytes(bytes: &mut [u8], size: usize) -> Self {
        let len = bytes.len() / size;
        Self::new(Address::of(bytes.as_mut_ptr()), size, true, || Layout::new(&[len], &[1]))
    }

    /// [`Self::of_bytes`] for memory that is only read.
    #[inline]
    pub fn of_values(bytes: &[u8], size: usize) -> Self {
        Self::new(Address::of(bytes.as_ptr()), size, true, || Layout::new(&[bytes.len() / size], &[1]))
    }

    #[inline(always)]
    pub fn fresh_if(self, is_fresh: bool) -> Self {
        Self { is_fresh, ..self }
    }

    #[inline(always)]
    pub fn bytes(self, elements: isize) -> isize {
        elements.wrapping_mul(self.size as isize)
    }

    #[inline(always)]
    pub fn address(self, offset: isize) -> Address {
        self.base.step(1, self.bytes(offset))
    }

    /// In a debug build, panics if the least or the greatest of some offsets is beyond the array.
    #[inline(always)]
    pub fn check(self, extremes: impl FnOnce() -> [isize; 2]) {
        let _ = &extremes;
        #[cfg(debug_assertions)]
        {
            let [least, greatest] = extremes();
            assert!(self.extremes[0] <= least && greatest <= self.extremes[1], "a driver left its array");
        }
    }
}

/// In a debug build, panics if a grid that is not empty leaves any of its memories.
#[inline(always)]
pub(super) fn check<const N: usize>(memories: &[Memory; N], grid: &Grid<N>) {
    (0..N).for_each(|k| memories[k].check(|| grid.operand(k).extremes()));
}

/// Shows `visit` the last two axes of a grid that is not empty, at each position of the others.
#[inline]
pub(super) fn for_each_matrix<const N: usize>(
    memories: &[Memory; N],
    grid: &mut Grid<N>,
    mut visit: impl FnMut(&Rows<N>),
) {
    check(memories, grid);
    let in_bytes = |dim: Dim<N>| Dim { len: dim.len, strides: array::from_fn(|k| memories[k].bytes(dim.strides[k])) };
    let cols = in_bytes(grid.pop());
    let rows = in_bytes(grid.pop());
    grid.for_each(|offsets| visit(&Rows { first: array::from_fn(|k| memories[k].address(offsets[k])), rows, cols }));
}
