//! The body of a PATCH, and the version of a scene that it leads to.

use planecast::{Placement, ShapeId};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::json;
use crate::problem::{Problem, Result};
use crate::store::{Store, TRIANGLE_BYTES, Version};

#[derive(Default, Serialize, ToSchema)]
pub struct Moved {
    /// Doubts about the edit. No move gives one, however far it goes.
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

    pub fn apply(&self, old: &Version, store: &Store) -> Result<Version> {
        let mut new = old.clone();
        for change in &self.shapes {
            let (id, world) = (ShapeId::new(change.id), &mut new.world);
            let placement = change.placement(id, world.placement(id)?)?;
            new.copies.remove(&change.id);
            if let Some(mesh) = world.shape(id)?.mesh().filter(|_| placement.flattens()) {
                new.copies.insert(
                    change.id,
                    store.charge(TRIANGLE_BYTES * mesh.triangle_count())?.into(),
                );
            }
            world.set_placement(id, placement)?;
        }
        new.number = store.next_number();
        Ok(new)
    }
}

impl Move {
    fn placement(&self, id: ShapeId, current: Placement) -> Result<Placement> {
        let refuse = |problem: &str| Err(Problem::bad_input(format!("{id}: {problem}")));
        match *self {
            Self { matrix: Some(matrix), position: None, rotation: None, scale: None, .. } => {
                Placement::from_matrix(matrix).or_else(|error| refuse(&error.to_string()))
            }
            Self { matrix: Some(_), .. } => {
                refuse("`matrix` cannot go with `position`, `rotation` or `scale`; keep one")
            }
            Self { rotation, scale, .. }
                if rotation.is_some() != scale.is_some() && !current.has_parts() =>
            {
                refuse(
                    "its matrix mirrors or shears, so it has no rotation or scale to keep; give both, or `matrix`",
                )
            }
            Self { position, rotation, scale, .. } => {
                let turned = rotation.map_or(current, |it| current.with_rotation(it));
                let scaled = scale.map_or(turned, |it| turned.with_scale(it));
                Ok(position.map_or(scaled, |it| scaled.with_position(it)))
            }
        }
    }
}
