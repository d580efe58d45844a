//! The ways to change a scene. Each checks all that it is given before it changes anything.

use std::sync::Arc;

use super::identity::Identity;
use super::record::{Body, Packed, ShapeRecord};
use super::shape_table::Entry;
use super::stamped::Stamp;
use super::store::{Move, summary_of};
use super::{Geometry, Hit, Scene, Shape, ShapeId, Store};
use crate::blocks::{map_blocks, thread_count};
use crate::error::{Error, Flaw, Result};
use crate::geometry::Transform;

/// The tree's leaves are numbered in 31 bits.
const MAX_SHAPES: usize = 1 << 30;
/// The most rectangles that may clip one rectangle, directly and in turn.
const MAX_CLIP_CHAIN: usize = 32;
/// Up to so many moves are made on the calling thread.
const FEW_MOVES: usize = 1 << 10;
/// Of more, so many are worked out in one task.
const MOVES_IN_A_TASK: usize = 1 << 8;

impl Scene {
    /// Adds a [`Plane`](crate::Plane), a [`Rect`](crate::Rect) or any [`Shape`].
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the shape and the field, for a non-finite value, a collider's
    /// negative size, a zero quaternion, a sheared rectangle, a clip that is no earlier rectangle, a
    /// chain of more than 32 clips, a transmittance that is not from 0 to 1, or more than 2³⁰ shapes.
    /// The scene is then unchanged.
    pub fn add(&mut self, shape: impl Into<Shape>) -> Result<ShapeId> {
        let id = next_id(self.store.next_id, self.len())?;
        self.put(id, shape.into())?.next_id += 1;
        Ok(id)
    }

    /// Adds or replaces the shape with this id, for a caller that gives out the ids itself.
    pub(crate) fn insert(&mut self, id: ShapeId, shape: Shape) -> Result<()> {
        let store = self.put(id, shape)?;
        store.next_id = store.next_id.max(id.0 + 1);
        Ok(())
    }

    /// Moves a rectangle, a mesh or a collider.
    ///
    /// # Errors
    /// As [`Scene::replace`], and for a plane, which has no transform.
    pub fn set_transform(&mut self, id: ShapeId, transform: Transform) -> Result<()> {
        let Move { body, .. } = self.plan(id, &transform)?;
        self.edit().place(id, Some(&transform), &body);
        Ok(())
    }

    /// Moves many shapes, on all threads. Of two moves of one shape, the later holds.
    ///
    /// # Errors
    /// That of the first move which [`Scene::set_transform`] would refuse. None has then been made.
    pub fn set_transforms(&mut self, moves: &[(ShapeId, Transform)]) -> Result<()> {
        if moves.is_empty() {
            return Ok(());
        }
        let is_few = moves.len() <= FEW_MOVES;
        let parts =
            map_blocks(moves.len(), if is_few { FEW_MOVES } else { MOVES_IN_A_TASK }, |block| {
                let mut planned = Vec::with_capacity(block.len());
                for (id, transform) in &moves[block] {
                    planned.push(self.plan(*id, transform)?);
                }
                Ok(planned)
            });
        let (parts, store) = (parts.into_iter().collect::<Result<Vec<_>>>()?, self.edit());
        let place = |store: &mut Store| {
            for ((id, transform), planned) in moves.iter().zip(parts.iter().flatten()) {
                store.place(*id, Some(transform), &planned.body);
            }
        };
        match is_few || thread_count() == 1 {
            true => place(store),
            false => store.refit_beside(parts.iter().flatten(), place),
        }
        Ok(())
    }

    /// Deforms one placed mesh, as [`Mesh::with_vertices`](crate::Mesh::with_vertices) does. Other
    /// shapes that place the same mesh stay as they are.
    ///
    /// # Errors
    /// As that and [`Scene::replace`], and for a shape that is no mesh.
    pub fn set_vertices(
        &mut self,
        id: ShapeId,
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
    ) -> Result<()> {
        let mut shape = self.entry(id)?.shape.clone();
        let Geometry::Mesh(mesh, _) = &mut shape.geometry else {
            return Err(
                Flaw::new("vertices", "apply only to a mesh; replace the shape instead").of(id)
            );
        };
        *mesh = mesh.deformed(vertices.into_iter().map(Into::into)).map_err(|flaw| flaw.of(id))?;
        self.put(id, shape).map(drop)
    }

    /// Sets the layer bits that a query's mask is tested against.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the id is not in the scene.
    pub fn set_layers(&mut self, id: ShapeId, layers: u32) -> Result<()> {
        self.put(id, self.entry(id)?.shape.clone().with_layers(layers)).map(drop)
    }

    /// Sets the share of light that passes through a shape. See [`Shape::with_transmittance`].
    ///
    /// # Errors
    /// [`Error::Invalid`] if the id is not in the scene, or the share is not from 0 to 1.
    pub fn set_transmittance(&mut self, id: ShapeId, transmittance: f32) -> Result<()> {
        self.put(id, self.entry(id)?.shape.clone().with_transmittance(transmittance)).map(drop)
    }

    /// Puts another shape in this one's place, under the same id.
    ///
    /// # Errors
    /// As [`Scene::add`], and for an id that is not in the scene. A rectangle in use as a clip
    /// must stay a rectangle and keep its own clip.
    pub fn replace(&mut self, id: ShapeId, shape: impl Into<Shape>) -> Result<()> {
        let (shape, old) = (shape.into(), self.entry(id)?);
        if !matches!(shape.geometry, Geometry::Rect(_)) || shape.clip() != old.shape.clip() {
            check_not_a_clip(id, old)?;
        }
        self.put(id, shape).map(drop)
    }

    /// Takes a shape out. No other id changes.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the id is not in the scene, or the shape is in use as a clip.
    pub fn remove(&mut self, id: ShapeId) -> Result<Shape> {
        check_not_a_clip(id, self.entry(id)?)?;
        self.edit().take(id).ok_or_else(|| unknown(id))
    }

    /// Builds the BVH afresh, now.
    ///
    /// This is never required. A cast builds it when there is none, and repairs it where edits have
    /// worn it. Call this to take the first pause at a time of your choosing.
    pub fn rebuild(&mut self) {
        let store = Arc::make_mut(&mut self.store);
        store.discard_tree();
        store.tree();
    }

    fn edit(&mut self) -> &mut Store {
        if Arc::strong_count(&self.store) > 1 {
            // Before the copy, so that the snapshot and the scene do not each do that work.
            self.store.tree();
        }
        let store = Arc::make_mut(&mut self.store);
        store.stretched.take();
        if std::mem::replace(&mut store.revision, Stamp::new()) == Stamp::default() {
            // Clones of an empty scene have nothing in common.
            store.identity = Identity::default();
        }
        store
    }

    fn entry(&self, id: ShapeId) -> Result<&Entry> {
        self.store.shapes.entry(id).ok_or_else(|| unknown(id))
    }

    fn plan(&self, id: ShapeId, transform: &Transform) -> Result<Move> {
        let Entry { shape, slot, .. } = self.entry(id)?;
        let body = Body::new(&shape.geometry, transform).map_err(|flaw| flaw.of(id))?;
        Ok(Move { body, slot: *slot, summary: summary_of(shape) })
    }

    fn put(&mut self, id: ShapeId, shape: Shape) -> Result<&mut Store> {
        let packed = self.clip_slot(id, &shape).and_then(|clip| Packed::new(&shape, id.0, clip));
        let (packed, store) = (packed.map_err(|flaw| flaw.of(id))?, self.edit());
        store.put(id, shape, packed);
        Ok(store)
    }

    fn clip_slot(&self, id: ShapeId, shape: &Shape) -> Result<u32, Flaw> {
        let Some(clip) = shape.clip() else { return Ok(ShapeRecord::NO_CLIP) };
        check_clippable(shape)?;
        let entry = self.store.shapes.entry(clip).filter(|e| clip < id && is_rect(&e.shape));
        let Some(entry) = entry else {
            return Err(Flaw::new("clip", format!("is {clip}; name an earlier rectangle")));
        };
        if std::iter::successors(Some(clip), |&id| self.get(id)?.clip()).count() > MAX_CLIP_CHAIN {
            let problem = format!("makes a chain of over {MAX_CLIP_CHAIN} clips; nest them less");
            return Err(Flaw::new("clip", problem));
        }
        Ok(entry.slot)
    }
}

/// The id with this number, if there is room for it among `len` shapes.
pub(crate) fn next_id(number: u32, len: usize) -> Result<ShapeId> {
    if number == Hit::MISS.shape || len == MAX_SHAPES {
        let problem = "is past what one scene can hold; start a new one";
        return Err(Flaw::new("id", problem).of(ShapeId(number)));
    }
    Ok(ShapeId(number))
}

/// Refuses a shape that no scene would take. It passes any clip on a rectangle.
pub(crate) fn check_shape(id: ShapeId, shape: &Shape) -> Result<()> {
    let packed =
        check_clippable(shape).and_then(|()| Packed::new(shape, id.0, ShapeRecord::NO_CLIP));
    packed.map(drop).map_err(|flaw| flaw.of(id))
}

pub(crate) fn unknown(id: ShapeId) -> Error {
    Flaw::new("id", "is not in this scene; ids count from 0, and a removed one is not used again")
        .of(id)
}

fn is_rect(shape: &Shape) -> bool {
    matches!(shape.geometry, Geometry::Rect(_))
}

fn check_clippable(shape: &Shape) -> Result<(), Flaw> {
    match shape.clip().is_none() || is_rect(shape) {
        true => Ok(()),
        false => Err(Flaw::new("clip", "is set, but only rectangles can be clipped; unset it")),
    }
}

fn check_not_a_clip(id: ShapeId, entry: &Entry) -> Result<()> {
    match entry.clip_users {
        0 => Ok(()),
        users => {
            let problem = format!("is the clip of {users} rectangles; remove or unclip them first");
            Err(Flaw::new("id", problem).of(id))
        }
    }
}
