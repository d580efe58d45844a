//! NumPy's rows of floats, as the library reads them.

use std::array::from_fn;

use numpy::ndarray::ArrayView2;
use numpy::prelude::*;
use numpy::{PyArray2, PyReadonlyArray2};
use planecast::Vectors;
use pyo3::prelude::*;

/// An array of two axes with any strides, borrowed from Python.
pub enum Floats<'py> {
    Single(PyReadonlyArray2<'py, f32>),
    Double(PyReadonlyArray2<'py, f64>),
}

impl<'py> FromPyObject<'_, 'py> for Floats<'py> {
    type Error = PyErr;

    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match array.cast::<PyArray2<f32>>() {
            Ok(array) => Self::Single(array.try_readonly()?),
            Err(_) => Self::Double(array.cast::<PyArray2<f64>>()?.try_readonly()?),
        })
    }
}

impl Floats<'_> {
    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::Single(array) => Rows::Single(View::new(array.as_array())),
            Self::Double(array) => Rows::Double(View::new(array.as_array())),
        }
    }
}

/// [`Floats`] that any thread can read.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    Single(View<'a, f32>),
    Double(View<'a, f64>),
}

/// With the same rows as a slice, if they are packed and of three numbers.
#[derive(Clone, Copy)]
pub struct View<'a, T>(ArrayView2<'a, T>, Option<&'a [[T; 3]]>);

impl<'a, T: Copy + Into<f64>> View<'a, T> {
    fn new(rows: ArrayView2<'a, T>) -> Self {
        Self(rows, rows.to_slice().filter(|_| rows.ncols() == 3).map(|it| it.as_chunks().0))
    }

    /// A screen point has no third number.
    fn get(&self, row: usize) -> [f64; 3] {
        match self.1 {
            Some(packed) => packed[row].map(Into::into),
            None => from_fn(|axis| self.0.get([row, axis]).map_or(0.0, |&it| it.into())),
        }
    }
}

impl Rows<'_> {
    /// The number of rows, and their length.
    pub fn size(&self) -> [usize; 2] {
        match self {
            Self::Single(view) => view.0.dim().into(),
            Self::Double(view) => view.0.dim().into(),
        }
    }

    #[inline]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        match self {
            Self::Single(view) => view.0[[row, column]].into(),
            Self::Double(view) => view.0[[row, column]],
        }
    }
}

impl Vectors for Rows<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Single(view) => view.0.nrows(),
            Self::Double(view) => view.0.nrows(),
        }
    }

    fn vector(&self, row: usize) -> [f64; 3] {
        match self {
            Self::Single(view) => view.get(row),
            Self::Double(view) => view.get(row),
        }
    }

    fn is_single(&self) -> bool {
        matches!(self, Self::Single(_))
    }

    fn as_single(&self) -> Option<&[[f32; 3]]> {
        if let Self::Single(view) = self { view.1 } else { None }
    }

    fn as_double(&self) -> Option<&[[f64; 3]]> {
        if let Self::Double(view) = self { view.1 } else { None }
    }
}
