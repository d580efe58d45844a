//! What a cast asks of the service.

use std::sync::Arc;

use planecast::named::{Answers, Input, Spec};
use planecast::{Error, Hit, PlaneCast, Runner, World, WorldRays};

use crate::app::App;
use crate::problem::{Problem, Result};
use crate::queue::{Permit, Queue};
use crate::store::Version;

/// The hits of each ray that a request for all has a place for, until they turn out to be more.
const EXPECTED_HITS: usize = 4;
/// So many take little of the queue.
const FEW_HITS: usize = 1 << 16;
/// With its ray's number.
const LISTED_HIT_BYTES: usize = size_of::<Hit>() + size_of::<usize>();

/// What is asked, and of what.
pub struct Ask {
    /// A plane takes only its normals from this.
    pub spec: Spec,
    pub target: Target,
}

pub enum Target {
    Plane(PlaneCast<'static>),
    /// With the ids that its latest version has given out.
    Scene(Arc<Version>, usize),
}

impl Ask {
    pub fn version(&self) -> Option<&Version> {
        if let Target::Scene(version, _) = &self.target { Some(version) } else { None }
    }

    /// Those that a ray may ignore. A player who has just joined may shoot in an earlier version.
    pub fn shape_ids(&self) -> usize {
        if let Target::Scene(_, ids) = self.target { ids } else { 0 }
    }

    /// What the results of so many rays count for in the queue.
    pub fn result_bytes(&self, rays: usize, queue: &Queue) -> usize {
        let (kind, word) = (self.spec.kind, size_of::<u32>());
        match self.target {
            Target::Plane(_) => word * rays,
            _ if kind.lists_hits => list_bytes(rays, EXPECTED_HITS * rays),
            // Sums take time if not memory, and the queue must fill before waits grow long.
            _ if self.spec.is_summed() => (word * rays).min(queue.small_share()),
            _ => kind.stride.max(word) * rays,
        }
    }

    /// `place` is the request's permit, and the bytes of it that are not for results.
    pub async fn run(
        &self,
        app: &App,
        rays: WorldRays<'static>,
        place: (&Permit, usize),
    ) -> Result<Answers<'static>> {
        let (spec, runner) = (self.spec, Runner::Service(app.service().await));
        Ok(match &self.target {
            Target::Plane(cast) => {
                cast.clone().run(runner, rays, (spec.has_normals, false), None).await?
            }
            Target::Scene(version, _) if spec.kind.lists_hits => {
                list(app, (&version.world, spec), rays, place).await?
            }
            Target::Scene(version, _) => spec.cast(&version.world, runner, rays, None).await?,
        })
    }
}

fn list_bytes(rays: usize, hits: usize) -> usize {
    16 * rays + LISTED_HIT_BYTES * hits
}

/// Nothing tells in advance how many hits there are. If they are more than expected they are
/// counted, which takes no memory, and are listed only once they have their place in the queue.
async fn list(
    app: &App,
    (world, spec): (&World, Spec),
    rays: WorldRays<'static>,
    (permit, input_bytes): (&Permit, usize),
) -> Result<Answers<'static>> {
    let (runner, limit) = (Runner::Service(app.service().await), app.flags.limits.max_total_hits);
    let attempt = async |hits: usize| {
        let mut capped = spec;
        capped.query = spec.query.with_max_total_hits(hits.min(limit));
        match capped.cast(world, runner, rays.clone(), None).await {
            Err(Error::TooManyHits { .. }) => Ok::<_, Problem>(None),
            outcome => Ok(Some(outcome?)),
        }
    };
    // So few fit in any request's place, and are not worth two more casts.
    if let Some(lists) = attempt((EXPECTED_HITS * rays.len()).max(64)).await? {
        return Ok(lists);
    }
    let allowances = match spec.kind.input {
        // A list stops at the limit, and a count does not.
        _ if limit <= FEW_HITS => vec![limit],
        // Nothing counts overlaps, so their place grows until they fit.
        Input::Positions => {
            let first = (EXPECTED_HITS * rays.len()).max(64);
            let grown = |&hits: &usize| (hits < limit).then(|| hits.saturating_mul(4));
            std::iter::successors(grown(&first), grown).collect()
        }
        _ => {
            let hits = count(runner, (world, spec), rays.clone()).await?;
            // The count may have come from the other backend, which can differ on borderline hits.
            if hits <= limit { vec![hits + hits / 16 + 64, limit] } else { Vec::new() }
        }
    };
    for allowance in allowances {
        permit.resize(input_bytes + list_bytes(rays.len(), allowance.min(limit)))?;
        if let Some(lists) = attempt(allowance).await? {
            return Ok(lists);
        }
    }
    let remedy = "cast fewer at once, set `max_hits`, or raise --max-total-hits";
    Err(Problem::too_large(format!("the rays have over {limit} hits; {remedy}")))
}

/// The hits that all lists would have together.
async fn count(
    runner: Runner<'_>,
    (world, spec): (&World, Spec),
    rays: WorldRays<'static>,
) -> Result<usize> {
    let mut counting = Spec::new("count")?;
    counting.query = spec.query;
    let counts = counting.cast(world, runner, rays, None).await?;
    let most = spec.query.max_hits().unwrap_or(u32::MAX);
    Ok(bytemuck::cast_slice(counts.records()).iter().map(|it: &u32| *it.min(&most) as usize).sum())
}
