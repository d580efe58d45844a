//! NumPy's rows of floats, as the engine's f32 vectors.

use std::array::from_fn;
use std::borrow::Cow;

use bytemuck::Pod;
use numpy::ndarray::ArrayView2;
use numpy::prelude::*;
use numpy::{PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use rayon::prelude::*;

/// The rows that one thread takes at a time. No more than this are dealt with on the calling one.
pub const TASK: usize = 1 << 12;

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
    pub fn vectors(&self) -> Vectors<'_> {
        match self {
            Self::Single(array) => Vectors::Single(array.as_array()),
            Self::Double(array) => Vectors::Double(array.as_array()),
        }
    }
}

/// [`Floats`] that any thread can read.
#[derive(Clone, Copy)]
pub enum Vectors<'a> {
    Single(ArrayView2<'a, f32>),
    Double(ArrayView2<'a, f64>),
}

impl<'a> Vectors<'a> {
    pub fn len(&self) -> usize {
        match self {
            Self::Single(rows) => rows.nrows(),
            Self::Double(rows) => rows.nrows(),
        }
    }

    pub fn get(&self, row: usize) -> [f64; 3] {
        match self {
            Self::Single(rows) => from_fn(|axis| rows[[row, axis]].into()),
            Self::Double(rows) => from_fn(|axis| rows[[row, axis]]),
        }
    }

    /// Each less `zero`, and then rounded. Where that changes no byte, nothing is copied.
    pub fn rounded<const N: usize>(self, zero: [f64; N]) -> Cow<'a, [[f32; N]]> {
        match self {
            Self::Single(rows) => match rows.to_slice().filter(|_| zero == [0.0; N]) {
                Some(floats) => floats.as_chunks().0.into(),
                None => convert(rows, zero).into(),
            },
            Self::Double(rows) => convert(rows, zero).into(),
        }
    }
}

fn convert<T: Pod + Into<f64> + Sync, const N: usize>(
    rows: ArrayView2<'_, T>,
    zero: [f64; N],
) -> Vec<[f32; N]> {
    let (round, mut all) =
        (|row: [T; N]| from_fn(|axis| (row[axis].into() - zero[axis]) as f32), Vec::new());
    match rows.to_slice().map(|floats| floats.as_chunks().0) {
        Some(packed) => extend(&mut all, packed.len(), |row| round(packed[row])),
        None => extend(&mut all, rows.nrows(), |row| round(from_fn(|axis| rows[[row, axis]]))),
    }
    all
}

/// Adds `len` items, on all threads if they are many and this is one of a pool's.
pub fn extend<T: Send>(items: &mut Vec<T>, len: usize, make: impl Fn(usize) -> T + Send + Sync) {
    match len <= TASK || rayon::current_thread_index().is_none() {
        true => items.extend((0..len).map(make)),
        false => items.par_extend((0..len).into_par_iter().with_min_len(TASK).map(make)),
    }
}
