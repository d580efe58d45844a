//! What a cast asks of the service, and what that answers.

use std::sync::Arc;

use planecast::{
    Cast, Error, Hit, HitLists, Origin, OwnedRays, Plane, Precision, Query, Request, Run, Sum,
};

use super::sized;
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::queue::{Permit, Queue};
use crate::store::Version;

/// The hits of each ray that a request for all has a place for, until they turn out to be more.
const EXPECTED_HITS: usize = 4;
/// With its ray's number.
const LISTED_HIT_BYTES: usize = size_of::<Hit>() + size_of::<usize>();

pub enum Target {
    /// The plane is measured from the origin.
    Plane(Plane, Precision, Origin),
    Scene(Arc<Version>, Query, Kind),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Nearest,
    Any,
    Sum,
    Count,
    All,
}

pub enum Answer {
    Plane(Vec<f32>),
    Nearest(Vec<Hit>),
    Any(Vec<bool>),
    Sum(Vec<Sum>),
    Count(Vec<u32>),
    All(HitLists),
}

impl Target {
    pub fn origin(&self) -> Origin {
        match self {
            Self::Plane(_, _, origin) => *origin,
            Self::Scene(version, ..) => version.source.file.origin(),
        }
    }

    pub fn version(&self) -> Option<&Version> {
        if let Self::Scene(version, ..) = self { Some(version) } else { None }
    }

    pub fn lists_hits(&self) -> bool {
        matches!(self, Self::Scene(_, _, Kind::All))
    }

    /// Whether its rows have x, y and z.
    pub fn has_points(&self) -> bool {
        matches!(self, Self::Plane(..) | Self::Scene(_, _, Kind::Nearest | Kind::All))
    }

    pub fn make_a_sum(&mut self) -> Result<()> {
        let Self::Scene(_, _, kind @ Kind::Any) = self else {
            return Err(Problem::bad_input(
                "`sum` adds up the rays that hit anything; send it to /any",
            ));
        };
        *kind = Kind::Sum;
        Ok(())
    }

    /// What the results of so many rays count for in the queue.
    pub fn result_bytes(&self, rays: usize, queue: &Queue) -> usize {
        let Self::Scene(_, _, kind) = self else { return size_of::<f32>() * rays };
        match kind {
            Kind::Nearest => size_of::<Hit>() * rays,
            Kind::Any | Kind::Count => size_of::<u32>() * rays,
            // They take time if not memory, and the queue must fill before waits grow long.
            Kind::Sum => (size_of::<u32>() * rays).min(queue.small_share()),
            Kind::All => list_bytes(rays, EXPECTED_HITS * rays),
        }
    }
}

impl Answer {
    pub fn truncated_rays(&self) -> Option<usize> {
        let Self::All(lists) = self else { return None };
        Some((0..lists.len()).filter(|&ray| lists.is_truncated(ray)).count())
    }
}

fn list_bytes(rays: usize, hits: usize) -> usize {
    16 * rays + LISTED_HIT_BYTES * hits
}

/// `place` is the request's permit, and the bytes of it that are not for results.
pub async fn ask(
    app: &App,
    target: &Target,
    rays: OwnedRays,
    place: (&mut Permit, usize),
) -> Result<(Answer, Run)> {
    fn split<T>(cast: Cast<T>, wrap: fn(T) -> Answer) -> (Answer, Run) {
        let run = cast.run().clone();
        (wrap(cast.into_inner()), run)
    }
    let service = app.service().await;
    let (scene, query, kind) = match target {
        &Target::Plane(plane, precision, _) => {
            let request = Request::plane(plane, rays).with_precision(precision);
            return Ok(split(service.cast(request).await?, Answer::Plane));
        }
        Target::Scene(version, query, kind) => (&version.scene, query, kind),
    };
    Ok(match kind {
        Kind::Nearest => split(service.nearest(scene, query, rays).await?, Answer::Nearest),
        Kind::Any => split(service.any(scene, query, rays).await?, Answer::Any),
        Kind::Sum => split(service.sum(scene, query, rays).await?, Answer::Sum),
        Kind::Count => split(service.count(scene, query, rays).await?, Answer::Count),
        Kind::All => split(all(app, (scene, query), rays, place).await?, Answer::All),
    })
}

/// Nothing tells in advance how many hits there are. If they are more than expected they are
/// counted, which takes no memory, and are listed only once they have their place in the queue.
async fn all(
    app: &App,
    (scene, query): (&planecast::Scene, &Query),
    rays: OwnedRays,
    (permit, input_bytes): (&mut Permit, usize),
) -> Result<Cast<HitLists>> {
    let (service, limit) = (app.service().await, app.flags.limits.max_total_hits);
    let (len, rays) = (rays.as_rays().len(), Arc::new(rays));
    let copy = || {
        let rays = Arc::clone(&rays);
        sized(input_bytes, move || Ok(OwnedRays::clone(&rays)))
    };
    let list = async |hits: usize| match service
        .all(scene, &query.with_max_total_hits(hits.min(limit)), copy().await?)
        .await
    {
        Err(Error::TooManyHits { .. }) => Ok::<_, Problem>(None),
        outcome => Ok(Some(outcome?)),
    };
    // So few fit in any request's place, and are not worth two more casts.
    if let Some(lists) = list((EXPECTED_HITS * len).max(64)).await? {
        return Ok(lists);
    }
    let counts = service.count(scene, query, copy().await?).await?;
    let most = query.max_hits().unwrap_or(u32::MAX);
    let hits: usize =
        sized(4 * len, move || Ok(counts.iter().map(|&it| it.min(most) as usize).sum())).await?;
    let too_many = || {
        let remedy = "cast fewer at once, set `max_hits`, or raise --max-total-hits";
        Problem::too_large(format!("the rays have over {limit} hits; {remedy}"))
    };
    if hits > limit {
        return Err(too_many());
    }
    // The count may have come from the other backend, which can differ on borderline hits.
    for allowance in [hits + hits / 16 + 64, limit] {
        permit.resize(input_bytes + list_bytes(len, allowance.min(limit)))?;
        if let Some(lists) = list(allowance).await? {
            return Ok(lists);
        }
    }
    Err(too_many())
}
