//! One ray, on the calling thread.

use super::WorldHits;
use super::rays::WorldRays;
use super::trip::WorldQuestion;
use crate::caster::Caster;
use crate::engine::Backend;
use crate::error::Result;
use crate::geometry::double::{Vector, narrow, widen};
use crate::geometry::{Origin, Ray, RayFilter};
use crate::job::{All, Nearest};
use crate::scene::{Hit, HitLists, Query, ShapeId};
use crate::world::World;
use crate::world::locate::{Arrival, in_world, is_within};
use crate::world::site::Site;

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
        let start = widen(ray.origin());
        // float32 has no digits for sliding to save.
        let is_near = |site: &Site| site.origin == Origin::ZERO || self.is_near(site, start);
        match self.lone_site(ignore)?.filter(|it| is_near(it)) {
            Some(site) => site.first_hit(start, ray.direction(), query, ignore),
            None => {
                Ok(self.in_legs(Nearest(*query), std::slice::from_ref(ray).into(), ignore)?.pop())
            }
        }
    }

    /// The same for a start and a direction in f64. The direction is used as given.
    ///
    /// # Errors
    /// As [`World::raycast`].
    pub fn raycast_from(
        &self,
        [start, direction]: [[f64; 3]; 2],
        query: &Query,
        ignore: Option<ShapeId>,
    ) -> Result<Option<(Hit, Arrival)>> {
        match self.lone_site(ignore)?.filter(|it| self.is_near(it, start)) {
            Some(site) => site.first_hit(start, narrow(direction), query, ignore),
            None => {
                let rays = WorldRays::from_raw([start], [direction])?;
                Ok(self.in_legs(Nearest(*query), rays, ignore)?.pop())
            }
        }
    }

    /// Every hit of such a ray, in the query's order.
    ///
    /// # Errors
    /// As [`World::raycast`], and [`Error::TooManyHits`](crate::Error::TooManyHits).
    pub fn raycast_all(
        &self,
        [start, direction]: [[f64; 3]; 2],
        query: &Query,
        ignore: Option<ShapeId>,
    ) -> Result<Vec<(Hit, Arrival)>> {
        let Some(site) = self.lone_site(ignore)?.filter(|it| self.is_near(it, start)) else {
            return self.in_legs(All(*query), WorldRays::from_raw([start], [direction])?, ignore);
        };
        let (ray, mut lists) =
            (Ray::from_raw(site.origin.point(start), narrow(direction)), HitLists::new());
        site.scene.raycast_all(&ray, query, |id, _| Some(id) != ignore, &mut lists)?;
        Ok(lists.hits().iter().map(|&hit| site.arrived(&ray, hit)).collect())
    }

    /// The site that holds everything, if one does.
    fn lone_site(&self, ignore: Option<ShapeId>) -> Result<Option<&Site>> {
        ignore.map(|id| self.shape(id)).transpose()?;
        let sites = &self.0.sites;
        Ok(sites.values().next().filter(|it| sites.len() == 1 && it.has_planes))
    }

    fn is_near(&self, site: &Site, start: Vector) -> bool {
        is_within(site.origin, self.zone(site), start)
    }

    #[cold]
    fn in_legs<'a, Q: WorldQuestion<InWorld<'a> = WorldHits<'a>>>(
        &self,
        question: Q,
        ray: WorldRays<'a>,
        ignore: Option<ShapeId>,
    ) -> Result<Vec<(Hit, Arrival)>> {
        let ray = ray.with_filters(vec![RayFilter::new().with_ignore(ignore)])?;
        let found = self.cast(&Caster::builder().backend(Backend::Cpu).build()?, question, ray)?;
        let hits = found.hits().iter().enumerate().filter(|(_, hit)| hit.is_hit());
        Ok(hits.map(|(row, hit)| (*hit, found.arrivals().get(row, hit))).collect())
    }
}

impl Site {
    #[inline]
    fn first_hit(
        &self,
        start: Vector,
        direction: [f32; 3],
        query: &Query,
        ignore: Option<ShapeId>,
    ) -> Result<Option<(Hit, Arrival)>> {
        let ray = Ray::from_raw(self.origin.point(start), direction);
        let hit = self.scene.raycast(&ray, query, |id, _| Some(id) != ignore)?;
        Ok(hit.map(|hit| self.arrived(&ray, hit)))
    }

    #[inline]
    fn arrived(&self, ray: &Ray, mut hit: Hit) -> (Hit, Arrival) {
        self.renumber(&mut hit);
        let start = in_world(self.origin, ray.origin());
        (hit, Arrival { start, direction: ray.direction(), t: hit.travel() })
    }
}
