//! A tree's boxes as seen from the world. A placement keeps a ray's `t`, but not distances, so only the
//! boxes are tested in a mesh's own space. Its triangles are taken out into the world.

use std::array::from_fn;

use crate::geometry::double::{self, Vector, widen};
use crate::geometry::matrix::{self, IDENTITY, Matrix};
use crate::scene::record::ShapeRecord;
use crate::scene::{Instance, ShapeId, Store};

#[derive(Clone, Copy)]
pub struct Space {
    pub position: Vector,
    pub columns: Matrix,
    pub rows: Matrix,
    /// The most that each coordinate changes over a unit of the world.
    pub gains: Vector,
    /// Gaps to a box, times these, are a vector no longer than the way to the box. Without shear it is
    /// just as long.
    pub weights: Vector,
    pub is_turned: bool,
    is_mirrored: bool,
}

impl Space {
    pub const WORLD: Self = Self {
        position: [0.0; 3],
        columns: IDENTITY,
        rows: IDENTITY,
        gains: [1.0; 3],
        weights: [1.0; 3],
        is_turned: false,
        is_mirrored: false,
    };

    /// That of a mesh in the scene's tree.
    pub fn of(store: &Store, record: &ShapeRecord) -> Option<Self> {
        let frame = record.mesh_frame();
        if frame.is_moved == 0.0 {
            return Some(Self { position: widen(frame.rows.map(|row| row[3])), ..Self::WORLD });
        }
        let shape = store.shapes.get(ShapeId::new(record.id))?;
        let Instance { position, inverse_rows: rows, columns, .. } =
            Instance::new(shape.geometry().mesh()?, &shape.transform()?).ok()??;
        let gains = rows.map(double::length);
        let cosine = |i: usize| {
            let j = (i + 1) % 3;
            (double::dot(rows[i], rows[j]) / (gains[i] * gains[j])).abs()
        };
        // Gershgorin's bound on how much the three gaps can repeat one another.
        let [a, b, c]: Vector = from_fn(cosine);
        let overlap = (1.0 + (a + b).max(b + c).max(c + a)).sqrt();
        Some(Self {
            position,
            columns,
            rows,
            gains,
            weights: gains.map(|gain| (gain * overlap).recip()),
            is_turned: columns != IDENTITY,
            is_mirrored: matrix::determinant(&columns) < 0.0,
        })
    }

    #[inline(always)]
    pub fn turn_in(&self, vector: Vector) -> Vector {
        let ([x, y, z], dot) = (self.rows, double::dot);
        if self.is_turned { [dot(x, vector), dot(y, vector), dot(z, vector)] } else { vector }
    }

    /// A corner of the tree's as it is seen from a point of the world.
    #[inline(always)]
    pub fn corner(&self, corner: [f32; 3], point: Vector) -> Vector {
        double::add(double::along(&self.columns, widen(corner)), double::sub(self.position, point))
    }

    /// −1 if its triangles' fronts are those that they wind away from.
    pub fn handedness(&self) -> f64 {
        if self.is_mirrored { -1.0 } else { 1.0 }
    }
}
