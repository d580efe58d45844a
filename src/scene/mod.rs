//! Shapes, queries and hits, over a BVH.

pub(crate) mod bvh;
mod hit;
mod hit_lists;
mod instance;
mod mesh;
pub(crate) mod mesh_table;
mod query;
pub(crate) mod record;
mod shape;
pub(crate) mod stamped;
mod store;
pub(crate) mod sum;

use std::fmt;
use std::sync::Arc;

use rayon::prelude::*;

pub use hit::Hit;
#[cfg(feature = "gpu")]
pub(crate) use hit_lists::PartSize;
pub(crate) use hit_lists::ShuffledLists;
pub use hit_lists::{HitLists, HitListsIter};
pub use mesh::Mesh;
pub(crate) use mesh::TrianglePack;
pub use query::{Query, Sort, draw_orders};
pub use shape::{Geometry, Shape, ShapeId};
pub(crate) use store::Store;
pub use sum::Sum;

use crate::error::{Flaw, Result};
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::{Transform, matrix};
pub(crate) use instance::Instance;
use record::{Packed, ShapeRecord};
use stamped::Stamp;
use store::Entry;

/// The tree's leaves are numbered in 31 bits.
const MAX_SHAPES: usize = 1 << 30;
/// The most rectangles that may clip one rectangle, directly and in turn.
const MAX_CLIP_CHAIN: usize = 32;

/// Planes, rectangles and placed meshes to cast rays at.
///
/// The first cast builds a BVH. After that, adding, moving or removing a shape takes logarithmic
/// time, and a device is sent only what changed. A clone is a cheap snapshot: the data is copied
/// only if one side is edited while the other is alive.
///
/// ```
/// use planecast::{Plane, Rect, Scene, Transform};
///
/// let mut scene = Scene::new();
/// scene.add(Plane::from_raw([0.0, 1.0, 0.0], 0.0))?;
/// let panel = scene.add(Rect::new([2.0, 1.0]))?;
/// scene.set_transform(panel, Transform::at([0.0, 1.0, 5.0]))?;
/// assert_eq!(scene.len(), 2);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Scene {
    store: Arc<Store>,
}

impl Scene {
    /// A scene with no shapes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a [`Plane`](crate::Plane), a [`Rect`](crate::Rect) or any [`Shape`].
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the shape and the field, for a non-finite
    /// value, a zero quaternion, a sheared rectangle, a clip that is no earlier rectangle, a chain of more than 32
    /// clips, or more than 2³⁰ shapes. The scene is then unchanged.
    pub fn add(&mut self, shape: impl Into<Shape>) -> Result<ShapeId> {
        let id = ShapeId(self.store.next_id);
        if id.0 == Hit::MISS.shape || self.len() == MAX_SHAPES {
            return Err(Flaw::new("id", "is past what one scene can hold; start a new one").of(id));
        }
        self.put(id, shape.into())?;
        self.edit().next_id += 1;
        Ok(id)
    }

    /// Moves a rectangle or a mesh.
    ///
    /// # Errors
    /// As [`Scene::replace`], and for a plane, which has no transform.
    pub fn set_transform(&mut self, id: ShapeId, transform: Transform) -> Result<()> {
        let mut shape = self.entry(id)?.shape.clone();
        match &mut shape.geometry {
            Geometry::Rect(rect) => *rect = rect.with_transform(transform),
            Geometry::Mesh(_, old) => *old = transform,
            Geometry::Plane(_) => {
                let problem = "does not apply to a plane; replace the plane instead";
                return Err(Flaw::new("transform", problem).of(id));
            }
        }
        self.put(id, shape)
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
        self.put(id, shape)
    }

    /// Takes a shape out. No other id changes.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if the id is not in the scene, or the shape is in
    /// use as a clip.
    pub fn remove(&mut self, id: ShapeId) -> Result<Shape> {
        check_not_a_clip(id, self.entry(id)?)?;
        self.edit().take(id).ok_or_else(|| unknown(id))
    }

    /// Builds the BVH afresh, now.
    ///
    /// This is never required. A cast builds it when there is none, and again once half of the
    /// shapes are new or have moved far. Call it to take that pause at a time of your choosing.
    pub fn rebuild(&mut self) {
        let store = self.edit();
        store.discard_tree();
        store.tree();
    }

    /// The shape with this id.
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.store.entries.get(&id).map(|entry| &entry.shape)
    }

    /// Every shape, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        self.store.entries.iter().map(|(&id, entry)| (id, &entry.shape))
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.store.entries.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.store.entries.is_empty()
    }

    /// The unit normal in the world of the front of the surface that was hit, or `None` for a miss.
    ///
    /// Negate it when [`Hit::is_front`] is false to get the side that the ray met.
    pub fn normal(&self, hit: &Hit) -> Option<[f32; 3]> {
        let normal = match self.get(hit.shape()?)?.geometry() {
            Geometry::Plane(plane) => widen(plane.normal()),
            Geometry::Rect(rect) => double::scale(rect.frame().axes()[2], -1.0),
            Geometry::Mesh(mesh, transform) => {
                let [a, b, c] = mesh.corners(hit.primitive)?.map(widen);
                let local = double::cross(double::sub(b, a), double::sub(c, a));
                // A mirrored mesh's normals keep pointing outwards.
                let outwards = if transform.is_mirrored() { -1.0 } else { 1.0 };
                double::along(
                    &matrix::cofactors(&transform.columns()),
                    double::scale(local, outwards),
                )
            }
        };
        let length = double::length(normal);
        (length > 0.0).then(|| narrow(double::scale(normal, length.recip())))
    }

    /// [`Scene::normal`] of each hit, on all threads. A miss gets zeros.
    pub fn normals(&self, hits: &[Hit]) -> Vec<[f32; 3]> {
        let normal = |hit: &Hit| self.normal(hit).unwrap_or_default();
        hits.par_iter().with_min_len(1 << 10).map(normal).collect()
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    fn edit(&mut self) -> &mut Store {
        let store = Arc::make_mut(&mut self.store);
        store.revision = Stamp::new();
        if store.lineage == Stamp::default() {
            store.lineage = store.revision;
        }
        store
    }

    fn entry(&self, id: ShapeId) -> Result<&Entry> {
        self.store.entries.get(&id).ok_or_else(|| unknown(id))
    }

    fn put(&mut self, id: ShapeId, shape: Shape) -> Result<()> {
        let packed = self.clip_slot(id, &shape).and_then(|clip| Packed::new(&shape, id.0, clip));
        let packed = packed.map_err(|flaw| flaw.of(id))?;
        self.edit().put(id, shape, packed);
        Ok(())
    }

    fn clip_slot(&self, id: ShapeId, shape: &Shape) -> Result<u32, Flaw> {
        let Some(clip) = shape.clip() else { return Ok(ShapeRecord::NO_CLIP) };
        let is_rect = |shape: &Shape| matches!(shape.geometry, Geometry::Rect(_));
        if !is_rect(shape) {
            return Err(Flaw::new("clip", "is set, but only rectangles can be clipped; unset it"));
        }
        let entry = self.store.entries.get(&clip).filter(|e| clip < id && is_rect(&e.shape));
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

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("shapes", &self.len()).finish_non_exhaustive()
    }
}

fn unknown(id: ShapeId) -> crate::Error {
    Flaw::new("id", "is not in this scene; use one that `add` gave and is not yet removed").of(id)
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
