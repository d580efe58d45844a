//! One ray, on the calling thread.

use super::rays::WorldRays;
use crate::caster::Caster;
use crate::engine::Backend;
use crate::error::Result;
use crate::geometry::double::widen;
use crate::geometry::{Origin, Ray, RayFilter};
use crate::job::Nearest;
use crate::scene::{Hit, Query, ShapeId};
use crate::world::World;
use crate::world::locate::{Arrival, in_world, is_within};

impl World {
    /// One ray's first hit, passing through the shape to `ignore`. Its arrival gives its
    /// [point](World::point_at) and its [normal](World::normal_at).
    ///
    /// It has the bits of [`World::cast`] on the CPU. For a ray that starts near a world's only
    /// site, it costs what [`Scene::raycast`](crate::Scene::raycast) does.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a bad query, or if there is no shape to `ignore`.
    pub fn raycast(
        &self,
        ray: &Ray,
        query: &Query,
        ignore: Option<ShapeId>,
    ) -> Result<Option<(Hit, Arrival)>> {
        ignore.map(|id| self.shape(id)).transpose()?;
        let (sites, start) = (&self.0.sites, widen(ray.origin()));
        let lone = sites.values().next().filter(|it| sites.len() == 1 && it.has_planes);
        let Some(site) = lone
            .filter(|it| it.origin == Origin::ZERO || is_within(it.origin, self.zone(it), start))
        else {
            return self.raycast_in_legs(ray, query, ignore);
        };
        let ray = Ray::from_raw(site.origin.point(start), ray.direction());
        Ok(site.scene.raycast(&ray, query, |id, _| Some(id) != ignore)?.map(|mut hit| {
            site.renumber(&mut hit);
            let start = in_world(site.origin, ray.origin());
            (hit, Arrival { start, direction: ray.direction(), t: hit.travel() })
        }))
    }

    #[cold]
    fn raycast_in_legs(
        &self,
        ray: &Ray,
        query: &Query,
        ignore: Option<ShapeId>,
    ) -> Result<Option<(Hit, Arrival)>> {
        let filters = [RayFilter::new().with_ignore(ignore)];
        let rays = WorldRays::from(std::slice::from_ref(ray)).with_filters(&filters[..])?;
        let caster = Caster::builder().backend(Backend::Cpu).build()?;
        let hits = self.cast(&caster, Nearest(*query), rays)?;
        let hit = hits.hits()[0];
        Ok(hit.is_hit().then(|| (hit, hits.arrivals().get(0, &hit))))
    }
}
