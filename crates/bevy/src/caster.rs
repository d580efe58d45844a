use std::fmt;

use bevy_ecs::prelude::{Entity, Local, Res};
use bevy_ecs::system::SystemParam;
use bevy_shape::Ray3d;
use planecast::ask::SignedDistances;
use planecast::{Backend, Caster, Hit, HitLists, Query, Ray, Rays, Result, Scene, ShapeId, Sum};

use crate::hit::MeshHit;
use crate::mirror::Mirror;

/// Casts one ray or a batch at the world's meshes, as they stood in the last
/// [`PlanecastSystems`](crate::PlanecastSystems).
///
/// A batch is a slice of [`Ray`]s or any other [`Rays`], such as segments or a fan. A large one runs
/// on all of rayon's threads. [`Query::with_radius`] casts a sphere along each ray.
///
/// # Errors
/// Every cast fails as [`Caster`]'s do: for a bad query, or results that memory cannot hold.
#[derive(SystemParam)]
pub struct MeshCaster<'w, 's> {
    mirror: Res<'w, Mirror>,
    cpu: Local<'s, Cpu>,
}

/// Hits are due in the frame that asks for them, and a GPU's would come a frame late.
pub struct Cpu(Caster);

impl Default for Cpu {
    fn default() -> Self {
        Self(Caster::builder().backend(Backend::Cpu).build().expect("the CPU needs no adapter"))
    }
}

impl MeshCaster<'_, '_> {
    /// One ray's nearest hit, among the entities that `filter` accepts.
    pub fn cast_ray(
        &mut self,
        ray: Ray3d,
        query: &Query,
        mut filter: impl FnMut(Entity) -> bool,
    ) -> Result<Option<MeshHit>> {
        let (mirror, rays) = (&*self.mirror, [Ray::from_raw(ray.origin, *ray.direction)]);
        let scene = mirror.scene_for((&rays).into(), query.radius());
        let hit =
            scene.raycast(&rays[0], query, |id, _| mirror.entity(id).is_some_and(&mut filter))?;
        Ok(hit.and_then(|hit| mirror.describe(&scene, &rays[0], &hit)))
    }

    /// Each ray's nearest hit.
    pub fn nearest<'a>(
        &mut self,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Vec<Option<MeshHit>>> {
        let (scene, rays) = self.prepare(query, rays);
        let hits = self.cpu.0.nearest(&scene, query, rays)?;
        Ok(self.describe(&scene, rays, &hits))
    }

    /// Each ray's hits, nearest first. [`Query::with_per_shape`] keeps one for each entity.
    pub fn all<'a>(
        &mut self,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Vec<Vec<MeshHit>>> {
        let (scene, rays) = self.prepare(query, rays);
        let lists = self.cpu.0.all(&scene, query, rays)?;
        Ok(self.describe_lists(&scene, rays, &lists))
    }

    /// Whether each ray hits anything. It is the fastest query.
    pub fn any<'a>(&mut self, query: &Query, rays: impl Into<Rays<'a>>) -> Result<Vec<bool>> {
        let (scene, rays) = self.prepare(query, rays);
        Ok(self.cpu.0.any(&scene, query, rays)?.into_inner())
    }

    /// How many hits each ray has.
    pub fn count<'a>(&mut self, query: &Query, rays: impl Into<Rays<'a>>) -> Result<Vec<u32>> {
        let (scene, rays) = self.prepare(query, rays);
        Ok(self.cpu.0.count(&scene, query, rays)?.into_inner())
    }

    /// Whether each ray starts inside a mesh. To ask it of points, pass [`Rays::probes`].
    pub fn inside<'a>(&mut self, query: &Query, rays: impl Into<Rays<'a>>) -> Result<Vec<bool>> {
        let (scene, rays) = self.prepare(query, rays);
        Ok(self.cpu.0.inside(&scene, query, rays)?.into_inner())
    }

    /// The closest point of any mesh to each of some [`Positions`](planecast::Positions), within the
    /// query's `t_max`.
    pub fn closest<'a>(
        &mut self,
        query: &Query,
        points: impl Into<Rays<'a>>,
    ) -> Result<Vec<Option<MeshHit>>> {
        let points = points.into();
        let scene = self.mirror.scene_near(points, query.t_max());
        let hits = self.cpu.0.closest(&scene, query, points)?;
        Ok(self.describe(&scene, points, &hits))
    }

    /// How far that is, or infinity. It is negative for a point inside a mesh.
    pub fn signed_distances<'a>(
        &mut self,
        query: &Query,
        points: impl Into<Rays<'a>>,
    ) -> Result<Vec<f32>> {
        Ok(self
            .cpu
            .0
            .cast(&self.mirror.whole_scene(), SignedDistances(*query), points)?
            .into_inner())
    }

    /// The closest point of each entity whose mesh is within the query's radius of a point, nearest first.
    pub fn overlaps<'a>(
        &mut self,
        query: &Query,
        points: impl Into<Rays<'a>>,
    ) -> Result<Vec<Vec<MeshHit>>> {
        let points = points.into();
        let scene = self.mirror.scene_near(points, query.radius());
        let lists = self.cpu.0.overlaps(&scene, query, points)?;
        Ok(self.describe_lists(&scene, points, &lists))
    }

    /// For each origin of a [fan](Rays::fan), how many of its rays hit anything, and their weight.
    pub fn sum<'a>(&mut self, query: &Query, fan: impl Into<Rays<'a>>) -> Result<Vec<Sum>> {
        let (scene, fan) = self.prepare(query, fan);
        Ok(self.cpu.0.sum(&scene, query, fan)?.into_inner())
    }

    /// A snapshot with every mesh built and posed, to verify hits in or to cast at on a GPU.
    ///
    /// The next change to the world copies part of a snapshot that is still alive.
    pub fn scene(&mut self) -> Scene {
        self.mirror.whole_scene()
    }

    /// An entity's shape, as for [`RayFilter::with_ignore`](planecast::RayFilter::with_ignore).
    /// Ids are reused, so it holds only until the mirror next catches up.
    pub fn shape(&self, entity: Entity) -> Option<ShapeId> {
        self.mirror.shape(entity)
    }

    /// The entity that has a shape of [`MeshCaster::scene`].
    pub fn entity(&self, shape: ShapeId) -> Option<Entity> {
        self.mirror.entity(shape)
    }

    fn describe(&self, scene: &Scene, rays: Rays<'_>, hits: &[Hit]) -> Vec<Option<MeshHit>> {
        rays.iter().zip(hits).map(|(ray, hit)| self.mirror.describe(scene, &ray, hit)).collect()
    }

    fn describe_lists(&self, scene: &Scene, rays: Rays<'_>, lists: &HitLists) -> Vec<Vec<MeshHit>> {
        let describe = |(ray, hits): (Ray, &[Hit])| {
            hits.iter().filter_map(|hit| self.mirror.describe(scene, &ray, hit)).collect()
        };
        rays.iter().zip(lists).map(describe).collect()
    }

    fn prepare<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>) -> (Scene, Rays<'a>) {
        let rays = rays.into();
        (self.mirror.scene_for(rays, query.radius()), rays)
    }
}

impl fmt::Debug for MeshCaster<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MeshCaster").finish_non_exhaustive()
    }
}
