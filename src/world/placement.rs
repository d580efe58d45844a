//! Where a shape is in a world, and where that is from an origin.

use crate::error::Result;
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::matrix::{self, Matrix};
use crate::geometry::{Affine, Origin, Transform};
use crate::scene::Instance;

/// A [`Transform`] in f64: scaled, then rotated, then moved. Or any affine matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Placement {
    position: Vector,
    linear: Linear,
}

/// The two round differently, so each is kept as it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Linear {
    Parts([f64; 4], Vector),
    Matrix(Matrix),
}

impl Placement {
    /// Leaves a shape as it is.
    pub const IDENTITY: Self =
        Self { position: [0.0; 3], linear: Linear::Parts([0.0, 0.0, 0.0, 1.0], [1.0; 3]) };

    /// At `position`, neither rotated nor scaled.
    pub fn at(position: impl Into<[f64; 3]>) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// Any affine matrix, column-major.
    ///
    /// # Errors
    /// Those of [`Transform::from_matrix`].
    pub fn from_matrix(matrix: [f64; 16]) -> Result<Self> {
        Transform::from_matrix(matrix.map(|value| value as f32))?;
        Ok(Affine::from_matrix(matrix).into())
    }

    /// Sets the position.
    pub fn with_position(self, position: impl Into<[f64; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation, a quaternion `(x, y, z, w)`, which is normalised. A matrix loses its shear.
    pub fn with_rotation(self, rotation: impl Into<[f64; 4]>) -> Self {
        Self { linear: Linear::Parts(rotation.into(), self.parts().1), ..self }
    }

    /// Sets the scale on each local axis. A matrix loses its shear.
    pub fn with_scale(self, scale: impl Into<[f64; 3]>) -> Self {
        Self { linear: Linear::Parts(self.parts().0, scale.into()), ..self }
    }

    /// Where the shape's own zero is.
    pub fn position(&self) -> [f64; 3] {
        self.position
    }

    /// The whole placement, column-major.
    pub fn matrix(&self) -> [f64; 16] {
        self.affine().to_matrix()
    }

    /// Whether it has just one rotation and scale, so that setting either keeps the other. A matrix
    /// that mirrors or shears has not.
    pub fn has_parts(&self) -> bool {
        let Linear::Matrix(given) = self.linear else { return true };
        let (rotation, scale) = self.parts();
        let made = Affine::from_parts([0.0; 3], rotation, scale).columns;
        let is_close = |i: usize| {
            double::max_abs(double::sub(given[i], made[i])) <= 1e-5 * double::max_abs(scale)
        };
        matrix::determinant(&given) > 0.0 && (0..3).all(is_close)
    }

    /// Whether it is so flat that a world needs a copy of any mesh that it places.
    pub fn flattens(&self) -> bool {
        self.flattening().is_some()
    }

    /// What must be baked into that copy.
    pub(crate) fn flattening(&self) -> Option<Matrix> {
        Instance::baked_part(&self.rounded())
    }

    fn parts(&self) -> ([f64; 4], Vector) {
        match self.linear {
            Linear::Parts(rotation, scale) => (rotation, scale),
            Linear::Matrix(columns) => matrix::nearest_parts(&columns),
        }
    }

    /// Its position, rotation and scale, or its matrix.
    #[cfg(feature = "io")]
    pub(crate) fn numbers(&self) -> Vec<f64> {
        match self.linear {
            Linear::Parts(rotation, scale) => [&self.position[..], &rotation, &scale].concat(),
            Linear::Matrix(_) => self.matrix().to_vec(),
        }
    }

    pub(crate) fn affine(&self) -> Affine {
        match self.linear {
            Linear::Parts(rotation, scale) => Affine::from_parts(self.position, rotation, scale),
            Linear::Matrix(columns) => Affine { columns, translation: self.position },
        }
    }

    /// The same numbers, each rounded to f32.
    pub(crate) fn rounded(&self) -> Transform {
        let transform = Transform::at(narrow(self.position));
        match self.linear {
            Linear::Parts(rotation, scale) => {
                transform.with_rotation(rotation.map(|it| it as f32)).with_scale(narrow(scale))
            }
            Linear::Matrix(columns) => transform.with_columns(columns.map(narrow)),
        }
    }

    /// The transform in a scene at `origin`, for a shape whose points were measured from `zero`.
    pub(super) fn transform(&self, zero: Origin, origin: Origin) -> Transform {
        let position =
            if zero == Origin::ZERO { self.position } else { self.affine().apply(zero.position()) };
        self.rounded().with_position(origin.point(position))
    }
}

impl From<Affine> for Placement {
    fn from(Affine { columns, translation: position }: Affine) -> Self {
        match columns == matrix::IDENTITY {
            true => Self::at(position),
            false => Self { position, linear: Linear::Matrix(columns) },
        }
    }
}

impl From<Transform> for Placement {
    fn from(transform: Transform) -> Self {
        let linear = match transform.is_matrix() {
            true => Linear::Matrix(transform.columns()),
            false => Linear::Parts(transform.rotation().map(f64::from), widen(transform.scale())),
        };
        Self { position: widen(transform.position()), linear }
    }
}
