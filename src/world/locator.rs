//! The placements of a world's meshes, worked out once for the points and normals of many hits.

use super::World;
use super::locate::{Arrival, in_world};
use crate::geometry::double::narrow;
use crate::geometry::{Origin, Ray};
use crate::scene::{Contact, Hit, PlacedMesh, ShapeId};

/// With fewer hits for each id, a table takes longer to make than it saves.
const HITS_FOR_AN_ENTRY: usize = 4;

/// Gives the bits of [`World::point_at`] and [`World::normal_at`], sooner. See [`World::locator`].
#[derive(Clone, Debug)]
pub struct Locator<'a> {
    world: &'a World,
    /// By id, each mesh that lies in one site, with that site's origin.
    meshes: Vec<Option<(PlacedMesh<'a>, Origin)>>,
}

impl World {
    /// Makes ready to give the points and normals of so many `hits`.
    pub fn locator(&self, hits: usize) -> Locator<'_> {
        let ids =
            Some(self.next_id().index()).filter(|&ids| ids as usize <= hits / HITS_FOR_AN_ENTRY);
        let of_id = |id: ShapeId| {
            let [key] = *self.0.shapes.entry(id)?.sites else { return None };
            let site = &self.0.sites[&key];
            Some((PlacedMesh::of(site.scene.get(id)?.geometry())?, site.origin))
        };
        let meshes = (0..ids.unwrap_or(0)).map(ShapeId::new).map(of_id).collect();
        Locator { world: self, meshes }
    }
}

impl<'a> Locator<'a> {
    /// As [`World::point_at`].
    #[inline(always)]
    pub fn point_at(&self, arrival: &Arrival, hit: &Hit) -> Option<[f64; 3]> {
        match (hit.contact(), self.mesh_of(hit)) {
            (Contact::Ray, Some((mesh, origin))) => {
                let ray = Ray::from_raw(origin.point(arrival.start), arrival.direction);
                Some(in_world(*origin, narrow(mesh.locate(&ray, &Hit { t: arrival.t, ..*hit })?)))
            }
            _ => self.contact(hit).or_else(|| self.world.point_at(arrival, hit)),
        }
    }

    /// The point of a hit that is not a ray's, if that can be told without its arrival, as most can.
    #[inline(always)]
    pub fn contact(&self, hit: &Hit) -> Option<[f64; 3]> {
        let (mesh, origin) = self.mesh_of(hit)?;
        Some(in_world(*origin, narrow(mesh.blend(hit)?)))
    }

    /// As [`World::normal_at`].
    #[inline(always)]
    pub fn normal_at(&self, arrival: &Arrival, hit: &Hit) -> Option<[f32; 3]> {
        match self.mesh_of(hit).filter(|_| hit.contact() != Contact::Sphere) {
            Some((mesh, _)) => mesh.normal_at(hit),
            None => self.world.normal_at(arrival, hit),
        }
    }

    #[inline(always)]
    fn mesh_of(&self, hit: &Hit) -> Option<&(PlacedMesh<'a>, Origin)> {
        self.meshes.get(hit.shape()?.index() as usize)?.as_ref()
    }
}
