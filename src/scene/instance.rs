//! A placed mesh as rays meet it: each ray is taken into the space of the mesh's tree.
//!
//! That needs an inverse. A transform that has none, or one that would magnify rounding, is baked
//! into a copy of the mesh instead.

use std::array::from_fn;

use super::Mesh;
use super::bvh::{EMPTY, WIDTH};
use crate::error::Flaw;
use crate::geometry::Transform;
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::matrix::{self, Matrix, has_good_inverse};
use crate::stop::Stop;

pub(crate) struct Instance {
    /// The copy that stands in for the mesh, if one is needed.
    pub baked: Option<Mesh>,
    /// Where the [centre](super::mesh::MeshData::centre) of its tree is in the world.
    pub position: Vector,
    /// The rows of the matrix from world offsets to the tree's.
    pub inverse_rows: [Vector; 3],
    pub columns: Matrix,
    is_shifted: bool,
}

impl Instance {
    /// `None` if it has no area, so that nothing can hit it. `transform` must have passed its check.
    pub fn new(mesh: &Mesh, transform: &Transform) -> Result<Option<Self>, Flaw> {
        if mesh.is_empty() {
            return Ok(None);
        }
        if let Some((columns, inverse_rows)) = transform.plain_matrices() {
            let offset = double::along(&columns, widen(mesh.0.centre()));
            let is_shifted = transform.position() != [0.0; 3];
            let position = double::add(widen(transform.position()), offset);
            return Ok(Some(Self { baked: None, position, inverse_rows, columns, is_shifted }));
        }
        let unit = matrix::unit_columns(&transform.columns());
        if !has_area(&unit) {
            return Ok(None);
        }
        let position = transform.local_to_world()(widen(mesh.0.centre()));
        let Some((inner, outer)) = split(transform, &unit) else {
            return Ok(Some(Self::at(position, None, transform)));
        };
        let baked = mesh.baked(&inner, Stop::NEVER)?;
        let offset = double::along(&outer.columns(), widen(baked.0.centre()));
        Ok(Some(Self::at(double::add(position, offset), Some(baked), &outer)))
    }

    /// What a mesh at `transform` needs baked into a copy, if anything.
    pub fn baked_part(transform: &Transform) -> Option<Matrix> {
        let unit = matrix::unit_columns(&transform.columns());
        split(transform, &unit).filter(|_| has_area(&unit)).map(|(inner, _)| inner)
    }

    fn at(position: Vector, baked: Option<Mesh>, transform: &Transform) -> Self {
        let (inverse_rows, columns) = (transform.inverse_rows(), transform.columns());
        let is_shifted = baked.is_some() || transform.position() != [0.0; 3];
        Self { baked, position, inverse_rows, columns, is_shifted }
    }

    /// Whether the mesh stands where its vertices are.
    pub fn is_in_place(&self) -> bool {
        !self.is_shifted && self.columns == matrix::IDENTITY
    }

    /// The least and the greatest corner of a box in the world around `mesh`, which rays meet.
    pub fn extremes(&self, mesh: &Mesh) -> [Vector; 2] {
        let (mut low, mut high) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
        // The boxes one level down fit a rotated mesh more tightly than its own box.
        let (root, sorted) =
            (mesh.0.tree().top(), |a: f64, b: f64| if a < b { (a, b) } else { (b, a) });
        for lane in (0..WIDTH).filter(|&lane| root.links[lane] != EMPTY) {
            let (mut least, mut most) = ([0.0; 3], [0.0; 3]);
            for (axis, column) in self.columns.iter().enumerate() {
                let (min, max) =
                    (f64::from(root.sides[axis][lane]), f64::from(root.sides[3 + axis][lane]));
                for i in 0..3 {
                    let (near, far) = sorted(column[i] * min, column[i] * max);
                    (least[i], most[i]) = (least[i] + near, most[i] + far);
                }
            }
            for i in 0..3 {
                (low[i], high[i]) = (sorted(low[i], least[i]).0, sorted(high[i], most[i]).1);
            }
        }
        [double::add(self.position, low), double::add(self.position, high)]
    }

    pub fn to_world(&self, in_tree: Vector) -> Vector {
        double::add(self.position, double::along(&self.columns, in_tree))
    }
}

fn has_area(unit: &Matrix) -> bool {
    matrix::cofactors(unit).iter().any(|&it| double::length(it) > matrix::ROUNDING)
}

/// What to bake into the vertices, and the rest, which has a good inverse and does any mirroring.
/// `None` if the whole has one. `unit` is its unit columns.
fn split(transform: &Transform, unit: &Matrix) -> Option<(Matrix, Transform)> {
    if has_good_inverse(unit) {
        return None;
    }
    // Where it can be, only the flattening is baked, so that one copy serves however the shape turns.
    let is_flat = unit.map(|column| column == [0.0; 3]);
    if let Some(outer) = unflattened(transform, unit, is_flat) {
        return Some((from_fn(|i| if is_flat[i] { [0.0; 3] } else { matrix::IDENTITY[i] }), outer));
    }
    let sign = if transform.is_mirrored() { -1.0 } else { 1.0 };
    let inner = transform.columns().map(|[x, y, z]| [sign * x, y, z]);
    Some((inner, Transform::IDENTITY.with_scale([sign as f32, 1.0, 1.0])))
}

/// The transform with a thickness along its flat axis, if that gives it a good inverse.
fn unflattened(transform: &Transform, unit: &Matrix, is_flat: [bool; 3]) -> Option<Transform> {
    let largest = |values: &[f32]| values.iter().fold(0.0, |largest, it| it.abs().max(largest));
    if !transform.is_matrix() {
        let scale = transform.scale();
        let stand_in = |it: f32| if it < 0.0 { -largest(&scale) } else { largest(&scale) };
        let scale: [f32; 3] = from_fn(|i| if is_flat[i] { stand_in(scale[i]) } else { scale[i] });
        return Some(transform.with_scale(scale));
    }
    let (axis, mut filled) = (is_flat.iter().position(|&it| it)?, transform.matrix());
    let normal = matrix::cofactors(unit)[axis];
    let column = narrow(double::scale(normal, largest(&filled[..12]).into()));
    filled[4 * axis..][..3].copy_from_slice(&column);
    Transform::from_matrix(filled)
        .ok()
        .filter(|it| has_good_inverse(&matrix::unit_columns(&it.columns())))
}
