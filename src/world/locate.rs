//! Where in a world a hit lies, and which way its surface faces.

use super::site::Site;
use super::{Rebasing, World};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::{FAR, Origin, Ray};
use crate::scene::{Contact, Facet, Hit};

/// A point lies on a plane if its height is within this share of its coordinates.
pub(super) const ON_PLANE: f64 = 32.0 * f64::EPSILON;

/// The last stretch of a ray to its hit. It starts near enough for an f32 `t` to tell where the hit is.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// A point of the ray, in the world.
    pub start: [f64; 3],
    /// The ray's direction.
    pub direction: [f32; 3],
    /// How far the hit is from `start`, in lengths of the direction.
    pub t: f32,
}

impl Arrival {
    /// Where `t` puts the hit, before that is moved onto the surface.
    #[inline]
    pub fn rough_point(&self) -> [f64; 3] {
        double::add(self.start, double::scale(widen(self.direction), self.t.into()))
    }
}

/// Where a hit is worked out.
enum Place<'a> {
    /// With the ray and the hit as they are there.
    Site(&'a Site, Ray, Hit),
    /// On a plane, far from any site that holds it.
    Plane(Facet),
}

impl World {
    /// As [`Scene::point_at`](crate::Scene::point_at).
    pub fn point_at(&self, arrival: &Arrival, hit: &Hit) -> Option<[f64; 3]> {
        self.measured_point(arrival, hit).map(|(point, _)| point)
    }

    /// The point, and the origin from which it was rounded to f32, if it was.
    pub(crate) fn measured_point(
        &self,
        arrival: &Arrival,
        hit: &Hit,
    ) -> Option<(Vector, Option<Origin>)> {
        Some(match self.place(arrival, hit)? {
            Place::Site(site, ray, hit) => {
                (in_world(site.origin, site.scene.point_at(&ray, &hit)?), Some(site.origin))
            }
            Place::Plane(facet) => (on_plane(&facet, arrival, hit), None),
        })
    }

    /// As [`Scene::spawn_at`](crate::Scene::spawn_at).
    pub fn spawn_at(&self, arrival: &Arrival, hit: &Hit) -> Option<[f64; 3]> {
        Some(match self.place(arrival, hit)? {
            Place::Site(site, ray, hit) => in_world(site.origin, site.scene.spawn_at(&ray, &hit)?),
            Place::Plane(facet) => {
                let point = on_plane(&facet, arrival, hit);
                let lift = 256.0 * ON_PLANE * double::max_abs(point);
                double::add(
                    point,
                    double::scale(facet.normal, if hit.is_front() { lift } else { -lift }),
                )
            }
        })
    }

    /// As [`Scene::normal_at`](crate::Scene::normal_at).
    #[inline]
    pub fn normal_at(&self, arrival: &Arrival, hit: &Hit) -> Option<[f32; 3]> {
        match self.place(arrival, hit)? {
            Place::Site(site, ray, hit) => site.scene.normal_at(&ray, &hit),
            Place::Plane(facet) => {
                let is_behind = hit.contact() == Contact::Sphere && !hit.is_front();
                Some(narrow(double::scale(facet.normal, if is_behind { -1.0 } else { 1.0 })))
            }
        }
    }

    /// How far from its origin a ray may start, and still be cast at a site as it is.
    pub(super) fn zone(&self, site: &Site) -> f64 {
        if self.0.rebasing == Rebasing::Off { f64::INFINITY } else { site.zone() }
    }

    /// The nearest site that holds the planes, if it is near enough for its f32 to stand for `point`.
    pub(super) fn host_near(&self, point: Vector) -> Option<&Site> {
        let distance = |it: &Site| double::max_abs(double::sub(point, it.origin.position()));
        let hosts = self.0.hosts.iter().map(|key| &self.0.sites[key]);
        let near = hosts.filter(|it| distance(it) <= FAR || distance(it) <= self.zone(it));
        near.min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    #[inline]
    fn place(&self, arrival: &Arrival, hit: &Hit) -> Option<Place<'_>> {
        let (id, state) = (hit.shape()?, &*self.0);
        let (mut primitive, mut site) = (hit.primitive, state.sites.values().next()?);
        if state.sites.len() > 1 || state.planes.contains(&id) {
            let entry = state.shapes.entry(id)?;
            if let Some([x, y, z, distance]) = entry.shape.plane() {
                match self.host_near(arrival.rough_point()) {
                    Some(host) => site = host,
                    None => return Facet::of_equation([x, y, z], distance).map(Place::Plane),
                }
            } else {
                let part;
                (part, primitive) =
                    entry.shape.mesh().map_or(Some((0, primitive)), |it| it.find(primitive))?;
                site = &state.sites[&entry.sites[part]];
            }
        }
        let ray = Ray::from_raw(site.origin.point(arrival.start), arrival.direction);
        Some(Place::Site(site, ray, Hit { t: arrival.t, primitive, ..*hit }))
    }
}

fn on_plane(facet: &Facet, arrival: &Arrival, hit: &Hit) -> Vector {
    let way = if hit.contact() == Contact::Ray { widen(arrival.direction) } else { facet.normal };
    facet.settle(arrival.rough_point(), way)
}

/// Adding a zero would turn −0 into 0.
#[inline]
pub(super) fn in_world(origin: Origin, point: [f32; 3]) -> Vector {
    if origin == Origin::ZERO { widen(point) } else { origin.world_point(point) }
}

#[inline]
pub(super) fn is_within(origin: Origin, zone: f64, point: Vector) -> bool {
    double::max_abs(double::sub(point, origin.position())) <= zone
}
