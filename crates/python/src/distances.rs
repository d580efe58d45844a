//! What is made from the `t`s of a cast: depths, and ranges with another value for a miss.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::block::Block;
use crate::process::Threads;
use crate::rows::each;

/// `block` is all the rays of a camera. Each `t` is that of the ray in `rays`, or else in its own row.
#[pyfunction]
pub fn depths(
    py: Python<'_>,
    block: Block<'_>,
    rays: Option<PyReadonlyArray1<'_, i64>>,
    t: PyReadonlyArray1<'_, f32>,
    threads: Threads,
    mut out: PyReadwriteArray1<'_, f32>,
) -> PyResult<()> {
    let (all, t, out) = (block.rays()?, t.as_array(), out.as_slice_mut()?);
    let rays = rays.as_ref().map(|it| it.as_slice()).transpose()?;
    threads.for_rows(py, out.len())?.detach(py, || {
        let ray = |row: usize| rays.map_or(row, |rays| rays[row] as usize);
        each(out, |row, place| *place = all.depth(ray(row), t[row]).unwrap_or(f32::NAN));
        Ok(())
    })
}

/// One pass, where NumPy would need a mask and a branch for each ray.
#[pyfunction]
pub fn replace_misses(
    py: Python<'_>,
    mut ranges: PyReadwriteArray1<'_, f32>,
    miss: f32,
) -> PyResult<()> {
    let ranges = ranges.as_slice_mut()?;
    py.detach(|| ranges.iter_mut().for_each(|t| *t = if *t == f32::INFINITY { miss } else { *t }));
    Ok(())
}
