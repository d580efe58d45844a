use std::array::from_fn;

use super::double::{self, Vector, widen};
use crate::error::Flaw;

/// Where a shape is: scaled, then rotated, then moved to its position.
///
/// ```
/// let mirrored = planecast::Transform::at([0.0, 1.0, 5.0]).with_scale([-1.0, 1.0, 1.0]);
/// assert_eq!(mirrored.rotation(), [0.0, 0.0, 0.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Leaves a shape as it is.
    pub const IDENTITY: Self =
        Self { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };

    /// At `position`, neither rotated nor scaled.
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// Sets the position.
    #[must_use]
    pub fn with_position(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation, a quaternion `(x, y, z, w)`. Scenes and cameras normalise it.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { rotation: rotation.into(), ..self }
    }

    /// Sets the scale on each local axis. A negative one mirrors.
    #[must_use]
    pub fn with_scale(self, scale: impl Into<[f32; 3]>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// The position.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// The rotation, as it was given.
    pub fn rotation(&self) -> [f32; 4] {
        self.rotation
    }

    /// The scale.
    pub fn scale(&self) -> [f32; 3] {
        self.scale
    }

    pub(crate) fn check(&self) -> Result<(), Flaw> {
        Flaw::check_finite("position", &self.position)?;
        Flaw::check_finite("rotation", &self.rotation)?;
        Flaw::check_finite("scale", &self.scale)?;
        if self.rotation == [0.0; 4] {
            return Err(Flaw::new("rotation", "is a zero quaternion; use [0, 0, 0, 1] for none"));
        }
        Ok(())
    }

    /// The local x, y and z axes in the world, each of length 1.
    pub(crate) fn axes(&self) -> [Vector; 3] {
        let [x, y, z, w] = self.rotation.map(f64::from);
        // Dividing last, with no square root, keeps quarter turns exact.
        let norm = (x * x + y * y) + (z * z + w * w);
        let twice = |value: f64| 2.0 * value / norm;
        [
            [1.0 - twice(y * y + z * z), twice(x * y + w * z), twice(x * z - w * y)],
            [twice(x * y - w * z), 1.0 - twice(x * x + z * z), twice(y * z + w * x)],
            [twice(x * z + w * y), twice(y * z - w * x), 1.0 - twice(x * x + y * y)],
        ]
    }

    /// A function from local points to world points.
    pub(crate) fn local_to_world(&self) -> impl Fn(Vector) -> Vector + use<> {
        let (axes, position) = (self.axes(), widen(self.position));
        let scaled = from_fn(|i| double::scale(axes[i], self.scale[i].into()));
        move |local| double::add(position, double::along(&scaled, local))
    }

    /// The rows of the matrix from world offsets to local ones. An axis scaled to nothing has a
    /// zero row.
    pub(crate) fn inverse_rows(&self) -> [Vector; 3] {
        let axes = self.axes();
        from_fn(|i| match f64::from(self.scale[i]) {
            0.0 => [0.0; 3],
            scale => axes[i].map(|value| value / scale),
        })
    }
}
