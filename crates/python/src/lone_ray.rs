//! A short way for one ray, which takes far less time than cutting a cast into blocks.

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn, PyUntypedArray};
use planecast::{Backend, Caster, Hit, Precision, Query, Ray};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};

use crate::errors::OrRaise;
use crate::hits::{Record, rough_point};
use crate::process::{self, Workers};
use crate::snapshot::Snapshot;

type Any<'py> = Bound<'py, PyAny>;
/// `t_min`, `t_max`, `mask`, `cull_back` and `touching`, as the user gave them.
pub type Limits<'py> = (Any<'py>, Any<'py>, Any<'py>, Any<'py>, Any<'py>);

#[pyclass(frozen, module = "planecast._core")]
pub struct LoneRay {
    snapshot: Snapshot,
    ray: Ray,
    query: Query,
    /// That of the results: no axis, or one of length 1.
    shape: &'static [usize],
}

impl LoneRay {
    /// `None` for all that the long way must deal with: more rays, or limits that are no plain numbers.
    pub fn new(
        snapshot: Snapshot,
        [start, direction]: [&Bound<'_, PyUntypedArray>; 2],
        (t_min, t_max, mask, cull_back, touching): Limits<'_>,
    ) -> Option<Self> {
        let ray = Ray::from_raw(
            snapshot.origin.point(vector(start)?),
            vector(direction)?.map(|it| it as f32),
        );
        let (t_min, t_max) = (number(&t_min)?, number(&t_max)?);
        let query = (Query::new().with_t_min(t_min as f32).with_t_max(t_max as f32))
            .with_mask(mask.cast_exact::<PyInt>().ok()?.extract().ok()?)
            .with_cull_back(cull_back.extract().ok()?)
            .with_touching(touching.extract().ok()?);
        let shape: &[usize] = if start.ndim().max(direction.ndim()) == 1 { &[] } else { &[1] };
        (0.0..=t_max).contains(&t_min).then_some(Self { snapshot, ray, query, shape })
    }

    fn cast<T: Send>(
        &self,
        py: Python<'_>,
        mut answer: [T; 1],
        cast: impl FnOnce(&Caster, &[Ray; 1], &mut [T]) -> planecast::Result<planecast::Run> + Send,
    ) -> PyResult<[T; 1]> {
        let caster = process::caster(py, Backend::Cpu, Precision::Fast)?;
        Workers::Caller.detach(py, || cast(&caster, &[self.ray], &mut answer).or_raise())?;
        Ok(answer)
    }
}

fn vector(array: &Bound<'_, PyUntypedArray>) -> Option<[f64; 3]> {
    let list = || array.call_method0(pyo3::intern!(array.py(), "tolist")).ok();
    match array.shape() {
        [3] => list()?.extract().ok(),
        [1, 3] => list()?.get_item(0).ok()?.extract().ok(),
        _ => None,
    }
}

fn number(value: &Any<'_>) -> Option<f64> {
    let is_plain = value.is_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
    is_plain.then(|| value.extract().ok())?
}

#[pymethods]
impl LoneRay {
    /// What a `Hits` is made from.
    fn nearest<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let Self { snapshot: snapshot @ Snapshot { scene, .. }, ray, query, shape } = self;
        let [hit] =
            self.cast(py, [Hit::MISS], |it, rays, hits| it.nearest_into(scene, query, rays, hits))?;
        let words: [u32; 7] = bytemuck::cast(Record::new(ray, &hit));
        let point = PyArray1::from_slice(py, &rough_point(ray, &hit));
        let normal = PyArray1::from_slice(py, &scene.normal_at(ray, &hit).unwrap_or_default());
        (
            PyTuple::new(py, *shape)?,
            PyArray1::from_slice(py, &words),
            point,
            normal,
            snapshot.clone(),
        )
            .into_bound_py_any(py)
    }

    fn any<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<bool>>> {
        let hit = self.cast(py, [false], |it, rays, hits| {
            it.any_into(&self.snapshot.scene, &self.query, rays, hits)
        })?;
        PyArray1::from_slice(py, &hit).reshape(self.shape)
    }

    fn count<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDyn<u32>>> {
        let count = self.cast(py, [0], |it, rays, counts| {
            it.count_into(&self.snapshot.scene, &self.query, rays, counts)
        })?;
        PyArray1::from_slice(py, &count).reshape(self.shape)
    }
}
