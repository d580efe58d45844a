//! The check of ranges. A range is right if it is the `t` of some hit that would be right as the nearest.

use super::approx::Span;
use super::candidate::Candidate;
use super::judge::{Mismatch, Rest};
use super::report::{Fault, Report};
use super::search::{Scope, Survey};
use super::trial::{Scratch, Trial};
use crate::scene::{Hit, ShapeId};

impl Trial<'_> {
    pub fn ranges(&self, ranges: &[f32]) -> Report {
        if !self.query.is_of_rays() {
            return self.distances(ranges);
        }
        let scope = |ray: usize| match ranges[ray] {
            t if t.is_finite() => Scope::UpTo(t, 0),
            _ => Scope::Range,
        };
        let judge = |ray: usize, Scratch { judge, survey }: &mut Scratch| {
            let t = ranges[ray];
            if t == f32::INFINITY || survey.is_undecidable {
                return judge.list(survey, &[], Rest::None);
            }
            let mut outcome = Err(Mismatch::new("no surface lies at that range"));
            for hit in survey.candidates.iter().flat_map(|it| hits_at(it, t)) {
                outcome = outcome.or_else(|_| judge.list(survey, &[hit], Rest::Unstated));
            }
            outcome
        };
        let describe = |ray: usize, survey: &Survey, mismatch: Mismatch| {
            let nearest =
                survey.candidates.iter().min_by(|a, b| a.contact.t.total_cmp(&b.contact.t));
            let shown = mismatch.candidate.map(|it| &survey.candidates[it]).or(nearest);
            Fault {
                reason: mismatch.reason,
                found: ranges[ray].to_string(),
                allowed: shown.map_or("a miss".to_owned(), ToString::to_string),
            }
        };
        self.each_ray(ranges.len(), scope, judge, describe)
    }
}

/// The hits on a candidate that have this `t`: one for each face that it may show.
fn hits_at(candidate: &Candidate, t: f32) -> impl Iterator<Item = Hit> {
    let Candidate { label, contact, faces, primitive, .. } = *candidate;
    let primitive = if candidate.is_on_a_collider() { faces.trailing_zeros() } else { primitive };
    let middle = |Span { low, high }| Some(low.midpoint(high) as f32).filter(|it| it.is_finite());
    let uv = contact.uv.map(|span| middle(span).unwrap_or(0.0));
    let is_possible = move |&front: &bool| contact.span.contains(t) && contact.front.allows(front);
    [true, false]
        .into_iter()
        .filter(is_possible)
        .map(move |front| Hit::new(ShapeId(label.id), primitive, t, uv, front))
}
