//! NumPy's and PyTorch's indexing, masking, joining, splitting, sorting and grouping, as methods on [`ndarray`] arrays.
//!
//! ```
//! use ndarray::prelude::*;
//! use ndarray_ops::prelude::*;
//!
//! let mut a = Array2::<f32>::zeros((3, 2));
//! let rows = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
//! a.index_add(0, &[2, 2, 0], &rows)?;               // np.add.at(a, [2, 2, 0], rows)
//! a.index_put(ix![&[0, -1], 1], 0.0)?;              // a[[0, -1], 1] = 0
//! let kept = a.masked_select(a.mapv(|x| x > 0.0))?; // a[a > 0]
//! assert_eq!(kept, array![5.0, 4.0]);
//! let order = kept.argsort(0, Sort::Ascending)?;    // np.argsort(kept, stable=True)
//! assert_eq!(kept.take(0, &order)?, array![4.0, 5.0]);
//! # Ok::<(), ndarray_ops::Error>(())
//! ```
//!
//! # Operators by task
//!
//! | To | Read | Write |
//! | --- | --- | --- |
//! | Index as NumPy does, with [`ix!`] | [`index_get`], [`index_get_as`] | [`index_put`], [`index_put_reduce`], [`index_put_with`] |
//! | Pick rows, columns or other slices | [`index_select`], [`take`], [`take_padded`] | [`index_add`], [`index_copy`], [`index_fill`], [`index_reduce`] |
//! | Pick an element for each index | [`gather`], [`take_along_axis`] | [`scatter`], [`scatter_add`], [`scatter_reduce`], [`put_along_axis`] |
//! | Apply a mask | [`masked_select`], [`compress`], [`argwhere`], [`flatnonzero`], [`if_else`] | [`masked_fill`], [`masked_scatter`] |
//! | Join | [`cat`], [`cat_cast`], [`stack`], [`stack_padded`] | |
//! | Split | [`unbind`], [`unbind_copy`], [`unbind_cast`], [`split_sizes`], [`split_even`] | [`unbind_mut`], [`split_sizes_move`] |
//! | Rearrange or convert | [`repeat_interleave`], [`tile`], [`roll`], [`roll_axes`], [`pad`], [`cast`] | |
//! | Sort, or find the best | [`sorted`], [`argsort`], [`argsort_slices`], [`topk`], [`argmax_axis`], [`argmin_axis`] | |
//! | Search and count | [`searchsorted`], [`isin`], [`unique`], [`unique_all`], [`unique_slices`], [`bincount`] | |
//! | Keep running totals | [`cumsum`], [`cumsum_cast`], [`accumulate`] | |
//! | Reduce by one index many times | [`Groups`] | [`group_reduce`] |
//!
//! The search box knows NumPy's and PyTorch's names too, such as `nonzero`, `where` and `add.at`.
//!
//! # Conventions
//!
//! - **Arrays.** The methods work on every array and view, of any rank and memory layout, with any `Clone` element.
//! - **Reads** return a new array in row-major layout. **Writes** work in place.
//! - **`_into`** forms write to your array, of any layout and exactly the result's shape, and leave `self` alone.
//! - **`par_`** forms run on the current rayon pool, or on one thread where that is faster. They give the same bits
//!   at any thread count.
//! - **Axes** are `Axis(1)`, `1` or `-1`.
//! - **Indices, values and masks** are [`Operand`]s: arrays, views, slices, `Vec`s or scalars. An index is any
//!   integer type, and only `bool` is a mask.
//! - **Negative indices** count from the end in [`ix!`], [`take`], [`take_along_axis`] and [`put_along_axis`].
//!   Elsewhere they are errors, so that a `-1` meaning "none" is caught.
//! - **Order** is row-major whatever the layout. The last write to a slot wins, and [reductions](reduce) run in
//!   index order.
//! - **Sorts** are stable in both directions, and put NaN above everything.
//! - **Errors.** Bad arguments give an [`Error`] that names the cause, never a panic, and leave your arrays as they
//!   were.
//!
//! # Features
//!
//! | Feature | Gives | Default |
//! | --- | --- | --- |
//! | `std` | AVX2 and AVX-512 chosen at run time, and huge pages on Linux. Without it the crate needs only `alloc`. | on |
//! | `rayon` | The `par_` forms. It turns `std` on. | on |
//!
//! [`accumulate`]: AccumulateExt::accumulate
//! [`argmax_axis`]: SortExt::argmax_axis
//! [`argmin_axis`]: SortExt::argmin_axis
//! [`argsort`]: SortExt::argsort
//! [`argsort_slices`]: SortExt::argsort_slices
//! [`argwhere`]: BoolExt::argwhere
//! [`bincount`]: UniqueExt::bincount
//! [`cast`]: CastExt::cast
//! [`cat`]: JoinExt::cat
//! [`compress`]: MaskExt::compress
//! [`cumsum`]: AccumulateExt::cumsum
//! [`cumsum_cast`]: AccumulateExt::cumsum_cast
//! [`flatnonzero`]: BoolExt::flatnonzero
//! [`gather`]: ScatterExt::gather
//! [`group_reduce`]: GroupExt::group_reduce
//! [`if_else`]: BoolExt::if_else
//! [`index_add`]: IndexAxisExt::index_add
//! [`index_copy`]: IndexAxisExt::index_copy
//! [`index_fill`]: IndexAxisExt::index_fill
//! [`index_get`]: IndexExt::index_get
//! [`index_get_as`]: TakeExt::index_get_as
//! [`index_put`]: IndexExt::index_put
//! [`index_put_reduce`]: IndexExt::index_put_reduce
//! [`index_put_with`]: IndexExt::index_put_with
//! [`index_reduce`]: IndexAxisExt::index_reduce
//! [`index_select`]: IndexAxisExt::index_select
//! [`isin`]: SearchExt::isin
//! [`masked_fill`]: MaskExt::masked_fill
//! [`masked_scatter`]: MaskExt::masked_scatter
//! [`masked_select`]: MaskExt::masked_select
//! [`pad`]: RearrangeExt::pad
//! [`put_along_axis`]: ScatterExt::put_along_axis
//! [`repeat_interleave`]: RearrangeExt::repeat_interleave
//! [`roll`]: RearrangeExt::roll
//! [`roll_axes`]: RearrangeExt::roll_axes
//! [`scatter`]: ScatterExt::scatter
//! [`scatter_add`]: ScatterExt::scatter_add
//! [`scatter_reduce`]: ScatterExt::scatter_reduce
//! [`searchsorted`]: SearchExt::searchsorted
//! [`sorted`]: SortExt::sorted
//! [`split_even`]: SplitExt::split_even
//! [`split_sizes`]: SplitExt::split_sizes
//! [`split_sizes_move`]: SplitViewExt::split_sizes_move
//! [`stack`]: JoinExt::stack
//! [`stack_padded`]: JoinExt::stack_padded
//! [`take`]: TakeExt::take
//! [`take_along_axis`]: ScatterExt::take_along_axis
//! [`take_padded`]: TakeExt::take_padded
//! [`tile`]: RearrangeExt::tile
//! [`topk`]: SortExt::topk
//! [`unbind`]: SplitExt::unbind
//! [`unbind_cast`]: SplitExt::unbind_cast
//! [`unbind_copy`]: SplitExt::unbind_copy
//! [`unbind_mut`]: SplitExt::unbind_mut
//! [`unique`]: UniqueExt::unique
//! [`unique_all`]: UniqueExt::unique_all
//! [`unique_slices`]: UniqueExt::unique_slices

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod args;
mod drive;
mod error;
mod kernel;
mod machine;
mod memory;
mod ops;
mod order;
mod plan;
mod primitive;
pub mod reduce;
mod simd;
mod strided;
mod threads;

pub use args::{
    AxisArg, CastPart, IndexElement, Indexer, Integer, Operand, Pad, PadAt, Part, PartMut, Primitive, Runs, Scalar,
    Side, Sort, Unique,
};
pub use error::{Error, Result};
pub use ops::*;
#[cfg(ndarray_ops_span)]
pub use threads::span::{Span, take_span};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/porting.md")]
struct Manual;

/// Every method, and what calling them takes: `use ndarray_ops::prelude::*`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        AccumulateExt, BoolExt, CastExt, EditExt, GroupExt, IndexAxisExt, IndexExt, JoinExt, MaskExt, RavelExt,
        RearrangeExt, ScatterExt, SearchExt, SegmentExt, SortExt, SplitExt, SplitViewExt, TakeExt, UniqueExt,
    };
    #[doc(no_inline)]
    pub use crate::{Groups, Pad, PadAt, Side, Sort, cat, ix, reduce};
}
