//! Cameras of the world, each made for a scene at some origin.

use planecast::{Depth, Origin};
use pyo3::prelude::*;

use crate::errors::{OrRaise, invalid};

#[pyclass(frozen, module = "planecast._core")]
pub struct Camera(pub planecast::Camera);

#[pymethods]
impl Camera {
    #[staticmethod]
    fn matrices(
        origin: [f64; 3],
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
        let view = Origin::new(origin).or_raise()?.view(view);
        let camera = planecast::Camera::matrices(view, projection, depth, viewport);
        camera.scale_factor(scale_factor).build().map(Self).or_raise()
    }

    #[staticmethod]
    fn unity(
        origin: [f64; 3],
        viewport: [f32; 4],
        position: [f64; 3],
        rotation: [f32; 4],
        fov_degrees: f32,
        orthographic_size: Option<f32>,
        depths: [f32; 2],
    ) -> PyResult<Self> {
        let (position, [near, far]) = (Origin::new(origin).or_raise()?.point(position), depths);
        let camera = planecast::Camera::unity(viewport).position(position).rotation(rotation);
        let camera = match orthographic_size {
            Some(size) => camera.orthographic_size(size),
            None => camera.fov_degrees(fov_degrees),
        };
        camera.near(near).far(far).build().map(Self).or_raise()
    }

    /// Its rows and columns of pixels.
    #[getter]
    fn shape(&self) -> (u32, u32) {
        let [columns, rows] = self.0.resolution().unwrap_or_default();
        (rows, columns)
    }
}
