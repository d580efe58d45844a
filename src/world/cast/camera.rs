//! A camera whose place is in f64.

use crate::error::Result;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::{Affine, Camera, MatrixCamera, Origin, Ray, UnityCamera};

/// A [`Camera`] anywhere in a [`World`](crate::World).
#[derive(Clone, Copy, Debug)]
pub struct WorldCamera {
    settings: Settings,
    pub(super) eye: Origin,
    /// The camera in a scene whose origin is the eye.
    pub(super) at_eye: Camera,
    /// The unit normal of the near plane, away from the eye.
    axis: Vector,
}

#[derive(Clone, Copy, Debug)]
enum Settings {
    Overlay,
    Unity(UnityCamera, Vector),
    Matrices(MatrixCamera, [f64; 16]),
}

impl WorldCamera {
    /// As [`Camera::overlay`]. Its points are places in the world.
    pub const fn overlay() -> Self {
        Self {
            settings: Settings::Overlay,
            eye: Origin::ZERO,
            at_eye: Camera::overlay(),
            axis: [0.0, 0.0, 1.0],
        }
    }

    /// A camera with these settings, but at `position`.
    ///
    /// # Errors
    /// Those of [`UnityCamera::build`].
    pub fn unity(settings: UnityCamera, position: impl Into<[f64; 3]>) -> Result<Self> {
        let position = position.into();
        Self::new(Settings::Unity(settings, position), position)
    }

    /// A camera with these settings, but with `view` as its column-major view matrix.
    ///
    /// # Errors
    /// Those of [`MatrixCamera::build`].
    pub fn matrices(settings: MatrixCamera, view: [f64; 16]) -> Result<Self> {
        let eye = Affine::from_matrix(view).preimage([0.0; 3]);
        Self::new(Settings::Matrices(settings, view), eye.unwrap_or_default())
    }

    fn new(settings: Settings, eye: Vector) -> Result<Self> {
        // A faulty value is named before it can spread to the eye.
        let unchecked = Self { settings, ..Self::overlay() };
        unchecked.at(Origin::ZERO)?;
        let eye = Origin::new(eye)?;
        let at_eye = unchecked.at(eye)?;
        Ok(Self { settings, eye, at_eye, axis: axis_of(&at_eye) })
    }

    /// The camera in a scene at `origin`. An overlay's points must be measured from there too.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is too far from there for f32.
    pub fn at(&self, origin: Origin) -> Result<Camera> {
        match self.settings {
            Settings::Overlay => {
                let mut camera = Camera::overlay();
                let depth = &mut camera.lens.origin[0][2];
                *depth = (f64::from(*depth) - origin.position()[2]) as f32;
                Ok(camera)
            }
            Settings::Unity(settings, position) => {
                settings.position(origin.point(position)).build()
            }
            Settings::Matrices(settings, view) => settings.with_view(origin.view(view)).build(),
        }
    }

    /// Where it is, and the camera in a scene whose origin is there.
    pub fn at_its_eye(&self) -> (Origin, &Camera) {
        (self.eye, &self.at_eye)
    }

    /// How far along the axis the point at `t` is, on a ray that is measured from the eye.
    #[inline]
    pub(super) fn depth(&self, ray: &Ray, t: f32) -> f32 {
        let along = |vector| double::dot(self.axis, widen(vector));
        (along(ray.origin()) + f64::from(t) * along(ray.direction())) as f32
    }

    pub(crate) fn is_overlay(&self) -> bool {
        matches!(self.settings, Settings::Overlay)
    }
}

/// The middle pixel's ray would not do, since a lens may be shifted.
fn axis_of(camera: &Camera) -> Vector {
    let terms = |terms: [[f32; 4]; 3]| terms.map(|[x, y, z, _]| widen([x, y, z]));
    let (origin, direction) = (terms(camera.lens.origin), terms(camera.lens.direction));
    let [_, per_x, per_y] = if direction[1] == [0.0; 3] { origin } else { direction };
    let normal = double::unit(double::cross(per_x, per_y));
    double::scale(normal, double::dot(normal, direction[0]).signum())
}
