//! Elements that may not cross threads are refused by the `par_` forms of every kernel.
//!
//! The calls compile for `Arc`:
//!
//! ```
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::sync::Arc::new(1)];
//! a.par_tile(&[2]).unwrap();
//! a.par_index_select(0, &[0]).unwrap();
//! a.clone().par_index_copy(0, &[0], &a).unwrap();
//! a.par_masked_select(true).unwrap();
//! [&a, &a].par_cat(0).unwrap();
//! a.par_unbind_copy(0).unwrap();
//! ndarray::arr0(true).par_if_else(&a, &a).unwrap();
//! a.par_argsort(0, Sort::Ascending).unwrap();
//! ```
//!
//! None does for `Rc`:
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.par_tile(&[2]).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.par_index_select(0, &[0]).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.clone().par_index_copy(0, &[0], &a).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.par_masked_select(true).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! [&a, &a].par_cat(0).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.par_unbind_copy(0).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! ndarray::arr0(true).par_if_else(&a, &a).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! # use ndarray_ops::prelude::*;
//! let a = ndarray::array![std::rc::Rc::new(1)];
//! a.par_argsort(0, Sort::Ascending).unwrap();
//! ```
