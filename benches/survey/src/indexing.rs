//! The calls of the `indexing` set.

use super::*;

pub const OPERATORS: [&str; 4] = ["take", "take_padded", "put_along_axis", "roll_axes"];

impl<'py> Call<'_, 'py> {
    pub fn indexing<T: Element + Copy + Default>(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let a = || view::<T>(&x[0]);
        let index = || view::<i64>(&x[2]);
        match self.operator {
            "take" => self.array(twin!(self, a()?, take | par_take(self.axis()?, index()?))),
            "take_padded" => {
                self.array(twin!(self, a()?, take_padded | par_take_padded(self.axis()?, index()?, padding(&x[3])?)))
            }
            "put_along_axis" => {
                let mut a = view_mut::<T>(&x[0])?;
                let values = view(&x[3])?;
                self.written(twin!(self, a, put_along_axis | par_put_along_axis(self.axis()?, index()?, values)))
            }
            _ => self.array(twin!(self, a()?, roll_axes | par_roll_axes(x[1].extract::<Vec<i64>>()?))),
        }
    }
}
