use super::{Check, Fallback, Run};
use crate::cpu;
use crate::error::{Error, Result};
use crate::job::{Answers, Job};

/// One caller's part of a submission, and the story of how it ran.
pub(crate) struct Order<'a> {
    pub job: Job<'a>,
    pub answers: Answers<'a>,
    pub check: Check,
    pub(super) run: Run,
    /// Why it has no answers. That is its own failure: not the device's, nor another order's.
    pub(super) refusal: Option<Error>,
}

impl<'a> Order<'a> {
    pub(super) fn new(job: Job<'a>, answers: Answers<'a>, check: Check) -> Self {
        Self { job, answers, check, run: Run::default(), refusal: None }
    }

    /// Has `cast` fetch the answers from a GPU and count the unfinished rays. An error is the
    /// device's.
    pub fn cast_on_gpu(
        &mut self,
        cast: impl FnOnce(&Job<'_>, &mut Answers<'_>) -> Result<usize>,
    ) -> Result<()> {
        match cast(&self.job, &mut self.answers) {
            Ok(unfinished_rays) => self.run.unfinished_rays = unfinished_rays,
            Err(error @ Error::TooManyHits { .. }) => self.refusal = Some(error),
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Replaces any answers with the CPU's, and keeps the report on the old ones.
    pub(super) fn cast_on_cpu(&mut self, fallback: Option<Fallback>) {
        self.answers.reset();
        self.refusal = cpu::run(&self.job, &mut self.answers).err();
        let report = self.run.report.take();
        self.run = Run { cpu_rays: self.job.rays.len(), fallback, report, ..Run::default() };
    }

    pub fn finish(self) -> Result<Run> {
        self.refusal.map_or(Ok(self.run), Err)
    }
}
