//! Some consecutive rays of a cast. Twin of `Block` in `_rays.py`.

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use planecast::{RayFilter, WorldDirections, WorldRays};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::camera::Camera;
use crate::errors::{OrRaise, invalid};
use crate::vectors::Floats;

#[derive(FromPyObject)]
pub struct Block<'py> {
    kind: PyBackedStr,
    pub start: usize,
    pub size: usize,
    first: Option<Floats<'py>>,
    second: Option<Floats<'py>>,
    filters: Option<PyReadonlyArray2<'py, u32>>,
    camera: Option<Bound<'py, Camera>>,
    /// Those of a fan that is summed.
    pub weights: Option<PyReadonlyArray1<'py, f32>>,
}

impl Block<'_> {
    pub fn rays(&self) -> PyResult<WorldRays<'_>> {
        let [first, second] = [&self.first, &self.second].map(|it| it.as_ref().map(Floats::rows));
        let weights = self.weights.as_ref().map(|it| it.as_slice()).transpose()?;
        let rays = match (&*self.kind, first, second, self.camera.as_ref().map(|it| &it.get().0)) {
            ("zip", Some(a), Some(b), _) => WorldRays::from_raw(a, b),
            ("fan", Some(a), Some(b), _) => WorldDirections::from_raw(b, weights)
                .and_then(|it| WorldRays::fan(a, Vec::new(), &it)),
            ("segments", Some(a), Some(b), _) => WorldRays::segments(a, b),
            ("positions", Some(points), ..) => Ok(WorldRays::positions(points)),
            ("points", Some(points), _, Some(camera)) => Ok(WorldRays::points(camera, points)),
            ("pixels", .., Some(camera)) => {
                WorldRays::pixels(camera).map(|it| it.part(self.start..self.start + self.size))
            }
            _ => return Err(invalid("block", "lacks what its kind needs")),
        };
        let Some(filters) = &self.filters else { return rays.or_raise() };
        let filters: &[RayFilter] = bytemuck::cast_slice(filters.as_slice()?);
        rays.and_then(|it| it.with_filters(filters)).or_raise()
    }
}
