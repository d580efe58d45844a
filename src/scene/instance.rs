//! A placed mesh as rays meet it: each ray is taken into the space of the mesh's tree.
//!
//! That needs an inverse. A transform that has none, or one that would magnify rounding, is baked
//! into a copy of the mesh instead.

use std::array::from_fn;

use super::Mesh;
use crate::error::Flaw;
use crate::geometry::Transform;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::matrix::{self, Matrix};

/// Taking a ray through the inverse magnifies its rounding by about the reciprocal of the volume
/// between the matrix's unit columns.
const LEAST_VOLUME: f64 = 1.0 / 64.0;

pub(crate) struct Instance {
    /// The mesh that was placed, or its baked copy.
    pub mesh: Mesh,
    /// Where the [centre](super::mesh::MeshData::centre) of its tree is in the world.
    pub position: Vector,
    /// The rows of the matrix from world offsets to the tree's.
    pub inverse_rows: [Vector; 3],
    columns: Matrix,
}

impl Instance {
    /// `None` if it has no area, so that nothing can hit it. `transform` must have passed its check.
    pub fn new(mesh: &Mesh, transform: &Transform) -> Result<Option<Self>, Flaw> {
        let unit = matrix::unit_columns(&transform.columns());
        let has_area =
            matrix::cofactors(&unit).iter().any(|&it| double::length(it) > matrix::ROUNDING);
        if !has_area || mesh.triangles().is_empty() {
            return Ok(None);
        }
        let position = transform.local_to_world()(widen(mesh.0.centre));
        if matrix::determinant(&unit).abs() >= LEAST_VOLUME {
            return Ok(Some(Self::at(position, mesh.clone(), transform)));
        }
        let (inner, outer) = split(transform, &unit);
        let baked = mesh.baked(&inner).ok_or_else(Flaw::beyond_f32)?;
        let offset = double::along(&outer.columns(), widen(baked.0.centre));
        Ok(Some(Self::at(double::add(position, offset), baked, &outer)))
    }

    fn at(position: Vector, mesh: Mesh, transform: &Transform) -> Self {
        let (inverse_rows, columns) = (transform.inverse_rows(), transform.columns());
        Self { mesh, position, inverse_rows, columns }
    }

    pub fn to_world(&self, in_tree: Vector) -> Vector {
        double::add(self.position, double::along(&self.columns, in_tree))
    }
}

/// What to bake into the vertices, and the rest, which has a good inverse and does any mirroring.
fn split(transform: &Transform, unit_columns: &Matrix) -> (Matrix, Transform) {
    if transform.is_matrix() {
        let sign = if transform.is_mirrored() { -1.0 } else { 1.0 };
        let inner = transform.columns().map(|[x, y, z]| [sign * x, y, z]);
        return (inner, Transform::IDENTITY.with_scale([sign as f32, 1.0, 1.0]));
    }
    // Only the flattening is baked, so that the copy serves however the shape turns and grows.
    let (scale, is_flat) = (transform.scale(), unit_columns.map(|column| column == [0.0; 3]));
    let largest = scale.iter().fold(0.0, |largest, it| it.abs().max(largest));
    let stand_in = |scale: f32| if scale < 0.0 { -largest } else { largest };
    let outer: [f32; 3] = from_fn(|i| if is_flat[i] { stand_in(scale[i]) } else { scale[i] });
    (
        from_fn(|i| if is_flat[i] { [0.0; 3] } else { matrix::IDENTITY[i] }),
        transform.with_scale(outer),
    )
}
