//! Screen points to rays.

mod lens;
mod matrices;
mod unity;

pub(crate) use lens::{Lens, PixelGrid};
pub use matrices::{Depth, MatrixCamera};
pub use unity::UnityCamera;

use super::Ray;
use crate::error::{Flaw, Result};

/// Turns screen points into rays.
///
/// | Made by | Pixel (0, 0) is at |
/// |---|---|
/// | [`Camera::overlay`] | the world's origin: points are world units |
/// | [`Camera::unity`] | the bottom left |
/// | [`Camera::matrices`] | the top left |
///
/// Rays start on the near plane and have length 1. In a scene they end at the far plane, and a
/// point outside the half-open viewport hits nothing. Plane batches ignore both limits.
///
/// ```
/// let camera = planecast::Camera::unity([0.0, 0.0, 1920.0, 1080.0])
///     .position([0.0, 2.0, -10.0])
///     .near(1.0)
///     .build()?;
/// let ray = camera.ray([960.0, 540.0]);
/// assert_eq!((ray.origin(), ray.direction()), ([0.0, 2.0, -9.0], [0.0, 0.0, 1.0]));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub(crate) lens: Lens,
    pixels: Option<PixelGrid>,
}

impl Camera {
    /// Unity's overlay canvas: the point (x, y) gives a ray from (x, y, −100) along +z.
    pub const fn overlay() -> Self {
        Self { lens: Lens::OVERLAY, pixels: None }
    }

    /// Starts a camera described as in Unity. `viewport` is (x, y, width, height) in pixels.
    pub fn unity(viewport: impl Into<[f32; 4]>) -> UnityCamera {
        UnityCamera::new(viewport.into())
    }

    /// Starts a camera from a renderer's column-major matrices, whose depth runs over 0..1.
    /// `viewport` is (x, y, width, height) in physical pixels.
    pub fn matrices(
        view: [f32; 16],
        projection: [f32; 16],
        depth: Depth,
        viewport: impl Into<[f32; 4]>,
    ) -> MatrixCamera {
        MatrixCamera::new(view, projection, depth, viewport.into())
    }

    /// The ray through a screen point, which may lie outside the viewport.
    pub fn ray(&self, point: impl Into<[f32; 2]>) -> Ray {
        self.lens.point_ray(point.into()).0
    }

    /// The columns and rows of [`Rays::pixels`](crate::Rays::pixels). The overlay has none.
    pub fn resolution(&self) -> Option<[u32; 2]> {
        self.pixels.map(|grid| [grid.columns, grid.len / grid.columns])
    }

    #[inline]
    pub(crate) fn pixel_grid(&self) -> Result<PixelGrid> {
        let problem = "does not exist on the overlay; cast points, or pixels of another camera";
        self.pixels.ok_or_else(|| Flaw::new("viewport", problem).of("camera"))
    }

    pub(crate) fn in_physical_pixels(mut self) -> Self {
        self.lens.scale_factor = 1.0;
        self
    }
}
