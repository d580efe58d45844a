//! The body of a PATCH, and the version of a scene that it leads to.

use std::sync::Arc;

use glam::{DMat4, DQuat, DVec3};
use planecast::{Geometry, Origin, ShapeId, Transform};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::json;
use crate::problem::{Problem, Result};
use crate::store::{Store, TRIANGLE_BYTES, Version, flattening};

/// Further from the origin than this, f32 steps by about a centimetre in metres.
const COARSE: f32 = 65_536.0;

#[derive(Serialize, ToSchema)]
pub struct Moved {
    /// At most one, if a shape was taken so far from the scene's origin that it is coarse there.
    warnings: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Moves {
    shapes: Vec<Move>,
}

/// A shape's new place in the world, with the keys of a scene file. What is left out stays.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Move {
    /// The shape's place in the scene file, from 0.
    id: u32,
    position: Option<[f64; 3]>,
    /// A quaternion: x, y, z, w.
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    /// Instead of those three: column-major and affine.
    matrix: Option<[f64; 16]>,
}

impl Moves {
    pub fn read(body: &[u8]) -> Result<Self> {
        json::object(body, r#"{"shapes": [{"id": 0, "position": [1, 2, 3]}]}"#)
    }

    pub fn apply(&self, old: &Version, store: &Store) -> Result<(Version, Moved)> {
        let (mut scene, file) = (old.scene.clone(), &old.source.file);
        let (mut copies, mut warnings) = (old.copies.clone().unwrap_or_default(), Vec::new());
        for change in &self.shapes {
            let id = ShapeId::new(change.id);
            let refuse = |problem: String| Problem::bad_input(format!("{id}: {problem}"));
            let unknown =
                || refuse(format!("the scene has {} shapes; count them from 0", scene.len()));
            let shape = scene.get(id).ok_or_else(unknown)?;
            let current = shape
                .transform()
                .ok_or_else(|| refuse("a plane cannot be moved; PUT the scene again".into()))?;
            let transform =
                change.transform(current, file.mesh_origin(id), file.origin()).map_err(refuse)?;
            copies.remove(&change.id);
            if let (Geometry::Mesh(mesh, _), Some(_)) = (shape.geometry(), flattening(&transform)) {
                copies.insert(
                    change.id,
                    store.charge(TRIANGLE_BYTES * mesh.triangles().len())?.into(),
                );
            }
            scene.set_transform(id, transform)?;
            if warnings.is_empty() && transform.position().iter().any(|it| it.abs() > COARSE) {
                warnings.push(format!(
                    "{id} is now so far from the scene's origin that f32 steps by 0.008 or more \
                     there; PUT the scene with ?origin= near it"
                ));
            }
        }
        let (number, source) = (store.next_number(), Arc::clone(&old.source));
        Ok((Version { scene, number, source, copies: Some(copies) }, Moved { warnings }))
    }
}

impl Move {
    /// In a scene at `origin`, for a shape whose own points are measured from `zero`.
    fn transform(
        &self,
        current: Transform,
        zero: Origin,
        origin: Origin,
    ) -> Result<Transform, String> {
        let (zero, has_parts) = (DVec3::from(zero.position()), self.parts().contains(&true));
        if let Some(columns) = self.matrix {
            if has_parts {
                return Err(
                    "`matrix` cannot go with `position`, `rotation` or `scale`; keep one".into()
                );
            }
            let matrix = DMat4::from_cols_array(&columns) * DMat4::from_translation(zero);
            return origin.transform(matrix.to_cols_array()).map_err(|error| error.to_string());
        }
        if self.rotation.is_some() != self.scale.is_some() && !has_plain_parts(current) {
            return Err(
                "its matrix mirrors or shears, so it has no rotation or scale to keep; give \
                        both, or `matrix`"
                    .into(),
            );
        }
        let mut new = current;
        new = self.rotation.map_or(new, |it| new.with_rotation(it.map(|value| value as f32)));
        new = self.scale.map_or(new, |it| new.with_scale(it.map(|value| value as f32)));
        if zero == DVec3::ZERO {
            return Ok(self.position.map_or(new, |it| new.with_position(origin.point(it))));
        }
        // f32's rotation or scale would shift such a mesh by many centimetres.
        let is_only_shifted =
            current.with_position([0.0; 3]).matrix() == Transform::IDENTITY.matrix();
        if !is_only_shifted && self.parts().contains(&false) {
            return Err("its vertices are in map coordinates, and it is turned or scaled; give \
                        `matrix`, or all of `position`, `rotation` and `scale`"
                .into());
        }
        let position = self
            .position
            .map_or(DVec3::from(origin.world_point(current.position())) - zero, DVec3::from);
        let rotation = self.rotation.map(DQuat::from_array).filter(|it| it.length() > 0.0);
        let scaled = self.scale.map_or(zero, |it| zero * DVec3::from(it));
        Ok(new.with_position(
            origin.point(position + rotation.map_or(scaled, |it| it.normalize() * scaled)),
        ))
    }

    fn parts(&self) -> [bool; 3] {
        [self.position.is_some(), self.rotation.is_some(), self.scale.is_some()]
    }
}

/// Whether its rotation and scale are what the user gave, or the only ones that make its matrix.
fn has_plain_parts(transform: Transform) -> bool {
    let of_parts = transform.with_scale(transform.scale());
    let [given, made] = [transform, of_parts].map(|it| glam::Mat4::from_cols_array(&it.matrix()));
    let size = transform.scale().iter().fold(0.0, |most, it| it.abs().max(most));
    of_parts == transform || (given.determinant() > 0.0 && given.abs_diff_eq(made, 1e-5 * size))
}
