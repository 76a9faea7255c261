//! A Python module of the README's code, and of one call that takes a mask.

include!(concat!(env!("OUT_DIR"), "/readme.rs"));

/// `values[mask]` and `np.flatnonzero(mask)`.
#[pyfunction]
fn select(values: PyReadonlyArray2<f32>, mask: PyReadonlyArray2<bool>) -> PyResult<(Vec<f32>, Vec<usize>)> {
    let refuse = |error: ndarray_ops::Error| PyValueError::new_err(error.to_string());
    let selected = values.as_array().masked_select(mask.as_array()).map_err(refuse)?;
    let positions = mask.as_array().flatnonzero().map_err(refuse)?;
    Ok((selected.to_vec(), positions.to_vec()))
}

#[pymodule]
fn from_python(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(add_at, module)?)?;
    module.add_function(wrap_pyfunction!(select, module)?)
}
