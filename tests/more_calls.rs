//! How the operators that 0.2.0 added are called. Every call site compiles and holds without added type annotations.

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::reduce::{Max, Mean, Min, Sum, WideSum};
use ndarray_ops::{Error, Result, prelude::*};

mod indexing {
    use super::*;

    #[test]
    fn an_argument_may_read_the_array_that_is_written() -> Result<()> {
        let mut a = array![[1.0, f32::NAN], [3.0, 4.0]];
        a.masked_fill(a.mapv(f32::is_nan), 0.0)?; // a[np.isnan(a)] = 0
        a.index_put(ix![&[0]], a.index_get(ix![&[1], ..;-1])?)?;
        a.par_index_add(0, &[1], a.sum())?;
        assert_eq!(a, array![[4.0, 3.0], [17.0, 18.0]]);
        Ok(())
    }

    #[test]
    fn reads_keep_a_static_rank() -> Result<()> {
        let (table, tokens) = (array![[0, 1], [2, 3], [4, 5]], array![[2, 0], [-1, 1]]);
        let embedded = table.take(0, &tokens)?; // np.take, and F.embedding
        assert_eq!(embedded.dim(), (2, 2, 2));
        assert_eq!(embedded.index_axis(Axis(0), 1), array![[4, 5], [2, 3]]);
        assert_eq!(table.par_take(1, 0)?, array![0, 2, 4]);
        assert_eq!(table.view().into_dyn().take(0, &tokens)?.ndim(), 3);

        let same: Array3<i32> = table.index_get_as(ix![&tokens])?;
        assert_eq!(same, embedded);
        assert!(table.index_get_as::<Ix1>(ix![&tokens]).unwrap_err().to_string().contains('3'));
        Ok(())
    }

    #[test]
    fn indices_beyond_the_ends_read_the_padding() -> Result<()> {
        let (a, at) = (array![10, 20, 30], [-1, 1, 4]);
        assert_eq!(a.take_padded(0, &at, Pad::Constant(0))?, array![0, 20, 0]); // mode="fill"
        assert_eq!(a.take_padded(0, &at, Pad::Edge)?, array![10, 20, 30]); // mode="clip"
        assert_eq!(a.take_padded(0, &at, Pad::Wrap)?, array![30, 20, 20]); // mode="wrap"
        assert_eq!(a.par_take_padded(0, &at, Pad::Reflect)?, array![20, 20, 10]);
        Ok(())
    }

    #[test]
    fn numpy_s_other_spellings() -> Result<()> {
        let mut a = Array2::zeros((2, 3));
        a.put_along_axis(1, &array![[0, -1]], &array![7, 9])?; // the index broadcasts, as in `take_along_axis`
        assert_eq!(a, array![[7, 0, 9], [7, 0, 9]]);
        assert_eq!(a.mapv(|x| x > 7).flatnonzero()?, array![2, 5]);
        assert_eq!(array![[1, 2, 3], [4, 5, 6]].roll_axes(&[1, -1])?, array![[5, 6, 4], [2, 3, 1]]);
        Ok(())
    }

    #[test]
    fn a_short_list_needs_no_ampersand() -> Result<()> {
        fn centred(x: &ArrayRef1<f64>, group: impl ndarray_ops::Operand<usize> + Copy) -> Result<Array1<f64>> {
            let mut means = Array1::zeros(2);
            means.index_reduce(0, group, x, Mean.exclude_self())?;
            Ok(x - means.index_select(0, group)?)
        }
        assert_eq!(centred(&array![1.0, 5.0, 3.0], [0, 1, 0])?, array![-1.0, 0.0, 1.0]);
        assert_eq!(array![4, 5, 6].index_select(0, [2, 0])?, array![6, 4]);
        Ok(())
    }
}

mod ordering {
    use super::*;

    #[test]
    fn sorting_is_stable_and_nan_is_greatest() -> Result<()> {
        let a = array![[2.0, f32::NAN, -1.0, 2.0], [0.0, -0.0, 5.0, 1.0]];
        let order: Array2<usize> = a.argsort(-1, Sort::Ascending)?;
        assert_eq!(order, array![[2, 0, 3, 1], [0, 1, 3, 2]]);
        assert_eq!(a.par_argsort(1, Sort::Descending)?, array![[1, 0, 3, 2], [2, 3, 0, 1]]);
        assert_eq!(a.sorted(1, Sort::Ascending)?.mapv(f32::to_bits), a.gather(1, &order)?.mapv(f32::to_bits));
        assert_eq!(array!["b", "c", "a"].sorted(0, Sort::Descending)?, array!["c", "b", "a"]);

        let rows = array![[2, 1], [1, 9], [2, 0]]; // the first column counts most, unlike in np.lexsort
        assert_eq!(rows.argsort_slices(0, Sort::Ascending)?, array![1, 2, 0]);
        Ok(())
    }

    #[test]
    fn the_best_few() -> Result<()> {
        let scores = array![[1, 7, 7, 3], [9, 2, 4, 2]];
        let (best, at) = scores.topk(-1, 2, Sort::Descending)?;
        assert_eq!((best, at), (array![[7, 7], [9, 4]], array![[1, 2], [0, 2]]));
        assert_eq!(scores.par_topk(1, 1, Sort::Ascending)?.1, array![[0], [1]]);
        let winners: Array1<usize> = scores.argmax_axis(1)?;
        assert_eq!(winners, array![1, 0]);
        assert_eq!(array![3.0, f64::NAN, 1.0].par_argmin_axis(0)?, arr0(1)); // NaN wins, as in NumPy
        assert!(scores.topk(1, 5, Sort::Descending).is_err());
        Ok(())
    }

    #[test]
    fn searching() -> Result<()> {
        let edges = array![1.0, 2.0, 2.0, 5.0];
        let bins: Array2<usize> = edges.searchsorted(&array![[2.0, 0.0], [9.0, f64::NAN]], Side::Left)?;
        assert_eq!(bins, array![[1, 0], [4, 4]]);
        assert_eq!(edges.view().into_dyn().par_searchsorted(2.0, Side::Right)?, arr0(3));
        assert_eq!(array![[4, 5], [6, 4]].isin(&[6, 4])?, array![[true, false], [true, true]]);
        Ok(())
    }

    #[test]
    fn distinct_values() -> Result<()> {
        let labels = array![[30, 10], [30, 20]];
        assert_eq!(labels.unique()?, array![10, 20, 30]);
        let found = labels.par_unique_all()?;
        assert_eq!((&found.first, &found.counts), (&array![1, 3, 0], &array![1, 1, 2]));
        assert_eq!(found.values.take(0, &found.inverse)?, labels);

        let voxels = array![[1, 1], [0, 5], [1, 1]].unique_slices(0)?; // np.unique(axis=0)
        assert_eq!((voxels.values, voxels.inverse), (array![[0, 5], [1, 1]], array![1, 0, 1]));
        assert_eq!(array![f32::NAN, 0.0, -0.0, f32::NAN].unique()?.len(), 2);
        Ok(())
    }

    #[test]
    fn counting_and_running_totals() -> Result<()> {
        let counts: Array1<usize> = array![[2_u8, 0], [2, 2]].bincount(4)?;
        assert_eq!(counts, array![1, 0, 3, 0]);
        assert_eq!(counts.cumsum(0)?, array![1, 1, 4, 4]);
        assert_eq!(array![[1, 5], [3, 2]].par_accumulate(0, Max)?, array![[1, 5], [3, 5]]);
        assert_eq!(Array1::from_elem(5000, f16::ONE).accumulate(0, WideSum)?[4999].to_f32(), 5000.0);
        assert!(array![-1].bincount(0).is_err());
        Ok(())
    }
}

mod grouping {
    use super::*;

    #[test]
    fn an_index_is_checked_and_arranged_once() -> Result<()> {
        let groups = Groups::new(&[2, 0, 2, 0, 2], 4)?;
        assert_eq!((groups.offsets()?, groups.order()?), (array![0, 2, 2, 5, 5], array![1, 3, 0, 2, 4]));
        assert_eq!(groups.counts()?, array![2, 0, 3, 0]);

        let (x, mut totals) = (array![1.0, 2.0, 3.0, 4.0, 5.0], Array1::from_elem(4, -1.0));
        totals.group_reduce(0, &groups, &x, Sum)?; // the same bits as `index_reduce`
        assert_eq!(totals, array![5.0, -1.0, 8.0, -1.0]);
        totals.par_group_reduce(0, &groups, &x, Mean.exclude_self())?;
        assert_eq!(totals, array![3.0, -1.0, 3.0, -1.0]);
        assert!(matches!(Groups::par_new(&[0, 4], 4), Err(Error::IndexOutOfRange { .. })));
        Ok(())
    }

    #[test]
    fn groups_come_from_offsets_or_skip_labels() -> Result<()> {
        let (x, mut least) = (array![[4, 3, 9, 8]], Array2::zeros((1, 3)));
        least.group_reduce(1, &Groups::from_offsets(&[0, 2, 2, 4])?, &x, Min.exclude_self())?; // CSR's indptr
        assert_eq!(least, array![[3, 0, 8]]);
        least.group_reduce(-1, &Groups::skipping(&[1, -1, 1, 255], 3)?, &x, Sum)?; // noise and void labels
        assert_eq!(least, array![[3, 13, 8]]);
        assert!(Groups::from_offsets(&[0, 3, 2]).is_err());
        Ok(())
    }

    #[test]
    fn messages_pass_without_being_copied() -> Result<()> {
        let (source, target) = ([0_u32, 1, 2, 2], [1_u32, 0, 0, 1]);
        let edges = Groups::new(&target, 2)?.reading(&source, 3)?;
        let (x, mut next) = (array![[1.0, 1.0], [2.0, 2.0], [4.0, 4.0]], Array2::zeros((2, 2)));
        next.par_group_reduce(0, &edges, &x, Sum)?; // next.index_add_(0, target, x[source]), and F.embedding_bag
        assert_eq!(next, array![[6.0, 6.0], [5.0, 5.0]]);

        fn shared(_: impl Clone + Send + Sync + std::fmt::Debug + 'static) {}
        shared(edges);
        Ok(())
    }

    #[test]
    fn complex_numbers_group_too() -> Result<()> {
        let (z, mut grid) = (num_complex::Complex32::new(1.0, -2.0), Array1::zeros(2));
        grid.group_reduce(0, &Groups::new(&[1, 1], 2)?, z, Sum)?;
        assert_eq!(grid[1], z + z);
        Ok(())
    }
}

mod totals {
    use std::num::Wrapping;

    use half::{bf16, f16};

    use super::*;

    #[test]
    fn a_running_total_is_right_or_refused() -> Result<()> {
        let levels = array![200_u8, 100];
        assert!(levels.cumsum(0).unwrap_err().to_string().contains("cumsum_cast"));
        assert!(array![i64::MIN, -1, 5].par_cumsum(0).is_err());
        assert!(array![16_u8, 16].accumulate(0, reduce::Prod).is_err());
        assert_eq!(levels.cumsum_cast::<u32>(0)?, array![200, 300]);
        assert_eq!(array![true, false, true].par_cumsum_cast::<usize>(0)?, array![1, 1, 2]);
        assert_eq!(levels.mapv(Wrapping).cumsum(0)?[1], Wrapping(44));
        Ok(())
    }

    #[test]
    fn sums_of_16_bit_floats_do_not_stall() -> Result<()> {
        let mut sums = array![bf16::ZERO];
        sums.index_add(0, vec![0; 5000], bf16::ONE)?;
        assert_eq!(sums[0].to_f32(), 4992.0);
        assert_eq!(Array1::from_elem(5000, f16::ONE).cumsum(0)?[4999].to_f32(), 5000.0);
        Ok(())
    }
}
