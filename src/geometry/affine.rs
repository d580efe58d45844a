//! Placements in f64, which hold map coordinates and long chains of nodes.

use std::array::from_fn;

use super::double::{self, Vector};
use super::matrix::{self, Matrix};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    pub columns: Matrix,
    pub translation: Vector,
}

impl Affine {
    pub const IDENTITY: Self = Self { columns: matrix::IDENTITY, translation: [0.0; 3] };

    /// Scales, rotates and then moves. A zero quaternion gives NaN.
    pub fn from_parts(translation: Vector, rotation: [f64; 4], scale: Vector) -> Self {
        let axes = matrix::axes_of(rotation);
        Self { columns: from_fn(|i| double::scale(axes[i], scale[i])), translation }
    }

    #[cfg(feature = "io")]
    pub fn from_optional_parts(
        translation: Option<Vector>,
        rotation: Option<[f64; 4]>,
        scale: Option<Vector>,
    ) -> Self {
        let rotation = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        Self::from_parts(translation.unwrap_or([0.0; 3]), rotation, scale.unwrap_or([1.0; 3]))
    }

    /// From a column-major matrix, whose last row is not looked at.
    pub fn from_matrix(matrix: [f64; 16]) -> Self {
        let column = |index: usize| from_fn(|row| matrix[4 * index + row]);
        Self { columns: from_fn(column), translation: column(3) }
    }

    pub fn to_matrix(self) -> [f64; 16] {
        from_fn(|index| match (index / 4, index % 4) {
            (column, 3) => f64::from(column == 3),
            (3, row) => self.translation[row],
            (column, row) => self.columns[column][row],
        })
    }

    #[inline]
    pub fn apply(&self, point: Vector) -> Vector {
        double::add(double::along(&self.columns, point), self.translation)
    }

    /// The point that it takes to `image`, unless it flattens.
    pub fn preimage(&self, image: Vector) -> Option<Vector> {
        let offset = double::sub(image, self.translation);
        let point = matrix::inverse_rows(&self.columns).map(|row| double::dot(row, offset));
        point.iter().all(|value| value.is_finite()).then_some(point)
    }

    pub fn is_mirrored(&self) -> bool {
        matrix::mirrors(&self.columns)
    }

    /// Applies `inner` first.
    #[cfg(feature = "io")]
    pub fn after(&self, inner: &Self) -> Self {
        let columns = inner.columns.map(|column| double::along(&self.columns, column));
        Self { columns, translation: self.apply(inner.translation) }
    }

    /// What one coordinate of the result takes from each of a point's.
    pub fn row(&self, axis: usize) -> Vector {
        self.columns.map(|column| column[axis])
    }
}
