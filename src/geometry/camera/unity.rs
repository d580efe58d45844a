use super::Camera;
use super::lens::Frustum;
use crate::error::{Flaw, Result};
use crate::geometry::Transform;
use crate::geometry::double::widen;

/// Builds a [`Camera`] from Unity's settings. Start with [`Camera::unity`].
///
/// The defaults are Unity's: at the origin, looking along +z, with a field of view of 60°, a near
/// plane at 0.3 and a far plane at 1000.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct UnityCamera {
    transform: Transform,
    viewport: [f32; 4],
    projection: Projection,
    near: f32,
    far: f32,
}

#[derive(Clone, Copy, Debug)]
enum Projection {
    Perspective { fov_degrees: f32 },
    Orthographic { size: f32 },
}

impl UnityCamera {
    pub(super) fn new(viewport: [f32; 4]) -> Self {
        let projection = Projection::Perspective { fov_degrees: 60.0 };
        Self { transform: Transform::IDENTITY, viewport, projection, near: 0.3, far: 1000.0 }
    }

    /// Sets where the camera is.
    pub fn position(self, position: impl Into<[f32; 3]>) -> Self {
        Self { transform: self.transform.with_position(position), ..self }
    }

    /// Sets the rotation, a quaternion `(x, y, z, w)`, which is normalised.
    pub fn rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { transform: self.transform.with_rotation(rotation), ..self }
    }

    /// Chooses a perspective projection with this vertical field of view.
    pub fn fov_degrees(self, fov_degrees: f32) -> Self {
        Self { projection: Projection::Perspective { fov_degrees }, ..self }
    }

    /// Chooses an orthographic projection. `size` is **half** the height of the view.
    pub fn orthographic_size(self, size: f32) -> Self {
        Self { projection: Projection::Orthographic { size }, ..self }
    }

    /// Sets the distance of the near plane, where rays start.
    pub fn near(self, near: f32) -> Self {
        Self { near, ..self }
    }

    /// Sets the distance of the far plane, which may be infinite.
    pub fn far(self, far: f32) -> Self {
        Self { far, ..self }
    }

    /// Makes the camera.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the field, for a non-finite value, a zero
    /// quaternion, an empty viewport, a near plane not before the far one, or a field of view
    /// outside (0°, 180°).
    pub fn build(&self) -> Result<Camera> {
        self.camera().map_err(|flaw| flaw.of("camera"))
    }

    fn camera(&self) -> Result<Camera, Flaw> {
        self.transform.check()?;
        Flaw::check_finite("near", &[self.near])?;
        if self.far.is_nan() || self.far <= self.near {
            let problem = format!("is {}; put it beyond `near`, which is {}", self.far, self.near);
            return Err(Flaw::new("far", problem));
        }
        let position = widen(self.transform.position());
        self.frustum()?.into_camera(&self.transform.axes(), position, self.viewport, true)
    }

    fn frustum(&self) -> Result<Frustum, Flaw> {
        let near = f64::from(self.near);
        let aspect = f64::from(self.viewport[2]) / f64::from(self.viewport[3]);
        let window = |depth: f64, half_height: f64| {
            [[0.0, 0.0, depth], [half_height * aspect, 0.0, 0.0], [0.0, half_height, 0.0]]
        };
        let (origin, direction) = match self.projection {
            Projection::Perspective { fov_degrees } => {
                Flaw::check_positive("near", self.near)?;
                if !(fov_degrees > 0.0 && fov_degrees < 180.0) {
                    let problem = format!("is {fov_degrees}; use an angle between 0 and 180");
                    return Err(Flaw::new("fov_degrees", problem));
                }
                let slope = (f64::from(fov_degrees).to_radians() / 2.0).tan();
                (window(near, near * slope), window(1.0, slope))
            }
            Projection::Orthographic { size } => {
                Flaw::check_positive("orthographic_size", size)?;
                (window(near, size.into()), window(1.0, 0.0))
            }
        };
        Ok(Frustum { origin, direction, depth_range: f64::from(self.far) - near })
    }
}
