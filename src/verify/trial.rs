//! What the checks of all scene queries share.

use super::beam::Beam;
use super::judge::Judge;
use super::model::Model;
use super::report::{Fault, Report, Verdict};
use super::sample::Sample;
use super::search::{Scope, Survey};
use crate::error::Error;
use crate::scene::Query;

/// Rays in one task.
pub(super) const BLOCK: usize = 128;

/// One query of a scene on some rays, whose results are to be judged.
#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub(super) model: &'a Model,
    pub(super) query: &'a Query,
    pub(super) sample: Sample<'a>,
    /// See [`Survey::by_shells`].
    pub(super) by_shells: bool,
}

/// The memory that one thread keeps from ray to ray.
pub(super) struct Court {
    pub judge: Judge,
    pub survey: Survey,
}

impl Trial<'_> {
    pub(super) fn court(&self) -> Court {
        let mut survey = Survey::default();
        survey.by_shells = self.by_shells;
        Court { judge: Judge::new(self.query), survey }
    }

    /// Fills the court's survey with all that a ray may hit.
    pub(super) fn survey(&self, ray: usize, scope: Scope, court: &mut Court) {
        let open_ends = self.sample.rays.open_ends(self.query.touching() || self.by_shells);
        let beam = Beam::new(&self.sample.rays, ray, open_ends);
        let enters = beam.enters_scene(&self.sample.rays, ray);
        self.model.survey(self.query, &beam, enters, scope, &mut court.survey);
    }

    /// Judges one result for each ray: first within a short `scope`, and if that objects, along
    /// the whole line. A short search may trust the result for where to stop, so it can only acquit.
    pub(super) fn each_ray<Objection>(
        &self,
        results: usize,
        scope: impl Fn(usize) -> Scope + Sync,
        judge: impl Fn(usize, &mut Court) -> Result<Verdict, Objection> + Sync,
        describe: impl Fn(usize, &Survey, Objection) -> Fault + Sync,
    ) -> Report {
        let rays = &self.sample.rays;
        if let Err(error) =
            self.query.check().and(Error::check_length("results", rays.len(), results))
        {
            return Report::refusal(error);
        }
        let count = |court: &mut Court, ray: usize, report: &mut Report| {
            let mut judge_within = |scope: Scope| {
                self.survey(ray, scope, court);
                judge(ray, court)
            };
            match judge_within(scope(ray)).or_else(|_| judge_within(Scope::Line)) {
                Ok(verdict) => report.count(verdict),
                Err(objection) => {
                    report.count_wrong(rays, ray, None, || describe(ray, &court.survey, objection));
                }
            }
        };
        self.sample.report(BLOCK, || self.court(), count)
    }
}
