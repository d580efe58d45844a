//! How the hits of a cast were reached.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::legs::Leg;
use super::rays::WorldRays;
use super::rounded::Rounded;
use crate::geometry::{Origin, PROBE_DIRECTION, Ray, RayGen, Rays};
use crate::scene::{Contact, Hit, HitLists};
use crate::world::locate::{Arrival, in_world};

/// A cast's rays, as they came to its hits. See [`WorldHits::trail`](super::WorldHits::trail).
pub struct Trail<'a> {
    rays: WorldRays<'a>,
    home: Option<(Origin, Rounded<'a>)>,
    /// For each row, the `t` of a hit that was found away from home, or 0. It is empty if none was.
    exact_t: Vec<f64>,
    /// For lists, the ray of each row.
    owners: OnceLock<Vec<usize>>,
}

/// Tells how each hit of a [`WorldHits`](super::WorldHits) was reached.
#[derive(Clone, Copy)]
pub struct Arrivals<'a> {
    trail: &'a Trail<'a>,
    home: Option<(Origin, Rays<'a>)>,
    owners: &'a [usize],
}

impl Arrivals<'_> {
    /// The number of a row's ray.
    #[inline]
    pub fn ray(&self, row: usize) -> usize {
        self.owners.get(row).copied().unwrap_or(row)
    }

    /// How the `hit` in this row was reached.
    #[inline(always)]
    pub fn get(&self, row: usize, hit: &Hit) -> Arrival {
        match (&self.home, self.trail.exact_t.get(row).copied().unwrap_or(0.0)) {
            (Some((origin, rays)), 0.0) => {
                // Reading stored rays here saves a call for each hit, which is 5% of a cast.
                let ray = match (rays.ray_gen, self.ray(row)) {
                    (RayGen::Slice(rays), at) => rays[at],
                    (RayGen::Zipped(starts, directions), at) => {
                        Ray::from_raw(starts[at], directions[at])
                    }
                    (RayGen::Probes(points), at) => Ray::from_raw(points[at], PROBE_DIRECTION),
                    (_, at) => rays.at(at),
                };
                Arrival {
                    start: in_world(*origin, ray.origin()),
                    direction: ray.direction(),
                    t: hit.travel(),
                }
            }
            (_, t) => self.away(row, if hit.contact() == Contact::Closest { 0.0 } else { t }),
        }
    }

    fn away(&self, row: usize, t: f64) -> Arrival {
        let line = self.trail.rays.line(self.ray(row));
        Arrival { start: line.at(t), direction: line.rounded, t: 0.0 }
    }
}

impl<'a> Trail<'a> {
    pub(super) fn new(rays: &WorldRays<'a>, home: Option<Leg<'a, '_>>, exact_t: Vec<f64>) -> Self {
        let home = home.and_then(|leg| Some((leg.site?.origin, leg.rays)));
        Self { rays: rays.clone(), home, exact_t, owners: OnceLock::new() }
    }

    /// How the hits were reached.
    pub fn arrivals(&self) -> Arrivals<'_> {
        Arrivals {
            trail: self,
            home: self.home.as_ref().map(|(origin, rays)| (*origin, rays.as_rays())),
            owners: self.owners.get().map_or(&[], |it| it),
        }
    }

    /// Has it know the ray of each row, if the rows are those of `lists`.
    pub(super) fn through(&self, lists: Option<&HitLists>) -> &Self {
        self.owners.get_or_init(|| {
            let lists = lists.into_iter().flatten().enumerate();
            lists.flat_map(|(ray, hits)| std::iter::repeat_n(ray, hits.len())).collect()
        });
        self
    }

    /// A copy that borrows nothing, if the rays are pixels or a fan.
    pub(super) fn detached(&self) -> Option<Trail<'static>> {
        let home = match &self.home {
            Some((origin, Rounded::Owned(own))) => Some((*origin, Rounded::Owned(Arc::clone(own)))),
            Some((_, Rounded::InPlace(_))) => return None,
            None => None,
        };
        let rays = self.rays.detached()?;
        Some(Trail { rays, home, exact_t: self.exact_t.clone(), owners: self.owners.clone() })
    }
}

impl fmt::Debug for Trail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trail").field("rays", &self.rays.len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Arrivals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arrivals").finish_non_exhaustive()
    }
}
