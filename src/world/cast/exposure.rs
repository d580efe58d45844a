//! Exposures. Light that passes shapes in two sites is dimmed by both, so where any ray leaves home,
//! each is asked on its own.

use std::ops::Range;

use super::legs::{Leg, Visit};
use super::rays::{Source, WorldRays};
use super::rounded::Rounded;
use super::trip::{Trip, Values, WorldQuestion};
use crate::engine::Cast;
use crate::error::Result;
use crate::geometry::double::narrow;
use crate::geometry::{Facing, FanDirections, FanOrigin, Light, OwnedRays, Rays};
use crate::job::Exposure;
use crate::scene::sum::Total;

impl WorldQuestion for Exposure {
    type InWorld<'a> = Values<'a, f32>;

    async fn answer<'a>(
        trip: &mut Trip<'a, '_>,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Values<'a, f32>> {
        let (width, facing) = (trip.whole_rows()?, trip.query.facing());
        let mut home = trip.home();
        let mut exposures = match &home {
            Some(leg) => trip.cast::<Self>(leg).await?,
            None => vec![0.0; trip.rays.rows().len()],
        };
        let (fan, chunks) = (trip.rays.clone(), trip.chunks_of_rows(home.as_ref()));
        if facing != Facing::Everywhere && !trip.world.is_all(home.as_ref()) {
            trip.rays.is_fixed = true;
            trip.query = trip.query.with_facing(Facing::Everywhere);
            home = trip.home();
        }
        for chunk in chunks {
            let visits = trip.visits(chunk.clone(), home.as_ref());
            if visits.is_empty() && home.is_some() {
                continue;
            }
            let (first, mut lights) = (chunk.start, fan.gains(chunk.clone(), facing));
            let lit = |rays: &mut dyn Iterator<Item = usize>, lights: &[f32]| {
                Vec::from_iter(rays.filter(|ray| lights[ray - first] != 0.0))
            };
            if let Some(home) = &home {
                let leg = home.of_some(lit(&mut chunk.clone(), &lights));
                trip.dim(leg, first, &mut lights).await?;
            }
            for Visit { stop, rays } in visits {
                let visit = Visit { stop, rays: lit(&mut rays.iter().copied(), &lights).into() };
                trip.dim(trip.leg(&visit, &|_| f32::MAX), first, &mut lights).await?;
            }
            for (exposure, row) in exposures[first / width..].iter_mut().zip(lights.chunks(width)) {
                let mut total = Total::default();
                row.iter().for_each(|&light| total.add(light));
                *exposure = total.round().weight();
            }
        }
        Values::new(exposures, lent)
    }
}

impl<'a> Trip<'a, '_> {
    /// An [`Exposure`] that heeds the normals of a fan that has any, by their cosines if the query says so.
    pub(crate) async fn make_exposure(
        mut self,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Cast<Values<'a, f32>>> {
        self.query = self.query.with_facing(match (&*self.rays.source, self.query.facing()) {
            (Source::Fan { turns, .. }, _) if turns.is_empty() => Facing::Everywhere,
            (_, Facing::Everywhere) => Facing::Above,
            (_, facing) => facing,
        });
        self.make::<Exposure>(lent).await
    }

    /// Multiplies the lights of a leg's rays, which are numbered from `first`, by what they transmit there.
    async fn dim(&mut self, leg: Leg<'_, '_>, first: usize, lights: &mut [f32]) -> Result<()> {
        if leg.picks.is_empty() {
            return Ok(());
        }
        let leg = Leg { rays: Rounded::Owned(one_origin_each(leg.rays.as_rays())?.into()), ..leg };
        for (&(ray, _), share) in leg.picks.iter().zip(self.cast::<Exposure>(&leg).await?) {
            lights[ray - first] *= share;
        }
        Ok(())
    }
}

impl<'a, 'w> Leg<'a, 'w> {
    /// Some rays of a whole batch's leg.
    fn of_some(&self, rays: Vec<usize>) -> Self {
        Self {
            rays: Rounded::Owned(self.rays.as_rays().gather(&rays).into()),
            picks: rays.into_iter().map(|ray| (ray, 0.0)).collect(),
            scene: self.scene.clone(),
            ..*self
        }
    }
}

impl WorldRays<'_> {
    /// What each ray of some whole rows of a fan brings if nothing is in its way.
    fn gains(&self, rays: Range<usize>, facing: Facing) -> Vec<f32> {
        let Source::Fan { starts, turns, directions } = &*self.source else { return Vec::new() };
        let lights = Vec::from_iter(directions.rounded.as_raw().iter().map(Light::new));
        let of_row = |row: usize| {
            let turn = turns.get(row).copied().unwrap_or(FanOrigin::at([0.0; 3]));
            let normal = turn.with_position(narrow(starts.vector(row))).normal();
            lights.iter().map(move |light| facing.gain(normal, light))
        };
        self.part(rays).rows().flat_map(of_row).collect()
    }
}

/// Any rays as a fan of one direction, which each origin turns into that of its ray.
fn one_origin_each(rays: Rays<'_>) -> Result<OwnedRays> {
    let origins = rays.iter().map(|ray| FanOrigin {
        rows: [0, 1, 2].map(|axis| [0.0, 0.0, ray.direction()[axis], ray.origin()[axis]]),
    });
    let fan = OwnedRays::fan(origins.collect(), &FanDirections::new([[0.0, 0.0, 1.0]])?)?;
    Ok(fan.with_matching_filters(rays.filters.map(<[_]>::to_vec)))
}
