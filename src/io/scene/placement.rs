//! Where a file puts a shape, and where that is from an origin.

use crate::geometry::double::{self, Vector, narrow};
use crate::io::model::Affine;
use crate::{Origin, Transform};

pub struct Placement {
    pub affine: Affine,
    /// The same numbers, each rounded to f32.
    rounded: Transform,
}

impl Placement {
    pub fn from_parts(position: Vector, rotation: [f64; 4], scale: Vector) -> Self {
        let rounded = Transform::at(narrow(position))
            .with_rotation(rotation.map(|value| value as f32))
            .with_scale(narrow(scale));
        Self { affine: Affine::from_parts(position, rotation, scale), rounded }
    }

    pub fn from_matrix(matrix: [f64; 16]) -> crate::Result<Self> {
        let rounded = Transform::from_matrix(matrix.map(|value| value as f32))?;
        Ok(Self { affine: Affine::from_matrix(matrix), rounded })
    }

    pub fn from_affine(affine: Affine) -> crate::Result<Self> {
        if affine == Affine::IDENTITY {
            return Ok(Self { affine, rounded: Transform::IDENTITY });
        }
        Self::from_matrix(affine.to_matrix())
    }

    /// The transform in a scene at `origin`, for a shape whose points were measured from `zero`.
    pub fn transform(&self, zero: Origin, origin: Origin) -> Transform {
        // The scene names the faulty value only if it has not spread to the position.
        if self.rounded.check().is_err() {
            return self.rounded;
        }
        let position = match zero == Origin::ZERO {
            true => self.affine.translation,
            false => self.affine.apply(zero.position()),
        };
        self.rounded.with_position(origin.point(position))
    }

    /// Whether the translation cancels most of a point's distance from zero.
    pub fn brings_back(&self, point: Vector) -> bool {
        let unmoved = double::along(&self.affine.columns, point);
        2.0 * double::length(self.affine.apply(point)) < double::length(unmoved)
    }
}
