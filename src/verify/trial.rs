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

/// A trial is one run of the checker: a scene, a query and the rays whose results are to be judged.
#[derive(Clone, Copy)]
#[allow(missing_debug_implementations, reason = "only the crate itself has one")]
pub struct Trial<'a> {
    pub(super) model: &'a Model,
    pub(super) query: &'a Query,
    pub(super) sample: Sample<'a>,
    /// See [`Survey::by_shells`].
    pub(super) by_shells: bool,
}

/// The memory that one thread keeps from ray to ray.
pub(super) struct Scratch {
    pub judge: Judge,
    pub survey: Survey,
}

impl Trial<'_> {
    pub(super) fn scratch(&self) -> Scratch {
        let mut survey = Survey::default();
        (survey.by_shells, survey.cancel) = (self.by_shells, self.sample.cancel.cloned());
        Scratch { judge: Judge::new(self.query), survey }
    }

    /// Fills the scratch's survey with all that a ray may hit.
    pub(super) fn survey(&self, ray: usize, scope: Scope, scratch: &mut Scratch) {
        let open_ends = self.sample.rays.open_ends(self.query.touching() || self.by_shells);
        let beam = Beam::new(&self.sample.rays, ray, open_ends);
        let enters = beam.enters_scene(&self.sample.rays, ray);
        self.model.survey(self.query, &beam, enters, scope, &mut scratch.survey);
    }

    /// Judges one result for each ray: first within a short `scope`, and if it fails there, along the
    /// whole line. A short search may trust the result for where to stop, so only its passes are final.
    pub(super) fn each_ray<E>(
        &self,
        results: usize,
        scope: impl Fn(usize) -> Scope + Sync,
        judge: impl Fn(usize, &mut Scratch) -> Result<Verdict, E> + Sync,
        describe: impl Fn(usize, &Survey, E) -> Fault + Sync,
    ) -> Report {
        let rays = &self.sample.rays;
        if let Err(error) =
            self.query.check().and(Error::check_length("results", rays.len(), results))
        {
            return Report::refusal(error);
        }
        let count = |scratch: &mut Scratch, ray: usize, report: &mut Report| {
            let mut judge_within = |scope: Scope| {
                self.survey(ray, scope, scratch);
                judge(ray, scratch)
            };
            match judge_within(scope(ray)).or_else(|_| judge_within(Scope::Line)) {
                Ok(verdict) => report.count(verdict),
                Err(error) => {
                    report.count_wrong(rays, ray, None, || describe(ray, &scratch.survey, error));
                }
            }
        };
        self.sample.report(BLOCK, || self.scratch(), count)
    }
}
