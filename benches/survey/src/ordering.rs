//! The calls of the `ordering` set.

use super::*;

#[rustfmt::skip]
pub const OPERATORS: [&str; 13] = [
    "sort", "argsort", "argsort_slices", "topk", "argmax", "argmin", "searchsorted", "isin", "unique", "unique_all",
    "unique_slices", "cumsum", "cummax",
];

impl<'py> Call<'_, 'py> {
    /// A sort's third argument is `descending`, and a search's is `right`.
    pub fn ordering<T: Element + Copy + PartialOrd + Add<Output = T>>(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let a = view::<T>(&x[0])?;
        let order = || x[2].extract().map(|descending| if descending { Sort::Descending } else { Sort::Ascending });
        let side = || x[2].extract().map(|right| if right { Side::Right } else { Side::Left });
        macro_rules! tuple {
            ($($array:expr),+) => { ($($array.into_pyarray(self.py)),+).into_bound_py_any(self.py) };
        }
        match self.operator {
            "sort" => self.array(twin!(self, a, sorted | par_sorted(self.axis()?, order()?))),
            "argsort" => self.array(twin!(self, a, argsort | par_argsort(self.axis()?, order()?))),
            "argsort_slices" => self.array(twin!(self, a, argsort_slices | par_argsort_slices(self.axis()?, order()?))),
            "topk" => {
                let (values, at) = twin!(self, a, topk | par_topk(self.axis()?, x[3].extract()?, order()?));
                tuple!(values, at)
            }
            "argmax" => self.array(twin!(self, a, argmax_axis | par_argmax_axis(self.axis()?))),
            "argmin" => self.array(twin!(self, a, argmin_axis | par_argmin_axis(self.axis()?))),
            "searchsorted" => self.array(twin!(self, a, searchsorted | par_searchsorted(view::<T>(&x[1])?, side()?))),
            "isin" => self.array(twin!(self, a, isin | par_isin(view::<T>(&x[1])?))),
            "unique" => self.array(twin!(self, a, unique | par_unique())),
            "unique_all" => {
                let found = twin!(self, a, unique_all | par_unique_all());
                tuple!(found.values, found.first, found.inverse, found.counts)
            }
            "unique_slices" => {
                let found = twin!(self, a, unique_slices | par_unique_slices(self.axis()?));
                tuple!(found.values, found.first, found.inverse, found.counts)
            }
            "cumsum" => self.array(twin!(self, a, cumsum | par_cumsum(self.axis()?))),
            _ => self.array(twin!(self, a, accumulate | par_accumulate(self.axis()?, Max))),
        }
    }
}
