//! What a user of ndarray alone would write for each named workload, with the ranks known at compile time.

#[path = "../../src/arrays.rs"]
mod arrays;

#[pyo3::pymodule]
mod plain {
    use std::iter::repeat_n;
    use std::ops::AddAssign;

    use half::f16;
    use ndarray::prelude::*;
    use ndarray::{RemoveAxis, Zip, concatenate};
    use numpy::{Element, IntoPyArray};
    use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*};

    use crate::arrays::{Object, holds, list, view, view_mut};

    fn refused(error: ndarray::ShapeError) -> PyErr {
        PyValueError::new_err(error.to_string())
    }

    fn read<'a, T: Element, D: Dimension>(array: &'a Object<'_>) -> PyResult<ArrayView<'a, T, D>> {
        view(array)?.into_dimensionality().map_err(refused)
    }

    fn write<'a, T: Element, D: Dimension>(array: &'a Object<'_>) -> PyResult<ArrayViewMut<'a, T, D>> {
        view_mut(array)?.into_dimensionality().map_err(refused)
    }

    fn read_all<'a, D: Dimension>(parts: &'a Object<'_>) -> PyResult<Vec<ArrayView<'a, f32, D>>> {
        list(parts)?.iter().map(read).collect()
    }

    fn give<T: Element, D: Dimension>(py: Python<'_>, array: Array<T, D>) -> PyResult<Object<'_>> {
        Ok(array.into_pyarray(py).into_any())
    }

    fn give_all<T: Element, D: Dimension>(
        py: Python<'_>,
        arrays: impl Iterator<Item = Array<T, D>>,
    ) -> PyResult<Object<'_>> {
        arrays.map(|array| array.into_pyarray(py)).collect::<Vec<_>>().into_bound_py_any(py)
    }

    fn filtered<'py, T: Element + Copy, D: Dimension>(a: &Object<'py>, mask: &Object<'_>) -> PyResult<Object<'py>> {
        let values = read::<T, D>(a)?;
        let mask = view::<bool>(mask)?;
        let mask = mask.broadcast(values.raw_dim()).ok_or_else(|| PyValueError::new_err("the mask does not fit"))?;
        give(a.py(), Array1::from_iter(values.iter().zip(&mask).filter(|&(_, &keep)| keep).map(|(&x, _)| x)))
    }

    #[pyfunction]
    fn masked_select<'py>(a: &Object<'py>, mask: &Object<'_>) -> PyResult<Object<'py>> {
        if holds::<u8>(a) {
            return filtered::<u8, Ix1>(a, mask);
        }
        if holds::<f64>(a) {
            return filtered::<f64, Ix1>(a, mask);
        }
        match view::<f32>(a)?.ndim() {
            1 => filtered::<f32, Ix1>(a, mask),
            2 => filtered::<f32, Ix2>(a, mask),
            _ => filtered::<f32, Ix4>(a, mask),
        }
    }

    fn add_rows_of<T: Element + Copy + AddAssign>(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<T, Ix2>(a)?;
        for (&i, v) in read::<i64, Ix1>(i)?.iter().zip(read::<T, Ix2>(v)?.rows()) {
            a.row_mut(i as usize).add_assign(&v);
        }
        Ok(())
    }

    #[pyfunction]
    fn add_rows(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        if holds::<f16>(a) {
            add_rows_of::<f16>(a, i, v)
        } else if holds::<f64>(a) {
            add_rows_of::<f64>(a, i, v)
        } else {
            add_rows_of::<f32>(a, i, v)
        }
    }

    #[pyfunction]
    fn histogram(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix1>(a)?;
        azip!((&i in read::<i64, Ix1>(i)?, v in read::<f32, Ix1>(v)?) a[i as usize] += v);
        Ok(())
    }

    #[pyfunction]
    fn add_columns(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix2>(a)?;
        let i = read::<i64, Ix1>(i)?;
        let v = read::<f32, Ix2>(v)?;
        azip!((mut a in a.rows_mut(), v in v.rows()) azip!((&i in &i, v in v) a[i as usize] += v));
        Ok(())
    }

    #[pyfunction]
    fn add_points(a: &Object<'_>, i: &Object<'_>, j: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix2>(a)?;
        let i = read::<i64, Ix1>(i)?;
        let j = read::<i64, Ix1>(j)?;
        let v = read::<f32, Ix1>(v)?;
        azip!((&i in i, &j in j, v in v) a[[i as usize, j as usize]] += v);
        Ok(())
    }

    #[pyfunction]
    fn add_separated(a: &Object<'_>, i: &Object<'_>, j: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix3>(a)?;
        let i = read::<i64, Ix1>(i)?;
        let j = read::<i64, Ix1>(j)?;
        let v = read::<f32, Ix2>(v)?;
        azip!((&i in i, &j in j, v in v.rows()) a.slice_mut(s![i as usize, .., j as usize]).add_assign(&v));
        Ok(())
    }

    #[pyfunction]
    fn scatter_add(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix2>(a)?;
        let i = read::<i64, Ix2>(i)?;
        let v = read::<f32, Ix2>(v)?;
        azip!((index (_, column), &i in i, v in v) a[[i as usize, column]] += v);
        Ok(())
    }

    #[pyfunction]
    fn max_rows(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix2>(a)?;
        let i = read::<i64, Ix1>(i)?;
        let v = read::<f32, Ix2>(v)?;
        azip!((&i in i, v in v.rows()) a.row_mut(i as usize).zip_mut_with(&v, |a, &v| *a = a.max(v)));
        Ok(())
    }

    #[pyfunction]
    fn put_rows(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f32, Ix2>(a)?;
        let i = read::<i64, Ix1>(i)?;
        let v = read::<f32, Ix2>(v)?;
        azip!((&i in i, v in v.rows()) a.row_mut(i as usize).assign(&v));
        Ok(())
    }

    #[pyfunction]
    fn put_tokens(a: &Object<'_>, i: &Object<'_>, v: &Object<'_>) -> PyResult<()> {
        let mut a = write::<f16, Ix4>(a)?;
        for (&i, v) in read::<i64, Ix1>(i)?.iter().zip(read::<f16, Ix4>(v)?.axis_iter(Axis(2))) {
            a.index_axis_mut(Axis(2), i as usize).assign(&v);
        }
        Ok(())
    }

    #[pyfunction]
    fn zero_where(a: &Object<'_>, mask: &Object<'_>) -> PyResult<()> {
        azip!((a in write::<f32, Ix2>(a)?, &set in read::<bool, Ix2>(mask)?) if set { *a = 0.0 });
        Ok(())
    }

    fn joined<'py, D: RemoveAxis>(parts: &Object<'py>, axis: usize) -> PyResult<Object<'py>> {
        give(parts.py(), concatenate(Axis(axis), &read_all::<D>(parts)?).map_err(refused)?)
    }

    #[pyfunction]
    fn cat<'py>(parts: &Object<'py>, axis: usize) -> PyResult<Object<'py>> {
        match view::<f32>(&parts.get_item(0)?)?.ndim() {
            2 => joined::<Ix2>(parts, axis),
            _ => joined::<Ix4>(parts, axis),
        }
    }

    #[pyfunction]
    fn cat_slices<'py>(a: &Object<'py>) -> PyResult<Object<'py>> {
        let all = read::<f32, Ix3>(a)?;
        let parts: Vec<_> = all.outer_iter().collect();
        give(a.py(), concatenate(Axis(0), &parts).map_err(refused)?)
    }

    #[pyfunction]
    fn cat_cast<'py>(a: &Object<'py>, b: &Object<'_>, c: &Object<'_>) -> PyResult<Object<'py>> {
        let first = read::<f16, Ix2>(a)?.mapv(f32::from);
        let second = read::<u8, Ix2>(b)?.mapv(f32::from);
        give(a.py(), concatenate(Axis(1), &[first.view(), second.view(), read(c)?]).map_err(refused)?)
    }

    #[pyfunction]
    fn stack<'py>(parts: &Object<'py>) -> PyResult<Object<'py>> {
        give(parts.py(), ndarray::stack(Axis(0), &read_all::<Ix3>(parts)?).map_err(refused)?)
    }

    fn slices<'py, T: Element + Copy, D: RemoveAxis>(a: &Object<'py>, axis: usize) -> PyResult<Object<'py>> {
        give_all(a.py(), read::<T, D>(a)?.axis_iter(Axis(axis)).map(|slice| slice.to_owned()))
    }

    #[pyfunction]
    fn unbind<'py>(a: &Object<'py>, axis: usize) -> PyResult<Object<'py>> {
        if holds::<u8>(a) {
            return slices::<u8, Ix3>(a, axis);
        }
        match view::<f32>(a)?.ndim() {
            2 => slices::<f32, Ix2>(a, axis),
            _ => slices::<f32, Ix4>(a, axis),
        }
    }

    #[pyfunction]
    fn unbind_cast<'py>(a: &Object<'py>, axis: usize) -> PyResult<Object<'py>> {
        give_all(a.py(), read::<u8, Ix3>(a)?.axis_iter(Axis(axis)).map(|plane| plane.mapv(f32::from)))
    }

    #[pyfunction]
    fn select<'py>(a: &Object<'py>, axis: usize, positions: &Object<'_>) -> PyResult<Object<'py>> {
        let positions = view::<usize>(positions)?.to_slice().ok_or_else(|| PyValueError::new_err("a strided index"))?;
        give(a.py(), read::<f32, Ix2>(a)?.select(Axis(axis), positions))
    }

    #[pyfunction]
    fn get_points<'py>(a: &Object<'py>, i: &Object<'_>, j: &Object<'_>) -> PyResult<Object<'py>> {
        let table = read::<f32, Ix2>(a)?;
        let points = Zip::from(read::<i64, Ix1>(i)?).and(read::<i64, Ix1>(j)?);
        give(a.py(), points.map_collect(|&i, &j| table[[i as usize, j as usize]]))
    }

    #[pyfunction]
    fn get_rows<'py>(a: &Object<'py>, mask: &Object<'_>) -> PyResult<Object<'py>> {
        let mask = read::<bool, Ix1>(mask)?;
        let rows: Vec<usize> = (0..mask.len()).filter(|&row| mask[row]).collect();
        give(a.py(), read::<f32, Ix2>(a)?.select(Axis(0), &rows))
    }

    #[pyfunction]
    fn gather<'py>(a: &Object<'py>, i: &Object<'_>) -> PyResult<Object<'py>> {
        let table = read::<f32, Ix2>(a)?;
        give(a.py(), Zip::indexed(read::<i64, Ix2>(i)?).map_collect(|(row, _), &i| table[[row, i as usize]]))
    }

    #[pyfunction]
    fn argwhere<'py>(mask: &Object<'py>) -> PyResult<Object<'py>> {
        let flags = read::<bool, Ix2>(mask)?;
        let found = flags.indexed_iter().filter(|&(_, &set)| set).map(|((row, column), _)| [row, column]);
        give(mask.py(), Array2::from(found.collect::<Vec<_>>()))
    }

    #[pyfunction]
    fn if_else<'py>(mask: &Object<'py>, a: &Object<'_>, b: &Object<'_>) -> PyResult<Object<'py>> {
        let all = Zip::from(read::<bool, Ix1>(mask)?).and(read::<f32, Ix1>(a)?).and(read::<f32, Ix1>(b)?);
        give(mask.py(), all.map_collect(|&set, &a, &b| if set { a } else { b }))
    }

    #[pyfunction]
    fn repeat<'py>(a: &Object<'py>, counts: &Object<'_>) -> PyResult<Object<'py>> {
        let values = read::<i32, Ix1>(a)?;
        let counts = read::<i64, Ix1>(counts)?;
        give(a.py(), Array1::from_iter(values.iter().zip(&counts).flat_map(|(&x, &count)| repeat_n(x, count as usize))))
    }

    /// Reflects 4 pixels around images of 224 by 224.
    #[pyfunction]
    fn reflect<'py>(a: &Object<'py>) -> PyResult<Object<'py>> {
        let images = read::<f32, Ix4>(a)?;
        let mut padded = Array4::zeros((images.dim().0, 3, 232, 232));
        let sides = [(0..4, 1..5, -1), (4..228, 0..224, 1), (228..232, 219..223, -1)];
        for (rows, from_rows, row_step) in sides.clone() {
            for (columns, from_columns, column_step) in sides.clone() {
                let from = images.slice(s![.., .., from_rows.clone();row_step, from_columns;column_step]);
                padded.slice_mut(s![.., .., rows.clone(), columns]).assign(&from);
            }
        }
        give(a.py(), padded)
    }
}
