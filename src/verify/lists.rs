//! The checks of results that name hits, or say that there is one.

use std::slice;

use super::approx::Truth;
use super::candidate::Candidate;
use super::distances::First;
use super::judge::{Mismatch, Rest};
use super::report::{Fault, Report};
use super::search::{Scope, Survey};
use super::trial::{Scratch, Trial};
use crate::error::Flaw;
use crate::scene::{Hit, HitLists, Query};

/// How many hits or candidates the description of a wrong ray lists.
const SHOWN: usize = 3;

/// One ray's result.
#[derive(Clone, Copy)]
enum Claim<'a> {
    SomeHit,
    List(&'a [Hit], Rest),
}

/// Results that have normals, and those normals.
type Normals<'a> = (&'a [Hit], &'a [[f32; 3]]);

enum Failure {
    Hits(Mismatch),
    Normal(Fault),
}

impl Trial<'_> {
    pub fn nearest<'a>(
        &self,
        results: usize,
        result_of: impl Fn(usize) -> (&'a Hit, Option<&'a [f32; 3]>) + Sync,
    ) -> Report {
        if !self.query.is_of_rays() {
            return self.firsts(results, |ray| First::Hit(result_of(ray).0));
        }
        self.claims(results, |ray| {
            let (hit, normal) = result_of(ray);
            let (hits, is_listed) = (slice::from_ref(hit), hit.is_hit() || hit.is_unfinished());
            let claim = Claim::List(if is_listed { hits } else { &[] }, Rest::Unstated);
            (claim, (hits, normal.map(slice::from_ref).unwrap_or_default()))
        })
    }

    pub fn any(&self, hits: &[bool]) -> Report {
        if !self.query.is_of_rays() {
            return self
                .firsts(hits.len(), |ray| if hits[ray] { First::Somewhere } else { First::Miss });
        }
        self.claims(hits.len(), |ray| {
            (if hits[ray] { Claim::SomeHit } else { Claim::List(&[], Rest::None) }, (&[], &[]))
        })
    }

    pub fn all(&self, lists: &HitLists, normals: Option<&[[f32; 3]]>) -> Report {
        if self.query.figure().is_still() {
            return self.overlaps(lists);
        }
        let hits = lists.hits().len();
        if let Some(found) = normals.map(<[_]>::len).filter(|&found| found != hits) {
            let problem = format!("are {found} for {hits} hits; pass one for each");
            return Report::refusal(Flaw::new("normals", problem).of("check"));
        }
        self.claims(lists.len(), |ray| {
            let rest = if lists.is_truncated(ray) { Rest::Cut } else { Rest::None };
            let normals = normals.map_or(&[][..], |normals| &normals[lists.place(ray)]);
            (Claim::List(&lists[ray], rest), (&lists[ray], normals))
        })
    }

    fn claims<'a>(
        &self,
        results: usize,
        claim_of: impl Fn(usize) -> (Claim<'a>, Normals<'a>) + Sync,
    ) -> Report {
        let judge = |ray: usize, Scratch { judge, survey }: &mut Scratch| {
            let (claim, (hits, normals)) = claim_of(ray);
            let verdict = match claim {
                Claim::SomeHit => judge.some_hit(survey),
                Claim::List(hits, rest) => {
                    check_form(self.query, hits, rest).and_then(|()| judge.list(survey, hits, rest))
                }
            };
            let verdict = verdict.map_err(Failure::Hits)?;
            let mut pairs = hits.iter().zip(normals);
            pairs
                .try_for_each(|(hit, &normal)| self.normal(ray, hit, normal))
                .map_err(Failure::Normal)?;
            Ok(verdict)
        };
        let describe = |ray: usize, survey: &Survey, failure: Failure| match failure {
            Failure::Normal(fault) => fault,
            Failure::Hits(mismatch) => Fault {
                reason: mismatch.reason,
                found: found(claim_of(ray).0, &mismatch),
                allowed: allowed(survey, &mismatch, self.query),
            },
        };
        self.each_ray(results, |ray| self.scope(claim_of(ray).0), judge, describe)
    }

    fn scope(&self, claim: Claim<'_>) -> Scope {
        match claim {
            Claim::SomeHit => Scope::FirstCertain,
            Claim::List([hit], Rest::Unstated) => {
                let shape = hit.shape().and_then(|id| self.model.shapes.get(id));
                shape.map_or(Scope::Range, |shape| Scope::UpTo(hit.t(), shape.order()))
            }
            Claim::List(..) => Scope::Range,
        }
    }
}

/// Finds what is wrong whatever the ray.
fn check_form(query: &Query, hits: &[Hit], rest: Rest) -> Result<(), Mismatch> {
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
    Err(Mismatch::new(reason))
}

fn found(claim: Claim<'_>, mismatch: &Mismatch) -> String {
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
    match (hits, mismatch.hit) {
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

fn allowed(survey: &Survey, mismatch: &Mismatch, query: &Query) -> String {
    let mut possible: Vec<&Candidate> = match mismatch.candidate.map(|i| &survey.candidates[i]) {
        Some(candidate) if candidate.patch.is_none() || mismatch.hit.is_some() => vec![candidate],
        Some(member) => survey.candidates.iter().filter(|c| c.patch == member.patch).collect(),
        None => survey.candidates.iter().collect(),
    };
    possible.retain(|candidate| candidate.hit | candidate.near_miss != Truth::No);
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
