//! Shapes, queries and hits, over a BVH.

pub(crate) mod bvh;
pub(crate) mod collider_frame;
mod contact;
mod editing;
mod extent;
mod heightfield;
mod hit;
mod hit_lists;
pub(crate) mod id_map;
pub(crate) mod identity;
mod instance;
mod lazy_tree;
mod material;
pub(crate) mod mesh;
mod mesh_ray;
pub(crate) mod mesh_table;
mod normal;
mod pieces;
mod point;
mod pose;
mod query;
pub(crate) mod record;
mod shape;
mod shape_table;
mod spawn;
pub(crate) mod stamped;
mod store;
pub(crate) mod sum;

use std::fmt;
use std::sync::Arc;

pub(crate) use contact::PlacedMesh;
pub(crate) use editing::{check_shape, next_id, unknown};
pub use heightfield::Heightfield;
pub use hit::{Contact, Hit};
#[cfg(own_device)]
pub(crate) use hit_lists::PartSize;
pub(crate) use hit_lists::ShuffledLists;
pub use hit_lists::{HitLists, HitListsIter};
pub(crate) use instance::Instance;
pub(crate) use material::Material;
pub use mesh::Mesh;
pub(crate) use mesh::TrianglePack;
pub(crate) use mesh_ray::{Margins, Meeting, MeshRay, starts_on};
pub(crate) use point::Facet;
pub(crate) use pose::Pose;
pub use query::{Figure, Query, Sort, draw_orders};
pub use shape::{Geometry, Shape, ShapeId};
pub(crate) use shape_table::ShapeTable;
pub(crate) use store::Store;
pub use sum::Sum;

use crate::cancel::CancelToken;

/// Planes, rectangles, colliders, and placed meshes and heightfields to cast rays at.
///
/// The first cast builds a BVH. A later one refits only what has changed since, and a device is
/// sent only that. A clone is a cheap snapshot: some of the data is copied if one side is edited
/// while the other is alive, but no work is done twice.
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
    /// Only the snapshot that one cast holds has a token, which so reaches all that it starts.
    pub(crate) cancel: Option<CancelToken>,
}

impl Scene {
    /// A scene with no shapes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The shape with this id.
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        self.store.shapes.get(id)
    }

    /// Every shape, in order of id.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (ShapeId, &Shape)> {
        self.store.shapes.iter()
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.store.shapes.len()
    }

    /// Whether there are no shapes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("shapes", &self.len()).finish_non_exhaustive()
    }
}
