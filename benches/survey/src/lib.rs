//! `bridge.call(operator, parallel, *arguments)` runs one operator on NumPy arrays, where they lie.

use std::ops::Add;

use half::f16;
use ndarray::prelude::*;
use ndarray_ops::{Indexer, Integer, Primitive, cat_cast, par_cat_cast, prelude::*, reduce::*};
use numpy::{Complex32, Complex64, Element, IntoPyArray};
use pyo3::{IntoPyObjectExt, exceptions::PyValueError, prelude::*, types::PyTuple};

use arrays::{Object, holds, list, view, view_mut};

struct Call<'a, 'py> {
    py: Python<'py>,
    operator: &'a str,
    parallel: bool,
    arguments: &'a [Object<'py>],
}

/// An item of an advanced index: `None` is a whole axis.
fn indexer<'a>(item: &'a Object<'_>) -> PyResult<Indexer<'a>> {
    if item.is_none() {
        return Ok(Indexer::from(..));
    }
    let by_type = view::<i64>(item).map(Indexer::from).or_else(|_| view::<i32>(item).map(Indexer::from));
    by_type.or_else(|_| view::<bool>(item).map(Indexer::from))
}

fn padding<T: Default>(mode: &Object<'_>) -> PyResult<Pad<T>> {
    Ok(match mode.extract()? {
        "edge" => Pad::Edge,
        "reflect" => Pad::Reflect,
        "symmetric" => Pad::Symmetric,
        "wrap" => Pad::Wrap,
        _ => Pad::Constant(T::default()),
    })
}

fn refused(error: ndarray_ops::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// Calls the sequential or the parallel twin.
macro_rules! twin {
    ($call:ident, $on:expr, $seq:ident | $par:ident $(::<$to:ty>)? ($($argument:expr),*)) => {
        if $call.parallel { $on.$par$(::<$to>)?($($argument),*) } else { $on.$seq$(::<$to>)?($($argument),*) }
            .map_err(refused)?
    };
}

mod arrays;
mod grouping;
mod indexing;
mod ordering;
mod programs;

impl<'py> Call<'_, 'py> {
    fn array<T: Element, D: Dimension>(&self, array: Array<T, D>) -> PyResult<Object<'py>> {
        Ok(array.into_pyarray(self.py).into_any())
    }

    fn arrays<T: Element>(&self, arrays: Vec<ArrayD<T>>) -> PyResult<Object<'py>> {
        arrays.into_iter().map(|array| array.into_pyarray(self.py)).collect::<Vec<_>>().into_bound_py_any(self.py)
    }

    fn written(&self, (): ()) -> PyResult<Object<'py>> {
        Ok(self.arguments[0].clone())
    }

    fn axis(&self) -> PyResult<usize> {
        self.arguments[1].extract()
    }

    fn any_type<T: Element + Copy + Default + Add<Output = T>>(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let parts = || list(&x[0])?.iter().map(view::<T>).collect::<PyResult<Vec<_>>>();
        let index = || list(&x[1])?.iter().map(indexer).collect::<PyResult<Vec<_>>>();
        match self.operator {
            "cat" => self.array(twin!(self, parts()?, cat | par_cat(self.axis()?))),
            "stack" => self.array(twin!(self, parts()?, stack | par_stack(self.axis()?))),
            "stack_padded" => {
                self.array(twin!(self, parts()?, stack_padded | par_stack_padded(PadAt::End, T::default())))
            }
            "unbind" => self.arrays(twin!(self, view::<T>(&x[0])?, unbind_copy | par_unbind_copy(self.axis()?))),
            "index_get" => self.array(twin!(self, view::<T>(&x[0])?, index_get | par_index_get(&index()?))),
            "index_put" => {
                self.written(twin!(self, view_mut::<T>(&x[0])?, index_put | par_index_put(&index()?, view(&x[2])?)))
            }
            "index_put_add" => {
                let mut a = view_mut::<T>(&x[0])?;
                let values = view(&x[2])?;
                self.written(twin!(self, a, index_put_reduce | par_index_put_reduce(&index()?, values, Sum)))
            }
            "masked_select" => {
                self.array(twin!(self, view::<T>(&x[0])?, masked_select | par_masked_select(view(&x[1])?)))
            }
            "compress" => {
                self.array(twin!(self, view::<T>(&x[0])?, compress | par_compress(self.axis()?, view(&x[2])?)))
            }
            "masked_fill" => {
                let mut a = view_mut::<T>(&x[0])?;
                self.written(twin!(self, a, masked_fill | par_masked_fill(view(&x[1])?, T::default())))
            }
            "masked_scatter" => {
                let mut a = view_mut::<T>(&x[0])?;
                self.written(twin!(self, a, masked_scatter | par_masked_scatter(view(&x[1])?, view(&x[2])?)))
            }
            "if_else" => {
                let a = view::<T>(&x[0])?;
                let b = view::<T>(&x[2])?;
                self.array(twin!(self, view::<bool>(&x[1])?, if_else | par_if_else(a, b)))
            }
            "tile" => self.array(twin!(self, view::<T>(&x[0])?, tile | par_tile(&x[1].extract::<Vec<usize>>()?))),
            "roll" => self.array(twin!(self, view::<T>(&x[0])?, roll | par_roll(self.axis()?, x[2].extract::<i64>()?))),
            "pad" => {
                let widths: Vec<(usize, usize)> = x[1].extract()?;
                self.array(twin!(self, view::<T>(&x[0])?, pad | par_pad(&widths, padding(&x[2])?)))
            }
            name if indexing::OPERATORS.contains(&name) => self.indexing::<T>(),
            "group_sum" | "gather_sum" => self.grouped::<T>(Sum),
            _ if holds::<i32>(&x[2]) => self.indexed::<T, i32>(),
            _ => self.indexed::<T, i64>(),
        }
    }

    fn indexed<T: Element + Copy + Add<Output = T>, I: Element + Integer>(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let axis = self.axis()?;
        let index = view::<I>(&x[2])?;
        match self.operator {
            "index_select" => self.array(twin!(self, view::<T>(&x[0])?, index_select | par_index_select(axis, index))),
            "gather" => self.array(twin!(self, view::<T>(&x[0])?, gather | par_gather(axis, index))),
            "repeat_interleave" => {
                self.array(twin!(self, view::<T>(&x[0])?, repeat_interleave | par_repeat_interleave(axis, index)))
            }
            "index_add" => {
                self.written(twin!(self, view_mut::<T>(&x[0])?, index_add | par_index_add(axis, index, view(&x[3])?)))
            }
            "scatter_add" => {
                let mut a = view_mut::<T>(&x[0])?;
                self.written(twin!(self, a, scatter_add | par_scatter_add(axis, index, view(&x[3])?)))
            }
            other => Err(PyValueError::new_err(format!("no operator {other}"))),
        }
    }

    fn real<T: Element + Primitive + Copy + Default + Add<Output = T> + PartialOrd>(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        match self.operator {
            "to_f16" => self.array(twin!(self, view::<T>(&x[0])?, cast | par_cast::<f16>())),
            "to_f32" => self.array(twin!(self, view::<T>(&x[0])?, cast | par_cast::<f32>())),
            "to_u8" => self.array(twin!(self, view::<T>(&x[0])?, cast | par_cast::<u8>())),
            "index_max" => self.reduce::<T>(Max),
            name if ordering::OPERATORS.contains(&name) => self.ordering::<T>(),
            "group_max" => self.grouped::<T>(Max),
            _ => self.any_type::<T>(),
        }
    }

    fn reduce<T: Element + Copy>(&self, how: impl Reduction<T>) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let mut a = view_mut::<T>(&x[0])?;
        let index = view::<i64>(&x[2])?;
        let values = view(&x[3])?;
        self.written(twin!(self, a, index_reduce | par_index_reduce(self.axis()?, index, values, how)))
    }

    /// Joins the matrices of a 3-D array, as separate parts.
    fn cat_slices(&self) -> PyResult<Object<'py>> {
        let all = view::<f32>(&self.arguments[0])?.into_dimensionality::<Ix3>();
        let all = all.map_err(|error| PyValueError::new_err(error.to_string()))?;
        let parts: Vec<_> = all.outer_iter().collect();
        self.array(twin!(self, parts, cat | par_cat(0)))
    }

    /// Joins columns of `f16`, `u8` and `f32`.
    fn cat_cast(&self) -> PyResult<Object<'py>> {
        let x = self.arguments;
        let a = view::<f16>(&x[0])?;
        let b = view::<u8>(&x[1])?;
        let c = view::<f32>(&x[2])?;
        let joined = if self.parallel { par_cat_cast(&[&a, &b, &c], 1) } else { cat_cast(&[&a, &b, &c], 1) };
        self.array::<f32, IxDyn>(joined.map_err(refused)?)
    }

    /// Only one workload has `i32` elements, so the other operators are not compiled for them.
    fn repeat_i32(&self) -> PyResult<Object<'py>> {
        let a = view::<i32>(&self.arguments[0])?;
        let counts = view::<i64>(&self.arguments[2])?;
        self.array(twin!(self, a, repeat_interleave | par_repeat_interleave(self.axis()?, counts)))
    }
}

#[pyfunction]
#[pyo3(signature = (operator, parallel, *arguments))]
fn call<'py>(operator: &str, parallel: bool, arguments: &Bound<'py, PyTuple>) -> PyResult<Object<'py>> {
    let call = Call { py: arguments.py(), operator, parallel, arguments: arguments.as_slice() };
    let first = &call.arguments[0];
    match first.cast::<PyTuple>().map_or(first, |parts| &parts.as_slice()[0]) {
        _ if programs::OPERATORS.contains(&operator) => call.programs(),
        a if operator == "argwhere" => call.array(twin!(call, view::<bool>(a)?, argwhere | par_argwhere())),
        _ if operator == "index_mean" => call.reduce::<f32>(Mean.exclude_self()),
        _ if operator == "cat_slices" => call.cat_slices(),
        _ if operator == "cat_cast" => call.cat_cast(),
        a if operator == "unbind_cast" => {
            call.arrays(twin!(call, view::<u8>(a)?, unbind_cast | par_unbind_cast::<f32>(call.axis()?)))
        }
        a if operator == "repeat_interleave" && holds::<i32>(a) => call.repeat_i32(),
        a if operator == "flatnonzero" => call.array(twin!(call, view::<bool>(a)?, flatnonzero | par_flatnonzero())),
        a if operator == "bincount" => call.array(twin!(call, view::<i64>(a)?, bincount | par_bincount(0))),
        _ if operator == "groups" => call.groups(),
        a if holds::<f32>(a) => call.real::<f32>(),
        a if holds::<f64>(a) => call.real::<f64>(),
        a if holds::<u8>(a) => call.real::<u8>(),
        a if holds::<f16>(a) => call.real::<f16>(),
        a if holds::<i64>(a) => call.real::<i64>(),
        a if holds::<Complex32>(a) => call.any_type::<Complex32>(),
        _ => call.any_type::<Complex64>(),
    }
}

#[pymodule]
fn bridge(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // The survey leaves out those that an older build does not list.
    module.add("PROGRAMS", programs::OPERATORS)?;
    module.add_function(wrap_pyfunction!(call, module)?)
}
