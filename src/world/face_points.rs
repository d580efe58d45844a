//! The placements of a world's meshes, worked out once for many closest points.

use super::World;
use super::locate::in_world;
use crate::geometry::Origin;
use crate::geometry::double::narrow;
use crate::scene::{Hit, PlacedMesh, ShapeId};

/// With fewer hits for each id, a table takes longer to make than it saves.
const HITS_FOR_AN_ENTRY: usize = 4;

/// What [`World::point_at`] gives for most closest points and sphere casts on meshes, from
/// [`World::face_points`].
#[derive(Clone, Debug)]
pub struct FacePoints<'a>(Vec<Option<(PlacedMesh<'a>, Origin)>>);

impl FacePoints<'_> {
    /// The point of a hit that is not a ray's. Where it is `None`, ask [`World::point_at`].
    #[inline(always)]
    pub fn get(&self, hit: &Hit) -> Option<[f64; 3]> {
        let (mesh, origin) = self.0.get(hit.shape()?.index() as usize)?.as_ref()?;
        Some(in_world(*origin, narrow(mesh.blend(hit)?)))
    }
}

impl World {
    /// Makes ready to give the points of so many `hits`. It holds none if they are few beside the
    /// world's shapes.
    pub fn face_points(&self, hits: usize) -> FacePoints<'_> {
        let ids =
            Some(self.next_id().index()).filter(|&ids| ids as usize <= hits / HITS_FOR_AN_ENTRY);
        let of_id = |id: ShapeId| {
            let [key] = *self.0.shapes.entry(id)?.sites else { return None };
            let site = &self.0.sites[&key];
            Some((PlacedMesh::of(site.scene.get(id)?.geometry())?, site.origin))
        };
        FacePoints((0..ids.unwrap_or(0)).map(ShapeId::new).map(of_id).collect())
    }
}
