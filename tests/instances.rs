//! Calls each routine that is compiled in a user's crate rather than in the library, so that `.ci/assembly` sees it.

use half::{bf16, f16};
use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Sum};
use ndarray_ops::{Primitive, Result, prelude::*};

/// Calls a generic function once with each type. One integer stands for the others of its width.
macro_rules! with_each_primitive {
    ($function:ident::<$($known:ident,)? _>) => {
        [
            $function::<$($known,)? bool>(), $function::<$($known,)? u8>(), $function::<$($known,)? i16>(),
            $function::<$($known,)? i32>(), $function::<$($known,)? u64>(), $function::<$($known,)? f16>(),
            $function::<$($known,)? bf16>(), $function::<$($known,)? f32>(), $function::<$($known,)? f64>(),
        ]
    };
}

#[test]
fn zeros_and_ones_survive_every_cast() {
    fn there_and_back<A: Primitive, B: Primitive>() -> Result<bool> {
        let flags = Array1::from_shape_fn(100, |k| k % 3 == 0);
        Ok(flags.cast::<A>()?.cast::<B>()?.cast::<bool>()? == flags)
    }
    fn from<A: Primitive>() -> bool {
        with_each_primitive!(there_and_back::<A, _>).into_iter().all(|same| same == Ok(true))
    }
    assert_eq!(with_each_primitive!(from::<_>), [true; 9]);
}

#[test]
fn means_of_each_float() -> Result<()> {
    fn mean<A: num_traits::Float + Primitive>() -> Result<f64> {
        let mut means = Array1::<A>::ones(1);
        means.index_reduce(0, &[0], A::zero(), Mean.include_self())?;
        Ok(means.cast()?[0])
    }
    assert_eq!([mean::<f16>()?, mean::<bf16>()?, mean::<f32>()?, mean::<f64>()?], [0.5; 4]);
    Ok(())
}

#[test]
fn sums_and_maxima_of_each_number() -> Result<()> {
    fn totals<A: Primitive + PartialOrd + num_traits::Zero>() -> Result<[f64; 3]> {
        let ones = Array2::<u8>::ones((2, 40)).cast::<A>()?;
        let (mut table, groups) = (ones.cumsum(0)?.accumulate(0, Max)?, Groups::new(&[1, 1], 2)?);
        table.index_add(0, &[1, 1], &ones)?;
        table.group_reduce(0, &groups, &ones, Sum)?;
        table.scatter_reduce(1, &array![[0]], ones[[0, 0]], Max)?;
        let sums = table.segment_reduce(0, &groups, Sum)?;
        Ok([table.max_axis(0)?.cast()?[0], table.min_axis(1)?.cast()?[0], sums.cast()?[[1, 0]]])
    }
    let all = [totals::<u8>, totals::<i16>, totals::<i32>, totals::<u64>, totals::<f16>, totals::<f32>, totals::<f64>];
    for totals in all {
        assert_eq!(totals()?, [6.0, 1.0, 7.0]);
    }
    Ok(())
}
