//! Rays against planes that stand alone, in f64.

use std::borrow::Cow;
use std::ops::Range;

use super::rays::{Source, WorldRays};
use super::rounded::Rounded;
use super::trip::{CHUNK, Runner, Values};
use crate::blocks::{TASK, map_indices};
use crate::engine::{Cast, Run};
use crate::error::{Error, Flaw, Result};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::planes::needs_a_scene;
use crate::geometry::{FAR, Origin, OwnedPlanes, OwnedRays, Plane, Planes, Ray};
use crate::job::{PlaneTarget, Precision};
use crate::scene::Facet;
use crate::service::Request;
use crate::verify;
use crate::world::locate::{in_world, is_within};
use crate::world::rebasing::Rebasing;

/// One plane for all rays, or one for each.
#[derive(Clone, Debug)]
pub enum WorldPlanes<'a> {
    /// In float32.
    Single(&'a [Plane]),
    /// Each as `[nx, ny, nz, d]`.
    Double(Cow<'a, [[f64; 4]]>),
}

impl WorldPlanes<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Single(planes) => planes.len(),
            Self::Double(planes) => planes.len(),
        }
    }

    /// The normal and the distance of a ray's plane.
    fn get(&self, ray: usize) -> (Vector, f64) {
        let at = if self.len() == 1 { 0 } else { ray };
        match self {
            Self::Single(planes) => (widen(planes[at].normal()), planes[at].distance().into()),
            Self::Double(planes) => ([planes[at][0], planes[at][1], planes[at][2]], planes[at][3]),
        }
    }

    fn rounded(&self, ray: usize, origin: Origin) -> Plane {
        let (normal, distance) = self.get(ray);
        origin.plane(normal, distance)
    }
}

/// [`Caster::cast_plane`](crate::Caster::cast_plane) in a world's coordinates.
///
/// A ray gets Unity's bits if it is float32, if it starts within 4,096 of zero, or if rebasing is off
/// or the precision exact. Any other is first measured from its own start.
#[derive(Clone, Debug)]
pub struct PlaneCast<'a> {
    /// What the rays meet.
    pub planes: WorldPlanes<'a>,
    /// An origin that is given is subtracted from every ray and plane.
    pub rebasing: Rebasing,
    /// The arithmetic on a GPU.
    pub precision: Precision,
}

pub struct PlaneHits<'a> {
    pub enter: Values<'a, f32>,
    cast: PlaneCast<'a>,
    rays: WorldRays<'a>,
    /// Unless some ray was measured from its own start.
    whole: Option<Rounded<'a>>,
}

impl<'a> PlaneCast<'a> {
    pub(crate) fn doubt(&self, rays: &WorldRays<'_>) -> Option<String> {
        matches!(self.rebasing, Rebasing::At(_)).then(|| rays.doubt(FAR))?
    }

    pub(crate) async fn make(
        self,
        (runner, verifies): (Runner<'_>, bool),
        rays: WorldRays<'a>,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Cast<PlaneHits<'a>>> {
        let (len, origin) = (rays.len(), self.rebasing.origin().unwrap_or_default());
        match (&*rays.source, &rays.filters, self.planes.len()) {
            (Source::Segments(..), ..) => return Err(needs_a_scene("are segments")),
            (_, Some(_), _) => return Err(needs_a_scene("have filters")),
            (.., 1)
                if origin != Origin::ZERO
                    && !self.planes.rounded(0, origin).distance().is_finite() =>
            {
                return Err(Flaw::new(
                    "origin",
                    "is too far from the plane for f32; give one near it",
                )
                .of("cast"));
            }
            (.., 1) => {}
            (.., planes) => Error::check_length("planes", len, planes)?,
        }
        let may_move = self.rebasing == Rebasing::Auto
            && self.precision == Precision::Fast
            && !rays.is_single();
        let whole = rays.rounded(origin, if may_move { FAR } else { f64::INFINITY });
        let (mut enter, mut run) = (Values::room(len, lent)?, Run::default());
        if let Some(whole) = &whole {
            let planes = match self.planes {
                WorldPlanes::Single(planes) if origin == Origin::ZERO => Cow::Borrowed(planes),
                _ => map_indices(self.planes.len(), TASK, |at| self.planes.rounded(at, origin))
                    .into(),
            };
            run = self.cast((runner, verifies), &planes, whole, &mut enter).await?;
        }
        for first in (0..if whole.is_some() { 0 } else { len }).step_by(CHUNK) {
            let range = first..len.min(first + CHUNK);
            let (planes, own) = self.each_from_its_own(&rays, range.clone());
            run.append(
                first,
                self.cast((runner, verifies), &planes, &own, &mut enter[range]).await?,
            );
        }
        Ok(Cast { results: PlaneHits { enter, cast: self, rays, whole }, run })
    }

    fn each_from_its_own(
        &self,
        rays: &WorldRays<'_>,
        range: Range<usize>,
    ) -> (Vec<Plane>, Rounded<'a>) {
        let pair = |at: usize| {
            let line = rays.line(range.start + at);
            let origin = own_origin(line.start).unwrap_or_default();
            (
                self.planes.rounded(range.start + at, origin),
                Ray::from_raw(origin.point(line.start), line.rounded),
            )
        };
        let (planes, rays): (_, Vec<Ray>) =
            map_indices(range.len(), TASK, pair).into_iter().unzip();
        (planes, Rounded::Owned(OwnedRays::from(rays).into()))
    }

    async fn cast(
        &self,
        (runner, verifies): (Runner<'_>, bool),
        planes: &[Plane],
        rays: &Rounded<'_>,
        enter: &mut [f32],
    ) -> Result<Run> {
        let (planes, precision) =
            (if let [one] = planes { Planes::One(*one) } else { planes.into() }, self.precision);
        let mut run = match runner {
            Runner::Caster(caster) => {
                caster.filling(PlaneTarget { planes, precision }, rays.as_rays(), enter)?
            }
            Runner::Service(service) => {
                let request = Request::plane(OwnedPlanes::from(planes), rays.to_owned_rays());
                let Cast { results, run } = service.cast(request.with_precision(precision)).await?;
                enter.copy_from_slice(&results);
                run
            }
            #[cfg(web_device)]
            Runner::Web(caster) => {
                caster.filling(PlaneTarget { planes, precision }, rays.as_rays(), enter).await?
            }
        };
        if verifies {
            let check =
                if precision == Precision::Exact { verify::plane_exact } else { verify::plane };
            run.report = Some(check(planes, rays.as_rays(), enter));
        }
        Ok(run)
    }
}

/// That of a ray which starts far from zero.
fn own_origin(start: Vector) -> Option<Origin> {
    Origin::new(start).ok().filter(|_| !is_within(Origin::ZERO, FAR, start))
}

impl PlaneHits<'_> {
    pub fn is_hit(&self, ray: usize) -> bool {
        self.enter[ray] > 0.0
    }

    /// As [`World::measured_point`](crate::World::measured_point).
    #[inline]
    pub fn measured_point(&self, ray: usize) -> Option<(Vector, Option<Origin>)> {
        let t = Some(self.enter[ray]).filter(|_| self.is_hit(ray))?;
        let origin = self.cast.rebasing.origin().unwrap_or_default();
        let own = match &self.whole {
            Some(whole) => whole.as_rays().at(ray),
            None => {
                let (line, (normal, distance)) = (self.rays.line(ray), self.cast.planes.get(ray));
                if let Some(facet) =
                    own_origin(line.start).and(Facet::of_equation(normal, distance))
                {
                    return Some((facet.settle(line.at(t.into()), line.direction), None));
                }
                Ray::from_raw(narrow(line.start), line.rounded)
            }
        };
        Some((in_world(origin, own.point_at(t)), Some(origin)))
    }

    pub fn normal(&self, ray: usize) -> Option<[f32; 3]> {
        self.is_hit(ray).then(|| narrow(double::unit(widen(narrow(self.cast.planes.get(ray).0)))))
    }
}
