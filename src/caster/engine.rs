//! Chooses a backend for each job, checks the results, and falls back to the CPU.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::check::Checker;
use super::cost::{Estimate, Experience, Side};
use super::device::DeviceKeeper;
use super::{Backend, Check, Fallback, Run};
use crate::adapter::Adapter;
use crate::cpu;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::job::{Answers, Job};

#[derive(Debug)]
pub(crate) struct Engine {
    backend: Backend,
    /// Whether work that fails on the GPU is redone on the CPU, or is the caller's error.
    falls_back: bool,
    pub(super) device: DeviceKeeper,
    checker: Checker,
    experience: Mutex<Experience>,
}

/// Where a job is to run.
pub(crate) enum Route {
    Cpu,
    Gpu(Arc<Gpu>),
    /// It was meant for a GPU, but there is none that can take it.
    Blocked(Error),
}

impl Engine {
    pub fn new(backend: Backend, check: Check, falls_back: bool) -> Result<Self> {
        let device = DeviceKeeper::new(backend == Backend::Gpu);
        if backend == Backend::Gpu {
            device.get(false)?;
        }
        Ok(Self {
            backend,
            falls_back,
            device,
            checker: Checker::new(check),
            experience: Mutex::default(),
        })
    }

    pub fn adapter(&self) -> Option<Adapter> {
        let gpu = (self.backend != Backend::Cpu).then(|| self.device.get(self.falls_back))?;
        gpu.ok().map(|gpu| gpu.adapter().clone())
    }

    /// Runs a job from start to end.
    pub fn run(&self, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<Run> {
        job.check()?;
        let route = self.route(job);
        let start = Instant::now();
        match route {
            Route::Cpu => {
                cpu::run(job, answers);
                self.learn(job, Side::Cpu, start);
                Ok(self.ran_on_cpu(job, answers, None))
            }
            Route::Gpu(gpu) => {
                let attempt = gpu.run(job, answers).inspect(|_| self.learn(job, Side::Gpu, start));
                self.settle(&gpu, attempt, job, answers)
            }
            Route::Blocked(error) => self.fall_back(error, job, answers),
        }
    }

    pub fn route(&self, job: &Job<'_>) -> Route {
        let wants_gpu = match self.backend {
            Backend::Cpu => false,
            Backend::Gpu => true,
            Backend::Auto => {
                let (estimate, is_open) = (self.estimate(job), self.device.current().is_some());
                self.experience().choose(&estimate, is_open) == Side::Gpu
            }
        };
        if !wants_gpu || job.rays.is_empty() {
            return Route::Cpu;
        }
        match self.device.get(self.falls_back).and_then(|gpu| gpu.chunk_len(job).map(|_| gpu)) {
            Ok(gpu) => Route::Gpu(gpu),
            // A machine with no GPU is nothing to report.
            Err(Error::NoAdapter { .. }) if self.backend == Backend::Auto => Route::Cpu,
            Err(error) => Route::Blocked(error),
        }
    }

    /// The fallback policy. `attempt` is the GPU's count of unfinished rays, or its failure.
    pub fn settle(
        &self,
        gpu: &Arc<Gpu>,
        attempt: Result<usize>,
        job: &Job<'_>,
        answers: &mut Answers<'_>,
    ) -> Result<Run> {
        let unfinished_rays = match attempt {
            Ok(unfinished_rays) => unfinished_rays,
            Err(error) => {
                self.device.retire(gpu, error.clone());
                return self.fall_back(error, job, answers);
            }
        };
        let report = self.checker.check(job, answers);
        if let Some(wrong) = report.as_ref().filter(|report| !report.passed()) {
            log::error!(
                "{} gave a wrong result, so the CPU redoes the cast: {wrong}",
                gpu.adapter()
            );
            self.device
                .retire(gpu, Error::DeviceFailed { detail: "it gave a wrong result".to_owned() });
            answers.reset();
            cpu::run(job, answers);
            let fallback = Some(Fallback::WrongResult);
            return Ok(Run { cpu_rays: job.rays.len(), fallback, report, ..Run::default() });
        }
        self.device.note_success();
        let gpu_rays = job.rays.len() - unfinished_rays;
        Ok(Run { gpu_rays, cpu_rays: unfinished_rays, unfinished_rays, fallback: None, report })
    }

    pub fn fall_back(&self, error: Error, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<Run> {
        if !self.falls_back {
            return Err(error);
        }
        log::warn!("casting on the CPU, since {error}");
        answers.reset();
        cpu::run(job, answers);
        Ok(self.ran_on_cpu(job, answers, Some(Fallback::Failed(error))))
    }

    fn ran_on_cpu(&self, job: &Job<'_>, answers: &Answers<'_>, fallback: Option<Fallback>) -> Run {
        let report = self.checker.check(job, answers);
        Run { cpu_rays: job.rays.len(), fallback, report, ..Run::default() }
    }

    fn estimate(&self, job: &Job<'_>) -> Estimate {
        let discrete = self.device.current().is_none_or(|gpu| gpu.adapter().discrete);
        Estimate::new(job, rayon::current_num_threads(), discrete)
    }

    fn learn(&self, job: &Job<'_>, side: Side, start: Instant) {
        if self.backend == Backend::Auto {
            let (taken, estimate) = (start.elapsed(), self.estimate(job));
            self.experience().learn(&estimate, side, taken);
        }
    }

    fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
