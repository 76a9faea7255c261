//! Views of NumPy's arrays. `plain` shares this file, so both modules pay the same for their arguments.

use ndarray::prelude::*;
use numpy::{Element, PyArrayDyn, PyArrayMethods};
use pyo3::{prelude::*, types::PyTuple};

pub type Object<'py> = Bound<'py, PyAny>;

pub fn view<'a, T: Element>(array: &'a Object<'_>) -> PyResult<ArrayViewD<'a, T>> {
    // SAFETY: no Python runs during a call, and the survey never passes the array that it writes as a second argument.
    Ok(unsafe { array.cast::<PyArrayDyn<T>>()?.as_array() })
}

pub fn view_mut<'a, T: Element>(array: &'a Object<'_>) -> PyResult<ArrayViewMutD<'a, T>> {
    // SAFETY: no Python runs during a call, and the array that a call writes overlaps none of its other arguments.
    Ok(unsafe { array.cast::<PyArrayDyn<T>>()?.as_array_mut() })
}

pub fn list<'a, 'py>(items: &'a Object<'py>) -> PyResult<&'a [Object<'py>]> {
    Ok(items.cast::<PyTuple>()?.as_slice())
}

pub fn holds<T: Element>(array: &Object<'_>) -> bool {
    array.cast::<PyArrayDyn<T>>().is_ok()
}
