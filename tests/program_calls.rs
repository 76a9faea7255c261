//! How the operators that whole programs need are called. Every call site compiles and holds without added annotations.

use ndarray::prelude::*;
use ndarray_ops::{Result, prelude::*};

mod programs {
    use ndarray_ops::ranges;

    use super::*;

    #[test]
    fn runs_and_counts() -> Result<()> {
        let labels = array![7, 7, 2, 2, 2, 7];
        let runs = labels.unique_consecutive()?;
        assert_eq!((&runs.values, &runs.counts), (&array![7, 2, 7], &array![2, 3, 1]));
        assert_eq!(runs.offsets, array![0, 2, 5, 6]);
        assert_eq!(runs.values.repeat_interleave(0, &runs.counts)?, labels);
        assert_eq!(labels.par_unique_counts()?, (array![2, 7], array![3, 3]));

        assert_eq!(ranges([5, 0, 9], [2, 0, 3])?, array![5, 6, 9, 10, 11]);
        assert_eq!(ranges(0, &runs.counts)?, array![0, 1, 0, 1, 2, 0]); // the rank within each run
        Ok(())
    }

    #[test]
    fn one_result_for_each_group() -> Result<()> {
        let (keys, groups) = Groups::by_key(&array!["b", "a", "b"])?;
        assert_eq!(keys, array!["a", "b"]);
        let x = array![[-7.0, 1.0], [-2.0, 2.0], [-4.0, 3.0]];
        assert_eq!(x.segment_reduce(0, &groups, reduce::Max)?, array![[-2.0, 2.0], [-4.0, 3.0]]);
        assert_eq!(x.par_segment_reduce(0, &groups, reduce::Mean)?, array![[-2.0, 2.0], [-5.5, 2.0]]);

        let with_a_gap = Groups::from_offsets([0, 2, 2, 3])?;
        assert_eq!(array![1, 2, 3].segment_reduce(0, &with_a_gap, reduce::Sum)?, array![3, 0, 3]);
        assert!(array![1, 2, 3].segment_reduce(0, &with_a_gap, reduce::Min).is_err());
        assert!(array![200_u8, 100, 0].segment_reduce(0, &with_a_gap, reduce::Sum).is_err());
        Ok(())
    }

    #[test]
    fn deleting_inserting_and_joining_mixed_parts() -> Result<()> {
        let a = array![[1, 2], [3, 4], [5, 6]];
        assert_eq!(a.delete(0, [-1, 0, 0])?, array![[3, 4]]);
        assert_eq!(a.insert(0, [3, 1], array![[7, 8], [9, 9]])?, array![[1, 2], [9, 9], [3, 4], [5, 6], [7, 8]]);
        assert_eq!(a.par_insert(1, [0], 0)?, array![[0, 1, 2], [0, 3, 4], [0, 5, 6]]);

        let wider: Array2<i32> = cat![1, a, Array1::ones(3), a.slice(s![.., ..1])]?; // np.column_stack
        assert_eq!(wider.row(1), array![3, 4, 1, 3]);
        assert_eq!(cat![0, [0, 0], a]?.dim(), (4, 2)); // np.vstack
        assert_eq!(cat![0, 0, a.column(0), [7, 9]]?, array![0, 1, 3, 5, 7, 9]); // np.r_, and np.append

        let [x, y] = a.unbind_array(1)?;
        assert_eq!(&x + &y, array![3, 7, 11]);
        Ok(())
    }

    #[test]
    fn windows_are_a_view() -> Result<()> {
        let image = array![[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]];
        let patches: ArrayView4<i32> = image.sliding_windows([2, 2], [1, 2])?;
        assert_eq!(patches.dim(), (2, 2, 2, 2));
        assert_eq!(patches.slice(s![1, 1, .., ..]), array![[6, 7], [10, 11]]);
        let signal = array![5.0, 1.0, 9.0, 3.0, 4.0];
        assert_eq!(signal.sliding_windows(3, 1)?.sorted_at(1, 1)?, array![5.0, 3.0, 4.0]); // a median filter
        Ok(())
    }

    #[test]
    fn more_of_the_order() -> Result<()> {
        let mut a = array![[3, 1, 2], [4, 9, 4]];
        assert_eq!(a.par_sorted_at(1, [-1, 0])?, array![[3, 1], [9, 4]]);
        assert_eq!((a.max_axis(1)?, a.par_min_axis(0)?), (array![3, 9], array![3, 1, 2]));
        a.sort_inplace(1, Sort::Descending)?;
        a.slice_mut(s![.., 1..]).cumsum_inplace(1)?;
        assert_eq!(a, array![[3, 2, 3], [9, 4, 8]]);
        assert_eq!(array!["ccc", "a", "bb", "d"].argsort_by(0, |x, y| x.len().cmp(&y.len()))?, array![1, 3, 2, 0]);
        Ok(())
    }

    #[test]
    fn masks_by_lane_and_flat_positions() -> Result<()> {
        let missing = array![[true, false, true], [false, false, true]];
        assert_eq!(missing.count_axis(1)?, array![2, 1]);
        assert_eq!(missing.any_axis(0)?, array![true, false, true]);
        assert_eq!(missing.par_all_axis(0)?, array![false, false, true]);

        let (points, flat) = (missing.argwhere()?, missing.flatnonzero()?);
        assert_eq!(points.ravel_index(missing.shape())?, flat);
        assert_eq!(flat.unravel_index([2, 3])?, points);
        assert!(array![[0, 3]].ravel_index([2, 3]).is_err());
        Ok(())
    }
}
