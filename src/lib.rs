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
//! | Count a mask by lanes | [`count_axis`], [`any_axis`], [`all_axis`] | |
//! | Make positions | [`ranges`], [`ravel_index`], [`unravel_index`] | |
//! | Apply a mask | [`masked_select`], [`compress`], [`argwhere`], [`flatnonzero`], [`if_else`] | [`masked_fill`], [`masked_scatter`] |
//! | Join or edit | [`cat`], [`cat!`], [`delete`], [`insert`], [`cat_cast`], [`stack`], [`stack_padded`] | |
//! | Split | [`unbind`], [`unbind_array`], [`sliding_windows`], [`unbind_copy`], [`unbind_cast`], [`split_sizes`], [`split_even`] | [`unbind_mut`], [`split_sizes_move`] |
//! | Rearrange or convert | [`repeat_interleave`], [`tile`], [`roll`], [`roll_axes`], [`pad`], [`cast`] | |
//! | Sort, or find the best | [`sorted`], [`sorted_at`], [`argsort`], [`argsort_by`], [`argsort_slices`], [`topk`], [`max_axis`], [`min_axis`], [`argmax_axis`], [`argmin_axis`] | [`sort_inplace`] |
//! | Search and count | [`searchsorted`], [`isin`], [`unique`], [`unique_counts`], [`unique_all`], [`unique_slices`], [`unique_consecutive`], [`bincount`] | |
//! | Keep running totals | [`cumsum`], [`cumsum_cast`], [`accumulate`] | [`cumsum_inplace`] |
//! | Reduce by groups | [`Groups`], [`segment_reduce`] | [`group_reduce`] |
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
//! - **Negative indices** count from the end in [`ix!`], [`take`], [`take_along_axis`] and [`put_along_axis`], and in
//!   [`delete`], [`insert`] and [`sorted_at`]. Elsewhere they are errors, so that a `-1` meaning "none" is caught.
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
//! [`all_axis`]: BoolExt::all_axis
//! [`any_axis`]: BoolExt::any_axis
//! [`argmax_axis`]: SortExt::argmax_axis
//! [`argmin_axis`]: SortExt::argmin_axis
//! [`argsort_by`]: SortExt::argsort_by
//! [`argsort_slices`]: SortExt::argsort_slices
//! [`argsort`]: SortExt::argsort
//! [`argwhere`]: BoolExt::argwhere
//! [`bincount`]: UniqueExt::bincount
//! [`cast`]: CastExt::cast
//! [`cat`]: JoinExt::cat
//! [`compress`]: MaskExt::compress
//! [`count_axis`]: BoolExt::count_axis
//! [`cumsum_cast`]: AccumulateExt::cumsum_cast
//! [`cumsum_inplace`]: AccumulateExt::cumsum_inplace
//! [`cumsum`]: AccumulateExt::cumsum
//! [`delete`]: EditExt::delete
//! [`flatnonzero`]: BoolExt::flatnonzero
//! [`gather`]: ScatterExt::gather
//! [`group_reduce`]: GroupExt::group_reduce
//! [`if_else`]: BoolExt::if_else
//! [`index_add`]: IndexAxisExt::index_add
//! [`index_copy`]: IndexAxisExt::index_copy
//! [`index_fill`]: IndexAxisExt::index_fill
//! [`index_get_as`]: TakeExt::index_get_as
//! [`index_get`]: IndexExt::index_get
//! [`index_put_reduce`]: IndexExt::index_put_reduce
//! [`index_put_with`]: IndexExt::index_put_with
//! [`index_put`]: IndexExt::index_put
//! [`index_reduce`]: IndexAxisExt::index_reduce
//! [`index_select`]: IndexAxisExt::index_select
//! [`insert`]: EditExt::insert
//! [`isin`]: SearchExt::isin
//! [`masked_fill`]: MaskExt::masked_fill
//! [`masked_scatter`]: MaskExt::masked_scatter
//! [`masked_select`]: MaskExt::masked_select
//! [`max_axis`]: SortExt::max_axis
//! [`min_axis`]: SortExt::min_axis
//! [`pad`]: RearrangeExt::pad
//! [`put_along_axis`]: ScatterExt::put_along_axis
//! [`ravel_index`]: RavelExt::ravel_index
//! [`repeat_interleave`]: RearrangeExt::repeat_interleave
//! [`roll_axes`]: RearrangeExt::roll_axes
//! [`roll`]: RearrangeExt::roll
//! [`scatter_add`]: ScatterExt::scatter_add
//! [`scatter_reduce`]: ScatterExt::scatter_reduce
//! [`scatter`]: ScatterExt::scatter
//! [`searchsorted`]: SearchExt::searchsorted
//! [`segment_reduce`]: SegmentExt::segment_reduce
//! [`sliding_windows`]: RearrangeExt::sliding_windows
//! [`sort_inplace`]: SortExt::sort_inplace
//! [`sorted_at`]: SortExt::sorted_at
//! [`sorted`]: SortExt::sorted
//! [`split_even`]: SplitExt::split_even
//! [`split_sizes_move`]: SplitViewExt::split_sizes_move
//! [`split_sizes`]: SplitExt::split_sizes
//! [`stack_padded`]: JoinExt::stack_padded
//! [`stack`]: JoinExt::stack
//! [`take_along_axis`]: ScatterExt::take_along_axis
//! [`take_padded`]: TakeExt::take_padded
//! [`take`]: TakeExt::take
//! [`tile`]: RearrangeExt::tile
//! [`topk`]: SortExt::topk
//! [`unbind_array`]: SplitExt::unbind_array
//! [`unbind_cast`]: SplitExt::unbind_cast
//! [`unbind_copy`]: SplitExt::unbind_copy
//! [`unbind_mut`]: SplitExt::unbind_mut
//! [`unbind`]: SplitExt::unbind
//! [`unique_all`]: UniqueExt::unique_all
//! [`unique_consecutive`]: UniqueExt::unique_consecutive
//! [`unique_counts`]: UniqueExt::unique_counts
//! [`unique_slices`]: UniqueExt::unique_slices
//! [`unique`]: UniqueExt::unique
//! [`unravel_index`]: RavelExt::unravel_index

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
#[doc = include_str!("../docs/fast-programs.md")]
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
