//! Cameras of the world.

use planecast::{Depth, WorldCamera};
use pyo3::prelude::*;

use crate::errors::{OrRaise, invalid};

#[pyclass(frozen, module = "planecast._core")]
pub struct Camera(pub WorldCamera);

#[pymethods]
impl Camera {
    #[staticmethod]
    fn matrices(
        view: [f64; 16],
        projection: [f32; 16],
        depth: &str,
        viewport: [f32; 4],
        scale_factor: f32,
    ) -> PyResult<Self> {
        let depth = match depth {
            "standard" => Depth::Standard,
            "reversed" => Depth::Reversed,
            "opengl" => Depth::OpenGl,
            _ => {
                let problem = format!(r#"is {depth:?}; use "standard", "reversed" or "opengl""#);
                return Err(invalid("depth", problem));
            }
        };
        let camera =
            planecast::Camera::matrices(view.map(|it| it as f32), projection, depth, viewport);
        WorldCamera::matrices(camera.scale_factor(scale_factor), view).map(Self).or_raise()
    }

    #[staticmethod]
    fn unity(
        viewport: [f32; 4],
        position: [f64; 3],
        rotation: [f32; 4],
        fov_degrees: f32,
        orthographic_size: Option<f32>,
        depths: [f32; 2],
    ) -> PyResult<Self> {
        let camera =
            planecast::Camera::unity(viewport).rotation(rotation).near(depths[0]).far(depths[1]);
        let camera = match orthographic_size {
            Some(size) => camera.orthographic_size(size),
            None => camera.fov_degrees(fov_degrees),
        };
        WorldCamera::unity(camera, position).map(Self).or_raise()
    }

    /// Its rows and columns of pixels.
    #[getter]
    fn shape(&self) -> (u32, u32) {
        let [columns, rows] = self.0.at_its_eye().1.resolution().unwrap_or_default();
        (rows, columns)
    }
}
