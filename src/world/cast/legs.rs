//! Which rays go to which site, and what they are there.

use std::ops::Range;
use std::sync::Arc;

use super::cull::Ball;
use super::rays::{Line, Source, WorldRays};
use super::rounded::Rounded;
use crate::blocks::{TASK, map_blocks};
use crate::geometry::double::{self, Vector, narrow};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::{Aabb, Origin, OwnedRays, Plane, Ray, RayFilter};
use crate::scene::{Facet, Figure, Geometry, Query, Scene, ShapeId};
use crate::world::World;
use crate::world::locate::{ON_PLANE, is_within};
use crate::world::site::Site;

/// So many sites are each tried against all the rays that reach the box around them.
const FEW_SITES: usize = 4;
/// The share of its way to a plane that a ray is not slid.
const LAST_STRETCH: f64 = 1.0 / 65_536.0;

/// Some rays, in f32, in one scene.
pub struct Leg<'a, 'w> {
    /// `None` for a plane that is met on its own.
    pub site: Option<&'w Site>,
    pub scene: Scene,
    pub query: Query,
    pub rays: Rounded<'a>,
    /// Each ray's number in the batch, and the `t` at which it starts here. A whole batch has none.
    pub picks: Vec<(usize, f64)>,
}

/// A leg that is yet to be made.
pub struct Visit<'w> {
    pub(super) stop: Stop<'w>,
    pub(super) rays: Arc<[usize]>,
}

pub(super) enum Stop<'w> {
    Site(&'w Site, Turn),
    Plane(ShapeId),
}

/// A site may be visited twice: first by the rays or the points that start in it, and then by the rest.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Turn {
    Locals,
    Others,
}

impl Leg<'_, '_> {
    /// What a slide adds to a `t`. That of a sphere must still fall short once it is rounded.
    pub fn counted(&self, slide: f64) -> f64 {
        let is_sphere = self.query.figure() == Figure::Sphere;
        if is_sphere { slide * (1.0 - f64::from(ROUNDING)) } else { slide }
    }
}

/// A ray's start, and its direction or end, once it has been slid by `slide`.
struct Stretch {
    slide: f64,
    start: [f32; 3],
    towards: [f32; 3],
}

impl World {
    /// The whole batch as one leg, if all of it starts near one site.
    pub(super) fn home<'a>(&self, rays: &WorldRays<'a>, query: Query) -> Option<Leg<'a, '_>> {
        let mut sites = self.0.sites.values();
        let (site, zone) = if sites.len() == 1 {
            let site = sites.next()?;
            // float32 has no digits for sliding to save.
            let is_rounded = rays.is_single() && site.origin.position() == rays.zero;
            (site, if is_rounded { f64::INFINITY } else { self.zone(site) })
        } else {
            let start = rays.first_start();
            let near = sites
                .filter(|it| start.is_none_or(|start| is_within(it.origin, self.zone(it), start)));
            near.max_by_key(|it| it.weight()).map(|it| (it, self.zone(it)))?
        };
        let rays = rays.rounded(site.origin, zone)?;
        Some(Leg { site: Some(site), scene: site.scene.clone(), query, rays, picks: Vec::new() })
    }

    /// Whether a batch needs no leg but its `home`.
    pub(super) fn is_all(&self, home: Option<&Leg<'_, '_>>) -> bool {
        self.0.sites.len() == 1 && home.is_some() && !self.lacks_planes(home)
    }

    pub(super) fn lacks_planes(&self, home: Option<&Leg<'_, '_>>) -> bool {
        self.has_planes() && !home.and_then(|it| it.site).is_some_and(|it| it.has_planes)
    }

    /// The sites besides `home` that hold more than planes, each with its surroundings.
    pub(super) fn other_sites(&self, home: Option<&Leg<'_, '_>>) -> Vec<(Aabb, &Site)> {
        let is_home =
            |site: &Site| home.and_then(|it| it.site).is_some_and(|it| std::ptr::eq(it, site));
        let others =
            self.0.sites.values().filter(|it| !is_home(it)).map(|it| (it.surroundings(), it));
        others.filter(|(bounds, _)| bounds.corners().is_some()).collect()
    }

    /// A scene in which a plane is z = 0, and where it truly lies.
    pub(super) fn level_plane(&self, id: ShapeId) -> (Scene, Option<Facet>) {
        let (mut scene, shape) = (Scene::new(), &self.0.entry(id).expect("it is a plane's").shape);
        let level = Geometry::Plane(Plane::from_raw([0.0, 0.0, 1.0], 0.0));
        scene.insert(id, shape.like(level)).expect("the world has taken such a shape");
        (scene, shape.plane().and_then(|[x, y, z, d]| Facet::of_equation([x, y, z], d)))
    }

    /// Where the rays in `range` must go, besides `home`.
    pub(super) fn visits(
        &self,
        (rays, query): (&WorldRays<'_>, &Query),
        range: Range<usize>,
        home: Option<&Leg<'_, '_>>,
    ) -> Vec<Visit<'_>> {
        let (home_site, mut sites) = (home.and_then(|it| it.site), self.other_sites(home));
        sites.iter_mut().for_each(|(bounds, _)| *bounds = within_reach(bounds, query));
        let candidates = |bounds: &Aabb| match home.zip(home_site) {
            Some((home, site)) => {
                let centre = double::sub(bounds.centre(), site.origin.position());
                let radius = double::length(bounds.size()) / 2.0 + self.zone(site).min(1e30) * 1e-6;
                Ball { centre, radius }.candidates(home.rays.as_rays(), range.clone())
            }
            None => range.clone().collect(),
        };
        let mut found = Vec::new();
        share_out(rays, &mut sites, &candidates, &mut found);

        let mut visits = Vec::new();
        if self.lacks_planes(home) && !matches!(*rays.source, Source::Positions(_)) {
            // A ray meets the planes in the first site that it starts near, or else one by one.
            let mut rest = Vec::from_iter(range.clone());
            for host in self.0.hosts.iter().map(|key| &self.0.sites[key]) {
                let (own, zone): (Vec<usize>, _);
                zone = self.zone(host);
                (own, rest) = rest
                    .iter()
                    .partition(|&&ray| is_within(host.origin, zone, rays.line(ray).start));
                for (_, visitors) in found.iter_mut().filter(|(site, _)| std::ptr::eq(*site, host))
                {
                    visitors.retain(|ray| own.binary_search(ray).is_err());
                }
                visits.push(Visit { stop: Stop::Site(host, Turn::Locals), rays: own.into() });
            }
            let rest = Arc::<[usize]>::from(rest);
            visits.extend(
                self.0.planes.iter().map(|&id| Visit { stop: Stop::Plane(id), rays: rest.clone() }),
            );
        }
        visits.extend(
            found.into_iter().map(|(site, rays)| Visit {
                stop: Stop::Site(site, Turn::Others),
                rays: rays.into(),
            }),
        );
        visits.retain(|visit| !visit.rays.is_empty());
        visits
    }

    pub(super) fn leg<'a, 'w>(
        &'w self,
        visit: &Visit<'w>,
        rays: &WorldRays<'a>,
        mut query: Query,
    ) -> Leg<'a, 'w> {
        let (site, scene, stretches) = match visit.stop {
            Stop::Site(site, turn) => {
                let (zone, bounds) = (self.zone(site), within_reach(&site.surroundings(), &query));
                query.skips_planes = turn == Turn::Others;
                let stretches = kept(&visit.rays, |ray| {
                    Some(in_site(&rays.line(ray), site.origin, zone, &bounds))
                });
                (Some(site), site.scene.clone(), stretches)
            }
            Stop::Plane(id) => {
                let (scene, facet) = self.level_plane(id);
                // Such a point was rounded to f32, by the caller or as a hit's point is.
                let rounded_from = |point| match rays.is_single() {
                    true => Some(rays.zero),
                    false => self.host_near(point).map(|it| it.origin.position()),
                };
                (
                    None,
                    scene,
                    kept(&visit.rays, |ray| {
                        let radius = query.radius_for(&rays.filter(ray)).into();
                        over_plane((&rays.line(ray), radius), &facet?, rounded_from)
                    }),
                )
            }
        };
        let pairs = stretches.iter().map(|(_, it)| [it.start, it.towards]);
        let mut own: OwnedRays = match *rays.source {
            Source::Segments(..) => OwnedRays::segments(pairs.collect()),
            Source::Positions(_) => OwnedRays::probes(pairs.map(|[start, _]| start).collect()),
            _ => pairs.map(|[start, direction]| Ray::from_raw(start, direction)).collect(),
        };
        // A camera's rays start on no surface, and end at its far plane.
        let is_camera = matches!(*rays.source, Source::Screen(..));
        if is_camera || rays.filters.is_some() || query != query.unfiltered() {
            let filter = |&(ray, Stretch { slide, .. }): &(usize, Stretch)| {
                let end = if is_camera { rays.line(ray).t_max as f32 } else { f32::MAX };
                slid(query.narrowed(&rays.filter(ray)), end, slide)
            };
            own = own.with_matching_filters(Some(stretches.iter().map(filter).collect()));
            // The mask stays, so that a shape which it leaves out is not refused.
            query = query
                .unfiltered()
                .with_mask(query.mask())
                .with_touching(query.touching() || is_camera);
        }
        let picks = stretches.iter().map(|(ray, it)| (*ray, it.slide)).collect();
        Leg { site, scene, query, rays: Rounded::Owned(own.into()), picks }
    }
}

/// A box that the centre of a sphere is in whenever it touches something within `bounds`.
fn within_reach(bounds: &Aabb, query: &Query) -> Aabb {
    bounds.grown(1.125 * f64::from(query.radius().min(f32::MAX)))
}

/// What `make` gives for each of some rays, with the ray's number.
pub(super) fn kept<T: Send>(
    rays: &[usize],
    make: impl Fn(usize) -> Option<T> + Sync,
) -> Vec<(usize, T)> {
    let of_block = |block: Range<usize>| {
        Vec::from_iter(rays[block].iter().filter_map(|&ray| Some((ray, make(ray)?))))
    };
    map_blocks(rays.len(), TASK, of_block).into_iter().flatten().collect()
}

/// Finds the rays that reach each site, by halving the sites as a BVH would.
fn share_out<'w>(
    rays: &WorldRays<'_>,
    sites: &mut [(Aabb, &'w Site)],
    candidates: &dyn Fn(&Aabb) -> Vec<usize>,
    found: &mut Vec<(&'w Site, Vec<usize>)>,
) {
    let reaching = |bounds: &Aabb| -> Vec<usize> {
        let reaches =
            |line: Line| bounds.span(line.start, line.direction).filter(|it| it[0] <= line.t_max);
        kept(&candidates(bounds), |ray| reaches(rays.line(ray)))
            .into_iter()
            .map(|it| it.0)
            .collect()
    };
    if sites.len() <= FEW_SITES {
        return found.extend(sites.iter().map(|(bounds, site)| (*site, reaching(bounds))));
    }
    let bounds = sites.iter().fold(Aabb::EMPTY, |all, (it, _)| all.union(it));
    let (own, axis, middle) = (reaching(&bounds), bounds.longest_axis(), sites.len() / 2);
    if !own.is_empty() {
        sites.select_nth_unstable_by(middle, |a, b| a.0.min[axis].total_cmp(&b.0.min[axis]));
        for half in <[_; 2]>::from(sites.split_at_mut(middle)) {
            share_out(rays, half, &|_| own.clone(), found);
        }
    }
}

/// A ray that starts beyond a site's `zone` is slid to the `bounds` around its shapes.
fn in_site(line: &Line, origin: Origin, zone: f64, bounds: &Aabb) -> Stretch {
    let is_near = |point| is_within(origin, zone, point);
    let span = (!is_near(line.start)).then(|| bounds.span(line.start, line.direction)).flatten();
    // From far enough away, f64's own rounding could carry it past the bounds.
    let slide = span.map_or(0.0, |[entry, _]| entry * (1.0 - 4.0 * f64::EPSILON));
    let start = if span.is_some() { line.at(slide) } else { line.start };
    let end = line.end.map(|end| match span {
        Some([_, exit]) if exit < line.t_max => line.at(exit),
        _ => end,
    });
    Stretch {
        slide,
        start: origin.point(start),
        towards: end.map_or(line.rounded, |it| origin.point(it)),
    }
}

/// A ray as the plane z = 0 meets it, if it heads for a plane: only its height and its climb matter.
fn over_plane(
    (line, radius): (&Line, f64),
    facet: &Facet,
    rounded_from: impl Fn(Vector) -> Option<Vector>,
) -> Option<Stretch> {
    let height_of = |point: Vector| {
        let noise = ON_PLANE * (double::max_abs(point) + double::max_abs(facet.anchor));
        let sizes = |origin| double::sub(point, origin).map(f64::abs);
        let rounding =
            |origin| f64::from(ROUNDING) * double::dot(facet.normal.map(f64::abs), sizes(origin));
        let tolerance = noise + rounded_from(point).map_or(0.0, rounding);
        let (height, resting) = (facet.height(point), radius.copysign(facet.height(point)));
        if (height - resting).abs() > tolerance { height } else { resting + 0.0 }
    };
    let (height, climb) = (height_of(line.start), double::dot(facet.normal, line.direction));
    let along = double::length(double::cross(facet.normal, line.direction));
    let t = Some((radius.copysign(height) - height) / climb).filter(|&t| t > 0.0 && t.is_finite());
    let t = if radius > 0.0 && height.abs() <= radius { 0.0 } else { t? };
    // A sphere that rolls along it must not be turned into it by rounding.
    let drift =
        f64::from(ROUNDING) * double::dot(facet.normal.map(f64::abs), line.direction.map(f64::abs));
    let climb = if t == 0.0 && climb.abs() <= drift { 0.0 } else { climb };
    let slide = t.min(line.t_max) * (1.0 - LAST_STRETCH);
    let towards = line
        .end
        .map_or([along, 0.0, climb], |end| [along * (line.t_max - slide), 0.0, height_of(end)]);
    Some(Stretch {
        slide,
        start: narrow([0.0, 0.0, height + slide * climb]),
        towards: narrow(towards),
    })
}

/// The filter of a ray that stops at `end`, once it has been slid. Each bound takes in all that
/// rounds to it, as it does for a ray that is not slid.
fn slid(filter: RayFilter, end: f32, slide: f64) -> RayFilter {
    let (t_min, t_max) = (filter.t_min(), filter.t_max.min(end));
    let moved = |t: f32, next: f32| match slide > 0.0 {
        true => (f64::from(t).midpoint(next.into()) - slide) as f32,
        false => t,
    };
    let started = filter.with_t_min(moved(t_min, t_min.next_down()).max(0.0));
    if filter.radius().is_some() { filter } else { started }
        .with_t_max(moved(t_max, t_max.next_up()))
}
