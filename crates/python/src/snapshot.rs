//! A scene as it was when a cast began. Other threads may edit the scene itself meanwhile.

use std::sync::Arc;

use numpy::{Element, IntoPyArray, PyArray1, PyReadonlyArray2};
use planecast::verify::Reference;
use planecast::{Hit, Origin, Ray, Scene};
use pyo3::prelude::*;

use crate::hits::{Record, grow};
use crate::process::{Threads, Workers};
use crate::vectors::TASK;

#[derive(Clone)]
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
        let records: &[Record] = bytemuck::cast_slice(records.as_slice()?);
        self.vectors(py, records.len(), |it| {
            self.scene.normal(&records[it].to_hit()).unwrap_or_default()
        })
    }

    /// The hits' points in the world, or those to spawn rays from, as a flat array. A miss has NaN.
    fn points<'py>(
        &self,
        py: Python<'py>,
        records: PyReadonlyArray2<'py, u32>,
        rough: PyReadonlyArray2<'py, f32>,
        to_spawn: bool,
        are_double: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        let records: &[Record] = bytemuck::cast_slice(records.as_slice()?);
        let rough = rough.as_slice()?.as_chunks().0;
        let locate: fn(&Scene, &Ray, &Hit) -> _ =
            if to_spawn { Scene::spawn_at } else { Scene::point_at };
        let point = |it: usize| {
            let point = locate(&self.scene, &records[it].to_ray(rough[it]), &records[it].to_hit());
            self.origin.world_point(point.unwrap_or([f32::NAN; 3]))
        };
        // In float32, a point of a rebased scene would be rounded off its surface.
        Ok(match are_double || self.origin.position() != [0.0; 3] {
            true => self.vectors(py, records.len(), point)?.into_any(),
            false => {
                self.vectors(py, records.len(), |it| point(it).map(|it| it as f32))?.into_any()
            }
        })
    }
}

impl Snapshot {
    fn vectors<'py, T: Element + Send>(
        &self,
        py: Python<'py>,
        len: usize,
        make: impl Fn(usize) -> [T; 3] + Send + Sync,
    ) -> PyResult<Bound<'py, PyArray1<T>>> {
        let mut vectors = Vec::new();
        let workers = if len <= TASK { Workers::Caller } else { self.threads.pool(py)? };
        workers.detach(py, || grow(&mut vectors, len, make))?;
        Ok(vectors.into_flattened().into_pyarray(py))
    }
}
