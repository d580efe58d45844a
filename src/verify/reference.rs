//! The checks of scene queries.

use std::fmt;
use std::slice;

use super::approx::Truth;
use super::beam::Beam;
use super::candidate::Candidate;
use super::judge::{Judge, Objection, Rest};
use super::model::{Model, Scope, Survey};
use super::report::{Fault, Report, Verdict};
use crate::error::Error;
use crate::geometry::Rays;
use crate::scene::{Hit, HitLists, Query, Scene};

/// Rays in one task.
const BLOCK: usize = 128;
/// How many hits or candidates the description of a wrong ray lists.
const SHOWN: usize = 3;

/// Checks each ray's nearest hit. To check many batches in one scene, keep a [`Reference`].
pub fn nearest<'a>(
    scene: &Scene,
    query: &Query,
    rays: impl Into<Rays<'a>>,
    hits: &[Hit],
) -> Report {
    Reference::new(scene).nearest(query, rays, hits)
}

/// Checks whether each ray hits anything. To check many batches in one scene, keep a [`Reference`].
pub fn any<'a>(scene: &Scene, query: &Query, rays: impl Into<Rays<'a>>, hits: &[bool]) -> Report {
    Reference::new(scene).any(query, rays, hits)
}

/// Checks each ray's list of hits. To check many batches in one scene, keep a [`Reference`].
pub fn all<'a>(
    scene: &Scene,
    query: &Query,
    rays: impl Into<Rays<'a>>,
    lists: &HitLists,
) -> Report {
    Reference::new(scene).all(query, rays, lists)
}

/// A snapshot of a scene in f64, with trees of its own, that judges the results of queries.
///
/// For each ray, every shape is a certain hit, a possible hit or a certain miss. A result is wrong
/// if it names a certain miss, lies outside its error bound, skips a certain hit, repeats a hit or
/// is out of order. A ray that slips between two triangles of a mesh, or counts both, is wrong too,
/// and so is an unfinished one.
///
/// A bad query or a list of the wrong length gives a report that does not pass: see
/// [`Report::error`].
///
/// ```
/// use planecast::verify::Reference;
/// use planecast::{Hit, Query, Ray, Rect, Scene};
///
/// let mut scene = Scene::new();
/// let panel = scene.add(Rect::new([2.0, 2.0]))?;
/// let reference = Reference::new(&scene);
///
/// let rays = [Ray::new([0.5, 0.25, -3.0], [0.0, 0.0, 1.0])];
/// let from_my_kernel = [Hit::new(panel, 0, 3.0, [0.5, 0.25], true)];
/// assert!(reference.nearest(&Query::new(), &rays, &from_my_kernel).passed());
/// assert!(!reference.nearest(&Query::new(), &rays, &[Hit::MISS]).passed());
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Reference {
    scene: Scene,
    model: Model,
}

/// One ray's result.
#[derive(Clone, Copy)]
enum Claim<'a> {
    SomeHit,
    List(&'a [Hit], Rest),
}

impl Reference {
    /// Builds the trees, once for each distinct mesh, on rayon's threads. Later edits to `scene`
    /// are not seen.
    pub fn new(scene: &Scene) -> Self {
        Self { scene: scene.clone(), model: Model::new(scene) }
    }

    /// Checks each ray's first hit in the query's sort.
    pub fn nearest<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, hits: &[Hit]) -> Report {
        self.check(query, rays.into(), hits.len(), |index| match &hits[index] {
            hit if hit.is_hit() || hit.is_unfinished() => {
                Claim::List(slice::from_ref(hit), Rest::Unstated)
            }
            _ => Claim::List(&[], Rest::Unstated),
        })
    }

    /// Checks whether each ray hits anything.
    pub fn any<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, hits: &[bool]) -> Report {
        self.check(query, rays.into(), hits.len(), |index| match hits[index] {
            true => Claim::SomeHit,
            false => Claim::List(&[], Rest::None),
        })
    }

    /// Checks each ray's list of hits: its members, its order, its length and its truncated flag.
    pub fn all<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, lists: &HitLists) -> Report {
        self.check(query, rays.into(), lists.len(), |index| {
            Claim::List(
                &lists[index],
                if lists.is_truncated(index) { Rest::Cut } else { Rest::None },
            )
        })
    }

    fn check<'a>(
        &self,
        query: &Query,
        rays: Rays<'_>,
        results: usize,
        claim_of: impl Fn(usize) -> Claim<'a> + Sync,
    ) -> Report {
        if let Err(error) = query.check().and(Error::check_length("results", rays.len(), results)) {
            return Report::refusal(error);
        }
        Report::of_blocks(rays.len(), BLOCK, |block, report| {
            let (mut judge, mut survey) = (Judge::new(query), Survey::default());
            for index in block {
                let (claim, beam) = (claim_of(index), Beam::new(&rays, index));
                let enters = beam.enters_scene(&rays, index);
                let mut judge_within = |scope| -> Result<Verdict, Objection> {
                    self.model.survey(query, &beam, enters, scope, &mut survey);
                    match claim {
                        Claim::SomeHit => judge.some_hit(&survey),
                        Claim::List(hits, rest) => {
                            check_form(query, hits, rest)?;
                            judge.list(&survey, hits, rest)
                        }
                    }
                };
                // The short search trusts the result for where to stop, so it can only acquit.
                match judge_within(self.scope(claim)).or_else(|_| judge_within(Scope::Line)) {
                    Ok(verdict) => report.count(verdict),
                    Err(objection) => report.count_wrong(&rays, index, None, || Fault {
                        reason: objection.reason,
                        found: found(claim, &objection),
                        allowed: allowed(&survey, &objection, query),
                    }),
                }
            }
        })
    }

    fn scope(&self, claim: Claim<'_>) -> Scope {
        match claim {
            Claim::SomeHit => Scope::FirstCertain,
            Claim::List([hit], Rest::Unstated) => {
                let shape = hit.shape().and_then(|id| self.scene.get(id));
                shape.map_or(Scope::Range, |shape| Scope::UpTo(hit.t(), shape.order()))
            }
            Claim::List(..) => Scope::Range,
        }
    }
}

impl fmt::Debug for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reference").field("scene", &self.scene).finish_non_exhaustive()
    }
}

/// Finds what is wrong whatever the ray.
fn check_form(query: &Query, hits: &[Hit], rest: Rest) -> Result<(), Objection> {
    let limit = query.max_hits().map_or(usize::MAX, |max| max as usize);
    let reason = if hits.iter().any(Hit::is_unfinished) {
        "the ray is unfinished; cast it again on the CPU"
    } else if hits.len() > limit {
        "the list is longer than `max_hits`"
    } else if rest == Rest::Cut && hits.len() < limit {
        "the list is flagged as truncated, but is shorter than `max_hits`"
    } else {
        return Ok(());
    };
    Err(Objection::new(reason))
}

fn found(claim: Claim<'_>, objection: &Objection) -> String {
    let Claim::List(hits, rest) = claim else { return "a hit".into() };
    let describe = |hit: &Hit| match (hit.shape(), hit.uv()) {
        _ if hit.is_unfinished() => "an unfinished result".into(),
        (None, _) => "a miss".into(),
        (Some(shape), [u, v]) => {
            let (primitive, t) = (hit.primitive(), hit.t());
            let face = if hit.is_front() { "front" } else { "back" };
            format!("{shape}, primitive {primitive}: t = {t:?}, u = {u:?}, v = {v:?}, {face}")
        }
    };
    match (hits, objection.hit) {
        ([], _) => "no hit".into(),
        ([hit], _) if rest != Rest::Cut => describe(hit),
        (_, Some(place)) => {
            format!("at index {place} of {} hits, {}", hits.len(), describe(&hits[place]))
        }
        (_, None) => {
            let flag = if rest == Rest::Cut { "; truncated" } else { "" };
            listing(hits.iter().map(describe)) + flag
        }
    }
}

fn allowed(survey: &Survey, objection: &Objection, query: &Query) -> String {
    let mut possible: Vec<&Candidate> = match objection.candidate.map(|i| &survey.candidates[i]) {
        Some(candidate) if candidate.patch.is_none() || objection.hit.is_some() => vec![candidate],
        Some(member) => survey.candidates.iter().filter(|c| c.patch == member.patch).collect(),
        None => survey.candidates.iter().collect(),
    };
    possible.retain(|candidate| candidate.hit != Truth::No);
    let rank = |candidate: &Candidate| {
        let Candidate { label, primitive, contact, .. } = *candidate;
        Hit { t: contact.t as f32, shape: label.id, primitive, order: label.order, ..Hit::MISS }
    };
    possible.sort_by(|a, b| query.sort().compare(&rank(a), &rank(b)));
    match possible.len() {
        0 if survey.is_undecidable => "any finished result within `max_hits`".into(),
        0 => "no hit".into(),
        _ => listing(possible.iter().map(ToString::to_string)),
    }
}

fn listing(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().checked_sub(SHOWN).filter(|&more| more > 0);
    let shown = items.take(SHOWN).chain(more.map(|more| format!("and {more} more")));
    shown.collect::<Vec<_>>().join("; ")
}
