//! The calls of the `grouping` set.

use super::*;

#[pyclass(frozen)]
pub struct Prepared(pub Groups);

impl<'py> Call<'_, 'py> {
    /// Takes labels and their number, and then perhaps a source and its length. Negative labels are skipped.
    pub fn groups(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let mut groups = Groups::skipping(view::<i64>(&x[0])?, x[1].extract()?);
        if let [_, _, source, len] = x {
            let source = view::<i64>(source)?;
            let len = len.extract()?;
            groups = groups.and_then(|groups| groups.reading(source, len));
        }
        Prepared(groups.map_err(refused)?).into_bound_py_any(self.py)
    }

    pub fn grouped<T: Element + Copy>(&self, how: impl Reduction<T>) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let mut a = view_mut::<T>(&x[0])?;
        let groups = &x[2].cast::<Prepared>()?.get().0;
        let values = view(&x[3])?;
        self.written(twin!(self, a, group_reduce | par_group_reduce(self.axis()?, groups, values, how)))
    }
}
