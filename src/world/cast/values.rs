//! Merges the answers that are numbers.

use super::rays::{Source, WorldRays};
use super::trip::{Trip, Values, WorldQuestion};
use crate::error::Result;
use crate::job::{All, Any, PerRay, Sums};
use crate::scene::Sum;
use crate::scene::sum::Total;
use crate::world::site::Site;

impl<Q: PerRay> WorldQuestion for Q {
    type InWorld<'a> = Values<'a, Q::Value>;

    async fn answer<'a>(
        trip: &mut Trip<'a, '_>,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Self::InWorld<'a>> {
        if let Some(of_list) = Q::OF_LIST.filter(|_| trip.query.per_shape())
            && trip.world.0.sites.values().any(Site::has_cut_meshes)
        {
            let hits = All::answer(trip, None).await?;
            return Values::new(hits.lists().into_iter().flatten().map(of_list).collect(), lent);
        }
        let home = trip.home();
        let mut values = trip.cast_at_home::<Q, _>(home.as_ref(), Q::NOTHING, lent).await?;
        for chunk in trip.chunks(home.as_ref()) {
            for visit in trip.visits(chunk, home.as_ref()) {
                let leg = trip.leg(&visit, &|ray| Q::reach(values[ray]));
                for (&(ray, slide), found) in leg.picks.iter().zip(trip.cast::<Q>(&leg).await?) {
                    values[ray] = Q::merge(values[ray], found, leg.counted(slide));
                }
            }
        }
        Ok(values)
    }
}

/// A ray that hits in two sites must count once. So where any leaves home, each ray is asked on its own.
impl WorldQuestion for Sums {
    type InWorld<'a> = Values<'a, Sum>;

    async fn answer<'a>(
        trip: &mut Trip<'a, '_>,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Values<'a, Sum>> {
        let (fan, width) = (trip.rays.clone(), trip.whole_rows()?);
        let home = trip.home();
        let mut sums = match &home {
            Some(leg) => trip.cast::<Self>(leg).await?,
            None => vec![Sum::default(); fan.rows().len()],
        };
        for range in trip.chunks_of_rows(home.as_ref()) {
            let first = range.start;
            if trip.visits(range.clone(), home.as_ref()).is_empty() {
                continue;
            }
            let mut part =
                Trip::new(trip.world, trip.runner, fan.part(range), trip.query, trip.verifies);
            let hits = Any::answer(&mut part, None).await?;
            trip.run.append(first, part.run);
            for (sum, hits) in sums[first / width..].iter_mut().zip(hits.chunks(width)) {
                *sum = sum_of(&fan, hits);
            }
        }
        Values::new(sums, lent)
    }
}

fn sum_of(fan: &WorldRays<'_>, hits: &[bool]) -> Sum {
    let mut total = Total::default();
    if let Source::Fan { directions, .. } = &*fan.source {
        let entries = directions.rounded.as_raw().iter().zip(hits);
        entries.filter(|(_, is_hit)| **is_hit).for_each(|(entry, _)| total.add(entry[3]));
    }
    total.round()
}
