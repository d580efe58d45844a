//! A grid, which the library checks.

use pyo3::prelude::*;

use crate::errors::OrRaise;

#[pyclass(frozen, module = "planecast._core")]
pub struct Grid(pub planecast::Grid);

#[pymethods]
impl Grid {
    #[new]
    fn new(low: [f64; 3], high: [f64; 3], shape: [usize; 3]) -> PyResult<Self> {
        planecast::Grid::new(low, high, shape).map(Self).or_raise()
    }
}
