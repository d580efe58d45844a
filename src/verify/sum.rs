//! The check of a fan's sums. It adds in f64, and shares no arithmetic with what it checks.

use std::ops::Range;

use super::approx::{Span, Truth};
use super::judge::Rest;
use super::report::{Fault, Report, Verdict};
use super::search::Scope;
use super::trial::{BLOCK, Scratch, Trial};
use crate::blocks::reduce_blocks;
use crate::error::Flaw;
use crate::geometry::Fan;
use crate::scene::Sum;

/// What some rays of one origin may add up to.
#[derive(Default)]
struct Allowed {
    /// The least and the most.
    hits: [u64; 2],
    weight: [f64; 2],
    /// The sum of the weights' magnitudes.
    size: f64,
    /// The rays' verdicts, if the sum is right.
    report: Report,
}

impl Allowed {
    fn add(&mut self, is_hit: Truth, weight: f64) {
        let (surely, maybe) = (is_hit == Truth::Yes, is_hit != Truth::No);
        self.hits = [self.hits[0] + u64::from(surely), self.hits[1] + u64::from(maybe)];
        if maybe {
            self.weight[0] += if surely { weight } else { weight.min(0.0) };
            self.weight[1] += if surely { weight } else { weight.max(0.0) };
            self.size += weight.abs();
        }
    }

    fn merge(mut self, other: Self) -> Self {
        for end in 0..2 {
            self.hits[end] += other.hits[end];
            self.weight[end] += other.weight[end];
        }
        self.size += other.size;
        self.report.append(other.report);
        self
    }

    /// The weights, allowing for this check's own rounding, and then the sum's one.
    fn span(&self) -> Span {
        let error = self.hits[1] as f64 * f64::EPSILON * self.size;
        let rounded = |value: f64| f64::from(value as f32);
        Span { low: rounded(self.weight[0] - error), high: rounded(self.weight[1] + error) }
    }

    fn mismatch(&self, sum: &Sum) -> Option<&'static str> {
        if sum.is_unfinished() {
            Some("its origin's sum is unfinished; cast it again on the CPU")
        } else if !(self.hits[0]..=self.hits[1]).contains(&u64::from(sum.hits())) {
            Some("its origin's number of hits is wrong")
        } else {
            (!self.span().contains(sum.weight())).then_some("its origin's weight is wrong")
        }
    }
}

impl Trial<'_> {
    pub fn sum(&self, sums: &[Sum]) -> Report {
        let Some(fan) = self.sample.rays.as_fan().filter(|fan| fan.origins.len() == sums.len())
        else {
            let problem = "must be one for each origin of a fan; pass the fan that was summed";
            return Report::refusal(Flaw::new("sums", problem).of("check"));
        };
        self.each_origin(&fan, |row| self.origin(&fan, row, &sums[row]))
    }

    /// Joins the reports on the rays of each origin that is to be judged.
    pub(super) fn each_origin(
        &self,
        fan: &Fan<'_>,
        judge: impl Fn(usize) -> Report + Sync,
    ) -> Report {
        if let Err(error) = self.query.check() {
            return Report::refusal(error);
        }
        let rows = self.rows(fan);
        let place = |at: Range<usize>| {
            let (row, mut placed) = (rows[at.start], Report::default());
            placed.append_from(fan.row(row).start, judge(row));
            placed
        };
        let merge = |mut report: Report, next| {
            report.append_from(0, next);
            report
        };
        reduce_blocks(0..rows.len(), 1, place, merge).unwrap_or_default()
    }

    /// A sum is judged whole, so a sample takes as few origins as have that many rays.
    fn rows(&self, fan: &Fan<'_>) -> Vec<usize> {
        let Some(picks) = self.sample.picks else { return (0..fan.origins.len()).collect() };
        let stretches = picks.chunks(fan.directions.len().max(1));
        // Which pick stands for a stretch is as random as the picks are.
        let mut rows: Vec<_> = stretches.map(|it| fan.cell(it[it[0] % it.len()]).0).collect();
        rows.dedup();
        rows
    }

    fn origin(&self, fan: &Fan<'_>, row: usize, sum: &Sum) -> Report {
        let rays = fan.row(row);
        let within = |scope: Scope| {
            let block = |rays| self.allowed(fan, rays, scope);
            reduce_blocks(rays.clone(), BLOCK, block, Allowed::merge).unwrap_or_default()
        };
        let short = Some(within(Scope::FirstCertain)).filter(|it| it.mismatch(sum).is_none());
        let allowed = short.unwrap_or_else(|| within(Scope::Line));
        let Some(reason) = allowed.mismatch(sum) else { return allowed.report };
        self.wrong_origin(fan, row, || Fault {
            reason,
            found: format!("{} hits, weight = {:?}", sum.hits(), sum.weight()),
            allowed: format!(
                "{} to {} hits, weight {}",
                allowed.hits[0],
                allowed.hits[1],
                allowed.span()
            ),
        })
    }

    /// Counts all the rays of an origin as wrong, and describes the first.
    pub(super) fn wrong_origin(
        &self,
        fan: &Fan<'_>,
        row: usize,
        fault: impl FnOnce() -> Fault,
    ) -> Report {
        let (rays, mut report) = (fan.row(row), Report::default());
        if rays.is_empty() {
            let problem = format!("has hits for origin {row}, but the fan has no directions");
            return Report::refusal(Flaw::new("sums", problem).of("check"));
        }
        report.count_wrong(&self.sample.rays, rays.start, None, fault);
        report.count_more_wrong(rays.len() - 1);
        report
    }

    /// Whether a ray hits anything, with the verdict on an answer that agrees.
    pub(super) fn is_blocked(
        &self,
        ray: usize,
        scope: Scope,
        scratch: &mut Scratch,
    ) -> (Truth, Verdict) {
        self.survey(ray, scope, scratch);
        match scratch.judge.list(&scratch.survey, &[], Rest::None) {
            Err(_) => (Truth::Yes, Verdict::CERTAIN),
            Ok(verdict @ Verdict::Agrees { .. }) => (Truth::No, verdict),
            Ok(verdict) => (Truth::Maybe, verdict),
        }
    }

    fn allowed(&self, fan: &Fan<'_>, rays: Range<usize>, scope: Scope) -> Allowed {
        let (mut scratch, mut allowed) = (self.scratch(), Allowed::default());
        for ray in rays {
            let (is_hit, verdict) = match self.query.is_of_rays() {
                true => self.is_blocked(ray, scope, &mut scratch),
                false => self.is_hit(ray),
            };
            allowed.add(is_hit, fan.directions.as_raw()[fan.cell(ray).1][3].into());
            allowed.report.count(verdict);
        }
        allowed
    }
}
