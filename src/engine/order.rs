use super::{Check, Fallback, Run};
use crate::cpu::Method;
use crate::error::{Error, Result};
use crate::job::Batch;

/// One caller's batch, and the story of how it ran.
pub struct Order<'a> {
    pub batch: Box<dyn Batch + 'a>,
    pub check: Check,
    pub(super) run: Run,
    /// Why it has no answers. That is its own failure: not the device's, nor another order's.
    pub(super) refusal: Option<Error>,
}

impl<'a> Order<'a> {
    pub(super) fn new(batch: Box<dyn Batch + 'a>, check: Check) -> Self {
        Self { batch, check, run: Run::default(), refusal: None }
    }

    pub(super) fn len(&self) -> usize {
        self.batch.job().rays.len()
    }

    /// Has `cast` fetch the answers from a GPU and count the unfinished rays. An error is the
    /// device's.
    pub(super) fn cast_on_gpu(
        &mut self,
        cast: impl FnOnce(&mut dyn Batch) -> Result<usize>,
    ) -> Result<()> {
        match cast(&mut *self.batch) {
            Ok(unfinished) => {
                let run = &mut self.run;
                (run.unfinished_rays, run.cpu_rays) = (unfinished, unfinished);
                run.gpu_rays = self.batch.job().rays.len() - unfinished;
            }
            Err(error @ (Error::TooManyHits { .. } | Error::Cancelled {})) => {
                self.refusal = Some(error)
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Replaces any answers with the CPU's, and keeps the report on the old ones.
    pub(super) fn cast_on_cpu(&mut self, fallback: Option<Fallback>) {
        self.batch.reset();
        self.refusal = self.batch.cast_on_cpu(Method::Simd).err();
        let report = self.run.report.take();
        self.run = Run { cpu_rays: self.len(), fallback, report, ..Run::default() };
    }

    pub fn finish(self) -> Result<Run> {
        self.refusal.map_or(Ok(self.run), Err)
    }
}
