//! A scene as it was when a cast began. Other threads may edit the scene itself meanwhile.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use planecast::verify::Reference;
use planecast::{Origin, Scene};
use pyo3::prelude::*;

use crate::hits::{Record, grow};
use crate::process::Threads;

#[pyclass(frozen, module = "planecast._core")]
pub struct Snapshot {
    pub scene: Scene,
    pub origin: Origin,
    pub threads: Threads,
    /// What judges the results, if they are to be verified.
    pub reference: Option<Arc<Reference>>,
    /// Whether it may hold a sphere or a capsule.
    #[pyo3(get)]
    pub has_round_shapes: bool,
}

#[pymethods]
impl Snapshot {
    #[getter]
    fn origin(&self) -> [f64; 3] {
        self.origin.position()
    }

    /// The normals of hits on any shapes but round ones, as a flat array.
    fn normals<'py>(
        &self,
        py: Python<'py>,
        records: PyReadonlyArray2<'py, u32>,
    ) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let (records, mut normals): (&[Record], _) =
            (bytemuck::cast_slice(records.as_slice()?), Vec::new());
        let normal = |index: usize| self.scene.normal(&records[index].to_hit()).unwrap_or_default();
        self.threads.pool(py)?.detach(py, || grow(&mut normals, records.len(), normal))?;
        Ok(normals.into_flattened().into_pyarray(py))
    }
}
