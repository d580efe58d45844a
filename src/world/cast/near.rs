//! Which points go to which site, when they ask what is near them.
//!
//! A point cannot be slid as a ray is. It goes first to a site that it lies in, and then to those that are
//! nearer than what it has found.

use std::array::from_fn;
use std::ops::Range;
use std::sync::Arc;

use super::legs::{Leg, Stop, Turn, Visit, kept};
use super::rays::WorldRays;
use super::rounded::Rounded;
use crate::geometry::double::{self, Vector, narrow};
use crate::geometry::{Aabb, OwnedRays};
use crate::scene::{Figure, Query};
use crate::world::World;

impl World {
    /// Where the points in `range` may have to go, besides `home`.
    pub(super) fn visits_of_points(
        &self,
        points: &WorldRays<'_>,
        range: Range<usize>,
        home: Option<&Leg<'_, '_>>,
    ) -> Vec<Visit<'_>> {
        let all: Arc<[usize]> = range.collect();
        let middle =
            Aabb::around(all.iter().map(|&it| points.line(it).start).filter(is_finite)).centre();
        let mut sites = self.other_sites(home);
        sites.sort_by(|a, b| gap(&a.0, middle).total_cmp(&gap(&b.0, middle)));
        let planes =
            self.0.planes.iter().filter(|_| self.lacks_planes(home)).map(|&id| Stop::Plane(id));
        let [within, beside] = [Turn::Locals, Turn::Others]
            .map(|it| sites.iter().map(move |&(_, site)| Stop::Site(site, it)));
        within.chain(planes).chain(beside).map(|stop| Visit { stop, rays: all.clone() }).collect()
    }

    /// The points of a visit that could find something within their `reach` there.
    pub(super) fn leg_of_points<'a, 'w>(
        &'w self,
        visit: &Visit<'w>,
        (points, mut query): (&WorldRays<'a>, Query),
        reach: &(dyn Fn(usize) -> f32 + Sync),
    ) -> Leg<'a, 'w> {
        let radius = if query.figure() == Figure::Ball { query.radius() } else { f32::MAX };
        let most = radius.min(query.t_max());
        let is_near = |gap: f64, point: usize| gap as f32 <= reach(point).min(most);
        let (site, scene, picked) = match visit.stop {
            Stop::Site(site, turn) => {
                let bounds = site.surroundings();
                let rounded = |at: usize| {
                    let point = Some(points.line(at).start).filter(is_finite)?;
                    let gap = gap(&bounds, point);
                    ((gap == 0.0) == (turn == Turn::Locals) && is_near(gap, at))
                        .then(|| site.origin.point(point))
                };
                query.skips_planes = true;
                (Some(site), site.scene.clone(), kept(&visit.rays, rounded))
            }
            Stop::Plane(id) => {
                let (scene, facet) = self.level_plane(id);
                let lifted = |at: usize| {
                    let height = facet?.height(points.line(at).start);
                    is_near(height.abs(), at).then(|| narrow([0.0, 0.0, height]))
                };
                (None, scene, kept(&visit.rays, lifted))
            }
        };
        let filters =
            points.filters.as_ref().map(|_| picked.iter().map(|it| points.filter(it.0)).collect());
        let own = OwnedRays::probes(picked.iter().map(|it| it.1).collect())
            .with_matching_filters(filters);
        let picks = picked.iter().map(|it| (it.0, 0.0)).collect();
        Leg { site, scene, query, rays: Rounded::Owned(own.into()), picks }
    }
}

fn is_finite(point: &Vector) -> bool {
    point.iter().all(|it| it.is_finite())
}

fn gap(bounds: &Aabb, point: Vector) -> f64 {
    double::length(from_fn(|i| (bounds.min[i] - point[i]).max(point[i] - bounds.max[i]).max(0.0)))
}
