use std::array::from_fn;

use super::double::{self, Vector, narrow, widen};
use super::matrix::{self, Matrix, axes_of, mirrors};
use crate::error::{Flaw, Result};

/// Where a shape is: scaled, then rotated, then moved to its position. Or any affine
/// [matrix](Transform::from_matrix).
///
/// ```
/// let mirrored = planecast::Transform::at([0.0, 1.0, 5.0]).with_scale([-1.0, 1.0, 1.0]);
/// assert_eq!(mirrored.rotation(), [0.0, 0.0, 0.0, 1.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    position: [f32; 3],
    linear: Linear,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Linear {
    Parts(Parts),
    /// By column.
    Matrix([[f32; 3]; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Parts {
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
    pub const IDENTITY: Self = Self {
        position: [0.0; 3],
        linear: Linear::Parts(Parts { rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }),
    };

    /// At `position`, neither rotated nor scaled.
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        Self::IDENTITY.with_position(position)
    }

    /// Any affine matrix, column-major as in glTF and glam's `to_cols_array`.
    ///
    /// It may mirror, flatten or shear, as a node does that is turned under a stretched parent. A
    /// scene refuses a sheared rectangle.
    ///
    /// ```
    /// use glam::{Mat4, Vec3};
    ///
    /// let sheared = Mat4::from_scale(Vec3::new(3.0, 1.0, 1.0)) * Mat4::from_rotation_z(0.8);
    /// let transform = planecast::Transform::from_matrix(sheared.to_cols_array())?;
    /// assert_eq!(transform.matrix(), sheared.to_cols_array());
    /// # Ok::<(), planecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a non-finite value, or a last row other than
    /// 0, 0, 0, 1.
    pub fn from_matrix(matrix: [f32; 16]) -> Result<Self> {
        Flaw::check_finite("matrix", &matrix).map_err(|flaw| flaw.of("transform"))?;
        // A matrix that was inverted in f32 is affine only to within rounding.
        let last_row = [matrix[3], matrix[7], matrix[11], matrix[15] - 1.0];
        if last_row.iter().any(|value| value.abs() > 1e-6) {
            let problem = "does not end in the row 0, 0, 0, 1; pass an affine matrix, column-major";
            return Err(Flaw::new("matrix", problem).of("transform"));
        }
        let [x, y, z, position] = from_fn(|column| from_fn(|row| matrix[4 * column + row]));
        Ok(Self { position, linear: Linear::Matrix([x, y, z]) })
    }

    /// Sets the position.
    #[must_use]
    pub fn with_position(self, position: impl Into<[f32; 3]>) -> Self {
        Self { position: position.into(), ..self }
    }

    /// Sets the rotation, a quaternion `(x, y, z, w)`. Scenes and cameras normalise it. A matrix
    /// loses its shear.
    #[must_use]
    pub fn with_rotation(self, rotation: impl Into<[f32; 4]>) -> Self {
        Self { linear: Linear::Parts(Parts { rotation: rotation.into(), ..self.parts() }), ..self }
    }

    /// Sets the scale on each local axis. A negative one mirrors. A matrix loses its shear.
    #[must_use]
    pub fn with_scale(self, scale: impl Into<[f32; 3]>) -> Self {
        Self { linear: Linear::Parts(Parts { scale: scale.into(), ..self.parts() }), ..self }
    }

    pub(crate) fn with_columns(self, columns: [[f32; 3]; 3]) -> Self {
        Self { linear: Linear::Matrix(columns), ..self }
    }

    /// The position.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// The rotation as it was given, or the one nearest to a matrix.
    #[inline]
    pub fn rotation(&self) -> [f32; 4] {
        self.parts().rotation
    }

    /// The scale. A matrix's is along the axes of its [rotation](Transform::rotation), and negative
    /// in x if it mirrors.
    pub fn scale(&self) -> [f32; 3] {
        self.parts().scale
    }

    /// The whole transform, column-major.
    pub fn matrix(&self) -> [f32; 16] {
        let [x, y, z] = self.columns().map(narrow);
        let columns = [(x, 0.0), (y, 0.0), (z, 0.0), (self.position, 1.0)];
        bytemuck::cast(columns.map(|([x, y, z], w)| [x, y, z, w]))
    }

    #[inline]
    fn parts(&self) -> Parts {
        match self.linear {
            Linear::Parts(parts) => parts,
            Linear::Matrix(columns) => Parts::nearest(columns.map(widen)),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Flaw> {
        Flaw::check_finite("position", &self.position)?;
        let Parts { rotation, scale } = match self.linear {
            Linear::Parts(parts) => parts,
            Linear::Matrix(columns) => return Flaw::check_finite("matrix", columns.as_flattened()),
        };
        Flaw::check_finite("rotation", &rotation)?;
        Flaw::check_finite("scale", &scale)?;
        if rotation == [0.0; 4] {
            return Err(Flaw::new("rotation", "is a zero quaternion; use [0, 0, 0, 1] for none"));
        }
        Ok(())
    }

    pub(crate) fn is_matrix(&self) -> bool {
        matches!(self.linear, Linear::Matrix(_))
    }

    /// A zero scale counts as positive.
    pub(crate) fn is_mirrored(&self) -> bool {
        match self.linear {
            Linear::Parts(parts) => parts.scale.iter().filter(|&&it| it < 0.0).count() % 2 == 1,
            Linear::Matrix(columns) => mirrors(&columns.map(widen)),
        }
    }

    /// The rotation's x, y and z axes in the world, each of length 1.
    #[inline]
    pub(crate) fn axes(&self) -> Matrix {
        axes_of(self.rotation().map(f64::from))
    }

    /// Where the local x, y and z axes go.
    #[inline]
    pub(crate) fn columns(&self) -> Matrix {
        match self.linear {
            Linear::Parts(Parts { scale, .. }) => {
                let axes = self.axes();
                from_fn(|i| double::scale(axes[i], scale[i].into()))
            }
            Linear::Matrix(columns) => columns.map(widen),
        }
    }

    /// The [columns](Self::columns) and the [inverse rows](Self::inverse_rows) of a rotation with a
    /// scale that flattens nothing. It is the quick way for what most shapes have.
    #[inline]
    pub(crate) fn plain_matrices(&self) -> Option<(Matrix, [Vector; 3])> {
        let Linear::Parts(Parts { scale, .. }) = self.linear else { return None };
        let (axes, factors) = (self.axes(), widen(scale));
        scale.iter().all(|it| it.is_normal()).then(|| {
            let columns = from_fn(|i| double::scale(axes[i], factors[i]));
            (columns, from_fn(|i| axes[i].map(|value| value / factors[i])))
        })
    }

    /// A function from local points to world points.
    pub(crate) fn local_to_world(&self) -> impl Fn(Vector) -> Vector + use<> {
        let (columns, position) = (self.columns(), widen(self.position));
        move |local| double::add(position, double::along(&columns, local))
    }

    /// The rows of the matrix from world offsets to local ones. An axis scaled to nothing has a
    /// zero row. A matrix must have an inverse.
    pub(crate) fn inverse_rows(&self) -> [Vector; 3] {
        let Linear::Parts(Parts { scale, .. }) = self.linear else {
            return matrix::inverse_rows(&self.columns());
        };
        let axes = self.axes();
        from_fn(|i| match f64::from(scale[i]) {
            0.0 => [0.0; 3],
            scale => axes[i].map(|value| value / scale),
        })
    }

    /// The rotation and scale that place the local xy plane as this does, but for any shear within
    /// that plane. The z axis stays on its side.
    pub(crate) fn of_xy_plane(&self) -> Self {
        let Linear::Matrix(columns) = self.linear else { return *self };
        let [x, y, _] = columns.map(widen);
        let side = if self.is_mirrored() { -1.0 } else { 1.0 };
        let z = matrix::unit_columns(&[x, y, double::scale(double::cross(x, y), side)])[2];
        Self { linear: Linear::Parts(Parts::nearest([x, y, z])), ..*self }
    }
}

impl Parts {
    fn nearest(columns: Matrix) -> Self {
        let (rotation, scale) = matrix::nearest_parts(&columns);
        Self { rotation: rotation.map(|value| value as f32), scale: narrow(scale) }
    }
}
