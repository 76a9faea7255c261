//! The calls of the `programs` set. They take only `f32`, `i64` and `u8` elements, so that the bridge builds quickly.

use ndarray_ops::{ranges, reduce::SegmentReduction};

use super::{grouping::Prepared, *};

#[rustfmt::skip]
pub const OPERATORS: [&str; 18] = [
    "unique_consecutive", "unique_counts", "ranges", "by_key", "segment_reduce", "delete", "insert", "cat_mixed",
    "sorted_at", "sort_inplace", "max_axis", "min_axis", "cumsum_inplace", "any_axis", "all_axis", "count_axis",
    "ravel_index", "unravel_index",
];

impl<'py> Call<'_, 'py> {
    pub fn programs(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let mask = || view::<bool>(&x[0]);
        let integers = |k: usize| view::<i64>(&x[k]);
        match self.operator {
            "any_axis" => self.array(twin!(self, mask()?, any_axis | par_any_axis(self.axis()?))),
            "all_axis" => self.array(twin!(self, mask()?, all_axis | par_all_axis(self.axis()?))),
            "count_axis" => self.array(twin!(self, mask()?, count_axis | par_count_axis(self.axis()?))),
            "ravel_index" => self.array(twin!(self, integers(0)?, ravel_index | par_ravel_index(integers(1)?))),
            "unravel_index" => self.array(twin!(self, integers(0)?, unravel_index | par_unravel_index(integers(1)?))),
            // It has no parallel twin.
            "ranges" => self.array(ranges(integers(0)?, integers(1)?).map_err(refused)?),
            _ if holds::<f32>(&x[0]) => self.programs_of::<f32>(),
            _ if holds::<u8>(&x[0]) => self.programs_of::<u8>(),
            _ => self.programs_of::<i64>(),
        }
    }

    fn programs_of<T: Element + Copy + PartialOrd + Add<Output = T>>(&self) -> PyResult<Object<'py>>
    where
        Sum: SegmentReduction<T>,
    {
        let x = self.arguments;
        let a = || view::<T>(&x[0]);
        let positions = || view::<i64>(&x[2]);
        match self.operator {
            "unique_consecutive" => {
                let runs = twin!(self, a()?, unique_consecutive | par_unique_consecutive());
                (self.array(runs.values)?, self.array(runs.counts)?, self.array(runs.offsets)?)
                    .into_bound_py_any(self.py)
            }
            "unique_counts" => {
                let (values, counts) = twin!(self, a()?, unique_counts | par_unique_counts());
                (self.array(values)?, self.array(counts)?).into_bound_py_any(self.py)
            }
            "by_key" => {
                let found = if self.parallel { Groups::par_by_key(a()?) } else { Groups::by_key(a()?) };
                let (keys, groups) = found.map_err(refused)?;
                let order = self.array(groups.order().map_err(refused)?)?;
                let counts = self.array(groups.counts().map_err(refused)?)?;
                (self.array(keys)?, order, counts).into_bound_py_any(self.py)
            }
            "segment_reduce" if x[3].eq("sum")? => self.segments::<T>(Sum),
            "segment_reduce" => self.segments::<T>(Max),
            "delete" => self.array(twin!(self, a()?, delete | par_delete(self.axis()?, positions()?))),
            "insert" => {
                self.array(twin!(self, a()?, insert | par_insert(self.axis()?, positions()?, view::<T>(&x[3])?)))
            }
            // It has no parallel twin.
            "cat_mixed" => self.array(cat![self.axis()?, a()?, view::<T>(&x[2])?].map_err(refused)?),
            "sorted_at" => self.array(twin!(self, a()?, sorted_at | par_sorted_at(self.axis()?, positions()?))),
            "max_axis" => self.array(twin!(self, a()?, max_axis | par_max_axis(self.axis()?))),
            "min_axis" => self.array(twin!(self, a()?, min_axis | par_min_axis(self.axis()?))),
            "sort_inplace" => {
                let mut a = view_mut::<T>(&x[0])?;
                self.written(twin!(self, a, sort_inplace | par_sort_inplace(self.axis()?, Sort::Ascending)))
            }
            _ => self.written(twin!(self, view_mut::<T>(&x[0])?, cumsum_inplace | par_cumsum_inplace(self.axis()?))),
        }
    }

    fn segments<T: Element + Copy>(&self, how: impl SegmentReduction<T>) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let groups = &x[2].cast::<Prepared>()?.get().0;
        self.array(twin!(self, view::<T>(&x[0])?, segment_reduce | par_segment_reduce(self.axis()?, groups, how)))
    }
}
