//! The checks of closest points, overlaps and sphere casts. They judge how far a result is, and that
//! what it names lies there, but not which of several such pieces won.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::approx::{Span, Truth};
use super::nearby::{Claim, Seeker, Sighting};
use super::report::{Fault, Report, Verdict};
use super::sample::Sample;
use super::trial::{BLOCK, Trial};
use crate::error::Error;
use crate::geometry::{RayFilter, Rays};
use crate::scene::{Figure, Hit, HitLists};

/// One result that names at most one hit.
#[derive(Clone, Copy, Debug)]
pub enum First<'a> {
    Miss,
    Somewhere,
    At(f32),
    Hit(&'a Hit),
}

/// Why a result is wrong, and the piece that shows it.
type Wrong = (&'static str, Option<Sighting>);

const SKIPPED: &str = "it passes over something that is surely nearer";
const ABSENT: &str = "no such surface lies at that distance";

impl Trial<'_> {
    pub(super) fn firsts<'a>(
        &self,
        results: usize,
        first_of: impl Fn(usize) -> First<'a> + Sync,
    ) -> Report {
        let judge = |ray: usize, seeker: &Seeker| self.first(seeker, first_of(ray));
        self.each_seeker(results, judge, |ray| format!("{:?}", first_of(ray)))
    }

    pub(super) fn distances(&self, distances: &[f32]) -> Report {
        let is_signed = self.query.figure() == Figure::SignedPoint;
        let first_of =
            |ray: usize| match if is_signed { distances[ray].abs() } else { distances[ray] } {
                f32::INFINITY => First::Miss,
                t => First::At(t),
            };
        let report = self.firsts(distances.len(), first_of);
        if !is_signed || !report.passed() {
            return report;
        }
        let rays = self.sample.rays;
        let filters: Option<Vec<_>> =
            rays.filters.map(|it| it.iter().map(RayFilter::endless).collect());
        let sample = Sample { rays: Rays { filters: filters.as_deref(), ..rays }, ..self.sample };
        let inside = Vec::from_iter(distances.iter().map(|it| it.is_sign_negative()));
        let signs = Trial { query: &self.query.of_sign(), sample, ..*self }.inside(&inside);
        if signs.passed() { report } else { signs }
    }

    pub(super) fn overlaps(&self, lists: &HitLists) -> Report {
        let judge =
            |ray: usize, seeker: &Seeker| self.list(seeker, &lists[ray], lists.is_truncated(ray));
        let describe = |ray: usize| {
            format!("{:?}", Vec::from_iter(lists[ray].iter().map(|it| (it.shape, it.t))))
        };
        self.each_seeker(lists.len(), judge, describe)
    }

    /// Whether a sphere hits anything, and the verdict on one that is said to do so as it may.
    pub(super) fn is_hit(&self, ray: usize) -> (Truth, Verdict) {
        match self.first(&Seeker::new(self.query, &self.sample.rays, ray), First::Somewhere) {
            Ok(Verdict::Borderline) => (Truth::Maybe, Verdict::Borderline),
            Ok(verdict) => (Truth::Yes, verdict),
            Err(_) => (Truth::No, Verdict::CERTAIN),
        }
    }

    fn each_seeker(
        &self,
        results: usize,
        judge: impl Fn(usize, &Seeker) -> Result<Verdict, Wrong> + Sync,
        describe: impl Fn(usize) -> String + Sync,
    ) -> Report {
        let rays = &self.sample.rays;
        if let Err(error) =
            self.query.check().and(Error::check_length("results", rays.len(), results))
        {
            return Report::refusal(error);
        }
        self.sample.report(
            BLOCK,
            || (),
            |(), ray, report| match judge(ray, &Seeker::new(self.query, rays, ray)) {
                Ok(verdict) => report.count(verdict),
                Err((reason, shown)) => report.count_wrong(rays, ray, None, || {
                    let allowed = shown.map_or("a miss, or another surface".to_owned(), |it| {
                        let span = Span { low: it.possible.max(0.0), high: it.sure };
                        format!(
                            "shape {}, primitive {}, at {span}",
                            it.shape,
                            it.primitive.unwrap_or(0)
                        )
                    });
                    Fault { reason, found: describe(ray), allowed }
                }),
            },
        )
    }

    fn first(&self, seeker: &Seeker, first: First<'_>) -> Result<Verdict, Wrong> {
        let (t, hit) = match first {
            First::Hit(hit) if hit.is_unfinished() => return Err(("it is unfinished", None)),
            First::Hit(hit) if hit.is_hit() => (Some(hit.t()), Some(hit)),
            First::At(t) => (Some(t), None),
            _ => (None, None),
        };
        let is_miss = t.is_none() && !matches!(first, First::Somewhere);
        if seeker.enters == Truth::No {
            return if is_miss { Ok(Verdict::CERTAIN) } else { Err(("it can find nothing", None)) };
        }
        let limit = t.map_or(seeker.end[1], f64::from);
        if !(seeker.start..=seeker.end[1]).contains(&limit) {
            return Err(("it is out of range", None));
        }
        let (mut is_possible, mut sure, mut fitting) = (false, None, None::<Sighting>);
        let claim_on = |shape: u32| Claim { t: limit, hit: hit.filter(|it| it.shape == shape) };
        let _ = seeker.look(self, limit, &claim_on, &mut |it| {
            is_possible |= it.possible <= limit;
            if it.fits && hit.is_none_or(|hit| names(hit, &it)) {
                fitting = fitting.filter(|other| other.truth < it.truth).or(Some(it));
            }
            let is_sure = if t.is_some() { it.sure < limit } else { it.sure <= seeker.end[0] };
            sure = is_sure.then_some(it);
            if is_sure { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let is_certain = seeker.enters == Truth::Yes;
        match (t, sure) {
            (Some(_), Some(_)) => Err((SKIPPED, sure)),
            (Some(t), None) => Ok(verdict(t, &fitting.ok_or((ABSENT, None))?)),
            (None, Some(_)) if is_certain && is_miss => Err((SKIPPED, sure)),
            (None, Some(_)) if is_certain => Ok(Verdict::CERTAIN),
            _ if is_possible => Ok(Verdict::Borderline),
            _ if is_miss => Ok(Verdict::CERTAIN),
            _ => Err(("nothing is within its reach", None)),
        }
    }

    fn list(&self, seeker: &Seeker, hits: &[Hit], is_cut: bool) -> Result<Verdict, Wrong> {
        let places: HashMap<u32, usize> = hits.iter().map(|it| it.shape).zip(0..).collect();
        let is_in_range = |it: &Hit| it.is_hit() && (0.0..=seeker.end[1]).contains(&it.t().into());
        if places.len() < hits.len() || !hits.is_sorted_by(|a, b| (a.t, a.shape) < (b.t, b.shape)) {
            return Err(("its list repeats a shape, or is out of order", None));
        }
        if self.query.kept(hits.len() + usize::from(is_cut)) != hits.len() {
            return Err(("its list is not as long as `max_hits` makes it", None));
        }
        if !hits.iter().all(is_in_range) || (seeker.enters == Truth::No && !hits.is_empty()) {
            return Err(("it is out of range", None));
        }
        if seeker.enters == Truth::No {
            return Ok(Verdict::CERTAIN);
        }
        // What a list was cut of lies beyond its last hit.
        let cut = hits.last().filter(|_| is_cut).map(|it| f64::from(it.t()));
        let claim_on = |shape: u32| match places.get(&shape) {
            Some(&place) => Claim { t: hits[place].t().into(), hit: Some(&hits[place]) },
            None => Claim { t: seeker.end[1], hit: None },
        };
        let (mut fitting, mut skipped, mut has_more) = (vec![None; hits.len()], None, false);
        let _ = seeker.look(self, seeker.end[1], &claim_on, &mut |it| {
            let is_skipped = match places.get(&it.shape) {
                Some(&place) => {
                    fitting[place] =
                        fitting[place].or(Some(it).filter(|it| it.fits && names(&hits[place], it)));
                    it.sure < hits[place].t().into()
                }
                None => {
                    has_more |= it.possible <= seeker.end[1];
                    cut.map_or(it.sure <= seeker.end[0], |cut| it.sure < cut)
                }
            };
            skipped = is_skipped.then_some(it);
            if is_skipped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let start = match (skipped, is_cut, has_more) {
            (Some(_), ..) => return Err((SKIPPED, skipped)),
            (_, true, false) => return Err(("its list is said to be cut, but is whole", None)),
            (_, false, true) => Verdict::Borderline,
            _ => Verdict::CERTAIN,
        };
        hits.iter().zip(fitting).try_fold(start, |worst, (hit, it)| {
            Ok(worst.worst(verdict(hit.t(), &it.ok_or((ABSENT, None))?)))
        })
    }
}

fn names(hit: &Hit, sighting: &Sighting) -> bool {
    hit.shape == sighting.shape && sighting.primitive.is_none_or(|it| it == hit.primitive)
}

fn verdict(t: f32, &Sighting { possible, truth, sure, .. }: &Sighting) -> Verdict {
    match Verdict::measured(t, truth, Span { low: possible, high: sure }) {
        _ if !sure.is_finite() => Verdict::Borderline,
        // A distance of zero has no relative error.
        Verdict::Agrees { error, bound_used } => Verdict::Agrees {
            error: if error.is_finite() { error } else { 0.0 },
            bound_used: bound_used.clamp(0.0, 1.0),
        },
        other => other,
    }
}
