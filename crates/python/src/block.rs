//! Some consecutive rays of a cast. Twin of `Block` in `_rays.py`.

use numpy::PyReadonlyArray2;
use planecast::{FanOrigin, RayFilter, WorldRays};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::camera::Camera;
use crate::errors::{OrRaise, invalid};
use crate::fan::{Directions, Turned};
use crate::grid::Grid;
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
    directions: Option<Bound<'py, Directions>>,
    /// One for each row of `first`.
    turns: Option<PyReadonlyArray2<'py, f32>>,
    cells: Option<Bound<'py, Grid>>,
}

impl Block<'_> {
    pub fn rays(&self) -> PyResult<WorldRays<'_>> {
        let [first, second] = [&self.first, &self.second].map(|it| it.as_ref().map(Floats::rows));
        let turns = self.turns.as_ref().map(|it| it.as_slice()).transpose()?;
        let turns: &[FanOrigin] = bytemuck::cast_slice(turns.unwrap_or_default());
        let rays = match (&*self.kind, first, second, self.camera.as_ref().map(|it| &it.get().0)) {
            ("zip", Some(a), Some(b), _) if turns.is_empty() => WorldRays::from_raw(a, b),
            ("zip", Some(a), Some(b), _) => WorldRays::from_raw(a, Turned(b, turns)),
            ("fan", Some(origins), ..) => {
                let directions = self.directions.as_ref().ok_or_else(incomplete)?;
                WorldRays::fan(origins, turns.to_vec(), &directions.get().0)
            }
            ("segments", Some(a), Some(b), _) => WorldRays::segments(a, b),
            ("segment grid", Some(a), Some(b), _) => WorldRays::segment_grid(a, b),
            ("positions", Some(points), ..) => Ok(WorldRays::positions(points)),
            ("cells", ..) => {
                let all = WorldRays::positions(self.cells.as_ref().ok_or_else(incomplete)?.get().0);
                Ok(all.part(self.start..self.start + self.size))
            }
            ("points", Some(points), _, Some(camera)) => Ok(WorldRays::points(camera, points)),
            ("pixels", .., Some(camera)) => {
                WorldRays::pixels(camera).map(|it| it.part(self.start..self.start + self.size))
            }
            _ => return Err(incomplete()),
        };
        let Some(filters) = &self.filters else { return rays.or_raise() };
        let filters: &[RayFilter] = bytemuck::cast_slice(filters.as_slice()?);
        rays.and_then(|it| it.with_filters(filters)).or_raise()
    }
}

fn incomplete() -> PyErr {
    invalid("block", "lacks what its kind needs")
}
